"""Every type of event, and the errors of reading them. `store/` keeps them in a campaign file."""

from .base import Event, Seal
from .cards import CardsMoved, Discarded, Drew, Shuffled
from .challenges import Abstained, Ended, HelpLapsed, Opened, Progressed, Raised, Ruled, Standing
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
    WentDown,
)
from .corrections import Appealed, Corrected, Dismissed, Patch, Patched, Restated
from .disk import private_opener, sync
from .errors import Broken, LogError, Newer, SceneLogError
from .imports import Posted, RolledElsewhere, Uncounted
from .rolls import (
    FATE,
    Adjusted,
    Amendment,
    Damaged,
    Fates,
    Gift,
    Helped,
    Origin,
    Played,
    Rerolled,
    Rolled,
    RollEvent,
    Settled,
    Term,
    Tested,
    causes_of_harm,
    die_name,
    faces_of,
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
)
from .store.codec import AnyEvent
from .turns import (
    ActionBroken,
    ActionSpent,
    EffectsAged,
    EffectStarted,
    Reacted,
    ReactionDeclared,
    Reordered,
    RoundsEnded,
    RoundsStarted,
    Seated,
    Triggered,
    TurnStarted,
    Won,
)

__all__ = [
    "FATE", "LAST_MOMENT", "LUCK", "Abstained", "ActionBroken", "ActionSpent", "Adjusted", "Amendment",
    "AnyEvent", "Appealed", "Attack", "Attribute", "Broken", "CardsMoved", "Carried", "Changed", "Cleared",
    "Closed", "ConditionStarted", "ConditionsAged", "Corrected", "Damaged", "Discarded", "Dismissed", "Drew",
    "Edited", "EffectStarted", "EffectsAged", "Ended", "Event", "Fates", "Gift", "GotUp", "Harmed",
    "HelpLapsed", "Helped", "Joined", "KeyUsed", "Left", "LogError", "LuckSpent", "Newer", "Noted", "Opened",
    "Origin", "Patch", "Patched", "Played", "Posted", "Progressed", "Raised", "Reacted", "ReactionDeclared",
    "Rekeyed", "Reopened", "Reordered", "Rerolled", "Resource", "Restated", "Rested", "Revealed", "RollEvent",
    "Rolled", "RolledElsewhere", "RoundsEnded", "RoundsStarted", "Ruled", "SceneLogError", "SceneStarted",
    "Seal", "Seated", "Settled", "Shuffled", "Skill", "Standing", "StepTaken", "Term", "Tested", "Triggered",
    "TurnStarted", "Uncounted", "Voided", "WentDown", "Won", "causes_of_harm", "die_name", "faces_of",
    "private_opener", "sync",
]  # fmt: skip
