"""What each attack does in a fight where nothing changes but health, as tables that the rules have filled."""

from itertools import product

import numpy as np

from ....events import Attack
from ....events.rolls import Critical
from ....projections import Character
from ...commands import Attack as AttackCommand
from ...commands import Test
from ...dice.amounts import parse_amount
from ...dice.sources import ScriptedDice
from ...odds.distributions import has_bonus_dice, rolled
from ...rules.common.bonuses import critical_of_hit
from ...rules.common.rolling import plan_test
from ...rules.common.turns import actions_before_effects
from ...rules.consequences.calling import manner_of
from ...rules.consequences.changes import guard_of
from ...rules.consequences.table_world import formula_of
from ...rules.engine.rule_set import Calling, Table
from ...rules.engine.stage import known
from ...rules.fight import Fighter
from ..run_dice import handfuls
from .columns import Ints
from .dice import sums_by_cell
from .rolls import Rolls

_MOST_WAYS = 20_000


class NotPlain(Exception):
    """An attack does not fit in such tables."""


class PlainTables:
    """What each attack of a plain fight does. Fighters are numbered in the order of the cast."""

    def __init__(self, table: Table, rolls: Rolls, cast: list[Character], fighters: list[Fighter]) -> None:
        self._table, self._rolls, size = table, rolls, len(cast)
        self._falls: dict[int, list[tuple[bool, Critical | None]]] = {}
        self._verdicts: list[int] = []
        self._dealt: list[Ints] = [np.zeros(1, np.int64)]
        self._damage_ways: list[int] = [1]
        self._found: dict[object, int] = {}
        self.test_at, self.test_ways = np.zeros(size**2, np.int64), np.ones(size**2, np.uint64)
        """For each attacker and target, where their test's verdicts begin, and how many there are."""
        for (attacker, fighter), (target, other) in product(enumerate(fighters), repeat=2):
            if fighter.side != other.side:
                pair = attacker * size + target
                self.test_at[pair], self.test_ways[pair] = self._test(cast[attacker], fighter, cast[target])
        self.verdicts, self.dealt = np.array(self._verdicts), np.concatenate(self._dealt)
        """A verdict is 0 for no damage, or else the place in `dealt` where those of the hit begin."""
        self.damage_ways = np.repeat(np.array(self._damage_ways, np.uint64), self._damage_ways)
        self.attacks = np.array(
            [self._attacks(one, known(its.attack)) for one, its in zip(cast, fighters, strict=True)]
        )

    def _attacks(self, character: Character, attack: Attack) -> int:
        if (count := actions_before_effects(self._table, character) // attack.cost if attack.cost else 1) < 1:
            raise NotPlain
        return count

    def _test(self, attacker: Character, fighter: Fighter, target: Character) -> tuple[int, int]:
        table, attack = self._table, known(fighter.attack)
        manner = manner_of(
            AttackCommand.made(
                who=attacker.name, name=attack.name, target=target.name, **fighter.attack_fields
            )
        )
        test = Test.made(
            who=attacker.name, target=target.name, attribute=attack.attribute, skill=attack.skill, **manner
        )
        planned = plan_test(
            Table(table.state, table.rules, table.dice, calling=Calling(attack.name, ranged=attack.ranged)),
            test,
        )
        handful, *more = handfuls(planned.dice)
        if more or planned.formula or has_bonus_dice(planned) or len(self._verdicts) > _MOST_WAYS:
            raise NotPlain
        first = len(self._verdicts)
        if (alike := self._rolls.plan(table, planned)) not in self._falls:
            dice = (ScriptedDice(handful.faces(cell)) for cell in range(handful.ways))
            rolls = (rolled(Table(table.state, table.rules, one), planned) for one in dice)
            self._falls[alike] = [
                (table.rules.succeeds(roll.outcome), critical_of_hit(roll)) for roll in rolls
            ]
        for succeeds, critical in self._falls[alike]:
            critical = critical if table.rules.criticals_scale_damage else None
            hits = succeeds and attack.damage is not None
            self._verdicts.append(self._damage(attacker, attack, target, critical) if hits else 0)
        return first, handful.ways

    def _damage(
        self, attacker: Character, attack: Attack, target: Character, critical: Critical | None
    ) -> int:
        if (key := (attacker.name, target.name, critical)) not in self._found:
            rules, written = self._table.rules, known(attack.damage)
            formula = parse_amount(formula_of(written, critical, attacker.sheet, rules))
            if not formula.only_adds or len(handful := handfuls(formula.dice)) != 1 or not target.resources:
                raise NotPlain
            totals, which = np.unique(sums_by_cell(handful[0]) + formula.sum.constant, return_inverse=True)
            guard = guard_of(self._table, target, attack.type)
            dealt = [
                max(0, guard.lets_through(max(0, rules.scaled(total, critical)))) for total in totals.tolist()
            ]
            self._found[key] = sum(self._damage_ways)
            self._dealt.append(np.array(dealt).take(which))
            self._damage_ways.append(len(which))
        return self._found[key]
