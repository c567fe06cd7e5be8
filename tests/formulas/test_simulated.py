"""A simulated fight rolls each suffix as the rules do."""

import pytest
from agreement import agree
from simulation.encounters import encounter, sheet


@pytest.mark.parametrize("damage", ["2d4!!k1", "1d4!!max6", "7d4min2max3", "1d4ro1min2", "1d6+0d8"])
def test_lanes_give_the_same_runs(damage):
    fight = encounter(Ana=sheet(health=19, damage=damage, player="ana"), Rat=sheet(health=19, damage=damage))
    assert not agree(fight, 30)
