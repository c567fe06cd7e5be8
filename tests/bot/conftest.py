import pytest
from bot.table import Table
from standin import Discord

from scenelog.app.discord import channel


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A server with a running bot, in which nothing is bound yet."""
    monkeypatch.setattr(channel, "POLL_SECONDS", 0.01)
    with Discord(response_seconds=30) as discord, Table(discord, tmp_path / "game.db") as table:
        yield table
