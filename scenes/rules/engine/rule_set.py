"""What a game declares, with the answers that most give, and the table that its rules are handed."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, NoReturn, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from pydantic import create_model

from ....events import Attribute, Call, Event, Joined, Origin, RollEvent, SceneStarted, Standing, Term
from ....events.rolls import Critical
from ....projections import Challenge, Character, State
from ....text.keywords import Lexicon
from ....text.messages import LANGUAGES, Catalogue, Message
from ... import commands
from ...commands import COMMANDS, Carry, Command, Play, Tactic, Test
from ...commands.characters import FurtherFields
from ...commands.rolls import Manner
from ...dice.arithmetic import Formula
from ...dice.groups import MAX_DICE
from ...dice.sources import Dice, DieLabel, check_faces
from ...dice.typed import TypedFaces
from ...fields.specs import Spec, specs_of
from ...fields.types import Flag, Written
from ...refusals import Refused
from .kind import SUCCESS_OR_FAILURE, WORDS, AnyKind, Contribution, NoFields, Outcomes, Rolls
from .optional_rules import Boost, Dying, Sustaining
from .stage import Events, Stage, known

Rule = Callable[["Table", Any], Events]
"""A rule takes the table and a command, and yields events. Each is applied to the state as it is yielded,
so the lines after a `yield` see its effect. Every check comes before the first die and the first event."""

COMMON_VERSION = 3
"""Raise it when a rule that all games share gives other events for the same command. A scene keeps the
version that it began under, so the old behaviour stays, behind a look at `RuleSet.common_version`."""

MAX_EFFORT = 250_000
"""The most work in one step. A die counts 1, and an event or a task counts `EFFORT_OF_AN_EVENT`."""
EFFORT_OF_AN_EVENT = 10

OWN_SAVES = "own_saves"
"""The option, of every game, by which a step waits for players to roll their own saves."""

_ONLY_IF_DECLARED = (Play, commands.Deal, commands.Discard, commands.Help)
_OF_DICE = frozenset({"situation", "advantage", "disadvantage", "faces"})
_OF_CARDS = frozenset({"cards", "draws"})
_ATTEMPTS = (
    *(Test, Play, Tactic, commands.FightTactic, commands.Help),
    *(commands.Attack, commands.Use, commands.Continue, commands.React, Manner),
)


F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R", bound=RollEvent)


def modelled(hook: F) -> F:
    """Mark a hook that a shortcut of the odds or the simulator relies on. An override has no mark."""
    vars(hook)["modelled"] = True
    return hook


class Reason(NamedTuple):
    """Why a term or an outcome is what it is."""

    rule: str
    words: Message | str


class _Parameters(dict[str, object]):
    """A placeholder that nothing fills is shown as it was written, and the conformance test names it."""

    def __missing__(self, field: str) -> str:
        return f"{{{field}}}"


class RuleSet:
    """The rules of a game. Subclass it, and name the class under the entry point group `scenelog.rules`."""

    name: ClassVar[str]
    versions: ClassVar[Sequence[int]] = (1,)
    """A change that gives other events for the same command is a new version. A rule asks `version` which
    one its scene was begun under, so old scenes play on and audit as they did."""
    kinds: ClassVar[Sequence[AnyKind]] = ()
    commands: ClassVar[Mapping[type[Command], Rule]] = {}
    """The rules for the game's own commands, and for any shared command that it decides differently."""
    options: ClassVar[type[Written]] = NoFields
    sheet: ClassVar[type[Written]] = FurtherFields
    """The fields that the game adds to a sheet. Each needs a default."""

    abilities: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    conditions: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    reactions: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """What each new scene of the game starts with, written as in a scene file."""
    sheet_defaults: ClassVar[Mapping[str, Any]] = {}
    """The fields that a new sheet has unless it says otherwise. Tables merge by key."""
    skills: ClassVar[Mapping[str, str]] = {}
    """The attribute that goes with each skill, in a test that names none. Everyone has these skills at 0."""
    health: ClassVar[str | None] = None
    """The resource that is a character's health wherever their sheet lists it. With None, the first is."""
    initiative: ClassVar[Mapping[str, Any]] = {}
    """The fields that `open` gives an initiative unless it says otherwise."""
    sustaining: ClassVar[Sustaining | None] = None
    dying: ClassVar[Dying | None] = None
    boosts: ClassVar[Sequence[Boost]] = ()
    source: ClassVar[str | None] = None
    """The whole game as JSON, if its scenes are to store it (G1)."""

    sides: ClassVar[int] = 20
    outcomes: ClassVar[Outcomes] = SUCCESS_OR_FAILURE
    takes_nd: ClassVar[bool] = True
    rolls_under: ClassVar[bool] = False
    """True if the terms make a level to stay under, instead of adding to the dice."""
    advantage_keeps: ClassVar[Literal["higher", "lower"]] = "higher"
    has_margin: ClassVar[bool] = True
    """False if a test's outcome does not come of setting its total beside the ND."""
    lower_total_wins: ClassVar[bool] = False
    bonus_sets_dice: ClassVar[bool] = False
    """True if the terms say which dice are rolled, and so must be known before them."""
    shaped_by_terms: ClassVar[tuple[str, ...]] = ()
    """The fields of a test that follow from its terms, as the `total` does, and so are as secret (P11)."""
    shaped_by_nd: ClassVar[tuple[str, ...]] = ()
    """The fields of a test that follow from its ND, as the `margin` does, and so are as secret (K9)."""
    takes_adjusting: ClassVar[bool] = True
    takes_situation: ClassVar[bool] = False
    needs_attribute: ClassVar[bool] = False
    adds_attribute: ClassVar[bool] = True
    """True if the attribute's value is added to a roll. Set it to False where it only sizes a pool."""
    criticals_scale_damage: ClassVar[bool] = False
    critical_dice: ClassVar[int] = 1
    """How many times the dice of damage are rolled after a high critical, where criticals scale damage."""
    sample_rating: ClassVar[str] = "3"
    """An attribute as a sheet writes it, for examples."""
    lends_skills_since: ClassVar[int] = 1
    """The first version in which a skill that only others have counts 0 (T2)."""

    words: ClassVar[Catalogue] = WORDS
    """The game's catalogue. A key that it lacks is looked up in the catalogues of the base classes."""
    reasons: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("term.attribute", "term.skill", "term.modifier"), "T1"),
        **dict.fromkeys(("outcome.success", "outcome.failure"), "T4"),
        "term.adjustment": "T7",
        "term.condition": "P7",
        "term.ability": "E1",
        **dict.fromkeys(("term.save", "term.fails", "term.exposed"), "G10"),
    }
    """The rule number behind each subject. The words are those of the key `why.SUBJECT`."""
    fast_odds: ClassVar[Mapping[str, str]] = {}
    """Maps a kind's name to the `module:function` that makes the game's own model of its odds. The names
    `test` and `play` stand for one roll. A subclass does not inherit these models."""
    built_in = False
    """True for an instance that was loaded from scenelog itself. Any other is guarded against crashes."""

    def __init__(self, version: int | None = None) -> None:
        self.version = max(self.versions) if version is None else version
        self.common_version = COMMON_VERSION
        self.kind_named = {kind.name: kind.in_game(self.is_success, COMMON_VERSION) for kind in self.kinds}
        self._options: dict[object, Written] = {}
        self._taken: dict[type[Command], bool] = {}
        self._unused: dict[type[Written], frozenset[str]] = {}

    def at_common_version(self, common_version: int) -> Self:
        """A copy of the game that plays by another version of the rules that all games share."""
        older = copy(self)
        older.common_version = common_version
        older.kind_named = {
            name: kind.in_game(older.is_success, common_version) for name, kind in self.kind_named.items()
        }
        return older

    # How a roll is made.

    def attribute(self, who: str, name: str, written: int | str) -> Attribute:
        """Read one attribute of a sheet."""
        if isinstance(written, str):
            raise Refused("attribute-needs-number", who=who, name=name, value=written, rules=self.name)
        return Attribute(name, written)

    def dice(self, attribute: Attribute | None) -> tuple[int, ...]:
        """The sides of each die of one throw. With advantage or disadvantage there are two throws."""
        return (self.sides,)

    def formula(self, roll: RollEvent, attribute: Attribute | None) -> Formula | None:
        """What one throw of a planned roll is, in a game where `dice` and `worth` cannot say that."""
        return None

    @modelled
    def worth(self, faces: Sequence[int]) -> int:
        """What one throw comes to."""
        return sum(faces)

    @modelled
    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Critical | None:
        """The critical, if any, of the throw that is kept."""
        return None

    @modelled
    def scaled(self, total: int, critical: Critical | None) -> int:
        return total

    @modelled
    def totalled(self, roll: R) -> R:
        """A roll that has its terms and its `kept`, with the total that they come to."""
        bonus = 0
        for term in roll.terms:
            bonus += term.amount
        if self.rolls_under:
            return replace(roll, total=self.scaled(known(roll.kept), roll.critical), under=bonus)
        return replace(roll, total=self.scaled(known(roll.kept) + bonus, roll.critical))

    @modelled
    def outcome(self, roll: RollEvent, options: Any) -> str:
        """The outcome of a roll that has its `total`, and its `nd` or its `under` (T4)."""
        return "success" if known(roll.margin) >= 0 else "failure"

    def succeeds(self, outcome: str | None) -> bool:
        """True for an outcome of a test that is worth more than 0."""
        return self.outcomes.get(outcome or "", 0) > 0

    def is_success(self, outcome: str | None) -> bool:
        """True if an outcome earns a helper's gift, or counts as the main skill's success (H4, H5, A7)."""
        return self.succeeds(outcome) if self.common_version > 2 else outcome == "success"

    def automatic(self, table: "Table", who: str, fields: Mapping[str, Any]) -> Mapping[str, Any]:
        """The fields of a test that nobody is asked about, as in `finish`."""
        return fields

    # Cards, for a game that has them.

    cards: ClassVar[Sequence[str]] = ()
    """A whole deck, so that a simulation can deal those that a player has not seen."""

    def card_value(self, card: str, options: Any) -> int | None:
        return None

    def cards_are_typed_in(self, options: Any) -> bool:
        return False

    def with_dealt_cards(self, options: Any) -> Any:
        """The options as they would be if scenelog dealt the cards."""
        return options

    # Characters.

    def further(self, sheet: Joined, field: str) -> Any:
        """One of a sheet's `FurtherFields`, or None. A game's own field of that name is not one."""
        return sheet.extra.get(field) if sheet.extra and issubclass(self.sheet, FurtherFields) else None

    def check_sheets(self, table: "Table", sheets: Sequence[Joined]) -> None:
        """Refuse new or changed sheets that the scene has no room for."""

    def on_sheet(self, table: "Table", character: Character) -> Events:
        """What follows when a character joins, or their sheet is edited."""
        yield from ()

    def on_leaving(self, table: "Table", character: Character) -> Events:
        yield from ()

    # Words.

    def subject_of(self, roll: RollEvent, options: Any) -> str:
        """The subject, among `reasons`, that explains a roll's outcome."""
        return f"outcome.{roll.outcome}"

    def say(self, key: str, /, **params: object) -> Message | None:
        return next(
            (Message(words, key, _Parameters(params)) for words in self._catalogues if key in words), None
        )

    def called(self, group: str, name: str, /, **params: object) -> Message | str:
        """The reader's word for a `kind`, an `outcome`, a `field` or a `word`, or else its bare name."""
        return self.say(f"{group}.{name}", **params) or name.replace("-", " ").replace("_", " ")

    def translated(self, text: str) -> Message | str:
        """A name or a text of one of the game's abilities or conditions, in the reader's language."""
        return self.say(f"text.{text}") or text

    def translations(self, text: str) -> dict[str, str]:
        """What `translated` gives for a text, in each language that has words for it."""
        key = f"text.{text}"
        forms = (
            (locale, words.forms(key, locale))
            for words in self._catalogues[::-1]
            if key in words
            for locale in LANGUAGES
        )
        return {locale: its[0] for locale, its in forms if its and its[0] != text}

    def reason(self, subject: str, /, **params: object) -> Reason:
        subject = self._subjects.get(subject) or subject
        rule = next((table[subject] for table in self._declared("reasons") if subject in table), "")
        return Reason(rule, self.say(f"why.{subject}", **params) or "")

    @cached_property
    def _subjects(self) -> dict[str, str | None]:
        return {f"kind.{name}": kind.subject for name, kind in self.kind_named.items()}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._catalogues)

    @cached_property
    def _catalogues(self) -> list[Catalogue]:
        return self._declared("words")

    def _declared(self, name: str) -> list[Any]:
        return [vars(one)[name] for one in (self, *type(self).__mro__) if name in vars(one)]

    # What follows from the declarations.

    @cached_property
    def attempt(self) -> type[Test] | type[Play]:
        return Play if Play in self.commands else Test

    @cached_property
    def vocabulary(self) -> dict[str, type[Command]]:
        """Every command that can be read, those of other games included."""
        return COMMANDS | {command.do: command for command in self.commands}

    @cached_property
    def features(self) -> set[str]:
        """What the game has, in the words of `Kind.needs`."""
        dice = self.attempt is Test
        has = {"dice": dice, "cards": not dice, "nd": self.takes_nd}
        has["criticals"] = dice and self.has_criticals
        return {*filter(has.get, has), *(f"options.{name}" for name in self.options.model_fields)}

    @property
    def has_criticals(self) -> bool:
        return self.overrides("critical")

    def lacks_for(self, kind: AnyKind) -> list[str]:
        """The needs of a kind of challenge that the game does not meet."""
        return [need for need in kind.needs if need not in self.features]

    def overrides(self, hook: str, base: type | None = None) -> bool:
        """True if one of the game's hooks is not that of a base class, which is `RuleSet` by default."""
        return getattr(getattr(self, hook), "__func__", None) is not getattr(base or RuleSet, hook)

    def takes(self, command: type[Command]) -> bool:
        if (taken := self._taken.get(command)) is None:
            taken = self._taken[command] = self._takes(command)
        return taken

    def _takes(self, command: type[Command]) -> bool:
        if command is Test:
            return self.attempt is Test
        if command is commands.Tick:
            return any(kind.takes_ticks for kind in self.kinds)
        if command is commands.Boost or command is commands.DeathSave:
            return bool(self.boosts if command is commands.Boost else self.dying)
        return command in self.commands or (
            COMMANDS.get(command.do) is command and command not in _ONLY_IF_DECLARED
        )

    def fields_of(self, model: type[Written]) -> Mapping[str, Spec]:
        """The fields of a command as this game takes them."""
        unused = self.unused(model)
        specs = {name: spec for name, spec in specs_of(model).items() if name not in unused}
        return specs | dict(specs_of(self.sheet)) if issubclass(model, commands.SheetFields) else specs

    def unused(self, model: type[Written]) -> frozenset[str]:
        if (unused := self._unused.get(model)) is None:
            unused = self._unused[model] = frozenset(self._without(model))
        return unused

    def _without(self, model: type[Written]) -> set[str]:
        if model not in _ATTEMPTS:
            return set()
        return {
            *(_OF_CARDS if self.attempt is Test else _OF_DICE),
            *(() if self.takes_situation else ("situation",)),
            *(() if self.takes_nd else ("nd", "hidden")),
        }

    @cached_property
    def all_options(self) -> type[Written]:
        """The game's options, with the one that every game has."""
        fields: dict[str, Any] = {OWN_SAVES: (Flag, False)}
        return create_model(self.options.__name__, __base__=self.options, **fields)

    def options_of(self, state: State) -> Any:
        return self.options_at(state.started)

    def options_at(self, started: SceneStarted) -> Any:
        if (options := self._options.get(written := started.options)) is None:
            own = {name: value for name, value in written if name != OWN_SAVES}
            options = self._options[written] = self.options.read(own, "options")
        return options

    def has_nd(self, kind: AnyKind) -> bool:
        return self.takes_nd and kind.judged

    def own_model(self, subject: str) -> str | None:
        """An entry of `fast_odds`. Inherited ones are ignored, since a house rule may make them wrong."""
        return (vars(self).get("fast_odds") or vars(type(self)).get("fast_odds", {})).get(subject)


def _no_past(_command: Carry) -> NoReturn:
    raise Refused("nothing-to-carry-from")


class Calling(Struct, frozen=True, gc=False):
    """What an ability or a consequence adds to the test that it calls for."""

    attack: str | None = None
    site: str | None = None
    call: Call | None = None
    bonus: Term | None = None
    hidden: bool = False
    """True if the ND is kept from players."""
    ranged: bool = False


class Given(Struct, gc=False):
    """What the step's command gives to rolls that its rule does not make by itself."""

    faces: list[int] | None = None
    damage_faces: list[int] | None = None
    own_faces: list[int] | None = None
    """The faces of the command's own formula."""
    play: Mapping[str, Any] | None = None
    """The `cards` and `draws` for the next test of an ability."""
    answer: Command | None = None
    """The command, if it answers a step that stopped, until it has been taken."""
    reacted: frozenset[tuple[str, str, str, str | None]] = frozenset()
    """Each automatic reaction made, with what it answered. None is repeated, or two could go on for ever."""


@dataclass(slots=True)
class Table(Stage):
    """What a rule is handed."""

    rules: RuleSet
    dice: Dice
    past: Callable[[Carry], Sequence[Event]] = _no_past
    """The copy that a `carry` asks for. Like the dice, it is the recorded one in an audit."""
    new_key: Callable[[], str] = lambda: ""
    """Makes the key that a `rekey` asks for, and gives its commitment. Only a stored scene has keys."""
    given: Given = field(default_factory=Given, kw_only=True)
    calling: Calling | None = field(default=None, kw_only=True)
    """Set while a test that was called for is being planned."""
    unattended: bool = field(default=False, kw_only=True)
    """True while `fight` or `finish` plays for everyone, so that nothing waits for an answer (P14)."""
    world: Any = field(default=None, kw_only=True)
    """The `World` in which the agenda's tasks are done, if the odds have put one in place of the real one."""

    effort: int = field(default=0, kw_only=True)
    """The work that the step has taken so far. No game or scene can make a step go on without bound."""

    @property
    def is_long_enough(self) -> bool:
        """True once `finish` or `fight` should stop, while the step still has room for the move in hand."""
        return 2 * self.effort > MAX_EFFORT and self.rules.common_version > 2

    @property
    def options(self) -> Any:
        return self.rules.options_at(self.state.started)

    def kind(self, challenge: Challenge) -> AnyKind:
        return self.rules.kind_named[challenge.kind]

    def contribution(
        self, challenge: Challenge, standing: Standing, who: str, latest: Rolls
    ) -> Contribution[Any]:
        terms = challenge.terms
        settings, outcomes = self.kind(challenge).settings_of(terms), self.rules.outcomes
        return Contribution(
            who, terms.who, settings, self.options, challenge.nd, outcomes, standing.waiting, latest
        )

    def count(self, challenge: Challenge, who: str) -> Events:
        """What follows from someone's latest roll in a challenge, or from their having made none."""
        made = self.contribution(challenge, challenge.standing, who, challenge.latest)
        return self.kind(challenge).count(self, challenge, made)

    def throw(
        self, dice: Sequence[int], typed: Sequence[int] | None, label: DieLabel | None = None
    ) -> tuple[tuple[int, ...], Origin]:
        """The faces that were typed in, or else fresh ones. Call it after every other check (T8)."""
        if len(dice) > MAX_DICE:
            raise Refused("too-many", field="dice", limit=MAX_DICE)
        if typed is None:
            return self.dice.roll(dice, label), self.dice.origin
        if isinstance(typed, TypedFaces):
            return typed.take(dice, label), "typed-in"
        check_faces(dice, typed)
        return tuple(typed), "typed-in"
