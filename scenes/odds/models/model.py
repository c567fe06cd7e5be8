"""What every model can do, and the model that most questions come to: a Markov chain."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple, Protocol, Self

from ...rules.finish import MAX_ROLLS
from ..answers import AT_THE_LIMIT, Ending
from ..budget import Budget, CutOff
from ..sampler import Sampler

_BETWEEN_REPORTS = 500


class Solution(NamedTuple):
    chances: dict[Ending, Fraction]
    rolls: float
    cut_off: CutOff | None = None
    within: dict[int, Fraction] | None = None


class Batch(NamedTuple):
    endings: Counter[Ending]
    rolls: int

    @classmethod
    def of(cls, runs: Iterable[tuple[Ending, int]]) -> Self:
        """Make a batch from each run's ending and number of rolls."""
        endings, rolls = zip(*runs, strict=True)
        return cls(Counter(endings), sum(rolls))


def slow_sizes(runs: int) -> Iterator[int]:
    """The runs in each batch, when they are played one by one."""
    return (min(_BETWEEN_REPORTS, runs - done) for done in range(0, runs, _BETWEEN_REPORTS))


class Model(Protocol):
    """The chances of a question, in a form that can be solved or sampled."""

    def solve(self, budget: Budget) -> Solution: ...

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]: ...


_NEGLIGIBLE = 1e-9
"""A loop that reaches the limit of `finish` less often than this is solved as if there were no limit."""

_ROLLS = object()
"""The term of an equation that counts rolls."""

Move = tuple[int, int, Hashable]
"""In how many ways, and after how many rolls, a position or an `Ending` is reached."""


class Fork(NamedTuple):
    ways: int
    moves: Sequence[Move]

    @classmethod
    def of(cls, moves: Iterable[Move]) -> Self:
        listed = list(moves)
        return cls(sum(ways for ways, _, _ in listed), listed)


@dataclass(frozen=True, slots=True)
class Chain:
    """Positions, each with a fork of weighted moves. All paths of one length make as many rolls."""

    start: Hashable
    fork: Callable[[Any], Fork]
    loops: bool = False
    """True if a position can come round again."""

    @classmethod
    def of_one(cls, moves: Iterable[Move]) -> Self:
        fork = Fork.of(moves)
        return cls(None, lambda _: fork)

    def solve(self, budget: Budget) -> Solution:
        if not self.loops:
            return _unrolled(self.start, self.fork, budget)
        forks = _explored(self, budget)
        if _may_reach_limit(self.start, forks, budget):
            return _unrolled(self.start, forks.__getitem__, budget)
        return _eliminated(forks, budget)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """The runs that are at one position roll together, in a multinomial draw.

        That is the same as rolling for each in turn, and only positions that some run reaches are looked at.
        """
        ahead, made = Counter({self.start: runs}), 0
        while ahead:
            behind, ahead, before = ahead, Counter[Hashable](), made
            endings, rolls_made = Counter[Ending](), 0
            for position, crowd in behind.items():
                moves = self.fork(position).moves
                counts = sampler.split(crowd, [ways for ways, _, _ in moves])
                for count, (_, rolls, target) in zip(counts, moves, strict=True):
                    if before + rolls > MAX_ROLLS:
                        rolls, target = MAX_ROLLS - before, AT_THE_LIMIT
                    if type(target) is Ending:
                        endings[target] += count
                        rolls_made += count * (before + rolls)
                    elif count:
                        ahead[target] += count
                        made = before + rolls
            yield Batch(endings, rolls_made)


def _unrolled(start: Hashable, fork_at: Callable[[Any], Fork], budget: Budget) -> Solution:
    """Go forward a fork at a time, in whole numbers over one denominator: a `Fraction` is far slower."""
    ahead: dict[Hashable, int] = {start: 1}
    ended: dict[Ending, int] = {}
    denominator, made, rolls_made = 1, 0, 0
    while ahead:
        budget.spend(len(ahead) * (12 + denominator.bit_length() // 1000))
        forks = [(weight, fork_at(position)) for position, weight in ahead.items()]
        scale = lcm(*{fork.ways for _, fork in forks})
        denominator, rolls_made, ahead, before = denominator * scale, rolls_made * scale, {}, made
        ended = {ending: weight * scale for ending, weight in ended.items()}
        for weight, (all_ways, moves) in forks:
            weight *= scale // all_ways
            for ways, rolls, target in moves:
                if before + rolls > MAX_ROLLS:
                    rolls, target = MAX_ROLLS - before, AT_THE_LIMIT
                if type(target) is Ending:
                    ended[target] = ended.get(target, 0) + weight * ways
                    rolls_made += weight * ways * (before + rolls)
                else:
                    ahead[target], made = ahead.get(target, 0) + weight * ways, before + rolls
    chances = {ending: Fraction(weight, denominator) for ending, weight in ended.items()}
    return Solution(chances, rolls_made / denominator)


def _explored(chain: Chain, budget: Budget) -> dict[Hashable, Fork]:
    """The fork of every position that can be reached, nearest first."""
    forks = {chain.start: chain.fork(chain.start)}
    found = list(forks.values())
    for fork in found:
        budget.spend(10 * len(fork.moves))
        for _, _, target in fork.moves:
            if type(target) is not Ending and target not in forks:
                forks[target] = chain.fork(target)
                found.append(forks[target])
    return forks


def _may_reach_limit(start: Hashable, forks: dict[Hashable, Fork], budget: Budget) -> bool:
    ahead, made = {start: 1.0}, 0
    while sum(ahead.values()) > _NEGLIGIBLE:
        budget.spend(5 * len(ahead))
        behind, ahead, before = ahead, defaultdict[Hashable, float](float), made
        for position, chance in behind.items():
            all_ways, moves = forks[position]
            for ways, rolls, target in moves:
                if before + rolls > MAX_ROLLS:
                    return True
                if type(target) is not Ending:
                    ahead[target] += chance * (ways / all_ways)
                    made = before + rolls
    return False


def _eliminated(forks: dict[Hashable, Fork], budget: Budget) -> Solution:
    """Write each position in terms of where it leads, and substitute from the farthest back to the start."""
    equations: dict[Hashable, defaultdict[Hashable, Fraction]] = {}
    mentions: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    for position, (all_ways, moves) in forks.items():
        terms = equations[position] = defaultdict(Fraction)
        for ways, rolls, target in moves:
            terms[target] += Fraction(ways, all_ways)
            terms[_ROLLS] += Fraction(ways * rolls, all_ways)
            mentions[target].add(position)
    while True:
        position, terms = equations.popitem()
        leaves = 1 - terms.pop(position, Fraction())
        solved: dict[Hashable, Fraction] = {term: share / leaves for term, share in terms.items()}
        if not equations:
            chances = {term: chance for term, chance in solved.items() if isinstance(term, Ending)}
            return Solution(chances, float(solved[_ROLLS]))
        for earlier in mentions.pop(position):
            if (outer := equations.get(earlier)) is not None:
                factor = outer.pop(position)
                for term, share in solved.items():
                    outer[term] = budget.spend_on(outer[term] + factor * share)
                    mentions[term].add(earlier)
