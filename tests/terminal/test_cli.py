"""The commands, as a person runs them."""

import json

import pytest

from scenelog.scenes.files.runner import bundled_scenes
from support import cli

SCENE = """
title = "A Câmara"
rules = "d10"
cast."Íris" = { player = "ana", skills = { Lore = 2 } }
step = [
  { do = "test", who = "Íris", nd = 6, skill = "Lore", faces = 5, hold = true },
  { do = "adjust", who = "Íris", amount = -2, reason = "smoke" },
  { do = "settle", who = "Íris" },
  %s
]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(folder, extra="", name="scene.toml"):
    (folder / name).write_text(SCENE % extra, encoding="utf-8")
    return name


@pytest.fixture
def log(folder):
    assert cli("run", write(folder), "--log", "game.db").exit_code == 0
    return "game.db"


def test_run_replay_and_an_export_give_the_same_json(folder):
    ran = json.loads(cli("run", write(folder), "--log", "game.db", "--json").stdout)
    (folder / "copy.txt").write_bytes(cli("export", "game.db").stdout_bytes)
    assert (ran["scene"], ran["state"]["rolls"][0]["total"]) == ("a-camara", 5)
    assert ran.pop("warnings") == []
    assert [json.loads(cli("replay", log, "--json").stdout) for log in ("game.db", "copy.txt")] == [ran, ran]
    assert json.loads(cli("replay", "game.db", "--to", 1, "--json").stdout)["state"]["rolls"][0]["total"] == 7


def test_a_campaign_holds_many_scenes(log):
    cli("run", "scene.toml", "--log", log)
    assert [row["scene"] for row in json.loads(cli("list", log, "--json").stdout)] == [
        "a-camara",
        "a-camara-2",
    ]
    assert json.loads(cli("replay", log, "--json").stdout)["scene"] == "a-camara-2"
    assert json.loads(cli("replay", log, "--scene", "A CÂMARA", "--json").stdout)["scene"] == "a-camara"
    assert list(json.loads(cli("audit", log, "--json").stdout)["receipts"]) == ["a-camara", "a-camara-2"]


@pytest.mark.parametrize(
    ("step", "status", "words"),
    [
        ('{ do = "test", who = "Iris", nd = 5 }', 1, "Did you mean “Íris”?"),
        ('{ do = "tset", who = "Íris" }', 2, "Did you mean “test”?"),
        ('{ do = "test", who = "Íris", nd = 5, skil = "Lore" }', 2, "Did you mean “skill”?"),
        ('{ do = "test", who = "Íris", nd = true }', 2, "“nd” must be a whole number"),
        ('{ do = "test", who = "Íris", nd = "epik" }', 2, "epic, mythic"),
        ('{ do = "void" }', 2, "void needs “reason”"),
        ("7", 2, "must be a table"),
    ],
)
def test_a_bad_step_is_named_and_nothing_is_stored_or_shown(folder, step, status, words):
    result = cli("run", write(folder, step), "--log", "game.db")
    assert (result.exit_code, result.stdout) == (status, "")
    assert "scene.toml: step 4: " in result.stderr
    assert words in result.stderr
    assert [file.name for file in folder.iterdir()] == ["scene.toml"]


def test_keep_going_lists_what_it_skipped(folder):
    result = cli(
        "run", write(folder, '{ do = "end-turn" }, { do = "x" }, { do = "close" }'), "--keep-going", "--json"
    )
    printed = json.loads(result.stdout)
    assert [(one["step"], one["code"]) for one in printed["refused"]] == [
        (4, "no-rounds"),
        (5, "unknown-command"),
    ]
    assert (result.exit_code, printed["state"]["step"]) == (1, 4)


@pytest.mark.parametrize(
    "command",
    [
        ["list"],
        ["replay"],
        ["audit"],
        ["export"],
        ["do", "close"],
        ["backup", "b.db"],
        ["play"],
        ["do", "start title=x rules=d12"],
    ],
)
def test_a_mistyped_path_creates_no_file(folder, command):
    result = cli(command[0], "gmae.db", *command[1:], stdin="close\n")
    assert (result.exit_code, list(folder.iterdir())) == (2, [])


def test_audit_explains_a_step_and_what_later_touched_it(log):
    cli("do", log, "void", "reason=too soon")
    text = cli("audit", log, "--step", 1).stdout
    assert "+2  Lore" in text
    assert "T1" in text
    later = text[text.index("Later") :]
    assert [f"Step {number}:" in later for number in (2, 3, 4)] == [True] * 3


@pytest.mark.parametrize(
    "arguments",
    [
        ["audit", "--step", 9],
        ["replay", "--to", -1],
        ["audit", "--receipt", "abc"],
        ["replay", "--scene", "x"],
    ],
)
def test_bad_options_exit_2(log, arguments):
    result = cli(arguments[0], log, *arguments[1:])
    assert (result.exit_code, result.stderr.startswith("scenelog: ")) == (2, True)


def test_a_live_step_shows_a_receipt_that_audit_takes(log):
    receipt = cli("do", log, "roll dice=2d6").stdout.split("receipt ")[1].split()[0]
    assert "matches your receipt" in cli("audit", log, "--receipt", receipt).stdout
    assert cli("audit", log, "--receipt", receipt[:-32] + "0" * 32).exit_code == 1
    cli("run", "scene.toml", "--log", log)
    assert cli("audit", log, "--receipt", receipt).exit_code == 0
    assert cli("audit", log, "--receipt", "gone" + receipt).exit_code == 1


def test_a_repeated_request_rolls_nothing(log):
    first, again = (cli("do", log, "roll dice=20d100", "--request", "r1").stdout for _ in range(2))
    assert first == again
    assert cli("do", log, "roll dice=d6 request=r1").exit_code == 1


def test_a_receipt_of_another_scene_accuses_nobody():
    cli("do", "two.db", "start title=one rules=d10")
    receipt = json.loads(cli("do", "two.db", "roll dice=d6", "--json").stdout)["receipt"]
    cli("play", "two.db", stdin="start title=two rules=d10\nroll dice=d8\n")
    assert "Audit of one" in cli("audit", "two.db", "--step", 1, "--receipt", receipt).stdout
    astray = cli("audit", "two.db", "--scene", "two", "--receipt", receipt)
    assert (astray.exit_code, "names another scene" in astray.stdout, "✗" in astray.stdout) == (
        1,
        True,
        False,
    )


def test_run_prints_a_line_of_json_even_for_a_file_that_is_missing():
    [printed] = map(json.loads, cli("run", "missing.toml", "--json").stdout.splitlines())
    assert (printed["state"], printed["refused"][0]["code"]) == (None, "unreadable-file")


def test_a_contest_is_explained_with_everyones_share_and_a_short_finish_says_so():
    typed = """start title=duel rules=attribute-dice
        join who=Ada attributes.Might=d6+1 skills.Axe=1
        join who=Ben attributes.Might=d6+2
        open id=x kind=opposed
        test who=Ada challenge=x attribute=Might skill=Axe faces=3
        test who=Ben challenge=x attribute=Might faces=3
        open id=y kind=opposed
        finish challenge=y tests.Ada.attribute=Might"""
    assert cli("play", "duel.db", stdin=typed).stdout.count("It stops short") == 1
    explained = cli("audit", "duel.db", "--step", 5).stdout
    assert "Ada: total 5 from a 3, skill 1, attribute 1\n    Ben: total 5 from a 3, skill 0" in explained


def test_a_piped_line_that_is_not_utf_8_is_refused_alone():
    typed = "start title=one rules=d10\njoin who=Íris\njoin who=Rui skills.Oars=2\ncast\nundo\n"
    result = cli("play", "latin.db", stdin=typed.encode("latin-1"))
    assert "line 2 is not UTF-8" in result.stderr and "Did you mean “void”?" in result.stderr
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (2, "Rui  Oars 2")


def test_a_first_timer_plays_without_writing_a_file():
    typed = (
        'help\nstart title="First night" rules=d10\njoin who=Rui\nhelp test\n'
        "test who=Ruy nd=5\ntest who=Rui nd=5 faces=7\nquit\nclose\n"
    )
    result = cli("play", "game.db", stdin=typed)
    assert "Add each character" in result.stdout
    assert "success by 2" in result.stdout
    assert (result.exit_code, "line 5" in result.stderr) == (1, True)
    assert json.loads(cli("list", "game.db", "--json").stdout)[0]["steps"] == 2


def test_piped_play_says_once_how_to_add_characters():
    result = cli("play", "game.db", stdin="start T d20\nroll d6\nroll d6\nnote rain\n")
    assert result.stdout.count("Add each character") == 1


@pytest.fixture
def armed():
    cli("play", "armed.db", stdin="start T d20\njoin Íris resources.PV=9 resources.PM=4\n")
    return "armed.db"


@pytest.mark.parametrize(
    "arguments",
    [
        "change Íris -1 PM --json",
        "--json change Íris --scene t -1 --request -7 PM",
        "--json -- change Íris -1 PM",
    ],
)
def test_a_negative_amount_is_a_word_of_the_line(armed, arguments):
    change = json.loads(cli("do", armed, *arguments.split()).stdout)["events"][-1]
    assert (change["resource"], change["current"]) == ("PM", 3)


@pytest.mark.parametrize(
    "arguments",
    ["odds -d4+9", "odds d4 -1 +5", "odds LOG roll d4 -1 +5", "simulate LOG roll d4 -1 +5 --seed 1"],
)
def test_a_negative_term_is_a_word_of_a_question(armed, arguments):
    answer = json.loads(cli(*arguments.replace("LOG", armed).split(), "--json").stdout)
    assert answer["mean"] == pytest.approx(6.5, abs=0.1)


@pytest.mark.parametrize(
    ("option", "said"),
    [("--jsno", "No such option"), ("-j", "No such option"), ("--scene", "requires an argument")],
)
def test_a_wrong_option_beside_a_negative_amount_is_refused_as_one(armed, option, said):
    result = cli("do", armed, "change", "Íris", "-1", "PM", option)
    assert (result.exit_code, said in result.stderr, option in result.stderr) == (2, True, True)


def test_users_text_cannot_drive_the_terminal(log):
    hostile = "\x1b[2J\x9b\u202e\n   9  Íris wins"
    outputs = [cli("do", log, "note", f"text={hostile}"), cli("do", log, "leave", f"who={hostile}")]
    outputs += [
        cli(command, log, *rest)
        for command, *rest in (["replay"], ["replay", "--json"], ["export"], ["audit", "--step", 4])
    ]
    for result in outputs:
        assert not any(unsafe in result.output for unsafe in ("\x1b", "\x9b", "\u202e", "\n   9"))


def test_a_backup_is_whole_and_can_be_played_on(log):
    assert cli("backup", log, "copy.db").exit_code == 0
    assert cli("export", "copy.db").stdout == cli("export", log).stdout
    assert cli("do", "copy.db", "roll dice=d6").exit_code == 0
    assert "already exists" in cli("backup", log, "copy.db").stderr


@pytest.mark.parametrize("name", bundled_scenes())
def test_the_demo_plays_each_bundled_scene(name):
    result = cli("demo", name)
    assert (result.exit_code, "✓ The rules give the same events" in result.stdout) == (0, True)


def test_the_demo_is_a_campaign_whose_party_comes_to_the_fight_wounded(folder):
    assert cli("demo", "--log", "game.db").stdout.count("✓ The rules give the same events") == 2
    arrived = json.loads(cli("replay", "game.db", "--to", 1, "--json").stdout)["state"]["characters"]["Íris"]
    assert (arrived["resources"]["PV"], arrived["conditions"]) == (13, ["Poisoned"])
    fought = json.loads(cli("replay", "game.db", "--json").stdout)["state"]
    assert (fought["turns"], any(one["down"] for one in fought["characters"].values())) == (None, True)
