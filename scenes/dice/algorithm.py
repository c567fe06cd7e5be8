"""How faces and shuffles follow from a key. docs/reference/log-format.md specifies it for other verifiers.

A scene names its algorithm. Never change one that is released: add another to `ALGORITHMS`.
"""

import hmac
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import sha256

from ...events.rolls import FATE

CURRENT = "hmac-sha256-v1"


def derive(key: bytes, *fields: str | int) -> bytes:
    """HMAC-SHA256 over the fields as UTF-8 text, each after its length."""
    return hmac.digest(key, _framed(*fields), "sha256")


def _framed(*fields: str | int) -> bytes:
    parts = [str(field).encode() for field in fields]
    return b"".join([len(part).to_bytes(4) + part for part in parts])


_framed_again = lru_cache(maxsize=64)(_framed)


def commitment_to(key: bytes) -> str:
    return sha256(key).hexdigest()


def card_mark(salt: str, card: str) -> str:
    """The commitment to one place in a shuffle."""
    return sha256(f"{salt}{card}".encode()).hexdigest()


class Draws:
    """The faces that one step's key gives, in order."""

    def __init__(self, key: bytes, uid: str, nonce: str) -> None:
        self._key, self._uid, self._nonce = key, uid, nonce
        self._index = 0
        self._before_index = _framed("face", uid, nonce)

    def face(self, sides: int) -> int:
        """Draw a face from `derive(key, "face", uid, nonce, index, sides, attempt)`, with cached framing."""
        if sides == FATE:
            return self.face(3) - 2
        index, self._index = self._index, self._index + 1
        unbiased = 2**64 - 2**64 % sides
        attempt = 0
        while True:
            message = self._before_index + _framed_again(index) + _framed_again(sides, attempt)
            number = int.from_bytes(hmac.digest(self._key, message, "sha256")[:8])
            if number < unbiased:
                return number % sides + 1
            attempt += 1

    def shuffle(self, cards: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the cards in a new order, and a salt for each place.

        The salts follow from the key, which is safe: it stays sealed for as long as any of the cards does.
        """
        rest = sorted(cards)
        order: list[str] = []
        salts: list[str] = []
        while rest:
            salts.append(derive(self._key, "salt", self._uid, self._nonce, self._index)[:16].hex())
            order.append(rest.pop(self.face(len(rest)) - 1))
        return tuple(order), tuple(salts)


ALGORITHMS: dict[str, Callable[[bytes, str, str], Draws]] = {CURRENT: Draws}
