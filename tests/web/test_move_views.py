"""What the server tells a page about each move, and about a fight that is won."""

import pytest
from arena import arena, in_rounds, save

from scenelog.app.web.board import board
from scenelog.app.web.move_view import move_view
from scenelog.scenes.moves import Role, moves
from scenelog.text import speaking, with_sign
from scenelog.text.keywords import card_code
from support import play, start

SHIELD = {"moment": "hit", "then": [{"condition": "Shielded", "to": "self", "defence": 5, "until": "turn"}]}
BLOCK = {"moment": "hit", "then": [{"cancel": True}]}
PARRY = BLOCK | {"test": {"attribute": "Might", "against": "roll"}}


def views(scene, player="ana"):
    """A player's moves, by the name of their ability or else of their command."""
    state = scene.seen_by(player).state
    offered = (move_view(move, state) for move in moves(scene.state, Role(player)))
    return {move.command.get("name", move.command["do"]): move for move in offered}


def hit(face, attack="", **orc):
    reactions = {"Shield": SHIELD, "Block": BLOCK, "Parry": PARRY}
    scene = in_rounds(arena(ana={"abilities": reactions}, orc=orc), "Orc")
    play(scene, f"attack who=Orc name=Sword target=Ana faces={face} {attack}")
    return scene


@pytest.mark.parametrize("face", [14, 15, 20])
def test_a_reactions_outlook_is_what_then_happens(face):
    scene = hit(face)
    outlook = views(scene)["Shield"].outlook
    scene.do("react", who="Ana", name="Shield")
    is_hurt = scene.state.cast["Ana"].health.current < 20
    verdict = "The hit still lands." if is_hurt else "Turns this hit into a miss."
    assert (outlook, is_hurt) == (f"{verdict} Defence 15 against {face}.", face > 14)


def test_a_reaction_that_cancels_says_whether_it_needs_a_roll():
    offered = views(hit(12))
    assert offered["Block"].outlook == "Stops this hit."
    assert offered["Parry"].outlook == "May stop this hit, depending on a roll."


def test_a_reaction_that_harms_the_attacker_says_that_it_may_end_the_hit():
    scene = in_rounds(
        arena(ana={"abilities": {"Thorns": {"moment": "hit", "then": [{"damage": 20}]}}}), "Orc"
    )
    play(scene, "attack who=Orc name=Sword target=Ana faces=15")
    outlook = "The hit still lands, unless this brings the attacker down. What follows: 20 damage."
    assert views(scene)["Thorns"].outlook == outlook
    assert play(scene, "react who=Ana name=Thorns").cast["Ana"].health.current == 20


def test_an_outlook_tells_nothing_of_a_hidden_sheet_or_a_secret_roll():
    assert views(hit(12, hidden=True))["pass"].outlook == "The hit lands. You cannot see what it does."
    for scene in (hit(11, "secret=true"), hit(19, "secret=true"), hit(11, hidden=True), hit(19, hidden=True)):
        assert views(scene)["Shield"].outlook == "You cannot tell if it would turn this hit. Defence 15."


def test_an_ability_is_meant_for_foes_or_for_allies():
    abilities = {
        "Bolt": {"test": {"attribute": "Might"}, "then": [{"damage": 1}]},
        "Smite": {"test": {"attribute": "Might"}, "uses": {"PM": 1}, "then": [{"damage": 9}]},
        "Hold": {"save": save(9), "then": [{"condition": "Held"}]},
        "Bane": {"then": [{"condition": "Baned", "modifier": "-1d4"}]},
        "Bless": {"then": [{"condition": "Blessed", "modifier": "1d4"}]},
        "Share": {"then": [{"heal": 3}, {"damage": 3, "to": "self"}]},
    }
    offered = views(arena(ana={"abilities": abilities}))
    assert [offered[name].intent for name in ("Sword", *abilities)] == [
        *("attack", "attack", "harm", "harm", "harm", "help", "help")
    ]


def test_one_side_stands_alone_only_as_far_as_the_viewer_can_tell():
    scene = in_rounds(arena(orc={"hidden": True, "side": "players"}, bo={"side": "rebels"}))
    assert board(scene.state).turns.victors == ()
    scene.do("change", who="Bo", by=-20)
    assert board(scene.state).turns.victors == ("Ana", "Orc")
    assert board(scene.seen_by("ana").state).turns.victors == ()


def test_a_later_exchange_of_a_series_repeats_the_method():
    scene = start("d20", "open id=race kind=series who=Ada,Ben successes=3 tolerated=3")
    offered = []
    for _ in range(2):
        state = scene.state
        roll = next(one for one in moves(state, Role("ana")) if one.due and one.command["do"] == "test")
        offered.append(move_view(roll, state).repeats)
        for who, face in (("Ada", 15), ("Ben", 5)):
            scene.do("test", who=who, challenge="race", attribute="Might", faces=face)
    assert offered == [False, True]


@pytest.mark.parametrize(("tongue", "letters"), [("en", "AJQK"), ("pt", "AVDR"), ("fr", "AVDR")])
def test_a_card_is_shown_with_the_readers_letters_and_can_be_typed_so(tongue, letters):
    codes = [f"{rank}D" for rank in "AJQK"]
    with speaking(tongue):
        shown = [with_sign(code) for code in codes]
    assert shown == [f"{letter}♦" for letter in letters]
    assert [card_code(one) for one in shown] == codes
