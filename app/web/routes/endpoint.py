"""A route is a typed function. How it is called and what OpenAPI says of it follow from its signature."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, NamedTuple, get_args

from starlette.responses import Response

from ....scenes import Malformed, Recording
from ....scenes.fields import Written
from ....scenes.session import Viewer
from ..live.reader import RequestView
from .call import Call, json_response


class UrlParameter(NamedTuple):
    """A value from the path or the query."""

    argument: str
    is_number: bool
    required: bool


@dataclass(frozen=True)
class Endpoint:
    """One route. The first parameter of `answer` says what it works on, and so which thread runs it.

    - `Call`: nothing in particular. It is a coroutine, and runs on the event loop.
    - `RequestView`: the scenes in memory, on the reader's thread.
    - `Recording`: the viewer's view of their scene, on a thread for slow work.
    - `list[Recording]`: likewise, but with no scene named, every scene that they may open.

    It may then take the `Viewer` and a body, and by keyword what the address holds. What it returns is sent
    as JSON, unless it is a `Response`.
    """

    method: str
    path: str
    """The address under the link."""
    cost: int
    answer: Callable[..., Any]
    game_master_only: bool = False
    status: int = 200
    media_type: str = "text/html"
    """The media type of an answer that is not JSON."""

    @cached_property
    def takes(self) -> type[Written] | None:
        return next((kind for kind in self._positional[1:] if kind is not Viewer), None)

    @cached_property
    def asks(self) -> dict[str, UrlParameter]:
        return {
            one.name.removesuffix("_"): UrlParameter(
                one.name, int in (one.annotation, *get_args(one.annotation)), one.default is one.empty
            )
            for one in signature(self.answer).parameters.values()
            if one.kind == one.KEYWORD_ONLY
        }

    @cached_property
    def gives(self) -> Any:
        """The type of the route's JSON, or None if it answers with something else."""
        returned = signature(self.answer).return_annotation
        return None if returned is Response else returned

    @cached_property
    def _positional(self) -> list[Any]:
        parameters = signature(self.answer).parameters.values()
        return [one.annotation for one in parameters if one.kind != one.KEYWORD_ONLY]

    async def respond(self, call: Call) -> Response:
        if self.game_master_only:
            call.check_game_master(self.path.removeprefix("api/"))
        given: dict[str, object] = {}
        for name, asked in self.asks.items():
            if (value := call.number(name) if asked.is_number else call.text(name)) is not None:
                given[asked.argument] = value
            elif asked.required:
                raise Malformed("missing-key", where=self.path, field=name)
        subject, *kinds = self._positional
        rest = [call.viewer if kind is Viewer else await call.body(kind) for kind in kinds]

        def work(on: object) -> Any:
            return self.answer(on, *rest, **given)

        if subject in (Call, RequestView):
            answer = await (work(call) if subject is Call else call.hub.read(work))
        else:
            answer = await (call.hub.study if subject is Recording else call.hub.look_back)(call.viewer, work)
        return answer if self.gives is None else json_response(answer, self.status)
