"""How a fight ends from here."""

import pytest
from web.serving import code

from scenelog.scenes.simulation import Simulation
from support import play, start

FIGHT = (
    "edit who=Ada side=party resources.PV=6 defence=10 attacks.Sword.damage=d6",
    "join who=Rat side=foes resources.PV=6 defence=10 attacks.Bite.damage=d6",
    "open id=fight kind=initiative who=Ada,Rat",
)


@pytest.fixture
def scene(campaign):
    return start("d20", *FIGHT, campaign=campaign)


def test_it_is_the_librarys_answer_and_stores_nothing(scene, serve):
    answer = serve().get("ana", "api/forecast", runs=200).json()
    assert answer["sides"] == Simulation(scene, seed=scene.receipt).run(200).sides
    assert (sorted(answer["sides"]), answer["runs"], scene.last_step) == (["foes", "party"], 200, 3)


def test_a_player_gets_none_against_a_hidden_sheet(scene, serve):
    play(scene, "edit who=Rat hidden")
    table = serve()
    assert code(table.get("ana", "api/forecast", runs=20)) == (400, "sealed")
    assert table.get(None, "api/forecast", runs=20).is_success


def test_its_work_is_limited(scene, serve, monkeypatch):
    table = serve()
    assert code(table.get("ana", "api/forecast", runs=10**9)) == (400, "out-of-range")
    monkeypatch.setattr("scenelog.app.web.routes.chances.FORECAST_SECONDS", 0)
    assert table.get("ana", "api/forecast").json()["runs"] == 1


def test_it_says_which_abilities_a_fight_leaves_out(scene, serve):
    assert serve().get(None, "api/forecast", runs=5).json()["unused"] == {}
    scene.do("edit", who="Rat", abilities={"Squeal": {"then": [{"damage": 9}]}, "Duck": {"moment": "hit"}})
    answer = serve().get(None, "api/forecast", runs=5).json()
    assert answer["unused"] == {"Rat": ["Squeal"]}
    assert "leave out Squeal." in "".join(text for line in answer["lines"] for text, _ in line)
