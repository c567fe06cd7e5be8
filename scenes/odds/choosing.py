"""Choosing the model for a question: the game's own, the fast one of its kind, or else the general walk."""

from collections.abc import Callable
from functools import lru_cache
from typing import cast

from ..commands import Finish, Roll, Test
from ..rules.engine.kind import AnyKind
from ..rules.kinds.clock import SegmentClock
from ..rules.kinds.contests import Competitive, Duel, HighestWins, SoleCriticalWins
from ..rules.kinds.extended import Extended
from ..rules.kinds.initiative import Initiative
from ..rules.kinds.one_round import Collective, Joint, Single
from ..rules.kinds.series import ForgetfulSeries, Series
from ..rules.kinds.timed import Timed
from .budget import Budget, NoOdds
from .distributions import own_model
from .finishing import Finishing
from .kinds import cards, clock, contest, opposed, series, successes
from .models.model import Model
from .models.rolls import FormulaRolls, one_roll
from .models.walk import Walk
from .question import OneRoll, Question

_WITH_DICE: dict[type, Callable[[Finishing], Model | None]] = {
    Single: successes.single,
    Extended: successes.extended,
    Timed: successes.timed,
    Collective: successes.collective,
    Initiative: contest.initiative,
    Duel: contest.duel,
    Competitive: contest.competitive,
    HighestWins: opposed.opposed,
    SoleCriticalWins: opposed.opposed,
    SegmentClock: clock.clock,
    Series: series.series,
    ForgetfulSeries: series.series,
}
"""The fast model of each built-in kind. A function returns None if the rolls are not as it assumes."""

_NO_BEARING = {
    *("name", "rule", "subject", "needs", "fewest", "most", "takes_help", "takes_ruling", "win_is_a_hit"),
    *("show", "describe", "has_moved", "compares_rolls", "given_up"),
}
"""What a subclass of a kind may change, and still have the odds of its base."""


def fast_model(question: Question, budget: Budget) -> Model | None:
    """The model of any question but a `finish` that has to be walked."""
    table, command, rules = question.table, question.command, question.table.rules
    if isinstance(command, Roll):
        return FormulaRolls.of(question, command)
    if not isinstance(command, Finish):
        return one_roll(question, cast("OneRoll", command), budget)
    if question.general:
        return None
    finishing = Finishing(table, command, budget)
    if finishing.rolls_change or (rules.attempt is not Test and finishing.terms_vary):
        return cards.Rehearsed(finishing, "rolls-change") if rules.cards else None
    if (model := own_model(table, finishing.kind.name)) is not None and not (
        finishing.terms_vary or finishing.has_passing_conditions
    ):
        return model(finishing)
    if (built_in := _built_in_class(finishing.kind)) is None:
        return None
    if rules.attempt is not Test:
        return cards.card_model(finishing)
    # The fast models plan a character's roll once, and `automatic` could make it vary.
    if Test in rules.commands or rules.overrides("automatic"):
        return None
    return _WITH_DICE[built_in](finishing)


def general_model(question: Question, budget: Budget) -> Model:
    """The walk of a `finish`."""
    table, command = question.table, question.command
    assert isinstance(command, Finish)
    finishing = Finishing(table, command, budget, general=question.general)
    if finishing.rolls_change:
        raise NoOdds("rolls-change")
    if table.rules.attempt is not Test or Test in table.rules.commands:
        raise NoOdds("no-model", kind=finishing.kind.name)
    return Walk(finishing).chain()


@lru_cache(maxsize=1024)
def _built_in_class(kind: AnyKind) -> type | None:
    """The built-in kind that a kind derives from, unless it changes how that one is decided."""
    changed = set(vars(kind))
    for base in type(kind).__mro__:
        if base in _WITH_DICE or base is Joint:
            bearing = (name for name in changed - _NO_BEARING if not name.startswith("__"))
            return None if any(hasattr(base, name) for name in bearing) else base
        changed |= vars(base).keys() - {"_abc_impl"}
    return None
