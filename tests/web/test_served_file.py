"""The server shows and writes the file that is at its path, and no other."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from web.serving import code

from scenelog.scenes import Campaign
from support import start


def stored(log, *lines):
    with Campaign(log) as campaign:
        start("d10", *lines, campaign=campaign)


def notes(log):
    with Campaign(log) as campaign:
        return [step.command["text"] for step in campaign.scene().steps(start=1)]


@pytest.mark.posix
def test_a_renamed_file_keeps_what_was_confirmed_and_takes_no_more(log, serve):
    stored(log)
    table = serve()
    assert table.do(None, "note text=one").is_success
    moved = log.rename(log.with_name("moved.db"))
    assert code(table.do(None, "note text=two")) == (503, "no-campaign-file")
    assert code(table.get("ana", "api/table")) == (503, "no-campaign-file")
    assert notes(moved) == ["one"]
    assert not log.exists()


@pytest.mark.posix
def test_a_file_that_takes_its_place_is_shown_and_played_on(log, serve):
    stored(log)
    stored(other := log.with_name("other.db"), "note text=other")
    table = serve()
    assert table.do(None, "note text=one").is_success
    other.replace(log)
    assert table.get("ana", "api/table").json()["story"][-1]["command"]["text"] == "other"
    assert table.do(None, "note text=two").is_success
    assert notes(log) == ["other", "two"]


def test_moves_that_wait_for_a_lock_hold_up_no_read(log, serve):
    stored(log)
    table = serve()
    with ThreadPoolExecutor(3) as pool, closing(sqlite3.connect(log)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = [pool.submit(table.do, None, f"note text=n{number}") for number in range(3)]
        for path in ("api/table", "api/state", "api/scenes", "export.jsonl") * 3:
            assert table.get("ana", path).is_success
        assert not any(move.done() for move in waiting)
        other.rollback()
        assert sorted(move.result().json()["step"] for move in waiting) == [1, 2, 3]


def test_a_changed_log_is_not_shown(log, serve):
    stored(log, "note text=true")
    with closing(sqlite3.connect(log)) as forger, forger:
        for (trigger,) in forger.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            forger.execute(f'DROP TRIGGER "{trigger}"')
        forger.execute("UPDATE events SET body = replace(body, '\"true\"', '\"false\"')")
    table = serve()
    assert code(table.get(None, "api/table")) == (503, "broken-chain")
    refused = table.get("ana", "api/table")
    assert (*code(refused), refused.json()["error"]["params"]["altered"]) == (503, "log-trouble", True)
    assert table.post("ana", "api/audit", {}).json()["ok"] is False
