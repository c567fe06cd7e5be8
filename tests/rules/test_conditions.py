"""E7 and E8: what a condition does while it lasts, and how it ends."""

import pytest
from arena import (
    arena,
    audits,
    conditions,
    health,
    in_rounds,
    left,
    refused,
    save,
)

BURNING = {"each_turn": [{"damage": "1d6"}], "ends_on": save(12)}


def bearing(who="Ana", rules="d20", **terms):
    scene = arena(rules)
    scene.do("condition", who=who, name="Odd", **terms)
    return scene


def test_a_modifiers_dice_follow_the_tests_own_oldest_first_and_are_no_roll_of_their_own():
    scene = bearing(modifier="1d4")
    scene.do("condition", who="Ana", name="Cursed", modifier="-1d6")
    scene.do("test", who="Ana", nd=10, advantage=True, faces=[2, 9, 4, 6])
    (roll,) = scene.state.rolls
    assert (roll.total, [one.faces for one in roll.bonuses], audits(scene)) == (7, [(4,), (6,)], True)


def test_a_modifiers_dice_are_added_to_help_and_kept_by_a_reroll():
    scene = bearing(rules="attribute-dice", modifier="1d4")
    scene.do("help", who="Ana", helps="Bo", attribute="Might", faces=[7, 3])
    scene.do("test", who="Ana", nd=10, attribute="Might", hold=True, faces=[2, 4])
    scene.do("reroll", who="Ana", reason="charm", faces=8)
    assert [roll.total for roll in scene.state.rolls] == [10, 12]


@pytest.mark.parametrize(
    ("kind", "expected"), [("attack", [7, 5, 5]), ("save", [5, 7, 5]), ("test", [5, 5, 7])]
)
def test_rolls_limits_a_condition_to_some_kinds_of_roll(kind, expected):
    scene = bearing(modifier=2, rolls=kind)
    scene.do("test", who="Ana", target="Orc", faces=5)
    scene.do("test", who="Bo", nd=1, faces=1)
    scene.do("define", abilities={"Gas": {"save": save(10)}})
    scene.do("use", name="Gas", target="Ana", faces=5)
    scene.do("test", who="Ana", nd=10, faces=5)
    assert [roll.total for roll in scene.state.rolls if roll.who == "Ana"] == expected


def test_advantage_and_disadvantage_from_any_source_cancel():
    scene = bearing("Orc", attackers="advantage")
    scene.do("test", who="Ana", target="Orc", faces=[3, 8])
    scene.do("condition", who="Ana", name="Blind", disadvantage=True)
    scene.do("test", who="Ana", target="Orc", faces=4)
    scene.do("test", who="Ana", nd=10, faces=[3, 8])
    assert [roll.total for roll in scene.state.rolls] == [8, 4, 3]


def test_defence_is_added_to_the_sheets():
    scene = bearing("Orc", defence=3)
    scene.do("test", who="Ana", target="Orc", faces=12)
    assert (scene.state.rolls[0].event.nd, scene.state.rolls[0].outcome) == (13, "failure")


def test_damage_is_resisted_then_halved_once_then_reduced():
    scene = arena(orc={"reduction": 1})
    scene.do("condition", who="Orc", name="Stony", halves=True, resists="fire")
    scene.do("condition", who="Orc", name="Faint", halves=True)
    scene.do("damage", dice=19, type="fire", target="Orc")
    assert health(scene, "Orc") == [20 - 3]


def test_someone_helpless_has_a_turn_but_cannot_act_or_react():
    scene = in_rounds(arena(ana={"abilities": {"Duck": {"moment": "hit"}, "Pray": {}}}))
    scene.do("condition", who="Ana", name="Held", helpless=True)
    tries = {"act": {"name": "Run"}, "use": {"name": "Pray"}, "attack": {"name": "Sword", "target": "Orc"}}
    assert {refused(scene, do, who="Ana", **fields).code for do, fields in tries.items()} == {"is-helpless"}
    scene.do("end-turn")
    scene.do("attack", who="Bo", name="Sword", target="Ana", faces=15, damage_faces=1)
    assert (scene.state.waiting, health(scene, "Ana")) == (None, [19])


def test_given_fields_go_over_the_declared_ones_and_a_consequence_makes_it_the_newest():
    again = {"then": [{"condition": "odd", "modifier": 0}]}
    scene = arena(conditions={"Odd": {"modifier": 2, "defence": 1}}, ana={"abilities": {"Again": again}})
    scene.do("condition", who="Ana", name="odd", defence=4)
    scene.do("condition", who="Ana", name="Wet")
    assert [(one.modifier, one.defence) for one in scene.state.cast["Ana"].conditions] == [(2, 4), (0, 0)]
    scene.do("use", who="Ana", name="Again")
    assert [(one.name, one.modifier, one.defence) for one in scene.state.cast["Ana"].conditions] == [
        ("Wet", 0, 0),
        ("Odd", 0, 1),
    ]


def test_a_condition_ticks_as_each_turn_starts_until_a_save_at_its_end():
    scene = in_rounds(arena(conditions={"Burning": BURNING}))
    scene.do("condition", who="Bo", name="Burning")
    for faces in ({"damage_faces": 4}, {"faces": 11}, {}, {"damage_faces": 2}, {"faces": 12}, {}, {}):
        scene.do("end-turn", **faces)
    assert (health(scene, "Bo"), conditions(scene, "Bo"), audits(scene)) == ([14], [], True)


def test_a_tick_may_go_by_its_own_save_and_keeps_the_numbers_that_its_source_had():
    tick = {"save": save(30), "then": [{"damage": "rolled+Lore"}]}
    hex_ = {"then": [{"condition": "Hexed", "each_turn": [tick]}]}
    scene = in_rounds(arena(ana={"skills": {"Lore": 2}, "abilities": {"Hex": hex_}}))
    scene.do("use", who="Ana", name="Hex", target="Bo")
    scene.do("edit", who="Ana", skills={"Lore": 9})
    scene.do("end-turn", faces=5)
    assert (health(scene, "Bo"), audits(scene)) == ([13], True)


def test_a_tick_that_fells_its_bearer_passes_the_turn_on():
    scene = in_rounds(arena())
    scene.do("condition", who=["Bo", "Orc"], name="Doom", each_turn=[{"damage": 20}])
    scene.do("end-turn")
    assert (health(scene), scene.state.turns.current, scene.state.turns.round) == ([20, 0, 0], "Ana", 2)


def test_a_tick_comes_before_the_actions_and_not_again_after_a_delay():
    scene = in_rounds(arena())
    scene.do(
        "condition", who="Bo", name="Cold", each_turn=[{"condition": "Slow", "actions": -2}, {"damage": 1}]
    )
    scene.do("end-turn")
    scene.do("delay", who="Bo", after="Orc")
    scene.do("end-turn")
    assert (scene.state.turns.current, scene.state.turns.actions["Bo"], health(scene, "Bo")) == (
        "Bo",
        1,
        [19],
    )


def test_the_first_turn_takes_its_ticks_faces_from_the_last_roll_for_the_order():
    scene = bearing(**BURNING)
    scene.do("open", id="fight", kind="initiative", who="Ana")
    scene.do("test", who="Ana", challenge="fight", faces=9, damage_faces=5)
    assert (health(scene, "Ana"), audits(scene)) == ([15], True)


def test_a_poison_keeps_the_numbers_that_its_source_had():
    poison = {"condition": "Poisoned", "each_turn": [{"damage": "Might+1"}], "rounds": 1}
    scene = arena(ana={"attributes": {"Might": 2}, "abilities": {"Sting": {"then": [poison]}}})
    scene.do("use", who="Ana", name="Sting", target="Bo")  # Outside rounds, its one round waits.
    scene.do("edit", who="Ana", attributes={"Might": 9})
    in_rounds(scene, "Orc")
    assert (health(scene, "Bo"), conditions(scene, "Bo")) == ([17], [])


@pytest.mark.parametrize("last", ["end-turn", "end-rounds"])
def test_until_turn_ends_as_the_bearers_turn_starts_or_with_the_rounds(last):
    scene = in_rounds(arena())
    scene.do("condition", who="Orc", name="Braced", until="turn")
    scene.do("end-turn")
    assert conditions(scene, "Orc") == ["Braced"]
    scene.do(last)
    assert conditions(scene, "Orc") == []


@pytest.mark.parametrize(
    "ending",
    [
        {"do": "change", "who": "Ana", "by": -20},
        {"do": "leave", "who": "Ana"},
        {"do": "use", "who": "Ana", "name": "Hum"},
        {"do": "clear", "who": "Ana", "name": "bless"},
    ],
)
def test_sustained_conditions_end_with_their_users_hold_on_them(ending):
    bless = {"targets": 2, "sustained": True, "then": [{"condition": "Blessed"}]}
    abilities = {"Bless": bless, "Hum": {"sustained": True}, "Mark": {"then": [{"condition": "Marked"}]}}
    scene = arena(ana={"abilities": abilities})
    scene.do("use", who="Ana", name="Bless", target=["Bo", "Orc"])
    scene.do("use", who="Ana", name="Mark", target="Orc")
    assert conditions(scene, "Orc") == ["Blessed", "Marked"]
    scene.do(ending)
    assert (conditions(scene, "Bo"), conditions(scene, "Orc"), audits(scene)) == ([], ["Marked"], True)


def test_a_fight_is_decided_by_a_tick_and_waits_out_helplessness():
    scene = in_rounds(arena(seed=1))
    scene.do("condition", who=["Ana", "Bo", "Orc"], name="Held", helpless=True)
    scene.do("condition", who="Orc", name="Doom", each_turn=[{"damage": 4}])
    scene.do("fight")
    assert (health(scene), scene.state.won.round) == ([20, 20, 0], 6)


SICK = {
    "ends_on": {"attribute": "Might", "nd": 50},
    "each_turn": [{"save": {"attribute": "Might", "nd": 50}, "then": [{"change": -1, "resource": "PM"}]}],
}


def test_a_condition_follows_the_renaming_of_its_bearers_attribute_and_resource():
    scene = in_rounds(arena(seed=2))  # A natural 20 would pass either save.
    scene.do("condition", who="Ana", name="Sick", **SICK)
    scene.do("edit", who="Ana", rename={"attributes": {"might": "Force"}, "resources": {"PM": "Mana"}})
    for _ in range(3):
        scene.do("end-turn")
    assert [roll.event.attribute for roll in scene.state.rolls[-2:]] == ["Force", "Force"]
    assert (left(scene, "Ana", "Mana"), audits(scene)) == (4, True)


@pytest.mark.parametrize("field", SICK)
def test_an_attribute_that_a_condition_saves_with_cannot_be_removed(field):
    scene = arena(ana={"attacks": {}})
    scene.do("condition", who="Ana", name="Sick", **{field: SICK[field]})
    assert refused(scene, "edit", who="Ana", remove="attributes.Might").path == "conditions.Sick"
