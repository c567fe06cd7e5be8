"""Running the rules again on the steps that stand, from one of them on."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Event, Opened, StepTaken, Tested
from ...projections import State
from ...projections.fold import FOLD_ERRORS, reapply
from ...projections.revisions.refold import leave_out, refold_steps
from ...projections.revisions.step_index import StepEvents, command_of
from ..commands import Attack, Command, EndRounds, EndTurn
from ..commands.corrections import words
from ..dice.typed import TYPED_FIELDS
from ..refusals import Refused
from ..rules.common.carrying import copy_in
from ..rules.decide import Apply, play
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld
from .new_dice import LacksDice, Missing, NewDice
from .passing import AsPlayed, check_turn_still_comes, turns_to_pass
from .restating import unrevealed_secrets
from .same_dice import NeedsDie, SameDice, has_cards_of, may_branch, may_top_up, throws_in


class Obstacle(NamedTuple):
    """A step that would no longer be accepted."""

    step: int
    refusal: Refused

    def data(self) -> dict[str, Any]:
        return {"step": self.step, **self.refusal.data()}


class Redecided(NamedTuple):
    step: int
    before: StepEvents
    after: StepEvents
    """The step's new events. A refused step has those that came before the refusal."""
    refusal: Refused | None = None
    unseen: bool = False
    """True if the step rests on something that is sealed from the reader, and so was left as it is."""


class Leeway(NamedTuple):
    """What a correction may do to the steps that it decides again, beyond what their commands say."""

    dice: NewDice | None = None
    played: Mapping[int, AsPlayed] = {}
    """The turns as they were played, if it is to keep in step with them."""


_NO_LEEWAY = Leeway()


def decide_again(
    state: State,
    rules: RuleSet,
    written: Mapping[str, Any],
    original: StepEvents,
    version: Sequence[Event],
    apply: Apply,
    leeway: Leeway = _NO_LEEWAY,
    *,
    binding: bool,
) -> None:
    """Play a command with the dice of its `original` step.

    The step's `version` has the characters that a `carry` takes, and the turns that were passed after it.
    A correction is `binding`: it may change no card and no drawn face. A what-if is free to.
    """
    if written != command_of(original) and any(map(_may_hide_its_site, original)):
        raise Withheld  # Another roll may have taken over its faces.
    step, new, index = state.step, leeway.dice, state.undo.index
    # Faces that a correction has typed in mean the same in a what-if that leaves them alone.
    standing = command_of(index.latest(step))
    same_faces = all(written.get(field) == standing.get(field) for field in TYPED_FIELDS)
    added, facts = index.added_dice(step), list[Event]()
    same_dice = partial(SameDice, original, written, added, binding=binding or same_faces)
    miscount = None
    if (same_faces or new or added) and may_top_up(original, written):
        miscount = _miscount(state, rules, same_dice())
    dice = same_dice(new and partial(new.take, step), tops_up=miscount is not None)
    table, command = Table(state, rules, dice, lambda _: copy_in(version)), read_command(rules, dice.command)

    def checked(state: State, event: Event) -> None:
        site = dice.check(event)
        facts.append(event)
        apply(state, event)
        if new is not None and site is not None and new.serves(step, site.slot):
            new.seal_as(step, site.slot, unrevealed_secrets(state, [event])[0])

    try:
        try:
            play(table, command, apply=checked)
            for passed in turns_to_pass(state, version, leeway.played.get(step)):
                checked(state, passed)
                play(table, EndRounds() if passed.who is None else EndTurn(), apply=checked)
        finally:
            if dice.lacking is not None:  # Whatever else happened may have come of a stand-in.
                raise dice.lacking
    except NeedsDie as needed:
        if any(throw.seals for throw in (*throws_in(original), *added)):
            raise Withheld from None  # The die may be there, at a sealed site.
        raise _missing_dice(step, command, needed, original) from None
    if miscount is not None:
        if dice.has_faces_left:
            raise miscount
        if binding and _types_more(written, standing) and any(not one.given for one in added):
            raise Refused(words("faces-were-drawn"))
    dice.check_typed_faces_served(original)
    if binding and state.decks and not has_cards_of(facts, original):
        raise Refused(words("other-cards"))


def _miscount(state: State, rules: RuleSet, dice: SameDice) -> Refused | None:
    """The refusal that a step would get for typing in more or fewer faces than one of its rolls now takes."""

    def checked(state: State, event: Event) -> None:
        dice.check(event)
        reapply(state, event)

    with state.undo.trial(), suppress(NeedsDie):
        try:
            play(Table(state, rules, dice), read_command(rules, dice.command), apply=checked)
        except Refused as refusal:
            return refusal if refusal.code in ("too-few-faces", "wrong-face-count") else None
    return None


def _types_more(command: Mapping[str, Any], standing: Mapping[str, Any]) -> bool:
    """True if a command has more faces in a field that was typed in already."""
    return any(len(command.get(one, ())) > len(standing[one]) for one in TYPED_FIELDS if one in standing)


def _may_hide_its_site(event: Event) -> bool:
    """True for an ability's test, or a save, of which the reader sees only part."""
    return (
        isinstance(event, Tested)
        and bool(event.seals and (event.call or event.attack))
        and event.site is None
    )


def _missing_dice(step: int, command: Command, needed: NeedsDie, original: StepEvents) -> Refused:
    """Why a step cannot be decided again, with the dice that it lacks if they are known."""
    if (label := needed.label) is None or not needed.dice:
        return Refused(words("needs-unknown-die"))
    if needed.beside and not may_branch(original):
        code = "needs-more-faces"
    elif (
        isinstance(command, Attack) and label.purpose == "damage" and label.site is None and not needed.beside
    ):
        code = "needs-damage-faces"
    else:
        code = (
            "needs-typed-die" if label.site or label.purpose == "damage" or needed.beside else "needs-a-die"
        )
    return LacksDice(code, Missing(step, label.who, label.purpose, tuple(needed.dice)))


def redecide(
    state: State,
    rules: RuleSet,
    first: int,
    commands: Mapping[int, dict[str, Any]],
    without: Collection[int],
    leeway: Leeway = _NO_LEEWAY,
    *,
    binding: bool,
    copies: Mapping[int, Sequence[Event]] | None = None,
) -> Iterator[Redecided]:
    """Each step that stands, with the state after it. One that is refused is left out, as if it were dropped.

    Some steps get other `commands`, and a `carry` may get another of the `copies`.
    The state is left as the steps now come out, which its index knows nothing of. `refold` puts it back.
    """
    index = state.undo.index
    for step, before in refold_steps(state, first):
        if step in without:
            leave_out(state, before)
            yield Redecided(step, before, ())
            continue
        taken, original = before[0], index.original(step)
        if step in commands and isinstance(taken, StepTaken):
            taken = replace(taken, command=commands[step])
        after = [taken]
        try:
            if any(event.seals for event in before):
                raise Withheld
            check_turn_still_comes(state, before, leeway.played.get(step))
            version = (copies or {}).get(step, before)
            apply = partial(_reapply_and_keep, after)
            decide_again(state, rules, command_of(after), original, version, apply, leeway, binding=binding)
        except Refused as refusal:
            leave_out(state, before)
            yield Redecided(step, before, after, refusal.with_traceback(None))
        except Withheld:
            yield Redecided(step, before, _apply_unchanged(state, rules, before), unseen=True)
        else:
            yield Redecided(step, before, after)


def _reapply_and_keep(kept: list[Event], state: State, event: Event) -> None:
    reapply(state, event)
    kept.append(event)


def _apply_unchanged(state: State, rules: RuleSet, version: StepEvents) -> StepEvents:
    """Apply a step that the reader cannot decide, unless it makes no sense here any more."""
    state.undo.rewind(state.step)
    state.undo.begin(state.step, True)
    if all(event.kind in rules.kind_named for event in version if isinstance(event, Opened)):
        with suppress(*FOLD_ERRORS):
            for event in version[1:]:
                reapply(state, event)
            return version
    leave_out(state, version)
    return ()
