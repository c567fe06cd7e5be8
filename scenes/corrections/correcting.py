"""The events of a `correct`, or of a `void` of an older step, and which parts are secret (K14)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...events import (
    Corrected,
    Event,
    GotUp,
    Joined,
    Postponed,
    SceneStarted,
    WentDown,
    unwrapped,
)
from ...events.store.seals import Secret
from ...events.store.source import Source
from ...projections import State
from ...projections.fold import refold
from ...projections.revisions.step_index import Revision, StepEvents, command_of
from ...text.messages import Message
from ..commands import Correct, Void
from ..commands.corrections import words
from ..refusals import Refused
from ..rules.common.appeals import amended, standing_command
from ..rules.common.carrying import copy_in, is_copy
from ..rules.decide import check_not_closed
from ..rules.engine.rule_set import Table
from ..secrecy import Secrets
from .new_dice import LacksDice, NewDice, secrets_of_given_faces
from .passing import as_played
from .redeciding import Leeway, Obstacle, redecide
from .restating import Restatement, has_effect, unrevealed_secrets

CopyAnew = Callable[[StepEvents, SceneStarted], list[Event]]
"""Gives what a recorded `carry` would bring into its scene, now that its source has been corrected."""

_MOST_LISTED = 10
_AMENDMENT = ("command.set", "command.unset")


class Passing(NamedTuple):
    """What would come of adding `pass_turns` to a correction that changes who is down."""

    who: list[str]
    """The characters whose turns would be passed."""
    drop: list[int]
    """The steps that would have to go all the same, with those that the correction drops already."""

    @property
    def advice(self) -> Message:
        key = f"{'pass-them' if self.who else 'keep-turns'}{'-and-drop' * bool(self.drop)}"
        return words(key, who=", ".join(self.who), drop=",".join(map(str, self.drop)))


class InTheWay(Refused):
    """A correction that later steps would not survive."""

    def __init__(
        self, step: int, obstacles: Sequence[Obstacle], drop: Sequence[int], passing: Passing | None
    ) -> None:
        steps = [one.step for one in obstacles]
        super().__init__(words("in-the-way", step=step, steps=steps, count=len(steps)))
        self.obstacles, self.passing, self._drop = obstacles, passing, sorted({*steps, *drop})

    @property
    def causes(self) -> str:
        told = (words("obstacle", step=step, cause=why) for step, why in self.obstacles[:_MOST_LISTED])
        return " ".join(map(str, told))

    def localised(self) -> str:
        advice = [words("drop-them", drop=",".join(map(str, self._drop)), count=len(self.obstacles))]
        if self.passing is not None:
            advice.append(self.passing.advice)
        return " ".join(map(str, (self.message, self.causes, *advice)))

    def data(self) -> dict[str, Any]:
        passing = self.passing and self.passing._asdict()
        return super().data() | {"obstacles": [one.data() for one in self.obstacles], "passing": passing}


class Correction(NamedTuple):
    events: list[Event]
    secrets: Secrets
    """The secrets of the step's `StepTaken`, and then of each event."""
    of_key: Sequence[Secret] = ()
    """The secrets of the key, if the correction drew from one."""
    obstacles: Sequence[Obstacle] = ()
    """The events drop these too, so that they show what would come of doing that."""
    lacking: LacksDice | None = None
    """The dice at which a draft stopped. It then has no events."""
    revisions: Sequence[Revision] = ()
    """What became of each step, up to the one that lacks dice."""


def correct(
    table: Table,
    command: Correct | Void,
    copy_anew: CopyAnew | None = None,
    public: Source | None = None,
    *,
    postpone: bool = False,
) -> Correction:
    """A correction's events, or a refusal if any step is in the way. `public` is the scene without secrets.

    A refusal would tell of the faces, so once a die is rolled the correction is postponed instead, and only
    its dice are stored. The state must have been folded from the start of the scene.
    """
    dice, first = NewDice(command, table.dice), command.step or 0
    try:
        correction = draft_correction(table, command, dice, copy_anew, public)
    except Refused:
        if not dice.has_rolled:
            raise
        return _postponed(command, dice, public)
    if not (correction.obstacles or correction.lacking or postpone):
        return correction
    refold(table.state, first)
    if dice.has_rolled:
        return _postponed(command, dice, public)
    if correction.lacking is not None and not correction.obstacles:
        raise correction.lacking
    passing = way_round(table, command, copy_anew, correction)
    raise InTheWay(first, correction.obstacles, command.drop or (), passing)


def _postponed(command: Correct | Void, dice: NewDice, public: Source | None) -> Correction:
    # The dice were sealed for the scene as the correction would leave it, in which any secret may be out.
    if public is not None and any(event.seals for event in public.events()):
        dice.seal_all()
    sealed = dice.sealed_events()
    events: list[Event] = [*(event for event, _ in sealed), Postponed(command.step or 0, command.reason)]
    of_command = [Secret(_AMENDMENT)] if isinstance(command, Correct) else []
    return Correction(events, [of_command, *(secrets for _, secrets in sealed), []], dice.secrets_of_key())


def way_round(
    table: Table, command: Correct | Void, copy_anew: CopyAnew | None, plain: Correction
) -> Passing | None:
    """What `pass_turns` would do that the `plain` draft of a correction does not. It rolls nothing.

    The state must be as it stands, and is left so.
    """
    if command.pass_turns or not any(map(_changes_who_is_down, plain.revisions)):
        return None
    passing = command.model_copy(update={"pass_turns": True, "roll_missing": command.missing_faces is None})
    try:
        draft = draft_correction(table, passing, NewDice(passing, None), copy_anew)
    except Refused:
        return None
    refold(table.state, command.step or 0)
    left, reached = [one.step for one in draft.obstacles], draft.revisions[-1].step
    passed = dict.fromkeys(who for revision in draft.revisions for who in revision.newly_passed)
    if not passed and left == [one.step for one in plain.obstacles if one.step <= reached]:
        return None
    return Passing(list(filter(None, passed)), sorted({*left, *(command.drop or ())}) if left else [])


def _changes_who_is_down(revision: Revision) -> bool:
    before, after = (
        [one for one in version if isinstance(one, WentDown | GotUp)]
        for version in (revision.before, revision.after)
    )
    return before != after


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
    table: Table,
    command: Correct | Void,
    dice: NewDice,
    copy_anew: CopyAnew | None,
    public: Source | None = None,
) -> Correction:
    """Compute a correction's events. On error the state is restored; otherwise apply them or `refold` it.

    Without `public`, they serve a preview and are not fit to store.
    """
    commands, dropped = requested_changes(table, command)
    state, first, index = table.state, command.step or 0, table.state.undo.index
    copies = {first: _fresh_copy(state, first, copy_anew)} if _carries_anew(state, command) else None
    spreads = any(has_effect(index.latest(step)) for step in (first, *dropped))
    restatement, obstacles = Restatement(public and public.events), list[Obstacle]()
    amendment, revisions = list[Secret](), list[Revision]()
    try:
        leeway = Leeway(
            dice if dice.is_wanted else None, as_played(state, first) if command.pass_turns else {}
        )
        for step, before, after, refusal, _ in redecide(
            state, table.rules, first, commands, dropped, leeway, binding=True, copies=copies
        ):
            if dice.fault is not None:
                raise dice.fault
            revisions.append(Revision(step, before, after))
            if isinstance(refusal, LacksDice) and dice.is_wanted:
                return Correction([], [], obstacles=obstacles, lacking=refusal, revisions=revisions)
            if refusal is not None and step == first:
                raise refusal
            if refusal is not None:
                obstacles.append(Obstacle(step, refusal))
                dice.stop_rolling()
            elif after and step == first:
                restatement.restate(step, after, secrets := unrevealed_secrets(state, after))
                amendment = amendment_secrets(secrets[0])
            elif after and after != before and (index.added_dice(step) or dice.has_added_to(step)):
                # A patch could not be checked against the added dice without the rules.
                restatement.restate(step, after, unrevealed_secrets(state, after))
            elif after and (spreads or after != before):
                restatement.add(step, before, after, unrevealed_secrets(state, after))
        if not obstacles:
            dice.check_all_served()
    except BaseException:
        refold(state, first)
        raise
    made = Corrected(first, command.reason, tuple(sorted({*dropped, *dict(obstacles)})))
    added = dice.sealed_events()
    sealed = [*restatement.sealed_events(), *added]
    events = [*(event for event, _ in sealed), made]
    of_command = [*amendment, *secrets_of_given_faces([event for event, _ in added])]
    secrets = [of_command, *(secrets for _, secrets in sealed), []]
    return Correction(events, secrets, dice.secrets_of_key(), obstacles, revisions=revisions)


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
