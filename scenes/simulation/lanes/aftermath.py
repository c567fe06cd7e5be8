"""What follows from damage in lanes: saves to keep sustaining, and steps towards death (G11, G12)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....events.agenda import Aftermath
from ...rules.common.dying import mark
from ...rules.consequences.aftermath import can_come_closer_to_death, failures_from, job_to_sustain
from ...rules.consequences.port import Check
from ...rules.engine.stage import known
from .checks import roll_check
from .columns import Ints, Where, both, some
from .falls import release, sustains
from .rolls import CRITICALS
from .selection import Selection

_EVENTS_OF_MARKS = 4


class Blow(NamedTuple):
    """Damage that has fallen in some lanes. The numbers of `harm` are columns."""

    lanes: Selection
    harm: Aftermath
    where: Where


class _Harm(NamedTuple):
    """All the damage that one aim has dealt to one `Who`, as columns of the aim's lanes."""

    who: str
    damage: Ints
    overflow: Ints
    was_down: Ints
    is_critical: Ints
    first: Ints
    """The place of the first blow among the aim's."""


def may_matter(lanes: Selection, who: str) -> bool:
    """False if someone makes no death saves, and has never sustained anything nor could begin to."""
    among, setting = lanes.among(who), lanes.setting
    return among is None or any(
        one in setting.guises.sustainers or one in setting.mindful_of_harm for one in among
    )


def follow_blows(lanes: Selection, blows: Sequence[Blow], rolls: Ints | None) -> None:
    """Do what follows from the damage of one aim, which may have had a test with these `rolls`."""
    one, *others = (_added_up(lanes, who, blows) for who in dict.fromkeys(blow.harm.who for blow in blows))
    if not others:
        _follow(lanes, one, one.damage > 0, rolls)
        return
    (other,) = others  # An aim falls on its target and on its user, who may be one character.
    are_one = (lanes.cells(one.who) == lanes.cells(other.who)) & (one.damage > 0) & (other.damage > 0)
    is_later = other.first > one.first
    one = one._replace(
        damage=one.damage + other.damage * are_one,
        overflow=one.overflow + other.overflow * are_one,
        was_down=np.where(are_one & ~is_later, other.was_down, one.was_down),
        is_critical=one.is_critical | other.is_critical * are_one,
    )
    is_apart = (other.damage > 0) & ~are_one
    # Whoever was hurt last is dealt with first.
    for harm, where in ((other, is_apart & is_later), (one, one.damage > 0), (other, is_apart & ~is_later)):
        _follow(lanes, harm, where, rolls)


def _added_up(lanes: Selection, who: str, blows: Sequence[Blow]) -> _Harm:
    """What one character took, which counts as one blow."""
    total = _Harm(who, *np.zeros((5, len(lanes.lanes)), np.int64))
    for number, (part, harm, where) in enumerate(blows):
        if harm.who == who and some(where):
            hurt = part.part(where)
            at = hurt.places_in(lanes)
            damage, overflow, was_down = (
                hurt.own(one, part) for one in (harm.damage, harm.overflow, harm.was_down)
            )
            if number:
                is_first, earlier = total.damage[at] == 0, total.was_down[at]
                total.first[at] += is_first * number
                was_down = np.where(is_first, was_down, earlier)
                damage, overflow = damage + total.damage[at], overflow + total.overflow[at]
            total.damage[at], total.overflow[at], total.was_down[at] = damage, overflow, was_down
            if harm.critical is not None:
                total.is_critical[at] = 1
    return total


def _follow(lanes: Selection, harm: _Harm, where: Where, rolls: Ints | None) -> None:
    who, sustaining = harm.who, lanes.setting.rules.sustaining
    if some(is_dying := both(where, lanes.holds(can_come_closer_to_death, who))):
        _come_closer_to_death(lanes, harm, is_dying, rolls)
    if sustaining and sustaining.save and some(must_save := sustains(lanes, who, where)):
        part, save = lanes.part(must_save), sustaining.save
        damage, job = part.narrowed(harm.damage, lanes), job_to_sustain(sustaining, who, terms := save(0))
        nds = None
        if terms.nd is not None:
            nds = lanes.setting.lookups[job_to_sustain](
                lambda at: int(known(save(int(damage[at])).nd)), damage
            )
        rolls = roll_check(part, Check(job, job.name, who, terms, None), nds)
        lanes.runs.count_effort(2)
        release(part, who, lanes.play.rolls.fail(rolls))


def _come_closer_to_death(whole: Selection, harm: _Harm, where: Where, rolls: Ints | None) -> None:
    lanes, setting = whole.part(where), whole.setting
    columns = [
        lanes.narrowed(one, whole) for one in (harm.damage, harm.overflow, harm.was_down, harm.is_critical)
    ]
    if rolls is not None:
        columns[-1] &= whole.play.rolls.criticals(lanes.narrowed(rolls, whole)) == CRITICALS.index("high")

    def failures(at: int) -> int:
        damage, overflow, was_down, high = (int(one[at]) for one in columns)
        blow = Aftermath("", damage, overflow, bool(was_down), "high" if high else None)
        return max(0, failures_from(setting.table, lanes.character(harm.who, at), blow))

    add_marks(lanes, harm.who, -setting.lookups[failures_from](failures, lanes.rows(harm.who), *columns))


def add_marks(lanes: Selection, who: str, marks: Ints) -> None:
    """Count successful death saves or, below 0, failed ones."""
    if some(marks != 0):
        setting, guises = lanes.setting, lanes.guises(who)
        marked = setting.lookups[mark](
            lambda at: setting.changed(guises[at], mark, int(marks[at])), guises, marks
        )
        lanes.runs.put_guises(lanes.cells(who), marked)
        lanes.runs.count_effort(_EVENTS_OF_MARKS)
