"""The start of a cut: a setup and a few steps that bring about a state, in place of all its history."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Literal

from msgspec import json

from ....events import ConditionStarted, ConditionTerms, Event
from ....projections import Character, State, Turns
from ....projections.report import plain
from ....projections.revisions.step_index import StepIndex, command_of
from ....text.names import find_named
from ...dice.typed import TYPED_FIELDS
from .drafts import Draft, Trials
from .rehearsal import Move
from .setups import Written, setup_of

Seating = Literal["current-first", "same-round", "first-round"]
"""How a draft comes to the present turn: at once, by passing every turn, or by passing this round's."""

_MOST_ROUNDS_PASSED = 10
_BUFFER = "Temporary points"


def standing_move(index: StepIndex, step: int) -> Move:
    """A step as it now stands. A correction may have moved its typed faces, so those go in `rolled`."""
    events = index.latest(step)
    if index.restated(step) is None:
        return Move.of(events)
    return Move.of(events, {key: one for key, one in command_of(events).items() if key not in TYPED_FIELDS})


def seatings(state: State) -> list[Seating]:
    """The ways to come to a state's turn, the shortest first."""
    if state.turns is None:
        return ["current-first"]
    return ["current-first", "same-round" if state.turns.round <= _MOST_ROUNDS_PASSED else "first-round"]


def named_in(moves: Sequence[Move], names: Collection[str]) -> list[str]:
    """The names, among some, that any of the moves' commands or events hold."""
    text = json.encode([(move.command, move.events) for move in moves])
    return [name for name in names if json.encode(name) in text]


class Restorer:
    """Makes drafts that start from a state, and go on with the `later` moves. The state is before those."""

    def __init__(self, state: State, trials: Trials, later: Sequence[Move]) -> None:
        self._state, self._trials, self._later = state, trials, later
        self._index = state.undo.index.indexed()
        self._ticks: list[Move] = []
        """A clock is filled at one go, however many steps it took."""
        self.history = self._challenge_history()
        """The moves that brought the challenges of the later moves to where they stand."""

    def involved(self) -> list[str]:
        """The characters whom the moves name, and the one whose turn it is."""
        characters, turns = self._state.characters, self._state.turns
        named = {*named_in([*self.history, *self._later], characters), turns and turns.current}
        named |= {one.source for who in named if who in characters for one in characters[who].conditions}
        return [who for who in characters if who in named]

    def draft(self, names: Sequence[str], seating: Seating) -> Draft:
        """A draft with only these characters. `Refused` means that its setup cannot stand."""
        state, rules = self._state, self._trials.rules
        cast = [state.cast[who] for who in names]
        setup, skipped = setup_of(state, rules, cast), 0
        givers = (self._giver(one) for who in cast for one in who.conditions if one.source)
        earlier = {move.number: move for move in (*self.history, *filter(None, givers))}
        moves = [*(earlier[step] for step in sorted(earlier)), *self._ticks]
        if state.turns is not None:
            skipped = state.turns.round - 1 if seating == "first-round" else 0
            moves += self._turn_order(state.turns, setup, seating, skipped)
        gone = state.cast.keys() - set(names)
        moves = [without_characters(move, gone) for move in moves]
        so_far = self._trials.rehearsed(Draft(setup, moves))[0].state
        for character in cast:
            moves += _restored(character, so_far.cast[character.name], setup)
        effects = state.turns.effects if state.turns else ()
        moves += (Move({"do": "effect", **_fields(one)}) for one in effects)
        *between, last = self._later
        moves += (without_characters(move, gone) for move in between)
        return Draft(setup, [*moves, last], rounds_skipped=skipped)

    def _challenge_history(self) -> list[Move]:
        state, index = self._state, self._index
        events = (event for move in self._later for event in move.events)
        names = {getattr(event, field, None) for event in events for field in ("challenge", "retry_of")}
        running = state.turns and state.turns.challenge
        moves: dict[int, Move] = {}
        for challenge in (one for name, one in state.challenges.items() if name in names and name != running):
            if challenge.kind == "clock" and challenge.outcome is None and challenge.stipulated is None:
                moves[challenge.opened] = standing_move(index, challenge.opened)
                self._ticks.append(Move({"do": "tick", "challenge": challenge.id, "by": challenge.successes}))
                continue
            for step in filter(index.stands, range(challenge.opened, state.step + 1)):
                if any(getattr(event, "challenge", None) == challenge.id for event in index.latest(step)):
                    moves[step] = standing_move(index, step)
        return [moves[step] for step in sorted(moves)]

    def _giver(self, condition: ConditionStarted) -> Move | None:
        """The step that gave a condition. Only its ability can give one that has a source."""
        index = self._index
        for step in filter(index.stands, range(self._state.step, 0, -1)):
            for event in index.latest(step):
                if type(event) is ConditionStarted and (event.who, event.name) == (
                    condition.who,
                    condition.name,
                ):
                    return standing_move(index, step)
        return None

    def _turn_order(self, turns: Turns, setup: Written, seating: Seating, skipped: int) -> list[Move]:
        """An initiative in which all are one group, since one roll then seats them as they are listed."""
        cast: dict[str, Written] = setup.get("cast", {})
        due = [who for who in (turns.current, *turns.due) if who in cast and who in turns.actions]
        done = [who for who in turns.order if who in cast and who not in due]
        order = due + done if seating == "current-first" else done + due
        if not order:
            return []
        terms = self._state.challenges[turns.challenge].terms
        settings = plain(terms.settings) | {"groups": {"all": order} if order[1:] else None}
        settings |= {"rounds": terms.rounds - skipped} if terms.rounds else {}
        opening = {"do": "open", "id": turns.challenge, "kind": terms.kind, "who": order, **settings}
        roll = {"do": self._trials.rules.attempt.do, "who": order[0], "challenge": turns.challenge}
        opening["attribute"] = _attribute_of(cast[order[0]], cast.values())
        passes = 0 if seating == "current-first" else (turns.round - 1 - skipped) * len(order) + len(done)
        opening = {key: value for key, value in opening.items() if value is not None}
        return [Move(opening), Move(roll), *[Move({"do": "end-turn"})] * passes]


def _attribute_of(sheet: Written, sheets: Collection[Written]) -> str | None:
    """An attribute to roll with. A sheet that stands in for a hidden one borrows it."""
    lenders = (one["attributes"] for one in (sheet, *sheets) if "attributes" in one)
    if (attributes := next(lenders, None)) is None:
        return None
    return next(iter(sheet.setdefault("attributes", attributes)))


def _fields(event: Event) -> dict[str, Any]:
    return {key: value for key, value in plain(event).items() if key not in ("type", "seals")}


def _restored(wanted: Character, now: Character, setup: Written) -> Iterator[Move]:
    """The moves that make a character as they were. Temporary points need an ability in the `setup`."""
    who = wanted.name
    for resource in reversed(wanted.spendable):
        if (has := find_named(resource.name, now.spendable)) and has.current != resource.current:
            by = resource.current - has.current
            yield Move({"do": "change", "who": who, "resource": resource.name, "by": by})
    for condition in now.conditions:
        if find_named(condition.name, wanted.conditions) is None:
            yield Move({"do": "clear", "who": who, "name": condition.name})
    for condition in wanted.conditions:
        if find_named(condition.name, now.conditions) is None:
            terms = {
                key: one for key, one in _fields(condition).items() if key in ConditionTerms.__struct_fields__
            }
            yield Move({"do": "condition", "who": who, "name": condition.name, **terms})
    if wanted.temporary > now.temporary:
        name = f"{_BUFFER} {wanted.temporary}"
        setup.setdefault("abilities", {})[name] = {"then": [{"temporary": wanted.temporary}]}
        yield Move({"do": "use", "name": name, "target": who})
    for chosen in wanted.auto.values():
        yield Move({"do": "auto", "who": who, "name": chosen.name, "auto": chosen.auto})


def without_characters(move: Move, gone: Collection[str]) -> Move:
    """A move whose lists of characters lack those who are not in the cut."""

    def kept(names: list[str]) -> list[str]:
        return [who for who in names if who not in gone]

    command = move.command
    lists: Written = {key: kept(command[key]) for key in ("who", "target") if type(command.get(key)) is list}
    if command["do"] == "open" and command.get("groups"):
        lists["groups"] = {
            name: kept(members) for name, members in command["groups"].items() if kept(members)
        }
    return move._replace(command=command | lists) if lists else move
