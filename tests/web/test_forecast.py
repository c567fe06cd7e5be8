"""How a fight ends from here."""

from types import SimpleNamespace

import pytest
from web.serving import code

from scenelog.scenes.simulation import Simulation
from scenelog.scenes.simulation.batcher import Batcher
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
    assert code(table.get("ana", "api/forecast")) == (422, "no-run-in-time")


def test_a_batch_that_outlasts_the_time_is_dropped_and_the_earlier_ones_are_the_answer(
    scene, serve, monkeypatch
):
    now, look_ahead = [0], Batcher.look_ahead

    def slow(*arguments):
        now[0] = 60
        return look_ahead(*arguments)

    play(scene, "edit who=Rat attacks.Bite.damage=d6!")  # A plain fight is too quick to look at the time.
    monkeypatch.setattr("scenelog.app.web.limits.time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(Batcher, "look_ahead", slow)
    answer = serve().get(None, "api/forecast").json()
    assert answer["runs"] == sum(answer["sides"].values()) == 1


def test_a_players_answer_is_the_same_bytes_whatever_is_hidden_from_them(scene, serve, monkeypatch):
    monkeypatch.setattr(
        "scenelog.app.web.routes.chances.Simulation", lambda seen, seed: Simulation(seen, seed=1)
    )
    play(scene, "finish fight", "join Spy hidden", "join Shade hidden=wholly")
    table, answers = serve(), []
    for secret, amount in (("Garrotte", 7), ("Arsenic", 11)):
        for who in ("Spy", "Shade"):
            abilities = {secret: {"then": [{"damage": amount}]}}
            scene.do("edit", who=who, side=secret, resources={"PV": amount, secret: 1}, abilities=abilities)
        answers.append(table.get("ana", "api/forecast", runs=5))
    assert answers[0].content == answers[1].content
    assert [row["name"] for side in answers[1].json()["rosters"] for row in side["rows"]][-1] == "Rat"
    assert "Arsenic" in table.get(None, "api/forecast", runs=5).text


def test_it_says_which_abilities_a_fight_leaves_out(scene, serve):
    assert serve().get(None, "api/forecast", runs=5).json()["unused"] == {}
    scene.do("edit", who="Rat", abilities={"Squeal": {"then": [{"damage": 9}]}, "Duck": {"moment": "hit"}})
    answer = serve().get(None, "api/forecast", runs=5).json()
    assert answer["unused"] == {"Rat": ["Squeal"]}
    assert "leave out Squeal." in "".join(text for line in answer["lines"] for text, _ in line)
