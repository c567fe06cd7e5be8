"""Bots: what a player's move costs in a long scene, and how following a scene grows with its length.

In every hundred steps there are secret rolls, a hidden difficulty, a void, a correction and a reveal.
The scenes are in memory, so that the wait for the disk hides nothing.
"""

from collections import deque
from contextlib import suppress
from functools import partial

from harness import Row, race, seconds
from scenelog.app.narration import narrate
from scenelog.scenes import Campaign, Refused

SHORT, LONG, MOVES = 100, 15_000, 20


def played(steps):
    cast = {who: {"player": who.lower(), "attributes": {"Might": 2}} for who in ("Ana", "Ben")}
    scene = Campaign().start(title="The cliff", rules="d20", cast=cast)
    for step in range(1, steps + 1):
        match step % 100:
            case 10:
                scene.do("open", id=f"ledge {step}", kind="single", who="Ana", nd=10, hidden=True)
            case 11:
                scene.do("test", who="Ana", challenge=f"ledge {step - 1}")
            case 30:
                scene.do("void", reason="a slip")
            case 50:
                scene.do("correct", step=step - 1, set={"nd": 12}, reason="misheard")
            case 70:
                scene.do("reveal", who="Ben")
            case _:
                scene.do("test", who=("Ana", "Ben")[step % 2], nd=10, secret=step % 10 == 5)
    return scene


def send(scene, line):
    for _ in range(MOVES):
        with suppress(Refused):
            scene.do_as("ana", line)


def bot_loop(scene):
    deque((narrate(*pair) for pair in scene.follow_states(1, player="ana", timeout=0)), maxlen=0)


def rows():
    short, tenth, long = played(SHORT), played(LONG // 10), played(LONG)
    few, many = race(partial(bot_loop, tenth), partial(bot_loop, long), rounds=3)
    work, peer = f"a bot follows and tells {LONG:,} steps", f"{LONG // 10:,} steps: {few:.2f} s"
    yield Row(work, f"{many:.2f} s", peer, many / few, at_most=13)
    first = seconds(lambda: long.do_as("ana", "/r d6"))
    yield Row(f"the first `do_as` at {LONG:,} steps, which reads the scene", f"{first:.2f} s")
    for verdict, line in (("accepted", "test Might 12"), ("refused", "test Might target=Ben")):
        few, many = (
            best / MOVES * 1000 for best in race(*(partial(send, one, line) for one in (short, long)))
        )
        work, peer = (
            f"`do_as` with a line that is {verdict}, at {LONG:,} steps",
            f"{SHORT} steps: {few:.2f} ms",
        )
        yield Row(work, f"{many:.2f} ms", peer, many / few, at_most=1.5)
