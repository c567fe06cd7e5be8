"""No checkpoint falls into the window of SQLite's WAL-reset bug, and the write-ahead log stays short."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest

from scenelog.events.store import database, move_guard
from scenelog.scenes import Campaign

RACE = """
import _sqlite3, ctypes, os, sqlite3, sys
from scenelog.events.store import database
from scenelog.scenes import Campaign

path, when, mode = sys.argv[1:]
database._BURST = 0 if when == "after a step" else 60
campaign, other = Campaign(path), sqlite3.connect(path, isolation_level=None, timeout=0)
campaign.scene().do("note", text="First")
other.executescript("CREATE TABLE early (x); CREATE TABLE raced (x); CREATE TABLE late (x)")
campaign.scene().do("note", text="Second")
ours, stage = campaign._database._sqlite, "waiting"

def before_a_statement(sql):
    global stage
    if stage == "waiting" and f"wal_checkpoint({mode}" in sql:
        other.execute("INSERT INTO early VALUES (zeroblob(100000))")
        other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        other.execute("BEGIN IMMEDIATE")
        stage = "armed"

# A checkpoint unmaps the file just after it has read the log's header. That is the window.
Unmap = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)

@Unmap
def unmap(address, size):
    global stage
    if stage == "armed":
        stage = "raced"
        other.execute("INSERT INTO raced VALUES ('confirmed')")
        other.execute("COMMIT")
    return Unmap(("munmap", ctypes.CDLL(None)))(address, size)

class Vfs(ctypes.Structure):
    _fields_ = [
        ("numbers", ctypes.c_int * 3),
        ("earlier_members", ctypes.c_void_p * 16),
        ("set_system_call", ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_char_p, Unmap)),
    ]

find = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_vfs_find
find.restype = ctypes.POINTER(Vfs)
assert find(None).contents.set_system_call(find(None), b"munmap", unmap) == 0
ours.execute("PRAGMA mmap_size = 10000000")
ours.execute("SELECT * FROM events").fetchall()
ours.set_trace_callback(before_a_statement)
campaign.scene().do("note", text="Third")
if when == "on closing":
    campaign.close()
other.execute("INSERT INTO late VALUES ('confirmed')")
other.execute("INSERT INTO early VALUES (zeroblob(1000000))")
other.close()
campaign.close()
print(stage, flush=True)
os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="replaces a system call inside SQLite")
@pytest.mark.parametrize("when", ["after a step", "on closing"])
@pytest.mark.parametrize("mode", ["PASSIVE", "TRUNCATE"])
def test_no_commit_is_lost_when_another_writer_races_a_checkpoint(game, when, mode):
    done = subprocess.run([sys.executable, "-c", RACE, game, when, mode], capture_output=True, text=True)
    if "undefined symbol" in done.stderr:
        pytest.skip("this Python does not export SQLite's functions")
    assert (done.stdout, done.stderr) == ("raced\n", "")
    with closing(sqlite3.connect(game)) as connection:
        assert connection.execute("SELECT * FROM raced, late").fetchall() == [("confirmed", "confirmed")]
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_sqlite_runs_no_checkpoint_of_its_own_after_a_commit(game):
    with Campaign(game) as campaign:
        assert campaign._database.run("PRAGMA wal_autocheckpoint") == [(0,)]


def test_a_long_burst_reuses_its_log_and_seldom_checkpoints(game, monkeypatch):
    monkeypatch.setattr(database, "_BURST", 60)
    ticks = count(step=move_guard._SHORTCUT_SECONDS * 0.6)
    monkeypatch.setattr(move_guard, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    statements, sizes = [], []
    with Campaign(game) as campaign:
        campaign._database._sqlite.set_trace_callback(lambda sql: statements.append(sql[:30]))
        with campaign.batch():
            campaign._database.run("CREATE TABLE filler (bytes)")
        statements.clear()
        for _ in range(100):
            with campaign.batch():
                campaign._database.run("INSERT INTO filler VALUES (zeroblob(400000))")
            sizes.append(game.with_name("game.db-wal").stat().st_size)
        assert sum("wal_checkpoint" in sql for sql in statements) in (4, 5)
    assert max(sizes) < 9_400_000
