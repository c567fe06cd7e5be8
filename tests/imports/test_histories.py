"""Fantasy Grounds logs, pasted Roll20 chat and workbooks."""

import json
from collections import Counter
from datetime import date, time
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from imports.writers import EVENING, SAMPLES, imported, rolls_in
from openpyxl import Workbook

from scenelog.app.importers import ImportFailed, import_log
from scenelog.app.importers.sheets import workbook
from support import cli, story

HISTORIES = SAMPLES / "histories"
EXPECTED = json.loads((HISTORIES / "expected.json").read_text(encoding="utf-8"))
SESSION = "<b>Session started at 2024-03-01 / 19:30</b>"
HEADER = ("Character", "Dice", "Faces")


def shown(campaign):
    """Each roll as `who d20:17 d20:(3) =21`, where brackets mark a dropped die."""
    return [
        " ".join(
            [
                str(one.who),
                *(
                    f"d{sides}:({face})" if at in one.dropped else f"d{sides}:{face}"
                    for at, (sides, face) in enumerate(zip(one.dice, one.faces, strict=True))
                ),
                f"={one.total}",
            ]
        )
        for one in rolls_in(campaign)
    ]


def seen_by(campaign, player):
    view = campaign.scene().seen_by(player)
    return "\n".join([*story(view), *view.export()])


def chatlog(folder, *lines):
    """A Fantasy Grounds log. In a line, `|` parts what was said from the result."""
    parts = (line.replace(">", "&#62;").partition("|") for line in lines)
    html = (f'<font color="#660066">{said}</font>{result and " "}{result}<br />' for said, _, result in parts)
    (path := folder / "chatlog.html").write_text("\n".join([SESSION, *html]), encoding="utf-8")
    return path


def pasted(folder, text):
    """Roll20's chat, with `|` for the end of a line."""
    (path := folder / "chat.txt").write_text(text.replace("|", "\n"), encoding="utf-8")
    return path


def book(folder, change=lambda _: None, **tabs):
    made = Workbook()
    made.remove(made.active)
    for name, rows in tabs.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(made)
    made.save(path := folder / "rolls.xlsx")
    return path


def rewritten(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name.endswith("sheet1.xml") else data)
    return path


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_the_right_answers_once(name, tmp_path):
    result, campaign = imported(HISTORIES / name)
    said = json.loads(cli("import", HISTORIES / name, "--log", tmp_path / "game.db", "--json").stdout)
    said |= {"histogram": said["faces"], "rolls_by": Counter(one.who for one in rolls_in(campaign))}
    assert {key: said[key] for key in EXPECTED[name]} == EXPECTED[name]
    again = import_log(HISTORIES / name, campaign).added
    assert (again.steps, again.known) == (0, result.added.steps)


@pytest.mark.parametrize(
    ("line", "rolls", "unreadable"),
    [
        ("Ana: [ADV] [DROPPED 3]|[g20-1 = 17]", ["Ana d20:18 d20:(3) =17"], 0),
        ("Ana: [DIS] [DROPPED 12]|[1r20+1p4+2 = 9]", ["Ana d20:(12) =9"], 0),
        ("Ana: |[-d4+1 = -2]", ["Ana d4:3 =-2"], 0),
        ("Ana: |[2d6 = 12]", ["Ana =12"], 0),
        ("Ana: |[d6! = 4]", ["Ana =4"], 0),
        ("Ana: [DAMAGE] [MAX]|[d8 = 8]", ["Ana =8"], 0),
        ("Ana: [MANUAL ROLL]|[1d20+4 = 4]", ["Ana =4"], 1),
        ("Elf, Drow 4: [TABLE] Loot: gems [d9=5]|[5]", ["Elf, Drow 4 d9:5 =5"], 0),
        ("Ana: [HEAL]|[10 = 10]", [], 0),
        ("Ana: I got [d20 = 20]", [], 0),
        ("Ana: |[d20+", [], 1),
    ],
)
def test_fantasy_grounds_gives_only_the_faces_that_are_certain(tmp_path, line, rolls, unreadable):
    result, campaign = imported(chatlog(tmp_path, line))
    assert (shown(campaign), result.unreadable) == (rolls, unreadable)


def test_the_tower_what_follows_from_it_and_whispers_are_secret(tmp_path):
    lines = (
        "Ana: [TOWER] [ATTACK] Sling|[d20+700 = 717]",
        "Attack [717] -> [at Lurker] [HIT]",
        "Trap: needles",
        " -> Bo: the butler",
        "Ana -> Cy: the cook",
        " (Bo): good evening",
        "Ana: hello",
    )
    campaign = imported(chatlog(tmp_path, *lines))[1]
    words = ("Sling", "= 717", "[717]", "Trap", "butler", "cook", "good evening")
    seen = {player: [one for one in words if one in seen_by(campaign, player)] for player in ("Ana", "Bo")}
    assert seen == {"Ana": ["cook", "good evening"], "Bo": ["butler", "good evening"]}


def test_a_session_has_its_start_time_and_no_scene_if_nobody_played(tmp_path):
    path = chatlog(tmp_path, "Ana: |[d6 = 1]")
    idle = (
        '\n<b>Chat log started at 8.3.2024 / 19:30:00</b><br/>\n<font color="#880000">A ruleset</font><br />'
    )
    path.write_text(path.read_text() + idle)
    result, campaign = imported(path)
    assert result.added.scenes == ["fantasy-grounds-2024-03-01"]
    path.write_text(path.read_text() + '\n<font color="#660066">Ana: </font> [1d6 = 1]<br />')
    added = import_log(path, campaign).added
    assert (added.scenes, added.steps, added.rolls) == (["fantasy-grounds-2024-03-08"], 2, 1)


@pytest.mark.parametrize(
    ("text", "rolls", "unreadable"),
    [
        ("Ana:rolling d6 + 4 and then 2d8|(|1|)|+4|=|5", ["Ana d6:1 =5"], 0),
        ("Ana:rolling 4d6r1kh3|(|1|+|3|+|2|+|6|+|5|)|=14", ["Ana d6:(1) d6:3 d6:(2) d6:6 d6:5 =14"], 0),
        ("Ana:rolling 2d20kl1+(3)|(|4|+|9|)+(3)|=7", ["Ana d20:4 d20:(9) =7"], 0),
        ("Ana:rolling 2d10>7|(|8|+|2|)|=1 Success", ["Ana d10:8 d10:2 =1"], 0),
        ("Ana:rolling 1d8[a: b]+1d4!!|(|3|)[a: b]+(|6|)|=9", ["Ana d8:3 d4:4 d4:2 =9"], 0),
        ("Ana:rolling 2dF|(|+|-|)|=0", ["Ana =0"], 0),
        ("Ana: rolling 2d6 ( 6 + 5 ) = 11", ["Ana d6:6 d6:5 =11"], 0),
        ("Ana:rolling 1d6+1d(2*4)|(|2|)+(|5|)|=7", ["Ana =7"], 1),
        ("Bo:rolling d4|(|1|Ana:rolling d4|(|2|)|=2", ["Ana d4:2 =2"], 1),
        ("Bo:rolling d4|(|1|)|=1|Ana:|17|Range: 30 ft|rolling d4|(|2|)|=2", ["Bo d4:1 =1", "Ana d4:2 =2"], 1),
    ],
)
def test_pasted_rolls(tmp_path, text, rolls, unreadable):
    result, campaign = imported(pasted(tmp_path, text))
    assert (shown(campaign), result.unreadable) == (rolls, unreadable)


def test_pasted_whispers_and_rolls_to_the_game_master_are_secret(tmp_path):
    text = (
        "Ana:(To GM)rolling d4|(|1|)|=1|rolling d4|(|2|)|=2|Bo:|(To GM)|rolling d4|(|3|)|=3"
        "|(To Ana):the butler|Motive:|greed|Bo:good evening"
    )
    campaign = imported(pasted(tmp_path, text))[1]
    assert [one.secret for one in rolls_in(campaign)] == [True, False, True]
    words = ("butler", "greed", "good evening")
    seen = {player: [one for one in words if one in seen_by(campaign, player)] for player in ("Ana", "Bo")}
    assert seen == {"Ana": [*words], "Bo": ["good evening"]}


def test_a_paste_keeps_its_times(tmp_path):
    text = (
        "Chat Log|March 01, 2024 7:30PM|Ana:rolling d4|(|1|)|=1|March 08, 2024 7:30PMBo:rolling d4|(|1|)|=1"
    )
    result, campaign = imported(pasted(tmp_path, text))
    assert result.added.scenes == ["roll20-2024-03-01", "roll20-2024-03-08"]
    assert shown(campaign) == ["Ana d4:1 =1", "Bo d4:1 =1"]


def test_a_longer_paste_adds_only_its_end_and_another_adds_all(tmp_path):
    one, two = (f"Ana:rolling d4|(|{face}|)|={face}|" for face in (1, 2))
    campaign = imported(pasted(tmp_path, one))[1]
    assert import_log(pasted(tmp_path, one + one), campaign).added.rolls == 1
    assert import_log(pasted(tmp_path, two + one), campaign).added.rolls == 2


def test_tabs_that_begin_alike_all_count_and_a_new_tab_adds_only_itself(tmp_path):
    tab = [HEADER, ("Ana", "d20", 7.0)]
    result, campaign = imported(book(tmp_path, one=tab, two=tab))
    assert result.added.rolls == 2
    assert import_log(book(tmp_path, renamed=tab, two=tab, three=tab), campaign).added.rolls == 1


def test_a_fault_names_its_tab_and_row(tmp_path):
    rows = [HEADER, (), ("Ana\nLee", "d6", 2, "a note beside the table"), ("Bo", "d6", 7)]
    result, campaign = imported(book(tmp_path, Night=rows))
    assert (shown(campaign), [one.place for one in result.skipped]) == (
        ["Ana Lee d6:2 =2"],
        ["tab “Night”, row 4"],
    )


def test_date_and_time_cells_are_read(tmp_path):
    rows = [("Date", "Time", *HEADER), (date(2024, 3, 1), time(19, 30), "Ana", "d6", 2)]
    assert [step.at for step in imported(book(tmp_path, Night=rows))[1].scene().steps()][-1] == EVENING


def test_one_tab_settles_the_die_and_the_order_of_dates_for_another(tmp_path):
    header = ("Date", "Character", "Natural")
    path = book(tmp_path, a=[header, ("01/02/2024", "Ana", 5)], b=[header, ("31/03/2024", "Ana", "Nat20")])
    added = imported(path)[0].added
    assert (added.faces, added.scenes[0]) == ({20: {5: 1, 20: 1}}, "roll-sheet-2024-02-01")


def test_tallies_and_other_numbers_beside_the_rolls_are_left_out_and_named(tmp_path):
    tally = [("Face", "Count"), (1, 0), (2, 1), (3, 0), (4, 0)]
    breaks = [("Session", "Hours"), ("S1", 3), ("S2", 2)]
    totals, rolls = [("Character", "Total"), ("Ana", 3)], [HEADER, ("Ana", "", 2)]
    result, _ = imported(book(tmp_path, Breaks=breaks, Sums=tally, Totals=totals, Night=rolls), die="d4")
    assert result.added.faces == {4: {2: 1}}
    assert ["“Breaks”" in result.notes[0], "“Sums”, “Totals”" in result.notes[1]] == [True, True]


def test_a_tab_that_names_no_die_is_reported_and_the_rest_come_in(tmp_path):
    result, _ = imported(book(tmp_path, a=[("Character", "Faces"), ("Ana", 2)], b=[HEADER, ("Bo", "d6", 3)]))
    assert (result.added.rolls, [one.place for one in result.skipped]) == (1, ["tab “a”"])


def test_a_named_column_need_be_in_only_one_tab(tmp_path):
    path = book(tmp_path, a=[HEADER, ("Ana", "d6", 2)], b=[("Character", "Dice", "Luck"), ("Bo", "d6", 3)])
    assert imported(path, columns={"Luck": "faces"})[0].added.rolls == 2
    with pytest.raises(ImportFailed, match="no column “Fate”"):
        imported(path, columns={"Fate": "faces"})


def test_a_hidden_tab_and_all_the_rows_of_a_merged_mark_are_secret(tmp_path):
    def change(made):
        made["a"].merge_cells("D2:D3")
        made["b"].sheet_state = "hidden"

    rows = [(*HEADER, "Secret"), ("Ana", "d6", 1, "yes"), ("Ana", "d6", 2), ("Ana", "d6", 3)]
    campaign = imported(book(tmp_path, change, a=rows, b=[HEADER, ("Bo", "d6", 4)]))[1]
    assert [one.secret for one in rolls_in(campaign)] == [True, True, False, True]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda xml: xml + b" " * 2**20, "more than 1 MB"),
        (lambda xml: xml.replace(b'<row r="2"', b'<row r="999999999"'), "more than 1 MB"),
        (lambda xml: xml[:-60], "is damaged"),
        (lambda xml: xml.replace(b"<v>2</v>", b"<v>two</v>"), "is damaged"),
    ],
)
def test_a_huge_or_damaged_workbook_is_refused(tmp_path, monkeypatch, change, words):
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 2**20)
    with pytest.raises(ImportFailed, match=words):
        imported(rewritten(book(tmp_path, a=[HEADER, ("Ana", "d6", 2)]), change))
