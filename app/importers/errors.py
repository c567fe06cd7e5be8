"""Why a file cannot be imported, and why one entry of it cannot be read."""

import re

from ...events.errors import SceneLogError
from ...text.messages import Catalogue

words = Catalogue("import")

UNDECODABLE = (ValueError, RecursionError)
"""The errors that decoding raises on malformed text."""

_FIELD_AT_FAULT = re.compile(r"at `\$\.?([^`]{1,100})`$|missing required field `([^`]{1,100})`$")


class ImportFailed(SceneLogError):
    """The file as a whole cannot be imported. Nothing was stored."""

    words = words


class Unreadable(SceneLogError):
    """An entry, or part of one, cannot be read. The import goes on, and reports it."""

    words = words


def not_a_message(error: Exception) -> Unreadable:
    """Report a decoding error by the field that it names, since the decoder's own words are English."""
    found = _FIELD_AT_FAULT.search(str(error))
    return Unreadable("bad-field", field=found[1] or found[2]) if found else Unreadable("not-a-message")
