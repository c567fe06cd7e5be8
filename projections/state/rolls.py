"""A roll as it stands."""

from msgspec import Struct

from ...events import Damaged, Harmed, Helped, Origin, Played, Rolled, RolledElsewhere, Staked, Tested
from ...events.rolls import Critical

AnyRoll = Tested | Played | Helped | Damaged | Rolled | RolledElsewhere
"""Every event that makes a roll. They are spelt out because a snapshot is decoded by its annotations."""


class Roll(Struct, gc=False):
    """A roll as it now stands. What the reader may not see is None."""

    step: int
    event: AnyRoll
    """The event that made the roll, with later adjustments and rerolls applied."""
    voided: bool = False
    superseded: tuple[tuple[int, ...], ...] = ()
    """Earlier faces of the roll that no longer count."""
    harms: tuple[Harmed, ...] = ()
    """What damage did to each of its targets."""
    bonuses: tuple[Rolled, ...] = ()
    """The dice that conditions added to a test."""
    cancelled: bool = False
    """True for a hit that a reaction left without consequences."""
    staked: Staked | None = None
    """The consequences of a test that is held."""
    corrected: bool = False
    """True if a correction has made the roll differ from what the table first saw."""

    @property
    def harm(self) -> Harmed | None:
        return self.harms[0] if self.harms else None

    @property
    def dealt(self) -> int | None:
        """The damage that was dealt to the first target, after their resistance and reduction."""
        return None if self.harm is None else self.harm.dealt

    @property
    def label(self) -> str | None:
        return self.event.caption

    @property
    def who(self) -> str | None:
        return self.event.who

    @property
    def origin(self) -> Origin:
        return self.event.origin

    @property
    def secret(self) -> bool:
        return self.event.secret

    @property
    def faces(self) -> list[int] | None:
        return None if self.event.withheld or isinstance(self.event, Played) else list(self.event.faces)

    @property
    def cards(self) -> list[str] | None:
        return list(self.event.cards) if isinstance(self.event, Played) and not self.event.withheld else None

    @property
    def kept(self) -> int | None:
        return self.event.kept

    @property
    def total(self) -> int | None:
        return self.event.total

    @property
    def critical(self) -> Critical | None:
        return self.event.critical

    @property
    def outcome(self) -> str | None:
        return self.event.outcome

    @property
    def margin(self) -> int | None:
        return self.event.margin
