"""Whole scenes under a game file: NumPy agrees with the rules run by run, or leaves the run to them."""

import pytest
from agreement import agree
from hypothesis import note
from odds.any_game import any_game
from simulation.encounters import FIGHT, LOCK, ORDER, encounter, sheet

from chance import plays
from scenelog.scenes.games import whole_game
from scenelog.scenes.rules.game_files.rolls import Rolls
from scenelog.scenes.simulation import Simulation

KEEN = whole_game({"based_on": "5e", "criticals": {"high": "attack and dice >= 15"}}, None)


@plays(8)
def test_a_fight_in_any_game_goes_as_the_rules_play_it(chance):
    game = any_game(chance, ["d4", "2d3", "3d2kh1", "2dF+3", "{bonus}d3kh1", "3d3>=2"])
    game["criticals"] |= chance.choice([{"damage_dice": 2}, {"damage": "damage + 2 * high - low"}])
    game["initiative"] = {"ties": "bonus"}
    note(game)
    one = sheet(defence=3 if game["nd"] else None)
    cast = {"Ana": one | {"player": "ana", "attributes": {"Might": 3}}, "Rat": one | {"count": 2}}
    assert not agree(encounter(whole_game(game, None), [ORDER | {"rounds": 4}, *FIGHT[1:]], **cast), 12)


@pytest.mark.parametrize("ranged", [False, True])
def test_doubled_dice_and_the_conditions_of_5e_are_tabulated(ranged):
    archer = sheet(health=20, side="red", attacks={"Bow": {"damage": "1d6+1", "ranged": ranged}})
    conditions = [{"name": "Prone"}, {"name": "Open", "critical_hits": True}]
    steps = [*({"do": "condition", "who": "Rat 1", **one} for one in conditions), *FIGHT]
    assert not agree(encounter(KEEN, steps, Ana=archer, Rat=sheet(health=15, damage="1d4", count=2)), 20)


def test_lanes_make_death_saves():
    hero = sheet(health=9, player="ana")
    assert not agree(encounter(KEEN, Ana=hero, Bob=hero, Rat=sheet(count=2)), 40)


@pytest.mark.parametrize(
    ("recharge", "spent"), [({"PV": 2}, 0), ({"Fire": "d6>=5"}, 1), ({"Fire": "d6>=5"}, 0)]
)
def test_lanes_recharge_resources(recharge, spent):
    troll = sheet(resources={"PV": 9, "Fire": 1}, recharge=recharge)
    steps = [*[{"do": "change", "who": "Troll", "resource": "Fire", "by": -1}] * spent, *FIGHT]
    assert not agree(encounter(KEEN, steps, Ana=sheet(side="red"), Troll=troll), 12)


@pytest.mark.parametrize("game", ["5e", "pbta", "fitd", "fate"])
def test_a_run_that_is_shown_is_the_one_that_was_counted(game):
    one = sheet(defence={"5e": 9, "fate": 2}.get(game))
    health = {"5e": "HP", "fitd": "Harm", "fate": "Stress"}.get(game, "PV")
    one["resources"] = {health: 5}
    simulation = Simulation(encounter(game, Ana=one | {"player": "ana"}, Bob=one | {"player": "bo"}, Rat=one))
    scene = simulation.scene(simulation.find("down.Ana", "sides.players"))
    assert scene.state.cast["Ana"].down and scene.state.won.side == "players" and scene.audit().ok


def test_a_line_of_the_game_can_be_varied_and_no_run_reads_the_game_again(monkeypatch):
    file, read = encounter(KEEN, Ana=sheet(health=20, player="ana"), Rat=sheet(health=20)), []
    begin = Rolls.__init__
    monkeypatch.setattr(Rolls, "__init__", lambda *both: (read.append(both), begin(*both))[1])
    lines = ["attack and attribute > 9", "attack and total > 2"]
    never, always = Simulation(file, seed=1).vary("rules.criticals.high", lines, 60).variants
    assert always.forecast.rounds.mean < never.forecast.rounds.mean
    assert len(read) <= 3


def test_a_fight_that_stops_for_its_effort_is_left_to_the_rules(monkeypatch):
    for module in ("rules.engine.rule_set", "simulation.lanes.fight"):
        monkeypatch.setattr(f"scenelog.scenes.{module}.MAX_EFFORT", 2400)
    file = encounter(KEEN, Ana=sheet(health=22, damage="1d6!", side="red"), Rat=sheet(health=22))
    assert 0 < agree(file, 40)["too-long"] < 40 and Simulation(file, seed="s").run(40).undecided


def test_a_line_of_a_game_that_the_scene_only_names_can_be_varied():
    simulation = Simulation(encounter("d10", LOCK), seed=1)
    variants = simulation.vary("rules.dice", ["d2", "d2+9"], 10).variants
    assert [one.forecast.challenges["lock"] for one in variants] == [{"failure": 10}, {"success": 10}]
