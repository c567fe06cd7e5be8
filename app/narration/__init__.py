"""Every word that describes play, as lines of toned spans that a terminal or a page can show."""

from ...text import speaking
from .audit.explain import explain
from .lines import Line, Span, plain
from .status import status
from .story import narrate

__all__ = ["Line", "Span", "explain", "narrate", "plain", "speaking", "status"]
