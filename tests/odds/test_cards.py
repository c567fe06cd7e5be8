"""Odds with cards: given the hands, and over those that a player has not seen."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import pytest

from scenelog.scenes import Refused
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, odds_of, simulate
from scenelog.scenes.rules.games.luck_cards.cards import DECK, CardOptions, value
from support import play, start

FINISH = {"do": "finish", "challenge": "it"}
VALUES = {card: value(card, CardOptions()) for card in DECK}


def dealt(*lines, options=(), **hands):
    """A scene with these hands. Ada is ana's."""
    cast = {
        who: {"player": "ana" if who == "Ada" else None, "hand_size": len(hand)}
        for who, hand in hands.items()
    }
    deals = (f"deal who={who} draws={','.join(hand)}" for who, hand in hands.items())
    return start("luck-cards", *deals, *lines, cast=cast, options={"physical_deck": True, **dict(options)})


def unseen(*seen):
    return [VALUES[card] for card in DECK if card not in seen]


@pytest.mark.parametrize("terms", ["single who=Ben nd=9", "joint nd=16", "initiative"])
@pytest.mark.parametrize("seed", range(4))
def test_given_the_hands_the_odds_are_what_finish_does(terms, seed):
    cast = {
        who: {"attributes": {"Wits": at * 25 * (terms == "initiative") + 1}}
        for at, who in enumerate(["Ada", "Ben"])
    }
    scene = start("luck-cards", f"open id=it kind={terms} attribute=Wits", cast=cast, seed=seed)
    odds, state = odds_of(scene, FINISH), play(scene, "finish challenge=it")
    assert (odds.outcomes, odds.rolls) == ({state.challenges["it"].outcome: 1}, len(state.rolls))
    assert odds.winners == ({state.turns.current: 1} if state.turns else {})


def test_a_play_is_certain_and_needs_no_draws():
    scene = dealt(Ada=["9H", "2C"])
    assert odds_of(scene, parse_line("play who=Ada nd=9 cards=9H")).outcomes == {"failure": 1}
    assert odds_of(scene, parse_line("play who=Ada nd=9 cards=9H,2C")).outcomes == {"success": 1}


def test_a_player_sees_every_unseen_hand_as_equally_likely():
    played = "play who=Ben nd=5 cards=JK1 draws=3C"
    scene = dealt(played, "open id=it kind=single who=Ben nd=7", Ada=["AH", "2C"], Ben=["JK1", "4C"])
    hands = Counter(max(hand) > 7 for hand in combinations(unseen("AH", "2C", "JK1"), 2))
    assert odds_of(scene, FINISH).outcomes == {"failure": 1}
    assert odds_of(scene.seen_by("ana"), FINISH).outcomes["success"] == Fraction(hands[True], hands.total())


def test_unseen_hands_from_one_deck_share_no_card():
    scene = dealt("open id=it kind=joint nd=10", Ada=["9H"], Ben=["2C"], Cid=["3C"])
    deals = Counter(max(deal) > 10 for deal in permutations(unseen("9H"), 2))
    assert odds_of(scene.seen_by("ana"), FINISH).outcomes["success"] == Fraction(deals[True], deals.total())


def test_unseen_hands_from_their_own_decks_are_independent():
    scene = dealt("open id=it kind=joint nd=15", options={"deck": "own"}, Ada=["9H"], Ben=["2C"], Cid=["3C"])
    assert odds_of(scene.seen_by("ana"), FINISH).outcomes["failure"] == Fraction(52, 54) ** 2


@pytest.mark.parametrize("terms", ["joint nd=12", "initiative"])
def test_a_players_answer_is_the_same_whatever_the_others_hold(terms):
    views = [
        dealt(f"open id=it kind={terms}", Ada=["9H", "2S"], Ben=hand).seen_by("ana")
        for hand in (["JK1", "JK2"], ["2C", "3C"])
    ]
    first, second = (simulate(view, FINISH, runs=200, seed=1) for view in views)
    assert first == second
    assert len(first.winners or first.outcomes) == 2


def test_a_player_can_ask_about_a_card_only_if_it_may_be_held():
    view = dealt(Ada=["9H"], Ben=["2C"]).seen_by("ana")
    assert odds_of(view, parse_line("play who=Ben nd=12 cards=JK1")).outcomes == {"success": 1}
    with pytest.raises(Refused, match="Ben does not hold 9H"):
        odds_of(view, parse_line("play who=Ben nd=5 cards=9H"))


def test_a_tie_for_initiative_is_simulated_over_the_pile():
    scene = dealt("open id=it kind=initiative", Ada=["JK1", "AH"], Ben=["JK2", "2C"], Cid=["3C"])
    with pytest.raises(NoOdds, match="simulate"):
        odds_of(scene, FINISH)
    estimate = simulate(scene, FINISH, runs=150, seed=1)
    assert (estimate.winners, estimate.rolls) == ({"Ada": 150}, 5)  # No card that is left beats her ace.


def test_simulated_deals_agree_with_the_odds():
    view = dealt("open id=it kind=joint nd=10", Ada=["9H"], Ben=["2C", "4C"], Cid=["3C"]).seen_by("ana")
    estimate = simulate(view, FINISH, runs=20_000, seed=1)
    low, high = estimate.interval(estimate.outcomes["success"], 0.999)
    assert low < odds_of(view, FINISH).outcomes["success"] < high


def test_a_players_initiative_is_simulated_over_the_unseen_cards():
    view = dealt("open id=it kind=initiative", Ada=["10H"], Ben=["2C"]).seen_by("ana")
    estimate = simulate(view, FINISH, runs=5000, seed=1)
    low, high = estimate.interval(estimate.winners["Ben"], 0.999)
    assert low < Fraction(sum(card > 10 for card in unseen("10H")), 53) < high  # No other card is a 10.
