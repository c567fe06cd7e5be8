"""Every way of reading a scene tells the same."""

import json
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

import verify_export
from chance import plays
from random_play import GAMES, played_at_random
from scenelog.events.store.source import Source
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording
from scenelog.scenes import scene as scene_module
from support import FIXTURES, cli, play, start

IN_THE_VIEW = ("step", "who", "faces", "cards", "kept", "total", "critical", "outcome", "margin", "origin")


def rolls_agree(log):
    """The view against the state of a reader who may see no secret, in scenes with no reveal."""
    with Campaign(log) as campaign, closing(sqlite3.connect(log)) as connection:
        connection.row_factory = sqlite3.Row
        for scene in campaign.scenes():
            state = scene.seen_by(scene.viewer or "nobody", stranger=True).replay()
            rows = connection.execute("SELECT * FROM rolls WHERE scene = ?", (scene.name,))
            for row, roll, told in zip(rows, state.rolls, report(state)["rolls"], strict=True):
                lists = {name: json.loads(row[name] or "null") for name in ("faces", "cards")}
                wanted = {name: told.get(name) if told.get(name) != [] else None for name in IN_THE_VIEW}
                assert {name: lists.get(name, row[name]) for name in IN_THE_VIEW} == wanted
                assert (row["voided"], row["held"]) == (roll.voided, roll.event.held)


@pytest.mark.parametrize("rules", GAMES)
@plays(4)
def test_the_sql_view_of_rolls_agrees_with_the_state(rules, chance, tmp_path_factory):
    log = tmp_path_factory.mktemp("view") / "game.db"
    with Campaign(log) as campaign, campaign.batch():
        for _ in range(2):
            played_at_random(rules, chance, 120, campaign, without=["reveal"])
    rolls_agree(log)


def test_the_view_follows_a_held_roll_through_amendments_and_voids(tmp_path):
    lines = [
        "test who=Ada nd=8 faces=2 hold",
        "test who=Ben nd=8 faces=3 hold",
        "reroll who=Ada reason=x faces=6",
    ]
    lines += ["adjust who=Ada amount=2 reason=x", "settle who=Ada", "reroll who=Ben reason=x faces=9"]
    lines += ["void reason=x", "roll dice=d6 faces=4", "void reason=x", "test who=Ada nd=5 faces=3 secret"]
    with Campaign(tmp_path / "game.db") as campaign:
        start("d10", *lines, campaign=campaign)
    with closing(sqlite3.connect(tmp_path / "game.db")) as database:
        assert database.execute("SELECT step, faces, total, outcome, held, voided FROM rolls").fetchall() == [
            (1, "[6]", 8, "success", 0, 0),
            (2, "[3]", 3, None, 1, 0),
            (8, "[4]", 4, None, 0, 1),
            (10, None, None, None, 0, 0),
        ]


def test_the_view_follows_corrections_and_their_undoing(tmp_path):
    log, lines = tmp_path / "game.db", ["test who=Ada nd=8 faces=2 hold", "adjust who=Ada amount=2 reason=x"]
    with Campaign(log) as campaign:
        scene = start("d10", *lines, "settle who=Ada", "roll dice=d6 faces=4", campaign=campaign)
        totals = []
        for command in (
            {"do": "correct", "step": 1, "set": {"faces": 7}},
            {"do": "correct", "step": 2, "set": {"amount": -1}},
            {"do": "void", "step": 2},
            {"do": "void"},
            {"do": "void"},
            {"do": "void", "step": 1, "drop": [2, 3]},
        ):
            scene.do(command, reason="x")
            rolls_agree(log)
            totals.append((scene.state.rolls[0].total, scene.state.rolls[0].voided))
    assert totals == [(9, False), (6, False), (7, False), (6, False), (9, False), (7, True)]


@pytest.mark.parametrize("rules", GAMES)
@plays(1)
def test_a_timeline_gives_each_step_its_own_state(rules, chance):
    scene = played_at_random(rules, chance)
    states = [scene.replay(number) for number in range(scene.last_step + 1)]
    assert [state for _, state in list(scene.timeline())] == states
    assert [state for step, state in scene.timeline() if step.number % 5 == 0] == states[::5]
    for (step, before), (_, after) in pairwise(scene.timeline()):
        assert [before, after] == states[step.number : step.number + 2]


@pytest.mark.parametrize(("shared", "passes"), [(False, 2), (True, 1)])
def test_a_loop_over_a_timeline_folds_each_event_at_most_twice(monkeypatch, shared, passes):
    scene, folded, fold = start("d10", *["roll dice=d6"] * 50), [], scene_module.fold
    monkeypatch.setattr(
        scene_module, "fold", lambda new, *old, **at: folded.extend(new) or fold(new, *old, **at)
    )
    assert [len(state.rolls) for _, state in scene.timeline(shared=shared)] == list(range(51))
    assert len(folded) <= passes * len(list(scene.events()))


def test_a_campaign_file_loads_as_a_recording(log):
    with Campaign(log) as campaign:
        first, latest = campaign.scene(), start("d20", campaign=campaign, title="Later")
        recording = Recording.load(log)
        play(latest, "note text=x")
        assert (recording.receipt, Recording.load(log, "Test").state) == (latest.receipt, first.state)
        assert not hasattr(recording, "do")
    del recording
    assert sorted(file.name for file in log.parent.iterdir()) == ["game.db", "game.db.keys"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_an_export_saved_as_utf_16_is_refused_by_name(tmp_path, encoding):
    text = (FIXTURES / "the-vault.scene.jsonl").read_text(encoding="utf-8")
    (file := tmp_path / "vault.jsonl").write_text(text, encoding=encoding, newline="\r\n")
    status, said = verify_export.verify(file, [])
    assert (status, "-o FILE" in said) == (2, True)
    for result in (cli("replay", file), cli("audit", file), cli("import", file, "--log", tmp_path / "a.db")):
        assert (result.exit_code, "UTF-16" in result.stderr, "-o FILE" in result.stderr) == (2, True, True)
        assert "UTF-8" not in result.stderr  # Its accents are already changed, so it would read as forged.


@pytest.mark.parametrize("to", [None, 0, 170, 10**30])
def test_events_read_in_pages_are_those_of_the_records(to):
    scene = start("d10", *(f"roll dice=d6 secret={str(step % 7 == 0).lower()}" for step in range(200)))
    stream = scene._source
    assert stream.head().position > 500
    assert list(stream.events(to)) == list(Source.events(stream, to))


@pytest.mark.parametrize("step", range(4))
def test_a_source_gives_the_records_of_one_step(step):
    stream = start("d10", "roll dice=d6", "note text=x")._source
    assert list(stream.step_records(step)) == [record for record in stream.records() if record[0] == step]
