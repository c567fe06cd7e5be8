"""Who may read a campaign's files, when they are on disk, and what SQLite's errors are called."""

import os
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from scenelog.events.store import connection
from scenelog.scenes import Campaign, LogError
from support import cli, start

pytestmark = pytest.mark.posix


def modes():
    return {file.name: stat.S_IMODE(file.stat().st_mode) for file in Path().iterdir()}


def test_every_new_file_with_secrets_is_its_owners_alone(game):
    Path("link.db").symlink_to("linked.db")
    for line in (
        "backup game.db friday.db",
        "restore friday.db game.db",
        "restore friday.db elsewhere.db",
        "export game.db -o all.jsonl",
        "export game.db --csv -o rolls.csv",
        "recap game.db --secrets -o recap.md",
        "replay game.db --html page.html",
        "import all.jsonl --log imported.db",
        "do link.db start title=Linked rules=d10",
        "find game.db lock",
    ):
        assert cli(*line.split()).exit_code == 0
    with Campaign(game) as campaign:
        campaign.scene().do("rekey", reason="restored")
        assert {"game.db-wal", "game.db-shm", "game.db.replaced-1", "linked.db"} < modes().keys()
        assert modes() == dict.fromkeys(modes(), 0o600)


def test_a_file_that_the_user_has_keeps_its_mode(game):
    cli("backup", game, "friday.db")
    names = ("game.db", "game.db.keys", "all.jsonl", "page.html", "blank.db")
    for name in names:
        Path(name).touch()
        Path(name).chmod(0o660)
    for line in (
        "do game.db start title=Next rules=d10",
        "do blank.db start title=First rules=d10",
        "export game.db -o all.jsonl",
        "replay game.db --html page.html",
        "restore friday.db game.db",
    ):
        assert cli(*line.split()).exit_code == 0
    assert {modes()[name] for name in (*names, "game.db.replaced-1")} == {0o660}


def test_every_connection_to_a_campaign_asks_for_a_full_sync(game, monkeypatch):
    asked, connect = [], sqlite3.connect

    class Watched(sqlite3.Connection):
        def close(self):
            asked.append(self.execute("PRAGMA fullfsync").fetchone())
            super().close()

    monkeypatch.setattr(sqlite3, "connect", lambda *args, **more: connect(*args, **more, factory=Watched))
    with Campaign(game) as campaign:
        start(campaign=campaign)
        campaign.backup("friday.db")
    Campaign.restore("friday.db", game)
    assert len(asked) > 4 and set(asked) == {(1,)}


@pytest.fixture
def synced(monkeypatch):
    """Imitates macOS, and lists the calls that sync a file, with its inode and size."""
    import fcntl

    calls = []

    def note(how, descriptor):
        calls.append((how, os.fstat(descriptor).st_ino, os.fstat(descriptor).st_size))

    start()  # Whatever is imported on first use must not take this for macOS.
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: note(command, descriptor))
    monkeypatch.setattr(os, "fsync", lambda descriptor: note("fsync", descriptor))
    return calls


def test_on_macos_new_keys_and_their_folder_get_a_full_sync(tmp_path, synced):
    with Campaign(tmp_path / "game.db") as campaign:
        start(campaign=campaign)
    keys = (tmp_path / "game.db.keys").stat()
    assert synced[0] == (51, keys.st_ino, keys.st_size)
    assert [call[:2] for call in synced[1:]] == [(51, tmp_path.stat().st_ino)]


def test_a_file_system_with_no_full_sync_gets_a_plain_one(tmp_path, synced, monkeypatch):
    def unsupported(*_):
        raise OSError("Operation not supported")

    monkeypatch.setattr("fcntl.fcntl", unsupported)
    with Campaign(tmp_path / "game.db") as campaign:
        start(campaign=campaign)
    assert synced[0][:2] == ("fsync", (tmp_path / "game.db.keys").stat().st_ino)


@pytest.mark.parametrize("name", [r"\\server\share\game.db", r"\\?\C:\game.db", r"C:\Íris #1 %41\game.db"])
def test_sqlite_gets_a_windows_path_as_it_is_written(tmp_path, monkeypatch, name):
    """Here a backslash is a letter, so the file's name shows what Windows would be asked to open."""
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(connection._uri(PureWindowsPath(name)), uri=True)) as opened:
        opened.execute("CREATE TABLE things (name)")
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_path_with_two_slashes_and_signs_of_a_uri_opens(tmp_path):
    path = f"/{tmp_path}/Íris?mode=ro#%41.db"
    assert cli("do", path, "start title=First rules=d10").exit_code == 0
    assert (Campaign.is_at(path), cli("audit", path).exit_code) == (True, 0)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("CREATE TRIGGER mine AFTER INSERT ON events BEGIN SELECT zeroblob(2e9); END", "sqlite-failed"),
        ("CREATE TRIGGER mine AFTER INSERT ON events BEGIN SELECT absent(); END", "sqlite-failed"),
        ("DROP TABLE scenes", "damaged"),
        ("UPDATE scenes SET name = CAST(x'ff' AS TEXT) || id", "damaged"),
    ],
)
def test_only_damage_is_called_damage(game, change, code):
    with closing(sqlite3.connect(game, isolation_level=None)) as other:
        other.execute(change)
    with pytest.raises(LogError) as caught, Campaign(game) as campaign:
        campaign.scene().do("rekey", reason="testing")
    assert (caught.value.code, "restore" in str(caught.value)) == (code, code == "damaged")
