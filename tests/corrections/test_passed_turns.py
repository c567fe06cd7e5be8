"""K14: a correction that changes who is down can keep the later turns in step."""

import pytest
from cutting.files import checked, state_of
from rat_fight import KILL, TWO_ROUNDS, check_every_copy, rat_fight

from forgery import Forgery
from scenelog.events import DiceAdded
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.files import scene_source
from support import cli, play, refusal, start, story_text

WEAKER = "correct step=5 set.damage_faces=2 reason=misread"


def table(scene):
    state = scene.state
    return state.turns and (state.turns.round, state.turns.current), state.cast["Rat"].health.current


@pytest.fixture
def scene():
    return rat_fight(KILL, *TWO_ROUNDS, health=8)


def test_the_refusal_and_the_preview_offer_to_pass_its_turns(scene):
    with pytest.raises(Refused, match="To pass the turns of Rat and keep the rest, add “pass_turns”"):
        play(scene, WEAKER)
    fields = {"step": 5, "set": {"damage_faces": [2]}}
    assert scene.preview("correct", **fields).passing == (["Rat"], [])
    answer = scene.preview("correct", **fields, pass_turns=True)
    assert (answer.refused, [one.step for one in answer.changes if one.kind == "passed"]) == ([], [6, 9])


@pytest.mark.parametrize("line", [WEAKER, "void step=5 reason=never"])
def test_its_turns_are_passed_on_the_record_and_the_rest_is_kept(scene, line, tmp_path):
    before = report(scene.state)
    play(scene, f"{line} pass_turns")
    assert table(scene) == ((2, "Bo"), 6 if line == WEAKER else 8)
    assert [one.name for one in scene.state.acts][-2:] == ["Search", "Listen"]
    assert "2 turns of Rat are passed." in story_text(scene.seen_by("ana"))
    assert scene.whatif().differs == []
    check_every_copy(scene, tmp_path)
    assert state_of(checked(scene_source(scene), tmp_path)) == state_of(scene)
    play(scene, "void reason=no")
    assert report(scene.state) | {"step": 0} == before | {"step": 0}


def test_a_second_correction_keeps_the_passes_for_as_long_as_it_stands(scene, tmp_path):
    play(scene, f"{WEAKER} pass_turns", "correct step=5 set.damage_faces=3 reason=again")
    assert table(scene) == ((2, "Bo"), 5)
    play(scene, "correct step=5 set.damage_faces=8 reason=right")
    assert table(scene) == ((2, "Bo"), 0)
    assert "Step 6: Rat has no turn to pass after all." in story_text(scene)
    check_every_copy(scene, tmp_path)


def test_a_passed_turn_still_has_its_poison(tmp_path):
    poison = {"Poisoned": {"each_turn": [{"damage": "1d2"}]}}
    scene = rat_fight(KILL, "condition who=Rat name=Poisoned", *TWO_ROUNDS, health=8, conditions=poison)
    step = scene.do(
        "correct", step=5, set={"damage_faces": [2]}, reason="x", pass_turns=True, roll_missing=True
    )
    ticks = [event.faces[0] for event in step.events if isinstance(event, DiceAdded)]
    assert (len(ticks), table(scene)) == (2, ((2, "Bo"), 6 - sum(ticks)))
    check_every_copy(scene, tmp_path)


def test_someone_who_falls_sooner_loses_only_their_own_steps(tmp_path):
    weak = KILL.replace("=8", "=2")
    scene = rat_fight(weak, "end-turn", "act who=Rat name=Squeak", *TWO_ROUNDS[:3], health=8)
    harder = "correct step=5 set.damage_faces=8 reason=misread"
    with pytest.raises(Refused, match="add “pass_turns” and drop=7,8"):
        play(scene, harder)
    play(scene, f"{harder} pass_turns drop=7,8")
    assert (table(scene), scene.state.acts[-1].name) == (((2, "Ana"), 0), "Search")
    check_every_copy(scene, tmp_path)


def test_rounds_that_ended_as_the_last_one_fell_still_end_there(tmp_path):
    falls = ("change who=Rat by=-5", "change who=Rat by=-4", "change who=Bo by=-20", "change who=Ana by=-20")
    scene = rat_fight(*falls, "change who=Ana by=5", "open id=again kind=initiative who=Ana attribute=Might")
    assert scene.state.turns is None
    play(scene, "void step=5 reason=never pass_turns")
    assert table(scene) == (None, 5)
    assert "Step 8: The rounds still end here." in story_text(scene)
    check_every_copy(scene, tmp_path)


def test_a_fight_that_was_won_is_fought_on_with_new_dice(tmp_path):
    scene = rat_fight(KILL, "fight", health=8)
    play(scene, f"{WEAKER} roll_missing")
    assert scene.state.won is not None
    assert any(roll.step == 6 for roll in scene.state.rolls)
    check_every_copy(scene, tmp_path)


def test_a_later_scene_carries_someone_whose_turns_were_passed(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        rat_fight(KILL, *TWO_ROUNDS, health=8, campaign=campaign, title="one")
        later = start("d20", "carry who=Rat", campaign=campaign, cast={})
        told = cli("do", log, "--scene", "one", *WEAKER.split(), "--dry-run").output
        assert "add “pass_turns”" in told
        play(campaign.scene("one"), f"{WEAKER} pass_turns")
        assert (later.state.cast["Rat"].health.current, later.audit().problems) == (6, [])


def test_an_audit_catches_turns_that_nobody_asked_to_pass(scene, tmp_path):
    play(scene, f"{WEAKER} pass_turns")
    forgery = Forgery(scene)
    del forgery.event(11, "step-taken")["command"]["pass_turns"]
    problems = Recording.load(forgery.rechain().write(tmp_path / "forged.jsonl")).audit().problems
    assert {one.code for one in problems} == {"corrected-command"}


def test_only_an_older_step_has_turns_to_pass(scene):
    assert refusal(scene, "void reason=x pass_turns") == "gaps-need-step"
