"""What a viewer may do now."""

from .abilities import ability_in
from .drafts import AbilityDraft, Checked, ConditionDraft, Draft, PriceDraft, check_draft
from .forms import Blank, Move, read_nested
from .offers import CorrectionForm, correction_form, moves
from .outlines import Outline, outline_of
from .outlooks import at_stake, hit_outlook, repeats_method
from .permissions import Forbidden, Role
from .trials import dead_attack, dead_end, dice_for, trial_table

__all__ = [
    "AbilityDraft", "Blank", "Checked", "ConditionDraft", "CorrectionForm", "Draft", "Forbidden", "Move",
    "Outline", "PriceDraft", "Role", "ability_in", "at_stake", "check_draft", "correction_form",
    "dead_attack", "dead_end", "dice_for", "hit_outlook", "moves", "outline_of", "read_nested",
    "repeats_method", "trial_table",
]  # fmt: skip
