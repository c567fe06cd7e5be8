"""Sheets as people keep them: their own headings, clocks and shapes."""

import pytest
from imports.writers import EVENING, MINUTE, imported, rolls_in

from scenelog.app.importers import ImportFailed, import_log
from scenelog.text.messages import speaking


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (tmp_path / "rolls.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / "rolls.csv"

    return write


@pytest.mark.parametrize(
    ("heading", "hidden", "shown"),
    [
        ("Secret roll", "yes", "no"),
        ("GM only", "x", ""),
        ("Is hidden?", "TRUE", "FALSE"),
        ("Visible to players", "no", "yes"),
        ("Behind screen", "yes", "no"),
        ("Whispered to", "cy", ""),
        ("Mode", "gmroll", "public"),
        ("Rolagem secreta", "sim", "não"),
        ("Jet caché", "oui", "non"),
    ],
)
def test_a_column_that_speaks_of_secrecy_is_heeded(sheet, heading, hidden, shown):
    _, campaign = imported(sheet(f"player,dice,faces,{heading} / ana,d20,17,{hidden} / bo,d20,3,{shown}"))
    assert [one.total for one in campaign.scene().seen_by("bo").state.rolls] == [None, 3]


@pytest.mark.parametrize("time", ["19.45", "7.45 pm", "1945", "19h45", '"19,45"', "0.822916667"])
def test_a_time_keeps_its_minutes(sheet, time):
    _, campaign = imported(sheet(f"Roll date,time,dice,faces / 2024-03-01,{time},d6,1"))
    assert campaign.scene().state.started.at == EVENING + 15 * MINUTE


@pytest.mark.parametrize(
    ("text", "options", "rolls"),
    [
        ("Data;Jogador;Dado;Resultado / 01/03/2024;Ana;d20;4", {}, ["Ana d20 4"]),
        ("Joueur;Dé;Résultat / Ana;d8;4", {}, ["Ana d8 4"]),
        ("Character,Skill,d20,Mod,Total / Ana,Stealth,13,4,17", {}, ["Ana d20 13"]),
        ("Ana,d20,14 / Bo,d6,3", {}, ["Ana d20 14", "Bo d6 3"]),
        ("Ana,Bo / 14,3 / 7,", {"die": "d20"}, ["Ana d20 14", "Bo d20 3", "Ana d20 7"]),
        ("Name,Die 1,Die 2 / Ana,3,4", {"die": "d6"}, ["Ana d6 3 4"]),
        (",1,2,3,4 / Ana,1,0,0,1 / Bo,0,1,0,0", {}, ["Ana d4 1", "Ana d4 4", "Bo d4 2"]),
        ("Face,Ana / 1.0,0.0 / 2.0,1.0 / 3.0,0.0 / 4.0,1.0", {}, ["Ana d4 2", "Ana d4 4"]),
        ("Sum,Ana,d4 face / 0,0,1 / 1,1,2 / 0,0,3 / 0,0,4 / 1,1,Total", {}, ["Ana d4 2"]),
        ("d4 face,Ana,Sum / 1,0,0 / 2,1,1 / 3,0,0 / 4,0,0 / Counted in May,,", {}, ["Ana d4 2"]),
        ('"Character / name",Die,"Natural / value" / Ana,d20,4', {}, ["Ana d20 4"]),
        ("who,die,result / Ana,d%,30.0 / Ana,d%,0.0", {}, ["Ana d10 3", "Ana d10 10"]),
        ("who,die,result / Ana,d%,47 / Ana,d%,00", {}, ["Ana d100 47", "Ana d100 100"]),
        ("who,dice,Result / Ana,d20+5,17", {"columns": {"Result": "total"}}, ["Ana d20 12"]),
    ],
)
def test_other_shapes_give_their_rolls(sheet, text, options, rolls):
    result, campaign = imported(sheet(text), **options)
    found = [" ".join([one.who, f"d{one.dice[0]}", *map(str, one.faces)]) for one in rolls_in(campaign)]
    assert (found, result.unreadable) == (rolls, 0)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("who,natural / Ana,13", {}, "Name it with --die"),
        ("who,face / Ana,3", {"die": "six"}, "“six” is not a die"),
        ("die,face / d6,3", {"columns": {"Luck": "total"}}, "there is no column “Luck”"),
        ("die,face / d6,3", {"columns": {"face": "luck"}}, "cannot hold “luck”"),
        ("face,count / " + " / ".join(f"{face},99999" for face in range(1, 21)), {}, "over 1,000,000 rolls"),
    ],
)
def test_a_refusal_names_the_cause(sheet, text, options, words):
    with pytest.raises(ImportFailed, match=words):
        imported(sheet(text), **options)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dice,face,total / d6,1,1 / d20+5,17,2", "d20+5 makes 22, but the total says 2"),
        ("date,time,dice,face / 2024-03-01,19.30,d6,1 / 2024-03-01,19.3,d6,1", "write it with a colon"),
        ("die,face / d6,1 / ,4", "it names no die"),
        ("Type of roll,Natural / Attack,Nat20 / Damage,4", "“Damage” is seldom a d20"),
    ],
)
def test_a_doubtful_row_is_reported(sheet, text, words):
    [(place, cause)] = imported(sheet(text))[0].skipped
    assert place == "line 3" and words in cause


def test_a_sheet_saved_again_without_its_seconds_adds_nothing(sheet):
    rows = "date,dice,face / 2024-03-01 19:30{0},d6,1 / 2024-03-01 19:30{1},d6,1"
    _, campaign = imported(sheet(rows.format(":11", ":48")))
    added = import_log(sheet(rows.format("", "")), campaign).added
    assert (added.steps, added.known) == (0, 2)


def test_a_creature_named_only_in_secret_rows_stays_unnamed(sheet):
    _, campaign = imported(sheet("character,dice,face,secret / Ana,d6,1, / Lurker,d6,2,yes"))
    assert "Lurker" in "".join(campaign.scene().export())
    assert "Lurker" not in "".join(campaign.scene().seen_by("Ana").export())


@pytest.mark.parametrize(("language", "place"), [("pt", "linha 3"), ("fr", "ligne 3")])
def test_what_was_skipped_is_told_in_the_readers_language(sheet, language, place):
    with speaking(language):
        [skipped] = imported(sheet("die,face / d6,1 / d6,7"))[0].skipped
    assert skipped.place == place and "cannot" not in skipped.cause
