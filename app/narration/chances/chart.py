"""A simulation's chances as a chart in SVG."""

from collections.abc import Iterable, Iterator
from html import escape

from ....text import written
from ...escaping import safe
from ..lines import plain
from .forecasts import ChanceGroup, amount

_MARGIN, _PLOT, _ROW, _LETTER = 24, 400, 28, 7.4
_STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2933 }
.title { font-size: 18px; font-weight: 600 }
.heading, .figure { font-weight: 600 }
.faint { fill: #616e7c; font-size: 12px }
.grid { stroke: #d9dee4 }
.goal { stroke: #c2410c; stroke-width: 2; stroke-dasharray: 5 3 }
.bar { fill: #5b9bd5 }
.interval { stroke: #1f2933; stroke-width: 1.5; fill: none }
"""


def chart_svg(
    title: str,
    sections: Iterable[ChanceGroup],
    notes: Iterable[str],
    goal: float | None = None,
    scale: float | None = None,
) -> str:
    """Chances as bars on one scale, each with its interval, and a line at the `goal`.

    With a `scale`, the bars are means, each given as its share of that.
    """
    sections, notes = list(sections), list(notes)
    rows = [row for section in sections for row in section.rows]
    left = _MARGIN + _width(row.label.text for row in rows) + 12
    wording = _width([title * 2, *notes, *(plain(section.heading) for section in sections)])
    width = max(left + _PLOT + 76 + _width(row.note for row in rows), _MARGIN + wording) + _MARGIN
    parts, top = [_text(_MARGIN, 36, title, "title")], 52
    for section in sections:
        parts += _section(section, left, top, goal, scale)
        top += 62 + _ROW * len(section.rows)
    parts += (_text(_MARGIN, top + 10 + 18 * at, note, "faint") for at, note in enumerate(notes))
    height = top + 18 * len(notes) + 14
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img"><title>{_escaped(title)}</title>'
    paper = f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([head, paper, *parts, "</svg>\n"])


def _section(
    section: ChanceGroup, left: int, top: int, goal: float | None, scale: float | None
) -> Iterator[str]:
    yield _text(_MARGIN, top + 16, plain(section.heading), "heading")
    first, bottom = top + 28, top + 28 + _ROW * len(section.rows)
    for quarter in range(5):
        x = left + _PLOT * quarter // 4
        yield f'<path class="grid" d="M{x} {first}V{bottom}"/>'
        mark = written(quarter / 4, ".0%") if scale is None else amount(scale * quarter / 4)
        yield _text(x, bottom + 16, mark, "faint", "middle")
    for at, (row, (low, high)) in enumerate(zip(section.rows, section.intervals, strict=True)):
        y, start, end = first + _ROW * at + _ROW // 2, left + low * _PLOT, left + high * _PLOT
        yield _text(left - 10, y + 4, row.label.text, "label", "end")
        length = float(row.chance) * _PLOT
        yield f'<rect class="bar" x="{left}" y="{y - 9}" width="{length:.1f}" height="18"/>'
        yield f'<path class="interval" d="M{start:.1f} {y - 5}v10m0 -5H{end:.1f}m0 -5v10"/>'
        yield _text(left + _PLOT + 64, y + 4, row.percent, "figure", "end")
        yield _text(left + _PLOT + 76, y + 4, row.note, "faint")
    if goal is not None:
        yield f'<path class="goal" d="M{left + _PLOT * goal / (scale or 1):.1f} {first}V{bottom}"/>'


def _width(texts: Iterable[str]) -> int:
    """A guess at the widest text's width in pixels, as the reader's font is not known."""
    return round(max(map(len, texts), default=0) * _LETTER)


def _text(x: int, y: int, text: str, style: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" class="{style}" text-anchor="{anchor}">{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    """Escape text for XML, which has no way to write the last two code points of the first plane."""
    return escape(safe(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd"))
