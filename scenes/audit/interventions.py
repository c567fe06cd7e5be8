"""Every second try and every thumb on the scale, with whom it favoured."""

from typing import cast

from ...events import (
    Adjusted,
    Amendment,
    Changed,
    Damaged,
    Edited,
    Event,
    Harmed,
    Postponed,
    Rejudged,
    Rekeyed,
    Reopened,
    Rerolled,
    Resumed,
    Rolled,
    RollEvent,
    Ruled,
    Settled,
    StepTaken,
    Ticked,
    Used,
    Voided,
    is_bonus,
)
from ...events.rolls import FATE
from ...projections import State
from ...projections.revisions.step_index import Revision
from ..rules.engine.rule_set import RuleSet
from ..rules.installed import narration_rules
from ..steps import Step
from .favour import favoured
from .findings import Audit, Intervention, Leaning

_LEANINGS: dict[int, Leaning] = {1: "for", 0: "neither", -1: "against"}


_Gain = tuple[tuple[str, ...], int]
"""Some characters, and how much better off something left them. Only the sign matters."""


class Interventions:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._gains: dict[int, _Gain] = {}

    def note(self, step: Step, before: State) -> None:
        if step.number == 0 or len(step.events) < 2:
            return
        event = step.events[1]
        if step.command["do"] == "boost":  # Its price comes first.
            event = next((one for one in step.events if isinstance(one, Amendment)), event)
        if isinstance(event, Voided):
            who, gain = self._gains.pop(event.step, ((), 0))
            self._list(step, (who, -gain), event.reason)
            return
        do, changes = step.command["do"], _changes_by_hand(step)
        if changes:
            gains = (one.by or 0 if isinstance(one, Changed) else -(one.dealt or 0) for one in changes)
            fortune = tuple(one.who for one in changes), sum(gains)
        else:
            fortune = _gain_of(step, event, before, narration_rules(before.started))
        if fortune[0]:
            self._gains[step.number] = fortune
        if changes:
            if not all(isinstance(one, Changed) and _is_spending(step, one, before) for one in changes):
                self._list(step, fortune, step.command.get("label" if do == "damage" else "reason"))
        elif isinstance(event, Adjusted):
            self._list(step, fortune, event.term and event.term.name)
        elif isinstance(event, Changed) and (event.name or _is_spending(step, event, before)):
            return
        elif isinstance(event, Rerolled | Ruled | Rekeyed | Reopened | Changed | Edited | Ticked):
            self._list(step, fortune, event.reason)

    def note_correction(self, step: Step, after: State) -> None:
        index = after.undo.index
        made, revisions = index.corrections[step.number], index.revisions(step.number)
        who, gain = self._gains.get(made.step, ((), 0))
        if who and made.step in made.dropped and index.restated(made.step) is None:
            fortune = who, -gain  # As for a plain void of that step.
        else:
            fortune = favoured(revisions, after, narration_rules(after.started))
        self._gains[step.number] = fortune
        self._list(step, fortune, made.reason)

    def note_postponed(self, step: Step, event: Postponed) -> None:
        self._list(step, ((), 0), event.reason)

    def _list(self, step: Step, fortune: _Gain, reason: str | None) -> None:
        who, gain = fortune
        entry = Intervention(
            self._audit.scene,
            step.number,
            step.command["do"],
            who,
            _LEANINGS[(gain > 0) - (gain < 0)],
            reason,
        )
        self._audit.interventions.append(entry)


def _changes_by_hand(step: Step) -> list[Changed | Harmed]:
    """What a `change`, or `damage` from nobody, did to each character that it names.

    Anything after that followed by itself, as when a fall passes the turn to someone who is poisoned.
    """
    command = step.command
    if command["do"] == "change":
        kind, named = Changed, command.get("who")
    elif command["do"] == "damage" and "who" not in command:
        kind, named = Harmed, command.get("target")
    else:
        return []
    count = len(cast("list[str]", named)) if isinstance(named, list) else 1
    return [event for event in step.events if isinstance(event, kind)][:count]


def _is_spending(step: Step, event: Changed, before: State) -> bool:
    """Paying from a resource is ordinary play. Only health that the game master takes is a ruling."""
    taken, character = step.events[0], before.cast.get(event.who)
    by_a_player = isinstance(taken, StepTaken) and taken.sender is not None
    of_health = character is None or (character.health and character.health.name) == event.resource
    return (event.by or 0) < 0 and (by_a_player or not of_health)


def _gain_of(step: Step, event: Event, before: State, rules: RuleSet) -> _Gain:
    rolls = [one for one in step.events if isinstance(one, RollEvent) and one.who is not None]
    rolls = [one for one in rolls if not is_bonus(one)]
    match event:
        case _ if step.command["do"] != "boost" and any(
            isinstance(one, Used | Resumed | Rejudged) for one in step.events
        ):
            # Its rolls are for and against several characters, so only what came of them can say.
            return favoured([Revision(step.number, (), step.events)], before, rules)
        case _ if rolls:
            rollers = tuple(dict.fromkeys(roll.who or "" for roll in rolls))
            judged = [roll for roll in rolls if roll.outcome is not None]  # A hit is a hit, however weak.
            return rollers, sum(_luck(roll, rules) for roll in judged or rolls)
        case Settled():
            return (event.who,), rules.outcomes.get(event.outcome or "", 0)
        case Changed():
            return (event.who,), event.by or 0
        case Edited():
            return (event.who,), 0
        case Adjusted():
            return (event.who,), event.term.amount if event.term else 0
        case Rerolled():
            held = before.cast[event.who].held if event.who in before.cast else None
            rise = (event.total or 0) - ((held and held.total) or 0)
            return (event.who,), -rise if rules.rolls_under or rules.lower_total_wins else rise
        case Ruled(winner=str(winner)):
            return (winner,), 1
        case Ruled() if challenge := before.challenges.get(event.challenge):
            if challenge.winner is not None:
                return (challenge.winner,), -1
            kind = rules.kind_named.get(challenge.kind)
            worth = {"abandoned": -1, **(rules.outcomes if kind is None else kind.outcomes), "won": 0}
            who = challenge.terms.who[: 1 if kind is not None and kind.has_protagonist else None]
            return who, worth.get(event.outcome, 0) - worth.get(event.overrules or "", 0)
        case _:
            return (), 0


def _luck(roll: RollEvent, rules: RuleSet) -> int:
    """How lucky a roll was: the worth of its outcome, or else how far its faces beat their average."""
    if roll.outcome is not None:
        return rules.outcomes.get(roll.outcome, 0)
    is_test = not isinstance(roll, Damaged | Rolled)
    sign = -1 if roll.under is not None or (is_test and rules.advantage_keeps == "lower") else 1
    if roll.kept is not None and roll.dice and roll.formula is None and FATE not in roll.dice:
        throw = roll.dice[: len(roll.dice) // (2 if roll.keep else 1)]
        return sign * (2 * roll.kept - sum(throw) - len(throw))
    return sign * sum(
        2 * face - (0 if sides == FATE else sides + 1)
        for sides, face in zip(roll.dice, roll.faces, strict=False)
    )
