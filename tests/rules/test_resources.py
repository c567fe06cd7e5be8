"""Spending resources and luck (P2), resting (P10), and renaming the entries of a sheet (P8)."""

import pytest

from support import fighters, play, refusal, start, story_text


@pytest.fixture
def scene():
    cast = fighters("d20")
    cast["Ada"]["luck"] = 2
    return start("d20", cast=cast)


def amounts(scene, who="Ada"):
    return [(one.name, one.current, one.maximum) for one in scene.state.cast[who].spendable]


def test_nobody_spends_more_of_a_resource_than_is_left(scene):
    play(scene, "change who=Ada by=-2 resource=PM")
    assert refusal(scene, "change who=Ada by=-2 resource=PM") == "too-little-left"
    assert refusal(scene, "change who=Ada by=-3 resource=luck") == "too-little-left"
    play(scene, "change who=Ada by=-1 resource=PM")
    assert amounts(scene)[1] == ("PM", 0, 3)


def test_health_stops_at_zero(scene):
    assert play(scene, "change who=Ada by=-99").cast["Ada"].down


def test_luck_is_spent_and_regained_up_to_its_maximum(scene):
    play(scene, "change who=Ada by=-2 resource=Luck")
    assert (scene.state.luck["Ada"], amounts(scene)[0]) == (0, ("PV", 6, 6))
    assert "Ada: −2 luck.  luck 0/2" in story_text(scene)
    assert play(scene, "change who=Ada by=5 resource=luck").luck["Ada"] == 2
    assert refusal(scene, "change who=Ben by=1 resource=luck") == "unknown-resource"
    assert scene.audit().ok


def test_a_resource_that_a_sheet_calls_luck_is_that_resource(scene):
    play(scene, "edit who=Ada resources.luck=5", "change who=Ada by=-4 resource=luck")
    assert (amounts(scene)[2:], scene.state.luck["Ada"]) == ([("luck", 1, 5)], 2)


def test_an_edit_keeps_the_maximum_of_luck(scene):
    play(scene, "change who=Ada by=-1 resource=luck", "edit who=Ada defence=9")
    assert amounts(scene)[2] == ("luck", 1, 2)
    play(scene, "edit who=Ada luck=4")
    assert amounts(scene)[2] == ("luck", 3, 4)


def test_spending_is_no_intervention_but_a_gift_or_a_wound_by_hand_is(scene):
    play(scene, "change who=Ada by=-2 resource=PM", "change who=Ada by=-1 resource=luck")
    play(scene, "change who=Ada by=1 resource=PM", "change who=Ada by=-1")
    scene.do_as("ana", "change -1")
    assert [(one.step, one.leaning) for one in scene.audit().interventions] == [(3, "for"), (4, "against")]


def test_the_party_rests_and_gets_up(scene):
    play(scene, "change who=Ada by=-9", "change who=Ada by=-1 resource=luck", "change who=Cid by=-1", "rest")
    assert amounts(scene) == [("PV", 6, 6), ("PM", 3, 3), ("luck", 2, 2)]
    assert (scene.state.cast["Ada"].down, amounts(scene, "Cid")[0]) == (False, ("PV", 5, 6))
    scene.do("descansar Cid")
    assert amounts(scene, "Cid")[0] == ("PV", 6, 6)
    assert scene.audit().ok


def test_a_renamed_resource_keeps_its_place_and_its_value(scene):
    play(scene, "change who=Ada by=-2", "change who=Ada by=-3 resource=PM")
    scene.do("edit", who="Ada", rename={"resources": {"pv": "Vida"}})
    assert amounts(scene)[:2] == [("Vida", 4, 6), ("PM", 0, 3)]
    assert not scene.state.cast["Ada"].down
    assert "On Ada's sheet, PV is now called Vida." in story_text(scene)
    assert scene.audit().ok


def test_attacks_and_conditions_follow_a_renamed_attribute(scene):
    play(scene, "condition who=Ada name=Weak modifier=-1 attribute=Might")
    play(scene, "edit who=Ada rename.attributes.Might=Force", "attack who=Ada name=Strike target=Cid faces=2")
    assert scene.state.rolls[-1].total == 2 + 3 - 1


@pytest.mark.parametrize(("names", "code"), [("PV=pm", "named-twice"), ("HP=Vida", "nothing-to-rename")])
def test_a_rename_that_cannot_be_made_is_refused(scene, names, code):
    assert refusal(scene, f"edit who=Ada rename.resources.{names}") == code
