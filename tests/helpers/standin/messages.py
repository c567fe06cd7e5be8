"""Messages, and whom they notify."""

import re
from datetime import UTC, datetime

from discord.utils import snowflake_time

from .limits import BUTTON, ApiError, check_message, controls, embed_texts

EPHEMERAL, LOADING, SILENT = 1 << 6, 1 << 7, 1 << 12
EDITABLE = ("content", "embeds", "components", "attachments")


def pinged_by(body, default):
    """The ids that a new message notifies, and "everyone". `default` applies without `allowed_mentions`."""
    if (body.get("flags") or 0) & SILENT:
        return set()
    content, allowed = body.get("content") or "", body.get("allowed_mentions")
    allowed = {"parse": default} if allowed is None else allowed
    parse, pinged = allowed.get("parse", ()), set()
    for kind, pattern in (("users", r"<@!?(\d+)>"), ("roles", r"<@&(\d+)>")):
        named = set(map(int, re.findall(pattern, content)))
        pinged |= named if kind in parse else named & set(map(int, allowed.get(kind, ())))
    if "everyone" in parse and re.search("@(everyone|here)", content):
        pinged.add("everyone")
    return pinged


class Message:
    """A message as it now stands. `pinged` is a set, `edits` a count, and `components` and `embeds` are JSON.

    `answer` is the interaction that made the message, and `viewer` the only member who sees a private one.
    """

    def __init__(self, channel, author, body, answer=None):
        self.id = channel.discord.new_id()
        self.channel, self.author, self.author_id, self.answer = channel, author, author.id, answer
        self.flags = body.get("flags") or 0
        self.private = bool(answer and self.flags & EPHEMERAL)
        self.viewer = answer.member if self.private else None
        self.pinged = pinged_by(body, ["users"] if answer else ["users", "roles", "everyone"])
        if self.private:
            self.pinged = set()
        self.nonce = body.get("nonce")
        self.edits, self.edited_at, self.deleted = 0, None, False
        self._fill(body)

    def __repr__(self):
        return f"<{'private' if self.private else 'public'} {self.author.name}: {self.text!r} {self.buttons}>"

    def _fill(self, body):
        self.content = (body.get("content") or "").strip()
        self.embeds = body.get("embeds") or []
        self.components = body.get("components") or []
        self.attachments = body.get("attachments") or []

    @property
    def loading(self):
        """True while the message is a defer's placeholder."""
        return bool(self.flags & LOADING)

    @property
    def text(self):
        """The content and the text of the embeds, a line apart."""
        texts = [text[1] for embed in self.embeds for text in embed_texts(embed)]
        return "\n".join(filter(None, [self.content, *texts]))

    @property
    def buttons(self):
        return [control.get("label") for control in controls(self.components) if control["type"] == BUTTON]

    def record(self, raw):
        """Note a request body under those who saw its effect."""
        (self.viewer or self.channel).bytes_sent.append(raw)

    def edit(self, body, raw):
        """Apply the bot's edit. Filling a defer's placeholder pings nobody, and is not counted in `edits`."""
        if self.channel.archived and not self.private:
            raise ApiError(400, 50083, "Thread is archived")
        edited = {key: getattr(self, key) for key in EDITABLE} | body
        check_message(edited)
        self._fill(edited)
        if not self.loading:
            self.edits, self.edited_at = self.edits + 1, datetime.now(UTC).isoformat()
        self.flags &= ~LOADING
        self.record(raw)
        self.announce("MESSAGE_UPDATE", self.payload())

    def delete(self):
        self.deleted = True
        place = {"channel_id": str(self.channel.id), "guild_id": str(self.channel.server.id)}
        self.announce("MESSAGE_DELETE", {"id": str(self.id), **place})

    def announce(self, event, data):
        if not self.private and self.channel.permissions.view_channel:
            self.channel.discord.gateway.dispatch(event, data)

    def payload(self):
        """The message's JSON. The bot lacks the content intent, so it reads only its own and its pings."""
        discord = self.channel.discord
        readable = discord.bot_id in {self.author_id, *self.pinged}
        payload = {
            "id": str(self.id),
            "type": 20 if self.answer and self.answer.command_name else 0,
            "channel_id": str(self.channel.id),
            "guild_id": str(self.channel.server.id),
            "author": self.author.payload(),
            "content": self.content if readable else "",
            "embeds": self.embeds,
            "components": self.components,
            "attachments": [
                {key: value for key, value in file.items() if key != "data"} for file in self.attachments
            ],
            "timestamp": snowflake_time(self.id).isoformat(),
            "edited_timestamp": self.edited_at,
            "flags": self.flags,
            "tts": False,
            "pinned": False,
            "mention_everyone": "everyone" in self.pinged,
            "mentions": [user.payload() for user in discord.users if user.id in self.pinged],
            "mention_roles": [],
        }
        if self.answer:
            payload["webhook_id"] = payload["application_id"] = str(discord.application_id)
            payload["interaction_metadata"] = self.answer.metadata(self)
        return payload
