"""`scenelog discord` as a person starts it, and the how-to as they follow it."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest
from bot.table import Table
from standin import Discord

from scenelog.app.cli.__main__ import _interrupt
from support import ROOT, cli

IDS = ("--server", "1", "--game-master", "2")


@pytest.fixture
def discord():
    with Discord(response_seconds=30) as discord:
        yield discord


@pytest.mark.parametrize(
    ("token", "arguments", "advice"),
    [
        ("", (), "Set the environment variable DISCORD_TOKEN"),
        ("my secret\ntoken", IDS, "Reset Token"),
        ("not.the-token", IDS, "Reset Token"),
        ("not.the-token", (), "Developer Mode"),
    ],
)
def test_a_bot_that_cannot_start_says_what_to_do(discord, tmp_path, monkeypatch, token, arguments, advice):
    monkeypatch.setenv("DISCORD_TOKEN", token)
    result = cli("discord", tmp_path / "game.db", *arguments)
    assert (result.exit_code, advice in result.stderr) == (2, True)
    assert not re.search("my secret|the-token", result.output)


def test_a_second_bot_on_a_campaign_is_refused(table, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", table.discord.token)
    assert "another bot is running" in cli("discord", table.log, *IDS).stderr


def test_damaged_settings_are_named(discord, tmp_path, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", discord.token)
    (tmp_path / "game.db.discord").write_text("not what it should be")
    assert "game.db.discord: the bot's seats" in cli("discord", tmp_path / "game.db", *IDS).stderr


@pytest.mark.parametrize(("handler", "ending"), [(_interrupt, "cancelled"), (signal.SIG_IGN, "ran on")])
def test_ctrl_c_cancels_the_bot_and_never_breaks_into_its_loop(tmp_path, monkeypatch, handler, ending):
    endings = []

    async def run(*_, **__):
        signal.raise_signal(signal.SIGINT)
        try:
            await asyncio.sleep(0)
        except asyncio.CancelledError:
            endings.append("cancelled")
            raise
        endings.append("ran on")

    monkeypatch.setenv("DISCORD_TOKEN", "token")
    monkeypatch.setattr("scenelog.app.discord.running.run", run)
    before = signal.signal(signal.SIGINT, handler)
    try:
        result = cli("discord", tmp_path / "game.db", *IDS)
    finally:
        signal.signal(signal.SIGINT, before)
    assert (result.exit_code, endings) == (0, [ending])


def paste(table, text):
    """Send a command of the how-to as the game master."""
    name, rest = text[1:].split(" ", 1)
    parts = re.split(r"(?:^| )(\w+): ", rest)[1:]
    given = {"@ana": table.ana, "12": 12.0}
    options = {key: given.get(value, value) for key, value in zip(parts[::2], parts[1::2], strict=True)}
    return table.gm.command(table.channel, name, **options)


def fight_until_the_parry(table):
    def presses(member, *labels):
        menu = member.press(table.board, labels[0]).messages[0]
        for label in labels[1:]:
            member.press(menu, label or menu.buttons[0])
        assert menu.deleted or not menu.buttons, menu

    while waiting := [one for one in table.board.buttons if one.endswith("play a card")]:
        presses(table.ana if waiting[0].startswith("Lia") else table.gm, waiting[0], None)
    if "Count: end the turn" in table.board.buttons:
        table.gm.press(table.board, "Count: end the turn")
    presses(table.ana, "Lia: choose a move", "Attack: Rapier", "Count", None)
    table.ana.press(table.board, "Lia: end the turn")
    presses(table.gm, "Count: choose a move", "Attack: Sabre", "Lia", None)
    presses(table.ana, "Lia: react", "React: Parry")


@pytest.mark.posix
def test_the_how_to_leads_from_an_empty_server_to_a_parry(discord, tmp_path):
    table = Table(discord, tmp_path / "game.db", joined=False)
    ids = "--server", str(table.server.id), "--game-master", str(table.gm.id)
    command = [sys.executable, "-m", "standin.launch", discord.url, "discord", table.log, *ids]
    environment = os.environ | {"DISCORD_TOKEN": discord.token, "PYTHONPATH": str(ROOT / "tests/helpers")}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    hears_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    with subprocess.Popen(command, env=environment, text=True, preexec_fn=hears_ctrl_c, **output) as bot:
        (watchdog := threading.Timer(120, bot.kill)).start()
        try:
            assert f"guild_id={table.server.id}" in bot.stdout.readline()
            table.server.invite()
            assert "Type /bind" in bot.stdout.readline()
            [lines] = re.findall(r"```discord\n(.*?)```", (ROOT / "docs/how-to/discord.md").read_text(), re.S)
            for line in lines.splitlines():
                paste(table, line)
            assert len(table.ana.command(table.channel, "hand").text.split()) == 6
            fight_until_the_parry(table)
        finally:
            bot.send_signal(signal.SIGINT)
            ending = bot.stdout.read(), bot.wait()
            watchdog.cancel()
    assert ending == ("", 0)
    assert "answers Sabre with **Parry**" in table.story
    assert table.state().cast["Lia"].health.current == 12
    assert not any(discord.token.encode() in file.read_bytes() for file in tmp_path.iterdir())
