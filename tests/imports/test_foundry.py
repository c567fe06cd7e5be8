import json

import pytest
from imports.writers import (
    EVENING,
    MINUTE,
    d20,
    die,
    imported,
    leveldb,
    message,
    nedb,
    pool,
    roll,
    rolls_in,
)

from scenelog.events import Uncounted
from scenelog.projections import report
from support import story


@pytest.fixture
def chat(tmp_path):
    return lambda *documents, **options: imported(nedb(tmp_path / "chat.db", *documents), **options)


OLDEST = {"dice": [{"class": "Die", "faces": 20, "rolls": [{"roll": 9, "discarded": True}, {"roll": 14}]}]}
REROLLED = die(6) | {"results": [{"result": 1, "active": False, "rerolled": True}, {"result": 5}]}
RAISED = die(6) | {"results": [{"result": 1, "active": True, "rerolled": True, "count": 3}]}
GROUPED = {"class": "Grouping", "term": {"class": "ArithmeticExpression", "operands": [die(6, 2, 3), 4]}}

SHAPES = {
    "v0.6": (OLDEST, (20, 20), (9, 14), (0,)),
    "v0.7, with bare terms": (roll(die(6, 4, 1), "+", 7), (6, 6), (4, 1), ()),
    "parentheses up to v11": (roll({"class": "NumericTerm"}, dice=[die(6, 4, 3)]), (6, 6), (4, 3), ()),
    "parentheses from v12": (
        roll({"class": "ParentheticalTerm", "term": "1d20", "roll": d20(8)}),
        (20,),
        (8,),
        (),
    ),
    "a function": (roll({"class": "FunctionTerm", "rolls": [d20(8), d20(2)]}), (20, 20), (8, 2), ()),
    "a rolled number of dice": (roll(die(6, 5) | {"_number": roll(die(4, 1))}), (4, 6), (1, 5), ()),
    "a pool": (roll(pool(roll(die(6, 1, 2)), d20(17), kept=[1])), (6, 6, 20), (1, 2, 17), (0, 1)),
    "a pool in a pool": (roll(pool(roll(pool(d20(3), d20(4), kept=[1])), kept=[0])), (20, 20), (3, 4), (0,)),
    "a reroll": (roll(REROLLED), (6, 6), (1, 5), (0,)),
    "a minimum": (roll(RAISED), (6,), (1,), ()),
    "a system's own die": (roll(die(20, 11, kind="D20Die")), (20,), (11,), ()),
    "a system's own terms": (roll(GROUPED), (6, 6), (2, 3), ()),
    "a huge die": (roll(die(2**31 - 1, 126008498)), (2**31 - 1,), (126008498,), ()),
}


@pytest.mark.parametrize(("serialised", "dice", "faces", "dropped"), SHAPES.values(), ids=SHAPES)
def test_every_face_is_found_once(chat, serialised, dice, faces, dropped):
    result, campaign = chat(message("a", rolls=None, roll=json.dumps(serialised)))
    [event] = rolls_in(campaign)
    assert (event.dice, event.faces, event.dropped, event.origin) == (dice, faces, dropped, "imported")
    assert (result.added.rolls, result.unreadable) == (1, 0)


def test_rolls_with_no_numbered_die_come_across_and_are_not_counted(chat):
    fate, coin = roll(die(3, -1, 1, kind="FateDie")), roll(die(2, 1, kind="Coin"))
    result, campaign = chat(message("a", fate, coin, roll(die(10), formula="0d10")))
    assert (result.added.rolls, result.added.faces) == (0, {})
    assert [event.uncounted for event in rolls_in(campaign)] == [
        (Uncounted("dF", "-1", True), Uncounted("dF", "1", True)),
        (Uncounted("coin", "1", True),),
        (),
    ]


@pytest.mark.parametrize("total", [7, -2, 21.14, -0.5, 1e-7, 1e30, None])
def test_any_total_comes_across_and_no_float_is_stored(chat, total):
    _, campaign = chat(message("a", roll(die(20, 7), total=total)))
    assert report(campaign.scene().state)["rolls"][0]["total"] == total
    for line in campaign.scene().export():
        json.loads(line, parse_float=pytest.fail)


def test_only_the_last_version_of_a_live_message_counts_in_time_order(chat):
    _, campaign = chat(
        message("late", d20(1), at=EVENING + MINUTE),
        message("gone", d20(2)),
        message("early", d20(3)),
        {"$$deleted": True, "_id": "gone"},
        {"$$indexCreated": {"fieldName": "_id"}},
        message("late", d20(1), d20(4), at=EVENING + MINUTE),
    )
    assert [event.faces for event in rolls_in(campaign)] == [(3,), (1,), (4,)]
    assert [step.at for step in campaign.scene().steps()] == [EVENING, EVENING, EVENING + MINUTE]


def test_the_story_has_the_words_without_markup_or_the_game_masters_parts(chat):
    card = (
        '<h3>Fire &amp; ice</h3><p>Burns.</p><section class="secret"><p class="secret">Cursed</p></section>'
    )
    advantage = roll(die(20, 9, 14, dropped=[0]), formula="2d20kh", total=14)
    _, campaign = chat(message("a", content=card), message("b", advantage, flavor="Stealth", content="14"))
    assert story(campaign.scene().seen_by("ana")) == [
        "Foundry, 2024-03-01  imported",
        "Íris joins, played by ana.",
        "Íris: Fire & ice Burns.",
        "Íris: Stealth",
        "Íris rolls: 2d20kh [(9) 14] = 14  imported",
    ]


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<p>One</p><p>two&nbsp;&lt;3</p>", "One two <3"),
        ('<a title="a > b">Link</a> 1 < 2', "Link 1 < 2"),
        ("<!-- a note --><STYLE>p {}</STYLE>Hi", "Hi"),
        ('DC <span data-visibility="gm">15</span>', "DC"),
    ],
)
def test_markup_is_read_as_a_browser_reads_it(chat, html, words):
    assert story(chat(message("a", content=html))[1].scene().seen_by("ana"))[-1] == f"Íris: {words}"


def test_what_cannot_be_read_is_reported_with_its_line_and_the_rest_is_kept(chat):
    result, campaign = chat(
        '{"_id": "cut", "timest',
        message("a", d20(1), rolls=["{", json.dumps(d20(5))]),
        message("b", d20(6), timestamp=None),
        message("c", roll(die(20, 25, 7))),
        "[" * 100_000,
        message("mended", rolls=["{"]),
        message("mended", d20(8)),
    )
    assert sorted(entry.place for entry in result.skipped) == [f"line {number}" for number in range(1, 6)]
    assert "a d20 cannot show “25”" in dict(result.skipped)["line 4"]
    assert [event.faces for event in rolls_in(campaign)] == [(5,), (7,), (8,)]


@pytest.mark.parametrize("version", [10, 11])
def test_a_world_folder_gives_the_players_their_names(tmp_path, version):
    data, users = tmp_path / "data", [{"_id": "u1", "name": "Ana"}, {"_id": "u2", "name": "Bo"}]
    whisper = message("a", d20(1), user="u1", whisper=["u2", "u3"])
    if version == 10:
        data.mkdir()
        nedb(data / "users.db", *users, {"$$deleted": True, "_id": "u9"})
        nedb(data / "messages.db", whisper)
    else:
        leveldb(data / "users", *users, "u9", table="users")
        leveldb(data / "messages", whisper)
    _, campaign = imported(tmp_path, players={"u3": "Cy", "Bo": "Bruno"})
    assert campaign.scene().players == ["Ana", "Bruno", "Cy"]
    assert campaign.scene().seen_by("cy").state.rolls[0].faces == [1]
