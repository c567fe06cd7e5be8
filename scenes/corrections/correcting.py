"""The events of a `correct`, or of a `void` of an older step, and which parts are secret (K14)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...events import Corrected, Event, Joined, SceneStarted, unwrapped
from ...events.store.seals import Secret
from ...events.store.source import Source
from ...projections import State
from ...projections.fold import refold
from ...projections.revisions.step_index import StepEvents, command_of
from ..commands import Correct, Void
from ..commands.corrections import words
from ..refusals import Refused
from ..rules.common.appeals import amended, standing_command
from ..rules.common.carrying import copy_in, is_copy
from ..rules.decide import check_not_closed
from ..rules.engine.rule_set import Table
from ..secrecy import Secrets
from .redeciding import Obstacle, redecide
from .restating import Restatement, has_effect, unrevealed_secrets

CopyAnew = Callable[[StepEvents, SceneStarted], list[Event]]
"""Gives what a recorded `carry` would bring into its scene, now that its source has been corrected."""

_MOST_LISTED = 10
_AMENDMENT = ("command.set", "command.unset")


class InTheWay(Refused):
    """A correction that later steps would not survive."""

    def __init__(self, step: int, obstacles: Sequence[Obstacle], drop: Sequence[int]) -> None:
        steps = [one.step for one in obstacles]
        super().__init__(words("in-the-way", step=step, steps=steps, count=len(steps)))
        self.obstacles, self._drop = obstacles, ",".join(map(str, sorted({*steps, *drop})))

    @property
    def causes(self) -> str:
        told = (words("obstacle", step=step, cause=why) for step, why in self.obstacles[:_MOST_LISTED])
        return " ".join(map(str, told))

    def localised(self) -> str:
        advice = words("drop-them", drop=self._drop, count=len(self.obstacles))
        return f"{self.message} {self.causes} {advice}"

    def data(self) -> dict[str, Any]:
        return super().data() | {"obstacles": [one.data() for one in self.obstacles]}


class Correction(NamedTuple):
    events: list[Event]
    secrets: Secrets
    """The secrets of the step's `StepTaken`, and then of each event."""
    obstacles: list[Obstacle]
    """The events drop these too, so that they show what would come of doing that."""


def correct(
    table: Table, command: Correct | Void, copy_anew: CopyAnew | None = None, public: Source | None = None
) -> Correction:
    """A correction's events, or a refusal if any step is in the way. `public` is the scene without secrets.

    The state must have been folded from the start of the scene.
    """
    correction = draft_correction(table, command, copy_anew, public)
    if correction.obstacles:
        refold(table.state, command.step or 0)
        raise InTheWay(command.step or 0, correction.obstacles, command.drop or ())
    return correction


def requested_changes(table: Table, command: Correct | Void) -> tuple[dict[int, dict[str, Any]], set[int]]:
    """The command that a step is to have instead, and the steps that are to go."""
    first, dropped = command.step or 0, set(command.drop or ())
    if not _carries_anew(table.state, command):  # A correction runs on into scenes that are closed.
        check_not_closed(table, command)
    old = standing_command(table.state, first)
    for step in sorted(dropped):
        standing_command(table.state, step)
        if step < first or (step == first and isinstance(command, Correct)):
            raise Refused(words("drop-is-earlier", step=step, of=first))
    if isinstance(command, Void):
        return {}, {first, *dropped}
    new = amended(table.rules, first, old, command.set or {}, command.unset or ())
    if new == old and old["do"] != "carry":
        raise Refused(words("changes-nothing", step=first))
    return {first: new}, dropped


def draft_correction(
    table: Table, command: Correct | Void, copy_anew: CopyAnew | None, public: Source | None = None
) -> Correction:
    """Compute a correction's events. On error the state is restored; otherwise apply them before use.

    Without `public`, they serve a preview and are not fit to store.
    """
    commands, dropped = requested_changes(table, command)
    state, first, index = table.state, command.step or 0, table.state.undo.index
    copies = {first: _fresh_copy(state, first, copy_anew)} if _carries_anew(state, command) else None
    spreads = any(has_effect(index.latest(step)) for step in (first, *dropped))
    restatement, obstacles = Restatement(public and public.events), list[Obstacle]()
    amendment: list[Secret] = []
    try:
        for step, before, after, refusal, _ in redecide(
            state, table.rules, first, commands, dropped, binding=True, copies=copies
        ):
            if refusal is not None and step == first:
                raise refusal
            if refusal is not None:
                obstacles.append(Obstacle(step, refusal))
            elif after and step == first:
                restatement.restate(step, after, secrets := unrevealed_secrets(state, after))
                amendment = amendment_secrets(secrets[0])
            elif after and (spreads or after != before):
                restatement.add(step, before, after, unrevealed_secrets(state, after))
    except BaseException:
        refold(state, first)
        raise
    made = Corrected(first, command.reason, tuple(sorted({*dropped, *dict(obstacles)})))
    sealed = restatement.sealed_events()
    events = [*(event for event, _ in sealed), made]
    return Correction(events, [amendment, *(secrets for _, secrets in sealed), []], obstacles)


def amendment_secrets(of_the_command: Sequence[Secret]) -> list[Secret]:
    """`set` and `unset` are for those who may see all of the command that they change."""
    audiences = {secret._replace(fields=_AMENDMENT) for secret in of_the_command}
    return list(audiences) if len(audiences) < 2 else [Secret(_AMENDMENT)]


def _carries_anew(state: State, command: Correct | Void) -> bool:
    """True for a `correct` of a `carry`, which takes in what has been corrected in the other scene."""
    index = state.undo.index.indexed()
    return (
        isinstance(command, Correct)
        and index.stands(command.step)
        and command_of(index.latest(command.step))["do"] == "carry"
    )


def _fresh_copy(state: State, step: int, copy_anew: CopyAnew | None) -> list[Event]:
    version = state.undo.index.latest(step)
    if copy_anew is None:
        raise Refused("nothing-to-carry-from")
    copy = copy_anew(version, state.started)
    # Were a hidden sheet taken anew only if it had changed, players would learn that it had.
    hides = any(isinstance(one, Joined) and one.hidden for one in map(unwrapped, copy))
    if is_copy(copy_in(version), copy) and not hides:
        raise Refused(words("carry-is-current", step=step))
    return copy
