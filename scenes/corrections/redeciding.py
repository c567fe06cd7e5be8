"""Running the rules again on the steps that stand, from one of them on."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Event, Opened, RollEvent, StepTaken, Tested
from ...projections import State
from ...projections.fold import FOLD_ERRORS, reapply
from ...projections.revisions.refold import leave_out, refold_steps
from ...projections.revisions.step_index import StepEvents, command_of
from ...text.messages import Message
from ..commands import Attack, Command
from ..commands.corrections import words
from ..dice.typed import TYPED_FIELDS, has_own_formula
from ..fields.pairs import format_line
from ..refusals import Refused
from ..rules.common.abilities import bound
from ..rules.common.carrying import copy_in
from ..rules.consequences.using import attack_of
from ..rules.decide import Apply, play
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld, known
from .same_dice import NeedsDie, SameDice, has_cards_of, may_branch, throws_in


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


def decide_again(
    state: State,
    rules: RuleSet,
    written: Mapping[str, Any],
    original: StepEvents,
    carried: Sequence[Event],
    apply: Apply,
    *,
    binding: bool,
) -> None:
    """Play a command with the dice of its `original` step. A `carry` takes the characters in `carried`.

    A correction is `binding`: it may change no card and no drawn face. A what-if is free to.
    """
    if written != command_of(original) and any(map(_may_hide_its_site, original)):
        raise Withheld  # Another roll may have taken over its faces.
    # Faces that a correction has typed in mean the same in a what-if that leaves them alone.
    standing = command_of(state.undo.index.latest(state.step))
    same_faces = all(written.get(field) == standing.get(field) for field in TYPED_FIELDS)
    dice, facts = SameDice(original, written, binding=binding or same_faces), list[Event]()
    table, command = Table(state, rules, dice, lambda _: copy_in(carried)), read_command(rules, dice.command)

    def checked(state: State, event: Event) -> None:
        dice.check(event)
        facts.append(event)
        apply(state, event)

    try:
        play(table, command, apply=checked)
    except NeedsDie as needed:
        if any(throw.seals for throw in throws_in(original)):  # The die may be there, at a sealed site.
            raise Withheld from None
        raise Refused(_missing_die(table, command, facts, needed, original)) from None
    dice.check_typed_faces_served(original)
    if binding and state.decks and not has_cards_of(facts, original):
        raise Refused(words("other-cards"))


def _may_hide_its_site(event: Event) -> bool:
    """True for an ability's test, or a save, of which the reader sees only part."""
    return (
        isinstance(event, Tested)
        and bool(event.seals and (event.call or event.attack))
        and event.site is None
    )


def _missing_die(
    table: Table, command: Command, facts: StepEvents, needed: NeedsDie, original: StepEvents
) -> Message:
    """Why a step cannot be decided again, with the way out if the die can be typed in."""
    label, step, fields = needed.label, table.state.step, type(command).model_fields
    field = "damage_faces" if label and label.purpose in ("damage", "roll") else "faces"
    if label is not None and needed.beside is not None and "faces" in fields:
        field = "faces" if label.site is None and has_own_formula(command.recorded()) else field
        if may_branch(original):
            return words("needs-typed-die", step=step, field=field)
        faces = ",".join(map(str, needed.beside.faces))
        return words("needs-more-faces", step=step, field=field, faces=faces)
    plain_attack = isinstance(command, Attack) and field == "damage_faces" and label and label.site is None
    typeable = label and (label.site or label.purpose == "damage") and field in fields
    if typeable and not plain_attack:
        return words("needs-typed-die", step=step, field=field)
    hit = next((event for event in facts if isinstance(event, RollEvent)), None)
    if hit is None or hit.attack is None or not plain_attack:
        return words("needs-a-die")
    attacker = table.character(known(hit.who))
    dice = bound(known(attack_of(attacker, hit.attack).damage), attacker.sheet)
    secret = {"who": hit.who, "secret": True} if hit.secret or hit.veiled else {}
    roll = format_line({"do": "roll", "dice": dice, **secret})
    return words("needs-damage-faces", step=step, roll=roll)


def redecide(
    state: State,
    rules: RuleSet,
    first: int,
    commands: Mapping[int, dict[str, Any]],
    without: Collection[int],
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
            carried = (copies or {}).get(step, before)
            apply = partial(_reapply_and_keep, after)
            decide_again(state, rules, command_of(after), original, carried, apply, binding=binding)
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
