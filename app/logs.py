"""Opening a LOG, which is a campaign file or an export."""

from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from ..events import Broken, LogError, Newer
from ..scenes import Campaign, Malformed, Recording, misspelt
from ..text import Catalogue, name_key

words = Catalogue("storage")

PUBLIC = ""
"""In the place of a player, this asks for what everyone may know. It is the public view's `viewer`."""


def is_export(log: Path) -> bool:
    """True for an exported scene, known by its content. One in UTF-16 counts, to be refused as that."""
    if not log.is_file() or Campaign.is_at(log):
        return False
    with log.open("rb") as file:
        return file.read(4096).lstrip(b"\xef\xbb\xbf\xff\xfe\0").lstrip().startswith(b"{")


def refuse_export(log: Path) -> None:
    if is_export(log):
        raise LogError("is-export", place=log)


def open_campaign(log: Path, *, create: bool = False) -> Campaign:
    refuse_export(log)
    return Campaign(log, create=create)


class KeptOpen:
    """Whichever campaign is at a path now, for any thread of a program that others play through.

    No setup or step in it can name a file of this computer.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, Lock()
        self._opened: Campaign | None = None

    def campaign(self, *, create: bool = False) -> Campaign | None:
        """The campaign, opened anew if its file was replaced. None if there is no file, and none to make."""
        with self._lock:
            if self._opened is not None:
                try:
                    self._opened.check_in_place()
                except LogError as error:
                    if error.code != "moved":
                        raise
                    self.close()
            if self._opened is None and (create or self._path.exists()):
                self._opened = Campaign(self._path, create=create, reads_files=False)
            return self._opened

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()
            self._opened = None


@contextmanager
def recordings(
    log: Path, scene: str | None, player: str | None = None, *, every: bool = False
) -> Generator[list[Recording]]:
    """Open the named scene, or the one on the table, or with `every` all, as `player` may see them.

    For `PUBLIC`, they have only what everyone may know.
    """
    if is_export(log):
        yield [view_of(Recording.load(log, scene), player)]
        return
    if log.is_file() and not log.stat().st_size:  # It is as likely an export that failed as a new campaign.
        raise LogError("not-a-log", place=log)
    with Campaign(log, create=False) as campaign:
        if player == PUBLIC:
            yield campaign.public_views() if every and scene is None else [campaign.scene(scene).public()]
            return
        if player is None:
            yield [*campaign.scenes()] if every and scene is None else [campaign.scene(scene)]
            return
        check_is_player(player, campaign)
        yield campaign.views(player) if every and scene is None else [campaign.view(player, scene)]


def view_of(recording: Recording, player: str | None) -> Recording:
    """A scene as a player, the `PUBLIC` or, with None, its own viewer may see it."""
    if player is None:
        return recording
    return recording.public() if player == PUBLIC else recording.seen_by(player)


def check_is_player(player: str, campaign: Campaign) -> None:
    """Refuse a name that plays in no scene, or a typo would pass for a player with no secrets."""
    players: list[str] = []
    for scene in reversed(campaign.scenes()):
        with suppress(Broken, Newer):
            players += (theirs := [] if scene.prepared else scene.players)
            if name_key(player) in map(name_key, theirs):
                return
    raise Malformed("unknown-player", **misspelt(player, players))
