"""Each character's luck, as a chart."""

from collections.abc import Iterator

from ....scenes.looking_back import words
from ....scenes.looking_back.luck import Luck, Stats
from ....text import page_labels
from ..lines import Line, Span, Tone, column_width, faint, line, name, padded, plain
from ..story.context import names
from . import left_out, say

_HALF_BAR = 12
_SPREADS_IN_HALF_A_BAR = 3
_ONE_IN_A_MILLION = 1e-6
_TONES: dict[str, Tone] = {"lucky": "good", "unlucky": "bad"}


def luck_chart(stats: Stats) -> Iterator[Line]:
    """A bar for each character, to the left for bad luck and to the right for good."""
    width = column_width(stats.characters)
    if not stats.characters:
        yield say("no-tests")
    else:
        fewer, more = str(words("fewer")), str(words("more"))
        yield line(" " * (width + 2), faint(f"{fewer:>{_HALF_BAR}}│{more}"))
    for who, luck in stats.characters.items():
        yield line(padded(name(who), width), "  ", _bar(luck), "  ", luck_figures(luck))


def lean(luck: Luck) -> float:
    """How lucky a character was, from -1 to 1. It counts standard deviations, so any two records compare."""
    spreads = (luck.successes - luck.expected) / luck.spread if luck.spread else 0
    return max(-1, min(1, spreads / _SPREADS_IN_HALF_A_BAR))


def _bar(luck: Luck) -> Line:
    length = round(abs(lean(luck)) * _HALF_BAR)
    bar, rest = Span("█" * length, _TONES.get(luck.verdict, "plain")), faint("·" * (_HALF_BAR - length))
    axis, empty = faint("│"), faint("·" * _HALF_BAR)
    return line(rest, bar, axis, empty) if lean(luck) < 0 else line(empty, axis, bar, rest)


def luck_figures(luck: Luck) -> Line:
    figures = say("figures", count=luck.successes, tests=luck.tests, expected=luck.expected)
    criticals = faint(f"  {words('critical-counts', high=luck.high, low=luck.low)}")
    return line(figures, criticals if luck.high or luck.low else "")


def luck_verdict(luck: Luck) -> Line:
    if luck.verdict in _TONES and luck.p < _ONE_IN_A_MILLION:
        return say(f"far.{luck.verdict}")
    return say(f"verdict.{luck.verdict}", times=1 / max(luck.p, _ONE_IN_A_MILLION))


def luck_notes(stats: Stats) -> Iterator[Line]:
    """What the chart means, each character's damage, and what is not in it."""
    alike: dict[str, list[str]] = {}
    for who, luck in stats.characters.items():
        alike.setdefault(plain(luck_verdict(luck)), []).append(who)
    for whom in sorted(alike.values(), key=lambda whom: stats.characters[whom[0]].p):
        yield say("verdict-on", who=names(whom), verdict=luck_verdict(stats.characters[whom[0]]))
    if not page_labels() and any(luck.high or luck.low for luck in stats.characters.values()):
        yield say("criticals", "faint")
    for who, damage in stats.damage.items():
        yield say("damage", who=name(who), dealt=damage.dealt, taken=damage.taken)
    yield from left_out(stats.unreadable)
    if stats.unknown_harms:
        yield say("left-out-harms", "faint", count=stats.unknown_harms)
    if stats.unknown:
        yield say("left-out", "faint", count=stats.unknown)
    if stats.imported:
        yield say("left-out-imported", "faint", count=stats.imported)
