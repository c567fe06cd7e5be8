"""Lanes play random scenes as the rules do: the same facts, and the same state at the end of each run."""

from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from agreement import agree, ending_of
from random_fights import random_day, random_fight

from scenelog.scenes import Refused
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.simulation import Fact, Simulation
from scenelog.scenes.simulation.batching import Batcher
from scenelog.scenes.simulation.playing import RunSimulator
from scenelog.scenes.simulation.script import of_file, of_scene


def share_left(scenes, runs):
    """Check some runs of each scene, and give the share of them that the rules played."""
    slow, count = Counter(), 0
    for count, scene in enumerate(scenes, 1):  # noqa: B007
        slow += agree(scene, runs)
    return slow.total() / (count * runs)


@pytest.mark.parametrize("first", range(0, 30, 6))
def test_any_fight(first):
    assert share_left(map(random_fight, range(first, first + 6)), 4) < 0.1


@pytest.mark.parametrize("first", [4, 9])
def test_any_day(first):
    assert share_left(map(random_day, range(first, first + 5)), 3) <= 0.2


def amid_the_rounds(seed):
    """A fight with other steps between its initiative and its first blow."""
    chance, file = Random(seed), random_fight(seed)
    one, other = chance.sample(list(file.setup.cast), 2)
    steps = [
        {"do": "damage", "dice": "3d6", "target": [one, other]},
        {"do": "change", "who": other, "by": "2d6-10"},
        {"do": "condition", "who": one, "name": "Quick", "rounds": 1, "actions": 1},
    ]
    steps = chance.sample(steps, 2)
    for who in ("Late", "Later"):
        steps += [{"do": "join", "who": who, "like": one}, {"do": "test", "who": who, "challenge": "order"}]
    return file._replace(steps=[*file.steps[:2], *steps, *file.steps[2:] * (seed % 3 > 0)])


def test_latecomers_and_harm_while_the_rounds_run():
    assert share_left(map(amid_the_rounds, range(42, 51)), 4) < 0.15


def move_by_hand(state, chance):
    if state.waiting is not None:
        return {"do": "pass"}
    who, other = state.turns.current, chance.choice(state.present).name
    name = chance.choice([*state.cast[who].sheet.abilities, *state.cast[who].sheet.attacks]).name
    effect = {"name": "Haste", "rounds": chance.randint(1, 3), "actions": chance.choice([-1, 1])}
    use = {"do": "use", "who": who, "name": name, "aim": chance.choice(["random-foe", "weakest-ally"])}
    rare = [
        {"do": "effect", "who": who, "target": other} | effect,
        {"do": "leave", "who": other},
        {"do": "edit", "who": other, "hidden": True},
    ]
    return chance.choice([use, {"do": "end-turn"}] * 6 + rare)


def taken_up(seed):
    """A stored fight, from halfway through its initiative, and from two points of play by hand."""
    chance, file = Random(seed), random_fight(seed)
    scene = run_file(file._replace(steps=file.steps[:1]), seed=seed).scene
    for who in scene.state.challenges["order"].waiting[1::2]:
        scene.do("test", who=who, challenge="order")
    yield of_scene(scene, file.steps[1:], "s", None)
    scene.do(file.steps[1])
    for move in range(1, 19):
        with suppress(Refused):
            scene.do(move_by_hand(scene.state, chance))
        if scene.state.turns is None:
            return
        if move % 9 == 0:
            yield of_scene(scene, (), "s", None)


def test_a_stored_fight_from_any_point():
    assert share_left((one for seed in range(50, 56) for one in taken_up(seed)), 3) < 0.15


@pytest.mark.parametrize("scene", [random_fight(60), random_fight(61), random_day(5)])
def test_the_run_that_is_shown_ends_as_the_one_that_was_counted(scene):
    script = of_file(scene, "s", None, None)
    batch, simulator = Batcher(script).batch(1, 3), RunSimulator(script)
    shown = Simulation(scene, seed="s").scene(3).state
    simulator.play(3)
    assert not batch.slow and ending_of(shown) == ending_of(simulator.table.state)
    for one in filter(lambda one: one.health, shown.present):
        assert batch.of(Fact("health", one.name))[2] == one.health.current


@pytest.mark.parametrize("scene", [random_fight(63), random_day(64)])
def test_a_run_is_the_same_in_a_batch_of_any_size(scene):
    script = of_file(scene, "s", None, None)
    whole, batcher = Batcher(script).batch(1, 400), Batcher(script)
    for first, size in ((400, 1), (7, 2), (100, 30)):
        part, same = batcher.batch(first, size), whole.part(first, size)
        assert not part.slow
        assert all(np.array_equal(part.of(fact), same.of(fact)) for fact in part.values | same.values)


def test_the_answer_is_the_same_on_any_number_of_cores(monkeypatch):
    simulation = Simulation(random_fight(65), seed=1)
    alone = simulation.run(600)
    monkeypatch.setattr("scenelog.scenes.simulation.batching._WORTH_SHARING", 0)
    monkeypatch.setattr("scenelog.scenes.simulation.lanes.path.LanePath.width", 150)
    assert simulation.run(600, cores=2) == alone and not alone.slow
