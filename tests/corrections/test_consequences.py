"""K14 with abilities: all that followed a corrected roll is decided again, each die at its own site."""

import pytest
from arena import (
    MIGHT,
    arena,
    audits,
    health,
    in_rounds,
    refused,
    save,
)

BLAST = {"targets": 3, "save": save(12), "then": [{"damage": "8d6", "half": True}]}
BITE = {"test": MIGHT, "then": [{"save": save(12), "then": [{"damage": "1d12"}]}, {"damage": "1d12"}]}
SHIELD = {
    "moment": "hit",
    "then": [{"condition": "Shielded", "to": "self", "defence": 5, "until": "settled"}],
}
TOUGH = {"resources": {"PV": 99}}


def correct(scene, step, **fields):
    return scene.do("correct", step=step, set=fields, reason="misheard")


def faces(scene):
    return {(roll.who, roll.event.site): roll.faces for roll in scene.state.rolls if not roll.voided}


def saving(who, by):
    return {who: {"modifiers": {"cover": by}}}


def test_one_corrected_save_changes_only_that_targets_damage():
    scene = arena(ana={"abilities": {"Blast": BLAST}}, bo=TOUGH, orc=TOUGH)
    scene.do("use", who="Ana", name="Blast", target=["Orc", "Bo"], faces=[11, 5], damage_faces=[3] * 8)
    correct(scene, 1, saves=saving("Orc", 1))
    assert (health(scene), audits(scene)) == ([20, 75, 87], True)
    correct(scene, 1, faces=[11, 15])
    assert (health(scene), audits(scene)) == ([20, 87, 87], True)


def test_a_target_who_is_taken_out_or_swapped_shifts_no_drawn_die():
    scene = arena(ana={"abilities": {"Blast": BLAST}} | TOUGH, bo=TOUGH, orc=TOUGH, seed=2)
    scene.do("use", who="Ana", name="Blast", target=["Orc", "Bo"])
    before = faces(scene)
    correct(scene, 1, target=["Bo"])
    assert faces(scene) == {site: before[site] for site in before if site[0] != "Orc"}
    correct(scene, 1, target=["Bo", "Ana"])
    assert (faces(scene)["Ana", "roll"], audits(scene)) == (before["Orc", "roll"], True)


@pytest.mark.parametrize("typed", [{}, {"faces": [15, 2], "damage_faces": [1, 4]}])
def test_a_branch_that_is_no_longer_taken_shifts_no_later_die(typed):
    scene = arena(ana={"abilities": {"Bite": BITE}}, seed=6)
    scene.do(
        "use", who="Ana", name="Bite", target="Orc", modifiers={"aim": 9}, saves=saving("Orc", -30), **typed
    )
    before = faces(scene)
    assert before["Ana", "save/damage"] != before["Ana", "damage"]
    correct(scene, 1, saves=saving("Orc", 30))
    del before["Ana", "save/damage"]
    assert (faces(scene), audits(scene)) == (before, True)


def test_a_branch_that_is_now_taken_gets_its_die_typed_in_beside_the_drawn_ones():
    scene = arena(ana={"abilities": {"Bite": BITE}}, seed=6)
    scene.do("use", who="Ana", name="Bite", target="Orc", modifiers={"aim": 9}, saves=saving("Orc", 30))
    before, failing = faces(scene), {"saves": saving("Orc", -30)}
    assert "1d12 for Ana’s damage" in str(refused(scene, "correct", step=1, set=failing, reason="r"))
    assert refused(scene, "correct", step=1, set={"damage_faces": 4}, reason="r").code == "faces-were-drawn"
    correct(scene, 1, **failing, damage_faces=3)
    assert (faces(scene), audits(scene)) == (before | {("Ana", "save/damage"): [3]}, True)


def test_a_shielded_hit_that_now_beats_the_shield_deals_its_damage():
    scene = in_rounds(arena(ana={"abilities": {"Shield": SHIELD}}), "Orc")
    hit = scene.do("attack", who="Orc", name="Sword", target="Ana", faces=14).number
    scene.do("react", who="Ana", name="Shield")
    refusal = refused(scene, "correct", step=hit, set={"modifiers": {"flank": 2}}, reason="r")
    assert f"Step {hit + 1}: it would need 1d8 for Orc’s damage" in str(refusal)
    correct(scene, hit + 1, damage_faces=6)
    correct(scene, hit, modifiers={"flank": 2})
    assert (health(scene, "Ana"), audits(scene)) == ([14], True)


def test_a_hit_that_a_shield_now_turns_loses_its_damage():
    scene = in_rounds(arena(ana={"abilities": {"Shield": SHIELD}}), "Orc")
    hit = scene.do("attack", who="Orc", name="Sword", target="Ana", faces=15).number
    scene.do("react", who="Ana", name="Shield")
    assert health(scene, "Ana") < [20]
    correct(scene, hit, modifiers={"fog": -1})
    assert (health(scene, "Ana"), audits(scene)) == ([20], True)


def test_a_later_test_keeps_its_own_face_when_its_blessing_is_taken_back():
    scene = arena()
    scene.do("condition", who="Ana", name="Blessed", modifier="1d4", advantage=True)
    scene.do("test", who="Ana", nd=10, faces=[8, 2, 3])
    scene.do("void", step=1, reason="it had worn off")
    assert ([(roll.total, roll.outcome) for roll in scene.state.rolls], audits(scene)) == (
        [(8, "failure")],
        True,
    )


def test_a_corrected_roll_in_a_challenge_takes_its_price_back():
    scene = arena()
    scene.do("test", who="Ana", nd=10, faces=9, then=[{"when": "failure", "damage": "2d6"}])
    correct(scene, 1, modifiers={"rope": 1})
    assert (health(scene, "Ana"), audits(scene)) == ([20], True)


def test_a_corrected_save_counts_in_favour_of_whoever_made_it():
    scene = arena(orc={"abilities": {"Bite": BITE}})
    scene.do("use", who="Orc", name="Bite", target="Bo", faces=[15, 11], damage_faces=[4, 4])
    correct(scene, 1, saves=saving("Bo", 1))
    assert [(one.who, one.leaning) for one in scene.audit().interventions] == [(("Bo",), "for")]


def test_a_player_may_appeal_a_step_of_anothers_that_fell_on_them():
    scene = arena(orc={"hidden": True, "abilities": {"Blast": BLAST}})
    scene.do("use", who="Orc", name="Blast", target=["Ana", "Bo"], damage_faces=[1] * 8)
    scene.do("damage", target="Bo", dice=2)
    scene.do_as("ana", "appeal step=1 reason=amulet")
    scene.do_as("bo", "appeal step=2 reason=rope")
    assert ({step: one.who for step, one in scene.state.appeals.items()}, audits(scene)) == (
        {1: "Ana", 2: "Bo"},
        True,
    )
    assert "amulet" not in "".join(scene.seen_by("bo").export())

    def code(who, step, **fields):
        return refused(scene, "appeal", who=who, step=step, reason="x", **fields).code

    assert [code("Ana", 2), code("Ana", 1, unset="saves"), code("Bo", 1)] == [
        "not-their-step",
        "reason-only",
        "already-appealed",
    ]
