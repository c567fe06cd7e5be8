"""A route is a typed function. How it is called and what OpenAPI says of it follow from its signature."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, signature
from typing import Any, NamedTuple, get_args

from starlette.responses import Response

from ....scenes import Malformed
from ....scenes.fields.types import Written
from .call import Call, json_response


class UrlParameter(NamedTuple):
    """A value from the path or the query."""

    argument: str
    is_number: bool
    required: bool


@dataclass(frozen=True)
class Endpoint:
    """One route. `answer` takes the `Call`, then any body, then by keyword what the address may hold.

    What `answer` returns is sent as JSON, unless it is a `Response`.
    """

    method: str
    path: str
    """The address under the link."""
    cost: int
    answer: Callable[..., Awaitable[Any]]
    game_master_only: bool = False
    status: int = 200
    media_type: str = "text/html"
    """The media type of an answer that is not JSON."""

    @cached_property
    def takes(self) -> type[Written] | None:
        positional = [one for one in self._parameters[1:] if one.kind != one.KEYWORD_ONLY]
        return positional[0].annotation if positional else None

    @cached_property
    def asks(self) -> dict[str, UrlParameter]:
        return {
            one.name.removesuffix("_"): UrlParameter(
                one.name, int in (one.annotation, *get_args(one.annotation)), one.default is one.empty
            )
            for one in self._parameters
            if one.kind == one.KEYWORD_ONLY
        }

    @cached_property
    def gives(self) -> Any:
        """The type of the route's JSON, or None if it answers with something else."""
        returned = signature(self.answer).return_annotation
        return None if returned is Response else returned

    @property
    def _parameters(self) -> list[Parameter]:
        return list(signature(self.answer).parameters.values())

    async def respond(self, call: Call) -> Response:
        if self.game_master_only:
            call.check_game_master(self.path.removeprefix("api/"))
        given: dict[str, object] = {}
        for name, asked in self.asks.items():
            if (value := call.number(name) if asked.is_number else call.text(name)) is not None:
                given[asked.argument] = value
            elif asked.required:
                raise Malformed("missing-key", where=self.path, field=name)
        body = () if self.takes is None else (await call.body(self.takes),)
        answer = await self.answer(call, *body, **given)
        return answer if self.gives is None else json_response(answer, self.status)
