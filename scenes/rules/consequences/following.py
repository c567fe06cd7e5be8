"""The loop that works through a step's agenda, and what follows by itself once that is empty."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from ....events import Ability, ActionsRecounted, OrderReopened, Resumed
from ....events.abilities import Moment
from ....events.agenda import (
    Aftermath,
    CloseHit,
    DeathSave,
    Job,
    JobTask,
    PassTurn,
    Recount,
    Retarget,
    RollOrder,
)
from ....projections import Character, State, Turns
from ....text.names import name_key
from ...commands import Command, Pass
from ...refusals import Refused
from ..common.abilities import falls_on_target
from ..common.held import is_hit
from ..common.turns import actions_of, next_turn, pass_turn
from ..engine.method import method_of
from ..engine.rule_set import EFFORT_OF_AN_EVENT, Calling, Table
from ..engine.stage import Events, known
from .aftermath import aftermath, death_save
from .aiming import retarget
from .calling import Stop, make_roll
from .interpreter import perform
from .paying import aims_of_reaction, check_can_react, make_reaction, reactions_of
from .table_world import TableWorld


def follow_through(table: Table) -> Events:
    """Do every task, make the automatic reactions, and pass the turn of someone who is down."""
    state = table.state
    while state.waiting is None:
        if table.agenda.tasks:
            yield from work_through(table)
        elif (turns := state.turns) is None:
            return
        elif (turns.prompts or turns.hurt) and (due := automatic_reaction(table, turns)) is not None:
            table.given.reacted |= {due.key}
            yield from make_reaction(table, *due)
        elif turns.fell or state.cast[turns.current].down:
            yield from pass_turn(table)
        else:
            table.given.reacted = frozenset()
            return


def work_through(table: Table) -> Events:
    """Do the tasks on the agenda, until there are none or one has to wait for an answer."""
    world, agenda = table.world or TableWorld(table), table.agenda
    tasks = agenda.tasks
    while tasks:
        task = tasks.pop()
        table.effort += EFFORT_OF_AN_EVENT
        try:
            if not isinstance(task, JobTask):
                yield from _AT_THE_TABLE[type(task)](table, task)
            elif not (type(task) is CloseHit and _awaits_damage(table, agenda.jobs[task.aim.job])):
                yield from perform(world, task, True)
        except Stop as stop:
            tasks.append(task)
            yield replace(stop.waiting, agenda=agenda.copy())
            tasks.clear()
    agenda.jobs.clear()
    agenda.totals.clear()


def _awaits_damage(table: Table, job: Job) -> bool:
    """True for a held attack that still hits. It is not dealt with until its `damage` step (P6)."""
    if not (job.manner and job.manner.get("hold")):
        return False
    test = table.state.cast[known(job.source)].undamaged
    return test is not None and is_hit(table, test)


def resume(table: Table, answer: Command) -> Events:
    """Go on with the step that stopped, now that the character whom it waits for has answered."""
    waiting = known(table.state.waiting)
    table.agenda, table.given.answer = known(waiting.agenda).copy(), answer
    events = work_through(table)
    first = None if isinstance(answer, Pass) else next(events)  # The answer is checked before any event.
    yield Resumed(waiting.who, passed=first is None)
    if first is not None:
        yield first
    yield from events


def _recount(table: Table, _: Recount) -> Events:
    turns = table.turns()
    who = turns.current
    if not turns.fell and (actions := actions_of(table, who)) != turns.actions[who]:
        yield ActionsRecounted(who, actions)


def _pass_turn(table: Table, task: PassTurn) -> Events:
    return pass_turn(table, task.chosen)


def _roll_order(table: Table, task: RollOrder) -> Events:
    """One roll for the order of a new round, with the attribute and skill that the roller last used (R1)."""
    turns = table.turns()
    initiative = table.state.challenges[turns.challenge]
    if initiative.outcome is not None:
        yield OrderReopened(table.kind(initiative).settings_of(initiative.terms).rollers(turns.order))
    who, beneath = initiative.standing.waiting[0], len(table.agenda.tasks)
    attribute, skill, _ = method_of(initiative.latest[who])
    fields = {"challenge": initiative.id, "attribute": attribute, "skill": skill}
    yield from make_roll(table, who, fields, Calling(site="order"), is_users=False)
    if initiative.outcome is None:
        table.agenda.tasks.insert(beneath, task)
    else:
        yield from next_turn(table, task.chosen)


_AT_THE_TABLE: dict[type, Callable[[Table, Any], Events]] = {
    Retarget: retarget,
    Recount: _recount,
    PassTurn: _pass_turn,
    RollOrder: _roll_order,
    Aftermath: aftermath,
    DeathSave: death_save,
}


def open_to(turns: Turns, who: str, reaction: Ability) -> tuple[int | Moment, str, str | None] | None:
    """The newest thing that a reaction could answer: a prompt's number or a moment, its name, its maker."""
    if reaction.moment == "hurt" and (by := turns.hurt.get(who)) is not None:
        return "hurt", next((one.name for one in turns.prompts if one.who == by), by), by
    answerable = set(map(name_key, reaction.on))
    for number in reversed(range(len(turns.prompts) if answerable else 0)):
        prompt = turns.prompts[number]
        if (
            name_key(prompt.name) in answerable
            and prompt.who != who
            and who not in prompt.answered_by
            and (not reaction.targeted or who == prompt.target or who in prompt.also_at)
        ):
            return number, prompt.name, prompt.who
    return None


def lacks_target(turns: Turns, who: str, reaction: Ability, where: int | Moment) -> bool:
    """True if a reaction answers a trigger aimed at someone else, and so could be meant for either."""
    prompt = turns.prompts[where] if isinstance(where, int) else None
    return bool(
        falls_on_target(reaction) and prompt and prompt.who is None and prompt.target not in (None, who)
    )


class DueReaction(NamedTuple):
    character: Character
    reaction: Ability
    answers: str
    target: str | None
    where: int | Moment

    @property
    def key(self) -> tuple[str, str, str, str | None]:
        """What `Given.reacted` remembers the reaction by."""
        return self.character.name, self.reaction.name, self.answers, self.target


def automatic_reaction(table: Table, turns: Turns) -> DueReaction | None:
    """The first reaction to a prompt or to damage that is made without asking."""
    for character in _able_to_react(table, turns) if has_reactions(table.state) else ():
        who = character.name
        for reaction in reactions_of(table.state, character):
            if (found := open_to(turns, who, reaction)) is None:
                continue
            where, answers, target = found
            due = DueReaction(character, reaction, answers, target, where)
            if due.key in table.given.reacted or lacks_target(turns, who, reaction, where):
                continue
            if TableWorld(table).auto(who, reaction) != "always":
                continue
            try:
                check_can_react(table, character, reaction)
                aims_of_reaction(table, character, reaction, target or who)
            except Refused:
                continue
            return due
    return None


def has_reactions(state: State) -> bool:
    """False if nobody can have a reaction that may be automatic. Most scenes are told so at once."""
    for character in state.cast.values():
        if character.sheet.abilities or character.auto:
            return True
    return bool(state.reactions) and any(one.ability for one in state.reactions.values())


def _able_to_react(table: Table, turns: Turns) -> Iterator[Character]:
    """The characters with a reaction that may be automatic, hurt ones first. A withheld sheet shows none."""
    cast, reactions = table.state.cast, table.state.reactions
    for_all = reactions and any(one.ability for one in reactions.values())
    for who in turns.hurt | turns.actions if turns.hurt else turns.actions:
        if (for_all or (character := cast[who]).sheet.abilities or character.auto) and not cast[who].withheld:
            yield cast[who]
