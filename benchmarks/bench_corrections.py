"""What a correction costs, and what twenty of them cost the steps and replays that come after."""

import tempfile
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from harness import Row, race
from scenelog.events import StepTaken
from scenelog.projections.fold import evolve
from scenelog.scenes import Campaign, Scene
from scenelog.scenes.dice.algorithm import Draws
from scenelog.scenes.dice.sources import KeyedDice
from scenelog.scenes.rules import Table
from scenelog.scenes.rules.decide import decide
from scenelog.scenes.rules.engine.reading import read_command
from workload import SETUP, TEST, VOID, commands

STEPS = 2000
DAZED = {"do": "condition", "who": "Ada", "name": "Dazed", "modifier": 0}
FIRST = [DAZED, *[TEST] * 20]


def standing(steps: int) -> list[dict[str, Any]]:
    """The shared workload less its voids and what they void, which a correction would only pass over."""
    pairs = pairwise(commands(2 * steps))
    return [command for command, following in pairs if VOID not in (command, following)][:steps]


def played(campaign: Campaign, later: list[dict[str, Any]]) -> Scene:
    with campaign.batch():
        scene = campaign.start(**SETUP, seed=1)
        for command in (*FIRST, *later):
            scene.do(command)
    return scene


def deciding(start: Scene, later: list[dict[str, Any]]) -> None:
    """Each command read, decided and applied, and nothing stored."""
    state, rules = start.replay(), start.rule_set
    table = Table(state, rules, KeyedDice(lambda: Draws(bytes(32), "", ""), "seeded"))
    for command in later:
        evolve(state, StepTaken(state.step + 1, 0, command))
        for event in decide(table, read_command(rules, command)):
            evolve(state, event)


def one_correction() -> Iterator[Row]:
    later, amounts = standing(STEPS), count(1)
    scene, start = played(Campaign(), later), played(Campaign(), [])
    alone, all_of_adas, decided, taken = race(
        lambda: scene.do("correct", step=len(FIRST), set={"nd": 12 + next(amounts)}, reason="misread"),
        lambda: scene.do("correct", step=1, set={"modifier": next(amounts)}, reason="misread"),
        lambda: deciding(start, later),
        lambda: played(Campaign(), later),
    )
    for work, ours, peer, doing in (
        ("that changes one roll", alone, decided, "deciding them"),
        ("that changes every roll of one character", all_of_adas, decided, "deciding them"),
        ("that changes every roll of one character", all_of_adas, taken, "deciding and storing them"),
    ):
        yield Row(
            f"a correction {work}, {STEPS:,} steps back",
            f"{ours * 1000:.0f} ms",
            f"{doing}: {peer * 1000:.0f} ms",
            ours / peer,
            at_most=2,
        )


def after_twenty(folder: Path) -> Iterator[Row]:
    """Each reaches back to the start of the scene, which is the worst case."""
    files = [folder / "corrected.db", folder / "plain.db"]
    with Campaign(files[0]) as first, Campaign(files[1]) as second:
        corrected, plain = (played(campaign, commands(STEPS)) for campaign in (first, second))
        for step in range(2, 22):
            corrected.do("correct", step=step, set={"nd": 5}, reason="misread")

        def steps(campaign: Campaign, scene: Scene) -> None:
            with campaign.batch():
                for _ in range(500):
                    scene.do(TEST)

        def reopened(file: Path) -> None:
            with Campaign(file) as campaign:
                campaign.scene().do(TEST)

        for work, rivals in {
            f"replay of {STEPS:,} steps": (corrected.replay, plain.replay),
            "opening the scene for one step": (lambda: reopened(files[0]), lambda: reopened(files[1])),
            "500 steps": (lambda: steps(first, corrected), lambda: steps(second, plain)),
        }.items():
            ours, peer = race(*rivals, rounds=9)
            yield Row(
                f"{work}, after twenty corrections",
                f"{ours * 1000:.1f} ms",
                f"after none: {peer * 1000:.1f} ms",
                ours / peer,
                at_most=2,
            )


def with_secrets() -> Iterator[Row]:
    """A correction has to allow for each secret step after it, so here the distance back could count."""
    later = [TEST | {"secret": place % 20 == 0} for place in range(STEPS)]
    plain = played(Campaign(), later)
    for distance in (50, STEPS):
        corrected = played(Campaign(), later)
        first = corrected.last_step - distance + 1
        for step in range(first, first + 20):
            corrected.do("correct", step=step, set={"nd": 5}, reason="misread")
        ours, peer = race(corrected.replay, plain.replay)
        yield Row(
            f"replay with a twentieth of the steps secret, after twenty corrections {distance:,} steps back",
            f"{ours * 1000:.1f} ms",
            f"after none: {peer * 1000:.1f} ms",
            ours / peer,
            at_most=2,
        )


def room(folder: Path) -> Iterator[Row]:
    """Thirty corrections that change no later step, each before 2,000 attacks on a hidden foe."""
    cast = {
        "Ana": {"player": "ana", "attacks": {"Jab": {"damage": "1d6"}}},
        "Foe": {"hidden": True, "defence": 8, "resources": {"PV": 999_999}},
    }
    file = folder / "room.db"

    def sizes() -> tuple[int, int]:
        with Campaign(file) as campaign:
            export = len("".join(campaign.view("ana").export()))
        return file.stat().st_size, export

    with Campaign(file) as campaign, campaign.batch():
        scene = campaign.start(title="Room", rules="d20", cast=cast, seed=1)
        for _ in range(30 + STEPS):
            scene.do("attack", who="Ana", name="Jab", target="Foe")
    before = sizes()
    with Campaign(file) as campaign:
        scene = campaign.scene()
        for step in range(1, 31):
            scene.do("correct", step=step, set={"label": "feint"}, reason="misheard")
    for what, then, now in zip(("the file", "a player's export"), before, sizes(), strict=True):
        peer = f"before them: {then / 1e6:.1f} MB"
        yield Row(f"{what}, after thirty corrections", f"{now / 1e6:.1f} MB", peer, now / then, at_most=1.5)


def rows() -> Iterator[Row]:
    yield from one_correction()
    yield from with_secrets()
    with tempfile.TemporaryDirectory() as folder:
        yield from after_twenty(Path(folder))
        yield from room(Path(folder))
