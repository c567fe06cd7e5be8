"""Abilities, saves, reactions and conditions in the stats, the recap, a search, a sheet, SQL and fairness."""

import csv
import sqlite3
from contextlib import closing

from spells import BLAST, CLUB, END_TURN, HIT, ROUNDS, SHIELD, party, use

from scenelog.app.narration import plain
from scenelog.app.narration.looking_back import excerpt_lines
from scenelog.app.narration.recap import recap
from scenelog.app.spreadsheets import rolls_csv
from scenelog.scenes import Campaign
from scenelog.scenes.fairness import fairness
from scenelog.scenes.looking_back.finding import find
from scenelog.scenes.looking_back.luck import stats
from support import cli

FAILED_SAVE = BLAST | {"faces": [13, 14]}
SPIKES = {"do": "use", "name": "Spikes", "target": ["Wren", "Ogre"], "damage_faces": [1, 2]}
BLESSED_MISS = (use("Bless", "Ogre"), CLUB | {"faces": [2, 3]})


def test_damage_counts_shared_rolls_flat_harm_traps_and_ticks():
    darted = (use("Dart", "Ogre", faces=[12]), use("Hex", "Ogre"), END_TURN)
    scene = party(FAILED_SAVE, SPIKES, *ROUNDS, *darted)
    assert stats([scene]).damage == {"Imp": (0, 2), "Ogre": (0, 15 + 3 + 2 + 2), "Wren": (17 + 2 + 2, 3)}


def test_voided_damage_does_not_count():
    assert stats([party(FAILED_SAVE, {"do": "void", "reason": "no"})]).damage == {}


def test_a_player_is_not_told_the_damage_to_a_hidden_sheet():
    report = stats([party(FAILED_SAVE, hidden=["Imp"]).seen_by("olga")])
    assert (report.damage, report.unknown_harms) == ({"Ogre": (0, 15), "Wren": (15, 0)}, 1)


def test_the_command_has_the_damage_of_someone_who_made_no_test(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        party(FAILED_SAVE, campaign=campaign)
    assert "Wren dealt 17 damage, and took 0." in cli("stats", log).stdout
    *_, wren = csv.DictReader(cli("stats", log, "--csv").stdout_bytes.decode("utf-8-sig").splitlines())
    assert (wren["who"], wren["tests"], wren["dealt"]) == ("Wren", "", "17")


def test_a_shielded_hit_counts_as_a_miss():
    assert [stats([party(*HIT, *more)]).characters["Ogre"].successes for more in ([], [SHIELD])] == [1, 0]


def test_the_recap_has_a_shared_blow():
    assert "**Wren** rolled 15 damage against **Ogre** and **Imp**" in recap([party(FAILED_SAVE)]).markdown


def test_the_recap_puts_a_fall_down_to_a_trap():
    page = recap([party({"do": "change", "who": "Ogre", "by": -29}, SPIKES)]).markdown
    assert "**Ogre** fell to **Spikes**." in page
    assert "The heaviest blow: **Spikes**, with 3 damage against **Wren** and **Ogre**." in page


def test_the_recap_lists_a_wait_as_open():
    assert "Waiting for **Wren** to answer **Club**." in recap([party(*HIT)]).markdown


def test_a_search_finds_an_automatic_reaction_by_its_maker():
    scene = party({"do": "auto", "who": "Wren", "name": "Shield", "auto": "always"}, *HIT)
    [excerpt] = find([scene], "Shield", who="Wren", kind="attack").excerpts
    assert plain(excerpt_lines(excerpt, "Shield")[0]).startswith("Wren answers Club with Shield.")


def test_a_search_does_not_find_what_a_wait_has_yet_to_bring_about():
    scene = party(BLAST | {"damage_faces": None}, options={"own_saves": True})
    assert find([scene], "Singed", kind="use").steps == []


def test_a_conditions_dice_are_in_the_row_of_their_test():
    [row] = csv.DictReader("".join(rolls_csv([party(*BLESSED_MISS)])).splitlines())
    assert (row["dice"], row["faces"], row["total"], row["player"]) == ("1d20 1d4", "2 3", "5", "olga")


def test_fairness_counts_each_die_once():
    report = fairness([party(FAILED_SAVE, *BLESSED_MISS)])
    assert {die.sides: die.count for die in report.dice} == {4: 1, 6: 3, 20: 3}


def test_the_sql_view_has_each_roll_as_the_state_does(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        held = (CLUB | {"hold": True, "faces": [9, 2]}, {"do": "settle", "who": "Ogre"}, SHIELD)
        shielded = (
            CLUB | {"faces": [9, 1]},
            SHIELD,
            CLUB | {"faces": [9, 3]},
            SHIELD,
            {"do": "void", "reason": "no"},
        )
        scene = party(
            FAILED_SAVE, use("Bless", "Ogre"), *ROUNDS, END_TURN, *held, *shielded, campaign=campaign
        )
        rolls = [(one.step, one.who, one.total, one.outcome, one.margin) for one in scene.state.rolls]
    with closing(sqlite3.connect(log)) as database:
        assert database.execute("SELECT step, who, total, outcome, margin FROM rolls").fetchall() == rolls
    assert [one[3] for one in rolls[-3:]] == ["failure", "failure", "success"]
