"""E12, E13, K4 and R1: what a challenge costs and brings, its list of NDs, and a new order each round."""

import pytest
from arena import (
    arena,
    audits,
    health,
    in_rounds,
    left,
    refused,
    save,
)

TIRING = [{"when": "failure", "change": -1, "resource": "PM"}]
FALLING = [{"when": "failure", "damage": "1d6"}]


def crossing(**terms):
    scene = arena("attribute-dice")
    scene.do("open", id="ford", kind="collective", who=["Ana", "Bo"], nd=10, attribute="Might", **terms)
    return scene


def test_each_follows_a_roll_and_then_follows_the_end_with_one_roll_for_all():
    scene = crossing(each=TIRING, then=FALLING)
    scene.do("test", who="Ana", challenge="ford", faces=15)
    scene.do("test", who="Bo", challenge="ford", faces=5, damage_faces=4)
    assert (health(scene), left(scene, "Ana"), left(scene, "Bo"), audits(scene)) == ([16, 16, 20], 5, 4, True)


@pytest.mark.parametrize(
    "ending", [{"do": "ruling", "outcome": "failure", "reason": "fiat"}, {"do": "abandon"}]
)
def test_a_ruling_or_giving_up_brings_no_consequences(ending):
    scene = crossing(then=[{"when": "always", "damage": 1}])
    scene.do(ending | {"challenge": "ford"})
    assert health(scene) == [20, 20, 20]


def test_a_held_roll_pays_its_price_only_when_it_counts():
    scene = crossing(each=TIRING)
    scene.do("test", who="Ana", challenge="ford", faces=5, hold=True)
    scene.do("test", who="Orc", nd=10, attribute="Might", faces=5, hold=True, then=FALLING)
    assert (left(scene, "Ana"), health(scene, "Orc")) == (5, [20])
    scene.do("settle", who="Ana")
    scene.do("settle", who="Orc", damage_faces=2)
    assert (left(scene, "Ana"), health(scene, "Orc"), audits(scene)) == (4, [18], True)


def test_finish_brings_each_consequence_as_it_goes():
    scene = arena("attribute-dice", ana={"skills": {"Climb": 0}}, options={"own_saves": True})
    hurt = [{"when": "always", "save": save(99), "then": [{"damage": 1}]}]
    scene.do(
        "open", id="wall", kind="extended", who="Ana", nd=99, attribute="Might", skill="Climb", each=hurt
    )
    scene.do("finish", challenge="wall")
    assert (health(scene, "Ana"), scene.state.waiting) == ([17], None)


def test_an_outcome_that_the_kind_cannot_have_is_refused():
    scene = arena("attribute-dice")
    terms = {"id": "duel", "kind": "opposed", "who": ["Ana", "Bo"]}
    assert refused(scene, "open", **terms, then=FALLING).code == "unknown-when"
    assert refused(scene, "open", **terms, each=FALLING).code == "when-without-roll"


def test_with_a_cost_each_roll_in_rounds_is_an_action():
    scene = in_rounds(crossing(cost=2))
    assert refused(scene, "test", who="Bo", challenge="ford").code == "not-your-turn"
    scene.do("test", who="Ana", challenge="ford")
    assert (scene.state.turns.actions["Ana"], scene.state.acts[-1].name) == (1, "ford")


def test_an_extended_test_has_an_nd_for_each_success_and_a_raise_moves_them_all():
    scene = arena("attribute-dice", ana={"skills": {"Climb": 0}})
    terms = {"id": "wall", "kind": "extended", "who": "Ana", "attribute": "Might", "skill": "Climb"}
    assert refused(scene, "open", **terms, nd=[5, 6, 7, 8]).code == "too-many-nds"
    scene.do("open", **terms, nd=["easy", 8], successes=4)
    for face in (2, 15, 15):
        scene.do("test", who="Ana", challenge="wall", faces=face)
    scene.do("raise", challenge="wall", by=3, reason="rain")
    scene.do("test", who="Ana", challenge="wall", faces=15)
    assert ([roll.event.nd for roll in scene.state.rolls], audits(scene)) == ([5, 5, 8, 11], True)
    assert refused(scene, "open", id="x", kind="single", who="Ana", nd=[5, 6]).code == "one-nd"


def test_each_round_rolls_a_new_order_and_breaks_its_ties():
    scene = in_rounds(arena(), "Orc", each_round=True)
    scene.do("end-turn", faces=[4, 4, 8, 2, 7])
    turns = scene.state.turns
    assert (turns.order, turns.round, turns.current, turns.actions["Orc"]) == (
        ["Orc", "Bo", "Ana"],
        2,
        "Orc",
        3,
    )
    assert (scene.state.challenges["fight"].outcome, audits(scene)) == ("ordered", True)
    scene.do("void", reason="too soon")
    assert (scene.state.turns.order, scene.state.turns.round) == (["Ana", "Bo", "Orc"], 1)


def test_a_new_order_takes_in_late_arrivals_and_keeps_a_group_together():
    scene = arena()
    scene.do(
        "open",
        id="fight",
        kind="initiative",
        who=["Ana", "Bo"],
        groups={"party": ["Ana", "Bo"]},
        each_round=True,
    )
    for who, face in (("Ana", 9), ("Orc", 3)):
        scene.do("test", who=who, challenge="fight", faces=face)
    for faces in (None, None, [2, 5]):
        scene.do("end-turn", faces=faces)
    assert scene.state.turns.order == ["Orc", "Ana", "Bo"]
    scene.do("leave", who="Ana")
    for faces in (None, [2, 5]):
        scene.do("end-turn", faces=faces)
    assert (scene.state.turns.order, audits(scene)) == (["Bo", "Orc"], True)


def test_with_own_saves_players_roll_their_own_place_in_a_new_order():
    scene = in_rounds(arena(options={"own_saves": True}), "Orc", each_round=True)
    scene.do("end-turn")
    scene.do("test", who="Ana", faces=1)
    scene.do("test", who="Bo", challenge="fight", faces=[9, 5])
    assert (scene.state.turns.order, scene.state.turns.round, audits(scene)) == (
        ["Bo", "Orc", "Ana"],
        2,
        True,
    )
