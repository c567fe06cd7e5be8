"""Chances, exact or estimated, as rows with bars."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from ....scenes.odds import Estimate, NoOdds, Odds
from ....scenes.rules import RuleSet
from ..lines import Line, LineMaker, Span, figure, name, plain
from ..story.challenges import difficulty
from ..story.context import outcome
from .bars import ChanceRow, bars, percent, shares

say = LineMaker(NoOdds.words)

_LONGEST_FRACTION = 24
_MOST_WINNERS = 12
_MOST_TOTALS = 40
_TAIL = Fraction(1, 100)

_Note = Callable[[Fraction], str]


def exact(odds: Odds, rules: RuleSet | None = None) -> Iterator[Line]:
    """Exact odds as bars. Those of a formula need no rules."""

    def fraction(chance: Fraction) -> str:
        return str(chance) if 0 < chance < 1 and len(str(chance)) <= _LONGEST_FRACTION else ""

    yield from _answer(odds, 1, fraction, rules)
    if odds.cut_off is not None:
        yield say("cut-off", "faint", depth=odds.cut_off.depth, chance=odds.cut_off.chance)


def interval_text(low: str, high: str) -> str:
    return plain(say("interval", low=low, high=high))


def estimated(estimate: Estimate, rules: RuleSet) -> Iterator[Line]:
    def interval(chance: Fraction) -> str:
        return interval_text(*map(percent, estimate.interval(int(chance * estimate.runs))))

    yield from _answer(estimate, estimate.runs, interval, rules)
    yield say("runs", "faint", count=estimate.runs, seed=estimate.seed)


def chart(chances: Mapping[int, Fraction]) -> Iterator[Line]:
    """A bar for each ND. The one that was asked about is in the middle."""
    rows: list[ChanceRow] = []
    for at, (nd, chance) in enumerate(chances.items()):
        asked = at == len(chances) // 2
        label = Span(plain(difficulty(nd, hidden=False)), "strong" if asked else "plain")
        rows.append(ChanceRow(label, chance, percent(chance), plain(say("now")) * asked))
    return bars(rows)


def _answer(answer: Odds | Estimate, whole: int, note: _Note, rules: RuleSet | None) -> Iterator[Line]:
    totals = {total: Fraction(amount, whole) for total, amount in answer.totals.items()}
    if rules is not None and list(answer.outcomes) != [str(total) for total in totals]:
        yield from _outcomes(answer, whole, note, rules)
    if totals:
        if answer.target is not None:
            yield say("dealt", "faint", who=name(answer.target))
        yield from _totals(totals, misses=answer.target is not None and 0 in totals)
        yield say("mean", mean=round(float(answer.mean), 2))
    if answer.down is not None:
        down = Fraction(answer.down, whole)
        yield say("down", who=name(answer.target), chance=percent(down), note=Span(note(down), "faint"))
    yield from (say("left-open", why=why) for why in answer.stops)
    if answer.rolls != 1 and totals and answer.target is None:
        yield say("each-roll", "faint", count=int(answer.rolls))
    elif answer.rolls != 1 and not totals:
        yield say("rolls-on-average", rolls=round(answer.rolls, 1))


def _outcomes(answer: Odds | Estimate, whole: int, note: _Note, rules: RuleSet) -> Iterator[Line]:
    chances = [Fraction(amount, whole) for amount in answer.outcomes.values()]
    wins = [Fraction(amount, whole) for amount in answer.winners.values()]
    outcomes = [
        ChanceRow(outcome(word, rules), chance, shown, note(chance))
        for word, chance, shown in zip(answer.outcomes, chances, shares(chances), strict=True)
    ]
    winners = [
        ChanceRow(name(who), chance, shown, note(chance))
        for who, chance, shown in zip(answer.winners, wins, shares(wins, among=chances), strict=True)
    ]
    likeliest = sorted(winners, key=lambda row: -row.chance)[:_MOST_WINNERS]
    rows = list(bars(outcomes + likeliest))
    yield from rows[: len(outcomes)]
    if winners:
        yield say("who-goes-first" if "ordered" in answer.outcomes else "who-wins", "faint")
        yield from rows[len(outcomes) :]
    if len(winners) > len(likeliest):
        yield say("more-winners", "faint", count=len(winners) - len(likeliest))


def _totals(totals: Mapping[int, Fraction], *, misses: bool) -> Iterator[Line]:
    """Bars for the totals. With `misses`, 0 has a row to itself."""
    others = {total: chance for total, chance in totals.items() if total or not misses}
    spans = [[0]] * misses + _spans(others, below=totals[0] if misses else Fraction())
    chances = [sum((totals[total] for total in span), Fraction()) for span in spans]
    rows, at_least = list[ChanceRow](), Fraction(1)
    for span, chance, shown in zip(spans, chances, shares(chances), strict=True):
        label = figure(span[0]) + (f"…{figure(span[-1])}" if len(span) > 1 else "")
        note = plain(say("at-least", total=figure(span[0]), chance=percent(at_least))) if rows else ""
        rows.append(ChanceRow(Span(label, "strong"), chance, shown, note))
        at_least -= chance
    return bars(rows, full=max(chances))


def _spans(totals: Mapping[int, Fraction], below: Fraction) -> list[list[int]]:
    """The totals of each row. Of many, each unlikely end is one row, and the rest share rows evenly."""
    if len(totals) <= _MOST_TOTALS:
        return [[total] for total in totals]
    low, middle, high = list[int](), list[int](), list[int]()
    for total, chance in totals.items():
        (low if below + chance < _TAIL else high if 1 - below < _TAIL else middle).append(total)
        below += chance
    size = 1 + len(middle) // _MOST_TOTALS
    middles = (middle[at : at + size] for at in range(0, len(middle), size))
    return [span for span in (low, *middles, high) if span]
