"""A Python program can seat players with no more rights or knowledge than their links give."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import count

import pytest

from chance import plays
from random_corrections import corrected_at_random
from random_play import RULE_SETS
from scenelog.scenes import Campaign, LogError, Refused
from scenelog.scenes.commands import Roll
from support import fighters, play, start


def refused(scene, player, command):
    receipt = scene.receipt
    with pytest.raises(Refused) as caught:
        scene.do_as(player, command)
    assert scene.receipt == receipt
    return caught.value


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("close", "game-master-only"),
        ("test Ben Might nd=5", "not-your-character"),
        (Roll(dice="d6", who="Ben"), "not-your-character"),
        ({"do": "roll", "dice": "d6", "faces": 6}, "no-typing-in"),
    ],
)
def test_a_player_has_only_their_own_rights(command, code):
    assert refused(start("d20"), "ana", command).code == code


def test_a_stranger_cannot_play():
    assert refused(start("d20"), "eve", "/r d6").code == "unknown-player"


def test_a_player_is_answered_with_their_own_view():
    scene = start("d20", "open id=door kind=single who=Ada nd=17 hidden=yes")
    step = scene.do_as("ANA", "test door")
    taken, roll, *_ = step.events
    assert (taken.sender, roll.who, roll.nd, scene.state.rolls[-1].event.nd) == ("ana", "Ada", None, 17)
    assert step.receipt == scene.receipt


def test_a_refusal_tells_no_secret():
    scene = start("d20", "join who=Rat hidden=yes")
    assert refused(scene, "ana", "test Might target=Rat").code == "secret-reason"


def test_a_repeated_request_is_read_as_it_was_the_first_time():
    scene = start("d20")
    first = scene.do_as("ana", "/r d20", request="m1")
    scene.do("edit", who="Ada", player="bruno")
    assert (scene.do_as("ana", "/r d20", request="m1"), scene.last_step) == (first, 2)
    assert refused(scene, "ana", "roll d20 who=Ada").code == "not-your-character"


def test_players_in_threads_each_get_their_own_step(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign, ThreadPoolExecutor(4) as pool:
        scene = start("d20", campaign=campaign)
        steps = list(pool.map(lambda player: scene.do_as(player, "/r d6"), ["ana", "bruno"] * 6))
    assert [step.command["who"] for step in steps] == ["Ada", "Ben"] * 6
    assert sorted(step.number for step in steps) == [*range(1, 13)]


@pytest.mark.parametrize("line", ["note plan secret", "/r 1d0"])
def test_a_refusals_parameters_are_plain_data(line):
    refusal = refused(start("d20"), "ana", line)
    assert refusal.params == refusal.data()["params"]


def test_a_repeated_request_may_spell_its_damage_type_otherwise():
    scene = start("d20", "test who=Ada target=Cid faces=19", cast=fighters("d20"))
    first = scene.do_as("ana", "damage dice=d4 type=STEEL", request="m1")
    assert scene.do_as("ana", "damage dice=d4 type=STEEL", request="m1") == first


def test_another_players_request_id_gives_nothing_of_their_step():
    scene = start("d20")
    scene.do_as("ana", "/r d20", request="m1")
    with pytest.raises(Refused) as caught:
        scene.do_as("bruno", "/r d20", request="m1")
    assert caught.value.code == "request-reused"


@pytest.mark.parametrize(("who", "stands"), [("Ben", True), ("Ada", False)])
def test_a_stale_move_says_whether_it_may_be_sent_again(who, stands):
    scene = start("d20")
    seen = scene.receipt
    scene.do("roll", who=who, dice="d6")
    with pytest.raises(Refused) as caught:
        scene.do_as("ana", "/r d20", seen=seen)
    assert caught.value.params == {"unchanged_at": scene.receipt if stands else None}


def test_a_batch_that_failed_leaves_no_player_name_or_request_behind():
    scene = start("d20", campaign=(campaign := Campaign()))
    with pytest.raises(ZeroDivisionError), campaign.batch():
        scene.do("join", who="Zed", player="zoe")
        scene.do_as("zoe", "/r d6", request="m1")
        raise ZeroDivisionError
    play(scene, "join who=Yan player=yara", "note text=one", "note text=two")
    assert scene.players == ["ana", "bruno", "yara"]
    assert scene.do_as("yara", "/r d8", request="m1").command == {"do": "roll", "dice": "d8", "who": "Yan"}


def test_a_player_acts_on_what_another_program_wrote(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign, Campaign(tmp_path / "game.db") as other:
        scene = start("d20", campaign=campaign)
        scene.do_as("ana", "/r d6")
        play(other.scene(), "join who=Zed player=zoe", "open id=door kind=single who=Zed nd=5")
        assert scene.do_as("zoe", "test door").command == {"do": "test", "who": "Zed", "challenge": "door"}


@pytest.mark.posix
def test_a_file_that_was_replaced_does_not_even_answer_a_repeat(tmp_path):
    Campaign(tmp_path / "other.db").close()
    with Campaign(tmp_path / "game.db") as campaign:
        scene = start("d20", campaign=campaign)
        scene.do_as("ana", "/r d6", request="m1")
        (tmp_path / "other.db").replace(tmp_path / "game.db")
        with pytest.raises(LogError, match="moved"):
            scene.do_as("ana", "/r d6", request="m1")


def test_a_scene_that_went_live_is_not_mistaken_for_its_draft():
    draft = start("d20", "join who=Rat", campaign=(campaign := Campaign()), prepared=True)
    draft.do("roll d6", sender="ana")
    live = campaign.go_live(draft.name)
    assert live.do_as("ana", "/r d6").receipt == live.receipt
    assert refused(draft, "ana", "/r d6").code == "scene-not-open"


def test_batches_and_players_in_other_threads_do_not_wait_for_each_other_for_ever():
    start("d20", campaign=(campaign := Campaign()))

    def move(in_batch):
        with campaign.batch() if in_batch else nullcontext():
            return campaign.scene().do_as("ana", "/r d6").number

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(move, [True, False] * 30)) == [*range(1, 61)]


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("player", [None, "ana"])
@plays(1)
def test_each_state_that_is_followed_is_the_replay_to_its_step(rules, player, chance):
    scene = corrected_at_random(rules, chance)
    scene.do("reveal")
    view = scene if player is None else scene.seen_by(player)
    numbers = []
    for step, state in view.follow_states(3, timeout=0):
        numbers.append(step.number)
        assert (step, state) == (next(view.steps(step.number, start=step.number)), view.replay(step.number))
    assert numbers == [*range(3, scene.last_step + 1)]


def test_a_task_that_follows_states_learns_a_secret_when_it_is_revealed():
    scene = start("d20", "open id=door kind=single who=Ada nd=17 hidden=yes")
    news, later = scene.follow_states(1, player="ana", timeout=0), ["note text=wait", "reveal challenge=door"]

    async def difficulties():
        found = []
        async for _, state in news:
            found.append(state.challenges["door"].nd)
            play(scene, *later[len(found) - 1 : len(found)])
        return found

    assert asyncio.run(difficulties()) == [None, None, 17]


def calls_made_by(work):
    """The calls that the store and the projections make, which count every event that is read or folded."""
    calls, layers = count(), ("scenelog.events", "scenelog.projections")
    sys.setprofile(lambda frame, *_: frame.f_globals["__name__"].startswith(layers) and next(calls))
    try:
        work()
    finally:
        sys.setprofile(None)
    return next(calls)


def play_rounds(scene, rounds):
    """Ten steps to a round, with secrets, an edited sheet, a void, a correction and a reveal."""
    for _ in range(rounds):
        first = scene.last_step + 1
        play(scene, f"open id=door{first} kind=single who=Ada nd=9 hidden=yes", "test who=Ben nd=5 secret")
        play(scene, f"test who=Ada challenge=door{first}", f"edit who=Ada skills.Lore={first % 7 + 2}")
        play(scene, "note who=Ada text=mine secret", "roll dice=d6", "void reason=oops", "test who=Ada nd=5")
        scene.do("correct", step=first + 7, set={"nd": 6}, reason="misheard")
        play(scene, "reveal who=Ben")
    return scene


def test_a_players_move_costs_the_same_in_a_long_scene():
    def cost(rounds):
        scene = play_rounds(start("d20", seed=1), rounds)

        def moves():
            request = f"m{scene.last_step}"
            for _ in range(2):
                scene.do_as("ana", "test Might 12", request=request)
            scene.do("/r 2d6", sender="ana")
            assert refused(scene, "ana", "test Might target=Cid").code
            assert refused(scene, "ana", "close").code == "game-master-only"

        moves()
        play_rounds(scene, 1)
        return calls_made_by(moves)

    assert cost(100) < 1.1 * cost(5)


def test_following_states_costs_the_same_for_each_step_of_a_long_scene():
    def cost(rounds):
        news = play_rounds(start("d20", seed=1), rounds).follow_states(1, player="ana", timeout=0)
        return calls_made_by(lambda: list(news)) / rounds

    assert cost(100) < 1.1 * cost(10)
