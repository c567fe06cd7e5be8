"""Reading the set phrases in which an action is described.

A text is read from its start, and the reading stops at the first phrase that is not known: whatever comes
after that may depend on it.
"""

import re
from dataclasses import dataclass, field

from ...rules.common.sheets import Fields
from .shapes import ATTRIBUTES

MANY_TARGETS = 50
"""The most targets of something that covers an area."""
RANGED = "ranged"
DAMAGE_TYPES = (
    "acid|bludgeoning|cold|fire|force|lightning|necrotic|piercing|poison|psychic|radiant|slashing|thunder"
)

_CONDITION = (
    "(?:blinded|charmed|deafened|frightened|incapacitated|paralyzed|petrified|poisoned|prone|restrained"
    "|stunned|unconscious)"
)
_DICE = r"\d{1,3} ?d ?\d{1,3}(?: ?[-+] ?\d{1,4})?"
_AMOUNT = rf"\b(?:\d+ ?\( ?{_DICE} ?\)|{_DICE}|\d{{1,4}})"
_DAMAGE = rf"{_AMOUNT} ?(?:{DAMAGE_TYPES})(?: or (?:{DAMAGE_TYPES}))? damage(?: \([^()]{{0,40}}choice\))?"
_DAMAGES = rf"{_DAMAGE}(?:(?:,? plus|,? and) {_DAMAGE}){{0,9}}"
_CLAUSE_ENDS = r"(?=[,.]|$| and | plus | or \d)(?!, (?:if|unless|while|when) )"
_SAVE = rf"an? dc (\d{{1,3}}) ({'|'.join(ATTRIBUTES)}) saving throw"
_MAKES_SAVE = (
    rf"(?:(?:must )?(?:succeed|makes?)(?: on)?|that fails) {_SAVE}(?: against (?:this |being )?\w+)?"
)
_BY_THE_TARGET = r"(?:the|a|each) (?:\w+ )?(?:target|creature)"
_ATTACK = (
    r"(?P<reach>melee or ranged|melee|ranged) (?:weapon |spell )?attack: ?(?P<bonus>[-+] ?\d{1,3}) to hit"
    r"(?: \((?P<other_bonus>[-+]\d{1,3}) to hit (?P<how>[^()]{1,60})\))?.{0,300}?\bhit: ?"
)
_PROVISO = r"\b(?:if|unless|until|when|whenever|while)\b"


@dataclass
class Reading:
    """The abilities that an action comes to."""

    forms: dict[str, Fields] = field(default_factory=dict[str, Fields])
    """The usual one under "", and each other way to make it under a few words, such as "two handed"."""
    whole: bool = True
    """False if the text says more than the abilities do."""


def tidied(text: str) -> str:
    """A text in lower case, with plain spaces and signs, and no full stop but at the end of a sentence."""
    text = " ".join(text.translate(str.maketrans("’−–", "'--", "*_")).split())
    return re.sub(r"\bft\.(?! [A-Z]|$)", "ft", text).lower()


def damages_in(text: str) -> list[Fields]:
    """Every damage that a tidied text names, whenever it may fall. A choice of types gives one of each."""
    return [one for choice in _damage_choices(text) for one in choice]


def saves_in(text: str) -> list[Fields]:
    return [_check(found[1], found[2]) for found in re.finditer(_SAVE, text)]


def starts_with_damage(text: str) -> bool:
    """True if what a hit does begins with a number, or the text has no such part."""
    return re.search(r"\bhit: ?[a-z]", text) is None


def needs_an_opening(text: str) -> bool:
    """True for an action that can be used only on someone in a certain state, such as a prone creature."""
    lead = re.split(r"\bhit: ?|saving throw", text, maxsplit=1)[0]
    return re.search(r"(?<!no creature )\b(?:prone|grappled|grappling|charmed)\b", lead) is not None


def fits_most_heroes(label: str) -> bool:
    """True for the label of a form that goes by its target, if that is likely to be met."""
    return (
        re.fullmatch(r"creature other than .*|humanoid|(?:medium|large|huge) or smaller.*", label) is not None
    )


def read_attack(text: str) -> Reading | None:
    reader = _Reader(text)
    return reader.attack(head) if (head := reader.take(_ATTACK)) else None


def read_save(text: str, *, expected: bool) -> Reading | None:
    """An action that calls for a save. Unless one is `expected`, a save with a proviso does not count."""
    if (found := re.search(_MAKES_SAVE, text)) is None:
        return None
    lead = text[: found.start()]
    if not expected and re.search(_PROVISO, lead.rpartition(". ")[2]):
        return None
    reader = _Reader(text, found.end())
    ability: Fields = {"save": (check := _check(found[1], found[2])), "then": reader.after_save(check)}
    if re.search(r"\b(?:each|any creature|all creatures)\b", lead):
        ability["targets"] = MANY_TARGETS
    plain_lead = lead.count(". ") < 2 and not re.search(rf"{_PROVISO}|{_DICE}| turn\b", lead)
    return Reading({"": ability}, plain_lead and reader.has_read_all())


def read_boon(text: str) -> Reading | None:
    """An action that heals someone, or that makes its user invisible."""
    if found := re.match(rf"[^.]*\. the target (?:magically )?regains ({_AMOUNT}) hit points", text):
        whole = _Reader(text, found.end()).has_read_all()
        return Reading({"": {"then": [{"heal": _amount(found[1])}]}}, whole)
    if re.match(r"[^.,]* (?:turns?|becomes?) invisible until ", text):
        unseen = {"condition": "Invisible", "to": "self"}
        return Reading({"": {"sustained": "concentration" in text, "then": [unseen]}}, whole=False)
    return None


def read_parry(text: str) -> Fields | None:
    found = re.match(r"[^.]* adds (\d{1,3}) to (?:its|his|her|their) ac against one [\w ]*attack", text)
    if found is None:
        return None
    parrying = {"condition": "Parrying", "to": "self", "defence": int(found[1]), "until": "settled"}
    return {"moment": "hit", "melee": True, "then": [parrying]}


def _check(nd: str, attribute: str) -> Fields:
    return {"attribute": ATTRIBUTES[attribute], "nd": int(nd)}


def _amount(written: str) -> str:
    """The dice of an amount such as `7 (2d4 + 2)`, or the number if it has none."""
    return written.rpartition("(")[2].removesuffix(")").replace(" ", "")


def _damage_choices(text: str) -> list[list[Fields]]:
    pattern = rf"({_AMOUNT}) ?({DAMAGE_TYPES})(?: or ({DAMAGE_TYPES}))? damage"
    return [
        [{"damage": _amount(amount), "type": one} for one in types if one]
        for amount, *types in re.findall(pattern, text)
    ]


def _damages(text: str) -> list[Fields]:
    return [choice[0] for choice in _damage_choices(text)]


def _label(proviso: str) -> str:
    """A few words for when an attack does other damage."""
    known = {"two hands": "two handed", "half of its hit points": "half HP", "at range": RANGED}
    return next((label for words, label in known.items() if words in proviso), proviso[:60].strip())


class _Reader:
    """A place in a tidied text, and whether all before it is done by the abilities that were read."""

    def __init__(self, text: str, at: int = 0) -> None:
        self._text, self._at, self._whole = text, at, True

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self._text, self._at):
            self._at = found.end()
        return found

    def has_read_all(self) -> bool:
        return self._whole and not self._text[self._at :].strip(" .")

    def attack(self, head: re.Match[str]) -> Reading:
        harms = self._harms()
        always, proviso, provided = self._riders()
        if head["reach"] == "melee or ranged":
            harms.setdefault(RANGED, harms[""])
        if proviso:
            harms[proviso] = harms[""]
        if head["how"]:
            harms.setdefault(head["how"], harms[""])
        forms: dict[str, Fields] = {}
        for label, harm in harms.items():
            bonus = head["other_bonus"] if label == head["how"] else head["bonus"]
            test: Fields = {"bonus": int(bonus.replace(" ", ""))}
            if RANGED in (head["reach"], label):
                test["ranged"] = True
            forms[label] = {"test": test, "then": [*harm, *always, *(provided if label == proviso else ())]}
        return Reading(forms, self.has_read_all())

    def _harms(self) -> dict[str, list[Fields]]:
        """The damage of a hit, for each way to make the attack."""
        if (first := self.take(rf"({_DAMAGES})(?: in melee)?{_CLAUSE_ENDS}")) is None:
            return {"": []}
        harms = {"": _damages(first[1])}
        for at, choice in enumerate(_damage_choices(first[1])):
            for other in choice[1:]:
                harms[other["type"]] = [*harms[""][:at], other, *harms[""][at + 1 :]]
        proviso = r"(?:if|with|while|when|at|in|against) [^,.]{1,200}?(?=[,.]|$| plus | or \d)"
        while other := self.take(rf"(?:,? or|,) ({_DAMAGES}) ({proviso})"):
            harms[label := _label(other[2])] = _damages(other[1])
            self._whole &= label in ("two handed", RANGED) or label.startswith("with ")
        if more := self.take(rf",? plus ({_DAMAGES}){_CLAUSE_ENDS}"):
            harms = {label: harm + _damages(more[1]) for label, harm in harms.items()}
        return harms

    def _riders(self) -> tuple[list[Fields], str, list[Fields]]:
        """What else a hit does to anyone, and then a kind of target with what it does only to those."""
        always, proviso, provided = list[Fields](), "", list[Fields]()
        subject = r"(?:,? and |\. |)(?:if the target is ([^,.]{1,80}), )?(?:the target|the creature|it) "
        grapple = r"is (?:also )?grappled \(escape dc \d+\)"
        state = rf"is (?:knocked )?({_CONDITION})(?: by \w+)?"
        while found := self.take(rf"{subject}(?:{_MAKES_SAVE}|(?:{grapple}|{state}){_CLAUSE_ENDS})"):
            if found[1] not in (None, "a creature"):
                if proviso:
                    break
                proviso, self._whole = re.sub("^an? ", "", found[1]), False
            if found[2]:
                check = _check(found[2], found[3])
                rider = [{"save": check, "then": self.after_save(check)}]
            else:
                rider = [{"condition": found[4].title()}] if found[4] else self._grapple()
            (provided if proviso else always).extend(rider)
        return always, proviso, provided

    def _grapple(self) -> list[Fields]:
        self._whole = False  # The table rolls the escape, and clears the conditions.
        held = self.take(
            rf"(?:\. until th\w+ grapple ends, (?:{_BY_THE_TARGET}|it) is| and) restrained{_CLAUSE_ENDS}"
        )
        return [{"condition": name} for name in ("Grappled", "Restrained")[: 2 if held else 1]]

    def after_save(self, check: Fields) -> list[Fields]:
        """The consequences of a save that has just been read."""
        halved = r",? or half as much(?: damage)? on a success(?:ful (?:one|save))?"
        if found := self.take(
            rf",? (?:taking|(?:and|or) takes?) ({_DAMAGES}) on a fail(?:ed save|ure)({halved})?"
        ):
            return [one | {"half": True} if found[2] else one for one in _damages(found[1])]
        if not self.take(rf",? or | (?=is )|\. on a fail(?:ed save|ure), (?:{_BY_THE_TARGET}|it) "):
            self._whole = False
            return []
        effects = self._effects()
        self._repeated_save(check, [one for one in effects if "condition" in one])
        if re.search(r"takes? (?:only )?half (?:as much|the) (?:\w+ )?damage", self._text[self._at :]):
            effects = [one | {"half": True} if "damage" in one else one for one in effects]
            self.take(
                rf"\. on a success(?:ful save)?, (?:{_BY_THE_TARGET}|it) takes half as much damage"
                rf"(?: and isn't (?:knocked )?{_CONDITION})?"
            )
        return effects

    def _effects(self) -> list[Fields]:
        """A list such as "take 7 (2d6) cold damage and be knocked prone"."""
        effects: list[Fields] = []
        verb = r"(?:(?:be|is|becomes?|falls?) )?(?:magically )?(?:knocked )?"
        unknown = rf"(?:(?!{_PROVISO}|\b(?:or|can)\b)[^,.]){{1,200}}?(?= and (?:is|be|knocked|takes?) )"
        while True:
            if found := self.take(rf"takes? ({_DAMAGES}){_CLAUSE_ENDS}"):
                effects += _damages(found[1])
            elif found := self.take(rf"{verb}({_CONDITION}(?: and {_CONDITION})*)\b(?! if| unless)"):
                lasting = self._duration()
                effects += ({"condition": name.title(), **lasting} for name in found[1].split(" and "))
            elif self.take(unknown):
                self._whole = False
            else:
                self._whole = False
                return effects
            if not self.take(",? and |, (?=is |be |takes? )"):
                return effects

    def _duration(self) -> Fields:
        """When a condition ends. One that outlasts a fight, or ends in another's turn, is cleared by hand."""
        if self.take(" for (?:1|one) minute"):
            return {"rounds": 10}
        if self.take(" until the end of (?:its|the target's) next turn"):
            return {"rounds": 1}
        if self.take(" until the start of (?:its|the target's) next turn"):
            return {"until": "turn"}
        self._whole &= not self.take(r" for \d+ (?:minute|hour|day)s?")
        return {}

    def _repeated_save(self, check: Fields, conditions: list[Fields]) -> None:
        found = self.take(
            rf"\. {_BY_THE_TARGET} can repeat the saving throw at the end of each of its turns"
            r"(, with disadvantage if [^,.]*)?, ending the \w+(?: on itself)?(?: early)? on a success"
        )
        if found and len(conditions) == 1:  # Each of several would get a save of its own.
            conditions[0]["ends_on"] = check
        self._whole &= not found or (len(conditions) == 1 and not found[1])
