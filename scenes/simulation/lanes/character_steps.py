"""The steps that change characters, in lanes: joining, leaving, resting, `use` and single consequences."""

from collections.abc import Iterator

import numpy as np

from ....projections import Character
from ....text.names import name_key
from ... import commands
from ...commands import Command
from ...fields.types import listed
from ...rules.consequences.by_hand import refilled_by_short_rest, resting
from ...rules.consequences.paying import needed_resource
from ...rules.consequences.using import ability_of
from ...rules.decide import own_events
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Events, known
from .aiming import is_dead
from .columns import EVERYWHERE, Ints, groups, some
from .selection import Price, price_for
from .stages import Change
from .step import LaneStep
from .world import LaneWorld


def join(step: LaneStep, lanes: Ints, command: commands.Join) -> None:
    before = step.play.setting.state.characters
    for change, own in step.taken(lanes, command):
        step.runs.stage[own], setting = change.stage, step.stages.setting(change.stage)
        for who, character in setting.state.characters.items():
            if who not in before:
                step.runs.put(setting, character, own)
                step.runs.has_been_here[step.runs.cells(setting.rows[who], own)] = True
        if setting.state.decks:
            newcomers = (who for who in setting.state.names.values() if who not in before)
            step.runs.hands_in(setting).deal(setting, newcomers, own)


def leave(step: LaneStep, lanes: Ints, command: commands.Leave) -> None:
    for change, own in step.taken(lanes, command):
        world, who = LaneWorld(step.play, own), step.play.setting.table.character(command.who).name
        world.release(who, EVERYWHERE)
        if step.runs.hands is not None:
            step.runs.hands.give_back(own, world.cells(who))
        step.runs.stage[own] = change.stage


def rest(step: LaneStep, lanes: Ints, command: commands.Rest) -> None:
    table = step.play.setting.table
    for _, own in step.taken(lanes, command):
        world = LaneWorld(step.play, own)
        for character in resting(table, command):
            if not some(is_alive := ~world.holds(is_dead, who := character.name)):
                continue
            part = world.part(is_alive)
            for one in refilled_by_short_rest(table, character) if command.short else character.spendable:
                step.runs.amounts[part.cells_of(who, one.name)] = one.maximum
            part.fall_or_rise(who, EVERYWHERE)


def _if_they_can(step: LaneStep, lanes: Ints, command: Command) -> Iterator[tuple[Change, Ints]]:
    """Refuse a command wherever it would be for someone whom it names. Yields what it does elsewhere."""
    for change, own in step.changes(lanes, command):
        if change.refusal not in (None, "unknown-condition"):
            if change.refusal in ("unknown-character", "is-offstage", "scene-closed"):
                step.refuse(own, known(change.refusal))
            else:  # For some runs the rules would find another fault first.
                step.give_up(own, "refused")
            continue
        for character in _named(step, command):
            own = _unless_refused(step, own, command, character)
        if len(own):
            yield change, own


def _named(step: LaneStep, command: Command) -> list[Character]:
    return [step.play.setting.table.character(name) for name in listed(getattr(command, "who", None))]


def _unless_refused(step: LaneStep, lanes: Ints, command: Command, character: Character) -> Ints:
    runs, stages, who = step.runs, step.stages, character.name
    world, alone = LaneWorld(step.play, lanes), command.model_copy(update={"who": who})
    guises, own = world.guises(who), runs.stage.take(lanes)

    def changed(at: int) -> int:
        return stages.change(own[at], alone, stages.guises.character(guises[at]))

    is_taken = np.ones(len(lanes), bool)
    for number, at in groups(step.tables.lookups[step.place, who](changed, own, guises)):
        if (refusal := stages.changes[number].refusal) is not None:
            step.refuse(lanes.take(at), refusal)
            is_taken[at] = False
    can_pay = np.broadcast_to(world.can_pay(who, _price(step, command, character), is_taken), len(lanes))
    step.refuse(lanes.compress(is_taken & ~can_pay), "too-little-left")
    return lanes.compress(can_pay)


def _price(step: LaneStep, command: Command, character: Character) -> Price:
    table = step.play.setting.table
    if isinstance(command, commands.Use):
        return price_for(character, ability_of(table, character, command.name))
    if (
        isinstance(command, commands.Change)
        and isinstance(command.by, int)
        and table.rules.common_version > 1
    ):
        resource = needed_resource(character, command.resource)
        return () if resource == character.health else ((resource.name, -command.by),)
    return ()


def with_consequences(step: LaneStep, lanes: Ints, command: Command) -> None:
    for change, own in _if_they_can(step, lanes, command):
        step.bring_about(own, change.agenda)


def use(step: LaneStep, lanes: Ints, command: commands.Use) -> None:
    for change, own in _if_they_can(step, lanes, command):
        (job,) = step.stages.agendas[change.agenda].jobs
        for user in _named(step, command):
            sustains = job.sustained or any(part.sustained for part in job.parts)
            LaneWorld(step.play, own).pay(
                user.name, known(job.name), _price(step, command, user), sustains=sustains
            )
        step.bring_about(own, change.agenda)


def clear(step: LaneStep, lanes: Ints, command: commands.Clear) -> None:
    if (step.rounds and step.rounds.has_effects(lanes).any()) or any(
        one.sustained and name_key(one.sustained) == name_key(command.name)
        for look in step.stages.guises.characters_by_look()
        for one in look.conditions
    ):
        step.give_up(lanes, "step")
        return
    for _, own in _if_they_can(step, lanes, command):
        for character in _named(step, command):
            LaneWorld(step.play, own).change(_cleared, character.name, command.name)


def _cleared(table: Table, character: Character, name: str) -> Events:
    return own_events(table, commands.Clear.made(who=character.name, name=name))
