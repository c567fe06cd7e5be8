"""The campaign that is served: whichever file is at its path now."""

from contextlib import ExitStack
from pathlib import Path
from threading import Lock

from ....scenes import Campaign, LogError
from ..errors import WebError
from .access import Access


class ServedFile:
    """Any thread may use it. The file is created by the first scene, wherever that is started."""

    def __init__(self, path: Path, *, typed_dice: bool = False, read_only: bool = False) -> None:
        self.typed_dice, self.read_only = typed_dice, read_only
        self._path, self._existed = path, path.exists()
        self._opened: Campaign | None = None
        self._lock, self._mark = Lock(), ExitStack()
        self._mark.enter_context(Campaign.served(path))

    def access(self, *, create: bool = False) -> Access:
        with self._lock:
            if self._opened is not None:
                try:
                    self._opened.check_in_place()
                    return Access(self._opened)
                except LogError as error:
                    if error.code != "moved":
                        raise
                self._close()
            if not (create or self._path.exists()):
                raise WebError("no-campaign-file" if self._existed else "no-scene-yet")
            self._opened, self._existed = Campaign(self._path, create=create), True
            return Access(self._opened)

    def stop_serving(self) -> None:
        self._close()
        self._mark.close()

    def _close(self) -> None:
        if self._opened is not None:
            self._opened.close()
            self._opened = None
