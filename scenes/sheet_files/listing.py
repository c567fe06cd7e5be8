"""Every sheet of an uploaded file, made ready to join a scene."""

from typing import NamedTuple

from ...events import Joined
from ..commands import Join
from ..commands.characters import FROM
from ..refusals import Malformed, Refused
from ..rules.common.sheets import Fields, build_sheet, merged
from ..rules.engine.rule_set import RuleSet
from .casts import Entry, words
from .reader import SheetFiles

MAX_LISTED = 3000


class ListedSheet(NamedTuple):
    """A sheet of a file, with the `fields` that a `join` takes and what those come to, or its refusal."""

    entry: Entry
    fields: Fields | None = None
    sheet: Joined | None = None
    refusal: Refused | None = None


def listed_sheets(file: str, text: str, rules: RuleSet) -> list[ListedSheet]:
    """The sheets in the text of a file. A file of which the game can take none is refused."""
    files = SheetFiles(uploads={file.strip(): text})
    if len(entries := files.entries(file)) > MAX_LISTED:
        raise Malformed(words("too-many-sheets", limit=MAX_LISTED))
    listed = [_listed(files, file, entry, rules) for entry in entries]
    if (refusal := listed[0].refusal) and all(one.refusal for one in listed):
        if refusal.code == "not-like-5e":  # No one creature is at fault.
            refusal.path = None
        raise refusal
    return listed


def _listed(files: SheetFiles, file: str, entry: Entry, rules: RuleSet) -> ListedSheet:
    try:
        step = files.whole_step({"do": Join.do, "who": entry.name, FROM: file, "like": entry.like}, rules)
        fields = {key: value for key, value in step.items() if key not in ("do", "who")}
        return ListedSheet(
            entry, fields, build_sheet(rules, entry.name, merged(rules.sheet_defaults, fields))
        )
    except Refused as refusal:
        return ListedSheet(entry, refusal=refusal)
