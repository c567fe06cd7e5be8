"""Importing long logs: time against bare JSON parsing, and how time and memory grow.

The logs are generated from a seed. Every message has a small HTML card, two in three have a roll, one in ten
is a whisper, and a game night has 500. Each measurement is one fresh process, which reports the time of its
work (without imports) and its peak resident memory. The peer is the least that any importer must do:
`json.loads` on each line and on each roll in it, keeping the last version of each message in a dict. It
stores nothing, while scenelog also reads the HTML, seals, hashes and commits every event.
"""

import base64
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import Row

LONG, SHORT = 200_000, 50_000

_OURS = "from scenelog.app.importers import import_log", "import_log(sys.argv[1], sys.argv[2])"
_PEER = (
    "import json",
    """
live = {}
for line in open(sys.argv[1], encoding="utf-8"):
    message = json.loads(line)
    message["rolls"] = [json.loads(roll) for roll in message["rolls"]]
    live[message["_id"]] = message
""",
)
_MEASURED = """
import resource, sys, time
{}
start = time.perf_counter()
{}
unit = 1 if sys.platform == "darwin" else 1024
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _cost(program: tuple[str, str], source: Path, log: Path) -> Cost:
    command = [sys.executable, "-c", _MEASURED.format(*program), source, log]
    return Cost(*map(float, subprocess.run(command, capture_output=True, check=True).stdout.split()))


def _imports(*sources: Path, rounds: int = 3) -> list[Cost]:
    """The best cost of importing each into a new campaign. They take turns, as in `race`."""

    def afresh(source: Path) -> Cost:
        (log := source.with_suffix(".log")).unlink(missing_ok=True)
        return _cost(_OURS, source, log)

    return list(map(min, zip(*([afresh(one) for one in sources] for _ in range(rounds)), strict=True)))


def _chat(count: int, sides: int, words: int) -> Iterator[dict[str, Any]]:
    dice = random.Random(7)
    for number in range(count):
        yield {
            "id": f"{dice.getrandbits(64):016x}",
            "at": 1_600_000_000_000 + number // 500 * 604_800_000 + number % 500 * 20_000,
            "player": f"player{number % 5}",
            "html": f'<div class="card"><h3>Longsword</h3><p>{"and then " * (words // 2)}</p></div>',
            "faces": [dice.randint(1, sides) for _ in range(2)] if number % 3 else [],
            "secret": number % 10 == 0,
        }


def _foundry(path: Path, count: int, *, sides: int = 20, words: int = 20) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for one in _chat(count, sides, words):
            die = {"class": "Die", "faces": sides, "results": [{"result": face} for face in one["faces"]]}
            roll = {"formula": f"2d{sides}", "dice": [], "terms": [die], "total": sum(one["faces"])}
            message = {
                "_id": one["id"],
                "timestamp": one["at"],
                "user": one["player"],
                "content": one["html"],
                "whisper": ["gm"] * one["secret"],
                "rolls": [json.dumps(roll)] * bool(one["faces"]),
            }
            file.write(json.dumps(message) + "\n")
    return path


def _roll20(path: Path, count: int) -> Path:
    with path.open("wb") as file:
        file.write(b'<html><script>var msgdata = "' + base64.b64encode(b"[  "))
        for number, one in enumerate(_chat(count, 20, 20)):
            die = {"type": "R", "sides": 20, "results": [{"v": face} for face in one["faces"]]}
            inline = {"expression": "2d20", "results": {"rolls": [die], "total": sum(one["faces"])}}
            message = {
                ".priority": one["at"],
                "playerid": one["player"],
                "type": "whisper" if one["secret"] else "general",
                "content": one["html"],
                "inlinerolls": [inline] * bool(one["faces"]),
            }
            text = "," * bool(number) + json.dumps({one["id"]: message})
            file.write(base64.b64encode((text + " " * (-len(text) % 3)).encode()))  # Whole base64 groups.
        file.write(base64.b64encode(b"]") + b'";</script></html>')
    return path


def _times(work: str, ours: Cost, peer: Cost, name: str, at_most: float | None = None) -> Row:
    ratio = ours.seconds / peer.seconds
    return Row(work, f"{ours.seconds:.1f} s", f"{name}: {peer.seconds:.1f} s", ratio, at_most=at_most)


def _memory(work: str, ours: Cost, peer: Cost, name: str, at_most: float | None = None) -> Row:
    ratio = ours.megabytes / peer.megabytes
    return Row(work, f"{ours.megabytes:.0f} MB", f"{name}: {peer.megabytes:.0f} MB", ratio, at_most=at_most)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        chat = _foundry(folder / "long.db", LONG)
        long, short = _imports(chat, _foundry(folder / "short.db", SHORT))
        peer, again = _cost(_PEER, chat, folder), _cost(_OURS, chat, chat.with_suffix(".log"))
        work, quarter = f"Foundry, {LONG:,} messages", "a quarter as many"
        yield _times(f"{work}: time", long, peer, "bare JSON parsing")
        yield _memory(f"{work}: memory", long, peer, "bare JSON parsing")
        yield _times(f"{work}: time (linear is 4)", long, short, quarter, at_most=5)
        yield _memory(f"{work}: memory", long, short, quarter, at_most=1.5)
        yield _times(f"{work}: the same log again", again, long, "the first time")

        work = f"Foundry, {SHORT:,} messages"
        [wordy] = _imports(_foundry(folder / "wordy.db", SHORT, words=1000), rounds=1)
        times_larger = (folder / "wordy.db").stat().st_size / (folder / "short.db").stat().st_size
        yield _memory(f"{work}, a file {times_larger:.0f}× larger: memory", wordy, short, "short texts", 1.5)
        huge, small = _imports(*(_foundry(folder / f"d{n}.db", SHORT, sides=n) for n in (2**31 - 1, 6)))
        yield _times(f"{work} of d2147483647: time", huge, small, "d6", at_most=1.3)
        yield _memory(f"{work} of d2147483647: memory", huge, small, "d6", at_most=1.3)

        long, short = _imports(*(_roll20(folder / f"{count}.html", count) for count in (LONG, SHORT)))
        work = f"Roll20, {LONG:,} messages"
        yield _times(f"{work}: time (linear is 4)", long, short, quarter, at_most=5)
        yield _memory(f"{work}: memory", long, short, quarter, at_most=1.5)
