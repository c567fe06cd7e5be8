"""The rolls that a job calls for, in lanes: tests, saves and amounts."""

from collections.abc import Hashable

import numpy as np
from msgspec.structs import replace

from ....events import RollEvent
from ....events.abilities import Check as CheckTerms
from ....projections import Character
from ...dice.amounts import parse_amount
from ...odds.file_rolls import is_transparent
from ...rules.common.rolling import judged_again
from ...rules.consequences.calling import called_for
from ...rules.consequences.port import Check
from ...rules.consequences.table_world import formula_of
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import known
from .columns import Ints, places, some
from .dice import LaneDice
from .rolls import CRITICALS
from .runs import Runs
from .selection import Selection
from .stand_ins import plan_attempt


def roll_check(
    lanes: Selection, check: Check, nds: Ints | None = None, *, by_every_face: bool = False
) -> Ints:
    """The number of the roll that a check comes to in each lane. With `nds`, each has an ND of its own."""
    (runs, setting, rolls, _), who, target, manner = lanes.play, check.who, check.target, check.job.manner
    columns, looks = [lanes.looks(who)], len(setting.guises.characters_by_look())
    sizes: list[int | None] = [looks]
    if nds is not None or target is not None:
        columns.append(lanes.looks(known(target)) if nds is None else nds)
        sizes.append(looks if nds is None else None)
    if manner and "saves" in manner:
        columns.append(lanes.rows(who))
        sizes.append(runs.rows)

    def planned(at: int) -> int:
        terms: CheckTerms = (
            check.terms if nds is None else replace(check.terms, against=None, nd=int(nds[at]))
        )
        roller = lanes.character(who, at)
        aimed_at = lanes.character(target, at) if target and nds is None else None
        job = replace(check.job, source=None)
        own = replace(check, job=job, who=roller.name, terms=terms, target=aimed_at and aimed_at.name)
        with setting.table_with(roller, *filter(None, [aimed_at])) as table:
            fields, calling = called_for(table, own)
            planning = Table(table.state, table.rules, table.dice, calling=calling)
            return rolls.plan(
                planning,
                plan_attempt(planning, table.rules.attempt.made(who=roller.name, **fields)),
                by_every_face=by_every_face,
            )

    key: Hashable = (
        check.terms,
        check.name,
        check.is_save,
        len(columns),
        nds is None,
        by_every_face,
        manner and repr(manner),
    )
    return rolls.make(
        setting, runs, setting.lookups[key](planned, *columns, sizes=sizes), lanes.lanes, lanes.cells(who)
    )


def roll_amount(lanes: Selection, formula: str, purpose: str, criticals: Ints | None) -> Ints:
    """What a consequence's formula comes to in each lane. A critical is its place in `CRITICALS`."""
    rules, high = lanes.setting.rules, CRITICALS.index("high")
    if criticals is None or rules.critical_dice == 1 or not some(is_high := criticals == high):
        totals = _total(lanes.runs, lanes.lanes, formula)
    else:
        totals, more = np.empty(len(is_high), np.int64), formula_of(formula, "high", None, rules)
        for own, at in ((more, places(is_high)), (formula, places(~is_high))):
            if len(at):
                totals[at] = _total(lanes.runs, lanes.lanes.take(at), own)
    if purpose != "damage" or (is_transparent(rules) and (criticals is None or not rules.rolls.damage)):
        return totals  # Damage below 0 is taken as 0 when it falls.
    kinds = np.zeros(len(totals), np.int64) if criticals is None else criticals

    def scaled(at: int) -> int:
        return rules.scaled(int(totals[at]), CRITICALS[int(kinds[at])])

    return lanes.setting.lookups[roll_amount](scaled, kinds, totals, sizes=[len(CRITICALS)])


def _total(runs: Runs, lanes: Ints, formula: str) -> Ints:
    dice = LaneDice(runs.positions.take(lanes))
    totals = dice.total(parse_amount(formula))
    runs.positions[lanes] = dice.positions
    runs.count_effort(1, dice.count)
    return totals


def judge_again(lanes: Selection, hits: Ints, target: str, more_defence: int) -> Ints:
    """The number of the roll that each hit comes to, against its target's defence as that now is (E9)."""
    _, setting, rolls, _ = lanes.play

    def judged(at: int) -> int:
        return rolls.made.number(
            judged_again(setting.table, rolls.made[hits[at]], lanes.character(target, at), more_defence)
        )

    defences = setting.answers(_defence)
    columns = (hits, defences.by_guise.take(lanes.guises(target)))
    sizes = (len(rolls.made), len(defences.distinct))
    return setting.lookups[judged_again, more_defence](judged, *columns, sizes=sizes)


def _defence(table: Table, character: Character) -> int:
    return (character.sheet.defence or 0) + sum(one.defence for one in character.conditions)


def total_of(roll: RollEvent) -> int:
    return known(roll.total)
