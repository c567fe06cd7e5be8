"""Taking an exported scene into a campaign that may hold part of it already."""

from ...events import StepTaken
from ...events.errors import Broken
from ...events.store.log import Log, Stream
from ...events.store.seals import unseal
from ...events.store.source import Record, Source
from ...text.messages import Catalogue
from ...text.names import name_key
from ..campaign import Campaign, log_of
from ..fairness import logged_rolls
from ..scene import Recording, source_of
from ..steps import check_whole
from .messages import Added


class Untrusted(Broken):
    """An export is refused, as it fails its audit or disagrees with the campaign's copy."""

    words = Catalogue("import")


def check_export(export: Recording) -> None:
    if problems := export.audit().problems:
        place = source_of(export).place
        raise Untrusted("fails-audit", place=place, step=problems[0].step, problem=problems[0].message)
    check_whole(source_of(export))


def add_export(campaign: Campaign, export: Recording) -> Added:
    """Store what is new in an export that has passed `check_export`.

    Stored rows never change, so an export that opens more of their secrets becomes a further copy.
    """
    source, added = source_of(export), Added()
    with campaign.batch():
        copies = _copies(export, log_of(campaign))
        shown = {roll.hash for copy in copies for roll in logged_rolls(copy) if not roll.withheld}
        for roll in logged_rolls(source):
            if roll.hash not in shown:
                added.add(roll.event)
        added.known = min(export.last_step, max((copy.head().step for copy in copies), default=0))
        added.steps = export.last_step - added.known
        as_open = [copy for copy in copies if _agrees_and_shows_as_much(copy, source)]
        if other := next((copy for copy in copies if _forks(copy) != _forks(source)), None):
            step = min(_forks(other) ^ _forks(source))
            raise Untrusted("forked", place=source.place, step=step, scene=other.name, campaign=other.place)
        if any(copy.head().position >= source.head().position for copy in as_open):
            return added
        if own := next((copy for copy in as_open if _reader(copy) == _reader(source)), None):
            own.extend(source)
        added.scenes.append(name := (own or campaign.adopt(export)).name)
        if own is None:
            campaign.stage.hold_back(name, "aside")
    return added


def _reader(copy: Source) -> str | None:
    """Whose copy it is: None for the game master's, and empty for the public one."""
    return copy.viewer and name_key(copy.viewer)


def _copies(export: Recording, log: Log) -> list[Stream]:
    """The campaign's copies of a scene, by uid and first hash. All scenes from one seed share a uid."""
    first = export.identity
    streams = log.with_uid(export.replay(0).started.uid)
    return [stream for stream in streams if (head := stream.head_at(1)) and head.hash == first]


def _agrees_and_shows_as_much(copy: Stream, export: Source) -> bool:
    """True if the copy has each sealed part of the export, as far as both go. Raises if they diverge."""
    shows_as_much = True
    for ours, theirs in zip(copy.records(), export.records(), strict=False):
        if ours[2] != theirs[2]:
            raise Untrusted(
                "diverges", place=export.place, step=theirs[0], scene=copy.name, campaign=copy.place
            )
        if ours[3] != theirs[3] and not _closed_seals(ours, copy) <= _closed_seals(theirs, export):
            shows_as_much = False
    return shows_as_much


def _forks(source: Source) -> set[int]:
    return {event.step for event in source.events() if isinstance(event, StepTaken) and event.forked}


def _closed_seals(record: Record, source: Source) -> set[str]:
    step, body, _, sealed = record
    return {seal.hash for seal in unseal(body, sealed, place=source.place, step=step).seals}
