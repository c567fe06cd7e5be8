"""What the author of a game needs. docs/tutorials/rule-set.md shows how to use it."""

from ...text.messages import Catalogue
from ..fields.specs import Spec
from ..fields.types import Count, Flag, Many, Name, Number, Positive, Text, Who, Written, one_of
from ..refusals import Refused
from .common.rolling import made, plan, thrown
from .engine.kind import (
    Balance,
    Clock,
    Contribution,
    Figures,
    Kind,
    NoFields,
    Progress,
    Shape,
    Track,
    kinds_in,
)
from .engine.rule_set import RuleSet, Table
from .engine.stage import Events, known, sheet_of
from .installed import installed_rules
from .kinds import Initiative, Single

COMMON_KINDS = (Single(), Initiative())
"""The kinds that most games list first."""

__all__ = [
    "COMMON_KINDS", "Balance", "Catalogue", "Clock", "Contribution", "Count", "Events", "Figures", "Flag",
    "Kind", "Many", "Name", "NoFields", "Number", "Positive", "Progress", "Refused", "RuleSet", "Shape",
    "Spec", "Table", "Text", "Track", "Who", "Written", "installed_rules", "kinds_in", "known", "made",
    "one_of", "plan", "sheet_of", "thrown",
]  # fmt: skip
