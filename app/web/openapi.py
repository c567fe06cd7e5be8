"""The OpenAPI document. All of it is read from the routes' signatures and the rule sets' field specs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from inspect import getdoc
from typing import Any

import msgspec
from pydantic import BaseModel

from ...scenes.commands import Ability, Change, Command, Condition, Consequence, Open, Terms
from ...scenes.fields import Spec, specs_of
from ...scenes.games import DROPPABLE, OF_NAMES, GameFields
from ...scenes.rules import RuleSet, installed_rules
from ...text import LANGUAGES
from .errors import Refusal
from .routes.endpoint import Endpoint, UrlParameter

Schema = dict[str, Any]

_TYPES: Mapping[str, str | list[str]] = {
    **dict.fromkeys(("name", "text", "word"), "string"),
    "formula": ["integer", "string"],
    "difficulty": ["integer", "string"],
    "rating": ["integer", "string"],
    "number": "integer",
    "flag": "boolean",
}
_SHARED: Mapping[type[BaseModel], str] = {Ability: "WrittenAbility", Consequence: "WrittenConsequence"}
"""The models that have schemas of their own. A consequence can hold more consequences."""
_NUMBER_OR_DICE: Mapping[type[Command], str] = {Change: "by", Condition: "modifier"}
"""The fields that a typed line reads as numbers, and that take a formula too."""
_COMMON_PARAMETERS = {
    "scene": {"description": "A scene other than the one on the table.", "schema": {"type": "string"}},
    "lang": {"description": "It overrides `Accept-Language`.", "schema": {"enum": list(LANGUAGES)}},
}


def document(endpoints: Sequence[Endpoint]) -> Schema:
    """The OpenAPI document for some routes. It names no link, so it can be passed on."""
    types = [Refusal, *(one.gives for one in endpoints if one.gives is not None)]
    (refusal, *schemas), answers = msgspec.json.schema_components(
        types, ref_template=_reference("{name}")["$ref"]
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
            "schemas": answers
            | _command_schemas()
            | {"Game": _game_schema()}
            | {name: _model_schema(one) for one, name in _SHARED.items()},
            "parameters": {
                name: {"name": name, "in": "query", **rest} for name, rest in _COMMON_PARAMETERS.items()
            },
            "responses": {"Refusal": {"description": "Nothing was stored.", "content": _json(refusal)}},
        },
    }


def _operation(endpoint: Endpoint, gives: Schema | None) -> Schema:
    content = {endpoint.media_type: {"schema": {"type": "string"}}} if gives is None else _json(gives)
    body = endpoint.takes and {"required": True, "content": _json(_model_schema(endpoint.takes))}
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


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _model_schema(model: type[BaseModel]) -> Schema:
    """The schema of a model. An extensible one, such as a sheet, allows the fields that a rule set adds."""
    if model is Command:
        return _reference("Command")
    return _object(specs_of(model)) | {"additionalProperties": model.model_config.get("extra") == "allow"}


def _game_schema() -> Schema:
    """The schema of a game file's table, whose keys take more forms than their specs say."""
    schema = _model_schema(GameFields)
    keys: Schema = schema["properties"]
    keys["dice"] = {"anyOf": [{"type": "string"}, keys["dice"]]}
    keys["words"] = {"type": "object", "propertyNames": {"enum": list(LANGUAGES)}}
    keys["based_on"]["description"] = "A built-in game. No file on the host is read."
    for key in OF_NAMES:  # With false, a game does without something of the one that it is based on.
        keys[key]["additionalProperties"] = {"anyOf": [keys[key]["additionalProperties"], {"const": False}]}
    return schema | {
        "properties": keys | {key: {"anyOf": [keys[key], {"const": False}]} for key in DROPPABLE}
    }


def _command_schemas() -> dict[str, Schema]:
    """Schemas for any command as `Command`, for a rule set's as `d20.command`, and for one as `d20.test`.

    A game from a file has no commands of its own, so `Command` covers its commands too.
    """
    schemas: dict[str, Schema] = {}
    installed = [one.rules for one in installed_rules() if one.rules is not None]
    for rules in installed:
        own = {f"{rules.name}.{name}": schema for name, schema in _commands(rules)}
        schemas |= own | {f"{rules.name}.command": {"oneOf": list(map(_reference, own))}}
    return schemas | {"Command": {"anyOf": [_reference(f"{rules.name}.command") for rules in installed]}}


def _commands(rules: RuleSet) -> Iterator[tuple[str, Schema]]:
    for do, command in rules.vocabulary.items():
        if command is Open:
            for kind in rules.kinds:
                fields = {**specs_of(Terms), **specs_of(kind.settings_type)}
                schema = _command(command, fields, kind=kind.name)
                nd = schema["properties"]["nd"]  # There may be one for each success (K4).
                schema["properties"]["nd"] = {"anyOf": [nd, {"type": "array", "items": nd}]}
                yield f"open.{kind.name}", schema
        elif rules.takes(command):
            # A form may insist on a field that the rules can do without.
            optional = {name for name, spec in specs_of(command).items() if not spec.required}
            offered = rules.fields_of(command).items()
            fields = {
                name: replace(one, required=False) if name in optional else one for name, one in offered
            }
            if (name := _NUMBER_OR_DICE.get(command)) is not None:
                fields[name] = replace(fields[name], shape="formula")
            yield do, _command(command, fields)


def _command(command: type[Command], fields: Mapping[str, Spec], **fixed: str) -> Schema:
    named = {
        name: Spec("word", choices=(word,), required=True)
        for name, word in {"do": command.do, **fixed}.items()
    }
    about = (command.__doc__ or "").partition("\n")[0]
    return _object({**named, **fields, **named}) | {"description": about, "additionalProperties": False}


def _object(fields: Mapping[str, Spec]) -> Schema:
    return {
        "type": "object",
        "properties": {name: _field(spec) for name, spec in fields.items()},
        "required": [name for name, spec in fields.items() if spec.required],
    }


def _field(spec: Spec) -> Schema:
    if spec.model is not None:
        return _reference(_SHARED[spec.model]) if spec.model in _SHARED else _model_schema(spec.model)
    if spec.inner is not None:
        shape, entries = ("array", "items") if spec.shape == "list" else ("object", "additionalProperties")
        several = {"type": shape, entries: _field(spec.inner)}
        may_be_one = spec.shape == "list" and spec.inner.refers == "character"
        return {"anyOf": [several, several[entries]]} if may_be_one else several
    if spec.shape == "text" and spec.refers == "outcome":  # Stakes: one text, or one for each outcome.
        return {"type": ["string", "object"], "additionalProperties": {"type": "string"}}
    if spec.refers == "game":
        return {"anyOf": [{"type": "string", "description": "A game's name."}, _reference("Game")]}
    if spec.besides:
        return {"enum": [False, True, *spec.besides], "default": spec.default}
    if spec.shape == "name" and spec.refers == "outcome":  # A game's outcomes, beside any `choices`.
        return {"type": "string"}
    numbers = [int(word) for word in spec.choices if word.isdecimal()]
    return {
        **({"type": _TYPES[spec.shape]} if spec.shape in _TYPES and not numbers else {}),
        **({"enum": [*numbers, *spec.choices]} if spec.choices else {}),
        **({"default": spec.default} if isinstance(spec.default, int | str) else {}),
    }
