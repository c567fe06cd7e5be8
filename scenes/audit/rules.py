"""The third verdict: the rules, run again on each recorded command, give the recorded events and seals."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import msgspec

from ...events import Entered, Event, Offstage, Origin, Rekeyed, RollEvent, Settled, Shuffled, Used
from ...events.errors import Newer
from ...events.store.codec import decode, encode
from ...events.store.seals import public_side
from ...events.store.source import Record
from ...events.store.view import Reveals, may_see
from ...projections import State, fold
from ...projections.fold import FOLD_ERRORS, reapply
from ...projections.report import plain
from ...projections.revisions.step_index import PERMANENT, command_of
from ..corrections.event_changes import EventChange, changed_events
from ..corrections.redeciding import decide_again
from ..corrections.same_dice import is_unseen
from ..dice.sources import DieLabel, check_faces, keyed_origin
from ..dice.typed import typed_throws
from ..refusals import Refused
from ..rules.common.carrying import copy_in
from ..rules.decide import Apply, play, recorded_opening
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld
from ..rules.guard import wrap_plugin_errors
from ..rules.installed import narration_rules
from ..secrecy import Secrets, secrets_of
from ..steps import Step
from .dice import drawn_in, key_of
from .findings import Findings, words

_WITH_AN_ND = ("open", "test", "play")
_FORGED = (*FOLD_ERRORS, TypeError, AttributeError, ArithmeticError)
"""What a rule raises once a forged event has left a state that no play can reach."""
_UNKNOWN_WORDS = ("unknown-command", "unknown-key", "unknown-kind")
"""The rules that a scene was played under never lose a word, so one that they lack came later."""


class Replayed(NamedTuple):
    """A step that is being checked."""

    state: State
    rules: RuleSet
    version: Sequence[Event]
    original: Sequence[Event]
    """The step as it was first told, which has its dice."""


class _RecordedDice:
    """Hands the rules the faces that the log has. Whether the keys give those is another verdict."""

    def __init__(self, step: Step, state: State) -> None:
        key = key_of(step)
        self.origin: Origin = (
            "typed-in" if key is None else keyed_origin(seeded=state.seeded, nonce=key.nonce)
        )
        typed = {id(throw) for throw, field in typed_throws(step.command, step.events) if field}
        # A physical deck is shuffled at the table, and has no marks.
        drawn = (one for one in drawn_in(step) if not isinstance(one, Shuffled) or one.marks)
        self._drawn = deque(event for event in drawn if id(event) not in typed)
        self._faces = deque[int]()

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        """A formula takes the faces of one event in several calls."""
        if not self._faces and self._drawn and not isinstance(event := self._drawn.popleft(), Shuffled):
            if is_unseen(event):
                raise Withheld
            self._faces += event.faces
        faces = tuple(self._faces.popleft() for _ in dice[: len(self._faces)])
        check_faces(dice, faces)
        return faces

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        event = self._drawn.popleft() if self._drawn else None
        if isinstance(event, Shuffled) and event.seals:
            raise Withheld
        if isinstance(event, Shuffled) and sorted(event.cards) == sorted(cards):
            return event.cards, event.salts
        return tuple(cards), ()


def check_rules(found: Findings, step: Step, state: State, rules: RuleSet | None, *, as_played: bool) -> None:
    """Compare one step with what the rules give, and apply its recorded events to the state either way."""
    key = key_of(step)
    version = step.events[: -1 if key else None]
    recorded = deque(version[1:])
    if step.number:
        fold(step.events[:1], state)
    if rules is not None:
        dice = _RecordedDice(step, state)
        table = Table(state, rules, dice, lambda _: copy_in(step.events), lambda: _recorded_commitment(step))
        with reporting(found, as_played=as_played), wrap_plugin_errors(rules, Withheld, *_FORGED):
            run = partial(_run_again, table, step)
            compare(
                found,
                run,
                recorded,
                lambda event: fold([event], state),
                Replayed(state, rules, version, version),
            )
    fold([*recorded, key] if key else recorded, state)


@contextmanager
def reporting(found: Findings, *, as_played: bool = False) -> Generator[None]:
    """Whatever stops the rules inside the block becomes a finding."""
    try:
        yield
    except Withheld:
        found.unchecked("sealed-result")
    except Refused as refusal:
        cause = refusal.localised().removesuffix(".")
        if as_played and refusal.code in _UNKNOWN_WORDS:
            raise Newer("newer-event", place=found.audit.scene, step=found.step, cause=cause) from None
        found.problem("rules", "refused", cause=cause)
    except _FORGED:
        found.problem("rules", "refused", cause=words("cannot-follow"))


class _Differs(Exception):
    """Stops the rules at the first event that is not the recorded one."""

    def __init__(self, now: Event | None, fields: Sequence[str]) -> None:
        self.now, self.fields = now, fields


def compare(
    found: Findings,
    run: Callable[[Apply], object],
    recorded: deque[Event],
    apply: Callable[[Event], object],
    step: Replayed,
) -> None:
    """`run` the rules. While they agree with the `recorded` events, take those off and apply them."""
    opener = step.version[0]

    def check(now: Event | None) -> None:
        while recorded and isinstance(recorded[0], Offstage) and recorded[0].seals:
            found.unchecked("sealed-result")
            apply(recorded.popleft())
        then = recorded[0] if recorded else None
        if now != then and (fields := _differences(found, then, now)):
            raise _Differs(now, fields)
        if then is not None:
            apply(recorded.popleft())

    try:
        run(lambda _state, event: check(event))
        if recorded and opener.seals:  # What is sealed of the command may be the consequences that follow.
            raise Withheld
        check(None)
    except Refused as refusal:
        if opener.seals and refusal.code == "line-failed":  # It may be for the stand-in of a hidden ND.
            raise Withheld from None
        raise
    except _Differs as first:
        then, now = recorded[0] if recorded else None, first.now
        changes, cut_short = _all_that_differs(step, len(recorded))
        found.problem(
            "rules",
            "differs",
            events=(then and encode(then), now and encode(now)),
            differences=changes or [EventChange(plain(then), plain(now))],
            cut_short=cut_short,
            fields="; ".join(first.fields),
        )


def _all_that_differs(step: Replayed, left: int) -> tuple[list[EventChange], str | None]:
    """Decide a whole step again, and say why if the rules stop early. Its last `left` events are not applied.

    The dice go by their labels, as in a what-if, so a roll that is no longer made shifts no other.
    Nothing is found in a step that opens the scene, keeps the record or holds a secret from the reader.
    """
    state, rules, version, original = step
    command, undo = command_of(version), state.undo
    if not state.step or command.get("do") in PERMANENT or any(event.seals for event in version):
        return [], None
    now, cut_short, voidable = list[Event](), None, undo.steps[-1:] == [state.step]

    def apply(state: State, event: Event) -> None:
        now.append(event)
        reapply(state, event)

    undo.index.indexed()
    undo.rewind(state.step)
    undo.begin(state.step, voidable)
    try:
        with undo.trial():
            decide_again(state, rules, command, original, version, apply, binding=False)
    except Refused as refusal:
        cut_short = refusal.localised()
    except (Withheld, *_FORGED):
        return [], None
    finally:
        for event in version[1 : len(version) - left]:
            reapply(state, event)
    return changed_events(version[1:], now), cut_short


def _differences(found: Findings, recorded: Event | None, now: Event | None) -> list[str]:
    old, new = _fields(recorded), _fields(now)
    if old["type"] != new["type"]:
        return [str(words("other-event", recorded=old["type"], now=new["type"]))]
    names = dict.fromkeys([*old, *new])
    if recorded is not None and recorded.seals:
        found.unchecked("sealed-result")
        judged_in_secret = isinstance(recorded, RollEvent | Settled) and recorded.hidden
        names = [name for name in old if name != "seals" and not (name == "outcome" and judged_in_secret)]
    return [
        str(words("other-value", field=name, recorded=encode(old.get(name)), now=encode(new.get(name))))
        for name in names
        if old.get(name) != new.get(name)
    ]


def _fields(event: Event | None) -> dict[str, Any]:
    return {"type": str(words("no-event"))} if event is None else msgspec.to_builtins(event)


def _run_again(table: Table, step: Step, apply: Apply) -> None:
    if step.number == 0:
        table.rules.options_of(table.state)
        for command in recorded_opening(step.events):
            play(table, command, apply=apply)
    else:
        play(table, read_command(table.rules, visible_command(step.events, table.state)), apply=apply)


def _recorded_commitment(step: Step) -> str:
    return next((event.commitment for event in step.events if isinstance(event, Rekeyed)), "")


def visible_command(events: Sequence[Event], before: State) -> dict[str, Any]:
    """A step's command, if the reader sees enough of it to run the rules. Otherwise raises `Withheld`."""
    command, shut = command_of(events), events[0].seals
    if any(isinstance(event, Used) and event.seals for event in events):
        raise Withheld  # It may be a hidden sheet's automatic reaction, which the rules cannot foresee.
    entering = [before.cast.get(event.who) for event in events if isinstance(event, Entered)]
    if any(one is None or not one.came_offstage for one in entering) and before.offstage_unseen:
        raise Withheld
    if not shut:
        return command
    veiled = any(isinstance(event, RollEvent) and event.veiled for event in events)
    if (
        len(shut) == 1
        and not veiled
        and "target" not in command
        and command.get("hidden")
        and command["do"] in _WITH_AN_ND
        and "nd" not in command
        and (command["do"] == "open" or not narration_rules(before.started).shaped_by_nd)
    ):
        return command | {"nd": 0}  # Any ND will do to check the total; what depends on it is left out.
    raise Withheld


def check_parts_present(found: Findings, step: Step, viewer: str | None, reveals: Reveals) -> None:
    shut = [seal for event in step.events for seal in event.seals]
    if any(viewer is None or may_see(viewer, reveals, step.number, seal) for seal in shut):
        found.problem("bytes", "secret-missing")


def check_sealing(found: Findings, step: Step, records: list[Record], after: State) -> None:
    """Check that a step is sealed as this or an older release would. The reader must see all of it."""
    if any(event.seals for event in step.events):
        return
    try:
        expected = (secrets_of(after, step.events, format_2=older) for older in (False, True))
        if not any(is_sealed_as(step, records, secrets) for secrets in expected):
            found.problem("rules", "wrong-sealing")
    except (*FOLD_ERRORS, TypeError, AttributeError):
        return  # The step is no command that the rules take, and the rules verdict has said so.


def is_sealed_as(step: Step, records: list[Record], expected: Secrets) -> bool:
    for event, secrets, (_, body, _, sealed) in zip(step.events, expected, records, strict=True):
        if (secrets or sealed is not None) and public_side(event, secrets) != public_side(decode(body)):
            return False
    return True
