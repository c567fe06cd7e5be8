"""The odds of a formula, against icepool and against the dice that are really rolled."""

import json
import operator
import re
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from icepool import d6, d8, d10, d20

from scenelog.events.rolls import faces_of
from scenelog.scenes.dice.formula import parse_formula
from scenelog.scenes.odds import NoOdds, odds_of, odds_of_formula, simulate
from support import cli, start


def picked(die, number, explodes, depth, pick):
    """icepool explodes into a sum, so each face gets a digit, which counts the dice that show it."""
    digits = die.map(lambda face: 100 ** (face + 1))
    pools = number @ digits.explode([100 ** (explodes + 1)], depth=depth)
    return pools.map(
        lambda pool: sum(
            pick([face for face in die.outcomes() for _ in range(pool // 100 ** (face + 1) % 100)])
        )
    )


PEERS = {
    "3d6+2": lambda _: 3 @ d6 + 2,
    "d%-2d8": lambda _: icepool.d100 - 2 @ d8,
    "4dF": lambda _: 4 @ icepool.Die([-1, 0, 1]),
    "4d6k3": lambda _: d6.highest(4, 3),
    "5d8dh2": lambda _: d8.lowest(5, 3),
    "2d20kl-3": lambda _: d20.lowest(2, 1) - 3,
    "5dFk2": lambda _: icepool.Die([-1, 0, 1]).highest(5, 2),
    "2d6ro<=2": lambda _: 2 @ d6.reroll([1, 2], depth=1),
    "4d6rr1d1": lambda _: d6.reroll([1], depth="inf").highest(4, 3),
    "5d10>8f1": lambda _: 5 @ d10.map(lambda face: (face > 8) - (face == 1)),
    "5d10kl3>=4f1": lambda _: (
        d10.pool(5).lowest(3).expand().map(lambda faces: sum((one >= 4) - (one == 1) for one in faces))
    ),
    "(2d6+6)*5": lambda _: (2 @ d6 + 6) * 5,
    "(d6-4)/(d8+1)*d6": lambda _: icepool.map(operator.floordiv, d6 - 4, d8 + 1) * d6,
    "3d6!": lambda depth: 3 @ d6.explode(depth=depth),
    "2d10!>=9+1": lambda depth: 2 @ d10.explode([9, 10], depth=depth) + 1,
    "2d6ro1!": lambda depth: 2 @ d6.reroll([1], depth=1).explode(depth=depth),
    "2d6!!k1": lambda depth: d6.explode(depth=depth).highest(2, 1),
    "7d10!!k4": lambda depth: d10.explode(depth=depth).highest(7, 4),
    "4d6>=8!!": lambda depth: 4 @ d6.explode(depth=depth).map(lambda value: int(value >= 8)),
    "3d6ro1!!max9dh": lambda depth: d6.reroll([1], depth=1).explode(depth=depth).clip(None, 9).lowest(3, 2),
    "2d6!min3k2": lambda depth: picked(d6, 2, 6, depth, lambda faces: [max(3, one) for one in faces[-2:]]),
    "4d6mi2ma5k3": lambda _: d6.clip(2, 5).highest(4, 3),
    "2d6+0d8": lambda _: 2 @ d6,
    "3d6!k2": lambda depth: picked(d6, 3, 6, depth, lambda faces: faces[-2:]),
    "d6!k2": lambda depth: picked(d6, 1, 6, depth, lambda faces: faces[-2:]),
    "2d6!1dl1": lambda depth: picked(d6, 2, 1, depth, lambda faces: faces[1:]),
    "2dF!=-1dh1": lambda depth: picked(icepool.Die([-1, 0, 1]), 2, -1, depth, lambda faces: faces[:-1]),
    "2d6>=5f1!": lambda depth: picked(
        d6, 2, 6, depth, lambda faces: [(one >= 5) - (one == 1) for one in faces]
    ),
}


@pytest.mark.parametrize("formula", PEERS)
def test_the_odds_equal_icepools(formula):
    odds = odds_of_formula(formula)
    peer = PEERS[formula](odds.cut_off and odds.cut_off.depth)
    assert odds.totals == {total: peer.probability(total) for total in peer.outcomes()}
    assert (odds.mean, odds.cut_off is not None) == (peer.mean(), "!" in formula)


@pytest.mark.parametrize(
    "formula", ["3d3ro1k2", "3d4ro>2dh>=2f1", "10-d4/2*dF", "2d3ro<4", "3d4ro1min2max3k2>2"]
)
def test_the_odds_are_those_of_every_real_roll(formula):
    chances, scripts = Counter(), [((), Fraction(1))]
    while scripts:
        faces, chance = scripts.pop()
        left = list(faces)

        def draw(dice, left=left):
            return [left.pop(0) if left else {}[sides] for sides in dice]

        try:
            chances[parse_formula(formula).roll(draw).total] += chance
        except KeyError as wanted:
            sides = faces_of(wanted.args[0])
            scripts += [((*faces, face), chance / len(sides)) for face in sides]
    assert odds_of_formula(formula).totals == chances


def test_the_cut_off_is_stated_and_rare():
    depth, chance = odds_of_formula("2d6!>=3").cut_off
    assert chance == pytest.approx(2 * (2 / 3) ** (depth + 1), rel=1e-5) and chance < 1e-6
    assert f"followed for {depth} added dice" in cli("odds", "2d6!>=3").stdout


@pytest.mark.parametrize(
    "formula", ["1000d1000000", "d1000rr<1000", "999d2ro1", "d1000*d1000*d1000", "500d100k250", "90d6!k9"]
)
def test_what_is_too_large_or_may_reach_the_limit_is_refused(formula):
    with pytest.raises(NoOdds, match="too large"):
        odds_of_formula(formula)


def test_a_roll_in_a_scene_has_the_same_odds_and_can_be_simulated():
    scene, roll = start("d20"), {"do": "roll", "dice": "2d4!+dF"}
    odds, estimate = odds_of(scene, roll), simulate(scene, roll, runs=2000, seed=1)
    assert odds == odds_of_formula(roll["dice"])
    assert estimate.mean == pytest.approx(odds.mean, abs=0.3) and min(estimate.totals) == 1


def test_a_formula_on_the_command_line():
    answer = json.loads(cli("odds", "2d6", "+", "1", "--json").stdout)
    assert (answer["formula"], answer["outcomes"]["8"], answer["mean"]) == ("2d6+1", "1/6", 8)
    assert "▸r1" in cli("odds", "2d6r1").stderr
    assert "No such file" in cli("odds", "d20.toml").stderr
    assert cli("odds", "2d6", "--seed", "1").exit_code == 2


@pytest.mark.parametrize("formula", ["d3", "3d6", "d7", "4d6!", "d%*d%"])
def test_the_percentages_add_up_to_100(formula):
    shown = re.findall(r" ([0-9.]+)%  [█·]", cli("odds", formula).stdout)
    assert sum(map(Fraction, shown)) == 100 and len(shown) <= 42
