"""What a game may have follow from damage: a save to keep sustaining, and death saves (G11, G12)."""

from msgspec.structs import replace

from ....events import Ability, Changed, Consequence, RollEvent
from ....events import Check as CheckTerms
from ....events.agenda import Aftermath, Aim, DeathSave, Job, Recount, Task
from ....projections import Character
from ... import commands
from ...refusals import Refused
from ..common.abilities import words
from ..common.dying import death_of, dying_of, makes_death_saves, mark
from ..common.turns import fall_or_rise, sustained_by
from ..engine.optional_rules import Sustaining
from ..engine.rule_set import RuleSet, Table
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
    character, sustaining = table.state.cast[task.who], table.rules.sustaining
    if character.down:
        if (failures := failures_from(table, character, task)) > 0:
            yield from mark(table, character, -failures)
    elif sustaining and sustaining.save and _sustains(table, task.who):
        job = job_to_sustain(sustaining, task.who, sustaining.save(task.damage))
        table.agenda.tasks.append(Aim(table.agenda.add(job), 0, task.who))


def job_to_sustain(sustaining: Sustaining, who: str, save: CheckTerms) -> Job:
    does = Ability(sustaining.name, save=save, then=(Consequence(release=True),))
    return Job("rule", sustaining.name, who, (does,), f"{who}/sustain")


def can_come_closer_to_death(table: Table, character: Character) -> bool:
    """True for someone who is down, and to whom damage may add failed death saves (G12)."""
    is_ruled = character.down and table.rules.dying is not None and table.rules.dying.harm is not None
    return is_ruled and makes_death_saves(table, character) and not death_of(table, character)


def failures_from(table: Table, character: Character, harm: Aftermath) -> int:
    """The failed death saves that damage adds."""
    if not can_come_closer_to_death(table, character):
        return 0
    values = {"damage": harm.damage, "overflow": harm.overflow, "most": known(character.health).maximum}
    return known(known(table.rules.dying).harm)(
        values | {"down": harm.was_down, "high": harm.critical == "high"}
    )


def _sustains(table: Table, who: str) -> bool:
    if any(one.source == who and one.seals for bearer in table.state.present for one in bearer.conditions):
        raise Withheld
    return bool(sustained_by(table, who))


def check_of_death_save(rules: RuleSet, who: str) -> Check:
    dying = known(rules.dying)
    return Check(Job("rule", dying.condition, None, ()), dying.condition, who, dying.save, f"{who}/dying")


def marks_from(rules: RuleSet, roll: RollEvent) -> int | None:
    """The successes that a death save adds or, below 0, its failures. With None, its maker gets up."""
    dying = known(rules.dying)
    if dying.revives is not None and dying.revives(roll):
        return None
    return (1 if rules.is_success(roll.outcome) else -1) if dying.marks is None else dying.marks(roll)


def death_save(table: Table, task: DeathSave) -> Events:
    character, who, check = table.state.cast[task.who], task.who, check_of_death_save(table.rules, task.who)
    if (marks := marks_from(table.rules, in_clear((yield from make_check(table, check))))) is not None:
        yield from mark(table, character, marks)
        return
    yield Changed(who, table.state.hides(character), known(character.health).name, 1, 1, name=check.name)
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
