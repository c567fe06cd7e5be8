"""The general path: the ordinary rules decide each step, and nothing is stored."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import lru_cache
from itertools import chain
from typing import Any

from msgspec import json

from ...events import Event, Joined, ReactionDeclared, StepTaken, TurnStarted
from ...projections import Card, State
from ...projections.fold import begin, evolve, fold, reapply, rewind
from ...text.names import name_key
from ..commands import Attack, Command, Declare, EndTurn, Fight, Join, Open
from ..commands.setup import Setup
from ..corrections.correcting import correct
from ..files.planned import FileStep
from ..refusals import Refused
from ..rules.common.appeals import is_correction
from ..rules.common.fight import (
    END_TURN,
    MAX_TURNS,
    Fighter,
    attack_by,
    fighters_of,
    is_decided,
    sides_in_order,
    target_of,
)
from ..rules.common.finish import MAX_ROLLS
from ..rules.decide import decide, opening_commands
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Events, Withheld
from ..rules.guard import wrap_plugin_errors
from .facts import Fact, Facts, Fought, of_challenges, of_characters
from .run_dice import RunDice
from .script import Script, Tactics, reaches_back


def chosen_moves(table: Table, command: Fight, tactics: Tactics) -> Iterator[Command]:
    """Each is chosen once the one before it has been played. The last is a `fight`, if a side has won."""
    state, attacks = table.state, 0
    fighters = fighters_of(table, command)
    decided = is_decided(table, fighters)
    for _ in range(MAX_TURNS):
        if (turns := state.turns) is None:
            return
        if decided:
            yield Fight()
            return
        if attacks == MAX_ROLLS:
            return
        chosen = tactics(state, turns.current)
        yield (move := _usual(table, fighters) if chosen is None else _read(table.rules, chosen))
        if type(move) is Attack:
            attacks += 1
        elif type(move) is not EndTurn and table.state.turns is not None:
            # It may have changed a sheet or the order.
            fighters = fighters_of(table, command)
        if type(move) is not EndTurn:
            decided = is_decided(table, fighters)


def _usual(table: Table, fighters: Mapping[str, Fighter]) -> Command:
    turns = table.turns()
    who, fighter = turns.current, fighters[turns.current]
    used, target = fighter.attack, target_of(table, fighters, who)
    if used is None or target is None or used.cost > turns.actions[who] or (turns.acted and not used.cost):
        return END_TURN
    return attack_by(table, who, fighter, target)


def _read(rules: RuleSet, chosen: Command | Mapping[str, Any]) -> Command:
    """Reading a command costs more than deciding it, and tactics give the same few again and again."""
    try:
        return _read_once(rules, json.encode(chosen))
    except TypeError:  # It is a typed command, or holds one.
        return read_command(rules, chosen)


@lru_cache(maxsize=4096)
def _read_once(rules: RuleSet, chosen: bytes) -> Command:
    return read_command(rules, json.decode(chosen))


class Opening:
    def __init__(self, setup: Setup, rules: RuleSet) -> None:
        self._commands = [read_command(rules, one) for one in opening_commands(setup)]
        self._sheets: list[Event] = []

    def events(self, table: Table) -> Events:
        """The shared rules read a sheet with no die, so once will do. A deal that follows it is new."""
        if self._sheets and not {Join, Declare} & table.rules.commands.keys():
            for event in self._sheets:
                yield event
                if isinstance(event, Joined):
                    yield from table.rules.on_sheet(table, table.state.cast[event.who])
            return
        self._sheets.clear()
        for event in (event for command in self._commands for event in decide(table, command)):
            yield event
            if type(event) in (Joined, ReactionDeclared):
                self._sheets.append(event)


def deal_unseen(table: Table) -> None:
    """Each may be any card of its deck that the player sees nowhere else. It is a step, for `rewind`."""
    state = table.state
    evolve(state, StepTaken(state.step + 1, 0, {"do": "reveal"}))
    for owner, deck in state.decks.items():
        holders = [one for one in state.present if (one.name if one.name in state.decks else "") == owner]
        places: list[tuple[object, str]] = [(deck, "pile"), (deck, "discards")]
        places += [(holder, "hand") for holder in holders]
        seen = {card.name for place in places for card in getattr(*place)}
        unseen = iter(table.dice.shuffle([card for card in table.rules.cards if card not in seen])[0])
        for place in places:
            state.undo.set(*place, tuple([_turned(card, unseen) for card in getattr(*place)]))


def _turned(card: Card, unseen: Iterator[str]) -> Card:
    if card.name is None and (card := Card(next(unseen, None))).name is None:
        raise Withheld
    return card


Taken = tuple[Command | None, slice]
"""A step's command, or None for the opening, and its part of what the run's dice gave."""


class RunSimulator:
    """It plays one run at a time, on one state that it rewinds. The steps before the first die are kept."""

    def __init__(self, script: Script) -> None:
        self.script, self.steps, self.dice = script, script.planned(), RunDice(script.seed)
        self.events = 0
        """How many it has played, as a measure of work."""
        rules, start = script.rules, script.start
        self._opening = None if isinstance(start, State) else Opening(start, rules)
        self.table = Table(begin(script.started), rules, self.dice, script.copy_for)
        self._reaches_back = reaches_back(self.steps)
        self._open()
        self._opening_draws = bool(self.dice.drawn)
        opened = (step.command.id for step in self.steps if isinstance(step.command, Open))
        self.watched = list(dict.fromkeys(map(name_key, [*self.table.state.unfinished, *opened])))
        self._deals = script.viewer is not None and bool(self.table.state.decks)
        self._at = self._round = 0
        self._kept = self._mark()
        while not (self._opening_draws or self._deals) and self._is_sure():
            self._kept = self._mark()

    def _open(self) -> None:
        start = self.script.start
        if isinstance(start, State):
            self.table.state = fold(self.script.past) if self.script.past else deepcopy(start)
        else:
            self.table.state = begin(self.script.started)
        self.refused: list[tuple[int, Refused]] = []
        self.fights: list[Fought] = []
        self._play(0, self._opening.events(self.table) if self._opening else ())
        self.taken: list[Taken] = [(None, slice(len(self.dice.drawn)))]

    def _mark(self) -> tuple[int, int, int, int, int]:
        return self._at, self.table.state.step, len(self.taken), len(self.refused), len(self.fights)

    def _is_sure(self) -> bool:
        """Play the next step, and say whether every run plays it alike."""
        if self._at == len(self.steps) or isinstance(self.steps[self._at].command, Fight):
            return False
        self.go_on(self._at + 1)
        return not self.dice.drawn

    @property
    def is_repeatable(self) -> bool:
        """Whether another run with this trail would be the same. Tactics may have a mind of their own."""
        return not self.dice.shuffled and self.script.tactics is None

    def play(self, run: int, until: int | None = None) -> None:
        """From the start, and up to the step with this index."""
        self.dice.begin(run)
        self._at, step, taken, refused, fights = self._kept
        if self._opening_draws:
            self._open()
        elif self.table.state.step > step:
            rewind(self.table.state, step + 1)
        del self.taken[taken:], self.refused[refused:], self.fights[fights:]
        if self._deals:
            deal_unseen(self.table)
        self.go_on(until)

    def go_on(self, until: int | None = None) -> None:
        state = self.table.state
        for step in self.steps[self._at : until]:
            self._at += 1
            if step.when and not step.is_due(state):
                continue
            try:
                self._step(step)
            except Refused as refusal:
                if not step.place:
                    raise
                self.refused.append((step.place, refusal.with_traceback(None)))
        unjudged = (roll.event.hidden and roll.event.nd is None for roll in state.rolls)
        if self.script.viewer is not None and any(unjudged):
            raise Withheld

    def _step(self, step: FileStep) -> None:
        table, state, command = self.table, self.table.state, step.command
        if isinstance(command, Refused):
            raise command
        self._round, who = (0, "") if state.turns is None else (state.turns.round, state.turns.current)
        self.dice.go_to(step.place, self._round, who)
        if not isinstance(command, Fight) or state.turns is None:
            self._take(step.place, command)
            return
        first, sides, tactics = self._round, sides_in_order(table), self.script.tactics
        for move in (command,) if tactics is None else chosen_moves(table, command, tactics):
            self._take(step.place, move)
        self.fights.append(Fought(state.step, sides, state.won and state.won.side, self._round - first + 1))

    def _take(self, place: int, command: Command) -> None:
        state, drawn = self.table.state, len(self.dice.drawn)
        number = state.step + 1
        try:
            if self._reaches_back and is_correction(command, state):
                events = iter(correct(self.table, command).events)
            else:
                events = decide(self.table, command)
            first = next(events, None)  # As in a stored scene, the checks come before the step begins.
            recorded = command.recorded() if self._reaches_back else {"do": command.do}
            evolve(state, StepTaken(number, 0, recorded))
            self._play(place, () if first is None else chain((first,), events))
        except Exception:
            if state.step == number:
                rewind(state, number)
            with wrap_plugin_errors(
                self.table.rules, Withheld
            ):  # Only now, as it is too slow for every move.
                raise
        self.taken.append((command, slice(drawn, len(self.dice.drawn))))

    def _play(self, place: int, events: Iterable[Event]) -> None:
        state, played = self.table.state, 0
        apply = evolve if self._reaches_back else reapply  # Only a correction reads the ledger.
        for event in events:
            apply(state, event)
            played += 1
            if type(event) is TurnStarted:
                self._round = event.round
                self.dice.go_to(place, event.round, event.who)
        self.events += played + 1

    def facts(self, *, of_fights: bool = True) -> Facts:
        state = self.table.state
        yield from of_challenges(state, self.watched)
        standing = [fought for fought in self.fights if fought.step in reversed(state.undo.steps)]
        if of_fights and standing:
            yield from standing[-1].facts()
        yield from of_characters(state)
        for place, refusal in self.refused:
            yield Fact("skipped", str(place)), 1
            yield Fact("refusals", str(place), refusal.code), 1
