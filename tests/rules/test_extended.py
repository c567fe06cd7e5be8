"""A6-A8: extended tests."""

import pytest

from support import play, refusal, start

MAIN = "open id=x kind=extended form=main-skill nd=8 attribute=Might skill=Climb"


@pytest.mark.parametrize(
    ("faces", "ending"), [((9, 2, 9), (2, 1, "success")), ((2, 9, 2, 2), (1, 3, "failure"))]
)
def test_it_ends_when_either_track_is_full(faces, ending):
    opening = "open id=x kind=extended who=Ada nd=12 attribute=Might skill=Climb successes=2"
    challenge = start(
        "attribute-dice", opening, *(f"test who=Ada challenge=x faces={face}" for face in faces)
    ).state.challenges["x"]
    assert (challenge.successes, challenge.failures, challenge.outcome) == ending


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ("who=Ada", "field-needed"),
        ("skill=Lore", "too-many-participants"),
        ("form=main-skill", "field-needed"),
        ("form=free attribute=Wits", "field-not-used"),
    ],
)
def test_each_form_has_its_terms(fields, code):
    assert refusal(start(), f"open id=x kind=extended nd=8 {fields}") == code


def test_an_alternative_needs_an_approach_and_is_spent_for_the_group_even_by_a_failure():
    scene = start("attribute-dice", MAIN)
    assert refusal(scene, "test who=Ada challenge=x skill=Lore") == "approach-needed"
    play(scene, "test who=Ada challenge=x skill=Lore approach=reads faces=2")
    assert (
        refusal(scene, "test who=Ben challenge=x attribute=Wits skill=lore approach=asks") == "approach-spent"
    )


def test_the_last_success_is_owed_to_the_main_skill():
    scene = start("attribute-dice", f"{MAIN} successes=2", "test who=Ben challenge=x approach=shoves faces=9")
    assert refusal(scene, "test who=Ben challenge=x skill=Lore approach=reads") == "main-skill-owed"
    state = play(scene, "test who=Ben challenge=x faces=9")
    assert (state.rolls[-1].event.skill, state.challenges["x"].outcome) == ("Climb", "success")


def test_reuse_lifts_the_limit_and_abandoning_after_a_roll_is_failure():
    roll = "test who=Ada challenge=x attribute=Wits approach=looks faces=7"
    state = start(
        "attribute-dice", "open id=x kind=extended form=free nd=8 reuse", roll, roll, "abandon challenge=x"
    ).state
    assert (state.challenges["x"].successes, state.challenges["x"].outcome) == (2, "failure")
