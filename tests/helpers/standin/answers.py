"""Interactions, and what the bot answers to them."""

import time

from .limits import ApiError, Violation, check_choices, check_message, check_modal, controls
from .messages import EPHEMERAL, LOADING

COMMAND, COMPONENT, AUTOCOMPLETE, SUBMISSION = 2, 3, 4, 5
MESSAGE, DEFER, DEFER_UPDATE, UPDATE, CHOICES, MODAL = 4, 5, 6, 7, 8, 9
RESPONSES = {
    COMMAND: {MESSAGE, DEFER, MODAL},
    COMPONENT: {MESSAGE, DEFER, DEFER_UPDATE, UPDATE, MODAL},
    AUTOCOMPLETE: {CHOICES},
    SUBMISSION: {MESSAGE, DEFER, DEFER_UPDATE, UPDATE},
}


class Modal:
    """A form shown to one member. `components` is its JSON, and `labels` names its fields in order."""

    def __init__(self, answer, body):
        self.answer, self.title = answer, body["title"]
        self.custom_id, self.components = body["custom_id"], body["components"]
        parts = zip(self.components, controls(self.components), strict=True)
        self.labels = [
            label for part, control in parts if (label := part.get("label") or control.get("label"))
        ]

    def __repr__(self):
        return f"<modal {self.title!r} {self.labels}>"


class Answer:
    """One interaction, and all that the bot has answered so far.

    `source` is the message whose control was used, and `opener` the answer that showed the submitted modal.
    """

    def __init__(self, member, channel, kind, data, source=None, opener=None):
        self.discord, self.id = member.discord, member.discord.new_id()
        self.member, self.channel, self.kind, self.source, self.opener = member, channel, kind, source, opener
        self.token, self.command_name = f"interaction-{self.id}", data.get("name")
        self.response_type = self.first_response_seconds = self.original = self.modal = self.choices = None
        self.done = self.late = self.expired = self.may_repeat = False
        self._messages, self._began = [], time.monotonic()
        server = channel.server
        self.event = {
            "id": str(self.id),
            "application_id": str(self.discord.application_id),
            "type": kind,
            "token": self.token,
            "version": 1,
            "data": data,
            "guild_id": str(server.id),
            "guild": {"id": str(server.id), "locale": server.locale, "features": []},
            "channel_id": str(channel.id),
            "channel": channel.payload(),
            "member": member.payload_with_permissions(),
            "app_permissions": str(channel.permissions.value),
            "locale": member.locale,
            "guild_locale": server.locale,
            "context": 0,
            "authorizing_integration_owners": {"0": str(server.id)},
            "attachment_size_limit": 10 * 2**20,
        } | ({"message": source.payload()} if source else {})

    def __repr__(self):
        shown = self.modal or self.choices or self.messages
        return f"<{self.member} sent {self.event['data']}; response type {self.response_type}: {shown}>"

    @property
    def messages(self):
        """The messages that the answer made or updated, less those deleted since."""
        return [message for message in self._messages if not message.deleted]

    @property
    def private(self):
        """True if the answer shows nothing to other members."""
        return all(message.private for message in self.messages)

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    def wait(self, timeout=10):
        """Wait for the first response, and after any defer, for an edit, a follow-up or a deletion."""
        self.discord.wait_until(lambda: self.done or self.late, timeout)
        assert not self.late, f"The first response came too late.\n{self.discord.dump()}"
        return self

    def expire(self):
        """End the token's life, as 15 minutes do."""
        self.expired = True

    def metadata(self, message=None):
        """The `interaction_metadata` of one of the answer's messages."""
        metadata = {key: self.event[key] for key in ("id", "type", "authorizing_integration_owners")}
        metadata["user"] = self.member.user.payload()
        if message and self.original not in (None, message):
            metadata["original_response_message_id"] = str(self.original.id)
        if self.kind == COMPONENT:
            metadata["interacted_message_id"] = str(self.source.id)
        if self.opener:
            metadata["triggering_interaction_metadata"] = self.opener.metadata()
        return metadata

    def respond(self, kind, body, raw):
        """Take the bot's first response, and give the body of Discord's reply."""
        if self.response_type:
            error = ApiError if self.may_repeat else Violation
            raise error(status=400, code=40060, message="Interaction has already been acknowledged.")
        if self.expired:
            raise ApiError(404, 10062, "Unknown interaction")
        seconds = time.monotonic() - self._began
        if seconds > self.discord.response_seconds:
            self.late = True
            raise Violation(f"Unknown interaction: first response after {seconds:.2f} s", 404, 10062)
        if kind not in RESPONSES[self.kind] or (kind in (DEFER_UPDATE, UPDATE) and not self.source):
            raise Violation(f"Response type {kind} cannot answer this interaction of type {self.kind}")
        self._show(kind, body, raw)
        self.response_type, self.first_response_seconds = kind, seconds
        self.done = kind not in (DEFER, DEFER_UPDATE)
        interaction, resource = {"id": str(self.id), "type": self.kind}, {"type": kind}
        if self.original:
            interaction["response_message_id"] = str(self.original.id)
            interaction["response_message_loading"] = self.original.loading
            interaction["response_message_ephemeral"] = self.original.private
        if kind in (MESSAGE, UPDATE):
            resource["message"] = self.original.payload()
        return {"interaction": interaction, "resource": resource}

    def _show(self, kind, body, raw):
        if kind == MESSAGE:
            check_message(body)
            self.original = self._post(body, raw)
        elif kind == DEFER:
            self.original = self._post({"flags": (body.get("flags") or 0) & EPHEMERAL | LOADING}, raw)
        elif kind == DEFER_UPDATE:
            self.original = self.source
        elif kind == UPDATE:
            self.original = self.edit(self._existing(self.source), body, raw)
        elif kind == CHOICES:
            check_choices(body["choices"])
            self.choices = [(choice["name"], choice["value"]) for choice in body["choices"]]
            self.member.bytes_sent.append(raw)
        else:
            check_modal(body)
            self.modal = Modal(self, body)
            self.member.bytes_sent.append(raw)

    def _post(self, body, raw):
        if self.channel.deleted:
            raise ApiError(404, 10003, "Unknown Channel")
        message = self.channel.post(self.discord.bot, body, self)
        message.record(raw)
        self._messages.append(message)
        return message

    def follow_up(self, body, raw):
        """Send a follow-up. Straight after a defer it fills the placeholder, and so takes its privacy."""
        check_message(body)
        if self.response_type == DEFER and self.original.loading and not self.original.deleted:
            return self.edit(self.find("@original"), body, raw)
        message = self._post(body, raw)
        self.done = True
        return message

    def edit(self, message, body, raw):
        message.edit(body, raw)
        if message not in self._messages:
            self._messages.append(message)
        self.done = True
        return message

    def delete(self, message):
        message.delete()
        self.done = True

    def find(self, name):
        """The message that the token reaches by an id or by "@original"."""
        reached = {str(message.id): message for message in self._messages} | {"@original": self.original}
        return self._existing(reached.get(name))

    def _existing(self, message):
        if self.channel.deleted:
            raise ApiError(404, 10003, "Unknown Channel")
        if not message or message.deleted:
            raise ApiError(404, 10008, "Unknown Message")
        return message
