"""Backing up, restoring, and what a damaged campaign may be copied to."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from scenelog.scenes import Campaign, LogError
from support import cli, play, start

CRASH = """
import os, sys
from scenelog.events.store import database
from scenelog.scenes import Campaign
database._BURST = 60  # Only a burst leaves its steps in the write-ahead log, and a busy machine may pause.
scene = Campaign(sys.argv[1]).scene()
for _ in range(20):
    scene.do("roll", dice="d6")
os._exit(9)
"""


@pytest.fixture
def backup(log):
    assert cli("backup", log, log.with_name("friday.db")).exit_code == 0
    return log.with_name("friday.db")


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def steps(log):
    with Campaign(log, create=False) as campaign:
        assert campaign.scene().audit().ok
        return campaign.scene().last_step


def test_a_backup_taken_during_play_has_every_confirmed_step(log, tmp_path):
    with Campaign(log) as playing:
        receipt = playing.scene().do("roll", dice="d6").receipt
        assert cli("backup", log, tmp_path / "copy.db").exit_code == 0
    assert cli("audit", tmp_path / "copy.db", "--receipt", receipt).exit_code == 0


@pytest.mark.parametrize("left", ["copy.db", "copy.db.keys", "copy.db-wal"])
def test_a_backup_overwrites_nothing(log, tmp_path, left):
    (tmp_path / left).write_text("mine")
    before = files(tmp_path)
    assert (cli("backup", log, tmp_path / "copy.db").exit_code, files(tmp_path)) == (2, before)


def test_a_backup_inside_a_batch_is_refused(log, tmp_path):
    with Campaign(log) as campaign, campaign.batch(), pytest.raises(LogError, match="batch is still open"):
        campaign.backup(tmp_path / "copy.db")


@pytest.mark.parametrize("fate", ["crashed", "deleted", "wrecked", "copied over"])
def test_a_restore_after_a_crash_gives_the_backup_and_plays_on(log, backup, fate):
    subprocess.run([sys.executable, "-c", CRASH, log])
    assert log.with_name("game.db-wal").stat().st_size
    if fate == "deleted":
        log.unlink()
        log.with_name("game.db.keys").unlink()
    elif fate != "crashed":
        log.write_bytes(b"\xa5" * 20_000 if fate == "wrecked" else backup.read_bytes())
    result = cli("restore", backup, log)
    assert (result.exit_code, "rekey" in result.stdout) == (0, True)
    assert cli("export", log).stdout == cli("export", backup).stdout
    assert (cli("do", log, "roll dice=d6").exit_code, steps(log)) == (0, 2)


def test_what_a_restore_replaces_is_kept_with_its_keys(log, backup):
    subprocess.run([sys.executable, "-c", CRASH, log])
    first, second = (Campaign.restore(backup, log) for _ in range(2))
    assert cli("do", first, "roll dice=d6").exit_code == 0
    assert [steps(one) for one in (first, second, log)] == [22, 1, 1]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("in use", "has this campaign open"),
        ("damaged backup", "chain breaks"),
        ("empty backup", "holds no scene"),
        ("same file", "the backup itself"),
        ("other file", "neither"),
    ],
)
def test_a_refused_restore_changes_nothing(log, backup, tmp_path, fault, cause):
    target = {"same file": backup, "other file": tmp_path / "diary.txt"}.get(fault, log)
    (tmp_path / "diary.txt").write_text("Dear diary, " * 100)
    if fault.endswith("backup"):
        backup.write_bytes(backup.read_bytes().replace(b"Climb", b"Climp") if fault[0] == "d" else b"")
    before = files(tmp_path)
    with Campaign(log if fault == "in use" else None):
        result = cli("restore", backup, target)
    assert (result.exit_code > 0, cause in result.stderr, files(tmp_path)) == (True, True, before)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE events SET body = replace(body, 'Climb', 'Climp')",
        "UPDATE events SET sealed = replace(sealed, 'psst', 'pssd')",
        "UPDATE events SET sealed = NULL",
        "UPDATE events SET step = 7 WHERE step = 1",
        "DELETE FROM events WHERE step = 1",
        "DELETE FROM events",
    ],
)
def test_a_damaged_scene_is_neither_exported_nor_backed_up_in_silence(log, tmp_path, damage):
    cli("do", log, "note text=psst secret")
    with closing(sqlite3.connect(log)) as connection:
        connection.executescript(f"DROP TRIGGER events_never_change; DROP TRIGGER events_never_go; {damage}")
    with Campaign(log) as campaign:
        start(campaign=campaign, title="Later")
    before = files(tmp_path)
    for result in (cli("export", log, "--scene", "test"), cli("backup", log, tmp_path / "copy.db")):
        assert (result.exit_code > 0, result.stdout, str(log) in result.stderr) == (True, "", True)
    assert (files(tmp_path), "--unchecked" in result.stderr) == (before, True)
    assert cli("backup", log, tmp_path / "copy.db", "--unchecked").exit_code == 0
    assert cli("export", tmp_path / "copy.db").stdout == cli("export", log).stdout != ""


@pytest.mark.parametrize("harm", ["zeros", "cut", "the page before"])
def test_whatever_page_is_damaged_a_copy_is_whole_or_refused(log, tmp_path, harm):
    with Campaign(log) as campaign, campaign.batch():
        play(campaign.scene(), *["roll dice=d6"] * 70)
    whole, export, refusals = log.read_bytes(), cli("export", log).stdout, 0
    for at in range(4096, len(whole), 4096):
        page = bytes(4096) if harm == "zeros" else whole[at - 4096 : at]
        log.write_bytes(whole[:at] if harm == "cut" else whole[:at] + page + whole[at + 4096 :])
        result, copy = cli("export", log), tmp_path / f"{at}.db"
        assert result.stdout == ("" if result.exit_code else export)
        refusals += cli("backup", log, copy).exit_code > 0
        assert not copy.exists() or cli("export", copy).stdout == export
    assert refusals > 5
