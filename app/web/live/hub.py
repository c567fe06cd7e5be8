"""Where the server's event loop meets the threads that read and write the campaign."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import TypeVar

from ....scenes import LogError, Recording
from ..errors import WebError
from ..limits import MAX_QUESTIONS
from .news import gather
from .reader import Reader, RequestView
from .served_file import Access, ServedFile, Viewer, as_seen
from .streams import Streams
from .writer import Writer

T = TypeVar("T")


class Hub:
    def __init__(self, file: ServedFile) -> None:
        self._file, self._reader, self._writer = file, Reader(file), Writer(file)
        self._reading, self._writing = (ThreadPoolExecutor(1, name) for name in ("reader", "writer"))
        self._studying: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._questions = Counter[str | None]()
        self._lockout: tuple[float, LogError] | None = None
        self.streams = Streams(lambda places: _on(self._reading, lambda: gather(self._reader, places)))

    @asynccontextmanager
    async def running(self) -> AsyncGenerator[None]:
        tasks = [asyncio.create_task(work) for work in (self.streams.run(), self._read_ahead())]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            self._writing.shutdown(cancel_futures=True)
            self._reading.shutdown(cancel_futures=True)
            self._file.stop_serving()

    async def read(self, question: Callable[[RequestView], T]) -> T:
        return await _on(self._reading, lambda: question(self._reader.look()))

    async def write(self, action: Callable[[Writer], T]) -> T:
        """Those who queued behind a write that found the file locked share its answer, not its wait again."""
        asked = time.monotonic()

        def in_turn() -> T:
            if self._lockout is not None and asked < self._lockout[0]:
                raise self._lockout[1].with_traceback(None)
            try:
                return action(self._writer)
            except LogError as error:
                if error.code == "locked":
                    self._lockout = time.monotonic(), error
                raise

        done = await _on(self._writing, in_turn)
        self.streams.wake()
        return done

    async def study(self, viewer: Viewer, work: Callable[[Recording], T]) -> T:
        """Work slowly on the viewer's view of their scene."""
        return await self.browse(viewer, lambda access: work(as_seen(access.find(viewer), viewer.player)))

    async def look_back(self, viewer: Viewer, work: Callable[[list[Recording]], T]) -> T:
        """The same, on the scene that they named or else on all that they may open."""

        def on_scenes(access: Access) -> T:
            if viewer.scene is None:
                return work(access.open_to(viewer.player))
            return work([as_seen(access.find(viewer), viewer.player)])

        return await self.browse(viewer, on_scenes)

    async def browse(self, viewer: Viewer, work: Callable[[Access], T]) -> T:
        """Slow reading gets a thread of its own, so play goes on. A link has one at a time."""
        if self._questions[viewer.player] >= MAX_QUESTIONS:
            raise WebError("too-fast")
        self._questions[viewer.player] += 1
        try:
            async with self._studying[viewer.player]:
                return await asyncio.to_thread(lambda: work(self._file.access()))
        finally:
            self._questions[viewer.player] -= 1

    async def _read_ahead(self) -> None:
        """While the links are being passed round."""
        while await _on(self._reading, self._reader.read_ahead):
            pass


async def _on(thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    """The context goes along, since it holds the reader's language."""
    return await asyncio.wrap_future(thread.submit(copy_context().run, work))
