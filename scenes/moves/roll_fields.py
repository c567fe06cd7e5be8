"""Which of the fields for dice and cards a step could use, so that its form asks for no others."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ...events import Ability, ConditionStarted, Consequence, Waiting
from ...events.abilities import Amount, every_consequence
from ...events.agenda import Aim
from ...projections import Challenge, Character
from ..commands import Test
from ..commands.rolls import ATTEMPTING
from ..dice.amounts import parse_for_anyone
from ..refusals import Refused
from ..rules.common.abilities import abilities_on, parts_of
from ..rules.common.dying import dying_of
from ..rules.consequences.paying import auto_of, reactions_of
from ..rules.engine.rule_set import Table

Fields = frozenset[str]

OF_A_TEST = Fields(ATTEMPTING) - {"damage_faces"}
NOTHING = Fields()


def besides(*needed: Iterable[str]) -> tuple[str, ...]:
    """The fields for dice and cards that are not among those needed."""
    kept = {field for fields in needed for field in fields}
    return tuple(field for field in ATTEMPTING if field not in kept)


class RollFields:
    """The fields that each kind of step could use, as far as one state shows."""

    def __init__(self, table: Table) -> None:
        self._table, self._state = table, table.state
        self._of_a_save = Fields(["faces"] if table.rules.attempt is Test else [])

    def of_consequences(self, consequences: Sequence[Consequence]) -> Fields:
        every = list(every_consequence(consequences))
        rolled = any(_has_dice(amount) for one in every for amount in _amounts(one))
        saves = any(one.save or (one.damage is not None and self._damage_calls_for_save) for one in every)
        return Fields(["damage_faces"] * rolled) | (self._of_a_save if saves else NOTHING)

    @cached_property
    def _damage_calls_for_save(self) -> bool:
        """True if someone would have to save to keep up what they sustain (G11)."""
        sustaining, present = self._table.rules.sustaining, self._state.present
        return bool(sustaining and sustaining.save) and any(
            one.sustained for who in present for one in who.conditions
        )

    def of_ability(self, ability: Ability, user: Character | None) -> Fields:
        parts = parts_of(ability, list(abilities_on(user.sheet)) if user and ability.parts else ())
        return (OF_A_TEST if any(part.test for part in parts) else NOTHING) | self._faces_of(parts)

    def of_challenge(self, challenge: Challenge) -> Fields:
        """For what follows a roll or an abstention in a challenge."""
        terms = challenge.stipulated
        price = NOTHING if terms is None else self.of_consequences((*terms.each, *terms.then))
        return price | (self.of_new_turn if challenge.kind == "initiative" else NOTHING)

    def of_rest_of_step(self, waiting: Waiting) -> Fields:
        """For what a step that stopped has yet to do."""
        if waiting.agenda is None:
            return NOTHING
        parts = [part for job in waiting.agenda.jobs for part in job.parts]
        if waiting.awaits == "reaction" and not any(isinstance(one, Aim) for one in waiting.agenda.tasks):
            # Every test has been made.
            return Fields().union(*(self.of_consequences(part.then) for part in parts))
        return self._faces_of(parts)

    @cached_property
    def of_new_turn(self) -> Fields:
        """For what conditions, recharges and death saves roll between two turns, and for a new order."""
        conditions: list[ConditionStarted] = [one for who in self._state.present for one in who.conditions]
        turns = self._state.turns
        settings = turns and self._state.challenges[turns.challenge].terms.extra
        has_rolls = (settings and settings.get("each_round")) or any(one.ends_on for one in conditions)
        has_rolls = has_rolls or any(dying_of(self._table, who) for who in self._state.present)
        ticks = [tick for one in conditions for tick in one.each_turn or ()]
        for who in self._state.present:
            recharge: dict[str, Amount] = self._table.rules.further(who.sheet, "recharge") or {}
            ticks += (Consequence(change=amount) for amount in recharge.values())
        return self.of_consequences(ticks) | (self._of_a_save if has_rolls else NOTHING)

    @cached_property
    def of_automatic_reactions(self) -> Fields:
        if self._state.turns is None:
            return NOTHING
        return self._faces_of(
            reaction
            for who in self._state.present
            if not who.withheld
            for reaction in reactions_of(self._state, who)
            if auto_of(who, reaction) not in (None, "never")
        )

    def _faces_of(self, parts: Iterable[Ability]) -> Fields:
        found = NOTHING
        for part in parts:
            found |= self.of_consequences(part.then) | (
                self._of_a_save if part.test or part.save else NOTHING
            )
        return found


def _amounts(consequence: Consequence) -> Iterator[Amount]:
    every = (consequence.damage, consequence.heal, consequence.temporary, consequence.change)
    return (amount for amount in every if amount is not None)


def _has_dice(amount: Amount) -> bool:
    try:
        return bool(parse_for_anyone(amount).sum.parts)
    except Refused:  # It makes sense only with its owner's own numbers.
        return True
