"""A stored command as a line in the reader's language, which reads back as the same command."""

from collections.abc import Mapping
from typing import Any, cast

from ...text.card_names import card_code, with_sign
from ...text.messages import language
from ..fields.pairs import ANY, format_line, in_reading_order
from ..fields.specs import Spec
from ..rules import RuleSet
from ..rules.engine.translating import Fields, all_fields, any_field, lexicon_of
from .main_fields import each, typed_commands


def told_line(command: Mapping[str, Any], rules: RuleSet | None = None) -> str:
    """Write a stored command as a line in the reader's language, which reads back as the same command."""
    model = typed_commands(rules).get(command["do"])
    if language() == "en" or model is None:
        return format_line(command)
    table = _localised_table(in_reading_order(command), all_fields(model, rules), rules)
    return format_line({"do": lexicon_of(rules).spoken("do", command["do"]), **table}, ordered=True)


def _localised_table(table: Mapping[str, Any], fields: Fields, rules: RuleSet | None) -> dict[str, Any]:
    spoken = lexicon_of(rules).spoken
    return {
        spoken("field", key): _localised(value, fields.get(key, ANY), rules) for key, value in table.items()
    }


def _localised(value: Any, spec: Spec, rules: RuleSet | None) -> Any:
    spoken = lexicon_of(rules).spoken
    if isinstance(value, list):
        return [_localised(one, each(spec), rules) for one in cast("list[object]", value)]
    if isinstance(value, Mapping):
        table = cast("Mapping[str, Any]", value)
        if spec.model is not None or spec.refers == "field":
            fields = any_field(rules) if spec.model is None else all_fields(spec.model, rules)
            return _localised_table(table, fields, rules)
        return {
            spoken("word", key) if spec.refers == "outcome" else key: _localised(
                one, spec.inner or ANY, rules
            )
            for key, one in table.items()
        }
    if isinstance(value, bool):
        return spoken("word", str(value).lower())
    if spec.refers in ("card", "drawn") and (code := card_code(value)):
        return with_sign(code)
    if spec.refers == "field":
        field, dot, rest = value.partition(".")
        return spoken("field", field) + dot + rest
    keyword = spec.shape == "word" or (spec.shape == "name" and spec.refers in ("kind", "outcome"))
    return spoken("word", value) if keyword else value
