"""Why a file cannot be imported, and why one entry of it cannot be read."""

from collections.abc import Mapping
from typing import ClassVar

from ...events.errors import SceneLogError


class ImportFailed(SceneLogError):
    """The file as a whole cannot be imported. Nothing was stored."""

    wording: ClassVar[Mapping[str, str]] = {
        "no-such-file": "{place}: there is no such file.",
        "cannot-read": "{place}: cannot be read ({cause}).",
        "empty": "{place}: the file is empty.",
        "too-large": "{place}: this is larger than 1 GB, the most that can be imported at once.",
        "is-campaign": "{place}: this is a SQLite file. To bring in a scene from another campaign, "
        "`scenelog export` it and import that.",
        "is-zip": "{place}: this is a zip file or a workbook. Unpack it, or save the sheet as CSV UTF-8.",
        "not-utf-8": "{place}: this is not UTF-8 text. If it is a sheet, save it as CSV UTF-8.",
        "no-chat-in-folder": "{place}: this is neither a Foundry world nor its data/messages folder.",
        "damaged-folder": "{place}: the LevelDB files are cut short or damaged ({cause}). "
        "Shut Foundry down and copy the folder again.",
        "damaged-archive": "{place}: the archive's message data is cut short or damaged after {read}. "
        "Save the page again once it has loaded.",
        "no-messages": "{place}: read as {format}, this holds no messages or rolls.",
        "nothing-readable": "{place}: read as {format}, no entry makes sense. The first, {entry}: {cause}.",
        "no-header": "{place}: this is no Foundry log, Roll20 archive or scenelog export, and as a CSV sheet "
        "it lacks a header. A sheet needs a column for the dice (“dice” or “formula”) and one for what they "
        "showed (“faces” or “total”).",
        "bad-csv": "{place}: line {line} is not CSV ({cause}). Look there for a stray quotation mark.",
        "two-columns": "{place}: line {line}: two columns are headed “{heading}”. Rename one of them.",
        "which-date": "{place}: line {line}: “{value}” could have the day or the month first. "
        "Say which with --date-order dmy or --date-order mdy.",
        "mixed-dates": "{place}: line {line} has the day first, and line {other} the month. "
        "Write the dates one way, such as 2024-03-31.",
        "which-number": "{place}: line {line}: “{value}” could be a fraction or over a thousand. "
        "Write it without a thousands separator, or with another number of decimals.",
        "face-or-total": "{place}: line {line}: “{value}” could be the face or the total of {formula}. "
        "Change the heading “{heading}” to “face” or to “total”.",
    }


class Unreadable(SceneLogError):
    """One entry, or part of one. The import goes on and reports it."""

    wording: ClassVar[Mapping[str, str]] = {
        "not-a-message": "this is not a chat message ({cause})",
        "not-a-roll": "one of its rolls cannot be read ({cause})",
        "too-long": "the line is longer than {limit:,} characters",
        "odd-face": "a d{sides} cannot show “{value}”, so that result is kept but not counted",
        "unplaced-faces": "the faces of “{formula}” fit no one die, so they are kept but not counted",
        "no-such-face": "a d{sides} cannot show {face}",
        "no-dice": "“{value}” names no die, such as d20 or 2d6+3",
        "no-result": "it has neither faces nor a total",
        "wrong-face-count": "{formula} takes {expected:,}, and the row has {given:,} faces",
        "bad-faces": "“{value}” is not a list of faces",
        "bad-total": "“{value}” is not a number",
        "bad-date": "“{value}” is not a date from 1970 on",
        "which-zone": "“{value}” could be several time zones; write an offset, such as -05:00",
        "bad-secret": "“{value}” says neither that the roll is secret nor that it is not",
        "summary-row": "“{value}” heads a summary of other rows, not a roll",
        "extra-cells": "it has more cells than the header; put a cell with “{separator}” in quotation marks",
    }
