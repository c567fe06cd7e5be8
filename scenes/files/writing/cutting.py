"""Cutting one step out of a scene, as the shortest scene file that still gives its events."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ....events import CardsMoved, Event, Shuffled
from ....projections import State, fold, report
from ....projections.revisions.step_index import StepIndex, command_of
from ....text.messages import Message
from ...fields.types import MAX_NAME
from ...refusals import Malformed, Refused
from ...scene import Recording
from ...steps import Step, check_step
from ...storage.supplies import Supplies, words
from ..expectations import NULL, DeadEnd, changed_paths, value_at
from .drafts import Draft, Trials, versions_of
from .hidden import what_is_hidden
from .rehearsal import Move
from .restoring import Restorer, Seating, named_in, seatings, standing_move
from .setups import Written, setup_of
from .shrinking import Shrinker
from .source import reader_of, whose_view
from .toml import toml_text
from .transcript import StepRefused, played, transcripts

_REACHES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 256, 1024)
"""How many steps before its own a cut may begin. Each is tried if the one before gave other events."""
_TOLD_OF_A_ROLL = (
    *("who", "faces", "cards", "total", "under", "nd", "outcome", "margin", "critical", "dealt"),
    *("cancelled", "voided", "corrected"),
)


def cut_step(recording: Recording, step: int) -> str:
    """The text of the shortest scene file that could be found to give a step's events, with them as `expect`.

    From a player's view, the file holds only what they know. If that is too little, or today's rules give
    other events, `Refused` says so.
    """
    check_step(step, recording.last_step)
    if not step:
        raise Malformed(words("no-cut-of-start"))
    recording.check_chain()
    # The view is taken at the end of the scene, so that a later `reveal` opens this step.
    steps = list(recording.steps())
    *earlier, last = steps[: step + 1]
    events = [event for one in earlier for event in one.events]
    state = fold(events)
    versions = versions_of(StepIndex.of([*events, *last.events]), step)
    trials = Trials(state, versions)
    own = [one for version in (last.events, *versions) for one in version]
    if hidden := what_is_hidden(one for one in own if not isinstance(one, CardsMoved | Shuffled)):
        raise Refused(words("step-is-hidden", step=step, player=reader_of(recording), what=hidden))
    target, stand_ins = Move.of(last.events), {who for who, one in state.cast.items() if one.withheld}
    hidden = what_is_hidden(_background(state, trials, target))
    if (
        shrinker := _from_a_state(state, trials, target) or _from_the_start([*earlier, last], trials)
    ) is None:
        if hidden is not None:
            raise Refused(words("step-is-hidden", step=step, player=reader_of(recording), what=hidden))
        raise Refused(words("no-cut", step=step, cause=_cause(trials.objection)))
    shrinker.shrink()
    remarks = [words("cut-from", step=step, receipt=last.receipt), whose_view(recording)]
    in_the_end = StepIndex.of(event for one in steps for event in one.events)
    if step in in_the_end.ended or in_the_end.restated(step):
        remarks.append(words("revised-later"))
    return _text(shrinker, trials, step, [*remarks, *_caveats(shrinker.draft, trials, stand_ins)])


def _cause(refusal: Refused | None) -> Message:
    return words("cause.other-events") if refusal is None else words("cause.refused", refusal=refusal)


def _background(state: State, trials: Trials, target: Move) -> Iterator[Event]:
    """The events that a step may rest on, those most likely first. Only a player's view has sealed ones."""
    history = Restorer(state, trials, [target]).history
    near = [event for move in history for event in move.events]
    near += (state.cast[who].sheet for who in named_in([target], state.cast))
    yield from near if any(event.seals for event in near) else state.undo.index.events


def _from_a_state(state: State, trials: Trials, target: Move) -> Shrinker | None:
    """A passing draft that starts from the latest state that it can. The state is taken back to there."""
    index = state.undo.index.indexed()
    standing = (
        step
        for step in range(state.step, 0, -1)
        if index.stands(step) or command_of(index.stored(step))["do"] in ("reveal", "appeal")
    )
    later = [target]
    for reach in _REACHES:
        if reach:
            if not (steps := list(islice(standing, reach + 1 - len(later)))):
                return None
            later = [*(standing_move(index, step) for step in reversed(steps)), *later]
            state.undo.rewind(steps[-1])
            state.step = steps[-1] - 1
        restorer = Restorer(state, trials, later)
        for names in dict.fromkeys((tuple(restorer.involved()), tuple(state.characters))):
            for seating in seatings(state):
                if (draft := _drafted(restorer, names, seating)) and (passed := trials.passed(draft)):
                    return _with_fewest(Shrinker(trials, *passed), restorer, names, seating)
    return None


def _drafted(restorer: Restorer, names: Sequence[str], seating: Seating) -> Draft | None:
    try:
        return restorer.draft(names, seating)
    except Refused:
        return None


def _with_fewest(shrinker: Shrinker, restorer: Restorer, names: Sequence[str], seating: Seating) -> Shrinker:
    """Leave characters out by drafting anew, since the number of turns to pass depends on who is there."""

    def without(gone: Sequence[str]) -> Draft | None:
        kept = [who for who in shrinker.draft.setup.get("cast", ()) if who not in gone]
        return _drafted(restorer, kept, seating)

    shrinker.allow(0.25)
    shrinker.remove(names, without)
    return shrinker


def _from_the_start(steps: Sequence[Step], trials: Trials) -> Shrinker | None:
    """A passing draft of every step as it was taken, voids and corrections included."""
    opening, (first, *moves) = fold(steps[0].events), [Move.of(step.events) for step in steps]
    setup = setup_of(opening, trials.rules, opening.cast.values())
    passed = trials.passed(Draft(setup, moves, first.supplies or Supplies()))
    return passed and Shrinker(trials, *passed)


def _caveats(draft: Draft, trials: Trials, stand_ins: set[str]) -> Iterator[Message]:
    cast: list[str] = list(draft.setup.get("cast", ()))
    yield words("trimmed")
    if draft.rounds_skipped:
        yield words("rounds-renumbered", round=draft.rounds_skipped + 1)
    if unseen := [who for who in cast if who in stand_ins]:
        yield words("sheets-stand-in", who=", ".join(unseen))
    if trials.rules.cards:
        yield words("cards-stand-in")


def _text(shrinker: Shrinker, trials: Trials, step: int, remarks: Sequence[Message]) -> str:
    """Write the smallest draft down, and check it by playing the very text."""
    draft, rehearsed = shrinker.draft, shrinker.rehearsal.steps
    title = str(words("cut-title", title=draft.setup["title"][: MAX_NAME - 30], step=step))
    setup = {key: value for key, value in draft.setup.items() if value != {}} | {"title": title}
    before = report(fold(event for events in rehearsed[:-1] for event in events))
    expected = _expected(before, report(shrinker.rehearsal.state), trials.face_down)
    refusal = None
    try:
        for table in transcripts(setup, trials.rules, list(map(Move.of, rehearsed))):
            table["step"][-1]["expect"] = expected
            if trials.gives_step(StepIndex.of(played(text := toml_text(table, remarks)).events()), draft):
                return text
    except StepRefused as stopped:
        refusal = stopped.refusal
    raise Refused(words("no-cut", step=step, cause=_cause(refusal)))


def _expected(before: dict[str, Any], after: dict[str, Any], face_down: Sequence[str]) -> Written:
    """What a step changed, less the small print of its rolls and the blanks of anything new."""
    unseen, expected = {f"hands.{who}" for who in face_down}, dict[str, Any]()
    for path, value in changed_paths(before, after).items():
        top, *rest = path.split(".")
        if top in ("step", "decks") or path in unseen:
            continue
        if top == "rolls" and rest[1:] and rest[1] not in _TOLD_OF_A_ROLL:
            continue
        is_blank = value is False or value in (NULL, [], {})
        is_new = len(after[top]) > len(before[top]) if top == "rolls" else _is_absent(before, path)
        if not (is_blank and is_new):
            expected[path] = value
    return expected or {"step": after["step"]}


def _is_absent(state: dict[str, Any], path: str) -> bool:
    return isinstance(value_at(state, path), DeadEnd)
