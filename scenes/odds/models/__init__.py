"""A model for each question: its chances in a form that can be solved or sampled.

| model | serves |
|---|---|
| `Chain` | one roll; `single`, `extended`, `timed` and `series` |
| `Sprint` | an `extended` test whose rolls are all alike |
| `Pool` | `collective` |
| `Contest` | `competitive`, `initiative` and the `opposed` of `attribute-dice` |
| `Showdown` | the `opposed` of `d20` |
| `BestCard`, `CardOrder` | `single` and `joint`, and `initiative`, played with cards |
"""

from collections.abc import Callable

from ...commands import Finish, Play
from ...rules.attribute_dice.collective import Collective
from ...rules.attribute_dice.contests import Competitive, Opposed
from ...rules.attribute_dice.extended import Extended
from ...rules.d20.opposed import Opposed as D20Opposed
from ...rules.d20.series import Series
from ...rules.d20.timed import Timed
from ...rules.initiative import Initiative
from ...rules.kind import Kind
from ...rules.single import Single
from ..budget import Budget
from ..question import Question
from ..refusals import NoOdds
from ..roller import Roller
from .cards import card_model
from .contest import contest, initiative
from .model import Model
from .one_roll import one_roll
from .pool import pool
from .race import race, timed
from .series import series
from .showdown import showdown
from .sprint import extended

_WITH_DICE: dict[type[Kind], Callable[[Roller], Model]] = {
    Single: race,
    Extended: extended,
    Timed: timed,
    Series: series,
    Collective: pool,
    Opposed: contest,
    Competitive: contest,
    Initiative: initiative,
    D20Opposed: showdown,
}


def model_of(question: Question, budget: Budget) -> Model:
    table, command, _ = question
    if not isinstance(command, Finish):
        return one_roll(question, command)
    if Play in table.rules.commands:
        return card_model(table, command, budget)
    roller = Roller(table, command, budget)
    if (model := _WITH_DICE.get(type(roller.kind))) is None:
        raise NoOdds("no-model", kind=roller.kind.name)
    return model(roller)
