"""The moves on offer agree with the rules."""

import pytest
from hypothesis import assume

from chance import plays
from random_play import GAMES, RULE_SETS, random_commands, random_scene
from scenelog.scenes import Refused
from scenelog.scenes.commands import parse_command
from scenelog.scenes.moves.offers import moves
from scenelog.scenes.moves.permissions import Forbidden, Role
from scenelog.scenes.moves.trials import trial_table, why_refused
from scenelog.scenes.rules.installed import rules_named
from support import play, start

ANA = Role("ana", types_in=True)
FIGHT = (
    "open id=fight kind=initiative who=Ada,Ben",
    "test who=Ada challenge=fight faces=9",
    "test who=Ben challenge=fight faces=2",
)


def offered(scene, role=ANA, *, due=False):
    seen = scene if role.player is None else scene.seen_by(role.player)
    return [move for move in moves(seen.state, role) if move.due or not due]


def due(scene, role=ANA):
    return [move.command["do"] for move in offered(scene, role, due=True)]


def blanks(scene, role=ANA, **command):
    [move] = [move for move in offered(scene, role) if move.command == command]
    return {blank.name: blank for blank in move.blanks}


def covers(move, command):
    if command["do"] == "use" and command["name"] == "Strike":  # It is on offer as the attack that it is.
        return move.command["do"] == "attack"
    who = next((blank.choices for blank in move.blanks if blank.name == "who"), None)
    fixed = all(command.get(name) == value for name, value in move.command.items())
    return fixed and (who is None or command["who"] in who)


@pytest.mark.parametrize("rules", GAMES)
@plays(3)
def test_whatever_a_player_can_do_is_on_offer_and_offering_changes_nothing(rules, chance):
    scene, accepted = random_scene(rules, chance), 0
    for command in random_commands(scene, chance, 150):
        on_offer = offered(scene)
        moves(scene.state, Role())
        assert scene.state == scene.replay()
        try:
            theirs = ANA.permitted(scene.state, parse_command(command)).recorded()
        except (Forbidden, Refused):
            theirs = None
        try:
            scene.do(theirs or command)
        except Refused:
            continue
        if theirs is not None:
            accepted += 1
            assert any(covers(move, theirs) for move in on_offer), theirs
    assume(accepted)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_the_game_master_can_open_every_kind(rules):
    scene, kinds = start(rules), rules_named(rules).kind_named
    for name, kind in kinds.items():
        fields = blanks(scene, Role(), do="open", kind=name).values()
        command = {one.name: one.default or 2 for one in fields if one.required}
        command |= {
            "do": "open",
            "kind": name,
            "id": name,
            "who": ["Ada", "Ben"][: kind.fewest],
            "skill": "Lore",
        }
        assert why_refused(trial_table(scene.state), parse_command(command)) is None


def test_turns_and_reactions_are_due_only_in_their_time():
    scene = start("d10", *FIGHT)
    assert (due(scene), due(scene, Role("bruno"))) == (["act", "end-turn"], [])
    play(scene, "act who=Ada name=Ritual cost=3 spend=1")
    assert due(scene) == ["continue", "act", "end-turn"]
    play(scene, "end-turn", "act who=Ben name=Strike target=Ada")
    assert [move.command for move in offered(scene, due=True)] == [{"do": "react", "name": "Parry"}]
    play(scene, "react who=Ada name=Parry")
    assert due(scene) == []


def test_the_game_master_is_not_prompted_to_play_for_a_player():
    scene = start("d10", "open id=wall kind=single who=Ada nd=5")
    assert due(scene, Role()) == []
    assert blanks(scene, Role(), do="test", challenge="wall")["who"].choices == ("Ada",)
    play(scene, "test who=Ada challenge=wall hold")
    assert due(scene, Role()) == ["adjust", "reroll"]


def test_a_roll_asks_only_for_what_its_challenge_leaves_open():
    scene = start(
        "attribute-dice",
        "open id=fixed kind=single who=Ada nd=5 attribute=Might skill=Climb",
        "open id=loose kind=collective nd=5",
    )
    assert not {"attribute", "skill", "approach"} & set(blanks(scene, do="test", challenge="fixed"))
    loose = blanks(scene, do="test", challenge="loose")
    assert [loose[name].required for name in ("attribute", "skill", "approach")] == [True, False, True]
    assert "faces" not in blanks(scene, Role("ana"), do="test", challenge="loose")


@pytest.mark.parametrize(("rules", "aim"), [("attribute-dice", "nd"), ("d20", "effects")])
def test_help_is_offered_once_in_its_rule_sets_form(rules, aim):
    scene = start(rules, "open id=wall kind=single who=Ben nd=5")
    assert {"nd", "effects"} & set(blanks(scene, do="help", challenge="wall")) == {aim}
    play(
        scene,
        f"help who=Ada helps=Ben challenge=wall attribute=Might {aim}={'10' if aim == 'nd' else 'luck'}",
    )
    assert "help" not in [move.command["do"] for move in offered(scene)]


def test_a_closed_scene_can_only_be_revealed_or_reopened():
    scene = start("d10", "close")
    assert (offered(scene), [move.command for move in offered(scene, Role())]) == (
        [],
        [{"do": "reveal"}, {"do": "reopen"}],
    )


def test_someone_who_holds_a_roll_may_still_abstain():
    scene = start("attribute-dice", "open id=door kind=collective nd=9 attribute=Wits")
    scene.do("test", who="Ada", attribute="Wits", nd=5, hold=True)
    assert "abstain" in due(scene)
