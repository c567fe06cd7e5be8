"""The odds of rolls and challenges under conditions with dice, lists of NDs, costs and prices."""

from fractions import Fraction

import pytest

from scenelog.scenes import Refused
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, chart_of, odds_of, simulate
from support import play, start

FINISH = "finish challenge=it"
CAST = {
    who: {"attributes": {"Might": "d3+1"}, "skills": {"Climb": 0}, "resources": {"PV": 2}}
    for who in ("Ada", "Ben")
}
EXTENDED = "open id=it kind=extended who=Ada attribute=Might skill=Climb successes=3 failures=2"
SHAKEN = [{"when": "failure", "condition": "Shaken", "modifier": -9}]


def table(*lines):
    return start("attribute-dice", *lines, cast=CAST)


@pytest.mark.parametrize("terms", ["modifier=1d2", "modifier=-1d2 advantage", "disadvantage rolls=test"])
@pytest.mark.parametrize(
    "lines",
    [
        ["test who=Ada attribute=Might nd=4"],
        [
            "open id=it kind=single who=Ben attribute=Might nd=4",
            "help who=Ada helps=Ben challenge=it attribute=Might modifiers.aid=6",
        ],
        ["open id=it kind=single who=Ada attribute=Might nd=4", FINISH],
        ["open id=it kind=collective attribute=Might nd=4", FINISH],
        ["open id=it kind=extended who=Ada attribute=Might skill=Climb successes=2 failures=1 nd=4", FINISH],
    ],
)
def test_a_conditions_dice_and_advantage_are_counted(brute_force, terms, lines):
    scene = table(f"condition who=Ada name=Hex {terms}", *lines[:-1])
    assert odds_of(scene, parse_line(lines[-1])).outcomes == brute_force(scene, lines[-1]).outcomes


def test_two_conditions_dice_add_up_in_a_contest_and_in_an_estimate():
    scene = table("condition who=Ada name=A modifier=1d4", "condition who=Ada name=B modifier=-1d2")
    play(scene, "open id=it kind=initiative attribute=Might")
    totals = (1, 3, 8)  # A 1 halves the total, and a 3 doubles it.
    bonuses = [one - other for one in range(1, 5) for other in (1, 2)]
    leads = [ada - ben for by in bonuses for ada in ((2 + by) // 2, 3 + by, 8 + 2 * by) for ben in totals]
    first = Fraction(sum(lead > 0 for lead in leads), sum(lead != 0 for lead in leads))
    assert odds_of(scene, parse_line(FINISH)).winners["Ada"] == first
    assert simulate(scene, parse_line(FINISH), seed=1).winners["Ada"] == pytest.approx(
        first * 10_000, abs=200
    )


def test_exploding_dice_of_a_condition_are_left_to_an_estimate():
    scene, test = (
        table("condition who=Ada name=A modifier=1d2!"),
        parse_line("test who=Ada attribute=Might nd=20"),
    )
    with pytest.raises(NoOdds, match="simulate"):
        odds_of(scene, test)
    assert simulate(scene, test, runs=2000, seed=1).outcomes["success"] > 20


def test_a_play_of_cards_gets_a_conditions_dice():
    cast = {"Ada": {"attributes": {"Might": 0}}}
    scene = start(
        "luck-cards",
        "condition who=Ada name=A modifier=1d4",
        "open id=it kind=single nd=9 attribute=Might",
        cast=cast,
        seed=1,
    )
    card = scene.state.hands["Ada"][0]
    worth = scene.rule_set.card_value(card, scene.rule_set.options_of(scene.state))
    found = odds_of(scene, parse_line(f"play who=Ada cards={card} nd={worth + 1}"))
    assert found.outcomes["success"] == Fraction(3, 4)
    best = max(
        scene.rule_set.card_value(one, scene.rule_set.options_of(scene.state))
        for one in scene.state.hands["Ada"]
    )
    play(scene, f"open id=next kind=single attribute=Might nd={best + 1}")
    assert simulate(scene, parse_line("finish challenge=next"), runs=400, seed=1).outcomes[
        "success"
    ] == pytest.approx(300, abs=40)


@pytest.mark.parametrize(
    "before", [[], ["test who=Ada challenge=it faces=3"], ["raise challenge=it by=1 reason=fog"]]
)
def test_the_nd_moves_with_the_successes(brute_force, before):
    scene = table(f"{EXTENDED} nd=1,3,4", *before)
    found = odds_of(scene, parse_line(FINISH))
    assert found.outcomes == brute_force(scene, FINISH).outcomes
    assert chart_of(scene, parse_line(FINISH))[scene.state.challenges["it"].nd] == found.outcomes["success"]


def test_a_price_that_changes_no_roll_leaves_the_odds_exact(brute_force):
    scene = table()
    scene.do(parse_line(f"{EXTENDED} nd=3") | {"each": [{"when": "failure", "damage": "1d2"}]})
    assert odds_of(scene, parse_line(FINISH)).outcomes == brute_force(scene, FINISH).outcomes


def test_a_price_after_the_only_roll_leaves_the_odds_exact(brute_force):
    scene = table()
    scene.do(parse_line("open id=it kind=single who=Ada attribute=Might nd=3") | {"each": SHAKEN})
    assert odds_of(scene, parse_line(FINISH)).outcomes == brute_force(scene, FINISH).outcomes


def test_a_price_that_changes_later_rolls_is_left_to_an_estimate(brute_force):
    scene = table()
    scene.do(parse_line(f"{EXTENDED} nd=3") | {"each": SHAKEN})
    with pytest.raises(NoOdds, match="simulate"):
        odds_of(scene, parse_line(FINISH))
    estimate = simulate(scene, parse_line(FINISH), runs=1000, seed=1)
    low, high = estimate.interval(estimate.outcomes["success"], 0.999)
    assert low < brute_force(scene, FINISH).outcomes["success"] < high


def test_a_roll_that_costs_actions_has_odds_only_while_it_can_be_paid_for():
    order = "open id=order kind=initiative attribute=Might actions=1", "test who=Ada challenge=order faces=3"
    scene = table(*order, "test who=Ben challenge=order faces=2", f"{EXTENDED} nd=3 cost=1")
    test = "test who=Ada challenge=it"
    assert odds_of(scene, parse_line(test)).outcomes["success"] == Fraction(2, 3)
    with pytest.raises(NoOdds, match="simulate"):
        odds_of(scene, parse_line(FINISH))
    assert simulate(scene, parse_line(FINISH), runs=20).outcomes == {"open": 20}
    play(scene, test)
    with pytest.raises(Refused, match="action"):
        odds_of(scene, parse_line(test))
