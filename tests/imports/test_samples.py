"""Invented logs with the field names, markup and columns of real ones."""

import json

import pytest
from imports.writers import SAMPLES, imported, rolls_in

from scenelog.app.spreadsheets import rolls_csv
from support import cli, story

PLAYER = "PlayerTamsin0001"

ROLLS = {
    "foundry-damage-under-system.db": ["d20:11", "d8:3 d8:7"],
    "foundry-dnd5e-save-dc.db": [],
    "foundry-hidden-speaker.db": ["d20:16", "d20:9"],
    "foundry-inline-rolls.db": ["d20:15", "d6:2 d6:6", "d100:73"],
    "foundry-pf1-attack-in-flags.db": ["d20:17", "d8:5"],
    "foundry-pf1-gm-sensitive.db": [],
    "foundry-pf2e-hidden-modifier.db": ["d20:12", "d20:8"],
    "foundry-pf2e-reroll.db": ["d20:4 d20:16"],
    "leveldb-obsolete-table": ["d20:14", "d6:2 d6:5"],
    "roll20-page-special-dice.html": ["d20:13", "d6:6 d6:6 d6:1 d6:3", "d6:6 d6:6 d6:3 d6:2"],
    "sheet-column-per-die.csv": ["d6:4", "d8:7", "d20:19", "d6:1", "d8:8", "d20:2", "d6:6", "d20:11"],
    "sheet-natural-value.csv": ["d20:13", "d20:20", "d20:1", "d20:6"],
    "sheet-no-header.csv": ["d20:14", "d6:2 d6:6 d6:3", "d20:5 d4:1 d4:4"],
    "sheet-percentile-tens.csv": [f"d10:{face}" for face in (7, 10, 3, 10, 9, 1, 10)],
}

SEEN_AND_UNSEEN = {
    "foundry-pf2e-hidden-modifier.db": (
        ["Rusty Hook", "rolls: 29", "1d20 + 5 [8] = 13"],
        ["1d20 + 17", "[12]", ",12,", "Base +17", "Drags its prey under", "Fears salt"],
    ),
    "foundry-dnd5e-save-dc.db": (["A sour mist rises.", "Constitution save"], ["DC 19", "hides a door"]),
    "foundry-pf1-gm-sensitive.db": (
        ["Marsh Lullaby", "Will save"],
        ["Sleepers wake", "One use left", "DC 18"],
    ),
    "foundry-hidden-speaker.db": (
        ["Old Pellam", "Keep to the left bank."],
        ["Rafter Lurker", "False Ferryman", "Cellar Ghost"],
    ),
    "foundry-inline-rolls.db": (
        ["[15] = 19", "[2 6] = 8", "The chest creaks open."],
        ["[73]", "1d100", "Coins under the lining"],
    ),
}


@pytest.mark.parametrize(("name", "rolls"), ROLLS.items(), ids=ROLLS)
def test_each_face_comes_in_once_and_in_order(name, rolls):
    result, campaign = imported(SAMPLES / name)
    found = [" ".join(map("d{}:{}".format, one.dice, one.faces)) for one in rolls_in(campaign) if one.faces]
    assert (found, result.added.rolls, result.unreadable) == (rolls, len(rolls), 0)


@pytest.mark.parametrize("name", SEEN_AND_UNSEEN)
def test_a_player_sees_what_foundry_showed_them_and_no_more(name):
    seen, unseen = SEEN_AND_UNSEEN[name]
    scene = imported(SAMPLES / name)[1].scene()
    everything, theirs = (
        "\n".join([*story(view), *view.export(), *rolls_csv([view])])
        for view in (scene, scene.seen_by(PLAYER))
    )
    assert [words for words in seen if words not in theirs] == []
    assert [words for words in unseen if words in theirs or words not in everything] == []
    assert scene.seen_by(PLAYER).audit().ok


def test_a_reroll_keeps_its_first_die_as_dropped():
    [event] = rolls_in(imported(SAMPLES / "foundry-pf2e-reroll.db")[1])
    assert (event.dropped, event.total) == ((0,), 21)


def test_fate_dice_drawn_as_d6_are_kept_and_not_counted():
    fate = rolls_in(imported(SAMPLES / "roll20-page-special-dice.html")[1])[-1]
    assert (fate.faces, [(one.die, one.shows) for one in fate.uncounted]) == ((), [("dF", "+"), ("dF", "-")])


def test_a_natural_20_is_a_face_and_the_guess_at_the_die_is_told():
    result, campaign = imported(SAMPLES / "sheet-natural-value.csv")
    assert [one.total for one in rolls_in(campaign)] == [17, None, 11, None, 15, None]
    assert "taken for d20s" in result.notes[0] and "Time" in result.unused_columns


def test_a_tally_gives_each_player_their_faces():
    rolls = rolls_in(imported(SAMPLES / "sheet-tally-per-player.csv")[1])
    faces = {
        who: [one.faces[0] for one in rolls if one.player == who] for who in {one.player for one in rolls}
    }
    assert faces == {PLAYER: [1, 1, 3, 6], "PlayerOswald0002": [2, 5, 5, 6]}
    assert {one.dice for one in rolls} == {(6,)}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("leveldb-missing-table", "000005.ldb is missing"),
        ("foundry-export-chat-log.txt", "Foundry's text export"),
        ("export-saved-as-utf16.jsonl", "export LOG -o FILE"),
    ],
)
def test_what_cannot_be_imported_names_its_cause(tmp_path, name, cause):
    done = cli("import", SAMPLES / name, "--log", tmp_path / "campaign.db")
    assert (done.exit_code, cause in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_unused_columns_are_named_even_when_nothing_is_new(tmp_path):
    command = ("import", SAMPLES / "sheet-percentile-tens.csv", "--log", tmp_path / "campaign.db")
    assert json.loads(cli(*command, "--json").stdout)["unused_columns"] == ["set", "obs"]
    assert "not used: “set”, “obs”" in cli(*command).stderr
