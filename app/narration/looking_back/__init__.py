"""What a whole campaign shows: a search, a recap, luck and fairness."""

from collections.abc import Iterable

from ....scenes.looking_back import words
from ....scenes.selection import UnreadableScene
from ..lines import Line, LineMaker

say = LineMaker(words)


def left_out(unreadable: Iterable[UnreadableScene]) -> list[Line]:
    """A line for each scene that a report could not read."""
    return [say("unreadable", scene=one.scene, step=one.step) for one in unreadable]
