"""The mark that a step of the story carries once a void or a correction has changed it."""

from msgspec import Struct

from ...scenes.session import ViewerHistory
from ..narration import Line, narrate


class Mark(Struct, frozen=True):
    how: str
    """`corrected`, `voided`, or `overturned` by the correction of an earlier step."""
    by: int
    """The step that made the change."""
    lines: list[Line]
    """The story of the step as it now stands. A voided step has none."""


def mark_of(seen: ViewerHistory, number: int) -> Mark | None:
    """A step's mark, if the viewer can see that it has changed. A rewound story shows it too."""
    if (revised := seen.revised(number)) is None:
        return None
    how, by, now = revised
    return Mark(how, by, [] if how == "voided" else narrate(now, seen.as_it_stands(number)))
