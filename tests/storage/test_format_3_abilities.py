"""What was stored in format 3 with abilities, games as files and the Discord bot opens whole and plays on."""

import json
import shutil

import pytest

import verify_export
from scenelog.app.discord.settings import settings_beside
from scenelog.events import DiceAdded
from scenelog.projections import report
from scenelog.scenes import Recording
from support import FIXTURES, play, still_says

FOLDER = FIXTURES / "format-3" / "abilities"
STORED = json.loads((FOLDER / "states.json").read_text(encoding="utf-8"))
SERVER = 1588198367987499008


@pytest.fixture
def campaign(open_copy):
    with open_copy(FOLDER) as campaign:
        yield campaign


@pytest.mark.parametrize("name", STORED)
def test_each_scene_opens_whole(campaign, name):
    scene, then = campaign.scene(name), STORED[name]
    assert still_says(report(scene.state), then["state"])
    assert still_says(report(scene.seen_by("ana").state), then["seen by ana"])
    assert scene.audit(receipts=[then["receipt"]], todays_rules=True).problems == []
    assert scene.shared == (name == "missing-dice")


def test_a_players_export_is_the_same_and_verifies(campaign):
    file = FOLDER / "missing-dice-as-ana.jsonl"
    assert "".join(campaign.view("ana", "missing-dice").export()) == file.read_text(encoding="utf-8")
    assert (Recording.load(file).audit().problems, verify_export.verify(file, [])[0]) == ([], 0)


def test_a_die_that_a_correction_added_is_not_rolled_again(campaign):
    scene = campaign.scene("missing-dice")
    play(scene, "correct step=5 set.modifiers.flanking=3 reason=more roll_missing")
    [die] = [event for event in scene.events() if isinstance(event, DiceAdded)]
    assert [roll.faces for roll in scene.state.rolls if roll.step == 5][-1] == list(die.faces)


def test_a_reaction_that_waits_can_be_answered(campaign):
    scene = campaign.scene("the-duel")
    assert scene.state.waiting.who == "Lia"
    state = play(scene, "react who=Lia name=Parry")
    assert (state.waiting, state.cast["Lia"].health.current, scene.audit().problems) == (None, 17, [])


def test_the_bot_keeps_its_seats_and_its_channel(tmp_path):
    shutil.copy(FOLDER / "campaign-discord.db", tmp_path / "campaign.db.discord")
    with settings_beside(tmp_path / "campaign.db", SERVER) as file:
        [channel] = file.settings.channels.values()
    assert sorted(file.settings.seats.values()) == ["ana", "bruno"]
    assert (channel.scene, channel.limit, channel.told) == (
        "the-duel",
        12 * 3600,
        STORED["the-duel"]["receipt"],
    )
