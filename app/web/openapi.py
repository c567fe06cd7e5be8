"""The OpenAPI document. All of it is read from the routes' signatures and the installed rule sets."""

from collections.abc import Sequence
from importlib.metadata import version
from inspect import getdoc

import msgspec

from ...text.messages import LANGUAGES
from .errors import Refusal
from .routes.endpoint import Endpoint, UrlParameter
from .schemas import Schema, command_schemas, model_schema, reference

_COMMON_PARAMETERS = {
    "scene": {"description": "A scene other than the one on the table.", "schema": {"type": "string"}},
    "lang": {"description": "It overrides `Accept-Language`.", "schema": {"enum": list(LANGUAGES)}},
}


def document(endpoints: Sequence[Endpoint]) -> Schema:
    """The OpenAPI document for some routes. It names no link, so it can be passed on."""
    types = [Refusal, *(one.gives for one in endpoints if one.gives is not None)]
    (refusal, *schemas), answers = msgspec.json.schema_components(
        types, ref_template=reference("{name}")["$ref"]
    )
    given = dict(zip(types[1:], schemas, strict=True))
    paths: dict[str, Schema] = {}
    for one in endpoints:
        paths.setdefault(f"/{one.path}", {})[one.method.lower()] = _operation(one, given.get(one.gives))
    token = {"default": "", "description": "From a secret link. A program needs no other credential."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "scenelog", "version": version("scenelog")},
        "servers": [{"url": "/t/{token}", "variables": {"token": token}}],
        "paths": paths,
        "components": {
            "schemas": answers | command_schemas(),
            "parameters": {
                name: {"name": name, "in": "query", **rest} for name, rest in _COMMON_PARAMETERS.items()
            },
            "responses": {"Refusal": {"description": "Nothing was stored.", "content": _json(refusal)}},
        },
    }


def _operation(endpoint: Endpoint, gives: Schema | None) -> Schema:
    content = {endpoint.media_type: {"schema": {"type": "string"}}} if gives is None else _json(gives)
    body = endpoint.takes and {"required": True, "content": _json(model_schema(endpoint.takes))}
    return {
        "operationId": f"{endpoint.answer.__module__.rpartition('.')[2]}_{endpoint.answer.__name__}",
        "description": (getdoc(endpoint.answer) or "") + " Game master only." * endpoint.game_master_only,
        "parameters": [
            *(_parameter(endpoint, name, asked) for name, asked in endpoint.asks.items()),
            *({"$ref": f"#/components/parameters/{name}"} for name in _COMMON_PARAMETERS),
        ],
        **({"requestBody": body} if body else {}),
        "responses": {
            str(endpoint.status): {"description": "Done.", "content": content},
            "default": {"$ref": "#/components/responses/Refusal"},
        },
    }


def _parameter(endpoint: Endpoint, name: str, asked: UrlParameter) -> Schema:
    return {
        "name": name,
        "in": "path" if f"{{{name}}}" in endpoint.path else "query",
        "required": asked.required,
        "schema": {"type": "integer", "minimum": 0} if asked.is_number else {"type": "string"},
    }


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}
