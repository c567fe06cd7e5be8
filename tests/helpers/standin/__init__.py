"""A local stand-in for Discord's REST API and gateway, against which real discord.py runs a bot.

    with Discord() as discord:
        server = discord.server("Friday game")
        table, ana = server.channel("table"), server.member("ana")
        ...  # Start the bot with discord.token, in another thread or through standin.launch.
        discord.wait_until(lambda: server.commands)
        assert "rolls" in ana.command(table, "do", line="roll 1d6").text

The stand-in runs in a thread of its own, and a test uses it synchronously. Ids are integers.
"""

from .members import ClientRefusal
from .service import Discord

__all__ = ["ClientRefusal", "Discord"]
