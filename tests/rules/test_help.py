"""H1-H5: help and cooperation."""

import pytest

from support import play, refusal, start

LIFT = "open id=x kind=extended who=Ada nd=12 attribute=Might skill=Climb"
BEN = "help who=Ben helps=Ada challenge=x attribute=Might"
CID = "help who=Cid helps=Ada challenge=x attribute=Might"
FIX = "open id=x kind=timed who=Ben nd=15 successes=9 interval=1"


def test_help_goes_to_the_next_roll_alone_and_is_doubled_with_it():
    scene = start("attribute-dice", LIFT, f"{BEN} faces=6", f"{CID} nd=15 faces=6")
    assert refusal(scene, BEN) == "already-helped"
    state = play(
        scene, "test who=Ada challenge=x faces=10", "test who=Ada challenge=x faces=5", f"{BEN} faces=6"
    )
    assert [roll.total for roll in state.rolls] == [10, 14, 34, 11, 10]


@pytest.mark.parametrize(
    ("setting", "line", "code"),
    [
        ("helpers=0", CID, "no-help"),
        ("technical", CID, "untrained"),
        ("", f"{CID} nd=12", "help-nd"),
        ("", f"{CID} effects=luck", "other-rule-set"),
        ("", "help who=Ada helps=Ada challenge=x", "helping-self"),
        ("", "help who=Ada helps=Ben challenge=x", "not-a-participant"),
    ],
)
def test_help_is_refused(setting, line, code):
    assert refusal(start("attribute-dice", f"{LIFT} {setting}"), line) == code


def test_a_failed_try_counts_against_the_limit_until_it_lapses():
    order = (
        "open id=i kind=initiative who=Ada,Ben attribute=Might",
        "test who=Ada challenge=i faces=9",
        "test who=Ben challenge=i faces=2",
    )
    scene = start("attribute-dice", *order, f"{LIFT} helpers=1", f"{BEN} faces=2")
    assert refusal(scene, CID) == "enough-helpers"
    assert play(scene, "end-turn", f"{CID} faces=6", "test who=Ada challenge=x faces=5").rolls[-1].total == 12


@pytest.mark.parametrize(
    ("effects", "face", "total", "luck"),
    [
        ("situation", 10, 9, 1),
        ("cancel-situation,luck", 10, 10, 1),
        ("cancel-situation,situation", 20, 12, 1),
        ("luck,skill", 20, 14, 0),
        ("luck", 7, 7, 1),
    ],
)
def test_cooperation_effects(effects, face, total, luck):
    helping = f"help who=Ada helps=Ben challenge=x skill=Climb effects={effects} faces={face}"
    state = start("d20", FIX, helping, "test who=Ben challenge=x situation=-3 faces=10").state
    assert (state.rolls[-1].total, state.luck["Ada"]) == (total, luck)


def test_the_first_helper_binds_the_attribute_for_one_roll():
    scene = start("d20", FIX, "help who=Ada helps=Ben challenge=x attribute=Wits effects=situation faces=2")
    assert (
        refusal(scene, "help who=Cid helps=Ben challenge=x attribute=Might effects=situation")
        == "fixed-attribute"
    )
    assert refusal(scene, "test who=Ben challenge=x attribute=Might") == "fixed-attribute"
    state = play(
        scene, "test who=Ben challenge=x faces=10", "test who=Ben challenge=x attribute=Might faces=10"
    )
    assert [roll.total for roll in state.rolls[1:]] == [12, 11]


@pytest.mark.parametrize(
    ("effects", "code"),
    [
        ("", "effects-needed"),
        ("effects=luck,luck", "effects-needed"),
        ("effects=skill", "effect-needs-skill"),
        ("effects=situation,luck", "no-luck"),
    ],
)
def test_cooperation_is_refused(effects, code):
    assert refusal(start("d20", FIX), f"help who=Cid helps=Ben challenge=x {effects}") == code
