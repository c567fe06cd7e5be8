"""No writer confirms a step that the file at its path will not hold."""

import shutil
import subprocess
import sys

import pytest

from scenelog.events.store import database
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
            return sum(f":{log.stat().st_ino} " in line for line in table)

    with Campaign(log) as campaign:
        campaign.scene().do("roll", dice="d6")
        assert (cli("replay", log).exit_code, locks()) == (0, 1)
        for words in (["run"], ["import", "--log", log], ["export", log, "-o"], ["replay", log, "--html"]):
            assert (words, cli(*words, log).exit_code, locks()) == (words, 2, 1)
