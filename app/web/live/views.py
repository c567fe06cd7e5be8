"""A step and the table, as the routes and the stream give them."""

from typing import TYPE_CHECKING, Any

from msgspec import Raw, Struct

from ....events import AnyEvent, Event
from ....scenes.moves.forms import Move
from ...narration import Line

if TYPE_CHECKING:
    Told = Event
else:  # A schema lists each kind of event.
    Told = AnyEvent


class Entry(Struct, frozen=True):
    step: int
    at: int
    command: dict[str, Any]
    sender: str | None
    request: str | None
    nonce: str | None
    receipt: str
    events: tuple[Told, ...]
    rolls: list[dict[str, Any]]
    """Those that it made, as the state gives them."""
    lines: list[Line]
    voided: bool


class SectionView(Struct, frozen=True):
    heading: str
    lines: list[Line]
    aligned: bool = False


class TableView(Struct, frozen=True):
    scene: str
    scene_id: str
    title: str
    rules: str
    on_table: bool
    prepared: bool
    step: int
    last: int
    receipt: str
    voidable: int | None
    player: str | None
    characters: list[str]
    notices: list[str]
    board: Raw
    """A `Board`, encoded once for all who see the same one."""
    moves: list[Move]
