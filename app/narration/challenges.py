"""Challenges, with their progress drawn as tracks."""

from collections.abc import Iterator

from ...events import Abstained, Ended, HelpLapsed, Opened, Progressed, Raised, Ruled, Standing
from ...projections import Challenge, State
from .lines import (
    Line,
    Span,
    Tone,
    counted,
    faint,
    figure,
    joined,
    line,
    name,
    names,
    notice,
    outcome,
    signed,
    strong,
)

_LONGEST_TRACK = 12


def _track(label: str, reached: int, length: int, mark: str, tone: Tone) -> Line:
    figures = f"{reached}/{length} {label}"
    if length > _LONGEST_TRACK:
        return line(Span(figures, tone))
    return line(Span(mark * min(reached, length), tone), faint("○" * (length - reached)), f" {figures}")


def tracks(terms: Opened, standing: Standing) -> Line:
    """Drawn from the tracks that a challenge has, so a new kind needs no drawing of its own."""
    parts: list[Line] = []
    if terms.successes is not None:
        parts.append(_track("successes", standing.successes, terms.successes, "●", "good"))
    if (fatal := terms.failures if terms.tolerated is None else terms.tolerated + 1) is not None:
        parts.append(_track("failures", standing.failures, fatal, "✗", "bad"))
    if standing.elapsed is not None:
        parts.append(_clock(terms, standing.elapsed))
    if standing.balance is not None:
        marks = line(
            Span("▲" * standing.successes, "good"),
            Span("▼" * standing.failures, "bad"),
            faint("○" * len(standing.waiting)),
            " ",
        )
        parts.append(
            line(
                marks if len(terms.who) <= _LONGEST_TRACK else "",
                "balance ",
                strong(signed(standing.balance)),
            )
        )
    if standing.total is not None:
        parts.append(line("joint total ", strong(figure(standing.total))))
    return joined(parts, "   ")


def _clock(terms: Opened, elapsed: int) -> Line:
    unit = terms.unit or "time"
    if terms.deadline is None or not terms.interval:
        return line(f"{elapsed} {unit} spent")
    slots, used = terms.deadline // terms.interval, elapsed // terms.interval
    bar = line(notice("■" * used), faint("□" * (slots - used)), " ") if slots <= _LONGEST_TRACK else []
    return line(bar, f"{elapsed}/{terms.deadline} {unit}")


def difficulty(nd: int | None, *, hidden: bool) -> str:
    if nd is None:
        return "hidden ND" if hidden else ""
    return f"{'hidden ' * hidden}ND {figure(nd)}"


def awaited(challenge: Challenge) -> tuple[str, ...]:
    """T7: while a roll is held, the challenge waits for its holder alone."""
    return (challenge.held_by,) if challenge.held_by else tuple(challenge.waiting)


def opened(event: Opened, _: State) -> Iterator[Line]:
    facts = [
        f"{event.kind} ({event.form})" if event.form else event.kind,
        difficulty(event.nd, hidden=event.hidden),
        " + ".join(filter(None, (event.attribute, event.skill))),
        "technical" * event.technical,
        "ranked" * event.ranked,
        ""
        if event.helpers is None
        else f"up to {counted(event.helpers, 'helper')}"
        if event.helpers
        else "no help",
        "" if event.actions is None else f"{counted(event.actions, 'action')} a turn",
        "" if event.rounds is None else counted(event.rounds, "round"),
    ]
    yield line(
        "Challenge ",
        strong(event.challenge),
        " for ",
        names(event.who),
        f": {', '.join(filter(None, facts))}.",
    )
    if event.retry_of is not None:
        yield line("  A new try at ", strong(event.retry_of), f": {event.reason}")
    if event.stakes is not None:
        yield line("  At stake: ", event.stakes)
    if drawn := tracks(event, event.standing):
        yield line("  ", drawn)


def progressed(event: Progressed, state: State) -> Iterator[Line]:
    terms, standing = state.challenges[event.challenge].terms, event.standing
    # In a series, only the last roll of an exchange moves the tracks.
    mid_exchange = terms.tolerated is not None and 0 < len(standing.waiting) < len(terms.who)
    if not mid_exchange and (drawn := tracks(terms, standing)):
        yield line("  ", drawn)
    tied = [tier for tier in standing.tiers if len(tier) > 1]
    if tied and len(standing.waiting) == sum(map(len, tied)):
        yield line("  ", notice("A tie: "), names(standing.waiting), " roll again.")


def abstained(event: Abstained, _: State) -> Iterator[Line]:
    yield line(name(event.who), " stays out of ", strong(event.challenge), ".")


def raised(event: Raised, _: State) -> Iterator[Line]:
    start = line("The ", "hidden " * event.hidden, "ND of ", strong(event.challenge))
    if event.by is None:
        yield line(start, " changes.")
    else:
        verb = "falls" if event.by < 0 else "rises"
        yield line(start, f" {verb} by {abs(event.by)} to ", strong(figure(event.nd)), f": {event.reason}")


def ended(event: Ended, _: State) -> Iterator[Line]:
    if event.winner is not None:
        yield line(name(event.winner), " ", Span("wins", "good"), " ", strong(event.challenge), ".")
    elif event.outcome != "ordered":  # The order speaks for itself.
        verb = {"abandoned": " is ", "tie": " ends in a "}.get(event.outcome, " ends in ")
        yield line(strong(event.challenge), verb, outcome(event.outcome), ".")


def ruled(event: Ruled, _: State) -> Iterator[Line]:
    result = line(outcome(event.outcome)) if event.winner is None else line("won by ", name(event.winner))
    before = "" if event.overrules is None else f", in place of {event.overrules.replace('-', ' ')}"
    yield line(
        notice("Ruling"), " on ", strong(event.challenge), ": ", result, f"{before}. Reason: {event.reason}"
    )


def help_lapsed(event: HelpLapsed, _: State) -> Iterator[Line]:
    yield line(name(event.who), "'s unused help for ", strong(event.challenge), " lapses.")


TELLERS = {
    Opened: opened,
    Progressed: progressed,
    Abstained: abstained,
    Raised: raised,
    Ended: ended,
    Ruled: ruled,
    HelpLapsed: help_lapsed,
}
