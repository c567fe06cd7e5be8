"""What a game may have follow from damage: a save to keep sustaining, and death saves (G11, G12)."""

from msgspec.structs import replace

from ....events import Ability, Changed, Consequence
from ....events.agenda import Aftermath, Aim, DeathSave, Job, Recount, Task
from ... import commands
from ...refusals import Refused
from ..common.abilities import words
from ..common.dying import death_of, dying_of, makes_death_saves, mark
from ..common.turns import fall_or_rise, sustained_by
from ..engine.rule_set import Table
from ..engine.stage import Events, Withheld, in_clear, known
from .calling import make_check
from .port import Check


def queue_aftermath(tasks: list[Task], aim: Aim | None, new: Aftermath) -> None:
    """Put damage's aftermath behind all that its roll still leads to, so that two types count as one blow."""
    place = len(tasks)
    while place and aim is not None and getattr(tasks[place - 1], "aim", None) == aim:
        place -= 1
    for at in reversed(range(place)):
        if not isinstance(old := tasks[at], Aftermath):
            break
        if old.who == new.who:
            damage, overflow = old.damage + new.damage, old.overflow + new.overflow
            tasks[at] = replace(old, damage=damage, overflow=overflow, critical=old.critical or new.critical)
            return
    tasks.insert(place, new)


def aftermath(table: Table, task: Aftermath) -> Events:
    character, sustaining, dying = table.state.cast[task.who], table.rules.sustaining, table.rules.dying
    if not character.down:
        if sustaining and sustaining.save and _sustains(table, task.who):
            does = Ability(
                sustaining.name, save=sustaining.save(task.damage), then=(Consequence(release=True),)
            )
            job = Job("rule", sustaining.name, task.who, (does,), f"{task.who}/sustain")
            table.agenda.tasks.append(Aim(table.agenda.add(job), 0, task.who))
    elif dying and dying.harm and makes_death_saves(table, character) and not death_of(table, character):
        values = {"damage": task.damage, "overflow": task.overflow, "most": known(character.health).maximum}
        if (failures := dying.harm(values | {"down": task.was_down, "high": task.critical == "high"})) > 0:
            yield from mark(table, character, -failures)


def _sustains(table: Table, who: str) -> bool:
    if any(one.source == who and one.seals for bearer in table.state.present for one in bearer.conditions):
        raise Withheld
    return bool(sustained_by(table, who))


def death_save(table: Table, task: DeathSave) -> Events:
    character, dying, who = table.state.cast[task.who], known(table.rules.dying), task.who
    job = Job("rule", dying.condition, None, ())
    roll = in_clear((yield from make_check(table, Check(job, job.name, who, dying.save, f"{who}/dying"))))
    if dying.revives is None or not dying.revives(roll):
        plainly = 1 if table.rules.is_success(roll.outcome) else -1
        yield from mark(table, character, plainly if dying.marks is None else dying.marks(roll))
        return
    yield Changed(who, table.state.hides(character), known(character.health).name, 1, 1, name=job.name)
    yield from fall_or_rise(table, character)
    if table.state.turns is not None and table.state.turns.current == who:
        table.agenda.tasks.append(Recount())


def ask_for_death_save(table: Table, command: commands.DeathSave) -> Events:
    character, turns = table.character(command.who), table.state.turns
    if dying_of(table, character) is None:
        raise Refused(words("not-dying", who=character.name))
    if turns is not None and character.name in turns.actions:
        raise Refused(words("saves-in-turn", who=character.name))
    table.unattended = True  # This is the save itself, so nobody is waited for.
    yield from death_save(table, DeathSave(character.name))
