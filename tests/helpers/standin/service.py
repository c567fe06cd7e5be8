"""The stand-in as a whole: its thread, its lock, and the controls that a test has over it."""

import asyncio
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

from aiohttp import web
from discord.utils import time_snowflake

from .gateway import Gateway
from .members import User
from .patching import pointed_at
from .rest import Failure, Rest
from .servers import Server

RECHECK_SECONDS = 0.02  # For conditions on things outside the stand-in, whose changes wake nobody.


class Discord:
    """A stand-in for Discord, at which discord.py points for the length of a `with` block.

    `response_seconds` is the time allowed for a first response, and may be changed at any moment. `quick`
    shortens discord.py's own waits (see `pointed_at`). `commands` holds the global commands.

    `violations` lists the bot's faults, and any left in it fail the block. Errors that a test arranges, such
    as a missing permission, a wrong or expired token or a redelivery, are not violations.
    """

    def __init__(self, *, response_seconds=3, quick=True):
        self.response_seconds, self._quick = response_seconds, quick
        self._changed, self._last_id = threading.Condition(), 0
        self.violations, self.requests, self.commands, self.servers, self.users = [], [], [], [], []
        self.channels, self.answers, self._uploads = {}, {}, {}
        self.token, self.url = "standin-token", None
        self.bot, self.owner = User(self, "scenelog", bot=True), User(self, "owner")
        self.bot_id = self.application_id = self.bot.id
        self.gateway, self._rest = Gateway(self), Rest(self)

    def __enter__(self):
        with ExitStack() as stack:
            self.url = stack.enter_context(self._serving())
            stack.enter_context(pointed_at(self.url, self._quick))
            self._open = stack.pop_all()
        return self

    def __exit__(self, _kind, error, _traceback):
        self._open.close()
        if self.violations:
            report = "\n".join(["The bot broke Discord's rules:", *self.violations])
            if error is None:
                raise AssertionError(report)
            error.add_note(report)

    @contextmanager
    def _serving(self):
        app = web.Application(client_max_size=10 * 2**20)
        app.router.add_get("/gateway", self.gateway.serve)
        app.router.add_get("/uploads/{id}", self._download)
        app.router.add_route("*", "/{path:.*}", self._rest.serve)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, name="standin", daemon=True)
        thread.start()

        def run(coroutine):
            asyncio.run_coroutine_threadsafe(coroutine, loop).result(10)

        try:
            run(runner.setup())
            run(web.TCPSite(runner, "127.0.0.1", 0).start())
            yield f"http://127.0.0.1:{runner.addresses[0][1]}"
        finally:
            run(runner.cleanup())
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    @contextmanager
    def changing(self):
        """Hold the lock on all state. The bot gets no answer meanwhile, so several changes act as one."""
        with self._changed:
            try:
                yield
            finally:
                self._changed.notify_all()

    def new_id(self):
        """A snowflake for this moment, greater than all before."""
        with self._changed:
            self._last_id = max(self._last_id + 1, time_snowflake(datetime.now(UTC)))
            return self._last_id

    @property
    def connected(self):
        with self._changed:
            return any(session.connection for session in self.gateway.sessions.values())

    @property
    def identifies(self):
        return self.gateway.identifies

    @property
    def resumes(self):
        return self.gateway.resumes

    def server(self, name, *, locale="en-US", joined=True):
        with self.changing():
            server = Server(self, name, locale, joined)
            self.servers.append(server)
            server.dispatch("GUILD_CREATE", server.payload())
            return server

    def upload(self, name, data):
        """A file that a member can give as the value of an option."""
        self._uploads[key := str(self.new_id())] = data
        url = f"{self.url}/uploads/{key}"
        return {"id": key, "filename": name, "size": len(data), "url": url, "proxy_url": url}

    async def _download(self, request):
        return web.Response(body=self._uploads[request.match_info["id"]])

    def wait_until(self, condition, timeout=10):
        """Wait until `condition()` gives something true, and return that."""
        deadline = time.monotonic() + timeout
        with self._changed:
            while not (result := condition()):
                if time.monotonic() > deadline:
                    raise AssertionError(f"Still waiting after {timeout} s.\n{self.dump()}")
                self._changed.wait(RECHECK_SECONDS)
            return result

    def dump(self):
        """The latest traffic and messages, for a failure's report."""
        lines = [f"connected: {self.connected}, identifies: {self.identifies}, resumes: {self.resumes}"]
        lines += [f"violation: {violation}" for violation in self.violations]
        lines += [f"{r.status} {r.method} {r.path} {r.raw[:200]}" for r in self.requests[-10:]]
        lines += map(repr, list(self.answers.values())[-3:])
        lines += [f"{channel}: {channel.messages[-5:]}" for channel in self.channels.values()]
        return "\n".join(lines)

    def fail_next(self, method, pattern, status, *, after_effect=False, times=1):
        """Answer the next requests whose path contains `pattern` with 400, 429 or a 5xx, or "drop" them.

        With `after_effect`, each request takes effect and only its answer is lost.
        """
        assert status in (400, 429, "drop") or 500 <= status < 600, status
        with self.changing():
            self._rest.failures.append(Failure(method, pattern, status, after_effect, times))

    def forget_failures(self):
        with self.changing():
            self._rest.failures.clear()

    def forget_nonces(self):
        """Forget every nonce, as a few minutes do."""
        with self.changing():
            self._rest.nonces.clear()

    def redeliver(self, answer):
        """Send an interaction's event again."""
        with self.changing():
            answer.may_repeat = True
            self.gateway.dispatch("INTERACTION_CREATE", answer.event)

    def drop_gateway(self, resumable=True):
        """End the bot's connection. The events that it misses are replayed if `resumable`, or else lost."""
        with self.changing():
            self.gateway.drop(resumable)
