"""Who may do what, and that no secret or mention gets into a channel."""

import re

import pytest
from bot.table import DUEL, Table

from scenelog.scenes.storage.keys import keys_path

QUESTIONS = {"sheet": {"who": "Lia"}, "hand": {"who": "Lia"}, "why": {"step": 1}, "recap": {}, "audit": {}}


def test_whoever_is_not_seated_can_do_nothing(table):
    table.open().to_a_reaction()
    impostor, before = table.server.member("ana", nick="gm"), table.state().step
    sent = len(table.channel.bytes_sent)
    answers = [
        impostor.command(table.channel, "r", dice="d6"),
        table.do(impostor, "pass"),
        impostor.press(table.board, "Lia: pass"),
        impostor.command(table.channel, "recap", share=True),
    ]
    assert all("no seat" in one.text and one.private for one in answers)
    assert (table.state().step, len(table.channel.bytes_sent)) == (before, sent)


def test_only_the_game_master_runs_the_table(table):
    table.open()
    admin = table.server.member("admin", permissions=["administrator"])
    commands = {
        "bind": {},
        "unbind": {},
        "table": {},
        "limit": {"hours": 1},
        "unseat": {"member": table.bruno},
    }
    commands |= {"seat": {"member": table.eve, "player": "bruno"}}
    for member in (table.ana, admin):
        for name, options in commands.items():
            assert "Only the game master" in member.command(table.channel, name, **options).text
    assert "Only the game master" in table.do(table.ana, "start title=Mine rules=d20").text
    assert "do not play" in table.do(table.ana, "change Count -5").text
    assert table.state().step == 0


def test_nobody_else_can_press_a_players_button(table):
    board = table.open().to_a_reaction()
    for member in (table.bruno, table.gm):
        assert "whoever plays Lia" in member.press(board, "Lia: pass").text
    assert table.state().waiting.who == "Lia"


def test_the_game_master_answers_for_a_player_who_is_not_seated(table):
    table.open().gm.command(table.channel, "unseat", member=table.ana)
    board = table.to_a_reaction()
    assert table.posts[-1].pinged == {table.gm.id}
    assert "no seat" in table.ana.press(board, "Lia: pass").text
    table.gm.press(board, "Lia: pass")
    assert table.state().waiting is None


def test_a_seat_that_is_given_to_another_is_lost(table):
    table.open()
    assert (
        f"<@{table.ana.id}> now has no seat"
        in table.gm.command(table.channel, "seat", member=table.eve, player="ANA").text
    )
    assert "▒" in table.ana.command(table.channel, "hand", who="Lia").text
    assert "▒" not in table.eve.command(table.channel, "hand").text


def test_another_server_gets_nothing(table):
    table.open()
    other = table.discord.server("Other")
    channel, game_master = other.channel("table"), other.member(like=table.gm)
    assert other.commands == table.discord.commands == []
    other.commands = table.server.commands  # As if they were left from an earlier run.
    assert game_master.command(channel, "bind").text == "This bot plays in another server."
    assert (game_master.complete(channel, "bind", scene=""), channel.bytes_sent) == ([], [])


def test_seats_do_not_follow_the_bot_to_another_server(table):
    table.open().stop()
    table.server = table.discord.server("Other")
    table.start()
    assert table.bot.group.settings.seats == table.bot.channels == {}


def test_a_player_is_not_told_where_the_hosts_files_are(table):
    table.open().stop()
    keys_path(table.log).unlink()
    table.start()
    assert "game.db" in table.gm.command(table.channel, "r", dice="d6").text
    assert "game.db" not in table.ana.command(table.channel, "r", dice="d6").text
    table.log.unlink()
    table.log.write_text("not a campaign")
    assert "game.db" in table.gm.command(table.channel, "sheet").text
    assert "Tell the game master" in table.ana.command(table.channel, "sheet").text


def test_nothing_that_a_user_types_mentions_anyone(table):
    table.open()
    shout = f"@everyone @here <@{table.bruno.id}> <@&{table.server.id}>"
    before = len(table.channel.messages) - 1
    table.do(table.gm, f'join who="{shout}" player=ana')
    table.do(table.ana, f'note who=Lia text="{shout}"')
    table.do(table.gm, f'open id="{shout}" kind=single who="{shout}" nd=5')
    table.ana.command(table.channel, "why", step=2, share=True)
    new = table.channel.messages[before:]
    assert set().union(*(one.pinged for one in new)) == {table.ana.id}
    assert not re.search(rf"@everyone|@here|<@&|<@{table.bruno.id}", "".join(one.text for one in new))


def secrets(number, word):
    sheet = f"resources.HP={number} defence=2 skills.{word}={number} attacks.Bite.damage=1"
    return (
        f"join Ogre hidden {sheet} abilities.{word}={{moment:hit, cost:0, then:{{cancel:true}}}}",
        f"join {word} hidden=wholly resources.HP={number}",
        f"open id=door kind=single who=Rui nd={number} hidden",
        f"raise challenge=door by={number} reason={word}",
        f"note who=Lia secret text={word}",
        f"roll Lia {number}d1 label={word} secret",
        f"change Ogre -{number // 2}",
        f"correct step=5 set.text={word}s reason=typo",
        "abandon challenge=door",
        "open id=order kind=initiative who=Lia,Ogre skill=Speed",
    )


def all_that_is_sent(discord, log, number, word, hand):
    """Play a scene, and give every byte that was sent to the channel, an outsider and another player."""
    with Table(discord, log) as table:
        table.open(**DUEL | {"options": {"physical_deck": True}})
        deals = f"deal who=Lia draws={hand}", "deal who=Rui draws=2C,3C,4C,5C"
        for line in (*secrets(number, word), *deals):
            before, answer = table.state().step, table.do(table.gm, line)
            assert table.state().step == before + 1, answer.text
        assert word in table.ana.command(table.channel, "why", step=5).text
        for member in (table.gm, table.ana):
            for step in (1, 2, 4, 5, 6, 8, 11):
                member.command(table.channel, "why", step=step, share=True)
            for name in ("recap", "audit"):
                member.command(table.channel, name, share=True)
            member.command(table.channel, "odds", line="play Lia Fencing 9", share=True)
        for member in (table.eve, table.bruno):
            for name, options in QUESTIONS.items():
                member.command(table.channel, name, **options)
            member.command(table.channel, "sheet", who="Ogre")
            member.complete(table.channel, "sheet", who="")
            member.complete(table.channel, "do", line="play Ogre ")
            member.complete(table.channel, "do", line="play Lia cards=")
        sent = [b"\n".join(one.bytes_sent).decode() for one in (table.channel, table.eve, table.bruno)]
    of_chance = r"[0-9a-f]{32,64}|(?<=:)[0-9a-f]{8}(?=:[0-9a-f]{8}:)|[0-9]{17,20}|[0-9]{2}(\\*:[0-9]{2}){2}"
    return [re.sub(of_chance, "*", text) for text in sent]


def test_two_scenes_that_differ_in_their_secrets_send_the_same_bytes(table, tmp_path):
    table.stop()
    one = all_that_is_sent(table.discord, tmp_path / "one.db", 54, "Cunning", "AH,KH,QH,JH")
    other = all_that_is_sent(table.discord, tmp_path / "other.db", 987, "Brimstone", "9S,8D,7S,6D")
    assert all("Ogre" in text for text in one)
    assert [text.splitlines() for text in one] == [text.splitlines() for text in other]


def test_every_answer_is_private(table):
    table.open("note who=Lia secret text=moonlight")
    answers = {name: table.ana.command(table.channel, name, **options) for name, options in QUESTIONS.items()}
    assert all(one.private and one.text for one in answers.values())
    assert "moonlight" in answers["why"].text
    assert "16.7" in table.eve.command(table.channel, "odds", line="d6").text


@pytest.mark.parametrize("line", ["roll 1d20 secert", "roll 1d20 hiden", "note The lurker waits secrt"])
def test_a_mistyped_word_for_secrecy_publishes_nothing(table, line):
    assert "could be a flag" in table.open().do(table.gm, line).text
    assert table.state().step == 0


def test_a_mistyped_player_is_pointed_out(table):
    answer = table.open().gm.command(table.channel, "seat", member=table.bruno, player="burno")
    assert "players are: **ana** and **bruno**" in answer.text


def test_a_player_is_told_not_to_name_the_hidden_nd_of_a_save(table):
    fright = {"save": {"attribute": "Wits", "nd": 15}, "then": [{"damage": "1"}]}
    cast = {"Lia": {"player": "ana", "attributes": {"Wits": 1}, "resources": {"HP": 9}}}
    cast |= {"Ogre": {"hidden": True, "abilities": {"Roar": fright}}}
    table.open("use Ogre Roar Lia", title="Cave", rules="d20", cast=cast, options={"own_saves": True})
    assert table.do(table.ana, "test Wits 17").text == table.do(table.gm, "test Lia Wits 17").text
