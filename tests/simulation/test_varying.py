"""Paths reach every part of a scene, whether that is a file, stored, or carried from a campaign."""

import pytest
from simulation.encounters import FIGHT, ORDER, RULES, encounter, sheet

from scenelog.scenes import Campaign
from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files import SceneFile, run_file
from scenelog.scenes.games import whole_game
from scenelog.scenes.simulation import NoForecast, Simulation

GAME = whole_game(
    {
        "name": "sure",
        "based_on": "5e",
        "dice": "d2+10",
        "abilities": {"Bolt": {"then": [{"damage": 2}]}},
        "conditions": {"Burning": {"each_turn": [{"damage": 1}]}},
    },
    None,
)
ANA = {
    "player": "ana",
    "attributes": {"DEX": 9},
    "resources": {"HP": 50},
    "defence": 11,
    "knows": ["Bolt", "Dart"],
    "abilities": {
        "Jab": {"test": {}, "then": [{"save": {"nd": 99}, "then": [{"damage": 3}]}]},
        "Ward": {
            "moment": "hit",
            "then": [{"condition": "Warded", "to": "self", "defence": 9, "until": "turn"}],
        },
    },
    "plan": [{"use": "Dart", "when": "round > 5"}, {"use": "Bolt"}],
}
RAT = {"count": 2, "resources": {"HP": 40}, "defence": 1, "attacks": {"Bite": {"damage": 4}}}
DECLARED = {
    "abilities": {"Dart": {"then": [{"damage": 5}]}},
    "reactions": {"Flinch": {"moment": "hurt", "auto": "never", "then": [{"heal": 1, "to": "self"}]}},
}
BURN = {"do": "condition", "who": "Ana", "name": "Burning"}
ONE_ROUND = [{"do": "open", "id": "order", "kind": "initiative", "rounds": 1}, *FIGHT[1:]]


def file(steps, declared=DECLARED, **cast):
    return SceneFile(Setup.read({"title": "Den", "rules": GAME, "cast": cast, **declared}, "a test"), steps)


def simulation(source, *first):
    """One round in which all is sure: Ana burns for 1, deals 2, and wards off both bites."""
    if source == "file":
        return Simulation(file([BURN, *first, *ONE_ROUND], Ana=ANA, Rat=RAT), seed=1)
    if source == "stored":
        return Simulation(run_file(file([BURN, *first, ONE_ROUND[0]], Ana=ANA, Rat=RAT)).scene, seed=1)
    campaign = Campaign()
    earlier = campaign.start(**dict(file([], Ana=ANA).setup))
    for step in (BURN, *first):
        earlier.do(step)
    return Simulation(file([{"do": "carry"}, *ONE_ROUND], {}, Rat=RAT), after=campaign, seed=1)


def lost(simulation, path, value):
    """The health that Ana has lost, and that all the rats have."""
    health = simulation.vary(path, [value], 2).variants[0].forecast.health
    return 50 - health.pop("Ana").mean, sum(40 - one.mean for one in health.values())


SOURCES = ["file", "stored", "carried"]


@pytest.mark.parametrize("source", SOURCES)
def test_each_part_of_a_scene_can_vary(source):
    asked = simulation(source)
    expected = {
        ("Ana.defence", 11): (1, 2),
        ("cast.Ana.abilities.Bolt.then.1.damage", 7): (1, 7),
        ("abilities.Bolt.then.1.damage", 8): (1, 8),
        ("rules.abilities.Bolt.targets", 2): (1, 4),
        ("Ana.plan.1.when", "max(foes, 1) == 2"): (1, 5),
        ("Ana.plan.1.when", True): (1, 5),
        ("Ana.plan.2.use", "Jab"): (1, 3),
        ("Ana.plan", "[{use: Dart}]"): (1, 5),
        ("Ana.abilities.Ward.auto", "never"): (9, 2),
        ("Ana.abilities.Ward.then.1.defence", 0): (9, 2),
        ("rules.conditions.Burning.each_turn.1.damage", 6): (6, 2),
        ("conditions.Burning.helpless", True): (9, 0),
        ("rules.initiative.actions", 3): (1, 6),
        ("rules.initiative.reactions", 0): (9, 2),
        ("rules.criticals.high", "attack"): (9, 2),
        ("Rat.resources.HP", 30): (1, 22),
        ("Rat 2.resources.HP", 30): (1, 12),
        ("Rat.plan", "[]"): (1, 2),
    }
    assert {key: lost(asked, *key) for key in expected} == expected


@pytest.mark.parametrize("source", SOURCES)
def test_what_the_scene_declares_and_a_nested_consequence_can_vary(source):
    def edit(use):
        return {"do": "edit", "who": "Ana", "plan": [{"use": use}], "remove": "abilities.Ward"}

    darts = simulation(source, edit("Dart"))
    assert lost(darts, "abilities.Dart.then.1.damage", 9) == (9, 9)
    assert lost(darts, "reactions.Flinch.auto", "always") == (8, 4)
    assert lost(simulation(source, edit("Jab")), "Ana.abilities.Jab.then.1.then.1.damage", 6) == (9, 6)


def test_what_a_player_said_of_a_reaction_stands_unless_that_is_what_varies():
    asked = simulation("stored", {"do": "auto", "who": "Ana", "name": "Ward", "auto": "never"})
    assert lost(asked, "Ana.abilities.Ward.then.1.defence", 8) == (9, 2)
    assert lost(asked, "Ana.abilities.Ward.auto", "always") == (1, 2)


def test_running_rounds_take_the_terms_of_the_varied_game():
    asked = Simulation(run_file(file([BURN, *ONE_ROUND[:2]], Ana=ANA, Rat=RAT)).scene)
    assert [lost(asked, "rules.initiative.reactions", count) for count in (1, 0)] == [(1, 2), (9, 2)]


@pytest.mark.parametrize("source", SOURCES)
def test_a_slip_anywhere_in_a_path_is_refused_with_a_hint(source):
    asked = simulation(source)
    hints = {
        "Rta.count": "Rat",
        "Rat 2.count": "“Rat.count”",
        "Rat.HP": "resources.HP",
        "Ana.abilities.Jab.damage": "then.1.then.1.damage",
        "Ana.abilities.Blot.cost": "Bolt",
        "Ana.abilities.Jab.then.1.then.1.dammage": "damage",
        "Ana.abilities.Bolt.uses.Slots": "Slots",
        "Ana.plan.3.when": "from 1 to 2",
        "Rat.plan.1.when": "no entries",
        "abilities.Drat.cost": "Dart",
        "conditions.Burnign.rounds": "Burning",
        "rules.conditions.Poisonned.rounds": "Poisoned",
        "reactions.Flinsh.cost": "Flinch",
        "rules.criticals.hihg": "high",
        "rules.initiative.action": "actions",
        "options.own_save": "own_saves",
        f"step.{len(asked._written.steps)}.tactics.Anna.advantage": "Ana",
    }
    for path, hint in hints.items():
        with pytest.raises(NoForecast) as caught:
            asked.vary(path, [1], 1)
        assert hint in str(caught.value), path


def fighters(simulation, count):
    """The rats that the party felled in every run. A step that was refused fails the test."""
    forecast = simulation.vary("cast.Rat.count", [count], 2).variants[0].forecast
    assert (forecast.skipped, forecast.sides["players"]) == ({}, 2)
    return [who for who, runs in forecast.down.items() if runs == 2]


def hero(rules="d10"):
    return sheet(rules, 900, 9, player="ana")


@pytest.mark.parametrize("joins", [False, True])
def test_what_names_the_copies_follows_their_count(joins):
    rats = ["Rat 1", "Rat 2"]
    order = ORDER | {"who": ["Ana", *rats], "groups": {"one": rats[:1], "two": rats[1:]}}
    tactics = {"Ana": {"target": "Rat 2"}} | {rat: {"modifiers": {"fear": -99}} for rat in rats}
    steps, rat = [order, FIGHT[1], {"do": "fight", "tactics": tactics}], sheet(count=2)
    if joins:
        asked = Simulation(encounter(steps=[{"do": "join", "who": "Rat", **rat}, *steps], Ana=hero()))
    else:
        asked = Simulation(encounter(steps=steps, Ana=hero(), Rat=rat))
    assert (fighters(asked, 1), fighters(asked, 4)) == (rats[:1], [*rats, "Rat 3", "Rat 4"])
    assert asked.vary("Rat.count", [5], 3).variants[0].forecast.health["Ana"].counts == {900: 3}


@pytest.mark.parametrize("rules", ["d10", "luck-cards"])
@pytest.mark.parametrize("steps", range(3), ids=["before", "while the order is rolled", "in the rounds"])
def test_a_stored_scene_has_so_many_copies(steps, rules):
    scene = run_file(encounter(rules, FIGHT[:steps], Ana=hero(rules), Rat=sheet(rules, count=2))).scene
    receipt, asked = scene.receipt, Simulation(scene)
    assert (fighters(asked, 1), fighters(asked, 3)) == (["Rat 1"], ["Rat 1", "Rat 2", "Rat 3"])
    assert (scene.receipt, scene.state) == (receipt, scene.replay())


def test_more_health_for_all_the_copies_raises_none_that_has_fallen():
    scene = run_file(encounter(steps=[{"do": "change", "who": "Rat 1", "by": -9}])).scene
    health = (
        Simulation(scene, {"do": "note", "text": "."})
        .vary("Rat.resources.PV", [9], 1)
        .variants[0]
        .forecast.health
    )
    assert (health["Rat 1"].mean, health["Rat 2"].mean) == (0, 9)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("steps", range(3), ids=["before", "while the order is rolled", "in the rounds"])
def test_a_join_leads_to_a_fight_that_can_be_shown(steps, rules):
    earlier = [
        *FIGHT[:2],
        {"do": "end-rounds"},
        *([ORDER | {"id": "again"}, {"do": "finish", "challenge": "again"}][:steps]),
    ]
    scene = run_file(encounter(rules, earlier, Ana=hero(rules))).scene
    asked = Simulation(scene, {"do": "join", "who": "Rat", **sheet(rules)})
    assert fighters(asked, 2) == ["Rat 1", "Rat 2"]
    shown = asked.scene(1)
    assert shown.state.won.side == "players" and shown.audit().ok


def test_a_closed_scene_is_fought_on_as_it_was_left():
    steps = [{"do": "change", "who": ["Ana", "Rat 1", "Rat 2"], "by": -5}, {"do": "close"}]
    scene, bat = run_file(encounter(steps=steps)).scene, sheet(health=1, damage=0)
    join = {"do": "join", "who": "Bat", **bat}
    tired, rested = (Simulation(scene, join, first=first).run(3) for first in ([], [{"do": "rest"}]))
    assert (tired.health["Ana"].mean, rested.health["Ana"].mean, list(tired.health)) == (4, 9, ["Ana", "Bat"])


def test_the_fallen_of_an_earlier_fight_are_not_in_the_answer():
    scene = run_file(encounter(steps=[{"do": "change", "who": ["Rat 1", "Rat 2"], "by": -5}])).scene
    forecast = Simulation(scene, {"do": "join", "who": "Bat", **sheet()}).run(3)
    assert {fact.name for fact in forecast.spreads} == {"", "Ana", "Bat"}


def test_more_copies_are_numbered_after_the_fallen():
    scene = run_file(encounter(steps=[], Ana=hero(), Rat=sheet(count=2))).scene
    scene.do("change", who=["Rat 1", "Rat 2"], by=-9)
    assert fighters(Simulation(scene, {"do": "join", "who": "Rat", "like": "Rat 1"}), 2)[2:] == [
        "Rat 3",
        "Rat 4",
    ]


def test_a_file_that_only_gathers_two_sides_fights():
    assert fighters(Simulation(encounter(steps=[], Ana=hero(), Rat=sheet())), 2) == ["Rat 1", "Rat 2"]


def test_a_join_that_the_rules_refuse_is_no_easy_win():
    asked = Simulation(run_file(encounter(steps=[])).scene, {"do": "join", "who": "Bat", **sheet()})
    with pytest.raises(NoForecast, match="500"):
        asked.vary("Bat.count", [499], 1)


def test_an_ambush_fights_once_it_is_revealed():
    scene = run_file(encounter(steps=[], Ana=hero(), Rat=sheet(count=2, hidden="wholly"))).scene
    for view, said in ((scene, "--first reveal"), (scene.seen_by("ana"), "nothing is left")):
        with pytest.raises(NoForecast, match=said):
            Simulation(view)
    assert fighters(Simulation(scene, first=[{"do": "reveal"}]), 1) == ["Rat 1"]


def test_a_player_varies_nothing_that_is_hidden():
    scene = run_file(encounter(steps=FIGHT[:2], Ana=hero(), Rat=sheet(hidden=True))).scene
    for path in ("Rat.count", "Rat.attacks.Hit.damage", "Rat.attacks.Hti.damage"):
        with pytest.raises(NoForecast, match="may not see"):
            Simulation(scene.seen_by("ana")).vary(path, [2], 1)
