"""What a kind of challenge declares, and the shapes in which it shows where a challenge stands."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from ....events import Ended, Opened, Progressed, RollEvent, Standing
from ....projections import Challenge
from ....text.messages import Catalogue, Message
from ...fields.types import Written
from ...refusals import Refused
from .method import Binding, Fixed, Method, method_of
from .stage import Events, Stage, in_clear

Label = Message | str
"""A bare word is looked up as `label.WORD` in the rule set's catalogue, and else shown as it is."""


class Track(NamedTuple):
    """A row of boxes that fill up, towards an end that is `good` or bad."""

    label: Label
    reached: int
    length: int
    good: bool = True


class Balance(NamedTuple):
    """Marks for and against, and those still to come."""

    up: int
    down: int
    waiting: int = 0


class Clock(NamedTuple):
    """Time that passes an `interval` at a time, perhaps towards a deadline."""

    elapsed: int
    interval: int
    deadline: int | None = None
    unit: str | None = None


class Figures(NamedTuple):
    """A table of labelled values."""

    rows: tuple[tuple[Label, int | str], ...]


Shape = Track | Balance | Clock | Figures


S = TypeVar("S", bound=Written)
T = TypeVar("T", bound=Standing)

Rolls = Mapping[str, RollEvent]
Outcomes = Mapping[str, int]
"""Outcomes, best first, each with its worth. Above 0 is a success, and below 0 a failure."""

SUCCESS_OR_FAILURE: Outcomes = {"success": 1, "failure": -1}

WORDS = Catalogue("rules")
"""The words that every game has, among them those of the built-in kinds."""


class NoFields(Written):
    """The settings of a kind that has none, or the options of a game that has none."""


@dataclass(slots=True)
class Contribution(Generic[S]):
    """A roll or an abstention, with all that a kind may take into account. The odds vary nothing else."""

    who: str
    participants: tuple[str, ...]
    settings: S
    options: Any
    """The scene's options, as the rule set declares them."""
    nd: int | None
    outcomes: Outcomes
    _waiting: tuple[str, ...]
    _latest: Rolls

    @property
    def abstained(self) -> bool:
        return self.who not in self._latest

    @property
    def roll(self) -> RollEvent:
        return in_clear(self._latest[self.who])

    @property
    def succeeded(self) -> bool:
        return not self.abstained and self.outcomes.get(self.roll.outcome or "", 0) > 0

    @property
    def rolls(self) -> Rolls:
        """The roll just made, and the latest roll of each participant who is not being waited for."""
        waiting = set(self._waiting) - {self.who}
        return {who: roll for who, roll in self._latest.items() if who not in waiting}


class Progress(NamedTuple, Generic[T]):
    standing: T
    outcome: str | None = None
    winner: str | None = None


class Kind(ABC, Generic[S, T]):
    """A kind of challenge. Subclass `Kind[S, T]`, with `Written` settings as S and a `Standing` as T."""

    name: ClassVar[str]
    rule: ClassVar[str] = ""
    """The rule number that explanations cite."""
    subject: ClassVar[str | None] = None
    """Explanations use the words of `why.SUBJECT`. The subject is `kind.NAME` unless one is set here."""
    needs: ClassVar[Sequence[str]] = ()
    """What a game must have to list the kind: `dice`, `cards`, `criticals`, `nd` or `options.NAME`."""
    outcomes: ClassVar[Outcomes] = SUCCESS_OR_FAILURE
    fewest: ClassVar[int] = 1
    most: ClassVar[int | None] = None
    judged: ClassVar[bool] = True
    """True if each roll succeeds or fails by itself. The challenge then has an ND, if the game uses NDs."""
    takes_help: ClassVar[bool] = True
    takes_abstaining: ClassVar[bool] = False
    takes_ruling: ClassVar[bool] = True
    takes_ticks: ClassVar[bool] = False
    """True if the `tick` command moves it. The kind then has a method `ticked`."""
    open_to_all: ClassVar[bool] = False
    """True if anyone may roll in it, and it keeps nobody from leaving the scene."""
    same_nd_for_all: ClassVar[bool] = False
    """True if the first contribution fixes the ND (K4)."""
    compares_rolls: ClassVar[bool] = False
    """True if an explanation sets everyone's rolls side by side."""
    win_is_a_hit: ClassVar[bool] = False
    """True if the winner may roll damage (A3)."""
    has_protagonist: ClassVar[bool] = False
    """True if the outcome is that of the first participant alone."""

    settings_type: type[S]
    standing_type: type[T]
    is_success: Callable[[str | None], bool]
    """The `is_success` of the game that lists the kind."""
    common_version: int
    """The version of the rules that all games share, as that game plays by."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls):
            cls.subject = vars(cls).get("subject")
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in get_args(base):
                if isinstance(argument, type):
                    setattr(
                        cls, "standing_type" if issubclass(argument, Standing) else "settings_type", argument
                    )

    def __init__(self) -> None:
        self._last_read: tuple[Opened, S] | None = None

    def in_game(self, is_success: Callable[[str | None], bool], common_version: int) -> Self:
        """A copy of the kind for one game to play with."""
        kind = copy(self)
        kind.is_success, kind.common_version = is_success, common_version
        return kind

    @abstractmethod
    def advance(self, standing: T, made: Contribution[S]) -> Progress[T]:
        """The standing after one contribution, with the outcome if that ends the challenge."""

    def check(self, stage: Stage, terms: Opened, settings: S) -> S:
        """Refuse terms that do not fit the kind, and return the settings to store."""
        return settings

    def start(self, terms: Opened, settings: S) -> T:
        return self.standing_type(terms.who)

    def show(self, standing: T, settings: S) -> Iterable[Shape]:
        return ()

    def describe(self, settings: S) -> Iterable[Label] | None:
        """What the story says of the settings as the challenge opens. With None, the story lists them."""
        return None

    def has_moved(self, standing: T, terms: Opened) -> bool:
        """True if the story shows the standing after a contribution."""
        return True

    def admit(self, stage: Stage, challenge: Challenge, who: str, *, hold: bool = False) -> None:
        """Refuse someone who may not roll now (K1)."""
        if challenge.outcome is not None:
            raise Refused("challenge-ended", challenge=challenge.id, outcome=challenge.outcome)
        if who not in challenge.standing.waiting and not self.open_to_all:
            code = "not-waited-for" if who in challenge.terms.who else "not-a-participant"
            raise Refused(code, who=who, challenge=challenge.id, waiting=", ".join(challenge.waiting[:12]))

    def binding(self, challenge: Challenge, who: str) -> Binding:
        """What is fixed about someone's next roll (K2, K3). Of earlier rolls, read only their method."""
        if challenge.standing.tiers and who in challenge.first:  # Only one of a group has rolled (R10).
            first = method_of(challenge.first[who])
            return Binding(Fixed(first.attribute, "K3"), Fixed(first.skill, "K3"))
        attribute, skill, _ = self.named(challenge.terms, who)
        return Binding(Fixed(attribute, "K2") if attribute else None, Fixed(skill, "K2") if skill else None)

    def named(self, terms: Opened, who: str) -> Method:
        """The attribute and the skill that the challenge names for someone."""
        return Method(terms.attribute, terms.skill)

    def method(self, challenge: Challenge, who: str, asked: Method) -> Method:
        """The attribute and skill that a roll uses, given those that it names."""
        binding = self.binding(challenge, who)
        if binding.approach == "needed" and asked.approach is None:
            raise Refused("approach-needed", rule=binding.rule)
        attribute, skill, _ = (
            asked if asked.attribute or asked.skill or not binding.usual else binding.usual()
        )
        return Method(
            attribute if binding.attribute is None else binding.attribute.applied("attribute", attribute),
            skill if binding.skill is None else binding.skill.applied("skill", skill),
            asked.approach,
        )

    def judges_each_roll(self, standing: Standing) -> bool:
        """True if the next roll succeeds or fails by itself. A tie-break does not (K3)."""
        return self.judged and not standing.tiers

    def nd_is_fixed(self, challenge: Challenge) -> bool:
        """True once the ND can no longer be raised, because someone has rolled or abstained (K4)."""
        return self.same_nd_for_all and challenge.standing != challenge.terms.standing

    def check_cards(self, count: int) -> None:
        """Refuse a play of this many cards. Most kinds take any number."""
        return

    def given_up(self, challenge: Challenge) -> str:
        """The outcome of a challenge that is abandoned (K5)."""
        return "abandoned"

    def count(self, stage: Stage, challenge: Challenge, made: Contribution[S]) -> Events:
        """The events that follow a contribution."""
        return self.recorded(challenge, self.advance(self.unpacked(challenge.standing), made))

    def ticked(self, standing: T, settings: S, by: int) -> Progress[T]:
        """The standing after a `tick`, for a kind that takes them."""
        raise NotImplementedError

    def recorded(self, challenge: Challenge, progress: Progress[T]) -> Events:
        """The events that say where a challenge has got to."""
        standing, outcome, winner = progress
        if outcome is not None and outcome not in self.outcomes:
            raise ValueError(f"{outcome!r} is not among the outcomes of {self.name}")
        stored = stored_standing(standing)
        yield Progressed(challenge.id, stored if outcome is None else replace(stored, waiting=(), tiers=()))
        if outcome is not None:
            yield Ended(challenge.id, outcome, winner)

    def settings_of(self, terms: Opened) -> S:
        if (last := self._last_read) is None or last[0] is not terms:
            last = self._last_read = terms, self.settings_type.read(terms.settings, terms.kind)
        return last[1]

    def unpacked(self, stored: Standing) -> T:
        if isinstance(stored, self.standing_type):
            return stored
        fields = msgspec.to_builtins(replace(stored, extra=None)) | (stored.extra or {})
        return msgspec.convert(fields, self.standing_type)


AnyKind = Kind[Any, Any]


def stored_standing(standing: Standing) -> Standing:
    """A standing as the log keeps it, so that it can be read without the class of its kind."""
    if type(standing) is Standing:
        return standing
    extra = msgspec.structs.asdict(standing)
    shared = {name: extra.pop(name) for name in Standing.__struct_fields__}
    return replace(Standing(**shared), extra=as_stored(extra))


def as_stored(fields: Mapping[str, Any]) -> dict[str, Any] | None:
    """Fields as they will be when they are read back from the log."""
    return msgspec.json.decode(msgspec.json.encode(fields)) or None


def kinds_in(package: str) -> tuple[AnyKind, ...]:
    """The kinds that the modules of a package define, so that a new one is only a new file."""
    found: list[AnyKind] = []
    for entry in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}."):
        members: list[Any] = list(vars(importlib.import_module(entry.name)).values())
        own = (one for one in members if getattr(one, "__module__", None) == entry.name)
        found += (one() for one in own if Kind in getattr(one, "__mro__", ()) and "name" in vars(one))
    return tuple(found)


def stop_waiting_for(standing: T, who: str) -> T:
    return replace(standing, waiting=tuple(other for other in standing.waiting if other != who))


def tallied(standing: T, *, success: bool) -> T:
    return replace(
        standing, successes=standing.successes + success, failures=standing.failures + (not success)
    )
