"""What every request's headers say about its reader, and what every answer's tell the browser."""

import re
from urllib.parse import unquote

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...text import LANGUAGES, in_page, speaking
from .labels import FormLabels
from .rendering import IMPORT_MAP, hash_source

_POLICY = (
    f"default-src 'none'; script-src 'self' {hash_source(IMPORT_MAP)}; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"referrer-policy", b"same-origin"),  # An address may hold a link, or a scene's name.
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_A_YEAR = 365 * 24 * 60 * 60
_ORIGIN = re.compile(rb"^https?://[^/]*(?=/[^/])")
_WISH = re.compile(r"\s*([a-z]+)[-a-z0-9]*\s*(?:;\s*q=([01](?:\.[0-9]*)?)\s*)?")


def with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        request = HTTPConnection(scope)
        chosen = request.query_params.get("lang")
        language = _language(chosen, request.cookies.get("lang"), request.headers.get("accept-language", ""))
        caching = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"
        added = [*_HEADERS, (b"cache-control", caching), (b"content-language", language.encode())]
        if chosen == language and "/api/" not in scope["path"]:  # A page's own requests then need not say.
            added.append(
                (b"set-cookie", f"lang={language}; Max-Age={_A_YEAR}; Path=/; SameSite=Lax".encode())
            )

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*map(_with_relative_location, message["headers"]), *added]
            await send(message)

        with speaking(language), in_page(_labels(request)):
            return await app(scope, receive, stamped)

    return wrapped


def _labels(request: HTTPConnection) -> FormLabels | None:
    """The labels for a page, and for what one of its forms asks. Programs and typed lines get none."""
    form = request.headers.get("scenelog-form")
    path: str = request.scope["path"]
    # A browser can add no header to a stream.
    is_for_a_page = "/api/" not in path or (path.startswith("/at/") and path.endswith("/api/events"))
    return FormLabels(unquote(form or "")) if form is not None or is_for_a_page else None


def came_by_https(request: HTTPConnection) -> bool:
    """True if the browser used HTTPS, as far as a proxy says so. The proxy may be on another machine."""
    forwarded = request.headers.get("x-forwarded-proto", "").partition(",")[0].strip().lower()
    return "https" in (request.scope["scheme"], forwarded)


def _with_relative_location(header: tuple[bytes, bytes]) -> tuple[bytes, bytes]:
    """Starlette adds a missing slash by a redirect to the address that it sees, which is not a proxy's."""
    name, value = header
    return (name, _ORIGIN.sub(b"", value)) if name == b"location" else header


def _language(chosen: str | None, remembered: str | None, accepted: str) -> str:
    """The viewer's own choice, or else the best of ours that their browser asks for."""
    for choice in (chosen, remembered):
        if choice in LANGUAGES:
            return choice
    wishes = filter(None, map(_WISH.fullmatch, accepted.lower().split(",")))
    ours = [(wish[1], weight) for wish in wishes if wish[1] in LANGUAGES and (weight := float(wish[2] or 1))]
    return max(ours, key=lambda wish: wish[1], default=("en", 0))[0]
