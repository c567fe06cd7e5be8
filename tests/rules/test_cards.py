"""C1-C6: luck cards."""

import pytest

import verify_export
from scenelog.scenes.rules.games.luck_cards.cards import DECK, CardOptions, value
from support import exported, play, refusal, start

HANDS = (
    "deal who=Ada draws=AH,7S,KC,JK1",
    "deal who=Ben draws=2H,3H,QD,10C",
    "deal who=Cid draws=4H,5H,6H,7H",
)


def physical(*lines, **options):
    return start("luck-cards", *HANDS, *lines, options={"physical_deck": True, **options})


@pytest.mark.parametrize("worst", ["clubs", "spades", "diamonds"])
def test_the_deck_is_worth_273(worst):
    assert len(set(DECK)) == 54
    assert sum(value(card, CardOptions(worst_suit=worst)) for card in DECK) == 273


@pytest.mark.parametrize(
    ("options", "total", "outcome"),
    [
        ({}, 23, "failure"),
        ({"meet_nd": True}, 23, "success"),
        ({"cards_combine": "best"}, 17, "failure"),
        ({"worst_suit": "spades"}, 24, "success"),
    ],
)
def test_a_play_under_each_reading(options, total, outcome):
    state = physical("play who=Ada nd=23 skill=Climb cards=ah,7♠,KC draws=2C,3C,4C", **options).state
    assert (state.rolls[0].cards, state.rolls[0].total, state.rolls[0].outcome) == (
        ["AH", "7S", "KC"],
        total,
        outcome,
    )
    assert state.hands["Ada"] == ["JK1", "2C", "3C", "4C"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("play who=Ada nd=5 cards=2H draws=2C", "not-in-hand"),
        ("play who=Ada nd=5 cards=1H draws=2C", "unknown-card"),
        ("play who=Ada nd=5 cards=AH,AH draws=2C,3C", "named-twice"),
        ("play who=Ada nd=5 cards=AH draws=QD", "not-in-pile"),
        ("play who=Ada nd=5 cards=AH draws=AH", "not-in-pile"),
        ("play who=Ada nd=5 cards=AH", "wrong-draw-count"),
        ("deal who=Ada draws=2C,3C,4C,5C", "already-dealt"),
        ("test who=Ada nd=5", "other-rule-set"),
        ("join who=Dot hand_size=43", "deck-too-small"),
    ],
)
def test_refusals(line, code):
    assert refusal(physical(), line) == code


def test_the_last_of_the_pile_is_drawn_before_the_discards_are_shuffled():
    scene = start("luck-cards", cast={"Ada": {"hand_size": 53}}, options={"physical_deck": True})
    scene.do("deal", who="Ada", draws=DECK[:53])
    assert refusal(scene, "play who=Ada nd=5 cards=AH,2H draws=AH,2H") == "pile-first"
    deck = play(scene, "play who=Ada nd=5 cards=AH,2H draws=2H,JK2").decks[""]
    assert ([card.name for card in deck.pile], deck.discards) == (["AH"], ())


def test_scenelog_deals_refills_and_discards_a_leavers_hand():
    scene = start("luck-cards")
    played = scene.state.hands["Ada"][:2]
    assert refusal(scene, f"play who=Ada nd=5 cards={played[0]} draws=AH") == "deck-not-physical"
    state = play(scene, f"play who=Ada nd=5 cards={','.join(played)}", "leave who=Cid")
    assert [len(hand) for hand in state.hands.values()] == [4, 4, 0]
    assert not set(played) & set(state.hands["Ada"])
    assert (len(state.decks[""].pile), len(state.decks[""].discards)) == (40, 6)


@pytest.mark.parametrize(("bonus", "total"), [("sum", 10), ("best", 9)])
def test_a_joint_test_takes_the_best_card_and_the_bonuses_of_those_who_played(bonus, total):
    scene = physical("open id=x kind=joint nd=9 skill=Lore", "abstain who=Cid challenge=x", joint_bonus=bonus)
    assert refusal(scene, "play who=Ada challenge=x none") == "one-card"
    state = play(
        scene, "play who=Ada challenge=x cards=7S draws=2C", "play who=Ben challenge=x cards=QD draws=3C"
    )
    assert (state.challenges["x"].total, state.challenges["x"].outcome) == (
        total,
        "success" if total > 9 else "failure",
    )
    assert [roll.outcome for roll in state.rolls] == [None, None]


def test_a_joint_test_that_nobody_plays_fails():
    scene = physical(
        "open id=x kind=joint nd=-5 who=Ada,Ben", "abstain who=Ada challenge=x", "abstain who=Ben challenge=x"
    )
    assert scene.state.challenges["x"].outcome == "failure"


def test_a_held_play_can_be_adjusted_but_not_rerolled():
    scene = physical("play who=Ada nd=15 cards=AH draws=2C hold", "adjust who=Ada amount=1 reason=grit")
    assert refusal(scene, "reroll who=Ada reason=x") == "no-dice-to-reroll"
    assert play(scene, "settle who=Ada").rolls[0].outcome == "success"


def test_real_cards_shuffled_in_a_step_that_rolls_a_die_raise_no_alarm(tmp_path):
    cast = {"Ada": {"hand_size": 53, "player": "ana"}}
    scene = start("luck-cards", cast=cast, options={"physical_deck": True})
    scene.do("deal", who="Ada", draws=DECK[:53])
    play(scene, "condition who=Ada name=Blessed modifier=1d4", "play who=Ada nd=5 cards=AH,2H draws=JK2,2H")
    assert scene.seen_by("ana").audit().problems == []
    assert verify_export.verify(exported(scene.seen_by("ana"), tmp_path / "ana.jsonl"), [])[0] == 0
