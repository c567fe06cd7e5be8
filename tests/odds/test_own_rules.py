"""The odds of a game that rolls under, and has a kind of its own."""

from fractions import Fraction

import pytest

from scenelog.events import Standing
from scenelog.scenes.commands import Damage
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, odds_of, simulate
from scenelog.scenes.odds.exact import chart_of
from scenelog.scenes.rules import COMMON_KINDS, HighestWins, Kind, NoFields, Progress, RuleSet
from support import start

FINISH = "finish challenge=it"
OUTCOMES = {"great": 2, "success": 1, "failure": -1}
CAST = {
    "Ada": {"skills": {"Climb": 4}, "attacks": {"Kick": {"skill": "Climb", "damage": "d4"}}},
    "Ben": {"skills": {"Climb": 2}, "resources": {"PV": 4}},
}


class Dare(Kind[NoFields, Standing]):
    name = "dare"
    outcomes = OUTCOMES

    def advance(self, standing, made):
        return Progress(standing, made.roll.outcome, made.who if made.succeeded else None)


class Under(RuleSet):
    name = "under"
    sides = 6
    takes_nd = False
    rolls_under = True
    advantage_keeps = "lower"
    outcomes = OUTCOMES
    kinds = (*COMMON_KINDS, HighestWins(), Dare())

    def outcome(self, roll, options):
        return "great" if roll.total == 1 else "success" if roll.total <= roll.under else "failure"


@pytest.fixture
def scene(install):
    install(Under)
    return lambda *lines: start("under", *lines, cast=CAST)


@pytest.mark.parametrize(
    "lines",
    [
        ["test who=Ada skill=Climb"],
        ["test who=Ben skill=Climb advantage modifiers.rope=1"],
        ["open id=it kind=single who=Ben skill=Climb", f"{FINISH} tests.Ben.disadvantage=true"],
        ["open id=it kind=opposed skill=Climb", FINISH],
    ],
)
def test_the_odds_equal_brute_force(scene, brute_force, lines):
    asked = scene(*lines[:-1])
    odds, forced = odds_of(asked, parse_line(lines[-1])), brute_force(asked, lines[-1])
    assert (odds.outcomes, odds.winners) == (forced.outcomes, forced.winners)
    assert chart_of(asked, parse_line(lines[-1])) == {}


def test_lower_is_better(scene):
    test = odds_of(scene(), parse_line("test who=Ben skill=Climb advantage"))
    assert test.outcomes == {
        "great": Fraction(11, 36),
        "success": Fraction(9, 36),
        "failure": Fraction(16, 36),
    }
    # Ada is further under in 26 of 36 throws, and Ben in 6. The other 4 are rolled again.
    contest = scene("open id=it kind=initiative skill=Climb")
    assert odds_of(contest, parse_line(FINISH)).winners["Ada"] == Fraction(26, 32)
    assert simulate(contest, parse_line(FINISH), seed=1).winners["Ada"] == pytest.approx(8125, abs=150)


def test_any_good_outcome_is_a_hit(scene):
    assert odds_of(scene(), parse_line("attack who=Ada name=Kick target=Ben")).down == Fraction(4, 6) / 4


def test_damage_that_a_game_decides_itself_is_not_guessed(install):
    install(type("Own", (Under,), {"commands": {Damage: lambda table, command: iter(())}}))
    with pytest.raises(NoOdds, match="a rule of its own"):
        odds_of(start("under", cast=CAST), parse_line("damage dice=d6 target=Ben"))


def test_a_winner_has_the_chances_of_all_the_outcomes_that_they_win_by(scene):
    dare = scene("open id=it kind=dare who=Ada skill=Climb")
    assert odds_of(dare, parse_line(FINISH)).winners == {"Ada": Fraction(4, 6)}
    estimate = simulate(dare, parse_line(FINISH), runs=600, seed=1)
    assert estimate.winners == {"Ada": 600 - estimate.outcomes["failure"]}
