"""The arithmetic that lanes do for themselves gives what the rules' own does."""

from random import Random

import numpy as np
import pytest

from scenelog.scenes import Refused
from scenelog.scenes.commands.plans import parse_when
from scenelog.scenes.dice.amounts import parse_amount
from scenelog.scenes.simulation.lanes.columns import Lookup
from scenelog.scenes.simulation.lanes.dice import LaneDice, keys_of
from scenelog.scenes.simulation.lanes.expressions import holds
from scenelog.scenes.simulation.run_dice import MASK, RunDice
from scenelog.scenes.simulation.slow_path import NotCovered

SUFFIXES = (
    ("ro1", "ro>=3", "rr1", "rr<2"),
    ("!", "!>=3", "!!", "!!3"),
    ("min2",),
    ("max3", "max9"),
    ("kh1", "kh3", "kl2", "dl1", "dh1", "dh2"),
    (">=3", "<3", ">2f1", ">=4f<2"),
)
NAMES = ("health", "most", "target_health", "round")


def readable(read, write, count):
    """So many texts that are not refused, each with what it is read as."""
    chance = Random(1)
    while count:
        try:
            yield (text := write(chance)), read(text)
            count -= 1
        except Refused:
            continue


def any_formula(chance):
    def group():
        suffixes = "".join(chance.choice(some) for some in SUFFIXES if chance.random() < 0.35)
        return f"{chance.choice([0, 1, 2, 3, 4, 9])}d{chance.choice([4, 4, 6, 20, 'F', '%'])}{suffixes}"

    shapes = "{}", "{}", "{}+{}", "2-{}", "({}-{})/3", "{}*{}-1", "(7-{})/2*{}"
    return chance.choice(shapes).format(group(), group())


def test_any_formula_has_the_total_and_uses_the_dice_that_it_would_alone():
    keys, endless = keys_of(1, 1, 12), []
    for text, formula in readable(parse_amount, any_formula, 400):
        lanes = LaneDice(keys.copy())
        try:
            totals = np.broadcast_to(lanes.total(formula), len(keys))
        except NotCovered:
            endless.append(text)
            continue
        for at, key in enumerate(keys.tolist()):
            dice = RunDice.at(key)
            assert totals[at] == formula.roll(lambda sides, *_, dice=dice: dice.roll(sides)).total, text
            assert lanes.positions[at] == key + dice._offset() & MASK, text
    assert len(endless) < 20 and all("!" in text for text in endless)


def any_when(chance, depth=3):
    if not depth or chance.random() < 0.15:
        return chance.choice([*NAMES, *NAMES, "0", "1", "2", "1000000"])
    signs = "+", "-", "*", "*", "<", "<=", "==", "!=", ">", ">=", "and", "or"
    shapes = "({} // 3)", "(not {})", "(-{})", "abs({})", "min({}, {})", "max({}, {}, {})"
    shape = chance.choice(
        [*(f"({{}} {sign} {{}})" for sign in signs), *shapes, "({} if {} else {})", "({} < {} <= {})"]
    )
    return shape.format(*(any_when(chance, depth - 1) for _ in range(3)))


def test_any_when_holds_where_it_would_alone():
    chance = Random(2)
    columns = {name: np.array(chance.choices([0, 1, 2, 7, 2**19, 1_000_001], k=20)) for name in NAMES}
    lanes = [{name: int(column[at]) for name, column in columns.items()} for at in range(20)]
    for text, when in readable(parse_when, any_when, 1200):
        found = holds(when.tree, {name: columns[name] for name in when.reads})
        assert np.broadcast_to(found, 20).tolist() == [bool(when.evaluate(one)) for one in lanes], text


@pytest.mark.parametrize("spread", [1, 10, 10**9])
def test_a_lookup_works_out_each_combination_once_however_far_its_values_spread(spread):
    chance, lookup, asked = np.random.default_rng(1), Lookup(), []
    for reach in range(1, 12):
        one, other = chance.integers(-reach, reach, 40) * spread, chance.integers(0, reach, 40)

        def work_out(at, one=one, other=other):
            asked.append((one[at], other[at]))
            return one[at] * 100 + other[at]

        assert np.array_equal(lookup(work_out, one, other, sizes=[None, reach]), one * 100 + other)
    assert len(asked) == len(set(asked))
