import json

import pytest
from imports.writers import EVENING, WEEK, d20, die, message, nedb, roll

from support import cli


@pytest.fixture
def log(tmp_path):
    return tmp_path / "campaign.db"


@pytest.fixture
def chat(tmp_path):
    return nedb(
        tmp_path / "chat.db",
        message("a", roll(die(6, 2, 2, 5)), alias="\x1b[2JÍris"),
        "not JSON",
        message("b", d20(17), whisper=["gm"], user="bo", at=EVENING + WEEK),
    )


def test_import_prints_what_it_added_and_warns_of_what_it_could_not_read(chat, log):
    done = cli("import", chat, "--log", log, "--json")
    answer = json.loads(done.stdout)
    assert (done.exit_code, answer["rolls"], answer["secret_rolls"], answer["unreadable"]) == (0, 2, 1, 1)
    assert answer["faces"] == {"6": {"2": 2, "5": 1}, "20": {"17": 1}}
    assert "chat.db: line 2: this is not a chat message" in done.stderr
    assert "Nothing is new" in cli("import", chat, "--log", log).stdout


def test_the_other_commands_read_an_imported_scene_and_its_text_stays_text(chat, log):
    first = ("--scene", "foundry-2024-03-01")
    outputs = {
        "Added 2 rolls (1 secret)": cli("import", chat, "--log", log, "--player", "bo=Bruno"),
        "foundry-2024-03-08  imported": cli("list", log),
        "[2 2 5]": cli("replay", log, *first),
        "Bruno rolls in secret.": cli("replay", log, "--as", "ana"),
        "[17]": cli("replay", log, "--as", "bruno"),
        "scenelog cannot vouch for its dice": cli("audit", log, "--step", 1, *first),
        "█": cli("fairness", log, "--histograms"),
        "3d6,2 2 5": cli("export", log, "--csv", "--all"),
    }
    for words, done in outputs.items():
        assert (done.exit_code, words in done.stdout, "\x1b" in done.stdout) == (0, True, False), words


def test_fairness_as_json_and_as_a_player(chat, log):
    cli("import", chat, "--log", log)
    dice = json.loads(cli("fairness", log, "--json").stdout)["dice"]
    assert (dice["6"]["count"], dice["6"]["chi2"], dice["20"]["count"]) == (3, 7.0, 1)
    assert list(json.loads(cli("fairness", log, "--json", "--as", "ana").stdout)["dice"]) == ["6"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "there is no such file"),
        (b"", "the file is empty"),
        (b"PK\3\4", "zip file or a workbook"),
        (b"SQLite format 3\0", "`scenelog export` it"),
        (bytes(range(256)), "The kinds are: a roll sheet in CSV, "),
        (b'{"_id": "a", "name": "An actor"}', "line 1: this is not a chat message"),
        (b"<html>Please log in</html>", "The kinds are"),
        (b'{"name": "An actor"}', "The kinds are"),
        (b"Dear diary", "The kinds that can be imported are"),
        (2**30 + 1, "larger than 1 GB"),
    ],
)
def test_bad_input_is_named_and_leaves_no_campaign(tmp_path, log, content, words):
    source = tmp_path / "source"
    if content is not None:
        with source.open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    done = cli("import", source, "--log", log)
    assert (done.exit_code, f"{source}: " in done.stderr, words in done.stderr) == (2, True, True)
    assert not list(tmp_path.glob("campaign*"))


def test_the_source_cannot_be_its_own_campaign(chat):
    before = chat.read_bytes()
    assert (cli("import", chat, "--log", chat).exit_code, chat.read_bytes()) == (2, before)
