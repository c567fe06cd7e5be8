"""T7 and K8: held rolls, and taking steps back."""

import pytest

from support import play, refusal, start

HELD = ("open id=gate kind=single who=Ada nd=12 attribute=Might", "test who=Ada challenge=gate faces=1 hold")


def test_a_held_roll_is_judged_only_when_it_is_settled():
    scene = start("attribute-dice", *HELD, "adjust who=Ada amount=3 reason=effort")
    assert (scene.state.rolls[0].total, scene.state.rolls[0].outcome) == (4, None)
    [roll] = play(scene, "reroll who=Ada reason=charm faces=5", "settle who=Ada").rolls
    assert (roll.faces, roll.superseded, roll.total, roll.critical, roll.margin) == (
        [5],
        ((1,),),
        12,
        None,
        0,
    )
    assert scene.state.challenges["gate"].outcome == "success"
    assert refusal(scene, "adjust who=Ada amount=1 reason=late") == "nothing-held"


@pytest.mark.parametrize(
    "line",
    [
        "abandon challenge=gate",
        "raise challenge=gate reason=x",
        "finish challenge=gate",
        "help who=Ben helps=Ada challenge=gate attribute=Might",
        "test who=Ada nd=5 attribute=Wits",
    ],
)
def test_a_held_roll_blocks_its_challenge_and_its_owner(line):
    assert refusal(start("attribute-dice", *HELD), line) == "roll-held"


def test_voiding_amendments_returns_the_roll_to_its_held_state_and_keeps_the_faces():
    scene = start("attribute-dice", *HELD, "reroll who=Ada reason=charm faces=9", "settle who=Ada")
    [roll] = play(scene, "void reason=a", "void reason=b").rolls
    assert (roll.faces, roll.superseded, roll.outcome, roll.voided) == ([1], ((9,),), None, False)
    assert play(scene, "void reason=c").rolls[0].voided
    assert scene.state.challenges["gate"].waiting == ["Ada"]


def test_void_passes_over_reveal_and_rekey_and_frees_an_id():
    scene = start("attribute-dice", HELD[0], "reveal", "rekey reason=moved", "void reason=typo")
    assert scene.state.challenges == {}
    assert refusal(scene, "void reason=again") == "nothing-to-void"
    assert play(scene, HELD[0]).challenges["gate"].opened == 5


def test_a_challenge_can_be_revealed_after_its_scene_closed_on_a_held_roll():
    lines = ("open id=x kind=single who=Ada nd=9 hidden", "test who=Ada challenge=x hold", "close")
    assert start("d10", *lines, "reveal challenge=x").seen_by("ana").state.challenges["x"].nd == 9
