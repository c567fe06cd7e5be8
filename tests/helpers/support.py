"""Small helpers that the tests share."""

import sys
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from scenelog.app.cli import main
from scenelog.app.narration import narrate, plain
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.lines.line import parse_line

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
SCENELOG = [sys.executable, "-m", "scenelog.app.cli"]

DICE_CAST = {
    "Ada": {
        "player": "ana",
        "attributes": {"Might": "d10+4", "Wits": "d8+2"},
        "skills": {"Climb": 2, "Lore": 1},
    },
    "Ben": {"player": "bruno", "attributes": {"Might": "d10+4", "Wits": "d6+3"}, "skills": {"Lore": 3}},
    "Cid": {"attributes": {"Might": "d6+1", "Wits": "d8+2"}},
}
NUMBER_CAST = {
    "Ada": {
        "player": "ana",
        "attributes": {"Might": 3, "Wits": 1},
        "skills": {"Climb": 2, "Lore": 1},
        "luck": 1,
    },
    "Ben": {"player": "bruno", "attributes": {"Might": 1, "Wits": 2}, "skills": {"Lore": 3}},
    "Cid": {"attributes": {"Might": 0, "Wits": 0}},
}
REACTIONS = {
    "Parry": {"on": "Strike", "targeted": True},
    "Riposte": {"on": "Parry", "targeted": True, "cost": 2},
    "Duck": {"on": "Rockfall"},
}


def fighters(rules):
    """The same three, with all that a fight needs."""
    strike = {"Strike": {"attribute": "Might", "damage": "1d4", "type": "steel"}}
    armed = {"resources": {"PV": 6, "PM": 3}, "defence": 7, "attacks": strike}
    return {
        who: sheet | armed for who, sheet in (DICE_CAST if rules == "attribute-dice" else NUMBER_CAST).items()
    }


def start(rules="attribute-dice", *lines, campaign=None, **setup):
    """A scene with Ada, Ben and Cid, after these typed lines."""
    defaults = {
        "title": "Test",
        "cast": DICE_CAST if rules == "attribute-dice" else NUMBER_CAST,
        "reactions": REACTIONS,
    }
    scene = (campaign or Campaign()).start(rules=rules, **defaults | setup)
    play(scene, *lines)
    return scene


def play(scene, *lines):
    """Take a step for each typed line, and give the state after the last."""
    for line in lines:
        scene.do(parse_line(line, scene.rule_set))
    return scene.state


def refusal(scene, line):
    """The code with which a line is refused. It also checks that nothing changed."""
    receipt, state = scene.receipt, scene.replay()
    with pytest.raises(Refused) as caught:
        scene.do(parse_line(line, scene.rule_set))
    assert (scene.receipt, scene.state) == (receipt, state)
    assert str(caught.value).endswith((".", "?"))
    return caught.value.code


def story(recording):
    """Every line of it, as plain text."""
    return [plain(line) for step, state in recording.timeline() for line in narrate(step, state)]


def story_text(recording):
    return "\n".join(story(recording))


def written_out(state):
    """Unlike `==`, this tells the order of each mapping."""
    return msgspec.msgpack.encode(state, enc_hook=lambda other: list(getattr(other, "steps", other)))


def cli(*args, stdin=None):
    """Run the command line in this process. A traceback fails the test."""
    return CliRunner().invoke(main, [str(arg) for arg in args], input=stdin, catch_exceptions=False)


def exported(recording, path):
    path.write_text("".join(recording.export()), encoding="utf-8")
    return path


def still_says(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and still_says(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(still_says, now, then))
    return now == then
