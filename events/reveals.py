"""Which secrets have been opened."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from .base import Seal
from .scene import Revealed

Subject = str | int | None
"""What a reveal opens: a character by name or alias, a challenge by its opening step, or everything."""


def subjects_of(event: Revealed) -> tuple[Subject, ...]:
    if event.who is None:
        return (event.opened,)
    return (event.who,) if event.alias is None else (event.who, event.alias)


class Reveals(Struct):
    latest: dict[Subject, int] = {}
    """The latest step at which each subject was revealed."""

    def opened(self, step: int, who: str | None, challenge: int | None) -> bool:
        """True if a secret made at `step`, about this character or challenge, has been revealed since."""
        return any(step < self.latest.get(subject, -1) for subject in (None, who, challenge))


class RevealIndex:
    """Every reveal of a scene, with the earlier steps that it bears on. Add to it in the order of play."""

    def __init__(self) -> None:
        self._revealed: defaultdict[Subject, list[int]] = defaultdict(list)
        self._sealed_since: defaultdict[Subject, list[int]] = defaultdict(list)
        self._openings: list[tuple[int, int]] = []
        """Pairs of a reveal's step and a sealed step."""

    def add_reveal(self, step: int, event: Revealed) -> None:
        subjects = subjects_of(event)
        for subject in subjects:
            self._revealed[subject].append(step)
        opened = (sealed for subject in subjects for sealed in self._sealed_since.pop(subject, ()))
        self._openings += ((step, sealed) for sealed in sorted(opened))

    def add_seals(self, step: int, seals: Iterable[Seal]) -> None:
        for subject in _subjects(seals):
            self._sealed_since[subject].append(step)

    def as_of(self, step: int, seals: Iterable[Seal]) -> Reveals:
        """The reveals through `step`, as far as they concern these seals."""
        revealed = ((subject, self._revealed.get(subject, ())) for subject in _subjects(seals))
        return Reveals(
            {subject: at[count - 1] for subject, at in revealed if (count := bisect_right(at, step))}
        )

    def opened_between(self, after: int, through: int) -> list[int]:
        """The steps that the reveals in this span may have opened."""
        first, end = (bisect_right(self._openings, (step + 1, -1)) for step in (after, through))
        return [sealed for _, sealed in self._openings[first:end]]


def _subjects(seals: Iterable[Seal]) -> set[Subject]:
    """The subjects whose reveal would open one of these seals."""
    return {subject for seal in seals for subject in (None, seal.who, seal.challenge)}
