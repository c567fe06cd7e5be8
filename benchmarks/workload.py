"""The scenes that the benchmarks play: a fight with challenges, reactions and voids, and a long climb."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from scenelog.scenes import Campaign, Scene

SHEET = {"attributes": {"Might": "d10+4", "Wits": "d8+3"}, "skills": {"Climb": 2}}
SETUP: dict[str, Any] = {
    "title": "Benchmark",
    "rules": "attribute-dice",
    "cast": {"Ada": SHEET | {"player": "ana"}, "Ben": SHEET, "Cid": SHEET},
    "reactions": {"Parry": {"on": "Strike"}},
}
TEST = {
    "do": "test",
    "who": "Ada",
    "nd": 12,
    "attribute": "Might",
    "skill": "Climb",
    "modifiers": {"fog": -1},
}
VOID = {"do": "void", "reason": "the wrong character rolled"}


def commands(steps: int) -> list[dict[str, Any]]:
    """The scene's first commands. A fifth of them are voids."""
    return list(islice(_endless(), steps))


def _endless() -> Iterator[dict[str, Any]]:
    order = list(SETUP["cast"])
    yield {"do": "open", "id": "fight", "kind": "initiative", "attribute": "Wits"}
    for who, face in zip(order, (7, 5, 3), strict=True):
        yield {"do": "test", "who": who, "challenge": "fight", "faces": face}
    yield from [{"do": "end-turn"}] * 3
    for turn in count():
        who, wall = order[turn % 3], f"wall-{turn}"
        climb = {"do": "test", "who": who, "challenge": wall, "attribute": "Might"}
        yield {"do": "act", "who": who, "name": "Strike"}
        yield {"do": "react", "who": order[turn % 3 - 1], "name": "Parry"}
        yield from [TEST, VOID]
        yield {"do": "open", "id": wall, "kind": "extended", "who": who, "nd": 12, "skill": "Climb"}
        yield from [climb, VOID, climb, {"do": "abandon", "challenge": wall}, {"do": "end-turn"}]


def played(campaign: Campaign, steps: int) -> Scene:
    with campaign.batch():
        scene = campaign.start(**SETUP, seed=1)
        for command in commands(steps):
            scene.do(command)
    return scene


def write_cliff(log: Path, players: int, steps: int, *, unlike: bool = False) -> Path:
    """A scene of tests, with a character for each player. With `unlike`, no two of its rolls are the same."""
    cast = {
        f"Hero {n}": {"player": f"p{n}", "attributes": {"Might": "d8+3"}, "skills": {"Climb": 2}}
        for n in range(players)
    }
    with Campaign(log) as campaign, campaign.batch():
        scene = campaign.start(title="The cliff", rules="attribute-dice", cast=cast)
        for step in range(steps):
            who = f"Hero {step % players}"
            if step % 10 == 0:
                scene.do("open", id=f"ledge {step}", kind="single", who=who, nd=10, attribute="Might")
            elif step % 10 == 1:
                scene.do("finish", challenge=f"ledge {step - 1}")
            else:
                test = {
                    "who": who,
                    "nd": 10,
                    "attribute": "Might",
                    "skill": "Climb",
                    "secret": step % 10 == 5,
                }
                scene.do("test", **test | ({"modifiers": {f"gust {step}": 1}} if unlike else {}))
    return log
