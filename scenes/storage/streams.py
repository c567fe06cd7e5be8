"""Naming, finding and copying the scenes of a campaign file."""

import re
import unicodedata
from collections.abc import Iterable

from ...events import Joined, Restated, SceneStarted
from ...events.errors import Broken
from ...events.store.log import Log, Stream
from ...events.store.source import Source
from ...text.names import name_key
from ..refusals import Malformed, misspelt


def scene_name(title: str) -> str:
    """`A Câmara Secreta!` becomes `a-camara-secreta`."""
    letters = unicodedata.normalize("NFKD", name_key(title))
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
    return "-".join(re.findall(r"[^\W_]+", bare)) or "scene"


def find(log: Log, name: str | None) -> Stream:
    """The scene with this name or title, or the latest."""
    if (stream := log.latest() if name is None else called(log, name)) is not None:
        return stream
    if name is None:
        raise Malformed("no-scenes", place=log.database.place)
    names = (other.name for other in reversed(log.streams()))
    raise Malformed("unknown-scene", place=log.database.place, **misspelt(name, names))


def called(log: Log, text: str) -> Stream | None:
    """The scene with this name or title, if there is one.

    The title “Session 2” must not lead to `session-2`, if that is a second “Session”.
    """
    name = scene_name(text)
    by_title = log.titled(text) if text != name and text.isprintable() else None
    return by_title or log.named(name)


def start_of(source: Source) -> SceneStarted:
    if not isinstance(started := next(source.events(0), None), SceneStarted):
        raise Broken("senseless", place=source.place, step=0)
    return started


def players_of(source: Source, after: int = 0, known: Iterable[str] = ()) -> list[str]:
    """Everyone who has had a character in the scene, as their name was first spelt.

    The first `after` events are skipped, and `known` gives their players.
    """
    spellings = {name_key(player): player for player in known}
    for _, event in source.labelled("player", after=after):
        sheet = event.fact if isinstance(event, Restated) else event
        if isinstance(sheet, Joined) and sheet.player is not None:
            spellings.setdefault(name_key(sheet.player), sheet.player)
    return list(spellings.values())


def copy(source: Source, log: Log, to: int | None = None, request: str | None = None) -> Stream:
    """A new scene of the log with the source's steps through `to`, inside a transaction."""
    started = start_of(source)
    stream = log.add(scene_name(started.title), started.uid, started.title, source.viewer, request)
    stream.extend(source, to)
    return stream
