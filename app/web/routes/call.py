"""A request that has shown its link or cookie. Every route runs from one, so none can skip the checks."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from ....scenes import Malformed
from ....scenes.commands import Command
from ....scenes.fields import Spec, Written
from ....scenes.moves import Forbidden
from ....scenes.session import Viewer
from ..address import Address, is_local, read_origin
from ..errors import WebError
from ..headers import came_by_https
from ..limits import MAX_BODY, MAX_UPLOAD
from ..links import Links
from ..live.hub import Hub

W = TypeVar("W", bound=Written)
AnyCommand = Annotated[Any, Spec("group", model=Command)]
"""A field of a body. It is read later, by the scene's rule set."""


class Upload(Written):
    """A body that may be far larger than others, as it holds files. Only a game master's route takes one."""


@dataclass(frozen=True)
class Call:
    request: Request
    viewer: Viewer
    hub: Hub
    links: Links
    address: Address

    @property
    def base(self) -> str:
        """What a link for someone else starts with: the address that this request came by, if it serves."""
        with suppress(WebError):
            used = read_origin(f"{'https' if came_by_https(self.request) else 'http'}://{self._hosts[-1]}")
            bare = not re.search(r"[.\[]", used)  # Only this computer may know its own bare name.
            if (
                self.address.origin is None
                and not is_local(used)
                and not (bare and self.address.is_everywhere)
            ):
                return used
        return self.address.base

    @property
    def _hosts(self) -> list[str]:
        """The host that the request was sent to, and then the one that a proxy says was asked for."""
        headers = self.request.headers
        forwarded = headers.get("x-forwarded-host", "").partition(",")[0].strip()
        return [headers.get("host", ""), *filter(None, [forwarded])]

    def text(self, name: str) -> str | None:
        """A value from the path or the query."""
        return self.request.path_params.get(name) or self.request.query_params.get(name)

    def number(self, name: str) -> int | None:
        text = self.text(name)
        if text is not None and not re.fullmatch(r"[0-9]{1,12}", text):
            raise Malformed("needs-number", field=name, value=repr(text[:40]))
        return None if text is None else int(text)

    def check_game_master(self, what: str) -> None:
        if self.viewer.player is not None:
            raise Forbidden("game-master-only", what=what)

    async def body(self, model: type[W]) -> W:
        headers, limit = self.request.headers, MAX_UPLOAD if issubclass(model, Upload) else MAX_BODY
        # No page can send this type to another site without asking first, and the answer is never yes.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise WebError("json-only")
        if int(headers.get("content-length", 0)) > limit:
            raise WebError("too-large", limit=limit)
        data = bytearray()
        try:
            async for chunk in self.request.stream():
                data += chunk
                if len(data) > limit:
                    raise WebError("too-large", limit=limit)
            table = msgspec.json.decode(data, type=dict[str, Any])
        except (ValueError, RecursionError, ClientDisconnect):
            raise WebError("bad-json") from None
        return model.read(table, WebError.words("the-body"))

    def check_site(self) -> None:
        """Refuse a request that another origin's page made.

        Browsers send the first header only to https and localhost. No page can set a proxy's header.
        """
        headers = self.request.headers
        if (site := headers.get("sec-fetch-site")) is not None:
            if site != "same-origin":
                raise WebError("cross-site")
        elif (origin := headers.get("origin")) not in (None, self.address.origin) and (
            origin.partition("://")[2] not in filter(None, self._hosts)
        ):
            raise WebError("cross-site")


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
