"""Commands and buttons make moves, and the channel is told."""

import json
import random

import pytest
from bot.table import DUEL

from scenelog.app.narration import explain, plain
from scenelog.app.narration.recap import recap
from scenelog.scenes.fairness import fairness
from scenelog.scenes.files import bundled_scenes, read_scene_file, run_file
from support import cli

CRYPT = {
    "title": "The crypt",
    "rules": "d20",
    "cast": {
        "Sibyl": {
            "player": "ana",
            "attributes": {"Wits": 4, "Speed": 90},
            "skills": {"Lore": 7},
            "resources": {"HP": 14},
            "abilities": {"Frost": {"targets": 2, "then": [{"damage": "3"}]}},
        },
        "Ghoul": {"count": 3, "attributes": {"Speed": 0}, "resources": {"HP": 16}, "defence": 12},
    },
}


def test_a_seated_member_rolls_at_once_in_an_empty_campaign(table):
    table.gm.command(table.channel, "bind")
    table.gm.command(table.channel, "seat", member=table.ana, player="ana")
    answer = table.ana.command(table.channel, "r", dice="2d6+3 fire bolt")
    assert answer.messages == []  # The channel's post is the answer.
    total = table.state().rolls[0].event.total
    assert "**ana** rolls (fire bolt): 2d6+3" in table.posts[-1].text
    assert f"**{total}**" in table.posts[-1].text


def test_a_roll_with_no_character_is_its_players_everywhere(table, tmp_path):
    table.gm.command(table.channel, "bind")
    table.gm.command(table.channel, "seat", member=table.ana, player="ana")
    table.ana.command(table.channel, "r", dice="6d2min2")
    table.elsewhere("roll 1d6")
    with table.campaign() as campaign:
        scene = campaign.scene()
        assert scene.audit().ok
        assert "game master" not in "".join(plain(one) for part in explain(scene, 1) for one in part.lines)
        assert {one.player for one in fairness([scene]).players} == {"ana", None}
        assert "game master" not in recap([scene]).markdown.lower().replace("game master** (1d6", "")
    rows = cli("export", table.log, "--csv").stdout.splitlines()
    assert [",ana," in row for row in rows[1:]] == [True, False]


def test_a_player_with_no_character_can_do_nothing_else(table):
    table.open()
    table.gm.command(table.channel, "seat", member=table.eve, player="eve")
    for line in ("roll 1d6 secret", "roll Lia 1d6", "note hello", "close"):
        assert table.do(table.eve, line).text
    assert table.state().step == 0


def test_a_step_from_elsewhere_is_posted_with_its_receipt(table):
    [step] = table.open().elsewhere("note The bell rings")
    table.caught_up()
    assert "The bell rings" in table.posts[-1].text
    assert table.posts[-1].text.endswith(f"`{step.receipt}`")
    assert table.channel.messages[-1] is table.board


def test_only_those_newly_waited_for_are_mentioned(table):
    table.open()
    table.do(table.gm, "open id=order kind=initiative who=Lia,Count skill=Speed")
    assert table.posts[-1].pinged == {table.ana.id, table.gm.id}
    assert table.board.buttons == ["Lia: play a card", "Count: play a card"]
    table.play_first_card(table.gm, table.gm.press(table.board, "Count: play a card"))
    assert (table.posts[-1].pinged, table.board.pinged) == (set(), set())
    assert table.board.buttons == ["Lia: play a card"]
    table.play_first_card(table.ana, table.ana.press(table.board, "Lia: play a card"))
    assert table.posts[-1].pinged == {table.ana.id}
    assert table.board.buttons == ["Lia: choose a move", "Lia: end the turn"]


@pytest.mark.parametrize(("button", "health"), [("Lia: react", 20), ("Lia: pass", 17)])
def test_a_reaction_is_answered_by_a_button(table, button, health):
    board = table.open().to_a_reaction()
    assert table.posts[-1].pinged == {table.ana.id}
    answer = table.ana.press(board, button)
    if button == "Lia: react":
        assert "The hit has no effect" in answer.text
        table.ana.press(answer.messages[0], "React: Parry")
    state = table.state()
    assert (state.waiting, state.cast["Lia"].health.current) == (None, health)
    assert table.posts[-1].pinged == {table.gm.id}


def test_several_cards_are_played_together(table):
    table.open("open id=door kind=single who=Lia skill=Fencing nd=5")
    hand = table.state().hands["Lia"]
    menu = table.ana.press(table.board, "Lia: play a card").messages[0]
    table.ana.select(menu, ["0", "2"])
    assert table.state().undo.index.indexed().latest(2)[0].command["cards"] == [hand[0], hand[2]]


def test_an_ability_is_aimed_at_several(table):
    table.open("open id=order kind=initiative attribute=Speed", "finish challenge=order", **CRYPT)
    menu = table.ana.press(table.board, "Sibyl: choose a move").messages[0]
    table.ana.press(menu, "Use: Frost")
    table.ana.select(menu, [str(menu.buttons.index(who)) for who in ("Ghoul 1", "Ghoul 3")])
    assert [table.state().cast[f"Ghoul {n}"].health.current for n in (1, 2, 3)] == [13, 16, 13]


def test_a_skill_that_is_left_open_is_asked_for(table):
    table.open("open id=runes kind=single who=Sibyl attribute=Wits nd=10", **CRYPT)
    menu = table.ana.press(table.board, "Sibyl: roll").messages[0]
    assert (menu.buttons, table.state().rolls) == (["None", "Lore"], [])
    table.ana.press(menu, "Lore")
    assert table.state().rolls[0].event.skill == "Lore"


def test_a_move_that_needs_words_opens_a_form(table):
    table.open().to_the_counts_turn()
    menu = table.gm.press(table.board, "Count: choose a move").messages[0]
    table.gm.press(menu, "Act")
    table.gm.submit(table.gm.press(menu, "Type: name").modal, {"Name": "Taunt"})
    assert "Taunt" in table.posts[-1].text
    assert table.state().turns.actions["Count"] == 2


def test_a_menu_outlives_a_friends_roll_but_not_its_own_use(table):
    table.open("open id=door kind=single who=Lia skill=Fencing nd=5")
    first, second = (table.ana.press(table.board, "Lia: play a card").messages[0] for _ in range(2))
    table.bruno.command(table.channel, "r", dice="d6")
    table.ana.press(first, first.buttons[0])
    assert "moved on" in table.ana.press(second, second.buttons[1]).text
    assert [roll.who for roll in table.state().rolls] == ["Rui", "Lia"]


def test_a_button_of_another_scene_does_nothing(table):
    table.open("open id=door kind=single who=Lia skill=Fencing nd=5")
    menu = table.ana.press(table.board, "Lia: play a card").messages[0]
    table.open("open id=door kind=single who=Lia skill=Fencing nd=5")
    assert "no longer in use" in table.ana.press(menu, menu.buttons[0]).text
    assert table.state().rolls == []


def test_each_is_answered_in_their_own_language(table):
    table.open()
    table.ana.locale, table.bruno.locale = "pt-BR", "fr"
    assert "tem na mão" in table.ana.command(table.channel, "hand").text
    assert "fait un jet" in table.bruno.command(table.channel, "r", dice="d6").text
    assert "rolls" in table.posts[-1].text
    table.gm.command(table.channel, "bind", language="fr")
    assert "à l’étape 1" in table.channel.messages[-1].text
    [roll] = (one for one in table.server.commands if one["name"] == "r")
    assert roll["description_localizations"].keys() == {"pt-BR", "fr"}


def test_completions_are_whole_lines_of_what_the_asker_may_send(table):
    table.open()

    def offered(member, line):
        return [value for _, value in member.complete(table.channel, "do", line=line)]

    assert offered(table.ana, "attack Lia Ra") == ["attack Lia Ra", "attack Lia Rapier"]
    assert ("close" in offered(table.gm, "clo"), "close" in offered(table.ana, "clo")) == (True, False)
    assert (offered(table.eve, "att"), offered(table.ana, "note " + "long " * 30)) == ([], [])
    assert len(offered(table.gm, "")) == 25


def test_a_creature_comes_from_an_upload_and_never_from_the_host(table, tmp_path):
    table.open(**CRYPT)
    (tmp_path / "rats.toml").write_text(text := 'title = "Rats"\nrules = "d20"\ncast.Rat.resources.HP = 3')
    line = f"join Rat from={json.dumps(str(tmp_path / 'rats.toml'))}"
    assert table.do(table.gm, line).text
    assert table.do(
        table.gm, f"start title=x rules=d20 cast.Rat.from={json.dumps(str(tmp_path / 'rats.toml'))}"
    ).text
    assert (table.state().title, "Rat" in table.state().cast) == ("The crypt", False)
    for data, joins in ((text.encode("utf-16"), False), (text.encode(), True)):
        file = table.discord.upload("rats.toml", data)
        table.gm.command(table.channel, "do", line="join Rat from=rats.toml", file=file)
        assert ("Rat" in table.state().cast) == joins


def test_a_reveal_retells_what_it_opens(table):
    table.open("open id=door kind=single who=Lia skill=Fencing nd=98765 hidden")
    assert "98765" not in table.story
    table.do(table.gm, "reveal challenge=door")
    assert "98765" in table.posts[-1].text


def test_a_prepared_scene_is_shown_only_once_it_is_bound(table):
    table.open()
    with table.campaign() as campaign:
        campaign.start(**DUEL | {"title": "The plot"}, prepared=True)
    assert table.ana.complete(table.channel, "bind", scene="") == []
    table.gm.command(table.channel, "bind")
    assert "plot" not in table.story
    table.gm.command(table.channel, "bind", scene="the-plot")
    assert table.board.text.startswith("**The plot**")


def test_two_threads_play_two_scenes(table):
    table.open()
    thread = table.server.forum("games").thread("Side story")
    table.gm.command(thread, "do", line="start title=Aside rules=d10")
    table.ana.command(thread, "r", dice="d6 aside")
    table.ana.command(table.channel, "r", dice="d6 main")
    told = "".join(one.text for one in thread.messages)
    assert ("(aside)" in told, "(main)" in told, "(aside)" in table.story) == (True, False, False)
    table.gm.command(thread, "unbind")
    assert "No scene is played" in table.ana.command(thread, "r", dice="d6").text
    assert not any(", at step" in one.text for one in thread.messages)


@pytest.mark.parametrize(
    ("example", "steps"), [("the-mill", 9), ("the-crypt", 1), ("the-vault", 1), ("the-ferry", 1)]
)
def test_a_scene_is_played_by_buttons_alone(table, example, steps):
    file, chance = read_scene_file(bundled_scenes()[example]), random.Random(example)
    with table.campaign() as campaign:
        campaign.adopt(run_file(file._replace(steps=file.steps[:steps]), seed=1).scene)
    table.gm.command(table.channel, "bind")
    table.gm.command(table.channel, "seat", member=table.ana, player="ana")
    for _ in range(12):
        if not table.board.buttons:
            break
        button = chance.choice(table.board.buttons)
        member = table.ana if table.state().cast[button.partition(":")[0]].sheet.player == "ana" else table.gm
        answer = member.press(table.board, button)
        while answer.messages and (menu := answer.messages[0]).buttons:
            answer = member.press(menu, chance.choice(menu.buttons))
            if answer.modal:
                answer = member.submit(answer.modal, {answer.modal.labels[0]: f"idea {chance.random()}"})
        assert "fault" not in answer.text
    assert table.state().step >= steps + 3
    assert table.told_steps() == list(range(table.state().step + 1))
