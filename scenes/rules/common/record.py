"""The commands that keep the record rather than play the game, and rolls outside any test."""

from typing import NoReturn

from ....events import Closed, Noted, Rekeyed, Reopened, Revealed, Rolled, Voided
from ....text.names import name_key
from ...commands import Close, Correct, Note, Rekey, Reopen, Reveal, Roll, Void
from ...commands.corrections import words
from ...dice.inline import inline_formulas
from ...refusals import Refused
from ..engine.rule_set import Table
from ..engine.stage import Events, distinct
from .rolling import thrown_formula


def roll(table: Table, command: Roll) -> Events:
    who = table.name(command.who)
    planned = Rolled(
        who,
        "typed-in",
        secret=command.secret,
        caption=command.label,
        to=_also_for(table, command),
        veiled=who is not None
        and table.state.hides(table.state.cast[who])
        and table.rules.common_version > 1,
    )
    yield from thrown_formula(table, planned, command.dice, command.faces, command.times)


def note(table: Table, command: Note) -> Events:
    """Write a note, and roll its formulas for the same readers (K15)."""
    who, to = table.name(command.who), _also_for(table, command)
    # The scene's own version counts, so that an old note rolls nothing under today's rules either.
    is_rolled = command.has_rolls and table.state.started.common_version > 2
    formulas = inline_formulas(command.text) if is_rolled else []
    yield Noted(who, command.secret, command.text, to)
    for formula in formulas:
        yield from thrown_formula(table, Rolled(who, "typed-in", secret=command.secret, to=to), formula, None)


def _also_for(table: Table, command: Roll | Note) -> tuple[str, ...]:
    """The other characters whom a secret roll or note is for (K13)."""
    distinct(command.to or ())
    return tuple(table.character(name).name for name in command.to or ())


def void(table: Table, command: Void) -> Events:
    """Take back the latest step that stands (K8)."""
    if not (standing := table.state.undo.steps):
        raise Refused("nothing-to-void")
    if command.step not in (None, standing[-1]):
        refuse_correction(table, command)
    yield Voided(standing[-1], command.reason)


def refuse_correction(_table: Table, _command: Correct | Void) -> NoReturn:
    """Refuse a correction here. It decides many steps again, so it belongs to `scenes/corrections/` (K14)."""
    raise Refused(words("not-a-move"))


def reveal(table: Table, command: Reveal) -> Events:
    if command.challenge is not None:
        challenge = table.challenge(command.challenge)
        yield Revealed(challenge=challenge.id, opened=challenge.opened)
    elif command.who is not None:  # A leaver's secrets can be revealed too.
        cover = table.state.covers.get(key := name_key(command.who))
        yield Revealed(table.state.spellings.get(key) or table.name(command.who), alias=cover and cover.alias)
    else:
        yield Revealed()


def rekey(table: Table, command: Rekey) -> Events:
    yield Rekeyed(table.new_key(), command.reason)


def close(_table: Table, _command: Close) -> Events:
    yield Closed()


def reopen(table: Table, command: Reopen) -> Events:
    """Let a closed scene take steps again (K12)."""
    if not table.state.closed:
        raise Refused("not-closed")
    yield Reopened(command.reason)
