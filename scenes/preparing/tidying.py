"""The steps that show a prepared scene as it stands, and not how it was made.

Until a character is played with, all that was done to them goes into their arrival, and one who was sent away
never arrives. A challenge that was given up before any roll is left out. What ends hidden starts hidden.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...events import Event, Joined
from ...events.names import name_key
from ...projections import Character, State
from ..commands import Carry, Command, Declare, Edit, Open, Reveal
from ..refusals import Refused
from .arrivals import commands_between, join_as
from .rehearsal import Planned, Rehearsal

_OF_A_SHEET = ("edit", "change", "rest", "condition", "clear", "leave")
_SCENERY = ("note", "open", "raise", "declare", "reveal")
"""These may name a character or a challenge without playing with it."""
_ALREADY_SO = ("has-condition", "unknown-condition")
"""Since the draft was made, the party may have gained or lost the very condition that it gives or clears."""


@dataclass(eq=False)
class _Arrival:
    character: Character
    """As they were when first played with, or else at the end."""
    carried_in_view: bool


@dataclass(eq=False)
class _Entry:
    """A step of the draft that may be kept."""

    planned: Planned
    arrivals: list[_Arrival] = field(default_factory=list[_Arrival])
    about: list[_Arrival] = field(default_factory=list[_Arrival])
    """It goes if any of these never arrives."""


def tidied(steps: Iterable[Planned], as_made: Rehearsal, as_shown: Rehearsal) -> list[Planned]:
    """Play a draft's steps in one rehearsal, and those that players are to get in the other."""
    for entry in _Sorter(as_made).entries(steps):
        if entry.planned.step == 0 or entry.arrivals:
            _bring_in(entry, as_made.state, as_shown)
        elif not any(arrival.character.left for arrival in entry.about):
            for command in _kept_hidden(entry.planned.commands[0], as_made.state):
                as_shown.take(entry.planned._replace(commands=[command]))
    return as_shown.taken


class _Sorter:
    """Follows a draft, to tell setting up from play."""

    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal, self._state = rehearsal, rehearsal.state
        self._entries: dict[int, _Entry] = {}
        self._unplayed: dict[str, _Arrival] = {}
        self._untried: dict[str, list[int]] = {}
        """For each challenge that nobody has rolled in, the steps that set it up."""

    def entries(self, steps: Iterable[Planned]) -> list[_Entry]:
        for planned in steps:
            try:
                facts = self._rehearsal.take(planned)
            except Refused as refusal:
                if getattr(refusal.__cause__, "code", None) not in _ALREADY_SO:
                    raise
            else:
                self._sort(planned, facts)
        return list(self._entries.values())

    def _sort(self, planned: Planned, facts: list[Event]) -> None:
        do = planned.commands[0].do if planned.step else "start"
        named = set(_named(facts, "who", "to", "target", "helps", "order"))
        challenges = set(_named(facts, "challenge"))
        if do in _OF_A_SHEET and named <= self._unplayed.keys():
            for who in named:
                self._unplayed[who].character = self._as_now(who)
            return
        if do == "abandon" and challenges <= self._untried.keys():
            for step in self._untried.pop(challenges.pop()):
                del self._entries[step]
            return
        entry = self._entries[planned.step] = _Entry(planned)
        if do in ("start", "join", "carry"):
            for sheet in (event for event in facts if isinstance(event, Joined)):
                self._unplayed[sheet.who] = _Arrival(
                    self._as_now(sheet.who), do == "carry" and not sheet.hidden
                )
                entry.arrivals.append(self._unplayed[sheet.who])
        elif do in _SCENERY:
            entry.about = [self._unplayed[who] for who in named if who in self._unplayed]
            for challenge in challenges if do == "open" else challenges & self._untried.keys():
                self._untried.setdefault(challenge, []).append(planned.step)
            for retried in _named(facts, "retry_of"):
                self._untried.pop(retried, None)
        else:
            for challenge in challenges:
                self._untried.pop(challenge, None)
                named.update(self._state.challenges[challenge].terms.who)
            for who in named:
                self._unplayed.pop(who, None)

    def _as_now(self, who: str) -> Character:
        character = copy(self._state.cast[who])
        character.sheet = replace(character.sheet, hidden=self._state.hides(character))
        return character


def _named(facts: Iterable[Event], *fields: str) -> Iterator[str]:
    """The names that these fields hold, in those of the events that have them."""
    for value in (getattr(event, name, None) for event in facts for name in fields):
        yield from [value] if isinstance(value, str) else value or ()


def _bring_in(entry: _Entry, end: State, shown: Rehearsal) -> None:
    """Take the steps by which an entry's characters arrive, each as they were when first played with."""
    planned, staying = entry.planned, [one for one in entry.arrivals if not one.character.left]
    for character in (one.character for one in staying if end.hides(end.cast[one.character.name])):
        character.sheet = replace(character.sheet, hidden=True)
    first = planned.commands[0] if planned.step else None
    if first is None:
        declared = [one for one in planned.commands if isinstance(one, Declare)]
        shown.take(planned._replace(commands=[*declared, *(join_as(one.character) for one in staying)]))
    else:
        # A copy would show the sheet of someone who has been hidden since, so they join like a stranger.
        joining = [
            one
            for one in staying
            if not isinstance(first, Carry) or (one.carried_in_view and one.character.sheet.hidden)
        ]
        commands: list[Command] = [join_as(one.character) for one in joining]
        if carried := [one.character.name for one in staying if one not in joining]:
            whole = len(carried) == len(entry.arrivals)
            commands.insert(0, first if whole else first.model_copy(update={"who": carried}))
        for command in commands:
            shown.take(planned._replace(commands=[command]))
            planned = planned._replace(key=None) if shown.taken[-1].key else planned
    for character in (one.character for one in staying):
        for command in commands_between(shown.state, character):
            shown.take(Planned([command], planned.step))


def _kept_hidden(command: Command, end: State) -> Iterator[Command]:
    """A command, changed or left out so that it shows nothing which is hidden at the `end`."""

    def hides(name: str) -> bool:
        return end.hides(end.cast[end.spellings[name_key(name)]])

    def is_hidden(challenge: str) -> bool:
        return end.is_hidden(end.challenges[end.ids[name_key(challenge)]])

    match command:
        case Open() if is_hidden(command.id):
            yield command.model_copy(update={"hidden": True})
        case Edit(hidden=False) if "hidden" in command.model_fields_set and hides(command.who):
            yield command.model_copy(update={"hidden": True})
        case Reveal():
            who = [command.who] if command.who else () if command.challenge else end.cast
            challenges = [command.challenge] if command.challenge else () if command.who else end.challenges
            if not (any(map(hides, who)) or any(map(is_hidden, challenges))):
                yield command
        case _:
            yield command
