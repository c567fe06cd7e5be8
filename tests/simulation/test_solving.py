"""The search for a value, on curves that are known and then on scenes."""

import json
import random
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from math import exp
from xml.etree import ElementTree

import pytest
from simulation.encounters import LOCK, encounter, sheet

from scenelog.app.cli import forecasting
from scenelog.scenes import Refused
from scenelog.scenes.simulation import Fact, NoForecast, Simulation
from scenelog.scenes.simulation.solution import Goal
from scenelog.scenes.simulation.solving import Numbers, Solver
from support import cli

WINS, RUNS = Fact("sides", "players"), 10_000
BLANK = Simulation(encounter(steps=LOCK)).run(1)


def searched(curve, goal, start, within=None, *, is_count=False, legal=range(-(10**6), 10**6)):
    """The solution on a curve of chances, and how many runs each number was given."""
    played = Counter()

    def script_of(number):
        if number not in legal:
            raise Refused("cast-full", limit=legal[-1])
        return (number,)

    def player_of(script):
        def forecasts():
            for runs in range(500, RUNS + 1, 500):
                played[script[0]] += 500
                yield replace(BLANK, runs=runs, counts={WINS: round(curve(*script) * runs)})

        return forecasts

    solver = Solver("n", script_of, player_of, lambda *_: Goal(WINS, goal), RUNS, None)
    return solver.search(Numbers(start, within, is_count)), played


def sloping(middle, width):
    return lambda number: 1 / (1 + exp(max(-50, min(50, (number - middle) / width))))


def test_the_nearest_number_and_its_neighbours_are_found_in_few_trials():
    rng, trials = random.Random(1), []
    for _ in range(80):
        curve = sloping(rng.uniform(5, 60), rng.choice((-1, 1)) * rng.uniform(0.4, 8))
        goal = rng.uniform(0.1, 0.9)
        found, played = searched(curve, goal, rng.randint(1, 60))
        least = min(abs(curve(number) - goal) for number in range(-50, 150))
        assert abs(curve(found.value) - goal) <= least + 1e-4 and found.verdict in ("met", "between")
        assert {found.value - 1, found.value + 1} <= played.keys() and found.is_one_way
        assert found.nearest.forecast.runs == RUNS and max(played.values()) < 1.4 * RUNS
        trials.append(len(played))
    assert sum(trials) / len(trials) < 8


def test_a_count_widens_gently_and_a_far_value_gets_few_runs():
    found, played = searched(sloping(9.2, 1), 0.5, 1, is_count=True, legal=range(1, 501))
    assert (found.value, found.verdict, found.alike, played[1]) == (9, "between", [9], 500)
    assert max(played) <= 16 and len(played) <= 8


def test_numbers_that_the_runs_cannot_tell_apart_are_named():
    found, _ = searched(sloping(100, 50), 0.5, 70)
    assert (found.value, found.verdict) == (100, "met") and {99, 100, 101} <= set(found.alike)
    assert found.trials[0].value < min(found.alike) and max(found.alike) < found.trials[-1].value


@pytest.mark.parametrize(("within", "nearest"), [(None, 1), (range(2, 9), 2)])
def test_a_goal_past_the_legal_or_the_given_range_is_out_of_reach(within, nearest):
    found, played = searched(sloping(0, 3), 0.75, 7, within, legal=range(1, 501))
    assert (found.verdict, found.value, min(played)) == ("out-of-reach", nearest, nearest)


def test_the_search_stops_at_the_largest_cast():
    found, _ = searched(sloping(900, 100), 0.5, 300, is_count=True, legal=range(1, 498))
    assert (found.verdict, found.value) == ("out-of-reach", 497)


@pytest.mark.parametrize("chance", [0.3, 0.5, 1])
def test_a_number_that_makes_no_difference_is_no_answer(chance):
    found, played = searched(lambda _: chance, 0.5, 3, is_count=True, legal=range(1, 501))
    assert (found.verdict, found.value, max(played) < 80) == ("no-difference", None, True)


def test_a_chance_that_turns_back_is_said_to():
    found, _ = searched(lambda number: 0.6 * exp(-(((number - 20) / 9) ** 2)), 0.9, 8)
    assert (found.verdict, found.value, found.is_one_way) == ("out-of-reach", 20, False)


def test_a_certain_goal_is_met_at_the_edge():
    assert searched(lambda number: 1 if number < 6 else 0.9, 1, 1, legal=range(1, 99))[0].value == 5
    assert searched(lambda number: 0 if number > 6 else 0.1, 0, 30)[0].value == 7


def test_a_solution_rests_on_the_same_runs_as_a_comparison():
    simulation = Simulation(encounter(Ana=sheet(health=30, player="ana"), Rat=sheet(health=4)), seed=1)
    found = simulation.solve("Rat.count", "sides.players", 0.6, runs=1000)
    variants = simulation.vary("Rat.count", range(1, 7), 1000).variants
    best = min(variants, key=lambda one: abs(one.forecast.sides.get("players", 0) - 600))
    assert (found.value, found.nearest.forecast) == (best.value, best.forecast) and found.value > 2


def test_an_outcome_that_never_happens_at_first_can_be_the_goal():
    simulation = Simulation(encounter(steps=[LOCK[0] | {"nd": "epic"}, LOCK[1]]), seed=1)
    assert simulation.solve("step.1.nd", "challenges.lock.success", 0.5, runs=1000).value == 8


def test_a_mean_can_be_the_goal_and_the_values_a_list():
    simulation = Simulation(encounter(steps=[{"do": "damage", "target": "Ana", "dice": "1d4"}]), seed=1)
    found = simulation.solve("step.1.dice", "health.Ana", 5.4, ["1d8", "1d4", "1d6", "1d2"], 300)
    assert (found.value, [one.value for one in found.trials]) == ("1d6", ["1d8", "1d4", "1d6", "1d2"])
    with pytest.raises(NoForecast, match="not a whole number"):
        simulation.solve("step.1.dice", "health.Ana", 5)


@pytest.fixture
def tonight(tmp_path, monkeypatch):
    """A campaign in which Ana is wounded, and a file of creatures."""
    monkeypatch.chdir(tmp_path)
    party = {"rules": "d10", "cast": {"Ana": sheet(health=60, player="ana")}}
    (tmp_path / "party.json").write_text(
        json.dumps(party | {"step": {"do": "change", "who": "Ana", "by": -30}})
    )
    (tmp_path / "beasts.json").write_text(json.dumps({"rules": "d10", "cast": {"Rat": sheet(health=4)}}))
    den = {"rules": "d10", "cast": {"Rat": {"from": "beasts.json"}}, "step": {"do": "carry"}}
    (tmp_path / "den.json").write_text(json.dumps(den))
    assert cli("run", "party.json", "--log", "game.db").exit_code == 0
    return "simulate", "game.db", "join Rat from=beasts.json", "--runs", 100, "--seed", 1


def test_how_many_rats_is_one_command(tonight):
    asked = ("--solve", "Rat.count", "--for", "60%", "--json")
    stored = json.loads(cli(*tonight, *asked, "--chart", "rats.svg").stdout)
    carried = json.loads(cli("simulate", "den.json", "--after", "game.db", *tonight[3:], *asked).stdout)
    rested = json.loads(cli(*tonight, "--first", "rest", *asked).stdout)
    assert 1 < stored["value"] == carried["value"] < rested["value"]
    assert stored["estimate"] == stored["forecast"]["sides"]["players"] / 100
    drawn = Counter(one.get("class") for one in ElementTree.parse("rats.svg").iter())
    assert (drawn["bar"], drawn["goal"]) == (len(stored["trials"]), 1)
    told = cli(*tonight, *asked[:-1]).stdout
    assert f"Rat.count = {stored['value']}" in told and f"{stored['estimate']:.1%}" in told


def test_a_file_that_carries_asks_for_its_campaign(tonight):
    assert "--after" in cli("simulate", "den.json", "--solve", "Rat.count", "--for", "0.5").stderr


def test_a_comma_in_quotes_or_brackets_is_part_of_a_value(tonight):
    asked = (*tonight[:2], "join Rat from=beasts.json plan=[{use:Hit}]", "--runs", 5, "--json", "--vary")
    result = cli(*asked, 'Rat.plan.1.when=max(1,foes) >= 1,"min(1, 2) == 1"')
    assert [one["value"] for one in json.loads(result.stdout)["variants"]] == [
        "max(1, foes) >= 1",
        "min(1, 2) == 1",
    ]
    assert "plays no part" in result.stderr and not cli(*asked, "Rat.count=1..2").stderr


def test_ctrl_c_gives_the_values_so_far(tonight, monkeypatch):
    def bar(stage, _done, _total):
        if stage == "trying 2":
            raise KeyboardInterrupt

    monkeypatch.setattr(forecasting, "progress_bar", lambda: nullcontext(bar))
    result = cli(*tonight, "--solve", "Rat.count", "--for", "0.1", "--json")
    known = json.loads(result.stdout)
    assert (result.exit_code, known["verdict"], [one["value"] for one in known["trials"]]) == (
        130,
        "unfinished",
        [1, 2],
    )


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--solve Rat.count", "needs a goal"),
        ("--for 75%", "--solve"),
        ("--solve Rat.count --for 75", "is a chance"),
        ("--solve Rat.count --for rounds=75%", "is an amount"),
        ("--solve Rat.count --for most", "--for takes"),
        ("--solve Rat.count --for down.Anna=0.1", "down.Ana"),
        ("--solve Rat.count=0..4 --for 0.5", "Rat.count = 0"),
        ("--solve Rat.count= --for 0.5", "--solve takes"),
        ("--solve Rat.count --for 0.5 --vary Rat.defence=1", "together"),
    ],
)
def test_a_slip_is_named(tonight, arguments, said):
    result = cli(*tonight, *arguments.split())
    assert (result.exit_code, result.stdout, said in result.stderr) == (2, "", True)
