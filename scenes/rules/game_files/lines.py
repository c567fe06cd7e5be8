"""A line of a game file that is worked out in play. It knows its key, and how to quote itself."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....text.messages import Catalogue
from ...dice.arithmetic import Formula
from ...dice.expressions import Expression, Template, Values, number_of, parse_expression, parse_template
from ...dice.formula import BadFormula
from ...refusals import Refused
from ..common.writing import at_path

words = Catalogue("games")


def quoted(key: str, value: object) -> str:
    """A key with a number, a text or a flat table, as TOML writes that."""
    return f"{key} = {_inline(value)}"


def _inline(value: object) -> str:
    if isinstance(value, Mapping):
        return inline_table(value)  # pyright: ignore[reportUnknownArgumentType]
    return json.dumps(value, ensure_ascii=False)


def inline_table(table: Mapping[str, object]) -> str:
    return f"{{ {', '.join(quoted(key, value) for key, value in table.items())} }}"


def _failure(key: str, written: str, error: ZeroDivisionError | Refused) -> Refused:
    """The refusal of a step for which a line cannot be worked out."""
    cause = error.message if isinstance(error, Refused) else BadFormula.words("expression.by-zero")
    return Refused(words("line-failed", line=quoted(key, written), why=cause.params.get("why", cause)))


class Line(NamedTuple):
    """An expression at a dotted `key` of a game."""

    key: str
    written: str
    expression: Expression

    @classmethod
    def read(cls, key: str, written: str, names: Sequence[str], too_early: Sequence[str] = ()) -> "Line":
        with at_path(key):
            return cls(key, written, parse_expression(written, names, too_early))

    @property
    def reads(self) -> Mapping[str, int]:
        return self.expression.reads

    @property
    def quote(self) -> str:
        return quoted(self.key, self.written)

    def value(self, values: Values) -> int:
        """What the line comes to. If it cannot be worked out, the step is refused."""
        try:
            return number_of(self.expression, values)
        except (ZeroDivisionError, Refused) as error:
            raise _failure(self.key, self.written, error) from None

    def holds(self, values: Values) -> bool:
        """Whether the line holds as a condition. If it cannot be worked out, the step is refused."""
        try:
            return self.expression.evaluate(values) != 0
        except (ZeroDivisionError, Refused) as error:
            raise _failure(self.key, self.written, error) from None


class DiceLine(NamedTuple):
    """A formula at a dotted `key` of a game, which is rolled `when` that holds."""

    key: str
    written: str
    template: Template
    when: Line | None

    @classmethod
    def read(
        cls, key: str, written: str, when: Line | None, names: Sequence[str], too_early: Sequence[str]
    ) -> "DiceLine":
        with at_path(key):
            return cls(key, written, parse_template(written, names, too_early), when)

    @property
    def reads(self) -> set[str]:
        return self.template.reads.union(self.when.reads if self.when else ())

    @property
    def quote(self) -> str:
        if self.when is None:
            return quoted(self.key, self.written)
        return inline_table({"when": self.when.written, "roll": self.written})

    def formula(self, values: Values) -> Formula:
        try:
            return self.template.formula(values)
        except (ZeroDivisionError, Refused) as error:
            raise _failure(self.key, self.written, error) from None
