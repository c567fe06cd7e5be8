"""The settings that are found in a game's file, and the games that changing them makes."""

import pytest

from scenelog.app.narration import explain, plain
from scenelog.app.narration.house_rules import expression_words, house_rule_sentences, setting_label
from scenelog.scenes.games import find_game
from scenelog.scenes.house_rules import HouseRules, settings_of
from scenelog.scenes.rules import built_in_files
from support import start


def changed(game, changes):
    return HouseRules(find_game(game, None), changes)


def nudged(setting):
    match setting.shape:
        case "threshold":
            return setting.value | {"number": setting.value["number"] - 1}
        case "choice":
            return next(one for one in setting.choices if one != setting.value)
        case _:
            return setting.value + (1 if setting.shape == "number" else "+1")


@pytest.mark.parametrize("name", built_in_files())
def test_every_setting_can_be_changed_is_told_and_is_found_again(name):
    base = find_game(name, None)
    changes = {one.name: nudged(one) for one in settings_of(base)}
    house = HouseRules(base, changes)
    assert (house.faults, house.changes) == ({}, changes)
    assert HouseRules.between(base, house.rules).changes == changes
    told = " ".join(house_rule_sentences(house))
    assert all(setting_label(one, base) in told for one in house.settings.values())


def test_a_threshold_changes_wherever_it_is_written_and_nothing_else_does():
    house = changed("5e", {"outcomes.1.when.1": {"sign": ">", "number": -2}})
    assert house.table["outcomes"][0]["when"] == (
        "high or (total > nd - 2 and not low) if attack else total > nd - 2"
    )
    assert house.table["criticals"]["high"] == "attack and dice == 20"


@pytest.mark.parametrize(
    ("dice", "high", "signs"),
    [
        ("d20", "dice == 20", [">="]),
        ("2d6", "dice == 2 or dice == 7", ["<=", "=="]),
        ("d6!", "dice == 6", ["=="]),
        ("d20", "2 * dice >= 30 or dice >= 9 + bonus or 3 <= dice <= 5", []),
    ],
)
def test_only_a_whole_comparison_is_offered_and_an_end_of_the_dice_is_open(dice, high, signs):
    settings = settings_of(find_game({"dice": dice, "criticals": {"high": high}}, None))
    assert [one.value["sign"] for one in settings if one.keys == ("criticals", "high")] == signs


def test_with_larger_dice_a_critical_is_what_its_control_says():
    assert changed("d20", {"dice.1.roll": "d30"}).table["criticals"]["high"] == "dice >= 20"


def test_a_wrong_change_is_left_out_and_the_others_stand():
    house = changed(
        "5e", {"dying.failures": 0, "dying.save.nd": 1.5, "better": "best", "dice.1.roll": "2d10"}
    )
    assert list(house.faults) == ["dying.failures", "dying.save.nd", "better"]
    assert list(house_rule_sentences(house)) == ["Dice: 2d10 (before: d20)."]


def test_a_game_that_differs_in_more_than_settings_is_no_list_of_changes():
    other = find_game({"name": "d10", "based_on": "d10", "total": "dice"}, None)
    assert HouseRules.between(find_game("d10", None), other) is None


def test_an_expression_is_read_back_with_its_brackets():
    assert expression_words("not low and (high or 7 <= total - (nd - 1) < 9)") == (
        "it is no low critical and (it is a high critical or "
        "(7 is at most the total − (the ND − 1) and the total − (the ND − 1) is less than 9))"
    )


def test_the_explanation_of_a_scenes_start_says_what_its_house_rules_are():
    house = changed("d20", {"dice.1.roll": "2d10"})
    told = {one.heading: one.lines for one in explain(start(house.table).seen_by("ana"), 0)}
    assert list(map(plain, told["House rules"])) == list(house_rule_sentences(house))
    assert "House rules" not in [one.heading for one in explain(start("d20"), 0)]
