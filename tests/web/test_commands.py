"""`scenelog serve` and `scenelog replay --html`."""

import signal

import httpx
import pytest
from web.serving import PATIENCE, Table, code

from replay_files import unpacked
from scenelog.app.web.address import Address, listen
from scenelog.app.web.links import links_path
from support import cli, exported, start

SECRET = 'note who=Ada secret text="the ring"'


@pytest.mark.posix
def test_links_are_printed_for_everyone_and_outlive_the_server(log, campaign, launch):
    start(campaign=campaign, seed=1)
    first = launch(log)
    assert list(first.links) == ["game master", "player ana", "player bruno"]
    assert first.links["player ana"].startswith("http://127.0.0.1:")
    table = Table(log, first.port)
    with table.events("ana") as events:
        next(events)
        complaints = first.stop(signal.SIGINT)
        assert list(events) == []
    assert (first.status, complaints.count("\n")) == (0, 1)
    assert "keeps no secrets" in complaints
    assert launch(log, port=first.port).links == first.links
    assert httpx.get(first.links["player ana"], timeout=PATIENCE, trust_env=False).status_code == 200


def test_a_players_export_is_served_read_only(tmp_path, launch):
    file = exported(start("d10", SECRET).seen_by("bruno"), tmp_path / "bruno.jsonl")
    process = launch(file)
    assert list(process.links) == ["game master", "player bruno"]
    table = Table(file, process.port)
    shown = table.get("bruno", "api/table").json()["table"]
    assert (shown["last"], shown["moves"], shown["notices"]) == (1, [], ["read-only"])
    assert code(table.do(None, "roll dice=d6")) == (403, "read-only-table")
    assert table.get("ana", "api/table").status_code == 404


def test_what_cannot_be_served_is_refused_plainly(log, campaign, tmp_path):
    start(campaign=campaign)
    (tmp_path / "notes.txt").write_text("no campaign " * 20)

    def complaint(*arguments):
        result = cli("serve", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr

    assert "no such file" in complaint(tmp_path / "missing" / "game.db")
    assert "neither a scenelog campaign" in complaint(tmp_path / "notes.txt")
    assert "Did you mean “test”" in complaint(log, "--scene", "tset")
    with listen(Address(port=0), Address())[0] as taken:
        assert "another --host or --port" in complaint(log, "--port", taken.getsockname()[1])
    links_path(log).write_text("")
    assert "is damaged" in complaint(log, "--port", 0)


@pytest.mark.parametrize(
    ("options", "shown"),
    [((), True), (("--as", "ana"), True), (("--as", "bruno"), False), (("--to", 0), False)],
)
def test_a_replay_page_holds_only_its_viewers_secrets(log, campaign, tmp_path, options, shown):
    start("d10", SECRET, campaign=campaign)
    assert cli("replay", log, "--html", tmp_path / "out.html", *options).exit_code == 0
    assert ("the ring" in unpacked((tmp_path / "out.html").read_text(encoding="utf-8"))) == shown


def test_a_replay_page_does_not_overwrite_the_campaign(log, campaign, tmp_path):
    scene = start(campaign=campaign)
    for options in (["--html", log], ["--html", tmp_path], ["--html", tmp_path / "a.html", "--to", 9]):
        assert cli("replay", log, *options).exit_code == 2
    assert scene.audit().ok
    assert not (tmp_path / "a.html").exists()
