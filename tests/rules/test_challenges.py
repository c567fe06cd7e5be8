"""K1-K7: what holds for every kind of challenge."""

import pytest

from support import play, refusal, start

DOOR = "open id=door kind=single who=Cid nd=6 attribute=Wits skill=Lore"


def test_the_challenge_supplies_attribute_and_skill_and_a_missing_skill_counts_nothing():
    scene = start("attribute-dice", DOOR)
    assert refusal(scene, "test who=Cid challenge=door attribute=Might") == "fixed-attribute"
    assert refusal(scene, "test who=Ada challenge=door") == "not-a-participant"
    state = play(scene, "test who=Cid challenge=DOOR faces=4")
    assert (state.rolls[0].total, state.challenges["door"].outcome, state.challenges["door"].waiting) == (
        6,
        "success",
        [],
    )
    assert refusal(scene, "test who=Cid challenge=door") == "challenge-ended"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ("id=Door kind=single who=Ada nd=5", "name-taken"),
        ("id=x kind=single nd=5", "too-many-participants"),
        ("id=x kind=collective who=Ada nd=5", "too-few-participants"),
        ("id=x kind=collective who=Ada,ada nd=5", "named-twice"),
        ("id=x kind=single who=Ada", "field-needed"),
        ("id=x kind=opposed who=Ada,Ben nd=5", "field-not-used"),
        ("id=x kind=single who=Ada nd=5 successes=2", "field-not-used"),
        ("id=x kind=series who=Ada,Ben", "unknown-kind"),
        ("id=x kind=single who=Ada nd=5 attribute=Mihgt", "nobody-has-attribute"),
        ("id=x kind=single who=Ada nd=5 retry_of=door reason=later", "challenge-open"),
    ],
)
def test_opening_is_refused(fields, code):
    assert refusal(start("attribute-dice", DOOR), f"open {fields}") == code


def test_a_new_try_needs_a_reason():
    scene = start("attribute-dice", DOOR, "abandon challenge=door")
    again = "open id=again kind=single who=Cid nd=6 retry_of=door"
    assert scene.state.challenges["door"].outcome == "abandoned"
    assert refusal(scene, again) == "reason-needed"
    assert play(scene, f"{again} reason=daylight").challenges["again"].terms.retry_of == "door"


def test_a_visible_raise_counts_once_and_a_hidden_one_is_not_given_away():
    scene = start(
        "attribute-dice",
        DOOR,
        "raise challenge=door reason=rust",
        "raise challenge=door by=-1 reason=oil hidden",
    )
    assert scene.state.challenges["door"].nd == 10
    assert refusal(scene, "test who=Cid challenge=door modifiers.RUST=-1") == "repeated-circumstance"
    assert play(scene, "test who=Cid challenge=door modifiers.oil=1 faces=7").rolls[0].margin == 0


def test_a_ruling_sets_the_outcome_and_leaves_the_rolls():
    scene = start(
        "attribute-dice", DOOR, "test who=Cid challenge=door faces=2", "open id=duel kind=opposed who=Ada,Ben"
    )
    state = play(scene, "ruling challenge=door outcome=Success reason=unlocked")
    assert (state.challenges["door"].outcome, state.rolls[0].outcome) == ("success", "failure")
    assert refusal(scene, "ruling challenge=duel outcome=tie reason=x") == "unknown-outcome"
    assert refusal(scene, "ruling challenge=duel outcome=won reason=x") == "winner-needed"
    assert refusal(scene, "ruling challenge=duel outcome=won winner=Cid reason=x") == "not-a-participant"
    assert refusal(scene, "raise challenge=duel reason=x") == "no-nd"
    assert (
        play(scene, "ruling challenge=duel outcome=won winner=ben reason=x").challenges["duel"].winner
        == "Ben"
    )


def test_a_closed_scene_takes_only_reveal():
    scene = start("d10", "close")
    assert {refusal(scene, line) for line in ("note text=x", "void reason=x", "rekey reason=x")} == {
        "scene-closed"
    }
    assert play(scene, "reveal").step == 2
