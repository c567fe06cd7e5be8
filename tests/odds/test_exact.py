"""Exact odds against the real rules. Small dice keep the brute force small."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from scenelog.scenes import Refused
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import odds_of
from scenelog.scenes.odds.exact import walked_odds
from support import play, refusal, start

SMALL = {
    "Ada": {"attributes": {"Might": "d4+1", "Wits": "d3+2"}, "skills": {"Climb": 1, "Lore": 0}},
    "Ben": {"attributes": {"Might": "d3+1", "Wits": "d3+2"}, "skills": {"Climb": 1, "Lore": 2}},
    "Cid": {"attributes": {"Might": "d3-4", "Wits": "d3+2"}},
}
DICE = "attribute-dice"
FINISH = "finish challenge=it"
HELP = "help who=Cid helps=Ada challenge=it attribute=Wits modifiers.rope=9 faces=2"
LUCKY = "help who=Ada helps=Ben challenge=it effects=luck,cancel-situation faces=20"
MAIN = "open id=it kind=extended form=main-skill who=Ada,Ben nd=5 attribute=Might skill=Climb"
LORE = "tests.Ben.skill=Lore tests.Ben.approach=reads"
SERIES = "open id=it kind=series who=Ben,Ada successes=2 tolerated=1 attribute=Might"

FINITE = {
    "a test": (DICE, "test who=Ada nd=5 attribute=Might skill=Climb"),
    "advantage": (DICE, "test who=Ada nd=5 attribute=Might advantage"),
    "disadvantage": ("d20", "test who=Ada nd=12 attribute=Might disadvantage situation=-2"),
    "both at once": ("d10", "test who=Ada nd=7 advantage disadvantage"),
    "a halved negative total beats a doubled one": (
        DICE,
        "test who=Cid nd=-4 attribute=Might modifiers.x=-1",
    ),
    "only a natural 20": ("d20", "test who=Ada nd=50"),
    "typed-in faces": ("d20", "test who=Ada nd=10 faces=15"),
    "a helped test": (
        DICE,
        "open id=it kind=single who=Ada nd=5 attribute=Might",
        HELP,
        "test who=Ada challenge=it",
    ),
    "a help": (
        "d20",
        "open id=it kind=single who=Ben nd=5",
        "help who=Ada helps=Ben challenge=it attribute=Might effects=luck advantage",
    ),
    "single": ("d10", "open id=it kind=single who=Ada nd=8 attribute=Might", FINISH),
    "extended": (
        DICE,
        "open id=it kind=extended who=Ada nd=5 attribute=Might skill=Climb failures=2",
        FINISH,
    ),
    "extended from the middle, raised, with help for one roll": (
        DICE,
        "open id=it kind=extended who=Ada nd=4 attribute=Might skill=Climb",
        "test who=Ada challenge=it faces=3",
        "raise challenge=it by=2 reason=rain",
        HELP,
        FINISH,
    ),
    "extended in turns": (DICE, f"{MAIN} successes=2", HELP.replace("Ada", "Ben"), FINISH),
    "an alternative is spent": (DICE, MAIN, f"{FINISH} {LORE}"),
    "the main skill is owed": (
        DICE,
        f"{MAIN} successes=2 failures=4 reuse",
        f"{FINISH} {LORE}",
    ),
    "the main skill was paid": (
        DICE,
        f"{MAIN} reuse",
        "test who=Ada challenge=it faces=4",
        f"{FINISH} {LORE}",
    ),
    "free": (
        DICE,
        "open id=it kind=extended form=free who=Ada,Ben nd=5 successes=2 failures=2",
        f"{FINISH} tests.Ada={{attribute:Might,approach:a}} tests.Ben={{attribute:Wits,approach:b}}",
    ),
    "collective": (
        DICE,
        "open id=it kind=collective nd=4 attribute=Wits",
        f"{FINISH} tests.Ben.advantage=true",
    ),
    "collective from the middle": (
        DICE,
        "open id=it kind=collective nd=5 attribute=Might",
        "abstain who=Cid challenge=it",
        HELP,
        FINISH,
    ),
    "collective with one who cannot roll": (
        DICE,
        "open id=it kind=collective nd=5 attribute=Wits skill=Climb technical",
        FINISH,
    ),
    "opposed, settled by skill": (
        DICE,
        "open id=it kind=opposed who=Ada,Ben attribute=Wits skill=Lore",
        HELP,
        FINISH,
    ),
    "competitive": (DICE, "open id=it kind=competitive nd=6 attribute=Might skill=Lore", FINISH),
    "ranked": (DICE, "open id=it kind=competitive nd=30 attribute=Might skill=Lore ranked", FINISH),
    "competitive after a miss": (
        DICE,
        "open id=it kind=competitive nd=7 attribute=Might skill=Lore",
        "test who=Ben challenge=it faces=2",
        FINISH,
    ),
    "competitive with one who cannot roll": (
        DICE,
        "open id=it kind=competitive nd=7",
        f"{FINISH} tests.Ada.attribute=Wits",
    ),
    "d20 opposed": ("d20", "open id=it kind=opposed who=Ada,Ben attribute=Might", LUCKY, FINISH),
    "d20 opposed against a natural 20": (
        "d20",
        "open id=it kind=opposed attribute=Might",
        "test who=Cid challenge=it faces=20",
        f"{FINISH} tests.Ben.situation=2",
    ),
    "d20 opposed of twins": (
        "d20",
        "open id=it kind=opposed",
        "test who=Ada challenge=it faces=14 attribute=Might",
        FINISH,
    ),
    "timed": (
        "d20",
        "open id=it kind=timed who=Ben nd=12 successes=3 interval=2 deadline=7",
        "test who=Ben challenge=it faces=15",
        LUCKY,
        f"{FINISH} tests.Ben.situation=-3",
    ),
    "a series with one who cannot roll": ("d20", SERIES, f"{FINISH} tests.Ada.attribute=Wits"),
    "a series that cannot go on": (
        "d20",
        SERIES,
        "test who=Ada challenge=it faces=10",
        f"{FINISH} tests.Ada.attribute=Wits",
    ),
}

ENDLESS = {
    "opposed": (DICE, "open id=it kind=opposed who=Ada,Ben attribute=Might skill=Climb", HELP, FINISH),
    "opposed in a tie-break": (
        DICE,
        "open id=it kind=opposed who=Ada,Ben",
        "test who=Ada challenge=it attribute=Might faces=2",
        "test who=Ben challenge=it attribute=Might faces=2",
        FINISH,
    ),
    "competitive": (
        DICE,
        "open id=it kind=competitive nd=4 attribute=Wits",
        f"{FINISH} tests.Ada.advantage=true",
    ),
    "initiative": (
        DICE,
        "open id=it kind=initiative attribute=Wits",
        f"{FINISH} tests.Ada.disadvantage=true",
    ),
    "initiative with the first place taken": (
        DICE,
        "open id=it kind=initiative attribute=Wits",
        "test who=Ada challenge=it faces=2",
        "test who=Ben challenge=it faces=3",
        "test who=Cid challenge=it faces=2",
        FINISH,
    ),
    "d10 initiative": ("d10", "open id=it kind=initiative who=Ada,Ben attribute=Might", FINISH),
    "series": ("d20", SERIES, LUCKY, FINISH),
    "a series of three, half an exchange in": (
        "d20",
        SERIES.replace("Ben,Ada", "Ben,Ada,Cid"),
        "test who=Ada challenge=it faces=9",
        "test who=Cid challenge=it faces=20",
        FINISH,
    ),
    "timed with no deadline": (
        "d20",
        "open id=it kind=timed who=Ben nd=12 successes=3 interval=1",
        LUCKY,
        FINISH,
    ),
}


def staged(rules, *lines):
    *earlier, last = lines
    return start(rules, *earlier, **({"cast": SMALL} if rules == DICE else {})), last


@pytest.mark.parametrize("case", FINITE)
def test_odds_equal_brute_force(case, brute_force):
    scene, last = staged(*FINITE[case])
    odds, forced = odds_of(scene, parse_line(last)), brute_force(scene, last)
    assert (odds.outcomes, odds.winners) == (forced.outcomes, forced.winners)
    assert odds.rolls == pytest.approx(forced.rolls)
    assert bool(odds.stops) == ("open" in odds.outcomes)


@pytest.mark.parametrize("case", ENDLESS)
def test_endless_odds_are_the_average_of_those_after_each_real_roll(case):
    """No brute force gets to the end of these, but only a loop's true odds meet this equation."""
    scene, last = staged(*ENDLESS[case])
    finish = parse_line(last)
    for _ in range(3):
        who = scene.state.challenges["it"].waiting[0]
        test = {"do": "test", "who": who, "challenge": "it", **finish.get("tests", {}).get(who, {})}
        trial = scene.fork(dice=[2, 2])
        trial.do(test)
        throws = list(product(*(range(1, sides + 1) for sides in trial.state.rolls[-1].event.dice)))
        odds, outcomes, winners, rolls = odds_of(scene, finish), Counter(), Counter(), 0
        goes_on = None
        for faces in throws:
            scene.do(test, faces=list(faces))
            after = after_a_roll(scene, finish)
            for total, chances in zip((outcomes, winners), after[:2], strict=True):
                total.update({key: Fraction(chance, len(throws)) for key, chance in chances.items()})
            rolls += (1 + after[2]) / len(throws)
            goes_on = faces if after[2] and (goes_on is None or faces[0] == 2) else goes_on
            scene.do("void", reason="the next face")
        assert (odds.outcomes, odds.winners) == (outcomes, winners)
        # A new `finish` starts again from the first seat, which moves a series' natural 1 by a roll.
        assert odds.rolls == pytest.approx(rolls, abs=0.5 if "series" in case else 1e-9)
        if goes_on is None:
            break
        scene.do(test, faces=list(goes_on))


def after_a_roll(scene, finish):
    challenge, turns = scene.state.challenges["it"], scene.state.turns
    if challenge.outcome is None:
        odds = odds_of(scene, finish)
        return odds.outcomes, odds.winners, odds.rolls
    winner = challenge.winner or (turns and turns.current)
    return {challenge.outcome: 1}, {winner: 1} if winner else {}, 0


def test_three_of_three_at_one_in_four():
    scene = start(DICE, "open id=it kind=extended who=Ada nd=11 attribute=Wits skill=Climb")
    assert odds_of(scene, parse_line("test who=Ada challenge=it")).outcomes["success"] == Fraction(1, 4)
    assert odds_of(scene, parse_line(FINISH)).outcomes == {
        "success": Fraction(53, 512),
        "failure": Fraction(459, 512),
    }


def test_a_held_roll_is_judged_as_it_would_be_settled():
    held, plain = (parse_line(f"test who=Ada nd=9 attribute=Wits {flag}") for flag in ("hold", ""))
    assert odds_of(start(), held) == odds_of(start(), plain)


def test_a_die_of_a_million_sides():
    scene = start(cast={"Ada": {"attributes": {"Luck": "d1000000"}}})
    odds = odds_of(scene, parse_line("test who=Ada nd=500001 attribute=Luck advantage"))
    assert odds.outcomes["success"] == Fraction(3, 4)


def test_a_crowd_is_not_enumerated():
    cast = {f"C{at}": {"attributes": {"Might": f"d{6 + at % 3 * 2}+{at % 10}"}} for at in range(60)}
    odds = odds_of(
        start(DICE, "open id=it kind=competitive nd=5 attribute=Might", cast=cast), parse_line(FINISH)
    )
    assert sum(odds.winners.values()) == odds.outcomes["won"] == 1
    assert odds.winners["C29"] == odds.winners["C59"] == max(odds.winners.values())


def test_a_crowd_of_equals_shares_the_wins():
    scene = start("d20", "open id=it kind=opposed", cast={f"C{at}": {} for at in range(200)})
    odds = odds_of(scene, parse_line(FINISH))
    sole_best = sum(Fraction(1, 20) * Fraction(face, 20) ** 199 for face in range(20))
    assert set(odds.winners.values()) == {sole_best}


def test_the_limit_of_finish_leaves_a_long_race_open():
    scene = start(DICE, "open id=it kind=extended who=Ada nd=1 attribute=Might skill=Climb successes=1001")
    odds = odds_of(scene, parse_line(FINISH))
    assert (odds.outcomes, odds.rolls) == ({"open": 1}, 1000)
    assert play(scene, FINISH).challenges["it"].successes == 1000
    assert odds_of(scene, parse_line(FINISH)).outcomes == {"success": 1}


@pytest.mark.parametrize(("successes", "failures"), [(7, 4), (3, 999), (998, 5), (2, 5000)])
def test_the_closed_form_of_a_race_equals_its_chain(successes, failures):
    """A lone character who uses the main skill is the same race, but is solved roll by roll."""
    terms = (
        f"kind=extended who=Ada nd=5 attribute=Might skill=Climb successes={successes} failures={failures}"
    )
    closed, chained = (
        odds_of(start(DICE, f"open id=it {terms} form={form}", cast=SMALL), parse_line(FINISH))
        for form in ("fixed-skill", "main-skill")
    )
    assert closed == chained


def test_the_limit_counts_for_a_loop_that_can_well_reach_it():
    scene = start("d20", "open id=it kind=timed who=Ada nd=50 successes=20 interval=1")
    odds = odds_of(scene, parse_line(FINISH))
    assert 0 < odds.outcomes["open"] == 1 - odds.outcomes["success"] < 0.05


@pytest.mark.parametrize(
    "line",
    [
        FINISH,
        "finish challenge=nothing",
        f"{FINISH} tests.Cid.skill=Lore",
        "test who=Ben challenge=it",
        "play who=Ada nd=3",
    ],
)
def test_a_step_that_the_rules_refuse_has_their_refusal(line):
    scene = start(DICE, "open id=it kind=single who=Ada nd=10")
    with pytest.raises(Refused) as caught:
        odds_of(scene, parse_line(line))
    assert caught.value.code == refusal(scene, line)


# The walk has too many positions for these. The test of endless odds holds their models to the rules.
_UNWALKED = ("timed with no deadline", "a series of three, half an exchange in")


@pytest.mark.parametrize("case", [*FINITE, *(f"endless {case}" for case in ENDLESS if case not in _UNWALKED)])
def test_a_fast_model_equals_the_general_walk(case):
    scene, last = staged(*(FINITE.get(case) or ENDLESS[case.removeprefix("endless ")]))
    fast, walked = (solve(scene, parse_line(last)) for solve in (odds_of, walked_odds))
    assert (fast.outcomes, fast.winners) == (walked.outcomes, walked.winners)
    assert fast.rolls == pytest.approx(walked.rolls)
