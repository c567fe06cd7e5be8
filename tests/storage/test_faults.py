"""Whatever happens to the process or the disk, the log stays whole."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from scenelog.events.store import connection
from scenelog.events.store.log import Stream
from scenelog.events.store.source import EMPTY
from scenelog.scenes import Campaign, LogError
from support import FIXTURES, SCENELOG, cli, play

WRITER = """
import itertools, os, sys
from scenelog.scenes import Campaign
scene = Campaign(sys.argv[1]).scene()
for number in itertools.count():
    request = f"{sys.argv[2]}-{number}"
    step = scene.do("test", who="Ada", nd=5, secret=number % 3 == 0, request=request)
    os.write(1, f"{request} {step.receipt}\\n".encode())
"""


def audited(log):
    with Campaign(log) as campaign:
        audit = campaign.scene().audit()
    assert audit.problems == []
    return audit.steps


def test_racing_writers_killed_at_random_lose_no_confirmed_step(log):
    chance, confirmed = random.Random(8), []
    for wave in range(3):
        commands = ([sys.executable, "-c", WRITER, log, f"w{wave}{number}"] for number in range(3))
        writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
        try:
            confirmed += [writer.stdout.readline() for writer in writers]
        finally:
            for writer in writers:
                time.sleep(chance.uniform(0, 0.08))
                writer.kill()
        for writer in writers:
            with writer:
                confirmed += writer.stdout.readlines()
            assert writer.returncode == (1 if sys.platform == "win32" else -signal.SIGKILL)
    receipts = dict(line.split() for line in confirmed)
    with Campaign(log) as campaign:
        steps = list(campaign.scene().steps())[2:]
    stored = {step.events[0].request: step.receipt for step in steps}
    assert receipts.items() <= stored.items()
    assert len(receipts) <= len(steps) == len(stored) <= len(receipts) + 9
    assert Counter(len(step.events) for step in steps) == {3: len(steps)}
    assert audited(log) == len(steps) + 1


def test_two_open_scenes_see_each_others_steps(log):
    with Campaign(log) as one, Campaign(log) as other:
        scenes = [one.scene(), other.scene()]
        assert [scenes[at % 2].do("roll", dice="d6").number for at in range(4)] == [2, 3, 4, 5]
        assert scenes[0].state == scenes[1].state


def test_an_append_at_an_old_position_is_refused(log):
    with Campaign(log) as campaign, pytest.raises(LogError, match="moved on"):
        campaign._log.latest().append(EMPTY, [(0, "{}", None, None)])


def test_a_failed_batch_stores_nothing_and_the_scene_plays_on(log):
    with Campaign(log) as campaign:
        scene = campaign.scene()
        with pytest.raises(ZeroDivisionError), campaign.batch():
            play(scene, "roll dice=d6", "leave who=Ada")
            raise ZeroDivisionError
        assert play(scene, "test who=Ada nd=5").step == 2
    assert audited(log) == 2


def test_ctrl_c_between_deciding_and_committing(log, monkeypatch):
    def interrupted(*arguments, append=Stream.append):
        append(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Stream, "append", interrupted)
        result = cli("do", log, "roll dice=d6")
    assert (result.exit_code, result.stdout, "interrupted" in result.stderr) == (130, "", True)
    assert audited(log) == 1


@pytest.mark.posix
def test_ctrl_c_at_the_keyboard(log):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*SCENELOG, "play", log],
        text=True,
        **pipes,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write("roll dice=d6\n")
        process.stdin.flush()
        assert "rolls" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), "Traceback" in process.stderr.read()) == (130, False)
    assert audited(log) == 2


def test_a_full_disk(log):
    with Campaign(log) as campaign:
        scene = campaign.scene()
        campaign._database.run("PRAGMA max_page_count = 1")
        with pytest.raises(LogError, match="disk is full"):
            scene.do("note", text="x" * 10_000)
        assert scene.state.step == 1
    assert audited(log) == 1


def test_a_write_that_the_system_cuts_short(log):
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (33_000, 33_000))

    line = "join who=Dot " + " ".join(f"skills.{'s' * 100}{number}=1" for number in range(400))
    done = subprocess.run([*SCENELOG, "do", log, line], preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, done.stdout, "full" in done.stderr) == (2, "", True)
    assert audited(log) == 1


# Permissions do not bind root, so root becomes a user who may be unable to read the source.
# A rehearsal on a copy, and one of a refusal, load all that the command needs before then.
READ_ONLY = """
import os, shutil, sys, tempfile
from click.testing import CliRunner
from scenelog.app.cli import main
command, log, *rest = sys.argv[1:]
if os.geteuid() == 0:
    with tempfile.TemporaryDirectory() as folder:
        CliRunner().invoke(main, [command, shutil.copyfile(log, f"{folder}/copy.db"), *rest])
        CliRunner().invoke(main, ["audit", f"{folder}/missing.db"])
    os.setuid(65534)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("folder_mode", [0o555, 0o777])
@pytest.mark.parametrize("released", [False, True])
@pytest.mark.posix
def test_a_read_only_file_can_be_audited_and_refuses_a_step(log, released, folder_mode):
    with TemporaryDirectory() as name:
        copy = Path(shutil.copy(FIXTURES / "format-1/campaign.db" if released else log, name))
        copy.chmod(0o444)
        copy.parent.chmod(folder_mode)
        audit, step = (
            subprocess.run([sys.executable, "-c", READ_ONLY, *words], capture_output=True, text=True)
            for words in (["audit", copy], ["do", copy, "start title=x rules=d10"])
        )
    assert (audit.returncode, audit.stderr) == (0, "")
    assert (step.returncode, "read-only" in step.stderr) == (2, True), step.stderr


def test_a_locked_file_can_be_read_and_refuses_a_step(log, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.01)
    holder = sqlite3.connect(log, isolation_level=None)
    holder.execute("BEGIN IMMEDIATE")
    result = cli("do", log, "roll dice=d6")
    assert (result.exit_code, "locked" in result.stderr, audited(log)) == (2, True, 1)
    holder.close()


def test_every_damaged_page_is_reported_or_harmless(log):
    with Campaign(log) as campaign, campaign.batch():
        play(campaign.scene(), *["roll dice=d6"] * 70)
    whole, story, statuses = log.read_bytes(), cli("replay", log).stdout, Counter()
    for page in range(0, len(whole), 4096):
        damaged = whole[:page] + b"\xa5" * 4096 + whole[page + 4096 :]
        log.write_bytes(damaged)
        result = cli("replay", log)
        statuses[result.exit_code] += 1
        assert result.stdout == story if result.exit_code == 0 else str(log) in result.stderr
        assert log.read_bytes() == damaged
    assert statuses[2] > 5


@pytest.mark.parametrize("kind", ["text", "other database", "folder"])
@pytest.mark.parametrize("command", [["replay"], ["do", "start title=x rules=d10"]])
def test_a_file_that_is_no_campaign_is_left_alone(tmp_path, kind, command):
    path = tmp_path / "thing"
    if kind == "folder":
        path.mkdir()
    elif kind == "text":
        path.write_text("Dear diary, " * 100)
    else:
        sqlite3.connect(path).execute("CREATE TABLE events (name)").connection.close()
    before = path.is_file() and path.read_bytes()
    result = cli(command[0], path, *command[1:])
    assert (result.exit_code, str(path) in result.stderr) == (2, True)
    assert (path.is_file() and path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_newer_format_is_refused_by_name(log, tmp_path):
    export = tmp_path / "scene.jsonl"
    export.write_text(cli("export", log).stdout.replace('"version":3', '"version":7'), encoding="utf-8")
    sqlite3.connect(log).execute("PRAGMA user_version = 7").connection.close()
    for result in (cli("audit", log), cli("audit", export)):
        assert (result.exit_code, "format 7" in result.stderr) == (2, True)


@pytest.mark.posix
def test_a_closed_pipe(log):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*SCENELOG, "do", log, "roll dice=d6"], stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert (done.returncode, done.stderr.count("\n"), "The log is whole" in done.stderr) == (141, 1, True)
    assert audited(log) == 2


@pytest.mark.parametrize("room", [0, 4096, 20_480, 40_960])
@pytest.mark.parametrize("words", [["do", "new.db", "start title=x rules=d10"], ["demo", "--log", "new.db"]])
def test_a_full_disk_at_the_first_write_does_not_stop_the_next_try(tmp_path, monkeypatch, room, words):
    resource = pytest.importorskip("resource")
    monkeypatch.chdir(tmp_path)
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, hard))
    try:
        first = cli(*words)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
    assert (first.exit_code, "full" in first.stderr) == (2, True)
    assert (cli(*words).exit_code, cli("audit", "new.db").exit_code) == (0, 0)


def test_an_old_sqlite_is_named_and_exports_need_none(log, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    result = cli("replay", log)
    assert (result.exit_code, "SQLite 3.37.0 or later, and this Python has 3.36.0" in result.stderr) == (
        2,
        True,
    )
    assert cli("audit", FIXTURES / "the-vault.scene.jsonl").exit_code == 0


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("play game.db <&-", 0, ""),
        ("export game.db >&-", 141, "closed before the end"),
        ("--help >&-", 141, "closed before the end"),
        pytest.param(
            "--version >/dev/full",
            2,
            "No space left",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="writes to /dev/full"),
        ),
        ("do game.db nonsense <&- >&- 2>&-", 2, ""),
    ],
)
@pytest.mark.posix
def test_a_closed_stream(log, words, status, said):
    command = ["sh", "-c", f'"$@" {words}', "sh", *SCENELOG]
    done = subprocess.run(command, cwd=log.parent, capture_output=True, text=True)
    assert (done.returncode, said in done.stderr, done.stderr.count("\n")) == (status, True, bool(said))


EARLY_CTRL_C = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
module = sys.argv.pop(1)
sys.addaudithook(lambda event, args: event == "import" and args[0] == module and signal.raise_signal(2))
runpy.run_module("scenelog.app.cli", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["click", "msgspec._core", "pydantic_core", "sqlite3"])
def test_ctrl_c_while_a_module_is_imported(log, module):
    command = [sys.executable, "-c", EARLY_CTRL_C, module, "do", log, "roll dice=d6"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr, audited(log)) == (130, "", 1)
