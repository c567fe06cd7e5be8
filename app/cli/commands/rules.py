"""`scenelog rules`."""

from collections.abc import Iterator, Mapping, Sequence
from os.path import exists
from pathlib import Path
from typing import Any

import click

from ....scenes import Malformed, Refused
from ....scenes.fields import specs_of
from ....scenes.games import find_game, is_game_file
from ....scenes.rules import (
    Installed,
    RuleSet,
    Spec,
    game_table,
    game_text,
    game_warnings,
    house_rules,
    installed_rules,
    rule_set_names,
    rules_of,
)
from ....text import Catalogue
from ...logs import recordings
from ...narration.game_chart import chart_notes, chart_sections
from ...narration.games import game_summary, game_title, words
from ...narration.lines import Line, LineMaker, detail, faint, line, strong
from ...terminal.output import echo, show, show_json, write_quoted_text
from ...terminal.reports import show_section
from ..saving import printing_to
from . import PATH, json_option, output_option, scene_option

_say = LineMaker(Catalogue("rules"))

_NUMBER = click.IntRange(-1000, 1000)


@click.command
@click.argument("game", type=PATH, required=False)
@click.option("--source", is_flag=True, help="Print the game as a file, to start a house rule from.")
@click.option(
    "--bonus", "bonuses", type=_NUMBER, multiple=True, metavar="N", help="Chart this bonus. Repeatable."
)
@click.option("--nd", "nds", type=_NUMBER, multiple=True, metavar="N", help="Chart this ND. Repeatable.")
@scene_option
@json_option
@output_option
def rules_command(
    game: Path | None,
    source: bool,
    bonuses: Sequence[int],
    nds: Sequence[int],
    scene: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """List the games, or check one and chart its chances.

    GAME is a game's name, its .toml file, or a log that was played under it.

    \b
    scenelog rules d20 --source -o keen.toml
    scenelog rules keen.toml
    scenelog rules game.db --source
    """
    of_a_chart = {"--bonus": bonuses, "--nd": nds}
    if game is None:
        _refuse_any("needs-a-game", {"--source": source, "--scene": scene, **of_a_chart})
    elif source:
        _refuse_any("not-with-source", {"--json": as_json, **of_a_chart})
    try:
        rules = None if game is None else _game_at(game, scene)
    except Refused as refusal:
        if as_json:
            show_json({"refused": [refusal.data()]})
        raise
    with printing_to(output):
        if rules is None:
            _show_installed(as_json=as_json)
        elif source:
            write_quoted_text(_source(rules))
        else:
            _show_game(rules, bonuses, nds, as_json=as_json)


def _refuse_any(key: str, options: Mapping[str, object]) -> None:
    for option in filter(options.get, options):
        raise Malformed(words(key, option=option))


def _game_at(place: Path, scene: str | None) -> RuleSet:
    """The game of a name or a file, or else the one that a scene of a log was played under."""
    written = str(place)
    if is_game_file(written) or written in rule_set_names() or not (place.suffix or exists(place)):  # noqa: PTH110 (no error if too long)
        if scene is not None:
            raise Malformed(words("scene-needs-log", name=written[:200]))
        return find_game(written, Path())
    with recordings(place, scene) as [recording]:
        recording.check_chain()
        started = recording.replay(0).started
    if (rules := rules_of(started)) is None:
        raise Malformed(words("no-game-here", name=started.rules))
    return rules


def _source(rules: RuleSet) -> str:
    if (text := game_text(rules)) is None:
        key = "older-in-python" if rules.built_in else "in-python"
        raise Malformed(words(key, name=rules.name, version=rules.version))
    return text


def _show_game(rules: RuleSet, bonuses: Sequence[int], nds: Sequence[int], *, as_json: bool) -> None:
    from ...terminal.game_chart import game_chart  # Only a chart needs the odds.

    if nds and not rules.takes_nd:
        raise Malformed(words("has-no-nd", name=rules.name))
    chart = game_chart(rules, bonuses, nds)
    if as_json:
        chances = [
            {"bonus": bonus, "nd": nd}
            | (
                {"refused": one.data()}
                if isinstance(one, Refused)
                else {"outcomes": {name: str(one[name]) for name in one}}
            )
            for (bonus, nd), one in chart.items()
        ]
        about: dict[str, object] = {
            "name": rules.name,
            "title": game_title(rules),
            "house_rules": house_rules(rules),
        }
        about["warnings"] = [one.data() for one in game_warnings(rules)]
        show_json(about | _data(rules) | {"game": game_table(rules), "chances": chances, "refused": []})
        return
    show(game_summary(rules))
    for heading, lines in chart_sections(chart, rules):
        show_section(heading, lines)
    if notes := list(chart_notes(chart, rules)):
        echo()
        show(notes)


def _show_installed(*, as_json: bool) -> None:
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
