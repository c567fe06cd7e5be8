"""Sorting the throws of a pool of dice into classes that a game's hooks cannot tell apart.

The hooks are opaque, so they are run on *traced* faces, which note each *statistic* of the throw that is
read: a sum, the highest face, or what one die shows. The throws are counted by the values of those
statistics, and the hooks are run on one throw of each class. If they read nothing new, they must take the
same path for every throw of that class. If they do, the classes are split and tried again.
"""

import builtins
import operator
from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache, partial, partialmethod
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from ..rules.engine.rule_set import RuleSet
from .budget import Budget
from .throws import Faces

_Values = tuple[int, ...]
_Operation = Callable[[Any, Any], Any]


class _Statistic(NamedTuple):
    summary: Callable[[_Values], Any]
    """The built-in `sum`, `max`, `min` or `sorted`, which ignore order."""
    dice: tuple[tuple[int, _Values], ...]
    """The place of each die that counts, with what each of its faces counts as."""


class _Traced:
    """A number that is a sum over some dice. Any use but arithmetic on one die, or addition, reads it."""

    __class__: Any = int  # For a hook that asks `isinstance`.
    __hash__: Any = None  # A hook's cache must not keep one, and hand it back in real play.

    def __init__(self, value: int, dice: tuple[tuple[int, _Values], ...], seen: set[_Statistic]) -> None:
        self.value, self.dice, self.seen = value, dice, seen

    def __index__(self) -> int:
        self.seen.add(_Statistic(sum, self.dice))
        return self.value

    def __bool__(self) -> bool:
        return bool(_read(self.combine(operator.ne, 0)))

    def __repr__(self) -> str:
        return repr(_read(self))

    def combine(self, operation: _Operation, other: Any) -> Any:
        if type(other) in (int, bool) and len(self.dice) == 1:
            [(place, values)] = self.dice
            dice = ((place, _mapped(operation, values, other)),)
            return _Traced(operation(self.value, other), dice, self.seen)
        if isinstance(other, _Traced) and operation is operator.add:
            return _Traced(self.value + other.value, self.dice + other.dice, self.seen)
        return operation(_read(self), _read(other))


def _add_operator(name: str) -> None:
    def reflected(right: int, left: int) -> int:
        return operation(left, right)

    operation = getattr(operator, f"__{name}__")
    setattr(_Traced, f"__{name}__", partialmethod(_Traced.combine, operation))
    setattr(_Traced, f"__r{name}__", partialmethod(_Traced.combine, reflected))


for _name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "eq", "ne", "lt", "le", "gt", "ge"):
    _add_operator(_name)


@lru_cache(maxsize=1024, typed=True)
def _mapped(operation: _Operation, values: _Values, other: int) -> _Values:
    return tuple(operation(value, other) for value in values)


def _read(number: Any) -> Any:
    return number.__index__() if isinstance(number, _Traced) else number


class _TracedFaces(tuple[Any, ...]):
    """Traced faces that can be searched without reading each die."""

    def __getitem__(self, at: Any) -> Any:
        found: Any = tuple(self)[at]
        return _TracedFaces(found) if isinstance(at, slice) else _read(found)

    def __contains__(self, face: object) -> bool:
        return bool(self.count(face))

    def count(self, value: object) -> int:
        return sum(face == value for face in self)


def _summarise(summary: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Stand in for `max`, `min` or `sorted`, whose comparisons would read every die."""
    if len(args) > 1 or "key" in options:
        return summary(*args, **options)
    items: list[Any] = list(*args)
    if not items or not all(isinstance(item, _Traced) and len(item.dice) == 1 for item in items):
        return summary(items, **options)
    items[0].seen.add(_Statistic(summary, tuple(item.dice[0] for item in items)))
    return summary([item.value for item in items], **options)


_STAND_INS = {name: partial(_summarise, getattr(builtins, name)) for name in ("max", "min", "sorted")}


def _for_tracing(hook: Any) -> Callable[..., Any]:
    """A copy of a hook that calls the stand-ins, and returns a plain value."""
    function = getattr(hook, "__func__", hook)
    if isinstance(function, FunctionType):
        names = _STAND_INS | function.__globals__
        twin = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
        hook = twin if function is hook else MethodType(twin, hook.__self__)
    elif hook in (max, min):
        hook = _STAND_INS[hook.__name__]
    return lambda *args: _read(hook(*args))


def throw_classes(
    rules: RuleSet, dice: Sequence[int], evaluate: Callable[[RuleSet, Faces], object]
) -> list[tuple[int, Faces]] | None:
    """The size and one throw of each class that `evaluate` treats alike, or None if that cannot be told."""
    tracing, budget = copy(rules), Budget(1_000_000)
    for name in ("worth", "critical", "outcome"):
        setattr(tracing, name, _for_tracing(getattr(tracing, name)))
    try:
        budget.spend(10 * sum(dice))
        whole_dice = [((place, tuple(range(1, sides + 1))),) for place, sides in enumerate(dice)]
        seen = set[_Statistic]()
        while True:
            counted, classes = len(seen), _counted(dice, list(seen), budget)
            for _, faces in classes:
                budget.spend(5 * len(dice))
                traced = _TracedFaces(map(partial(_Traced, seen=seen), faces, whole_dice))
                if evaluate(tracing, traced) != evaluate(rules, faces):
                    return None
            if len(seen) == counted:
                return classes
    except Exception:  # Too many classes, or a hook that needs real integers. A true fault will show again.
        return None


def _counted(dice: Sequence[int], statistics: list[_Statistic], budget: Budget) -> list[tuple[int, Faces]]:
    """Add one die at a time, keeping one throw for each set of values that the statistics have so far."""
    classes: dict[tuple[_Values, ...], tuple[int, Faces]] = {((),) * len(statistics): (1, ())}
    for place, sides in enumerate(dice):
        uses = [
            (at, one.summary, values)
            for at, one in enumerate(statistics)
            for die, values in one.dice
            if die == place
        ]
        alike: dict[_Values, list[int]] = {}
        for face in range(1, sides + 1):
            alike.setdefault(tuple(values[face - 1] for _, _, values in uses), []).append(face)
        budget.spend(len(classes) * len(alike) * (2 + len(uses)))
        before, classes = classes, {}
        for so_far, (ways, faces) in before.items():
            for added, same in alike.items():
                after = list(so_far)
                for (at, summary, _), value in zip(uses, added, strict=True):
                    result = summary((*after[at], value))
                    after[at] = tuple(result) if summary is sorted else (result,)
                count, example = classes.get(key := tuple(after)) or (0, (*faces, same[0]))
                classes[key] = count + ways * len(same), example
    return list(classes.values())
