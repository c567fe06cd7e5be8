"""Events that correct an earlier step, and a player's appeal for a correction (K14)."""

from typing import Any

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


class Corrected(Event, frozen=True):
    """The last event of a correction. Restated steps replace the old, and the `dropped` ones are void."""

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
