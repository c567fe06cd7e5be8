"""Harm names its cause, dice have labels, and every event has a secrecy rule. Nothing goes by adjacency."""

from typing import get_args

import pytest

import verify_export
from scenelog.app.testing.conformance import check_rule_set
from scenelog.events import (
    Amendment,
    AnyEvent,
    CardsMoved,
    Damaged,
    Event,
    Harmed,
    Rolled,
    RollEvent,
    SceneStarted,
)
from scenelog.projections.fold import _FOLDS
from scenelog.scenes import Refused, secrecy
from scenelog.scenes.commands import Command
from scenelog.scenes.rules import COMMON_KINDS, RuleSet, Who, harm, roll_damage
from scenelog.scenes.rules.common.rolling import thrown_formula
from support import exported, fighters, play, start


class Trap(Command):
    do = "trap"
    who: Who


class Volley(Trap):
    do = "volley"


class Pit(Trap):
    do = "pit"


def _harm(table, who, dealt, cause=None):
    return Harmed(who, dealt=dealt, current=table.character(who).health.current - dealt, cause=cause)


def trap(table, command):
    """Flat damage, with no roll."""
    yield _harm(table, command.who, 2)


def volley(table, command):
    """A secret roll and an open one, and only then the harm of each."""
    for who, secret in (("Ada", True), ("Cid", False)):
        faces, origin = table.throw((2,), None)
        yield Damaged(who, origin, secret=secret, dice=(2,), faces=faces, total=faces[0])
    for cause, roll in enumerate(table.state.rolls[-2:]):
        yield _harm(table, command.who, roll.total, cause)


def pit(table, command):
    """Harm that comes of a secret roll, and does not say so."""
    faces, origin = table.throw((4,), None)
    yield Rolled("Cid", origin, secret=True, dice=(4,), faces=faces, total=faces[0])
    yield Rolled("Cid", "typed-in", dice=(4,), faces=(1,), total=1)
    yield _harm(table, command.who, faces[0])


class Grapple(Trap):
    do = "grapple"
    target: Who


class Blast(Grapple):
    do = "blast"


def grapple(table, command):
    for who in (command.who, command.target):
        yield from thrown_formula(table, Rolled(table.name(who), "typed-in"), "1d100", None)


def blast(table, command):
    caster, target = table.character(command.who), table.character(command.target)
    yield from roll_damage(table, caster, target, "1d4+9", "fire")
    yield from harm(table, caster, 1)


class Trapped(RuleSet):
    name = "trapped"
    kinds = COMMON_KINDS
    commands = {Trap: trap, Volley: volley, Pit: pit, Grapple: grapple, Blast: blast}


@pytest.fixture
def trapped(install):
    install(Trapped)
    return start("trapped", cast=fighters("d20"))


@pytest.mark.parametrize(
    "before", [(), ("roll who=Ada dice=1d6",), ("test who=Ada nd=1", "damage who=Ada dice=1d4")]
)
def test_flat_harm_belongs_to_no_roll(trapped, before):
    state = play(trapped, *before, "trap who=Ben")
    assert (state.cast["Ben"].health.current, [roll for roll in state.rolls if roll.harm]) == (4, [])
    assert trapped.audit().problems == []


def test_harm_belongs_to_the_roll_that_it_names_and_is_as_secret(trapped):
    state = play(trapped.fork(dice=[2, 1]), "volley who=Ben")
    assert [(roll.who, roll.dealt) for roll in state.rolls] == [("Ada", 2), ("Cid", 1)]
    play(trapped, "volley who=Ben")
    harms = [event for event in trapped.seen_by("bruno").events() if isinstance(event, Harmed)]
    assert [harm.dealt is None for harm in harms] == [True, False]


def test_harm_that_names_no_cause_is_as_secret_as_any_roll_before_it(trapped):
    play(trapped, "pit who=Ben")
    assert [event.dealt for event in trapped.seen_by("bruno").events() if isinstance(event, Harmed)] == [None]


def test_a_games_unlabelled_dice_are_kept_in_their_order_by_a_correction(trapped):
    before = [roll.faces for roll in play(trapped, "volley who=Ben").rolls]
    state = play(trapped, "correct step=1 set.who=Ada reason=x")
    assert ([roll.faces for roll in state.rolls], state.cast["Ben"].health.current) == (before, 6)
    assert trapped.audit().problems == []


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (("attack who=Ada name=Strike target=Ben faces=19",), 1),
        (("test who=Ada target=Ben faces=19", "damage who=Ada dice=1d4"), 0),
    ],
)
def test_damage_is_named_by_its_place_among_the_rolls_of_its_own_step(lines, cause):
    scene = start("d20", "roll dice=d6 times=3", *lines, cast=fighters("d20"))
    [harmed] = [event for event in scene.events() if isinstance(event, Harmed)]
    assert (harmed.cause, scene.state.rolls[-1].harm) == (cause, harmed)


def test_a_change_to_a_hidden_sheet_is_sealed_though_its_rule_forgot(trapped):
    play(trapped, "edit who=Cid hidden=true", "trap who=Cid")
    [seen] = [event for event in trapped.seen_by("ana").events() if isinstance(event, Harmed)]
    assert (seen.dealt, seen.current) == (None, None)


def test_a_games_own_damage_keeps_secrets_and_fells_its_target(trapped):
    state = play(trapped, "edit who=Cid hidden=true", "blast who=Cid target=Ben")
    assert (state.cast["Ben"].down, state.cast["Cid"].health.current) == (True, 5)
    view = trapped.seen_by("ana")
    [roll] = view.state.rolls
    assert (roll.faces, roll.dealt, view.state.cast["Cid"].health) == ([], state.rolls[0].total, None)
    assert (trapped.audit().problems, view.audit().problems) == ([], [])


@pytest.mark.parametrize("change", ["set.who=Cid", "set.target=Cid", "set.who=Ben set.target=Ada"])
def test_whoever_is_named_in_a_rollers_place_takes_over_the_dice(trapped, change, tmp_path):
    before = [roll.faces for roll in play(trapped, "grapple who=Ada target=Ben").rolls]
    assert [roll.faces for roll in play(trapped, f"correct step=1 {change} reason=x").rolls] == before
    assert trapped.audit().problems == []
    assert verify_export.verify(exported(trapped, tmp_path / "copy.jsonl"), [])[0] == 0


def test_each_of_several_like_rolls_keeps_its_own_first_faces():
    scene = start("d20").fork(dice=[5, 1, 1, 6, 4, 4])
    play(scene, "roll dice=3d6 times=2")
    assert [roll.faces for roll in scene.whatif(step=1, set={"dice": "1d6"}).state.rolls] == [[5], [6]]
    assert [roll.faces for roll in play(scene, "correct step=1 set.dice=1d6 reason=x").rolls] == [[5], [6]]


@pytest.mark.parametrize(
    ("declared", "fault"),
    [
        ({"commands": {type("Zap", (Trap,), {"do": "zap", "for_players": True}): trap}}, "must be a tuple"),
        ({"kinds": COMMON_KINDS * 2}, "both named 'single'"),
    ],
)
def test_a_slip_in_a_games_commands_or_kinds_is_named_as_it_loads(install, declared, fault):
    install(type("Slipped", (Trapped,), declared))
    with pytest.raises(Refused, match=fault):
        start("trapped")


def test_the_conformance_test_tries_each_of_a_games_own_commands(install):
    install(type("Crashing", (Trapped,), {"commands": {Trap: lambda table, command: command.nothing}}))
    for seed in range(4):
        with pytest.raises(AssertionError, match="crashed"):
            check_rule_set("trapped", cast=fighters("d20"), steps=15, seed=seed)


def _faces_by_roller(state, step):
    found = {}
    for roll in (roll for roll in state.rolls if roll.step == step):
        found.setdefault(roll.who, []).append(roll.faces)
    return found


def test_a_fight_in_another_order_gives_each_fighter_their_own_dice(tmp_path):
    sturdy = {who: sheet | {"resources": {"PV": 99}} for who, sheet in fighters("d20").items()}
    scene = start(
        "d20",
        "open id=i kind=initiative who=Ada,Cid rounds=2",
        "test who=Ada challenge=i faces=15",
        "test who=Cid challenge=i faces=10",
        "fight",
        cast=sturdy,
        seed=1,
    )
    before = _faces_by_roller(scene.state, 4)
    after = _faces_by_roller(play(scene, "correct step=2 set.faces=5 reason=misread"), 4)
    assert (list(before), list(after), after) == (["Ada", "Cid"], ["Cid", "Ada"], before)
    assert scene.audit().problems == []
    assert verify_export.verify(exported(scene.seen_by("ana"), tmp_path / "ana.jsonl"), [])[0] == 0


def test_a_hit_that_becomes_a_miss_leaves_its_damage_to_no_later_hit():
    cast = {who: sheet | {"resources": {"PV": 99}} for who, sheet in fighters("d20").items()}
    opening = ("open id=i kind=initiative who=Ada,Cid rounds=1 actions=2", "finish challenge=i")
    scene = start("d20", cast=cast).fork(dice=[20, 2, 5, 4, 19, 1, 2, 2])
    play(scene, *opening, "edit who=Cid defence=8", "fight")
    assert _faces_by_roller(scene.state, 4)["Ada"] == [[5], [4], [19], [1]]
    assert _faces_by_roller(play(scene, "correct step=3 set.defence=9 reason=x"), 4)["Ada"] == [
        [5],
        [19],
        [1],
    ]
    with pytest.raises(
        Refused, match="would need 1d4 for Cid"
    ):  # His misses rolled none, and he is lent none.
        play(scene, "correct step=3 set.who=Ada set.defence=1 reason=x")


def _declared(base):
    subclasses = [one for one in base.__subclasses__() if one.__module__.startswith("scenelog.events")]
    return {*subclasses, *(further for one in subclasses for further in _declared(one))}


def test_every_type_of_event_can_be_stored_and_has_a_fold_and_a_secrecy_rule():
    declared = _declared(Event) - {RollEvent, Amendment, CardsMoved}  # These only hold shared fields.
    assert declared == set(get_args(AnyEvent)) == {*_FOLDS, SceneStarted} == set(secrecy.RULES)


def test_an_event_with_no_secrecy_rule_is_never_stored(trapped, monkeypatch):
    monkeypatch.delitem(secrecy.RULES, Harmed)
    with pytest.raises(Refused) as caught:
        play(trapped, "trap who=Ben")
    assert (caught.value.code, trapped.last_step) == ("rules-failed", 0)
