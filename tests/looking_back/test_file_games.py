"""Looking back on tests that have a formula, Fate dice, or a game's own outcomes."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest
from typed_scenes import played

from scenelog.app.spreadsheets import rolls_csv
from scenelog.scenes import Campaign
from scenelog.scenes.fairness import fairness
from scenelog.scenes.looking_back.finding import find
from scenelog.scenes.looking_back.highlights import highlights
from scenelog.scenes.looking_back.luck import stats
from support import cli

EXPLODING = {
    "dice": "d6!",
    "criticals": {"high": "total >= 5"},
    "outcomes": [{"name": "=hit", "worth": 1, "when": "total >= nd"}, {"name": "miss", "worth": -1}],
}
REROLLED = (
    "join Ana",
    "test Ana 3 hold faces=6,6,1",
    "reroll Ana luck faces=2",
    "adjust Ana 3 grit",
    "settle Ana",
)


def test_fate_dice_are_tested_for_fairness():
    [die] = fairness([played("fate", "join Ana", *["test Ana 0 faces=1,1,1,-1"] * 8)]).dice
    assert [(bar.low, bar.times) for bar in die.histogram] == [(-1, 8), (0, 0), (1, 24)]
    assert (die.label, die.mean, die.expected_mean, die.verdict) == ("F", 0.5, 0, "suspect")


@pytest.mark.parametrize(
    ("rules", "test", "successes", "expected"),
    [("fitd", "faces=6,6", 1, 3 / 4), ("fate", "2 faces=0,0,0,0", 0, 31 / 81)],
)
def test_luck_is_measured_against_the_games_own_chances(rules, test, successes, expected):
    luck = stats([played(rules, "join Ana attributes.Wits=2", f"test Ana Wits {test}")]).characters["Ana"]
    assert (luck.successes, luck.expected) == (successes, pytest.approx(expected))


def test_a_sheet_of_rolls_has_a_die_for_each_face_and_no_outcome_that_would_run():
    [row] = csv.DictReader("".join(rolls_csv([played(EXPLODING, *REROLLED)])).splitlines())
    assert (row["dice"], row["faces"], row["total"], row["outcome"]) == ("4d6", "(6) (6) (1) 2", "5", "'=hit")


@pytest.mark.parametrize(("more", "critical"), [((), "high"), (("adjust Ana -1 fog",), None)])
def test_the_sql_view_has_the_dice_and_the_critical_as_they_were_left(tmp_path, more, critical):
    with Campaign(tmp_path / "game.db") as campaign:
        played(EXPLODING, *REROLLED[:-1], *more, "adjust Ana 0 nothing", campaign=campaign)
    with closing(sqlite3.connect(tmp_path / "game.db")) as file:
        assert file.execute("SELECT dice, faces, critical FROM rolls").fetchall() == [
            ("[6]", "[2]", critical)
        ]
    assert list(json.loads(cli("fairness", tmp_path / "game.db", "--json").stdout)["dice"]) == ["6"]


def test_no_roll_is_said_to_decide_a_clock_that_a_tick_filled():
    rolls = ["test Ana door faces=4,4"] * 2
    assert highlights(played("fitd", "join Ana", "open door clock 2", *rolls)).turns
    assert not highlights(played("fitd", "join Ana", "open door clock 3", *rolls, "tick door")).turns


def test_a_step_is_found_by_the_translation_that_its_story_shows():
    scene = played("5e", "join Ana", "condition Ana Poisoned", "condition Ana Prone")
    assert [step for _, step in find([scene], "envenenado", kind="condition").steps] == [2]
