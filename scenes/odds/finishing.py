"""The rolls that `finish` would make in a challenge, as it stands or as it might come to stand."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, cast

from msgspec.structs import replace

from ...events import Cleared, RollEvent, Standing, Tested
from ...events.abilities import every_consequence
from ...projections import Challenge
from ...text.names import name_key
from ..commands import Finish, Test
from ..refusals import Refused
from ..rules.common.rolling import attempt, plan_test, used_up_by
from ..rules.decide import play
from ..rules.engine.kind import Progress, Rolls
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from ..rules.finish import MAX_ROLLS, command_for, tactics_of
from ..rules.kinds.one_round import Single
from .answers import AT_THE_LIMIT, Ending
from .budget import Budget, NoOdds
from .distributions import every_throw, roll_totals
from .question import draft, with_challenge
from .sampler import Sampler
from .throws import Distribution


def stopped(who: str, refusal: Refused, *, made: bool) -> Ending:
    """The ending after a refused roll. As in `finish`, the step itself is refused if no roll was `made`."""
    if not made or isinstance(refusal, NoOdds):
        raise refusal
    return Ending("open", stop=str(NoOdds.words("stop-refused", who=who, why=refusal)))


def rehearsal(table: Table, sampler: Sampler) -> Table:
    """A copy of a table on which to play runs out."""
    state = draft(table.state, set())
    state.piles_seen_at = -1  # Whoever lays out a run shuffles the piles.
    return Table(state, table.rules, sampler)


class Finishing:
    """A `finish` that has not been taken. A model asks it for rolls, and for where they lead."""

    def __init__(self, table: Table, command: Finish, budget: Budget, *, general: bool = False) -> None:
        self.table, self.budget, self._command, self._general = table, budget, command, general
        self.challenge = table.challenge_in_play(command.challenge)
        self.kind = table.kind(self.challenge)
        self._tactics = tactics_of(table, self.challenge, command)
        self._plain: Test | None = None

    @property
    def terms_vary(self) -> bool:
        """True if a condition adds dice to someone's roll, or the ND moves with the successes (E7, K4)."""
        cast, more = self.table.state.cast, self.challenge.stipulated
        modifiers = (one.modifier for who in self.challenge.terms.who for one in cast[who].conditions)
        return bool(more and more.nds) or str in map(type, modifiers)

    @cached_property
    def has_passing_conditions(self) -> bool:
        """True if a participant has a condition that lasts only until their next roll (G10)."""
        cast = self.table.state.cast
        return any(one.until == "roll" for who in self.challenge.terms.who for one in cast[who].conditions)

    def used_up_by(self, roll: RollEvent) -> frozenset[Cleared]:
        """The conditions that a planned roll would end."""
        return frozenset(used_up_by(self.table, roll) if self.has_passing_conditions else ())

    @property
    def rolls_change(self) -> bool:
        """True if what one roll costs or brings about can change a later one, or stop it (E12, E13)."""
        state, more = self.table.state, self.challenge.stipulated
        if more is None:
            return False
        if more.seals:
            raise Withheld
        has_one_roll = type(self.kind) is Single
        kinds = {one.kind for one in every_consequence(more.each) if one.save or not has_one_roll}
        conditions = [one for character in state.present for one in character.conditions]
        # Someone who goes down stops sustaining their abilities, and in rounds loses their turn.
        falls_matter = state.turns is not None or any(one.sustained or one.seals for one in conditions)
        falls_matter = falls_matter or self._dying_bears_on_rolls
        saves_matter = bool(self.table.rules.cards) or self.has_passing_conditions
        return (
            (more.cost is not None and state.turns is not None)
            or bool(kinds & {"condition", "clear", "release", *(["save"] if saves_matter else [])})
            or (falls_matter and bool(kinds & {"damage", "heal", "change"}))
        )

    @property
    def _dying_bears_on_rolls(self) -> bool:
        """True if one of the conditions that the game gives those who go down changes their tests (G12)."""
        if (dying := self.table.rules.dying) is None:
            return False
        names = map(name_key, filter(None, (dying.down, dying.condition, dying.dead)))
        declared = (one.terms for one in map(self.table.state.conditions.get, names) if one)
        return any(terms.modifier or terms.advantage or terms.disadvantage for terms in declared)

    def nd_at(self, standing: Standing) -> int | None:
        """The ND, were the challenge to stand like this."""
        challenge, more = self.challenge, self.challenge.stipulated
        if more is None or not more.nds or challenge.nd is None:
            return challenge.nd
        return challenge.nd + more.nd_after(standing.successes) - more.nd_after(challenge.successes)

    def as_if(self, used_up: Iterable[Cleared] = (), **changes: Any) -> Table:
        """The table, were some conditions `used_up` and the challenge changed like this."""
        table = with_challenge(self.table, replace(self.challenge, **changes)) if changes else self.table
        for gone in used_up:
            character = table.state.cast[gone.who]
            left = tuple(one for one in character.conditions if one.name != gone.name)
            cast = table.state.cast | {gone.who: replace(character, conditions=left)}
            table = Table(replace(table.state, cast=cast), table.rules, table.dice)
        return table

    def plan(self, who: str, **changes: Any) -> Tested:
        """A participant's roll without its faces. The rules may refuse it."""
        self.budget.spend(40)
        table, rules = self.as_if(**changes), self.table.rules
        # All who have no fields of their own share one command, since validating it is the slow part.
        shared = who not in self._tactics and not rules.overrides("automatic")
        if shared and self._plain is not None:
            test = self._plain.model_copy(update={"who": who})
        else:
            test = cast("Test", command_for(table, self.challenge, who, self._tactics.get(who)))
            self._plain = test if shared else self._plain
        return _with_its_nd(plan_test(table, test))

    def plan_each(
        self, order: Iterable[str], *, begun: bool = False, **changes: Any
    ) -> tuple[dict[str, Tested], Ending | None]:
        """The rolls of these participants up to the first that is refused, and how that stops the step."""
        plans: dict[str, Tested] = {}
        for who in order:
            try:
                plans[who] = self.plan(who, **changes)
            except Refused as refusal:
                return plans, stopped(who, refusal, made=begun or bool(plans))
        return plans, None

    def made_at(self, table: Table, who: str) -> RollEvent:
        """The roll that a participant would make at another table, where it needs no die."""
        command = command_for(table, self.challenge, who, self._tactics.get(who))
        return _with_its_nd(cast("Tested", next(attempt(table, command))))

    def roll_distribution(self, roll: RollEvent, **changes: Any) -> Distribution:
        distribution = every_throw if self._general else roll_totals
        return distribution(self.as_if(**changes), roll, self.budget)

    def rolls_of(self, who: str, plans: Rolls) -> Distribution:
        """The distribution of a participant's planned roll, or else the one roll that they have made."""
        return self.roll_distribution(plans[who]) if who in plans else [(1, self.challenge.latest[who])]

    def succeeds(self, roll: RollEvent) -> bool:
        return self.table.rules.succeeds(roll.outcome)

    def advance(self, standing: Standing, who: str, rolls: Rolls) -> Progress[Standing]:
        return self.kind.advance(standing, self.table.contribution(self.challenge, standing, who, rolls))

    def played_out(self, table: Table) -> tuple[Ending, int]:
        """Take the step at a `rehearsal`, and take it back. Returns the ending and the number of rolls."""
        state = table.state
        with state.undo.trial():
            for event in play(table, self._command):
                if isinstance(event, Tested):
                    _with_its_nd(event)
            challenge = state.challenges[self.challenge.id]
            made = sum(roll.event.challenge == challenge.id for roll in state.rolls)
            if challenge.outcome is None:
                return AT_THE_LIMIT if made == MAX_ROLLS else Ending("open"), made
            first = state.turns.seats[0] if state.turns and state.turns.challenge == challenge.id else None
            return Ending(challenge.outcome, challenge.winner or first), made


def _with_its_nd(roll: Tested) -> Tested:
    if roll.hidden and roll.nd is None:
        raise Withheld
    return roll


def turn_from(challenge: Challenge, waiting: tuple[str, ...], seat: int) -> list[str]:
    """The participants who are waited for, in the order in which `finish` comes to them from a seat."""
    who, due = challenge.terms.who, set(waiting)
    return [name for name in who[seat:] + who[:seat] if name in due]
