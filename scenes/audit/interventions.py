"""Every second try and every thumb on the scale, with whom it favoured."""

from ...events import Adjusted, Event, Rekeyed, Rerolled, RollEvent, Ruled, Settled, Voided
from ...projections import State
from ..steps import Step
from .findings import Audit, Intervention, Leaning

_LEANINGS: dict[int, Leaning] = {1: "for", 0: "neither", -1: "against"}
_WORTH = {"absolute-success": 2, "success": 1, "failure": -1, "abandoned": -1, "grave-failure": -2}

Fortune = tuple[tuple[str, ...], int]
"""Some characters, and how much better off something left them. Only the sign matters."""


class Interventions:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._fortunes: dict[int, Fortune] = {}

    def note(self, step: Step, before: State) -> None:
        if step.number == 0 or len(step.events) < 2:
            return
        event = step.events[1]
        if isinstance(event, Voided):
            who, gain = self._fortunes.pop(event.step, ((), 0))
            self._list(step, (who, -gain), event.reason)
            return
        fortune = _fortune(step, event, before)
        if fortune[0]:
            self._fortunes[step.number] = fortune
        if isinstance(event, Adjusted):
            self._list(step, fortune, event.term and event.term.name)
        elif isinstance(event, Rerolled | Ruled | Rekeyed):
            self._list(step, fortune, event.reason)

    def _list(self, step: Step, fortune: Fortune, reason: str | None) -> None:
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


def _fortune(step: Step, event: Event, before: State) -> Fortune:
    match event:
        case RollEvent(who=str(who)):
            rolls = [one for one in step.events if isinstance(one, RollEvent)]
            rollers = tuple(dict.fromkeys(roll.who or who for roll in rolls))
            return rollers, sum(map(_luck, rolls))
        case Settled():
            return (event.who,), _WORTH.get(event.outcome or "", 0)
        case Adjusted():
            return (event.who,), event.term.amount if event.term else 0
        case Rerolled():
            held = before.cast[event.who].held if event.who in before.cast else None
            return (event.who,), (event.total or 0) - ((held and held.total) or 0)
        case Ruled(winner=str(winner)):
            return (winner,), 1
        case Ruled() if challenge := before.challenges.get(event.challenge):
            if challenge.winner is not None:
                return (challenge.winner,), -1
            who = challenge.terms.who[: 1 if challenge.kind == "series" else None]
            return who, _WORTH.get(event.outcome, 0) - _WORTH.get(event.overrules or "", 0)
        case _:
            return (), 0


def _luck(roll: RollEvent) -> int:
    """By its outcome or, where it has none, by whether its faces beat their average."""
    if roll.outcome is not None:
        return _WORTH[roll.outcome]
    if roll.kept is not None and roll.dice:
        return 2 * roll.kept - roll.dice[0] - 1
    return sum(2 * face - sides - 1 for sides, face in zip(roll.dice, roll.faces, strict=False))
