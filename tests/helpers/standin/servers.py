"""Servers, and their channels, forums and threads."""

from discord import Permissions
from discord.utils import snowflake_time

from .limits import ApiError, Violation
from .members import EVERYONE, Member, User, changes
from .messages import Message

TEXT, THREAD, FORUM = 0, 11, 15


class Server:
    """A server. With `joined=False`, the bot is not in it."""

    def __init__(self, discord, name, locale, joined):
        self.discord, self.id, self.name = discord, discord.new_id(), name
        self.locale, self.joined = locale, joined
        self.commands, self.members = [], []
        self.me = Member(self, discord.bot)

    @changes
    def channel(self, name):
        return Channel(self, name, TEXT)

    @changes
    def forum(self, name):
        return Channel(self, name, FORUM)

    @changes
    def member(self, name=None, *, like=None, nick=None, locale=None, bot=False, permissions=()):
        """A new member, or the user behind the member `like`. `permissions` names any beyond everyone's."""
        user = like.user if like else User(self.discord, name, bot)
        return Member(self, user, nick, locale or (like.locale if like else "en-US"), permissions)

    def invite(self):
        """Add the bot to a server that it had not joined."""
        with self.discord.changing():
            self.joined = True
            self.dispatch(
                "GUILD_CREATE", {key: one for key, one in self.payload().items() if key != "unavailable"}
            )

    def dispatch(self, event, data):
        if self.joined:
            self.discord.gateway.dispatch(event, data)

    def payload(self):
        """The body of GUILD_CREATE, which has no archived thread and no member but the bot."""
        channels = [c for c in self.discord.channels.values() if c.server is self and not c.deleted]
        threads = [c for c in channels if c.parent and not c.archived and c.permissions.view_channel]
        return {
            "id": str(self.id),
            "name": self.name,
            "unavailable": False,
            "owner_id": str(self.discord.owner.id),
            "preferred_locale": self.locale,
            "roles": [{"id": str(self.id), "name": "@everyone", "permissions": str(EVERYONE.value)}],
            "member_count": len(self.members),
            "members": [self.me.payload()],
            "channels": [channel.payload() for channel in channels if not channel.parent],
            "threads": [thread.payload() for thread in threads],
        }


class Channel:
    """A text channel, a forum or a thread. `bytes_sent` lists the bodies behind its public messages."""

    def __init__(self, server, name, kind, parent=None):
        self.discord, self.id = server.discord, server.discord.new_id()
        self.server, self.name, self.kind, self.parent = server, name, kind, parent
        self.is_forum = kind == FORUM
        self.archived = self.locked = self.deleted = False
        self.bytes_sent, self._messages, self._denied = [], [], Permissions.none()
        self.discord.channels[self.id] = self
        self._announce("CREATE", newly_created=True)

    def __repr__(self):
        return f"<#{self.name}>"

    @property
    def messages(self):
        """The messages that everyone sees, oldest first."""
        return [message for message in self._messages if not message.deleted and not message.private]

    @property
    def permissions(self):
        """The bot's permissions here."""
        if self.parent:
            return self.parent.permissions
        return Permissions.none() if self._denied.view_channel else EVERYONE & ~self._denied

    @changes
    def thread(self, name):
        assert not self.parent, "A thread holds no threads."
        return Channel(self.server, name, THREAD, self)

    def deny(self, *permissions):
        self._overwrite(dict.fromkeys(permissions, True))

    def allow(self, *permissions):
        self._overwrite(dict.fromkeys(permissions, False))

    @changes
    def _overwrite(self, denied):
        assert not self.parent, "A thread has its parent's permissions: change those."
        assert denied.keys() <= Permissions.VALID_FLAGS.keys(), f"Unknown permission in {list(denied)}"
        self._denied.update(**denied)
        self._announce("UPDATE")

    @changes
    def archive(self, locked=False):
        assert self.parent, "Only a thread can be archived."
        self.archived, self.locked = True, locked
        self._announce("UPDATE")

    @changes
    def unarchive(self):
        self.archived = self.locked = False
        self._announce("UPDATE")

    @changes
    def delete(self):
        """Delete the channel, and its threads with it."""
        for channel in self.discord.channels.values():
            channel.deleted |= self in (channel, channel.parent)
        self._announce("DELETE")

    @changes
    def delete_message(self, message):
        """Delete a message as a moderator does."""
        assert message in self.messages, f"{message} is not in {self}"
        message.delete()

    def require(self, permission):
        if not getattr(self.permissions, permission):
            raise ApiError(403, 50013, "Missing Permissions")

    def wake(self):
        """Unarchive a thread as a new message does, which fails if it is locked."""
        if self.locked:
            raise ApiError(403, 160005, "Thread is locked")
        if self.archived:
            self.unarchive()

    def post(self, author, body, answer=None):
        if self.is_forum:
            raise Violation("Cannot send messages in a non-text channel", code=50008)
        message = Message(self, author, body, answer)
        if not message.private:
            self.wake()
        self._messages.append(message)
        message.announce("MESSAGE_CREATE", message.payload())
        return message

    def _announce(self, change, **extra):
        if not self.parent:
            self.server.dispatch(f"CHANNEL_{change}", self.payload())
        elif self.permissions.view_channel:
            self.server.dispatch(f"THREAD_{change}", self.payload() | extra)

    def payload(self):
        messages = self.messages
        payload = {
            "id": str(self.id),
            "type": self.kind,
            "guild_id": str(self.server.id),
            "name": self.name,
            "last_message_id": str(messages[-1].id) if messages else None,
        }
        if not self.parent:
            overwrite = {
                "id": str(self.discord.bot_id),
                "type": 1,
                "allow": "0",
                "deny": str(self._denied.value),
            }
            return payload | {
                "position": 0,
                "permission_overwrites": [overwrite] if self._denied.value else [],
            }
        return payload | {
            "parent_id": str(self.parent.id),
            "owner_id": str(self.discord.owner.id),
            "message_count": len(messages),
            "member_count": 1,
            "thread_metadata": {
                "archived": self.archived,
                "locked": self.locked,
                "auto_archive_duration": 1440,
                "archive_timestamp": snowflake_time(self.id).isoformat(),
            },
        }
