"""Each character's luck: their successes, against the chances that they had. Also their damage."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import erfc, sqrt
from typing import Any, Literal, NamedTuple

from ...events import Played, RolledElsewhere, Tested
from ...text.names import name_key
from ..scene import Recording
from ..selection import UnreadableScene, distinct_scenes, skipping_damaged
from .blows import Blow, blows_in
from .chances import RollChances

__all__ = ["Damage", "Luck", "Stats", "stats"]

LEVEL = 0.05
"""With fair dice, at most this share of reports call anyone lucky or unlucky."""
_BELL_SHAPED = 100
"""The variance from which the normal curve stands in for the exact sum."""
_NEGLIGIBLE = 1e-18

Verdict = Literal["lucky", "unlucky", "chance", "certain"]


class Luck(NamedTuple):
    tests: int
    high: int
    low: int
    """The numbers of high and low criticals among the tests."""
    successes: int
    expected: float
    spread: float
    """The standard deviation of the successes."""
    p: float
    """How often fair dice stray at least this far: twice the smaller tail."""
    verdict: Verdict
    """The verdict, where `certain` means that nothing was left to chance, as when cards are played."""


class Damage(NamedTuple):
    """A character's damage, after halving, resistance and reduction. What temporary points took counts."""

    dealt: int = 0
    """The damage that their attacks, abilities and conditions did to others."""
    taken: int = 0


class Stats(NamedTuple):
    characters: dict[str, Luck]
    """The luck of each character with a test that counts, by name."""
    threshold: float
    """A `p` below this is more than chance. It allows for the number of characters."""
    unknown: int
    """Rolls left out because the reader may not know their terms, or their rule set is not installed."""
    imported: int
    """Rolls left out because they came from another program, with no ND."""
    damage: dict[str, Damage]
    """The damage of each character who dealt or took any, by name."""
    unknown_harms: int
    """Harms left out because the reader may not know their amount."""
    unreadable: tuple[UnreadableScene, ...] = ()

    def data(self) -> dict[str, Any]:
        """The report as plain data, for JSON."""
        return self._asdict() | {
            "characters": {who: one._asdict() for who, one in self.characters.items()},
            "damage": {who: one._asdict() for who, one in self.damage.items()},
            "unreadable": [one._asdict() for one in self.unreadable],
        }


@dataclass
class _Tally:
    who: str
    chances: Counter[Fraction] = field(default_factory=Counter[Fraction])
    criticals: Counter[str | None] = field(default_factory=Counter[str | None])
    successes: int = 0


def stats(recordings: Iterable[Recording]) -> Stats:
    """Measure luck over the judged tests and plays that stand. A name is one character in all scenes."""
    report, unreadable = skipping_damaged(recordings, _stats)
    return report._replace(unreadable=unreadable)


def _stats(recordings: list[Recording]) -> Stats:
    tallies: dict[str, _Tally] = {}
    unknown = imported = 0
    blows: list[Blow] = []
    for recording in distinct_scenes(recordings):
        recording.check_chain()
        chances = RollChances(state := recording.replay())
        blows += (blow for _, events in state.undo.index.indexed().standing() for blow in blows_in(events))
        for roll in (one.event for one in state.rolls if not one.voided):
            imported += isinstance(roll, RolledElsewhere)
            if not isinstance(roll, Tested | Played) or (roll.outcome is None and not roll.withheld):
                continue
            if (chance := chances.of_success(roll)) is None:
                unknown += 1
                continue
            if (tally := tallies.get(key := name_key(roll.who or ""))) is None:
                tally = tallies[key] = _Tally(roll.who or "")
            tally.chances[chance] += 1
            tally.criticals[roll.critical] += 1
            tally.successes += chances.succeeded(roll.outcome)
    threshold = LEVEL / max(1, sum(not tally.chances.keys() <= {0, 1} for tally in tallies.values()))
    characters = {tally.who: _luck(tally, threshold) for _, tally in sorted(tallies.items())}
    unknown_harms = sum(blow.harm.dealt is None for blow in blows)
    return Stats(characters, threshold, unknown, imported, _damage(blows, characters), unknown_harms)


def _damage(blows: Iterable[Blow], spelt: Iterable[str]) -> dict[str, Damage]:
    """Each character's damage. A name that is among those `spelt` keeps that spelling."""
    spellings = {name_key(who): who for who in spelt}
    dealt, taken = Counter[str](), Counter[str]()
    for blow in blows:
        if amount := blow.harm.dealt:
            taken[spellings.setdefault(name_key(blow.harm.who), blow.harm.who)] += amount
            if blow.source is not None and blow.source != blow.harm.who:
                dealt[spellings.setdefault(name_key(blow.source), blow.source)] += amount
    return {who: Damage(dealt[who], taken[who]) for who in sorted(dealt | taken, key=name_key)}


def _luck(tally: _Tally, threshold: float) -> Luck:
    chances, successes = tally.chances, tally.successes
    expected = float(sum(chance * count for chance, count in chances.items()))
    variance = float(sum(chance * (1 - chance) * count for chance, count in chances.items()))
    if variance >= _BELL_SHAPED:
        p = min(1.0, erfc((abs(successes - expected) - 0.5) / sqrt(2 * variance)))
    else:
        p = _exact_p(chances, successes)
    notable = "lucky" if successes > expected else "unlucky"
    verdict = "certain" if not variance else notable if p < threshold else "chance"
    high, low = tally.criticals["high"], tally.criticals["low"]
    return Luck(chances.total(), high, low, successes, expected, sqrt(variance), p, verdict)


def _exact_p(chances: Mapping[Fraction, int], successes: int) -> float:
    """The exact two-sided p-value of so many successes. Far tails are cut, so the work stays linear."""
    fewest, shares = chances.get(Fraction(1), 0), [1.0]
    for chance, count in chances.items():
        hit, miss = float(chance), float(1 - chance)
        for _ in range(count if hit and miss else 0):
            shares = [same * miss + less * hit for same, less in zip([*shares, 0], [0, *shares], strict=True)]
            if shares[-1] < _NEGLIGIBLE:
                shares.pop()
            if shares[0] < _NEGLIGIBLE:
                fewest, shares = fewest + 1, shares[1:]
    at = successes - fewest
    return min(1.0, 2 * min(sum(shares[: max(at + 1, 0)]), sum(shares[max(at, 0) :])))
