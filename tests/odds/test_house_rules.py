"""A house rule keeps the fast odds of its kinds, and they agree with the general walk."""

from fractions import Fraction

import pytest

from scenelog.scenes import rules as contract
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, odds_of, simulate
from scenelog.scenes.odds.exact import walked_odds
from scenelog.scenes.odds.models import Chain, Ending
from scenelog.scenes.rules import Collective, Progress
from scenelog.scenes.rules.games.attribute_dice import AttributeDice
from scenelog.scenes.rules.games.d10 import D10
from scenelog.scenes.rules.games.luck_cards import LuckCards
from support import start

FINISH = parse_line("finish challenge=it")
CAST = {
    "Ada": {"attributes": {"Might": 1}, "skills": {"Climb": 1, "Lore": 0}},
    "Ben": {"attributes": {"Might": 0}, "skills": {"Climb": 1, "Lore": 2}},
    "Cid": {"attributes": {"Might": 1}},
}


def graded(self, roll, options):
    return "great" if roll.margin > 1 else "fair" if roll.margin >= 0 else "mixed" if roll.kept > 1 else "bad"


def two_is_high(self, faces, dice):
    return {2: "high", 3: "low"}.get(faces[0])


HOUSE_RULES = {
    "none": {},
    "criticals in the middle": {"critical": two_is_high},
    "scaling": {"critical": two_is_high, "scaled": lambda self, total, one: total + 3 * (one == "high")},
    "more outcomes": {"outcomes": {"great": 2, "fair": 1, "mixed": 0, "bad": -1}, "outcome": graded},
    "odd totals succeed": {"outcome": lambda self, roll, options: ("failure", "success")[roll.total % 2]},
    "worth": {"worth": lambda self, faces: faces[0] * 3 % 4},
    "a pool": {"dice": lambda self, attribute: (2, 2), "worth": max},
    "doubles succeed": {
        "dice": lambda self, attribute: (2, 2),
        "outcome": lambda self, roll, options: "success" if roll.faces[0] == roll.faces[1] else "failure",
    },
    "rolling under": {"rolls_under": True, "takes_nd": False, "advantage_keeps": "lower"},
}
CHALLENGES = {
    "Single": "who=Ada",
    "Collective": "",
    "Extended": "form=main-skill who=Ada,Ben successes=2 reuse",
    "Timed": "who=Ada successes=3 interval=1 deadline=4",
    "Competitive": "",
    "Duel": "who=Ada,Cid",
    "HighestWins": "",
    "SoleCriticalWins": "",
    "Initiative": "who=Ada,Ben",
    "Series": "who=Ada,Ben successes=2 tolerated=0",
}


def house(game, **declared):
    return type("House", (game,), {"name": "house", **declared})


@pytest.mark.parametrize("name", CHALLENGES)
@pytest.mark.parametrize("rule", HOUSE_RULES)
def test_the_fast_odds_equal_the_walk(install, rule, name):
    kind = getattr(contract, name)
    declared = {"critical": two_is_high} if kind.needs else {}
    install(game := house(D10, sides=4, kinds=(kind(),), **declared | HOUSE_RULES[rule]))
    nd = "nd=4" * (game.takes_nd and kind.judged)
    opening = f"open id=it kind={kind.name} attribute=Might skill=Climb {nd} {CHALLENGES[name]}"
    tests = {"Ada": {"advantage": True}} if name != "Series" else {}
    tests |= {"Ben": {"skill": "Lore", "approach": "reads"}} if name == "Extended" else {}
    scene, finish = start("house", opening, cast=CAST), FINISH | {"tests": tests}
    fast, walked = odds_of(scene, finish), walked_odds(scene, finish)
    assert (fast.outcomes, fast.winners) == (walked.outcomes, walked.winners)
    assert fast.rolls == pytest.approx(walked.rolls)


@pytest.mark.parametrize(
    "declared",
    [
        {},
        {"critical": two_is_high},
        {"dice": lambda self, attribute: (12,)},
        HOUSE_RULES["worth"],
        HOUSE_RULES["more outcomes"],
        {"kinds": (type("Team", (Collective,), {"rule": "X1", "show": lambda *_: ()})(),)},
    ],
)
def test_a_collective_of_six_needs_no_more_than_a_hundredth_of_the_budget(install, monkeypatch, declared):
    install(house(AttributeDice, **declared))
    cast = {f"C{at}": {"attributes": {"Might": f"d10+{at}"}} for at in range(6)}
    scene = start("house", "open id=it kind=collective nd=4 attribute=Might", cast=cast)
    monkeypatch.setattr("scenelog.scenes.odds.exact.EXACT", 15_000)
    assert sum(odds_of(scene, FINISH).outcomes.values()) == 1


class FirstFailureEnds(Collective):
    def advance(self, standing, made):
        return super().advance(standing, made) if made.succeeded else Progress(standing, "grave-failure")


def test_a_kind_that_overrides_advance_is_walked(install):
    install(house(D10, kinds=(FirstFailureEnds(),)))
    scene = start("house", "open id=it kind=collective nd=6 attribute=Might", cast=CAST)
    everyone = Fraction(6 * 5 * 6, 1000)
    assert odds_of(scene, FINISH).outcomes == {"absolute-success": everyone, "grave-failure": 1 - everyone}


def test_ties_that_never_break_leave_an_initiative_open(install):
    install(house(D10, sides=1))
    assert odds_of(start("house", "open id=it kind=initiative"), FINISH).outcomes == {"open": 1}


def test_automatic_may_give_each_character_other_fields(install, brute_force):
    def automatic(self, table, who, fields):
        return {**fields, "modifiers": {"luck": 3}} if who == "Ben" else fields

    install(house(D10, sides=4, automatic=automatic))
    scene = start("house", "open id=it kind=opposed")
    assert odds_of(scene, FINISH).winners == brute_force(scene, "finish challenge=it").winners


def test_a_house_rule_of_cards_keeps_the_odds_of_a_hidden_hand(install):
    install(house(LuckCards))
    views = (
        start(game, "open id=it kind=joint nd=15", seed=1).seen_by("ana") for game in ("house", "luck-cards")
    )
    assert odds_of(next(views), FINISH) == odds_of(next(views), FINISH)


def test_a_house_rule_that_reads_suits_is_sampled_and_not_guessed(install):
    def outcome(self, roll, options):
        return "success" if roll.cards[0].endswith("S") else "failure"

    install(house(LuckCards, outcome=outcome))
    view = start("house", "open id=it kind=single who=Ben nd=5", seed=1).seen_by("ana")
    with pytest.raises(NoOdds, match="too large"):
        odds_of(view, FINISH)
    assert set(simulate(view, FINISH, runs=200, seed=1).outcomes) == {"success", "failure"}


def always_fails(finishing):
    return Chain.of_one([(1, 1, Ending("failure"))])


def test_a_games_own_model_is_used_but_not_inherited(install):
    game = house(D10, fast_odds={"single": f"{__name__}:always_fails"})
    for rules, outcome in ((game, "failure"), (house(game), "success")):
        install(rules)
        assert odds_of(start("house", "open id=it kind=single who=Ada nd=1"), FINISH).outcomes == {outcome: 1}
