"""Whatever is corrected, every way of reading the scene agrees."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import assume

import verify_export
from chance import plays
from random_corrections import corrected_at_random, corrected_steps
from random_play import GAMES, random_scene, random_setup
from scenelog.app.narration import explain, narrate, status
from scenelog.app.spreadsheets import rolls_csv
from scenelog.events import Corrected, Voided
from scenelog.projections import fold, report
from scenelog.projections.fold import rewind
from scenelog.scenes import Campaign, Recording
from scenelog.scenes.storage import snapshots
from scenelog.text.messages import speaking
from support import exported, start, written_out

pytestmark = pytest.mark.parametrize("rules", GAMES)


@plays(1)
def test_live_replayed_and_rewound_states_are_one(rules, chance):
    scene = random_scene(rules, chance)
    live = [written_out(scene.state)]
    live += (written_out(scene.state) for _ in corrected_steps(scene, chance, 150))
    steps, state = list(scene.steps()), scene.replay()
    assert [written_out(scene.replay(to)) for to in range(len(live))] == live
    for to in (*reversed(range(len(live))), *chance.choices(range(len(live)), k=40)):
        if to < state.step:
            rewind(state, to + 1)
        fold([event for step in steps[state.step + 1 : to + 1] for event in step.events], state)
        assert written_out(state) == live[to]
    assume(sum(isinstance(step.events[-1], Corrected) for step in steps) >= 4)


@plays(1)
def test_a_preview_is_what_comes_about_and_a_void_undoes_it(rules, chance):
    scene = random_scene(rules, chance)
    for step in corrected_steps(scene, chance, 100, appeals=False):
        if isinstance(step.events[-1], Corrected):
            before = scene.fork(step.number - 1)
            assert report(before.preview(step.command).state) == report(scene.state)
            undone = scene.fork()
            assert undone.do("void", reason="no").events[-1] == Voided(step.number, "no")
            assert report(undone.state) | {"step": 0} == report(before.state) | {"step": 0}


@plays(1)
def test_every_copy_passes_both_verifiers(rules, chance, tmp_path):
    scene = corrected_at_random(rules, chance, 200)
    for view in (scene, scene.seen_by("ana"), scene.seen_by("nobody", stranger=True)):
        copy = Recording.load(file := exported(view, tmp_path / "scene.jsonl"))
        audit = copy.audit(receipts=[scene.receipt])
        assert audit.problems == []
        assert verify_export.verify(file, [scene.receipt])[0] == 0
        assert report(copy.replay()) == report(view.replay())
        made = {step.number for step in scene.steps() if isinstance(step.events[-1], Corrected)}
        assert made <= {entry.step for entry in audit.interventions}


@plays(1)
def test_asking_what_if_with_no_change_finds_none(rules, chance):
    scene = corrected_at_random(rules, chance)
    for view in (scene, scene.seen_by("ana")):
        answer = view.whatif()
        assert (answer.differs, answer.refused, answer.changes) == ([], [], [])
        assert report(answer.state) == report(view.state)


@plays(1)
def test_every_step_is_told_as_each_reader_knew_it(rules, chance):
    scene = corrected_at_random(rules, chance, 100)
    history = scene.history().history
    for player, language in ((None, "pt"), ("ana", "fr")):
        view = scene if player is None else scene.seen_by(player)
        with speaking(language):
            story = [narrate(step, state) + status(state) for step, state in view.timeline()]
            for number in chance.sample(range(len(story)), len(story)):
                step, state = history.seen_by(player).at(number, scene.last_step)
                assert narrate(step, state) + status(state) == story[number]
            assert all(explain(view, number) for number in range(0, view.last_step, 6))
    void = {roll.step for roll in scene.state.rolls if roll.voided}
    assert void == {roll.step for roll in scene.state.rolls if history.is_voided(roll.step, history.last)}


@plays(1)
def test_the_sql_view_and_the_spreadsheet_list_each_roll_as_it_stands(rules, chance, tmp_path_factory):
    with Campaign(log := tmp_path_factory.mktemp("view") / "game.db") as campaign:
        with campaign.batch():
            scene = corrected_at_random(rules, chance, 200, campaign, without=["reveal"])
        rolls = scene.seen_by("nobody", stranger=True).state.rolls
        assert len(list(rolls_csv([scene]))) == 2 + len(scene.state.rolls)
    with closing(sqlite3.connect(log)) as database:
        rows = database.execute("SELECT step, who, total, outcome, voided, held, faces FROM rolls").fetchall()
    assert [(*row[:-1], json.loads(row[-1] or "[]")) for row in rows] == [
        (one.step, one.who, one.total, one.outcome, one.voided, one.event.held, one.faces or [])
        for one in rolls
    ]


@plays(1)
def test_a_scene_reopened_from_snapshots_is_corrected_as_one_kept_open(
    rules, chance, tmp_path_factory, monkeypatch
):
    for name, value in {"_EVERY": 7, "_BYTES_FOR_EACH_EVENT": 10**6, "_ROOM_TO_VOID": 3}.items():
        monkeypatch.setattr(snapshots, name, value)
    with Campaign(tmp_path_factory.mktemp("reopened") / "game.db") as campaign, campaign.batch():
        start(campaign=campaign, **(setup := random_setup(rules, chance)))
        kept = start(**setup)
        for step in corrected_steps(kept, chance, 100):
            reopened = campaign.scene()
            assert reopened.do(step.command).events[-1] == step.events[-1]
            assert report(campaign.scene().current)["characters"] == report(kept.state)["characters"]
        assert report(campaign.scene().state) == report(kept.state)
