"""Choosing the model for a question: the one that its rule set offers, or else the general walk."""

from ..commands import Attack, Damage, Finish, Roll, Test
from .budget import Budget, NoOdds
from .faces import offered
from .finishing import Finishing
from .models.model import Model
from .models.rolls import formula_rolls, one_roll
from .models.walk import Walk
from .question import Question


def model_of(question: Question, budget: Budget) -> Model:
    table, command = question.table, question.command
    if not isinstance(command, Finish):
        if isinstance(command, Roll | Damage | Attack):
            return formula_rolls(question, command, budget)
        return one_roll(question, command, budget)
    finishing = Finishing(table, command, budget)
    if not question.general and (fast := offered(table, finishing.kind.name)) is not None:
        return fast(finishing)
    if table.rules.attempt is not Test or Test in table.rules.commands:
        raise NoOdds("no-model", kind=finishing.kind.name)
    return Walk(finishing).chain()


def is_offered(question: Question) -> bool:
    """Whether its model is a fast one, which is best sampled as it is."""
    if isinstance(question.command, Roll | Damage | Attack):
        return True
    challenge = question.challenge if isinstance(question.command, Finish) else None
    return question.table.rules.offers("test" if challenge is None else challenge.kind) is not None
