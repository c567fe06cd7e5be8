"""Rolling for the turn order, alone or as a group, and joining it late (R1, R8, R10)."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Annotated, ClassVar, cast

from pydantic import Field

from ....events import Ended, Opened, Progressed, Reseated, RollEvent, RoundsStarted, Seated, Standing
from ....events.turns import ALLOWANCES
from ....projections import Challenge, Turns
from ...fields.types import Count, Flag, Many, Named, Positive, Who, Written, one_of
from ...refusals import Refused
from ..common.turns import next_turn
from ..engine.kind import WORDS, Contribution, Kind, Label, Outcomes, Progress, Rolls, stop_waiting_for
from ..engine.method import terms_of
from ..engine.rule_set import Table
from ..engine.stage import Events, Stage, distinct, known


class Rounds(Written):
    actions: Count = 3
    rounds: Positive | None = None
    each_round: Flag | None = None
    bonus_actions: Count | None = None
    reactions: Count | None = None
    ties: Annotated[str, one_of("reroll", "bonus")] | None = None
    groups: Named[Annotated[Many[Who], Field(min_length=1)]] | None = None

    def rank_of(self, roll: RollEvent) -> tuple[int, int]:
        """How good a roll is. Where a tie is not rolled again, the higher bonus breaks it (G9)."""
        return known(roll.rank), sum(term.amount for term in terms_of(roll)) if self.ties == "bonus" else 0

    def followers(self, among: Container[str]) -> dict[str, list[str]]:
        """The rest of each group, by the member who rolls for it. Only those `among` the rollers count."""
        groups = ([who for who in members if who in among] for members in (self.groups or {}).values())
        return {first: rest for first, *rest in filter(None, groups)}

    def rollers(self, among: Sequence[str]) -> tuple[str, ...]:
        following = {who for rest in self.followers(set(among)).values() for who in rest}
        return tuple(who for who in among if who not in following)


class Initiative(Kind[Rounds, Standing]):
    name = "initiative"
    rule = "R1"
    outcomes: ClassVar[Outcomes] = {"ordered": 0}
    judged = False
    takes_help = False
    takes_ruling = False

    def check(self, stage: Stage, terms: Opened, settings: Rounds) -> Rounds:
        state = stage.state
        if state.turns is not None:
            raise Refused("initiative-running", challenge=state.turns.challenge)
        for name in state.unfinished:
            if state.challenges[name].kind == self.name:
                raise Refused("initiative-running", challenge=name)
        distinct(settings.groups or ())
        groups = {
            group.strip(): [stage.participant(name, terms.challenge, terms.who) for name in members]
            for group, members in (settings.groups or {}).items()
        }
        distinct(who for members in groups.values() for who in members)
        return settings.model_copy(
            update={"groups": groups or None, "each_round": settings.each_round or None}
        )

    def start(self, terms: Opened, settings: Rounds) -> Standing:
        return Standing(settings.rollers(terms.who))

    def describe(self, settings: Rounds) -> Iterable[Label]:
        yield WORDS("actions-a-turn", count=settings.actions)
        for allowance in ALLOWANCES:
            if count := getattr(settings, allowance):
                yield WORDS(f"{allowance}-a-round", count=count)
        if settings.rounds is not None:
            yield WORDS("at-most-rounds", count=settings.rounds)
        if settings.each_round:
            yield WORDS("each-round")
        for group, members in (settings.groups or {}).items():
            yield WORDS("rolls-for-group", who=members[0], group=group)

    def admit(self, stage: Stage, challenge: Challenge, who: str, *, hold: bool = False) -> None:
        if (turns := _running(stage, challenge)) is None:
            super().admit(stage, challenge, who)
        elif who in turns.actions:
            raise Refused("already-in-order", who=who)
        elif hold:
            raise Refused("late-roll-held")

    def advance(self, standing: Standing, made: Contribution[Rounds]) -> Progress[Standing]:
        """Once the outcome is `ordered`, the tiers are the order and the winner goes first."""
        standing = stop_waiting_for(standing, made.who)
        if standing.waiting:
            return Progress(standing)
        rolls = made.rolls
        rollers = tuple(who for who in made.settings.rollers(made.participants) if who in rolls)
        tiers = tuple(
            part for tier in standing.tiers or (rollers,) for part in _ranked(tier, rolls, made.settings)
        )
        tied = {name for tier in tiers if len(tier) > 1 for name in tier}
        if not tied:
            return Progress(Standing(tiers=tiers), "ordered", tiers[0][0])
        return Progress(Standing(tuple(name for name in rollers if name in tied), tiers=tiers))

    def count(self, stage: Stage, challenge: Challenge, made: Contribution[Rounds]) -> Events:
        if (turns := _running(stage, challenge)) is not None:
            rank_of, others = made.settings.rank_of, (who for who in turns.seats if who != made.who)
            rank = rank_of(made.roll)
            behind = (at for at, who in enumerate(others, 1) if rank_of(challenge.first[who]) >= rank)
            yield Seated(made.who, max(behind, default=0))
            return
        if (anew := stage.state.turns) is not None:
            made = replace(made, participants=tuple(anew.order))
        standing, outcome, _ = self.advance(challenge.standing, made)
        yield Progressed(challenge.id, standing if outcome is None else Standing())
        if outcome is not None:
            followers = made.settings.followers(set(made.participants))
            order = tuple(who for (first,) in standing.tiers for who in (first, *followers.get(first, ())))
            follows = tuple((who, first) for first, rest in followers.items() for who in rest)
            yield Ended(challenge.id, outcome)
            yield (RoundsStarted(challenge.id, order, follows) if anew is None else Reseated(order, follows))
            if anew is None:
                yield from next_turn(cast("Table", stage))


def _running(stage: Stage, challenge: Challenge) -> Turns | None:
    """The rounds that an initiative has started, unless their order is being rolled anew."""
    turns = stage.state.turns
    return turns if turns is not None and turns.challenge == challenge.id and challenge.outcome else None


def _ranked(tier: tuple[str, ...], rolls: Rolls, settings: Rounds) -> list[tuple[str, ...]]:
    """Some rollers, best first, with those together who must roll again."""
    if len(tier) == 1:
        return [tier]
    ranks = {who: settings.rank_of(rolls[who]) for who in tier}
    ordered = sorted(tier, key=ranks.__getitem__, reverse=True)  # Those who are level stay as they were.
    if settings.ties == "bonus":
        return [(who,) for who in ordered]
    return [tuple(tied) for _, tied in groupby(ordered, ranks.__getitem__)]
