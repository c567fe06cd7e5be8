"""Checking that a correction kept every face and card, and decided each later step rightly (K14)."""

from collections import Counter, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Corrected, DiceAdded, Event, KeyUsed, Patched, Restated, RollEvent
from ...events.errors import Broken
from ...events.rolls import KEYED
from ...events.store.codec import decode
from ...events.store.seals import Audience, public_side
from ...events.store.source import Record
from ...projections import State, fold
from ...projections.fold import FOLD_ERRORS, reapply
from ...projections.revisions.refold import mark_corrected, refold_steps
from ...projections.revisions.step_index import (
    Revision,
    StepEvents,
    StepIndex,
    as_seen,
    command_of,
    without_key,
)
from ..commands import Correct, Void
from ..corrections.correcting import amendment_secrets, requested_changes
from ..corrections.new_dice import secrets_of_given_faces
from ..corrections.redeciding import decide_again
from ..corrections.restating import audiences_of, has_effect, patched_secret, unrevealed_secrets
from ..corrections.same_dice import Throw, adds_dice_to, has_cards_of, has_faces_of, is_unseen, throws_in
from ..dice.sources import DieLabel, NoDice
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld
from ..secrecy import Secrets
from ..steps import Step
from .added_dice import added_in, check_added, shows_added_dice
from .findings import Findings
from .rules import Replayed, compare, is_sealed_as, reporting, visible_command


class _Decided(NamedTuple):
    """A step that the reader can see all of, with its secrets under today's sealing and under format 2's."""

    step: int
    version: StepEvents
    secrets: Secrets
    secrets_of_format_2: Secrets


def check_correction(
    found: Findings,
    step: Step,
    records: list[Record],
    state: State,
    rules: RuleSet | None,
    *,
    as_played: bool,
) -> None:
    """Check a step that ends in `Corrected`, and apply it to the state."""
    if not isinstance(made := without_key(step.events)[-1], Corrected) or not _holds_only_restatements(step):
        raise Broken("senseless", place=found.audit.scene, step=step.number)
    asked: dict[str, object] | None = None
    if rules is not None:
        with reporting(found, as_played=as_played):
            asked = _check_request(found, step, made, Table(state, rules, NoDice(Withheld)))
    fold(step.events, state)
    index = state.undo.index
    check_added(found, step)
    for revision in filter(lambda one: one.after, index.revisions(step.number)):
        if not _keeps_the_dice(
            revision.after, index.original(revision.step), index.added_dice(revision.step)
        ):
            found.problem("dice", "corrected-dice", step=revision.step)
        if _typed_in(revision.after) - _typed_in(revision.before):
            found.unchecked("typed-in")
        if any(is_unseen(throw) and throw.origin in KEYED for throw in throws_in(revision.after)):
            found.unchecked("sealed-dice")
        if not _has_command(revision, asked if revision.step == made.step else command_of(revision.before)):
            found.problem("rules", "corrected-command", step=revision.step)
        if revision.newly_passed and not step.command.get("pass_turns"):
            found.problem("rules", "corrected-command", step=revision.step)
    if rules is None:
        return
    try:
        decided = list(_check_later_steps(found, made, state, rules))
    except FOLD_ERRORS:
        raise Broken("senseless", place=found.audit.scene, step=step.number) from None
    if found.audit.passed("rules") and not _keeps_secrets(step, records, decided, index):
        found.problem("rules", "wrong-sealing")


def _holds_only_restatements(step: Step) -> bool:
    """True if a correction holds restated steps, in order, then patches and dice, so it has one reading."""
    steps = [event.step for event in step.events if isinstance(event, Restated)]
    rest = without_key(step.events)[1 + len(steps) : -1]
    return all(isinstance(event, Patched | DiceAdded) for event in rest) and steps == sorted(steps)


def _check_request(found: Findings, step: Step, made: Corrected, table: Table) -> dict[str, object] | None:
    """The command that its step should now have, if there is one."""
    command = read_command(table.rules, step.command)
    if not isinstance(command, Correct | Void) or command.step is None:
        raise ValueError("this command corrects nothing")
    dropped = {*(command.drop or ()), *([command.step] if isinstance(command, Void) else [])}
    if replace(made, seals=()) != Corrected(command.step, command.reason, tuple(sorted(dropped))):
        found.problem("rules", "corrected-command", step=made.step)
    index = table.state.undo.index.indexed()
    if isinstance(command, Correct) and (step.events[0].seals or index.latest(command.step)[0].seals):
        raise Withheld
    return requested_changes(table, command)[0].get(command.step)


def _keeps_the_dice(new: StepEvents, original: StepEvents, added: Sequence[DiceAdded]) -> bool:
    """True if each drawn face is one that its roll had, and none gave way to a typed one. No rule runs."""
    old, throws = throws_in(original), throws_in(new)
    was_drawn = Counter(_sort_of(one) for one in old if one.origin in KEYED)
    # Another roll of a sited sort may be new.
    was_drawn.subtract(_sort_of(one) for one in throws if one.origin in KEYED and _is_sited(one))
    throws = [one for one in throws if not shows_added_dice(one, original, added)]
    drawn = [throw for throw in throws if throw.origin in KEYED]
    for typed in (one for one in throws if one.origin not in KEYED and was_drawn[_sort_of(one)] > 0):
        alike = (one for one in old if one.origin in KEYED and _sort_of(one) == _sort_of(typed))
        if not any(adds_dice_to(typed, one) for one in alike):
            return False
    # The rolls keep their order, though another character may make one. Or else those of each sort do.
    return (_are_among(drawn, old) or _are_among_by_sort(drawn, old)) and has_cards_of(new, original)


def _are_among_by_sort(drawn: list[Throw], old: list[Throw]) -> bool:
    """True if each roller's rolls of a sort are among their old ones. A new sort may take over a lost one."""
    now, then = ({(one.who, _sort_of(one)) for one in some} for some in (drawn, old))

    def of(sorts: Container[object], throws: list[Throw]) -> list[Throw]:
        return [one for one in throws if (one.who, _sort_of(one)) in sorts]

    kept = all(_are_among(of({sort}, drawn), of({sort}, old)) for sort in now & then)
    return kept and _are_among(of(now - then, drawn), of(then - now, old))


def _is_sited(throw: Throw) -> bool:
    """True for a roll that has a site, or that may have one which is sealed."""
    return isinstance(throw, RollEvent) and (throw.site is not None or bool(throw.seals and throw.attack))


def _sort_of(throw: Throw) -> tuple[object, ...]:
    """What tells a roll from the others of its step that could not take its faces."""
    label = DieLabel.of(throw)
    return (type(throw),) if label.site is None else (type(throw), label.who, label.site, label.purpose)


def _are_among(throws: list[Throw], old: list[Throw]) -> bool:
    """True if each roll shows the faces of an old one, in the old order."""
    unused = iter(old)
    return all(
        any(
            (type(one), one.origin) == (type(throw), throw.origin)
            and (is_unseen(throw) or is_unseen(one) or has_faces_of(throw, one))
            for one in unused
        )
        for throw in throws
    )


def _typed_in(version: StepEvents) -> set[tuple[type, tuple[int, ...]]]:
    return {(type(throw), throw.faces) for throw in throws_in(version) if throw.origin == "typed-in"}


def _has_command(revision: Revision, expected: dict[str, object] | None) -> bool:
    """True if a restated step has the `expected` command, as far as can be seen, and its old time."""
    before, after = as_seen([revision.before[0], revision.after[0]])
    new, wanted = command_of([after]), expected or {"do": command_of([before])["do"]}
    partly = expected is None or revision.before[0].seals or revision.after[0].seals
    return replace(before, command=new) == after and (_agree(wanted, new) if partly else wanted == new)


def _agree(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """True if two commands are the same in all that both show. One entry of `methods` may be sealed."""
    return all(
        _agree(one[name], other[name]) if name == "methods" else one[name] == other[name]
        for name in one.keys() & other.keys()
    )


def _check_later_steps(found: Findings, made: Corrected, state: State, rules: RuleSet) -> Iterator[_Decided]:
    """Decide each step again, from the corrected one on. One that was not restated may have needed to be."""
    index, apply = state.undo.index, partial(reapply, state)
    for number, version in refold_steps(state, made.step):
        recorded = deque[Event](version[1:])
        with reporting(found):
            command, original = visible_command(version, state), index.original(number)
            run = partial(decide_again, state, rules, command, original, version, binding=True)
            compare(found, run, recorded, apply, Replayed(state, rules, version, original))
        for event in recorded:
            apply(event)
        if version is index.restated(number):
            mark_corrected(state, version)
        if found.audit.passed("rules") and not any(event.seals for event in version):
            secrets = (unrevealed_secrets(state, version, format_2=older) for older in (False, True))
            yield _Decided(number, version, *secrets)


def _keeps_secrets(step: Step, records: list[Record], decided: list[_Decided], index: StepIndex) -> bool:
    """True if a correction seals what it should, as far as the reader can tell."""
    patched = [
        (event, public_side(decode(body))[1])
        for event, (_, body, _, _) in zip(step.events, records, strict=True)
        if isinstance(event, Patched)
    ]
    if not all(
        len(seals) == 1 and _touches_only_secrets(event, seals[0], decided) for event, seals in patched
    ):
        return False
    if any(event.seals for event in step.events):
        return True
    audiences = [seals[0] for _, seals in patched]
    made = index.corrections[step.number]
    spreads = any(has_effect(index.original(number)) for number in (made.step, *made.dropped))
    restated = {event.step for event in step.events if isinstance(event, Restated)}
    # Added dice are sealed as their rolls were at that moment, which `check_added` looks at.
    kept = [at for at, event in enumerate(step.events) if not isinstance(event, DiceAdded | KeyUsed)]
    bare, stored = replace(step, events=tuple(step.events[at] for at in kept)), [records[at] for at in kept]
    for older in (False, True):
        expected: Secrets = [[]]
        unspoken: set[Audience] = set()
        for one in decided:
            secrets = one.secrets_of_format_2 if older else one.secrets
            if one.step in restated:
                expected += ([secret.restated() for secret in some] for some in secrets)
            elif spreads:  # To leave out a secret step's audience would tell that the step had not changed.
                unspoken.update(audiences_of(one.version, secrets))
            if one.step == made.step:
                expected[0] = amendment_secrets(secrets[0])
        expected[0] += secrets_of_given_faces(added_in(step))
        expected += [*([patched_secret(audience)] for audience in audiences), []]
        if unspoken.issubset(audiences) and is_sealed_as(bare, stored, expected):
            return True
    return False


def _touches_only_secrets(event: Patched, audience: Audience, decided: list[_Decided]) -> bool:
    """A patch to a public field would let one step say different things to different readers."""
    secrets = {one.step: one.secrets for one in decided} if event.patches else {}
    for patch in (one for one in event.patches if one.step in secrets):
        theirs = (one for one in secrets[patch.step][patch.place] if one.audience == audience)
        if not {*patch.set, *patch.unset} <= {field for one in theirs for field in one.fields}:
            return False
    return True
