"""Ids for messages whose source gives none, so that importing them again adds nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from ...events import Posted, RolledElsewhere
from ...scenes import Campaign, Recording, Step
from ...scenes.importing import ChatMessage
from ...text import name_key

ROW, DRAWN = "row:", "roll20:drawn-"

_MINUTE = 60_000
_FIRST_RELEASE = re.compile("(sheet|roll20):[0-9a-f]{24}-[0-9]+")


class MessageIds:
    """Makes a message's id from some facts, and from how many messages had the same facts before it."""

    def __init__(self, prefix: str) -> None:
        self._prefix, self._alike = prefix, Counter[str]()

    def next(self, *facts: object) -> str:
        key = sha256(repr(facts).encode()).hexdigest()[:24]
        self._alike[key] += 1
        return f"{self._prefix}{key}-{self._alike[key]}"

    def of(self, message: ChatMessage, account: str | None = None, context: object = None) -> str:
        """The next id, from public facts alone. Seconds are left out, as spreadsheets often drop them."""
        minute = message.at and message.at // _MINUTE
        if message.readers is not None:
            return self.next(minute, context, name_key(account or "") if self._prefix == ROW else "")
        rolls = [self._facts(roll) for roll in message.rolls if not roll.secret]
        return self.next(minute, context, name_key(message.who or ""), rolls or message.text)

    def _facts(self, roll: RolledElsewhere) -> object:
        return (roll.dice, roll.faces or roll.total) if self._prefix == ROW else roll.total


def with_first_release_ids(
    messages: Iterable[ChatMessage], campaign: Campaign, title: str
) -> Iterator[ChatMessage]:
    """Add to each message the id that scenelog 1.0 stored it under, which came from other facts."""
    stored: dict[str, str] | None = None
    for message in messages:
        if message.id.startswith((ROW, DRAWN)):
            stored = dict(_renamed(campaign, title)) if stored is None else stored
            message.formerly += (stored[message.id],) if message.id in stored else ()
        yield message


def first_release_scenes(campaign: Campaign, title: str) -> Iterator[Recording]:
    """The scenes in which scenelog 1.0 may have stored messages from a source with no ids."""
    for scene in campaign.scenes():
        if scene.viewer is None and scene.replay(0).started.title.startswith(title):
            ids = (str(step.command["message"]) for step in scene.steps() if "message" in step.command)
            if not next(ids, ROW).startswith((ROW, DRAWN)):
                yield scene


def _renamed(campaign: Campaign, title: str) -> Iterator[tuple[str, str]]:
    ids, seen = {"sheet": MessageIds(ROW), "roll20": MessageIds(DRAWN)}, set[str]()
    for scene in first_release_scenes(campaign, title):
        started = scene.replay(0).started
        for step in scene.steps():
            if (old := _FIRST_RELEASE.fullmatch(str(step.command.get("message")))) and old[0] not in seen:
                seen.add(old[0])
                message = _as_message(step, dated=started.title != title)
                yield ids[old[1]].of(message, message.player), old[0]


def _as_message(step: Step, *, dated: bool) -> ChatMessage:
    events = [event for event in step.events if isinstance(event, Posted | RolledElsewhere)]
    first, rolls = events[0], tuple(event for event in events if isinstance(event, RolledElsewhere))
    text = (first.text or "") if isinstance(first, Posted) else ""
    at, readers = step.at if dated else None, () if first.secret else None
    return ChatMessage(first.message, at, first.who, first.player, text, rolls, readers)
