"""Reading one scene's records, and checking the hash chain that ties each to all before it."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..base import Event
from ..errors import Broken, Newer
from .codec import digest
from .seals import unseal

Record = tuple[int, str, str, str | None]
"""A stored event: its step, its JSON, its chain hash and its sealed parts. It is a bare tuple for speed."""


class Head(NamedTuple):
    """The end of a scene's chain."""

    position: int
    step: int
    hash: str


EMPTY = Head(0, -1, "0" * 64)


def checked(records: Iterable[Record], place: str, after: Head = EMPTY) -> Iterator[Record]:
    """Pass records on for as long as each follows from the one before."""
    last_step, previous = max(after.step, 0), after.hash
    for record in records:
        step, body, link, _ = record
        if digest(previous + body) != link:
            # A record that was moved here brings a step number from elsewhere.
            raise Broken("broken-chain", place=place, step=max(last_step, min(step, last_step + 1)))
        last_step, previous = step, link
        yield record


class Source(ABC):
    """One scene in a campaign file or an export, or a player's view of either."""

    name: str
    """The scene's name, such as `the-vault`."""
    place: str
    """The name of the file, for messages."""
    viewer: str | None
    """The player whose copy this is. None is the game master's, which has every sealed part."""

    @abstractmethod
    def head(self) -> Head: ...

    @abstractmethod
    def records(self, to: int | None = None, *, after: int = 0) -> Iterator[Record]:
        """The records in order, through step `to`, less the first `after`."""

    @abstractmethod
    def events_in_format(self, version: int) -> int:
        """How many of the first events were written in this earlier format, or one older still."""

    @abstractmethod
    def may_grow(self) -> bool:
        """True if steps can still be added to the scene."""

    def head_before(self, step: int) -> Head:
        """The head as it was before this step."""
        head = EMPTY
        for position, (number, _, link, _) in enumerate(self.records(step - 1) if step else (), 1):
            head = Head(position, number, link)
        return head

    def step_records(self, step: int) -> Iterator[Record]:
        """The records of one step. A step that has not been taken has none."""
        return self.records(step, after=self.head_before(step).position)

    def identity(self) -> str:
        """The first chain hash. A uid would not do: all scenes from one seed share theirs."""
        return next(self.checked_records(0))[2]

    def checked_records(self, to: int | None = None, *, after: Head = EMPTY) -> Iterator[Record]:
        """The records, raising `Broken` where the chain breaks or stops short of its head."""
        end, step = self.head().step if to is None else to, after.step
        for record in checked(self.records(to, after=after.position), self.place, after):
            step = record[0]
            yield record
        if step < max(end, 0):
            raise Broken("broken-chain", place=self.place, step=step + 1)

    def check_chain(self) -> None:
        deque(self.checked_records(), maxlen=0)

    @contextmanager
    def newer_only_if_intact(self) -> Generator[None]:
        """Check the chain before `Newer` is raised, as a damaged byte can look like a newer field."""
        try:
            yield
        except Newer:
            self.check_chain()
            raise

    def events(self, to: int | None = None) -> Iterator[Event]:
        with self.newer_only_if_intact():
            for step, body, _, sealed in self.records(to):
                yield unseal(body, sealed, place=self.place, step=step)

    def of_types(self, *kinds: type[Event]) -> Iterator[tuple[int, Event]]:
        """The public side of the events of these types, each with its step. No other event is decoded."""
        starts = tuple(f'{{"type":"{kind.__struct_config__.tag}"' for kind in kinds)
        with self.newer_only_if_intact():
            for step, body in self._starting_with(starts):
                yield step, unseal(body, None, place=self.place, step=step)

    def _starting_with(self, starts: tuple[str, ...]) -> Iterable[tuple[int, str]]:
        return ((step, body) for step, body, _, _ in self.records() if body.startswith(starts))

    def labelled(self, label: str, *, after: int = 0) -> Iterator[tuple[int, Event]]:
        """The public side of the events that have this label, each with its step."""
        with self.newer_only_if_intact():
            for step, body, _, _ in self.records(after=after):
                event = unseal(body, None, place=self.place, step=step)
                if event.label() == label:
                    yield step, event
