"""One scene as JSON Lines: a header, then a line for each event."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from ..base import Value
from ..errors import Broken, LogError, Newer
from .codec import FORMAT_VERSION, UNREADABLE, encode
from .source import Head, Record, Source, checked

MAX_LINE = 64_000_000
"""The most characters in a line, which leaves room for the largest event that a scene file can cause."""

_WIDE_START = re.compile("\ufffd*\0?{\0")
"""How UTF-16, with or without its mark, starts when it is read as UTF-8."""

_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class _Version(msgspec.Struct):
    format: Literal["scenelog"]
    version: int


class _Header(_Version):
    scene: str
    viewer: str | None
    steps: _Count
    events: _Count
    hash: str


class _Line(Value, frozen=True):
    step: _Count
    event: dict[str, Any]
    hash: str
    sealed: list[Any] | None = None


_decode_line = msgspec.json.Decoder(_Line).decode


def export_lines(source: Source) -> Iterator[str]:
    head = source.head()
    enough = (one for one in range(1, FORMAT_VERSION) if head.position <= source.events_in_format(one))
    version = next(enough, FORMAT_VERSION)
    header = _Header("scenelog", version, source.name, source.viewer, head.step, head.position, head.hash)
    yield encode(header) + "\n"
    for step, body, link, sealed in source.records(head.step):
        parts = "" if sealed is None else f',"sealed":{sealed}'
        yield f'{{"step":{step},"event":{body}{parts},"hash":"{link}"}}\n'


class ExportFile(Source):
    """An export, streamed from its file on each reading. The chain is always checked."""

    def __init__(self, path: Path) -> None:
        self._path, self.place = path, str(path)
        _, first = next(self._lines(), (0, ""))
        if _WIDE_START.match(first):
            raise LogError("utf-16", place=path)
        try:
            version = msgspec.json.decode(first, type=_Version).version
            if version > FORMAT_VERSION:
                raise Newer("newer-format", place=path, version=version, known=FORMAT_VERSION)
            self._header = msgspec.json.decode(first, type=_Header)
        except UNREADABLE:
            if '"hash"' in first or '"scenelog"' in first:
                raise Broken("unreadable-header", place=self.place, step=0) from None
            raise LogError("not-a-log", place=path) from None
        self.name, self.viewer = self._header.scene, self._header.viewer

    def head(self) -> Head:
        return Head(self._header.events, self._header.steps, self._header.hash)

    def events_in_format(self, version: int) -> int:
        return self._header.events if self._header.version <= version else 0

    def may_grow(self) -> bool:
        return False

    def records(self, to: int | None = None, *, after: int = 0) -> Iterator[Record]:
        found, step, link = 0, 0, ""
        for record in checked(self._unchecked(), self.place):
            found, step, link = found + 1, record[0], record[2]
            if to is not None and step > to:
                return
            if found > after:
                yield record
        expected = self._header.events
        if found < expected:
            step = min(step + 1, self._header.steps)
            raise Broken("cut-off", place=self.place, step=step, found=found, expected=expected)
        if (found, step, link) != self.head():
            raise Broken("wrong-header", place=self.place, step=step)

    def _unchecked(self) -> Iterator[Record]:
        lines = self._lines()
        next(lines, None)
        step = 0
        for number, text in lines:
            try:
                line = _decode_line(text)
                # Encoded afresh, so that spacing and escapes, which mean nothing, change nothing.
                body, sealed = encode(line.event), None if line.sealed is None else encode(line.sealed)
            except UNREADABLE:
                step = step if text.startswith(f'{{"step":{step},') else step + 1
                raise Broken("unreadable-line", place=self.place, step=step, line=number) from None
            step = line.step
            yield step, body, line.hash, sealed

    def _lines(self) -> Iterator[tuple[int, str]]:
        try:
            # A byte that is not UTF-8 becomes U+FFFD, and the chain then names the step that holds it.
            with self._path.open(encoding="utf-8-sig", errors="replace") as file:
                for number, text in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                    if not text.isspace():
                        yield number, text
        except OSError as error:
            raise LogError("cannot-open", place=self.place, cause=error.strerror) from None
