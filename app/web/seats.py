"""Who a request comes from, and how a browser trades its link for a cookie.

A program sends its link, `/t/TOKEN/`, with every request. A browser that opens one is given the token as a
cookie and sent on to `/at/TABLE/SEAT/`, which is safe to copy. The address says whom a tab acts for, and the
cookie only proves it, so one browser can hold several seats and no tab ever changes hands.
"""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .errors import WebError
from .headers import came_by_https
from .links import Links

_PREFIX = re.compile(r"^/(t/[^/]*|at/[^/]*(/[^/]*)?)/?")
_COOKIE_PREFIX = "seat-"
_COOKIE_SECONDS = 400 * 24 * 60 * 60
"""The longest that browsers allow."""


class SeatAddress(NamedTuple):
    """A way for a browser to open the page that it asked for. With no player, it is the game master's."""

    player: str | None
    address: str


class SeatOffer(NamedTuple):
    """The seats that a browser holds, for a page that it cannot open as it stands."""

    seats: list[SeatAddress]
    obvious: bool
    """True if the only seat may be taken without asking."""


def is_navigation(request: Request) -> bool:
    """True if a browser is opening a page, and so will show its address.

    Browsers send the first header only to https and localhost, and Safari the second only to http.
    """
    headers = request.headers
    opening = headers.get("sec-fetch-mode") == "navigate" or "upgrade-insecure-requests" in headers
    return opening and request.method == "GET"


def _page_of(request: Request) -> str:
    """What a request asks for under its link, seat or table: the rest of the path, and the query."""
    page, query = _PREFIX.sub("", request.scope["path"]), request.scope["query_string"].decode("latin-1")
    return quote(page) + (f"?{query}" if query else "")


class Seats:
    def __init__(self, links: Links, origin: str | None) -> None:
        self._links, self._origin = links, origin

    def holder(self, request: Request) -> str | None:
        """The player whose link or cookie came with a request, or None for the game master."""
        named = request.path_params
        if "token" in named:
            return self._links.holder(named["token"])
        player = self._links.holder(request.cookies.get(_COOKIE_PREFIX + named["seat"], ""))
        if (named["table"], named["seat"]) != (self._links.table_id, self._links.seat_id(player)):
            raise WebError("no-access")
        return player

    def trade(self, request: Request) -> Response:
        """Send a browser that has opened a link to the same page at its seat, with the cookie for it."""
        player = self.holder(request)
        response = RedirectResponse(self._address(player, request), 303)
        response.set_cookie(
            _COOKIE_PREFIX + self._links.seat_id(player),
            request.path_params["token"],
            max_age=_COOKIE_SECONDS,
            path=self._table_path,  # Cookies ignore ports. This keeps it from the host's other servers.
            secure=self._is_https(request),
            httponly=True,
            samesite="lax",  # A strict one is not sent when the link is opened from a chat or a QR code.
        )
        return response

    def offer(self, request: Request) -> SeatOffer:
        """The browser's own ways into a page whose address names someone else's seat, or none."""
        players: dict[str | None, None] = {}
        for name, token in request.cookies.items():
            with suppress(WebError):
                if name == _COOKIE_PREFIX + self._links.seat_id(player := self._links.holder(token)):
                    players[player] = None
        named = request.path_params.get("seat")
        withdrawn = named is not None and _COOKIE_PREFIX + named in request.cookies
        # Whoever opens a player's address may mean to show it to others, so it never opens every secret.
        surprising = withdrawn or (named is not None and None in players)
        seats = [SeatAddress(player, self._address(player, request)) for player in players]
        return SeatOffer(seats, len(seats) == 1 and not surprising)

    @property
    def _table_path(self) -> str:
        return f"/at/{self._links.table_id}/"

    def _address(self, player: str | None, request: Request) -> str:
        return f"{self._table_path}{self._links.seat_id(player)}/{_page_of(request)}"

    def _is_https(self, request: Request) -> bool:
        """True unless the browser may have come by plain HTTP, over which it would refuse a secure cookie.

        A proxy may pass on neither its scheme nor its host. But `Sec-Fetch-Mode` is sent only to https and
        localhost, so with an https origin it rules out a phone that has gone round the proxy.
        """
        headers, origin = request.headers, self._origin or ""
        named = origin == f"https://{headers.get('x-forwarded-host') or headers.get('host')}"
        return (
            came_by_https(request) or named or (origin.startswith("https:") and "sec-fetch-mode" in headers)
        )


def trading_links(app: ASGIApp, seats: Seats) -> ASGIApp:
    """Middleware for all that lies under a link, so that not even an error page shows it in a browser."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        await (seats.trade(request) if is_navigation(request) else app)(scope, receive, send)

    return wrapped
