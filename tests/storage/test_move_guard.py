"""No writer confirms a step that the file at its path will not hold."""

import os
import shutil
import subprocess
import sys

import pytest

from scenelog.events.store import database, move_guard
from scenelog.scenes import Campaign, LogError
from support import SCENELOG, cli, start

pytestmark = pytest.mark.posix

MISHAPS = {
    "renamed": lambda log, backup: log.rename(log.with_name("renamed.db")),
    "deleted": lambda log, backup: log.unlink(),
    "replaced": lambda log, backup: backup.replace(log),
    "copied over": lambda log, backup: shutil.copyfile(backup, log),
    "emptied": lambda log, backup: log.write_bytes(b""),
    "folder renamed": lambda log, backup: log.parent.rename(f"{log.parent}-moved"),
}


@pytest.fixture(params=["at a table's pace", "in a burst"])
def pace(request, monkeypatch):
    monkeypatch.setattr(database, "_BURST", 60 if request.param == "in a burst" else 0)
    return request.param


@pytest.fixture
def backup(log):
    """Older than the campaign by more than a write-ahead log can make up for."""
    with Campaign(log) as campaign:
        campaign.backup(log.with_name("friday.db"))
        scene = campaign.scene()
        for _ in range(10):
            scene.do("note", text="x" * 5000)
    return log.with_name("friday.db")


def holds(log, receipt):
    with Campaign(log, create=False) as campaign:
        return campaign.scene("test").audit(receipts=[receipt]).ok


@pytest.mark.parametrize("mishap", MISHAPS)
def test_no_writer_goes_on_in_a_file_that_is_gone(log, backup, mishap, pace):
    with Campaign(log) as campaign:
        scene = campaign.scene()
        for _ in range(3):
            scene.do("note", text="Before", request="before")
            scene.do("note", text="Before")
        MISHAPS[mishap](log, backup)
        for write in (
            lambda: scene.do("note", text="After"),
            lambda: scene.do("note", text="Before", request="before"),
            lambda: start(campaign=campaign),
            lambda: campaign.adopt(start()),
        ):
            with pytest.raises(LogError, match="moved, deleted or replaced"):
                write()


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_batch_is_refused_if_the_file_goes_meanwhile(log, backup, mishap):
    with Campaign(log) as campaign, pytest.raises(LogError, match="moved"), campaign.batch():
        campaign.scene().do("note", text="During")
        MISHAPS[mishap](log, backup)


def test_a_step_is_not_confirmed_if_the_file_goes_as_it_commits(log, monkeypatch):
    with Campaign(log) as campaign:
        scene, run = campaign.scene(), database.Database.run

        def renaming(self, sql, *rest, **more):
            if sql == "COMMIT":
                MISHAPS["renamed"](log, None)
            return run(self, sql, *rest, **more)

        monkeypatch.setattr(database.Database, "run", renaming)
        with pytest.raises(LogError, match="moved"):
            scene.do("note", text="x")


@pytest.fixture
def long_burst(monkeypatch):
    """Every step is part of a burst, in which an unchanged folder is trusted for as long as a test takes."""
    monkeypatch.setattr(database, "_BURST", float("inf"))
    monkeypatch.setattr(move_guard, "_SHORTCUT_SECONDS", 600)


def warmed_up(campaign, folder, changed_at=1):
    """The scene, after enough steps for the guard to have seen its folder with this time of last change."""
    scene = campaign.scene()
    scene.do("note", text="First")
    os.utime(folder, (changed_at, changed_at))
    for _ in range(3):
        scene.do("note", text="Before")
    return scene


def test_a_burst_leaves_the_times_of_its_write_ahead_log_unread(log, long_burst, monkeypatch):
    with Campaign(log) as campaign:
        scene, seen, stat = warmed_up(campaign, log.parent), [], move_guard._stat
        monkeypatch.setattr(move_guard, "_stat", lambda path: seen.append(path) or stat(path))
        scene.do("note", text="x")
        assert set(seen) == {str(log), str(log.parent)}


@pytest.mark.parametrize("mishap", ["deleted", "replaced"])
@pytest.mark.parametrize("place", ["a plain folder", "a folder whose time stands still", "behind a link"])
def test_a_burst_notices_that_its_write_ahead_log_is_gone(log, long_burst, mishap, place, tmp_path_factory):
    path, wal, other = log, log.with_name("game.db-wal"), log.with_name("other")
    other.touch()
    if place == "behind a link":
        (path := tmp_path_factory.mktemp("links") / "game.db").symlink_to(log)
    changed_at = 2**32 if "still" in place else 1
    with Campaign(path) as campaign:
        scene = warmed_up(campaign, path.parent, changed_at)
        MISHAPS[mishap](wal, other)
        if "still" in place:
            os.utime(path.parent, (changed_at, changed_at))
        with pytest.raises(LogError, match="moved"):
            scene.do("note", text="After")


def test_a_burst_does_not_confirm_a_step_if_the_file_goes_as_it_commits(log, long_burst):
    with Campaign(log) as campaign:
        scene = warmed_up(campaign, log.parent)
        campaign._database._sqlite.set_trace_callback(lambda sql: sql == "COMMIT" and log.unlink())
        with pytest.raises(LogError, match="moved"):
            scene.do("note", text="x")


def test_a_renamed_file_has_every_confirmed_step(log, pace):
    with Campaign(log) as campaign:
        receipts = [campaign.scene().do("roll", dice="d6").receipt for _ in range(3)]
        renamed = MISHAPS["renamed"](log, None)
    assert holds(renamed, receipts[-1])


def test_at_a_tables_pace_the_file_alone_is_the_campaign(log, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BURST", 0)
    with Campaign(log) as campaign:
        receipts = [campaign.scene().do("roll", dice="d6").receipt for _ in range(3)]
        assert holds(shutil.copyfile(log, tmp_path / "alone.db"), receipts[-1])


def test_a_file_that_was_put_in_its_place_takes_nothing_from_the_old_log(log, backup, pace):
    before = backup.read_bytes()
    with Campaign(log) as campaign:
        for _ in range(3):
            campaign.scene().do("roll", dice="d6")
        backup.replace(log)
    assert (cli("audit", log).exit_code, log.read_bytes()) == (0, before)


def test_play_goes_on_once_the_file_is_back(log, pace):
    with Campaign(log) as campaign:
        scene = campaign.scene()
        scene.do("note", text="Before")
        renamed = MISHAPS["renamed"](log, None)
        with pytest.raises(LogError, match="moved"):
            scene.do("note", text="Away")
        renamed.rename(log)
        step = campaign.scene().do("roll", dice="d6")
    assert (step.number, holds(log, step.receipt)) == (3, True)


@pytest.mark.parametrize("harmless", ["touched", "log deleted", "locks dropped", "folder left"])
def test_what_leaves_the_campaign_in_place_loses_nothing(log, harmless, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(database, "_BURST", 0)
    monkeypatch.chdir(log.parent)
    with Campaign(log.name) as campaign:
        campaign.scene().do("roll", dice="d6")
        if harmless == "touched":
            log.touch()
        elif harmless == "log deleted":
            log.with_name("game.db-wal").unlink()
        elif harmless == "locks dropped":
            log.read_bytes()  # The next program then takes itself for the last, and removes the log.
            subprocess.run([*SCENELOG, "list", log], check=True, capture_output=True)
        else:
            monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
        receipt = campaign.scene().do("roll", dice="d6").receipt
        audit = subprocess.run([*SCENELOG, "audit", log, "--receipt", receipt], capture_output=True)
        assert audit.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc/locks")
def test_looking_at_an_open_campaign_keeps_its_locks(log):
    def locks():
        with open("/proc/locks") as table:  # noqa: PTH123
            return sum(f":{log.stat().st_ino} " in line and f" {os.getpid()} " in line for line in table)

    with Campaign(log) as campaign:
        campaign.scene().do("roll", dice="d6")
        assert (cli("replay", log).exit_code, locks()) == (0, 1)
        for words in (["run"], ["import", "--log", log], ["export", log, "-o"], ["replay", log, "--html"]):
            assert (words, cli(*words, log).exit_code, locks()) == (words, 2, 1)
