"""The answers that `fight` would give, as commands, for a run in which there is nobody to ask (P14)."""

from collections.abc import Iterator

from ...events import Waiting
from ...text.names import find_named
from ..commands import Command, Pass, Play, React, Test
from ..refusals import Refused
from ..rules.consequences.following import automatic_reaction
from ..rules.consequences.interpreter import turns_to_miss
from ..rules.consequences.paying import reactions_of
from ..rules.consequences.reacting import BESIDE_PLAY, check_is_answer, reaction_named
from ..rules.consequences.table_world import TableWorld
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import known


def answers_before(table: Table, command: Command | None) -> Iterator[Command]:
    """Answer each wait until a command can be taken, or with none until none is left. Play each in turn."""
    while (waiting := table.state.waiting) is not None and not _is_taken(table, waiting, command):
        yield _answer(_unattended(table), waiting)


def reactions_after_a_move(table: Table) -> Iterator[Command]:
    """The answers to a move of a user's tactics, and then the reactions to it. Play each in turn."""
    asked = _unattended(table)
    while True:
        yield from answers_before(table, None)
        if (turns := table.state.turns) is None or (due := automatic_reaction(asked, turns)) is None:
            return
        asked.given.reacted |= {due.key}
        yield React(who=due.character.name, name=due.reaction.name)


def is_only_an_answer(table: Table, command: Command) -> bool:
    """True for a command that means nothing unless the table waits for it."""
    if isinstance(command, React):
        try:
            return reaction_named(table, table.character(command.who), command.name).moment == "hit"
        except Refused:
            return False
    if isinstance(command, Test | Play):
        return table.rules.takes_nd and command.challenge is command.nd is command.target is None
    return isinstance(command, Pass)


def _unattended(table: Table) -> Table:
    return Table(table.state, table.rules, table.dice, unattended=True)


def _is_taken(table: Table, waiting: Waiting, command: Command | None) -> bool:
    if command is None or type(command) in BESIDE_PLAY:
        return command is not None
    try:
        check_is_answer(table, waiting, command)
    except Refused:
        return False
    if isinstance(command, Test | Play):  # One with a challenge or an ND of its own is a further roll.
        return is_only_an_answer(table, command) or (
            command.challenge in (None, waiting.name)
            and command.nd in (None, waiting.nd)
            and table.name(command.target) in (None, waiting.target)
        )
    return not isinstance(command, React) or is_only_an_answer(table, command)


def _answer(table: Table, waiting: Waiting) -> Command:
    who = waiting.who
    if waiting.awaits != "reaction":
        return table.rules.attempt.made(who=who, **table.rules.automatic(table, who, {}))
    world, reactions = TableWorld(table), reactions_of(table.state, table.state.cast[who])
    for reaction in filter(None, (find_named(name, reactions) for name in known(waiting.choices))):
        auto = world.auto(who, reaction)
        if auto == "always" or (
            auto == "to-miss" and turns_to_miss(world, reaction, who, known(waiting.source), True)
        ):
            return React(who=who, name=reaction.name)
    return Pass(who=who)
