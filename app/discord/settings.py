"""What the bot keeps in `LOG.discord`: who is seated, which channels are bound, and what each is owed.

The file is a SQLite database, so that each change is whole or absent, and only one bot can hold it.
"""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import DecodeError, Struct, json

from ...events import side_file
from ...text import name_key
from .errors import BotError


class Button(Struct, frozen=True):
    label: str
    id: str
    primary: bool = False


class Post(Struct, frozen=True, omit_defaults=True):
    """One message for a channel."""

    text: str
    footer: str = ""
    """The steps that the post completes, and the receipt of the last."""
    pings: tuple[int, ...] = ()
    buttons: tuple[Button, ...] = ()
    is_board: bool = False


class Binding(Struct):
    """A channel's scene, and how far the channel has been told of it."""

    scene: str
    language: str
    last_message: int
    """The id of the bot's latest message there, or of the command that bound the channel."""
    told: str | None = None
    """The receipt of the latest step that has gone into the outbox."""
    called: tuple[str, ...] = ()
    """The characters whom the table waits for, and whose players have been mentioned for it."""
    limit: int | None = None
    """The seconds for which a reaction may wait."""
    deadline: int | None = None
    """When the reaction that now waits is passed up, in seconds since 1970."""
    needs_board: bool = True
    outbox: list[Post] = []
    """The posts that are not yet known to have arrived. They are stored before they are sent."""
    board: list[int] = []
    old_boards: list[int] = []
    """The messages to delete once the outbox is empty."""


class Settings(Struct):
    seats: dict[int, str] = {}
    """The player that each member is, by the member's id."""
    channels: dict[int, Binding] = {}

    def member_of(self, player: str | None) -> int | None:
        seated = (member for member, name in self.seats.items() if name_key(name) == name_key(player or ""))
        return next(seated, None)


class SettingsFile:
    """One server's `settings`. Those of any other server are left as they are, and unused."""

    def __init__(self, connection: sqlite3.Connection, place: Path, server: int) -> None:
        self._connection, self._place, self._server = connection, place, str(server)
        connection.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
            "CREATE TABLE IF NOT EXISTS servers (id TEXT PRIMARY KEY, settings BLOB NOT NULL); COMMIT"
        )
        stored = connection.execute("SELECT settings FROM servers WHERE id = ?", [self._server]).fetchone()
        self.settings = Settings() if stored is None else json.decode(stored[0], type=Settings)

    def save(self) -> None:
        row = self._server, json.encode(self.settings)
        with _reporting(self._place):
            self._connection.execute("INSERT OR REPLACE INTO servers VALUES (?, ?)", row)


@contextmanager
def settings_beside(log: Path, server: int) -> Generator[SettingsFile]:
    """Hold a campaign's settings for the length of the block. A second bot is refused."""
    place = side_file(log, ".discord")
    with _reporting(place):
        connection = sqlite3.connect(place, timeout=0, isolation_level=None)
    with closing(connection):
        with _reporting(place):
            file = SettingsFile(connection, place, server)
        yield file


@contextmanager
def _reporting(place: Path) -> Generator[None]:
    try:
        yield
    except (sqlite3.Error, DecodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise BotError("already-running", place=place) from None
        raise BotError("bad-settings", place=place, cause=str(error)) from None
