"""The names that a typed word may stand for. They come from one viewer's state, so they hold no secret."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple, cast

from ...events.abilities import every_consequence
from ...events.characters import LUCK, Joined
from ...projections import Character, State
from ...text.keywords import SHARED, card_code, with_sign
from ...text.messages import LANGUAGES, Catalogue, language
from ...text.names import loose_key, name_key
from ..fields.specs import Subject
from ..refusals import Refused, misspelt
from ..rules import RuleSet
from ..rules.common.abilities import abilities_on
from ..rules.common.abilities import words as ability_words

words = Catalogue("lines")

IN_A_SCENE = (
    *("character", "challenge", "attribute", "skill", "attack", "ability"),
    *("resource", "condition", "reaction", "boost"),
)
MAY_BE_NEW = ("declared-condition", "damage-type")
"""The subjects for which any name will do, so that no word is taken for the start of a known one."""
NO_CARDS = "none"
"""The word that a typed line has for a play of no cards."""
_MOST_NAMED = 6
_TRANSLATED = ("ability", "reaction", "condition", "declared-condition", "boost")
"""The subjects whose names a game may give in other languages (G8)."""


class Fit(IntEnum):
    """How well words fit a name, best first."""

    EXACT = 0
    LOOSE = 1
    """The words are the name, but for accents or gaps."""
    START = 2
    START_OF_PAST = 3
    """The words start the id of a challenge that has ended."""


class NameMatch(NamedTuple):
    name: str
    fit: Fit
    width: int
    """The number of typed words that the name takes."""


class _Spelling(NamedTuple):
    name: str
    key: str
    """The name, or a translation of it, as `loose_key` gives that."""
    may_be_cut: bool = True


class KnownNames:
    def __init__(self, state: State | None, rules: RuleSet | None = None) -> None:
        self.state, self.rules = state, rules
        self.guessed_challenge = False
        """True once a word matched loosely, as it may be the exact id of a challenge that is not loaded."""
        self._keys: dict[tuple[Subject, tuple[str, ...]], list[_Spelling]] = {}

    def of(self, subject: Subject, who: object = None) -> list[str]:
        """The names of a subject: from the sheets of those whom `who` names, and else from anyone's."""
        if subject == "boost":
            return [one.name for one in self.rules.boosts] if self.rules else []
        spellings: dict[str, str] = {}
        for name in () if self.state is None else _names(self.state, subject, self.owners(who), who):
            spellings.setdefault(name_key(name), name)
        return list(spellings.values())

    def shown(self, subject: Subject, name: str, locale: str) -> str:
        """A name as the game gives it in a language."""
        return (
            self.rules.translations(name).get(locale, name) if self.rules and subject in _TRANSLATED else name
        )

    def _spellings(self, subject: Subject, who: object) -> Iterator[_Spelling]:
        """Each name with its translations. One in another language than the reader's must be typed whole."""
        for name in self.of(subject, who):
            yield _Spelling(name, loose_key(name))
            for locale in LANGUAGES:
                if (shown := self.shown(subject, name, locale)) != name:
                    yield _Spelling(name, loose_key(shown), locale == language())

    def matches(self, subject: Subject, typed: Sequence[str], who: object = None) -> Iterator[NameMatch]:
        """Every name that the first of these words, or the first few, could be."""
        owner = named_in(who)
        if (fitting := self._keys.get((subject, owner))) is None:
            fitting = self._keys[subject, owner] = list(self._spellings(subject, who))
        if (
            subject == "resource"
            and is_luck(typed[0])
            and all(one.key != loose_key(typed[0]) for one in fitting)
        ):
            yield NameMatch(LUCK, Fit.LOOSE, 1)
        for width in range(1, len(typed) + 1):
            text = " ".join(typed[:width])
            key, number_follows = loose_key(text[:400]), "".join(typed[width : width + 1]).isdecimal()
            if not key or not (fitting := [one for one in fitting if one.key.startswith(key)]):
                return
            fits: dict[str, Fit] = {}
            for name, whole, may_be_cut in fitting:
                rest = whole[len(key) :]
                if not rest:
                    fits[name] = Fit.EXACT if name_key(name) == name_key(text) else Fit.LOOSE
                    continue
                # Neither is `Rat 1` the start of Rat 12, nor the `Rat` of `Rat 3` that of Rat 1.
                other_number = rest.strip().isdecimal() and (key[-1].isdecimal() or number_follows)
                if may_be_cut and not other_number and (fit := self._start_fit(subject, name)) is not None:
                    fits.setdefault(name, fit)
            yield from (NameMatch(name, fit, width) for name, fit in fits.items())

    def resolved(self, subject: Subject, text: str, who: object = None) -> str:
        """The one name that a field's value fits. If none does, it is left for the rules to refuse."""
        matches = list(self.matches(subject, [text], who))
        best = min((match.fit for match in matches), default=Fit.EXACT)
        if best is Fit.EXACT:
            return text
        self.guessed_challenge |= subject == "challenge"
        first, *others = names = [match.name for match in matches if match.fit is best]
        if others:
            raise ambiguous(text, (words(f"is.{subject}", name=name) for name in names))
        return first

    def spelt(self, subject: Subject, text: str, who: object = None) -> str | None:
        """The name that a text is the whole of, as the scene spells it."""
        return next((one.name for one in self.matches(subject, [text], who) if one.fit <= Fit.LOOSE), None)

    def untranslated(self, text: str, subject: Subject) -> str:
        """The name of the scene's condition or ability that a text translates, or else the text."""
        matches = [one for one in self.matches(subject, [text]) if one.fit <= Fit.LOOSE]
        is_translation = len(matches) == 1 and loose_key(matches[0].name) != loose_key(text)
        return matches[0].name if is_translation else text

    def unknown(self, subject: Subject, text: str, who: object) -> Refused | None:
        """The refusal of a word that is no name of a subject, where there is more to say than that."""
        shown = (self.shown(subject, name, language()) for name in self.of(subject, who))
        hints, owner = misspelt(text, shown), named_in(who)
        if subject == "boost" and self.of(subject):
            return Refused(ability_words("unknown-boost", **hints))
        if subject in ("attack", "ability") and owner:
            for other in ("ability", "reaction"):
                if name := self.spelt(other, text, who):
                    return Refused(ability_words(f"is-{other}", name=name))
        if subject in ("character", "challenge", "reaction"):
            return Refused(f"unknown-{subject}", **hints)
        if subject in ("attack", "condition") and owner:
            return Refused(f"unknown-{subject}", who=owner[0], **hints)
        if subject == "ability" and owner:
            return Refused(ability_words("unknown-ability", who=owner[0], **hints))
        return None

    def _start_fit(self, subject: Subject, name: str) -> Fit | None:
        if subject in MAY_BE_NEW:
            return None
        if self.state is not None and subject == "character" and self.state.cast[name].left:
            return None
        past = self.state is not None and subject == "challenge" and name not in self.state.unfinished
        return Fit.START_OF_PAST if past else Fit.START

    def owners(self, who: object) -> list[Character]:
        """The characters whom `who` names, or everyone if it names none."""
        if self.state is None:
            return []
        names = filter(None, (self.state.names.get(name_key(one)) for one in named_in(who)))
        return [self.state.cast[name] for name in names] or list(self.state.characters.values())


def named_in(who: object) -> tuple[str, ...]:
    """The names in a field that takes one character or several, and that may not have been checked."""
    given = cast("list[object]", who) if isinstance(who, list) else [who]
    return tuple(one for one in given if isinstance(one, str))


def _names(state: State, subject: Subject, own: list[Character], who: object) -> Iterable[str]:
    match subject:
        case "character":
            return state.cast
        case "challenge":
            return state.challenges
        case "reaction":
            on_sheets = (ability for one in own for ability in one.sheet.abilities if ability.is_reaction)
            return (reaction.name for reaction in (*on_sheets, *state.reactions.values()))
        case "ability":  # The scene's own abilities need no user.
            usable = [ability for one in own for ability in abilities_on(one.sheet)]
            usable += () if who else state.declared_abilities
            return (ability.name for ability in usable if not ability.is_reaction)
        case "declared-condition":
            return (condition.name for condition in state.conditions.values())
        case "damage-type":
            return (name for one in state.present for name in _damage_types(one.sheet))
        case "attribute":
            return (attribute.name for one in own for attribute in one.sheet.attributes)
        case "skill":  # T2: a skill that only others have, or that a challenge names, counts 0.
            named = [skill.name for one in (*own, *state.present) for skill in one.sheet.skills]
            named += filter(None, (challenge.terms.skill for challenge in state.open_challenges))
            return {name_key(name): name for name in named}.values()
        case "attack":
            return (attack.name for one in own for attack in one.sheet.attacks)
        case "resource":
            return (resource.name for one in own for resource in one.spendable)
        case "condition":
            effects, bearers = () if state.turns is None else state.turns.effects, {one.name for one in own}
            lasting = (effect.name for effect in effects if effect.target in bearers)
            borne = (condition for one in state.present for condition in one.conditions)
            sustained = (one.sustained for one in borne if one.sustained and one.source in bearers)
            return (*(condition.name for one in own for condition in one.conditions), *lasting, *sustained)
        case "card":
            return (card.name for one in own for card in one.hand if card.name)
        case _:
            return ()


def _damage_types(sheet: Joined) -> Iterator[str]:
    yield from (*sheet.resists, *sheet.vulnerable, *sheet.immune)
    for ability in abilities_on(sheet):
        yield from (one.type for one in every_consequence(ability.then) if one.type)


@cache
def listed(key: str) -> frozenset[str]:
    """The words that the catalogue lists under a key, in all languages, spelt as `loosely` gives them."""
    lists = (form for locale in LANGUAGES for form in words.forms(key, locale))
    return frozenset(loose_key(word) for form in lists for word in form.split(","))


def is_luck(word: str) -> bool:
    return SHARED.english("field", word, (LUCK,)) is not None


def resource_as_typed(name: str) -> str:
    """A resource's own name, or the reader's word for luck."""
    return SHARED.spoken("field", name) if name == LUCK else name


def typed_card(text: str) -> str | None:
    """A typed card's code. Portuguese and French refuse C (copas, cœur) and “as” (any ace) as unclear."""
    code = card_code(text)
    if code and code == text.upper() and language() != "en" and (code.endswith("C") or text == "as"):
        raise Refused(words("which-card", word=text, code=with_sign(code), hearts=with_sign(f"{code[:-1]}H")))
    return code


def ambiguous(word: str, meanings: Iterable[object]) -> Refused:
    *some, last = islice(meanings, _MOST_NAMED)
    return Refused(words("ambiguous", word=word[:60], some=tuple(some), last=last))
