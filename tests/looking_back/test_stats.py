"""Luck: what counts, the chances that it is set against, and when it is more than chance."""

import csv
import json
from math import comb

import pytest
from hypothesis import assume
from imports.writers import d20, imported, message, nedb

from chance import plays
from random_corrections import corrected_at_random
from random_play import RULE_SETS, random_commands, random_scene
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.looking_back.luck import stats
from scenelog.scenes.odds import odds_of
from support import cli, exported, play, start

EVEN = "test who=Cid nd=11 attribute=Might"


def counts(scene, who="Cid"):
    luck = stats([scene]).characters[who]
    return luck.tests, luck.successes, pytest.approx(luck.expected)


def tossed(hits, misses, campaign=None):
    scene = start("d20", campaign=campaign)
    for face in [15] * hits + [5] * misses:
        scene.do("test", who="Cid", nd=11, attribute="Might", faces=face)
    return scene


def test_only_judged_tests_that_stand_count():
    scene = start(
        "d20",
        f"{EVEN} faces=20",
        f"{EVEN} faces=1,1 advantage=true",
        "test who=Cid nd=40 attribute=Might faces=19",
        f"{EVEN} faces=20",
        "void reason=oops",
        "roll who=Cid dice=d20 faces=20",
        "open id=race kind=opposed who=Cid,Ben attribute=Might",
        "test who=Cid challenge=race faces=20",
        f"{EVEN} faces=20 hold=true",
    )
    assert counts(scene) == (3, 1, 0.5 + 0.75 + 0.05)
    assert stats([scene]).characters["Cid"][1:3] == (1, 1)
    play(scene, "reroll who=Cid faces=9 reason=luck", "adjust who=Cid amount=2 reason=rope", "settle who=Cid")
    assert counts(scene) == (4, 2, 1.3 + 0.6)


def test_a_corrected_roll_counts_as_it_now_stands():
    scene = start("d20", f"{EVEN} faces=9", f"{EVEN} faces=12", f"{EVEN} faces=2")
    scene.do("correct", step=1, set={"modifiers": {"rope": 2}}, reason="forgot")
    assert counts(scene) == (3, 2, 1.6)
    scene.do("void", step=2, reason="never happened")
    assert counts(scene) == (2, 1, 1.1)


def _may_roll(scene, condition):
    is_declared = any(one.name == condition["name"] for one in scene.state.conditions.values())
    return is_declared or "each_turn" in condition or isinstance(condition.get("modifier"), str)


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(1)
def test_each_chance_is_what_the_odds_said_before_the_roll(rules, chance):
    scene, expected = random_scene(rules, chance), []
    for command in random_commands(scene, chance, 240):
        if command["do"] not in ("test", "play", "open", "raise", "condition", "deal") or "hold" in command:
            continue
        if {"then", "each"} & command.keys() or (command["do"] == "condition" and _may_roll(scene, command)):
            continue  # Their saves and their dice have chances of their own.
        asked = {key: value for key, value in command.items() if key != "faces"}
        try:
            odds = odds_of(scene, asked).outcomes.get("success", 0)
        except Refused:
            odds = None
        try:
            scene.do(command)
        except Refused:
            continue
        expected += [] if odds is None else [odds]
    lucks = stats([scene]).characters.values()
    assert sum(one.tests for one in lucks) == len(expected)
    assert sum(one.expected for one in lucks) == pytest.approx(float(sum(expected)))
    assume(len(expected) > 5)


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(1)
def test_no_roll_is_lost_and_a_player_is_told_what_their_copy_tells(rules, chance, tmp_path):
    scene = corrected_at_random(rules, chance)
    judged = [
        one for one in scene.state.rolls if one.outcome and not one.voided and not hasattr(one.event, "helps")
    ]
    report = stats([scene])
    assert (sum(one.tests for one in report.characters.values()), report.unknown) == (len(judged), 0)
    copy = Recording.load(exported(scene.seen_by("ana"), tmp_path / "ana.jsonl"))
    assert stats([copy]) == stats([scene.seen_by("ana")])


def test_a_game_that_rolls_under_counts_every_grade_of_success(install):
    roll = "test who=Ada skill=Climb modifiers.rope=58"
    scene = start("percentile", f"{roll} faces=1", f"{roll} faces=100", f"{roll} faces=70,30 advantage=true")
    assert counts(scene, "Ada") == (3, 2, 0.6 + 0.6 + 0.84)
    install(None, "percentile")
    assert (stats([scene]).characters, stats([scene]).unknown) == ({}, 3)


def test_a_played_card_left_nothing_to_chance():
    scene = start("luck-cards", *(f"play who=Ada nd={nd} attribute=Might none" for nd in (1, 30)))
    assert (counts(scene, "Ada"), stats([scene]).characters["Ada"].verdict) == ((2, 1, 1), "certain")


def test_a_player_learns_nothing_of_a_hidden_nd_or_a_secret_roll():
    scene = start("d20", f"{EVEN} faces=2", f"{EVEN} faces=15 hidden=true", f"{EVEN} faces=15 secret=true")
    assert (counts(scene.seen_by("ana")), stats([scene.seen_by("ana")]).unknown) == ((1, 0, 0.5), 2)
    play(scene, "reveal")
    assert counts(scene.seen_by("ana")) == counts(scene) == (3, 2, 1.5)


@pytest.mark.parametrize(
    ("hits", "misses", "verdict"),
    [
        (5, 0, "chance"),
        (6, 0, "lucky"),
        (5, 15, "unlucky"),
        (6, 14, "chance"),
        (90, 110, "chance"),
        (225, 175, "lucky"),
    ],
)
def test_p_is_that_of_the_binomial_test(hits, misses, verdict):
    luck, tests = stats([tossed(hits, misses)]).characters["Cid"], hits + misses
    exact = 2 * sum(comb(tests, count) for count in range(min(hits, misses) + 1)) / 2**tests
    assert (luck.p, luck.verdict) == (pytest.approx(exact, rel=1e-9 if tests < 400 else 0.02), verdict)


def test_a_larger_party_needs_more_to_be_called_lucky():
    scene = tossed(6, 0)
    play(scene, "test who=Ada nd=11 attribute=Might")
    assert stats([scene]).characters["Cid"].verdict == "chance"


def test_scenes_add_up_and_a_second_copy_of_one_does_not(tmp_path):
    campaign = imported(nedb(tmp_path / "chat.db", message("a", d20(20))))[1]
    campaign.adopt(first := tossed(1, 0))
    play(first, f"{EVEN} faces=2")
    campaign.adopt(first)
    start(
        "d10",
        "test who=CID nd=6 attribute=Might faces=9",
        campaign=campaign,
        cast={"cid": {"attributes": {"Might": 0}}},
    )
    report = stats(campaign.scenes())
    assert ([(who, one.tests) for who, one in report.characters.items()], report.imported) == (
        [("Cid", 3)],
        1,
    )


def test_the_command_as_a_chart_json_and_csv(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        scene = tossed(0, 10, campaign)
        scene.do("join", who="=SUM(A1)", attributes={"Might": 0})
        scene.do("test", who="=SUM(A1)", nd=11, attribute="Might", faces=20)
    chart = cli("stats", log).stdout
    assert "████████████│············  0 successes in 10, for 5.0 expected" in chart
    assert "Cid: bad luck; fair dice stray this far once in 512." in chart
    assert "=SUM(A1): the difference is no more than chance." in chart
    assert "o esperado era 5,0" in cli("--lang", "pt", "stats", log).stdout
    luck = json.loads(cli("stats", log, "--json").stdout)["characters"]["=SUM(A1)"]
    assert luck.items() >= {"tests": 1, "high": 1, "low": 0, "successes": 1, "expected": 0.5}.items()
    rows = list(csv.DictReader(cli("stats", log, "--csv").stdout_bytes.decode("utf-8-sig").splitlines()))
    assert [(row["who"], row["expected"]) for row in rows] == [("'=SUM(A1)", "0.5"), ("Cid", "5.0")]
    assert cli("stats", log, "--csv", "--json").exit_code == 2


def test_a_roll_that_was_adjusted_from_a_hidden_sheet_is_left_out_for_a_player():
    scene = start("d20", f"{EVEN} faces=9 hold=true", "edit who=Cid hidden=true")
    play(scene, "adjust who=Cid amount=2 reason=rope", "settle who=Cid")
    assert (counts(scene), stats([scene.seen_by("ana")]).characters) == ((1, 1, 0.6), {})
