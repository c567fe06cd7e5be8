"""Writing CSV, and a sheet of rolls that the importer of sheets can read back."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Any, cast

from ..events import RolledElsewhere
from ..projections import Roll
from ..scenes import Recording
from ..scenes.importing import own_id_prefix
from ..scenes.looking_back import standing_timeline
from ..text import name_key
from .escaping import guarded
from .tables.rolls import RollRow, RollRows


def csv_lines(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff"  # Without the mark, Excel misreads every accent.
    writer = csv.writer(cast("Any", SimpleNamespace(write=str)))  # `writerow` returns what `write` does.
    for row in chain([columns], rows):
        yield writer.writerow([round(cell, 6) if isinstance(cell, float) else cell for cell in row])


COLUMNS = (*RollRow._fields, "scenelog id")


def rolls_csv(recordings: Iterable[Recording]) -> Iterator[str]:
    """The lines of a CSV file, with a row for each roll that the reader may see."""
    return csv_lines(COLUMNS, chain.from_iterable(map(_rows, recordings)))


def _rows(recording: Recording) -> Iterator[Iterable[object]]:
    """The rows of the table `rolls`, with what the importer needs to know each again and keep its secret."""
    rows = RollRows(recording.name)
    for standing in standing_timeline(recording):
        rows.add(standing)
    own, blind = own_id_prefix(recording), set(_blind(recording, rows.rolls))
    for number, (roll, row) in enumerate(rows, 1):
        if roll.event.withheld:
            continue
        cells = dict(zip(COLUMNS, map(_cell, (*row, f"{own}{roll.step}-{number}")), strict=True))
        if isinstance(imported := roll.event, RolledElsewhere):
            cells["scenelog id"] = guarded(imported.message)
            cells["total"] = imported.decimal or roll.total
            cells["secret"] = "blind" if number in blind else cells["secret"] or "veiled" * imported.veiled
        yield cells.values()


def _cell(value: object) -> object:
    return guarded(value) if isinstance(value, str) else "yes" * value if isinstance(value, bool) else value


def _blind(recording: Recording, rolls: Sequence[Roll]) -> Iterator[int]:
    """The numbers of the imported rolls that are kept from their own roller, as they must stay in a sheet."""
    viewer, secret = recording.viewer, defaultdict[str | None, list[int]](list)
    for at, roll in enumerate(rolls):
        if isinstance(roll.event, RolledElsewhere) and roll.secret:
            secret[roll.event.player].append(at)
    for player, places in secret.items():
        if player is None or (viewer is not None and name_key(viewer) != name_key(player)):
            yield from (at + 1 for at in places)  # Another player's copy cannot tell.
        else:
            theirs = recording.seen_by(player, stranger=True).state.rolls
            yield from (at + 1 for at in places if theirs[at].event.seals)
