"""The secret fields of each type of event. `RULES` has a row for all, so none is public by oversight."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from ... import events as types
from ...events import (
    Adjusted,
    Appealed,
    AutoSet,
    Begun,
    Buffered,
    CardsMoved,
    Changed,
    ConditionStarted,
    Damaged,
    Event,
    Harmed,
    Joined,
    KeyUsed,
    Noted,
    Opened,
    Played,
    Progressed,
    Raised,
    Rolled,
    RollEvent,
    Settled,
    Shuffled,
    Staked,
    StepTaken,
    Stipulated,
    Tested,
    Used,
    Waiting,
    Won,
    is_bonus,
    picks_target,
)
from ...events.agenda import Aftermath, Answer, CloseHit, Fall, Job, Rejudge, Task
from ...events.rolls import KEYED
from ...events.store.seals import Secret
from ...text.names import name_key
from ..rules.common.held import nd_is_hidden
from ..rules.common.writing import stored_ability
from ..rules.engine.stage import Stage
from .sealer import (
    APPEAL,
    CARDS,
    OF_A_BEARER,
    PUBLIC,
    PUBLIC_OF_A_SHEET,
    Rolling,
    Sealer,
    also_for,
    hides_faces,
    is_veiled,
    others,
)

_GIVE_AWAY_DAMAGE = ("response", "dealt", "total", "damage_type", "half", "halved_by")
_GIVE_AWAY_SHEET = ("attribute", "skill", "terms", "term", "under", "formula", "site")
_FACES = ("dice", "faces", "dropped", "fates")
_OF_A_SOURCE = ("each_turn", "ends_on", "sustained")


class EventSealer(Sealer):
    def of_events(self, events: Sequence[Event]) -> list[list[Secret]]:
        """The secrets of each event of a step, but for its command and its key."""
        found = [[] if (rule := RULES[type(event)]) is None else rule(self, event) for event in events]
        causes = _secret_causes(events, self.state.started.common_version)
        for place, roll in causes if Harmed in map(type, events) else ():
            found[place] = found[place] or [self.for_owner(_GIVE_AWAY_DAMAGE, roll.who, roll.challenge)]
        return found

    def of_progress(self, event: Progressed) -> list[Secret]:
        if event.standing.total is None or self.format_2:
            return []
        rolls = self.state.challenges[event.challenge].latest
        return self.for_owners(("standing.total",), [who for who in rolls if rolls[who].veiled])

    def of_opening(self, event: Opened) -> list[Secret]:
        nd = [self.for_game_master(("nd",), None, event.challenge)] if event.hidden else []
        return nd + self.of_methods(event, event.settings.get("methods", ()), "", "extra.")

    def of_raise(self, event: Raised) -> list[Secret]:
        return [self.for_game_master(("by", "nd", "reason"), None, event.challenge)] if event.hidden else []

    def of_sheet(
        self, event: Joined | Changed | Harmed | Buffered | AutoSet | types.Retained
    ) -> list[Secret]:
        """A game's own rule may forget to mark a change to a hidden sheet, which is sealed all the same."""
        unmarked = not isinstance(event, Joined) and self.state.started.common_version > 2
        if not (event.hidden or (unmarked and self.hides(event.who))):
            return []
        return [self.for_owner(others(event.__struct_fields__, PUBLIC_OF_A_SHEET), event.who)]

    def of_condition(self, event: ConditionStarted) -> list[Secret]:
        """All see a condition's name and how long it lasts. What a hidden sheet gives or gets is sealed."""
        source = event.source
        found = [self.for_owner(_OF_A_SOURCE, source)] if event.hidden else []
        if self.hides(event.who) and not self.format_2:
            has_dice = source is not None or event.hidden or isinstance(event.modifier, str)
            fields = (*OF_A_BEARER, *["modifier"] * has_dice, *(() if found else ("each_turn", "ends_on")))
            found.append(self.for_owner(fields, event.who))
        return found

    def of_offstage(self, event: types.Offstage) -> list[Secret]:
        return (
            [Secret(("fact",), who=self.state.covers[name_key(event.fact.who)].alias)] if event.fact else []
        )

    def of_definitions(self, event: types.AbilitiesDefined) -> list[Secret]:
        """The abilities of a game that the scene stores are public, as all of that game is (G1)."""
        stored = self.rules.abilities.items() if self.rules.source else ()
        public = {name.strip(): stored_ability(name, one) for name, one in stored}
        return [] if all(public.get(one.name) == one for one in event.abilities) else [Secret(("abilities",))]

    def of_rest(self, event: types.Rested) -> list[Secret]:
        return [self.for_owner(("refilled",), event.who)] if event.short and self.hides(event.who) else []

    def of_use(self, event: Used) -> list[Secret]:
        return [self.for_owner(("spent",), event.who)] if event.hidden else []

    def of_long_action(self, event: Begun) -> list[Secret]:
        if self.any_hidden((event.command or {}).get("saves", ())):
            return [Secret(("command",))]
        return [self.for_owner(("command",), event.who)] if event.secret or self.hides(event.who) else []

    def of_waiting(self, event: Waiting) -> list[Secret]:
        """Choices are their owner's. The rest of the step is secret if any of its abilities is."""
        own = ("choices",) if event.awaits == "reaction" else ("attribute", "skill") * self.hides(event.who)
        found = [self.for_owner(own, event.who)] if own else []
        jobs = [job for job in (event.agenda.jobs if event.agenda else ()) if self._is_secret(job)]
        if event.hidden:
            found.append(self.for_owner(("nd",), event.source))
        if event.awaits == "reaction" and jobs and jobs[-1].secret:
            found.append(self.for_owner(("name",), jobs[-1].source))
        if event.agenda and any(map(self._may_tell_of_a_sheet, event.agenda.tasks)):
            return [*found, Secret(("agenda",))]
        if any("saves" in (job.manner or ()) or (job.kind == "condition" and job.hidden) for job in jobs):
            return [*found, Secret(("agenda",))]
        return found + self.for_owners(("agenda",), [job.source for job in jobs])

    def _may_tell_of_a_sheet(self, task: Task) -> bool:
        """True for a task that may hold a hidden sheet's harm or shaped roll, or lie on one that does."""
        rules = self.rules
        if not (rules.sustaining or rules.dying or rules.shaped_by_nd or rules.shaped_by_terms):
            return False
        if isinstance(task, Answer | Rejudge | Fall | CloseHit):
            return task.aim.target is not None and self.hides(task.aim.target)
        return isinstance(task, Aftermath) and self.hides(task.who)

    def _is_secret(self, job: Job) -> bool:
        return job.secret or job.hidden or (job.source is not None and self.hides(job.source))

    def of_stipulations(self, event: Stipulated) -> list[Secret]:
        return [self.for_game_master(("each", "then", "nds"), None, event.challenge)] if event.hidden else []

    def of_stakes(self, event: Staked) -> list[Secret]:
        return [self.for_game_master(("then",), event.who, None)] if event.hidden else []

    def of_victory(self, event: Won) -> list[Secret]:
        return [self.for_owner(("side",), event.who[0])] if event.hidden else []

    def of_note(self, event: Noted) -> list[Secret]:
        return [self.for_owner(("text", "to"), event.who, to=event.to)] if event.secret else []

    def of_appeal(self, event: Appealed) -> list[Secret]:
        return [self.for_owner(APPEAL, event.who)]

    def of_cards(self, event: CardsMoved) -> list[Secret]:
        return [self.for_owner(CARDS, event.who)] if event.secret else []

    def of_shuffle(self, _: Shuffled) -> list[Secret]:
        return [Secret(CARDS)]

    def sealed_elsewhere(self, event: Event) -> NoReturn:
        raise TypeError(f"no rule may yield a {type(event).__name__}")

    def of_roll(self, event: Rolling) -> list[Secret]:
        """Each part is opened by its own reveal, so a challenge's gives away no hidden sheet."""
        (of_nd, test), of_sheet = self._fields_of_nd(event), self._fields_of_sheet(event)
        # Beside either the ND or the total, a field such as the margin gives away the other.
        of_both = () if self.format_2 else tuple(field for field in of_nd if field in of_sheet)
        of_sheet, of_nd = others(of_sheet, of_nd), others(of_nd, of_both)
        if of_nd and "site" not in of_sheet and getattr(event, "call", None) is not None:
            of_nd = (*of_nd, "site")
        found: list[Secret] = []
        if event.secret:
            fields = others(event.__struct_fields__, {*PUBLIC, *of_nd, *of_sheet, *of_both})
            own = self.for_owner(fields, event.who, event.challenge, also_for(event))
            found.append(Secret(fields) if self._may_tell_of_a_foe(event) else own)
        if of_nd:
            found.append(self._of_nd(of_nd, test))
        if of_both:
            found.append(Secret(of_both, who=event.who if found[-1].who == event.who else None))
        if of_sheet:
            found.append(self.for_owner(of_sheet, event.who))
        return found

    def _may_tell_of_a_foe(self, event: Event) -> bool:
        """True for a secret die for a target, if its size may depend on someone else's hidden sheet."""
        if not (isinstance(event, Rolled) and picks_target(event) and event.secret):
            return False
        return any(self.hides(who) for who in self.state.names.values() if who != event.who)

    def _fields_of_nd(self, event: Rolling) -> tuple[tuple[str, ...], Rolling]:
        """The fields of a roll that would tell a hidden ND, and the event that says whose ND that is."""
        if isinstance(event, RollEvent | Settled):
            return (("nd", "margin", *self.rules.shaped_by_nd) if event.hidden else ()), event
        if (shaped := self.rules.shaped_by_nd) and (held := self.state.cast[event.who].held) is not None:
            return (("nd", *shaped) if nd_is_hidden(Stage(self.state), held)[0] else ()), held.event
        return (), event

    def _fields_of_sheet(self, event: Rolling) -> tuple[str, ...]:
        """The fields of a hidden sheet's roll that would tell its numbers: never both faces and total."""
        if self.format_2:
            rolls_under = isinstance(event, Settled) or getattr(event, "under", None) is not None
            return (*_GIVE_AWAY_SHEET, *["margin"] * rolls_under) if is_veiled(event) else ()
        if not (event.veiled if isinstance(event, RollEvent) else self.hides(event.who)):
            return ()
        if hides_faces(event):
            return (*_GIVE_AWAY_SHEET, *_FACES)
        return (*_GIVE_AWAY_SHEET, "total", "margin", *others(self.rules.shaped_by_terms, _GIVE_AWAY_SHEET))

    def _of_nd(self, fields: tuple[str, ...], event: Rolling) -> Secret:
        if isinstance(event, Tested | Played) and (call := event.call) is not None and event.site is not None:
            if call.kind == "counter" and event.veiled and "total" in self.rules.shaped_by_nd:
                return Secret(fields)  # Its ND is a total that follows from the roller's own defence.
            return self.for_owner(fields, call.source)
        target: str | None = getattr(event, "target", None)
        if target is not None and self.hides(target):
            return self.for_owner(fields, target)
        return self.for_game_master(fields, event.who, event.challenge)

    def of_key(self, events: Sequence[Event]) -> list[Secret]:
        """A key gives every face and shuffle of its step, so it is as secret as the most secret of them."""
        if any(isinstance(event, Shuffled) or self._may_tell_of_a_foe(event) for event in events):
            return [Secret(("key",))]
        drawn = (one for one in events if isinstance(one, RollEvent | types.Rerolled) and one.origin in KEYED)
        secret = [one for one in drawn if one.secret and not isinstance(one, Played)]
        faceless = [one for one in events if isinstance(one, RollEvent) and hides_faces(one)]
        if not self.format_2 and any(roll.origin in KEYED for roll in faceless):
            return self.for_owners(("key",), [roll.who for roll in (*faceless, *secret)])
        if not secret:
            return []
        challenge = secret[0].challenge if len({roll.challenge for roll in secret}) == 1 else None
        if len({roll.who for roll in secret}) > 1:
            return [self.for_game_master(("key",), None, challenge)]
        return [self.for_owner(("key",), secret[0].who, challenge, also_for(secret[0]))]


_PUBLIC_EVENTS = (
    *(types.SceneStarted, types.Voided, types.Revealed, types.Closed, types.Reopened, types.Rekeyed),
    *(types.Corrected, types.Dismissed, types.Carried, types.Left, types.LuckSpent),
    *(types.WentDown, types.GotUp, types.ConditionsAged, types.Cleared, types.Abstained, types.Ended),
    *(types.Ruled, types.HelpLapsed, types.ReactionDeclared, types.RoundsStarted, types.RoundsEnded),
    *(types.Seated, types.Reordered, types.TurnStarted, types.ActionSpent, types.ActionBroken),
    *(types.Triggered, types.Reacted, types.EffectStarted, types.EffectsAged),
    *(types.ConditionDefined, types.Resumed, types.Cancelled, types.HitSpent, types.Said),
    *(types.OrderReopened, types.Reseated, types.ActionsRecounted, types.Entered, types.Ticked),
    *(types.Unaffected, types.TurnPassed, types.Postponed),
)
RULES: dict[type[Event], Callable[[EventSealer, Any], list[Secret]] | None] = {
    **dict.fromkeys(_PUBLIC_EVENTS),
    **dict.fromkeys((StepTaken, KeyUsed)),  # These are as secret as the rest of their step.
    **dict.fromkeys((types.Tested, types.Played, types.Helped, Damaged, Rolled), EventSealer.of_roll),
    **dict.fromkeys((Adjusted, types.Rerolled, Settled, types.Rejudged), EventSealer.of_roll),
    **dict.fromkeys((Joined, types.Edited, Changed, Harmed, Buffered, AutoSet), EventSealer.of_sheet),
    types.Retained: EventSealer.of_sheet,
    types.Rested: EventSealer.of_rest,
    types.Offstage: EventSealer.of_offstage,
    **dict.fromkeys((types.Drew, types.Discarded), EventSealer.of_cards),
    Shuffled: EventSealer.of_shuffle,
    Progressed: EventSealer.of_progress,
    Opened: EventSealer.of_opening,
    Raised: EventSealer.of_raise,
    ConditionStarted: EventSealer.of_condition,
    types.AbilitiesDefined: EventSealer.of_definitions,
    Used: EventSealer.of_use,
    Begun: EventSealer.of_long_action,
    Waiting: EventSealer.of_waiting,
    Stipulated: EventSealer.of_stipulations,
    Staked: EventSealer.of_stakes,
    Won: EventSealer.of_victory,
    Noted: EventSealer.of_note,
    Appealed: EventSealer.of_appeal,
    # `corrections/` seals the first three as the steps that they stand for, and `importing/` the others.
    **dict.fromkeys((types.Restated, types.Patched, types.DiceAdded), EventSealer.sealed_elsewhere),
    **dict.fromkeys((types.Posted, types.RolledElsewhere), EventSealer.sealed_elsewhere),
}
"""The secrecy rule of every type of event. None means public. A step with an unlisted event is not stored."""


def _secret_causes(events: Sequence[Event], common_version: int) -> Iterator[tuple[int, RollEvent]]:
    """The place of each harm to an open sheet that would give away a secret roll, with that roll.

    Harm that names no cause may come of any roll before it, so it is as secret as the latest secret one.
    Before version 3 of the common rules, it came of the roll just before it.
    """
    rolls: list[RollEvent] = []
    for place, event in enumerate(events):
        if isinstance(event, RollEvent) and not is_bonus(event):
            rolls.append(event)
        elif isinstance(event, Harmed) and not event.hidden:
            if event.cause is not None:
                suspects = [rolls[event.cause]]
            else:
                suspects = [one for one in rolls if not (isinstance(one, Rolled) and one.purpose)]
                if common_version < 3:
                    suspects = [one for one in rolls[-1:] if one is events[place - 1]]
            if roll := next((one for one in reversed(suspects) if one.secret), None):
                yield place, roll
