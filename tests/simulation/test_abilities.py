"""Simulating scenes with abilities: what lanes take, and who answers a step that waits."""

import pytest
from agreement import agree
from simulation.encounters import FIGHT, ORDER, encounter, sheet

from scenelog.scenes.files.runner import run_file
from scenelog.scenes.simulation import NoForecast, Simulation
from scenelog.scenes.simulation.script import of_scene

SHIELD = {
    "moment": "hit",
    "cost": 0,
    "then": [{"condition": "Up", "to": "self", "defence": 3, "until": "settled"}],
}
REBUKE = {"moment": "hurt", "cost": 0, "then": [{"damage": "1d4"}]}
BLAST = {"targets": 2, "save": {"attribute": "Might", "nd": 8}, "then": [{"damage": "1d6", "half": True}]}
TURNS = [ORDER, FIGHT[1] | {"tests": {"Ana": {"modifiers": {"quick": 50}}}}, {"do": "end-turn"}]
HIT = {"do": "attack", "who": "Rat", "name": "Hit", "target": "Ana"}


def pair(steps, rules="d10", options=None, **abilities):
    ana, rat = sheet(rules, 9, player="ana", abilities=abilities), sheet(rules, 9, abilities={"Blast": BLAST})
    file = encounter(rules, steps, Ana=ana, Rat=rat)
    return file._replace(setup=file.setup.model_copy(update={"options": options})) if options else file


def condition(**terms):
    return {"do": "condition", "who": "Ana", "name": "Hex", **terms}


def facts(file, runs=60, **more):
    return Simulation(file, seed=1, **more).run(runs).data() | {"unused": None, "slow_path": None}


@pytest.mark.parametrize(
    "file",
    [
        pair(FIGHT, Shield=SHIELD),
        pair(FIGHT, Rebuke=REBUKE),
        pair([{"do": "declare", "name": "Trip", "on": "Hit", "cost": 0, "then": [{"damage": 1}]}, *FIGHT]),
        pair([{"do": "declare", "name": "Flinch", "on": "Hit", "auto": "always"}, *FIGHT]),
        pair([condition(each_turn=[{"damage": 2}]), *FIGHT]),
        pair([condition(modifier=-5, ends_on={"attribute": "Might", "nd": 5}), *FIGHT]),
        pair([condition(defence=9, until="turn"), *FIGHT]),
        pair([condition(modifier=9, until="settled"), *FIGHT]),
        pair([condition(helpless=True), *FIGHT]),
        pair([{"do": "use", "who": "Ana", "name": "Ward"}, *FIGHT], Ward={"then": [{"temporary": 5}]}),
        pair(
            [{"do": "use", "who": "Ana", "name": "Aura"}, *FIGHT],
            Aura={"sustained": True, "then": [{"condition": "Aura", "defence": 1}]},
        ),
        pair([ORDER | {"each_round": True}, *FIGHT[1:]]),
        encounter(Ana=sheet(damage=3, player="ana"), Rat=sheet()),
        pair([condition(modifier="1d4", advantage=True, rolls=["attack"]), *FIGHT]),
        pair([condition(defence=2, attackers="disadvantage", halves=True), *FIGHT]),
        pair(
            [
                {"do": "edit", "who": "Rat", "attacks": {"Hit": {"type": "fire"}}},
                condition(resists=["fire"]),
                *FIGHT,
            ]
        ),
        pair([{"do": "declare", "name": "Parry", "on": "Hit"}, *FIGHT]),
        encounter(Ana=sheet(damage="1d4+Might", player="ana"), Rat=sheet()),
    ],
)
def test_lanes_take_reactions_conditions_and_abilities(file):
    assert not facts(file, 1).get("skipped")
    assert not agree(file, 20)


@pytest.mark.parametrize(
    "file",
    [
        pair([ORDER | {"then": [{"when": "ordered", "damage": "1d6"}]}, *FIGHT[1:]]),
        pair(
            [
                {"do": "help", "who": "Rat", "helps": "Ana", "attribute": "Might", "modifiers": {"aid": 40}},
                *FIGHT,
            ],
            "attribute-dice",
        ),
        pair(
            [ORDER, {"do": "use", "who": "Rat", "name": "Blast", "target": "Ana"}, *FIGHT[1:]],
            options={"own_saves": True},
        ),
    ],
)
def test_what_lanes_do_not_cover_is_left_to_the_rules(file):
    assert not facts(file, 1).get("skipped")
    assert agree(file, 20).total() >= 20


def test_a_wait_that_the_file_does_not_answer_is_answered_as_in_a_fight():
    asked = facts(pair([*TURNS, HIT, {"do": "end-turn"}], Shield=SHIELD))
    assert asked == facts(pair([*TURNS, HIT, {"do": "end-turn"}], Shield=SHIELD | {"auto": "to-miss"}))
    assert asked == facts(pair([*TURNS, HIT], Shield=SHIELD)) != facts(pair([*TURNS, HIT]))


def test_a_reaction_that_is_never_automatic_is_passed():
    for last in (HIT, FIGHT[2]):
        passed, bare = (
            facts(pair([*TURNS, last], Shield=SHIELD | {"auto": "never"})),
            facts(pair([*TURNS, last])),
        )
        assert passed["health"] == bare["health"] and passed["used"]["Ana"]["Shield"]["mean"] == 0


@pytest.mark.parametrize(
    ("answer", "hurt"), [({"do": "pass"}, True), ({"do": "react", "who": "Ana", "name": "Dodge"}, False)]
)
def test_the_files_own_answer_is_taken_when_the_table_waits_and_else_left_out(answer, hurt):
    dodge = {"moment": "hit", "cost": 0, "auto": "never", "then": [{"cancel": True}]}
    found = facts(pair([*TURNS, HIT, {"do": "note", "text": "Look out!"}, answer], Dodge=dodge))
    assert not found.get("skipped") and (found["health"]["Ana"]["mean"] < 9) == hurt


@pytest.mark.parametrize("rules", ["d10", "luck-cards"])
def test_saves_are_made_for_players_and_the_run_replays_and_audits(rules):
    use = {"do": "use", "who": "Rat", "name": "Blast", "target": ["Ana", "Rat"]}
    own = {"do": "test" if rules == "d10" else "play", "who": "Ana", "nd": 3} | (
        {} if rules == "d10" else {"cards": []}
    )
    simulation = Simulation(pair([use, own, use], rules, {"own_saves": True}), seed=1)
    assert not simulation.run(10).data().get("skipped")
    scene = simulation.scene(simulation.find("down.Ana"))
    assert (scene.state.cast["Ana"].down, scene.state.waiting, scene.audit().ok) == (True, None, True)
    assert scene.last_step == 5


def test_a_stored_scene_that_waits_is_played_on():
    use = {"do": "use", "who": "Rat", "name": "Blast", "target": "Ana"}
    scene = run_file(pair([use], options={"own_saves": True})).scene
    assert Simulation(scene, seed=1).run(30).data()["health"]["Ana"]["mean"] < 8
    scene = run_file(pair([*TURNS, HIT | {"faces": [10]}], Shield=SHIELD)).scene
    assert scene.state.waiting and agree(of_scene(scene, (), "s", None), 10) == {"waiting": 10}


@pytest.mark.parametrize("abilities", [{"Shield": SHIELD}, {"Rebuke": REBUKE}])
def test_tactics_that_choose_nothing_fight_as_the_rules_do(abilities):
    file = pair(FIGHT, **abilities)
    assert facts(file, tactics=lambda state, who: None) == facts(file) != facts(pair(FIGHT))
    assert Simulation(file, seed=1, tactics=lambda state, who: None).scene(3).audit().ok


def test_tactics_can_use_abilities():
    def blast(state, who):
        return (
            {"do": "use", "who": who, "name": "Blast", "target": "Ana"}
            if who == "Rat" and state.turns.actions[who]
            else None
        )

    found = facts(pair(FIGHT, options={"own_saves": True}), tactics=blast)
    assert not found.get("skipped") and found["sides"]["foes"] > 0


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(("path", "values"), [("then.1.damage", [1, "4d6"]), ("save.nd", [-9, 99])])
def test_an_ability_can_be_varied(stored, path, values):
    use = {"do": "use", "who": "Rat", "name": "Blast", "target": "Ana"}
    simulation = Simulation(run_file(pair([])).scene if stored else pair([]), use, seed=1)
    mild, harsh = simulation.vary(f"cast.Rat.abilities.Blast.{path}", values, 50).variants
    assert mild.forecast.data()["health"]["Ana"]["mean"] > harsh.forecast.data()["health"]["Ana"]["mean"] + 1
    for slip, words in (("Blats.cost", "Blast"), ("Blast.then.2.damage", "from 1 to 1")):
        with pytest.raises(NoForecast, match=words):
            simulation.vary(f"cast.Rat.abilities.{slip}", [1], 1)


def test_a_declared_condition_can_be_varied():
    file = pair([condition(), *FIGHT])
    file = file._replace(setup=file.setup.model_copy(update={"conditions": {"Hex": {"modifier": 1}}}))
    weak, strong = Simulation(file, seed=1).vary("conditions.Hex.modifier", [-9, "1d4"], 50).variants
    assert weak.forecast.data()["sides"]["foes"] > strong.forecast.data()["sides"]["foes"]


def test_a_player_gets_no_forecast_of_a_trap():
    trap = [{"do": "define", "abilities": {"Pit": BLAST}}, {"do": "use", "name": "Pit", "target": "Ana"}]
    with pytest.raises(NoForecast, match="ana"):
        Simulation(pair(trap)).check_open_to("ana")


def test_a_reaction_that_was_spent_at_the_table_is_still_spent_in_lanes():
    rounds, hit = [ORDER | {"actions": 3, "reactions": 1}, *TURNS[1:]], HIT | {"faces": [10]}
    dodge = {"moment": "hit", "then": [{"cancel": True}]}
    scene = run_file(pair([*rounds, hit, {"do": "react", "who": "Ana", "name": "Dodge"}], Dodge=dodge)).scene
    assert scene.state.turns.left("Ana", "reactions") == 0
    assert not agree(of_scene(scene, (), "s", None), 10)
