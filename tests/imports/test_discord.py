"""Discord channels, exported as JSON or pasted as text, with the rolls of three bots."""

import json
from collections import Counter

import pytest
from imports.writers import SAMPLES, imported, rolls_in

from scenelog.app.importers import ImportFailed, import_log

DISCORD = SAMPLES / "discord"
EXPECTED = json.loads((DISCORD / "expected.json").read_text(encoding="utf-8"))

ANA = {"id": "1", "name": "ana", "nickname": "Ana"}
BRUNO = {"id": "2", "name": "bruno", "nickname": "Bruno"}
AVRAE = {"id": "261302296103747584", "name": "Avrae", "isBot": True}
MAIDEN = {"id": "572301609305112596", "name": "Dice Maiden", "isBot": True}
ROLLEM = {"id": "240732567744151553", "name": "rollem", "isBot": True}

HEADER = "Avrae\nAPP\n — 3/18/2025 8:12 PM\n"
CHECK = "Kettle makes a History check!\n1d20 (6) + 4 = 10\n"
ROLL = "@Ana  :game_die:\n**Result**: 1d20 (15) + 2\n**Total**: 17"


def said(author, content="", **more):
    return {"author": author, "content": content, **more}


@pytest.fixture
def export(tmp_path):
    def write(*messages, kind="GuildTextChat"):
        entries = [
            {"id": str(n), "timestamp": "2025-03-18T20:10:00.123+01:00", **one}
            for n, one in enumerate(messages)
        ]
        path = tmp_path / "channel.json"
        path.write_text(
            json.dumps({"guild": {}, "channel": {"type": kind}, "messages": entries}), encoding="utf-8"
        )
        return path

    return write


@pytest.fixture
def paste(tmp_path):
    def write(text):
        (path := tmp_path / "pasted.txt").write_text(text, encoding="utf-8")
        return path

    return write


def shown(campaign):
    """Each roll as `who: d20:3 (d20:1) = total`, with dropped dice in brackets."""

    def show(roll):
        faces = [f"d{sides}:{face}" for sides, face in zip(roll.dice, roll.faces, strict=True)]
        faces = [f"({one})" if at in roll.dropped else one for at, one in enumerate(faces)]
        return " ".join([f"{roll.who}:", *faces, *(one.die for one in roll.uncounted), f"= {roll.total}"])

    return [show(roll) for roll in rolls_in(campaign)]


def read(path, **options):
    result, campaign = imported(path, **options)
    assert result.skipped == []
    return shown(campaign)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_its_known_dice_once(name):
    result, campaign = imported(DISCORD / name)
    faces = {
        str(sides): {str(face): n for face, n in one.items()} for sides, one in result.added.faces.items()
    }
    assert faces == EXPECTED[name]["histogram"]
    assert Counter(roll.who for roll in rolls_in(campaign)) == EXPECTED[name]["rolls_by"]
    assert (result.added.rolls, result.added.secret_rolls, result.unreadable) == (
        EXPECTED[name]["rolls"],
        0,
        0,
    )
    assert import_log(DISCORD / name, campaign).added.steps == 0


@pytest.mark.parametrize(
    ("content", "rolls"),
    [
        ("<@1>  🎲\n**1d20 (20) = 20**: 1d20 (3)\n**Total**: 3", ["Ana: d20:3 = 3"]),
        ("@Ana  :game_die:\n**Result:** 2d20kh1 (~~**1**~~, 9)\n**Total:** 9", ["Ana: (d20:1) d20:9 = 9"]),
        ("@Ana\nRolling 2 iterations...\n1d6 (2) = `2`\n1d6 (2) = `2`\n4 total.", ["Ana: d6:2 = 2"] * 2),
        ("@Ana\n2d6ro1kh1 (~~**1**, 2~~, 5) = `5`", ["Ana: (d6:1) (d6:2) d6:5 = 5"]),
        ("@Ana\n(~~1d6 (2)~~, 1d8 (7))kh1 = `7`", ["Ana: (d6:2) d8:7 = 7"]),
        ("@Ana\n1d6e6 (**6!**, 2) + 1d% (0) = `8`", ["Ana: d6:6 d6:2 d% = 8"]),
        ("@Ana\nI swing (1d20 (4) = `4`) for (1d6 (3) = `3`)", ["Ana: d20:4 = 4", "Ana: d6:3 = 3"]),
        ("GO1 was added to combat with initiative 1d20 (5) + 2 = `7`.", ["GO1: d20:5 = 7"]),
    ],
)
def test_avraes_plain_replies(export, content, rolls):
    assert read(export(said(AVRAE, content, mentions=[ANA]))) == rolls


@pytest.mark.parametrize(
    ("title", "who"),
    [
        ("Wyla of the Fens hurls a Pan!", "Wyla of the Fens"),
        ("Wild Magic", "Ana"),
        ("ox makes a Save!", "ox"),
    ],
)
def test_a_cards_roller_is_in_its_title_or_else_its_author(export, title, who):
    card = {
        "title": title,
        "author": {"name": "Ana"},
        "fields": [{"name": "Check 1", "value": "1d4 (2) = `2`"}],
    }
    assert read(export(said(AVRAE, embeds=[card]))) == [f"{who}: d4:2 = 2"]


@pytest.mark.parametrize(
    ("content", "rolls"),
    [
        (
            "🎲 **Ana** Request: `4d6 d1` Roll: `[5, 4, 2, 2]` ~~[2]~~ = **11**",
            ["d6:5 d6:4 d6:2 (d6:2) = 11"],
        ),
        (
            "🎲 **Ana** Request: `d4 + 2d6 k1` Roll: `[2]` + `[5, 2]` ~~[2]~~ = **7**",
            ["d4:2 d6:5 (d6:2) = 7"],
        ),
        ("🎲 **Ana** Request: `+d20` **hit**: Roll: `[9, 3]` ~~[3]~~ = **9**", ["d20:9 (d20:3) = 9"]),
        (
            "🎲 **Ana** Request: `d6` Roll: `[1]` = **1**\nRequest: `d8` Roll: `[7]` = **7**",
            ["d6:1 = 1", "d8:7 = 7"],
        ),
        (
            "🎲 **Ana** Request: `2cod` Roll: `[9, 3]` = **1** successes Reason: `Roll: [10]`",
            ["d10:9 d10:3 = 1"],
        ),
        ("🎲 **Ana** Request: `2df` Roll: `[+,  ]` = **1**", ["dF dF = 1"]),
        ("🎲 **Ana** Request: `s 4d6` = **14**", ["= 14"]),
        ("🎲 **Ana** used `4x6` - ❌ **Error**: no", []),
        ("Ana Roll: `[6, 2], [3][4]` Result: `15` Request: `[2d6 e6 + 1d4]`", ["d6:6 d6:2 d6:3 d4:4 = 15"]),
        ("Ana Request: `[2d20 kl1]` Roll: `[12, 3]` Result: `3`", ["(d20:12) d20:3 = 3"]),
        (
            "Ana Request: `[2 1d4]` Rolls:\n`[1]` Result: `1`\n`[3]` Result: `3`\nResults Total: `4`",
            ["d4:1 = 1", "d4:3 = 3"],
        ),
    ],
)
def test_dice_maidens_replies(export, content, rolls):
    assert read(export(said(MAIDEN, content))) == [f"Ana: {roll}" for roll in rolls]


def test_the_oldest_dice_maiden_takes_its_die_from_the_rollers_command_once(export):
    reply = said(MAIDEN, "Ana Roll: [2, 1] Result: 3")
    result, campaign = imported(export(said(ANA, "!roll 2d8"), said(BRUNO, "!roll 2d4"), reply, reply))
    assert shown(campaign) == ["Ana: d8:2 d8:1 = 3", "Ana: ? ? = 3"]
    assert result.unreadable == 1


@pytest.mark.parametrize(
    ("content", "rolls"),
    [
        ("@Ana, 9 ⟵ [**6**, 3]2d6", ["d6:6 d6:3 = 9"]),
        ("'` 20 ` ⟵ [20] 1d20', `\u00a03\u00a0` ⟵ [3] 1d20", ["d20:3 = 3"]),
        ("**Success!** ⟵ 15 > 10 ⟵ [15] 1d20 > 10", ["d20:15 = None"]),
        ("` 9 ` ⟵ [5, 4] ⟵ [4, 3] 2d6 ++ 1", ["d6:4 d6:3 = 9"]),
        ("` 5 ` ⟵ [5, ~~**1**~~] 2d6dl1 + [+, -] 2dF", ["d6:5 (d6:1) dF dF = 5"]),
        ("` 4 ` ⟵ 2 + 2", []),
    ],
)
def test_rollems_replies(export, content, rolls):
    reply = said(ROLLEM, content, reference={"messageId": "0"})
    assert read(export(said(ANA, "roll"), said(BRUNO, "wait"), reply)) == [f"Ana: {roll}" for roll in rolls]


@pytest.mark.parametrize(
    ("author", "rolls", "reported"),
    [
        ({"id": "9", "name": "Avrae", "isBot": False}, 0, 0),
        ({"id": "9", "name": "Avrae", "isBot": True, "discriminator": "0000"}, 0, 1),
        ({"id": "9", "name": "Tumbler", "isBot": True, "discriminator": "1234"}, 0, 1),
        ({"id": "9", "name": "Avrae Nightly", "isBot": True, "discriminator": "1234"}, 1, 0),
    ],
)
def test_only_a_known_bots_dice_count(export, author, rolls, reported):
    result, _ = imported(export(said(author, ROLL)))
    assert (result.added.rolls, result.unreadable) == (rolls, reported)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (said(AVRAE, "@Ana  :game_die:\n**Result**: 900d6 (1, 2, 3...\n**Total**: 3150"), "only its total"),
        (said(AVRAE, "@Ana\n1d6 (2) = `2`\n[99 results omitted for output size.]"), "left 99 rolls out"),
        (said(AVRAE, "1d6 (7) = `7`"), "a d6 cannot show"),
        (said(AVRAE, "1d6 (2) + 3"), "no total"),
        (said(AVRAE, "1d6 (" * 1000), "longer than"),
        (said(MAIDEN, "🎲 **Ana** Request: `sw8` Roll: `[7]` + `[2]` = **7**"), "fit no one die"),
        (said(MAIDEN, "🎲 **Ana** Request: `20 99d6`\n20 sets, Total: **6930**"), "cannot be read"),
        (said(ROLLEM, "` 3 ` ⟵ [3] 1dX"), "cannot be read"),
        (said(ANA, timestamp="soon"), "not a date"),
        (said(None), "`author`"),
    ],
)
def test_what_cannot_be_read_is_reported_and_the_rest_comes_in(export, message, cause):
    result, campaign = imported(export(message, said(AVRAE, ROLL)))
    assert [cause in one.cause for one in result.skipped] == [True]
    assert shown(campaign)[-1] == "Ana: d20:15 = 17"


def test_an_export_that_was_cut_short_keeps_its_whole_messages(export):
    path = export(said(AVRAE, ROLL), said(AVRAE, ROLL))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes()[:-20])
    result, _ = imported(path)
    assert (result.added.rolls, [one.place for one in result.skipped]) == (1, ["message number 2"])


def test_a_direct_chat_and_a_private_roll_are_secret(export):
    result, campaign = imported(export(said(AVRAE, ROLL, mentions=[ANA]), kind="DirectTextChat"))
    private = said(
        MAIDEN, "🎲 **Private Roll** `d8` Roll: `[7]` = **7**", id="7", interaction={"user": BRUNO}
    )
    assert (result.added.secret_rolls, import_log(export(private), campaign).added.secret_rolls) == (1, 1)
    [direct] = campaign.scenes()[0].seen_by("Ana").state.rolls
    assert direct.event.faces == (15,)


def test_two_people_with_one_nickname_stay_two_players_and_either_can_be_renamed(export):
    path = export(said(ANA, "hi"), said({**BRUNO, "nickname": "Ana"}, "hi"))
    assert list(imported(path)[0].players) == ["Ana", "Ana (bruno)"]
    assert list(imported(path, players={"2": "Bea"})[0].players) == ["Ana", "Bea"]


@pytest.mark.parametrize(
    "text",
    [
        'AuthorID,Author,Date,Content,Attachments,Reactions\n"1","ana","2025-03-18","hi","",""\n',
        f"{'=' * 62}\nGuild: Table\nChannel: dice\n{'=' * 62}\n",
        '<!DOCTYPE html><html><div class="chatlog__message">hi</div></html>',
    ],
)
def test_the_exporters_other_formats_are_told_to_export_json(paste, text):
    with pytest.raises(ImportFailed, match="again as JSON"):
        imported(paste(text))


@pytest.mark.parametrize(
    "header",
    [
        "Avrae\nBOT\n — 03/18/2025\n",
        "AvraeAPP — 18/03/2025 20:12\n",
        "Avrae APP - 2025-03-18 20:12\n",
        "Avrae\r\nAPP\r\n\u00a0—\u00a03/18/25, 8:12\u202fPM\r\n",
        "AvraeBOT18.03.2025\n",
    ],
)
def test_a_pasted_header_has_many_forms(paste, header):
    result, campaign = imported(paste(f"Ana\nRole icon, Bard\n — 2025-03-18 00:00\n{CHECK}{header}{CHECK}"))
    assert (shown(campaign), result.added.scenes[-1][:18]) == (["Kettle: d20:6 = 10"], "discord-2025-03-18")
    assert result.players == {"Ana": ["Ana"], "unknown": ["Kettle"]}


@pytest.mark.parametrize(
    ("roll", "dice"),
    [
        ("2d20kl1 (9, 9)", "d20:9 (d20:9)"),
        ("2d20ro1kh1 (1, 12, 7)", "(d20:1) d20:12 (d20:7)"),
        ("2d20kh1ro1 (1, 12, 1)", "(d20:1) d20:12 (d20:1)"),
        ("2d6ro<3 (2, 1, 4)", "(d6:2) d6:1 d6:4"),
        ("1d6rr<3 (2, 1, 4)", "(d6:2) (d6:1) d6:4"),
        ("3d6mi3pl1 (2 -> 3, 1 -> 3, 6)", "(d6:2) d6:1 d6:6"),
    ],
)
def test_pasted_text_has_its_dropped_dice_worked_out(paste, roll, dice):
    assert read(paste(f"{HEADER}Kettle makes a Save!\n{roll} = 5")) == [f"Kettle: {dice} = 5"]


def test_pasted_cards_are_told_apart_without_their_pictures(paste):
    attack = (
        "Ox swings a Club!\nWyla B.\nAttack 1\nTo Hit: 1d20 (2) = 2\nThe blow misses!\nCON Save: 1d20 (8) = 8"
    )
    assert read(paste(HEADER + CHECK + attack)) == [
        "Kettle: d20:6 = 10",
        "Ox: d20:2 = 2",
        "Wyla B.: d20:8 = 8",
    ]


def test_a_pasted_person_called_avrae_is_reported_and_not_counted(paste):
    result, _ = imported(paste(f"Avrae — 3/18/2025 8:10 PM\n{CHECK}"))
    assert (result.added.rolls, result.unreadable) == (0, 1)


def test_a_paste_that_begins_below_its_header_counts_only_what_has_a_title(paste):
    result, campaign = imported(paste(f"1d20 (20) = 20\n{CHECK}Ana — 3/18/2025 8:20 PM\nOh."))
    assert result.added.scenes == ["discord-2025-03-18"]
    assert (shown(campaign), result.unreadable, len(result.notes)) == (["Kettle: d20:6 = 10"], 1, 1)


def test_rolls_pasted_today_are_known_when_pasted_again_with_their_date(paste):
    result, campaign = imported(paste(f"AvraeBOTToday at 8:12 PM\n{CHECK}"))
    assert "no date" in result.notes[0]
    assert import_log(paste(HEADER + CHECK + CHECK), campaign).added.rolls == 1


def test_an_equal_roll_at_the_same_hour_of_another_undated_night_is_new(paste):
    night = "Avrae\nAPP\n — 8:12 PM\nOx makes a Save!\n1d20 ({0}) = {0}\n" + CHECK
    _, campaign = imported(paste(night.format(3)))
    assert import_log(paste(night.format(4)), campaign).added.rolls == 2


def test_a_doubtful_date_is_settled_by_am_or_pm_or_else_asked_about(paste):
    result, _ = imported(paste(f"Avrae APP — 3/4/2025 8:12 PM\n{CHECK}"))
    assert (result.added.scenes, len(result.notes)) == (["discord-2025-03-04"], 1)
    path = paste(f"Avrae APP — 03/04/2025 20:12\n{CHECK}")
    with pytest.raises(ImportFailed, match="--date-order"):
        imported(path)
    assert imported(path, date_order="dmy")[0].added.scenes == ["discord-2025-04-03"]


def test_a_sheet_with_mentions_and_a_bots_rolls_is_still_a_sheet(paste):
    assert imported(paste("@ana,1d20 (14)\n@bruno,3d6 (2 6 3)\n"))[0].format == "csv"
