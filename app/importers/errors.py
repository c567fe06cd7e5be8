"""Why a file cannot be imported, and why one entry of it cannot be read."""

import re

from ...events.errors import SceneLogError
from ...text.messages import Catalogue

words = Catalogue("import")

UNDECODABLE = (ValueError, RecursionError)
"""What decoding raises on text that is not what it should be."""

_FIELD_AT_FAULT = re.compile(r"at `\$\.?([^`]{1,100})`$|missing required field `([^`]{1,100})`$")


class ImportFailed(SceneLogError):
    """The file as a whole cannot be imported. Nothing was stored."""

    words = words


class Unreadable(SceneLogError):
    """One entry, or part of one. The import goes on and reports it."""

    words = words


def not_a_message(error: Exception) -> Unreadable:
    """The decoder's own words are English, so only the field that it names is passed on."""
    found = _FIELD_AT_FAULT.search(str(error))
    return Unreadable("bad-field", field=found[1] or found[2]) if found else Unreadable("not-a-message")
