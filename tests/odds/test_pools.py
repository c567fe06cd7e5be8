"""Pools of dice are counted, whatever the hooks do with their faces."""

from collections import Counter
from fractions import Fraction
from functools import cache

import icepool
import pytest

from scenelog.events import Standing
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, odds_of, simulate
from scenelog.scenes.rules import Collective, HighestWins, Kind, NoFields, Progress
from scenelog.scenes.rules.games.d10 import D10
from support import play, start

FINISH = parse_line("finish challenge=it")
D6, TEN = icepool.d6, icepool.d10


@pytest.fixture
def pool(install):
    def scene(dice, *lines, **declared):
        install(type("Pool", (D10,), {"name": "pool", "dice": lambda *_: dice, **declared}))
        return start("pool", *lines)

    return scene


def hits(self, faces):
    return sum(face >= 8 for face in faces)


LARGE = {
    "best": ((6,) * 10, lambda self, faces: max(faces), 6, D6.highest(10)),
    "max itself": ((10,) * 30, max, 10, TEN.highest(30)),
    "sum": ((6,) * 10, D10.worth, 38, 10 @ D6),
    "successes": ((10,) * 12, hits, 4, 12 @ (TEN >= 8)),
    "filtered": ((10,) * 12, lambda self, faces: len([x for x in faces if x >= 8]), 4, 12 @ (TEN >= 8)),
    "best three": ((6,) * 10, lambda self, faces: sum(sorted(faces)[-3:]), 17, D6.highest(10, 3)),
    "ones cancel": (
        (10,) * 12,
        lambda self, faces: hits(self, faces) - faces.count(1),
        3,
        12 @ TEN.map(lambda face: (face >= 8) - (face == 1)),
    ),
    "a wild first die": (
        (6,) * 10,
        lambda self, faces: 2 * faces[0] + min(faces[1:]),
        9,
        2 * D6 + D6.lowest(9),
    ),
}


@pytest.mark.parametrize("keep", ["", "advantage", "disadvantage"])
@pytest.mark.parametrize("case", LARGE)
def test_a_large_pool_equals_icepool(pool, case, keep):
    dice, worth, nd, die = LARGE[case]
    die = {"": die, "advantage": die.highest(2), "disadvantage": die.lowest(2)}[keep]
    odds = odds_of(pool(dice, worth=worth), parse_line(f"test who=Ada nd={nd} {keep}"))
    assert odds.outcomes["success"] == die.probability(">=", nd)


def by_critical(self, roll, options):
    return "success" if roll.critical == "high" or roll.margin >= 0 else "failure"


SMALL = {
    "one order only": {"worth": lambda self, faces: 9 * (tuple(faces) == (3, 1, 2))},
    "weights by place": {"worth": lambda self, faces: sum(at * face for at, face in enumerate(faces))},
    "a table": {"worth": lambda self, faces: sum([0, 5, 0, 1, 2][face] for face in faces)},
    "matches": {"worth": lambda self, faces: Counter(faces).most_common(1)[0][0] + 4},
    "a key": {"worth": lambda self, faces: 3 * max(faces, key=lambda face: face % 2)},
    "real integers": {"worth": lambda self, faces: sum(face for face in faces if type(face) is int)},
    "asking the class": {
        "worth": lambda self, faces: sum(3 for x in faces if isinstance(x, int) and x > 1) + 1
    },
    "floats": {"worth": lambda self, faces: round(sum(face / 2 for face in faces) * 2)},
    "a die twice": {"worth": lambda self, faces: 9 - max([*faces, 5 - faces[0]]) + faces[0] - faces[2]},
    "a wild critical": {
        "critical": lambda self, faces, dice: "high" if faces[1] == 1 and 3 in faces else None,
        "outcome": by_critical,
    },
    "an outcome that reads faces": {
        "outcome": lambda self, roll, options: "success" if roll.faces.count(3) > 1 else "failure"
    },
}


@pytest.mark.parametrize("keep", ["", "advantage"])
@pytest.mark.parametrize("case", SMALL)
def test_hooks_that_heed_order_equal_brute_force(pool, brute_force, case, keep):
    scene, line = pool((3, 4, 3), **SMALL[case]), f"test who=Ada nd=7 {keep}"
    forced = brute_force(scene, line).outcomes
    assert (odds_of(scene, parse_line(line)).outcomes, len(forced)) == (forced, 2)


def test_a_large_pool_whose_outcome_counts_sixes(pool):
    def outcome(self, roll, options):
        return "success" if roll.faces.count(6) > 1 else "failure"

    odds = odds_of(pool((6,) * 10, worth=max, outcome=outcome), parse_line("test who=Ada nd=1"))
    assert odds.outcomes["success"] == (10 @ (D6 == 6)).probability(">", 1)


class Doubles(Kind[NoFields, Standing]):
    name = "doubles"

    def advance(self, standing, made):
        return Progress(standing, "success" if made.roll.faces[0] == made.roll.faces[1] else "failure")


def test_a_kind_that_reads_faces_is_given_every_throw(pool):
    opening = "open id=it kind=doubles who=Ada nd=1"
    assert odds_of(pool((6, 6), opening, kinds=(Doubles(),)), FINISH).outcomes["success"] == Fraction(1, 6)
    large = pool((6,) * 10, opening, kinds=(Doubles(),))
    with pytest.raises(NoOdds, match="too large"):
        odds_of(large, FINISH)
    assert simulate(large, FINISH, runs=600, seed=1).outcomes["success"] == pytest.approx(100, abs=35)


@pytest.mark.parametrize("kind", ["collective nd=4", "opposed"])
def test_more_ways_than_numpy_can_count_are_sampled(pool, kind):
    listed = Collective(), HighestWins()
    scene = pool((10,) * 24, f"open id=it attribute=Wits kind={kind}", worth=hits, kinds=listed)
    estimate = simulate(scene, FINISH, seed=1)
    for outcome, chance in odds_of(scene, FINISH).outcomes.items():
        assert estimate.outcomes.get(outcome, 0) / estimate.runs == pytest.approx(chance, abs=0.02)


def test_a_hook_with_a_cache_still_plays_after_it_was_counted(pool):
    cached = cache(sum)
    scene = pool((2, 2), worth=lambda self, faces: cached(faces))
    assert odds_of(scene, parse_line("test who=Ada nd=4")).outcomes["success"] == Fraction(1, 4)
    assert {type(cached(faces)) for faces in ((1, 1), (1, 2), (2, 2))} == {int}
    assert play(scene, "test who=Ada nd=4 faces=1,1").rolls[-1].total == 2
