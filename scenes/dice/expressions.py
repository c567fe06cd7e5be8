"""The expressions of a game file, such as `total >= 10`, alone or inside a formula's braces (G3, G6).

An expression is parsed into a tree, and the tree is made into nested functions. No text is ever run.
"""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from ..fields.types import MAX_NUMBER
from ..refusals import Refused, misspelt
from .arithmetic import Formula
from .formula import MAX_DEPTH, MAX_TOTAL, BadFormula, Cursor, parse_formula

MAX_TOKENS = 200
"""The most numbers, names and signs in one expression, or in all those of one formula."""

Values = Mapping[str, Any]
"""The value of each name. A name in `OF_A_THROW` has a number for each die, in the order rolled."""
Evaluate = Callable[[Values], int]

OF_A_THROW = ("count", "face", "sides")
"""The names that take a number in brackets, and read the dice one by one."""

BINARY: dict[str, Callable[[int, int], int]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "//": cast("Any", operator).floordiv},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge},
}
_ARGUMENTS = {"min": (2, MAX_TOKENS), "max": (2, MAX_TOKENS), "abs": (1, 1)}
"""The functions that every expression has, with the fewest and the most arguments of each."""
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_KEYWORDS = ("and", "or", "not", "if", "else")
RESERVED = (*_KEYWORDS, *_ARGUMENTS, *OF_A_THROW)
"""The words that cannot be the name of a value."""
_PRINTED = {"≤": "<=", "≥": ">=", "≠": "!="}
_SLIPS = {"=": "==", "/": "//", "&&": "and", "||": "or", "!": "not", "=>": ">=", "=<": "<=", "<>": "!="}
_TOKEN = re.compile(r"\s*([0-9]+|[^\W\d]\w*|//|&&|\|\||[=!<>]=|=[<>]|<>|\S|$)")
_LITERAL = re.compile(r"[^{]*")
_WORD_OUTSIDE_BRACES = re.compile(r"\{[^}]*|(\w+)")
_COUNTS_DICE = re.compile(r"\s?d")

words = BadFormula.words


class Node(NamedTuple):
    """A part of an expression. `sign` is an operator, a keyword, a name, or the digits of a number."""

    sign: str
    operands: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


class Expression(NamedTuple):
    tree: Node
    reads: Mapping[str, int]
    """The names that it reads, each with the place where it first stands."""
    evaluate: Evaluate
    """Raises `ZeroDivisionError`, or `Refused` for a die that was not rolled."""


class _Parser:
    """Reads by descent, with one method for each level of precedence, loosest first."""

    def __init__(self, written: str, names: Sequence[str], too_early: Sequence[str]) -> None:
        self.cursor, self.names, self.too_early = Cursor(written), names, too_early
        self.reads: dict[str, int] = {}
        self.tokens = self.depth = 0

    def expression(self, end: str) -> Expression:
        """Read up to `end`, which is a brace, or empty for the end of the text."""
        self.reads = {}
        tree = self.choice()
        if not self.take(end):
            raise self.unexpected("needs-brace" if end else "needs-sign")
        return Expression(tree, self.reads, _compiled(tree))

    def peek(self) -> str:
        found = _TOKEN.match(self.cursor.text, self.cursor.at)
        return _PRINTED.get(found[1], found[1]) if found else ""

    def take(self, *signs: str) -> Node | None:
        if (sign := self.peek()) not in signs:
            return None
        self.tokens += bool(sign)
        if self.tokens > MAX_TOKENS:
            raise self.refusal(self.cursor.at, "long", limit=MAX_TOKENS)
        self.cursor.take(_TOKEN)
        return Node(sign)

    def refusal(self, at: int, cause: str, **params: object) -> BadFormula:
        return self.cursor.unreadable(at, f"expression.{cause}", **params)

    def unexpected(self, cause: str) -> BadFormula:
        if (sign := self.peek()) in _SLIPS:
            return self.refusal(self.cursor.at, "slip", sign=sign, instead=_SLIPS[sign])
        return self.refusal(self.cursor.at, cause)

    def nested(self, read: Callable[[], Node]) -> Node:
        if self.depth == MAX_DEPTH:
            raise self.refusal(self.cursor.at, "deep", limit=MAX_DEPTH)
        self.depth += 1
        node = read()
        self.depth -= 1
        return node

    def chain(self, read: Callable[[], Node], *signs: str) -> Node:
        node = read()
        while found := self.take(*signs):
            node = Node(found.sign, (node, read()))
        return node

    def choice(self) -> Node:
        then = self.chain(self.conjunction, "or")
        if not self.take("if"):
            return then
        condition = self.chain(self.conjunction, "or")
        if not self.take("else"):
            raise self.unexpected("needs-else")
        return Node("if", (condition, then, self.nested(self.choice)))

    def conjunction(self) -> Node:
        return self.chain(self.negation, "and")

    def negation(self) -> Node:
        return Node("not", (self.nested(self.negation),)) if self.take("not") else self.comparison()

    def comparison(self) -> Node:
        """Comparisons may be chained, as in `7 <= total <= 9`."""
        operands = [self.sum()]
        while found := self.take(*COMPARISONS):
            operands += (found, self.sum())
        if len(operands) == 3:
            return Node(operands[1].sign, (operands[0], operands[2]))
        return Node("chain", tuple(operands)) if operands[1:] else operands[0]

    def sum(self) -> Node:
        return self.chain(lambda: self.chain(self.signed, "*", "//"), "+", "-")

    def signed(self) -> Node:
        if found := self.take("+", "-"):
            return Node(found.sign, (Node("0"), self.nested(self.signed)))
        return self.atom()

    def atom(self) -> Node:
        at, word = self.cursor.at, self.peek()
        if word == "(":
            return self.arguments(at, word, 1, 1)[0]
        if word.isascii() and word.isdecimal():
            if len(word) > len(str(MAX_NUMBER)) or int(word) > MAX_NUMBER:
                raise self.cursor.past_limit(at, "large-number", limit=MAX_NUMBER)
        elif not word.isidentifier() or word in _KEYWORDS:
            raise self.unexpected("needs-value")
        elif word in self.names:
            self.reads.setdefault(word, at)
        elif word not in _ARGUMENTS:
            raise self.unknown(at, word)
        self.take(word)
        if word in _ARGUMENTS or word in OF_A_THROW:
            return Node(word, self.arguments(at, word, *_ARGUMENTS.get(word, (1, 1))))
        return Node(word)

    def unknown(self, at: int, word: str) -> BadFormula:
        if word in self.too_early:
            return self.refusal(at, "too-early", name=word)
        hints = misspelt(word, (*self.names, *_ARGUMENTS))
        if "nearest" in hints:
            return self.refusal(at, "misspelt", **hints)
        return self.refusal(at, "unknown", name=hints["name"], choices=tuple(self.names))

    def arguments(self, at: int, name: str, fewest: int, most: int) -> tuple[Node, ...]:
        if not self.take("("):
            raise self.refusal(at, "needs-argument", name=name)
        found = [self.nested(self.choice)]
        while name != "(" and self.take(","):
            found.append(self.nested(self.choice))
        if not self.take(")"):
            raise self.unexpected("needs-bracket")
        if not fewest <= len(found) <= most:
            raise self.refusal(at, "one-argument" if most == 1 else "two-arguments", name=name)
        return tuple(found)


def parse_expression(written: str, names: Sequence[str], too_early: Sequence[str] = ()) -> Expression:
    """Parse an expression over some names, or raise `BadFormula`, which marks the place of the fault.

    The names that are `too_early` exist elsewhere in a game, but have no value yet where this is read.
    """
    return _Parser(written, names, too_early).expression("")


def _compiled(node: Node) -> Evaluate:
    sign = node.sign
    if sign == "chain":
        return _chained(node.operands)
    if not node.operands:
        return _constant(int(sign)) if sign.isdecimal() else operator.itemgetter(sign)
    operands = tuple(map(_compiled, node.operands))
    first, middle, last = operands[0], operands[len(operands) // 2], operands[-1]
    if operation := BINARY.get(sign):
        left, right = (None if one.operands else one.sign for one in node.operands)
        if right and right.isdecimal():  # Forms such as `dice == 20` and `total >= nd` are the commonest.
            number = int(right)
            return lambda values: operation(first(values), number)
        if left and right and not left.isdecimal():
            return lambda values: operation(values[left], values[right])
        return lambda values: operation(first(values), last(values))
    if sign in ("face", "sides") and node.operands[0].sign == "1":  # Every throw has a first die.
        return lambda values: values[sign][0]
    forms: dict[str, Evaluate] = {
        "and": lambda values: first(values) and last(values),
        "or": lambda values: first(values) or last(values),
        "not": lambda values: not first(values),
        "if": lambda values: middle(values) if first(values) else last(values),
        "abs": lambda values: abs(first(values)),
        "min": lambda values: min([one(values) for one in operands]),
        "max": lambda values: max([one(values) for one in operands]),
        "count": lambda values: values["count"].count(first(values)),
    }
    return forms.get(sign) or (lambda values: _of_die(values[sign], first(values)))


def _constant(number: int) -> Evaluate:
    return lambda _: number


def _chained(parts: Sequence[Node]) -> Evaluate:
    operands, comparisons = tuple(map(_compiled, parts[::2])), [BINARY[one.sign] for one in parts[1::2]]

    def holds(values: Values) -> bool:
        left = operands[0](values)
        for compare, operand in zip(comparisons, operands[1:], strict=True):
            if not compare(left, left := operand(values)):
                return False
        return True

    return holds


def _of_die(numbers: Sequence[int], place: int) -> int:
    if not 1 <= place <= len(numbers):
        raise Refused(words("expression.no-such-die"))
    return numbers[place - 1]


def number_of(expression: Expression, values: Values) -> int:
    """What an expression comes to. A truth counts as 1 or 0."""
    if abs(number := int(expression.evaluate(values))) > MAX_TOTAL:
        raise Refused(words("large-total", limit=MAX_TOTAL))
    return number


class Template(NamedTuple):
    """A formula with expressions in braces, such as `{bonus}d6kh1`."""

    texts: tuple[str, ...]
    """What stands before each expression, and after the last."""
    expressions: tuple[Expression, ...]

    @property
    def reads(self) -> set[str]:
        return {name for one in self.expressions for name in one.reads}

    def formula(self, values: Values) -> Formula:
        return self.filled([number_of(one, values) for one in self.expressions])

    def filled(self, numbers: Sequence[int]) -> Formula:
        return _filled(self.texts, *numbers)


@lru_cache(maxsize=256)
def _filled(texts: tuple[str, ...], *numbers: int) -> Formula:
    text = texts[0]
    for number, after in zip(numbers, texts[1:], strict=True):
        if number < 0 and _COUNTS_DICE.match(after):  # It would be read as dice to subtract.
            raise Refused(words("expression.negative-dice", number=number))
        text += f"{number}{after}"
    return parse_formula(text)


def parse_template(written: str, names: Sequence[str], too_early: Sequence[str] = ()) -> Template:
    """Parse a formula with braces. It is refused unless some small numbers in them make it one to roll."""
    parser, texts, expressions = _Parser(written, names, too_early), list[str](), list[Expression]()
    while literal := parser.cursor.take(_LITERAL):
        texts.append(literal[0])
        if not parser.take("{"):
            break
        expressions.append(parser.expression("}"))
    template = Template(tuple(texts), tuple(expressions))
    refusals = [_refusal_with(template, number) for number in (2, 1, 3, 6, 10)]
    if refusals[0] is not None and all(refusals):
        for found in _WORD_OUTSIDE_BRACES.finditer(parser.cursor.text):
            if found[1] in names:
                raise parser.refusal(found.start(), "needs-braces", name=found[1])
        raise refusals[0]
    return template


def _refusal_with(template: Template, number: int) -> BadFormula | None:
    try:
        template.filled([number] * len(template.expressions))
    except BadFormula as refusal:
        return refusal
    return None
