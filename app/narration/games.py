"""What a game has, and a chart of its outcomes' chances."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ...scenes import Refused
from ...scenes.odds import source_of_bonus
from ...scenes.rules import RuleSet, game_table, game_warnings, house_rules, reads_of
from ...text import Catalogue
from .abilities import titled
from .chances.bars import percent
from .lines import (
    Line,
    LineMaker,
    Span,
    as_line,
    column_width,
    detail,
    faint,
    figure,
    joined,
    line,
    padded,
    signed,
    strong,
)
from .story.context import outcome

words = Catalogue("games")
_say = LineMaker(words)

GameChart = dict[tuple[int, int | None], dict[str, Fraction] | Refused]
"""For a bonus and an ND, the chance of each outcome, or the refusal of such a test."""

_BAR = 30
_SHADES = "█▓▒░"
_NO_CHANCE = "—"


def game_title(rules: RuleSet) -> str:
    return str(rules.say(f"game.{rules.name}") or rules.name)


def house_rule_notice(rules: RuleSet) -> Iterator[Line]:
    """A line for a game that has the name of a built-in one, but other rules."""
    if keys := house_rules(rules):
        yield _say("differs-from-built-in", name=rules.name, keys=keys)


def game_summary(rules: RuleSet) -> list[Line]:
    """A game's name, and under it a row for each thing that it has."""
    rows = [
        (str(words(f"has.{key}")), lines)
        for key, lines in _rows(rules, game_table(rules) or {})
        if any(lines)
    ]
    width, title = column_width(heading for heading, _ in rows), game_title(rules)
    lines = [
        line(strong(title), faint(f"  {rules.name}") if title != rules.name else ""),
        *map(detail, house_rule_notice(rules)),
    ]
    for heading, told in rows:
        lines += (
            detail(line(padded(faint("" if at else heading), width), "  ", one))
            for at, one in enumerate(told)
        )
    return lines + [detail(as_line(warning, "notice")) for warning in game_warnings(rules)]


def _rows(rules: RuleSet, table: Mapping[str, Any]) -> Iterator[tuple[str, list[Line]]]:
    """The rows of a summary. A game in Python has no `table`, and so no lines of a file to show."""
    yield "dice", [_when(line(strong(one["roll"])), one.get("when")) for one in table.get("dice", ())]
    if "dice" in table:
        better = line(", ", _say("lower-is-better")) if table.get("better") == "lower" else []
        yield "total", [line(table.get("total", "dice + bonus"), better)]
    yield "criticals", [line(f"{key} = {one}") for key, one in table.get("criticals", {}).items()]
    whens = {one["name"]: one.get("when") for one in table.get("outcomes", ())}
    yield "outcomes", [_when(_with_worth(name, rules), whens.get(name)) for name in rules.outcomes]
    yield "kinds", [joined(line(rules.lexicon.spoken("word", kind)) for kind in rules.kind_named)]
    yield "health", [line(rules.health or "")]
    for key in ("conditions", "abilities", "reactions"):
        yield key, [joined(titled(name, rules) for name in getattr(rules, key))]
    yield "boosts", [joined(titled(one.name, rules) for one in rules.boosts)]
    also = [
        key for key in ("sheet", "initiative", "sustaining", "dying", "help") if table.get(key) is not None
    ]
    yield "also", [joined(_say(f"also.{key}") for key in also)]
    yield "words", [line(", ".join(table.get("words", ())))]


def _with_worth(name: str, rules: RuleSet) -> Line:
    return line(outcome(name, rules), faint(f" ({words('worth', worth=figure(rules.outcomes[name]))})"))


def _when(what: Line, condition: str | None) -> Line:
    return what if condition is None else _say("when", what=what, condition=condition)


def chart_sections(chart: GameChart, rules: RuleSet) -> Iterator[tuple[str, list[Line]]]:
    """One table by bonus or, in a game with NDs, one by bonus and ND for each outcome, with headings."""
    bonuses, nds = list(dict.fromkeys(one for one, _ in chart)), list(dict.fromkeys(one for _, one in chart))
    shown = {key: _percentages(one, rules) for key, one in chart.items()}
    labels = [str(words("bonus")), *map(signed, bonuses)]
    if nds == [None]:
        heading = [outcome(name, rules) for name in rules.outcomes]
        table = _table(labels, [heading, *([Span(one) for one in row.values()] for row in shown.values())])
        bars = [[], *(_bar(one, rules) for one in chart.values())]
        yield str(words("chances")), [line(row, "  ", bar) for row, bar in zip(table, bars, strict=True)]
    else:
        heading = [strong(words("at-nd", nd=figure(nd))) for nd in nds]
        # Of two outcomes, the second has what the first leaves.
        for name in list(rules.outcomes)[: 1 if len(rules.outcomes) == 2 else None]:
            rows = ([Span(shown[bonus, nd][name]) for nd in nds] for bonus in bonuses)
            yield (
                str(words("chances-of", outcome=rules.called("outcome", name))),
                _table(labels, [heading, *rows]),
            )


def chart_notes(chart: GameChart, rules: RuleSet) -> Iterator[Line]:
    """What a chart assumes, why it has gaps, and the outcomes that never come up in it."""
    if rules.cards:
        yield _say("chart-of-cards", "faint")
    elif not rules.sample_rating.isdecimal():
        yield _say("chart-of-a-die", "faint", die=rules.sample_rating.partition("+")[0])
    if "skill" in reads_of(rules):
        yield _say(
            "chart-of-a-skill" if source_of_bonus(rules) == "skill" else "chart-of-an-attribute", "faint"
        )
    gaps = {str(one): one for one in chart.values() if isinstance(one, Refused)}
    yield from (_say("chart-gap", sign=_NO_CHANCE, refusal=one) for one in list(gaps.values())[:3])
    known = [one for one in chart.values() if not isinstance(one, Refused)]
    for name in rules.outcomes if known else ():
        if not any(one[name] for one in known):
            yield _say("never-comes-up", outcome=outcome(name, rules))


def _percentages(chances: Mapping[str, Fraction] | Refused, rules: RuleSet) -> dict[str, str]:
    if isinstance(chances, Refused):
        return dict.fromkeys(rules.outcomes, _NO_CHANCE)
    return {name: percent(chance) for name, chance in chances.items()}


def _table(labels: Sequence[str], rows: Sequence[Sequence[Span]]) -> list[Line]:
    cells = [[faint(label), *row] for label, row in zip(labels, rows, strict=True)]
    widths = [max(len(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    return [joined(_right_aligned(row, widths), "   ") for row in cells]


def _right_aligned(row: Sequence[Span], widths: Sequence[int]) -> Iterable[Line]:
    return (line(" " * (width - len(cell.text)), cell) for cell, width in zip(row, widths, strict=True))


def _bar(chances: Mapping[str, Fraction] | Refused, rules: RuleSet) -> Line:
    """The outcomes side by side, each in a shade of its own. Those that do not succeed are dots."""
    spans, so_far = line(), Fraction()
    for at, (name, chance) in enumerate(() if isinstance(chances, Refused) else chances.items()):
        length = round((so_far + chance) * _BAR) - round(so_far * _BAR)
        so_far += chance
        spans += line(
            Span(_SHADES[at % len(_SHADES)] * length, "good")
            if rules.is_success(name)
            else faint("·" * length)
        )
    return spans
