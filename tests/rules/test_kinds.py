"""Any game can list any kind whose needs it meets."""

import json

import pytest
from percentile import Percentile

from scenelog.scenes import rules as contract
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, odds_of, simulate
from scenelog.scenes.rules import installed
from scenelog.scenes.rules.games.attribute_dice import AttributeDice
from scenelog.scenes.rules.games.d10 import D10
from scenelog.scenes.rules.games.d20 import D20
from scenelog.scenes.rules.games.luck_cards import LuckCards
from scenelog.text.messages import LANGUAGES, speaking
from support import DICE_CAST, NUMBER_CAST, cli, play, refusal, start, story

GAMES = (AttributeDice, D10, D20, LuckCards, Percentile)
KINDS = (
    *("Single", "Initiative", "HighestWins", "SoleCriticalWins", "Duel", "Competitive"),
    *("Collective", "Extended", "Series", "Timed", "Joint"),
)
TERMS = {
    "Single": "who=Ada",
    "Extended": "who=Ada successes=2 failures=2",
    "Timed": "who=Ada successes=2 interval=1 deadline=4",
    "Series": "who=Ada,Ben successes=2 tolerated=1",
}
UNMET = {
    **{(game, "Joint"): "cards" for game in GAMES if game is not LuckCards},
    **{(game, "SoleCriticalWins"): "criticals" for game in (D10, LuckCards, Percentile)},
}
MET = [(game, kind) for game in GAMES for kind in KINDS if (game, kind) not in UNMET]
FINISH = "finish challenge=it"


def listing(game, kind):
    return type("House", (game,), {"name": "house", "kinds": (getattr(contract, kind)(),)})


@pytest.mark.parametrize(("game", "name"), MET)
def test_a_kind_is_played_audited_and_given_odds_in_each_game(install, game, name):
    install(listing(game, name))
    kind = getattr(contract, name)
    nd = "nd=10" * (game.takes_nd and kind.judged)
    opening = f"open id=it kind={kind.name} attribute=Might skill=Lore {nd} {TERMS.get(name, 'who=Ada,Ben')}"
    scene = start("house", opening, cast=DICE_CAST if game is AttributeDice else NUMBER_CAST, seed=1)
    estimate = simulate(scene, parse_line(FINISH), runs=200, seed=1)
    try:
        odds = odds_of(scene, parse_line(FINISH))
    except NoOdds as refused:
        assert (game, refused.can_be_simulated) == (LuckCards, True)
    else:
        assert sum(odds.outcomes.values()) == 1
        for outcome, chance in odds.outcomes.items():
            assert estimate.outcomes.get(outcome, 0) / 200 == pytest.approx(chance, abs=0.13)
    assert play(scene, FINISH).challenges["it"].outcome in kind.outcomes
    assert scene.audit().problems == scene.seen_by("ana").audit().problems == []
    assert story(scene)


@pytest.mark.parametrize("name", KINDS)
def test_a_kind_brings_its_words_in_each_language(name):
    kind, rules = getattr(contract, name), listing(Percentile, name)()
    keys = [f"kind.{kind.name}", *(f"outcome.{one}" for one in kind.outcomes)]
    keys += [f"why.{kind.subject or keys[0]}"] * (name != "Single")
    for language in LANGUAGES:
        assert [key for key in keys if not rules.say(key).catalogue.forms(key, language)] == []
        with speaking(language):
            assert rules.lexicon.english("word", str(rules.say(keys[0])), rules.kind_named) == kind.name


def test_an_opposed_test_is_explained_as_the_kind_that_the_game_lists():
    reasons = [str(listing(D20, one)().reason("kind.opposed").words) for one in ("Duel", "SoleCriticalWins")]
    assert ["higher skill" in reasons[0], "natural 20" in reasons[1]] == [True, True]


@pytest.mark.parametrize(("game", "name"), UNMET)
def test_a_game_that_lacks_what_a_kind_needs_is_named_as_broken(install, game, name):
    install(listing(game, name))
    [broken] = json.loads(cli("rules", "--json").stdout)["broken"]
    assert f"needs what it lacks: {UNMET[game, name]}" in str(broken)


MAIN = "open id=it kind=extended form=main-skill who=Ada,Ben skill=Climb successes=2"
ALTERNATIVE = "test who=Ben challenge=it skill=Lore approach=reads faces=1"
CLIMBERS = {"Ada": {"skills": {"Climb": 60}}, "Ben": {"skills": {"Lore": 60}}}


def test_any_success_of_the_main_skill_pays_what_is_owed(install):
    install(listing(Percentile, "Extended"))
    scene = start("house", MAIN, "test who=Ada challenge=it faces=25", cast=CLIMBERS)
    assert scene.state.rolls[-1].outcome == "hard"
    assert play(scene, ALTERNATIVE).challenges["it"].outcome == "success"


def test_under_the_older_common_rules_only_a_plain_success_paid(install):
    install(listing(Percentile, "Extended"))
    installed.rules_named("house").common_version = 2
    scene = start("house", MAIN, "test who=Ada challenge=it faces=25", cast=CLIMBERS)
    assert refusal(scene, ALTERNATIVE) == "main-skill-owed"


@pytest.mark.parametrize(
    ("game", "fields", "gift"), [(AttributeDice, "", "bonus"), (D20, "effects=situation", "situation")]
)
def test_any_success_of_a_helper_earns_the_gift(install, game, fields, gift):
    declared = {"name": "house", "outcomes": {"great": 2, "failure": -1}, "outcome": lambda *_: "great"}
    install(type("House", (game,), declared))
    helping = f"help who=Ben helps=Ada challenge=it attribute=Wits {fields}"
    cast = DICE_CAST if game is AttributeDice else NUMBER_CAST
    scene = start("house", "open id=it kind=single who=Ada nd=9", helping, cast=cast)
    assert [one.effect for one in scene.state.rolls[-1].event.gifts] == [gift]
