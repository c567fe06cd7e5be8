"""The formula of a consequence, which may be a bare number or name attributes and skills (N5)."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from ...text.names import name_key
from .arithmetic import Formula
from .formula import parse_formula

_OPERATORS = "-+−–*×/÷("
_DIE = r"d\s?(?:[0-9%(]|f(?![^\W\d])|f(?=r[or]|[kd][hl]?(?![^\W\d])|m(?:in?|ax?)[-0-9]))|d\s*$"
_NAME = re.compile(
    rf"\{{([^{{}},]*+)\}}|(?:^|(?<=[{_OPERATORS}]))\s*+(?!{_DIE})([^\W\d][^{_OPERATORS}){{}}]*+)(?!\()",
    re.IGNORECASE,
)
"""A name in braces, or words that stand where a number could and are no die."""


def _name(found: re.Match[str]) -> str:
    return (found[1] or found[2] or "").strip()


@lru_cache(maxsize=1024)
def names_in(amount: int | str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_name, _NAME.finditer(str(amount)))))


def with_values(amount: int | str, values: Mapping[str, int]) -> str:
    """A formula with a number in place of each name."""
    return _NAME.sub(lambda found: str(values[_name(found)]), str(amount))


def with_names(amount: str, new_name: Callable[[str], str | None]) -> str:
    """A formula in which each name that has a new one is replaced by it."""
    return _NAME.sub(lambda found: f"{{{new}}}" if (new := new_name(_name(found))) else found[0], amount)


def with_value(amount: int | str, name: str, value: int) -> str:
    """A formula with a number in place of one name, which is given in lower case."""
    return _NAME.sub(lambda found: str(value) if name_key(_name(found)) == name else found[0], str(amount))


@lru_cache(maxsize=256)
def with_more_dice(amount: str, times: int) -> str:
    """A formula that names nothing, with each of its groups so many times as large."""
    return str(parse_amount(amount).sum.with_more_dice(times))


@lru_cache(maxsize=256)
def parse_amount(amount: int | str) -> Formula:
    """Parse a formula that names nothing, and need roll no die."""
    return parse_formula(str(amount), needs_dice=False)


def parse_for_anyone(amount: int | str) -> Formula:
    """Parse a formula whose owner is not known, with 1 in place of each name."""
    return parse_amount(with_values(amount, dict.fromkeys(names_in(amount), 1)))


def check_amount(amount: str) -> str:
    """Refuse a formula that could not be read, whatever its names stand for."""
    parse_for_anyone(amount)
    return amount
