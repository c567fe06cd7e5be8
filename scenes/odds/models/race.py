"""`single`, `extended` and `timed`: one roll after another, each moving the tracks of a standing."""

from collections.abc import Callable, Hashable
from functools import partial
from operator import attrgetter

from msgspec.structs import replace

from ....events import RollEvent, Standing
from ....projections.challenges import UNSEEN, approach_key
from ...refusals import Refused
from ...rules.table import Withheld
from ..answers import Ending
from ..falls import merged, verdicts
from ..roller import Roller, stopped
from .chain import Chain, Fork, Move

Tried = frozenset[tuple[str, bool]]

Turn = tuple[int, bool, Tried]
"""Whose seat is next, whether `finish` has been round once and so used up the help, and what was tried."""

Option = tuple[int, dict[str, RollEvent], Turn]
"""The ways of making a roll, the roll by its owner's name, and the turn that follows."""


def race(roller: Roller) -> Chain:
    return _Race(roller, attrgetter("outcome")).chain(loops=False)


def timed(roller: Roller) -> Chain:
    endless = roller.challenge.terms.deadline is None

    def forget(standing: Standing) -> Standing:
        """D4: failures end nothing, nor does time without a deadline. Without them, positions repeat."""
        return replace(standing, failures=0, elapsed=0 if endless else standing.elapsed)

    return _Race(roller, attrgetter("outcome", "critical"), forget).chain(loops=endless)


class _Race:
    def __init__(
        self,
        roller: Roller,
        what_counts: Callable[[RollEvent], Hashable],
        forget: Callable[[Standing], Standing] | None = None,
    ) -> None:
        self._roller, self._what_counts, self._forget = roller, what_counts, forget
        self._terms = roller.challenge.terms
        self._advance = partial(roller.kind.advance, roller.table, roller.challenge)
        self._has_alternatives = self._terms.form in ("main-skill", "free")
        self._main = approach_key(None, self._terms.skill)
        self._options: dict[tuple[Turn, int], list[Option] | Ending] = {}

    def chain(self, *, loops: bool) -> Chain:
        challenge = self._roller.challenge
        tried = frozenset(challenge.tried.items() if self._has_alternatives else ())
        return Chain((challenge.standing, (0, not challenge.tries, tried)), self._fork, loops)

    def _fork(self, position: tuple[Standing, Turn]) -> Fork:
        standing, turn = position
        # A7: only an alternative is allowed or refused by how far the group has come.
        key = turn, standing.successes if self._has_alternatives else 0
        if (options := self._options.get(key)) is None:
            options = self._options[key] = self._options_at(standing, turn)
        if isinstance(options, Ending):
            return Fork(1, [(1, 0, options)])
        who, forget = self._terms.who[turn[0]], self._forget
        all_ways = 0
        moves: list[Move] = []
        for ways, rolls, following in options:
            after, outcome, _ = self._advance(standing, who, rolls)
            all_ways += ways
            target = Ending(outcome) if outcome else (forget(after) if forget else after, following)
            moves.append((ways, 1, target))
        return Fork(all_ways, moves)

    def _options_at(self, standing: Standing, turn: Turn) -> list[Option] | Ending:
        roller, (seat, been_round, tried) = self._roller, turn
        who, challenge = self._terms.who[seat], roller.challenge
        try:
            roll = roller.plan(
                who, standing=standing, tries={} if been_round else challenge.tries, tried=dict(tried)
            )
        except Refused as refusal:
            return stopped(who, refusal, made=bool(self._options))
        approach = approach_key(roll.attribute, roll.skill)
        if self._has_alternatives and UNSEEN in challenge.tried and approach != self._main:
            raise Withheld
        seat = (seat + 1) % len(self._terms.who)
        return [
            (ways, {who: one}, (seat, been_round or not seat, self._after(tried, approach, one)))
            for ways, one in merged(verdicts(roller.table, roll), self._what_counts)
        ]

    def _after(self, tried: Tried, approach: str, roll: RollEvent) -> Tried:
        """Only the main skill's success is noted. Noting every other would double the positions each time."""
        if not self._has_alternatives or (approach, True) in tried:
            return tried
        return tried - {(approach, False)} | {
            (approach, approach == self._main and roll.outcome == "success")
        }
