"""Simulation against the exact odds, and against the real `finish`."""

from collections import Counter

import pytest

from scenelog.scenes import Malformed
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import Estimate, NoOdds, odds_of, simulate
from support import start

DICE = "attribute-dice"
FINISH = parse_line("finish challenge=it tests.Ada.advantage=true")
RUNS = 40_000

CASES = {
    "single": ("d10", "open id=it kind=single who=Ada nd=8"),
    "extended": (DICE, "open id=it kind=extended form=main-skill nd=10 attribute=Might skill=Climb"),
    "extended alone": (DICE, "open id=it kind=extended who=Ada nd=13 attribute=Might skill=Climb"),
    "collective": (DICE, "open id=it kind=collective nd=8 attribute=Wits"),
    "opposed": (DICE, "open id=it kind=opposed who=Ada,Ben attribute=Might"),
    "competitive": (DICE, "open id=it kind=competitive nd=12 attribute=Might"),
    "initiative": (DICE, "open id=it kind=initiative attribute=Wits"),
    "initiative in a tie-break": (
        "d10",
        "open id=it kind=initiative",
        "test who=Ada challenge=it faces=5",
        "test who=Ben challenge=it faces=5",
        "test who=Cid challenge=it faces=4",
    ),
    "d20 opposed": ("d20", "open id=it kind=opposed attribute=Might"),
    "series": ("d20", "open id=it kind=series successes=3 tolerated=2", "test who=Cid challenge=it faces=8"),
    "timed": ("d20", "open id=it kind=timed who=Ada nd=15 successes=4 interval=1 deadline=6"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_odds_lie_within_the_intervals(case):
    scene = start(*CASES[case])
    odds, estimate = odds_of(scene, FINISH), simulate(scene, FINISH, runs=RUNS, seed=1)
    assert sum(estimate.outcomes.values()) == RUNS
    assert estimate.rolls == pytest.approx(odds.rolls, rel=0.01)
    for chances, counts in ((odds.outcomes, estimate.outcomes), (odds.winners, estimate.winners)):
        assert list(counts) == list(chances)
        for key, count in counts.items():
            low, high = estimate.interval(count, 0.999)
            assert low <= chances[key] <= high


@pytest.mark.parametrize("case", CASES)
def test_a_seed_repeats_and_another_differs(case):
    scene = start(*CASES[case])
    first = simulate(scene, FINISH)
    assert simulate(scene, FINISH, seed=first.seed) == first
    one, other = (simulate(scene, FINISH, seed=seed) for seed in (1, 2))
    assert (one.outcomes, one.winners) != (other.outcomes, other.winners)


def test_the_real_finish_agrees():
    scene, winners = start(*CASES["competitive"], seed=1), Counter()
    for _ in range(400):
        scene.do(FINISH)
        winners[scene.state.challenges["it"].winner] += 1
        scene.do("void", reason="again")
    played = Estimate(400, "", {}, {}, 0)
    for who, count in simulate(scene, FINISH, runs=RUNS, seed=1).winners.items():
        low, high = played.interval(winners[who], 0.999)
        assert low < count / RUNS < high


def test_what_is_too_large_to_solve_can_be_simulated():
    cast = {f"C{at}": {"attributes": {"Might": at}} for at in range(30)}
    scene = start("d20", "open id=it kind=initiative attribute=Might", cast=cast)
    finish = parse_line("finish challenge=it")
    with pytest.raises(NoOdds, match="simulate"):
        odds_of(scene, finish)
    winners = simulate(scene, finish, runs=2000, seed=1).winners
    assert max(winners, key=winners.get) == "C29"


@pytest.mark.parametrize(
    ("terms", "size"),
    [("kind=initiative", 300), ("kind=extended skill=Climb nd=0 successes=1001", 1)],
)
def test_runs_stop_at_the_limit_of_finish(terms, size):
    cast = {f"C{at}": {"attributes": {"Might": "d2"}} for at in range(size)}
    scene = start(DICE, f"open id=it attribute=Might {terms}", cast=cast)
    estimate = simulate(scene, parse_line("finish challenge=it"), runs=20, seed=1)
    assert (estimate.outcomes, estimate.rolls) == ({"open": 20}, 1000)


def test_progress_climbs_to_the_runs():
    batches = []
    simulate(start(*CASES["competitive"]), FINISH, runs=150_000, seed=1, progress=batches.append)
    assert len(batches) > 1
    assert batches == sorted(set(batches)) and batches[-1] == 150_000


def test_intervals_are_wilsons():
    estimate = Estimate(100, "", {}, {}, 0)
    assert estimate.interval(50) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert estimate.interval(0) == pytest.approx((0, 0.0370), abs=1e-4)


def test_there_must_be_a_run():
    with pytest.raises(Malformed, match="runs"):
        simulate(start(*CASES["single"]), FINISH, runs=0)
