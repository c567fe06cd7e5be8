"""What a game is built from. The names that docs/tutorials/rule-set.md shows are public."""

from ...events.rolls import Critical
from ...text.messages import Catalogue
from ..dice.algorithm import card_mark
from ..dice.formula import die_and_value
from ..fields.specs import Spec
from ..fields.types import Count, Flag, Many, Name, Number, Positive, Text, Who, Written, one_of
from ..refusals import Refused, misspelt
from .common.abilities import abilities_on
from .common.appeals import affected_by
from .common.bonuses import EXPOSED, FAILS, attribute_of
from .common.helping import helped_challenge, plan_help
from .common.rolling import attribute_named_by_helpers, judged, made, plan, thrown, totalled, with_bonus_dice
from .common.turns import sustained_by
from .consequences.aiming import side_on
from .consequences.by_hand import harm, roll_damage
from .engine.kind import (
    AnyKind,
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
from .engine.method import Binding, Fixed, Method
from .engine.optional_rules import Boost
from .engine.reading import read_command
from .engine.rule_set import Reason, RuleSet, Table, modelled
from .engine.stage import Events, Stage, distinct, known, sheet_of
from .engine.supervising import supervised
from .engine.translating import lexicon_of
from .game_files.game import built_in_files, built_in_game
from .game_files.sources import game_table, game_text, house_rules, reads_of
from .guard import wrap_plugin_errors
from .installed import (
    Installed,
    installed_rules,
    narration_rules,
    rule_set_names,
    rules_named,
    rules_of,
)
from .kinds.clock import SegmentClock
from .kinds.contests import Competitive, Duel, HighestWins, SoleCriticalWins
from .kinds.extended import Extended
from .kinds.initiative import Initiative
from .kinds.one_round import Collective, Joint, Single
from .kinds.series import ForgetfulSeries, Series
from .kinds.timed import Timed
from .warnings import game_warnings, warnings_of

COMMON_KINDS = (Single(), Initiative())
"""The kinds that most games list first."""

__all__ = [
    "COMMON_KINDS", "EXPOSED", "FAILS", "AnyKind", "Balance", "Binding", "Boost", "Catalogue", "Clock",
    "Collective", "Competitive", "Contribution", "Count", "Critical", "Duel", "Events", "Extended", "Figures",
    "Fixed", "Flag", "ForgetfulSeries", "HighestWins", "Initiative", "Installed", "Joint", "Kind", "Many",
    "Method", "Name", "NoFields", "Number", "Positive", "Progress", "Reason", "Refused", "RuleSet",
    "SegmentClock", "Series", "Shape", "Single", "SoleCriticalWins", "Spec", "Stage", "Table", "Text",
    "Timed", "Track", "Who", "Written", "abilities_on", "affected_by", "attribute_named_by_helpers",
    "attribute_of", "built_in_files", "built_in_game", "card_mark", "die_and_value", "distinct", "game_table",
    "game_text", "game_warnings", "harm", "helped_challenge", "house_rules", "installed_rules", "judged",
    "kinds_in", "known", "lexicon_of", "made", "misspelt", "modelled", "narration_rules", "one_of", "plan",
    "plan_help", "read_command", "reads_of", "roll_damage", "rule_set_names", "rules_named", "rules_of",
    "sheet_of", "side_on", "supervised", "sustained_by", "thrown", "totalled", "warnings_of",
    "with_bonus_dice", "wrap_plugin_errors",
]  # fmt: skip
