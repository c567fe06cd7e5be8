"""What a player may send."""

import pytest
from web.serving import code

from example_lines import EXAMPLES
from scenelog.scenes.commands import COMMANDS, parse_command
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.moves.permissions import Forbidden, Role
from support import DICE_CAST, play, start

THE_GAME_MASTERS = (
    "open raise abandon ruling finish adjust reroll trigger effect end-rounds join leave declare void reveal "
    "correct dismiss rekey close reopen reorder carry edit condition clear fight rest define tick"
)
PLAYERS_FIELDS = {do: one.for_players for do, one in COMMANDS.items() if one.for_players is not None}


def forbidden(line, scene=None):
    with pytest.raises(Forbidden) as caught:
        Role("ANA").permitted((scene or start()).state, parse_command(parse_line(line)))
    return caught.value.code


def test_every_command_is_the_game_masters_or_listed_for_players():
    assert {*THE_GAME_MASTERS.split(), *PLAYERS_FIELDS} == set(COMMANDS)
    assert all(set(fields) < set(COMMANDS[do].model_fields) for do, fields in PLAYERS_FIELDS.items())


@pytest.mark.parametrize("do", THE_GAME_MASTERS.split())
def test_a_player_cannot_referee_even_their_own_character(do):
    assert forbidden(EXAMPLES[do].replace("Íris", "Ada").replace("Tomé", "Ada")) == "game-master-only"


@pytest.mark.parametrize("do", PLAYERS_FIELDS)
@pytest.mark.parametrize("who", ["Ben", "Cid", "Nobody"])
def test_a_player_cannot_act_for_another(do, who):
    fields = parse_line(EXAMPLES[do]) | {"who": who}
    fields.pop("saves", None)  # That is the game master's, and would be refused first.
    with pytest.raises(Forbidden, match="do not play"):
        Role("ana", types_in=True).permitted(start().state, parse_command(fields))


def test_a_player_cannot_hide_an_nd():
    assert forbidden("test who=Ada nd=10 hidden") == "game-master-only"


@pytest.mark.parametrize(
    "line",
    [
        "test who=Ada nd=5 faces=8",
        "help who=Ada helps=Ben challenge=x faces=8",
        "roll dice=d6 faces=6",
        "damage who=Ada dice=d6 faces=6",
        "play who=Ada nd=5 cards=AH draws=JK1",
        "deal who=Ada draws=JK1",
    ],
)
def test_typing_in_needs_leave(line):
    assert forbidden(line) == "no-typing-in"
    assert Role("ana", types_in=True).permitted(start().state, parse_command(parse_line(line))).who == "Ada"


def test_a_player_of_two_characters_says_which():
    scene = start(cast=DICE_CAST | {"Dog": {"player": "ana"}})
    assert forbidden("end-turn", scene=scene) == "name-your-character"


def test_a_character_who_returns_under_another_player_is_theirs():
    scene = start("d10", "leave who=Ada", "join who=Ada player=bruno")
    assert forbidden("roll who=Ada dice=d6", scene=scene) == "not-your-character"


def test_a_player_cannot_end_anothers_turn_by_naming_nobody(campaign, serve):
    scene = start("d10", "open id=fight kind=initiative who=Ada,Ben", campaign=campaign)
    play(scene, "test who=Ada challenge=fight faces=2", "test who=Ben challenge=fight faces=9")
    table = serve()
    assert code(table.do("ana", "end-turn")) == (409, "not-your-turn")
    assert table.do("bruno", "end-turn").json()["sender"] == "bruno"
    assert scene.state.turns.current == "Ada"


@pytest.mark.parametrize(("typed_dice", "status"), [(False, 403), (True, 200)])
def test_the_game_master_decides_on_real_dice(campaign, serve, typed_dice, status):
    start(campaign=campaign)
    table = serve(typed_dice=typed_dice)
    assert table.do("ana", "roll dice=d6 faces=6").status_code == status
    assert table.do(None, "roll dice=d6 faces=6").status_code == 200
