"""Each roll with its terms."""

from collections.abc import Iterator

from ...events import Adjusted, Damaged, Helped, Played, Rerolled, Rolled, RollEvent, Settled, Term, Tested
from ...projections import State
from .cards import cards
from .lines import Line, Span, faint, figure, joined, line, name, notice, outcome, signed, strong

_HELP = {
    "bonus": "help",
    "situation": "help",
    "skill": "skill",
    "luck": "luck",
    "cancel-situation": "help with the situation",
}


def term_label(term: Term) -> str:
    effect = term.source.removeprefix("help-")
    return f"{term.name}'s {_HELP.get(effect, 'help')}" if term.source.startswith("help-") else term.name


def not_kept(roll: RollEvent | Rerolled) -> set[int]:
    """The places of the faces that do not count."""
    if roll.kept in roll.faces:
        return set(range(len(roll.faces))) - {roll.faces.index(roll.kept)}
    return set(roll.dropped if isinstance(roll, RollEvent) else ())


def faces(roll: RollEvent | Rerolled) -> Line:
    """`[3 (1) 6]`, with the faces that do not count in parentheses."""
    dropped = not_kept(roll)
    shown = (
        faint(f"({face})") if at in dropped else Span(str(face), "die") for at, face in enumerate(roll.faces)
    )
    return line("[", joined(shown, " "), "]")


def _sum(roll: RollEvent, state: State) -> Line:
    if roll.formula is not None:
        start, terms = line(roll.formula, " ", faces(roll)), ()
    elif isinstance(roll, Played):
        start, terms = line(cards(roll.cards) or "no card", f" worth {roll.kept}"), roll.terms
    else:
        start, terms = line(f"d{max(roll.dice, default=0)} ", faces(roll)), roll.terms
    added = [
        line(f" {'−' if term.amount < 0 else '+'} {abs(term.amount)} ", faint(term_label(term)))
        for term in terms
    ]
    return line(start, *added, _critical(roll, state), " = ", strong(figure(roll.total)))


def _critical(roll: RollEvent | Rerolled, state: State) -> Line:
    if roll.critical is None:
        return []
    words = (
        ("natural 20", "natural 1")
        if state.rules == "d20"
        else ("doubled by a high critical", "halved by a low critical")
    )
    return line(", ", Span(words[0], "good") if roll.critical == "high" else Span(words[1], "bad"))


def verdict(result: str | None, margin: int | None) -> Line:
    if result is None:
        return []
    if margin is None or (margin and (margin > 0) != (result == "success")):  # A natural can go against it.
        return line(": ", outcome(result))
    return line(": ", outcome(result), f" by {abs(margin)}" if margin else " on the number")


def _result(roll: RollEvent, state: State) -> Line:
    nd = " against a hidden ND" if roll.hidden else ""
    if roll.nd is not None:
        nd = f" against {'hidden ' * roll.hidden}ND {figure(roll.nd)}"
    ending = line(", ", notice("held open")) if roll.held else verdict(roll.outcome, roll.margin)
    return line("  ", _sum(roll, state), nd, ending, faint(f"  {roll.origin}"))


def _manner(roll: RollEvent) -> str:
    edge = {"higher": " with advantage", "lower": " with disadvantage", None: ""}[roll.keep]
    return edge + " in secret" * roll.secret


def _within(challenge: str | None) -> Line:
    return [] if challenge is None else line(" for ", strong(challenge))


def _withheld(roll: RollEvent) -> Line:
    verb = " plays in secret" if isinstance(roll, Played) else " rolls in secret"
    return line(name(roll.who), verb, _within(roll.challenge), ".", faint(f"  {roll.origin}"))


def attempted(roll: Tested | Played, state: State) -> Iterator[Line]:
    if roll.withheld:
        yield _withheld(roll)
        return
    using = " + ".join(filter(None, (roll.attribute, roll.skill)))
    verb = f" tests {using}" if using else " rolls"
    if isinstance(roll, Played):
        verb = f" plays on {using}" if using else " plays"
    ending = "." if roll.approach is None else f": {roll.approach}"
    yield line(name(roll.who), verb, _manner(roll), _within(roll.challenge), ending)
    if roll.stakes is not None:
        yield line("  At stake: ", roll.stakes)
    yield _result(roll, state)


def helped(roll: Helped, state: State) -> Iterator[Line]:
    yield line(
        name(roll.who), " tries to help ", name(roll.helps), _manner(roll), _within(roll.challenge), "."
    )
    yield _result(roll, state)
    effects = {gift.effect for gift in roll.gifts}
    gifts = ["ignores its situation"] if "cancel-situation" in effects else []
    if effects - {"cancel-situation"}:
        gifts.append(f"gets {signed(sum(gift.amount for gift in roll.gifts))}")
    if gifts:
        yield line("  ", name(roll.helps), f"'s next roll {' and '.join(gifts)}.")


def rolled(roll: Rolled | Damaged, state: State) -> Iterator[Line]:
    if roll.withheld:
        yield _withheld(roll)
        return
    verb = " rolls damage" if isinstance(roll, Damaged) else " rolls"
    yield line(name(roll.who), verb, _manner(roll), ": ", _sum(roll, state), faint(f"  {roll.origin}"))


def adjusted(event: Adjusted, _: State) -> Iterator[Line]:
    start = line(name(event.who), "'s held roll is ", notice("adjusted"))
    if event.term is None:
        yield line(start, " in secret.")
    else:
        yield line(
            start, f" by {signed(event.term.amount)} to ", strong(figure(event.total)), f": {event.term.name}"
        )


def rerolled(event: Rerolled, state: State) -> Iterator[Line]:
    start = line(name(event.who), " ", notice("rerolls"))
    if event.reason is None:
        yield line(start, " in secret.", faint(f"  {event.origin}"))
        return
    yield line(start, f": {event.reason}")
    thrown = line(f"  d{max(event.dice, default=0)} ", faces(event), _critical(event, state))
    yield line(thrown, ", for a total of ", strong(figure(event.total)), faint(f"  {event.origin}"))


def settled(event: Settled, state: State) -> Iterator[Line]:
    roll = state.cast[event.who].undamaged
    total = (
        " a secret roll" if roll is None or roll.total is None else line(" on ", strong(figure(roll.total)))
    )
    yield line(name(event.who), " settles", total, verdict(event.outcome, event.margin), ".")


TELLERS = {
    Tested: attempted,
    Played: attempted,
    Helped: helped,
    Damaged: rolled,
    Rolled: rolled,
    Adjusted: adjusted,
    Rerolled: rerolled,
    Settled: settled,
}
