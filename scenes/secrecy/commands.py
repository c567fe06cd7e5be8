"""The secret fields of a step's command. A command repeats what its events say, so it has their secrets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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
    is_bonus,
)
from ...events.store.seals import Secret
from ...text.names import name_key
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

_ASKED_OF_A_SHEET = ("attribute", "skill", "modifiers", "situation", "dice", "amount", "reason")
_OF_A_TEST = ("modifiers", "situation", "damage_faces")
NAME_OTHERS = frozenset({"tests", "tactics", "saves"})
"""Fields of a command that may say something of a hidden sheet which no event of its step does."""
_Subject = Rolling | Noted | Opened | Raised | Joined | Changed | Appealed | Used | Begun | AutoSet
_OF_THE_TABLE = ("end-turn", "delay", "leave", "abstain", "pass")
"""Commands with no secret of their own, whose events are only what followed from them."""


class CommandSealer(Sealer):
    def of_command(self, command: dict[str, Any], events: Sequence[Event]) -> list[Secret]:
        if "tests" in command:
            return self._of_tactics(command)
        if command["do"] == "fight":
            return [Secret(("command.tactics",))] if self.any_hidden(command.get("tactics", ())) else []
        if command["do"] == "carry":
            return []
        if command["do"] == "define":
            return [Secret(("command.abilities",))] if "abilities" in command else []
        if command["do"] == "condition":
            hidden = [who for who in map(self.spelt, _listed(command["who"])) if self.hides(who)]
            fields = (
                *OF_A_BEARER,
                "each_turn",
                "ends_on",
                *["modifier"] * isinstance(command.get("modifier"), str),
            )
            return self.for_owners(tuple(f"command.{name}" for name in fields), hidden)
        found: list[Secret] = []
        taken = set(PUBLIC)

        def rest(names: Iterable[str]) -> tuple[str, ...]:
            fresh = others(names, taken)
            taken.update(fresh)
            return tuple(f"command.{name}" for name in fresh)

        if "draws" in command or command["do"] == "discard":
            fields = rest((*CARDS, "draws") if command["do"] == "discard" else ["draws"])
            found.append(self.for_owner(fields, self.spelt(command["who"])))
        if self.any_hidden(command.get("saves", ())):
            found.append(Secret(rest(["saves"])))
        if command["do"] == "change":
            hidden = [event.who for event in events if isinstance(event, Changed) and event.hidden]
            named = [who for who in map(self.spelt, _listed(command["who"])) if who in hidden]
            found += self.for_owners(rest(others(command, PUBLIC_OF_A_SHEET)) if named else (), named)
        elif command["do"] not in _OF_THE_TABLE:
            subject = next((event for event in events if isinstance(event, _Subject)), None)
            found += self._as_its_subject(command, subject, events, rest)
        # Typed faces may be those of a hidden sheet's formula, or say how many dice that has.
        for field in () if self.format_2 else ("faces", "damage_faces"):
            if field in command and field not in taken and (owners := _faceless(events, field)):
                found += self.for_owners(rest([field]), owners)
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
                yield self.for_owner(rest(_OF_A_TEST), event.who)
            case Begun() as event if event.secret or self.hides(event.who):
                yield self.for_owner(rest(command if event.secret else _OF_A_TEST), event.who)
            case RollEvent() | Amendment() as event if not isinstance(event, types.Rejudged):
                if isinstance(event, RollEvent) and event.hidden and "nd" in command:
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


def _faceless(events: Sequence[Event], field: str) -> list[str | None]:
    """The characters whose sealed faces a field of the command may have given."""
    rolls = [one for one in events if isinstance(one, Damaged | Rolled) and (one.veiled or one.secret)]
    owners = [roll.who for roll in rolls if is_bonus(roll) == (field == "faces")]
    return owners + [
        one.who for one in events if isinstance(one, types.Rejudged) and (one.veiled or one.secret)
    ]


def _listed(who: str | list[str]) -> list[str]:
    return [who] if isinstance(who, str) else who
