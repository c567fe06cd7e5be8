"""Errors as a stable code with parameters, and the words for those that storage raises."""

from collections.abc import Mapping
from typing import ClassVar


class SceneLogError(Exception):
    """Anything that scenelog reports to a person. `code` is stable; the wording may change."""

    wording: ClassVar[Mapping[str, str]] = {}

    def __init__(self, code: str, /, **params: object) -> None:
        super().__init__(code)
        self.code = code
        self.params = params

    def __str__(self) -> str:
        return self.wording[self.code].format_map(self.params)


class LogError(SceneLogError):
    """A campaign file or an export cannot be read or written."""

    wording: ClassVar[Mapping[str, str]] = {
        "no-such-file": "{place}: there is no such file.",
        "cannot-open": "{place}: cannot be opened ({cause}).",
        "not-a-log": "{place}: this is neither a scenelog campaign file nor an exported scene.",
        "newer-format": "{place}: this is format {version}, and this scenelog reads up to format {known}. "
        "Upgrade scenelog to open it.",
        "locked": "{place}: another program is keeping the file locked. Nothing was stored; "
        "close that program and try again.",
        "disk-full": "{place}: the disk is full. Nothing was stored; free some space and try again.",
        "read-only": "{place}: the file or its folder is read-only. Nothing was stored.",
        "disk-error": "{place}: the disk refused a read or a write ({cause}); it may be full. "
        "The steps already confirmed are safe.",
        "damaged": "{place}: the file is damaged ({cause}). Restore it from a backup.",
        "wrong-position": "{place}: the scene has moved on since it was read. Nothing was stored.",
        "rolled-back": "{place}: an earlier fault undid this whole batch. Nothing of it was stored.",
        "misuse": "{place}: {cause}",
        "exists": "{place}: this file already exists, and will not be overwritten.",
        "is-export": "{place}: this is JSON, not a campaign file. To play on from an export, "
        "`scenelog import` it. For a scene file, use `scenelog run FILE --log LOG`.",
    }


class Broken(LogError):
    """A scene's events are not what was written. `step` is the first bad one."""

    wording: ClassVar[Mapping[str, str]] = {
        "broken-chain": "the chain breaks: an event was changed, removed, added or moved "
        "(even sorting its keys or recoding its accents is a change)",
        "unreadable-event": "an event cannot be read ({cause})",
        "unreadable-line": "line {line} is cut short or is not an event",
        "cut-off": "the export ends after {found} of its {expected} events",
        "unreadable-header": "the export's first line, its header, is missing or was changed",
        "wrong-header": "the export does not end where its header says",
        "wrong-secret": "a sealed part does not match its commitment",
        "out-of-order": "the steps are not numbered in order",
        "senseless": "an event makes no sense after those before it",
    }

    def __init__(self, code: str, /, *, place: str, step: int, **params: object) -> None:
        super().__init__(code, place=place, step=step, **params)
        self.step = step

    @property
    def cause(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return f"{self.params['place']}: step {self.step}: {self.cause}."
