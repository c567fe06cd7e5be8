"""Chances, exact or estimated, as rows with bars."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from ....scenes.odds import Estimate, Fate, NoOdds, Odds
from ....scenes.rules import RuleSet
from ..lines import Line, LineMaker, Span, column_width, faint, figure, line, name, padded, plain
from ..story.challenges import difficulty
from ..story.context import outcome
from .bars import ChanceRow, bars, percent, shares

say = LineMaker(NoOdds.words)

_LONGEST_FRACTION = 24
_MOST_WINNERS = 12
_MOST_TOTALS = 40
_MOST_LENGTHS = 12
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
    healed = {total: Fraction(amount, whole) for total, amount in answer.healed.items()}
    if rules is not None and list(answer.outcomes) not in (list(map(str, totals)), list(map(str, healed))):
        yield from _outcomes(answer, whole, note, rules)

    def chance_line(key: str, amount: int | Fraction) -> Line:
        chance = Fraction(amount, whole)
        return say(key, who=name(answer.target), chance=percent(chance), note=Span(note(chance), "faint"))

    if answer.cancelled:
        yield chance_line("cancelled", answer.cancelled)
    is_hurt = answer.target is not None and any(totals)
    if totals and answer.target is None:
        yield from _amounts(totals, misses=False)
    elif is_hurt:
        yield say("dealt", "faint", who=name(answer.target))
        yield from _amounts(totals, misses=0 in totals)
    if healed:
        yield say("healed", "faint", who=name(answer.target))
        yield from _amounts(healed, misses=0 in healed)
    if is_hurt and answer.down is not None:
        yield chance_line("down", answer.down)
    if len(answer.fates) > 1 or (answer.fates and not is_hurt and (answer.down or not healed)):
        yield from _fates(answer.fates, whole)
    yield from (line(faint(sentence)) for sentence in answer.assumed)
    yield from (say("left-open", why=why) for why in answer.stops)
    if answer.rolls != 1 and totals and answer.target is None:
        yield say("each-roll", "faint", count=int(answer.rolls))
    elif answer.rolls != 1 and not totals:
        yield say("rolls-on-average", rolls=round(answer.rolls, 1))
    if isinstance(answer, Odds) and answer.within:
        yield from _within(answer.within)


def _within(chances: Mapping[int, Fraction]) -> Iterator[Line]:
    """The chance that a clock is full after so many rolls. Of many numbers, only some are shown."""
    shown = list(chances.items())[:: -(1 + (len(chances) - 1) // _MOST_LENGTHS)][::-1]
    yield say("full-within", "faint")
    yield from bars([ChanceRow(Span(figure(rolls), "strong"), one, percent(one), "") for rolls, one in shown])


def _amounts(chances: Mapping[int, Fraction], *, misses: bool) -> Iterator[Line]:
    yield from _totals(chances, misses=misses)
    yield say("mean", mean=round(float(sum(total * chance for total, chance in chances.items())), 2))


def _fates(fates: Mapping[str, Fate[Any]], whole: int) -> Iterator[Line]:
    """A row for each character, with their damage, their healing and their chance to be down."""
    if len(fates) > 1:
        yield say("fates", "faint")
    width = column_width(fates)
    for who, fate in fates.items():
        parts = [
            *([say("fate-dealt", mean=round(fate.mean, 2))] if fate.mean else []),
            *([say("fate-healed", mean=round(fate.healed, 2))] if fate.healed else []),
            *([say("fate-down", chance=percent(Fraction(fate.down, whole)))] if fate.down else []),
        ]
        yield line(padded(name(who), width), "  ", " · ".join(map(plain, parts or [say("fate-unhurt")])))


def _outcomes(answer: Odds | Estimate, whole: int, note: _Note, rules: RuleSet) -> Iterator[Line]:
    chances = [Fraction(amount, whole) for amount in answer.outcomes.values()]
    wins = [Fraction(amount, whole) for amount in answer.winners.values()]
    outcomes = [
        ChanceRow(
            Span(plain(say(word))) if word == "unrolled" else outcome(word, rules),
            chance,
            shown,
            note(chance),
        )
        for word, chance, shown in zip(answer.outcomes, chances, shares(chances), strict=True)
    ]
    winners = [
        ChanceRow(name(who), chance, shown, note(chance))
        for who, chance, shown in zip(answer.winners, wins, shares(wins, among=chances), strict=True)
    ]
    likeliest = sorted(winners, key=lambda row: -row.chance)[:_MOST_WINNERS]
    rows = list(bars(outcomes + likeliest))
    if answer.saver is not None:
        yield say("save-of", "faint", who=name(answer.saver))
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
