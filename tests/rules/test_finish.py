"""finish: rolling a challenge to its end in one step."""

import pytest

from scenelog.scenes.rules.games.luck_cards.cards import CardOptions, value
from support import play, refusal, start


@pytest.mark.parametrize(
    ("rules", "terms"),
    [
        ("attribute-dice", "single who=Ada nd=9"),
        ("attribute-dice", "opposed who=Ada,Cid"),
        ("attribute-dice", "competitive nd=6"),
        ("attribute-dice", "extended form=main-skill skill=Lore nd=8"),
        ("attribute-dice", "collective nd=8"),
        ("d20", "opposed"),
        ("d20", "series successes=2 tolerated=1"),
        ("d20", "timed who=Ben nd=12 successes=3 interval=1"),
        ("d10", "initiative"),
        ("luck-cards", "joint nd=12"),
        ("luck-cards", "initiative"),
    ],
)
def test_every_kind_ends(rules, terms):
    state = start(rules, f"open id=x attribute=Wits kind={terms}", "finish challenge=x", seed=3).state
    assert state.challenges["x"].outcome is not None
    assert {roll.step for roll in state.rolls} == {2}


def test_it_goes_round_from_the_first_with_each_characters_own_fields():
    opening = (
        "open id=x kind=extended form=main-skill who=Ben,Ada nd=-9 attribute=Wits skill=Lore successes=4"
    )
    scene = start(
        "attribute-dice", opening, "test who=Ben challenge=x", "finish challenge=x tests.ada.advantage=true"
    )
    assert [(roll.who, len(roll.faces)) for roll in scene.state.rolls[1:]] == [
        ("Ben", 1),
        ("Ada", 2),
        ("Ben", 1),
    ]


def test_the_rolls_so_far_stand_when_the_next_cannot_be_made():
    scene = start("attribute-dice", "open id=x kind=extended form=free who=Ada nd=8")
    assert refusal(scene, "finish challenge=x") == "approach-needed"
    state = play(scene, "finish challenge=x tests.Ada.attribute=Wits tests.Ada.approach=looks")
    assert (len(state.rolls), state.challenges["x"].outcome) == (1, None)


def test_a_typo_in_a_later_participants_fields_is_refused_before_any_roll():
    scene = start("d20", "open id=x kind=opposed who=Ada,Ben")
    assert refusal(scene, "finish challenge=x tests.Ben.skill=Lroe") == "unknown-skill"


def test_it_stops_at_a_thousand_rolls():
    state = start(
        "d20", "open id=x kind=timed who=Ada nd=9 successes=5000 interval=1", "finish challenge=x"
    ).state
    assert (len(state.rolls), state.challenges["x"].outcome) == (1000, None)


def test_each_plays_their_best_card():
    scene = start("luck-cards", "open id=x kind=single who=Ada nd=9", seed=5)
    best = max(value(card, CardOptions()) for card in scene.state.hands["Ada"])
    assert play(scene, "finish challenge=x").rolls[0].total == best


def test_it_is_refused_with_a_physical_deck():
    scene = start("luck-cards", "open id=x kind=joint nd=9", options={"physical_deck": True})
    assert refusal(scene, "finish challenge=x") == "deck-is-physical"
