"""Playing a step through every way in which its rolls can fall, and adding up what comes of it.

Every figure is a sum of what happens between one roll and the next, so the *prospect* of a position does
not depend on how it was reached. Each is worked out once. A position leaves out whoever the rest of the step
cannot touch, which is why six targets cost six times as much as one, and not two to the sixth.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from copy import copy
from functools import partial
from math import lcm
from typing import Any, Literal, NamedTuple, cast

from msgspec.structs import replace

from ....events import (
    ActionSpent,
    Changed,
    Damaged,
    Event,
    GotUp,
    Harmed,
    OrderReopened,
    Played,
    Reacted,
    RoundsEnded,
    Tested,
    TurnStarted,
    Used,
    WentDown,
    is_save,
)
from ....events.agenda import Aftermath, Agenda, Aim, Answer, Job, JobTask, Rejudge, Retarget
from ....projections import Character, Roll, State
from ....projections.fold import reapply
from ....text.names import spelling_of
from ...commands import Attack, Command, Damage, React, Use
from ...dice.typed import TypedFaces
from ...fields.types import listed
from ...rules.common.abilities import abilities_on, parts_of
from ...rules.common.turns import sustained_by
from ...rules.consequences.aiming import candidates, rule_for
from ...rules.consequences.calling import Stop
from ...rules.consequences.paying import auto_of, reactions_of
from ...rules.consequences.port import Check
from ...rules.consequences.reacting import reaction_named
from ...rules.consequences.using import ability_of
from ...rules.decide import play, play_on
from ...rules.engine.rule_set import Given, Table
from ...rules.engine.stage import known
from ..budget import Budget, NoOdds
from ..kinds.cards import as_if_dealt
from ..question import Question, draft
from .world import Crowd, Fallen, ForkingWorld

Figure = tuple[Literal["dealt", "healed", "down", "outcome", "cancelled", "rolls", "formula", "moved"], str]
"""What is added up, and whose or which. `moved` counts the changes to health that are not damage."""

_COST_OF_A_CHECK = 150
_COST_OF_A_BRANCH = 60
_MOST_ROLLS = 200
"""Each roll is a few frames of Python's stack."""


class Prospect(NamedTuple):
    """What the rest of a step comes to, summed over all its `ways`."""

    ways: int
    sums: dict[Figure, int]
    dealt: dict[int, int]
    healed: dict[int, int]
    """`dealt` and `healed` have the ways of each amount, for the first target."""


_NOTHING_MORE = Prospect(1, {}, {0: 1}, {0: 1})


class _Branch(NamedTuple):
    ways: int
    gains: Counter[Figure]
    rest: Prospect


class _TurnPasses(Exception):
    """The user went down. What the next turn brings is no part of the question."""


class ConsequenceWalk:
    def __init__(self, question: Question, budget: Budget) -> None:
        asked = as_if_dealt(question.table) if question.table.rules.cards else question.table
        self.table = table = Table(draft(asked.state, set()), asked.rules, asked.dice)
        self.world = table.world = ForkingWorld(table, budget, general=question.general)
        self._command, self._budget = _as_asked(question.command), budget
        self.targets: dict[str, None] = dict.fromkeys(_targets_before(table, self._command))
        """Whom the step is aimed at. The first is the one whose damage is told in full."""
        self.is_unpaid = False
        """True if the step only begins a long action, or pays for a part of one (P6)."""
        self.saver: str | None = None
        """Who makes the roll whose outcome is asked about, if it is a save."""
        self._first: Roll | None = None
        """The roll whose outcome is asked about, once it has been made."""
        self._gains = Counter[Figure]()
        self._prospects: dict[Hashable, Prospect] = {}
        self._pays_in_health: bool | None = None
        self._aims_by_rule = _aims_by_rule(table.state, self._command)
        self._reactors = list(_reacting_afterwards(table.state))

    def prospect(self, crowd: Crowd | None = None) -> Prospect:
        """What the whole step comes to: in every way, or in the runs of a `crowd`."""
        return self._joined([self._opening(1 if crowd is None else crowd.runs, (), crowd)])

    def _opening(self, ways: int, picks: tuple[Fallen, ...], crowd: Crowd | None) -> _Branch:
        """The whole step, once the dice that pick its first targets have shown `picks` (P13)."""

        def begin() -> None:
            self._first, self.world.picks = _hit_answered(self.table, self._command), list(picks)
            play(self.table, self._command, apply=self._apply)

        self._first = None
        with suppress(Stop):
            return self._branch(ways, begin, crowd, 0)
        possible = self.world.branches(known(self.world.wanted), crowd)
        if crowd is None:
            self._budget.spend(_COST_OF_A_CHECK * len(possible))
        branches = [
            self._opening(some, (*picks, face), crowd and crowd._replace(runs=some))
            for some, face in possible
        ]
        return _Branch(ways, Counter(), self._joined(branches))

    def _branch(
        self, ways: int, play_to_a_roll: Callable[[], None], crowd: Crowd | None, depth: int
    ) -> _Branch:
        """Play up to the next roll, find the prospect from there, and take it all back."""
        state, world, first = self.table.state, self.world, self._first
        gains = self._gains = Counter[Figure]()
        self._count_first(-1)
        world.wanted, made = None, len(state.rolls)
        with state.undo.trial():
            with suppress(_TurnPasses):
                play_to_a_roll()
            self._count_first(1)
            gains["rolls", ""] = len(state.rolls) - made
            wanted = cast("Check | str | None", world.wanted)
            if isinstance(wanted, str):
                gains["formula", wanted] = 1
            rest = _NOTHING_MORE if wanted is None else self._prospect_at(wanted, crowd, depth + 1)
        self._first = first
        return _Branch(ways, gains, rest)

    def _prospect_at(self, wanted: Check | str, crowd: Crowd | None, depth: int) -> Prospect:
        table, agenda = self.table, known(known(self.table.state.waiting).agenda)
        position, health = None if crowd else self._position(agenda), self._spare_health()
        if (prospect := self._prospects.get((position, health))) is not None:
            return prospect
        if (prospect := self._prospects.get((position, None))) is not None and self._is_survived(
            prospect, health
        ):
            return prospect
        if depth > _MOST_ROLLS:
            raise NoOdds("beyond-reach")
        possible, given = self.world.branches(wanted, crowd), table.given
        if crowd is None:
            self._budget.spend(_COST_OF_A_CHECK + _COST_OF_A_BRANCH * len(possible))
        branches: list[_Branch] = []
        for ways, fallen in possible:
            go_on = partial(self._go_on, agenda, given, fallen)
            branches.append(self._branch(ways, go_on, crowd and crowd._replace(runs=ways), depth))
        prospect = self._joined(branches)
        if crowd is None:
            self._budget.spend(sum(len(one.rest.dealt) + len(one.rest.sums) for one in branches) // 3)
            self._prospects[position, None if self._is_survived(prospect, health) else health] = prospect
        return prospect

    def _spare_health(self) -> int:
        """The first target's health, which a position leaves out, or 0 if that would be wrong."""
        target = self.table.state.cast.get(next(iter(self.targets), ""))
        if target is None or target.health is None or self._aims_by_rule:
            return 0
        if self._pays_in_health is None:
            prices = (
                one.uses or () for one in (*target.sheet.abilities, *reactions_of(self.table.state, target))
            )
            self._pays_in_health = any(spelling_of(target.health.name, price) for price in prices)
        return 0 if self._pays_in_health else target.health.current

    def _is_survived(self, prospect: Prospect, health: int) -> bool:
        """True if the first target only takes damage, and less than this. More health changes nothing."""
        return max(prospect.dealt) < health and not prospect.sums.get(("moved", next(iter(self.targets))))

    def _go_on(self, agenda: Agenda, given: Given, fallen: Fallen) -> None:
        table = self.table
        table.state.undo.set(table.state, "waiting", None)
        table.agenda, self.world.fallen = agenda.copy(), fallen
        table.given = replace(given, faces=_copied(given.faces), damage_faces=_copied(given.damage_faces))
        play_on(table, self._apply)

    def _apply(self, state: State, event: Event) -> None:
        gains = self._gains
        match event:
            case Harmed():
                gains["dealt", event.who] += known(event.dealt)
            case Damaged() if not self.targets:
                gains["dealt", ""] += known(event.total)
            case Changed() if (health := state.cast[event.who].health) and health.name == event.resource:
                gains["healed", event.who] += max(0, known(event.current) - health.current)
                gains["moved", event.who] += 1
            case WentDown() | GotUp():
                gains["down", event.who] += 1 if type(event) is WentDown else -1
            case ActionSpent():
                self.is_unpaid = event.owed > 0
            case Used() if not self.targets:
                self.targets = dict.fromkeys(event.targets)
            case Reacted() if not self.targets:
                self.targets = {event.target or event.who: None}
            case TurnStarted() | OrderReopened() | RoundsEnded():
                raise _TurnPasses
            case _:
                pass
        reapply(state, event)
        if self._first is None and isinstance(event, Tested | Played):
            self._first = state.rolls[-1]
            self.saver = self.saver or (event.who if is_save(event) else None)

    def _count_first(self, sign: int) -> None:
        """Count the first roll as it stands. A reaction that changes it takes one count and gives another."""
        if (roll := self._first) is not None:
            self._gains["outcome", known(roll.outcome)] += sign
            self._gains["cancelled", ""] += sign * roll.cancelled

    def _joined(self, branches: list[_Branch]) -> Prospect:
        scale, target = lcm(*{one.rest.ways for one in branches}), next(iter(self.targets), "")
        sums, dealt, healed = dict[Figure, int](), dict[int, int](), dict[int, int]()
        for ways, gains, rest in branches:
            weight = ways * (scale // rest.ways)
            for figure, amount in gains.items():
                sums[figure] = sums.get(figure, 0) + amount * ways * scale
            for figure, amount in rest.sums.items():
                sums[figure] = sums.get(figure, 0) + amount * weight
            _add_shifted(dealt, rest.dealt, gains["dealt", target], weight)
            _add_shifted(healed, rest.healed, gains["healed", target], weight)
        return Prospect(scale * sum(one.ways for one in branches), sums, dealt, healed)

    def _position(self, agenda: Agenda) -> Hashable:
        """All that the rest of the step depends on, but for the first target's `_spare_health`."""
        state, given, turns = self.table.state, self.table.given, self.table.state.turns
        tasks = [task for task in agenda.tasks if isinstance(task, JobTask)]
        aims = list(map(_aim_of, tasks))
        jobs = {aim.job: _outline_of(agenda.jobs[aim.job]) for aim in aims}
        sources = [source for _, source, _ in jobs.values()]
        prompts = turns.prompts if turns and self._reactors else ()
        choices = tuple(task for task in agenda.tasks if isinstance(task, Retarget))
        named = (
            *(turns.order if turns and choices else ()),
            *(aim.target for aim in aims),
            *sources,
            *self._reactors,
            *(prompt.who for prompt in prompts),
            *(turns.hurt.values() if turns and self._reactors else ()),
        )
        attackers = (jobs[task.aim.job][1] for task in tasks if isinstance(task, Answer | Rejudge))
        hits = (known(state.cast[known(who)].undamaged) for who in attackers)
        # Of someone who is down, nothing more is asked, unless they are a source or a reaction comes back.
        harms = [
            (place, task)
            for place, task in enumerate(agenda.tasks)
            if isinstance(task, Aftermath)
            and (self._reactors or choices or task.who in sources or self._sustained(task.who))
        ]
        spare = next(iter(self.targets)) if self._spare_health() else None
        return (
            (*tasks, *choices),
            tuple(harms),
            tuple(jobs.items()),
            tuple(agenda.totals.items()),
            tuple(
                (_situation_of(state, who, with_health=who != spare), self._sustained(who))
                for who in dict.fromkeys((*named, *(task.who for _, task in harms)))
                if who is not None
            ),
            tuple((one.name, one.who, one.target, one.also_at, one.answered_by) for one in prompts),
            tuple((hit.event, hit.cancelled, hit is self._first) for hit in hits),
            (self._first is None, given.reacted, given.answer is None, given.play is None),
            tuple(getattr(faces, "used", 0) for faces in (given.faces, given.damage_faces)),
        )

    def _sustained(self, who: str) -> tuple[str, ...]:
        """What a character sustains, in a game where damage can end that (G11)."""
        return tuple(sustained_by(self.table, who)) if self.table.rules.sustaining else ()


def _outline_of(job: Job) -> tuple[str | None, str | None, Hashable]:
    """What tells a job from another. The save that damage calls for has an ND of its own (G11)."""
    return job.name, job.source, job.kind == "rule" and job.parts[0].save


def _situation_of(state: State, who: str, *, with_health: bool) -> Hashable:
    one, turns = state.cast[who], state.turns
    in_rounds = turns and (
        turns.actions.get(who),
        turns.hurt.get(who),
        who in turns.pending,
        turns.spent.get(who),
    )
    has_played = bool(state.decks) and any(roll.who == who and roll.cards is not None for roll in state.rolls)
    return (
        who,
        one.resources if with_health else one.resources[1:],
        one.luck,
        one.temporary,
        one.down,
        one.conditions,
        one.helped,
        in_rounds,
        has_played,
    )


def _add_shifted(into: dict[int, int], ways: dict[int, int], by: int, weight: int) -> None:
    for amount, count in ways.items():
        into[amount + by] = into.get(amount + by, 0) + count * weight


def _aim_of(task: JobTask) -> Aim:
    return task if isinstance(task, Aim) else task.aim


def _copied(faces: list[int] | None) -> list[int] | None:
    return copy(faces) if isinstance(faces, TypedFaces) else faces


def _as_asked(command: Command) -> Command:
    """An attack that would be held has the odds of one that is settled as it falls."""
    unheld: dict[str, Any] = {"hold": False}
    return command.model_copy(update=unheld) if isinstance(command, Attack) and command.hold else command


def _aims_by_rule(state: State, command: Command) -> bool:
    """True if a step may choose targets as it goes, so that anyone's health may bear on it (P13)."""
    tasks = known(state.waiting.agenda).tasks if state.waiting else ()
    return (isinstance(command, Use) and bool(command.aim)) or any(isinstance(one, Retarget) for one in tasks)


def _reacting_afterwards(state: State) -> Iterable[str]:
    """The characters who answer damage or an action without being asked, once the rest is done (P14)."""
    for one in state.present if state.turns is not None else ():
        reactions = () if one.withheld else reactions_of(state, one)
        if any(each.moment != "hit" and auto_of(one, each) == "always" for each in reactions):
            yield one.name


def _targets_before(table: Table, command: Command) -> list[str]:
    """The targets that are known before the step's first event. A `use` or a `react` names its own."""
    state = table.state
    if state.waiting is not None:
        tasks = reversed(known(state.waiting.agenda).tasks)
        aimed = (_aim_of(task).target for task in tasks if isinstance(task, JobTask))
        return list(filter(None, aimed))
    if isinstance(command, Use) and command.aim == "random-foe" and command.who is not None:
        return _foes_at_risk(table, table.character(command.who), command)
    if isinstance(command, Attack | Damage):
        hit = command.who and table.character(command.who).undamaged
        return [
            table.character(who).name for who in listed(command.target or (hit.event.target if hit else None))
        ]
    pending = state.turns and state.turns.pending.get(state.turns.current)
    begun = pending.begun if pending and command.do == "continue" else None
    return [known(pending).target or ""] if begun and known(begun.command)["do"] == Attack.do else []


def _foes_at_risk(table: Table, user: Character, command: Use) -> list[str]:
    """Everyone whom a die may pick, the preferred first. The first target must not depend on that die."""
    parts = parts_of(ability_of(table, user, command.name), list(abilities_on(user.sheet)))
    among = [one.name for one in candidates(table, user, parts, rule_for(parts, "random-foe"))]
    return sorted(among, key=lambda who: spelling_of(who, command.target or ()) is None)


def _hit_answered(table: Table, command: Command) -> Roll | None:
    """The hit that a `pass` answers, or a `react` that has no roll of its own."""
    if (waiting := table.state.waiting) is None or waiting.awaits != "reaction":
        return None
    if isinstance(command, React):
        reaction = reaction_named(table, table.character(command.who), command.name)
        if reaction.test or reaction.save:
            return None
    return table.state.cast[known(waiting.source)].undamaged
