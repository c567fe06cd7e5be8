"""A proxy in front of a test's own server, which can lose answers, hold requests back and fall silent."""

import json
import re
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import urlsplit

from web.serving import PATIENCE

_LINK_OR_SEAT = re.compile(r"^/(t|at/\w+)/[^/]+/")
_HOP_BY_HOP = {"connection", "transfer-encoding"}


class Proxy(ThreadingHTTPServer):
    """A route is written `POST api/steps`. Its fault lasts until `mend`."""

    def __init__(self, table):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.table, self.origin = table, f"http://127.0.0.1:{self.server_port}"
        self.faults, self.mended = {}, Event()
        self.asked, self.answered = [], []
        """Each route with its request's body, and with its status at the server."""

    def forwarded(self, headers):
        """The headers that the server gets for a request that came with these."""
        return dict(headers)

    def connect(self):
        return HTTPConnection(urlsplit(self.table.origin).netloc, timeout=PATIENCE)

    def link(self, player=None):
        return self.origin + self.table.links.path(player)

    def drop_answers(self, route):
        """The server gets the request, and the browser gets nothing back."""
        self.faults[route] = "drop"

    def refuse(self, route):
        """The server gets nothing, and the browser gets the proxy's own error page."""
        self.faults[route] = "refuse"

    def hang(self, route):
        """The server gets the request only when the proxy is mended, however late that is."""
        self.faults[route] = "hang"

    def silence_streams(self):
        """They stay open, and carry nothing ever again."""
        self.faults["GET api/events"] = "silence"

    def mend(self):
        self.faults = {}
        held, self.mended = self.mended, Event()
        held.set()

    def bodies(self, route):
        return [json.loads(body) for asked, body in self.asked if asked == route]

    def statuses(self, route):
        return [status for answered, status in self.answered if answered == route]


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        proxy, route = self.server, f"{self.command} {_LINK_OR_SEAT.sub('', urlsplit(self.path).path)}"
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        mended, fault = proxy.mended, proxy.faults.get(route)
        proxy.asked.append((route, body))
        if fault == "refuse":
            return self.send_error(502)
        if fault == "hang":
            mended.wait(PATIENCE)
        server = proxy.connect()
        with closing(server), suppress(OSError, HTTPException):
            server.request(self.command, self.path, body, proxy.forwarded(self.headers))
            answer = server.getresponse()
            proxy.answered.append((route, answer.status))
            if fault != "drop":
                self.pass_on(answer, route)
        return None

    def pass_on(self, answer, route):
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name not in _HOP_BY_HOP:
                self.send_header(name, value)
        self.end_headers()
        silent = False
        while data := answer.read1():
            if not (silent := silent or self.server.faults.get(route) == "silence"):
                self.wfile.write(data)

    do_GET = do_POST = relay

    def log_message(self, *_):
        pass


@contextmanager
def running(proxy):
    with proxy:
        Thread(target=proxy.serve_forever, args=(0.02,)).start()
        try:
            yield proxy
        finally:
            proxy.mend()
            proxy.shutdown()


def in_front_of(table):
    return running(Proxy(table))
