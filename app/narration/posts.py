"""A post for a forum or a chat: the story since the last one, whom the table waits for, and a receipt."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Corrected, Revealed, Voided
from ...projections import command_of
from ...scenes import Malformed, Recording, Step
from ...scenes.session import ViewerHistory
from ...text import Catalogue
from .lines import Line, LineMaker, detail, faint, line, strong
from .markup import FORMATS, Format, marked_up, receipt_in
from .story import narrate
from .waiting import waited_for, waiting_lines

words = Catalogue("posts")
_say = LineMaker(words)

_LINE_END = {"text": "\n", "markdown": "  \n", "bbcode": "\n"}
"""CommonMark runs lines together unless they end in two spaces."""


class Post(NamedTuple):
    text: str
    """The whole post, ready to paste."""
    receipt: str
    """The receipt of its last step."""
    next: int
    """The step that the next post starts from."""
    waiting: list[str]
    """The characters whom the table waits for."""

    def data(self) -> dict[str, Any]:
        return self._asdict()


def post(
    recording: Recording,
    start: int = 0,
    to: int | None = None,
    *,
    format: Format = "text",
    player: str | None = None,
) -> Post:
    """The steps from `start` through `to` as a post, in the reader's language.

    It holds only what everyone may know, whoever's view the recording is. With a `player` it is a private
    message instead, which holds what they may know and says so.
    """
    if format not in FORMATS:
        raise Malformed(words("unknown-format", format=str(format)[:40], choices=FORMATS))
    view = recording.public() if player is None else recording.seen_by(player, stranger=True)
    check_span(view, start, to)
    view.check_chain()
    seen = view.history(to)
    last = seen.history.last
    story = [told for number in range(start, last + 1) for told in step_in_post(seen, number, start, last)]
    state, receipt = seen.state(), seen.history.receipt(last)
    heading = [line(strong(state.title))] if start else []  # Step 0 tells the title itself.
    if player is not None:
        heading.append(_say("only-for", "strong", player=view.viewer))
    blocks = [heading, story or [_say("nothing-new")], waiting_lines(state)]
    written = [[marked_up(one, format) for one in block] for block in blocks if block]
    label, onward = (marked_up(one, format) for one in (_say("receipt"), _say("next", step=last + 1)))
    written.append([f"{label} {receipt_in(receipt, format)}", onward])
    text = "\n\n".join(map(_LINE_END[format].join, written)) + "\n"
    return Post(text, receipt, last + 1, waited_for(state))


def check_span(recording: Recording, start: int, to: int | None) -> None:
    """Refuse to start after `to`, or after the step that the scene will take next."""
    if to is not None and 0 <= to < start:
        raise Malformed(words("from-after-to", start=start, to=to))
    if not 0 <= start <= recording.last_step + 1:
        raise Malformed("no-such-step", step=start, last=recording.last_step)


def step_in_post(seen: ViewerHistory, number: int, start: int, known: int) -> list[Line]:
    """A step's story under its number, as it was known at step `known`.

    It also tells what the step changes of those that the thread has read, which are the ones before `start`.
    """
    step, state = seen.at(number, known)
    story = narrate(step, state)
    story += map(detail, _taken_back(seen, step, known))
    if any(isinstance(event, Revealed) for event in step.events):
        story += map(detail, _opened(seen, number, start))
    if not story:
        return []
    return [line(faint(f"{number} · " if number else ""), story[0]), *map(detail, story[1:])]


def _taken_back(seen: ViewerHistory, step: Step, known: int) -> Iterator[Line]:
    """The story of each step that this one voids or drops, since its post may be far up the thread."""
    gone = [event.step for event in step.events if isinstance(event, Voided)]
    gone += (number for event in step.events if isinstance(event, Corrected) for number in event.dropped)
    for number, story in zip(gone, _stories(seen, gone, step.number - 1, known), strict=True):
        yield _say("no-longer-stands", step=number)
        yield from map(detail, story)


def _opened(seen: ViewerHistory, reveal: int, start: int) -> Iterator[Line]:
    """The steps of earlier posts that read otherwise after a reveal, told again."""
    opened = (number for number in seen.opened_by(reveal) if number < start)
    standing = [number for number in opened if not seen.history.is_voided(number, reveal)]
    before, after = (_stories(seen, standing, known, known) for known in (reveal - 1, reveal))
    for number, was, now in zip(standing, before, after, strict=True):
        if news := [told for told in now if told not in was]:
            yield _say("now-reads", step=number)
            yield from map(detail, news if number == 0 else now)


def _stories(seen: ViewerHistory, numbers: list[int], at: int, known: int) -> list[list[Line]]:
    """Some steps as corrections had left them by step `at`, with the secrets that were open at `known`."""
    if not numbers:
        return []
    index = seen.at(at, known)[1].undo.index.indexed()
    versions = {number: tuple(index.latest(number)) if number else () for number in numbers}
    stories: list[list[Line]] = []
    for number, events in versions.items():
        step, state = seen.at(number, known)
        if events:
            step = replace(step, events=events, command=command_of(events))
        stories.append(narrate(step, state))
    return stories
