"""Nights: listing them, opening one, and their dates."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, date, timedelta, timezone

import pytest
from freezegun import freeze_time

from scenelog.app.discord.answers import last_night
from scenelog.app.narration import plain
from scenelog.app.narration.recap import recap
from scenelog.events.store.source import Source
from scenelog.scenes import Campaign, Malformed, Recording, Refused
from scenelog.scenes.looking_back import list_nights
from scenelog.text import speaking
from support import cli, exported, fighters, play, start

SAO_PAULO = timezone(timedelta(hours=-3))
STRIKE = "attack who=Ada name=Strike target=Cid faces=10 damage_faces=3"


@pytest.fixture
def campaign(log):
    """The crypt takes two evenings in São Paulo. The road, without ana, follows it on the second."""
    with Campaign(log) as opened:
        with freeze_time("2025-03-09 00:30"):
            crypt = start(
                "d20",
                "test who=Ben nd=5 attribute=Wits faces=10 stakes=torches",
                STRIKE,
                "open id=gate kind=single who=Ben nd=15 attribute=Wits stakes=freedom",
                title="Crypt",
                cast=fighters("d20"),
                campaign=opened,
            )
        with freeze_time("2025-03-15 23:00"):
            play(crypt, "test who=Ben challenge=gate faces=20", STRIKE)
        with freeze_time("2025-03-16 03:30"):
            start(
                "d20",
                "roll who=Ben dice=d6",
                title="Road",
                cast={"Ben": {"player": "bruno"}},
                campaign=opened,
            )
        yield opened


def steps_of(scenes):
    return [
        [(one.scene, one.first, one.last) for one in night.scenes] for night in list_nights(scenes).nights
    ]


def told(scenes, night=None):
    return recap(scenes, night=night, zone=SAO_PAULO).markdown


def test_a_scene_of_two_evenings_is_in_both_and_each_recap_tells_its_own(campaign):
    assert steps_of(campaign.scenes()) == [[("crypt", 1, 3)], [("crypt", 4, 5), ("road", 1, 1)]]
    first, second = (recap(campaign.scenes(), night=number).data() for number in (1, 2))
    lines = [{one["key"]: one["lines"] for one in page["sections"]} for page in (first, second)]
    assert lines[0]["stakes"] == ["A test by Ben: success. At stake: torches"]
    assert lines[0]["open"] == ["gate waits for Ben. At stake: freedom", "Cid: PV 3/6."]
    assert lines[1]["stakes"] == ["gate (Ben): success. At stake: freedom"]
    assert ("fallen" in lines[0], lines[1]["fallen"]) == (False, ["Cid fell to Ada."])
    assert (": 3 rolls" in first["summary"], ": 4 rolls" in second["summary"]) == (True, True)


def test_the_days_between_nights_make_none_and_leave_the_recaps_alone(campaign):
    before = [told(campaign.scenes(), night) for night in (1, None)]
    with freeze_time("2025-03-19 12:00"):
        crypt = campaign.scene("crypt")
        play(crypt, "note text=loot", "reveal", "change who=Ben by=-2", "roll dice=d6", "void reason=slip")
        start("d20", "join Rat", "open id=door kind=single who=Ben nd=5", title="Next", campaign=campaign)
        start("d20", "roll dice=d6", title="Prepared", campaign=campaign, prepared=True)
    assert [told(campaign.scenes(), night) for night in (1, None)] == before
    assert len(steps_of(campaign.scenes())) == 2


def test_a_roll_that_is_taken_back_later_makes_no_night_until_that_is_undone(campaign):
    crypt = campaign.scene("crypt")
    with freeze_time("2025-03-19 12:00"):
        play(crypt, "roll dice=d6", "note text=oops", f"void step={crypt.last_step + 1} reason=slip")
        assert len(steps_of(campaign.scenes())) == 2
        play(crypt, "void reason=meant")
        assert len(steps_of(campaign.scenes())) == 3


def test_a_later_correction_is_told_with_the_night_that_it_corrects(campaign):
    last = told(campaign.scenes())
    with freeze_time("2025-03-19 12:00"):
        campaign.scene("crypt").do("correct", step=1, set={"nd": 25}, reason="it was dark")
    assert told(campaign.scenes()) == last
    assert "**failure**. At stake: torches" in (first := told(campaign.scenes(), 1))
    assert "it was dark" in first and "waits for **Ben**" in first


def test_a_note_with_dice_is_play_and_upkeep_joins_no_two_nights(campaign):
    road = campaign.scene("road")
    for time, line in (("08:00", "note text=later"), ("12:00", 'note text="I leap [[1d20]]"')):
        with freeze_time(f"2025-03-16 {time}"):
            play(road, line)
    assert steps_of([road]) == [[("road", 1, 2)], [("road", 3, 3)]]


@pytest.mark.parametrize(
    ("choice", "number"),
    [("1", 1), ("2025-03-08", 1), (date(2025, 3, 15), 2), ("2025-03-16", 2), ("2025-03-08T19:00", 1)],
)
def test_a_night_is_picked_by_its_number_or_its_local_date(campaign, choice, number):
    assert recap(campaign.scenes(), night=choice, zone=SAO_PAULO).night.number == number


@pytest.mark.parametrize(
    ("choice", "code"),
    [
        *(
            (one, "unknown-night")
            for one in (0, "3", "2025-03-09", "2025-03-12T12:00", "0001-01-01T00:00+05")
        ),
        *((one, "bad-night") for one in ("", "-1", "last week", "08/03/2025", "2025-02-30")),
    ],
)
def test_any_other_is_refused(campaign, choice, code):
    with pytest.raises(Malformed) as refusal:
        told(campaign.scenes(), choice)
    assert refusal.value.code == code


def test_a_date_is_read_as_it_is_listed_and_never_guessed_at(campaign):
    with speaking("pt"):
        assert "08/03/2025" in told(campaign.scenes(), "08/03/2025")
    with freeze_time("2025-03-15 13:00"):
        start("d20", "roll dice=d6", title="Morning", campaign=campaign)
    with pytest.raises(Malformed, match="numbers: 2, 3"):
        told(campaign.scenes(), "2025-03-15")


def test_a_player_lists_what_they_may_open_and_a_shared_scene_adds_to_it(campaign, log, tmp_path):
    def anas():
        nights = json.loads(cli("nights", log, "--as", "ana", "--json").stdout)["nights"]
        return [one["scene"] for one in nights[-1]["scenes"]]

    start("d20", title="Next", campaign=campaign)
    assert anas() == ["crypt"]
    cli("share", log, "Road")
    assert (anas(), "Open to every player: road." in cli("list", log).stdout) == (["crypt", "road"], True)
    cli("share", log, "Road", "--undo")
    assert anas() == ["crypt"]
    copy = Recording.load(exported(campaign.view("ana", "crypt"), tmp_path / "ana.jsonl"))
    assert list_nights([copy]) == list_nights([campaign.scene("crypt")])
    for scene in (start("d20", title="Lair", campaign=campaign, prepared=True), campaign.adopt(copy)):
        with pytest.raises(Refused, match="cannot be opened to every player"):
            campaign.share(scene.name)


def test_imported_nights_count_and_a_bare_date_is_the_same_everywhere(campaign, log, tmp_path):
    sheet = tmp_path / "rolls.csv"
    sheet.write_text("date,who,formula,faces\n2024-03-01,Ada,1d20,20\n2024-03-08 01:00,Ada,1d20,1\n")
    assert cli("import", sheet, "--log", log).exit_code == 0
    dates = [plain(recap(campaign.scenes(), night=one, zone=SAO_PAULO).summary)[:10] for one in (1, 2, 3)]
    assert dates == ["2024-03-01", "2024-03-07", "2025-03-08"]


def test_a_damaged_scene_is_named_and_the_others_are_listed(campaign, log):
    with closing(sqlite3.connect(log)) as database, database:
        database.execute("DROP TRIGGER events_never_change")
        database.execute("UPDATE events SET body = body || 'x' WHERE scene = 1 AND step = 2")
    printed = cli("nights", log).stdout
    assert ("Road" in printed, "crypt is left out" in printed) == (True, True)


def test_listing_again_reads_only_the_scenes_that_have_grown(campaign, monkeypatch):
    list_nights(campaign.scenes())
    play(campaign.scene("road"), "roll dice=d6")
    read, of_types = [], Source.of_types
    monkeypatch.setattr(
        Source, "of_types", lambda self, *kinds: read.append(self.name) or of_types(self, *kinds)
    )
    assert (len(steps_of(campaign.scenes())), read) == (3, ["road"])


def test_discord_gives_the_last_night_of_its_scene(campaign):
    said = " ".join(map(plain, last_night(campaign.scene("crypt"))))
    assert ("freedom" in said, "torches" in said) == (True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows takes no zone's name from TZ.")
def test_the_terminal_has_this_computers_zone_and_json_has_utc(campaign, log):
    audit = "audit --scene crypt --step 1"
    commands = ["nights", "list", "recap --night 2025-03-08", audit, f"{audit} --json"]
    script = f"""from contextlib import suppress
from scenelog.app.cli.group import main
for name, *rest in map(str.split, {commands}):
    with suppress(SystemExit):
        main([name, {str(log)!r}, *rest])"""
    environment = os.environ | {"TZ": "America/Sao_Paulo"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.startswith("1  2025-03-08  21:30–21:30  Crypt\n2  2025-03-15  20:00–00:30  Crypt · Road\n")
    for text in ("2025-03-08 21:30  Crypt", "2025-03-08: 3 rolls", "2025-03-08 21:30:00 UTC-0300"):
        assert text in printed
    assert "2025-03-09 00:30:00 UTC" in printed.partition("{")[2]
    assert "2025-03-09" in recap(campaign.scenes(), night=1, zone=UTC).markdown
