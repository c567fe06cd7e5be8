"""Opening a LOG, which is a campaign file or an export."""

from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..events import Broken, LogError, Newer
from ..scenes import Campaign, Malformed, Recording, misspelt
from ..text import Catalogue, name_key

words = Catalogue("storage")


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


@contextmanager
def recordings(
    log: Path, scene: str | None, player: str | None = None, *, every: bool = False, public: bool = False
) -> Generator[list[Recording]]:
    """Open the named scene, or the one on the table, or with `every` all, as `player` may see them.

    With `public`, they have only what everyone may know.
    """
    if public and player is not None:
        raise Malformed(words("as-or-public"))
    if is_export(log):
        export = Recording.load(log, scene)
        yield [export.public() if public else export if player is None else export.seen_by(player)]
        return
    if log.is_file() and not log.stat().st_size:  # It is as likely an export that failed as a new campaign.
        raise LogError("not-a-log", place=log)
    with Campaign(log, create=False) as campaign:
        if public:
            yield campaign.public_views() if every and scene is None else [campaign.scene(scene).public()]
            return
        if player is None:
            yield [*campaign.scenes()] if every and scene is None else [campaign.scene(scene)]
            return
        _check_is_player(player, campaign)
        yield campaign.views(player) if every and scene is None else [campaign.view(player, scene)]


def _check_is_player(player: str, campaign: Campaign) -> None:
    """Refuse a name that plays in no scene, or a typo would pass for a player with no secrets."""
    players: list[str] = []
    for scene in reversed(campaign.scenes()):
        with suppress(Broken, Newer):
            players += (theirs := [] if scene.prepared else scene.players)
            if name_key(player) in map(name_key, theirs):
                return
    raise Malformed("unknown-player", **misspelt(player, players))
