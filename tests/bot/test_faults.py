"""Each move lands once, and each step is posted once, whatever goes wrong on the way."""

import sqlite3
import time
from contextlib import closing

import pytest
from bot.table import DUEL

from scenelog.app.discord.interactions import MOST_AT_ONCE

POSTS, CALLBACKS = r"/channels/\d+/messages$", "/callback"


def test_an_event_that_comes_twice_is_one_move(table):
    answer = table.open().ana.command(table.channel, "r", dice="d6")
    table.discord.redeliver(answer)
    table.ana.command(table.channel, "sheet")
    assert (table.state().step, table.told_steps()) == (1, [0, 1])


@pytest.mark.parametrize("by_button", [False, True])
def test_an_event_that_comes_again_after_a_restart_is_one_move(table, by_button):
    board = table.open().to_a_reaction()
    answer = table.ana.press(board, "Lia: pass") if by_button else table.do(table.ana, "roll d6")
    table.stop()
    table.start()
    before, asked = table.state().step, len(table.discord.requests)
    table.discord.redeliver(answer)
    table.wait_until(lambda: any("@original" in one.path for one in table.discord.requests[asked:]))
    assert table.state().step == before
    assert table.told_steps() == list(range(before + 1))


def test_a_button_outlives_the_bot_that_posted_it(table):
    board = table.open().to_a_reaction()
    table.stop()
    table.start()
    table.ana.press(board, "Lia: pass")
    assert table.state().waiting is None


def test_a_move_is_made_when_only_the_answer_to_its_acknowledgement_is_lost(table):
    table.open().discord.fail_next("POST", CALLBACKS, 502, after_effect=True)
    table.ana.command(table.channel, "r", dice="d6")
    assert table.state().step == 1


def test_a_move_that_discord_has_given_up_on_is_not_made(table):
    table.open()
    with table.discord.changing():
        table.ana.command(table.channel, "r", dice="d6", wait=False).expire()
    table.wait_until(lambda: table.discord.requests[-1].status == 404)
    table.ana.command(table.channel, "sheet")
    assert table.state().step == 0


def test_a_move_whose_acknowledgement_may_be_lost_is_not_made_and_says_so(table):
    table.open().discord.fail_next("POST", CALLBACKS, "drop", after_effect=True)
    assert "nothing was done" in table.ana.command(table.channel, "r", dice="d6").text
    assert table.state().step == 0


@pytest.mark.parametrize("resumable", [True, False])
def test_play_goes_on_after_the_gateway_drops(table, resumable):
    table.open()
    with table.discord.changing():
        table.discord.drop_gateway(resumable)
        missed = resumable and table.ana.command(table.channel, "r", dice="d6", wait=False)
    table.wait_until(lambda: table.discord.resumes if resumable else table.discord.identifies == 2)
    (missed or table.ana.command(table.channel, "r", dice="d6")).wait()
    assert (table.state().step, table.told_steps(), len(table.boards)) == (1, [0, 1], 1)


@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("status", [429, 502, 503, "drop"])
def test_a_post_that_fails_is_posted_once(table, status, after_effect):
    table.open().discord.fail_next("POST", POSTS, status, after_effect=after_effect)
    table.elsewhere("note one")
    table.caught_up()
    assert table.told_steps() == [0, 1]


def test_a_post_whose_answer_was_lost_in_a_crash_is_not_posted_again(table):
    table.open()
    table.discord.fail_next("GET", "/messages", 503, times=1000)
    table.discord.fail_next("POST", POSTS, 503, after_effect=True)
    table.elsewhere("note one")
    table.wait_until(lambda: table.bot.channels[table.channel.id].trouble)
    table.stop()
    table.discord.forget_failures()
    table.discord.forget_nonces()
    for _ in range(120):
        table.eve.say(table.channel, "Is it down?")
    table.start()
    table.caught_up()
    assert table.told_steps() == [0, 1]


def test_a_channel_catches_up_in_order_after_downtime(table):
    table.open().stop()
    table.elsewhere(*(f"note step{number} {'la ' * 30}" for number in range(1, 121)))
    table.start()
    table.caught_up()
    assert table.told_steps() == list(range(121))
    assert [word for word in table.story.split() if word.startswith("step")] == [
        f"step{n}" for n in range(1, 121)
    ]
    assert len(table.posts) < 15


def test_a_long_scene_is_joined_near_its_end(table):
    table.open(*["note la"] * 30)
    assert table.told_steps() == list(range(11, 31))
    assert "from step 11" in table.story


def test_long_output_is_split_and_nothing_is_lost(table):
    text = " ".join(f"🎲*{number}*" for number in range(900))
    table.open().elsewhere(f'note text="{text}"')
    table.caught_up()
    assert [word for word in table.story.replace("\\", "").split() if word.startswith("🎲")] == text.split()
    assert table.told_steps() == [0, 1]
    answer = table.ana.command(table.channel, "why", step=1)
    table.wait_until(lambda: "too long to show" in answer.text)
    assert answer.private


def test_a_crowd_fits_on_the_board(table):
    table.open(
        f'join who="{"Goblin " * 12}of the hills" count=40 resources.HP=5',
        "open id=order kind=initiative",
        **DUEL | {"rules": "d20"},
    )
    board = table.wait_until(lambda: table.channel.messages[-1])
    assert (len(board.buttons), board.buttons[0]) == (25, "Lia: roll")
    assert "no room for everyone" in table.board.text


@pytest.mark.parametrize(
    ("permission", "named", "in_thread"),
    [
        ("send_messages", "Send Messages.", False),
        ("send_messages_in_threads", "Send Messages in Threads", True),
        ("read_message_history", "Read Message History", False),
    ],
)
def test_binding_names_the_permission_that_is_missing(table, permission, named, in_thread):
    table.channel.deny(permission)
    place = table.channel.thread("Night 1") if in_thread else table.channel
    assert named in table.gm.command(place, "bind").text
    assert not table.log.exists()


def test_a_permission_that_is_lost_is_reported_until_it_is_back(table, capsys):
    table.open().channel.deny("send_messages")
    answer = table.ana.command(table.channel, "r", dice="d6")
    assert ("**Lia** rolls" in answer.text, "Send Messages" in answer.text) == (True, True)
    assert "Send Messages" in table.gm.command(table.channel, "table").text
    table.channel.allow("send_messages")
    table.caught_up()
    assert table.told_steps() == [0, 1]
    assert capsys.readouterr().err.count("Send Messages,") == 1


@pytest.mark.parametrize("locked", [False, True])
def test_an_archived_thread_is_woken_or_reported(table, locked):
    parent, table.channel = table.channel, table.channel.thread("Night 1")
    table.open().channel.archive(locked=locked)
    table.elsewhere("note one")
    if locked:
        table.wait_until(lambda: table.bot.channels[table.channel.id].trouble)
        assert "Unlock and reopen it" in table.gm.command(parent, "table").text
        table.channel.unarchive()
    table.caught_up()
    assert table.told_steps() == [0, 1]


def test_a_deleted_channel_is_let_go(table):
    table.open().channel.delete()
    table.elsewhere("note one")
    table.wait_until(lambda: not table.bot.group.settings.channels)


def test_a_post_that_discord_refuses_does_not_hold_up_the_rest(table):
    table.open().discord.fail_next("POST", POSTS, 400)
    [step] = table.elsewhere("note one")
    table.caught_up()
    assert table.posts[-1].text.startswith("Discord refused")
    assert step.receipt in table.posts[-1].text


def test_a_locked_file_delays_a_move_but_not_its_acknowledgement(table):
    table.open()
    with closing(sqlite3.connect(table.log, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        answers = [
            table.ana.command(table.channel, "r", dice="d6", wait=False) for _ in range(MOST_AT_ONCE + 1)
        ]
        table.wait_until(
            lambda: all(one.response_type for one in answers) and any(one.done for one in answers)
        )
        assert ["still being worked on" in one.text for one in answers if one.done] == [True]
    for answer in answers:
        answer.wait()
    assert table.state().step == MOST_AT_ONCE


def expire(table):
    """Move the deadline, and the time since which the bot has been up, into the past."""
    channel = table.bot.channels[table.channel.id]
    channel.binding.deadline = table.bot.group.online_since = channel.reachable_since = 1


def test_a_reaction_is_passed_up_when_its_time_runs_out(table):
    table.open().gm.command(table.channel, "limit", hours=12)
    board = table.to_a_reaction()
    deadline = table.bot.channels[table.channel.id].binding.deadline
    assert f"<t:{deadline}:R>" in board.text
    assert deadline - time.time() == pytest.approx(12 * 3600, abs=600)
    table.bruno.command(table.channel, "r", dice="d6")  # Chatter does not put it off.
    assert (table.state().waiting.who, f"<t:{deadline}:R>" in table.board.text) == ("Lia", True)
    expire(table)
    table.wait_until(lambda: "the time has run out" in table.story)
    assert table.state().cast["Lia"].health.current == 17
    with table.campaign() as campaign:
        assert campaign.scene().audit().ok
        assert campaign.scene().public().audit().ok


def test_a_pass_that_is_taken_back_gets_a_new_deadline(table):
    table.open().gm.command(table.channel, "limit", hours=12)
    table.to_a_reaction()
    expire(table)
    table.wait_until(lambda: "the time has run out" in table.story)
    table.do(table.gm, "void reason=sorry")
    assert table.bot.channels[table.channel.id].binding.deadline > time.time()
    assert table.posts[-1].pinged == {table.ana.id}


def test_a_deadline_that_passed_while_the_bot_was_down_leaves_time_to_react(table):
    table.open().gm.command(table.channel, "limit", hours=12)
    board = table.to_a_reaction()
    table.stop()
    table.start()
    table.bot.channels[table.channel.id].binding.deadline = 1
    table.bruno.command(table.channel, "r", dice="d6")
    assert table.state().waiting.who == "Lia"
    assert board.deleted


def test_a_player_cannot_claim_that_time_ran_out(table):
    table.open().to_a_reaction()
    assert "game master" in table.do(table.ana, "pass timed_out").text


def test_a_scene_is_told_to_its_end_before_the_next_takes_the_channel(table):
    table.open().bot.channels[table.channel.id].stop()  # As if it had not looked at the log yet.
    table.elsewhere("note The last word")
    table.do(table.gm, "start title=Next rules=d20")
    assert "The last word" in table.story
