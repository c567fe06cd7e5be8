"""The JSON routes that decide a scene again, and store nothing."""

from contextlib import nullcontext
from typing import Any

from msgspec import Struct

from ....scenes import Recording, WhatIf
from ....scenes.commands import NameOrGame
from ....scenes.corrections import Change
from ....scenes.fields import Count, Many, Name, Named, Text, Written
from ....scenes.games import whole_game
from ....scenes.lines import parse_line
from ....scenes.moves import CorrectionForm, Role, correction_form
from ....scenes.session import Viewer
from ...narration.story.corrections import findings
from ..errors import WebError
from ..limits import HOUSE_RULE_SECONDS, WORK, time_limit
from ..live.reader import SectionView
from .endpoint import Endpoint


class PreviewBody(Written):
    command: Named[Any] | None = None
    line: Text | None = None


class WhatIfBody(Written):
    step: Count | None = None
    set: Named[Any] | None = None
    unset: Many[Name] = []
    without: Many[Count] = []
    rules: NameOrGame | None = None
    options: Named[Any] | None = None


class Otherwise(Struct):
    """How the scene would come out."""

    receipt: str
    """The receipt of the latest step that was taken into account. Send it as `seen` with the correction."""
    differs: list[int]
    refused: list[dict[str, Any]]
    changes: list[Change]
    unseen: list[int]
    later: list[dict[str, Any]]
    """Each later `scene` that a correction would run on into, with these same fields."""
    missing: dict[str, Any] | None
    """The next `dice` that a correction needs, with their `step`, `who`, `purpose` and `words`."""
    passing: dict[str, Any] | None
    """With `pass_turns`, `who` would have their turns passed, and the steps to `drop` all the same."""
    state: dict[str, Any]
    sections: list[SectionView]


def step_form(seen: Recording, viewer: Viewer, *, step: int) -> CorrectionForm:
    """A step's `command` as it stands, with the `blanks` in which to correct it or to ask for that."""
    return correction_form(seen.state, seen.rule_set, Role(viewer.player), step)


def preview(seen: Recording, draft: PreviewBody) -> Otherwise:
    """What a `correct` or a `void` would change, and the steps in its way. It needs no reason yet."""
    if (draft.command is None) == (draft.line is None):
        raise WebError("command-or-line")
    written = draft.command if draft.line is None else parse_line(draft.line, seen.rule_set, seen.state)
    return _otherwise(seen.receipt, seen.preview(written or {}))


def whatif(seen: Recording, viewer: Viewer, asked: WhatIfBody) -> Otherwise:
    """The scene with the same faces, but with other fields in a `step`, `without` steps, or other `rules`.

    The `rules` are a game's name or its table. Under a table, a player's question has a few seconds.
    """
    is_limited = viewer.player is not None and isinstance(asked.rules, dict)
    with time_limit(HOUSE_RULE_SECONDS) if is_limited else nullcontext():
        rules = None if asked.rules is None else whole_game(asked.rules, None)
        question: dict[str, Any] = dict(asked) | {"rules": rules}
        return _otherwise(seen.receipt, seen.whatif(**question))


def _otherwise(receipt: str, answer: WhatIf) -> Otherwise:
    sections = [SectionView(heading, lines) for heading, lines in findings(answer, advise=False)]
    return Otherwise(receipt, sections=sections, **answer.data())


ENDPOINTS = (
    Endpoint("GET", "api/steps/{step}/form", WORK, step_form),
    Endpoint("POST", "api/preview", WORK, preview, game_master_only=True),
    Endpoint("POST", "api/whatif", WORK, whatif),
)
