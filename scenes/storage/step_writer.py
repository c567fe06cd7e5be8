"""Taking a step: command in, events stored, step out."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any

from msgspec.structs import replace

from ...events import DiceAdded, Event, KeyUsed, SceneStarted, StepTaken
from ...events.challenges import challenge_label
from ...events.scene import request_label
from ...events.store.log import Log, Stream
from ...events.store.view import NOBODY, PlayerView
from ...projections import State
from ...projections.fold import begin, evolve
from ...projections.revisions.step_index import Revision
from ...text.names import name_key
from ..commands import Appeal, Command, Correct, Join, Open, Void
from ..dice.algorithm import ALGORITHMS, Draws
from ..dice.sources import Dice, KeyedDice, keyed_origin
from ..fields.types import Name, Written
from ..refusals import Malformed, Refused, whose_view
from ..rules.common.appeals import is_correction
from ..rules.common.defining import check_opening
from ..rules.decide import play
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import known
from ..rules.guard import check_readable, is_third_party, wrap_plugin_errors
from ..rules.installed import require_rules
from ..secrecy import Secrets
from ..steps import RECEIPT_DIGITS, Receipt, Step, make_step, now, steps_of
from . import snapshots, streams
from .carry_sources import CarrySources
from .keys import KeyRing, MasterKey
from .state_cache import StateCache
from .supplies import always, supplied

_NEEDS_HISTORY = ("unknown-challenge", "nothing-to-void")
"""Refusals that may only mean that a snapshot did not reach back far enough."""


class Envelope(Written):
    """What may come with a command."""

    request: Name | None = None
    nonce: Name | None = None
    sender: Name | None = None


class StepWriter:
    """The writer of one scene. With a `script`, it plays a fork, whose dice come from that."""

    def __init__(
        self, stream: Stream, keys: KeyRing, script: Dice | None = None, sources: CarrySources | None = None
    ) -> None:
        self.sources = sources or CarrySources(Log(stream.database), stream)
        self.stream, self._keys, self._script = stream, keys, script
        self._cache = StateCache(stream)
        self._forked_at = None if script is None else stream.head().step
        self._master: MasterKey | None = None

    @cached_property
    def _rules(self) -> RuleSet:
        return require_rules(streams.start_of(self.stream), to_play=True)

    @property
    def receipt(self) -> str:
        """The receipt of the latest step that this writer took or read."""
        return str(Receipt(self.stream.name, self._cache.head.step, self._cache.head.hash))

    def read(self, command: str | Command | Mapping[str, Any], fields: dict[str, Any]) -> Command:
        if isinstance(command, Command):
            return read_command(self._rules, command.recorded() | fields if fields else command)
        return read_command(
            self._rules, {**fields, "do": command} if isinstance(command, str) else {**command, **fields}
        )

    def state(self, *, whole: bool) -> State:
        with self.stream.database.lock:
            return self._cache.state(whole=whole)

    def hand_over(self, copy: Stream, keys: KeyRing) -> None:
        """Give a copy of the scene what it needs to play on, inside its transaction."""
        with self.stream.database.lock:
            state = self._cache.state(whole=False)
            if self._cache.head == copy.head():
                snapshots.save(copy, self._cache.head, state)
        for master in self._keys.of(copy.uid):
            keys.add(master)

    def do(
        self, command: Command, request: str | None, nonce: str | None, seen: str | None, sender: str | None
    ) -> Step:
        if request is not None or nonce is not None or sender is not None:
            checked = Envelope.read(
                {"request": request, "nonce": nonce, "sender": sender}, Refused.words("a-request")
            )
            request, nonce, sender = checked.request, checked.nonce, checked.sender
        if nonce is not None and seen is None:
            raise Malformed("nonce-alone")
        seen_hash = None if seen is None else Receipt.parse(seen).hash
        if self.stream.viewer is not None:
            raise Refused("players-copy", viewer=whose_view(self.stream.viewer))
        # The write lock is taken before the state is read, so a writer that loses a race draws no dice.
        with self.stream.database:
            if request is not None and (first := self._first_answer(request, command, sender)):
                return first
            state = self._state_for(command)
            if seen_hash is not None and seen_hash != self._cache.head.hash[:RECEIPT_DIGITS]:
                raise Refused("stale")
            taken = StepTaken(state.step + 1, now(), command.recorded(), request, sender)
            if state.step == self._forked_at:
                taken = replace(taken, forked=True)
            if isinstance(command, Correct | Void) and command.roll_missing:
                return self._take_and_keep_dice(state, taken, command, nonce)
            return self._take_and_run_on(state, taken, command, nonce)

    def _take_and_run_on(self, state: State, taken: StepTaken, command: Command, nonce: str | None) -> Step:
        try:
            step = self._take(state, taken, command, nonce)
        except Refused as refusal:
            if refusal.code == "scene-closed":
                self._check_not_retired()
            if self._cache.whole or refusal.code not in _NEEDS_HISTORY:
                raise
            step = self._take(self._cache.state(whole=True), taken, command, nonce)
        return self._with_running_on(step, command)

    def _with_running_on(self, step: Step, command: Command) -> Step:
        if isinstance(command, Correct | Void) and not command.alone:
            return replace(step, ran_on=self._run_on(step.number, command.reason))
        return step

    def _take_and_keep_dice(
        self, state: State, taken: StepTaken, command: Correct | Void, nonce: str | None
    ) -> Step:
        """Make a correction that may roll. If a later scene then refuses it, its dice are stored alone."""
        step = None
        try:
            with self.stream.database:
                step = self._take(state, taken, command, nonce)
                return self._with_running_on(step, command)
        except Refused:
            if step is None or not any(isinstance(event, DiceAdded) for event in step.events):
                raise
        return self._take(self._cache.state(whole=True), taken, command, nonce, postpone=True)

    def _check_not_retired(self) -> None:
        """A program may still hold the draft of a scene that has gone on the table."""
        for stream in Log(self.stream.database).with_uid(self.stream.uid):
            if stream.number == self.stream.number and stream.retired:
                raise Refused("scene-retired", scene=stream.name)

    def _run_on(self, step: int, reason: str) -> tuple[str, ...]:
        from .running_on import run_on  # Few steps need it.

        def revisions() -> list[Revision]:
            return self._cache.state(whole=True).undo.index.indexed().revisions(step)

        def take(later: Stream, command: Correct) -> str:
            writer = StepWriter(later, self._keys)
            state = writer.state(whole=True)
            return writer._take(
                state, StepTaken(state.step + 1, now(), command.recorded()), command, None
            ).receipt

        return tuple(run_on(self.stream, revisions, reason, take))

    def _state_for(self, command: Command) -> State:
        reaches_back = isinstance(command, Correct | Appeal | Void) and command.step is not None
        state = self._cache.state(whole=reaches_back)
        if isinstance(command, Open) and not self._cache.whole and name_key(command.id) not in state.ids:
            # A snapshot leaves out ended challenges, but the log knows every id that was ever used.
            return self._cache.state(whole=self.stream.position_of(challenge_label(command.id)) is not None)
        return state

    def _take(
        self, state: State, taken: StepTaken, command: Command, nonce: str | None, *, postpone: bool = False
    ) -> Step:
        table = self._table(state, nonce)
        with wrap_plugin_errors(table.rules):
            if is_correction(command, state):
                from ..corrections.correcting import correct  # Few steps need it.
                from .running_on import check_may_fill_gaps

                check_may_fill_gaps(self.stream, command)
                public = PlayerView(self.stream, NOBODY)
                given = supplied.get().carried
                copy_anew = self.sources.copy_anew if given is None else always(given)
                made = correct(table, command, copy_anew, public, postpone=postpone)
                for event in (taken, *made.events):
                    evolve(state, event)
                of_key = [list(made.of_key)] if _has_drawn(table) else []
                return self._store(table, [taken, *made.events], nonce, made.secrets + of_key)
            return self._store(table, [taken, *play(table, command, taken)], nonce)

    def open(self, started: SceneStarted, master: MasterKey, commands: Iterable[Command]) -> None:
        """Store step 0, inside a transaction."""
        self._master = master
        table = self._table(begin(started), None)
        self._rules = table.rules
        with wrap_plugin_errors(table.rules):
            facts = [event for one in commands for event in _opening_events(table, one)]
            check_opening(table.state, table.rules)
            self._store(table, [started, *facts], None)

    def _table(self, state: State, nonce: str | None) -> Table:
        # A correction draws while the state is back at an earlier step, with an earlier key.
        started, number, commitment = state.started, state.keys_used, state.commitment

        def draws() -> Draws:
            key = self._master_key(started.uid, number, commitment).key(number)
            return ALGORITHMS[known(started.algorithm)](key, started.uid, nonce or "")

        given, origin = supplied.get(), keyed_origin(seeded=state.seeded, nonce=nonce)
        dice = given.dice() or self._script or KeyedDice(draws, origin)
        past = partial(self.sources.copy, into=started) if given.carried is None else always(given.carried)
        return Table(state, require_rules(started, to_play=True), dice, past, partial(self._new_key, state))

    def _store(
        self, table: Table, events: list[Event], nonce: str | None, secrets: Secrets | None = None
    ) -> Step:
        """Append a step whose events have been applied, with the key that it drew from."""
        state = table.state
        if _has_drawn(table):
            master, number = known(self._master), state.keys_used
            used = KeyUsed(master.commitment(number + 1), master.key(number).hex())
            if nonce is not None:
                used = replace(used, nonce=nonce, seen=self._cache.head.hash[:RECEIPT_DIGITS])
            evolve(state, used)
            events.append(used)
        if is_third_party(table.rules):
            check_readable(events)
        return known(make_step(self.stream.name, events, self._cache.append(state, events, secrets).hash))

    def _master_key(self, uid: str, number: int, commitment: str | None) -> MasterKey:
        if self._master is None or self._master.commitment(number) != commitment:
            self._master = self._keys.behind(uid, number, commitment)
        if self._master is None:
            raise Refused("no-key", place=self._keys.place)
        return self._master

    def _new_key(self, state: State) -> str:
        master = MasterKey.fresh(state.started.uid)
        self._keys.add(master)
        return master.commitment(state.keys_used)

    def _first_answer(self, request: str, command: Command, sender: str | None) -> Step | None:
        for number, taken in self.stream.labelled(request_label(request)):
            step = next(steps_of(self.stream, self.stream.step_records(number), number))
            # Another sender is refused whatever they ask, or they could test guesses at a sealed command.
            if (
                not isinstance(taken, StepTaken)
                or taken.sender != sender
                or step.command != command.recorded()
            ):
                raise Refused("request-reused", request=request, step=number)
            return step
        return None


def _has_drawn(table: Table) -> bool:
    return isinstance(table.dice, KeyedDice) and table.dice.used


def _opening_events(table: Table, written: Command) -> list[Event]:
    """Play one command of step 0. A fault inside a sheet is told with a path that says whose it is."""
    command = read_command(table.rules, written)
    try:
        return list(play(table, command))
    except Refused as refusal:
        if isinstance(command, Join) and refusal.path is not None:
            refusal.path = f"cast.{command.who}.{refusal.path}"
        raise
