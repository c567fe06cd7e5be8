"""How a game file says that a test is rolled, totalled and judged (G3-G6)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ....events import ALWAYS
from ...dice.expressions import OF_A_THROW, Node
from ...dice.formula import Cursor
from ...refusals import Malformed, Refused
from ..common.writing import at_path
from ..engine.stage import distinct
from .fields import Criticals, GameFields, Outcome
from .lines import DiceLine, Line, inline_table, words

OF_THE_TERMS = ("attribute", "skill", "bonus", "attack", "save")
"""The names that a roll has before its dice, beside `nd`."""
OF_THE_DICE = ("dice", *OF_A_THROW)
ROLLED = (*OF_THE_DICE, "high", "low", "total")
"""The names that a roll has only once its dice are rolled."""

BY_THE_ND = (Outcome(name="success", worth=1, when="total >= nd"), Outcome(name="failure", worth=-1))


class Band(NamedTuple):
    """One of a game's outcomes."""

    name: str
    worth: int
    when: Line | None

    @property
    def quote(self) -> str:
        when = {"when": self.when.written} if self.when else {}
        return inline_table({"name": self.name, "worth": self.worth, **when})


class Rolls:
    """The lines of a game file about its tests. Reading them refuses any that is wrong."""

    def __init__(self, fields: GameFields) -> None:
        before = (*OF_THE_TERMS, *["nd"] * (fields.nd is not False))
        self.names = (*before, *ROLLED)
        """The names that an expression about a finished roll may use."""
        self.dice = tuple(_dice(fields, (*before, *["die"] * bool(fields.attribute_dice))))
        criticals = fields.criticals or Criticals()
        self.total = self.line("total", fields.total)
        self.high = self.line("criticals.high", criticals.high)
        self.low = self.line("criticals.low", criticals.low)
        self.damage = self.line("criticals.damage", criticals.damage, ("damage", "high", "low"))
        self.order = _in_order({"total": self.total, "high": self.high, "low": self.low})
        """The total and the criticals, each after those that it reads. None stands for the default."""
        self.bands = tuple(self._bands(fields))

    def line(self, key: str, written: str | None, names: Sequence[str] | None = None) -> Line | None:
        return None if written is None else Line.read(key, written, names or self.names)

    def _bands(self, fields: GameFields) -> Iterator[Band]:
        if fields.outcomes is None and fields.nd is False:
            raise Malformed(words("outcomes-needed"))
        outcomes = fields.outcomes or BY_THE_ND
        with at_path("outcomes"):
            distinct(one.name for one in outcomes)
        for place, one in enumerate(outcomes, 1):
            with at_path(f"outcomes.{place}"):
                _check_when(one.when, is_last=place == len(outcomes))
                if one.name == ALWAYS:
                    raise Malformed(words("outcome-always"))
            yield Band(one.name, one.worth, self.line(f"outcomes.{place}.when", one.when))

    @property
    def dice_read(self) -> set[str]:
        """The names that say which dice are rolled."""
        return {name for line in self.dice for name in line.reads}

    @property
    def criticals_read(self) -> set[str]:
        return names_read((self.high, self.low))

    @cached_property
    def reads(self) -> set[str]:
        """The names that are read once the dice are rolled."""
        return names_read(self._of_a_result)

    @cached_property
    def calls(self) -> tuple[Node, ...]:
        """Each use of `count`, `face` or `sides` that bears on a test's result."""
        nodes = (node for line in self._of_a_result if line for node in line.expression.tree.walk())
        return tuple(dict.fromkeys(node for node in nodes if node.sign in OF_A_THROW))

    @property
    def _of_a_result(self) -> tuple[Line | None, ...]:
        return (self.total, self.high, self.low, *(band.when for band in self.bands))

    def fields_shaped_by(self, *names: str) -> tuple[str, ...]:
        """The fields of a test's event that follow from some names, but for its dice and their faces."""
        shaped, fields = set(names), list[str]()
        if shaped & self.dice_read:
            shaped.add("dice")
            fields += ("formula", "kept", "dropped", "fates")
        for name, line in self.order:
            if not shaped.isdisjoint(line.reads if line else ("dice", "bonus") * (name == "total")):
                shaped.add(name)
                fields.append("total" if name == "total" else "critical")
        return tuple(dict.fromkeys(fields))

    @property
    def are_plain(self) -> bool:
        """True if the dice only add up, and at most the attribute's die says which they are."""
        if self.dice[1:] or not self.dice_read <= {"die"}:
            return False
        template = self.dice[0].template
        try:
            formula = template.filled([2] * len(template.expressions))
        except Refused:
            return False
        return formula.only_adds and not formula.sum.constant

    @property
    def total_subtracts_dice(self) -> bool:
        """True for a total such as `bonus - dice`, which rises as the dice fall."""
        return self.total is not None and _signs_of_dice(self.total.expression.tree) == {-1}


def names_read(lines: Iterable[Line | None]) -> set[str]:
    return {name for line in lines if line for name in line.reads}


def _dice(fields: GameFields, names: Sequence[str]) -> Iterator[DiceLine]:
    if fields.dice is None:
        raise Malformed("missing-key", where=words("a-game"), field="dice")
    for place, one in enumerate(fields.dice, 1):
        key = f"dice.{place}"
        with at_path(key):
            _check_when(one.when, is_last=place == len(fields.dice), last_may=True)
        when = None if one.when is None else Line.read(f"{key}.when", one.when, names, ROLLED)
        yield DiceLine.read(
            f"{key}.roll" if when or fields.dice[1:] else "dice", one.roll, when, names, ROLLED
        )


def _check_when(when: str | None, *, is_last: bool, last_may: bool = False) -> None:
    if when is None and not is_last:
        raise Malformed(words("when-needed-here"))
    if when is not None and is_last and not last_may:
        raise Malformed(words("last-has-when"))


def _in_order(lines: dict[str, Line | None]) -> tuple[tuple[str, Line | None], ...]:
    needs = {name: [one for one in lines if line and one in line.reads] for name, line in lines.items()}
    try:
        return tuple((name, lines[name]) for name in TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle: list[str] = error.args[1][::-1]
    line = lines[circle[0]]
    assert line is not None
    with at_path(line.key):
        raise Cursor(line.written).unreadable(
            line.reads[circle[1]], "expression.circle", circle=" → ".join(circle)
        )


def _signs_of_dice(node: Node) -> set[int]:
    """The signs with which `dice` enters an expression. A condition decides nothing about that."""
    if node.sign == "dice":
        return {1}
    operands = node.operands[1:] if node.sign == "if" else node.operands
    if node.sign == "-":
        return _signs_of_dice(operands[0]) | {-sign for sign in _signs_of_dice(operands[1])}
    return {sign for one in operands for sign in _signs_of_dice(one)}
