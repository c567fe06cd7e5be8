"""`-o`, `--html` and `--chart` write UTF-8, whole or not at all, and never over what matters."""

import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from scenelog.scenes.simulation import Simulation
from support import SCENELOG, cli

PRINTERS = [
    "export game.db",
    "export game.db --as ana",
    "export game.db --csv --all",
    "recap game.db --lang fr",
    "recap game.db --json",
    "stats game.db",
    "stats game.db --csv",
    "replay game.db --lang pt",
    "replay game.db --json",
    "demo o-farol --source",
    "simulate bridge.toml --csv --runs 20 --seed 1 --cores 1",
    "simulate bridge.toml --runs 20 --seed 1 --show 3",
]


@pytest.fixture(autouse=True)
def bridge(game):
    cli("demo", "the-bridge", "--source", "-o", "bridge.toml")


def contents():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@pytest.mark.parametrize("line", PRINTERS)
def test_the_file_holds_what_would_be_printed(line):
    printed, written = cli(*line.split()), cli(*line.split(), "-o", "out")
    assert (printed.exit_code, written.exit_code, written.stdout) == (0, 0, "")
    assert Path("out").read_bytes() == printed.stdout_bytes != b""


def test_the_file_is_utf_8_whatever_the_systems_encoding():
    legacy = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([*SCENELOG, "replay", "game.db", "-o", "out"], env=os.environ | legacy, check=True)
    assert Path("out").read_text(encoding="utf-8") == cli("replay", "game.db").stdout


def test_a_dash_prints():
    assert cli("recap", "game.db", "-o", "-").stdout == cli("recap", "game.db").stdout
    assert not Path("-").exists()


@pytest.mark.parametrize("line", ["export game.db -o", "demo --source -o", "replay game.db --html"])
@pytest.mark.posix
def test_no_part_of_a_campaign_is_overwritten(line):
    Path("game.db.links").write_text("0" * 64)
    shutil.copy("game.db", "keyless.html")
    Path("cut-short.html").write_bytes(Path("game.db").read_bytes()[:50])
    Path("first-page-gone.html").write_bytes(b"\xa5" * 4096)
    shutil.copy("game.db.keys", "first-page-gone.html.keys")
    Path("alias.html").symlink_to("game.db.keys")
    sqlite3.connect("other.html").execute("CREATE TABLE notes (text)").connection.close()
    before = contents()
    for name in (*before.keys() - {"bridge.toml"}, "GAME.DB.KEYS", "game.db-wal", "game.db-shm"):
        result = cli(*line.split(), name)
        assert (name, result.exit_code, "never overwritten" in result.stderr) == (name, 2, True)
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "export all.jsonl --as ana -o ./all.jsonl",
        "simulate bridge.toml --csv -o bridge.toml",
        "simulate bridge.toml --show 1 --log new.db -o new.db",
        "simulate bridge.toml --chart new.svg -o new.svg",
    ],
)
def test_a_file_that_the_command_uses_is_not_overwritten(line):
    cli("export", "game.db", "-o", "all.jsonl")
    before, result = contents(), cli(*line.split())
    assert (result.exit_code, "also uses the file" in result.stderr, contents()) == (2, True, before)


def test_a_chart_is_not_drawn_over_a_campaign():
    shutil.copy("game.db", "game.svg")
    before = contents()
    assert cli("simulate", "bridge.toml", "--runs", "5", "--chart", "game.svg").exit_code == 2
    assert contents() == before


@pytest.mark.parametrize("name", ["new", "old"])
def test_a_log_that_breaks_halfway_leaves_the_file_as_it_was(name):
    lines = cli("export", "game.db").stdout.splitlines(keepends=True)
    Path("cut.jsonl").write_text("".join(lines[:-3]), encoding="utf-8")
    Path("old").write_text("last week's")
    before = contents()
    assert (cli("export", "cut.jsonl", "--csv", "-o", name).exit_code, contents()) == (1, before)


@pytest.mark.parametrize("line", ["export game.db -o", "replay game.db --html"])
def test_a_full_disk_leaves_the_file_as_it_was(line):
    resource = pytest.importorskip("resource")
    cli("export", "game.db", "-o", "all.jsonl")
    Path("old.html").write_text("last week's")
    before = contents()
    done = subprocess.run(
        [*SCENELOG, *line.replace("game.db", "all.jsonl").split(), "old.html"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, contents()) == (2, "", before)
    assert "old.html: the file was not written (File too large)" in done.stderr


@pytest.mark.parametrize("name", ["missing/out", ".", "x" * 300])
def test_a_place_that_cannot_be_written_is_named(name):
    result = cli("export", "game.db", "-o", name)
    assert (result.exit_code, f"{name}: the file was not written" in result.stderr) == (2, True)


@pytest.mark.posix
def test_a_link_is_written_through():
    Path("link").symlink_to("real")
    cli("recap", "game.db", "-o", "link")
    assert (Path("link").is_symlink(), Path("real").read_text(encoding="utf-8")[:2]) == (True, "# ")


@pytest.mark.posix
def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cli("recap", "game.db", "-o", "pipe")
        assert (Path("pipe").is_fifo(), reader.read(2)) == (True, b"# ")


def test_an_interrupted_simulation_saves_the_runs_that_were_done(monkeypatch):
    def interrupted(self, runs, run=Simulation.run, **settings):
        run(self, 10, **settings)
        raise KeyboardInterrupt

    monkeypatch.setattr(Simulation, "run", interrupted)
    assert cli("simulate", "bridge.toml", "--csv", "-o", "out").exit_code == 130
    assert Path("out").read_text(encoding="utf-8").splitlines()[1].split(",")[2] == "10"


@pytest.mark.parametrize("line", ["demo -o out", "replay game.db --html page.html -o out"])
def test_it_is_refused_where_no_file_is_printed(line):
    before = contents()
    assert (cli(*line.split()).exit_code, contents()) == (2, before)
