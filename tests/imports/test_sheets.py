import csv
import io

import pytest
from imports.writers import EVENING, d20, imported, message, nedb, rolls_in

from scenelog.app.importers import ImportFailed, import_log
from scenelog.app.spreadsheets import rolls_csv
from scenelog.scenes import Campaign
from scenelog.scenes.fairness import fairness
from support import start

CLEAN = "date,who,dice,faces,total\n2024-03-01 19:30,Íris,2d6+3,4 6,13\n2024-03-15 19:30,Orin,d20,3,3.5\n"

AS_SAVED = {
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and a decimal comma": CLEAN.replace(",", ";").replace("3.5", "3,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "a title and empty rows": "Our rolls, 2024\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "other letter case": CLEAN.replace("date,who,dice,faces", " DATE ,Character,Die Type,Faces:").replace(
        "d20", "D20"
    ),
    "day first": CLEAN.replace("2024-03-01", "01/03/2024").replace("2024-03-15", "15/03/2024"),
    "month first": CLEAN.replace("2024-03-01 19:30", "3/1/24 7:30 PM").replace("2024-03-15", "3/15/24"),
    "month names": CLEAN.replace("2024-03-01", "1 March 2024").replace("2024-03-15", "Mar 15 2024"),
    "a time zone": CLEAN.replace(" 19:30", "T20:30:00+01:00"),
    "GMT and an offset": CLEAN.replace(" 19:30", " 21:30 GMT+2"),
    "JavaScript's dates": CLEAN.replace(" 19:30", " 14:30:00 GMT-0500 (Eastern Standard Time)"),
    "UTC by name": CLEAN.replace(" 19:30", " 19:30 UTC"),
    "serial dates": CLEAN.replace("2024-03-01 19:30", "45352.8125").replace("2024-03-15 19:30", "45366.8125"),
    "a column for the time": CLEAN.replace("date", "date,time").replace(" 19:30", ",19:30"),
    "a repeated header": CLEAN + CLEAN.splitlines()[0],
}


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (tmp_path / "rolls.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "rolls.csv"

    return write


@pytest.mark.parametrize("text", [CLEAN, *AS_SAVED.values()], ids=["clean", *AS_SAVED])
def test_a_sheet_as_people_save_it_gives_the_clean_result(sheet, text):
    result, campaign = imported(sheet(text))
    assert [(one.who, one.dice, one.faces, one.total, one.decimal) for one in rolls_in(campaign)] == [
        ("Íris", (6, 6), (4, 6), 13, None),
        ("Orin", (20,), (3,), None, "3.5"),
    ]
    assert [scene.state.started.at for scene in campaign.scenes()] == [EVENING, EVENING + 14 * 86_400_000]
    assert (result.unreadable, import_log(sheet(CLEAN), campaign).added.steps) == (0, 0)


@pytest.mark.parametrize(
    ("text", "faces", "dropped", "total"),
    [
        ("sides,result\n20,17", (17,), (), 17),
        ("die,roll,modifier\nd20,17,+5", (17,), (), 22),
        ("roll,total\n1d20+5,22", (17,), (), 22),
        ("roll,result\n2d6,7", (), (), 7),
        ('dice,faces\n4d6kh3,"[2, 5, 5, 6]"', (2, 5, 5, 6), (0,), 16),
        ("dice,faces,total\n2d20,(18) 4,n/a", (18, 4), (0,), None),
        ("dice,faces\n1d6!,6+2", (6, 2), (), None),
        ("dice,face\nd2147483647,126008498.0", (126008498,), (), None),
    ],
)
def test_a_row_gives_what_follows_from_its_cells(sheet, text, faces, dropped, total):
    [event] = rolls_in(imported(sheet(text))[1])
    assert (event.faces, event.dropped, event.total) == (faces, dropped, total)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,dice,face\n01/02/2024,d6,1", "line 2: “01/02/2024” could have the day or the month first"),
        (
            "date,dice,face\n13/02/2024,d6,1\n02/13/2024,d6,1",
            "line 2 has the day first, and line 3 the month",
        ),
        ("dice,face,total\nd6,1,1.234", "line 2: “1.234” could be a fraction or over a thousand"),
        ("dice,Result\n1d20+5,17", "line 2: “17” could be the face or the total of 1d20+5"),
        ("face,dice,Face\n1,d6,2", "line 1: two columns are headed “face”"),
        ('dice,face,note\nd6,1,"never closed\nd6,2,x', "line 2 is not CSV"),
        ("date,dice,face\n2024-03-01 19:30 IST,d6,1", "line 2: “IST” could be several time zones"),
        ("who,luck\nAna,bad", "lacks a header"),
        ("dice,face\n", "holds no messages or rolls"),
        ("dice,face\nd6,7", "no entry makes sense. The first, line 2: a d6 cannot show 7"),
        ("who,dice,face\nÍris,d6,1".encode("cp1252"), "save it as CSV UTF-8"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(sheet, text, words):
    with pytest.raises(ImportFailed) as failure:
        imported(sheet(text))
    assert "rolls.csv: " in str(failure.value) and words in str(failure.value)


def test_the_date_order_can_be_given(sheet):
    path = sheet("date,dice,face\n01/02/2024,d6,1")
    assert imported(path, date_order="dmy")[0].added.scenes == ["roll-sheet-2024-02-01"]
    assert imported(path, date_order="mdy")[0].added.scenes == ["roll-sheet-2024-01-02"]


def test_a_night_whose_date_is_written_once_goes_on_past_midnight(sheet):
    rows = "2024-03-01,23:50,d6,1\n,23:40,d6,2\n,00:10,d6,3\n,00:20,d6,4"
    [scene] = imported(sheet(f"date,time,dice,face\n{rows}"))[1].scenes()
    assert [roll.faces for roll in scene.state.rolls] == [[2], [1], [3], [4]]


@pytest.mark.parametrize(
    ("cells", "readers"), [("no,no", ["Ana", "Bo"]), ("yes,no", ["Ana"]), ("no,yes", []), ("yes,yes", [])]
)
def test_the_strictest_column_says_who_sees_a_roll(sheet, cells, readers):
    [scene] = imported(sheet(f"who,dice,face,whisper,blind\nAna,d6,1,{cells}\nBo,d6,2,,"))[1].scenes()
    assert [who for who in ("Ana", "Bo") if scene.seen_by(who).state.rolls[0].total] == readers


def test_bad_rows_are_reported_with_their_lines(sheet):
    rows = ['"Two\nlines",6,1', "Ana,6,x", "Ana,999999999d6,1", "Ana,coin,1", "Ana,6,1,2", "Total,12,3"]
    result, _ = imported(sheet("\n".join(["who,dice,face", *rows])))
    assert (result.added.rolls, [place for place, _ in result.skipped]) == (
        1,
        [f"line {n}" for n in range(4, 9)],
    )


def test_equal_rows_are_separate_rolls_and_a_longer_sheet_adds_only_its_new_ones(sheet):
    campaign = Campaign()
    sheets = ["Ana,d6,1\nAna,d6,1", "Ana,d6,1\nAna,d6,1\nAna,d6,1", "Bo,d6,2\nAna,d6,1"]
    added = [import_log(sheet(f"who,dice,face\n{rows}"), campaign).added.rolls for rows in sheets]
    assert (added, len(campaign.scenes())) == ([2, 1, 2], 2)


def test_the_id_of_a_secret_row_does_not_depend_on_the_secret(sheet):
    rows = ("2024-03-01,Ana,d20,17,yes,the key", "2024-03-01,Ana,d6,2,yes,the door")
    events = [rolls_in(imported(sheet(f"date,who,dice,face,secret,note\n{row}"))[1])[0] for row in rows]
    assert events[0].message == events[1].message and events[0].secret


def table(*recordings):
    return list(csv.DictReader(io.StringIO("".join(rolls_csv(recordings)).removeprefix("\ufeff"))))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "a;=1", "'=1", '"=1'])
def test_text_cannot_become_a_formula_and_comes_back_as_it_was(tmp_path, sheet, text):
    _, campaign = imported(
        nedb(tmp_path / "chat.db", message("a", d20(1), alias=text, user=text, flavor=text))
    )
    [row] = table(campaign.scene())
    assert {row["who"], row["player"], row["text"]} == {
        text.replace(";", ";'") if ";" in text else f"'{text}"
    }
    assert rolls_in(imported(sheet("".join(rolls_csv(campaign.scenes()))))[1]) == rolls_in(campaign)


def test_fate_dice_stay_text_in_a_sheet_and_import_again(sheet):
    campaign = Campaign()
    scene = start("d20", "roll dice=2dF+d6! faces=-1,0,6,2", campaign=campaign)
    assert [(row["dice"], row["faces"]) for row in table(scene)] == [("2dF 2d6", "'-1 0 6 2")]
    event = imported(sheet("".join(rolls_csv(campaign.scenes()))))[1].scene().state.rolls[0].event
    assert (event.faces, [one.shows for one in event.uncounted], event.total) == ((6, 2), ["-1", "0"], 7)


def test_a_played_scenes_sheet_has_every_face_and_imports_again(sheet):
    campaign = Campaign()
    scene = start(
        "d20",
        "test who=Ada nd=10 attribute=Might advantage=true hold=true faces=4,9",
        "reroll who=Ada reason=cocked faces=14,2",
        "settle who=Ada",
        "roll who=Ben dice=1d8+1d4 faces=8,3 secret=true",
        "void reason=oops",
        "open id=race kind=opposed who=Ada,Ben attribute=Might",
        "finish challenge=race",
        campaign=campaign,
        seed=1,
    )
    assert [(row["dice"], row["faces"], row["voided"]) for row in table(scene)[:2]] == [
        ("4d20", "(4) (9) 14 (2)", ""),
        ("1d8 1d4", "8 3", "yes"),
    ]
    assert "8 3" not in [row["faces"] for row in table(scene.seen_by("ana"))]
    path = sheet("".join(rolls_csv([scene])))
    assert fairness(imported(path)[1].scenes()) == fairness([scene])
    assert import_log(path, campaign).added.steps == 0


def test_a_blind_roll_stays_blind_through_a_sheet(tmp_path, sheet):
    _, campaign = imported(nedb(tmp_path / "chat.db", message("a", d20(1), blind=True, whisper=["gm"])))
    _, again = imported(sheet("".join(rolls_csv(campaign.scenes()))))
    assert again.scene().seen_by("ana").state.rolls[0].faces is None
