"""How a kind shows where a challenge stands. The terminal and the browser each know how to draw these."""

from typing import NamedTuple

from ....text.messages import Message

Label = Message | str
"""A bare word is looked up as `label.WORD` in the rule set's catalogue, and else shown as it is."""


class Track(NamedTuple):
    """A row of boxes that fill up, towards an end that is `good` or bad."""

    label: Label
    reached: int
    length: int
    good: bool = True


class Balance(NamedTuple):
    """Marks for and against, and those still to come."""

    up: int
    down: int
    waiting: int = 0


class Clock(NamedTuple):
    """Time that passes an `interval` at a time, perhaps towards a deadline."""

    elapsed: int
    interval: int
    deadline: int | None = None
    unit: str | None = None


class Figures(NamedTuple):
    """A table of labelled values."""

    rows: tuple[tuple[Label, int | str], ...]


Shape = Track | Balance | Clock | Figures
