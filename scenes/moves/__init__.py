"""What a viewer may do now."""

from .abilities import ability_in
from .drafts import AbilityDraft, Checked, ConditionDraft, Draft, PriceDraft, check_draft
from .forms import Blank, Move, read_nested
from .offers import CorrectionForm, correction_form, moves
from .outlines import Outline, outline_of
from .permissions import Forbidden, Role
from .trials import dead_attack, dead_end, dice_for, trial_table

__all__ = [
    "AbilityDraft", "Blank", "Checked", "ConditionDraft", "CorrectionForm", "Draft", "Forbidden", "Move",
    "Outline", "PriceDraft", "Role", "ability_in", "check_draft", "correction_form", "dead_attack",
    "dead_end", "dice_for", "moves", "outline_of", "read_nested", "trial_table",
]  # fmt: skip
