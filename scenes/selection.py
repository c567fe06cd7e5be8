"""Choosing the scenes that a report covers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar, cast

from ..events.errors import Broken, LogError, Newer
from .scene import Recording, source_of, stored
from .steps import check_whole
from .storage.staging import is_prepared

T = TypeVar("T")


class UnreadableScene(NamedTuple):
    """A scene that a report leaves out, because it is damaged or from a newer scenelog."""

    scene: str
    step: int


def skipping_damaged(
    recordings: Iterable[Recording], work: Callable[[list[Recording]], T]
) -> tuple[T, tuple[UnreadableScene, ...]]:
    """Do some work on the scenes that can be read, and list the rest. With none to read, it raises."""
    scenes = list(recordings)
    try:
        return work(scenes), ()
    except (Broken, Newer):
        faults = {scene: fault for scene in scenes if (fault := _fault_of(scene))}
        if len(faults) in (0, len(scenes)):
            raise
    left_out = (
        UnreadableScene(scene.name, cast("int", fault.params["step"])) for scene, fault in faults.items()
    )
    return work([scene for scene in scenes if scene not in faults]), tuple(left_out)


def _fault_of(recording: Recording) -> LogError | None:
    try:
        check_whole(source_of(recording))
        recording.replay()
    except (Broken, Newer) as fault:
        return fault
    return None


def played(recordings: Iterable[Recording]) -> list[Recording]:
    """The recordings, less the scenes that are only prepared."""
    return [one for one in recordings if not is_prepared(stored(one))]


def distinct_scenes(recordings: Iterable[Recording]) -> list[Recording]:
    """One copy of each scene: the one that goes furthest, and then the game master's."""
    copies: dict[str, list[Recording]] = {}
    for recording in recordings:
        copies.setdefault(recording.identity, []).append(recording)
    return [
        max(same, key=lambda one: (one.last_step, stored(one).viewer is None)) for same in copies.values()
    ]
