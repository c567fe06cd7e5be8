"""Importing Discord channels: how time and memory grow with ten times the messages, for each reader.

The channels are generated from a seed. A person and a bot take turns, and a game night has 500 messages.
Time is the processor's, for a whole import into a new campaign. Memory is the peak of Python's allocations.
"""

import json
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from harness import Row, race
from scenelog.app.importers import import_log

SHORT, LONG = 1000, 10_000

_PERSON = {"id": "1", "name": "ana"}
_ATTACK = "To Hit: 2d20kh1 ({0}, {1}) + 5 = 19\nDamage: 1d8 (3) [fire] = 3"

_Reply = Callable[[int, int], dict[str, Any]]


def _avrae(one: int, other: int) -> dict[str, Any]:
    fields = [{"name": "Wolf", "value": _ATTACK.format(one, other)}]
    return {
        "author": {"id": "261302296103747584"},
        "embeds": [{"title": "Orin casts Spark!", "fields": fields}],
    }


def _dice_maiden(one: int, other: int) -> dict[str, Any]:
    content = f"🎲 **ana** Request: `2d20` Roll: `[{one}, {other}]` = **{one + other}**"
    return {"author": {"id": "572301609305112596"}, "content": content}


def _rollem(one: int, other: int) -> dict[str, Any]:
    return {"author": {"id": "240732567744151553"}, "content": f"@ana, {one + other} ⟵ [{one}, {other}]2d20"}


def _turns(count: int) -> Iterator[tuple[datetime, int, int]]:
    dice = random.Random(7)
    for turn in range(count // 2):
        at = datetime(2021, 1, 1, tzinfo=UTC) + timedelta(weeks=turn // 250, minutes=turn % 250)
        yield at, dice.randint(1, 20), dice.randint(1, 20)


def _export(reply: _Reply, count: int) -> str:
    messages = [
        {"id": f"{at:%j%y%H%M}{place}", "timestamp": at.isoformat(), **message}
        for at, one, other in _turns(count)
        for place, message in enumerate([{"author": _PERSON, "content": "Here goes."}, reply(one, other)])
    ]
    return json.dumps({"guild": {}, "channel": {"type": "GuildTextChat"}, "messages": messages})


def _pasted(count: int) -> str:
    return "".join(
        f"ana — {at:%Y-%m-%d %H:%M}\nHere goes.\nAvrae\nAPP\n — {at:%Y-%m-%d %H:%M}\n"
        f"Orin casts Spark!\nWolf\n{_ATTACK.format(one, other)}\nImage\n"
        for at, one, other in _turns(count)
    )


def _import(source: Path) -> None:
    (log := source.with_suffix(".log")).unlink(missing_ok=True)
    result = import_log(source, log)
    assert result.added.rolls and not result.unreadable


def _megabytes(source: Path) -> float:
    tracemalloc.start()
    _import(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def rows() -> Iterator[Row]:
    channels: dict[str, Callable[[int], str]] = {
        "JSON with Avrae": partial(_export, _avrae),
        "JSON with Dice Maiden": partial(_export, _dice_maiden),
        "JSON with rollem": partial(_export, _rollem),
        "Avrae's pasted text": _pasted,
    }
    with tempfile.TemporaryDirectory() as folder:
        long, short = Path(folder, "long.txt"), Path(folder, "short.txt")
        for name, channel in channels.items():
            long.write_text(channel(LONG), encoding="utf-8")
            short.write_text(channel(SHORT), encoding="utf-8")
            work = f"Discord, {name}, {LONG:,} messages"
            ours, tenth = race(
                partial(_import, long), partial(_import, short), rounds=2, clock=time.process_time
            )
            yield Row(f"{work}: time", f"{ours:.2f} s", f"a tenth: {tenth:.2f} s", ours / tenth, at_most=13)
            ours, tenth = _megabytes(long), _megabytes(short)
            yield Row(
                f"{work}: memory", f"{ours:.1f} MB", f"a tenth: {tenth:.1f} MB", ours / tenth, at_most=10
            )
