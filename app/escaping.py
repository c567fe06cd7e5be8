"""Escaping users' text, so that a terminal or a spreadsheet shows it and does not obey it."""

import re

LEFT_BY_JSON = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
"""The ranges of control characters that a JSON encoder does not escape by itself."""
CONTROLS = f"\x00-\x1f{LEFT_BY_JSON}"


def safe(text: str) -> str:
    """Escape control characters, which could move a cursor, forge a line or reorder one."""
    if text.isprintable():  # Most text is, and the pattern is then never compiled.
        return text
    return re.sub(f"[{CONTROLS}]", lambda found: found[0].encode("unicode_escape").decode(), text)


_GUARD_HERE = re.compile(r"""(?:^|(?<=;))(?=['"\s]*[-=+@＝＋－＠])""")


_GUARD = re.compile(r"""(?:^|(?<=;))'(?=['"\s]*[-=+@＝＋－＠])""")


def guarded(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula, so that it is taken as text."""
    # A spreadsheet that splits at semicolons starts a cell after each of those too.
    return _GUARD_HERE.sub("'", safe(text))


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell
