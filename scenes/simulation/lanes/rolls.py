"""Tests and saves in lanes. The rules plan each roll, and judge each way in which it is seen to fall."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from ....events import Cleared, RollEvent
from ....events.rolls import Critical
from ....projections import Character
from ....text.names import find_named
from ...dice.amounts import parse_amount
from ...odds.distributions import rolled
from ...odds.file_rolls import is_transparent
from ...rules.common.bonuses import EXPOSED, FAILS, UNROLLED, critical_of_hit
from ...rules.common.rolling import has_outcome, used_up_by
from ...rules.consequences.port import Result
from ...rules.engine.rule_set import RuleSet, Table
from ...rules.engine.stage import Events, Withheld, known
from ...rules.game_files.file_game import values_before_dice
from ..run_dice import NEXT, RunDice
from .columns import Bools, Cases, Ints, Keys, Lookup, Numbered, Where, greatest, groups, least, masks, places
from .dice import NO_FACE, LaneDice, added
from .hands import EVENTS_OF_A_REFILL
from .runs import Runs
from .setting import Setting

CRITICALS: tuple[Critical | None, ...] = (None, "high", "low")
AS_ROLLED = cast("Critical", "as rolled")
"""Stands for the critical of each lane's own roll, so that hits with and without one stay together."""


class Throwing(NamedTuple):
    """The dice that a roll draws."""

    formula: str | None
    dice: tuple[int, ...]
    keep: str | None
    bonuses: tuple[str, ...]
    """The formulas that conditions add."""
    by_every_face: bool
    """True if nothing short of all its faces tells how the roll is judged."""


class Planned(NamedTuple):
    roll: RollEvent
    table: Table
    throwing: int
    used_up: tuple[str, ...]
    """The roller's conditions that end with this roll."""


class Rolls:
    """A roll in a lane is the number of an event in `made`, which stands for all that are judged alike."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._is_transparent = rules, is_transparent(rules)
        self._calls = rules.rolls.calls if is_transparent(rules) else ()
        self._planned, self._throwings = Numbered[Planned](), Numbered[Throwing]()
        self._judged: defaultdict[int, Lookup] = defaultdict(Lookup)
        self._with_cards = Lookup()
        self.made = Numbered[RollEvent]()
        self._results = Numbered[Result]()
        self._most_bonuses, self._may_use_up = 0, False

    def plan(self, table: Table, roll: RollEvent, *, by_every_face: bool = False) -> int:
        """The number of a roll that has been planned at a table."""
        if roll.hidden and roll.nd is None:
            raise Withheld
        conditions = table.state.cast[known(roll.who)].conditions
        with_dice = (
            known(find_named(term.name, conditions)) for term in roll.terms if term.source == UNROLLED
        )
        bonuses = tuple(str(one.modifier) for one in with_dice)
        self._most_bonuses = max(self._most_bonuses, len(bonuses))
        is_one_die = roll.formula is None and len(roll.dice) == (2 if roll.keep else 1)
        by_every_face = (by_every_face and not is_one_die) or not self._goes_by_sums(roll)
        throwing = self._throwings.number(
            Throwing(roll.formula, roll.dice, roll.keep, bonuses, by_every_face)
        )
        used_up, alike = tuple(one.name for one in used_up_by(table, roll)), cast("Hashable", roll)
        self._may_use_up |= bool(used_up)
        if self._is_transparent and roll.challenge is None:  # A game's lines cannot read a name.
            marks = {term.source for term in roll.terms} & {FAILS, EXPOSED}
            alike = tuple(values_before_dice(roll).items()), frozenset(marks), roll.nd
        key: Hashable = alike, throwing, used_up, has_outcome(table, roll)
        if (number := self._planned.find(key)) is None:
            own = Table(replace(table.state, cast={**table.state.cast}), self._rules, table.dice)
            number = self._planned.number(Planned(roll, own, throwing, used_up), key)
        return number

    def _goes_by_sums(self, roll: RollEvent) -> bool:
        """True if a roll is judged by what its dice come to, and by the faces that its game's lines name."""
        formula = parse_amount(roll.formula) if roll.formula else None
        certain = len(roll.dice) // (2 if roll.keep else 1)
        if formula is not None and any(one.reroll or one.explode for one in formula.groups):
            certain = formula.groups[0].number
        return self._is_transparent and all(
            (place := call.operands[0].sign).isdecimal()
            and (call.sign == "count" or 1 <= int(place) <= certain)
            for call in self._calls
        )

    def make(self, setting: Setting, runs: Runs, plans: Ints, lanes: Ints, cells: Ints) -> Ints:
        """Roll a planned roll in each of some lanes. `cells` are the rollers'."""
        if runs.hands is not None:
            plans = self._played(plans, runs.hands.play_best(lanes, cells))
            runs.count_effort(EVENTS_OF_A_REFILL)
        positions = runs.positions.take(lanes)
        throwings = self._planned.column(_throwing_of).take(plans)
        if (first := least(throwings)) == greatest(throwings):
            made, dice = self._throw(first, plans, positions)
        else:
            made, dice = np.empty(len(lanes), np.int64), 0
            for throwing, at in groups(throwings):
                own = positions.take(at)
                made[at], count = self._throw(throwing, plans.take(at), own)
                positions[at], dice = own, max(dice, count)
        runs.positions[lanes] = positions
        runs.count_effort(1 + self._most_bonuses, dice)
        if self._may_use_up and len(at := places(self._planned.column(_uses_up).take(plans) > 0)):
            guises, own = runs.guises_in(cells := cells.take(at)), plans.take(at)

            def used_up(at: int) -> int:
                return setting.changed(guises[at], _ended, self._planned[own[at]].used_up)

            runs.put_guises(cells, setting.lookups[_ended](used_up, guises, own))
        return made

    def _played(self, plans: Ints, cards: Ints) -> Ints:
        """The plan of each play once it has its card. Only the dice of conditions are then left to roll."""
        rules = self._rules

        def played(at: int) -> int:
            planned, own = self._planned[plans[at]], tuple(rules.cards[cards[at] :][:1])
            kept = sum(known(rules.card_value(card, planned.table.options)) for card in own)
            roll = rules.totalled(replace(planned.roll, cards=own, kept=kept))
            return self._planned.number(planned._replace(roll=roll), (int(plans[at]), own))

        return self._with_cards(played, plans, cards)

    def number_of_rank(self, roll: RollEvent) -> int:
        """The number of a roll for the order of turns that was made at a table."""
        return self.made.number(roll, (roll.rank, roll.terms))

    def fail(self, made: Ints) -> Bools:
        return self.made.column(self._fails).take(made) > 0

    def _fails(self, roll: RollEvent) -> int:
        return not self._rules.succeeds(roll.outcome)

    def criticals(self, made: Ints) -> Ints:
        """The place in `CRITICALS` of the critical that counts for each roll's damage."""
        return self.made.column(_critical_of).take(made)

    def results(self, made: Ints, where: Where, *, with_dice: bool) -> Cases[Result]:
        """What some rolls come to. Leaving out what nothing goes by keeps their lanes together."""
        numbers = self.made.column(self._result_with_dice if with_dice else self._result).take(made)
        return [(self._results[one], lanes) for one, lanes in masks(numbers, where)]

    def _result(self, roll: RollEvent) -> int:
        return self._result_with_dice(replace(roll, kept=None))

    def _result_with_dice(self, roll: RollEvent) -> int:
        return self._results.number(Result(roll.outcome, AS_ROLLED, roll.kept), (roll.outcome, roll.kept))

    def _throw(self, number: int, plans: Ints, positions: Keys) -> tuple[Ints, int]:
        throwing, before = self._throwings[number], positions.copy()
        dice = LaneDice(positions, keeps_faces=throwing.by_every_face or bool(self._calls))
        bearing = self._kept_throw(dice, throwing)
        if throwing.bonuses:
            formulas = (one for one in map(parse_amount, throwing.bonuses) if one.groups)
            bearing.append(added([np.zeros(dice.size, np.int64), *map(dice.total, formulas)]))
        if throwing.by_every_face:
            bearing = [_hash_of(dice.faces, dice.size)]

        def judged(at: int) -> int:
            roll, table, *_ = self._planned[plans[at]]
            made = rolled(Table(table.state, self._rules, RunDice.at(int(before[at]))), roll)
            return self.made.number(made, (int(plans[at]), made))

        return self._judged[number](judged, plans, *bearing, sizes=[len(self._planned)]), dice.count

    def _kept_throw(self, dice: LaneDice, throwing: Throwing) -> list[Ints]:
        """What the throw that counts comes to, and then what the game's lines read of its faces (T5)."""
        throws: list[list[Ints]] = []
        if throwing.formula is not None:
            for _ in range(2 if throwing.keep else 1):
                first, total = len(dice.faces), dice.total(parse_amount(throwing.formula))
                throws.append(
                    [np.broadcast_to(total, dice.size), *self._read(dice.faces[first:], throwing, dice.size)]
                )
        elif throwing.keep is None:
            throws.append([dice.sum_of(throwing.dice), *self._read(dice.faces, throwing, dice.size)])
        else:
            faces, half = dice.roll(throwing.dice), len(throwing.dice) // 2
            throws += (
                [added(one), *self._read(one, throwing, dice.size)] for one in (faces[:half], faces[half:])
            )
        if throwing.keep is None:
            return throws[0]
        (one, *of_one), (other, *of_other) = throws
        kept = np.minimum(one, other) if throwing.keep == "lower" else np.maximum(one, other)
        return [kept, *(np.where(kept == one, *pair) for pair in zip(of_one, of_other, strict=True))]

    def _read(self, faces: list[Ints], throwing: Throwing, size: int) -> list[Ints]:
        """The values of `count(n)` and `face(i)`. `sides(i)` is the same however the dice fall."""
        found: list[Ints] = []
        for call in () if throwing.by_every_face else self._calls:
            number = int(call.operands[0].sign)
            if call.sign == "count":
                found.append(sum((face == number for face in faces), np.zeros(size, np.int64)))
            elif call.sign == "face":
                found.append(faces[number - 1])
        return found


def _critical_of(roll: RollEvent) -> int:
    return CRITICALS.index(critical_of_hit(roll))


def _throwing_of(planned: Planned) -> int:
    return planned.throwing


def _uses_up(planned: Planned) -> int:
    return len(planned.used_up)


def _ended(table: Table, character: Character, names: tuple[str, ...]) -> Events:
    return (Cleared(character.name, name, expired=True) for name in names)


def _hash_of(faces: list[Ints], size: int) -> Ints:
    """A number for the faces of each lane. A die that a lane did not roll leaves that as it is."""
    hashes = np.zeros(size, np.int64)
    for face in faces:
        hashes = np.where(face == NO_FACE, hashes, (hashes + face + 2) * (NEXT - 2**64))
    return hashes
