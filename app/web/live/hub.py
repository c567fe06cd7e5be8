"""Where the server's event loop meets the threads that read and write the campaign."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from typing import TypeVar

from ....scenes import LogError, Recording, SceneLogError
from ....scenes.session import Viewer
from ..errors import WebError
from ..limits import MAX_QUESTIONS
from .reader import RequestView, reading
from .served_file import ServedFile, WebAccess
from .streams import Streams, gather

T = TypeVar("T")

_READ_AHEAD = 500
"""The steps that are read ahead at a time, which is all that a request can be kept waiting for."""


class Hub:
    """One thread answers from memory. Another writes, since it may have to wait for the file's lock."""

    def __init__(self, file: ServedFile) -> None:
        self._file = file
        self._reading, self._writing = (ThreadPoolExecutor(1, name) for name in ("reader", "writer"))
        self._studying: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._questions = Counter[str | None]()
        self._lockout: tuple[float, LogError] | None = None
        self.streams = Streams(lambda places: _on(self._reading, lambda: gather(file, places)))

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
        def answer() -> T:
            with reading(self._file) as view:
                return question(view)

        return await _on(self._reading, answer)

    async def write(self, action: Callable[[ServedFile], T]) -> T:
        """Change the campaign. Writes that queued behind one that found the file locked share its error."""
        if self._file.read_only:
            raise WebError("read-only-table")
        asked = time.monotonic()

        def in_turn() -> T:
            if self._lockout is not None and asked < self._lockout[0]:
                raise self._lockout[1].with_traceback(None)
            try:
                return action(self._file)
            except LogError as error:
                if error.code == "locked":
                    self._lockout = time.monotonic(), error
                raise

        done = await _on(self._writing, in_turn)
        self.streams.wake()
        return done

    async def study(self, viewer: Viewer, work: Callable[[Recording], T]) -> T:
        """Work slowly on the viewer's view of their scene."""
        return await self.browse(viewer, lambda access: work(access.view(viewer)))

    async def look_back(self, viewer: Viewer, work: Callable[[list[Recording]], T]) -> T:
        """Work slowly on the scene that a viewer named, or else on all that they may open."""

        def on_scenes(access: WebAccess) -> T:
            return work(access.views(viewer.player) if viewer.scene is None else [access.view(viewer)])

        return await self.browse(viewer, on_scenes)

    async def browse(self, viewer: Viewer, work: Callable[[WebAccess], T]) -> T:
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
        """Read the scene on the table while the links are being passed round."""
        with suppress(SceneLogError):  # Whoever asks for the scene is told what is wrong.
            while await self.read(lambda view: view.access.read_ahead(_READ_AHEAD)):
                pass


async def _on(thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    """Run work on a thread, in this context, which holds the reader's language."""
    return await asyncio.wrap_future(thread.submit(copy_context().run, work))
