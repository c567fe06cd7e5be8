"""The report on the fairness of the dice, in plain words. It counts faces, so 3d6 shows three."""

from collections.abc import Iterator

from ....scenes.fairness import Bar, DieTest, Fairness, PlayerDice
from ....text import Catalogue, known_as, page_labels, written
from ..lines import Line, LineMaker, Span, as_line, faint, joined, line, name, strong
from . import left_out

words = Catalogue("fairness")
say = LineMaker(words)

_BAR_WIDTH = 30
_MOST_BARS = 20
_MOST_CHARACTERS = 3
_LEAST_P_SHOWN = 0.0001


def answer(report: Fairness) -> list[Line]:
    """The answer for the whole table, then what it rests on."""
    lines = list(_findings(report))
    if report.tests and (untested := [f"d{die.label}" for die in report.dice if die.verdict == "too-few"]):
        lines.append(say("untested", dice=", ".join(untested)))
    if report.tests:
        lines.append(say("level", "faint", count=report.tests, level=report.level))
    if report.withheld:
        lines.append(say("withheld", "faint", count=report.withheld))
    return lines + left_out(report.unreadable)


def _findings(report: Fairness) -> Iterator[Line]:
    if not report.dice:
        yield say("no-dice")
    elif not report.tests:
        yield say("cannot-tell")
    elif not report.suspect:
        yield say("some-fair" if any(die.verdict == "too-few" for die in report.dice) else "all-fair")
    else:
        suspects = [say("tables-die", sides=die.label) for die in report.dice if die.verdict == "suspect"]
        suspects += (
            say(
                "players-die" if one.player else "game-masters-die",
                player=name(_called(one)),
                sides=die.label,
            )
            for one in report.players
            for die in one.dice
            if die.verdict == "suspect"
        )
        yield say("some-suspect", dice=joined(suspects))
        yield say("no-proof")


def verdict(die: DieTest) -> Line:
    """One test's answer, without a capital or a full stop."""
    match die.verdict:
        case "suspect" if die.p < 1e-6:
            return say("far-from-fair")
        case "suspect":
            return say("suspect", times=float(f"{1 / die.p:.2g}"))
        case "fair" if die.p < 0.05:
            return say("uneven")
        case other:
            return say(other, needed=die.needed)


def figures(die: DieTest) -> str:
    """The count, the mean against the expected one, and the test where it means something."""
    tested = die.verdict in ("fair", "suspect")
    key = "figures" if not tested else "figures-tested" if die.p >= _LEAST_P_SHOWN else "figures-tiny-p"
    p = max(die.p, _LEAST_P_SHOWN)
    return str(words(key, count=die.count, mean=die.mean, expected=die.expected_mean, chi2=die.chi2, p=p))


def summary(die: DieTest) -> Line:
    sentence = words("summary", die=strong(f"d{die.label}"), verdict=verdict(die))
    return line(as_line(sentence), faint(f"  {figures(die)}"))


def roller(one: PlayerDice) -> Line:
    """A player with their characters, since an imported player may be known only by an id."""
    others = [who for who in one.characters if who != _called(one)]
    more = ", …" if len(others) > _MOST_CHARACTERS else ""
    return line(
        name(_called(one)), faint(f" ({', '.join(others[:_MOST_CHARACTERS])}{more})") if others else ""
    )


def _called(one: PlayerDice) -> str | None:
    """A terminal keeps an imported player's id, which its options take. A page has no use for one."""
    return known_as(one.player, one.characters) if one.player and page_labels() else one.player


def bar_label(bar: Bar) -> str:
    return "–".join(written(face, ",").replace("-", "−") for face in sorted({bar.low, bar.high}))


def histogram(die: DieTest) -> list[Line]:
    """A die's histogram as bars of text, for a fixed-width font."""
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
            f" {written(bar.times, ','):>{len(f'{most:,}')}}",
            faint(f"  {words('expected', times=bar.expected)}"),
        )
        for bar in bars
    ]
