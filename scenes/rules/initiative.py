"""R1 and R8: rolling for the turn order, and joining it late."""

from collections.abc import Mapping
from itertools import groupby
from typing import ClassVar

from ...events import Ended, Opened, Progressed, RoundsStarted, Seated, Standing
from ...projections import Challenge, Turns
from ..refusals import Refused
from .kind import Kind, Progress, Rolls, heard_from
from .table import Events, Table, known
from .turns import start_turn


class Initiative(Kind):
    name = "initiative"
    outcomes = ()
    has_nd = False
    takes_help = False
    settings: ClassVar[Mapping[str, object]] = {"actions": 3, "rounds": None}

    def start(self, table: Table, terms: Opened) -> Standing:
        state = table.state
        if state.turns is not None:
            raise Refused("initiative-running", challenge=state.turns.challenge)
        for name in state.unfinished:
            if state.challenges[name].kind == self.name:
                raise Refused("initiative-running", challenge=name)
        return super().start(table, terms)

    def admit(self, table: Table, challenge: Challenge, who: str, *, hold: bool = False) -> None:
        if (turns := _running(table, challenge)) is None:
            super().admit(table, challenge, who)
        elif who in turns.actions:
            raise Refused("already-in-order", who=who)
        elif hold:
            raise Refused("late-roll-held")

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        """Once it is `ordered`, the tiers are the order."""
        standing = heard_from(standing, who)
        if standing.waiting:
            return Progress(standing)
        tiers = tuple(
            part for tier in standing.tiers or (challenge.terms.who,) for part in _ranked(tier, rolls)
        )
        tied = {name for tier in tiers if len(tier) > 1 for name in tier}
        waiting = tuple(name for name in challenge.terms.who if name in tied)
        return Progress(Standing(waiting, tiers=tiers), None if tied else "ordered")

    def count(self, table: Table, challenge: Challenge, who: str) -> Events:
        if (turns := _running(table, challenge)) is not None:
            total = known(challenge.latest[who].total)
            others = (other for other in turns.seats if other != who)
            yield Seated(who, sum(known(challenge.first[other].total) >= total for other in others))
            return
        standing, outcome, _ = self.advance(table, challenge, challenge.standing, who, challenge.latest)
        yield Progressed(challenge.id, standing if outcome is None else Standing())
        if outcome is not None:
            order = tuple(name for (name,) in standing.tiers)
            yield Ended(challenge.id, outcome)
            yield RoundsStarted(challenge.id, order)
            yield from start_turn(table, order[0], 1)


def _running(table: Table, challenge: Challenge) -> Turns | None:
    turns = table.state.turns
    return turns if turns is not None and turns.challenge == challenge.id else None


def _ranked(tier: tuple[str, ...], rolls: Rolls) -> list[tuple[str, ...]]:
    def behind(who: str) -> int:
        return -known(rolls[who].total)

    if len(tier) == 1:
        return [tier]
    return [tuple(tied) for _, tied in groupby(sorted(tier, key=behind), behind)]
