"""Real servers on loopback, in a thread or as `scenelog serve`, and clients for them."""

import json
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from threading import Thread

import httpx

from replay_files import unpacked
from scenelog.app.web.address import Address, listen
from scenelog.app.web.app import Server, create_app
from scenelog.app.web.limits import Allowance
from scenelog.app.web.links import Links
from scenelog.app.web.live.hub import Hub
from scenelog.app.web.live.served_file import ServedFile

PATIENCE = 60
"""Seconds after which a test that would hang fails instead."""

BODIES = {
    "api/scenes": {"example": "the-vault"},
    "api/steps": {"line": "note who=Ada text=hello"},
    "api/join": {"line": "join Newt from=pond.toml", "files": {"pond.toml": "cast.Newt.defence = 3"}},
    "api/bestiary": {"file": "pond.toml", "text": "cast.Newt.defence = 3"},
    "api/live": {"scene": "moonlit-heist"},
    "api/share": {"shared": False},
    "api/withdraw": {"player": "bruno"},
    "api/preview": {"command": {"do": "void"}},
    "api/whatif": {"without": [1]},
    "api/rehearsal": {"command": {"do": "open", "id": "new", "kind": "single", "who": ["Ada"], "nd": 5}},
    "api/nested": {"do": "open", "field": "then", "text": "[{when:failure, damage:1d6}]"},
    "api/draft": {"command": {"do": "condition", "name": "Dazed", "modifier": -2}},
    "api/draft/odds": {"command": {"do": "condition", "name": "Dazed", "modifier": -2}},
    "api/game": {"text": 'based_on = "d20"'},
    "api/house-rules": {"rules": "d20", "changes": {"dice.1.roll": "2d10"}},
    "api/audit": {},
    "api/tuning": {"changes": {"Ada": {"health": 12}}, "runs": 20},
    "api/tuning/chart": {"who": "Ada", "dial": "health", "runs": 20},
    "api/receipts": {},
    "api/odds": {"commands": [{"do": "test", "who": "Ada", "nd": 10, "attribute": "Might"}]},
}
"""A good body for each route that takes one."""
QUERIES = {"api/outline": {"do": "declare"}, "qr.svg": {"player": "ana"}}


class Table:
    def __init__(self, log, port):
        self.log, self.origin = log, f"http://127.0.0.1:{port}"
        # Plain HTTP needs no certificates, and loading them is slow.
        # The server closes a connection that is idle for five seconds, so the client drops it well before.
        limits = httpx.Limits(keepalive_expiry=1)
        self.http = httpx.Client(timeout=PATIENCE, trust_env=False, verify=False, limits=limits)

    @property
    def links(self):
        return Links.beside(self.log)

    def link(self, player=None):
        return self.origin + self.links.path(player)

    def get(self, player, path, **query):
        return self.http.get(self.link(player) + path, params=query or None)

    def post(self, player, path, body, **options):
        return self.http.post(self.link(player) + path, json=body, **options)

    def do(self, player, line, **envelope):
        return self.post(player, "api/steps", {"line": line, **envelope})

    def call(self, link, endpoint, step=1, query=""):
        response = self.answer(link, endpoint, step, query)
        return response.status_code, response.text

    def answer(self, link, endpoint, step=1, query=""):
        """A good request for any route. Of a stream, it reads as far as the first table."""
        address = httpx.URL(link + endpoint.path.format(step=step) + query)
        address = address.copy_merge_params(QUERIES.get(endpoint.path, {}))
        body = BODIES[endpoint.path] if endpoint.method == "POST" else None
        with self.http.stream(endpoint.method, address, json=body) as response:
            text = ""
            for chunk in response.iter_text():
                text += chunk
                if endpoint.path == "api/events" and "event: table" in text and text.endswith("\n\n"):
                    break
            return httpx.Response(response.status_code, headers=response.headers, text=unpacked(text))

    @contextmanager
    def events(self, player, headers=None, **query):
        """An iterator of (kind, id, data)."""
        with self.http.stream(
            "GET", self.link(player) + "api/events", params=query, headers=headers
        ) as response:
            assert response.status_code == 200
            yield _events(response.iter_lines())


def _events(lines):
    fields = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "event" in fields:
            yield fields.pop("event"), fields.get("id"), json.loads(fields["data"])


def code(response):
    return response.status_code, response.json()["error"]["code"]


@contextmanager
def in_thread(log, *, clock=None, origin=None, **options):
    """Without a `clock`, a minute passes between requests, so no test meets the rate limit by accident."""
    hub = Hub(ServedFile(log, **options))
    listener, address = listen(Address(port=0, origin=origin), Address())
    allowance = Allowance(clock or count(step=60).__next__)
    server = Server(create_app(hub, Links.beside(log), address, allowance), hub)
    with listener:
        table = Table(log, address.port)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield table
        finally:
            table.http.close()
            server.should_exit = True
            thread.join(PATIENCE)


class Process:
    """`scenelog serve`, with the links that it printed under `game master` and `player NAME`."""

    def __init__(self, log, *options, port=0):
        command = [sys.executable, "-m", "scenelog.app.cli", "serve", str(log), *options]
        command += [] if port is None else ["--port", str(port)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.links = {}
        for line in self._process.stdout:
            if line.startswith("Press Ctrl-C"):
                break
            if "/t/" in line:
                label, link = line.rsplit(maxsplit=1)
                self.links[label.strip()] = link
        assert self.links, self.stop()
        self.port = httpx.URL(self.links["game master"]).port

    def stop(self, signal=15):
        """What it wrote to standard error."""
        self._process.send_signal(signal)
        return self._process.communicate(timeout=PATIENCE)[1]

    @property
    def status(self):
        return self._process.poll()
