"""Users and members, who can do only what Discord's client would let them."""

from functools import wraps

from discord import Permissions
from discord.utils import snowflake_time

from .answers import AUTOCOMPLETE, COMMAND, COMPONENT, SUBMISSION, Answer
from .limits import BUTTON, SELECTS, STRING_SELECT, TEXT_DISPLAY, TEXT_INPUT, controls, length

EVERYONE = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    embed_links=True,
    attach_files=True,
    mention_everyone=True,
    use_application_commands=True,
)
SUBCOMMANDS = (1, 2)
PLAIN_OPTIONS = {3: (str,), 4: (int,), 5: (bool,), 10: (int, float)}
USER_OPTIONS, CHANNEL_OPTION, ATTACHMENT_OPTION = (6, 9), 7, 11


class ClientRefusal(AssertionError):
    """A test asked a member to do what Discord's client would not allow."""


def _insist(condition, complaint):
    if not condition:
        raise ClientRefusal(complaint)


def changes(method):
    """Run a method under the stand-in's lock, and wake whatever waits for a change."""

    @wraps(method)
    def locked(self, *args, **kwargs):
        with self.discord.changing():
            return method(self, *args, **kwargs)

    return locked


class User:
    """An account, which may be a member of several servers."""

    def __init__(self, discord, name, bot=False):
        self.id, self.name, self.bot = discord.new_id(), name, bot
        discord.users.append(self)

    def payload(self):
        return {
            "id": str(self.id),
            "username": self.name,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }


class Member:
    """A user in one server. `bytes_sent` lists the request bodies whose effect only this member saw."""

    def __init__(self, server, user, nick=None, locale="en-US", permissions=()):
        self.discord, self.server, self.user = server.discord, server, user
        self.id, self.name, self.nick, self.locale = user.id, user.name, nick, locale
        self.permissions = EVERYONE | Permissions(**dict.fromkeys(permissions, True))
        if self.permissions.administrator:
            self.permissions = Permissions.all()
        self.bytes_sent = []
        server.members.append(self)

    def __repr__(self):
        return f"<@{self.name}>"

    def payload(self):
        return {
            "user": self.user.payload(),
            "nick": self.nick,
            "roles": [],
            "flags": 0,
            "joined_at": snowflake_time(self.id).isoformat(),
        }

    def payload_with_permissions(self):
        return self.payload() | {"permissions": str(self.permissions.value)}

    @changes
    def say(self, channel, text):
        self._enter(channel)
        return channel.post(self.user, {"content": text})

    def command(self, channel, name, /, *, wait=True, **options):
        """Use a slash command. A subcommand's name is written in full, as in "scene start"."""
        return self._interact(channel, COMMAND, self._command_data(channel, name, options), wait)

    def complete(self, channel, name, /, *, wait=True, **options):
        """The (name, value) pairs that the bot offers while the last option is being typed.

        With `wait=False` the answer comes at once, and its `choices` later.
        """
        data = self._command_data(channel, name, options, focused=list(options)[-1])
        answer = self._interact(channel, AUTOCOMPLETE, data, wait)
        return answer.choices if wait else answer

    def press(self, message, button, *, wait=True):
        """Press the button that has this label or `custom_id`."""
        control = self._control(message, (BUTTON,), button)
        data = {"component_type": BUTTON, "custom_id": control["custom_id"]}
        return self._interact(message.channel, COMPONENT, data, wait, message)

    def select(self, message, values, custom_id=None, *, wait=True):
        """Choose values, or members, in a select. `custom_id` is needed only if the message has several."""
        control, resolved = self._control(message, SELECTS, custom_id), {}
        data = {"component_type": control["type"], "custom_id": control["custom_id"]}
        data |= {"values": _chosen(control, values, resolved), "resolved": resolved}
        return self._interact(message.channel, COMPONENT, data, wait, message)

    def submit(self, modal, values, *, wait=True):
        """Submit a modal, given values by label or `custom_id`. The other fields keep what they showed."""
        _insist(modal and modal.answer.member is self, f"{self} was not shown the modal {modal}")
        unused, parts, resolved = dict(values), [], {}
        for part, control in zip(modal.components, controls(modal.components), strict=True):
            if control["type"] == TEXT_DISPLAY:
                parts.append({"type": TEXT_DISPLAY})
                continue
            label = part.get("label") or control.get("label")
            field = _filled(control, unused.pop(label, unused.pop(control["custom_id"], None)), resolved)
            inner = {"component": field} if "component" in part else {"components": [field]}
            parts.append({"type": part["type"], **inner})
        _insist(not unused, f"{modal} has no field {list(unused)}")
        data = {"custom_id": modal.custom_id, "components": parts, "resolved": resolved}
        return self._interact(modal.answer.channel, SUBMISSION, data, wait, modal.answer.source, modal.answer)

    def _enter(self, channel):
        _insist(channel.server is self.server and not channel.deleted, f"{self} cannot see {channel}")
        _insist(not channel.is_forum, "A forum holds only threads.")
        _insist(not channel.locked, f"{channel} is locked")

    def _interact(self, channel, kind, data, wait, source=None, opener=None):
        self._enter(channel)
        self.discord.wait_until(lambda: self.discord.gateway.sessions)
        if source or opener:
            self.discord.gateway.catch_up()
        with self.discord.changing():
            answer = Answer(self, channel, kind, data, source, opener)
            self.discord.answers[answer.token] = answer
            self.discord.gateway.dispatch("INTERACTION_CREATE", answer.event)
        return answer.wait() if wait else answer

    def _control(self, message, kinds, name):
        _insist(not message.deleted and message.viewer in (None, self), f"{self} cannot see {message}")
        found = [
            control
            for control in controls(message.components)
            if control["type"] in kinds
            and "custom_id" in control
            and name in (None, control.get("label"), control["custom_id"])
        ]
        _insist(len(found) == 1, f"{len(found)} controls match {name!r} in {message}")
        _insist(not found[0].get("disabled"), f"{name!r} is disabled")
        return found[0]

    def _command_data(self, channel, name, values, focused=None):
        _insist(not channel.archived, "Commands cannot be used in an archived thread.")
        first, *path = name.split()
        command = leaf = _named([*self.server.commands, *self.discord.commands], first)
        if (needed := command.get("default_member_permissions")) is not None:
            allowed = int(needed) and Permissions(int(needed)) <= self.permissions
            _insist(allowed or self.permissions.administrator, f"{self} lacks the permissions for /{name}")
        data = holder = {key: command[key] for key in ("id", "name", "type", "guild_id") if key in command}
        for word in path:
            leaf = _named(leaf.get("options", ()), word)
            holder["options"] = [{"name": word, "type": leaf["type"]}]
            holder = holder["options"][0]
        options = leaf.get("options", ())
        _insist(all(option["type"] not in SUBCOMMANDS for option in options), f"/{name} needs a subcommand")
        missing = [
            option["name"] for option in options if option.get("required") and option["name"] not in values
        ]
        _insist(focused or not missing, f"/{name} requires {missing}")
        holder["options"], resolved = [], {}
        for key, value in values.items():
            option = _named(options, key)
            if key == focused:
                _insist(option.get("autocomplete"), f"{key} has no autocomplete")
                given = {"value": str(value), "focused": True}
            else:
                given = {"value": _option_value(option, value, resolved)}
            holder["options"].append({"name": key, "type": option["type"], **given})
        return data | ({"resolved": resolved} if resolved else {})


def _named(things, name):
    found = [thing for thing in things if thing["name"] == name]
    _insist(found, f"{name!r} is not among {[thing['name'] for thing in things]}")
    return found[0]


def _option_value(option, value, resolved):
    name, kind = option["name"], option["type"]
    if kind == ATTACHMENT_OPTION:
        resolved.setdefault("attachments", {})[value["id"]] = value
        return value["id"]
    if kind not in PLAIN_OPTIONS:
        fits = kind in USER_OPTIONS if isinstance(value, Member) else kind == CHANNEL_OPTION
        _insist(fits and hasattr(value, "payload"), f"{name} cannot be {value!r}")
        if kinds := option.get("channel_types"):
            _insist(value.kind in kinds, f"{name} cannot be that kind of channel")
        return _resolve(value, resolved)
    _insist(type(value) in PLAIN_OPTIONS[kind], f"{name} cannot be {value!r}")
    if choices := [choice["value"] for choice in option.get("choices") or ()]:
        _insist(value in choices, f"{name} must be one of {choices}")
    if isinstance(value, str):
        fits = max(option.get("min_length", 1), 1) <= length(value) <= option.get("max_length", 6000)
        _insist(fits, f"{name} cannot be {length(value)} long")
    else:
        _insist(
            option.get("min_value", -(2**53)) <= value <= option.get("max_value", 2**53),
            f"{name} is out of range",
        )
    return value


def _resolve(thing, resolved):
    """Add a member or a channel to an interaction's resolved data, and give its id."""
    key = str(thing.id)
    if isinstance(thing, Member):
        member = thing.payload_with_permissions()
        resolved.setdefault("users", {})[key] = member.pop("user")
        resolved.setdefault("members", {})[key] = member
    else:
        resolved.setdefault("channels", {})[key] = thing.payload() | {"permissions": str(EVERYONE.value)}
    return key


def _chosen(select, values, resolved):
    fits = select.get("min_values", 1) <= len(values) <= select.get("max_values", 1)
    _insist(fits, f"{select['custom_id']} cannot take {len(values)} values")
    if select["type"] != STRING_SELECT:
        return [_resolve(value, resolved) for value in values]
    offered = [option["value"] for option in select["options"]]
    _insist(set(values) <= set(offered), f"{values} are not among {offered}")
    return list(values)


def _filled(control, value, resolved):
    """One field of a submitted modal. None leaves it as it was shown."""
    field = {"type": control["type"], "custom_id": control["custom_id"]}
    required = control.get("required", True)
    if control["type"] == TEXT_INPUT:
        text = (control.get("value") or "") if value is None else value
        fits = (control.get("min_length") or 1) <= length(text) <= (control.get("max_length") or 4000)
        _insist(fits or not (text or required), f"{control['custom_id']} cannot be {length(text)} long")
        return field | {"value": text}
    if value is None:
        value = [option["value"] for option in control.get("options", ()) if option.get("default")]
    values = value if isinstance(value, list) else [value]
    return field | {"values": _chosen(control, values, resolved) if values or required else []}
