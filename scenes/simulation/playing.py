"""The general path: the ordinary rules decide each step, and nothing is stored."""

from collections.abc import Iterable
from copy import deepcopy
from itertools import chain

from ...events import Event, StepTaken, TurnStarted
from ...projections import State
from ...projections.fold import begin, evolve, fold, reapply, rewind
from ...text.names import name_key
from ..commands import Command, Fight, Open
from ..corrections.correcting import correct
from ..files.planned import FileStep
from ..refusals import Refused
from ..rules.common.appeals import is_correction
from ..rules.common.fight import sides_in_order
from ..rules.decide import decide
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from ..rules.guard import wrap_plugin_errors
from .face_down import deal_unseen
from .facts import Fact, Facts, Fought, of_challenges, of_characters
from .opening import Opening
from .run_dice import RunDice
from .script import Script, reaches_back
from .tactics import chosen_moves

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
