"""The cards, what they are worth, and the options of the game (C1, C2)."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

from ... import Catalogue, Flag, Refused, Table, Written, distinct, misspelt, one_of

words = Catalogue.beside(__file__)


class CardOptions(Written):
    """The readings of the game that a table may choose between."""

    meet_nd: Flag = False
    cards_combine: Annotated[str, one_of("sum", "best")] = "sum"
    worst_suit: Annotated[str, one_of("clubs", "spades", "diamonds")] = "clubs"
    deck: Annotated[str, one_of("shared", "own")] = "shared"
    joint_bonus: Annotated[str, one_of("sum", "best")] = "sum"
    physical_deck: Flag = False


def options_of(table: Table) -> CardOptions:
    return table.options


_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_JOKERS = ("JK1", "JK2")
_SUIT_SIGNS = str.maketrans("♥♦♠♣", "HDSC", "\ufe0f")

DECK = (*(rank + suit for suit in "HDSC" for rank in _RANKS), *_JOKERS)


def read_cards(written: Iterable[str] | None) -> tuple[str, ...]:
    return _read_cards(tuple(written)) if written else ()


@lru_cache(maxsize=256)
def _read_cards(written: tuple[str, ...]) -> tuple[str, ...]:
    cards: list[str] = []
    for text in written:
        if (card := unicodedata.normalize("NFKC", text).upper().translate(_SUIT_SIGNS)) not in DECK:
            raise Refused(words("unknown-card", **misspelt(text, DECK)))
        cards.append(card)
    distinct(cards)
    return tuple(cards)


def value(card: str, options: CardOptions) -> int:
    return _value(card, options.worst_suit)


@lru_cache(maxsize=256)
def _value(card: str, worst_suit: str) -> int:
    if card in _JOKERS:
        return 20
    rank, suit = card[:-1], card[-1]
    if suit == worst_suit[0].upper():
        return 1 if rank.isdigit() else 3 if rank == "A" else 2
    in_hearts = int(rank) if rank.isdigit() else 15 if rank == "A" else 12
    return in_hearts if suit == "H" else (in_hearts + 1) // 2


def worth(cards: Iterable[str], options: CardOptions) -> int:
    values = [value(card, options) for card in cards]
    return sum(values) if options.cards_combine == "sum" else max(values, default=0)
