"""The steps that show a prepared scene as it stands, and not how it was made.

Until a character is played with, all that was done to them goes into their arrival, and one who was sent away
never arrives. A challenge that was given up before any roll is left out. What ends hidden starts hidden.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field

from msgspec.structs import replace

from ....events import Ended, Event, Joined, every_consequence, unwrapped
from ....projections import Character, State
from ....text.names import name_key, spelling_of
from ...commands import Carry, Command, Declare, Define, Edit, Open, Reveal
from ...refusals import Refused
from ...rules.common.sheets import library_for
from .arrivals import Arrival
from .rehearsal import DraftStep, Rehearsal

_OF_A_SHEET = ("edit", "change", "rest", "condition", "clear", "auto", "leave")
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
    unfinished: list[tuple[Arrival, DraftStep]] = []
    for entry in _Sorter(as_made).entries(steps):
        with as_shown.blamed_on(entry.planned):
            if entry.planned.step == 0 or entry.arrivals:
                unfinished += ((one, entry.planned) for one in _bring_in(entry, as_made.state, as_shown))
            elif not any(arrival.character.left for arrival in entry.about):
                for command in _kept_hidden(entry.planned.commands[0], as_made.state, as_shown.state):
                    as_shown.take(entry.planned._replace(commands=[command]))
            # What was done to a character may name an ability, a condition or a resource that comes later.
            for waiting in list(unfinished):
                with suppress(Refused):
                    _finish(*waiting, as_shown)
                    unfinished.remove(waiting)
    for arrival, planned in unfinished:
        with as_shown.blamed_on(planned):
            _finish(arrival, planned, as_shown)
    return as_shown.taken


class _Sorter:
    """Follows a draft, to tell setting up from play."""

    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal, self._state = rehearsal, rehearsal.state
        self._entries: dict[int, _KeptStep] = {}
        self._unplayed: dict[str, Arrival] = {}
        self._at_hand: dict[str, set[str]] = {}
        """What the scene had for abilities to name when each character arrived."""
        self._untried: dict[str, list[int]] = {}
        """The steps that set up each challenge that nobody has rolled in."""

    def entries(self, steps: Iterable[DraftStep]) -> list[_KeptStep]:
        for planned in steps:
            try:
                with self._rehearsal.blamed_on(planned):
                    self._sort(planned, list(map(unwrapped, self._rehearsal.take(planned))))
            except Refused as refusal:
                # What a reveal named may have been taken back since.
                reveals = any(isinstance(command, Reveal) for command in planned.commands)
                if not reveals and getattr(refusal.__cause__, "code", None) not in _ALREADY_SO:
                    raise
        return list(self._entries.values())

    def _sort(self, planned: DraftStep, facts: list[Event]) -> None:
        do = planned.commands[0].do if planned.step else "start"
        named = set(_named(facts, "who", "to", "target", "targets", "helps", "order"))
        challenges = set(_named(facts, "challenge"))
        if do in _OF_A_SHEET and named <= self._unplayed.keys():
            for who in named:
                self._take_in(who, facts)
            return
        if do == "abandon" and challenges <= self._untried.keys():
            for step in self._untried.pop(challenges.pop()):
                del self._entries[step]
            return
        entry = self._entries[planned.step] = _KeptStep(planned)
        if do in ("start", "join", "carry"):
            at_hand = _nameable(self._state)
            for sheet in (event for event in facts if isinstance(event, Joined)):
                drafted = next((one for one in planned.carried if one.who == sheet.who), sheet)
                self._unplayed[sheet.who] = Arrival(self._as_now(sheet.who), drafted)
                self._at_hand[sheet.who] = at_hand
                entry.arrivals.append(self._unplayed[sheet.who])
        elif do in _SCENERY or (do == "tick" and not any(isinstance(event, Ended) for event in facts)):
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

    def _take_in(self, who: str, facts: Sequence[Event]) -> None:
        arrival = self._unplayed[who]
        arrival.take_in(facts, self._as_now(who))
        sheet = arrival.character.sheet
        changes = (one for ability in sheet.abilities for one in every_consequence(ability.then))
        named = {name_key(one.resource) for one in changes if one.resource}
        named |= {name_key(one.name) for one in sheet.abilities if one.known}
        named -= {name_key(one.name) for one in arrival.character.spendable}
        arrival.needs_later_steps = bool(named & (_nameable(self._state) - self._at_hand[who]))

    def _as_now(self, who: str) -> Character:
        if who not in self._state.cast:  # Someone who leaves from offstage is forgotten.
            return replace(self._unplayed[who].character, left=True)
        character = copy(self._state.cast[who])
        character.auto, character.came_offstage = dict(character.auto), self._state.is_offstage(character)
        character.sheet = replace(character.sheet, hidden=self._state.hides(character))
        return character


def _nameable(state: State) -> set[str]:
    """The scene's abilities, which a sheet may know, and its resources, which an ability may change."""
    resources = (one for character in state.cast.values() for one in character.spendable)
    return {name_key(one.name) for one in (*library_for(state), *resources)}


def _named(facts: Iterable[Event], *fields: str) -> Iterator[str]:
    """The names that these fields hold, in those of the events that have them."""
    for value in (getattr(event, name, None) for event in facts for name in fields):
        yield from filter(None, [value] if isinstance(value, str) else value or ())


def _bring_in(entry: _KeptStep, end: State, shown: Rehearsal) -> list[Arrival]:
    """Take the steps by which an entry's characters arrive, and return those who do."""
    planned, staying = entry.planned, [one for one in entry.arrivals if not one.character.left]
    for character in (one.character for one in staying if end.hides(end.cast[one.character.name])):
        character.sheet = replace(character.sheet, hidden=True)
    if not planned.step:
        declared = [one for one in planned.commands if isinstance(one, Declare | Define)]
        shown.take(planned._replace(commands=[*declared, *(one.as_join() for one in staying)]))
    elif not isinstance(carry := planned.commands[0], Carry):
        for arrival in staying:
            shown.take(planned._replace(commands=[arrival.as_join()]))
            planned = planned._replace(key=None) if shown.taken[-1].key else planned  # A key serves once.
    elif staying:
        shown.take(planned._replace(commands=[_carrying_only(staying, carry, staying == entry.arrivals)]))
    return staying


def _carrying_only(staying: Sequence[Arrival], carry: Carry, is_everyone: bool) -> Carry:
    """A `carry` of those who stay, each as hidden as preparation left them."""
    who = carry.who if is_everyone else [one.character.name for one in staying]
    hide = [one.character.name for one in staying if one.character.sheet.hidden and not one.came_hidden]
    hide += (name for name in carry.hide or () if spelling_of(name, who or [name]))
    offstage = [one.character.name for one in staying if one.character.came_offstage]
    return carry.model_copy(update={"who": who, "hide": hide or None, "offstage": offstage or None})


def _finish(arrival: Arrival, planned: DraftStep, shown: Rehearsal) -> None:
    """Take the steps that make a character who has arrived as they were when first played with."""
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
