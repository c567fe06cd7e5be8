"""What a viewer may do now."""

from .abilities import ability_in
from .forms import Blank, Move, read_nested
from .offers import CorrectionForm, correction_form, moves
from .permissions import Forbidden, Role
from .trials import dead_attack, dead_end, dice_for

__all__ = [
    "Blank", "CorrectionForm", "Forbidden", "Move", "Role", "ability_in", "correction_form", "dead_attack",
    "dead_end", "dice_for", "moves", "read_nested",
]  # fmt: skip
