"""Events that correct an earlier step, and a player's appeal for a correction (K14)."""

from typing import Any, Literal

from msgspec import json
from msgspec.structs import replace

from . import cards, challenges, characters, consequences, imports, offstage, rolls, scene, turns
from .base import Event, Value, locate_field

Fact = (
    scene.SceneStarted
    | scene.StepTaken
    | scene.Noted
    | scene.Voided
    | scene.Revealed
    | scene.Closed
    | scene.Reopened
    | scene.KeyUsed
    | scene.Rekeyed
    | characters.Joined
    | characters.Edited
    | characters.Carried
    | characters.Rested
    | characters.Left
    | characters.LuckSpent
    | characters.Changed
    | characters.Harmed
    | characters.WentDown
    | characters.GotUp
    | characters.ConditionStarted
    | characters.ConditionsAged
    | characters.Cleared
    | characters.Unaffected
    | consequences.AbilitiesDefined
    | consequences.ConditionDefined
    | consequences.Used
    | consequences.Begun
    | consequences.AutoSet
    | consequences.Waiting
    | consequences.Resumed
    | consequences.Cancelled
    | consequences.HitSpent
    | consequences.Buffered
    | consequences.Retained
    | consequences.Said
    | consequences.Stipulated
    | consequences.Staked
    | offstage.Offstage
    | offstage.Entered
    | rolls.Tested
    | rolls.Played
    | rolls.Helped
    | rolls.Damaged
    | rolls.Rolled
    | rolls.Adjusted
    | rolls.Rerolled
    | rolls.Settled
    | rolls.Rejudged
    | challenges.Opened
    | challenges.Abstained
    | challenges.Progressed
    | challenges.Raised
    | challenges.Ticked
    | challenges.Ended
    | challenges.Ruled
    | challenges.HelpLapsed
    | turns.ReactionDeclared
    | turns.RoundsStarted
    | turns.OrderReopened
    | turns.Reseated
    | turns.ActionsRecounted
    | turns.Seated
    | turns.Reordered
    | turns.TurnStarted
    | turns.TurnPassed
    | turns.ActionSpent
    | turns.ActionBroken
    | turns.Triggered
    | turns.Reacted
    | turns.EffectStarted
    | turns.EffectsAged
    | turns.Won
    | turns.RoundsEnded
    | cards.Shuffled
    | cards.Drew
    | cards.Discarded
    | imports.Posted
    | imports.RolledElsewhere
)
"""Every event that a correction can restate. A new event type must be listed here to be read back."""


class Restated(Event, frozen=True):
    """One event of an earlier `step`, as decided again. It is wrapped so as not to count as a new one."""

    step: int
    event: Fact

    @property
    def fact(self) -> Event:
        """The event, with the seals that the reader cannot open."""
        return self.event if self.seals == self.event.seals else replace(self.event, seals=self.seals)

    def label(self) -> str | None:
        return self.event.label()


class Patch(Value, frozen=True, array_like=True):
    """Sealed fields to `set` and `unset` in the event at `place` in an earlier `step`."""

    step: int
    place: int
    set: dict[str, Any]
    unset: tuple[str, ...] = ()

    def applied(self, event: Event) -> Event:
        table = json.decode(json.encode(event))
        for path in self.unset:
            holder, key = locate_field(table, path)
            del holder[key]
        for path, value in self.set.items():
            holder, key = locate_field(table, path)
            holder[key] = value
        return json.decode(json.encode(table), type=type(event))


class Patched(Event, frozen=True):
    """What a correction changed in one audience's secrets, in steps that look as they did from outside.

    The patches are sealed for that audience. The event is there even with none, so others learn nothing.
    """

    patches: tuple[Patch, ...] = ()


class Slot(Value, frozen=True, array_like=True):
    """Which roll of a step some dice are for. Its names are those of the step as it was first taken."""

    purpose: Literal["test", "save", "bonus", "damage", "roll"]
    who: str | None
    site: str | None
    after_tests: int
    """How many tests the roller had made in the step, which ties damage to its hit. A test itself has 0."""
    repeat: int
    """How many rolls of the step came before that are the same in all the above."""


class DiceAdded(Event, frozen=True):
    """Dice that an earlier `step` lacked, and that a correction rolled or was given.

    Rolled ones stay with their slot even if the correction is undone, so that nobody gets a second try.
    """

    step: int
    origin: rolls.Origin
    who: str | None = None
    slot: Slot | None = None
    dice: tuple[int, ...] = ()
    faces: tuple[int, ...] = ()
    given: bool = False
    """True if the command gave the faces."""
    secret: bool = False
    """True if the faces are sealed, as those of their roll are."""


class Postponed(Event, frozen=True):
    """A correction of `step` was not made, because of what came of the dice that it rolled. Those stay."""

    step: int
    reason: str


class Corrected(Event, frozen=True):
    """A correction's last event but for its key. Restated steps replace the old; `dropped` ones are void."""

    step: int
    reason: str
    dropped: tuple[int, ...] = ()


class Appealed(Event, frozen=True):
    """A character's player asked for a correction of `step`. What they ask, and why, is sealed."""

    who: str
    step: int
    reason: str | None = None
    set: dict[str, Any] | None = None
    unset: tuple[str, ...] = ()


class Dismissed(Event, frozen=True):
    """The appeal against `step` was turned down."""

    step: int
    reason: str
