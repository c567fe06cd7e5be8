"""Pointing discord.py at a stand-in, and shortening its waits."""

import asyncio
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import yarl
from discord import client, gateway, http, state
from discord.webhook import async_ as webhook

SPEED_UP = 200
GUILD_READY_SECONDS = 0.05


class _QuickAsyncio:
    """The asyncio module, with shorter sleeps."""

    def __getattr__(self, name):
        return getattr(asyncio, name)

    @staticmethod
    async def sleep(seconds):
        await asyncio.sleep(seconds / SPEED_UP)


@contextmanager
def pointed_at(url, quick=True):
    """Send all of discord.py's traffic to the stand-in at `url`. Its webhook adapter shares `Route`.

    With `quick`, its sleeps before a retry, a reconnection or a second IDENTIFY are `SPEED_UP` times
    shorter, and `on_ready` comes `GUILD_READY_SECONDS` after the last server. The bot's own sleeps stay.
    """
    address = yarl.URL(url)
    if address.host != "127.0.0.1":
        raise ValueError(f"A stand-in listens on 127.0.0.1, and {url} is elsewhere.")
    socket = address.with_scheme("ws") / "gateway"
    build_state = state.ConnectionState.__init__

    def build_quick_state(self, **options):
        build_state(self, **options | {"guild_ready_timeout": GUILD_READY_SECONDS})

    with ExitStack() as patches:
        patches.enter_context(patch.object(http.Route, "BASE", str(address / "api/v10")))
        patches.enter_context(patch.object(gateway.DiscordWebSocket, "DEFAULT_GATEWAY", socket))
        if quick:
            patches.enter_context(patch.object(state.ConnectionState, "__init__", build_quick_state))
            for module in (client, http, webhook):
                patches.enter_context(patch.object(module, "asyncio", _QuickAsyncio()))
        yield
