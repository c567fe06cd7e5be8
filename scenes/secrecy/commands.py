"""The secret fields of a step's command. A command repeats what its events say, so it has their secrets."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from ... import events as types
from ...events import (
    Amendment,
    Appealed,
    AutoSet,
    Begun,
    Changed,
    Damaged,
    Event,
    Joined,
    Noted,
    Opened,
    Raised,
    Rolled,
    RollEvent,
    Stipulated,
    Used,
    picks_target,
)
from ...events.store.seals import Secret
from ...text.names import name_key
from ..dice.typed import TYPED_FIELDS, typed_throws, unused_faces
from ..fields.types import listed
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

MAY_TELL_MORE = frozenset({"tests", "tactics", "saves", "dice", "then", *TYPED_FIELDS})
"""Fields of a command that may tell a secret which no event of its step holds."""

_ASKED_OF_A_SHEET = ("attribute", "skill", "modifiers", "situation", "dice", "amount", "reason")
_OF_A_TEST = ("modifiers", "situation", "damage_faces")
_OF_THE_TABLE = ("end-turn", "delay", "leave", "abstain", "pass")
"""Commands with no secret of their own, whose events are only what followed from them."""

_Subject = Rolling | Noted | Opened | Raised | Joined | Changed | Appealed | Used | Begun | AutoSet


class _Unsealed:
    """Hands out the path of each field of a command once, so that no two secrets hold the same field."""

    def __init__(self) -> None:
        self.taken = set(PUBLIC)

    def __call__(self, names: Iterable[str]) -> tuple[str, ...]:
        fresh = others(names, self.taken)
        self.taken.update(fresh)
        return tuple(f"command.{name}" for name in fresh)


class CommandSealer(Sealer):
    def of_command(self, command: dict[str, Any], events: Sequence[Event]) -> list[Secret]:
        do, rest = command["do"], _Unsealed()
        if any(isinstance(event, types.Offstage) for event in events):
            return [Secret(tuple(f"command.{name}" for name in command if name != "do"))]
        if "tests" in command:
            return self._of_tactics(command)
        if do == "fight":
            return [Secret(rest(["tactics"]))] if self.any_hidden(command.get("tactics", ())) else []
        if do == "carry":
            return []
        if do == "define":
            return [Secret(rest(["abilities"]))] if "abilities" in command else []
        if do == "condition":
            has_dice = isinstance(command.get("modifier"), str)
            fields = rest((*OF_A_BEARER, "each_turn", "ends_on", *["modifier"] * has_dice))
            return self.for_owners(fields, self._hidden_among(command["who"]))
        found: list[Secret] = []
        if "draws" in command or do == "discard":
            fields = rest((*CARDS, "draws") if do == "discard" else ["draws"])
            found.append(self.for_owner(fields, self.spelt(command["who"])))
        # The `saves` of a sheet go by attribute, and those of an ability by character.
        if do not in ("join", "edit") and self.any_hidden(command.get("saves", ())):
            found.append(Secret(rest(["saves"])))
        subject = None if do in _OF_THE_TABLE else _subject_of(events, do)
        for field in self._typed(command, rest):  # The subject's player may not see another's dice.
            if {*_faceless(command, events, field)} - {getattr(subject, "who", "")}:
                found += self.for_owners(rest([field]), _faceless(command, events, field))
        if do == "change":
            hidden = [event.who for event in events if isinstance(event, Changed) and event.hidden]
            if named := [who for who in map(self.spelt, listed(command["who"])) if who in hidden]:
                found += self.for_owners(rest(others(command, PUBLIC_OF_A_SHEET)), named)
        elif do == "damage" and self._is_flat_and_hidden(command, subject):
            found.append(self.for_owner(rest(["dice"]), self.spelt(command["who"])))
        else:
            found += self._as_its_subject(command, subject, events, rest)
        for field in self._typed(command, rest):
            if owners := _faceless(command, events, field):
                found += self.for_owners(rest([field]), owners)
            elif self._might_have_rolled_in_secret(events) and unused_faces(command, events)[field]:
                found.append(Secret(rest([field])))  # They would say how many dice were not rolled.
        return found

    def _hidden_among(self, who: str | list[str] | None) -> list[str]:
        return [name for name in map(self.spelt, listed(who)) if self.hides(name)]

    def _is_flat_and_hidden(self, command: dict[str, Any], subject: Event | None) -> bool:
        """True for a hidden sheet's `damage` that rolls nothing. Its formula may name their attributes."""
        rolled = isinstance(subject, Damaged) and subject.site is None
        return not rolled and bool(self._hidden_among(command.get("who")))

    def _typed(self, command: dict[str, Any], rest: _Unsealed) -> list[str]:
        """The fields of typed faces that no secret holds yet."""
        return (
            [] if self.format_2 else [one for one in TYPED_FIELDS if one in command and one not in rest.taken]
        )

    def _might_have_rolled_in_secret(self, events: Sequence[Event]) -> bool:
        """True if a step could have needed the dice of a hidden sheet, a trap or a hidden challenge."""
        state = self.state
        if state.started.common_version < 3:
            return False
        for event in events:
            match event:
                case Used(who=None) | Used(hidden=True) | types.Staked(hidden=True):
                    return True
                case (
                    RollEvent(challenge=str(name))
                    | Amendment(challenge=str(name))
                    | types.Abstained(challenge=name)
                ):
                    if (terms := state.challenges[name].stipulated) is not None and terms.hidden:
                        return True
                case RollEvent(hidden=True, target=None) | types.Settled(hidden=True):
                    return True
                case types.Resumed() | types.TurnStarted():
                    if any(map(state.hides, state.known_cast)) or _is_sourceless(events):
                        return True
                case _:
                    pass
        return False

    def _as_its_subject(
        self,
        command: dict[str, Any],
        subject: Event | None,
        events: Sequence[Event],
        rest: _Unsealed,
    ) -> Iterator[Secret]:
        """The secrets of a command, given its first event. `rest` claims the fields not yet sealed."""
        match subject:
            case Raised(hidden=True) as event:
                yield self.for_game_master(rest(["by", "reason"]), None, event.challenge)
            case Opened() as event:
                if event.hidden or any(isinstance(one, Stipulated) and one.hidden for one in events):
                    yield self.for_game_master(rest(["nd", "each", "then"]), None, event.challenge)
                yield from self.of_methods(event, command.get("methods", ()), "command.", "command.")
            case Joined(hidden=True) | Changed(hidden=True) | AutoSet(hidden=True) as event:
                yield self.for_owner(rest(others(command, PUBLIC_OF_A_SHEET)), event.who)
            case Appealed() as event:
                yield self.for_owner(rest(APPEAL), event.who)
            case Noted(secret=True) as event:
                yield self.for_owner(rest(command), event.who, to=event.to)
            case Used(hidden=True) as event:
                aiming = ("aim", "target") if "aim" in command else ()
                yield self.for_owner(rest((*_OF_A_TEST, *aiming)), event.who)
            case Begun() as event if event.secret or self.hides(event.who):
                yield self.for_owner(rest(command if event.secret else _OF_A_TEST), event.who)
            case RollEvent() | Amendment() as event if not isinstance(event, types.Rejudged):
                if isinstance(event, RollEvent) and event.hidden and command.keys() & {"nd", "then"}:
                    yield self.for_game_master(rest(["nd", "then"]), event.who, event.challenge)
                if is_veiled(event) and command["do"] != "finish":
                    faces = () if self.format_2 else ("faces" if hides_faces(event) else "damage_faces",)
                    yield self.for_owner(rest((*_ASKED_OF_A_SHEET, *faces)), event.who)
                if event.secret:
                    yield self.for_owner(rest(command), event.who, event.challenge, also_for(event))
            case _:
                pass

    def _of_tactics(self, command: dict[str, Any]) -> list[Secret]:
        tactics: dict[str, dict[str, Any]] = command["tests"]
        if self.any_hidden(tactics):
            return [Secret(("command.tests",))]
        if any(tactic.get("secret") for tactic in tactics.values()):
            challenge = self.state.ids[name_key(command["challenge"])]
            return [self.for_game_master(("command.tests",), None, challenge)]
        return []


def _subject_of(events: Sequence[Event], do: str) -> Event | None:
    """The first event that a command itself caused, but for an entering sheet and the price of a boost."""
    passed_over = sum(isinstance(event, types.Entered) for event in events) + (do == "boost")
    subjects = (event for event in events if isinstance(event, _Subject) and not picks_target(event))
    return next(islice(subjects, passed_over, None), None)


def _is_sourceless(events: Sequence[Event]) -> bool:
    """True if a step has a save that a trap or a challenge called for, whose consequences may be secret."""
    calls = (event.call for event in events if isinstance(event, types.Tested | types.Played))
    return any(call is not None and call.source is None for call in calls)


def _faceless(command: dict[str, Any], events: Sequence[Event], field: str) -> list[str | None]:
    """The characters whose sealed faces a field of the command gave, or might have but for a reaction."""
    rolls = (throw for throw, source in typed_throws(command, events) if source == field)
    owners = [one.who for one in rolls if isinstance(one, Damaged | Rolled) and (one.veiled or one.secret)]
    return owners + [
        one.who for one in events if isinstance(one, types.Rejudged) and (one.veiled or one.secret)
    ]
