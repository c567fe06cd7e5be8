"""The moves, forms and permissions of games that are files."""

import pytest
from web.test_moves import ANA, blanks, due, offered

from scenelog.scenes import Refused
from scenelog.scenes.commands import parse_command
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.moves import Forbidden, Role, dead_end, dice_for
from scenelog.scenes.moves.trials import trial_table, why_refused_midway
from support import play, start

MASTER = Role()
HEROES = {
    "Ada": {
        "player": "ana",
        "resources": {"HP": 9, "Wind": 2},
        "defence": 10,
        "short_rest": ["Wind"],
        "attacks": {"Axe": {"damage": "1"}},
        "abilities": {
            "Breathe": {"bonus_action": True, "uses": {"Wind": 1}, "then": [{"heal": 1}]},
            "Ward": {"moment": "hurt", "then": [{"damage": 1}]},
            "Focus": {"targets": 0, "test": {"attribute": "WIS", "nd": 10}},
            "Dart": {"then": [{"damage": 1}]},
        },
    },
    "Orc": {
        "resources": {"HP": 30, "Roar": 1},
        "defence": 10,
        "attacks": {"Club": {"damage": "1"}},
        "abilities": {"Rage": {"sustained": True, "then": [{"condition": "Raging"}]}},
    },
}
ORDER = "open id=fight kind=initiative"


def fifth(*lines, first=None, cast=HEROES):
    scene = start("5e", cast=cast, reactions=None)
    if first:
        play(scene, ORDER, *(f"test who={who} challenge=fight faces={9 + (who == first)}" for who in cast))
    play(scene, *lines)
    return scene


def story_game(rules, *lines):
    return start(rules, *lines, cast={"Ada": {"player": "ana", "skills": {"Prowl": 3}}}, reactions=None)


def named(scene, role=ANA):
    return {move.command["name"]: move for move in offered(scene, role) if "name" in move.command}


def command(line):
    return parse_command(parse_line(line))


def forbidden(scene, line):
    try:
        ANA.permitted(scene.state, command(line))
    except Forbidden as refusal:
        return refusal.code
    return None


def test_a_bonus_action_outlasts_the_action_and_is_offered_once():
    scene = fifth("attack who=Ada name=Axe target=Orc", first="Ada")
    assert {name: move.allowance for name, move in named(scene).items()} == {"Breathe": "bonus_actions"}
    assert blanks(scene, do="act", who="Ada")["bonus_action"].default is True
    play(scene, "use who=Ada name=Breathe")
    assert (named(scene), due(scene)) == ({}, ["end-turn"])
    assert "bonus_action" not in blanks(scene, do="act", who="Ada")


def test_a_reaction_is_offered_before_the_first_turn_and_once_a_round():
    hit = "use who=Orc name=Jab target=Ada"
    scene = fifth("edit who=Orc abilities.Jab={cost:0,then:[{damage:1}]}", hit, first="Orc")
    assert (named(scene)["Ward"].allowance, named(scene)["Ward"].cost) == ("reactions", None)
    play(scene, "react who=Ada name=Ward", hit)
    assert "Ward" not in named(scene)


def test_an_ability_with_no_targets_asks_for_none_and_needs_no_order_of_turns():
    scene = fifth(ORDER)
    assert "target" not in blanks(scene, do="use", who="Ada", name="Focus")
    assert [forbidden(scene, f"use who=Ada name={name}") for name in ("Focus", "Dart")] == [
        None,
        "order-first",
    ]


def test_only_a_test_of_ones_own_can_be_called_a_save():
    scene = fifth("open id=door kind=single who=Ada nd=5")
    assert "save" in blanks(scene, do="test")
    assert "save" not in blanks(scene, do="test", challenge="door")
    play(scene, "test who=Ada nd=5 hold")
    assert [move.command for move in offered(scene) if move.command["do"] == "test"] == [
        {"do": "test", "save": True}
    ]


@pytest.mark.parametrize("hidden", [True, "wholly"])
def test_a_players_moves_and_limits_do_not_depend_on_a_hidden_sheet(hidden):
    def seen(**fields):
        scene = fifth(cast=HEROES | {"Imp": HEROES["Orc"] | {"hidden": hidden} | fields})
        play(scene, f"{ORDER} who=Ada", "test who=Ada challenge=fight faces=9")
        return offered(scene), forbidden(scene, "end-turn damage_faces=1")

    moves, limit = seen()
    assert seen(recharge={"Roar": "d6>=5"}, death_saves=True, short_rest=["Roar"]) == (moves, limit)
    assert limit == ("secret-dice" if hidden is True else None)


def test_forms_take_faces_for_the_rolls_that_the_game_adds():
    def asked(scene, **move):
        return {"faces", "damage_faces"} & set(blanks(scene, MASTER, **move))

    dart, end = {"do": "use", "who": "Ada", "name": "Dart"}, {"do": "end-turn", "who": "Orc"}
    assert (asked(fifth(), **dart), asked(fifth("use who=Orc name=Rage"), **dart)) == (set(), {"faces"})
    scene = fifth(first="Orc")
    assert asked(scene, **end) == set()
    play(scene, "change who=Ada by=-9", "edit who=Orc recharge.Roar=d6>=5")
    assert asked(scene, **end) == {"faces", "damage_faces"}


def test_a_player_types_in_no_dice_for_a_hidden_sheets_recharge():
    scene = fifth(first="Ada")
    assert forbidden(scene, "end-turn damage_faces=1") is None
    play(scene, "edit who=Orc hidden")
    assert forbidden(scene, "end-turn damage_faces=1") == "secret-dice"


def test_a_player_makes_a_death_save_by_hand_only_outside_a_fight():
    scene = fifth("change who=Ada by=-9")
    assert (due(scene), forbidden(scene, "death-save who=Ada")) == (["death-save"], None)
    for line in (f"{ORDER} who=Orc", "test who=Orc challenge=fight"):
        play(scene, line)
        assert ("death-save" in due(scene), forbidden(scene, "death-save who=Ada")) == (
            False,
            "death-save-in-turn",
        )
        assert blanks(scene, MASTER, do="death-save")["who"].choices == ("Ada",)


def test_the_forms_show_what_the_game_gives():
    scene = fifth()
    order, sheet = blanks(scene, MASTER, do="open", kind="initiative"), blanks(scene, MASTER, do="join")
    assert [order[name].default for name in ("attribute", "actions", "reactions", "ties")] == [
        "DEX",
        1,
        1,
        "bonus",
    ]
    assert (sheet["attributes"].usual[0], sheet["resources"].usual) == (("STR", 0), (("HP", None),))
    assert "short" in blanks(scene, MASTER, do="rest")
    other = story_game("fitd")
    assert "short" not in blanks(other, MASTER, do="rest")
    assert "death_saves" in sheet.keys() - blanks(other, MASTER, do="join").keys()


def test_a_clock_waits_for_nobody_and_takes_a_newcomers_roll():
    scene = start("fitd", cast={}, reactions=None)
    assert not {"who", "nd"} & set(blanks(scene, MASTER, do="open", kind="clock"))
    play(scene, "open id=alarm kind=clock segments=4", "join who=Ada player=ana")
    assert (blanks(scene, do="test", challenge="alarm")["who"].choices, due(scene)) == (("Ada",), [])
    ticks = [[move.command["do"] for move in offered(scene, role)].count("tick") for role in (MASTER, ANA)]
    assert ticks == [1, 0]


def test_a_pool_that_is_held_cannot_be_adjusted():
    assert due(story_game("fitd", "test who=Ada hold"), MASTER) == ["reroll"]


def test_a_player_who_can_pay_for_a_boost_holds_the_roll_and_is_offered_it():
    scene = story_game("fate")
    assert [blanks(scene, role, do="test")["hold"].default for role in (ANA, MASTER)] == [True, None]
    play(scene, "test who=Ada nd=2 hold")
    invoke, reroll = ({"do": "boost", "who": "Ada", "name": name} for name in ("Invoke", "Reroll"))
    assert (list(blanks(scene, **invoke)), list(blanks(scene, **reroll))) == (["reason"], ["reason", "faces"])
    scene.do(invoke | {"reason": blanks(scene, **invoke)["reason"].default})
    assert blanks(scene, **invoke)["reason"].default is None
    play(scene, "change who=Ada resource=Fate by=-2")
    assert due(scene) == ["settle"]
    play(scene, "settle who=Ada")
    assert blanks(scene, do="test")["hold"].default is None


def test_a_boost_that_costs_nothing_is_the_game_masters():
    scene = story_game({"based_on": "fate", "boosts": {"Luck": {"reroll": True}}}, "test who=Ada nd=2 hold")
    assert named(scene, MASTER).keys() - named(scene).keys() == {"Luck"}
    codes = [forbidden(scene, f"boost who=Ada name={name} reason=x") for name in ("luck", "Reroll")]
    assert codes == ["free-boost", None]


@pytest.mark.parametrize(
    ("line", "dice"),
    [
        ("skill=Prowl", 3),
        ("skill=Prowl modifiers.harm=-2", 1),
        ("", 2),
        ("skill=Prowl advantage", 6),
        ("skill=No", 0),
    ],
)
def test_the_dice_of_a_pool_are_known_before_it_is_rolled(line, dice):
    assert dice_for(story_game("fitd").state, command(f"test who=Ada {line}")) == (6,) * dice


@pytest.mark.parametrize("dice", ["4dF", "2d6!", "d{bonus}"])
def test_a_challenge_is_rehearsed_with_any_dice(dice):
    scene = story_game({"dice": dice, "kinds": ["extended"]})
    opening = command("open id=x kind=extended form=fixed-skill skill=Prowl nd=1 successes=2 failures=2")
    assert dead_end(scene.replay, scene.rule_set, opening) is None


def test_a_formula_that_fails_with_some_faces_is_no_dead_end():
    scene = story_game({"dice": "d2", "total": "6 // (dice - 2)"})
    with pytest.raises(Refused):
        play(scene, "test who=Ada nd=1 faces=2")
    assert dead_end(scene.replay, scene.rule_set, command("open id=x kind=single who=Ada nd=1")) is None


@pytest.mark.parametrize("dice", ["4dF", "2d6!"])
def test_loaded_dice_give_no_reason_of_their_own_for_a_refusal(dice):
    scene = start(
        {"dice": dice}, cast=HEROES | {"Ada": {"attacks": {"Axe": {"damage": "d4"}}}}, reactions=None
    )
    attack = command("attack who=Ada name=Axe target=Orc damage_faces=1")
    assert why_refused_midway(trial_table(scene.state), attack) is None
