"""The contract for rule sets. The names exported here are public: see docs/tutorials/rule-set.md."""

from ...text.messages import Catalogue, Message
from ..dice.algorithm import card_mark
from ..dice.formula import die_and_value
from ..fields.specs import Spec
from ..fields.types import (
    ByCharacter,
    Count,
    Flag,
    Many,
    Name,
    Named,
    Number,
    Positive,
    Text,
    Who,
    Written,
    one_of,
)
from ..refusals import Refused, misspelt
from .common.bonuses import attribute_of
from .common.helping import helped_challenge, plan_help
from .common.rolling import attribute_named_by_helpers, judged, made, plan, thrown, totalled
from .engine.kind import Contribution, Kind, NoFields, Progress, kinds_in, stop_waiting_for, tallied
from .engine.method import Binding, Fixed, Method, method_of, terms_of
from .engine.rule_set import RuleSet, Table
from .engine.shapes import Balance, Clock, Figures, Shape, Track
from .engine.stage import Events, Stage, Withheld, distinct, known, sheet_of
from .installed import installed_rules
from .kinds.contests import HighestWins, Methods, Opposing
from .kinds.initiative import Initiative
from .kinds.one_round import Single

COMMON_KINDS = (Single(), Initiative())
"""What most games begin their `kinds` with."""

__all__ = [
    "COMMON_KINDS", "Balance", "Binding", "ByCharacter", "Catalogue", "Clock", "Contribution", "Count",
    "Events", "Figures", "Fixed", "Flag", "HighestWins", "Kind", "Many", "Message", "Method", "Methods",
    "Name", "Named", "NoFields", "Number", "Opposing", "Positive", "Progress", "Refused", "RuleSet", "Shape",
    "Spec", "Stage", "Table", "Text", "Track", "Who", "Withheld", "Written", "attribute_named_by_helpers",
    "attribute_of", "card_mark", "die_and_value", "distinct", "stop_waiting_for", "helped_challenge",
    "installed_rules", "judged", "kinds_in", "known", "made", "method_of", "misspelt", "one_of", "plan",
    "plan_help", "sheet_of", "tallied", "terms_of", "thrown", "totalled",
]  # fmt: skip
