"""What a viewer may do now."""

from .forms import Blank, Move
from .offers import CorrectionForm, correction_form, moves
from .permissions import Forbidden, Role
from .trials import dead_end

__all__ = ["Blank", "CorrectionForm", "Forbidden", "Move", "Role", "correction_form", "dead_end", "moves"]
