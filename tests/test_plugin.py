"""The pytest plugin, in a project of the user's own."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from forgery import Forgery
from scenelog.app.testing.regression import differences
from scenelog.scenes import Campaign, Recording, Refused
from support import exported, start


@pytest.fixture
def scene():
    return start("d10", "open id=x kind=single who=Ada nd=6", "test who=Ada challenge=x faces=5")


def test_an_intact_scene_passes_with_no_conftest(pytester, scene):
    exported(scene, pytester.path / "night.scene.jsonl")
    exported(scene.seen_by("ana"), pytester.path / "anas.scene.jsonl")
    exported(scene, pytester.path / "not-collected.jsonl")
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_a_failure_says_what_differs(pytester, scene):
    forgery = Forgery(scene)
    forgery.event(2, "tested")["total"] = 9
    forgery.write(pytester.path / "edited.scene.jsonl")
    forgery.rechain().write(pytester.path / "other-rules.scene.jsonl")
    forgery.event(0, "scene-started")["rules"] = "d12"
    forgery.rechain().write(pytester.path / "unknown-rules.scene.jsonl")
    (pytester.path / "void.scene.jsonl").write_text("")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=4)
    result.stdout.fnmatch_lines(
        [
            "Step 2 is not intact*",
            "Step 2 differs*test who=Ada*",
            "*recorded*now",
            "≠ total*9*5",
            "*“d12”*",
            "*neither*",
        ]
    )


def test_each_scene_of_a_campaign_file_is_a_test(pytester):
    with Campaign(pytester.path / "game.db") as campaign:
        start("d10", "note text=Sound", campaign=campaign, title="One")
        start("d20", "note text=Harmed", campaign=campaign, title="Two")
    whole = (pytester.path / "game.db").read_bytes()
    (pytester.path / "harmed.sqlite").write_bytes(whole.replace(b"Harmed", b"Hurted"))
    (pytester.path / "empty.scene.db").touch()
    with closing(sqlite3.connect(pytester.path / "other.db")) as other:
        other.execute("CREATE TABLE things (name)")
    (pytester.path / "test_it.py").write_text(
        "def test_it(recorded):\n    assert recorded('game.db', 'one').state.rules == 'd10'\n"
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=4, failed=2)
    result.stdout.fnmatch_lines(["FAILED empty.scene.db::replay*", "FAILED harmed.sqlite::two*"])
    assert (pytester.path / "game.db").read_bytes() == whole


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc/locks")
def test_collecting_a_campaign_that_is_open_keeps_its_locks(pytester):
    pytester.makeconftest(
        "from scenelog.scenes import Campaign\n"
        "campaign = Campaign('game.db')\n"
        "campaign.start(title='Open', rules='d10')\n"
    )
    pytester.makepyfile(
        "import os\ndef test_it():\n"
        "    assert f\":{os.stat('game.db').st_ino} \" in open('/proc/locks').read()\n"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_a_regression_shows_every_step_that_differs(tmp_path):
    forgery = Forgery(start("d10", *["test who=Ada nd=6 faces=5"] * 4))
    forgery.event(1, "tested")["total"] = 71
    forgery.event(3, "tested")["total"] = 73
    forgery.event(4, "step-taken")["command"]["omen"] = 1
    told = differences(forgery.rechain().write(tmp_path / "it.jsonl")).splitlines()
    assert told[0] == "3 steps differ under today's rules: 1, 3, 4."
    assert [line.split()[1] for line in told if line.startswith("Step")] == ["1", "3", "4"]
    assert [line.split()[2:] for line in told if line.startswith("≠")] == [["71", "5"], ["73", "5"]]


def test_a_rules_version_that_rose_is_no_regression(scene, tmp_path):
    """Version 0 is one that today's rules have dropped."""
    for version in (0, 1):
        (forgery := Forgery(scene)).event(0, "scene-started")["rules_version"] = version
        assert differences(forgery.rechain().write(tmp_path / "it.jsonl")) == ""


def test_the_fixture_opens_a_scene_beside_the_test(pytester, scene):
    exported(scene, pytester.mkdir("sub") / "night.jsonl")
    (pytester.path / "sub" / "test_night.py").write_text(
        "def test_it(recorded):\n    assert recorded('night.jsonl').state.rolls[0].total == 5\n"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_fork_tries_other_dice_and_leaves_the_recording_alone(scene, tmp_path):
    file = exported(scene, tmp_path / "night.jsonl")
    before, recording = file.read_bytes(), Recording.load(file)
    fork = recording.fork(1, dice=[2, 8])
    fork.do("test", who="Ada", challenge="x", advantage=True)
    assert (fork.state.challenges["x"].outcome, recording.state.challenges["x"].outcome) == (
        "success",
        "failure",
    )
    assert (fork.audit().ok, file.read_bytes()) == (True, before)
    with pytest.raises(Refused, match="run out"):
        fork.do("roll", dice="d6")


def test_a_fork_of_a_card_scene_can_shuffle():
    fork = start("luck-cards", "open id=x kind=joint nd=9", "reveal").fork()
    fork.do("finish", challenge="x")
    assert (fork.state.challenges["x"].waiting, fork.audit().problems) == ([], [])


def test_loading_the_plugin_imports_nothing_else():
    code = (
        "import sys, pytest; was = set(sys.modules); import scenelog.app.testing.pytest_plugin; "
        "print(*sorted(set(sys.modules) - was))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == [
        "scenelog",
        "scenelog.app",
        "scenelog.app.testing",
        "scenelog.app.testing.pytest_plugin",
    ]
