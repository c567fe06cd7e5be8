"""What a creature of a JSON file can do, and what is left to the table."""

import copy

import pytest
from creatures.inventing import (
    NIP,
    RECHARGE,
    attack,
    choice,
    conditions,
    creature,
    dc,
    dice,
    health,
    joining,
    meeting,
    named,
    part,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from scenelog.scenes import Refused
from support import play, refusal

HALVED = "on a failed save, or half as much damage on a successful one."
FROST = f"Each creature near must make a DC 13 Dexterity saving throw, taking 9 (2d8) cold damage {HALVED}"
SAVE = "must succeed on a DC 12 Constitution saving throw or"
CHECK = {"attribute": "CON", "nd": 12}
PIERCING = {"damage": "1d6+3", "type": "piercing"}
BREATH = {"name": "Frost", "desc": FROST, "dc": dc(13, "DEX", "half"), "damage": [dice("2d8", "cold")]}
BREATHS = {
    "name": "Breaths",
    "desc": f"It picks one.\nFrost. {FROST}\nMurk. Each creature in the murk {SAVE} be blinded for 1 minute.",
    "usage": RECHARGE,
    "options": choice(
        {key: BREATH[key] for key in ("name", "dc", "damage")}, {"name": "Murk", "dc": dc(12, "CON")}
    ),
}
PARRY = {"name": "Ward", "desc": "The hob adds 3 to its AC against one melee attack, by ducking."}


def multiattack(desc="The hob flails about.", **data):
    return {"name": "Multiattack", "desc": desc, **data}


def test_scores_become_modifiers_beside_armour_and_health():
    sheet = joining(creature())
    assert sheet["attributes"] == {"STR": 3, "DEX": 2, "CON": 0, "INT": -4, "WIS": -1, "CHA": -5}
    assert (sheet["defence"], sheet["resources"], "caveats" in sheet) == (13, {"HP": 30}, False)


def test_a_skill_and_a_save_total_their_listed_bonus():
    listed = [
        {"value": 6, "proficiency": named("Skill: Stealth")},
        {"value": 2, "proficiency": named("Saving Throw: WIS")},
    ]
    scene = meeting(creature(proficiencies=listed))
    rolls = ("attribute=DEX skill=Stealth", "attribute=WIS save=true", "attribute=WIS")
    state = play(scene, *(f"test who=Hob nd=10 faces=10 {one}" for one in rolls))
    assert [roll.total for roll in state.rolls] == [16, 12, 9]


def test_a_creature_makes_no_death_saves_even_with_a_player():
    scene = meeting(creature())
    play(scene, "edit who=Hob player=bo", "damage dice=30 target=Hob")
    assert "Dying" not in conditions(scene, "Hob")


def test_what_holds_against_nonmagical_weapons_holds_against_their_types_and_is_listed():
    resistances = [
        "cold",
        "piercing and slashing from nonmagical weapons that aren't gilded",
        "damage from songs",
    ]
    one = creature(
        damage_resistances=resistances, damage_immunities=["acid"], damage_vulnerabilities=["fire"]
    )
    scene, dealt = meeting(one), []
    for kind in ("slashing", "magical slashing", "bludgeoning", "acid", "fire"):
        before = health(scene, "Hob")
        scene.do("damage", dice="4", type=kind, target=["Hob"])
        dealt.append(before - health(scene, "Hob"))
    assert dealt == [2, 4, 4, 0, 8]
    assert joining(one)["caveats"] == {
        "unconditional": ["Damage Resistances"],
        "prose": ["Damage Resistances 2"],
    }


def test_a_condition_immunity_covers_its_levels():
    sheet = joining(creature(condition_immunities=[named("Prone"), named("Exhaustion")]))
    assert sheet["unaffected"] == ["Prone", "Exhaustion", "Exhaustion 3"]


def test_a_hit_deals_each_type_and_calls_for_its_save():
    rider = f"If the target is a creature, it {SAVE} be knocked prone."
    scene = meeting(creature(attack("Nip", f"6 (1d6 + 3) piercing damage plus 2 (1d4) acid damage. {rider}")))
    play(scene, "use who=Hob name=Nip target=Ana faces=6")
    assert health(scene) == 100
    play(scene, "use who=Hob name=Nip target=Ana faces=7,11 damage_faces=2,4")
    assert (health(scene), conditions(scene)) == (91, ["Prone"])


@pytest.mark.parametrize(
    ("rider", "then", "whole"),
    [
        (
            ", and the target must make a DC 12 Constitution saving throw,"
            f" taking 7 (2d6) poison damage {HALVED}",
            [{"save": CHECK, "then": [{"damage": "2d6", "type": "poison", "half": True}]}],
            True,
        ),
        (
            f", and the target {SAVE} be stunned for 1 minute. The target can repeat the saving throw"
            " at the end of each of its turns, ending the daze on a success",
            [{"save": CHECK, "then": [{"condition": "Stunned", "rounds": 10, "ends_on": CHECK}]}],
            True,
        ),
        (
            f". The target {SAVE} be blinded until the end of its next turn.",
            [{"save": CHECK, "then": [{"condition": "Blinded", "rounds": 1}]}],
            True,
        ),
        (
            f". The target {SAVE} be poisoned for 8 hours.",
            [{"save": CHECK, "then": [{"condition": "Poisoned"}]}],
            False,
        ),
        (
            f". The target {SAVE} be hurled 5 ft. into the reeds and knocked prone.",
            [{"save": CHECK, "then": [{"condition": "Prone"}]}],
            False,
        ),
        (f". The target {SAVE} take 7 (2d6) acid damage at dawn.", [{"save": CHECK, "then": []}], False),
        (", and the target is restrained by reeds.", [{"condition": "Restrained"}], True),
        (
            f". The target {SAVE} take 7 (2d6) poison damage {HALVED}",
            [{"save": CHECK, "then": [{"damage": "2d6", "type": "poison", "half": True}]}],
            True,
        ),
        (", and the target is grappled (escape DC 9).", [{"condition": "Grappled"}], False),
        (", and the target is grappled (escape DC 9) if it is wet.", [], False),
        (" plus 7 (2d6) acid damage if it is raining.", [], False),
        (". A wet target takes 7 (2d6) acid damage each hour.", [], False),
        (f". The hob may spit. The target {SAVE} be blinded.", [], False),
    ],
)
def test_a_rider_runs_only_as_far_as_its_prose_is_plain(rider, then, whole):
    listed = [dice("1d6+3", "piercing"), *[dice("2d6", "acid")] * ("acid" in rider)]
    sheet = joining(creature(attack("Nip", f"6 (1d6 + 3) piercing damage{rider}", *listed)))
    assert sheet["abilities"] == {"Nip": {"test": {"bonus": 5}, "then": [PIERCING, *then]}}
    assert sheet.get("caveats") == (None if whole else {"partly": ["Nip"]})
    assert rider.strip() in sheet["notes"]["Nip"]


def test_a_rider_for_some_targets_is_an_ability_of_its_own():
    hit = f"6 (1d6 + 3) piercing damage. If the target is a gnome, it {SAVE} be charmed."
    sheet = joining(creature(attack("Nip", hit)))
    assert {name: len(one["then"]) for name, one in sheet["abilities"].items()} == {
        "Nip": 1,
        "Nip (gnome)": 2,
    }
    assert sheet["caveats"] == {"partly": ["Nip"]}


def harms(sheet):
    return {
        name: [f"{one['damage']} {one['type']}" for one in ability["then"]]
        + ["far"] * ("ranged" in ability["test"])
        for name, ability in sheet["abilities"].items()
    }


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (attack("Oar", "1 cold damage.", reach="Ranged"), {"Oar": ["1 cold", "far"]}),
        (
            attack(
                "Oar",
                "3 (1d6) cold damage, or 4 (1d8) cold damage if in two hands, plus 2 (1d4) fire damage.",
            ),
            {"Oar": ["1d6 cold", "1d4 fire"], "Oar (two handed)": ["1d8 cold", "1d4 fire"]},
        ),
        (
            attack(
                "Oar",
                "7 (2d6) cold damage in melee or 3 (1d6) cold damage at range.",
                reach="Melee or Ranged",
            ),
            {"Oar": ["2d6 cold"], "Oar (ranged)": ["1d6 cold", "far"]},
        ),
        (
            attack("Oar", "3 (1d6) cold damage plus 2 (1d4) fire or acid damage (hob's choice)."),
            {"Oar": ["1d6 cold", "1d4 fire"], "Oar (acid)": ["1d6 cold", "1d4 acid"]},
        ),
        (
            {
                "name": "Oar",
                "attack_bonus": 5,
                "damage": [
                    choice(dice("1d6", "cold"), {"choice": choice(dice("1d8", "cold", notes="Hard"))}),
                    dice("1d4", "fire"),
                ],
            },
            {"Oar": ["1d6 cold", "1d4 fire"], "Oar (hard)": ["1d8 cold", "1d4 fire"]},
        ),
    ],
)
def test_each_choice_of_damage_is_an_ability(action, expected):
    sheet = joining(creature(action))
    assert (harms(sheet), sheet.get("caveats")) == (expected, None)


def test_unknown_prose_takes_from_the_data_only_what_it_cannot_have_limited():
    listed = [dice("1d6+3", "piercing"), dice("2d6", "acid"), dice("1d4", "poison", dc=dc(12, "CON", "half"))]
    nip = {
        "name": "Nip",
        "desc": "Nips for 1d6 + 3. On Sundays, add 2d6 damage.",
        "attack_bonus": 5,
        "damage": listed,
    }
    sheet = joining(creature(nip))
    venom = {"save": CHECK, "then": [{"damage": "1d4", "type": "poison", "half": True}]}
    assert (sheet["abilities"]["Nip"]["then"], sheet["caveats"]) == ([PIERCING, venom], {"partly": ["Nip"]})


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        (NIP, {"attack_bonus": 7}),
        (NIP, {"damage": [dice("1d6+3", "cold")]}),
        (BREATH, {"dc": dc(13, "DEX")}),
        (BREATH, {"dc": dc(14, "DEX", "half")}),
    ],
)
def test_prose_wins_over_data_that_differs_and_says_so(right, slip):
    sheet = joining(creature(right | slip))
    assert sheet.pop("caveats") == {"disputed": [right["name"]]}
    assert sheet == joining(creature(right))


def test_breaths_share_one_use_which_comes_back_on_its_die():
    scene = meeting(creature(BREATHS))
    play(
        scene,
        "open id=f kind=initiative who=Hob,Ana",
        "test who=Hob challenge=f faces=20",
        "test who=Ana challenge=f faces=2",
    )
    play(scene, "use who=Hob name=Frost target=Ana,Bo faces=12,13 damage_faces=5,4")
    assert (health(scene), health(scene, "Bo")) == (91, 96)
    play(scene, "end-turn", "end-turn damage_faces=4")
    assert refusal(scene, "use who=Hob name=Murk target=Ana") == "too-little-left"
    play(scene, "end-turn", "end-turn damage_faces=5", "use who=Hob name=Murk target=Ana faces=11")
    assert conditions(scene) == ["Blinded"]


def test_an_action_with_options_makes_the_first_under_its_own_name():
    sheet = joining(creature(BREATHS))
    assert (sheet["abilities"]["Breaths"], sheet["caveats"]) == (
        sheet["abilities"]["Frost"],
        {"first": ["Breaths"]},
    )


def test_a_list_of_attacks_is_read_as_options():
    desc = (
        "It croaks.\n\nLow Croak. Each creature that fails a DC 12 Constitution saving throw is deafened."
        "\n\nHigh Croak. Each creature makes a DC 12 Constitution saving throw. On a failure, a creature"
        " takes 3 (1d6) thunder damage and is knocked prone. On a success, it takes half as much damage."
    )
    croaks = [{"name": name, "dc": dc(12, "CON")} for name in ("Low Croak", "High Croak")]
    abilities = joining(creature({"name": "Croak", "desc": desc, "attacks": croaks}))["abilities"]
    assert abilities["Low Croak"]["then"] == [{"condition": "Deafened"}]
    assert abilities["High Croak"]["then"] == [
        {"damage": "1d6", "type": "thunder", "half": True},
        {"condition": "Prone"},
    ]


def test_a_save_with_a_proviso_is_not_the_actions_own():
    desc = f"The hob digs a pit. If someone falls in, that creature {SAVE} be knocked prone."
    sheet = joining(creature({"name": "Dig", "desc": desc, "attack_bonus": 0}))
    assert (sheet["abilities"], sheet["caveats"]) == ({"Dig": {}}, {"prose": ["Dig"]})


def test_uses_come_back_with_their_kind_of_rest():
    mend = {
        "name": "Mend",
        "desc": "The hob pats someone. The target regains 4 (1d6 + 1) hit points.",
        "usage": {"type": "per day", "times": 1},
    }
    sulk = {
        "name": "Sulk",
        "desc": "It sulks.",
        "usage": {"type": "recharge after rest", "rest_types": ["short", "long"]},
    }
    scene = meeting(creature(mend, sulk))
    play(
        scene,
        "damage dice=9 target=Ana",
        "use who=Hob name=Mend target=Ana damage_faces=3",
        "use who=Hob name=Sulk",
    )
    assert (health(scene), refusal(scene, "use who=Hob name=Sulk")) == (95, "too-little-left")
    play(scene, "rest who=Hob short=true", "use who=Hob name=Sulk")
    assert refusal(scene, "use who=Hob name=Mend") == "too-little-left"
    play(scene, "rest who=Hob", "use who=Hob name=Mend")


def test_a_parry_turns_one_hit():
    scene = meeting(creature(reactions=[PARRY]))
    play(scene, "edit who=Ana attacks.Axe.damage=5", "open id=f kind=initiative who=Hob,Ana")
    play(scene, "test who=Hob challenge=f faces=2", "test who=Ana challenge=f faces=20")
    assert play(scene, "attack who=Ana name=Axe target=Hob faces=15").waiting.who == "Hob"
    play(scene, "react who=Hob name=Ward")
    assert (health(scene, "Hob"), conditions(scene, "Hob")) == (30, [])


OAR = attack("Oar (Hob Form Only)", "1 cold damage.", reach="Melee or Ranged")


@pytest.mark.parametrize(
    ("action", "routines", "caveat"),
    [
        (multiattack(actions=[part("Nips", "2")]), [["Nip", "Nip"]], None),
        (multiattack("The hob makes two nip attacks."), [["Nip", "Nip"]], None),
        (multiattack("The hob makes three attacks.", actions=[part("Nip", 2)]), [["Nip", "Nip"]], "partly"),
        (
            multiattack("It nips, and if that hits, again.", actions=[part("Nip", 2)]),
            [["Nip", "Nip"]],
            "partly",
        ),
        (multiattack(actions=[part("Nip"), part("Spellcasting"), part("Multiattack")]), [["Nip"]], "partly"),
        (
            multiattack("It can use Frost.", actions=[part("Frost"), part("Nip")]),
            [["Frost", "Nip"], ["Nip"]],
            "partly",
        ),
        (
            multiattack(
                action_options=choice(
                    {"items": [part("Nip"), {"choice": choice(part("Nip"), part("Oar"))}]},
                    part("Oar", 1, "ranged"),
                )
            ),
            [["Nip", "Nip"], ["Nip", OAR["name"]], [f"{OAR['name']} (ranged)"]],
            None,
        ),
    ],
)
def test_each_way_to_make_a_multiattack_is_an_ability(action, routines, caveat):
    sheet = joining(creature(action, NIP, OAR, BREATH))
    made = {name: one["parts"] for name, one in sheet["abilities"].items() if "parts" in one}
    assert made == dict(zip(("Multiattack", "Multiattack 2", "Multiattack 3"), routines, strict=False))
    assert sheet.get("caveats") == (caveat and {caveat: ["Multiattack"]})


@pytest.mark.parametrize("count", ["1d4", "Number of Mouths", 99])
def test_attacks_of_no_fixed_count_are_free_after_the_multiattack(count):
    one = creature(multiattack(actions=[part("Nip", count)]), NIP)
    scene = meeting(one)
    play(
        scene,
        "open id=f kind=initiative who=Hob,Ana",
        "test who=Hob challenge=f faces=20",
        "test who=Ana challenge=f faces=2",
    )
    play(
        scene,
        "use who=Hob name=Multiattack",
        *['use who=Hob name="Nip (Multiattack)" target=Ana faces=10 damage_faces=1'] * 3,
    )
    assert (health(scene), joining(one)["caveats"]) == (88, {"prose": ["Multiattack"]})


def test_traits_and_legendary_actions_are_notes_and_count_their_uses():
    stubborn = {"name": "Stubborn", "desc": "It refuses.", "usage": {"type": "per day", "times": 3}}
    sheet = joining(
        creature(NIP, special_abilities=[stubborn], legendary_actions=[{"name": "Nip", "desc": "Again."}])
    )
    assert sheet["caveats"] == {"prose": ["Stubborn", "Nip (legendary)"]}
    assert (sheet["notes"]["Nip (legendary)"], sheet["resources"]["Stubborn"]) == ("Again.", 3)


def test_the_first_of_several_armour_classes_counts():
    sheet = joining(creature(armor_class=[{"type": "dex", "value": 11}, {"type": "spell", "value": 16}]))
    assert (sheet["defence"], sheet["caveats"]) == (11, {"first": ["Armor Class"]})
    assert "16" in sheet["notes"]["Armor Class"]


def test_a_repeated_name_is_numbered_and_a_long_text_is_kept_whole():
    sheet = joining(creature(NIP, NIP, special_abilities=[{"name": "Lore", "desc": "x" * 25_000}]))
    assert list(sheet["abilities"]) == ["Nip", "Nip 2"]
    assert sum(len(text) for name, text in sheet["notes"].items() if name.startswith("Lore")) == 25_000


def test_odd_data_leaves_the_prose_to_run_and_is_kept_in_the_note():
    sheet = joining(creature(NIP | {"usage": "twice on Sundays"}))
    assert (sheet["abilities"]["Nip"]["then"], sheet["caveats"]) == ([PIERCING], {"partly": ["Nip"]})
    assert "twice on Sundays" in sheet["notes"]["Nip"]


def test_dice_that_cannot_be_rolled_leave_an_action_as_prose():
    sheet = joining(creature(attack("Nip", "1 (1d0) piercing damage.")))
    assert (sheet["abilities"], sheet["caveats"]) == ({"Nip": {}}, {"prose": ["Nip"]})


def places(value, path=()):
    entries = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    return [place for key, inner in entries for place in ((*path, key), *places(inner, (*path, key)))]


RICH = creature(
    multiattack(action_options=choice({"items": [part("Nip", 2), part("Frost")]}, part("Oar"))),
    *(
        NIP,
        OAR,
        BREATHS,
        {"name": "Spit", "attack_bonus": 2, "damage": [choice(dice("1d4", "acid", dc=dc(9, "CON")))]},
    ),
    reactions=[PARRY],
    proficiencies=[{"value": 6, "proficiency": named("Skill: Stealth")}],
    damage_resistances=["cold"],
    condition_immunities=[named("Prone")],
    speed={"walk": "5 ft."},
)
ODD = [
    None,
    True,
    -1,
    0,
    10**9,
    1.5,
    "",
    " ",
    "HP",
    "luck",
    "1d0",
    "9999d9999",
    "x" * 300,
    [],
    [[]],
    {},
    {"name": 3},
]


@settings(max_examples=200)
@given(st.sampled_from([one for one in places(RICH) if one[0] not in creature()]), st.sampled_from(ODD))
def test_no_odd_value_outside_the_core_numbers_refuses_a_creature(path, odd):
    holder = one = copy.deepcopy(RICH)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = odd
    assert joining(one)["defence"] == 13


@pytest.mark.parametrize(("field", "value"), [("hit_points", None), ("armor_class", []), ("wisdom", "wise")])
def test_a_creature_without_a_core_number_is_refused_with_file_name_and_cause(field, value):
    with pytest.raises(Refused, match=f"^marsh.json: Marsh Hob: .*{field}"):
        joining(creature(**{field: value}))


def test_a_creature_needs_a_game_like_5e():
    assert joining(creature(), {"based_on": "5e", "health": "Life"})["resources"] == {"Life": 30}
    with pytest.raises(Refused, match=r"^marsh.json: Marsh Hob: .* under d20\.$"):
        joining(creature(), "d20")
