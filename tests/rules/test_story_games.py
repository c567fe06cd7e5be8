"""The built-in games `pbta`, `fitd` and `fate`, and the parts of G10 and G13 that they use."""

import pytest
from arena import audits, conditions, left, refused

from scenelog.events import Said
from scenelog.scenes import Campaign


def table(rules, **sheet):
    cast = {"Ana": {"player": "ana", **sheet}, "Bo": {"player": "bo"}}
    return Campaign().start(title="T", rules=rules, cast=cast)


def latest(scene):
    return scene.state.rolls[-1]


@pytest.mark.parametrize(
    ("faces", "band", "words"),
    [([4, 5], "strong", "clean"), ([3, 3], "weak", "price"), ([2, 3], "miss", "wrong")],
)
def test_a_move_has_a_text_for_each_band(faces, band, words):
    scene = table("pbta", attributes={"Cool": 1}, knows=["Risk it"])
    step = scene.do("use", who="Ana", name="Risk it", faces=faces)
    [said] = [event.text for event in step.events if isinstance(event, Said)]
    assert (latest(scene).outcome, words in said, audits(scene)) == (band, True, True)


def test_an_ability_with_no_target_takes_none_and_may_have_its_own_nd():
    scene = table(
        "d20", abilities={"Focus": {"targets": 0, "test": {"nd": 12}, "then": [{"condition": "Calm"}]}}
    )
    assert refused(scene, "use", who="Ana", name="Focus", target="Bo").code == "too-many-targets"
    scene.do("use", who="Ana", name="Focus", faces=11)
    assert conditions(scene, "Ana") == []
    scene.do("use", who="Ana", name="Focus", faces=12)
    assert conditions(scene, "Ana") == ["Calm"]


def test_a_condition_until_a_roll_ends_with_the_first_that_it_bears_on():
    scene = table("pbta", attributes={"Cool": 0, "Hard": 0})
    scene.do("condition", who="Ana", name="Forward", attribute="Hard")
    for attribute in ("Cool", "Hard", "Hard"):
        scene.do("test", who="Ana", attribute=attribute, faces=[3, 3])
    assert ([roll.total for roll in scene.state.rolls], audits(scene)) == ([6, 7, 6], True)


@pytest.mark.parametrize(
    ("level", "faces", "outcome"),
    [(2, [6, 6], "critical"), (0, [6, 6], "success"), (0, [6, 4], "partial"), (3, [1, 3, 2], "failure")],
)
def test_the_best_of_a_pool_counts_and_with_no_dice_the_worse_of_two(level, faces, outcome):
    (scene := table("fitd", skills={"Prowl": level})).do("test", who="Ana", skill="Prowl", faces=faces)
    assert latest(scene).outcome == outcome


def test_pushing_and_assisting_cost_stress_and_each_add_a_die_once():
    scene = table("fitd", skills={"Prowl": 1})
    scene.do("use", who="Ana", name="Push")
    scene.do("use", who="Bo", name="Assist", target="Ana")
    for _ in range(2):
        scene.do("test", who="Ana", skill="Prowl")
    assert [len(roll.faces) for roll in scene.state.rolls] == [3, 1]
    assert (left(scene, "Ana", "Stress"), left(scene, "Bo", "Stress"), audits(scene)) == (7, 8, True)


@pytest.mark.parametrize(("faces", "stress"), [([2, 1], 3), ([5, 1], 6), ([6, 1], 7), ([6, 6], 8)])
def test_resisting_costs_six_less_the_best_die_and_a_critical_gives_one_back(faces, stress):
    (scene := table("fitd", attributes={"Prowess": 2})).do("change", who="Ana", by=-2, resource="Stress")
    scene.do("use", who="Ana", name="Resist with Prowess", faces=faces)
    assert (left(scene, "Ana", "Stress"), audits(scene)) == (stress, True)


@pytest.mark.parametrize(
    ("nd", "outcome", "shifts"), [(0, "style", 3), (1, "success", 2), (3, "tie", 0), (4, "failure", -1)]
)
def test_four_fate_dice_give_shifts(nd, outcome, shifts):
    (scene := table("fate", skills={"Fight": 2})).do(
        "test", who="Ana", skill="Fight", nd=nd, faces=[1, 1, 0, -1]
    )
    assert (latest(scene).outcome, latest(scene).margin) == (outcome, shifts)


def holding(**sheet):
    (scene := table("fate", **sheet)).do("test", who="Ana", nd=3, hold=True, faces=[-1, -1, 0, 0])
    return scene


def test_fate_points_buy_a_bonus_or_a_reroll_on_a_held_roll():
    scene = holding()
    scene.do("boost", who="Ana", name="Reroll", reason="Lucky", faces=[1, 0, 0, 0])
    scene.do_as("ana", {"do": "boost", "who": "Ana", "name": "invoke", "reason": "Stubborn"})
    scene.do("settle", who="Ana")
    assert (latest(scene).total, latest(scene).outcome, left(scene, "Ana", "Fate")) == (3, "tie", 1)
    assert audits(scene)


def test_a_boost_that_is_refused_costs_nothing():
    scene = holding(resources={"Fate": 2})
    scene.do("boost", who="Ana", name="Invoke", reason="Stubborn")
    assert (
        refused(scene, "boost", who="Ana", name="Invoke", reason="stubborn").code == "repeated-circumstance"
    )
    assert refused(scene, "boost", who="Bo", name="Invoke", reason="Quick").code == "nothing-held"
    scene.do("boost", who="Ana", name="Invoke", reason="Quick")
    assert refused(scene, "boost", who="Ana", name="Reroll", reason="Lucky").code == "too-little-left"
