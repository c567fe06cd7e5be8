"""Are these dice fair? A chi-squared test of each die, for the table and for each player."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import erfc, exp, lgamma, log, sqrt
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..events import (
    FATE,
    DiceAdded,
    Joined,
    Played,
    Rerolled,
    RolledElsewhere,
    RollEvent,
    StepTaken,
    die_name,
    faces_of,
    is_bonus,
)
from ..events.store.seals import unseal
from ..events.store.source import Source
from ..text.names import name_key
from .scene import Recording, source_of
from .selection import UnreadableScene, skipping_damaged

LEVEL = 0.05
"""Fair dice get any flag at all in at most this share of reports, however many tests a report makes."""

_MARGIN = 2
"""The tests aim at LEVEL divided by this, as chi-squared makes rare counts look rarer than they are."""
_EXPECTED_IN_EACH_BAR = 5
_MOST_FACES = 100
_RANGES = 20

Verdict = Literal["fair", "suspect", "too-few", "one-sided"]

__all__ = ["Bar", "DieTest", "Fairness", "PlayerDice", "fairness"]


class LoggedRoll(NamedTuple):
    event: RollEvent | Rerolled | DiceAdded
    player: str | None
    """The player who rolled, or None for the game master."""
    hash: str
    """The event's chain hash, which is the same in every copy of its scene."""

    @property
    def withheld(self) -> bool:
        return bool(self.event.seals) and not self.event.faces


def logged_rolls(source: Source) -> Iterator[LoggedRoll]:
    """Every roll and reroll in a scene's log. Voids are ignored on purpose: the faces still came up."""
    players: dict[str | None, str | None] = {}
    for step, body, link, sealed in source.checked_records():
        match event := unseal(body, sealed, place=source.place, step=step):
            case StepTaken():  # A player may make a free roll that is for no character.
                players[None] = event.sender if event.command.get("do") == "roll" else None
            case Joined():
                players[event.who] = event.player
            case RolledElsewhere():
                yield LoggedRoll(event, event.player, link)
            case RollEvent() | Rerolled() | DiceAdded() if not isinstance(event, Played):
                yield LoggedRoll(event, players.get(event.who), link)
            case _:
                pass


@dataclass
class FaceTally:
    """A count of rolls and faces. Only faces that came up are held, so a die's size costs nothing."""

    rolls: int = 0
    """The rolls that show a face of a numbered die or a Fate die. Other throws add only their faces."""
    secret_rolls: int = 0
    faces: defaultdict[int, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    """How often each face came up, by number of sides."""

    def add(self, event: RollEvent | Rerolled | DiceAdded) -> None:
        for sides, face in zip(event.dice, event.faces, strict=False):
            if face in faces_of(sides):  # No rule vouches for the faces in an export of an imported scene.
                self.faces[sides][face] += 1
        if event.faces and isinstance(event, RollEvent) and not is_bonus(event):
            self.rolls += 1
            self.secret_rolls += event.secret


class Bar(NamedTuple):
    """One bar of a histogram: a face or, for a die of over 100 sides, a range of faces."""

    low: int
    high: int
    times: int
    expected: float


class DieTest(Struct, frozen=True):
    """The faces of one size of die, against those of a fair one."""

    sides: int
    """The die's sides, or `FATE`."""
    count: int
    mean: float
    histogram: tuple[Bar, ...]
    chi2: float
    p: float
    """How often a fair die is at least this uneven. It takes no account of the other tests."""
    verdict: Verdict
    """The test's verdict, where `fair` means only that nothing speaks against the die."""

    @property
    def expected_mean(self) -> float:
        return 0.0 if self.sides == FATE else (self.sides + 1) / 2

    @property
    def label(self) -> str:
        """What follows the d in the die's name."""
        return die_name(self.sides).removeprefix("d")

    @property
    def needed(self) -> int:
        """How many faces it takes to give a verdict."""
        return _EXPECTED_IN_EACH_BAR * len(self.histogram)


class PlayerDice(Struct, frozen=True):
    player: str | None
    """The player's name, or None for the game master."""
    characters: tuple[str, ...]
    """The characters that the player rolled as, most often first."""
    dice: tuple[DieTest, ...]


class Fairness(Struct, frozen=True):
    dice: tuple[DieTest, ...]
    """The tests of the whole table's dice, smallest die first."""
    players: tuple[PlayerDice, ...]
    tests: int
    """How many tests had enough faces for a verdict."""
    threshold: float
    """A test is `suspect` if its `p` is below this: the level, shared out among the tests (Bonferroni)."""
    withheld: int
    """The number of secret rolls that are left out, because the reader may not see them."""
    level: float = LEVEL
    unreadable: tuple[UnreadableScene, ...] = ()

    @property
    def suspect(self) -> bool:
        everyone = (*self.dice, *(die for player in self.players for die in player.dice))
        return any(die.verdict == "suspect" for die in everyone)


def fairness(recordings: Iterable[Recording]) -> Fairness:
    """Test every face that these scenes show: of any origin, and dropped, rerolled or voided too."""
    report, unreadable = skipping_damaged(recordings, _fairness)
    return replace(report, unreadable=unreadable)


def _fairness(recordings: list[Recording]) -> Fairness:
    table, withheld = FaceTally(), set[str]()
    tallies: defaultdict[str | None, FaceTally] = defaultdict(FaceTally)
    characters: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for roll in _distinct_rolls(recordings, withheld):
        player = roll.player and spellings.setdefault(name_key(roll.player), roll.player)
        table.add(roll.event)
        tallies[player].add(roll.event)
        if roll.event.who is not None:
            characters[player][roll.event.who] += 1

    overall = _tests(table)
    by_player = {player: _tests(tally) for player, tally in tallies.items()}
    tests = sum(die.verdict == "fair" for dice in (overall, *by_player.values()) for die in dice)
    threshold = LEVEL / _MARGIN / max(tests, 1)
    players = (
        PlayerDice(player, tuple(dict(characters[player].most_common())), _judged(dice, threshold))
        for player, dice in sorted(by_player.items(), key=lambda entry: name_key(entry[0] or ""))
    )
    return Fairness(_judged(overall, threshold), tuple(players), tests, threshold, len(withheld))


def _distinct_rolls(recordings: Iterable[Recording], withheld: set[str]) -> Iterator[LoggedRoll]:
    """Each roll once, though scenes may be copies. Rolls that no copy shows are put in `withheld`."""
    seen: set[str] = set()
    for recording in recordings:
        for roll in logged_rolls(source_of(recording)):
            if roll.withheld:
                withheld.add(roll.hash)
            elif roll.event.faces and roll.hash not in seen:
                seen.add(roll.hash)
                yield roll
    withheld -= seen


def _tests(tally: FaceTally) -> list[DieTest]:
    return [_test(sides, faces) for sides, faces in sorted(tally.faces.items())]


def _test(sides: int, faces: Counter[int]) -> DieTest:
    count, bars = faces.total(), _histogram(sides, faces)
    mean = sum(face * times for face, times in faces.items()) / count
    if sides == 1:
        return DieTest(sides, count, mean, bars, 0.0, 1.0, "one-sided")
    chi2 = sum((bar.times - bar.expected) ** 2 / bar.expected for bar in bars)
    test = DieTest(sides, count, mean, bars, chi2, chi_squared_tail(chi2, len(bars) - 1), "fair")
    return test if count >= test.needed else replace(test, verdict="too-few")


def _histogram(sides: int, faces: Counter[int]) -> tuple[Bar, ...]:
    if sides == FATE:
        return tuple(Bar(face, face, faces[face], faces.total() / 3) for face in faces_of(FATE))
    size, count = sides if sides <= _MOST_FACES else _RANGES, faces.total()
    times = [0] * size
    for face, seen in faces.items():
        times[(face * size - 1) // sides] += seen
    edges = [(at * sides // size + 1, (at + 1) * sides // size) for at in range(size)]
    return tuple(
        Bar(low, high, seen, count * (high - low + 1) / sides)
        for (low, high), seen in zip(edges, times, strict=True)
    )


def chi_squared_tail(statistic: float, degrees: int) -> float:
    """The chance of at least this statistic. With whole degrees of freedom it is a finite sum."""
    if not (half := statistic / 2):
        return 1.0
    powers = (twice / 2 for twice in range(degrees % 2, degrees, 2))
    series = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, series + degrees % 2 * erfc(sqrt(half)))


def _judged(dice: Iterable[DieTest], threshold: float) -> tuple[DieTest, ...]:
    return tuple(
        replace(die, verdict="suspect") if die.verdict == "fair" and die.p < threshold else die
        for die in dice
    )
