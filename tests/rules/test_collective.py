"""A9: collective tests."""

import pytest

from support import play, refusal, start


@pytest.mark.parametrize(
    ("contributions", "balance", "outcome"),
    [
        ("++", 2, "absolute-success"),
        ("+++-", 2, "success"),
        ("++-", 1, "failure"),
        ("+0", 0, "failure"),
        ("++++-", 3, "success"),
        ("+-0", -1, "grave-failure"),
    ],
)
def test_the_balance_decides(contributions, balance, outcome):
    cast = {f"p{at}": {"attributes": {"Wits": "d6"}} for at in range(len(contributions))}
    scene = start("attribute-dice", "open id=x kind=collective nd=4 attribute=Wits", cast=cast)
    for who, mark in zip(cast, contributions, strict=True):
        assert scene.state.challenges["x"].outcome is None
        move = {"+": "test faces=4", "-": "test faces=3", "0": "abstain"}[mark]
        play(scene, f"{move} who={who} challenge=x")
    assert (scene.state.challenges["x"].balance, scene.state.challenges["x"].outcome) == (balance, outcome)


def test_an_abstention_is_a_contribution():
    scene = start("attribute-dice", "open id=x kind=collective nd=4", "abstain who=Cid challenge=x")
    assert refusal(scene, "test who=Cid challenge=x attribute=Wits approach=rows") == "not-waited-for"
    assert refusal(scene, "raise challenge=x reason=storm") == "too-late-to-raise"
    assert refusal(scene, "test who=Ada challenge=x attribute=Wits") == "approach-needed"
