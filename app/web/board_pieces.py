"""What a page is given to draw the table from. Each piece is immutable, and in the reader's language."""

from typing import Any

from msgspec import Struct

from ..narration import Span


class Gauge(Struct, frozen=True):
    """A bar of `parts`, each a tone and a count. Every shape and resource is drawn as one."""

    label: str
    figure: str
    parts: tuple[tuple[str, int], ...] = ()


class CardPiece(Struct, frozen=True):
    code: str | None
    face: Span
    value: int | None


class CharacterPiece(Struct, frozen=True):
    name: str
    player: str | None
    attributes: tuple[tuple[str, str], ...]
    skills: tuple[tuple[str, str], ...]
    facts: tuple[str, ...]
    """The rest of the sheet, in words."""
    sheet: dict[str, Any]
    """The sheet as `edit` takes it."""
    names: dict[str, tuple[str, ...]]
    """The choices of a blank that refers to something of theirs."""
    side: str
    hand: tuple[CardPiece, ...]
    holding: bool
    resources: tuple[Gauge, ...]
    """The character's resources, health first. A hidden sheet shows none."""
    conditions: tuple[tuple[Span, ...], ...]
    down: bool
    hidden: bool


class ChallengePiece(Struct, frozen=True):
    id: str
    facts: str
    difficulty: str
    stakes: str | None
    protagonist: str | None
    gauges: tuple[Gauge, ...]
    waiting: tuple[str, ...]
    result: tuple[Span, ...]


class SeatPiece(Struct, frozen=True):
    who: str
    actions: int
    notes: tuple[str, ...]


class TurnsPiece(Struct, frozen=True):
    round: int
    current: str
    seats: tuple[SeatPiece, ...]


class Board(Struct, frozen=True):
    turns: TurnsPiece | None
    challenges: tuple[ChallengePiece, ...]
    cast: tuple[CharacterPiece, ...]
    piles: tuple[str, ...]
    closed: bool
