"""A `series`, as a chain that moves an exchange at a time (D3)."""

from collections.abc import Hashable
from typing import NamedTuple

from ....events import Cleared, RollEvent, Standing
from ...rules import SoleCriticalWins
from ..answers import Ending
from ..finishing import Finishing, turn_from
from ..models.model import Chain, Fork, Move
from ..throws import merged
from .opposed import NOBODY, against, joined


class _Turn(NamedTuple):
    seat: int
    """Where `finish` goes on from. After half an exchange, that need not be the protagonist's."""
    helped: frozenset[str]
    begun: bool
    used_up: frozenset[Cleared] = frozenset()


class _Exchange(NamedTuple):
    order: list[str]
    cases: list[tuple[int, dict[str, RollEvent]]]
    """One set of rolls for each way in which the exchange can go for the protagonist."""
    then: _Turn | Ending


def series(finishing: Finishing) -> Chain:
    challenge, exchanges = finishing.challenge, dict[_Turn, _Exchange]()
    latest = dict[str, RollEvent](challenge.latest)

    def fork(position: tuple[Standing, _Turn]) -> Fork:
        standing, turn = position
        if turn not in exchanges:
            exchanges[turn] = _exchange(finishing, standing, turn, latest)
        exchange = exchanges[turn]
        return Fork.of(_move(finishing, standing, exchange, ways, rolls) for ways, rolls in exchange.cases)

    return Chain((challenge.standing, _Turn(0, frozenset(challenge.tries), begun=False)), fork, loops=True)


def _exchange(
    finishing: Finishing, standing: Standing, turn: _Turn, latest: dict[str, RollEvent]
) -> _Exchange:
    """Plan one exchange. `latest` keeps each one's method, which their first roll here settles (K11)."""
    challenge, everyone = finishing.challenge, finishing.challenge.terms.who
    order, protagonist = turn_from(challenge, standing.waiting, turn.seat), everyone[0]
    tries = {who: challenge.tries[who] for who in turn.helped}
    plans, stop = finishing.plan_each(
        order, begun=turn.begun, standing=standing, tries=tries, latest=latest, used_up=turn.used_up
    )
    latest |= plans
    possible = {who: finishing.roll_distribution(roll) for who, roll in plans.items()}
    possible |= {who: [(1, challenge.latest[who])] for who in everyone if who not in order}
    if protagonist not in possible:  # The step stops before their roll, the only one that can end it early.
        return _Exchange(list(plans), [(1, {who: one[0][1] for who, one in possible.items()})], stop or turn)

    def what_counts(rolls: dict[str, RollEvent]) -> Hashable:
        leading = SoleCriticalWins.leaders(rolls)
        return rolls[protagonist].critical, protagonist in leading, leading == [protagonist]

    rivals = joined(NOBODY, (one for who, one in possible.items() if who != protagonist), finishing.budget)
    cases = merged(against(possible[protagonist], rivals, finishing.budget), what_counts)
    following = _Turn(
        (everyone.index(order[-1]) + 1) % len(everyone),
        turn.helped.difference(order),
        begun=True,
        used_up=turn.used_up.union(*map(finishing.used_up_by, plans.values())),
    )
    return _Exchange(list(plans), cases, stop or following)


def _move(
    finishing: Finishing, standing: Standing, exchange: _Exchange, ways: int, rolls: dict[str, RollEvent]
) -> Move:
    finishing.budget.spend(len(exchange.order) * (4 + len(rolls) // 20))
    for made, who in enumerate(exchange.order, 1):
        standing, outcome, _ = finishing.advance(standing, who, rolls)
        if outcome is not None:
            return ways, made, Ending(outcome)
    then = exchange.then
    return ways, len(exchange.order), then if isinstance(then, Ending) else (standing, then)
