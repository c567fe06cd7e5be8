"""`scenelog rules`, and house rules at the prompt, in a what-if and in an audit."""

import json
import tomllib
from pathlib import Path

import pytest
from typed_scenes import played

from scenelog.app.terminal.prompt import game_files
from scenelog.scenes.games import find_game
from scenelog.scenes.lines import complete
from scenelog.scenes.rules import RuleSet, built_in_files, game_table, game_text, house_rules
from support import cli, exported

KEEN = 'name = "d20"\nbased_on = "d20"\ncriticals.high = "dice >= 19"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("keen.toml").write_text(KEEN)


@pytest.mark.parametrize("name", built_in_files())
def test_a_built_in_game_is_printed_with_its_comments_and_is_the_same_game_as_a_file(name):
    assert cli("rules", name, "--source", "-o", "x.toml").exit_code == 0
    copy = find_game("x.toml", Path())
    assert Path("x.toml").read_text(encoding="utf-8").startswith("# ")
    assert game_table(copy) == game_table(find_game(name, None)) and not house_rules(copy)


@pytest.mark.parametrize("base", ["5e", "fitd", "fate", "luck-cards"])
def test_a_player_reads_the_game_of_an_export_as_a_file_that_stands_alone(base):
    odd = {'A "b".c': {"then": [{"say": "x\u202ey \\ {z}"}]}}
    scene = played({"based_on": base, "abilities": odd}, "join Ana player=ana")
    text = cli("rules", exported(scene.seen_by("ana"), Path("ana.jsonl")), "--source").stdout
    assert "based_on" not in text and "\u202e" not in text
    assert game_table(find_game(tomllib.loads(text), None)) == game_table(scene.rule_set)


def test_a_game_in_python_has_no_file():
    assert game_text(type("Own", (RuleSet,), {"name": "d20"})()) is None


def test_the_chart_has_each_outcome_by_bonus():
    rows = [" ".join(row.split()[:5]) for row in cli("rules", "fitd").stdout.splitlines()]
    assert "+2 2.8% 27.8% 44.4% 25.0%" in rows


def test_the_chart_of_a_house_rule_goes_by_bonus_and_nd():
    answer = json.loads(cli("rules", "keen.toml", "--bonus", "-1", "--nd", "30", "--json").stdout)
    assert answer["chances"] == [{"bonus": -1, "nd": 30, "outcomes": {"success": "1/10", "failure": "9/10"}}]
    assert answer["house_rules"] == ["criticals"]


def test_the_chart_suits_the_dice_and_names_an_outcome_that_never_comes():
    outcomes = (
        '[{name="a",worth=1,when="dice <= bonus"},{name="b",worth=2,when="dice == 1"},{name="c",worth=-1}]'
    )
    Path("x.toml").write_text(f'dice = "d100"\nnd = false\noutcomes = {outcomes}')
    text = cli("rules", "x.toml").stdout
    assert "+90" in text and "Never in this chart: b." in text


@pytest.mark.parametrize(
    ("total", "whose", "chance"),
    [("dice + skill", "skill", "75%"), ("dice + skill + attribute // 2", "attribute", "50%")],
)
def test_the_chart_says_whose_bonus_it_took(total, whose, chance):
    Path("x.toml").write_text(f'dice = "d4"\ntotal = "{total}"')
    text = cli("rules", "x.toml", "--bonus", "2", "--nd", "4").stdout
    assert f"taken to be the {whose}'s" in text and chance in text.replace(".0%", "%")


def test_a_test_that_the_game_refuses_is_a_gap_in_the_chart():
    Path("x.toml").write_text('dice = "{bonus}d6"')
    result = cli("rules", "x.toml", "--nd", "4")
    assert result.exit_code == 0 and "it needs at least one die" in result.stdout and "66.7%" in result.stdout


def test_a_chart_that_takes_too_long_stops_and_says_so(monkeypatch):
    monkeypatch.setattr("scenelog.app.terminal.game_chart.MOST_SECONDS", -1)
    text = cli("rules", "fate").stdout
    assert "%" not in text and "Ask for less of it" in text


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ('criticals.high = "dice => 19"', ["criticals.high: the expression “dice ▸=> 19”", "write “>=”"]),
        ('dice = "2d6+bonus"', ["dice: ", "2d6+▸bonus", "{bonus}d6"]),
        ("dice = 20", ["dice: ", "at least one die"]),
        ("criticals.high = dice >= 19", ["criticals.high = ▸dice >= 19", "straight quotes"]),
    ],
)
def test_a_mistake_gets_its_file_its_place_and_a_fix(line, parts):
    Path("x.toml").write_text(f'based_on = "d20"\n{line}\n')
    result = cli("rules", "x.toml")
    assert result.exit_code == 2 and all(part in result.stderr for part in ["x.toml: ", *parts])


def test_a_house_rule_is_tried_on_the_past_and_a_bad_one_is_reported_once():
    lines = ["start title=A rules=d20", "join Ana", "test Ana 25 faces=19", "test Ana 5 faces=19"]
    cli("play", "game.db", stdin="\n".join([*lines, "start title=B rules=d20"]))
    text = cli("whatif", "game.db", "--all", "--rules", "keen.toml").stdout
    assert "Step 2: Ana's roll: 19, failure → 19, success" in text
    assert "Step 3: Ana's roll becomes a high critical." in text
    Path("keen.toml").write_text(KEEN.replace("dice", "dcie"))
    result = cli("whatif", "game.db", "--all", "--rules", "keen.toml")
    assert result.exit_code == 2 and result.output.count("dcie >= 19") == 1


@pytest.mark.parametrize(("rules", "is_changed"), [("keen.toml", True), ("5e", False), ("d20", False)])
def test_a_house_rule_under_a_built_in_name_shows_in_the_heading_and_the_audit(rules, is_changed):
    heading = cli("do", "game.db", f"start title=A rules={rules}").stdout.splitlines()[0]
    assert ("with house rules" in heading) == is_changed
    assert ("differs from the built-in one in criticals." in cli("audit", "game.db").stdout) == is_changed


def test_only_a_typist_who_may_read_files_is_offered_them():
    Path("kit").mkdir()
    Path("kit/my game.toml").touch()
    Path("key.txt").touch()

    def offered(line, **files):
        return [one.text for one in complete(line, **files)]

    assert offered("start rules=k", files=game_files) == ["keen.toml", "kit/"]
    assert offered("start rules=kit/", files=game_files) == ['"kit/my game.toml"']
    assert offered("start rules=k") == []


def test_a_typed_sheet_may_have_saves():
    assert cli("play", "game.db", stdin="start title=A rules=5e\njoin Bo saves.CON=2").exit_code == 0


def test_help_reads_out_a_boost_and_a_note():
    lines = [
        "start title=A rules=fate",
        'join Bo notes.Aspect="Born on the docks."',
        "help Invocar",
        "help Bo Aspect",
    ]
    text = cli("play", "game.db", stdin="\n".join(lines)).stdout
    assert "Costs 1 Fate. A held roll gets +2." in text and "Aspect (Bo)\n  Born on the docks." in text
