"""What was stored in format 2 opens whole, and plays on."""

import json

import pytest

import verify_export
from scenelog.projections import report
from scenelog.scenes import Recording
from support import FIXTURES, still_says

FOLDER = FIXTURES / "format-2"
STORED = json.loads((FOLDER / "states.json").read_text(encoding="utf-8"))


@pytest.fixture
def campaign(open_copy):
    with open_copy(FOLDER) as campaign:
        yield campaign


@pytest.mark.parametrize("name", STORED)
def test_each_scene_opens_whole(campaign, name):
    scene, then = campaign.scene(name), STORED[name]
    assert still_says(report(scene.state), then["state"])
    assert still_says(report(scene.seen_by("ana", stranger=True).state), then["seen by ana"])
    assert scene.audit(receipts=[then["receipt"]]).problems == []


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.jsonl")), ids=lambda file: file.name)
def test_each_export_opens_whole(file):
    copy = Recording.load(file)
    then = STORED[copy.name]
    assert still_says(report(copy.state), then["seen by ana" if copy.viewer else "state"])
    assert verify_export.verify(file, [then["receipt"]])[0] == 0


def test_a_fight_that_was_left_running_plays_on_with_its_keys(campaign):
    scene = campaign.scene("the-alley")
    scene.do("fight")
    assert (scene.state.turns, scene.state.rolls[-1].origin, scene.audit().ok) == (None, "committed", True)


@pytest.fixture
def between_nights(open_copy):
    """The game master has corrected the first scene, after the second had carried, and prepared a third."""
    with open_copy(FOLDER / "between-nights") as campaign:
        yield campaign


def test_scenes_with_hidden_rolls_and_old_corrections_open_whole(between_nights):
    stored = json.loads((FOLDER / "between-nights/states.json").read_text(encoding="utf-8"))
    for name, then in stored.items():
        scene = between_nights.scene(name)
        assert still_says(report(scene.state), then["state"])
        assert scene.audit(receipts=[then["receipt"]], todays_rules=True).problems == []
    file = FOLDER / "between-nights/the-bridge-as-ana.jsonl"
    assert "".join(between_nights.view("ana", "the-bridge").export()) == file.read_text(encoding="utf-8")
    assert (Recording.load(file).audit().problems, verify_export.verify(file, [])[0]) == ([], 0)


def test_an_old_scene_keeps_its_rules_and_seals_its_new_steps_better(between_nights):
    scene = between_nights.scene("the-bridge")
    scene.do("change Ana -3 PM")
    scene.do("correct step=1 set.modifiers.rope=1 reason=x")
    assert scene.state.rolls[0].total == 10
    scene.do("test Dragon nd=5 attribute=Fury")
    scene.do("correct step=5 set.damage_faces=8 reason=x")
    assert scene.seen_by("ana").state.rolls[-1].total is None
    assert (scene.audit().problems, scene.seen_by("ana").audit().problems) == ([], [])


def test_a_party_that_an_old_correction_left_behind_is_reported_and_can_be_put_right(between_nights):
    scene = between_nights.scene("the-ford")
    assert [one.code for one in scene.audit().unchecked] == ["carry-outdated"]
    scene.do("correct step=1 reason=late")
    assert (scene.state.cast["Bran"].health.current, scene.audit().unchecked) == (28, [])


def test_a_scene_that_was_prepared_then_goes_on_the_table_as_it_stands(between_nights):
    assert between_nights.scene().name == "the-ford"
    between_nights.go_live("the-lair").do("test Ana nd=5")
    shown = "".join(between_nights.view("ana").export())
    assert ("Wyrm" in shown, "Fury" in shown, "Spy" in shown) == (True, False, False)
    assert between_nights.scene().audit().problems == []
