"""A4 and A5: opposed and competitive tests."""

import pytest

from support import play, refusal, start


@pytest.mark.parametrize(
    ("ada", "ben", "winner"),
    [
        ("attribute=Might faces=6", "attribute=Might faces=5", "Ada"),
        ("attribute=Might skill=Lore faces=7", "attribute=Might skill=Lore faces=5", "Ben"),
        ("attribute=Wits faces=5", "attribute=Wits faces=4", "Ben"),
        ("attribute=Might faces=5", "attribute=Might faces=5", None),
    ],
)
def test_total_then_skill_then_attribute(ada, ben, winner):
    scene = start("attribute-dice", "open id=x kind=opposed who=Ada,Ben")
    state = play(scene, f"test who=Ada challenge=x {ada}", f"test who=Ben challenge=x {ben}")
    assert state.challenges["x"].winner == winner
    assert state.challenges["x"].waiting == ([] if winner else ["Ada", "Ben"])


def race(settings, *faces):
    rolls = (
        f"test who={who} challenge=x faces={face}"
        for who, face in zip(("Ada", "Ben", "Cid"), faces, strict=True)
    )
    return start("attribute-dice", f"open id=x kind=competitive attribute=Might {settings}", *rolls)


def test_only_those_tied_for_first_roll_again_as_they_did_before_and_with_no_nd():
    scene = race("nd=9", 5, 5, 5)
    assert scene.state.challenges["x"].waiting == ["Ada", "Ben"]
    assert refusal(scene, "test who=Cid challenge=x") == "not-waited-for"
    assert refusal(scene, "test who=Ada challenge=x skill=Climb") == "no-skill-allowed"
    assert refusal(scene, "raise challenge=x reason=x") == "too-late-to-raise"
    state = play(scene, "test who=Ben challenge=x faces=3", "test who=Ada challenge=x faces=2")
    assert (state.challenges["x"].winner, state.rolls[-1].outcome, state.rolls[-1].margin) == (
        "Ben",
        None,
        None,
    )


@pytest.mark.parametrize(("ranked", "result"), [("false", ("failure", None)), ("true", ("won", "Ben"))])
def test_when_all_miss(ranked, result):
    challenge = race(f"nd=20 ranked={ranked}", 2, 3, 2).state.challenges["x"]
    assert (challenge.outcome, challenge.winner) == result
