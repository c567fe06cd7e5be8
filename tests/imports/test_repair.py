"""A campaign whose import counted dice twice and made a whisper public.

scenelog 1.1 made samples/doubled/campaign.db from one file, which joined `LOGS` and since-deleted.db. Never
remake it.
"""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from imports.writers import SAMPLES, d20, die, imported, message, nedb, pool, roll, rolls_in

from scenelog.app.importers import import_log
from scenelog.scenes import Campaign, LogError
from support import cli, exported, start, story

SAVES = SAMPLES / "foundry-midi-save-twice.db"
LOGS = (SAMPLES / "foundry-pool-and-its-parts.db", SAVES, SAMPLES / "doubled/other-doubles.db")
NIGHTS = ["foundry-2025-03-07", "foundry-2025-03-18", "foundry-2025-03-25"]
CASTER = "PlayerOne0000001"


@pytest.fixture
def log(tmp_path):
    return shutil.copy(SAMPLES / "doubled/campaign.db", tmp_path)


@pytest.fixture
def chat(tmp_path):
    """The world's chat today, without the messages that were deleted since the first import."""
    (path := tmp_path / "chat.db").write_bytes(b"".join(one.read_bytes() for one in LOGS))
    return path


@pytest.fixture
def repaired(log, chat):
    cli("find", log, "Hex")  # The index of the wrong scenes must not outlive them.
    assert cli("import", chat, "--log", log, "--repair").exit_code == 0
    return log


def receipts(log):
    with Campaign(log) as campaign:
        return [scene.receipt for scene in campaign.scenes()]


def test_a_second_import_adds_nothing_and_says_what_is_wrong_and_what_to_do(log, chat):
    before, done = receipts(log), cli("import", chat, "--log", log, "--json")
    answer = json.loads(done.stdout)
    assert (answer["steps"], receipts(log)) == (0, before)
    assert answer["mistakes"] == {"doubled": 10, "exposed": 2, "scenes": NIGHTS, "retired": []}
    assert "10 rolls that repeat" in done.stderr and "again with --repair" in done.stderr


def test_a_repair_says_what_it_did_and_what_it_cannot_undo(log):
    done = cli("import", SAVES, "--log", log, "--repair")
    assert "Repaired foundry-2025-03-18, which had 2 rolls that repeat" in done.stdout
    assert "--scene foundry-2025-03-18-old" in done.stdout and "may have seen" in done.stdout
    assert done.stderr == ""


def test_a_repaired_campaign_is_what_a_fresh_import_of_everything_gives(repaired, chat):
    chat.write_bytes(chat.read_bytes() + (SAMPLES / "doubled/since-deleted.db").read_bytes())
    with Campaign(repaired) as campaign:
        assert [scene.name for scene in campaign.scenes()] == NIGHTS
        for scene, fresh in zip(campaign.scenes(), imported(chat)[1].scenes(), strict=True):
            assert (story(scene), scene.audit().ok) == (story(fresh), True)
            for player in scene.players:
                assert story(scene.seen_by(player)) == story(fresh.seen_by(player))


@pytest.mark.parametrize(("viewer", "d20s"), [((), ["7", "4"]), (("--as", CASTER), ["4"])])
def test_every_way_of_looking_has_the_right_dice(repaired, viewer, d20s):
    def shown(command, *options):
        return cli(command, repaired, *options, *viewer).stdout

    dice = json.loads(shown("fairness", "--json"))["dice"]
    assert (dice["20"]["count"], dice["6"]["count"], dice["8"]["count"]) == (len(d20s), 5, 2)
    rows = list(csv.DictReader(shown("export", "--csv", "--all").splitlines()))
    assert [row["faces"] for row in rows if row["dice"] == "1d20"] == d20s
    assert json.loads(shown("stats", "--json"))["imported"] == 13
    for told in (shown("replay", "--scene", NIGHTS[1]), shown("find", "1d20")):
        assert told.count("1d20 + 2 [7]") == d20s.count("7")
        assert told.count("1d20 + 3 [4]") == 1


def test_a_players_copy_has_no_trace_of_the_whispered_roll(repaired):
    copy = cli("export", repaired, "--scene", NIGHTS[1], "--as", CASTER).stdout
    assert ("Kettle ?" in copy, "Kettle 9" in copy, "1d20 + 2" in copy) == (True, False, False)
    assert "Hex" not in cli("find", repaired, "9", "--as", CASTER).stdout


def test_the_old_scene_is_kept_whole_for_the_game_master(log, chat):
    before = receipts(log)[1]
    import_log(chat, log, repair=True)
    with Campaign(log) as campaign:
        old = campaign.scene(f"{NIGHTS[1]}-old")
        assert (old.receipt.replace("-old", ""), old.audit().ok) == (before, True)


@pytest.mark.parametrize("command", ["replay", "export", "audit", "fairness"])
def test_a_player_cannot_open_the_old_scene(repaired, command):
    done = cli(command, repaired, "--scene", f"{NIGHTS[1]}-old", "--as", CASTER)
    assert (done.exit_code, done.stdout) == (2, "")


def test_a_second_repair_changes_nothing(repaired, chat):
    before, done = receipts(repaired), cli("import", chat, "--log", repaired, "--repair")
    assert ("Nothing that was imported" in done.stdout, receipts(repaired)) == (True, before)


def test_what_was_exported_before_a_repair_does_not_undo_it(log, chat, tmp_path):
    (sheet := tmp_path / "rolls.csv").write_text(
        cli("export", log, "--csv", "--all").stdout, encoding="utf-8"
    )
    with Campaign(log) as campaign:
        export = exported(campaign.scene(NIGHTS[1]), tmp_path / "night.jsonl")
    import_log(chat, log, repair=True)
    assert [import_log(path, log).added.steps for path in (sheet, export)] == [0, 0]


def test_a_repair_leaves_the_scene_in_play_on_the_table(log, chat):
    with Campaign(log) as campaign:
        scene = start("d20", campaign=campaign)
        import_log(chat, campaign, repair=True)
        assert campaign.stage.live == scene.name


def test_a_damaged_scene_stops_the_whole_repair(log, chat):
    with closing(sqlite3.connect(log)) as database, database:
        for (trigger,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {trigger}")
        database.execute("UPDATE events SET body = replace(body, 'Mind the step', 'Mind the gap')")
    before = receipts(log)
    with pytest.raises(LogError, match="step 3"):
        import_log(chat, log, repair=True)
    assert receipts(log) == before


def test_a_sheet_cannot_repair(log):
    done = cli("import", SAMPLES / "sheet-no-header.csv", "--log", log, "--repair")
    assert (done.exit_code, "only a Foundry chat log or a Roll20 archive" in done.stderr) == (2, True)


def test_a_message_that_was_made_private_is_hidden_and_an_edit_loses_nothing(tmp_path):
    path = tmp_path / "chat.db"
    _, campaign = imported(nedb(path, message("a", d20(3), d20(4), flavor="Sneaks")))
    nedb(path, message("a", d20(3), flavor="Creeps", whisper=["gm"]))
    mistakes = import_log(path, campaign, repair=True).mistakes
    assert (mistakes.doubled, mistakes.exposed) == (0, 1)
    assert [(one.faces, one.secret) for one in rolls_in(campaign)] == [((3,), True), ((4,), True)]
    told = [story(campaign.scene().seen_by(player, stranger=True)) for player in ("gm", "cy")]
    assert ["Íris whispers: Sneaks" in lines for lines in told] == [True, False]


@pytest.mark.parametrize(
    "grown", [roll(die(20, 12), die(4, 3), total=15), roll(pool(d20(12), roll(die(4, 3)), kept=[0, 1]))]
)
def test_a_roll_that_has_grown_since_adds_only_its_new_dice(tmp_path, grown):
    path = tmp_path / "chat.db"
    _, campaign = imported(nedb(path, message("a", d20(12))))
    first, second = (import_log(nedb(path, message("a", grown)), campaign) for _ in range(2))
    assert (first.added.faces, second.added.steps, second.mistakes.scenes) == ({4: {3: 1}}, 0, [])
