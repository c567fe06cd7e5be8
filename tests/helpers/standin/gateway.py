"""The gateway: sessions, and the events that they get or replay."""

import asyncio
import json
from contextlib import suppress

from aiohttp import WSMsgType, web
from discord import Intents

DISPATCH, HEARTBEAT, IDENTIFY, PRESENCE, RESUME, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 3, 6, 9, 10, 11
PING = object()
CATCH_UP_PINGS = 4
PRIVILEGED = Intents(members=True, presences=True, message_content=True)
INTENT_FOR = {"GUILD": "guilds", "CHANNEL": "guilds", "THREAD": "guilds", "MESSAGE": "guild_messages"}


class Connection:
    """One websocket, to which any thread may send."""

    def __init__(self, socket):
        self._socket, self._loop, self._outbox = socket, asyncio.get_running_loop(), asyncio.Queue()
        self.pongs = 0

    def send(self, op, data=None):
        self.put(json.dumps({"op": op, "d": data, "s": None, "t": None}))

    def put(self, item):
        """Queue a frame's text, PING, or a code with which to close."""
        self._loop.call_soon_threadsafe(self._outbox.put_nowait, item)

    async def write(self):
        with suppress(ConnectionError):
            while not isinstance(item := await self._outbox.get(), int):
                await (self._socket.ping() if item is PING else self._socket.send_str(item))
            await self._socket.close(code=item)


class Session:
    """The events sent since one IDENTIFY, which outlive a connection."""

    def __init__(self, connection, intents):
        self.connection, self.intents, self.frames = connection, intents, []

    def dispatch(self, event, data):
        intent = INTENT_FOR.get(event.partition("_")[0])
        if intent and not getattr(self.intents, intent):
            return
        self.frames.append(json.dumps({"op": DISPATCH, "t": event, "s": len(self.frames) + 1, "d": data}))
        if self.connection:
            self.connection.put(self.frames[-1])


class Gateway:
    """Discord's side of every websocket."""

    def __init__(self, discord):
        self.discord, self.sessions, self.identifies, self.resumes = discord, {}, 0, 0

    @property
    def url(self):
        return self.discord.url.replace("http", "ws", 1) + "/gateway"

    def dispatch(self, event, data):
        for session in self.sessions.values():
            session.dispatch(event, data)

    def catch_up(self):
        """Let the bot read the replies already sent, by turning its event loop with a few pings.

        discord.py registers a view or a modal only on reading the reply, which a test could otherwise outrun.
        """
        for session in list(self.sessions.values()):
            for _ in range(CATCH_UP_PINGS):
                self._ping(session)

    def _ping(self, session):
        if connection := session.connection:
            pongs = connection.pongs
            connection.put(PING)
            self.discord.wait_until(lambda: connection.pongs > pongs or session.connection is not connection)

    def drop(self, resumable):
        for session in self.sessions.values():
            if session.connection and resumable:
                session.connection.put(4000)
            elif session.connection:
                session.connection.send(INVALID_SESSION, False)
            session.connection = None
        if not resumable:
            self.sessions.clear()

    async def serve(self, request):
        socket = web.WebSocketResponse(timeout=1, autoping=False)
        await socket.prepare(request)
        connection = Connection(socket)
        writer = asyncio.create_task(connection.write())
        connection.send(HELLO, {"heartbeat_interval": 41250})
        said_goodbye = False
        try:
            while (frame := await socket.receive()).type in (WSMsgType.TEXT, WSMsgType.PONG):
                with self.discord.changing():
                    if frame.type == WSMsgType.PONG:
                        connection.pongs += 1
                    else:
                        self._receive(connection, frame.json())
            said_goodbye = frame.type == WSMsgType.CLOSE and frame.data in (1000, 1001)
        finally:
            writer.cancel()
            with self.discord.changing():
                for key, session in list(self.sessions.items()):
                    if session.connection is connection:
                        session.connection = None
                        if said_goodbye:
                            del self.sessions[key]
        return socket

    def _receive(self, connection, frame):
        op, data = frame["op"], frame.get("d")
        if op == HEARTBEAT:
            connection.send(ACK)
        elif op in (IDENTIFY, RESUME) and data["token"] != self.discord.token:
            connection.put(4004)
        elif op == IDENTIFY:
            self._identify(connection, Intents._from_value(data["intents"]))
        elif op == RESUME:
            self._resume(connection, self.sessions.get(data["session_id"]), data["seq"])
        elif op != PRESENCE:
            self.discord.violations.append(f"gateway: the stand-in has no op {op}")
            connection.put(4001)

    def _identify(self, connection, intents):
        discord = self.discord
        if intents.value & PRIVILEGED.value:
            discord.violations.append("gateway: privileged intents were asked for (4014)")
            connection.put(4014)
            return
        self.identifies += 1
        key = f"session-{self.identifies}"
        session = self.sessions[key] = Session(connection, intents)
        servers = [server for server in discord.servers if server.joined]
        ready = {
            "v": 10,
            "user": discord.bot.payload(),
            "guilds": [{"id": str(server.id), "unavailable": True} for server in servers],
            "session_id": key,
            "resume_gateway_url": self.url,
            "application": {"id": str(discord.application_id), "flags": 0},
        }
        session.dispatch("READY", ready)
        for server in servers:
            session.dispatch("GUILD_CREATE", server.payload())

    def _resume(self, connection, session, seen):
        if session is None:
            connection.send(INVALID_SESSION, False)
            return
        self.resumes += 1
        session.connection = connection
        for frame in session.frames[seen or 0 :]:
            connection.put(frame)
        session.dispatch("RESUMED", {})
