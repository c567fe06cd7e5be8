"""Cards as cards, and what happens to them."""

from collections.abc import Iterable

from ..lines import Line, Span, faint, joined

_SUITS = {"H": "♥", "D": "♦", "S": "♠", "C": "♣"}


def card(code: str | None) -> Span:
    if code is None:
        return faint("▒▒")
    if code[-1:] not in _SUITS:
        return Span(f"★{code}", "red-card")
    return Span(code[:-1] + _SUITS[code[-1]], "red-card" if code[-1] in "HD" else "black-card")


def cards(codes: Iterable[str | None]) -> Line:
    return joined(map(card, codes), " ")
