"""Cards as cards, and what happens to them."""

from collections.abc import Iterable, Iterator

from ...events import Discarded, Drew, Shuffled
from ...projections import State
from .lines import Line, Span, counted, faint, joined, line, name

_SUITS = {"H": "♥", "D": "♦", "S": "♠", "C": "♣"}


def card(code: str | None) -> Span:
    if code is None:
        return faint("▒▒")
    if code[-1:] not in _SUITS:
        return Span(f"★{code}", "red-card")
    return Span(code[:-1] + _SUITS[code[-1]], "red-card" if code[-1] in "HD" else "black-card")


def cards(codes: Iterable[str | None]) -> Line:
    return joined(map(card, codes), " ")


def shuffled(event: Shuffled, _: State) -> Iterator[Line]:
    deck = f"{event.deck}'s deck" if event.deck else "the deck"
    words = {
        "new": f"A shuffle of {deck}: {counted(event.count, 'card')}.",
        "discards": f"The pile of {deck} is empty: {counted(event.count, 'discard')} make a new one.",
        "pile": f"Cards of {deck} have been seen, so its pile is shuffled.",
    }
    yield line(faint(words[event.source]))


def drew(event: Drew, _: State) -> Iterator[Line]:
    yield line(name(event.who), " draws ", cards(event.cards) or counted(event.count, "card"), ".")


def discarded(event: Discarded, state: State) -> Iterator[Line]:
    if state.cast[event.who].left:  # Otherwise the play has just shown them.
        yield line(name(event.who), " discards ", cards(event.cards) or counted(event.count, "card"), ".")


TELLERS = {Shuffled: shuffled, Drew: drew, Discarded: discarded}
