"""The JSON routes for games that are files. A game arrives as content, and never as a path on the host."""

import asyncio
from typing import Annotated, Any

from msgspec import Struct, json
from pydantic import Strict

from ....scenes import Recording
from ....scenes.fields import Name, Written
from ....scenes.games import uploaded_game
from ..limits import WORK
from .call import Call
from .endpoint import Endpoint


class GameFile(Written):
    text: Annotated[str, Strict()]
    file: Name | None = None


class SceneGame(Struct):
    rules: str
    game: dict[str, Any] | None
    """The whole game, as `setup.rules` takes it, or null for a game that goes by its name alone."""


def stored_game(seen: Recording) -> SceneGame:
    """The game that the scene stores. No part of a game is secret."""
    started = seen.replay(0).started
    return SceneGame(started.rules, None if started.game is None else _table_in(started.game))


def _table_in(source: str) -> dict[str, Any] | None:
    try:
        return json.decode(source, type=dict[str, Any])
    except (ValueError, RecursionError):  # An export can hold anything there.
        return None


async def read_game(_: Call, asked: GameFile) -> SceneGame:
    """Check the TOML `text` of a game file, and give its table. With no `name`, it has that of its `file`."""
    game = await asyncio.to_thread(uploaded_game, asked.text, asked.file)
    return SceneGame(game["name"], game)


ENDPOINTS = (
    Endpoint("GET", "api/game", WORK, stored_game),
    Endpoint("POST", "api/game", WORK, read_game, game_master_only=True),
)
