"""P1 to P7: resources, damage, going down, attacks and conditions."""

import pytest

from scenelog.app.narration import explain, plain
from scenelog.projections import report
from scenelog.scenes.commands import Change
from scenelog.scenes.moves.permissions import Forbidden, Role
from support import fighters, play, refusal, start

ORDER = (
    "open id=f kind=initiative",
    "test who=Ada challenge=f faces=9",
    "test who=Ben challenge=f faces=5",
    "test who=Cid challenge=f faces=1",
)
HIT = "attack who=Ada name=Strike target=Cid faces=9"


def fight(*lines, rules="d10"):
    return start(rules, *lines, cast=fighters(rules))


def told(scene, who):
    return report(scene.state)["characters"][who]


def test_a_resource_stays_between_nothing_and_its_maximum():
    scene = fight(
        "change who=Ada by=-2", "change who=Ada by=9 resource=pm", "change who=Ben by=-3 resource=PM"
    )
    assert [told(scene, who)["resources"] for who in ("Ada", "Ben")] == [
        {"PV": 4, "PM": 3},
        {"PV": 6, "PM": 0},
    ]
    assert not told(scene, "Ben")["down"]
    assert refusal(scene, "change who=Ada by=1 resource=MP") == "unknown-resource"


@pytest.mark.parametrize(
    ("sheet", "dealt"),
    [
        ("side=foes", 3),
        ("immune=Steel vulnerable=steel", 0),
        ("vulnerable=steel", 6),
        ("resists=steel", 1),
        ("resists=steel vulnerable=steel", 3),
        ("resists=fire", 3),
        ("vulnerable=steel reduction=2", 4),
        ("reduction=5", 0),
    ],
)
def test_what_damage_comes_to(sheet, dealt):
    scene = fight(f"edit who=Cid {sheet}", f"{HIT} damage_faces=3")
    assert (report(scene.state)["rolls"][-1]["dealt"], told(scene, "Cid")["resources"]["PV"]) == (
        dealt,
        6 - dealt,
    )


@pytest.mark.parametrize(("rules", "face", "total"), [("attribute-dice", 10, 4), ("d20", 20, 2)])
def test_only_attribute_dice_scales_damage_by_a_critical(rules, face, total):
    scene = fight(f"attack who=Ada name=Strike target=Cid faces={face} damage_faces=2", rules=rules)
    assert scene.state.rolls[0].critical == "high"
    assert scene.state.rolls[1].total == total


def test_a_miss_rolls_no_damage():
    scene = fight("attack who=Ada name=Strike target=Cid faces=3 damage_faces=4")
    assert [(roll.outcome, roll.margin) for roll in scene.state.rolls] == [("failure", -1)]
    assert refusal(scene, "damage who=Ada") == "no-hit"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("test who=Ada target=Ada", "own-target"),
        ("test who=Ada target=Dot", "no-defence"),
        ("test who=Ada target=Cid nd=3", "challenge-or-nd"),
        ("attack who=Ada name=Strik target=Cid", "unknown-attack"),
        ("attack who=Ben name=Strike target=Cid", "is-down"),
        ("condition who=Ada name=Dazed rounds=1", "rounds-need-order"),
        ("clear who=Ada name=Dazed", "unknown-condition"),
    ],
)
def test_refusals(line, code):
    assert refusal(fight("join who=Dot", "change who=Ben by=-6"), line) == code


def test_a_held_attack_leaves_room_to_react_and_then_takes_its_own_dice():
    scene = fight(*ORDER, *["end-turn"] * 3, "attack who=Ada name=Strike target=Cid faces=3 hold")
    play(scene, "react who=Cid name=Parry")
    play(scene, "adjust who=Ada amount=1 reason=feint", "settle who=Ada", "damage who=Ada faces=4")
    assert (told(scene, "Cid")["resources"]["PV"], scene.state.turns.actions["Ada"]) == (2, 2)


def test_the_down_are_passed_over_until_they_are_healed():
    scene = fight(*ORDER, "change who=Ben by=-6", "end-turn")
    assert (scene.state.turns.current, scene.state.turns.order) == ("Cid", ["Ada", "Ben", "Cid"])
    assert play(scene, "change who=Ben by=1", "end-turn", "end-turn").turns.current == "Ben"


def test_the_rounds_end_when_nobody_stands_and_a_void_brings_them_back():
    scene = fight(*ORDER, "change who=Ben by=-6", "change who=Cid by=-6")
    assert play(scene, "change who=Ada by=-6").turns is None
    assert (play(scene, "void reason=x").turns.current, told(scene, "Ada")["down"]) == ("Ada", False)


def test_a_condition_is_a_term_of_the_rolls_that_it_names():
    scene = fight(
        "condition who=Ada name=Weak modifier=-2 attribute=might", "condition who=Ada name=Keen modifier=1"
    )
    play(scene, "test who=Ada nd=5 attribute=Might faces=5", "test who=Ada nd=5 attribute=Wits faces=5")
    assert [roll.total for roll in scene.state.rolls] == [7, 7]
    assert refusal(scene, "condition who=Ada name=WEAK") == "has-condition"
    assert play(scene, "clear who=Ada name=weak") and told(scene, "Ada")["conditions"] == ["Keen"]


def test_a_timed_condition_ends_with_the_turn_in_which_it_ran_out():
    scene = fight(*ORDER, "condition who=Ben name=Slow actions=-2 rounds=1", "end-turn")
    assert (scene.state.turns.actions["Ben"], told(scene, "Ben")["conditions"]) == (1, ["Slow"])
    play(scene, "end-turn")
    assert told(scene, "Ben")["conditions"] == []


def test_an_explanation_follows_a_hit_to_the_health_lost():
    scene = fight("edit who=Cid resists=steel reduction=1", "condition who=Ada name=Dazed modifier=-1")
    step = scene.do("attack", who="Ada", name="Strike", target="Cid", faces=9, damage_faces=4)
    text = "\n".join(plain(line) for section in explain(scene, step.number) for line in section.lines)
    assert [word for word in ("Dazed", "P7", "resist", "reduction", "P4", "PV") if word not in text] == []


def test_a_player_spends_their_own_resources_and_gains_none():
    state, ana = fight().state, Role("ana")
    spend = Change(who="Ada", by=-1, resource="PM")
    assert ana.permitted(state, spend) == spend
    for command, code in (
        (Change(who="Ada", by=1), "spending-only"),
        (Change(who="Ben", by=-1), "not-your-character"),
    ):
        with pytest.raises(Forbidden) as caught:
            ana.permitted(state, command)
        assert caught.value.code == code
