"""The steps that show a prepared scene as it stands, and not how it was made.

Until a character is played with, all that was done to them goes into their arrival, and one who was sent away
never arrives. A challenge that was given up before any roll is left out. What ends hidden starts hidden.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field

from msgspec.structs import replace

from ....events import Event, Joined
from ....projections import Character, State
from ....text.names import name_key, spelling_of
from ...commands import Carry, Command, Declare, Edit, Open, Reveal
from ...refusals import Refused
from .arrivals import Arrival
from .rehearsal import DraftStep, Rehearsal

_OF_A_SHEET = ("edit", "change", "rest", "condition", "clear", "leave")
_SCENERY = ("note", "open", "raise", "declare", "reveal")
"""Commands that may name a character or a challenge without playing with it."""
_ALREADY_SO = ("has-condition", "unknown-condition")
"""Since the draft was made, the party may have gained or lost the very condition that it gives or clears."""


@dataclass(eq=False)
class _KeptStep:
    """A step of the draft that may be kept."""

    planned: DraftStep
    arrivals: list[Arrival] = field(default_factory=list[Arrival])
    about: list[Arrival] = field(default_factory=list[Arrival])
    """The characters that the step names. It is left out if any of them never arrives."""


def tidied(steps: Iterable[DraftStep], as_made: Rehearsal, as_shown: Rehearsal) -> list[DraftStep]:
    """Play a draft's steps in one rehearsal, and those that players are to get in the other."""
    for entry in _Sorter(as_made).entries(steps):
        with as_shown.blamed_on(entry.planned):
            if entry.planned.step == 0 or entry.arrivals:
                _bring_in(entry, as_made.state, as_shown)
            elif not any(arrival.character.left for arrival in entry.about):
                for command in _kept_hidden(entry.planned.commands[0], as_made.state, as_shown.state):
                    as_shown.take(entry.planned._replace(commands=[command]))
    return as_shown.taken


class _Sorter:
    """Follows a draft, to tell setting up from play."""

    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal, self._state = rehearsal, rehearsal.state
        self._entries: dict[int, _KeptStep] = {}
        self._unplayed: dict[str, Arrival] = {}
        self._untried: dict[str, list[int]] = {}
        """The steps that set up each challenge that nobody has rolled in."""

    def entries(self, steps: Iterable[DraftStep]) -> list[_KeptStep]:
        for planned in steps:
            try:
                with self._rehearsal.blamed_on(planned):
                    self._sort(planned, self._rehearsal.take(planned))
            except Refused as refusal:
                # What a reveal named may have been taken back since.
                reveals = any(isinstance(command, Reveal) for command in planned.commands)
                if not reveals and getattr(refusal.__cause__, "code", None) not in _ALREADY_SO:
                    raise
        return list(self._entries.values())

    def _sort(self, planned: DraftStep, facts: list[Event]) -> None:
        do = planned.commands[0].do if planned.step else "start"
        named = set(_named(facts, "who", "to", "target", "helps", "order"))
        challenges = set(_named(facts, "challenge"))
        if do in _OF_A_SHEET and named <= self._unplayed.keys():
            for who in named:
                self._unplayed[who].take_in(facts, self._as_now(who))
            return
        if do == "abandon" and challenges <= self._untried.keys():
            for step in self._untried.pop(challenges.pop()):
                del self._entries[step]
            return
        entry = self._entries[planned.step] = _KeptStep(planned)
        if do in ("start", "join", "carry"):
            for sheet in (event for event in facts if isinstance(event, Joined)):
                drafted = next((one for one in planned.carried if one.who == sheet.who), sheet)
                self._unplayed[sheet.who] = Arrival(self._as_now(sheet.who), drafted)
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


def _bring_in(entry: _KeptStep, end: State, shown: Rehearsal) -> None:
    """Take the steps by which an entry's characters arrive, each as they were when first played with."""
    planned, staying = entry.planned, [one for one in entry.arrivals if not one.character.left]
    for character in (one.character for one in staying if end.hides(end.cast[one.character.name])):
        character.sheet = replace(character.sheet, hidden=True)
    if not planned.step:
        declared = [one for one in planned.commands if isinstance(one, Declare)]
        shown.take(planned._replace(commands=[*declared, *(one.as_join() for one in staying)]))
    elif not isinstance(carry := planned.commands[0], Carry):
        for arrival in staying:
            shown.take(planned._replace(commands=[arrival.as_join()]))
            planned = planned._replace(key=None) if shown.taken[-1].key else planned  # A key serves once.
    elif staying:
        who = carry.who if staying == entry.arrivals else [one.character.name for one in staying]
        hide = [one.character.name for one in staying if one.character.sheet.hidden and not one.came_hidden]
        hide += (name for name in carry.hide or () if spelling_of(name, who or [name]))
        shown.take(planned._replace(commands=[carry.model_copy(update={"who": who, "hide": hide or None})]))
    for arrival in staying:
        for command in arrival.further_commands(shown.state, carried=bool(planned.carried)):
            shown.take(DraftStep([command], planned.step))


def _kept_hidden(command: Command, end: State, now: State) -> Iterator[Command]:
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
        case Reveal(who=None, challenge=None) if any(map(hides, end.cast)) or any(
            map(is_hidden, end.challenges)
        ):
            yield from [Reveal(who=who) for who in now.cast if not hides(who)]
            yield from [Reveal(challenge=one) for one in now.challenges if not is_hidden(one)]
        case Reveal(who=str(who)) if hides(who):
            pass
        case Reveal(challenge=str(challenge)) if is_hidden(challenge):
            pass
        case _:
            yield command
