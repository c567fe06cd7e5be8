"""K14: a correction rolls the dice that its steps lack, or is given their faces."""

import json
import sqlite3
from contextlib import closing, suppress
from random import Random

import pytest
from cutting.files import checked, state_of
from random_fights import random_fight
from rat_fight import CAST, KILL, MISS, check_every_copy, rat_fight
from spells import CLUB, END_TURN, ROUNDS, SHIELD, party

import verify_export
from forgery import Forgery
from random_corrections import a_correction
from scenelog.events import Corrected, DiceAdded, KeyUsed, Postponed
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.fairness import fairness
from scenelog.scenes.files import run_file, scene_source
from support import cli, play, refusal, start, story_text

HIT = {"step": 5, "set": {"modifiers": {"flanking": 2}}, "reason": "flanking"}
LINE = "correct step=5 set.modifiers.flanking=2 reason=flanking"


def added(step):
    return [event for event in step.events if isinstance(event, DiceAdded)]


def health(scene, who="Rat"):
    return scene.state.cast[who].health.current


def test_a_miss_becomes_a_hit_with_a_die_from_the_key_of_the_correcting_step(tmp_path):
    scene = rat_fight(MISS, "roll d6")
    step = scene.do("correct", **HIT, roll_missing=True, nonce="mine", seen=scene.receipt)
    [die] = added(step)
    assert (die.step, die.dice, die.origin, type(step.events[-1])) == (5, (8,), "witnessed", KeyUsed)
    assert health(scene) == 9 - die.faces[0]
    assert f"Rolled now for step 5: d8 {die.faces[0]}" in story_text(scene)
    play(scene, "roll d6", "correct step=5 set.modifiers.flanking=3 reason=more", "roll d6")
    assert (health(scene), scene.audit().dice) == (9 - die.faces[0], 4)
    assert {one.sides: one.count for one in fairness([scene]).dice}[8] == 1
    check_every_copy(scene, tmp_path)
    assert state_of(checked(scene_source(scene), tmp_path)) == state_of(scene)


def test_a_preview_and_a_refusal_name_the_dice_and_draw_none():
    scene = rat_fight(MISS)
    answer = scene.preview("correct", **HIT, roll_missing=True)
    assert answer.missing == (5, "Ana", "damage", (8,))
    assert [(one.kind, one.after["outcome"]) for one in answer.changes] == [("roll", "success")]
    with pytest.raises(Refused) as caught:
        scene.do("correct", **HIT)
    assert caught.value.data()["missing"]["words"] == "1d8 for Ana’s damage"
    assert scene.state.keys_used == 0


def test_a_formula_is_asked_for_whole():
    scene = rat_fight("edit who=Ana attacks.Sword.damage=2d6+1d4+1", MISS)
    assert scene.preview("correct", **HIT | {"step": 6}, roll_missing=True).missing.dice == (6, 6, 4)


def test_undoing_and_redoing_gives_the_same_faces_and_none_can_be_typed_over_them(tmp_path):
    scene = rat_fight(MISS)
    scene.do("correct", **HIT, roll_missing=True)
    left = health(scene)
    play(scene, "void reason=again")
    assert health(scene) == 9
    assert refusal(scene, f"{LINE} missing_faces=8") == "faces-left-over"
    assert refusal(scene, f"{LINE} set.damage_faces=8") == "faces-were-drawn"
    assert (added(scene.do("correct", **HIT, roll_missing=True)), health(scene)) == ([], left)
    check_every_copy(scene, tmp_path)
    assert state_of(checked(scene_source(scene), tmp_path)) == state_of(scene)


def test_given_faces_are_checked_and_go_with_their_correction(tmp_path):
    scene = rat_fight(MISS)
    assert refusal(scene, f"{LINE} missing_faces=9") == "no-such-face"
    assert refusal(scene, f"{LINE} missing_faces=3,3") == "faces-left-over"
    assert refusal(scene, f"{LINE} missing_faces=3 roll_missing") == "roll-or-give"
    play(scene, f"{LINE} missing_faces=3", "void reason=typo", f"{LINE} missing_faces=5")
    assert (health(scene), scene.state.rolls[-1].origin, scene.state.keys_used) == (4, "typed-in", 0)
    check_every_copy(scene, tmp_path)


def test_the_dice_may_be_missing_in_a_later_step(tmp_path):
    scene = party(*ROUNDS, END_TURN, CLUB, SHIELD)
    fields = {"step": 5, "set": {"modifiers": {"rage": 6}}, "reason": "rage", "roll_missing": True}
    assert scene.preview("correct", **fields).missing == (6, "Ogre", "damage", (8,))
    [die] = added(scene.do("correct", **fields))
    assert (die.step, health(scene, "Wren")) == (6, 30 - die.faces[0])
    check_every_copy(scene, tmp_path)


def test_faces_that_put_a_step_in_the_way_are_stored_and_the_correction_waits(tmp_path):
    scene = rat_fight(MISS, "end-turn", "act who=Rat name=Squeak", health=1)
    step = scene.do("correct", **HIT, roll_missing=True)
    assert [type(event) for event in step.events[1:]] == [DiceAdded, Postponed, KeyUsed]
    assert (health(scene), scene.audit().interventions[-1].step) == (1, 8)
    assert "The correction of step 5 is not made yet" in story_text(scene)
    assert refusal(scene, f"{LINE} roll_missing") == "in-the-way"
    assert added(scene.do("correct", **HIT, drop=[7])) == []
    assert list(scene.state.rolls[-1].faces) == list(added(step)[0].faces)
    check_every_copy(scene, tmp_path)
    assert state_of(checked(scene_source(scene), tmp_path)) == state_of(scene)


def test_a_later_scene_takes_the_rolled_damage_or_makes_the_correction_wait(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        bite = "attack who=Rat name=Bite target=Ana faces=10"
        first = rat_fight("change who=Ana by=-19", "end-turn", bite, campaign=campaign, title="one")
        later = start(
            "d20", "carry", "attack who=Ana name=Sword target=Bo faces=2", campaign=campaign, cast={}
        )
        fields = HIT | {"step": 7, "roll_missing": True}
        assert isinstance(first.do("correct", **fields).events[-2], Postponed)
        assert (health(first, "Ana"), later.last_step) == (1, 2)
        play(later, "void reason=down")
        assert first.do("correct", **fields).ran_on
        assert (health(later, "Ana"), first.audit().problems, later.audit().problems) == (0, [], [])
    with closing(sqlite3.connect(log)) as database:
        assert database.execute("SELECT type FROM rolls WHERE dice = '[4]'").fetchall() == [("damaged",)]


@pytest.mark.parametrize("how", [{"roll_missing": True}, {"missing_faces": [3]}])
def test_the_dice_of_a_hidden_sheet_stay_sealed_until_it_is_revealed(how, tmp_path):
    scene = rat_fight("end-turn", "attack who=Rat name=Bite target=Ana faces=10", rat={"hidden": True})
    step = scene.do("correct", **HIT | {"step": 6}, **how)
    [seen] = scene.seen_by("ana").steps(step.number, start=step.number)
    assert (added(seen)[0].faces, added(seen)[0].slot, "missing_faces" in seen.command) == ((), None, False)
    assert getattr(seen.events[-1], "key", None) is None
    check_every_copy(scene, tmp_path)
    play(scene, "reveal who=Rat")
    assert scene.seen_by("ana").audit().dice == ("roll_missing" in how)
    check_every_copy(scene, tmp_path)


@pytest.mark.parametrize("forged", ["the added die", "the restated roll", "the slot"])
def test_both_verifiers_catch_a_chosen_face(forged, tmp_path):
    scene = rat_fight("attack who=Ana name=Sword target=Rat modifiers.fog=-40", health=30, seed=1)
    scene.do("correct", step=5, set={"modifiers": {"fog": 40}}, reason="no fog", roll_missing=True)
    forgery = Forgery(scene)
    facts = [line["event"]["event"] for line in forgery.lines if line["event"]["type"] == "restated"]
    die, damage = forgery.event(6, "dice-added"), next(one for one in facts if one["type"] == "damaged")
    if forged == "the slot":  # The new die would stand in for one that was drawn before.
        test = next(one for one in facts if one["type"] == "tested")
        die["slot"], test["dice"], test["faces"] = ["test", "ana", None, 0, 0], [20, 8], [20, *die["faces"]]
    else:
        damage["faces"] = [damage["faces"][0] % 8 + 1]
        die["faces"] = damage["faces"] if forged == "the added die" else die["faces"]
    file = forgery.rechain().write(tmp_path / "forged.jsonl")
    assert not Recording.load(file).audit().passed("dice")
    assert verify_export.verify(file, [])[0] == 1


def test_the_terminal_says_which_dice_and_rolls_them(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        rat_fight(MISS, campaign=campaign)
    assert (
        "Step 5 needs 1d8 for Ana’s damage."
        in cli("do", log, *LINE.split(), "roll_missing", "--dry-run").output
    )
    assert json.loads(cli("do", log, *LINE.split(), "roll_missing", "--json").output)["step"] == 6


def test_a_prepared_scene_takes_no_dice_that_it_could_not_keep():
    scene = Campaign().start(title="Next", rules="d20", cast=CAST, prepared=True)
    play(scene, MISS)
    assert refusal(scene, "correct step=1 set.modifiers.a=2 roll_missing reason=x") == "gaps-when-prepared"


def corrected_fight(seed):
    """A random fight, played move by move, and then corrected at random with new dice and passed turns."""
    chance, scene = Random(seed), run_file(random_fight(seed), seed=seed, keep_going=True).scene
    if scene.state.undo.steps and next(scene.steps(start=scene.last_step)).command["do"] == "fight":
        scene.do("void", reason="by hand")
    for _ in range(25):
        with suppress(Refused):
            scene.do(a_move(scene.state, chance))
    commands = {step.number: step.command for step in scene.steps() if step.number}
    for _ in range(12):
        command = a_correction(commands, chance) | {"roll_missing": True, "pass_turns": True}
        before = report(scene.state), scene.state.keys_used
        try:
            step = scene.do(command)
        except Refused as refusal:
            assert (report(scene.state), scene.state.keys_used) == before
            if refusal.code != "in-the-way":
                continue
            try:
                step = scene.do(command, drop=refusal.params["steps"])
            except Refused:
                continue
        if any(isinstance(event, Corrected) for event in step.events) and chance.random() < 0.3:
            scene.do("void", reason="no")
    return scene


def a_move(state, chance):
    if state.turns is None or state.waiting is not None:
        return {"do": "pass", "who": state.waiting.who} if state.waiting else {"do": "note", "text": "idle"}
    who, target = state.turns.current, chance.choice(state.turns.order)
    sheet = state.cast[who].sheet
    moves = [{"do": "attack", "name": one.name} for one in sheet.attacks]
    moves += [{"do": "use", "name": one.name} for one in sheet.abilities]
    if not moves or chance.random() < 0.35:
        return {"do": "end-turn" if chance.random() < 0.95 else "fight"}
    return chance.choice(moves) | {"who": who, "target": target, "secret": chance.random() < 0.2}


def test_random_fights_can_be_corrected_with_new_dice(tmp_path):
    rolled = 0
    for scene in map(corrected_fight, (*range(5), 23)):  # In the last, a test and a save share a site.
        check_every_copy(scene, tmp_path)
        rolled += sum(len(added(step)) for step in scene.steps())
    assert rolled >= 3


FRAIL = CAST | {"Ana": CAST["Ana"] | {"resources": {"PV": 1}}}
SWING = "attack who=Ana name=Sword target=Rat faces=2"
"""A step that is in the way once any damage has felled Ana."""


def postponed_as_ana_sees_it(scene, line):
    step = scene.do(f"{line} roll_missing reason=x")
    assert isinstance(step.events[-2], Postponed)
    [seen] = scene.seen_by("ana").steps(step.number, start=step.number)
    return seen


def test_a_postponed_correction_does_not_name_someone_who_is_wholly_hidden(tmp_path):
    cast = FRAIL | {"Assassin": CAST["Rat"] | {"hidden": "wholly"}}
    scene = start("d20", "attack who=Rat name=Bite target=Ana faces=10", SWING, cast=cast, reactions={})
    line = "correct step=1 set.who=Assassin set.modifiers.ambush=5"
    postponed_as_ana_sees_it(scene, line)
    assert "assassin" not in "".join(scene.seen_by("ana").export()).lower()
    check_every_copy(scene, tmp_path)
    play(scene, f"{line} drop=2 reason=x")
    check_every_copy(scene, tmp_path)


@pytest.mark.parametrize(
    ("before", "attack", "line"),
    [
        ("note text=x", "Rat secret", "correct step=2 unset=secret set.modifiers.a=5"),
        ("join who=Ogre like=Rat hidden", "Ogre", "correct step=1 unset=hidden set.attributes.Might=5"),
    ],
)
def test_a_postponed_correction_opens_no_secret_that_it_would_have_ended(before, attack, line, tmp_path):
    cast = FRAIL | {"Rat": CAST["Rat"] | {"attacks": {"Bite": {"damage": "3d10", "attribute": "Might"}}}}
    bite = f"attack name=Bite target=Ana faces=10 who={attack}"
    scene = start("d20", before, bite, SWING, cast=cast, reactions={})
    seen = postponed_as_ana_sees_it(scene, line)
    assert ([(die.dice, die.faces) for die in added(seen)], seen.events[-1].key) == ([((), ())], None)
    check_every_copy(scene, tmp_path)
    play(scene, f"{line} drop=3 reason=x")
    check_every_copy(scene, tmp_path)
    play(scene, "reveal")
    assert scene.seen_by("ana").audit().dice == 3


def a_pool_that_was_typed_in():
    lines = ("edit who=Cy attributes.Prowess=2", "test who=Cy attribute=Prowess faces=3,4")
    return start("fitd", *lines, cast={"Cy": {"player": "ana", "attributes": {"Prowess": 1}}}, reactions={})


@pytest.mark.parametrize("how", ["roll_missing", "missing_faces=5"])
@pytest.mark.parametrize("line", ["step=1 set.attributes.Prowess=3", "step=2 set.modifiers.push=1"])
def test_a_roll_that_was_typed_in_keeps_its_faces_and_gets_one_more(line, how, tmp_path):
    scene = a_pool_that_was_typed_in()
    play(scene, "correct step=2 set.faces=3,2 reason=misread")
    with pytest.raises(Refused, match=r"beside the dice that it had, it would need 1d6.*roll_missing"):
        play(scene, f"correct {line} reason=x")
    [die] = added(scene.do(f"correct {line} {how} reason=x"))
    assert (scene.state.rolls[-1].faces, scene.state.rolls[-1].origin) == ([3, 2, *die.faces], "typed-in")
    check_every_copy(scene, tmp_path)
    assert state_of(checked(scene_source(scene), tmp_path)) == state_of(scene)


@pytest.mark.parametrize("more", [1, 2])
def test_typed_faces_cannot_take_the_place_of_a_die_that_was_rolled_for_them(more):
    scene = a_pool_that_was_typed_in()
    play(scene, f"correct step=2 set.modifiers.push={more} roll_missing reason=x")
    assert refusal(scene, "correct step=2 set.faces=3,4,6 reason=x") == "faces-were-drawn"
    assert refusal(scene, "correct step=2 set.faces=3,4,6,6,6 roll_missing reason=x") == "wrong-face-count"


def test_a_hit_that_becomes_a_critical_keeps_its_typed_damage(tmp_path):
    sheet = {"resources": {"HP": 30}, "defence": 12, "attacks": {"Sword": {"damage": "1d8"}}}
    hit = "attack who=Ana name=Sword target=Rat faces=15 damage_faces=4"
    scene = start("5e", hit, cast={"Ana": sheet | {"player": "ana"}, "Rat": sheet}, reactions={})
    [die] = added(scene.do("correct step=1 set.faces=20 roll_missing reason=x"))
    assert health(scene) == 30 - 4 - die.faces[0]
    check_every_copy(scene, tmp_path)


def test_a_scene_file_gives_added_dice_that_differ_from_older_rolls_only_in_their_origin(tmp_path):
    scene = rat_fight("edit who=Rat resources.PV=40", "fight", "rekey reason=lost", seed=1)
    assert added(scene.do("correct step=5 set.resources.PV=90 roll_missing reason=x"))
    assert state_of(checked(scene_source(scene), tmp_path)) == state_of(scene)


def test_a_given_face_can_be_typed_anew_in_its_own_step(tmp_path):
    poisoned = {"Poisoned": {"each_turn": [{"damage": "1d6"}]}}
    lines = (KILL, KILL, "condition who=Rat name=Poisoned", "end-turn", "act who=Bo name=Search")
    scene = rat_fight(*lines, health=16, conditions=poisoned)
    play(scene, "correct step=5 set.damage_faces=1 pass_turns missing_faces=2 reason=x", "note text=later")
    play(scene, "correct step=8 set.damage_faces=5 reason=typo")
    assert health(scene) == 16 - 1 - 8 - 5
    check_every_copy(scene, tmp_path)
