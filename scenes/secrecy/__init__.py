"""Which fields of a step's events are sealed, and for whom (K9, K10, K13 and P11).

Each kind of secret is always sealed under the same field names, whatever its values, so the shape of a
sealed event gives nothing away.
"""

from collections.abc import Sequence

from ...events import Event, KeyUsed, StepTaken
from ...events.store.seals import Secret
from ...projections import State
from .commands import MAY_TELL_MORE, CommandSealer
from .events import RULES, EventSealer
from .sealer import hides_faces

__all__ = ["RULES", "Secrets", "hides_faces", "secrets_of"]

Secrets = list[list[Secret]]
"""The secrets of each event of a step."""


def secrets_of(state: State, events: Sequence[Event], *, format_2: bool = False) -> Secrets:
    """The secrets of each event of a step, given the state after it.

    Up to `format_2`, less of a hidden sheet was sealed. Only an audit of steps stored then asks for that.
    """
    sealer = EventSealer(state, format_2)
    found = sealer.of_events(events)
    first, last = events[0], events[-1]
    if isinstance(first, StepTaken) and (any(found) or not MAY_TELL_MORE.isdisjoint(first.command)):
        found[0] = CommandSealer(state, format_2).of_command(first.command, events)
    if isinstance(last, KeyUsed) and any(found):
        found[-1] = sealer.of_key(events)
    return found
