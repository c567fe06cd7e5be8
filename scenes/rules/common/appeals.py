"""Which steps can be corrected, what a correction makes of a command, and appeals for one (K14)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

from ....events import (
    Appealed,
    Buffered,
    Changed,
    ConditionStarted,
    Dismissed,
    Event,
    Harmed,
    Offstage,
    RollEvent,
)
from ....projections import State
from ....projections.revisions.step_index import command_of
from ....text.names import name_key, spelling_of
from ...commands import Appeal, Command, Correct, Dismiss, Void, command_named
from ...commands.corrections import words
from ...fields.pairs import ANY, value_of
from ...refusals import Refused, misspelt
from ..engine.reading import read_command
from ..engine.rule_set import RuleSet, Table
from ..engine.stage import Events, Withheld
from ..engine.translating import all_fields
from .sheets import merged


def is_correction(command: Command, state: State) -> TypeGuard[Correct | Void]:
    """Naming the latest step, if that is itself a correction, is the same as a plain void."""
    if not isinstance(command, Void):
        return isinstance(command, Correct)
    undoes = command.step in state.undo.index.corrections and state.undo.steps[-1:] == [command.step]
    return command.step is not None and (bool(command.drop) or not undoes)


def standing_command(state: State, step: int) -> dict[str, Any]:
    """The command of a step that can be corrected, as it now is."""
    index = state.undo.index.indexed()
    if step == 0:
        raise Refused(words("step-zero"))
    if not 0 < step <= index.last:
        raise Refused(words("step-to-come", step=step))
    if step in index.ended:
        raise Refused(words("step-is-void", step=step, by=index.ended[step]))
    if step in index.corrections:
        raise Refused(words("step-is-correction", step=step, of=index.corrections[step].step))
    command = command_of(index.latest(step))
    if not index.stands(step):
        raise Refused(words("step-is-record", step=step, do=command["do"]))
    return command


def amended(
    rules: RuleSet, step: int, command: Mapping[str, Any], new: Mapping[str, Any], unset: Sequence[str] = ()
) -> dict[str, Any]:
    """A command with other fields, as the log would keep it. Tables merge by key, as in `edit`."""
    if command["do"] == "carry" and (new or unset):
        raise Refused(words("carry-is-fixed", step=step))
    specs, fields = all_fields(command_named(command["do"], rules.vocabulary), rules), dict(command)
    for path in unset:
        fields = _without(fields, path, step)
    for name, value in new.items():
        # A typed line gives `set.faces=3,5` as text, since only the step says that the field is a list.
        typed = isinstance(value, str) and specs.get(name, ANY).shape in ("list", "table", "group")
        given = {name: value_of(specs[name], value, [name]) if typed else value}
        fields = merged(fields, given) if rules.common_version > 1 else fields | given
    return read_command(rules, fields).recorded()


def _without(table: Mapping[str, Any], path: str, step: int) -> dict[str, Any]:
    """Less a field, or an entry of one. A table that is left empty goes too."""
    name, _, inner = (path, "", "") if spelling_of(path, table) else path.partition(".")
    key = spelling_of(name, table)
    if key is None or (inner and not isinstance(table[key], Mapping)):
        raise Refused(words("not-in-step", step=step, **misspelt(path, sorted(table.keys() - {"do"}))))
    rest = _without(table[key], inner, step) if inner else None
    return {name: rest if name == key else value for name, value in table.items() if name != key or rest}


def affected_by(events: Iterable[Event]) -> list[str]:
    """The characters who rolled in a step, or on whom one of its consequences fell. Each may appeal it."""
    falls = (
        one for one in events if isinstance(one, RollEvent | Harmed | Changed | Buffered | ConditionStarted)
    )
    return list(dict.fromkeys(one.who for one in falls if one.who))


def appeal(table: Table, command: Appeal) -> Events:
    who, asked = table.character(command.who).name, standing_command(table.state, command.step)
    version = table.state.undo.index.latest(command.step)
    is_offstage = any(isinstance(event, Offstage) for event in version)  # Such a step was nobody's move.
    if not is_offstage and isinstance(actor := asked.get("who"), str) and name_key(actor) == name_key(who):
        if version[0].seals:
            raise Withheld
        amended(table.rules, command.step, asked, command.set or {}, command.unset or ())
    elif who not in affected_by(version):
        raise Refused(words("not-their-step", step=command.step, who=who))
    elif command.set or command.unset:  # Whether a field fits would tell what the step keeps secret.
        raise Refused(words("reason-only", step=command.step, who=who))
    earlier = table.state.appeals.get(command.step)
    if earlier is not None and earlier.who != who and table.rules.common_version > 2:
        raise Refused(words("already-appealed", step=command.step, who=earlier.who))
    yield Appealed(who, command.step, command.reason, command.set, tuple(command.unset or ()))


def dismiss(table: Table, command: Dismiss) -> Events:
    if command.step not in table.state.appeals:
        raise Refused(words("no-appeal", step=command.step))
    yield Dismissed(command.step, command.reason)
