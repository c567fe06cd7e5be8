"""Changes to a fight become ordinary steps, and the fight is played as it would be after them."""

import pytest

from scenelog.scenes.simulation import NoForecast, Tuning
from support import fighters, play, start

CAST = {
    "Ida": {
        "player": "ana",
        "attributes": {"STR": 2},
        "skills": {"Athletics": 3},
        "resources": {"HP": 30},
        "defence": 14,
        "attacks": {"Club": {"skill": "Athletics", "damage": "d8+2"}},
    },
    "Rat": {"count": 2, "resources": {"HP": 9}, "defence": 11, "knows": ["Nip"], "plan": [{"use": "Nip"}]},
}
NIP = {"test": {"bonus": 3}, "then": [{"damage": "d6"}]}
IN_ROUNDS = ("open id=fight kind=initiative", "finish challenge=fight")
CHANGES = {
    "Ida": {
        "bonus.Club": 8,
        "damage.Club": "d10",
        "plan": [{"use": "Club", "target": "random-foe", "when": None}],
    },
    "Rat": {"count": 3, "health": 12, "defence": 9, "bonus.Nip": 5, "damage.Nip": "d4"},
}


def fight(*lines):
    return start("5e", *lines, cast=CAST, abilities={"Nip": NIP}, seed=1)


def values(scene):
    troops = Tuning(scene).troops
    return {who: {name: dial.value for name, dial in troop.dials.items()} for who, troop in troops.items()}


def wins(scene, *variants):
    return [one.forecast.sides.get("players", 0) for one in Tuning(scene).compare(variants, 200).variants]


@pytest.mark.parametrize("lines", [(), IN_ROUNDS])
def test_the_steps_bring_every_dial_to_its_new_value(lines):
    scene = fight(*lines)
    before = values(scene)
    assert (before["Ida"]["bonus.Club"], before["Rat"]["count"]) == (5, 2)
    for step in Tuning(scene).steps(CHANGES):
        scene.do(step)
    assert values(scene) == {who: before[who] | CHANGES[who] for who in before}
    assert not lines or "Rat 3" in scene.state.turns.order
    assert [one.level for one in scene.state.cast["Ida"].sheet.skills if one.name == "Athletics"] == [3]


@pytest.mark.parametrize("lines", [(), IN_ROUNDS])
def test_each_variant_has_the_same_dice_and_nothing_is_stored(lines):
    scene = fight(*lines)
    last, reworded = scene.last_step, {"Rat": {"damage.Nip": "d6+0"}}
    fewer, usual, same, more = wins(scene, {"Rat": {"count": 1}}, {}, reworded, {"Rat": {"count": 6}})
    assert fewer >= usual == same > more
    assert scene.last_step == last


@pytest.mark.parametrize("lines", [(), IN_ROUNDS])
def test_an_ambusher_takes_part_and_its_copies_stay_hidden(lines):
    scene = fight(*lines, 'join who=Wight like="Rat 1" hidden=wholly resources.HP=500')
    with_it, without = wins(scene, {}, {"Wight": {"count": 0}})
    assert with_it == 0 < without
    for step in Tuning(scene).steps({"Wight": {"count": 2, "defence": 3}}):
        scene.do(step)
    assert "Wight 2" in scene.state.cast
    assert list(scene.seen_by("ana").state.cast) == ["Ida", "Rat 1", "Rat 2"]


def test_copies_that_differ_are_troops_of_their_own_and_get_different_numbers():
    scene = fight('edit who="Rat 2" defence=20')
    for step in Tuning(scene).steps({"Rat": {"count": 2}, "Rat 2": {"count": 2}}):
        scene.do(step)
    assert [one.sheet.defence for one in scene.state.present[1:]] == [11, 20, 11, 20]


def test_a_wrong_change_is_named_and_the_others_stand():
    scene = fight()
    wrong = {"health": 0, "damage.Nip": "", "count": 51, "plan": [{"use": "Nip", "when": "rond > 1"}]}
    good, faults = Tuning(scene).sifted({"Rat": {**wrong, "defence": 1}})
    assert (good, list(faults["Rat"])) == ({"Rat": {"defence": 1}}, list(wrong))
    play(scene, IN_ROUNDS[0])
    assert Tuning(scene).sifted({"Rat": {"count": 3}})[1]["Rat"]["count"].code == "count-during-initiative"


def test_a_game_that_cannot_roll_initiative_unasked_says_so_and_still_lists_its_sides():
    tuning = Tuning(start("attribute-dice", cast=fighters("attribute-dice")))
    assert len(tuning.sides) == 2
    with pytest.raises(NoForecast, match="Open an initiative at the table"):
        tuning.sifted({"Ada": {"health": 5}})
