"""A correction runs on through the later scenes that carried characters from the corrected one (K14)."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, cast

from ...events import Carried
from ...events.store.log import Log, Stream
from ...projections.revisions.step_index import Revision
from ..commands import Correct
from ..commands.corrections import words
from ..corrections.correcting import InTheWay
from ..corrections.restating import has_effect
from ..refusals import Refused
from ..steps import Receipt, steps_of
from .carry_sources import CarrySources
from .staging import Staging

T = TypeVar("T")

_NOTHING_TO_DO = ("carry-is-current", "step-is-void")


def run_on(
    corrected: Stream,
    revisions: Callable[[], Sequence[Revision]],
    reason: str,
    take: Callable[[Stream, Correct], T],
) -> Iterator[T]:
    """Hand `take` the correction that each later scene needs, oldest first, and yield what it makes of it.

    `revisions` gives what became of the corrected scene's steps. It is asked only if a later scene carries.
    """
    log = Log(corrected.database)
    if not (carries := list(log.steps_with(Carried, after=corrected))):
        return
    changed = [one.step for one in revisions() if has_effect(one.before or one.after)]
    first_changed = {corrected.number: min(changed)} if changed else {}
    for later, step in carries if changed else ():
        if later.viewer is not None or Staging(log).is_unseen(later):
            continue  # A prepared scene takes the party afresh when it goes on the table.
        records = later.records(step, after=later.head_before(step).position)
        carried = cast("Carried", next(steps_of(later, records, step)).events[1])
        source = CarrySources(log, later).source_of(carried)
        if source is None or source.number not in first_changed:
            continue
        if first_changed[source.number] > Receipt.parse(carried.receipt).step:
            continue
        try:
            taken = take(later, Correct(step=step, reason=reason))
        except Refused as refusal:
            if refusal.code in _NOTHING_TO_DO:
                continue
            raise Refused(words("cannot-run-on", scene=later.name, cause=_cause(refusal))) from None
        first_changed.setdefault(later.number, step)
        yield taken


def _cause(refusal: Refused) -> object:
    """Steps of another scene cannot be dropped from here, so the advice to do that is left out."""
    return refusal.causes if isinstance(refusal, InTheWay) else refusal
