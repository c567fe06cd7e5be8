"""Reading a command under a rule set, which may add commands, settings and sheet fields."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ....events.challenges import NAMED_SETTINGS
from ...commands import Command, Open, SheetFields, parse_command
from ...commands.challenges import YIELDING_TERMS, Terms
from ...fields.types import Written, keyword
from ...refusals import Malformed, Refused, misspelt
from .kind import AnyKind
from .rule_set import OWN_SAVES, RuleSet
from .translating import step_in_english

W = TypeVar("W", bound=Written)

_TABLES = ("attributes", "skills", "resources")


def read_command(rules: RuleSet, written: object) -> Command:
    """A typed command or a table, with the rule set's own fields checked and spelt as the log keeps them."""
    command = written
    if not isinstance(command, Command):
        command = parse_command(step_in_english(written, rules), rules.vocabulary)
    if isinstance(command, Open) and (command.model_extra or command.form):
        return _respelt(command, settings_of(rules, command))
    if isinstance(command, SheetFields) and command.model_extra:
        _check_known(command.model_extra, command.do, rules.fields_of(type(command)), _TABLES)
        return _respelt(command, rules.sheet.read(command.model_extra, command.do))
    return command


def _respelt(command: W, checked: Written) -> W:
    return command.model_copy(update=checked.model_dump(mode="json", exclude_unset=True))


def _check_known(
    given: Mapping[str, Any], where: str, known: Mapping[str, object], tables: Sequence[str] = ()
) -> None:
    """Refuse an unknown field. One that resembles no other may be meant for the `tables`, as `PV=4` is."""
    for name in given:
        if name not in known:
            hints = misspelt(name, known, "field")
            if tables and "nearest" not in hints:
                hints["choices"] = ", ".join(f"{table}.{hints['name']}" for table in tables)
            raise Malformed("unknown-key", where=where, field=where, **hints)


def kind_of(rules: RuleSet, command: Open) -> AnyKind:
    if (kind := rules.kind_named.get(keyword(command.kind))) is None:
        raise Refused("unknown-kind", rules=rules.name, **misspelt(command.kind, rules.kind_named, "word"))
    return kind


def settings_of(rules: RuleSet, command: Open) -> Written:
    kind = kind_of(rules, command)
    declared: Mapping[str, Any] = kind.settings_type.model_fields
    terms = Terms.model_fields.keys() - YIELDING_TERMS.intersection(declared)
    given = command.model_dump(exclude_defaults=True, exclude=terms)
    for name in sorted(given.keys() - declared.keys()):
        if name in NAMED_SETTINGS or any(name in other.settings_type.model_fields for other in rules.kinds):
            raise Refused("field-not-used", kind=kind.name, field=name)
    _check_known(given, command.do, {**Terms.model_fields, **declared})
    for name, field in declared.items():
        if field.is_required() and name not in given:
            raise Refused("field-needed", kind=kind.name, field=name)
    return kind.settings_type.read(given, command.do)


def check_fields(rules: RuleSet, given: Written) -> None:
    """Refuse a field that belongs to another game. Even with cards, a condition's dice may need `faces`."""
    if not (unused := rules.unused(type(given))) or unused.isdisjoint(given.model_fields_set):
        return
    for name in sorted(given.model_fields_set & unused - {"faces"}):
        if getattr(given, name) is not type(given).model_fields[name].default:
            raise Refused("other-rule-set", rules=rules.name, what=name)


def stored_options(rules: RuleSet, given: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    """The options as a scene's first event keeps them: checked, and with their defaults."""
    chosen = rules.all_options.read(given, Refused.words("the-options", rules=rules.name))
    stored = chosen.model_dump(mode="json", exclude_none=True)
    return tuple((name, value) for name, value in stored.items() if value or name != OWN_SAVES)
