"""A simulated fight rolls each suffix as the rules do."""

import pytest
from simulation.encounters import encounter, sheet
from simulation.test_fast_path import agree

from scenelog.scenes.simulation.script import of_file


@pytest.mark.parametrize("damage", ["2d4!!k1", "1d4!!max6", "7d4min2max3", "1d4ro1min2", "1d6+0d8"])
def test_the_fast_path_gives_the_same_runs(damage):
    fight = encounter(Ana=sheet(health=19, damage=damage, player="ana"), Rat=sheet(health=19, damage=damage))
    assert agree(of_file(fight, "1", None, None), 60) < 1
