"""What a game file costs: a step beside one under Python, and exact odds beside icepool.

The peer of a step is `PythonD20`, which is `d20` as it was before it became a file. Scenes are in memory, so
that the wait for the disk hides nothing, and times are the processor's.

For odds, scenelog starts from a live scene, and icepool from its ready-made dice. Each keeps what it
remembers of how a pool falls, and judges every result anew by the game's rule. The answers are checked
against each other first. For an attack, scenelog plays each result by the real
rules, with health, resistances and reactions, where icepool is only asked to add up dice.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import icepool

from harness import Row, race
from scenelog.events import RollEvent
from scenelog.scenes import Campaign, Scene
from scenelog.scenes.commands import Attack, Command, Test
from scenelog.scenes.odds import odds_of
from scenelog.scenes.rules import COMMON_KINDS, Critical, RuleSet, installed

STEPS, CALLS, ROUNDS = 100, 100, 40
KEEN = {"based_on": "d20", "criticals": {"high": "dice >= 19"}}
GAMES: dict[str, Any] = {"d20": "d20", "a house rule": KEEN} | {
    name: name for name in ("5e", "pbta", "fitd", "fate")
}
NDS = {"pbta": None, "fitd": None, "fate": 1}
"""The ND of a test, where it is not 7. In each game about five attacks in six hit, and roll their damage."""


class PythonD20(RuleSet):
    name, kinds = "python-d20", COMMON_KINDS

    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Critical | None:
        return "high" if faces[0] == 20 else "low" if faces[0] == 1 else None

    def outcome(self, roll: RollEvent, options: Any) -> str:
        if roll.critical is None:
            return super().outcome(roll, options)
        return "success" if roll.critical == "high" else "failure"


def install_peer() -> None:
    """Have `PythonD20` found by name, and spared the guard that a stranger's game pays for."""
    with TemporaryDirectory() as folder:
        (about := Path(folder, "peer-1.dist-info")).mkdir()
        (about / "METADATA").write_text("Name: peer\nVersion: 1\n")
        (about / "entry_points.txt").write_text(f"[{installed.GROUP}]\npython-d20 = {__name__}:PythonD20\n")
        sys.path.append(folder)
        installed._entries.cache_clear()
        installed.rules_named(PythonD20.name).built_in = True
        sys.path.remove(folder)


def scene_of(game: str) -> Scene:
    sheet = {
        "attributes": {"Might": 3},
        "resources": {"HP": 1_000_000, "Harm": 1_000_000, "Stress": 1_000_000},
        "defence": NDS.get(game, 7),
        "attacks": {"Axe": {"attribute": "Might", "damage": "1d8+3"}},
    }
    return Campaign().start(title="Games", rules=GAMES.get(game, game), cast={"Ada": sheet, "Ben": sheet})


def test_in(game: str, **fields: Any) -> Test:
    return Test(who="Ada", attribute="Might", nd=NDS.get(game, 7), **fields)


ATTACK = Attack(who="Ada", name="Axe", target="Ben")


def repeated(work: Callable[[], object], times: int) -> Callable[[], None]:
    def repeat() -> None:
        for _ in range(times):
            work()

    return repeat


def steps(what: str, command_in: Callable[[str], Command]) -> Iterator[Row]:
    games = [PythonD20.name, *GAMES]
    rivals = (repeated(partial(scene_of(game).do, command_in(game)), STEPS) for game in games)
    python, *files = (best / STEPS * 1e6 for best in race(*rivals, rounds=ROUNDS, clock=time.process_time))
    for game, ours in zip(GAMES, files, strict=True):
        yield Row(
            f"{what} in {game}",
            f"{ours:.0f} µs",
            f"d20 in Python: {python:.0f} µs",
            ours / python,
            at_most=1.3,
        )


Chances = dict[Any, Fraction]


def chances_of(die: icepool.Die) -> Chances:
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


def icepool_5e() -> Chances:
    return chances_of(icepool.d20.highest(2).map(lambda face: "success" if face + 3 >= 7 else "failure"))


def icepool_5e_attack() -> Chances:
    hit, critical = icepool.d8 + 3, 2 @ icepool.d8 + 3
    return chances_of(icepool.d20.map(lambda face: critical if face == 20 else hit if face + 3 >= 7 else 0))


def icepool_pbta() -> Chances:
    return chances_of(
        (2 @ icepool.d6).map(lambda dice: "strong" if dice + 3 >= 10 else "weak" if dice + 3 >= 7 else "miss")
    )


def icepool_fitd() -> Chances:
    def outcome(two: tuple[int, int]) -> str:
        return (
            "critical"
            if two[0] == 6
            else "success"
            if two[1] == 6
            else "partial"
            if two[1] > 3
            else "failure"
        )

    return chances_of(icepool.d6.pool(3).highest(2).expand().map(outcome, star=False))


FATE_DIE = icepool.Die([-1, 0, 1])


def icepool_fate() -> Chances:
    def outcome(dice: int) -> str:
        shifts = dice + 3 - 1
        return "style" if shifts >= 3 else "success" if shifts > 0 else "tie" if shifts == 0 else "failure"

    return chances_of((4 @ FATE_DIE).map(outcome))


def exact(work: str, game: str, command: Command, peer: Callable[[], Chances]) -> Row:
    ask = partial(odds_of, scene_of(game), command)
    assert (ask().totals or ask().outcomes) == peer()
    times = race(repeated(ask, CALLS), repeated(peer, CALLS), rounds=ROUNDS, clock=time.process_time)
    ours, theirs = (best / CALLS * 1e6 for best in times)
    return Row(
        f"exact odds of {work} in {game}", f"{ours:.0f} µs", f"icepool: {theirs:.0f} µs", theirs / ours, 1
    )


def rows() -> Iterator[Row]:
    install_peer()
    yield from steps("a test", test_in)
    yield from steps("an attack", lambda _: ATTACK)
    yield exact("a test with advantage", "5e", test_in("5e", advantage=True), icepool_5e)
    yield exact("an attack's damage", "5e", ATTACK, icepool_5e_attack)
    for game, peer in (("pbta", icepool_pbta), ("fitd", icepool_fitd), ("fate", icepool_fate)):
        yield exact("a test", game, test_in(game), peer)
