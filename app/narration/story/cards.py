"""Cards, with the signs and colours of their suits."""

from collections.abc import Iterable

from ....text.card_names import SUIT_SIGNS, with_sign
from ..lines import Line, Span, faint, joined


def card(code: str | None) -> Span:
    if code is None:
        return faint("▒▒")
    if code[-1:] not in SUIT_SIGNS:
        return Span(f"★{code}", "red-card")
    return Span(with_sign(code), "red-card" if code[-1] in "HD" else "black-card")


def cards(codes: Iterable[str | None]) -> Line:
    return joined(map(card, codes), " ")
