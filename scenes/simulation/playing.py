"""The general path: the ordinary rules decide each step, and nothing is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, partial

from msgspec import json
from msgspec.structs import replace

from ...events import (
    AbilitiesDefined,
    ConditionDefined,
    Event,
    Harmed,
    Joined,
    Offstage,
    ReactionDeclared,
    StepTaken,
    TurnStarted,
)
from ...events.agenda import Job
from ...projections import Card, State
from ...projections.fold import begin, evolve, fold, reapply, rewind
from ...text.names import name_key
from ..commands import Attack, Command, Declare, EndTurn, Fight, Finish, Join, Note, Open, Play
from ..corrections.correcting import correct
from ..files.scene_file import FileStep
from ..refusals import Refused
from ..rules.common.appeals import is_correction
from ..rules.common.defining import check_opening
from ..rules.common.dying import death_of
from ..rules.consequences.following import has_reactions
from ..rules.consequences.table_world import TableWorld
from ..rules.decide import opening_commands, play
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Events, Withheld, known
from ..rules.fight import fighters_of, is_decided, moves_of, sides_in_order
from ..rules.guard import wrap_plugin_errors
from .answering import answers_before, is_only_an_answer, reactions_after_a_move
from .facts import (
    Deeds,
    Fact,
    Facts,
    FightResult,
    deeds_in,
    has_deeds,
    has_several_fights,
    of_challenges,
    of_characters,
    of_deaths,
    of_deeds,
    of_fight_at,
    of_last_fight,
)
from .run_dice import RunDice, hashed
from .script import Script, Tactics, reaches_back

Taken = tuple[Command | None, slice]
"""A step's command, or None for the opening, and its slice of `RunDice.drawn`."""

_OF_THE_OPENING = (Joined, Offstage, ReactionDeclared, ConditionDefined, AbilitiesDefined)
_CHANGE_NO_SHEET = (Attack, EndTurn)


class _WorldWithSources(TableWorld):
    """Has each harm say who dealt it, which scenes before version 3 of the common rules do not record."""

    _source: str | None = None

    def job(self, number: int) -> Job:
        self._source = (job := super().job(number)).source
        return job

    def written(self, event: Event, where: bool) -> Event:
        return replace(event, source=self._source) if type(event) is Harmed else event


class RunSimulator:
    """Plays one run at a time on one state, which it rewinds to just before the first die."""

    def __init__(self, script: Script) -> None:
        self.script, self.steps, self.dice = script, script.planned(), RunDice(script.seed)
        self.dice_places = list(_dice_places(self.steps))
        self.events = 0
        """The number of events played so far, as a measure of work."""
        rules, start = script.rules, script.start
        opening = () if isinstance(start, State) else opening_commands(start, rules)
        self._opening = [read_command(rules, command) for command in opening]
        self._sheets: list[Event] = []
        self._place = self._at = self._round = 0
        self.table = Table(begin(script.started), rules, self.dice, script.copy_for)
        self._reaches_back = reaches_back(self.steps)
        self._has_deeds, self._has_several_fights = has_deeds(self.steps), has_several_fights(self.steps)
        self._open()
        self._began_at = self.table.state.step
        self._began_with = [one.name for one in self.table.state.present]
        self.opening_draws = bool(self.dice.drawn)
        opened = (step.command.id for step in self.steps if isinstance(step.command, Open))
        self.watched = list(dict.fromkeys(map(name_key, [*self.table.state.unfinished, *opened])))
        self._deals = script.viewer is not None and bool(self.table.state.decks)
        self._kept = self._mark()
        while not (self.opening_draws or self._deals) and self._play_fixed_step():
            self._kept = self._mark()

    def _open(self) -> None:
        start = self.script.start
        if isinstance(start, State):
            self.table.state = fold(self.script.past) if self.script.past else deepcopy(start)
        else:
            self.table.state = begin(self.script.started)
        self.refused: list[tuple[int, Refused]] = []
        self.fights: list[FightResult] = []
        self._place = 0
        self._play_opening()
        self.taken: list[Taken] = [(None, slice(len(self.dice.drawn)))]
        self._played: list[Sequence[Event]] = [()]
        """The events of each step in `taken`."""

    def _play_opening(self) -> None:
        """Play a file's step 0. The shared rules read a sheet with no die, so only the deal is repeated."""
        table = self.table
        if self._sheets and not {Join, Declare} & table.rules.commands.keys():
            self.events += self._apply_all(self._with_new_deals(self._sheets)) + 1
        else:
            played = [event for one in self._opening for event in play(table, one, apply=self._apply)]
            self._sheets = [event for event in played if type(event) in _OF_THE_OPENING]
            if played:
                check_opening(table.state, table.rules)
            self.events += len(played) + 1

    def _with_new_deals(self, sheets: Iterable[Event]) -> Events:
        for event in sheets:
            yield event
            if isinstance(event, Joined):
                yield from self.table.rules.on_sheet(self.table, self.table.state.cast[event.who])

    def _mark(self) -> tuple[int, int, int, int, int]:
        return self._at, self.table.state.step, len(self.taken), len(self.refused), len(self.fights)

    def _play_fixed_step(self) -> bool:
        """Play the next step, and say whether every run plays it alike."""
        if self._at == len(self.steps) or isinstance(self.steps[self._at].command, Fight):
            return False
        self.resume(self._at + 1)
        return not self.dice.drawn

    @property
    def is_repeatable(self) -> bool:
        """True if any run with the same faces ends the same way. A user's tactics may not repeat."""
        return not self.dice.shuffles and self.script.tactics is None

    def go_to_first_roll(self, run: int = 1) -> int:
        """Stand where runs begin to differ, and return the index of the step that comes next."""
        self.dice.begin(run)
        self._at, step, taken, refused, fights = self._kept
        if self.opening_draws:
            self._open()
        elif self.table.state.step > step:
            rewind(self.table.state, step + 1)
        del self.taken[taken:], self._played[taken:], self.refused[refused:], self.fights[fights:]
        return self._at

    def play(self, run: int, until: int | None = None) -> None:
        """Play a run from its start, and stop before the step with the index `until`."""
        self.go_to_first_roll(run)
        if self._deals:
            _deal_unseen(self.table)
        self.resume(until)
        following = None if until is None else next((step.command for step in self.steps[until:]), None)
        if isinstance(following, Fight | Finish):  # Neither is an answer, so it would begin with these.
            with suppress(Refused):
                self._take_all(answers_before(self.table, None))

    def resume(self, until: int | None = None) -> None:
        state = self.table.state
        for step in self.steps[self._at : until]:
            self._at += 1
            try:
                self._step(step)
            except Refused as refusal:
                self._skip(step.place, refusal)
        if until is None and state.waiting is not None:
            try:
                self._take_all(answers_before(self.table, None))
            except Refused as refusal:
                self._skip(max(0, self._place), refusal)
        unjudged = (roll.event.hidden and roll.event.nd is None for roll in state.rolls)
        if self.script.viewer is not None and any(unjudged):
            raise Withheld

    def _skip(self, place: int, refusal: Refused) -> None:
        if not place:
            raise refusal
        self.refused.append((place, refusal.with_traceback(None)))

    def _step(self, step: FileStep) -> None:
        table, state, command = self.table, self.table.state, step.command
        if state.waiting is not None and not isinstance(command, Refused):
            self._take_all(answers_before(table, command))
        if step.when and not step.is_due(state):
            return
        if isinstance(command, Refused):
            raise command
        if state.waiting is None and is_only_an_answer(table, command):
            return
        if isinstance(command, Note) and not command.has_rolls:
            self._take(command)  # A step that waits goes on afterwards with its own dice.
            return
        if not step.place and isinstance(command, Play):  # Nobody has chosen the card of an added play.
            command = Play.made(
                **table.rules.automatic(table, command.who, command.model_dump(exclude_unset=True))
            )
        self._place = self.dice_places[self._at - 1]
        self._round, who = (0, "") if state.turns is None else (state.turns.round, state.turns.current)
        self.dice.go_to(self._place, self._round, who)
        if not isinstance(command, Fight) or state.turns is None:
            self._take(command)
            return
        first, sides = self._round, sides_in_order(table)
        self._fight(command)
        rounds = self._round - first + 1
        self.fights.append(FightResult(state.step, step.place, sides, state.won and state.won.side, rounds))

    def _fight(self, command: Fight) -> None:
        """With a user's tactics each move is a step of its own, so that the run audits as a log."""
        table, tactics = self.table, self.script.tactics
        if tactics is None:
            self._take(command)
            return
        may_react = has_reactions(table.state)
        for move in moves_of(
            table, command, fighters_of(table, command), partial(_choice, tactics, table.rules)
        ):
            self._take(move)
            if type(move) not in _CHANGE_NO_SHEET:
                may_react = has_reactions(table.state)
            if may_react or table.state.waiting is not None:
                self._take_all(reactions_after_a_move(table))
        if table.state.turns is not None and is_decided(table, fighters_of(table, command)):
            self._take(Fight())  # It only declares the winner.

    def _take_all(self, commands: Iterable[Command]) -> None:
        for command in commands:
            self._take(command)

    def _take(self, command: Command) -> None:
        table, state, drawn = self.table, self.table.state, len(self.dice.drawn)
        recorded = command.recorded() if self._reaches_back else {"do": command.do}
        opener = StepTaken(state.step + 1, 0, recorded)
        if table.rules.common_version < 3 and not self._reaches_back:  # A correction compares events.
            table.world = _WorldWithSources(table)
        try:
            if self._reaches_back and is_correction(command, state):
                self._apply_all((opener, *(events := correct(table, command).events)))
            else:
                events = play(table, command, opener, self._apply)
        except Exception:
            if state.step == opener.step:
                rewind(state, opener.step)
            # The guard is too slow to enter for every move.
            with wrap_plugin_errors(table.rules, Withheld):
                raise
        self.events += len(events) + 1
        self._played.append(events)
        self.taken.append((command, slice(drawn, len(self.dice.drawn))))

    def _apply(self, state: State, event: Event) -> None:
        # Only a correction reads a step's events back, so they are not kept otherwise.
        (evolve if self._reaches_back or type(event) is StepTaken else reapply)(state, event)
        if type(event) is TurnStarted:
            self._round = event.round
            self.dice.go_to(self._place, event.round, event.who)

    def _apply_all(self, events: Iterable[Event]) -> int:
        """Apply events that no command has to decide, and return their number."""
        applied = 0
        for event in events:
            self._apply(self.table.state, event)
            applied += 1
        return applied

    def deeds(self) -> Deeds:
        """What each character has dealt, taken and used so far, in the steps as they now stand."""
        if not self._reaches_back:
            return deeds_in(self._played, self._began_with)
        index, last = self.table.state.undo.index.indexed(), self.table.state.step
        steps = filter(index.stands, range(self._began_at + 1, last + 1))
        return deeds_in(map(index.latest, steps), self._began_with)

    def facts(self) -> Facts:
        """The facts of the run so far."""
        state = self.table.state
        yield from of_challenges(state, self.watched)
        yield from self.facts_of_steps()
        yield from of_characters(state)
        yield from of_deaths(self.table, lambda character: death_of(self.table, character) is not None)
        if self._has_deeds:
            yield from of_deeds(state, *self.deeds())

    def facts_of_steps(self) -> Facts:
        """How the fights so far have ended, and which steps were refused."""
        standing = [fought for fought in self.fights if fought.step in reversed(self.table.state.undo.steps)]
        for fought in standing if self._has_several_fights else ():
            yield from of_fight_at(fought.place, fought.wins)
        for last in standing[-1:]:
            yield from of_last_fight(last.wins, last.winner is None, last.rounds)
        for place, refusal in self.refused:
            yield Fact("skipped", str(place)), 1
            yield Fact("refusals", str(place), refusal.code), 1


def _dice_places(steps: Iterable[FileStep]) -> Iterator[int]:
    """The place by which each step's dice go. An added step's is below 0, and no other command moves it."""
    added = Counter[str]()
    for place, command, *_ in steps:
        added[do := type(command).__name__] += not place
        yield place or -1 - hashed(do, added[do]) % 2**62


def _choice(tactics: Tactics, rules: RuleSet, state: State, who: str) -> Command | None:
    if (chosen := tactics(state, who)) is None:
        return None
    try:
        return _read_cached(rules, json.encode(chosen))
    except TypeError:  # It is a typed command, or holds one.
        return read_command(rules, chosen)


@lru_cache(maxsize=4096)
def _read_cached(rules: RuleSet, chosen: bytes) -> Command:
    """Reading a command costs more than deciding it, and tactics give the same few again and again."""
    return read_command(rules, json.decode(chosen))


def _deal_unseen(table: Table) -> None:
    """In a player's view, replace each face-down card by one that the player sees nowhere else."""
    state = table.state
    evolve(state, StepTaken(state.step + 1, 0, {"do": "reveal"}))  # As a step, it can be rewound.
    for owner, deck in state.decks.items():
        holders = [one for one in state.present if (one.name if one.name in state.decks else "") == owner]
        places: list[tuple[object, str]] = [(deck, "pile"), (deck, "discards")]
        places += [(holder, "hand") for holder in holders]
        seen = {card.name for place in places for card in getattr(*place)}
        unseen = iter(table.dice.shuffle([card for card in table.rules.cards if card not in seen])[0])
        for place in places:
            cards = [card if card.name else Card(known(next(unseen, None))) for card in getattr(*place)]
            state.undo.set(*place, tuple(cards))
