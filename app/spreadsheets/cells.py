"""Writing CSV, with people's text made safe for a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from types import SimpleNamespace
from typing import Any, cast

from ..controls import safe

_GUARD_HERE = re.compile(r"""(?:^|(?<=;))(?=['"\s]*[-=+@＝＋－＠])""")
_GUARD = re.compile(r"""(?:^|(?<=;))'(?=['"\s]*[-=+@＝＋－＠])""")


def guarded(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula, so that it is taken as text."""
    # A spreadsheet that splits at semicolons starts a cell after each of those too.
    return _GUARD_HERE.sub("'", safe(text))


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell


def csv_lines(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff"  # Without the mark, Excel misreads every accent.
    writer = csv.writer(cast("Any", SimpleNamespace(write=str)))  # `writerow` returns what `write` does.
    for row in chain([columns], rows):
        yield writer.writerow([round(cell, 6) if isinstance(cell, float) else cell for cell in row])
