"""One damaged scene does not stop a report on the rest, and is named as the one left out."""

import json
import sqlite3
from contextlib import closing

import pytest
from web.serving import in_thread

from scenelog.scenes import Campaign
from support import cli, start


@pytest.fixture(params=["'\"step\":1', '\"step\":7'", "'{', '['"])
def log(tmp_path, request):
    with Campaign(path := tmp_path / "game.db") as campaign:
        for title in ("Harmed", "Sound"):
            start("d20", "test who=Ada nd=5 label=needle", campaign=campaign, title=title)
    with closing(sqlite3.connect(path)) as connection:
        harm = f"UPDATE events SET body = replace(body, {request.param}) WHERE scene = 1"
        connection.executescript(f"DROP TRIGGER events_never_change; {harm}")
    return path


@pytest.mark.parametrize("command", ["find needle", "stats", "fairness", "recap"])
def test_the_terminal_reports_on_the_rest(log, command):
    name, *words = command.split()
    assert "harmed is left out" in cli(name, log, *words).stdout
    whole, alone = (
        json.loads(cli(name, log, *words, "--json", *more).stdout) for more in ((), ("--scene", "sound"))
    )
    assert [one["scene"] for one in whole["unreadable"]] == ["harmed"]
    for key in ("steps", "characters", "dice", "sections"):
        assert whole.get(key) == alone.get(key)
    assert cli(name, log, *words, "--scene", "harmed").exit_code != 0


@pytest.mark.parametrize("viewer", [None, "ana"])
def test_the_pages_report_on_the_rest(log, viewer):
    with in_thread(log) as table:
        assert [one["scene"] for one in table.get(viewer, "api/find", words="needle").json()["steps"]] == [
            "sound"
        ]
        for page in ("luck", "fairness", "recap"):
            answer = table.get(viewer, page)
            assert (answer.status_code, viewer is not None or "is left out" in answer.text) == (
                200,
                True,
            )
