"""The web application: its routes behind their one gate, and its error answers."""

import asyncio
import socket
from collections.abc import Mapping
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route

from ...events import SceneLogError
from ...scenes.session import Viewer
from ...text import LANGUAGES
from .address import Address
from .errors import Refusal, WebError, error_data, log_fault, status_of
from .headers import with_headers
from .limits import WORK, Allowance
from .links import Links
from .live.hub import Hub
from .openapi import document
from .rendering import STATIC, TypedFiles, render
from .routes import (
    bestiary,
    chances,
    downloads,
    drafts,
    games,
    house_rules,
    links,
    looking_back,
    pages,
    play,
    questions,
    scenes,
    tuning,
    whatifs,
)
from .routes.call import Call, json_response
from .routes.endpoint import Endpoint
from .seats import SeatOffer, Seats, is_navigation, trading_links

_PATH = attrgetter("path")


async def openapi(_: Call) -> dict[str, Any]:
    """The OpenAPI document of these routes."""
    return await asyncio.to_thread(_document)


ENDPOINTS = (
    *(
        one
        for module in (
            pages,
            downloads,
            scenes,
            games,
            house_rules,
            bestiary,
            links,
            play,
            questions,
            chances,
            drafts,
            tuning,
            whatifs,
            looking_back,
        )
        for one in module.ENDPOINTS
    ),
    Endpoint("GET", "api/openapi.json", WORK, openapi),
)


@cache
def _document() -> dict[str, Any]:
    return document(ENDPOINTS)


def create_app(
    hub: Hub, secret_links: Links, address: Address, allowance: Allowance | None = None
) -> Starlette:
    budget, seats = allowance or Allowance(), Seats(secret_links, address.origin)

    def gated(path: str, endpoints: Mapping[str, Endpoint]) -> Route:
        async def answer(request: Request) -> Response:
            player = seats.holder(request)
            if (endpoint := endpoints.get(request.method)) is None:
                raise WebError("wrong-method", method=request.method)
            viewer = Viewer(player, request.query_params.get("scene"))
            call = Call(request, viewer, hub, secret_links, address)
            # A browser adds its cookie to what other pages ask for, even those on another port of this host.
            if request.method == "POST" or ("seat" in request.path_params and not is_navigation(request)):
                call.check_site()
            budget.spend(player, endpoint.cost)
            if (chosen := request.query_params.get("lang", "en")) not in LANGUAGES:
                raise WebError("unknown-language", name=chosen[:40], choices=LANGUAGES)
            try:
                return await endpoint.respond(call)
            except SceneLogError as error:
                return _refusal(request, error, player, seated=True)
            except Exception as fault:
                log_fault(fault)
                return _refusal(request, WebError("server-fault"), player)

        return Route(f"/{path}", answer, methods=["GET", "POST"])

    by_path = groupby(sorted(ENDPOINTS, key=_PATH), _PATH)
    routes = [gated(path, {one.method: one for one in group}) for path, group in by_path]
    reject = partial(_reject, seats)
    return Starlette(
        routes=[
            Mount("/t/{token}", routes=routes, middleware=[Middleware(trading_links, seats)]),
            Mount("/at/{table}/{seat}", routes=routes),
            Mount("/static", TypedFiles(directory=STATIC)),
        ],
        middleware=[Middleware(with_headers)],
        exception_handlers={WebError: reject, HTTPException: reject},
        lifespan=lambda _: hub.running(),
    )


async def _reject(seats: Seats, request: Request, cause: Exception) -> Response:
    """Answer a request that reached no route. If it lacks a seat, offer those that its browser holds."""
    if isinstance(cause, WebError):
        error = cause
    elif isinstance(cause, HTTPException) and cause.status_code == 405:
        error = WebError("wrong-method", method=request.method)
    else:
        mounted = request.scope["path"].startswith(("/t/", "/static/")) or "seat" in request.path_params
        error = WebError("no-route" if mounted else "no-access")
    unseated = error.code == "no-access" and request.scope["path"].startswith("/at/")
    return _refusal(request, error, None, seats.offer(request) if unseated else None)


def _refusal(
    request: Request,
    error: SceneLogError,
    player: str | None,
    offer: SeatOffer | None = None,
    *,
    seated: bool = False,
) -> Response:
    status, data = status_of(error), error_data(error, player)
    if "/api/" in request.scope["path"]:
        response = json_response(Refusal(data), status)
    else:
        # A player reads the same of a scene that they missed, a prepared one and one that is not there.
        may_ask = player is not None and data.code == "scene-not-found"
        page = render("error.html", message=data.message, offer=offer, seated=seated, may_ask=may_ask)
        response = HTMLResponse(page, status)
    if status == 429:
        response.headers["retry-after"] = "1"
    return response


class Server(uvicorn.Server):
    def __init__(self, app: Starlette, hub: Hub) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                access_log=False,  # A link's address is a secret.
                log_level="error",
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=3,
            )
        )
        self._hub = hub

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._hub.streams.close_all()
        await super().shutdown(sockets)
