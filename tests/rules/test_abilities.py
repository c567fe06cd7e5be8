"""E1-E6, N5 and P6: using an ability, and each kind of consequence."""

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
    totals,
)

from scenelog.projections import report
from scenelog.scenes.rules import warnings_of

BLAST = {"uses": {"PM": 2}, "targets": 3, "save": save(12), "then": [{"damage": "2d6", "half": True}]}
BITE = {"test": MIGHT, "then": [{"damage": "1d4"}, {"save": save(12), "then": [{"condition": "Prone"}]}]}


def able(rules="d20", **abilities):
    return arena(rules, ana={"abilities": abilities})


def use(scene, name, *target, **fields):
    return scene.do("use", who="Ana", name=name, target=list(target) or None, **fields)


def test_one_roll_of_the_damage_serves_every_target_and_a_save_halves_it():
    scene = able(Blast=BLAST)
    use(scene, "Blast", "Orc", "Bo", faces=[11, 12], damage_faces=[3, 4])
    assert (totals(scene), health(scene), left(scene, "Ana")) == ([11, 7, 12], [20, 17, 13], 3)
    assert [roll.who for roll in scene.state.rolls] == ["Orc", "Ana", "Bo"]
    assert [(harm.who, harm.dealt) for harm in scene.state.rolls[1].harms] == [("Orc", 7), ("Bo", 3)]
    assert audits(scene)


def test_the_half_is_taken_before_the_sheet_doubles_and_reduces():
    scene = arena(
        ana={"abilities": {"Blast": BLAST | {"then": [{"damage": 7, "type": "fire", "half": True}]}}},
        orc={"vulnerable": "fire", "reduction": 1},
    )
    use(scene, "Blast", "Orc", faces=20)
    assert (health(scene, "Orc"), totals(scene)) == ([15], [20])


def test_under_a_test_each_target_has_dice_of_their_own():
    scene = able(Sweep={"targets": 2, "test": MIGHT, "then": [{"damage": "1d6"}]})
    use(scene, "Sweep", "Orc", "Bo", faces=[10, 15], damage_faces=[2, 5])
    assert health(scene) == [20, 15, 18]


def test_a_critical_scales_only_the_damage_just_below_its_test():
    nested = {"save": save(50), "then": [{"damage": 1}]}
    scene = able("attribute-dice", Bite={"test": MIGHT, "then": [{"damage": 3}, nested, {"heal": 1}]})
    use(scene, "Bite", "Orc", faces=[20, 5])
    assert health(scene, "Orc") == [20 - 6 - 1 + 1]


@pytest.mark.parametrize(("face", "told"), [(15, ["always", "hit"]), (5, ["always", "miss"])])
def test_when_picks_the_consequences_of_an_outcome(face, told):
    then = [{"when": "always", "say": "always"}, {"say": "hit"}, {"when": "Failure", "say": "miss"}]
    step = use(able(Jab={"test": MIGHT, "then": then}), "Jab", "Orc", faces=face)
    assert [event.text for event in step.events if hasattr(event, "text")] == told


def test_a_test_takes_the_steps_modifiers_and_the_abilitys_bonus_and_a_save_does_not():
    scene = able(Bite=BITE | {"test": MIGHT | {"bonus": 3}})
    use(scene, "Bite", "Orc", modifiers={"flank": 2}, advantage=True, faces=[1, 5, 8], damage_faces=1)
    assert totals(scene) == [10, 1, 8]


def test_the_game_master_can_give_a_save_its_own_modifiers():
    scene = able(Blast=BLAST)
    use(scene, "Blast", "Orc", "Bo", saves={"orc": {"modifiers": {"cover": 2}}}, faces=[10, 10])
    assert totals(scene)[::2] == [12, 10]
    assert (
        refused(scene, "use", who="Ana", name="Blast", target="Orc", saves={"Bo": {}}).code == "makes-no-save"
    )


def test_a_heal_stops_at_the_maximum_and_gets_someone_up():
    scene = able(Mend={"targets": 2, "then": [{"heal": "1d8+3"}]})
    scene.do("change", who="Bo", by=-20)
    scene.do("change", who="Ana", by=-2)
    use(scene, "Mend", "Bo", "Ana", damage_faces=2)
    assert (health(scene), scene.state.cast["Bo"].down) == ([20, 5, 20], False)


def test_temporary_points_do_not_add_up_and_go_first():
    scene = able(Ward={"then": [{"temporary": "1d6"}]})
    for face in (2, 5, 3):
        use(scene, "Ward", damage_faces=face)
    scene.do("damage", dice=3, target="Ana")
    assert (scene.state.cast["Ana"].temporary, health(scene, "Ana")) == (2, [20])
    scene.do("damage", dice=3, target="Ana")
    assert (report(scene.state)["characters"]["Ana"]["temporary"], health(scene, "Ana")) == (0, [19])


def test_a_consequence_takes_what_there_is_and_can_fall_on_the_user():
    drain = [{"change": -9, "resource": "pm"}, {"change": "-1d4", "to": "self"}]
    scene = arena(ana={"abilities": {"Drain": {"targets": 2, "then": drain}}}, bo={"resources": {"PV": 20}})
    use(scene, "Drain", "Orc", "Bo", damage_faces=3)
    assert (left(scene, "Orc"), health(scene)) == (0, [14, 20, 20])


def test_an_ability_stops_when_its_user_goes_down_and_the_turn_passes_afterwards():
    then = [{"damage": 20, "to": "self"}, {"damage": 4}]
    scene = in_rounds(able(Burst={"targets": 2, "then": then}))
    step = use(scene, "Burst", "Orc", "Bo")
    assert (health(scene), scene.state.turns.current) == ([0, 20, 16], "Bo")
    assert type(step.events[-1]).__name__ == "TurnStarted"


def test_in_rounds_an_ability_is_an_action_of_its_cost():
    scene = in_rounds(able(Blast=BLAST | {"cost": 2}))
    use(scene, "Blast", "Orc")
    assert (scene.state.turns.actions["Ana"], scene.state.acts[-1].name) == (1, "Blast")
    assert refused(scene, "use", who="Ana", name="Blast", target="Orc").code == "too-few-actions"


def test_luck_can_pay_for_an_ability():
    scene = arena(ana={"luck": 1, "abilities": {"Pray": {"uses": {"sorte": 1}}}})
    use(scene, "Pray")
    assert refused(scene, "use", who="Ana", name="Pray").code == "too-little-left"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"name": "Blast", "target": ["Orc", "orc"]}, "named-twice"),
        ({"name": "Bite", "target": ["Orc", "Bo"]}, "too-many-targets"),
        ({"name": "Bite"}, "own-target"),
        ({"name": "Blats"}, "unknown-ability"),
        ({"name": "Duck"}, "is-reaction"),
        ({"name": "Blast", "advantage": True}, "no-test-for-field"),
        ({"name": "Blast", "spend": 1}, "no-rounds"),
        ({"name": "Bite", "target": "Rock"}, "unknown-attribute"),
        ({"name": "Blast", "target": ["Orc", "Bo"], "faces": [3, 21]}, "no-such-face"),
    ],
)
def test_a_use_is_refused_whole(fields, code):
    scene = able(Blast=BLAST, Bite=BITE, Duck={"moment": "hit"})
    scene.do("join", who="Rock", defence=30)
    assert refused(scene, "use", who="Ana", **fields).code == code


def test_too_few_faces_name_the_next_die_and_leave_nothing_half_done():
    scene = able(Blast=BLAST)
    blast = {"who": "Ana", "name": "Blast", "target": ["Orc", "Bo"]}
    assert "the d20 of Bo’s save" in str(refused(scene, "use", **blast, faces=1, damage_faces=[6, 6]))
    assert "a d6 of damage" in str(refused(scene, "use", **blast, faces=[1, 1], damage_faces=6))


def test_faces_that_were_not_needed_are_named_in_a_warning():
    scene = able(Bite=BITE)
    step = use(scene, "Bite", "Orc", faces=[2, 17], damage_faces=3)
    assert [one.params["faces"] for one in warnings_of(step.events, scene.state)] == [[17], [3]]
    step = use(scene, "Bite", "Orc", faces=[12, 17], damage_faces=3)
    assert list(warnings_of(step.events, scene.state)) == []


def test_an_attack_takes_its_faces_as_an_ability_does():
    scene, swing = able(), {"who": "Ana", "name": "Sword", "target": "Orc"}
    step = scene.do("attack", **swing, faces=[13, 17], damage_faces=[2, 5])
    assert [one.params["faces"] for one in warnings_of(step.events, scene.state)] == [[17], [5]]
    assert refused(scene, "attack", **swing, advantage=True, faces=3).code == "too-few-faces"


def test_a_misspelt_skill_in_an_abilitys_test_is_refused():
    scene = able(Jab={"test": {"skill": "Fncing"}})
    assert refused(scene, "use", who="Ana", name="Jab", target="Orc").code == "unknown-skill"


def test_what_follows_the_users_own_save_falls_on_them():
    then = [{"damage": 3}, {"damage": 1, "to": "target"}]
    scene = able(Gamble={"then": [{"save": save(15), "to": "self", "then": then}]})
    use(scene, "Gamble", "Orc", faces=5)
    assert health(scene) == [17, 20, 19]


def test_someone_who_goes_down_loses_the_turn_even_if_the_same_ability_gets_them_up():
    scene = in_rounds(able(Phoenix={"then": [{"damage": 30}, {"heal": 5}]}))
    use(scene, "Phoenix")
    assert (health(scene, "Ana"), scene.state.turns.current) == ([5], "Bo")


def test_a_long_ability_passes_over_a_target_who_has_left():
    scene = in_rounds(able(Blast=BLAST | {"cost": 2}))
    use(scene, "Blast", "Bo", "Orc", spend=1)
    scene.do("leave", who="Bo")
    scene.do("continue", who="Ana", faces=2, damage_faces=[1, 1])
    assert health(scene, "Orc") == [18]


def test_no_further_damage_follows_the_test_of_an_ability_or_a_save():
    scene = able(Bite=BITE)
    use(scene, "Bite", "Orc", faces=[15, 15])
    assert [refused(scene, "damage", who=who, dice="d6").code for who in ("Ana", "Orc")] == ["no-hit"] * 2


def test_parts_cost_one_action_pay_all_their_uses_and_skip_whoever_is_down():
    zap = {"uses": {"PM": 1}, "cost": 3, "then": [{"damage": 20}]}
    scene = in_rounds(
        able(Zap=zap, Pair={"parts": ["Zap", "Sword"]}, All={"parts": ["Pair", "Sword", "Zap"]})
    )
    use(scene, "All", "Orc", "Bo", faces=15, damage_faces=4)
    assert (totals(scene), health(scene)) == ([15, 4], [20, 0, 0])
    assert (scene.state.turns.actions["Ana"], left(scene, "Ana")) == (2, 3)


def test_a_formula_names_its_owners_attributes_and_skills():
    smite = {"save": MIGHT | {"nd": "8+{Heavy Arms}"}, "then": [{"damage": "1d6+might-{Heavy Arms}+1"}]}
    attacks = {"Maul": MIGHT | {"damage": "Might*2"}}
    ana = {"attributes": {"Might": 4}, "skills": {"Heavy Arms": 2}, "abilities": {"Smite": smite}}
    scene = arena(ana=ana | {"attacks": attacks})
    use(scene, "Smite", "Orc", faces=9, damage_faces=5)
    saved, damage = scene.state.rolls
    assert (saved.event.nd, damage.total) == (10, 8)
    assert [(term.name, term.amount) for term in damage.event.terms[1:]] == [
        ("might", 4),
        ("Heavy Arms", -2),
        ("", 1),
    ]
    scene.do("attack", who="Ana", name="Maul", target="Bo", faces=15)
    assert (health(scene, "Bo"), totals(scene)) == ([12], [19])


def test_abilities_follow_a_renaming():
    smite = {"uses": {"PM": 1}, "test": MIGHT, "then": [{"damage": "1d4+Might"}]}
    scene = arena(
        abilities={"Smite": smite},
        ana={"knows": "Smite", "abilities": {"Two": {"parts": ["Smite", "Sword"]}}},
    )
    scene.do("edit", who="Ana", rename={"attributes": {"Might": "Raw power"}, "resources": {"PM": "Mana"}})
    scene.do("edit", who="Ana", rename={"attacks": {"Sword": "Blade"}}, attributes={"Raw power": 3})
    use(scene, "Two", "Orc", faces=[7, 1], damage_faces=1)
    assert (health(scene, "Orc"), left(scene, "Ana", "Mana"), audits(scene)) == ([16], 4, True)


def test_an_edit_merges_into_an_ability_and_can_remove_one_consequence():
    scene = able(Bite=BITE)
    scene.do("edit", who="Ana", abilities={"bite": {"test": {"bonus": 5}}}, remove="abilities.Bite.then.2")
    use(scene, "Bite", "Orc", faces=5, damage_faces=2)
    assert totals(scene) == [10, 2]


def test_a_game_can_declare_abilities_and_conditions(monkeypatch):
    game = type(arena().rule_set)
    monkeypatch.setattr(game, "abilities", {"Shove": {"then": [{"condition": "prone"}]}})
    monkeypatch.setattr(game, "conditions", {"Prone": {"defence": -2}})
    scene = arena(ana={"knows": "Shove"})
    use(scene, "Shove", "Orc")
    assert [(one.name, one.defence) for one in scene.state.cast["Orc"].conditions] == [("Prone", -2)]


def test_a_fall_needs_no_attacker_and_one_roll_serves_all():
    scene = arena(bo={"resists": "cold"})
    scene.do("damage", dice="2d6", type="cold", target=["Ana", "Bo"], faces=[4, 5])
    assert (health(scene), [roll.who for roll in scene.state.rolls]) == ([11, 16, 20], [None])
    assert refused(scene, "damage", dice="d6").code == "who-or-target"


def test_a_trap_is_an_ability_that_nobody_uses():
    scene = arena(abilities={"Darts": BLAST | {"uses": None}, "Bite": BITE})
    scene.do("use", name="Darts", target=["Ana", "Bo"], faces=[1, 20], damage_faces=[3, 3])
    assert (health(scene), audits(scene)) == ([14, 17, 20], True)
    assert refused(scene, "use", name="Bite", target="Ana").code == "needs-a-user"


def test_change_condition_and_clear_take_several_characters():
    scene = arena()
    scene.do("change", who=["Ana", "Orc"], by="-1d6", faces=4)
    scene.do("condition", who=["Ana", "Bo"], name="Wet")
    assert refused(scene, "clear", who=["Ana", "Orc"], name="Wet").code == "unknown-condition"
    assert refused(scene, "change", who=["Bo", "Ana"], by=-6, resource="PM").code == "too-little-left"
    scene.do("clear", who=["Ana"], name="wet")
    assert (health(scene), conditions(scene, "Ana"), conditions(scene, "Bo")) == ([16, 20, 16], [], ["Wet"])


@pytest.mark.parametrize("do", ["use", "attack"])
def test_a_long_attack_happens_when_the_rest_is_paid(do):
    scene = in_rounds(arena(ana={"attacks": {"Bow": MIGHT | {"damage": "1d8", "cost": 4}}}))
    scene.do(do, who="Ana", name="Bow", target="Orc", spend=2, modifiers={"aim": 5})
    scene.do("continue", who="Ana", spend=1)
    assert totals(scene) == []
    for _ in range(3):
        scene.do("end-turn")
    scene.do("continue", who="Ana", faces=5, damage_faces=6)
    assert (health(scene, "Orc"), scene.state.turns.actions["Ana"], audits(scene)) == ([14], 2, True)


def test_a_long_ability_that_is_broken_off_costs_no_resource():
    scene = in_rounds(able(Blast=BLAST | {"cost": 2}))
    use(scene, "Blast", "Orc", spend=1)
    scene.do("act", who="Ana", name="Run")
    assert (left(scene, "Ana"), refused(scene, "continue", who="Ana").code) == (5, "nothing-pending")


def test_help_waits_for_the_next_attack_and_lapses_at_the_helpers_turn():
    scene = in_rounds(arena("attribute-dice"))
    for _ in range(2):
        scene.do("help", who="Bo", helps="Ana", attribute="Might", faces=15)
        scene.do("test", who="Ana", nd=5, attribute="Might", faces=5)
        assert refused(scene, "help", who="Bo", helps="Ana", attribute="Might").code == "already-helped"
        scene.do("attack", who="Ana", name="Sword", target="Orc", faces=5)
        assert [roll.total for roll in scene.state.rolls[-2:]] == [5, 6]
    scene.do("help", who="Bo", helps="Ana", attribute="Might", faces=15)
    scene.do("end-turn")
    assert (scene.state.cast["Ana"].helped, audits(scene)) == ((), True)


def test_an_impossible_face_is_told_with_the_die_that_it_fell_to():
    scene = able(Blast=BLAST)
    scene.do("condition", who="Bo", name="Blessed", modifier="1d4")
    refusal = refused(scene, "use", who="Ana", name="Blast", target=["Bo", "Orc"], faces=[5, 18, 10])
    assert refusal.code == "no-such-face"
    assert "the d4 that a condition adds to Bo’s roll" in str(refusal)
