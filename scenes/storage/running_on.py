"""A correction runs on through the later scenes that carried characters from the corrected one (K14)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from ...events import Carried
from ...events.store.log import Log, Stream
from ...projections import State, fold
from ...projections.revisions.step_index import Revision
from ..commands import Correct, Void
from ..commands.corrections import fills_gaps, words
from ..corrections.correcting import InTheWay
from ..corrections.restating import has_effect
from ..corrections.whatif import WhatIf, preview_in_scene, read_correction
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
        carried = cast("Carried", next(steps_of(later, later.step_records(step), step)).events[1])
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


def preview(state: State, written: Mapping[str, Any], sources: CarrySources | None) -> WhatIf:
    """What a `correct` or a `void` would do here and in later scenes. Spoils the game master's `state`."""
    command = read_correction(state, written)
    if sources is not None and sources.asker is not None:
        check_may_fill_gaps(sources.asker, command)
    answer = preview_in_scene(state, command, sources and sources.copy_anew)
    if command.alone or answer.missing or sources is None or sources.asker is None:
        return answer
    log, states = sources.log, {sources.asker.number: state}

    def take(later: Stream, correction: Correct) -> tuple[str, WhatIf]:
        previewed = {number: [one.started, *one.undo.index.events] for number, one in states.items()}
        its_state = fold(previewed.get(later.number) or later.events(), place=later.place)
        copy_anew = CarrySources(log, later, previewed=previewed).copy_anew
        its_answer = preview_in_scene(its_state, correction, copy_anew)
        states[later.number] = its_state
        return later.name, its_answer

    revisions = partial(state.undo.index.revisions, state.step)
    return answer._replace(later=list(run_on(sources.asker, revisions, command.reason, take)))


def check_may_fill_gaps(stream: Stream, command: Correct | Void) -> None:
    """A prepared scene is played anew from its commands, which hold no added dice and no passed turns."""
    if fills_gaps(command) and Staging(Log(stream.database)).is_unseen(stream):
        raise Refused(words("gaps-when-prepared"))


def _cause(refusal: Refused) -> object:
    """Steps of another scene cannot be dropped from here, so the advice to do that is left out."""
    return refusal.causes if isinstance(refusal, InTheWay) else refusal
