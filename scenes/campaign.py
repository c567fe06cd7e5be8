"""A campaign: one file of scenes, with its keys beside it."""

from collections.abc import Generator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..events import Joined, Offstage, ReactionDeclared, SceneStarted
from ..events.errors import LogError
from ..events.store.connection import application_id_of
from ..events.store.database import Database
from ..events.store.log import Log
from ..events.store.schema import APPLICATION_ID
from ..events.store.source import Source
from .commands import Ability, Reaction, Sheet
from .commands.record import Setup
from .dice import algorithm
from .dice.sources import ScriptedDice
from .games import Game, find_game, setup_with_game
from .refusals import Refused
from .rules.decide import opening_commands
from .rules.engine.reading import stored_options
from .scene import Recording, Scene, source_of
from .session.viewers import GameSession
from .sheet_files import SheetFiles
from .steps import now
from .storage import backups, streams
from .storage.carry_sources import CarrySources
from .storage.keys import KeyRing, MasterKey
from .storage.staging import Staging, serving
from .storage.step_writer import Envelope, StepWriter


class Campaign:
    """The scenes in the file at `path`, or in memory without one. Threads may share it and its scenes.

    Without `reads_files`, no setup or step can name a file of this computer. A server opens it so.
    """

    def __init__(
        self, path: str | PathLike[str] | None = None, *, create: bool = True, reads_files: bool = True
    ) -> None:
        self._path = None if path is None else Path(path)
        self._database = Database(self._path, create=create)
        self._log, self._keys = Log(self._database), KeyRing(self._path)
        self._session = GameSession(self._log, partial(StepWriter, keys=self._keys))
        self._session.folder = Path() if reads_files else None

    @staticmethod
    def is_at(path: str | PathLike[str]) -> bool:
        """True if a file is a campaign. Unlike reading its bytes, asking is safe while it is open."""
        return application_id_of(Path(path)) == APPLICATION_ID

    @staticmethod
    def served(path: str | PathLike[str]) -> AbstractContextManager[None]:
        """Mark the campaign at `path`, which need not exist yet, as being shown to its players."""
        return serving(Path(path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def check_in_place(self) -> None:
        """Raise `LogError` if the file was moved, deleted or replaced. Every write checks this by itself."""
        self._database.check_in_place()

    def start(
        self,
        *,
        title: str,
        rules: Game,
        cast: Mapping[str, Sheet | Mapping[str, Any]] | None = None,
        reactions: Mapping[str, Reaction | Mapping[str, Any]] | None = None,
        abilities: Mapping[str, Ability | Mapping[str, Any]] | None = None,
        conditions: Mapping[str, Mapping[str, Any]] | None = None,
        options: Mapping[str, Any] | None = None,
        seed: str | int | None = None,
        request: str | None = None,
        prepared: bool | None = None,
    ) -> Scene:
        """Start a scene. A `seed` makes its dice repeat, and lets anyone who guesses it foresee them.

        `rules` is a game's name, the path of a game file, or the table that such a file holds. A sheet of
        the `cast` may come `from` a file.
        A repeated `request` id returns the scene that it started. No player sees a `prepared` scene until
        `go_live`. Unless told, a scene is prepared if another is on a table that is being served.
        """
        written = {"title": title, "rules": rules, "cast": cast, "reactions": reactions, "options": options}
        written |= {"abilities": abilities, "conditions": conditions}
        written, found = setup_with_game(written, self._session.folder)
        setup = Setup.read(
            SheetFiles(self._session.folder).whole_setup(written, found), Refused.words("a-scene")
        )
        if request is not None:
            with Campaign() as drafts:
                return self.adopt(drafts.start(**dict(setup), seed=seed), request=request, prepared=prepared)
        rule_set = found or find_game(setup.rules, None)
        master = MasterKey.fresh() if seed is None else MasterKey.seeded(seed)
        started = SceneStarted(
            master.uid,
            now(),
            setup.title,
            rule_set.name,
            rule_set.version,
            stored_options(rule_set, setup.options or {}),
            algorithm.CURRENT,
            master.commitment(0),
            seeded=seed is not None,
            common_version=rule_set.common_version,
            game=rule_set.source,
        )
        with self._database:
            prepared = self.stage.is_busy if prepared is None else prepared
            stream = self._log.add(streams.scene_name(setup.title), master.uid, setup.title)
            if prepared:
                self.stage.hold_back(stream.name)
            scene = Scene(self._session, stream)
            scene._writer.open(started, master, opening_commands(setup, rule_set))  # pyright: ignore[reportPrivateUsage]
            self._keys.add(master)
        return scene

    def go_live(self, name: str) -> Scene:
        """Put a scene on the table. A prepared one is made anew, so use the `Scene` that this returns."""
        from .storage.preparing import rebuilt  # Taking a step does not need it.

        with self._database:
            stream = self.stage.find(name)
            if stream.retired:
                raise Refused("scene-retired", scene=stream.name)
            if self.stage.is_unseen(stream):
                stream = rebuilt(stream, self._keys)
            self.stage.put_on_table(stream)
        return Scene(self._session, stream)

    def share(self, name: str, *, shared: bool = True) -> Scene:
        """Open a scene to the players who had no character in it, or take that back. It reveals nothing."""
        with self._database:
            self.stage.share(stream := self.stage.find(name), shared)
        return Scene(self._session, stream)

    def draft(self, *, dice: ScriptedDice | None = None, follows: str | None = None) -> "Campaign":
        """An empty campaign in memory whose scenes `carry` from this one. `adopt` those worth keeping.

        With `follows`, they carry from that scene by default, even if it is only prepared.
        """
        draft, sources = Campaign(), CarrySources(self._log, follows=follows)
        draft._session.folder = self._session.folder
        draft._session.new_writer = partial(StepWriter, keys=draft._keys, script=dice, sources=sources)
        return draft

    @property
    def stage(self) -> Staging:
        """Which scene is on the table that `scenelog serve` shows."""
        return Staging(self._log)

    @property
    def session(self) -> GameSession:
        """What is kept in memory for everyone who acts in the campaign's scenes or watches them."""
        return self._session

    def scenes(self) -> list[Scene]:
        """Every scene that is not retired, oldest first."""
        return [Scene(self._session, stream) for stream in self.stage.open_to(None)]

    def scene(self, name: str | None = None) -> Scene:
        """The scene with this name or title, or else the one on the table."""
        return Scene(self._session, self.stage.find(name))

    def views(self, player: str) -> list[Recording]:
        """The scenes that a player may open, oldest first, each with only what they may know."""
        scenes = (Scene(self._session, stream) for stream in self.stage.open_to(player))
        return [scene.seen_by(player, stranger=True) for scene in scenes]

    def public_views(self) -> list[Recording]:
        """The scenes that have been on the table, oldest first, each with only what everyone may know."""
        return [scene.public() for scene in self.scenes() if not scene.prepared]

    def view(self, player: str, name: str | None = None) -> Recording:
        """What a player may know of the scene with this name or title, or else of the one on the table."""
        return Scene(self._session, self.stage.find(name, player)).seen_by(player, stranger=True)

    @contextmanager
    def batch(self) -> Generator[None]:
        """Store everything inside the block together or not at all, with one wait for the disk.

        The steps are not safe until the block ends, so show no dice before then.
        """
        with self._database:
            yield

    def adopt(
        self, recording: Recording, *, request: str | None = None, prepared: bool | None = None
    ) -> Scene:
        """Store a copy of a scene from elsewhere, byte for byte. Another campaign's scene brings its keys.

        A repeated `request` id returns the scene that it stored. `prepared` is as for `start`.
        """
        source = source_of(recording)
        request = Envelope.read({"request": request}, Refused.words("a-request")).request
        with self._database:
            if request is not None and (first := self._log.requested(request)):
                if _setup_of(first) != _setup_of(source):
                    raise Refused(LogError.words("request-reused", request=request, scene=first.name))
                successors = (one for one in self._log.with_uid(first.uid) if one.number > first.number)
                return Scene(self._session, next(successors, first) if first.retired else first)
            prepared = self.stage.is_busy if prepared is None else prepared
            stream = streams.copy(source, self._log, request=request)
            if prepared:  # What cannot be played on has no preparation to hide, and only stays off the table.
                playable = source.viewer is None and streams.start_of(source).algorithm is not None
                self.stage.hold_back(stream.name, "unseen" if playable else "aside")
            if isinstance(recording, Scene):
                recording._writer.hand_over(stream, self._keys)  # pyright: ignore[reportPrivateUsage]
        return Scene(self._session, stream)

    def backup(self, path: str | PathLike[str], *, check: bool = True) -> Path | None:
        """Copy the campaign and its keys to new files, unless it is damaged. Says where the keys went.

        Others may play meanwhile.
        """
        return backups.back_up(self._database, self._keys, Path(path), check=check)

    @staticmethod
    def restore(backup: str | PathLike[str], path: str | PathLike[str], *, check: bool = True) -> Path | None:
        """Put a backup and its keys at `path`, which nobody may have open. Says where the old file went."""
        return backups.restore(Path(backup), Path(path), check=check)


def _setup_of(source: Source) -> object:
    """What was asked for when a scene began, less all that chance and the clock gave it."""
    started = streams.start_of(source)
    declared = [
        event for event in source.events(0) if isinstance(event, Joined | Offstage | ReactionDeclared)
    ]
    return started.title, started.rules, started.game, started.options, started.seeded, declared


def log_of(campaign: Campaign) -> Log:
    """The storage behind a campaign, for the rest of scenelog. It is no part of the public API."""
    return campaign._log  # pyright: ignore[reportPrivateUsage]
