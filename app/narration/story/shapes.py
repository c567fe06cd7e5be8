"""A challenge's standing, drawn from the shapes that its kind gives."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from msgspec import ValidationError

from ....events import Opened, Standing
from ....scenes import Refused
from ....scenes.rules import AnyKind, Balance, Clock, Figures, RuleSet, Shape, Track, wrap_plugin_errors
from ....text import Message
from ..lines import Line, Span, faint, figure, joined, line, notice, signed, strong
from .context import say

T = TypeVar("T")

_LONGEST = 12


def ask_kind(terms: Opened, rules: RuleSet, ask: Callable[[AnyKind], T]) -> T | None:
    """Ask a challenge's kind, or give None if it is not installed, cannot read the log, or crashes.

    The story must still be told. The audit reports the first two faults, and the conformance test the last.
    """
    if (kind := rules.kind_named.get(terms.kind)) is not None:
        with suppress(Refused, ValidationError), wrap_plugin_errors(rules):
            return ask(kind)
    return None


def shapes_of(terms: Opened, standing: Standing, rules: RuleSet) -> Iterable[Shape]:
    """The shapes that a challenge's kind draws, or without the kind, the figures that the log holds."""

    def shown(kind: AnyKind) -> list[Shape]:
        return list(kind.show(kind.unpacked(standing), kind.settings_of(terms)))

    if (shapes := ask_kind(terms, rules, shown)) is not None:
        return shapes
    shared = ("successes", "failures", "balance", "elapsed", "total")
    figures = {name: value for name in shared if (value := getattr(standing, name))} | (standing.extra or {})
    return [Figures(tuple((name, str(value)) for name, value in figures.items()))] if figures else []


def label(text: Message | str, rules: RuleSet) -> str:
    return str(text if isinstance(text, Message) else rules.say(f"label.{text}") or text)


def tracks(terms: Opened, standing: Standing, rules: RuleSet) -> Line:
    return joined((drawn(shape, rules) for shape in shapes_of(terms, standing, rules)), "   ")


def drawn(shape: Shape, rules: RuleSet) -> Line:
    match shape:
        case Track(what, reached, length, good):
            tone, figures = "good" if good else "bad", f"{reached}/{length} {label(what, rules)}"
            if length > _LONGEST:
                return line(Span(figures, tone))
            marks = ("●" if good else "✗") * min(reached, length)
            return line(Span(marks, tone), faint("○" * (length - reached)), f" {figures}")
        case Balance(up, down, waiting):
            marks = line(Span("▲" * up, "good"), Span("▼" * down, "bad"), faint("○" * waiting), " ")
            balance = say("balance", value=strong(signed(up - down)))
            return line(marks if up + down + waiting <= _LONGEST else "", balance)
        case Clock(elapsed, interval, deadline, unit):
            unit = unit or say("time")
            if deadline is None:
                return say("time-spent", elapsed=elapsed, unit=unit)
            slots, used = deadline // interval, elapsed // interval
            bar = line(notice("■" * used), faint("□" * (slots - used)), " ") if slots <= _LONGEST else []
            return line(bar, f"{elapsed}/{deadline} ", unit)
        case Figures(rows):
            return joined(
                line(label(what, rules), " ", strong(figure(value) if isinstance(value, int) else value))
                for what, value in rows
            )
