"""K14: a correction runs on through the later scenes that carried someone whom it changes."""

import json
import re

import pytest
from freezegun import freeze_time

from scenelog.app.narration.recap import recap
from scenelog.scenes import Campaign, Recording, Refused
from support import cli, play, start, story, story_text

AXE = {"attacks": {"Axe": {"damage": "2d10"}}}
CAST = {
    "Bran": {"player": "bruno", "resources": {"PV": 28}, "defence": 12},
    "Ana": {"player": "ana", "resources": {"PV": 20}, "defence": 12} | AXE,
}
MISS = "correct step=1 set.faces=2 unset=damage_faces reason=misread"


@pytest.fixture
def campaign(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign:
        hit = "attack who=Ana name=Axe target=Bran faces=15 damage_faces=10,9"
        with freeze_time("2026-03-01"):
            start("d20", hit, campaign=campaign, title="one", cast=CAST)
        with freeze_time("2026-03-08"):
            start("d20", "carry", "test who=Ana nd=9", "close", campaign=campaign, title="two", cast={})
        with freeze_time("2026-03-15"):
            start("d20", "carry", "change who=Bran by=-2", campaign=campaign, title="three", cast={})
        yield campaign


def health(campaign):
    return [scene.state.cast["Bran"].health.current for scene in campaign.scenes()]


def findings(recording):
    audit = recording.audit()
    return [one.code for one in (*audit.problems, *audit.unchecked) if one.code != "typed-in"]


def test_a_hit_that_becomes_a_miss_heals_every_later_scene(campaign):
    faces = campaign.scene("two").state.rolls[0].faces
    assert health(campaign) == [9, 9, 7]
    step = campaign.scene("one").do(MISS)
    assert (health(campaign), campaign.scene("two").state.rolls[0].faces) == ([28, 28, 26], faces)
    assert step.ran_on == (campaign.scene("two").receipt, campaign.scene("three").receipt)
    assert [findings(one) for one in (*campaign.scenes(), *campaign.views("bruno"))] == [[]] * 6
    assert "Step 1: Bran, PV: 9 → 28" in story_text(campaign.view("bruno", "two"))
    assert campaign.scene("two").state.closed


@pytest.mark.parametrize("lines", [["void reason=never"], ["note text=x", "void step=1 reason=never"]])
def test_a_void_runs_on_too(campaign, lines):
    play(campaign.scene("one"), *lines)
    assert health(campaign) == [28, 28, 26]


def test_undoing_the_correction_runs_on_too(campaign):
    campaign.scene("one").do(MISS)
    assert len(campaign.scene("one").do("void reason=right").ran_on) == 2
    assert (health(campaign), [findings(one) for one in campaign.scenes()]) == ([9, 9, 7], [[]] * 3)


def test_what_happened_in_a_scene_after_the_party_was_carried_stays_there(campaign):
    play(campaign.scene("one"), "change who=Bran by=-5", MISS)
    assert health(campaign) == [23, 28, 26]


def test_a_correction_that_changes_nobody_leaves_later_scenes_alone(campaign):
    assert campaign.scene("one").do("correct step=1 set.label=chop reason=x").ran_on == ()
    assert [scene.last_step for scene in campaign.scenes()] == [2, 3, 2]


def test_the_preview_shows_the_later_scenes_and_stores_nothing(campaign, tmp_path):
    receipts = [scene.receipt for scene in campaign.scenes()]
    asked = ("do", tmp_path / "game.db", "--scene", "one", "--dry-run", MISS)
    later = json.loads(cli(*asked, "--json").stdout)["later"]
    assert [(one["scene"], one["state"]["characters"]["Bran"]["resources"]) for one in later] == [
        ("two", {"PV": 28}),
        ("three", {"PV": 26}),
    ]
    assert re.search(
        r"It runs on into three\s+Step 1: Bran, PV: 9 → 28\s+Bran, PV: 7 → 26", cli(*asked).stdout
    )
    assert [scene.receipt for scene in campaign.scenes()] == receipts


def test_a_later_step_in_the_way_blocks_it_all(campaign, tmp_path):
    play(
        campaign.scene("three"),
        "edit who=Bran attacks.Fist.damage=d2",
        "attack who=Bran name=Fist target=Ana",
    )
    felling = "correct step=1 set.damage_faces=10,10"
    play(campaign.scene("three"), "correct step=2 set.by=-8 reason=x")
    receipts = [scene.receipt for scene in campaign.scenes()]
    with pytest.raises(Refused, match=r"run on into three.*Step 4: Bran is down.*“alone”") as caught:
        campaign.scene("one").do(f"{felling} reason=x")
    assert caught.value.code == "cannot-run-on"
    assert ([scene.receipt for scene in campaign.scenes()], health(campaign)) == (receipts, [9, 9, 1])
    assert cli("do", tmp_path / "game.db", "--scene", "one", "--dry-run", felling).exit_code == 1


def test_alone_keeps_it_to_one_scene_and_audits_report_the_difference(campaign, tmp_path):
    campaign.scene("one").do(f"{MISS} alone")
    assert health(campaign) == [28, 9, 7]
    loaded = Recording.load(tmp_path / "game.db", "two")
    assert [findings(one) for one in (loaded, campaign.view("ana", "two"))] == [["carry-outdated"]] * 2
    assert "Bran came with 9 PV and would now have 28" in " ".join(
        cli("audit", tmp_path / "game.db").stdout.split()
    )
    campaign.scene("two").do("correct step=1 reason=later")
    assert (health(campaign), findings(loaded)) == ([28, 28, 26], [])
    with pytest.raises(Refused, match="already has the characters"):
        campaign.scene("two").do("correct step=1 reason=again")


def test_whether_a_hidden_sheet_changed_does_not_show_in_the_later_scene():
    def shown(asked):
        with freeze_time("2026-03-01"):
            campaign, cast = Campaign(), CAST | {"Imp": {"hidden": True, "resources": {"PV": 50}}}
            start("d20", "change who=Imp by=-3", campaign=campaign, title="one", cast=cast)
            later = start("d20", "carry who=Ana,Imp", "change who=Imp by=-1", campaign=campaign, cast={})
            campaign.scene("one").do(f"correct step=1 {asked} reason=x")
        return re.sub("[0-9a-f]{32,}", "#", "".join(later.seen_by("ana").export()))

    assert shown("set.by=-9") == shown("set.reason=fire")


def test_the_recap_is_not_drawn_to_the_scenes_that_a_correction_only_ran_on_into(campaign):
    with freeze_time("2026-04-01"):
        campaign.scene("one").do(MISS)
    assert recap(campaign.scenes()).scenes == ["two"]
    page = recap(campaign.scenes(), night=1)
    assert page.scenes == ["one"]
    assert "Ana's damage: 19 → none" in " ".join(page.data()["sections"][0]["lines"])


def test_a_blow_that_now_misses_does_not_say_that_its_target_is_down():
    felling = "attack who=Ana name=Axe target=Bran faces=15 damage_faces=10,10"
    scene = start("d20", "change who=Bran by=-9", felling, "change who=Bran by=4", cast=CAST)
    play(scene, MISS.replace("step=1", "step=2"))
    assert [line.strip() for line in story(scene) if "after all" in line] == [
        "Step 2: Bran does not go down here after all."
    ]


def test_voiding_a_weak_hit_goes_against_the_attacker():
    scene = start(
        "d20", "attack who=Ana name=Axe target=Bran faces=15 damage_faces=1,1", "void reason=x", cast=CAST
    )
    assert [(one.who, one.leaning) for one in scene.audit().interventions] == [(("Ana",), "against")]


def test_the_audit_of_a_later_scene_says_whom_the_change_favoured(campaign):
    play(campaign.scene("one"), MISS)
    assert [(one.who, one.leaning) for one in campaign.scene("two").audit().interventions] == [
        (("Bran",), "for")
    ]
