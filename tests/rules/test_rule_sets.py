"""The contract: any game arrives the same way, and a faulty one harms nothing else."""

import json
from fractions import Fraction
from typing import Literal

import pytest

from scenelog.app.testing.conformance import check_rule_set
from scenelog.events import Noted, Standing
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.commands import Command
from scenelog.scenes.looking_back.chances import rarity
from scenelog.scenes.odds import NoOdds, odds_of
from scenelog.scenes.rules import (
    COMMON_KINDS,
    Catalogue,
    Count,
    Kind,
    NoFields,
    Progress,
    RuleSet,
    Single,
    Who,
    Written,
    sheet_of,
)
from scenelog.scenes.rules.games.d10 import D10
from scenelog.scenes.simulation import Simulation
from support import cli, fighters, play, refusal, start

CLIFF = ("open id=c kind=clock who=Ada segments=3 skill=Climb", "test who=Ada challenge=c faces=1")


@pytest.mark.parametrize("rules", ["attribute-dice", "luck-cards", "d20", "d10"])
def test_the_built_in_games_keep_the_contract(rules):
    check_rule_set(rules, cast=fighters(rules), steps=80)


class Pray(Command):
    do = "pray"
    who: Who


def pray(table, command):
    character = table.character(command.who)
    yield Noted(
        text=f"{sheet_of(character).extra['faith'] + table.options.grace} {table.options.god}",
        who=character.name,
    )


class Pious(RuleSet):
    name = "pious"
    kinds = COMMON_KINDS
    commands = {Pray: pray}

    class options(Written):
        grace: Count = 0
        god: Literal["sun", "moon"] = "sun"

    class sheet(Written):
        faith: Count = 1


def test_a_game_adds_options_sheet_fields_and_commands(install, tmp_path):
    install(Pious)
    log = tmp_path / "game.db"
    for line in ("start title=T rules=pious options.grace=2", "join who=Ana faith=4", "pray who=ana"):
        said = cli("do", log, line)
    assert "6 sun" in said.stdout
    assert cli("audit", log).exit_code == 0
    assert "“faith”?" in cli("do", log, "join who=Bo fath=1").stderr
    assert json.loads(cli("rules", "--json").stdout)["rules"]["pious"]["options"]["god"]["choices"] == [
        "sun",
        "moon",
    ]
    check_rule_set("pious", cast={"Ana": {"faith": 2}}, steps=40)


def test_a_broken_rule_set_is_named_and_stops_no_other(install):
    install(type("Odd", (RuleSet,), {"name": "other"}), "odd")
    listed = json.loads(cli("rules", "--json").stdout)
    assert ([one["name"] for one in listed["broken"]], "d20" in listed["rules"]) == (["odd"], True)
    assert "broken" in cli("rules").stdout
    with pytest.raises(Refused, match="odd"):
        start("odd")


class Crashing(Kind[NoFields, Standing]):
    name = "single"

    def advance(self, standing, made):
        return Progress(standing, 1 / 0)


def test_a_crash_in_a_rule_set_is_a_refusal_that_stores_nothing(install):
    install(type("Faulty", (RuleSet,), {"name": "faulty", "kinds": (Crashing(),)}))
    scene = start("faulty", "open id=x kind=single who=Ada nd=5")
    with pytest.raises(Refused, match=r"faulty.*ZeroDivisionError"):
        play(scene, "test who=Ada challenge=x")
    assert (scene.last_step, scene.state) == (1, scene.replay())
    with pytest.raises(AssertionError, match="crashed"):
        check_rule_set("faulty", cast={"Ana": {}}, steps=60)


def test_the_conformance_test_finds_missing_words_and_rules_that_do_not_repeat(install):
    calls = iter(range(10**6))
    install(type("Wordless", (D10,), {"name": "wordless", "outcomes": {"glory": 1, "failure": -1}}))
    install(type("Fickle", (D10,), {"name": "fickle", "worth": lambda self, faces: next(calls)}))
    for name, fault in (("wordless", "outcome.glory"), ("fickle", "the audit fails")):
        with pytest.raises(AssertionError, match=fault):
            check_rule_set(name, cast=fighters("d10"), steps=30)


def test_with_its_package_gone_a_scene_still_opens(install, tmp_path):
    log = tmp_path / "game.db"
    with Campaign(log) as campaign:
        start("percentile", *CLIFF, "test who=Ada skill=Climb", campaign=campaign)
    state = cli("replay", log, "--json").stdout
    install(None, "percentile")
    assert (cli("replay", log, "--json").stdout, cli("export", log).exit_code) == (state, 0)
    assert "filled" in cli("replay", log).stdout
    with Campaign(log) as campaign:
        audit = campaign.scene().audit()
        assert (audit.problems, audit.dice, bool(audit.unchecked)) == ([], 1, True)
        assert refusal(campaign.scene(), "roll dice=d6") == "cannot-play-on"


def game(**declared):
    return type("Game", (D10,), {"name": "game", "__module__": __name__, **declared})


POOL = game(dice=lambda self, one: (6,) * one.value, worth=lambda self, faces: sum(x > 4 for x in faces))


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["test who=Ada attribute=Might nd=1 faces=2,5,6"], "3d6 [2 5 6] → 2 + 3 Might = 5"),
        (["test who=Ada attribute=Wits nd=1 advantage=yes faces=1,6"], "d6 [(1) 6] → 1"),
        (["test who=Ben attribute=Wits nd=1 hold=yes", "reroll who=Ben reason=x faces=6,1"], "2d6 [6 1],"),
    ],
)
def test_a_count_of_successes_is_not_taken_for_a_face_or_a_sum(install, tmp_path, lines, told):
    install(POOL)
    with Campaign(tmp_path / "game.db") as campaign:
        roll = start("game", *lines, campaign=campaign).state.rolls[-1]
    assert told in cli("replay", tmp_path / "game.db").stdout
    assert rarity(roll.event) is None


def test_a_pure_pool_adds_nothing_and_has_exact_odds(install):
    install(type("Pure", (POOL,), {"adds_attribute": False}))
    scene = start("game", "open id=x kind=single who=Ada nd=3 attribute=Might")
    assert odds_of(scene, {"do": "finish", "challenge": "x"}).outcomes["success"] == Fraction(1, 27)
    assert play(scene, "test who=Ada challenge=x faces=2,5,6").rolls[0].total == 2


def test_a_pool_is_held_to_the_limit_on_dice(install):
    install(POOL)
    scene = start("game", "join who=Big attributes.Might=1001")
    assert refusal(scene, "test who=Big attribute=Might nd=1") == "too-many"


@pytest.mark.parametrize(
    "slip",
    [
        {"kinds": (Single,)},
        {"commands": {"pray": pray}},
        {"options": dict},
        {"outcomes": ["win"]},
        {"words": ""},
    ],
)
def test_a_slip_in_a_declaration_is_named_when_it_loads(install, slip):
    install(game(**slip))
    [broken] = json.loads(cli("rules", "--json").stdout)["broken"]
    assert next(iter(slip)) in str(broken)


class Misspelt(Single):
    def advance(self, standing, made):
        return Progress(standing, "sucess")


@pytest.mark.parametrize("slip", [{"outcome": lambda *_: "sucess"}, {"kinds": (Misspelt(),)}])
def test_an_outcome_that_was_not_declared_is_not_stored_as_a_failure(install, slip):
    install(game(**slip))
    scene = start("game", "open id=x kind=single who=Ada nd=5")
    assert refusal(scene, "test who=Ada challenge=x") == "rules-failed"


@pytest.mark.parametrize("hook", ["show", "describe", "has_moved"])
def test_a_kind_that_crashes_as_it_is_drawn_leaves_the_log_readable(install, tmp_path, hook):
    install(game(kinds=(type("Blind", (Single,), {hook: lambda *_: 1 / 0})(),)))
    with Campaign(tmp_path / "game.db") as campaign:
        start("game", "open id=x kind=single who=Ada nd=1", "test who=Ada challenge=x", campaign=campaign)
    assert "x ends in success" in cli("replay", tmp_path / "game.db").stdout
    with pytest.raises(AssertionError, match="drawing a single crashed"):
        check_rule_set("game", cast={"Ana": {}}, steps=15)


def test_a_rule_that_has_begun_to_crash_is_named_by_an_audit_and_to_a_player(install, monkeypatch):
    install(rules := game())
    scene = start("game", "test who=Ada nd=5")
    monkeypatch.setattr(rules, "dice", lambda *_: exec("misnamed"))
    assert "NameError" in scene.audit().problems[0].message
    with pytest.raises(Refused, match="NameError"):
        scene.do_as("ana", "test nd=5")


def test_a_secret_is_not_blamed_on_the_rule_set(install):
    install(game())
    view = start("game", "join who=Rat hidden=yes").seen_by("ana")
    test = {"do": "test", "who": "Ada", "target": "Rat"}
    with pytest.raises(NoOdds, match="may not see"):
        odds_of(view, test)
    with pytest.raises(Refused, match="may not see"):
        Simulation(view, test).run(1)


def test_the_conformance_test_finds_words_that_cannot_be_said(install, tmp_path):
    def unheard(table, command):
        raise Refused("no-answer")

    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "rules.po").write_text('msgid "example.pray"\nmsgstr "pray {who}"\n')
    install(rules := game(commands={Pray: unheard}, words=Catalogue("rules", tmp_path)))
    assert str(rules().say("example.pray")) == "pray {who}"
    with pytest.raises(AssertionError, match=r"example.pray has a placeholder.*\n.*no-answer has no words"):
        check_rule_set("game", cast={"Ana": {}}, steps=100)


def test_a_game_is_guarded_by_where_it_came_from_and_not_by_its_module(install):
    install(game(__module__="scenelog.scenes.rules.games.d10", worth=lambda *_: 1 / 0))
    assert refusal(start("game"), "test who=Ada nd=5") == "rules-failed"


def test_an_instance_can_declare_its_own_reasons():
    rules = D10()
    rules.reasons = {"term.skill": "X1"}
    assert (rules.reason("term.skill").rule, D10().reason("term.skill").rule) == ("X1", "T1")
