"""Cards as people write them: `AH`, `A♥`, `ace of hearts`, `ás de copas`, `as de cœur`."""

import re

from .keywords import SHARED, loosely

SUIT_SIGNS = {"H": "♥", "D": "♦", "S": "♠", "C": "♣"}

_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_CODE = re.compile("(?:[AJQK2-9]|10)[HDSC]|JK[12]", re.IGNORECASE | re.ASCII)
_SIGNS = str.maketrans(dict(zip("♥♦♠♣♡♢♤♧❤", (f" of {suit}" for suit in "♥♦♠♣♥♦♠♣♥"), strict=True)))
_NAMED = re.compile(r"(\w+) +(?:of|de) +(\S+)|(\w+) ([12])")


def card_code(written: str) -> str | None:
    """A card as the log spells it, or None if the text names no card."""
    if _CODE.fullmatch(written):
        return written.upper()
    found = _NAMED.fullmatch(loosely(written[:40].replace("\ufe0f", "").translate(_SIGNS)))
    if found is None:
        return None
    if found[3]:
        return f"JK{found[4]}" if SHARED.english("rank", found[3], ("JK",)) else None
    rank, suit = SHARED.english("rank", found[1], _RANKS), SHARED.english("suit", found[2], SUIT_SIGNS)
    return rank and suit and rank + suit


def with_sign(code: str) -> str:
    """Write a card such as `AC` as `A♣`, which reads the same in every language."""
    return code[:-1] + SUIT_SIGNS.get(code[-1:], code[-1:])
