"""Lanes give, run by run, what the ordinary rules give on the same faces; and both give the exact odds."""

from fractions import Fraction

import numpy as np
import pytest
from agreement import agree
from hypothesis import note
from msgspec.structs import replace
from simulation.encounters import FIGHT, LOCK, ORDER, by_the_rules, encounter, sheet

from chance import plays
from scenelog.scenes import Refused
from scenelog.scenes.commands import Test
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.odds import odds_of
from scenelog.scenes.rules import COMMON_KINDS, RuleSet
from scenelog.scenes.rules.common.rolling import test as roll_a_test
from scenelog.scenes.rules.kinds.initiative import Initiative
from scenelog.scenes.simulation import Simulation
from scenelog.scenes.simulation.script import of_scene

FORMULAS = [
    "1d4",
    "2d6+1",
    "1d6-3",
    "4d4k2",
    "1d8+1d4",
    "6d6-12",
    "(1d4+1)*2",
    "1d4!",
    "2d4ro1",
    "3dF+2",
    None,
]


def any_fight(chance):
    rules, cast, tactics = chance.choice(["attribute-dice", "d10", "d20"]), {}, {}
    sides = ["red", "blue", "green"][: chance.choice([2, 2, 3])]
    for number in range(chance.randint(3, 6)):
        attack = {
            "attribute": "Might",
            "damage": chance.choice(FORMULAS),
            "cost": chance.choice([0, 1, 1, 2]),
        }
        cast[f"C{number}"] = sheet(rules, chance.choice([3, 5, 5, 8]), side=sides[number % len(sides)]) | {
            "attacks": {"Hit": attack | {"type": "fire"}, "Kick": {"attribute": "Might", "damage": "1d3+1"}},
            "defence": chance.randint(4, 9),
            "extra_actions": chance.choice([0, 0, 1, -1]),
            "reduction": chance.choice([0, 0, 1]),
            chance.choice(["resists", "vulnerable", "vulnerable", "immune"]): chance.choice(["fire", "cold"]),
        }
    tactics["C0"] = {"attack": "Kick", "target": "C1", "advantage": chance.random() < 0.3}
    tactics["C1"] = {"modifiers": {"rage": 2}}
    groups = chance.choice([None, {"pack": ["C2", "C0"]}])
    steps = [
        *[{"do": "change", "who": "C2", "by": -99}] * (chance.random() < 0.2),
        {"do": "condition", "who": "C1", "name": "Slow", "modifier": -1, "actions": chance.choice([0, -1])},
        ORDER | {"actions": 2, "rounds": chance.choice([2, 6]), "groups": groups},
        FIGHT[1] | {"tests": {"C1": {"disadvantage": rules != "d20"}}},
        {"do": "fight", "tactics": tactics},
        {"do": "note", "text": "Silence."},
    ]
    note((rules, cast, steps))
    return encounter(rules, steps, **cast)


@plays(16)
def test_any_fight_goes_as_the_rules_play_it(chance):
    assert not agree(any_fight(chance), 16)


@pytest.mark.parametrize("seed", range(4))
def test_so_does_one_that_is_taken_up_in_the_middle_of_a_turn(seed):
    file = encounter(steps=[ORDER | {"actions": 3}, FIGHT[1], *[{"do": "end-turn"}] * (seed + 1)])
    scene = run_file(file, seed=seed).scene
    scene.do("act", who=scene.state.turns.current, name="Shout", cost=seed)
    assert not agree(of_scene(scene, (), "s", None), 20)


def test_so_does_one_that_follows_a_branch_and_another_fight():
    late = {"do": "join", "who": "Ogre", **sheet(health=5), "when": {"lock": "failure"}}
    again = [ORDER | {"id": "next"}, {"do": "finish", "challenge": "next"}, {"do": "fight"}]
    assert not agree(encounter(steps=[*LOCK, late, *FIGHT]), 40)
    assert not agree(encounter(steps=[*LOCK, *FIGHT, late, *again]), 30)


def test_one_that_reaches_the_limit_on_attacks_is_left_to_the_rules():
    ghost = sheet(resources=None, damage="1d2", extra_actions=150)
    file = encounter(Ana=sheet(health=1000, player="ana", extra_actions=40), Ghost=ghost, Rat=sheet())
    assert agree(file, 2) == {"too-long": 2}


@pytest.mark.parametrize(
    ("steps", "slow"),
    [
        (
            [
                *FIGHT[:2],
                {"do": "condition", "who": "Ana", "name": "Dazed", "modifier": -4, "rounds": 1},
                FIGHT[2],
            ],
            {},
        ),
        ([*FIGHT, {"do": "note", "text": "Who?", "who": "Nobody"}], {}),
        (
            [
                *FIGHT[:2],
                {"do": "effect", "who": "Ana", "name": "Haste", "actions": 2, "rounds": 2},
                FIGHT[2],
            ],
            {"step": 12},
        ),
        ([{"do": "edit", "who": "Ana", "remove": "defence"}, *FIGHT], {"refused": 12}),
    ],
)
def test_so_does_one_among_other_steps(steps, slow):
    assert agree(encounter(steps=steps), 12) == slow


@pytest.mark.parametrize("count", [16, 31])
def test_a_crowd_with_the_most_health_overflows_nothing(count):
    giant = sheet(health=1_000_000, damage="1d4+999990", side="giants", count=count)
    assert not agree(encounter(Giant=giant, Rat=sheet(damage="1d4+999998", count=count)), 2)


def test_runs_that_share_their_dice_are_played_once_and_counted_each(monkeypatch):
    simulation = Simulation(
        encounter(steps=[*LOCK, {"do": "damage", "who": "Ana", "dice": "1d4", "target": "Rat 1"}])
    )
    shared, apart = simulation.run(300), by_the_rules(monkeypatch, simulation, 300)
    assert shared.data() | {"slow_path": []} == apart.data() | {"slow_path": []}


def test_a_duel_has_its_exact_chance():
    """One blow ends it. Each is as likely to go first, and then they take turns to try."""
    file = encounter(Ana=sheet(health=1, player="ana", defence=10), Rat=sheet(health=1, defence=6))
    ana, rat = Fraction(7, 10), Fraction(3, 10)
    exact = (ana + (1 - rat) * ana) / 2 / (1 - (1 - ana) * (1 - rat))
    forecast = Simulation(file, seed=1).run(200_000)
    low, high = forecast.interval(forecast.sides["players"], 0.999)
    assert low < exact < high < low + 0.007


def test_a_blow_and_a_challenge_have_the_chances_that_odds_gives():
    cast = {
        "Ana": sheet("attribute-dice", damage="2d4", player="ana"),
        "Rat": sheet("attribute-dice", 99, None),
    }
    file = encounter("attribute-dice", [*LOCK, ORDER | {"rounds": 1}, *FIGHT[1:]], **cast)
    forecast, scene = Simulation(file, seed=1).run(100_000), run_file(file._replace(steps=[])).scene
    blow = odds_of(scene, {"do": "attack", "who": "Ana", "name": "Hit", "target": "Rat"}).totals
    counts = {99 - health: count for health, count in forecast.health["Rat"].counts.items()}
    assert counts.keys() == blow.keys()
    assert np.allclose(
        [counts[dealt] / 100_000 for dealt in blow], list(map(float, blow.values())), atol=0.005
    )
    low, high = forecast.interval(forecast.challenges["lock"]["success"], 0.999)
    assert low < odds_of(scene, *LOCK).outcomes["success"] < high


class Under(RuleSet):
    """Two dice under a level, with no defence, and doubles that double the damage."""

    name, kinds = "under", COMMON_KINDS
    takes_nd, rolls_under, criticals_scale_damage = False, True, True

    def dice(self, attribute):
        return (4, 4)

    def critical(self, faces, dice):
        return "high" if faces[0] == faces[1] else None

    def scaled(self, total, critical):
        return total * 2 if critical else total


def desperate(table, command):
    """The hurt try harder, which no table of faces could show."""
    hurt = 9 - table.character(command.who).health.current
    return roll_a_test(table, command.model_copy(update={"modifiers": {"hurt": hurt}}))


class Desperate(Under):
    name, commands = "desperate", {Test: desperate}


class Cursed(Under):
    """One of two who are otherwise alike never hits."""

    name = "cursed"

    def outcome(self, roll, options):
        return "failure" if roll.who == "Rat 2" else super().outcome(roll, options)


class Mourning(Under):
    name = "mourning"

    def check_sheets(self, table, sheets):
        if fallen := [one.name for one in table.state.present if one.down]:
            raise Refused("is-down", who=fallen[0])


class SlowestFirst(Initiative):
    def advance(self, standing, made):
        progress = super().advance(standing, made)
        tiers = progress.standing.tiers[::-1] if progress.outcome else progress.standing.tiers
        return progress._replace(standing=replace(progress.standing, tiers=tiers))


class Backwards(Under):
    name, kinds = "backwards", (SlowestFirst(),)


@pytest.mark.parametrize(
    ("rules", "slow"),
    [(Under, {}), (Cursed, {}), *((one, {"python": 20}) for one in (Desperate, Mourning, Backwards))],
)
def test_a_users_game_is_tabulated_unless_its_python_is_handed_the_table(install, rules, slow):
    install(rules)
    one = sheet(defence=None, attributes={"Might": 5})
    steps = [ORDER | {"each_round": rules is not Under}, *FIGHT[1:], {"do": "join", "who": "Bo"}]
    file = encounter(rules.name, steps, Ana=one | {"player": "ana"}, Rat=one | {"count": 2})
    assert agree(file, 20) == slow
    assert Simulation(file).scene(1).audit().ok


def test_a_fight_goes_on_without_someone_whose_joining_is_voided():
    scene = run_file(encounter(steps=[{"do": "join", "who": "Ogre", **sheet()}])).scene
    assert not agree(of_scene(scene, [{"do": "void", "reason": "no"}, *FIGHT], "s", None), 4)
