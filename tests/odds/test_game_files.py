"""The odds in any game file, against the real rules on every sequence of faces, and against icepool."""

from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import note
from odds.any_game import SMALL_FORMULAS, any_condition, any_game, any_number

from chance import plays
from scenelog.scenes import Refused
from scenelog.scenes.dice.expressions import parse_expression
from scenelog.scenes.games import find_game
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.looking_back.chances import RollChances, rarity
from scenelog.scenes.odds import NoOdds, chart_of, odds_of, outcome_chances, simulate
from scenelog.scenes.odds.exact import walked_odds
from scenelog.scenes.odds.spans import Span, span_of
from scenelog.scenes.rules import built_in_game
from support import play, start

FINISH = parse_line("finish challenge=it")
CAST = {"Ada": {"attributes": {"Might": 2}}, "Ben": {"attributes": {"Might": 1}}}
D6, D10 = icepool.d6, icepool.d10


def begun(game, *lines, cast=CAST):
    return start(game, *lines, cast=cast, reactions={})


def outcomes(scene, line):
    return odds_of(scene, parse_line(line)).outcomes


def succeeding(when, dice, **more):
    bands = [{"name": "success", "worth": 1, "when": when}, {"name": "failure", "worth": -1}]
    return {"dice": dice, "nd": " nd" in when, "outcomes": bands, **more}


@plays(60)
def test_one_test_has_the_odds_of_every_real_throw(brute_force, chance):
    note(game := any_game(chance))
    scene = begun(game)
    if chance.random() < 0.3 and "bonus" not in game["dice"]:
        play(scene, "condition who=Ada name=Blessed modifier=1d2")
    edge = chance.choice(["", "advantage", "disadvantage"])
    line = f"test who=Ada attribute=Might {edge} {f'nd={chance.randint(2, 5)}' * game['nd']}"
    found = outcomes(scene, line)
    assert found == brute_force(scene, line).outcomes == walked_odds(scene, parse_line(line)).outcomes
    if not scene.state.cast["Ada"].conditions:
        state = play(scene, line)
        success = found.get("great", 0) + found.get("success", 0)
        assert RollChances(state).of_success(state.rolls[-1].event) == success


CHALLENGES = [
    "opposed",
    "competitive",
    "collective",
    "extended who=Ada skill=Climb successes=2 failures=2",
    "series successes=2 tolerated=0",
    "timed who=Ada successes=2 interval=1 deadline=3",
    "clock who=Ada,Ben segments=3",
    "initiative",
    "initiative ties=bonus",
]


def opened(chance, kind):
    game = any_game(chance, SMALL_FORMULAS) | {"opposed": chance.choice(["highest", "sole-critical", "duel"])}
    has_nd = game["nd"] and kind.split()[0] not in ("opposed", "series", "initiative")
    cast = {who: {"attributes": {"Might": chance.choice([1, 2])}, "skills": {"Climb": 0}} for who in CAST}
    scene = begun(game, f"open id=it attribute=Might kind={kind} {'nd=3' * has_nd}", cast=cast)
    if chance.random() < 0.5:
        scene.do("condition", who=chance.choice(list(CAST)), name="Spurred", modifier=2, until="roll")
    note((game, cast))
    return scene


@pytest.mark.parametrize("kind", CHALLENGES)
@plays(6)
def test_the_fast_model_of_each_kind_equals_the_walk(kind, chance):
    scene = opened(chance, kind)
    fast, walked = odds_of(scene, FINISH), walked_odds(scene, FINISH)
    assert (fast.outcomes, fast.winners) == (walked.outcomes, walked.winners)
    assert fast.rolls == pytest.approx(walked.rolls)


@pytest.mark.parametrize("kind", [CHALLENGES[at] for at in (2, 3, 5, 8)])
@plays(5)
def test_a_challenge_of_few_rolls_has_the_odds_of_every_real_finish(brute_force, kind, chance):
    scene = opened(chance, kind)
    found, forced = odds_of(scene, FINISH), brute_force(scene, "finish challenge=it")
    assert (found.outcomes, found.winners) == (forced.outcomes, forced.winners)


@pytest.mark.parametrize(
    ("kind", "key", "chance"),
    [
        # Ada's first roll is 2 or 3, and every other roll is 1 or 2.
        ("opposed", "Ada", Fraction(3, 4) + Fraction(1, 4) / 2),
        ("initiative", "Ada", Fraction(3, 4) + Fraction(1, 4) / 2),
        ("extended who=Ada nd=2 skill=Climb successes=2 failures=1", "success", Fraction(1, 2)),
        ("series successes=2 tolerated=0", "success", Fraction(3, 4) / 2 + Fraction(1, 4) / 4),
    ],
)
def test_a_condition_that_lasts_one_roll_does_not_help_the_next(kind, key, chance):
    game = {"dice": "d2", "kinds": ["opposed", "series", "extended"], "opposed": "duel"}
    scene = begun(game, f"open id=it kind={kind}", "condition who=Ada name=Spurred modifier=1 until=roll")
    odds = odds_of(scene, FINISH)
    assert (odds.outcomes | odds.winners)[key] == chance


def test_an_initiative_with_no_rerolls_is_exact_for_a_crowd():
    cast = {f"C{at}": {"attributes": {"DEX": at % 4}} for at in range(24)}
    scene = begun("5e", "open id=it kind=initiative", cast=cast)
    odds = odds_of(scene, FINISH)
    assert (odds.rolls, sum(odds.winners.values())) == (24, 1)
    assert odds.winners["C3"] > odds.winners["C7"] > odds.winners["C2"]
    assert simulate(scene, FINISH, seed=1).winners["C3"] == pytest.approx(
        10_000 * odds.winners["C3"], rel=0.1
    )


def test_harm_on_the_way_leaves_exact_odds_unless_the_dying_roll_otherwise(brute_force):
    def climbing(**terms):
        game = {
            "dice": "d2",
            "kinds": ["extended"],
            "dying": {"save": {"nd": 2}},
            "conditions": {"Dying": terms},
        }
        scene = begun(game, cast={"Ada": {"player": "ana", "resources": {"HP": 1}, "skills": {"Climb": 0}}})
        each = [{"when": "failure", "damage": 1}]
        scene.do("open", id="it", kind="extended", nd=2, skill="Climb", successes=2, each=each)
        return scene

    assert odds_of(climbing(), FINISH).outcomes == brute_force(climbing(), "finish challenge=it").outcomes
    with pytest.raises(NoOdds, match="conditions change the rolls"):
        odds_of(climbing(modifier=-1), FINISH)


def test_a_clock_says_how_many_rolls_fill_it():
    scene = begun("fitd", "open id=it kind=clock who=Ada segments=4 attribute=Might")
    play(scene, "tick challenge=it by=1")
    odds, ticks = odds_of(scene, FINISH), icepool.Die({0: 9, 1: 16, 2: 10, 3: 1})
    assert odds.outcomes == {"success": 1} and chart_of(scene, FINISH) == {}
    assert odds.within == {rolls: (rolls @ ticks).probability(">=", 3) for rolls in range(1, 6)}
    assert odds.data()["within"]["1"] == "1/36"
    unfilled = sum((rolls @ ticks).probability("<", 3) for rolls in range(1, 30))
    assert odds.rolls == pytest.approx(1 + float(unfilled))
    assert simulate(scene, FINISH, seed=1).rolls == pytest.approx(odds.rolls, abs=0.05)


def test_a_clock_that_no_roll_can_fill_is_left_open():
    scene = begun(succeeding("dice > 6", "d6", kinds=["clock"]), "open id=it kind=clock who=Ada segments=4")
    odds = odds_of(scene, FINISH)
    assert (odds.outcomes, odds.within) == ({"open": 1}, {})


LARGE = {
    "10d6kh1": ("dice == 6 and count(6) >= 2", 10 @ (D6 == 6) >= 2),
    "20d10>=8": ("dice >= 7", 20 @ (D10 > 7) >= 7),
    "20d10>=7": ("dice > count(1)", 20 @ D10.map(lambda face: (face > 6) - (face == 1)) > 0),
    "20d10": ("count(8) + count(9) + count(10) >= 7", 20 @ (D10 > 7) >= 7),
    "8d6": ("max(count(5), count(6)) >= 4", D6.pool(8).keep_outcomes([5, 6]).largest_count() >= 4),
    "12d6dl3": ("dice > 38 and count(7) == 0", D6.highest(12, 9) > 38),
    "9d6+2": ("dice - face(9) > 30", 8 @ D6 + 2 > 30),
    "30dF": ("count(-1) > 12", 30 @ (icepool.d3 == 1) > 12),
}


@pytest.mark.parametrize("dice", LARGE)
def test_a_large_pool_is_counted_by_what_the_file_reads(dice):
    when, holds = LARGE[dice]
    game = find_game(succeeding(when, dice, total="bonus"), None)
    assert outcome_chances(game, 0)["success"] == holds.probability(True)


@pytest.mark.parametrize(
    ("dice", "when", "chance"),
    [
        ("d6!", "dice >= 9", Fraction(1, 6) * Fraction(4, 6)),
        ("2d6!", "count(6) >= 2", 1 - Fraction(25, 36) * (1 + Fraction(2, 6))),
        ("2d6!kh1", "face(1) == 1 and face(2) == 1 or dice == 6", Fraction(12, 36)),
        ("2d6!!kh1", "dice > 7 and count(7) == 0 and face(2) < 7", 1 - (1 - Fraction(5, 36)) ** 2),
        ("d6!!", "dice == 7 and count(1) == 1 and face(1) == 6", Fraction(1, 36)),
        ("d6rr1", "face(1) == 1 and dice == 6 and count(6) == 1", Fraction(1, 30)),
        ("d4ro1!", "count(1) == 2 and count(4) == 0", Fraction(1, 16)),
        ("d4ro1+d4", "face(2) == 1 and count(1) > 1", Fraction(1, 16)),
    ],
)
def test_dice_that_call_for_more_are_followed_as_in_a_free_roll(dice, when, chance):
    odds = odds_of(begun(succeeding(when, dice)), parse_line("test who=Ada"))
    assert odds.outcomes["success"] == chance
    assert (odds.cut_off is not None and odds.cut_off.chance < 1e-5) == ("!" in dice)


@pytest.mark.parametrize(("dice", "when"), [("d6rr1", "count(1) > 0"), ("d6!+d4", "face(2) > 4")])
def test_what_endless_dice_put_out_of_reach_is_simulated(dice, when):
    scene, test = begun(succeeding(when, dice)), parse_line("test who=Ada")
    with pytest.raises(NoOdds, match="too large"):
        odds_of(scene, test)
    chance = 1 / 6 if "rr" in dice else 1 / 18
    assert simulate(scene, test, runs=1500, seed=1).outcomes["success"] == pytest.approx(
        1500 * chance, rel=0.25
    )


@plays(40)
def test_bounds_hold_every_value_of_an_expression(chance):
    names = ["dice", "bonus", "count(3)", "face(1)"]
    written = chance.choice([any_number, any_condition])(chance, names, 2)
    expression = parse_expression(written, ["dice", "bonus", "count", "face"])
    low = chance.randint(-3, 5)
    die = Span(low, low + chance.randint(0, 3))
    least, most = span_of(
        expression.tree, {"bonus": Span(2, 2)} | dict.fromkeys(("dice", "count", "face"), die)
    )
    values = [
        expression.evaluate({"bonus": 2, "dice": face, "count": (face,), "face": (face,)})
        for face in range(die.low, die.high + 1)
    ]
    assert least <= min(values) <= max(values) <= most, written
    assert least == most or die.low < die.high


@plays(12)
def test_a_large_die_is_split_into_ranges_of_one_verdict(chance):
    note(game := any_game(chance, ["d150"], nd=True))
    scene, test = begun(game), parse_line(f"test who=Ada attribute=Might nd={chance.randint(1, 150)}")
    assert odds_of(scene, test) == walked_odds(scene, test)


def test_a_line_that_fails_for_some_throws_leaves_no_odds():
    scene = begun({"dice": "d6", "total": "12 // (dice - 3)"})
    for answer in (odds_of, simulate):
        with pytest.raises(NoOdds, match=r'total = "12 // \(dice - 3\)".*for some of the ways.*zero'):
            answer(scene, parse_line("test who=Ada nd=3"))


def test_a_line_that_fails_at_another_nd_leaves_only_the_chart_empty():
    scene, test = begun(succeeding("dice >= 12 // nd", "d6")), parse_line("test who=Ada nd=4")
    assert (odds_of(scene, test).outcomes["success"], chart_of(scene, test)) == (Fraction(2, 3), {})


@pytest.mark.parametrize(
    ("game", "bonus", "nd", "chances"),
    [
        ("5e", 3, 24, "0 1"),
        ("d20", 3, 24, "1/20 19/20"),
        ("pbta", 1, None, "5/18 4/9 5/18"),
        ("fitd", 0, None, "0 1/36 2/9 3/4"),
        ("fitd", 3, None, "2/27 25/72 49/108 1/8"),
        ("fate", 2, 2, "5/81 26/81 19/81 31/81"),
        ("attribute-dice", 3, 10, "1/4 3/4"),
        ("luck-cards", 0, 14, "1/18 17/18"),
        (succeeding("dice > 2", "{skill}d2"), 2, None, "3/4 1/4"),
    ],
)
def test_the_chances_of_a_plain_test_need_no_scene(game, bonus, nd, chances):
    rules = find_game(game, None)
    expected = zip(rules.outcomes, map(Fraction, chances.split()), strict=True)
    assert list(outcome_chances(rules, bonus, nd).items()) == list(expected)


def test_a_plain_test_takes_the_attributes_die_and_needs_its_nd():
    rules = find_game("attribute-dice", None)
    assert outcome_chances(rules, 0, 8, die=4)["success"] == Fraction(1, 4)
    with pytest.raises(Refused):
        outcome_chances(rules, 0)


def test_a_death_save_has_odds():
    scene = begun("5e", "change who=Ada by=-5", cast={"Ada": {"player": "ana", "resources": {"HP": 5}}})
    assert outcomes(scene, "death-save who=Ada")["success"] == Fraction(11, 20)


def test_luck_knows_a_save_from_a_test_and_one_that_a_condition_fails():
    scene = begun(succeeding("dice > nd - save", "d4") | {"conditions": {"Held": {"fails_saves": "Might"}}})
    lines = ["test who=Ada attribute=Might nd=2", "test who=Ada attribute=Might nd=2 save"]
    state = play(scene, *lines, "condition who=Ada name=Held", lines[1])
    chances = Counter(RollChances(state).of_success(roll.event) for roll in state.rolls)
    assert chances == {Fraction(1, 2): 1, Fraction(3, 4): 1, 0: 1}


def test_the_better_of_two_throws_is_not_the_best_of_their_dice():
    roll = play(begun("pbta"), "test who=Ada advantage faces=6,6,1,2").rolls[-1].event
    assert rarity(roll) == (1 - Fraction(35, 36) ** 2, True)


def test_python_may_override_a_hook_of_a_file_that_counts_faces(install):
    class Lenient(built_in_game("fitd")):
        name = "lenient"

        def outcome(self, roll, options):
            return "partial" if roll.kept == 3 else super().outcome(roll, options)

    install(Lenient)
    chances = outcomes(begun("lenient"), "test who=Ada attribute=Might")
    assert (chances["critical"], chances["failure"]) == (Fraction(1, 36), Fraction(1, 9))
