"""The stand-in for Discord, driven by a throw-away bot on real discord.py."""

import asyncio
import io
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import aiohttp
import discord as dpy
import pytest
import standin
from discord import app_commands, ui
from discord.gateway import DiscordWebSocket
from discord.http import Route
from standin import ClientRefusal, Discord


class Bot(dpy.Client):
    """Answers every interaction with the coroutine function `script`, and keeps the codes of its errors."""

    def __init__(self):
        super().__init__(intents=dpy.Intents(guilds=True, guild_messages=True))
        self.script, self.errors, self.deleted = None, [], []
        self.tree = app_commands.CommandTree(self)

        @self.tree.command(description="Do it")
        async def do(
            interaction,
            line: app_commands.Range[str, 1, 10],
            pace: Literal["fast", "slow"] = "fast",
            who: dpy.Member | None = None,
            where: dpy.TextChannel | None = None,
        ):
            await self.play(interaction)

        @do.autocomplete("line")
        async def complete(interaction, typed):
            return [app_commands.Choice(name=f"{typed}{n}", value=str(n)) for n in range(2)]

    async def setup_hook(self):
        await self.tree.sync()

    async def on_interaction(self, interaction):
        if interaction.type in (dpy.InteractionType.component, dpy.InteractionType.modal_submit):
            await self.play(interaction)

    async def on_raw_message_delete(self, event):
        self.deleted.append(event.message_id)

    async def play(self, interaction):
        try:
            await self.script(interaction)
        except dpy.HTTPException as error:
            self.errors.append(error.code)

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(10)

    def refusal(self, coroutine):
        with pytest.raises(dpy.HTTPException) as caught:
            self.call(coroutine)
        return caught.value.status, caught.value.code

    def at(self, channel):
        return self.get_partial_messageable(channel.id)

    def history(self, channel, **options):
        async def read():
            return [message async for message in self.at(channel).history(**options)]

        return self.call(read())


@contextmanager
def running(discord):
    bot, stop = Bot(), threading.Event()

    async def run():
        async with bot:
            task = asyncio.create_task(bot.start(discord.token))
            await asyncio.to_thread(stop.wait)
        await task

    thread = threading.Thread(target=asyncio.run, args=[run()])
    thread.start()
    try:
        discord.wait_until(bot.is_ready)
        yield bot
    finally:
        stop.set()
        thread.join()


@pytest.fixture(scope="module")
def shared():
    with Discord() as discord, running(discord) as bot:
        yield discord, bot


@pytest.fixture
def at(shared):
    """A new server with a channel and two members, which the bot already knows."""
    discord, bot = shared
    bot.errors.clear()
    server = discord.server("Friday")
    table = server.channel("table")
    ana, bo = server.member("ana", nick="GM", locale="pt-BR"), server.member("bo")
    discord.wait_until(lambda: bot.get_channel(table.id))

    def do(script, **options):
        bot.script = script
        return ana.command(table, "do", **{"line": "x"} | options)

    yield SimpleNamespace(
        discord=discord, bot=bot, server=server, table=table, ana=ana, bo=bo, do=do, send=bot.at(table).send
    )
    assert not violations(discord)


def violations(discord):
    found = "\n".join(discord.violations)
    discord.violations.clear()
    return found


def view(*items):
    made = ui.View()
    for item in items:
        made.add_item(item)
    return made


def row(*controls):
    return {"type": 1, "components": list(controls)}


def buttons(count, start=0):
    return row(*(button(custom_id=str(start + n)) for n in range(count)))


def button(label="Go", custom_id="go"):
    return {"type": 2, "style": 1, "label": label, "custom_id": custom_id}


def select(count=1, **option):
    options = [{"label": "a", "value": str(n)} | option for n in range(count)]
    return {"components": [row({"type": 3, "custom_id": "s", "options": options})]}


def modal(title="t", count=1, label="l"):
    inputs = [{"type": 4, "style": 1, "custom_id": str(n)} for n in range(count)]
    parts = [{"type": 18, "label": label, "component": field} for field in inputs]
    return {"type": 9, "data": {"title": title, "custom_id": "m", "components": parts}}


def choices(count=1, name="n", value="v"):
    return {"type": 8, "data": {"choices": [{"name": name, "value": value}] * count}}


def check_limit(at, most, request):
    at.bot.call(request(most))
    assert not violations(at.discord)
    assert at.bot.refusal(request(most + 1)) == (400, 50035)
    assert "must be" in violations(at.discord)


MESSAGE_LIMITS = {
    "content": (2000, lambda n: {"content": "x" * n}),
    "UTF-16": (1000, lambda n: {"content": "🎲" * n}),
    "nonce": (25, lambda n: {"content": "x", "nonce": "n" * n}),
    "description": (4096, lambda n: {"embeds": [{"description": "x" * n}]}),
    "embed text": (3000, lambda n: {"embeds": [{"description": "x" * n}] * 2}),
    "embeds": (10, lambda n: {"embeds": [{"title": "x"}] * n}),
    "rows": (5, lambda n: {"components": [buttons(1, k) for k in range(n)]}),
    "buttons": (5, lambda n: {"components": [buttons(n)]}),
    "label": (80, lambda n: {"components": [row(button(label="x" * n))]}),
    "custom_id": (100, lambda n: {"components": [row(button(custom_id="x" * n))]}),
    "repeated custom_id": (1, lambda n: {"components": [row(button())] * n}),
    "options": (25, select),
    "no options": (0, lambda n: select(1 - n)),
    "option label": (100, lambda n: select(label="x" * n)),
    "option value": (100, lambda n: select(value="x" * n)),
}
RESPONSE_LIMITS = {
    "content": (2000, lambda n: {"type": 4, "data": {"content": "x" * n}}),
    "title": (45, lambda n: modal(title="x" * n)),
    "fields": (5, lambda n: modal(count=n)),
    "label": (45, lambda n: modal(label="x" * n)),
    "choices": (25, choices),
    "choice name": (100, lambda n: choices(name="x" * n)),
    "empty choice name": (0, lambda n: choices(name="x" * (1 - n))),
    "choice value": (100, lambda n: choices(value="x" * n)),
}
COMMAND_LIMITS = {
    "name": (32, lambda n: {"name": "x" * n}),
    "capitals": (0, lambda n: {"name": "x" + "X" * n}),
    "description": (100, lambda n: {"description": "x" * n}),
    "local name": (32, lambda n: {"name_localizations": {"fr": "é" * n}}),
    "local description": (100, lambda n: {"description_localizations": {"pt-BR": "x" * n}}),
    "option": (100, lambda n: {"options": [{"type": 3, "name": "o", "description": "x" * n}]}),
}


@pytest.mark.parametrize("limit", MESSAGE_LIMITS)
def test_a_message_may_reach_each_limit_but_not_pass_it(at, limit):
    most, body = MESSAGE_LIMITS[limit]
    route = Route("POST", f"/channels/{at.table.id}/messages")
    check_limit(at, most, lambda n: at.bot.http.request(route, json=body(n)))
    assert len(at.table.messages) == 1


@pytest.mark.parametrize("limit", RESPONSE_LIMITS)
def test_a_first_response_may_reach_each_limit_but_not_pass_it(at, limit, monkeypatch):
    most, body = RESPONSE_LIMITS[limit]
    monkeypatch.setattr(at.bot.tree, "_from_interaction", lambda interaction: None)

    def respond(n):
        ask = at.ana.complete if body(n)["type"] == 8 else at.ana.command
        answer = ask(at.table, "do", line="x", wait=False)
        route = Route("POST", f"/interactions/{answer.id}/{answer.token}/callback")
        return at.bot.http.request(route, json=body(n))

    check_limit(at, most, respond)


@pytest.mark.parametrize("limit", COMMAND_LIMITS)
def test_a_command_may_reach_each_limit_but_not_pass_it(at, limit):
    most, change = COMMAND_LIMITS[limit]
    put, plain = at.bot.http.bulk_upsert_guild_commands, {"name": "c", "description": "d"}
    check_limit(at, most, lambda n: put(at.discord.application_id, at.server.id, [plain | change(n)]))
    assert at.server.commands[0].items() >= change(most).items()


def test_empty_messages_forums_long_edits_and_unknown_routes_are_violations(at):
    sent = at.bot.call(at.send("x"))
    for request, expected in [
        (at.send(" "), (400, 50006)),
        (sent.edit(content=None), (400, 50006)),
        (sent.edit(content="x" * 2001), (400, 50035)),
        (at.bot.at(at.server.forum("games")).send("x"), (400, 50008)),
        (sent.pin(), (404, 0)),
    ]:
        assert at.bot.refusal(request) == expected
        assert violations(at.discord)


def test_a_server_without_the_bot_refuses_its_commands(at):
    other = at.discord.server("Other", joined=False)
    assert at.bot.refusal(at.bot.tree.sync(guild=dpy.Object(other.id))) == (403, 50001)


def test_a_command_carries_its_member_locale_and_resolved_options(at):
    def script(i):
        return i.response.send_message(f"{i.user.nick} {i.locale} {i.namespace.who} {i.namespace.where}")

    answer = at.do(script, who=at.bo, where=at.table)
    assert (answer.text, answer.private) == ("GM pt-BR bo table", False)
    assert at.table.messages == answer.messages
    [message] = at.bot.history(at.table)
    assert (message.interaction_metadata.id, message.interaction_metadata.user.id) == (answer.id, at.ana.id)
    assert message.webhook_id == message.application_id == at.discord.application_id
    assert at.discord.server("Other").member(like=at.ana).id == at.ana.id


@pytest.mark.parametrize(
    "options", [{}, {"line": "x" * 11}, {"line": 1}, {"line": "x", "pace": "no"}, {"line": "x", "what": "x"}]
)
def test_a_member_cannot_send_what_the_client_would_refuse(at, options):
    with pytest.raises(ClientRefusal):
        at.ana.command(at.table, "do", **options)


def test_completions_reach_only_their_member(at):
    assert at.ana.complete(at.table, "do", pace="slow", line="a") == [("a0", "0"), ("a1", "1")]
    assert (len(at.ana.bytes_sent), at.table.bytes_sent) == (1, [])


@pytest.mark.parametrize("private", [True, False])
def test_privacy_is_fixed_at_the_defer_for_the_first_follow_up_only(at, private):
    async def script(i):
        await i.response.defer(ephemeral=private)
        await i.followup.send("first", ephemeral=not private)
        await i.followup.send("second", ephemeral=not private)

    answer = at.do(script)
    at.discord.wait_until(lambda: answer.text == "first\nsecond")
    assert [message.private for message in answer.messages] == [private, not private]
    assert [message.text for message in at.table.messages] == ["second" if private else "first"]
    assert (b"first" in b"".join(at.ana.bytes_sent)) == private
    assert (b"first" in b"".join(at.table.bytes_sent)) != private


def test_an_original_is_edited_and_deleted_until_its_token_expires(at):
    seen = []
    answer = at.do(lambda i: seen.append(i) or i.response.send_message("one"))
    at.bot.call(seen[0].edit_original_response(embed=dpy.Embed(title="two")))
    assert (answer.text, answer.messages[0].edits) == ("one\ntwo", 1)
    at.bot.call(seen[0].delete_original_response())
    assert at.table.messages == []
    answer.expire()
    assert at.bot.refusal(seen[0].followup.send("three")) == (401, 50027)


def test_a_late_response_is_refused(at, monkeypatch):
    monkeypatch.setattr(at.discord, "response_seconds", -1)
    with pytest.raises(AssertionError, match="too late"):
        at.do(lambda i: i.response.send_message("x"))
    assert at.discord.wait_until(lambda: at.bot.errors) == [10062]
    assert "10062" in violations(at.discord)


def test_a_redelivered_interaction_takes_no_second_response(at):
    at.discord.redeliver(at.do(lambda i: i.response.send_message("x")))
    assert at.discord.wait_until(lambda: at.bot.errors) == [40060]
    assert len(at.table.messages) == 1


def test_only_its_member_uses_the_controls_of_a_private_message(at):
    def controls():
        return view(ui.Button(label="Go"), ui.Select(options=[dpy.SelectOption(label="a")]))

    async def defer_then_edit(i):
        await i.response.defer()
        await i.edit_original_response(content=i.data["values"][0])

    [message] = at.do(lambda i: i.response.send_message("x", view=controls(), ephemeral=True)).messages
    with pytest.raises(ClientRefusal):
        at.bo.press(message, "Go")
    at.bot.script = defer_then_edit
    assert at.ana.select(message, ["a"]).text == "a"
    at.bot.script = lambda i: i.response.edit_message(content="pressed", view=None)
    assert at.ana.press(message, "Go").private
    assert (message.text, message.buttons, at.table.bytes_sent) == ("pressed", [], [])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_modal_takes_texts_and_choices_in_labels_and_rows(at):
    class Form(ui.Modal, title="Form"):
        old = ui.TextInput(label="Old", default="kept")
        name = ui.Label(text="Name", component=ui.TextInput(max_length=3))
        side = ui.Label(
            text="Side", component=ui.Select(custom_id="s", options=[dpy.SelectOption(label="a")])
        )

        async def on_submit(self, i):
            await i.response.send_message(f"{self.old} {self.name.component} {self.side.component.values}")

    shown = at.do(lambda i: i.response.send_modal(Form(custom_id="form"))).modal
    at.bot.script = lambda i: asyncio.sleep(0)
    for wrong in ({"Name": "long", "s": "a"}, {"Name": "Ana"}, {"Name": "Ana", "s": "a", "Age": "3"}):
        with pytest.raises(ClientRefusal):
            at.ana.submit(shown, wrong)
    assert at.ana.submit(shown, {"Name": "Ana", "s": ["a"]}).text == "kept Ana ['a']"


def test_pings_follow_allowed_mentions_and_an_edit_adds_none(at):
    text = f"@everyone <@{at.ana.id}> <@{at.bo.id}>"
    at.bot.call(at.send(text))
    at.bot.call(at.send(text, allowed_mentions=dpy.AllowedMentions(everyone=False, users=[at.bo])))
    at.bot.call(at.bot.call(at.send(text, allowed_mentions=dpy.AllowedMentions.none())).edit(content=text))
    at.do(lambda i: i.response.send_message(text))
    both = {at.ana.id, at.bo.id}
    assert [message.pinged for message in at.table.messages] == [both | {"everyone"}, {at.bo.id}, set(), both]


def test_history_comes_in_pages_without_the_content_of_members(at):
    said = [at.ana.say(at.table, "secret") for _ in range(120)]
    ids = [message.id for message in said]
    assert [m.id for m in at.bot.history(at.table, limit=None)] == ids[::-1]
    assert [m.id for m in at.bot.history(at.table, limit=2, after=said[5])] == ids[6:8]
    assert [(m.id, m.content) for m in at.bot.history(at.table, limit=1, before=said[5])] == [(ids[4], "")]
    at.table.delete_message(said[0])
    at.discord.wait_until(lambda: ids[0] in at.bot.deleted)
    assert at.bot.refusal(at.bot.at(at.table).fetch_message(ids[0])) == (404, 10008)


@pytest.mark.parametrize(
    ("permission", "code"),
    [
        ("view_channel", 50001),
        ("send_messages_in_threads", 50013),
        ("embed_links", 50013),
        ("attach_files", 50013),
    ],
)
def test_a_thread_inherits_a_denial(at, permission, code):
    thread = at.table.thread("night")

    def send():
        return at.bot.at(thread).send(embed=dpy.Embed(title="x"), file=dpy.File(io.BytesIO(b"log"), "a.txt"))

    at.table.deny(permission)
    assert at.bot.refusal(send()) == (403, code)
    at.table.allow(permission)
    at.bot.call(send())
    assert thread.messages[0].attachments[0]["data"] == b"log"


def test_denials_show_in_interactions_and_overwrites(at):
    def script(i):
        cached = i.channel.permissions_for(i.guild.me)
        return i.response.send_message(f"{i.app_permissions.send_messages} {cached.send_messages}")

    assert at.do(script).text == "True True"
    at.table.deny("send_messages", "read_message_history")
    assert at.do(script).text == "False False"
    assert at.bot.refusal(at.send("x")) == (403, 50013)
    assert at.bot.history(at.table) == []


def test_an_archived_thread_wakes_for_a_message_unless_it_is_locked(at):
    post = at.server.forum("games").thread("x")
    sent = at.bot.call(at.bot.at(post).send("one"))
    post.archive()
    assert at.bot.call(at.bot.fetch_channel(post.id)).archived
    assert at.bot.refusal(sent.edit(content="two")) == (400, 50083)
    with pytest.raises(ClientRefusal):
        at.ana.command(post, "do", line="x")
    at.bot.call(at.bot.at(post).send("two"))
    assert not post.archived
    post.archive(locked=True)
    assert at.bot.refusal(at.bot.at(post).send("three")) == (403, 160005)
    post.parent.delete()
    assert at.bot.refusal(at.bot.fetch_channel(post.id)) == (404, 10003)


@pytest.mark.parametrize("status", [429, 500, 502])
def test_a_retried_message_is_made_once(at, status):
    at.discord.fail_next("POST", r"/channels/\d+/messages", status, after_effect=True, times=2)
    at.bot.call(at.send("x", nonce="n" + str(status)))
    assert [request.status for request in at.discord.requests[-3:]] == [status, status, 200]
    assert len(at.table.messages) == 1
    at.discord.forget_nonces()
    at.bot.call(at.send("x", nonce="n" + str(status)))
    assert len(at.table.messages) == 2


@pytest.mark.parametrize("after_effect", [True, False])
@pytest.mark.parametrize(("status", "error"), [(503, dpy.DiscordServerError), ("drop", aiohttp.ClientError)])
def test_some_failures_reach_the_bot(at, status, error, after_effect):
    at.discord.fail_next("POST", "/messages", status, after_effect=after_effect)
    with pytest.raises(error):
        at.bot.call(at.send("x"))
    assert len(at.table.messages) == after_effect


def test_a_resumed_session_replays_what_it_missed(at):
    identifies, resumes = at.discord.identifies, at.discord.resumes
    with at.discord.changing():
        at.discord.drop_gateway()
        assert not at.discord.connected
        answer = at.do(lambda i: i.response.send_message("back"), wait=False)
    assert answer.wait().text == "back"
    assert (at.discord.identifies, at.discord.resumes) == (identifies, resumes + 1)


def test_a_new_session_lacks_archived_threads(at):
    identifies = at.discord.identifies
    with at.discord.changing():
        at.discord.drop_gateway(resumable=False)
        old, new = at.table.thread("old"), at.table.thread("new")
        old.archive()
    at.discord.wait_until(lambda: at.bot.get_channel(new.id))
    assert (at.bot.get_channel(old.id), at.discord.identifies) == (None, identifies + 1)


def test_a_wrong_token_and_privileged_intents_are_refused(at):
    async def start(token):
        async with dpy.Client(intents=dpy.Intents.all()) as client:
            await client.start(token)

    with pytest.raises(dpy.LoginFailure):
        asyncio.run(start("wrong"))
    with pytest.raises(dpy.PrivilegedIntentsRequired):
        asyncio.run(start(at.discord.token))
    assert "4014" in violations(at.discord)


def test_leaving_restores_discord_py_and_reports_violations():
    before = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    with pytest.raises(AssertionError, match="too long"), Discord() as discord:
        assert dpy.webhook.async_.Route("GET", "/x").url == f"{discord.url}/api/v10/x"
        assert str(DiscordWebSocket.DEFAULT_GATEWAY) == discord.gateway.url
        discord.violations.append("too long")
    assert before == (Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY)


def test_the_launcher_runs_the_command_line(at):
    environment = os.environ | {"PYTHONPATH": str(Path(standin.__file__).parent.parent)}
    command = [sys.executable, "-m", "standin.launch", at.discord.url, "--version"]
    assert "scenelog" in subprocess.check_output(command, env=environment, text=True)
