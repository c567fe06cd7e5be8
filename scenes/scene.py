"""A scene as programs see it: a `Recording` is read, and a `Scene` is also played."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..events import Event
from ..events.errors import LogError
from ..events.store.connection import application_id_of
from ..events.store.database import Database
from ..events.store.export import ExportFile, export_lines
from ..events.store.log import Log, Stream
from ..events.store.source import Head, Source
from ..events.store.view import NOBODY, PlayerView
from ..projections import State, fold
from ..projections.copies import StateCopier
from ..text.names import name_key, spelling_of
from .commands import COMMANDS, Command
from .dice.sources import ScriptedDice
from .games import Game
from .refusals import Malformed, Refused, misspelt, whose_view
from .rules.engine.rule_set import RuleSet
from .rules.installed import narration_rules
from .session.following import Following, follow_states, follow_steps
from .session.history import History, ViewerHistory
from .session.viewers import GameSession, Roster
from .sheet_files import SheetFiles
from .steps import Receipt, Step, check_step, check_whole, steps_of
from .storage import streams
from .storage.carry_sources import CarrySources
from .storage.keys import KeyRing
from .storage.staging import Staging, is_prepared, not_open
from .storage.step_writer import StepWriter

if TYPE_CHECKING:  # Taking a step needs none of these, so the methods that do import them.
    from .audit import Audit
    from .corrections.whatif import WhatIf


class Recording:
    """All that can be done with a scene without a key and without writing."""

    def __init__(self, source: Source, roster: Roster | None = None) -> None:
        self._source, self._roster = source, roster or Roster()
        # Before Python 3.12, `cached_property` takes a lock, which can deadlock with the campaign's.
        self._rule_set: RuleSet | None = None
        stream = stored(self)
        self._sources = CarrySources(Log(stream.database), stream) if isinstance(stream, Stream) else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @staticmethod
    def load(path: str | PathLike[str], scene: str | None = None) -> Recording:
        """An export, or the scene of a campaign file that is named or on the table. Nothing is written."""
        if not Path(path).exists():
            raise LogError("no-such-file", place=path)
        if application_id_of(Path(path)) is not None:
            return Recording(_opened(Path(path), scene))
        source = ExportFile(Path(path))
        if scene is not None and streams.scene_name(scene) != source.name:
            raise Malformed("unknown-scene", place=path, **misspelt(scene, [source.name]))
        return Recording(source if source.viewer is None else PlayerView(source, source.viewer))

    @property
    def name(self) -> str:
        """How commands point at the scene, such as `the-vault`."""
        return self._source.name

    @property
    def identity(self) -> str:
        """The hash of the first event. Every copy of the scene has it, whatever its name."""
        return self._source.identity()

    @property
    def rule_set(self) -> RuleSet:
        """The scene's game in the version that it began under, or a blank one if that is not installed."""
        self._rule_set = self._rule_set or narration_rules(streams.start_of(self._source))
        return self._rule_set

    @property
    def viewer(self) -> str | None:
        """The player whose view this is. It is None for the game master's, and empty for the public one."""
        return self._source.viewer

    @property
    def last_step(self) -> int:
        return self._source.head().step

    @property
    def receipt(self) -> str:
        """The receipt of the latest step."""
        head = self._source.head()
        return str(Receipt(self.name, head.step, head.hash))

    @property
    def players(self) -> list[str]:
        return self._roster.players(stored(self))

    @property
    def state(self) -> State:
        """The state after the latest step."""
        return self.replay()

    def replay(self, to: int | None = None) -> State:
        """The state after step `to`, or after the last, folded from the events alone."""
        return fold(self.events(to), place=self._source.place)

    def events(self, to: int | None = None) -> Iterator[Event]:
        """Every event through step `to`, those of voided steps included."""
        return self._source.events(self._checked(to))

    def steps(self, to: int | None = None, *, start: int = 0) -> Iterator[Step]:
        """Every step from `start` through `to`. There are none if `start` is the next to be taken."""
        before = self._head_before(start)
        return steps_of(self._source, self._source.records(self._checked(to), after=before.position), start)

    def follow(
        self, start: int | None = None, *, player: str | None = None, timeout: float | None = None
    ) -> Following[Step]:
        """The steps from `start`, or from the next, as they land. Use it with `for` or `async for`.

        The loop ends when the campaign is closed, or after `timeout` seconds with no step.
        """
        view = self if player is None else self.seen_by(player)
        return follow_steps(view._source, self._head_before(start), timeout)

    def follow_states(
        self, start: int | None = None, *, player: str | None = None, timeout: float | None = None
    ) -> Following[tuple[Step, State]]:
        """Like `follow`, but each step comes with the state after it, as the viewer knew both at the time.

        The state is good until the next step is asked for, which may change it in place.
        """
        view = self if player is None else self.seen_by(player)
        return follow_states(stored(self), view.viewer, self._head_before(start), timeout)

    def history(self, to: int | None = None) -> ViewerHistory:
        """The steps through `to`, read into memory for moving back and forth among them."""
        (history := History(self._source)).catch_up(self._checked(to))
        return history.seen_by(self.viewer)

    def timeline_from(self, start: int) -> Iterator[tuple[Step, State]]:
        """The shared `timeline`, less the steps before `start`."""
        return islice(self.timeline(shared=True), start, None)

    def timeline(self, to: int | None = None, *, shared: bool = False) -> Iterator[tuple[Step, State]]:
        """Each step with the state after it, which never changes, and neither does any part of it.

        With `shared`, the state is one object that changes as the steps go by, which is quicker.
        """
        pairs, keeper = _with_states(self.steps(to), self._source.place), StateCopier()
        return pairs if shared else ((step, keeper.copy_of(state)) for step, state in pairs)

    def seen_by(self, player: str, *, stranger: bool = False) -> Recording:
        """The scene with only what a player may know. With `stranger`, they need no character in it.

        A prepared scene is refused, since no player may know anything of it.
        """
        if is_prepared(self._source):
            raise not_open(self.name, player)
        players = self.players
        spelling = spelling_of(player, players)
        if spelling is None and not stranger:
            raise Malformed("unknown-player", **misspelt(player, players))
        if self.viewer is not None and name_key(self.viewer) != name_key(player):
            raise Malformed("someone-elses-copy", viewer=whose_view(self.viewer), player=player)
        return Recording(PlayerView(self._source, spelling or player), self._roster)

    def public(self) -> Recording:
        """The scene with only what everyone may know. A prepared scene is refused."""
        if is_prepared(stored(self)):
            raise Malformed("not-public", name=self.name)
        return Recording(PlayerView(stored(self), NOBODY), self._roster)

    def export(self) -> Iterator[str]:
        """The lines of a JSON Lines file, each with its line end. A damaged scene gives none."""
        check_whole(self._source)
        return export_lines(self._source)

    def check_chain(self) -> None:
        """The quick part of an audit. Raises `LogError` at the first step whose bytes were changed."""
        self._source.check_chain()

    def audit(self, *, receipts: Iterable[str] = (), todays_rules: bool = False) -> Audit:
        """Check the bytes, the dice and the rules: those that the scene recorded, or the newest."""
        from .audit import audit

        return audit(
            self._source,
            [Receipt.parse(text) for text in receipts],
            todays_rules=todays_rules,
            sources=self._sources,
        )

    def preview(self, command: str | Command | Mapping[str, Any], /, **fields: Any) -> WhatIf:
        """What a `correct` or a `void` would change, and the steps in its way. It needs no reason yet."""
        from .storage.running_on import preview

        if self.viewer is not None:
            raise Refused("players-copy", viewer=whose_view(self.viewer))
        written = command.recorded() if isinstance(command, Command) else command
        table = {"do": written} if isinstance(written, str) else written
        return preview(self.replay(), {**table, **fields}, self._sources)

    def whatif(
        self,
        *,
        step: int | None = None,
        set: Mapping[str, Any] | None = None,
        unset: Sequence[str] = (),
        without: Iterable[int] = (),
        rules: Game | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> WhatIf:
        """The scene decided again with the same faces, and how it differs. Nothing is stored.

        `rules` is as for `Campaign.start`, in its newest version. With no argument, it tries those installed.
        """
        from .corrections.whatif import whatif

        return whatif(self.replay(), step, set, unset, without, rules, options)

    def fork(self, at: int | None = None, *, dice: Iterable[int] | ScriptedDice = ()) -> Scene:
        """A copy in memory of the steps through `at`, to play on. Its rolls take their faces from `dice`."""
        with (database := Database(None, create=True)):
            stream = streams.copy(self._source, Log(database), self._checked(at))
        script = dice if isinstance(dice, ScriptedDice) else ScriptedDice(dice)
        return Scene(GameSession(Log(database), lambda one: StepWriter(one, KeyRing(None), script)), stream)

    def _head_before(self, step: int | None) -> Head:
        if step is None:
            return self._source.head()
        if step and step != self.last_step + 1:
            self._checked(step)
        return self._source.head_before(step)

    def _checked(self, step: int | None) -> int | None:
        if step is not None:
            check_step(step, self.last_step)
        return step


class Remembered(Recording):
    """A view whose latest states come from a session's memory, and so cost the same however long it is.

    `seen` is the same viewer's history. Hold the session's lock while you use this.
    """

    def __init__(self, view: Recording, seen: ViewerHistory) -> None:
        super().__init__(view._source, view._roster)
        self._seen = seen

    @property
    def state(self) -> State:
        return self._seen.state()

    def timeline_from(self, start: int) -> Iterator[tuple[Step, State]]:
        last = self._seen.history.last
        return (self._seen.at(number, last) for number in range(start, last + 1))


class Scene(Recording):
    """A scene of a campaign. Get one from `Campaign.start` or `Campaign.scene`."""

    def __init__(self, session: GameSession, stream: Stream) -> None:
        super().__init__(stream, session.rosters[stream.number])
        self._session, self._writer = session, session.new_writer(stream)
        self._sources = self._writer.sources
        self._kept_history: History | None = None

    @property
    def state(self) -> State:
        """The state now. It is one object, which later steps change; `replay` gives one to keep."""
        return self._writer.state(whole=True)

    @property
    def prepared(self) -> bool:
        """True until `Campaign.go_live` has shown a prepared scene to the players."""
        return is_prepared(self._writer.stream)

    @property
    def shared(self) -> bool:
        """True while `Campaign.share` has the scene open to every player."""
        return Staging(self._session.log).is_shared(self._writer.stream)

    @property
    def current(self) -> State:
        """The state now, loaded in constant time. Unlike `state`, it may omit past rolls and challenges."""
        return self._writer.state(whole=False)

    def do(
        self,
        command: str | Command | Mapping[str, Any],
        /,
        *,
        request: str | None = None,
        nonce: str | None = None,
        seen: str | None = None,
        sender: str | None = None,
        **fields: Any,
    ) -> Step:
        """Take one step. It is on disk when this returns; otherwise `Refused` is raised and nothing changed.

        A repeated `request` id returns its first step and rolls nothing. `seen` is the receipt of what the
        sender takes for the latest step; with a fresh `nonce` beside it, the step's dice are witnessed.
        `sender` is recorded as the player who asked. A string may be a whole typed line, whose names are
        looked up in what the sender may see. A `join` may take its sheet `from` a file, if it has no sender.
        """
        with self._session.lock:  # No other thread changes a state while a line is read in it.
            if isinstance(command, str) and command not in COMMANDS:
                from .lines.line import parse_line  # A replay does not pay for it.

                if sender is None:
                    command = parse_line(command, self.rule_set, self.current, lambda: self.state)
                else:
                    (history := self._history()).catch_up()
                    command = parse_line(command, self.rule_set, history.seen_by(str(sender)).state())
            if sender is None and not isinstance(command, Command):
                table = {**fields, "do": command} if isinstance(command, str) else {**command, **fields}
                command, fields = SheetFiles(self._session.folder).whole_step(table, self.rule_set), {}
            return self._writer.do(self._writer.read(command, fields), request, nonce, seen, sender)

    def do_as(
        self,
        player: str,
        command: str | list[str] | Command | Mapping[str, Any],
        /,
        *,
        request: str | None = None,
        nonce: str | None = None,
        seen: str | None = None,
        typed_dice: bool = False,
    ) -> Step:
        """Take a step with only a player's rights. The step, or the refusal, is their view of it.

        A string is a typed line, and a list holds the words that a shell has made of one. The player may
        type in faces only with `typed_dice`.
        """
        from .moves.permissions import Role  # A replay does not pay for these.
        from .session.acting import SentMove, act

        role = Role(self.seen_by(player).viewer, typed_dice)
        line = command if isinstance(command, str | list) else None
        written = dict(command) if isinstance(command, Mapping) else command
        return act(self._history(), self._writer, role, SentMove(written, line, request, nonce, seen))

    def _history(self) -> History:
        """The history that the campaign's viewers share. It stays in memory for as long as this does."""
        self._kept_history = self._kept_history or self._session.history(self._writer.stream)
        return self._kept_history


def _with_states(steps: Iterable[Step], place: str) -> Iterator[tuple[Step, State]]:
    state = None
    for step in steps:
        yield step, (state := fold(step.events, state, place=place))


def _opened(path: Path, name: str | None) -> Stream:
    """A campaign file's scene, on a connection of its own that lasts for as long as the scene is kept."""
    database = Database(path, create=False)
    try:
        weakref.finalize(stream := Staging(Log(database)).find(name), database.close)
    except BaseException:
        database.close()
        raise
    return stream


def stored(recording: Recording) -> Source:
    """Where a scene is kept, behind any player's view of it."""
    source = source_of(recording)
    while isinstance(source, PlayerView):
        source = source.whole
    return source


def source_of(recording: Recording) -> Source:
    """The storage behind a recording, for the rest of scenelog. It is no part of the public API."""
    return recording._source  # pyright: ignore[reportPrivateUsage]
