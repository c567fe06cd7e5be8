"""The story of abilities, conditions, reactions and prices, for the game master and for players."""

import pytest
from spells import BLAST, CLUB, END_TURN, HIT, ROUNDS, SHIELD, party, tidy, told, use

from chance import plays
from random_corrections import corrected_at_random
from random_play import RULE_SETS
from scenelog.app.narration import explain, plain, speaking, status
from scenelog.app.narration.story import narrate_alone
from support import fighters, play, start, story


def test_a_blast_is_told_target_by_target_with_one_damage_roll():
    assert told(party(*ROUNDS, BLAST | {"faces": [13, 14]})) == [
        "Wren uses Blast on Ogre and Imp. 1 action, 2 left 1 PM, 4 left",
        "Ogre rolls a save of Speed against Blast.",
        "d20 [13] + 0 Speed = 13 against ND 14: failure by 1",
        "Damage from Blast (fire): 3d6 [6 5 4] = 15",
        "Ogre takes 15 damage. PV 15/30",
        "Ogre now has the condition Singed.",
        "Imp rolls a save of Speed against Blast.",
        "d20 [14] + 0 Speed = 14 against ND 14: success on the number",
        "Imp takes 2 damage (half, resists fire, reduction 1). PV 28/30",
    ]


def test_a_player_learns_neither_the_cost_nor_the_nd_nor_the_dice_of_a_hidden_caster():
    scene = party(BLAST | {"faces": [13, 15]}, hidden=["Wren"])
    assert told(scene.seen_by("olga"))[:5] == [
        "Wren uses Blast on Ogre and Imp.",
        "Ogre rolls a save of Speed against Blast.",
        "d20 [13] + 0 Speed = 13 against a hidden ND: failure",
        "Damage from Blast (fire): 15",
        "Ogre takes 15 damage. PV 15/30",
    ]


def test_a_heal_names_its_ability_once_and_shows_the_health():
    scene = party({"do": "change", "who": "Ogre", "by": -20}, use("Mend", "Ogre", damage_faces=[4]))
    assert told(scene) == [
        "Wren uses Mend on Ogre.",
        "Healing from Mend: 1d8+3 [4] = 7",
        "Ogre: +7 PV. PV 17/30",
    ]


def test_an_ability_with_a_test_is_not_announced_twice():
    assert told(party(use("Dart", "Ogre", faces=[12]))) == [
        "Wren uses Dart on Ogre.",
        "Wren tests Speed against Ogre.",
        "d20 [12] + 0 Speed = 12 against defence 10: success by 2",
        "Ogre takes 2 damage. PV 28/30",
        "For Ogre: It stings.",
    ]


def test_a_blessing_shows_its_dice_under_the_test():
    scene = party(use("Bless", "Ogre"), CLUB | {"faces": [2, 3]})
    assert (
        told(scene, 1)[1]
        == "Ogre now has the condition Blessed (+1d4 to attacks and saves, sustained by Wren)."
    )
    assert told(scene)[1:] == [
        "d20 [2] + 0 Speed + 3 Blessed = 5 against defence 10: failure by 5",
        "Blessed: 1d4 [3] = 3",
    ]


def test_a_poison_is_named_when_it_ticks_and_when_it_is_shaken_off():
    scene = party(*ROUNDS, use("Hex", "Ogre"), END_TURN, END_TURN | {"faces": [12]})
    assert told(scene, 5)[1:] == ["Ogre takes 2 damage (Poisoned). PV 28/30"]
    assert told(scene)[:3:2] == [
        "Ogre rolls a save of Speed against Poisoned.",
        "Poisoned no longer affects Ogre.",
    ]


def test_a_wait_lists_its_choices_only_for_their_owner():
    scene = party(*HIT)
    assert (
        told(scene.seen_by("wes"))[-1]
        == "Waiting for Wren to answer Club: react with Shield or Dodge, or pass."
    )
    assert told(scene.seen_by("olga"))[-1] == "Waiting for Wren to answer Club."
    assert told(scene)[-1] in map(plain, status(scene.state))


def test_a_shield_turns_a_hit_into_a_miss():
    assert told(party(*HIT, SHIELD))[:3] == [
        "Wren answers Club with Shield. 1 action, 2 left 1 PM, 4 left",
        "Wren now has the condition Shielded (+3 to defence, for this hit only).",
        "Ogre now misses against defence 13: failure by 2.",
    ]


def test_a_shield_may_not_be_enough():
    scene = party(*ROUNDS, END_TURN, CLUB | {"faces": [15]}, SHIELD | {"damage_faces": [3]})
    assert told(scene)[2:4] == [
        "Ogre still hits against defence 13: success by 2.",
        "Damage from Club: 1d8 [3] = 3",
    ]


def test_a_dodge_is_a_test_against_the_attackers_total():
    lines = told(party(*HIT, SHIELD | {"name": "Dodge", "faces": [11]}))
    assert lines[1::2] == ["Wren tests Speed against Ogre's total.", "Ogre's hit comes to nothing."]


def test_passing_is_told():
    assert told(party(*HIT, {"do": "pass", "who": "Wren"}))[0] == "Wren does not react."


def test_an_automatic_reaction_and_its_attack_each_have_their_own_cost():
    scene = party({"do": "auto", "who": "Wren", "name": "Shield", "auto": "to-miss"}, *HIT)
    assert told(scene, 1) == ["Wren will react with Shield whenever that turns a hit into a miss."]
    assert told(scene)[:3:2] == [
        "Ogre attacks Wren with Club. 1 action, 2 left",
        "Wren answers Club with Shield. 1 action, 2 left 1 PM, 4 left",
    ]


def test_an_awaited_save_gives_its_terms():
    scene = party(BLAST | {"damage_faces": None}, options={"own_saves": True})
    assert told(scene)[-1] == "Waiting for Ogre to make a save (Blast, Speed, ND 14)."


def test_temporary_points_are_gained_kept_shown_and_lost():
    scene = party(use("Ward", damage_faces=[5]), use("Ward", damage_faces=[2]))
    assert told(scene, 1)[-1] == "Wren now has 5 temporary points."
    assert told(scene)[-1] == "Wren keeps 5 temporary points, which is more than 2."
    assert "Wren PV 30/30, PM 5/5 +5 temporary" in map(tidy, status(scene.state))
    scene.do(CLUB, damage_faces=[8])
    assert told(scene)[-1] == "Wren takes 8 damage (5 off temporary points). PV 27/30"


def test_the_status_lists_the_abilities_of_open_sheets_only():
    listed = "Wren: can use Blast, Mend, Ward, Bless, Dart, Hex can react with Shield, Dodge"
    scene = party(hidden=["Wren"])
    assert listed in map(tidy, status(scene.state))
    assert "Blast" not in "".join(map(plain, status(scene.seen_by("olga").state)))


def test_a_trap_has_no_user():
    scene = party({"do": "use", "name": "Spikes", "target": ["Wren", "Ogre"], "damage_faces": [1, 2]})
    assert told(scene)[:2] == ["Spikes is set off on Wren and Ogre.", "Damage from Spikes: 2d6 [1 2] = 3"]


WALL = {"do": "open", "id": "wall", "kind": "extended", "who": "Ada", "attribute": "Might", "nd": [8, 10]}
WALL |= {"skill": "Climb", "cost": 2, "each": [{"when": "failure", "change": -1, "resource": "PM"}]}


def at_the_wall(**terms):
    scene = start("attribute-dice", cast=fighters("attribute-dice"))
    scene.do(WALL | terms)
    return scene


def test_a_challenge_opens_with_its_price_which_is_named_when_it_falls():
    scene = at_the_wall()
    assert told(scene)[2:] == [
        "The ND for each success in turn: 8, 10.",
        "In rounds, each roll costs 2 actions.",
        "After each roll, on failure: −1 PM.",
    ]
    play(scene, "open id=f kind=initiative who=Ada attribute=Might", "test who=Ada challenge=f")
    play(scene, "test who=Ada challenge=wall faces=1")
    assert told(scene)[::3] == [
        "Ada tests Might + Climb for wall. 2 actions, 1 left",
        "Ada: −1 PM (wall). PM 2/3",
    ]


def test_a_hidden_challenge_shows_players_only_its_cost():
    assert told(at_the_wall(hidden=True).seen_by("ana"))[2:] == ["In rounds, each roll costs 2 actions."]


def test_a_long_attack_is_begun_and_then_made():
    heavy = {"do": "edit", "who": "Ogre", "attacks": {"Club": {"cost": 2}}}
    begin = {"do": "attack", "who": "Ogre", "name": "Club", "target": "Wren", "spend": 1}
    scene = party(heavy, *ROUNDS, END_TURN, begin, {"do": "continue", "who": "Ogre", "faces": [2]})
    assert told(scene, 6) == ["Ogre begins Club at Wren, with 1 action to go. 1 action, 2 left"]
    assert told(scene)[0] == "Ogre attacks Wren with Club. 1 action, 1 left"


def test_help_for_an_attack_names_no_challenge():
    line = "help who=Ben helps=Ada attribute=Might faces=9"
    lines = told(start("attribute-dice", line, cast=fighters("attribute-dice")))
    assert lines[0] == "Ben tries to help Ada attack."
    assert lines[-1].startswith("Ada's next attack")


def test_initiative_is_rolled_anew_each_round():
    scene = party(ROUNDS[0] | {"each_round": True}, *ROUNDS[1:], END_TURN, END_TURN | {"faces": [1, 7]})
    assert told(scene)[0] == "The round is over, and initiative is rolled anew."
    assert told(scene)[-2] == "The order is Ogre → Wren."


def test_faces_that_no_roll_took_are_warned_of():
    assert "19" in told(party(use("Dart", "Ogre", faces=[2, 19])))[-1]


def test_an_edit_names_the_ability_that_it_adds():
    scene = party({"do": "edit", "who": "Imp", "abilities": {"Nip": {"then": [{"damage": 1}]}}})
    assert told(scene) == ["Imp's sheet changes: Nip."]
    scene.do("edit", who="Imp", knows=["Spikes"])
    assert told(scene) == ["Imp's sheet changes: Spikes."]


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(2)
def test_any_scene_can_be_told_and_explained_to_anyone(rules, chance):
    scene = corrected_at_random(rules, chance)
    for view, tongue in ((scene, "en"), (scene.seen_by("ana"), "fr")):
        with speaking(tongue):
            steps = list(view.steps())
            lines = [one for step in steps for one in narrate_alone(step, scene.state.started)]
            eventful = [step.number for step in steps if len(step.events) > 3][-12:]
            lines += (one for number in eventful for part in explain(view, number) for one in part.lines)
            assert [text for text in (*story(view), *map(plain, lines)) if "None" in text] == []
