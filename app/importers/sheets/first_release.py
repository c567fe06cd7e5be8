"""The id that scenelog 1.0 gave a row. It knew fewer headings and spellings, and misread some."""

from collections.abc import Sequence

from ....text.names import name_key
from ..errors import Unreadable
from ..ids import Ids
from ..rolls import UNKNOWN
from .dates import Calendar, DateOrder
from .fields import SECRECY_COLUMNS, fields_of, has_dice_and_results, plain_word
from .rolls import OF_A_ROLL, Ambiguous, read_roll
from .rows import tidy

_OPEN = {"", "no", "n", "false", "0", "public", "open", "-"}
_SECRET = {"yes", "y", "true", "1", "x", "secret", "private", "whisper", "gm", "hidden", "blind"}


class FirstRelease:
    """Gives rows the ids of scenelog 1.0, which knew fewer headings and spellings, and misread some."""

    def __init__(self, headings: Sequence[str], order: DateOrder) -> None:
        self._columns, self._width = fields_of([plain_word(heading) for heading in headings]), len(headings)
        self._calendar, self._ids = Calendar(order), Ids("sheet:")
        self._last: str | None = None

    def ids_of(self, cells: Sequence[str]) -> tuple[str, ...]:
        """The id that scenelog 1.0 gave the next row, or no id if it refused that row."""
        if not has_dice_and_results(self._columns) or "id" in self._columns or any(cells[self._width :]):
            return ()
        row = {name: tidy(cells[at]) if at < len(cells) else "" for name, at in self._columns.items()}
        secrecy = {name_key(row.get(name, "")) for name in SECRECY_COLUMNS} - _OPEN
        try:
            at = self._calendar.moment(row.get("date", ""), row.get("time", ""))
            roll = read_roll(row, []) if any(map(row.get, OF_A_ROLL)) or not row.get("text") else None
        except (Unreadable, Ambiguous):
            return ()
        if not secrecy <= _SECRET:
            return ()
        said = None if secrecy else [(roll.dice, roll.faces or roll.total)] if roll else row["text"]
        who = name_key(row.get("who") or row.get("player") or UNKNOWN)
        self._last = self._ids.next(at, self._last if at is None else None, who, said)
        return (self._last,)
