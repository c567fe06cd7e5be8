"""A chart of the chances of a game's outcomes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from ...scenes import Refused
from ...scenes.odds import source_of_bonus
from ...scenes.rules import RuleSet, reads_of
from .chances.bars import percent
from .games import words
from .lines import (
    Line,
    LineMaker,
    Span,
    faint,
    figure,
    joined,
    line,
    signed,
    strong,
)
from .story.context import outcome

_say = LineMaker(words)

GameChart = dict[tuple[int, int | None], dict[str, Fraction] | Refused]
"""For a bonus and an ND, the chance of each outcome, or the refusal of such a test."""

_BAR = 30
_SHADES = "█▓▒░"
_NO_CHANCE = "—"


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


def chart_assumptions(rules: RuleSet) -> Iterator[Line]:
    """What any chart of a game takes for granted about its test."""
    if rules.cards:
        yield _say("chart-of-cards", "faint")
    elif not rules.sample_rating.isdecimal():
        yield _say("chart-of-a-die", "faint", die=rules.sample_rating.partition("+")[0])
    if "skill" in reads_of(rules):
        yield _say(
            "chart-of-a-skill" if source_of_bonus(rules) == "skill" else "chart-of-an-attribute", "faint"
        )


def chart_notes(chart: GameChart, rules: RuleSet) -> Iterator[Line]:
    """What a chart assumes, why it has gaps, and the outcomes that never come up in it."""
    yield from chart_assumptions(rules)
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
