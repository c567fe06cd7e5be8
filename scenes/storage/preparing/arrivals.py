"""The commands that bring a character into a scene exactly as preparation left them."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from msgspec.structs import replace

from ....events import Changed, ConditionStarted, ConditionTerms, Edited, Event, Joined, Rested
from ....projections import Character, State
from ....projections.report import plain, sheet_report
from ....text.names import find_named, name_key, spelling_of
from ...commands import Automate, Change, Clear, Command, Condition, Edit, Join, Rest
from ...fields.types import WHOLLY
from ...refusals import Refused
from ...rules.common.sheets import Fields, rename, written_sheet
from ...rules.engine.stage import known
from ...rules.installed import narration_rules


class Arrival:
    """A character of a draft, with the sum of what was done to them before anyone played with them."""

    def __init__(self, character: Character, drafted: Joined) -> None:
        """`drafted` is their sheet as the draft has it. A carried one may have changed since."""
        self.character, self.came_hidden = character, character.sheet.hidden
        self._lost = _entries(drafted) - _entries(character.sheet)
        self.needs_later_steps = False
        """True if the character's abilities name something that the scene lacked when they joined."""
        self._rested = False
        self._renamed: dict[str, dict[str, str]] = {}
        """The name that each renamed entry came with and the one that it has now, by table of the sheet."""
        self._reasons: dict[str | None, list[str | None]] = {}
        """The reasons given for changes to each resource, and under None for edits."""

    def take_in(self, facts: Sequence[Event], character: Character) -> None:
        """Add a step that changed the character, who is now like this."""
        self.character = character
        for event in (one for one in facts if getattr(one, "who", None) == character.name):
            if isinstance(event, Edited):
                self._take_in_edit(event)
            elif isinstance(event, Changed):
                self._reasons.setdefault(event.resource, []).append(event.reason)
            self._rested |= isinstance(event, Rested) and not event.short

    def _take_in_edit(self, event: Edited) -> None:
        if path := next((one for one in event.changed if name_key(one) in self._lost), None):
            raise Refused("entry-gone", who=event.who, name=path)  # It was to change it, and would add it.
        self._reasons.setdefault(None, []).append(event.reason)
        firsts = {(table, now): old for table, names in self._renamed.items() for old, now in names.items()}
        for table, old, new in event.renamed:
            self._renamed.setdefault(table, {})[firsts.get((table, old), old)] = new

    def as_join(self) -> Join:
        """A `join` with the character's sheet, which says no more than it must."""
        without = ("abilities", "knows", "plan") if self.needs_later_steps else ()
        given = {
            name: value
            for name, value in _fields(self.character).items()
            if value not in (None, {}, []) and name not in without
        }
        return Join.model_validate(given | {"who": self.character.name})

    def further_commands(self, state: State, *, carried: bool) -> Iterator[Command]:
        """What is left to do once they are in a scene. Take each command before asking for the next.

        A `carried` character's renames and rest stay what they are, so that a later correction can run on.
        """
        wanted, who = self.character, self.character.name
        sheet: Fields = written_sheet(state, state.cast[who]) | {"hidden": state.hiding_of(state.cast[who])}
        renamed = {
            table: rename(sheet, table, names)
            for table, every in (self._renamed.items() if carried else ())
            if (names := {old: new for old, new in every.items() if _can_rename(sheet[table], old, new)})
        }
        if edit := _edit(sheet, _fields(wanted)) | ({"rename": renamed} if renamed else {}):
            yield Edit.model_validate(edit | {"who": who, "reason": self._reason(None)})
            self._renamed = {}
        now, kept = state.cast[who], [_terms(one) for one in wanted.conditions]
        dying = narration_rules(state.started).dying
        if dying and find_named(dying.dead, now.conditions) and not find_named(dying.dead, wanted.conditions):
            yield Clear(who=who, name=dying.dead)  # Nothing can heal them until that has ended.
        if carried and self._rested:
            yield Rest(who=[who])
            self._rested = False
        for one in wanted.spendable:
            if (has := find_named(one.name, now.spendable)) and has.current != one.current:
                yield Change(
                    who=who, resource=one.name, by=one.current - has.current, reason=self._reason(one.name)
                )
        had = [_terms(one) for one in now.conditions]
        yield from (Clear(who=who, name=one.name) for one in now.conditions if _terms(one) not in kept)
        yield from (_as_command(state, one) for one in wanted.conditions if _terms(one) not in had)
        for key, chosen in wanted.auto.items():
            if key not in now.auto or now.auto[key].auto != chosen.auto:
                yield Automate(who=who, name=known(chosen.name), auto=known(chosen.auto))

    def _reason(self, subject: str | None) -> str | None:
        """The reason of a step that stands alone. Those of several would tell how their sum came about."""
        return reasons[0] if len(reasons := self._reasons.get(subject, [])) == 1 else None


def _terms(condition: ConditionStarted) -> ConditionStarted:
    """A condition without its source, who may have been sent away or hidden in preparation."""
    return replace(condition, source=None, hidden=False)


def _as_command(state: State, condition: ConditionStarted) -> Condition:
    """The command that gives a condition, with each term that the scene's declaration would not give."""
    declared = state.conditions.get(name_key(condition.name))
    usual = ConditionStarted(condition.who, condition.name)
    terms: Fields = {}
    for field in ConditionTerms.__struct_fields__:
        given = declared and getattr(declared.terms, field)
        if (value := getattr(condition, field)) != (getattr(usual, field) if given is None else given):
            terms[field] = plain(value)
    return Condition.read({"who": condition.who, "name": condition.name, **terms}, Condition.do)


def _can_rename(table: Fields, old: str, new: str) -> bool:
    """False for an entry that was added in preparation, or whose new name another entry still has."""
    return old in table and old != new and spelling_of(new, table) in (None, old)


def _entries(sheet: Joined) -> set[str]:
    tables = ("attributes", "skills", "resources", "attacks", "abilities")
    return {name_key(f"{table}.{one.name}") for table in tables for one in getattr(sheet, table)}


def _fields(character: Character) -> Fields:
    return sheet_report(character.sheet) | {
        "hidden": WHOLLY if character.came_offstage else character.sheet.hidden
    }


def _edit(old: Fields, new: Fields) -> Fields:
    """The fields of an `edit` that turns one sheet into another, with each table in the right order."""
    edit: Fields = {}
    remove: list[str] = []
    for field in {**old, **new}:
        was, now = old.get(field), new.get(field)
        if isinstance(was, dict) and isinstance(now, dict):
            gone, given = _table_edit(cast("Fields", was), cast("Fields", now))
            remove += (f"{field}.{name}" for name in gone)
            edit |= {field: given} if given else {}
        elif was != now and now is None:
            remove.append(field)
        elif was != now:
            edit[field] = now
    return edit | ({"remove": remove} if remove else {})


def _table_edit(was: Fields, now: Fields) -> tuple[list[str], dict[str, Any]]:
    """The entries to remove, and then those to give. An attack is given whole, as its fields would merge."""
    gone = [
        name for name in was if name not in now or (isinstance(was[name], dict) and was[name] != now[name])
    ]
    kept = [name for name in was if name not in gone]
    if kept != list(now)[: len(kept)]:
        gone = list(was)
    return gone, {name: value for name, value in now.items() if name in gone or was.get(name) != value}
