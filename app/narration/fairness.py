"""Whether the dice are fair, in plain words."""

from collections.abc import Iterator

from ...scenes.fairness import Bar, DieTest, Fairness, PlayerDice
from .lines import Line, Span, counted, faint, joined, line, name, notice, strong

_BAR_WIDTH = 30
_MOST_BARS = 20
_MOST_CHARACTERS = 3


def answer(report: Fairness) -> list[Line]:
    """The answer for the whole table, and what it rests on."""
    lines = list(_findings(report))
    untested = [f"d{die.sides}" for die in report.dice if die.verdict == "too-few"]
    if report.tests and untested:
        lines.append(line(notice("Too few rolls to tell"), f": {', '.join(untested)}."))
    if report.tests:
        lines.append(
            line(
                faint(
                    f"Allowing for {counted(report.tests, 'test')}, fair dice are flagged in at most "
                    f"{report.level:.0%} of reports like this one."
                )
            )
        )
    if report.withheld:
        lines.append(line(faint(f"Left out: {counted(report.withheld, 'secret roll')}.")))
    return lines


def _findings(report: Fairness) -> Iterator[Line]:
    if not report.dice:
        yield line(notice("There are no dice to test."))
    elif not report.tests:
        yield line(notice("There are too few rolls to tell whether these dice are fair."))
    elif not report.suspect:
        which = (
            "The dice with enough rolls"
            if any(die.verdict == "too-few" for die in report.dice)
            else "These dice"
        )
        yield line(Span(f"{which} look fair.", "good"), " Nothing is more uneven than luck explains.")
    else:
        suspects = [line(f"the table's d{die.sides}") for die in report.dice if die.verdict == "suspect"]
        suspects += (
            line(name(one.player or "the game master"), f"'s d{die.sides}")
            for one in report.players
            for die in one.dice
            if die.verdict == "suspect"
        )
        yield line(Span("Some dice do not look fair", "bad"), ": ", joined(suspects), ".")
        yield line(
            "That is no proof of cheating: a worn die, or a log that lacks some rolls, looks the same."
        )


def verdict(die: DieTest) -> Line:
    """One test's answer, without a capital or a full stop."""
    match die.verdict:
        case "one-sided":
            return line(faint("one side, so nothing to test"))
        case "too-few":
            return line(notice("too few rolls to tell"), f"; it takes {die.needed:,}")
        case "suspect":
            return line(Span("does not look fair", "bad"), f"; a fair die is this uneven {_how_often(die.p)}")
        case "fair" if die.p < 0.05:
            return line(Span("looks fair", "good"), "; uneven, but luck can explain it")
        case "fair":
            return line(Span("looks fair", "good"))


def _how_often(p: float) -> str:
    return "less than once in a million" if p < 1e-6 else f"about once in {float(f'{1 / p:.2g}'):,.0f}"


def figures(die: DieTest) -> str:
    """The count, the mean against the expected one, and the test where it means something."""
    facts = f"{counted(die.count, 'roll')}, mean {die.mean:,.2f} against {die.expected_mean:,.1f}"
    if die.verdict not in ("fair", "suspect"):
        return facts
    return f"{facts}, χ² {die.chi2:,.1f}, p {'< 0.0001' if die.p < 0.0001 else f'{die.p:.2g}'}"


def summary(die: DieTest) -> Line:
    return line(strong(f"d{die.sides}"), " ", verdict(die), ".", faint(f"  {figures(die)}"))


def roller(one: PlayerDice) -> Line:
    """A player with their characters, since an imported player may be known only by an id."""
    others = [who for who in one.characters if who != one.player]
    more = ", …" if len(others) > _MOST_CHARACTERS else ""
    return line(name(one.player), faint(f" ({', '.join(others[:_MOST_CHARACTERS])}{more})") if others else "")


def bar_label(bar: Bar) -> str:
    return f"{bar.low:,}" if bar.low == bar.high else f"{bar.low:,}–{bar.high:,}"


def histogram(die: DieTest) -> list[Line]:
    """Bars of text, for a fixed-width font."""
    size = -(-len(die.histogram) // _MOST_BARS)
    runs = (die.histogram[at : at + size] for at in range(0, len(die.histogram), size))
    bars = [
        Bar(run[0].low, run[-1].high, sum(bar.times for bar in run), sum(bar.expected for bar in run))
        for run in runs
    ]
    width, most = max(len(bar_label(bar)) for bar in bars), max(bar.times for bar in bars)
    return [
        line(
            f"{bar_label(bar):>{width}} ",
            Span(f"{'█' * round(bar.times / most * _BAR_WIDTH):<{_BAR_WIDTH}}", "die"),
            f" {bar.times:>{len(f'{most:,}')},}",
            faint(f"  expected {bar.expected:,.1f}"),
        )
        for bar in bars
    ]
