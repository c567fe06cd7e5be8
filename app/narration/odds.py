"""Chances, exact or estimated, as rows with bars."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from ...scenes.odds import Estimate, Odds
from .lines import Line, Span, counted, faint, figure, line, name, notice, outcome, strong

_BAR = 20
_LONGEST_FRACTION = 24
_MOST_WINNERS = 12

_Row = tuple[Span, float | Fraction, str]
"""A label, its chance, and a note."""


def percent(chance: float | Fraction) -> str:
    """Only what is certain reads as 100%, and only what is impossible as 0%."""
    if chance in (0, 1):
        return f"{float(chance):.0%}"
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{float(chance):.1%}"


def exact(odds: Odds) -> Iterator[Line]:
    def row(label: Span, chance: Fraction) -> _Row:
        return label, chance, str(chance) if chance < 1 and len(str(chance)) <= _LONGEST_FRACTION else ""

    outcomes = [row(outcome(word), chance) for word, chance in odds.outcomes.items()]
    return _answer(odds, outcomes, [row(name(who), chance) for who, chance in odds.winners.items()])


def estimated(estimate: Estimate) -> Iterator[Line]:
    def row(label: Span, count: int) -> _Row:
        low, high = estimate.interval(count)
        return label, count / estimate.runs, f"{percent(low)} to {percent(high)}"

    outcomes = [row(outcome(word), count) for word, count in estimate.outcomes.items()]
    yield from _answer(estimate, outcomes, [row(name(who), count) for who, count in estimate.winners.items()])
    runs = counted(estimate.runs, "run")
    yield line(faint(f"{runs}, with 95% confidence intervals. The seed is {estimate.seed}."))


def chart(chances: Mapping[int, Fraction]) -> Iterator[Line]:
    """The ND that was asked about is the middle one."""
    asked = len(chances) // 2
    return _rows(
        (
            strong(f"ND {figure(nd)}") if at == asked else Span(f"ND {figure(nd)}"),
            chance,
            "now" * (at == asked),
        )
        for at, (nd, chance) in enumerate(chances.items())
    )


def _answer(answer: Odds | Estimate, outcomes: list[_Row], winners: list[_Row]) -> Iterator[Line]:
    likeliest = sorted(winners, key=lambda row: -row[1])[:_MOST_WINNERS]
    rows = list(_rows(outcomes + likeliest))
    yield from rows[: len(outcomes)]
    if winners:
        yield line(faint("Who goes first:" if "ordered" in answer.outcomes else "Who wins:"))
        yield from rows[len(outcomes) :]
    if len(winners) > len(likeliest):
        yield line(faint(f"and {len(winners) - len(likeliest)} more, none of them likelier."))
    for why in answer.stops:
        yield line(notice("Left open"), f" when {why}")
    if answer.rolls != 1:
        yield line("It takes ", strong(f"{round(answer.rolls, 1):,g}"), " rolls on average.")


def _rows(rows: Iterable[_Row]) -> Iterator[Line]:
    listed = list(rows)
    width = min(24, max((len(label.text) for label, _, _ in listed), default=0))
    for label, chance, note in listed:
        filled = round(chance * _BAR)
        bar = line("█" * filled, faint("·" * (_BAR - filled)))
        yield line(label, " " * (width - len(label.text)), f" {percent(chance):>6}  ", bar, "  ", faint(note))
