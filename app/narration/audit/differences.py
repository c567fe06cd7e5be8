"""The events of a step that changed, appeared or vanished, field by field."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ....scenes.corrections import EventChange
from ....text import Catalogue

words = Catalogue("audit")

_WIDEST_COLUMN = 44


def difference_rows(changes: Iterable[EventChange], cut_short: str | None = None) -> Iterator[str]:
    """A row for each event that came or went, and a table for each that changed."""
    for change in changes:
        old, new = change.recorded or {}, change.now or {}
        if old and new and old["type"] == new["type"]:
            yield from _side_by_side(old, new)
            continue
        if old:
            yield f"- {words('event-vanished', event=_named(old), fields=_in_a_row(old))}"
        if new:
            yield f"+ {words('event-appeared', event=_named(new), fields=_in_a_row(new))}"
    if cut_short is not None:
        yield f"  {words('cut-short', cause=cut_short)}"


def _named(event: Mapping[str, Any]) -> str:
    return f"{event['type']} ({event['who']})" if isinstance(event.get("who"), str) else event["type"]


def _value(event: Mapping[str, Any], field: str) -> str:
    return json.dumps(event[field], ensure_ascii=False, separators=(",", ":")) if field in event else "-"


def _in_a_row(event: Mapping[str, Any]) -> str:
    fields = (field for field, value in event.items() if field != "type" and value not in (None, [], {}))
    return " ".join(f"{field}={_value(event, field)}" for field in fields)


def _side_by_side(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    fields = ((field, _value(old, field), _value(new, field)) for field in {**old, **new})
    rows = [
        (_named(old), str(words("recorded")), str(words("now"))),
        *(one for one in fields if one[1] != one[2]),
    ]
    left, middle = (min(_WIDEST_COLUMN, max(len(row[at]) for row in rows)) for at in (0, 1))
    for at, (field, before, after) in enumerate(rows):
        yield f"{'≠' if at else ' '} {field:<{left}}  {before:<{middle}}  {after}"
