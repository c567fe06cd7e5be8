"""A campaign's nights: the stretches of play between silences of more than six hours.

Only the public side of each step is read, so a scene's part in a night is the same for all who may open it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ...events import Corrected, Rolled, StepTaken, Voided
from ...events.errors import Broken
from ...events.store.source import Head, Source
from ...projections.revisions.step_index import PERMANENT
from ..importing.messages import NIGHT_GAP
from ..importing.nights import IMPORTED
from ..scene import Recording, stored
from ..selection import UnreadableScene, distinct_scenes, played, skipping_damaged
from ..storage.streams import start_of

_DAY = 24 * 60 * 60 * 1000
_UPKEEP = frozenset((
    *PERMANENT, "note", "close", "reopen", "abandon", "end-rounds",
    "join", "carry", "leave", "edit", "change", "rest", "condition", "clear",
    "declare", "define", "auto", "open", "deal", "reorder",
))  # fmt: skip
"""The commands that set a scene up or keep it in order. People use them between nights too."""


class NightScene(NamedTuple):
    """The steps of one scene that were taken on one night."""

    scene: str
    title: str
    first: int
    last: int


class Night(NamedTuple):
    number: int
    """The night's place among the nights that were listed, from 1."""
    began: int
    """The time of the first step of play, in milliseconds since 1970."""
    ended: int
    scenes: tuple[NightScene, ...]
    """The scenes, in the order in which they were played."""
    date_only: bool = False
    """True if it was imported with a date and no time of day. That date is the same in every time zone."""

    def data(self) -> dict[str, Any]:
        return self._asdict() | {"scenes": [one._asdict() for one in self.scenes]}


class Nights(NamedTuple):
    nights: list[Night]
    """Oldest first."""
    unreadable: tuple[UnreadableScene, ...] = ()


class _Sitting(NamedTuple):
    """A stretch of play within one scene."""

    began: int
    ended: int
    steps: NightScene
    date_only: bool


_MOST_REMEMBERED = 5000
_remembered: dict[tuple[str, Head], list[_Sitting]] = {}
"""The sittings of a scene, by its name and the end of its chain, which pins every step."""


def list_nights(recordings: Iterable[Recording]) -> Nights:
    """The nights on which these scenes were played. A scene that is only prepared has none."""
    return Nights(*skipping_damaged(played(recordings), nights_of))


def nights_of(recordings: Iterable[Recording]) -> list[Night]:
    """The nights of some scenes, oldest first. A damaged scene may raise `LogError`."""
    sittings = (one for scene in distinct_scenes(recordings) for one in _remembered_sittings(stored(scene)))
    groups: list[list[_Sitting]] = []
    ended = 0
    for sitting in sorted(sittings, key=lambda one: one.began):
        if not groups or sitting.began - ended > NIGHT_GAP:
            groups.append([])
        groups[-1].append(sitting)
        ended = max(ended, sitting.ended)
    return [_night(number, group) for number, group in enumerate(groups, 1)]


def _night(number: int, sittings: Sequence[_Sitting]) -> Night:
    scenes: dict[str, NightScene] = {}
    for _, _, steps, _ in sittings:
        scenes[steps.scene] = scenes.get(steps.scene, steps)._replace(last=steps.last)
    ended, date_only = max(one.ended for one in sittings), all(one.date_only for one in sittings)
    return Night(number, sittings[0].began, ended, tuple(scenes.values()), date_only)


def _remembered_sittings(source: Source) -> list[_Sitting]:
    """A scene's sittings. A server lists them again and again, and reads only the scenes that have grown."""
    if (sittings := _remembered.get(key := (source.name, source.head()))) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        sittings = _remembered[key] = list(_sittings(source))
    return sittings


def _sittings(source: Source) -> Iterator[_Sitting]:
    """A scene's stretches of play. Each takes in the upkeep of the six hours before and after it."""
    started = start_of(source)
    times, plays = _times_and_plays(source)
    stretches: list[list[int]] = []
    for step in plays:
        if not stretches or times[step] - times[stretches[-1][-1]] > NIGHT_GAP:
            stretches.append([])
        stretches[-1].append(step)
    last = 0
    for stretch in stretches:
        began, ended = times[stretch[0]], times[stretch[-1]]
        first = bisect_left(times, began - NIGHT_GAP, last + 1)
        last = bisect_right(times, ended + NIGHT_GAP) - 1
        date_only = started.rules == IMPORTED and began == ended and not began % _DAY
        yield _Sitting(began, ended, NightScene(source.name, started.title, first, last), date_only)


def _times_and_plays(source: Source) -> tuple[list[int], list[int]]:
    """The time of each step, which never runs back, and the steps of play that were not taken back."""
    times, plays, do = [0], set[int](), None
    dropped: dict[int, set[int]] = {}
    for step, event in source.of_types(StepTaken, Voided, Corrected, Rolled):
        if isinstance(event, StepTaken):
            if step != len(times):
                raise Broken("out-of-order", place=source.place, step=len(times))
            times.append(event.at)
            if (do := str(event.command.get("do"))) not in _UPKEEP:
                plays.add(step)
        elif isinstance(event, Voided):
            plays.discard(event.step)
            plays |= dropped.pop(event.step, set())
        elif isinstance(event, Corrected):
            dropped[step] = plays.intersection(event.dropped)
            plays -= dropped[step]
        elif do == "note" and step < len(times):  # In play by post, a note may carry the dice.
            plays.add(step)
    return list(accumulate(times, max)), sorted(plays)
