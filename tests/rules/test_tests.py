"""T1-T8 and A1-A2: a single test."""

import pytest

from support import play, refusal, start


@pytest.mark.parametrize(
    ("fields", "total", "critical", "outcome"),
    [
        ("nd=12 skill=Climb faces=6", 12, None, "success"),
        ("nd=13 skill=Climb faces=6", 12, None, "failure"),
        ("nd=30 modifiers.wind=-1 faces=10", 26, "high", "failure"),
        ("nd=3 skill=Climb faces=1", 3, "low", "success"),
        ("nd=1 modifiers.poison=-8 faces=1", -2, "low", "failure"),
        ("nd=9 advantage faces=1,5", 9, None, "success"),
        ("nd=9 disadvantage faces=10,4", 8, None, "failure"),
        ("nd=9 advantage disadvantage faces=5", 9, None, "success"),
    ],
)
def test_total_critical_and_outcome(fields, total, critical, outcome):
    [roll] = start("attribute-dice", f"test who=Ada attribute=Might {fields}").state.rolls
    assert (roll.total, roll.critical, roll.outcome) == (total, critical, outcome)
    assert roll.margin == total - roll.event.nd


@pytest.mark.parametrize(
    ("rung", "nd"), [("easy", 5), ("FÁCIL", 5), ("Desafiadora", 20), ("singular", 30), ("lendaria", 50)]
)
def test_rungs_name_an_nd(rung, nd):
    assert start("d10", f"test who=Cid nd={rung} faces=5").state.rolls[0].margin == 5 - nd


def test_d10_has_no_criticals():
    rolls = start("d10", "test who=Ada nd=5 faces=10", "test who=Ada nd=1 faces=1").state.rolls
    assert [(roll.total, roll.critical, roll.outcome) for roll in rolls] == [
        (10, None, "success"),
        (1, None, "success"),
    ]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ("", "attribute-needed"),
        ("attribute=Migth", "unknown-attribute"),
        ("attribute=Might skill=Swim", "unknown-skill"),
        ("attribute=Might faces=11", "no-such-face"),
        ("attribute=Might faces=0", "no-such-face"),
        ("attribute=Might advantage faces=3", "wrong-face-count"),
        ("attribute=Might technical", "untrained"),
        ("attribute=Might situation=1", "other-rule-set"),
        ("attribute=Might modifiers.Fog=1 modifiers.fog=1", "repeated-circumstance"),
        ("attribute=Might challenge=x", "challenge-or-nd"),
    ],
)
def test_refusals(fields, code):
    assert refusal(start(), f"test who=Ada nd=10 {fields}") == code


def test_a_refusal_uses_up_no_dice():
    plain, interrupted = start(seed=1), start(seed=1)
    refusal(interrupted, "test who=Ada nd=10 attribute=Might skill=Swim")
    assert play(plain, "roll dice=20d100").rolls == play(interrupted, "roll dice=20d100").rolls


def test_names_match_in_any_case_and_form_and_keep_their_declared_spelling():
    scene = start(cast={"Íris": {"attributes": {"Acuidade": "D8 + 3"}}})
    scene.do("TEST", who=" i\u0301RIS ", nd=5, attribute="acuidade", faces=4)
    assert (scene.state.rolls[0].who, scene.state.rolls[0].event.attribute, scene.state.rolls[0].total) == (
        "Íris",
        "Acuidade",
        7,
    )


@pytest.mark.parametrize(
    ("rules", "rating"),
    [("attribute-dice", "3"), ("attribute-dice", "2d6"), ("attribute-dice", "d1"), ("d20", "d8+3")],
)
def test_an_attribute_must_suit_the_rule_set(rules, rating):
    assert refusal(start(rules), f"join who=Dot attributes.Might={rating}").startswith("attribute-needs")
