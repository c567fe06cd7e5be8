"""Finding steps by their words, their character and their kind."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from itertools import repeat
from typing import NamedTuple

from msgspec.structs import replace

from ...events import SceneStarted
from ...events.store.database import Database
from ...events.store.log import Log, Stream
from ...events.store.source import EMPTY, Head
from ...events.store.view import PlayerView
from ...projections.revisions.step_index import StepIndex, command_of
from ...text.keywords import SHARED
from ...text.messages import language
from ...text.names import name_key
from ..commands import COMMANDS
from ..refusals import Malformed, misspelt
from ..rules.installed import narration_rules, newest_rules, rule_set_names
from ..scene import Recording, stored
from ..selection import UnreadableScene, skipping_damaged
from ..steps import Step
from ..storage import streams
from ..storage.search_index import GAME_MASTER, IndexEntry, Revised, SearchIndex, with_index
from . import words
from .indexing import Story, index_entries, query_tokens, tag, tokeniser, with_translations

__all__ = ["Excerpt", "Found", "find"]

LONGEST_QUERY = 1000
_EVENTS_BETWEEN_REPORTS = 2000

_Scene = tuple[Recording, Stream]
Progress = Callable[[int, int], None]
"""A callback that takes how many events have been indexed, and how many there are."""


class Excerpt(NamedTuple):
    """A step that was found, as it now stands and as its reader may see it."""

    scene: str
    started: SceneStarted
    step: Step
    voided_at: int | None = None
    corrected_at: int | None = None


class Found(NamedTuple):
    steps: list[tuple[str, int]]
    """Every match as a scene's name and a step's number, in the order of the scenes and of play."""
    excerpts: list[Excerpt]
    """The excerpts of the matches that were asked for, in the same order."""
    unreadable: tuple[UnreadableScene, ...] = ()


class _Query(NamedTuple):
    tokens: Sequence[str]
    story: Story | None
    progress: Progress | None

    @property
    def edition(self) -> str:
        """The part of the index to ask: that of the reader's language, or the one that has no story."""
        return "" if self.story is None else language()


def find(
    recordings: Iterable[Recording],
    text: str = "",
    *,
    who: str | None = None,
    kind: str | None = None,
    limit: int = 20,
    offset: int = 0,
    progress: Progress | None = None,
    story: Story | None = None,
) -> Found:
    """The steps that have every word of `text`, were taken or rolled in by `who`, and are of this `kind`.

    A step has the words that people wrote in it, and with `story` all that this tells of it.
    There are excerpts of the last `limit` matches, once the last `offset` are passed over.
    """
    if any(len(given or "") > LONGEST_QUERY for given in (text, who, kind)):
        raise Malformed(words("query-too-long", most=LONGEST_QUERY))
    tokens = query_tokens(text)
    tokens += [] if who is None else [tag("who", who)]
    tokens += [] if kind is None else [tag("kind", _in_english(kind))]
    found, unreadable = skipping_damaged(
        recordings, partial(_find, _Query(tokens, story, progress), limit, offset)
    )
    return found._replace(unreadable=unreadable)


def _find(query: _Query, limit: int, offset: int, recordings: list[Recording]) -> Found:
    with ExitStack() as stack:
        by_file = defaultdict[Database, list[_Scene]](list)
        for recording in recordings:
            stream = _as_stream(recording, stack)
            by_file[stream.database].append((recording, stream))
        found = Found([], [])
        # From the last file back, since the excerpts are counted from the end.
        for database, some in reversed(by_file.items()):
            passed = len(found.steps)
            page = range(max(offset, 0) - passed, max(offset, 0) + limit - passed)
            steps, excerpts, _ = with_index(Log(database), query.edition, partial(_search, some, query, page))
            found.steps[:0], found.excerpts[:0] = steps, excerpts
        return found


def _in_english(kind: str) -> str:
    known = {*COMMANDS, "start", "import"}
    if (do := SHARED.english("do", kind, known)) is not None:
        return do
    for rules in filter(None, map(newest_rules, rule_set_names())):
        if (do := rules.lexicon.english("do", kind, rules.vocabulary)) is not None:
            return do
    raise Malformed("unknown-command", **misspelt(kind, sorted(known), "do"))


def _as_stream(recording: Recording, stack: ExitStack) -> Stream:
    """A recording's stream. An export is first read into a campaign in memory."""
    if isinstance(source := stored(recording), Stream):
        return source
    with (database := stack.enter_context(closing(Database(None, create=True)))):
        return streams.copy(source, Log(database))


def _search(scenes: list[_Scene], query: _Query, page: range, index: SearchIndex) -> Found:
    """Search the scenes of one file. `page` counts matches from the latest."""
    _catch_up(index, [stream for _, stream in scenes], query)
    by_viewer = {
        viewer: index.steps_with(query.tokens, GAME_MASTER if viewer is None else name_key(viewer))
        for viewer in {recording.viewer for recording, _ in scenes}
    }
    found = Found([], [])
    for recording, stream in reversed(scenes):
        steps, passed = by_viewer[recording.viewer].get(stream.number, []), len(found.steps)
        on_page = steps[::-1][max(page.start - passed, 0) : max(page.stop - passed, 0)]
        found.steps[:0] = zip(repeat(recording.name), steps)
        found.excerpts[:0] = _excerpts(index, (recording, stream), on_page[::-1])
    return found


def _catch_up(index: SearchIndex, scenes: Sequence[Stream], query: _Query) -> None:
    heads, progress = index.heads(), query.progress
    behind = {one: one.head().position - heads.get(one.number, EMPTY).position for one in scenes}
    total, done = sum(behind.values()), 0

    def advance(events: int) -> None:
        nonlocal done
        done += events
        if progress is not None and (done % _EVENTS_BETWEEN_REPORTS < events or done == total):
            progress(min(done, total), total)

    def entries(stream: Stream, known: Head, end: Head) -> Iterator[IndexEntry | Revised]:
        tokens = tokeniser(started := streams.start_of(stream), query.story)
        return with_translations(index_entries(stream, known, end, tokens, advance), narration_rules(started))

    for stream in filter(behind.get, behind):
        index.extend(stream, partial(entries, stream))


def _excerpts(index: SearchIndex, scene: _Scene, steps: list[int]) -> Iterator[Excerpt]:
    recording, stream = scene
    view = Recording(stream if recording.viewer is None else PlayerView(stream, recording.viewer))
    step_index = cache(partial(_step_index, view))
    for number in steps:
        step = next(view.steps(start=number))  # With no end, so that later reveals count.
        excerpt = Excerpt(recording.name, streams.start_of(stream), step)
        yield _as_revised(excerpt, step_index()) if _may_be_revised(index, stream, number) else excerpt


def _may_be_revised(index: SearchIndex, stream: Stream, step: int) -> bool:
    """A quick test, so that a whole scene is read only for a step that a void or correction may touch."""
    if index.was_revised(stream.number, step):
        return True
    return index.may_be_patched(stream.number, step) and any(
        sealed for *_, sealed in stream.step_records(step)
    )


def _step_index(view: Recording) -> StepIndex:
    try:
        return StepIndex.of(view.events())
    except LookupError:
        view.replay()  # It raises the error that names the damaged step.
        raise


def _as_revised(excerpt: Excerpt, index: StepIndex) -> Excerpt:
    """An excerpt as voids and corrections have left it for its reader."""
    step, number = excerpt.step, excerpt.step.number
    if version := index.restated(number):
        step = replace(step, command=command_of(version), events=tuple(version))
    standing = (by for by in index.corrections if by not in index.ended)
    changing = (by for by in standing if any(one.step == number and one.after for one in index.revisions(by)))
    corrected_at = max(changing, default=None)
    return excerpt._replace(step=step, voided_at=index.ended.get(number), corrected_at=corrected_at)
