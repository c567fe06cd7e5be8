"""The commands, as typed objects. One set serves files, the Python API, typed lines and HTTP."""

import reprlib
from collections.abc import Mapping
from typing import cast

from ..fields.types import keyword, tidy_keys
from ..refusals import Malformed, misspelt
from .base import Command
from .challenges import Abandon, Abstain, Finish, Open, Raise, Ruling, Terms, Tick
from .characters import (
    Automate,
    Carry,
    Change,
    Clear,
    Condition,
    DeathSave,
    Define,
    Edit,
    Join,
    Leave,
    Rest,
    Sheet,
    Weapon,
)
from .characters import SheetFields as SheetFields
from .consequences import Ability, Consequence
from .corrections import Appeal, Correct, Dismiss, Void
from .plans import as_name
from .record import Close, NameOrGame, Note, Rekey, Reopen, Reveal, Setup
from .rolls import (
    Adjust,
    Attack,
    Boost,
    Damage,
    Deal,
    Discard,
    FightTactic,
    Help,
    Play,
    Reroll,
    Roll,
    Settle,
    Tactic,
    Test,
    Use,
)
from .turns import (
    Act,
    Continue,
    Declare,
    Delay,
    Effect,
    EndRounds,
    EndTurn,
    Fight,
    Pass,
    React,
    Reaction,
    Reorder,
    Trigger,
)

__all__ = [
    "Abandon", "Ability", "Abstain", "Act", "Adjust", "Appeal", "Attack", "Automate", "Boost", "Carry",
    "Change", "Clear", "Close", "Command", "Condition", "Consequence", "Continue", "Correct", "Damage",
    "Deal", "DeathSave", "Declare", "Define", "Delay", "Discard", "Dismiss", "Edit", "Effect", "EndRounds",
    "EndTurn", "Fight", "FightTactic", "Finish", "Help", "Join", "Leave", "NameOrGame", "Note", "Open",
    "Pass", "Play", "Raise", "React", "Reaction", "Rekey", "Reopen", "Reorder", "Reroll", "Rest", "Reveal",
    "Roll", "Ruling", "Settle", "Setup", "Sheet", "Tactic", "Terms", "Test", "Tick", "Trigger", "Use", "Void",
    "Weapon", "as_name",
]  # fmt: skip

COMMANDS: dict[str, type[Command]] = {
    command.do: command
    for group in (
        (Open, Test, Play, Deal, Discard, Help, Abstain, Adjust, Reroll, Boost, Settle),
        (Attack, Use, Damage, Roll),
        (Raise, Tick, Abandon, Ruling, Finish),
        (Act, Continue, React, Pass, Trigger, Effect, EndTurn, Delay, Reorder, Fight, EndRounds),
        (Declare, Define, Automate),
        (Join, Carry, Edit, Change, Rest, DeathSave, Condition, Clear, Leave),
        (Note, Void, Correct, Appeal, Dismiss, Reveal, Rekey, Close, Reopen),
    )
    for command in group
}
"""The built-in commands, by name. A rule set may add its own."""

Vocabulary = Mapping[str, type[Command]]


def is_built_in(command: type[Command]) -> bool:
    """False for a game's own command, even one that has the name of a built-in one."""
    return issubclass(command, COMMANDS.get(command.do, ()))


def command_named(word: object, known: Vocabulary = COMMANDS) -> type[Command]:
    if not isinstance(word, str):
        raise Malformed("missing-key", where=Malformed.words("a-step"), field="do")
    if (command := known.get(word) or known.get(keyword(word))) is None:
        raise Malformed("unknown-command", **misspelt(word, known, "do"))
    return command


def parse_command(table: object, known: Vocabulary = COMMANDS) -> Command:
    """The command that a table such as `{"do": "settle", "who": "Íris"}` describes."""
    if not isinstance(table, Mapping):
        raise Malformed("needs-table", field="step", value=reprlib.repr(table))
    fields = dict(cast("Mapping[str, object]", table))
    if "do" not in fields:
        fields = tidy_keys(fields)
    command = command_named(fields.pop("do", None), known)
    return command.read(fields, command.do)
