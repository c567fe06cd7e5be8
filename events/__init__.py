"""Every type of event, and the errors of reading them. `store/` keeps them in a campaign file."""

from .abilities import (
    ALWAYS,
    CONSEQUENCE_KINDS,
    Ability,
    Check,
    ConditionTerms,
    Consequence,
    every_consequence,
)
from .base import Event, Seal
from .cards import CardsMoved, Discarded, Drew, Shuffled
from .challenges import Abstained, Ended, HelpLapsed, Opened, Progressed, Raised, Ruled, Standing, Ticked
from .characters import (
    LUCK,
    Attack,
    Attribute,
    Carried,
    Changed,
    Cleared,
    ConditionsAged,
    ConditionStarted,
    Edited,
    GotUp,
    Harmed,
    Joined,
    Left,
    LuckSpent,
    Resource,
    Rested,
    Skill,
    Unaffected,
    WentDown,
)
from .consequences import (
    AbilitiesDefined,
    AutoSet,
    Begun,
    Buffered,
    Cancelled,
    ConditionDefined,
    HitSpent,
    Resumed,
    Retained,
    Said,
    Spent,
    Staked,
    Stipulated,
    Used,
    Waiting,
)
from .corrections import Appealed, Corrected, DiceAdded, Dismissed, Patch, Patched, Postponed, Restated, Slot
from .disk import private_opener, side_file, sync
from .errors import Broken, LogError, Newer, SceneLogError
from .imports import Posted, RolledElsewhere, Uncounted
from .offstage import Entered, Offstage, OffstageFact, unwrapped
from .rolls import (
    FATE,
    Adjusted,
    Amendment,
    Call,
    Damaged,
    Fates,
    Gift,
    Helped,
    Origin,
    Played,
    Rejudged,
    Rerolled,
    Rolled,
    RollEvent,
    Settled,
    Term,
    Tested,
    causes_of_harm,
    die_name,
    faces_of,
    is_bonus,
    is_save,
    picks_target,
)
from .scene import (
    LAST_MOMENT,
    Closed,
    KeyUsed,
    Noted,
    Rekeyed,
    Reopened,
    Revealed,
    SceneStarted,
    StepTaken,
    Voided,
    sender_of,
)
from .store.codec import AnyEvent
from .turns import (
    ActionBroken,
    ActionSpent,
    ActionsRecounted,
    EffectsAged,
    EffectStarted,
    OrderReopened,
    Reacted,
    ReactionDeclared,
    Reordered,
    Reseated,
    RoundsEnded,
    RoundsStarted,
    Seated,
    Triggered,
    TurnPassed,
    TurnStarted,
    Won,
)

__all__ = [
    "ALWAYS", "CONSEQUENCE_KINDS", "FATE", "LAST_MOMENT", "LUCK", "AbilitiesDefined", "Ability", "Abstained",
    "ActionBroken", "ActionSpent", "ActionsRecounted", "Adjusted", "Amendment", "AnyEvent", "Appealed",
    "Attack", "Attribute", "AutoSet", "Begun", "Broken", "Buffered", "Call", "Cancelled", "CardsMoved",
    "Carried", "Changed", "Check", "Cleared", "Closed", "ConditionDefined", "ConditionStarted",
    "ConditionTerms", "ConditionsAged", "Consequence", "Corrected", "Damaged", "DiceAdded", "Discarded",
    "Dismissed", "Drew", "Edited", "EffectStarted", "EffectsAged", "Ended", "Entered", "Event", "Fates",
    "Gift", "GotUp", "Harmed", "HelpLapsed", "Helped", "HitSpent", "Joined", "KeyUsed", "Left", "LogError",
    "LuckSpent", "Newer", "Noted", "Offstage", "OffstageFact", "Opened", "OrderReopened", "Origin", "Patch",
    "Patched", "Played", "Posted", "Postponed", "Progressed", "Raised", "Reacted", "ReactionDeclared",
    "Rejudged", "Rekeyed", "Reopened", "Reordered", "Rerolled", "Reseated", "Resource", "Restated", "Rested",
    "Resumed", "Retained", "Revealed", "RollEvent", "Rolled", "RolledElsewhere", "RoundsEnded",
    "RoundsStarted", "Ruled", "Said", "SceneLogError", "SceneStarted", "Seal", "Seated", "Settled",
    "Shuffled", "Skill", "Slot", "Spent", "Staked", "Standing", "StepTaken", "Stipulated", "Term", "Tested",
    "Ticked", "Triggered", "TurnPassed", "TurnStarted", "Unaffected", "Uncounted", "Used", "Voided",
    "Waiting", "WentDown", "Won", "causes_of_harm", "die_name", "every_consequence", "faces_of", "is_bonus",
    "is_save", "picks_target", "private_opener", "sender_of", "side_file", "sync", "unwrapped",
]  # fmt: skip
