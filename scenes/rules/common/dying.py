"""Being down in a game that has death saves: dying, stable or dead (G12).

Each state is a condition, so `clear` makes someone stable or brings them back, and `carry` takes it along.
"""

from msgspec.structs import asdict, replace

from ....events import Cleared, ConditionStarted
from ....projections import Character
from ....text.names import find_named, name_key
from ..engine.rule_set import Table
from ..engine.stage import Events, known, sheet_of


def makes_death_saves(table: Table, character: Character) -> bool:
    """By default, only a character who has a player does."""
    if table.rules.dying is None:
        return False
    own = table.rules.further(sheet_of(character), "death_saves")
    return character.sheet.player is not None if own is None else own


def dying_of(table: Table, character: Character) -> ConditionStarted | None:
    """The condition that counts a character's death saves, if they are dying."""
    if (dying := table.rules.dying) is None or not character.down or death_of(table, character):
        return None
    return find_named(dying.condition, character.conditions)


def death_of(table: Table, character: Character) -> ConditionStarted | None:
    """The condition of a character who is dead."""
    return table.rules.dying and find_named(table.rules.dying.dead, character.conditions)


def _started(table: Table, character: Character, name: str) -> ConditionStarted:
    declared = table.state.conditions.get(name_key(name))
    terms = {field: value for field, value in asdict(declared.terms).items() if value} if declared else {}
    return ConditionStarted(character.name, declared.name if declared else name, **terms)


def begin_dying(table: Table, character: Character) -> Events:
    if makes_death_saves(table, character):
        dying = known(table.rules.dying)
        for name in filter(None, (dying.down, dying.condition)):
            yield _started(table, character, name)


def end_dying(table: Table, character: Character) -> Events:
    """End the conditions of being down, for someone who has got up."""
    if (dying := table.rules.dying) is not None and makes_death_saves(table, character):
        yield from _cleared(character, dying.down, dying.condition, dying.dead)


def _cleared(character: Character, *names: str | None) -> Events:
    for name in filter(None, names):
        if (had := find_named(name, character.conditions)) is not None:
            yield Cleared(character.name, had.name, expired=True)


def mark(table: Table, character: Character, marks: int) -> Events:
    """Count successes or, below 0, failures. A failure makes someone who was stable start dying again."""
    dying = known(table.rules.dying)
    so_far = dying_of(table, character) or _started(table, character, dying.condition)
    successes, failures = so_far.successes + max(0, marks), so_far.failures + max(0, -marks)
    if failures >= dying.failures:
        yield from _cleared(character, dying.down, dying.condition)
        yield _started(table, character, dying.dead)
    elif successes >= dying.successes:
        yield from _cleared(character, dying.condition)
    elif marks:
        yield replace(so_far, successes=successes, failures=failures)
