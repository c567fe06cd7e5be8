"""E3, E9-E11 and P14: reactions that matter, and rolls that a step waits for."""

import pytest
from arena import (
    MIGHT,
    arena,
    audits,
    conditions,
    health,
    in_rounds,
    left,
    refused,
    save,
)

from scenelog.projections import report
from scenelog.scenes import Campaign

SHIELDED = {"condition": "Shielded", "to": "self", "defence": 5, "until": "settled"}
SHIELD = {"moment": "hit", "uses": {"PM": 1}, "then": [SHIELDED]}
DODGE = {"moment": "hit", "test": MIGHT | {"against": "roll"}, "then": [{"cancel": True}]}
REBUKE = {"moment": "hurt", "then": [{"damage": 3}]}
BLAST = {"targets": 3, "save": save(12), "then": [{"damage": "2d6", "half": True}]}
SWING = {"who": "Orc", "name": "Sword", "target": "Ana"}


def guarded(orc=(), **abilities):
    """It is the Orc's turn, and Ana has three actions left for these reactions."""
    return in_rounds(arena(ana={"abilities": abilities}, orc=orc), "Orc")


def waiting(recording):
    return report(recording.state)["waiting"]


def test_a_shield_turns_a_hit_into_a_miss_and_a_void_brings_the_wait_back():
    scene = guarded(Shield=SHIELD)
    scene.do("attack", **SWING, faces=14)
    assert (waiting(scene), health(scene, "Ana")) == ({"who": "Ana", "choices": ["Shield"]}, [20])
    scene.do("react", who="Ana", name="Shield")
    hit = scene.state.rolls[-1]
    assert (hit.outcome, hit.event.nd, waiting(scene), conditions(scene, "Ana")) == ("failure", 15, None, [])
    assert (left(scene, "Ana"), scene.state.turns.actions["Ana"], audits(scene)) == (4, 2, True)
    scene.do("void", reason="she thinks again")
    assert (scene.state.rolls[-1].outcome, waiting(scene)["who"]) == ("success", "Ana")
    scene.do("pass", damage_faces=6)
    assert (health(scene, "Ana"), audits(scene)) == ([14], True)


def test_a_settled_condition_still_counts_for_the_damage_of_its_hit():
    brace = {
        "moment": "hit",
        "then": [{"condition": "Braced", "to": "self", "halves": True, "until": "settled"}],
    }
    scene = guarded(Brace=brace)
    scene.do("attack", **SWING, faces=14)
    scene.do("react", who="Ana", name="Brace", damage_faces=7)
    assert (health(scene, "Ana"), conditions(scene, "Ana")) == ([17], [])


def test_a_settled_condition_waits_for_the_damage_of_a_held_attack():
    braced = {"condition": "Braced", "to": "self", "halves": True, "until": "settled"}
    scene = guarded(Brace={"moment": "hit", "then": [braced]})
    scene.do("attack", **SWING, faces=14, hold=True)
    scene.do("settle", who="Orc")
    scene.do("react", who="Ana", name="Brace")
    scene.do("damage", who="Orc", faces=4)
    assert (health(scene, "Ana"), conditions(scene, "Ana"), audits(scene)) == ([18], [], True)


def test_a_hit_is_judged_again_even_if_its_attacker_has_fallen():
    scene = guarded(Thorns={"moment": "hit", "then": [SHIELDED, {"damage": 20}]})
    scene.do("attack", **SWING, faces=14)
    scene.do("react", who="Ana", name="Thorns")
    assert scene.state.rolls[-1].outcome == "failure"


def test_a_reaction_to_a_trigger_at_someone_else_must_name_its_target():
    scene = guarded(Jab={"on": "Move", "auto": "always", "then": [{"damage": 3}]})
    scene.do("trigger", name="Move", target="Orc")
    assert refused(scene, "react", who="Ana", name="Jab").code == "missing-key"
    scene.do("react", who="Ana", name="Jab", target="Orc")
    assert health(scene) == [20, 20, 17]


def test_an_action_takes_the_faces_of_the_automatic_reactions_that_it_sets_off():
    scene = guarded(Jab={"on": "Run", "auto": "always", "test": MIGHT, "then": [{"damage": "1d6"}]})
    scene.do("act", who="Orc", name="Run", faces=10, damage_faces=5)
    assert (health(scene, "Orc"), audits(scene)) == ([15], True)


def test_only_the_target_sees_her_choices():
    scene = guarded(Shield=SHIELD)
    scene.do("attack", **SWING, faces=14)
    assert [waiting(scene.seen_by(player))["choices"] for player in ("ana", "bo")] == [["Shield"], None]


def test_only_an_answer_and_the_keeping_of_the_record_are_taken_during_a_wait():
    scene = guarded(Shield=SHIELD, Rebuke=REBUKE)
    scene.do("attack", **SWING, faces=14)
    others = {
        "end-turn": {},
        "close": {},
        "pass": {"who": "Bo"},
        "test": {"who": "Ana", "nd": 5},
        "fight": {},
    }
    assert {refused(scene, do, **fields).code for do, fields in others.items()} == {"awaits-reaction"}
    assert refused(scene, "react", who="Ana", name="Rebuke").code == "not-for-a-hit"
    for do, fields in {"note": {"text": "hm"}, "roll": {"dice": "d6"}, "reveal": {}}.items():
        scene.do(do, **fields)
    scene.do("pass")
    assert refused(scene, "pass").code == "nobody-awaited"


@pytest.mark.parametrize(
    "unable",
    [
        {"do": "change", "who": "Ana", "by": -5, "resource": "PM"},
        {"do": "edit", "who": "Ana", "abilities": {"Shield": {"cost": 4}}},
        {"do": "end-rounds"},
    ],
)
def test_nothing_stops_for_someone_who_cannot_react(unable):
    scene = guarded(Shield=SHIELD)
    scene.do(unable)
    scene.do("attack", **SWING, faces=14, damage_faces=2)
    assert (waiting(scene), health(scene, "Ana")) == (None, [18])


@pytest.mark.parametrize(("face", "after"), [(14, 20), (13, 15)])
def test_a_test_against_the_roll_has_its_total_as_the_nd(face, after):
    scene = guarded(Dodge=DODGE)
    scene.do("attack", **SWING, faces=14)
    scene.do("react", who="Ana", name="Dodge", faces=face, damage_faces=5)
    assert (health(scene, "Ana"), refused(scene, "damage", who="Orc").code) == ([after], "no-hit")


def test_a_hit_has_no_consequences_once_its_attacker_is_down_and_a_reactions_test_never_stops():
    riposte = {"moment": "hit", "test": MIGHT, "then": [{"damage": 20}]}
    scene = guarded({"abilities": {"Shield": SHIELD}}, Riposte=riposte)
    scene.do("attack", **SWING, faces=14)
    scene.do("react", who="Ana", name="Riposte", faces=10)
    assert (health(scene), waiting(scene), scene.state.turns.current) == ([20, 20, 0], None, "Ana")


def test_the_rest_of_an_ability_follows_the_answer_and_may_stop_again():
    scene = guarded({"abilities": {"Flurry": {"parts": ["Sword"] * 3}}}, Shield=SHIELD)
    scene.do("use", who="Orc", name="Flurry", target=["Ana", "Bo", "Ana"], faces=14)
    scene.do("react", who="Ana", name="Shield", faces=[11, 12], damage_faces=3)
    assert (health(scene), waiting(scene)["who"]) == ([20, 17, 20], "Ana")
    scene.do("pass", who="Ana", damage_faces=4)
    assert (health(scene), audits(scene)) == ([16, 17, 20], True)


def test_a_held_attack_stops_for_a_reaction_when_it_is_settled():
    scene = guarded(Shield=SHIELD)
    scene.do("attack", **SWING, faces=14, hold=True)
    scene.do("settle", who="Orc")
    scene.do("react", who="Ana", name="Shield")
    assert (refused(scene, "damage", who="Orc").code, audits(scene)) == ("no-hit", True)


def test_a_wait_outlasts_reopening_the_campaign(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign, campaign.batch():
        scene = in_rounds(arena(campaign=campaign, ana={"abilities": {"Shield": SHIELD}}), "Orc")
        scene.do("attack", **SWING, faces=14)
        for _ in range(150):  # Enough for a snapshot.
            scene.do("note", text="She thinks.")
    with Campaign(tmp_path / "game.db") as campaign:
        campaign.scene().do("react", who="Ana", name="Shield")
        assert campaign.scene().state.rolls[-1].outcome == "failure"


def test_damage_can_be_answered_once_until_the_prompts_close():
    scene = guarded(Rebuke=REBUKE)
    scene.do("attack", **SWING, faces=14, damage_faces=2)
    assert refused(scene, "react", who="Ana", name="Rebuke", target="Bo").code == "target-is-answered"
    scene.do("react", who="Ana", name="Rebuke")
    assert (health(scene), refused(scene, "react", who="Ana", name="Rebuke").code) == (
        [18, 20, 17],
        "not-hurt",
    )
    scene.do("attack", **SWING, faces=14, damage_faces=2)
    scene.do("act", who="Orc", name="Grin")
    assert refused(scene, "react", who="Ana", name="Rebuke").code == "not-hurt"


def test_no_damage_or_a_traps_cannot_be_answered():
    scene = guarded(Rebuke=REBUKE)
    scene.do("edit", who="Ana", reduction=8)
    scene.do("attack", **SWING, faces=14)
    scene.do("damage", dice=12, target="Ana")
    assert refused(scene, "react", who="Ana", name="Rebuke").code == "not-hurt"


def test_a_scenes_reaction_is_open_to_everyone_and_falls_on_whoever_it_answers():
    scene = in_rounds(
        arena(reactions={"Trip": {"on": "Run", "uses": {"PM": 2}, "then": [{"damage": "Might+2"}]}}), "Orc"
    )
    scene.do("act", who="Orc", name="Run")
    scene.do("react", who="Bo", name="Trip")
    assert (health(scene), left(scene, "Bo"), audits(scene)) == ([20, 20, 18], 3, True)


@pytest.mark.parametrize(
    ("auto", "face", "after"),
    [("to-miss", 14, (20, 4)), ("to-miss", 15, (18, 5)), ("to-miss", 20, (18, 5)), ("always", 15, (18, 4))],
)
def test_an_automatic_reaction_is_made_without_waiting(auto, face, after):
    scene = guarded(Shield=SHIELD | {"auto": auto})
    scene.do("attack", **SWING, faces=face, damage_faces=2)
    assert (*health(scene, "Ana"), left(scene, "Ana"), waiting(scene), audits(scene)) == (*after, None, True)


def test_an_ability_is_aimed_at_each_of_its_targets():
    scene = arena(reactions={"Duck": {"on": "Blast", "targeted": True}}, orc={"abilities": {"Blast": BLAST}})
    in_rounds(scene, "Orc").do("use", who="Orc", name="Blast", target=["Orc", "Bo"], damage_faces=[1, 1])
    scene.do("react", who="Bo", name="Duck")
    assert refused(scene, "react", who="Ana", name="Duck").code == "no-prompt"


def test_a_player_sets_and_lifts_her_own_automatic_reaction():
    scene = guarded(Rebuke=REBUKE)
    for auto, after in (("always", 17), ("never", 17)):
        scene.do("auto", who="Ana", name="rebuke", auto=auto)
        scene.do("attack", **SWING, faces=14, damage_faces=1)
        assert health(scene, "Orc") == [after]


def test_automatic_reactions_to_each_other_come_to_an_end():
    echo = {"Echo": {"on": ["Shout", "Echo"], "cost": 0, "auto": "always"}}
    scene = in_rounds(arena(reactions=echo), "Orc")
    scene.do("act", who="Orc", name="Shout")
    assert (3 < len(scene.state.acts) < 12, audits(scene)) == (True, True)


def test_a_fight_asks_nobody_and_spends_a_shield_only_to_turn_a_hit():
    ana = {
        "attacks": {},
        "resources": {"PV": 60, "PM": 99},
        "abilities": {"Shield": SHIELD, "Rebuke": REBUKE},
    }
    scene = in_rounds(arena(ana=ana, bo={"attacks": {}}, orc={"resources": {"PV": 900}}, seed=3))
    scene.do("fight")
    turned = [roll for roll in scene.state.rolls if roll.event.nd == 15]
    assert {roll.outcome for roll in turned} == {"failure"}
    assert (left(scene, "Ana"), waiting(scene), audits(scene)) == (99 - len(turned), None, True)
    assert health(scene, "Orc") < [900]


def test_with_own_saves_each_player_rolls_theirs_and_the_damage_is_still_rolled_once():
    scene = arena(orc={"abilities": {"Blast": BLAST}}, options={"own_saves": True})
    scene.do("use", who="Orc", name="Blast", target=["Orc", "Ana", "Bo"], faces=3, damage_faces=[4, 5])
    assert (waiting(scene)["who"], waiting(scene)["save"]["nd"], health(scene)) == ("Ana", 12, [20, 20, 11])
    assert refused(scene, "test", who="Ana", nd=5).code == "awaited-roll-is-fixed"
    assert refused(scene, "test", who="Bo").code == refused(scene, "pass").code == "awaits-roll"
    scene.do("test", who="Ana", modifiers={"cover": 2}, faces=10)
    scene.do("test", who="Bo", faces=10)
    assert (waiting(scene), health(scene), audits(scene)) == (None, [16, 11, 11], True)
    assert [roll.who for roll in scene.state.rolls] == ["Orc", "Orc", "Ana", "Bo"]


def test_the_end_of_a_turn_waits_for_its_own_save():
    scene = in_rounds(arena(options={"own_saves": True}))
    scene.do("condition", who="Ana", name="Dazed", ends_on=save(10))
    scene.do("end-turn", next="Orc")
    assert scene.state.turns.current == "Ana"
    scene.do("test", who="Ana", faces=10)
    assert (scene.state.turns.current, conditions(scene, "Ana")) == ("Orc", [])


def test_with_real_cards_every_test_and_save_waits_for_its_play():
    bite = {"test": MIGHT, "then": [{"save": save(8), "then": [{"damage": "1d4"}]}]}
    scene = arena("luck-cards", orc={"abilities": {"Bite": bite}}, options={"physical_deck": True})
    scene.do("deal", who="Orc", draws=["AH", "2C", "3C", "4C"])
    scene.do("deal", who="Ana", draws=["8H", "5C", "6C", "7C"])
    scene.do("condition", who="Ana", name="Cursed", modifier="-1d4")
    scene.do("use", who="Orc", name="Bite", target="Ana")
    assert refused(scene, "play", who="Orc", cards="KH", draws="8C").code == "not-in-hand"
    scene.do("play", who="Orc", cards="AH", draws="8C")
    scene.do("play", who="Ana", cards=["8H", "5C"], draws=["9C", "10C"], faces=1, damage_faces=3)
    assert (health(scene, "Ana"), waiting(scene), audits(scene)) == ([17], None, True)


def test_with_dealt_cards_a_character_who_has_no_player_plays_their_best():
    scene = arena("luck-cards", ana={"abilities": {"Blast": BLAST}}, seed=1)
    best = max(scene.rule_set.card_value(card, scene.rule_set.options()) for card in scene.state.hands["Orc"])
    scene.do("use", who="Ana", name="Blast", target=["Orc", "Bo"])
    assert (scene.state.rolls[0].total, waiting(scene)["who"], audits(scene)) == (best, "Bo", True)
