"""The random scenes must be playable and varied, or the tests that rest on them would prove little."""

from collections import defaultdict
from functools import cache
from typing import get_args

import pytest
from random_fights import random_day, random_fight

from scenelog.events.abilities import Ability, Auto, Check, Consequence, Moment, Until
from scenelog.scenes.simulation.playing import RunSimulator
from scenelog.scenes.simulation.script import of_file


@cache
def written():
    """The plain values that each key has, anywhere in the first scenes."""
    found = defaultdict(set)

    def walk(key, value):
        values = found[key]
        if isinstance(value, dict):
            for inner in value.items():
                walk(*inner)
        elif isinstance(value, list):
            for one in value:
                walk(key, one)
        else:
            values.add(value)

    for file in map(random_day, range(60)):
        walk("setup", file.setup.model_dump(exclude_none=True, exclude={"rules"}))
        walk("step", file.steps)
    return dict(found)


def test_every_field_of_an_ability_is_written_somewhere():
    fields = {field for one in (Ability, Check, Consequence) for field in one.__struct_fields__}
    assert fields - written().keys() == {"known"}  # The rules set that one.


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("until", get_args(Until)),
        ("moment", get_args(Moment)),
        ("auto", get_args(Auto)),
        ("targets", range(4)),
        ("target", ("weakest-foe", "strongest-foe", "random-foe", "weakest-ally", "self")),
    ],
)
def test_every_choice_is_written_somewhere(key, values):
    assert written()[key] >= set(values)


@pytest.mark.parametrize("scene", [random_fight, random_day])
def test_the_rules_take_each_fight(scene):
    for file in map(scene, range(8)):
        simulator = RunSimulator(of_file(file, "1", None, None))
        simulator.play(1)
        assert len(simulator.fights) == sum(step["do"] == "fight" for step in file.steps), file.setup.title
