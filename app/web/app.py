"""The web application: its routes behind their one gate, and its error answers."""

import asyncio
from collections.abc import Mapping
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route

from ...events.errors import SceneLogError
from ...events.words import LANGUAGES
from .address import Address
from .errors import Refusal, WebError, error_data, log_fault, status_of
from .headers import with_headers
from .limits import WORK, Allowance
from .links import Links
from .live.access import Viewer
from .live.hub import Hub
from .openapi import document
from .rendering import STATIC, render
from .routes import chances, downloads, links, looking_back, pages, play, questions, scenes, whatifs
from .routes.call import Call, json_response
from .routes.endpoint import Endpoint
from .static_files import TypedFiles

_PATH = attrgetter("path")


async def openapi(_: Call) -> dict[str, Any]:
    """This document."""
    return await asyncio.to_thread(_document)


ENDPOINTS = (
    *(
        one
        for module in (pages, downloads, scenes, links, play, questions, chances, whatifs, looking_back)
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
    budget = allowance or Allowance()

    def gated(path: str, endpoints: Mapping[str, Endpoint]) -> Route:
        async def answer(request: Request) -> Response:
            player = secret_links.holder(request.path_params["token"])
            if (endpoint := endpoints.get(request.method)) is None:
                raise WebError("wrong-method", method=request.method)
            budget.spend(player, endpoint.cost)
            if (chosen := request.query_params.get("lang", "en")) not in LANGUAGES:
                raise WebError("unknown-language", name=chosen[:40], choices=LANGUAGES)
            viewer = Viewer(player, request.query_params.get("scene"))
            try:
                return await endpoint.respond(Call(request, viewer, hub, secret_links, address))
            except SceneLogError as error:
                return _refusal(request, error, player)
            except Exception as fault:
                log_fault(fault)
                return _refusal(request, WebError("server-fault"), player)

        return Route(f"/t/{{token}}/{path}", answer, methods=["GET", "POST"])

    by_path = groupby(sorted(ENDPOINTS, key=_PATH), _PATH)
    return Starlette(
        routes=[
            *(gated(path, {one.method: one for one in group}) for path, group in by_path),
            Mount("/static", TypedFiles(directory=STATIC)),
        ],
        middleware=[Middleware(with_headers)],
        exception_handlers={WebError: _turn_away, HTTPException: _turn_away},
        lifespan=lambda _: hub.running(),
    )


async def _turn_away(request: Request, cause: Exception) -> Response:
    """A request that reached no route."""
    if isinstance(cause, WebError):
        error = cause
    elif isinstance(cause, HTTPException) and cause.status_code == 405:
        error = WebError("wrong-method", method=request.method)
    else:
        error = WebError("no-route" if request.scope["path"].startswith(("/t/", "/static/")) else "no-access")
    return _refusal(request, error, None)


def _refusal(request: Request, error: SceneLogError, player: str | None) -> Response:
    status, data = status_of(error), error_data(error, player)
    if "/api/" in request.scope["path"]:
        response = json_response(Refusal(data), status)
    else:
        response = HTMLResponse(render("error.html", message=data.message), status)
    if status == 429:
        response.headers["retry-after"] = "1"
    return response
