"""A line of a sheet as the rolls that it stands for, each with its fields in plain English."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...spreadsheets.cells import unguarded
from ..errors import Unreadable
from ..markup import squeezed
from .cells import NATURAL, taken_apart, whole_number
from .dates import plain_date, plain_time
from .layout import Layout
from .vocabulary import ANSWERS, NO_VALUES, SUMMARIES, as_one_word, folded

Row = dict[str, str]

_STRICTEST_FIRST = ("unclear", "blind", "secret", "veiled", "open")
_BLANK = dict.fromkeys(("date", "time", "faces", "total", "result", "label", "text"), "") | {"secret": "open"}
_MOST_IN_A_COUNT = 100_000


class Entry(NamedTuple):
    row: Row
    column: int | None = None
    """The column of the entry's series, if it is in one."""
    times: int = 1


def tidy(text: str) -> str:
    return text if text.isalnum() else squeezed(unguarded(text))


def entries(cells: Sequence[str], layout: Layout) -> Iterator[Entry | Unreadable]:
    first = next(filter(None, cells))
    if layout.headings and any(cells[len(layout.headings) :]):
        yield Unreadable("extra-cells", separator=layout.separator)
    elif first[0].isalpha() and as_one_word(first) in SUMMARIES:
        yield from () if layout.is_tally else [Unreadable("summary-row", value=first)]
    else:
        yield from _entries([*map(tidy, cells), *[""] * (layout.width - len(cells))], layout)


def _entries(cells: Sequence[str], layout: Layout) -> Iterator[Entry | Unreadable]:
    row = _row(cells, layout)
    if layout.is_tally and as_one_word(row["faces"]) in SUMMARIES:
        return
    if not layout.series:
        row = _plain_results(row)
        yield _counted(row, None, row["count"]) if "count" in row else Entry(row)
    for at, series in layout.series.items():
        if folded(cells[at]) not in NO_VALUES:
            own = row | {name: value for name, value in series._asdict().items() if value}
            own["text"] = " — ".join(filter(None, (series.text, row["text"])))
            if layout.is_tally:
                yield _counted(own, at, cells[at])
            else:
                yield Entry(_plain_results(own | {"faces": cells[at]}), at)


def _counted(row: Row, column: int | None, count: str) -> Entry | Unreadable:
    digits = whole_number(count) or "0"
    if not digits.isdecimal() or len(digits) > 9 or int(digits) > _MOST_IN_A_COUNT:
        return Unreadable("bad-count", value=count[:60], limit=_MOST_IN_A_COUNT)
    return Entry(row, column, int(digits))


def _row(cells: Sequence[str], layout: Layout) -> Row:
    row = _BLANK | {name: cells[at] for name, at in layout.columns.items()}
    row["date"], row["time"] = plain_date(row["date"]), row["time"] and plain_time(row["time"])
    if layout.shared:
        _add_shared(row, [(meaning, cells[at]) for at, meaning in layout.shared.items()])
    return row


def _add_shared(row: Row, shared: list[tuple[str, str]]) -> None:
    labels, faces = ([one for meaning, one in shared if meaning == name] for name in ("label", "one face"))
    row["label"], row["text"] = " ".join(labels), " — ".join(filter(None, [*labels, row["text"]]))
    if faces:
        row["faces"] = " ".join(face for face in faces if folded(face) not in NO_VALUES)
    answers = [
        (_secrecy(meaning, one), one) for meaning, one in shared if meaning in ("secret", "blind", "public")
    ]
    row["secret"], row["secret as written"] = min(
        answers, key=lambda answer: _STRICTEST_FIRST.index(answer[0]), default=("open", "")
    )


def _secrecy(column: str, text: str) -> str:
    """Read who may see a row. An empty cell is a no, so under `public` it means a secret."""
    answer = ANSWERS.get(as_one_word(text), "unclear") if text else "no"
    if answer in ("yes", "no"):
        answer = "secret" if (answer == "yes") != (column == "public") else "open"
    return "blind" if answer == "secret" and column == "blind" else answer


def _plain_results(row: Row) -> Row:
    if written := row.pop("dice with faces", None):
        row |= {name: value for name, value in taken_apart(written).items() if value}
    number, die = row.get("number", ""), row.get("dice", "").lower().lstrip("d")
    if number.isdecimal() and die.isdecimal():
        row["dice"] = f"{number}d{die}"
    for name in ("total", "result", "faces"):
        row[name] = row[name] and whole_number(row[name])
        if not row[name] or row[name].isdecimal():
            continue
        if folded(row[name]) in NO_VALUES:
            row[name] = ""
        elif natural := NATURAL.fullmatch(folded(row[name])):
            row[name], row["natural"] = "", natural[1] or natural[2]
            row["total"] = natural[3] or row["total"]
    row["faces"] = row["faces"] or row.get("natural", "")
    return row
