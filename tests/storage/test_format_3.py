"""What was stored in format 3, before harm named its cause, opens whole and plays on."""

import json

import pytest

import verify_export
from scenelog.events import Harmed
from scenelog.projections import report
from scenelog.scenes import Recording
from support import FIXTURES, still_says

FOLDER = FIXTURES / "format-3"
STORED = json.loads((FOLDER / "states.json").read_text(encoding="utf-8"))


@pytest.fixture
def campaign(open_copy):
    with open_copy(FOLDER) as campaign:
        yield campaign


@pytest.mark.parametrize("name", STORED)
def test_each_scene_opens_whole(campaign, name):
    scene, then = campaign.scene(name), STORED[name]
    assert still_says(report(scene.state), then["state"])
    assert scene.prepared or still_says(report(scene.seen_by("ana").state), then["seen by ana"])
    assert scene.audit(receipts=[then["receipt"]], todays_rules=True).problems == []


def test_a_players_export_is_the_same_and_verifies(campaign):
    file = FOLDER / "the-crypt-as-ana.jsonl"
    assert "".join(campaign.view("ana", "the-crypt").export()) == file.read_text(encoding="utf-8")
    assert (Recording.load(file).audit().problems, verify_export.verify(file, [])[0]) == ([], 0)


def test_a_fight_plays_on_and_its_harm_finds_its_roll_without_naming_it(campaign):
    scene = campaign.scene()
    harms = [event for event in scene.do("fight").events if isinstance(event, Harmed)]
    assert {harm.cause for harm in harms} == {None}
    assert [roll.harm for roll in scene.state.rolls if roll.harm] == harms
    assert scene.audit().problems == []


def test_an_old_correction_can_be_corrected_and_runs_on(campaign):
    step = campaign.scene("the-crypt").do("correct step=5 set.damage_faces=2 reason=x")
    assert [receipt.partition("/")[0] for receipt in step.ran_on] == ["the-stair", "the-door"]
    assert [scene.audit().problems for scene in campaign.scenes()] == [[]] * len(STORED)
