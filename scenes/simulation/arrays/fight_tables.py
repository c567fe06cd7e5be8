"""A fight that is about to begin, as tables. Every entry is the answer of the ordinary rules."""

from collections.abc import Iterable
from functools import partial
from math import prod

import numpy as np
from msgspec.structs import replace

from ....events import Attack, Tested
from ....events.rolls import Critical, faces_of
from ....projections import Character
from ....text.names import find_named, name_key
from ...commands import Fight, Test
from ...dice.amounts import parse_amount, with_more_dice
from ...dice.arithmetic import Formula, Product
from ...dice.groups import MAX_DICE, Group, Tray
from ...dice.sources import Dice
from ...fields.types import MAX_NUMBER
from ...odds.distributions import rolled
from ...rules.common.abilities import bound
from ...rules.common.bonuses import UNROLLED, critical_of_hit
from ...rules.common.dying import makes_death_saves
from ...rules.common.rolling import plan_test
from ...rules.common.turns import actions_of
from ...rules.consequences.calling import manner_of
from ...rules.consequences.changes import guard_of
from ...rules.consequences.paying import auto_of, reactions_of
from ...rules.engine.rule_set import EFFORT_OF_AN_EVENT, Calling, RuleSet, Table
from ...rules.engine.stage import known
from ...rules.fight import attack_by, check_fighters, fighters_of, is_decided, sides_in_order
from ..run_dice import handfuls
from .trees import CUT_SHORT, DEEPEST, END, MOST_TRIES, NotCovered, TreeBuilder, Trees

NO_HEALTH = MAX_NUMBER + 1
"""Stands for the health of a fighter with no resources, who is attacked last and takes no damage."""

MOST_FIGHTERS = 63
_EVENTS_AND_TASKS = 8
"""The most that an attack makes, unless its target goes down."""
_MOST_ENTRIES = 500_000
_MOST_DICE = 40
"""With so few dice in a damage formula, no tree reaches the limit on the dice of a formula."""


class FightTables:
    """A fight's tables. Fighters are numbered in the order of turns, and the next number means nobody."""

    def __init__(self, table: Table, command: Fight) -> None:
        turns, cast = table.turns(), table.state.cast
        self._fighters = fighters = fighters_of(table, command)
        check_fighters(table, fighters)
        self.names = names = list(fighters)
        self._table, self.size = Table(replace(table.state, turns=None), table.rules, table.dice), len(names)
        self.current = names.index(turns.current)
        in_turn = [who for who in turns.due if who in fighters] == names[self.current + 1 :]
        if (
            not is_plain(table)
            or any(one.plan for one in fighters.values())
            or turns.delayed
            or not in_turn
            or self.size > MOST_FIGHTERS
            or is_decided(table, fighters)
        ):
            raise NotCovered
        self.round, self.last_round = turns.round, table.state.challenges[turns.challenge].terms.rounds
        self.sides = sides_in_order(table)
        keys = list(map(name_key, self.sides))
        self.side = np.array([keys.index(one.side) for one in fighters.values()])
        healths = (cast[who].health for who in names)
        self.health = np.array([NO_HEALTH if one is None else one.current for one in healths])
        aims = [one.first_target for one in fighters.values()]
        self.first_target = np.array([self.size if who is None else names.index(who) for who in aims])
        counts = [_affordable(one.attack, actions_of(table, who)) for who, one in fighters.items()]
        self.attacks_per_turn = np.array(counts)
        self.attacks_per_turn[self.health == 0] = 0
        self.attacks_left = _affordable(fighters[turns.current].attack, turns.actions[turns.current])
        self.may_die = np.flatnonzero([makes_death_saves(table, cast[who]) for who in names])
        """The fighters who make death saves. The rules play each run in which one of them goes down."""
        if not (self.attacks_per_turn.any() and self.health.take(self.may_die).all()):
            raise NotCovered
        self._tabulate()

    def _tabulate(self) -> None:
        tests, self._damage = TreeBuilder(), TreeBuilder()
        self._dealt, self._dealt_at, self._damage_roots = [0], dict[object, int](), [END]
        self._formulas: dict[str, tuple[int, range]] = {}
        self.test_roots = np.zeros(self.size**2, np.int64)
        """The test's tree for each attacker and target. It gives 0 for no damage, or a place in `dealt`."""
        planned = {
            (attacker, target): self._planned(who, other)
            for attacker, (who, fighter) in enumerate(self._fighters.items())
            if fighter.attack is not None and self.health[attacker]
            for target, other in enumerate(self.names)
            if self.health[target] and self.side[target] != self.side[attacker]
        }
        check_size(planned.values())
        for (attacker, target), roll in planned.items():
            verdict = partial(self._verdict, roll, known(self._fighters[self.names[attacker]].attack))
            self.test_roots[attacker * self.size + target] = tests.grow(verdict)
        self.tests, self.damage, self.dealt = Trees(tests), Trees(self._damage), np.array(self._dealt)
        self.damage_roots = np.array(self._damage_roots)
        """The damage tree for each place that a test's tree gives. It gives an offset from that place."""
        self.effort_of_an_attack = _most_effort(planned.values(), self._formulas)
        if self.tests.are_cut:
            raise NotCovered

    def _planned(self, who: str, target: str) -> Tested:
        fighter, table = self._fighters[who], self._table
        used, attack = known(fighter.attack), attack_by(table, who, fighter, target)
        fields = {"attribute": used.attribute, "skill": used.skill, **manner_of(attack)}
        attacking = Table(table.state, table.rules, table.dice, calling=Calling(ranged=used.ranged))
        return plan_test(attacking, Test.made(who=who, target=target, **fields))

    def _verdict(self, planned: Tested, attack: Attack, dice: Dice) -> int:
        table = Table(self._table.state, self._table.rules, dice)
        roll = rolled(table, planned)
        if attack.damage is None or not table.rules.succeeds(roll.outcome):
            return 0
        critical = critical_of_hit(roll) if table.rules.criticals_scale_damage else None
        if (place := self._dealt_at.get(key := (roll.who, roll.target, critical))) is None:
            root, totals = self._damage_of(known(roll.who), attack.damage, critical)
            if (place := self._dealt_at.get(alike := (roll.target, attack.type, root, critical))) is None:
                place = self._dealt_at[alike] = len(self._dealt)
                if place + len(totals) > _MOST_ENTRIES:
                    raise NotCovered
                target = table.state.cast[known(roll.target)]
                self._dealt += (self._suffered(target, total, attack, critical) for total in totals)
                self._damage_roots += [root] * len(totals)
            self._dealt_at[key] = place
        return place

    def _damage_of(self, who: str, written: str, critical: Critical | None) -> tuple[int, range]:
        """The tree of a hit's damage, and the totals that it counts up through."""
        formula, times = bound(written, self._table.state.cast[who].sheet), self._table.rules.critical_dice
        formula = with_more_dice(formula, times) if critical == "high" and times > 1 else formula
        if formula not in self._formulas:
            self._formulas[formula] = _grow_damage(self._damage, formula)
        return self._formulas[formula]

    def _suffered(self, target: Character, total: int, attack: Attack, critical: Critical | None) -> int:
        scaled = max(0, self._table.rules.scaled(total, critical))
        dealt = guard_of(self._table, target, attack.type).lets_through(scaled)
        return min(NO_HEALTH, max(0, dealt)) if target.resources else 0


def _most_effort(tests: Iterable[Tested], damage: Iterable[str]) -> int:
    """The most that one attack adds to its step's effort, in a run that stays within the trees."""

    def most_dice(formula: Formula) -> int:
        return len(formula.dice) + DEEPEST * sum(bool(one.reroll or one.explode) for one in formula.groups)

    def of_test(roll: Tested) -> int:
        added = DEEPEST if roll.formula else 0
        bonuses = sum(term.source == UNROLLED for term in roll.terms)
        return len(roll.dice) + added + bonuses * (EFFORT_OF_AN_EVENT + _MOST_DICE)

    of_damage = max(map(most_dice, map(parse_amount, damage)), default=0)
    return _EVENTS_AND_TASKS * EFFORT_OF_AN_EVENT + max(map(of_test, tests), default=0) + of_damage


def check_size(rolls: Iterable[Tested]) -> None:
    """Give up before growing the trees of some planned tests, if they would be too large."""
    if sum(prod(len(faces_of(sides)) for sides in roll.dice) for roll in rolls) > MOST_TRIES:
        raise NotCovered


def is_plain(table: Table) -> bool:
    """True if nothing changes in a fight but health, and nothing happens in it but attacks."""
    state, turns = table.state, table.turns()
    initiative = state.challenges[turns.challenge]
    if turns.effects or (initiative.terms.extra or {}).get("each_round"):
        return False
    for one in state.present:
        if not is_steady(table.rules, one):
            return False
        # A reaction that only costs actions is made in a fight only if it is automatic (P14).
        reactions = reactions_of(state, one) if one.name in turns.actions else ()
        if any(each.moment or each.then or each.parts or auto_of(one, each) for each in reactions):
            return False
    return True


def is_steady(rules: RuleSet, character: Character) -> bool:
    """True if all that a character has lasts through a fight, and bears only on tests and damage."""
    for name in rules.further(character.sheet, "recharge") or ():
        resource = find_named(name, character.spendable)
        if resource and (resource.current < resource.maximum or resource == character.health):
            return False
    return not (character.temporary or character.helped) and not any(
        one.is_timed or one.sustained or one.each_turn or one.ends_on or one.helpless
        for one in character.conditions
    )


def _affordable(attack: Attack | None, actions: int) -> int:
    return 0 if attack is None else actions // attack.cost if attack.cost else 1


def _grow_damage(trees: TreeBuilder, written: str) -> tuple[int, range]:
    """A tree for each part of a formula, one after another, and the totals that they count up through."""
    formula = parse_amount(written)
    if not 0 < len(formula.dice) <= _MOST_DICE:
        raise NotCovered
    root, least, most = END, formula.sum.constant, formula.sum.constant
    for sign, whole in reversed(formula.sum.parts):
        for part in reversed(_in_handfuls(whole)):
            first, rest = len(trees.values), root
            root = trees.grow(partial(_rolled_value, sign, part), then=rest)
            grown = range(first, len(trees.values))
            leaves = [at for at in grown if trees.next[at] == rest and trees.values[at] != CUT_SHORT]
            if not leaves:
                raise NotCovered
            low, high = min(trees.values[at] for at in leaves), max(trees.values[at] for at in leaves)
            for at in leaves:
                trees.values[at] -= low
            least, most = least + low, most + high
    return root, range(least, most + 1)


def _in_handfuls(part: Group | Product) -> list[Group | Product]:
    """Split dice that only add up into handfuls, so that no tree holds all their faces together."""
    if isinstance(part, Product) or part.reroll or part.explode or part.selection:
        return [part]
    return [part._replace(number=len(one.dice)) for one in handfuls((part.sides,) * part.number)]


def _rolled_value(sign: int, part: Group | Product, dice: Dice) -> int:
    return sign * part.roll(Tray(dice.roll, MAX_DICE))
