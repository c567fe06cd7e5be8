"""What a whole campaign shows: a search, a recap, luck and fairness."""

from collections.abc import Iterable

from ....events import SceneStarted
from ....scenes import Step
from ....scenes.looking_back import UnreadableScene, query_tokens, text_tokens, words
from ....scenes.looking_back.finding import Excerpt, Found
from ....text import in_page
from ..lines import Line, LineMaker, faint, line, plain
from ..story import narrate_alone, narrate_or_quote

say = LineMaker(words)


def left_out(unreadable: Iterable[UnreadableScene]) -> list[Line]:
    """A line for each scene that a report could not read."""
    return [say("unreadable", scene=one.scene, step=one.step) for one in unreadable]


def story_of(step: Step, started: SceneStarted) -> str:
    """What `find` needs to match a step by its story: all that can be told of it alone, as one text."""
    with in_page(None):  # The index is stored, and is the same whoever asks first.
        return "\n".join(map(plain, narrate_alone(step, started)))


_MOST_LINES = 4


def excerpt_lines(excerpt: Excerpt, text: str = "") -> list[Line]:
    """A step in a few lines. Of a long one, such as a fight, it gives those with the words of `text`."""
    lines = narrate_or_quote(excerpt.step, excerpt.started)
    if len(lines) > _MOST_LINES:
        lines = [*(_matching(lines, text) or lines)[:_MOST_LINES], line(faint("…"))]
    if excerpt.voided_at is not None:
        lines.append(say("voided-at", "notice", step=excerpt.voided_at))
    elif excerpt.corrected_at is not None:
        lines.append(say("corrected-at", "notice", step=excerpt.corrected_at))
    return lines


def tally_of(found: Found) -> Line:
    count, shown = len(found.steps), len(found.excerpts)
    key = "found-none" if not count else "found" if shown == count else "found-more"
    return say(key, count=count, shown=shown)


def _matching(lines: list[Line], text: str) -> list[Line]:
    """The lines that have the most of the words, each with the indented lines that belong to it."""
    sought, blocks = set(query_tokens(text)), list[list[Line]]()
    for one in lines:
        if not blocks or not plain(one).startswith(" "):
            blocks.append([])
        blocks[-1].append(one)
    counts = [len(sought.intersection(text_tokens(" ".join(map(plain, one))).split())) for one in blocks]
    most = max(1, *counts)
    return [one for block, count in zip(blocks, counts, strict=True) if count == most for one in block]
