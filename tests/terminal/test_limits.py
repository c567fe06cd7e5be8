"""Input past a limit is refused, in a process with a cap on its memory and processor time."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as only Linux can")


def scene(*steps, **fields):
    return json.dumps({"rules": "d10", "cast": {"A": {}}, "step": steps, **fields})


TOO_MUCH = {
    "megabytes.toml": (lambda: "#" * (20 * 2**20 + 1), "at most 20 MB"),
    "steps.json": (lambda: scene(*[{"do": "close"}] * 200_001), "more than 200,000"),
    "cast.json": (lambda: scene(cast={f"c{at}": {} for at in range(501)}), "at most 500"),
    "crowd.json": (lambda: scene(cast={f"c{at}": {} for at in range(100_000)}), "more than 1,000"),
    "name.json": (lambda: scene({"do": "join", "who": "x" * 201}), "longer than 200"),
    "text.json": (lambda: scene({"do": "note", "text": "x" * 10_001}), "longer than 10,000"),
    "number.json": (lambda: scene({"do": "test", "who": "A", "nd": -1_000_001}), "between -1,000,000 and"),
    "digits.toml": (lambda: "title = " + "9" * 5_000_000, "not valid TOML"),
    "dice.json": (lambda: scene({"do": "roll", "dice": "999999999d6"}), "at most 1,000 dice"),
    "lists.json": (lambda: "[" * 5_000_000, "nested too deeply"),
    "lists.toml": (lambda: "a = " + "[" * 5_000_000, "nested too deeply"),
    "keys.toml": (lambda: "a." * 2_000_000 + "a = 1", "nested too deeply"),
}


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit(name, tmp_path):
    content, words = TOO_MUCH[name]
    (tmp_path / name).write_text(content())
    command = [sys.executable, "-m", "scenelog.app.cli", "run", name]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, words in done.stderr, len(done.stderr) < 400) == (2, True, True), done.stderr
