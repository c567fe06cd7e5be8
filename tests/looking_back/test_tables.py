"""`export --sqlite`: what the tables hold, and how the file is written."""

import csv
import re
import sqlite3
from contextlib import closing

import pytest
from imports.writers import d20, imported, message, nedb
from spells import BLAST, END_TURN, HIT, ROUNDS, party

from chance import plays
from random_corrections import corrected_at_random
from random_play import RULE_SETS
from scenelog.app.importers import import_log
from scenelog.app.spreadsheets import rolls_csv
from scenelog.app.tables import write_tables
from scenelog.app.tables.rows import TABLES
from scenelog.scenes import Campaign, Malformed, Recording
from scenelog.scenes.looking_back import standing_timeline
from support import ROOT, cli, exported, fighters, play, start


def query(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def ask(tmp_path):
    """Export some scenes, and give a function that queries the tables."""

    def ask(*scenes):
        write_tables(scenes, out := tmp_path / "tables.db")
        return lambda sql: query(out, sql)

    return ask


@pytest.fixture
def log(tmp_path):
    with Campaign(path := tmp_path / "game.db") as campaign:
        start("d20", "note text=Câmara", campaign=campaign, title="First", cast={})
        secrets = ("note text=poison secret", "note text=dagger secret who=Ada")
        start("d20", *secrets, campaign=campaign, title="Second")
        start("d20", campaign=campaign, title="Later", prepared=True)
    return path


STRIKE = "attack who=Ada name=Strike target=Ben faces=5 damage_faces=3"


def test_a_correction_changes_the_roll_the_story_and_the_harm(ask):
    scene = start("d20", STRIKE, STRIKE.replace("=5", "=15"), cast=fighters("d20"))
    assert ask(scene)("select step, who, source, dealt, health from harm") == [
        (1, "Ben", "Ada", 3, 3),
        (2, "Ben", "Ada", 3, 0),
    ]
    scene.do("correct", step=1, set={"modifiers": {"fog": -2}}, reason="forgotten")
    rows = ask(scene)
    assert rows("select step, dealt, health from harm") == [(2, 3, 3)]
    assert rows("select player, attribute, nd, total, outcome, corrected from rolls where step = 1") == [
        ("ana", "Might", 7, 6, "failure", 1)
    ]
    [(story,)] = rows("select story from steps where step = 1 and corrected")
    assert ("fog" in story, "Ben takes" in story) == (True, False)


def test_a_voided_step_leaves_only_its_row_and_its_flagged_rolls(ask):
    opening = "open id=wall kind=single who=Ada nd=5 attribute=Might"
    lines = (STRIKE, "void reason=no", opening, "test who=Ada challenge=wall faces=9", "void reason=no")
    rows = ask(start("d20", *lines, cast=fighters("d20")))
    assert rows("select step from steps where voided") == [(1,), (4,)]
    assert rows("select step, voided, damage from rolls") == [(1, 1, None), (1, 1, None), (4, 1, None)]
    assert [rows(f"select * from {table}") for table in ("faces", "harm", "progress")] == [[], [], []]


def test_a_challenge_has_a_row_for_each_step_that_moves_it(ask):
    scene = start(
        "attribute-dice",
        "open id=ferry kind=collective who=Ada,Ben nd=10",
        "test who=Ada challenge=ferry attribute=Might approach=rows faces=9",
        "note text=wind",
        "test who=Ben challenge=ferry attribute=Wits approach=steers faces=2",
    )
    outcome = scene.state.challenges["ferry"].outcome
    assert ask(scene)("select step, challenge, kind, balance, outcome from progress") == [
        (2, "ferry", "collective", 1, None),
        (4, "ferry", "collective", 0, outcome),
    ]


def test_turns_and_a_cancelled_hit(ask):
    rows = ask(party(*HIT, {"do": "react", "who": "Wren", "name": "Dodge", "faces": [19]}))
    assert rows("select step, round, who from turns") == [(3, 1, "Wren"), (4, 1, "Ogre")]
    assert rows("select kind, ability, target, outcome from rolls where cancelled") == [
        ("attack", "Club", "Wren", "success")
    ]


def test_saves_and_damage_to_several_targets(ask):
    rows = ask(
        party(
            BLAST
            | {
                "faces": [10, 10],
                "saves": {"Ogre": {"modifiers": {"mud": -30}}, "Imp": {"modifiers": {"cover": 30}}},
            }
        )
    )
    assert rows("select who, ability, nd, outcome from rolls where kind = 'save'") == [
        ("Ogre", "Blast", 14, "failure"),
        ("Imp", "Blast", 14, "success"),
    ]
    assert rows(
        "select harm.who, source, cause, dealt, total, damage from harm join rolls on rolls.id = roll_id"
    ) == [("Ogre", "Wren", "Blast", 15, 15, 17), ("Imp", "Wren", "Blast", 2, 15, 17)]


def test_health_that_is_lost_without_damage_is_harm_too(ask):
    scene = start("d20", "change who=Ada by=-2 reason=thirst", "change who=Ada by=1", cast=fighters("d20"))
    scene.do("change", who="Ada", by=-1, resource="PM")
    scene.do("edit", who="Ada", abilities={"Pact": {"uses": {"PV": 1}, "then": [{"say": "Done."}]}})
    scene.do("use", who="Ada", name="Pact")
    assert ask(scene)("select step, dealt, kind, cause, health from harm") == [
        (1, 2, "change", "thirst", 4),
        (5, 1, "cost", "Pact", 4),
    ]


def test_faces_are_those_of_the_roll_as_it_stands(ask):
    held = "test who=Ada nd=10 advantage=true hold=true faces=4,9"
    rows = ask(start("d20", held, "reroll who=Ada reason=cocked faces=14,2", "settle who=Ada"))
    assert rows("select sides, face, kept from faces") == [(20, 14, 1), (20, 2, 0)]
    assert rows("select faces, outcome, held from rolls") == [("(4) (9) 14 (2)", "success", 0)]


def test_cards_and_imported_rolls(ask, tmp_path):
    dealt = ("deal who=Ada draws=AH,2H,3H,4H", "play who=Ada nd=3 cards=4H draws=5H")
    cards = start("luck-cards", *dealt, options={"physical_deck": True})
    chat = imported(nedb(tmp_path / "chat.db", message("a", d20(7), flavor="épée", alias="Rui")))[1].scene()
    rows = ask(cards, chat)
    assert rows("select who, cards, faces, text from rolls") == [
        ("Ada", "4H", None, None),
        ("Rui", None, "7", "épée"),
    ]
    assert rows("select who, sides, face, origin, roll_id from faces") == [("Rui", 20, 7, "imported", 2)]


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(1)
def test_the_tables_agree_with_the_state_after_any_corrections(rules, chance, tmp_path_factory):
    scene, out = corrected_at_random(rules, chance, 50), tmp_path_factory.mktemp("tables") / "tables.db"
    for view in (scene, scene.public()):
        state = view.replay()
        *_, last = standing_timeline(view)
        assert (last.state.rolls, last.state.cast) == (state.rolls, state.cast)
        write_tables([view], out)
        assert query(out, "select step, who, total, outcome, voided from rolls") == [
            (one.step, one.who, one.total, one.outcome, one.voided) for one in state.rolls
        ]
        assert query(out, "pragma foreign_key_check") == []
        strays = "select * from harm join rolls on rolls.id = roll_id where rolls.step_id != harm.step_id"
        assert query(out, strays) == query(out, "select * from steps where story glob '*None*'") == []


def test_the_csv_has_the_columns_of_the_table_and_keeps_text_as_text(ask, tmp_path):
    scene = party(*ROUNDS, END_TURN)
    scene.do("test", who="Ogre", nd=15, attribute="Speed", faces=3, label="=gm")
    *_, row = csv.DictReader("".join(rolls_csv([scene])).removeprefix("\ufeff").splitlines())
    columns = [name for (name,) in ask(scene)("select name from pragma_table_info('rolls')")]
    assert ["id", *list(row)[:-1], "step_id"] == columns
    assert [row[key] for key in ("attribute", "nd", "margin", "label")] == ["Speed", "15", "-12", "'=gm"]


def test_the_csvs_details_change_nothing_when_it_is_imported(tmp_path):
    scene = start("d20", "roll who=Ada dice=d20 faces=3 label=secret", "test who=Ada nd=5 skill=Climb")
    (sheet := tmp_path / "rolls.csv").write_text("".join(rolls_csv([scene])), encoding="utf-8")
    import_log(sheet, campaign := Campaign())
    state = campaign.scene().public().state
    assert [roll.total for roll in state.rolls] == [roll.total for roll in scene.state.rolls]
    assert "Climb" not in "".join(campaign.scene().export())


@pytest.mark.parametrize(
    ("flags", "scenes", "secrets"),
    [
        ((), ["first", "second", "later"], [b"poison", b"dagger"]),
        (("--scene", "First"), ["first"], []),
        (("--as", "ana"), ["second"], [b"dagger"]),
        (("--public",), ["first", "second"], []),
    ],
)
def test_each_reader_gets_their_scenes_and_no_byte_of_another_secret(log, flags, scenes, secrets):
    out = log.with_name("tables.db")
    for asked in ((), flags):  # The game master's file is there first, and leaves nothing behind.
        assert cli("export", log, "--sqlite", out, *asked).exit_code == 0
    assert [name for (name,) in query(out, "select name from scenes order by rowid")] == scenes
    assert [word for word in (b"poison", b"dagger") if word in out.read_bytes()] == secrets


def test_the_story_is_in_the_readers_language_and_searched_without_accents(log):
    cli("--lang", "pt", "export", log, "--sqlite", out := log.with_name("tables.db"))
    assert query(out, "select story from steps_fts('camara')") == [("Nota: Câmara",)]


@pytest.mark.parametrize("name", ["game.db", "game.db.keys", "copy.db", "other.db", "notes.txt", "."])
def test_only_an_earlier_file_of_tables_is_replaced(log, name):
    cli("backup", log, log.with_name("copy.db"))
    query(log.with_name("other.db"), "create table mine (a)")
    log.with_name("notes.txt").write_text("mine")
    before = {file: file.read_bytes() for file in log.parent.iterdir()}
    assert cli("export", log, "--sqlite", log.parent / name).exit_code in (1, 2)
    assert {file: file.read_bytes() for file in log.parent.iterdir()} == before


def test_a_damaged_scene_leaves_the_earlier_tables_as_they_were(log):
    cli("export", log, "--sqlite", out := log.with_name("tables.db"))
    with closing(sqlite3.connect(log)) as file:
        file.executescript(
            "DROP TRIGGER events_never_change; UPDATE events SET body = replace(body, 'Later', 'Never')"
        )
    before = {file: file.read_bytes() for file in log.parent.iterdir()}
    assert cli("export", log, "--sqlite", out).exit_code == 1
    assert {file: file.read_bytes() for file in log.parent.iterdir()} == before


@pytest.mark.parametrize(
    "flags",
    ["--sqlite out --csv", "--sqlite out -o x", "--sqlite -", "--public --as ana", "--public --scene later"],
)
def test_options_that_do_not_go_together_are_refused(log, flags, monkeypatch):
    monkeypatch.chdir(log.parent)
    before = sorted(log.parent.iterdir())
    assert (cli("export", log, *flags.split()).exit_code, sorted(log.parent.iterdir())) == (2, before)


def test_two_scenes_of_one_name_are_refused(tmp_path):
    with pytest.raises(Malformed, match="Two of the scenes"):
        write_tables([start("d20"), start("d20")], tmp_path / "tables.db")


def test_a_public_export_passes_its_audit_and_never_extends_the_game_masters_copy(tmp_path):
    scene, campaign = start("d20", "note text=rain"), Campaign()
    import_log(exported(scene, tmp_path / "whole.jsonl"), campaign)
    play(scene, "note text=poison secret")
    public = exported(scene.public(), tmp_path / "public.jsonl")
    assert (Recording.load(public).audit().ok, "poison" in public.read_text()) == (True, False)
    import_log(public, campaign)
    assert [(one.viewer, one.last_step) for one in campaign.scenes()] == [(None, 1), ("", 2)]


def test_every_column_is_documented():
    page = (ROOT / "docs/how-to/ask.md").read_text(encoding="utf-8")
    for table, row in TABLES.items():
        [listed] = re.findall(rf"^\| `{table}` \|.*\|(.*)\|$", page, re.MULTILINE)
        assert re.findall(r"\w+", listed) == [name for name in row._fields if name not in ("scene", "step")]
