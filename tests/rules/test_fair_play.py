"""What a player's move may do to others."""

import pytest

from scenelog.scenes import Refused
from support import fighters, play, start

ROUNDS = ("open id=order kind=initiative who=Ada,Cid", "test who=Ada challenge=order faces=9")
ADAS_TURN = (*ROUNDS, "test who=Cid challenge=order faces=2")
HIT = "test who=Ada target=Cid faces=19"


def scene_after(*lines):
    cast = fighters("d20")
    cast["Cid"] |= {"resources": {"PV": 60}, "defence": -5, "immune": ["steel"]}
    return start("d20", *lines, cast=cast, seed=1)


@pytest.mark.parametrize(
    ("lines", "sent", "code"),
    [
        (["test who=Ada nd=1 faces=9"], "damage dice=1d1+999 target=Cid", "not-the-one-hit"),
        ([HIT], "damage dice=1d4 target=Ben", "not-the-one-hit"),
        ([HIT], "damage dice=1d1+999", "sheets-damage-only"),
        ([HIT], "damage dice=1d4 type=fire", "sheets-damage-only"),
        ([HIT, "change who=Ada by=-9"], "damage dice=1d4", "is-down"),
        ([*ADAS_TURN, HIT], "damage dice=1d4", "attack-in-rounds"),
        (
            [*ADAS_TURN, "attack who=Ada name=Strike target=Cid faces=9 hold", "settle who=Ada"],
            "damage dice=d20",
            "sheets-damage-only",
        ),
        (
            [*ADAS_TURN, "attack who=Ada name=Strike target=Cid faces=9 hold", "settle who=Ada", "end-turn"],
            "damage",
            "not-your-turn",
        ),
        (ROUNDS, "attack name=Strike target=Cid", "order-first"),
        (["change who=Ada by=-9"], "test target=Cid", "is-down"),
        (
            ["open id=x kind=single who=Ben nd=9", "change who=Ada by=-9"],
            "help helps=Ben challenge=x effects=situation",
            "is-down",
        ),
        (
            [*ADAS_TURN, "end-turn next=Cid", "end-turn", "reorder who=Ada after=Cid"],
            "end-turn next=Ada",
            "next-is-another",
        ),
        (
            [
                "open id=talk kind=opposed who=Ada,Cid",
                "test who=Ada challenge=talk faces=19",
                "test who=Cid challenge=talk faces=2",
                "open id=order kind=initiative who=Cid",
                "finish challenge=order",
            ],
            "damage dice=1d4 target=Cid",
            "not-your-turn",
        ),
        ([], "change by=1", "spending-only"),
    ],
)
def test_a_player_cannot_do_what_only_the_game_master_may(lines, sent, code):
    scene = scene_after(*lines)
    receipt = scene.receipt
    with pytest.raises(Refused) as caught:
        scene.do_as("ana", sent)
    assert (caught.value.code, scene.receipt) == (code, receipt)


def test_a_player_deals_their_sheets_damage_with_its_type():
    scene = scene_after(HIT)
    first = scene.do_as("ana", "damage dice=d4", request="once")
    assert (scene.state.rolls[-1].event.damage_type, scene.state.rolls[-1].dealt) == ("steel", 0)
    assert scene.do_as("ana", "damage dice=d4", request="once") == first


def test_a_player_finishes_a_held_attack_and_hurts_whom_they_beat():
    scene = scene_after(*ADAS_TURN, "attack who=Ada name=Strike target=Cid faces=9 hold")
    scene.do_as("ana", "settle")
    assert scene.do_as("ana", "damage").events[1].target == "Cid"
    play(scene, "open id=duel kind=opposed who=Ada,Ben", "test who=Ada challenge=duel faces=19")
    play(scene, "test who=Ben challenge=duel faces=2", "end-turn")
    scene.do_as("ana", "damage dice=1d4 target=Ben")
    assert scene.state.cast["Ben"].health.current < 6


def test_damage_that_falls_on_nobody_takes_any_dice():
    scene = scene_after("test who=Ada nd=1 faces=9")
    assert scene.do_as("ana", "damage dice=1d1+999").events[1].total == 1000
