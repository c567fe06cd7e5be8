"""Which fields of a step's events are sealed, and for whom (K9, K10, K13 and P11).

`RULES` has a row for every type of event, so a new one cannot be public by oversight.
Each kind of secret is always sealed under the same field names, whatever its values, so the shape of a
sealed event gives nothing away.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from .. import events as types
from ..events import (
    Adjusted,
    Amendment,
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
)
from ..events.agenda import Job
from ..events.rolls import KEYED
from ..events.store.seals import Secret
from ..projections import State
from ..text.names import find_named, name_key

_PUBLIC = frozenset(
    {"do", "who", "origin", "challenge", "secret", "hidden", "veiled", "held", "hold", "purpose", "seals"}
)
"""Of a secret roll, others learn only that it was made, and by whom."""
_PUBLIC_OF_A_SHEET = frozenset({"do", "who", "player", "hidden", "count", "numbered_from", "cause", "seals"})
_GIVE_AWAY_DAMAGE = ("response", "dealt", "total", "damage_type", "half", "halved_by")
_GIVE_AWAY_SHEET = ("attribute", "skill", "terms", "term", "under", "formula", "site")
_FACES = ("dice", "faces", "dropped", "fates")
_ASKED_OF_A_SHEET = ("attribute", "skill", "modifiers", "situation", "dice", "amount", "reason")
_OF_A_TEST = ("modifiers", "situation", "damage_faces")
_OF_A_SOURCE = ("each_turn", "ends_on", "sustained")
_OF_A_BEARER = (
    *("attribute", "rolls", "advantage", "disadvantage", "attackers"),
    *("defence", "resists", "halves", "helpless"),
)
_CARDS = ("cards", "salts")
_NAME_OTHERS = frozenset({"tests", "tactics", "saves"})
"""Fields of a command that may say something of a hidden sheet which no event of its step does."""
_APPEAL = ("reason", "set", "unset")

Secrets = list[list[Secret]]
"""The secrets of each event of a step."""

_Rolling = RollEvent | Amendment
_Subject = _Rolling | Noted | Opened | Raised | Joined | Changed | Appealed | Used | Begun | AutoSet
_OF_THE_TABLE = ("end-turn", "delay", "leave", "abstain", "pass")
"""Commands with no secret of their own. Their events are what followed from them."""


def secrets_of(state: State, events: Sequence[Event], *, format_2: bool = False) -> Secrets:
    """The secrets of each event of a step, given the state after it.

    Up to `format_2`, less of a hidden sheet was sealed. Only an audit of steps stored then asks for that.
    """
    return _Sealer(state, format_2).of_step(events)


def hides_faces(event: Event) -> bool:
    """True for damage or a plain roll from a hidden sheet, of which others see the total and not the dice."""
    return isinstance(event, Damaged | Rolled) and event.veiled


class _Sealer(NamedTuple):
    state: State
    format_2: bool

    def of_step(self, events: Sequence[Event]) -> Secrets:
        found = [[] if (rule := RULES[type(event)]) is None else rule(self, event) for event in events]
        for place, roll in _secret_causes(events, self.state.started.common_version):
            found[place] = found[place] or [self._for_owner(_GIVE_AWAY_DAMAGE, roll.who, roll.challenge)]
        first, last = events[0], events[-1]
        if isinstance(first, StepTaken) and (any(found) or not _NAME_OTHERS.isdisjoint(first.command)):
            found[0] = self._of_command(first.command, events)
        if isinstance(last, KeyUsed) and any(found):
            found[-1] = self._of_key(events)
        return found

    def of_progress(self, event: Progressed) -> list[Secret]:
        if event.standing.total is None or self.format_2:
            return []
        rolls = self.state.challenges[event.challenge].latest
        return self._for_owners(("standing.total",), [who for who in rolls if rolls[who].veiled])

    def of_opening(self, event: Opened) -> list[Secret]:
        nd = [self._for_game_master(("nd",), None, event.challenge)] if event.hidden else []
        return nd + self._of_methods(event, event.settings.get("methods", ()), "", "extra.")

    def of_raise(self, event: Raised) -> list[Secret]:
        return [self._for_game_master(("by", "nd", "reason"), None, event.challenge)] if event.hidden else []

    def of_sheet(self, event: Joined | Changed | Harmed | Buffered | AutoSet) -> list[Secret]:
        """A game's own rule may forget to mark a change to a hidden sheet, which is sealed all the same."""
        unmarked = not isinstance(event, Joined) and self.state.started.common_version > 2
        if not (event.hidden or (unmarked and self._hides(event.who))):
            return []
        return [self._for_owner(_others(event.__struct_fields__, _PUBLIC_OF_A_SHEET), event.who)]

    def of_condition(self, event: ConditionStarted) -> list[Secret]:
        """All see a condition's name and how long it lasts. What a hidden sheet gives or gets is sealed."""
        source = event.source
        found = [self._for_owner(_OF_A_SOURCE, source)] if event.hidden else []
        if self._hides(event.who) and not self.format_2:
            has_dice = source is not None or isinstance(event.modifier, str)
            fields = (*_OF_A_BEARER, *["modifier"] * has_dice, *(() if found else ("each_turn", "ends_on")))
            found.append(self._for_owner(fields, event.who))
        return found

    def of_definitions(self, _: types.AbilitiesDefined) -> list[Secret]:
        return [Secret(("abilities",))]

    def of_use(self, event: Used) -> list[Secret]:
        return [self._for_owner(("spent",), event.who)] if event.hidden else []

    def of_long_action(self, event: Begun) -> list[Secret]:
        if self._any_hidden((event.command or {}).get("saves", ())):
            return [Secret(("command",))]
        return [self._for_owner(("command",), event.who)] if event.secret or self._hides(event.who) else []

    def of_waiting(self, event: Waiting) -> list[Secret]:
        """Choices are their owner's. The rest of the step is secret if any of its abilities is."""
        own = ("choices",) if event.awaits == "reaction" else ("attribute", "skill") * self._hides(event.who)
        found = [self._for_owner(own, event.who)] if own else []
        jobs = [job for job in (event.agenda.jobs if event.agenda else ()) if self._is_secret(job)]
        if event.hidden:
            found.append(self._for_owner(("nd",), event.source))
        if event.awaits == "reaction" and jobs and jobs[-1].secret:
            found.append(self._for_owner(("name",), jobs[-1].source))
        if any("saves" in (job.manner or ()) or (job.kind == "condition" and job.hidden) for job in jobs):
            return [*found, Secret(("agenda",))]
        return found + self._for_owners(("agenda",), [job.source for job in jobs])

    def _is_secret(self, job: Job) -> bool:
        return job.secret or job.hidden or (job.source is not None and self._hides(job.source))

    def of_stipulations(self, event: Stipulated) -> list[Secret]:
        return [self._for_game_master(("each", "then", "nds"), None, event.challenge)] if event.hidden else []

    def of_stakes(self, event: Staked) -> list[Secret]:
        return [self._for_game_master(("then",), event.who, None)] if event.hidden else []

    def of_victory(self, event: Won) -> list[Secret]:
        return [self._for_owner(("side",), event.who[0])] if event.hidden else []

    def of_note(self, event: Noted) -> list[Secret]:
        return [self._for_owner(("text", "to"), event.who, to=event.to)] if event.secret else []

    def of_appeal(self, event: Appealed) -> list[Secret]:
        return [self._for_owner(_APPEAL, event.who)]

    def of_cards(self, event: CardsMoved) -> list[Secret]:
        return [self._for_owner(_CARDS, event.who)] if event.secret else []

    def of_shuffle(self, _: Shuffled) -> list[Secret]:
        return [Secret(_CARDS)]

    def sealed_elsewhere(self, event: Event) -> NoReturn:
        raise TypeError(f"no rule may yield a {type(event).__name__}")

    def of_roll(self, event: _Rolling) -> list[Secret]:
        """Each part is opened by its own reveal, so a challenge's gives away no hidden sheet."""
        of_nd = ("nd", "margin") if isinstance(event, RollEvent | Settled) and event.hidden else ()
        of_sheet, of_both = self._fields_of_sheet(event), ()
        if of_nd and "margin" in of_sheet:
            of_sheet = _others(of_sheet, of_nd)
            if not self.format_2:  # Beside either the ND or the total, the margin gives away the other.
                of_nd, of_both = ("nd",), ("margin",)
        if of_nd and "site" not in of_sheet and getattr(event, "site", None) is not None:
            of_nd = (*of_nd, "site")
        found: list[Secret] = []
        if event.secret:
            fields = _others(event.__struct_fields__, {*_PUBLIC, *of_nd, *of_sheet, *of_both})
            found.append(self._for_owner(fields, event.who, event.challenge, _also_for(event)))
        if of_nd:
            found.append(self._of_nd(of_nd, event))
        if of_both:
            found.append(Secret(of_both, who=event.who if found[-1].who == event.who else None))
        if of_sheet:
            found.append(self._for_owner(of_sheet, event.who))
        return found

    def _fields_of_sheet(self, event: _Rolling) -> tuple[str, ...]:
        """The fields of a hidden sheet's roll that would tell its numbers: never both faces and total."""
        if self.format_2:
            rolls_under = isinstance(event, Settled) or getattr(event, "under", None) is not None
            return (*_GIVE_AWAY_SHEET, *["margin"] * rolls_under) if _is_veiled(event) else ()
        if not (event.veiled if isinstance(event, RollEvent) else self._hides(event.who)):
            return ()
        return (*_GIVE_AWAY_SHEET, *(_FACES if hides_faces(event) else ("total", "margin")))

    def _of_nd(self, fields: tuple[str, ...], event: _Rolling) -> Secret:
        if isinstance(event, Tested | Played) and event.call is not None:
            return self._for_owner(fields, event.call.source)
        target: str | None = getattr(event, "target", None)
        if target is not None and self._hides(target):
            return self._for_owner(fields, target)
        return self._for_game_master(fields, event.who, event.challenge)

    def _of_methods(self, terms: Opened, methods: Iterable[str], at: str, settings_at: str) -> list[Secret]:
        """Where a challenge names what only a hidden sheet rolls with. The paths begin with the prefixes."""
        if self.format_2 or not (hidden := list(filter(self._hides, terms.who))):
            return []
        found = [
            self._for_owner((f"{settings_at}methods.{name}",), self._spelt(name))
            for name in methods
            if self._spelt(name) in hidden
        ]
        seen = [self.state.cast[who].sheet for who in terms.who if who not in hidden]
        if seen and (not terms.attribute or any(find_named(terms.attribute, one.attributes) for one in seen)):
            return found
        fields = (f"{at}attribute",) if seen else (f"{at}attribute", f"{at}skill")
        shared = self._for_owner(fields, hidden[0], to=hidden[1:])
        return [*found, shared if len(terms.who) == 1 else shared._replace(who=None)]

    def _of_command(self, command: dict[str, Any], events: Sequence[Event]) -> list[Secret]:
        """A command repeats what its events say, so it keeps the same secrets."""
        if "tests" in command:
            return self._of_tactics(command)
        if command["do"] == "fight":
            return [Secret(("command.tactics",))] if self._any_hidden(command.get("tactics", ())) else []
        if command["do"] == "carry":
            return []
        if command["do"] == "define":
            return [Secret(("command.abilities",))] if "abilities" in command else []
        if command["do"] == "condition":
            hidden = [who for who in map(self._spelt, _listed(command["who"])) if self._hides(who)]
            fields = (
                *_OF_A_BEARER,
                "each_turn",
                "ends_on",
                *["modifier"] * isinstance(command.get("modifier"), str),
            )
            return self._for_owners(tuple(f"command.{name}" for name in fields), hidden)
        found: list[Secret] = []
        taken = set(_PUBLIC)

        def rest(names: Iterable[str]) -> tuple[str, ...]:
            fresh = _others(names, taken)
            taken.update(fresh)
            return tuple(f"command.{name}" for name in fresh)

        if "draws" in command or command["do"] == "discard":
            fields = rest((*_CARDS, "draws") if command["do"] == "discard" else ["draws"])
            found.append(self._for_owner(fields, self._spelt(command["who"])))
        if self._any_hidden(command.get("saves", ())):
            found.append(Secret(rest(["saves"])))
        if command["do"] == "change":
            hidden = [event.who for event in events if isinstance(event, Changed) and event.hidden]
            named = [who for who in map(self._spelt, _listed(command["who"])) if who in hidden]
            found += self._for_owners(rest(_others(command, _PUBLIC_OF_A_SHEET)) if named else (), named)
        elif command["do"] not in _OF_THE_TABLE:
            subject = next((event for event in events if isinstance(event, _Subject)), None)
            found += self._as_its_subject(command, subject, events, rest)
        # Typed faces may be those of a hidden sheet's formula, or say how many dice that has.
        for field in () if self.format_2 else ("faces", "damage_faces"):
            if field in command and field not in taken and (owners := _faceless(events, field)):
                found += self._for_owners(rest([field]), owners)
        return found

    def _as_its_subject(
        self,
        command: dict[str, Any],
        subject: Event | None,
        events: Sequence[Event],
        rest: Callable[[Iterable[str]], tuple[str, ...]],
    ) -> Iterator[Secret]:
        """The secrets of a command, given its first event. `rest` claims the fields not yet sealed."""
        match subject:
            case Raised(hidden=True) as event:
                yield self._for_game_master(rest(["by", "reason"]), None, event.challenge)
            case Opened() as event:
                if event.hidden or any(isinstance(one, Stipulated) and one.hidden for one in events):
                    yield self._for_game_master(rest(["nd", "each", "then"]), None, event.challenge)
                yield from self._of_methods(event, command.get("methods", ()), "command.", "command.")
            case Joined(hidden=True) | Changed(hidden=True) | AutoSet(hidden=True) as event:
                yield self._for_owner(rest(_others(command, _PUBLIC_OF_A_SHEET)), event.who)
            case Appealed() as event:
                yield self._for_owner(rest(_APPEAL), event.who)
            case Noted(secret=True) as event:
                yield self._for_owner(rest(command), event.who, to=event.to)
            case Used(hidden=True) as event:
                yield self._for_owner(rest(_OF_A_TEST), event.who)
            case Begun() as event if event.secret or self._hides(event.who):
                yield self._for_owner(rest(command if event.secret else _OF_A_TEST), event.who)
            case RollEvent() | Amendment() as event if not isinstance(event, types.Rejudged):
                if isinstance(event, RollEvent) and event.hidden and "nd" in command:
                    yield self._for_game_master(rest(["nd", "then"]), event.who, event.challenge)
                if _is_veiled(event) and command["do"] != "finish":
                    faces = () if self.format_2 else ("faces" if hides_faces(event) else "damage_faces",)
                    yield self._for_owner(rest((*_ASKED_OF_A_SHEET, *faces)), event.who)
                if event.secret:
                    yield self._for_owner(rest(command), event.who, event.challenge, _also_for(event))
            case _:
                pass

    def _of_tactics(self, command: dict[str, Any]) -> list[Secret]:
        tactics: dict[str, dict[str, Any]] = command["tests"]
        if self._any_hidden(tactics):
            return [Secret(("command.tests",))]
        if any(tactic.get("secret") for tactic in tactics.values()):
            challenge = self.state.ids[name_key(command["challenge"])]
            return [self._for_game_master(("command.tests",), None, challenge)]
        return []

    def _of_key(self, events: Sequence[Event]) -> list[Secret]:
        """A key gives every face and shuffle of its step, so it is as secret as the most secret of them."""
        if any(isinstance(event, Shuffled) for event in events):
            return [Secret(("key",))]
        secret = [event for event in events if isinstance(event, _Rolling) and event.secret]
        faceless = [one for one in events if isinstance(one, RollEvent) and hides_faces(one)]
        if not self.format_2 and any(roll.origin in KEYED for roll in faceless):
            return self._for_owners(("key",), [roll.who for roll in (*faceless, *secret)])
        if not secret:
            return []
        if len({roll.who for roll in secret}) > 1:
            return [self._for_game_master(("key",), None, secret[0].challenge)]
        return [self._for_owner(("key",), secret[0].who, secret[0].challenge, _also_for(secret[0]))]

    def _spelt(self, name: str) -> str:
        return self.state.spellings[name_key(name)]

    def _hides(self, who: str) -> bool:
        return self.state.hides(self.state.cast[who])

    def _any_hidden(self, names: Iterable[str]) -> bool:
        return any(self._hides(self._spelt(name)) for name in names)

    def _for_owner(
        self, fields: tuple[str, ...], who: str | None, challenge: str | None = None, to: Sequence[str] = ()
    ) -> Secret:
        players = (self.state.cast[name].sheet.player for name in (who, *to) if name is not None)
        opened = None if challenge is None else self.state.challenges[challenge].opened
        return Secret(fields, tuple(dict.fromkeys(filter(None, players))), who, opened)

    def _for_owners(self, fields: tuple[str, ...], who: Sequence[str | None]) -> list[Secret]:
        """What rests on the secrets of several characters opens only when everything is revealed."""
        return [self._for_owner(fields, who[0]) if len(set(who)) == 1 else Secret(fields)] if who else []

    def _for_game_master(self, fields: tuple[str, ...], who: str | None, challenge: str | None) -> Secret:
        """Revealed with its challenge or, for a test that is a whole challenge in itself, with its roller."""
        if challenge is None:
            return Secret(fields, who=who)
        return Secret(fields, challenge=self.state.challenges[challenge].opened)


_PUBLIC_EVENTS = (
    *(types.SceneStarted, types.Voided, types.Revealed, types.Closed, types.Reopened, types.Rekeyed),
    *(types.Corrected, types.Dismissed, types.Carried, types.Rested, types.Left, types.LuckSpent),
    *(types.WentDown, types.GotUp, types.ConditionsAged, types.Cleared, types.Abstained, types.Ended),
    *(types.Ruled, types.HelpLapsed, types.ReactionDeclared, types.RoundsStarted, types.RoundsEnded),
    *(types.Seated, types.Reordered, types.TurnStarted, types.ActionSpent, types.ActionBroken),
    *(types.Triggered, types.Reacted, types.EffectStarted, types.EffectsAged),
    *(types.ConditionDefined, types.Resumed, types.Cancelled, types.Said),
    *(types.OrderReopened, types.Reseated, types.ActionsRecounted),
)
RULES: dict[type[Event], Callable[[_Sealer, Any], list[Secret]] | None] = {
    **dict.fromkeys(_PUBLIC_EVENTS),
    **dict.fromkeys((StepTaken, KeyUsed)),  # `of_step` makes these as secret as the rest of their step.
    **dict.fromkeys((types.Tested, types.Played, types.Helped, Damaged, Rolled), _Sealer.of_roll),
    **dict.fromkeys((Adjusted, types.Rerolled, Settled, types.Rejudged), _Sealer.of_roll),
    **dict.fromkeys((Joined, types.Edited, Changed, Harmed, Buffered, AutoSet), _Sealer.of_sheet),
    **dict.fromkeys((types.Drew, types.Discarded), _Sealer.of_cards),
    Shuffled: _Sealer.of_shuffle,
    Progressed: _Sealer.of_progress,
    Opened: _Sealer.of_opening,
    Raised: _Sealer.of_raise,
    ConditionStarted: _Sealer.of_condition,
    types.AbilitiesDefined: _Sealer.of_definitions,
    Used: _Sealer.of_use,
    Begun: _Sealer.of_long_action,
    Waiting: _Sealer.of_waiting,
    Stipulated: _Sealer.of_stipulations,
    Staked: _Sealer.of_stakes,
    Won: _Sealer.of_victory,
    Noted: _Sealer.of_note,
    Appealed: _Sealer.of_appeal,
    # `corrections/` seals the first two as the steps that they stand for, and `importing/` the others.
    **dict.fromkeys(
        (types.Restated, types.Patched, types.Posted, types.RolledElsewhere), _Sealer.sealed_elsewhere
    ),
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
                suspects = (
                    rolls if common_version > 2 else [one for one in rolls[-1:] if one is events[place - 1]]
                )
            if roll := next((one for one in reversed(suspects) if one.secret), None):
                yield place, roll


def _faceless(events: Sequence[Event], field: str) -> list[str | None]:
    """Those whose sealed faces a field of the command may have given."""
    rolls = [one for one in events if isinstance(one, Damaged | Rolled) and (one.veiled or one.secret)]
    owners = [roll.who for roll in rolls if is_bonus(roll) == (field == "faces")]
    return owners + [
        one.who for one in events if isinstance(one, types.Rejudged) and (one.veiled or one.secret)
    ]


def _listed(who: str | list[str]) -> list[str]:
    return [who] if isinstance(who, str) else who


def _others(names: Iterable[str], besides: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name not in besides)


def _is_veiled(event: _Rolling) -> bool:
    return isinstance(event, RollEvent | Adjusted | Settled) and event.veiled


def _also_for(event: _Rolling) -> tuple[str, ...]:
    return event.to if isinstance(event, RollEvent) else ()
