"""Which events of a step belong together. They are matched by whom and what they name."""

from collections.abc import Iterator, Sequence

from ....events import (
    ActionSpent,
    Changed,
    Event,
    Played,
    Reacted,
    Rolled,
    RollEvent,
    Tested,
    TurnStarted,
    Used,
    causes_of_harm,
)

Payment = ActionSpent | Reacted


class Links:
    """One pass over a step, so that a teller need not search it."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.causes = causes_of_harm(events)
        """The place of the roll behind each harm."""
        self.payments: dict[int, int] = {}
        """The place of the payment for each ability, attack or test that cost actions."""
        self.used: set[tuple[str | None, str]] = set()
        """The user and the name of each ability that was used."""
        self.attacks: set[tuple[str | None, str]] = set()
        """The attacker and the name of each attack that was rolled."""
        self.names: set[str] = set()
        """The abilities, conditions and challenges that a use or a roll names as its reason."""
        self.last_payment: dict[str, int] = {}
        """The place where each character last paid actions."""
        self.recharges = set(_recharges(events))
        """The places of the rolls and the changes by which resources come back as a turn starts (G10)."""
        unclaimed: dict[tuple[str | None, str | None], int] = {}
        for place, event in enumerate(events):
            if isinstance(event, Payment):
                self.last_payment[event.who] = place
                if isinstance(event, Reacted) or not event.owed:
                    unclaimed[event.who, event.name] = place
            elif (deed := self._note(event)) in unclaimed:
                self.payments[place] = unclaimed.pop(deed)
        self.claimed = set(self.payments.values())
        """The places of the payments that are told with what they paid for."""

    def _note(self, event: Event) -> tuple[str | None, str | None]:
        """Take in what an event names. Returns who did what, if it is a deed that may have cost actions."""
        if isinstance(event, Used):
            self.used.add((event.who, event.name))
            self.names.add(event.name)
            return event.who, event.name
        if isinstance(event, RollEvent) and event.attack:
            self.names.add(event.attack)
        if not isinstance(event, Tested | Played) or event.withheld:
            return None, None
        if event.call is not None:
            self.names.add(event.call.name or "")
        elif event.attack:
            self.attacks.add((event.who, event.attack))
        return event.who, event.attack or event.challenge


def _recharges(events: Sequence[Event]) -> Iterator[int]:
    """A recharge comes first in its turn, and its change names the resource itself as its cause."""
    whose = None
    for place, event in enumerate(events):
        if isinstance(event, TurnStarted):
            whose = event.who
        elif (
            isinstance(event, Changed)
            and event.who == whose
            and event.resource
            and event.name == event.resource
        ):
            yield place
            if isinstance(roll := events[place - 1], Rolled) and roll.attack == event.name:
                yield place - 1
        elif not isinstance(event, Rolled):
            whose = None
