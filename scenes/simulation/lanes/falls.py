"""Going down and getting up in lanes, and the end of what someone sustains (P5, E8)."""

from collections.abc import Iterator

import numpy as np

from ....projections import Character
from ...rules.common import turns
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Events
from .columns import EVERYWHERE, NOWHERE, Bools, Ints, Where, both, some
from .guises import with_health
from .selection import Role, Selection

_EVENTS_OF_A_FALL = 5
"""Going down, and starting and ending the conditions of dying."""


def fall_or_rise(lanes: Selection, who: str, where: Where) -> None:
    runs, cells = lanes.runs, lanes.cells(who)
    has_none = runs.amounts.take(cells) == 0
    if some(changes := both(where, has_none != runs.down.take(cells))):
        runs.count_effort(_EVENTS_OF_A_FALL)
        if some(falls := changes & has_none):
            _go_down(lanes.part(falls), who)
        if some(rises := changes ^ falls):
            _get_up(lanes.part(rises), who)


def _go_down(lanes: Selection, who: str) -> None:
    runs, cells = lanes.runs, lanes.cells(who)
    lanes.change(at_health, who, 0)
    runs.down[cells] = True
    release(lanes, who, EVERYWHERE)
    if lanes.setting.state.turns is not None:
        runs.actions[cells], rows = 0, lanes.rows(who)
        runs.fell[lanes.lanes.compress(runs.current.take(lanes.lanes) == rows)] = True
        _count_standing(lanes, rows, -1)


def _get_up(lanes: Selection, who: str) -> None:
    lanes.change(at_health, who, 1)
    lanes.runs.down[lanes.cells(who)] = False
    if lanes.setting.state.turns is not None:
        _count_standing(lanes, lanes.rows(who), 1)


def _count_standing(lanes: Selection, rows: Ints, by: int) -> None:
    runs, sides = lanes.runs, lanes.setting.side_of.take(rows)
    before = runs.standing.take(cells := runs.cells(sides, lanes.lanes))
    runs.standing[cells] = before + by
    is_the_only_one = (before == (by < 0)) & (sides < len(lanes.setting.sides))
    runs.sides_standing[lanes.lanes.compress(is_the_only_one)] += by


def at_health(table: Table, character: Character, health: int) -> Events:
    character.resources = with_health(character, health).resources
    return turns.fall_or_rise(table, character)


def _sustained(lanes: Selection, who: str, where: Where) -> Iterator[tuple[str, Selection, Ints, Bools]]:
    """Each sustainer that `who` may be, where they are, the cast's cells there, and which bear their work."""
    setting, runs = lanes.setting, lanes.runs
    for name in [one for one in setting.guises.sustainers if one in (lanes.among(who) or setting.rows)]:
        is_them = lanes.rows(who) == setting.rows[name] if isinstance(who, Role) else np.bool(who == name)
        if some(theirs := both(where, is_them)):
            cells = runs.cells(setting.present[:, None], (part := lanes.part(theirs)).lanes)
            yield name, part, cells, setting.answers(_bears_from, name).truths.take(runs.guises_in(cells))


def sustains(lanes: Selection, who: str, where: Where) -> Where:
    found = NOWHERE
    for _, theirs, _, bears in _sustained(lanes, who, where):
        found = found | theirs.mask_in(lanes, bears.any(axis=0))
    return found


def release(lanes: Selection, who: str, where: Where) -> None:
    runs = lanes.runs
    for name, _, cells, bears in _sustained(lanes, who, where):
        if len(cells := cells.compress(bears.ravel())):
            runs.put_guises(cells, lanes.setting.each_changed(runs.guises_in(cells), _released_by, name))


def _bears_from(table: Table, character: Character, sustainer: str) -> bool:
    return any(one.source == sustainer and one.sustained for one in character.conditions)


def _released_by(table: Table, character: Character, sustainer: str) -> Events:
    return turns.end_sustained(table, sustainer)
