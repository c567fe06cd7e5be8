"""A scene less its characters' numbers and conditions, as one number. The rules lead from one to the next.

A *stage* is a setting with the challenges that are in play. Runs in which a challenge has come to the same
standing share a stage, so each roll there is counted by the ordinary rule once.
"""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from ....events import Event, RollEvent
from ....events.agenda import Agenda
from ....projections import Challenge, Character, State, Turns
from ....projections.fold import reapply
from ....text.names import name_key
from ...commands import Command
from ...dice.sources import AllOnes, Dice
from ...refusals import Refused
from ...rules.decide import check_is_taken, own_events
from ...rules.engine.kind import AnyKind
from ...rules.engine.rule_set import RuleSet, Table
from ...rules.engine.stage import known
from ...rules.kinds.one_round import Joint
from ..slow_path import NotCovered
from .columns import Numbered
from .guises import Guises, rested
from .setting import Setting, copy_of
from .stand_ins import holding, whole_decks

_MOST_STAGES = 20_000
_MOST_SETTINGS = 200


class Stage(NamedTuple):
    setting: int
    challenges: dict[str, Challenge]


class Change(NamedTuple):
    """What a command does on a stage."""

    stage: int
    agenda: int = 0
    """The number of what it leaves to be done, which is 0 for nothing."""
    refusal: str | None = None


class Stages:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self.guises, self.names = Guises(names_matter=not rules.built_in), Numbered[str]()
        self.settings, self.stages = Numbered[Setting](), Numbered[Stage]()
        self.agendas, self.changes = Numbered[Agenda](), Numbered[Change]()
        self.agendas.number(Agenda(), json.encode(Agenda()))

    def of(self, state: State) -> int:
        """The stage of a state."""
        turns, challenges, initiative = state.turns, copy_of(state).challenges, dict[str, Challenge]()
        if turns is not None:
            seats = tuple(sorted(turns.seats, key=list(state.cast).index))
            actions = {who: 0 for who in seats if who in turns.actions}
            effects = tuple(replace(one, rounds=1) for one in turns.effects)
            turns = Turns(turns.challenge, seats, actions, effects=effects, allowances=turns.allowances)
            initiative[turns.challenge] = challenges[turns.challenge]
        cast = {
            who: holding(rested(one), self._rules.cards, len(one.hand)) for who, one in state.cast.items()
        }
        bare = replace(state, cast=cast, turns=turns, challenges=initiative, ids={}, unfinished={}, won=None)
        rounds = [self._essence(one) for one in initiative.values()]
        covers = [cover.step for cover in state.covers.values()], list(state.reveals.latest.items())
        key = json.encode(
            (cast, turns, rounds, state.closed, state.reactions, state.conditions, state.abilities, covers)
        )
        if (setting := self.settings.find(key)) is None:
            if len(self.settings) == _MOST_SETTINGS:
                raise NotCovered("too-varied")
            # A later step hides what it hides after every reveal so far.
            bare = replace(copy_of(bare), step=state.step + 1, decks=whole_decks(state, self._rules))
            setting = self.settings.number(Setting(bare, self._rules, self.guises, self.names), key)
        return self._number(Stage(setting, challenges))

    def _number(self, stage: Stage) -> int:
        if len(self.stages) == _MOST_STAGES:
            raise NotCovered("too-varied")
        return self.stages.number(stage, (stage.setting, *map(self._essence, stage.challenges.values())))

    def _essence(self, challenge: Challenge) -> bytes:
        """All of a challenge that a later step can go by."""
        kind, is_open = self._rules.kind_named[challenge.kind], challenge.outcome is None
        methods = [
            {who: (roll.attribute, roll.skill) for who, roll in sorted(rolls.items())}
            for rolls in (challenge.first, challenge.latest)
        ]
        rolls = (
            _rolls_that_may_count(kind, challenge)
            if is_open and (kind.compares_rolls or not kind.judged)
            else ()
        )
        return json.encode(
            (replace(challenge, first={}, latest={}, opened=0), methods, rolls), order="deterministic"
        )

    def setting(self, stage: int) -> Setting:
        return self.settings[self.stages[stage].setting]

    def table(self, stage: int, *characters: Character, dice: Dice | None = None) -> Table:
        """A new table that is at a stage, with some characters as given and the others rested."""
        challenges, state = self.stages[stage].challenges, self.setting(stage).state
        state = copy_of(
            replace(state, challenges=challenges, cast=state.cast | {one.name: one for one in characters})
        )
        state.ids = {name_key(name): name for name in challenges}
        state.unfinished = {name: one.opened for name, one in challenges.items() if one.outcome is None}
        return Table(state, self._rules, dice or AllOnes())

    def change(self, stage: int, command: Command, *characters: Character, dice: Dice | None = None) -> int:
        """The number of what a command's own rule does on a stage."""
        table = self.table(stage, *characters, dice=dice)
        try:
            check_is_taken(table, command)
            for event in own_events(table, command):
                reapply(table.state, event)
        except Refused as refusal:
            return self.changes.number(Change(stage, refusal=refusal.code))
        if characters:  # Such a command is a roll, which changes no sheet.
            after = self._number(Stage(self.stages[stage].setting, table.state.challenges))
        else:
            after = self.of(table.state)
        agenda = self.agendas.number(table.agenda, json.encode(table.agenda)) if table.agenda.tasks else 0
        return self.changes.number(Change(after, agenda))

    def after(self, stage: int, *events: Event) -> int:
        state = self.table(stage).state
        for event in events:
            reapply(state, event)
        return self.of(state)

    def tidied(self, stage: int, named_later: Collection[str]) -> int:
        """A stage without the challenges that have ended, unless a later step names them."""
        setting, challenges = self.stages[stage]
        kept = {
            name: one
            for name, one in challenges.items()
            if one.outcome is None
            or name_key(name) in named_later
            or name in self.settings[setting].state.challenges
        }
        return self._number(Stage(setting, kept))


def _rolls_that_may_count(kind: AnyKind, challenge: Challenge) -> list[Hashable]:
    """The rolls that a kind has yet to compare. A contest has no use for one that a like roll has beaten."""
    if isinstance(kind, Joint):
        plays = challenge.latest.values()
        bonuses = sorted(known(play.total) - known(play.kept) for play in plays)
        return [max((known(play.kept) for play in plays), default=0), *bonuses]
    standing, is_contest = challenge.standing, kind.name != "initiative"
    rolls: dict[str, RollEvent] = {
        who: roll
        for who, roll in sorted(challenge.latest.items())
        if who not in standing.waiting and (not (is_contest and standing.tiers) or who in standing.tiers[0])
    }

    def is_beaten(roll: RollEvent) -> bool:
        like = (other for other in rolls.values() if other.outcome == roll.outcome)
        return roll.critical != "high" and any(known(other.rank) > known(roll.rank) for other in like)

    return [
        (who, roll.rank, roll.critical, roll.outcome, roll.terms)
        for who, roll in rolls.items()
        if not (is_contest and is_beaten(roll))
    ]
