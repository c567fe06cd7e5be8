"""The Discord bot: what a command costs in a long scene, from the press to the channel's new board.

Real discord.py talks to the tests' stand-in for Discord, in the same process. The scene is that of the
`session` benchmark, in a file.
"""

import sys
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from bench_session import played

from harness import Row, race
from scenelog.scenes import Campaign

TESTS = Path(__file__).parents[1] / "tests"
SHORT, LONG, TIMES = 100, 10_000, 10
COMMANDS = {
    "r": lambda _: {"dice": "2d6+3 fire bolt"},
    "do": lambda _: {"line": "test Might 12"},
    "sheet": lambda _: {},
    "odds": lambda _: {"line": "test Might 12"},
    "why": lambda last: {"step": last - 2},
}


def send(member, channel, name, options):
    for _ in range(TIMES):
        answer = member.command(channel, name, **options)
    assert name in ("r", "do") or "**" in answer.text, answer.text  # A refusal has nothing in bold.


def measured():
    sys.path += [str(TESTS), str(TESTS / "helpers")]
    from bot.table import Table
    from standin import Discord

    with (
        TemporaryDirectory() as folder,
        Discord() as discord,
        Table(discord, Path(folder, "game.db")) as table,
    ):
        channels = {steps: table.server.channel(str(steps)) for steps in (SHORT, LONG)}
        for steps, channel in channels.items():
            with Campaign(table.log) as campaign:
                table.gm.command(channel, "bind", scene=campaign.adopt(played(steps)).name)
            table.gm.command(channel, "seat", member=table.ana, player="ana")
            table.ana.command(channel, "sheet")  # The first command folds the player's view.
        for name in reversed(COMMANDS):  # The moves come last, as they make the scenes longer.
            rivals = (partial(send, table.ana, channels[n], name, COMMANDS[name](n)) for n in channels)
            few, many = (best / TIMES * 1000 for best in race(*rivals))
            peer = f"{SHORT} steps: {few:.1f} ms"
            yield Row(f"`/{name}` at {LONG:,} steps", f"{many:.1f} ms", peer, many / few, at_most=2)
        with Campaign(table.log) as campaign:
            assert campaign.scene().last_step == LONG + 2 * 5 * TIMES


def rows():
    with redirect_stdout(StringIO()):  # The bot says that it has started.
        return list(measured())
