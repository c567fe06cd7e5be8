"""Exact odds, at the ND as it stands and at those around it."""

from fractions import Fraction

from msgspec.structs import replace

from ..commands import Finish, Help, Play, Test
from ..dice.formula import parse_formula
from ..refusals import Refused
from ..rules.engine.stage import Withheld, known
from ..rules.kinds.clock import SegmentClock
from ..scene import Recording
from .answers import Odds, summed_up
from .budget import EXACT, OF_CONSEQUENCES, SAMPLED, Budget, NoOdds
from .choosing import fast_model, general_model
from .consequences.figures import has_consequences, solved_consequences
from .file_rolls import is_failed_line
from .formulas import totals_of
from .models.rolls import one_roll
from .question import Asked, Question, asking, with_challenge
from .throws import FacesNeeded

_AROUND = range(-6, 7, 2)


def odds_of(scene: Recording, *commands: Asked) -> Odds:
    """The chances of the last command: a roll, an ability or a `finish`. The scene is not changed.

    Any commands before it are supposed, and must draw nothing. A player's view of a scene gives the odds
    as they see them. Raises `Refused` where the rules would, and `NoOdds` where there is no answer.
    """
    with asking(scene, commands) as question:
        return odds_at(question)


def odds_at(question: Question) -> Odds:
    return _solved(question, Budget(OF_CONSEQUENCES if has_consequences(question) else EXACT))


def chart_of(scene: Recording, *commands: Asked) -> dict[int, Fraction]:
    """The chance of success at the question's ND and at some on each side.

    The chart is empty if no ND bears on the question, if the rules fix it, if it would take too long,
    or if the game cannot roll against one of the NDs.
    """
    with asking(scene, commands) as question:
        if (nd := _movable_nd(question)) is None:
            return {}
        budget = Budget(EXACT // 2)
        try:
            return {nd + by: _success(question, _solved(_at(question, nd + by), budget)) for by in _AROUND}
        except Refused as refusal:
            if not (is_failed_line(refusal) or (isinstance(refusal, NoOdds) and refusal.can_be_simulated)):
                raise
            return {}


def walked_odds(scene: Recording, *commands: Asked, units: int = SAMPLED) -> Odds:
    """The odds by the general walk over every face, which a fast model must agree with."""
    with asking(scene, commands) as question:
        return _solved(question._replace(general=True), Budget(units))


def odds_of_formula(formula: str) -> Odds:
    """The chance of each total of a dice formula, as `odds_of` gives it for a `roll`. It needs no scene."""
    budget = Budget(EXACT, "formula-too-large")
    ways, cut_off = totals_of(parse_formula(formula), budget)
    all_ways = sum(ways.values())
    budget.spend_on(Fraction(1, all_ways), times=len(ways))
    totals = {total: Fraction(ways[total], all_ways) for total in sorted(ways)}
    return Odds(
        {str(total): chance for total, chance in totals.items()}, {}, 1, totals=totals, cut_off=cut_off
    )


def _solved(question: Question, budget: Budget) -> Odds:
    try:
        if has_consequences(question):
            return _with_consequences(question, budget)
        model = fast_model(question, budget) or general_model(question, budget)
        chances, rolls, cut_off, within = model.solve(budget)
    except FacesNeeded:
        return _solved(question._replace(general=True), budget)
    for chance in chances.values():
        budget.spend_on(chance)
    fields = summed_up(chances, question.outcomes, question.participants)
    return Odds(rolls=float(rolls), cut_off=cut_off or budget.cut_off(rolls), within=within or {}, **fields)


def _with_consequences(question: Question, budget: Budget) -> Odds:
    """The odds of all that a step sets off or, if only what follows is a secret, those of an awaited save."""
    try:
        return solved_consequences(question, budget)
    except Withheld:
        waiting = question.table.state.waiting
        if not isinstance(question.command, Test | Play) or waiting is None or waiting.awaits != "save":
            raise
        chances = one_roll(question, question.command, budget).solve(budget).chances
    fields = summed_up(chances, question.outcomes, ())
    return Odds(rolls=1, saver=waiting.who, assumed=(str(NoOdds.words("only-the-roll")),), **fields)


def _success(question: Question, odds: Odds) -> Fraction:
    return sum(
        (chance for word, chance in odds.outcomes.items() if question.outcomes.get(word, 0) > 0), Fraction()
    )


def _movable_nd(question: Question) -> int | None:
    if isinstance(question.command, Help) or has_consequences(question):
        return None
    if (challenge := question.challenge) is None:
        return getattr(question.command, "nd", None)
    kind = question.table.kind(challenge)
    if isinstance(kind, SegmentClock) and isinstance(question.command, Finish):
        return None  # It fills at any ND.
    movable = (
        question.table.rules.has_nd(kind) and not kind.nd_is_fixed(challenge) and not challenge.terms.ranked
    )
    return known(challenge.nd) if movable else None


def _at(question: Question, nd: int) -> Question:
    if (challenge := question.challenge) is None:
        return question._replace(command=question.command.model_copy(update={"nd": nd}))
    return question._replace(table=with_challenge(question.table, replace(challenge, nd=nd)))
