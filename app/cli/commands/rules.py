"""`scenelog rules`."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from ....scenes.fields import specs_of
from ....scenes.rules import Installed, RuleSet, Spec, installed_rules
from ....text import Catalogue
from ...narration.lines import Line, LineMaker, detail, faint, line, strong
from ...terminal.output import show, show_json
from . import json_option

_say = LineMaker(Catalogue("rules"))


@click.command
@json_option
def rules_command(as_json: bool) -> None:
    """List the rule sets that are installed."""
    installed = installed_rules()
    if as_json:
        working = {one.name: {"source": one.source, **_data(one.rules)} for one in installed if one.rules}
        broken = [{"name": it.name, "source": it.source, "fault": it.fault} for it in installed if it.fault]
        show_json({"rules": working, "broken": broken})
    else:
        show(spans for one in installed for spans in _lines(one))


def _data(rules: RuleSet) -> dict[str, Any]:
    return {
        "version": rules.version,
        "outcomes": list(rules.outcomes),
        "kinds": {
            kind.name: {"outcomes": list(kind.outcomes), "settings": _fields(specs_of(kind.settings_type))}
            for kind in rules.kinds
        },
        "options": _fields(specs_of(rules.all_options)),
        "sheet": _fields(specs_of(rules.sheet)),
        "commands": [word for word, one in rules.vocabulary.items() if rules.takes(one)],
    }


def _fields(specs: Mapping[str, Spec]) -> dict[str, Any]:
    shown = ("shape", "required", "default", "choices")
    return {name: {key: getattr(spec, key) for key in shown} for name, spec in specs.items()}


def _lines(one: Installed) -> Iterator[Line]:
    yield line(strong(one.name), faint(f"  {one.source}"))
    if one.rules is None:
        yield detail(_say("listed-broken", "bad", fault=one.fault))
        return
    spoken = one.rules.lexicon.spoken
    kinds = tuple(spoken("word", kind) for kind in one.rules.kind_named)
    yield detail(_say("listed-kinds", kinds=kinds))
    if options := specs_of(one.rules.all_options):
        shown = (
            spoken("field", name)
            + "=" * bool(spec.choices)
            + "|".join(spoken("word", word) for word in spec.choices)
            for name, spec in options.items()
        )
        yield detail(_say("listed-options", options=tuple(shown)))
