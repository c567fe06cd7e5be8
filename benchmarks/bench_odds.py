"""Exact odds against icepool, and simulation against a plain loop.

Each side starts from its description of the question and keeps nothing between calls: scenelog from a live
scene with the challenge open, icepool and the loop from the sides and bonus of each roll. The answers are
checked against each other before any is timed. A time is the best of 15 turns of 200 calls, or of five runs.

An extended test is put to icepool in two ways. "Roll by roll" is the question as it is played, a race with
`map`. The "shortcut" knows that n/n succeeds just when n of 2n - 1 rolls do. It gives
no number of rolls, which scenelog works out in both rows.

The loop is the least that one would write: `randint`, the critical and the comparison, with no events.
A chain is simulated with one multinomial draw for all the runs at a position, so its ratio grows with the
runs. An extended or a collective test is such a chain, over its exact chances. A competitive test draws
each run's rolls.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import icepool

from harness import Row, race
from scenelog.scenes import Campaign, Scene
from scenelog.scenes.commands import Finish
from scenelog.scenes.odds import odds_of, simulate

ND = 12
RUNS = 100_000
CALLS = 200
FINISH = Finish(challenge="it")

Die = tuple[int, int]
"""Sides and bonus."""

HERO: Die = (8, 5)
CROWD: list[Die] = [((6, 8, 10, 12)[at % 4], 3 + at // 4) for at in range(20)]
RIVALS = CROWD[:4]


def opened(dice: list[Die], **terms: object) -> Scene:
    cast = {
        f"C{at}": {"attributes": {"Might": f"d{sides}+{bonus}"}} for at, (sides, bonus) in enumerate(dice)
    }
    scene = Campaign().start(title="Odds", rules="attribute-dice", cast=cast)
    scene.do("open", id="it", nd=ND, attribute="Might", **terms)
    return scene


def extended(length: int) -> Scene:
    return opened([HERO], kind="extended", skill="Climb", successes=length, failures=length)


def total(face: int, sides: int, bonus: int) -> int:
    return (face + bonus) * 2 if face == sides else (face + bonus) // 2 if face == 1 else face + bonus


def verdict(balance: int, size: int) -> str:
    if balance == size:
        return "absolute-success"
    return "grave-failure" if balance < 0 else "success" if 2 * balance >= size else "failure"


def icepool_test(sides: int, bonus: int) -> icepool.Die:
    return icepool.d(sides).map(lambda face: total(face, sides, bonus) >= ND)


def icepool_race(length: int) -> Fraction:
    def step(successes: int, failures: int, success: bool) -> tuple[int, int]:
        if length in (successes, failures):
            return successes, failures
        return successes + success, failures + (not success)

    ends = icepool.map(
        lambda state, roll: step(*state, roll), (0, 0), icepool_test(*HERO), repeat=2 * length - 1
    )
    return ends.marginals[0].probability(length)


def icepool_shortcut(length: int) -> Fraction:
    return ((2 * length - 1) @ icepool_test(*HERO)).probability(">=", length)


def icepool_collective() -> Fraction:
    successes = sum(icepool_test(*die) for die in CROWD)
    return successes.map(lambda count: verdict(2 * count - len(CROWD), len(CROWD))).probability("success")


def loop_extended(length: int) -> str:
    successes = failures = 0
    while successes < length and failures < length:
        if total(random.randint(1, HERO[0]), *HERO) >= ND:
            successes += 1
        else:
            failures += 1
    return "success" if successes == length else "failure"


def loop_collective() -> str:
    balance = sum(1 if total(random.randint(1, sides), sides, bonus) >= ND else -1 for sides, bonus in CROWD)
    return verdict(balance, len(CROWD))


def loop_competitive() -> str:
    tied, first = RIVALS, True
    while len(tied) > 1:
        ranks = [(total(random.randint(1, sides), sides, bonus), bonus) for sides, bonus in tied]
        best = max(ranks)
        if first and best[0] < ND:
            return "failure"
        tied, first = [die for die, rank in zip(tied, ranks, strict=True) if rank == best], False
    return "won"


def exact(work: str, scene: Scene, peer: Callable[[], Fraction]) -> Row:
    assert odds_of(scene, FINISH).outcomes["success"] == peer()
    ours, theirs = race(
        lambda: [odds_of(scene, FINISH) for _ in range(CALLS)],
        lambda: [peer() for _ in range(CALLS)],
        rounds=15,
    )
    return Row(
        work,
        f"{ours / CALLS * 1e3:.2f} ms",
        f"icepool: {theirs / CALLS * 1e3:.2f} ms",
        theirs / ours,
        3,
    )


def simulated(work: str, scene: Scene, once: Callable[[], str]) -> Row:
    def loop() -> Counter[str]:
        random.seed(1)
        return Counter(once() for _ in range(RUNS))

    counts, looped = simulate(scene, FINISH, runs=RUNS, seed=1).outcomes, loop()
    assert all(abs(counts.get(word, 0) - count) < RUNS / 100 for word, count in looped.items())
    ours, theirs = race(lambda: simulate(scene, FINISH, runs=RUNS, seed=1), loop, rounds=5)
    work = f"simulate {work}, {RUNS:,} runs"
    return Row(work, f"{ours * 1e3:.1f} ms", f"plain loop: {theirs * 1e3:.0f} ms", theirs / ours, 10)


def rows() -> Iterator[Row]:
    collective = opened(CROWD, kind="collective")
    for length in (3, 10):
        work, scene = f"exact extended {length}/{length}", extended(length)
        yield exact(f"{work}, icepool roll by roll", scene, partial(icepool_race, length))
        yield exact(f"{work}, icepool's shortcut", scene, partial(icepool_shortcut, length))
    yield exact("exact collective of 20", collective, icepool_collective)
    for length in (3, 10):
        yield simulated(f"extended {length}/{length}", extended(length), partial(loop_extended, length))
    yield simulated("collective of 20", collective, loop_collective)
    yield simulated("competitive of 4", opened(RIVALS, kind="competitive"), loop_competitive)
