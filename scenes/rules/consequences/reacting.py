"""The commands that answer: `react`, `pass` and `auto`, and what else a wait allows (R6, E9, P14)."""

from typing import cast

from ....events import Ability, AutoSet, Waiting
from ....events.abilities import Auto
from ....projections import Character
from ....text.names import find_named, name_key
from ... import commands
from ...commands import Automate, Command, Pass, React
from ...refusals import Refused, misspelt
from ..common.abilities import words
from ..common.turns import check_standing, in_order
from ..common.writing import check_auto
from ..engine.rule_set import Table
from ..engine.stage import Events, known
from .calling import cards_of, check_has_test, manner_of
from .following import lacks_target, open_to, resume
from .paying import aims_of, check_can_react, check_has_begun, make_reaction, reactions_of

BESIDE_PLAY = (
    *(commands.Note, commands.Roll, commands.Void, commands.Correct),
    *(commands.Appeal, commands.Dismiss, commands.Reveal),
)
"""The commands that are taken even while the table waits for someone (E9)."""


def check_is_answer(table: Table, waiting: Waiting, command: Command) -> None:
    """Refuse any command but the answer that the table is waiting for, or the `deal` that a play needs."""
    answers = (React, Pass) if waiting.awaits == "reaction" else (table.rules.attempt, commands.Deal)
    who: str | None = getattr(command, "who", None)
    if not isinstance(command, answers) or table.name(who) not in (None, waiting.who):
        key = "awaits-reaction" if waiting.awaits == "reaction" else "awaits-roll"
        raise Refused(words(key, who=waiting.who, do=table.rules.attempt.do))
    if waiting.hidden and getattr(command, "nd", None) is not None:  # Here a player can be told the reason.
        raise Refused(words("awaited-roll-is-fixed", field="nd"))


def reaction_named(table: Table, character: Character, name: str) -> Ability:
    declared = table.state.reactions.get(name_key(name))
    if declared is not None and declared.ability is None and table.rules.common_version < 3:
        return declared.whole  # So a player can check the bare reaction of a hidden sheet.
    if (found := find_named(name, reactions := reactions_of(table.state, character))) is None:
        raise Refused("unknown-reaction", **misspelt(name, (one.name for one in reactions)))
    return found


def react(table: Table, command: React) -> Events:
    who, aimed_at, turns = in_order(table, command.who), table.name(command.target), table.turns()
    character, waiting = table.state.cast[who], table.state.waiting
    reaction = reaction_named(table, character, command.name)
    check_standing(character)
    check_has_begun(turns, who)
    if waiting is not None:
        found = ("hit", known(waiting.name), waiting.source) if reaction.moment == "hit" else None
    else:
        found = open_to(turns, who, reaction)
    if found is None and (waiting or reaction.moment):
        raise Refused(
            words(f"not-{'for-a-hit' if waiting else reaction.moment}", who=who, name=reaction.name)
        )
    if found is None:
        raise Refused("no-prompt", who=who, name=reaction.name, on=", ".join(reaction.on))
    check_can_react(table, character, reaction)
    if waiting is not None and reaction.melee and reaction.name not in known(waiting.choices):
        raise Refused(words("hit-is-ranged", name=reaction.name))
    where, answers, target = found
    if aimed_at is None and lacks_target(turns, who, reaction, where):
        raise Refused("missing-key", where="react", field="target")
    falls_on_them = reaction.then or reaction.parts or reaction.test or reaction.save or reaction.moment
    if not falls_on_them or target is None:
        target = aimed_at
    elif aimed_at not in (None, target):
        raise Refused(words("target-is-answered", name=reaction.name, who=target))
    check_has_test(command, [part for part, _ in aims_of(character, reaction, [who])])
    table.given.play = cards_of(command)
    if waiting is not None:
        return resume(table, command)
    return make_reaction(table, character, reaction, answers, target, where, manner_of(command), by_hand=True)


def pass_up(table: Table, command: Pass) -> Events:
    if table.state.waiting is None:
        raise Refused(words("nobody-awaited"))
    return resume(table, command)


def automate(table: Table, command: Automate) -> Events:
    character = table.character(command.who)
    reaction = reaction_named(table, character, command.name)
    check_auto(reaction, command.auto)
    yield AutoSet(character.name, table.state.hides(character), reaction.name, cast("Auto", command.auto))
