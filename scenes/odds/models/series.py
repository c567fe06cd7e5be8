"""D3: a `series`, as a chain that moves an exchange at a time."""

from collections.abc import Hashable
from typing import NamedTuple

from ....events import RollEvent, Standing
from ...rules.table import in_clear
from ..answers import Ending
from ..falls import merged
from ..roller import Roller, turn_from
from .chain import Chain, Fork, Move
from .showdown import NOBODY, ahead, joined, met


class _Turn(NamedTuple):
    seat: int
    """Where `finish` goes on from. After half an exchange, that need not be the protagonist's."""
    helped: frozenset[str]
    begun: bool


class _Exchange(NamedTuple):
    order: list[str]
    cases: list[tuple[int, dict[str, RollEvent]]]
    """One set of rolls for each way in which it can go for the protagonist."""
    then: _Turn | Ending


def series(roller: Roller) -> Chain:
    challenge, exchanges = roller.challenge, dict[_Turn, _Exchange]()

    def fork(position: tuple[Standing, _Turn]) -> Fork:
        standing, turn = position
        if turn not in exchanges:
            exchanges[turn] = _exchange(roller, standing, turn)
        exchange = exchanges[turn]
        return Fork.of(_move(roller, standing, exchange, ways, rolls) for ways, rolls in exchange.cases)

    return Chain((challenge.standing, _Turn(0, frozenset(challenge.tries), begun=False)), fork, loops=True)


def _exchange(roller: Roller, standing: Standing, turn: _Turn) -> _Exchange:
    challenge, everyone = roller.challenge, roller.challenge.terms.who
    order, protagonist = turn_from(challenge, standing.waiting, turn.seat), everyone[0]
    tries = {who: challenge.tries[who] for who in turn.helped}
    plans, stop = roller.plan_each(order, begun=turn.begun, standing=standing, tries=tries)
    falls = {who: roller.falls(roll) for who, roll in plans.items()}
    falls |= {who: [(1, in_clear(challenge.latest[who]))] for who in everyone if who not in order}
    if protagonist not in falls:  # It stops before their roll, the only one that can end it early.
        return _Exchange(list(plans), [(1, {who: one[0][1] for who, one in falls.items()})], stop or turn)

    def what_counts(rolls: dict[str, RollEvent]) -> Hashable:
        leading = ahead(rolls)
        return rolls[protagonist].critical, protagonist in leading, leading == [protagonist]

    rivals = joined(NOBODY, (one for who, one in falls.items() if who != protagonist), roller.budget)
    cases = merged(met(falls[protagonist], rivals, roller.budget), what_counts)
    following = _Turn(
        (everyone.index(order[-1]) + 1) % len(everyone), turn.helped.difference(order), begun=True
    )
    return _Exchange(list(plans), cases, stop or following)


def _move(
    roller: Roller, standing: Standing, exchange: _Exchange, ways: int, rolls: dict[str, RollEvent]
) -> Move:
    roller.budget.spend(len(exchange.order) * (4 + len(rolls) // 20))
    for made, who in enumerate(exchange.order, 1):
        standing, outcome, _ = roller.kind.advance(roller.table, roller.challenge, standing, who, rolls)
        if outcome is not None:
            return ways, made, Ending(outcome)
    then = exchange.then
    return ways, len(exchange.order), then if isinstance(then, Ending) else (standing, then)
