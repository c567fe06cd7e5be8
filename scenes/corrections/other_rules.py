"""Beginning a recorded scene again under another game, for a what-if.

Step 0 holds what the game gave and what the scene asked for in one, and does not say which was which. So
whatever is as the old game had it gives way to the new game's, and the rest counts as the scene's own.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from ...events import (
    AbilitiesDefined,
    ConditionDefined,
    ConditionTerms,
    Event,
    Joined,
    KeyUsed,
    Offstage,
    ReactionDeclared,
    Resource,
    SceneStarted,
)
from ...projections import State, fold
from ...projections.fold import begin
from ...projections.report import ability_report, plain, sheet_report
from ...text.names import find_named, spelling_of
from ..commands import Command, parse_command
from ..rules.common.sheets import Fields, build_sheet
from ..rules.common.writing import stored_ability
from ..rules.decide import play, recorded_opening
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld
from .same_dice import SameDice

_Declaration = ConditionDefined | AbilitiesDefined | ReactionDeclared


class ChangeOfGame:
    """Rewrites what a scene took from its `old` game, as the `new` one would have given it."""

    def __init__(self, old: RuleSet, new: RuleSet) -> None:
        self._new, self._was, self._now = new, _declared_by(old), _declared_by(new)
        library = [stored_ability(name, one) for name, one in old.abilities.items()]
        self._blank_sheet = sheet_report(build_sheet(old, old.name, old.sheet_defaults, library))

    def begun(self, started: SceneStarted, opening: Sequence[Event]) -> State:
        """The state after step 0, whose recorded events are the `opening`."""
        sheets = [event for event in opening if not isinstance(event, _Declaration)]
        with suppress(Withheld):
            table = self._with_declarations(started, opening)
            for command in recorded_opening(sheets):
                self._join(table, command)
            return fold((event for event in opening if isinstance(event, KeyUsed)), table.state)
        table = self._with_declarations(started, opening)
        for event in sheets:  # A player's view: what they cannot decide again stays as it was.
            if isinstance(event, Joined) and not self._new.cards:
                with suppress(Withheld):
                    self._join(table, next(recorded_opening([event])))
                    continue
            fold([event], table.state)
        return table.state

    def _with_declarations(self, started: SceneStarted, opening: Sequence[Event]) -> Table:
        table = Table(begin(started), self._new, SameDice([started, *opening], {}, binding=False))
        for command in self._declarations(opening):
            play(table, read_command(self._new, command))
        fold((one for one in opening if isinstance(one, AbilitiesDefined) and one.seals), table.state)
        return table

    def _declarations(self, opening: Sequence[Event]) -> Iterator[Command]:
        for field, recorded in _declared_in(opening).items():
            was, now = self._was[field], self._now[field]
            # What the new game lacks stays as it was, since later steps may name it.
            lost = {name: one for name, one in recorded.items() if spelling_of(name, now) is None}
            entries = _rebased(recorded, was, now) | lost
            if field == "reactions":
                yield from (
                    parse_command({"do": "declare", "name": name, **entries[name]}) for name in entries
                )
            elif entries:
                yield parse_command({"do": "define", field: entries})

    def _join(self, table: Table, command: Command) -> None:
        play(table, read_command(self._new, parse_command(self._sheet(command.recorded()))))

    def _sheet(self, fields: Fields) -> Fields:
        return _rebased(fields, self._blank_sheet, self._new.sheet_defaults, keeps_lost=True)

    def carried(self, event: Event) -> Event:
        """An event of a `carry`, as it would be had the earlier scene been played under the new game too."""
        if isinstance(event, Offstage) and isinstance(event.fact, Joined):
            return replace(event, fact=cast("Joined", self.carried(event.fact)))
        if not isinstance(event, Joined) or event.seals:
            return event
        known = {one.name: ability_report(one) for one in event.abilities if one.known}
        lost = {name: one for name, one in known.items() if spelling_of(name, self._now["abilities"]) is None}
        library = (
            self._now["abilities"] | _rebased(known, self._was["abilities"], self._now["abilities"]) | lost
        )
        fields = self._sheet(sheet_report(event))
        if fields == sheet_report(event) and known.items() <= library.items():
            return event
        sheet = build_sheet(self._new, event.who, fields, (stored_ability(*one) for one in library.items()))
        resources = tuple(_as_spent(one, find_named(one.name, event.resources)) for one in sheet.resources)
        if event.resources and not event.resources[0].current:  # Whoever was down still is.
            resources = (replace(resources[0], current=0), *resources[1:])
        return replace(sheet, resources=resources, hidden=event.hidden, luck_spent=event.luck_spent)


def _as_spent(new: Resource, old: Resource | None) -> Resource:
    return replace(new, current=max(0, new.maximum - old.maximum + old.current)) if old else new


def _declared_by(rules: RuleSet) -> dict[str, Fields]:
    """A game's declarations, spelt as `_declared_in` gives them."""
    conditions = {
        name: plain(msgspec.convert(one, ConditionTerms)) for name, one in _read(rules, "conditions")
    }
    return {"conditions": conditions} | {
        field: {name: ability_report(stored_ability(name, one)) for name, one in _read(rules, field)}
        for field in ("abilities", "reactions")
    }


def _read(rules: RuleSet, field: str) -> Iterator[tuple[str, Fields]]:
    """One table of a game. One in Python may have written it in any of the ways that a scene file can."""
    table = "conditions" if field == "conditions" else "abilities"
    yield from parse_command({"do": "define", table: getattr(rules, field)}).recorded().get(table, {}).items()


def _declared_in(opening: Sequence[Event]) -> dict[str, Fields]:
    abilities = (one for event in opening if isinstance(event, AbilitiesDefined) for one in event.abilities)
    return {
        "conditions": {one.name: plain(one.terms) for one in opening if isinstance(one, ConditionDefined)},
        "abilities": {one.name: ability_report(one) for one in abilities},
        "reactions": {
            one.name: ability_report(one.whole) for one in opening if isinstance(one, ReactionDeclared)
        },
    }


def _rebased(
    recorded: Mapping[str, Any], was: Mapping[str, Any], now: Mapping[str, Any], *, keeps_lost: bool = False
) -> Fields:
    """A table that was merged over what a game `was`, as it would be over what it is `now`."""
    result: Fields = {}
    for key, value in recorded.items():
        old, new = (table.get(spelling_of(key, table) or key) for table in (was, now))
        if isinstance(value, dict) and isinstance(new, dict):
            tables = cast("tuple[Fields, Fields, Fields]", (value, old or {}, new))
            result[key] = _rebased(*tables, keeps_lost=keeps_lost)
        elif value != old or (new is None and keeps_lost):
            result[key] = value
        elif new is not None:
            result[key] = new
    is_new = (
        key for key in now if not spelling_of(key, recorded) and was.get(spelling_of(key, was) or key) is None
    )
    return result | {key: now[key] for key in is_new}
