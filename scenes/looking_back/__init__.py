"""Listing a campaign's nights, searching it (`finding`) and summing it up (`luck`, `highlights`).

Each takes recordings, and tells only what their viewers may know. Those three modules are not imported here,
so that a search does not wait for the odds to load.
"""

from ...text.messages import Catalogue
from ..importing.messages import NIGHT_GAP
from ..selection import UnreadableScene, distinct_scenes, played, skipping_damaged
from .blows import blows_in
from .indexing import query_tokens, text_tokens
from .nights import Night, Nights, NightScene, list_nights, nights_of
from .standing import StandingStep, standing_timeline

__all__ = [
    "NIGHT_GAP", "Night", "NightScene", "Nights", "StandingStep", "UnreadableScene", "blows_in",
    "distinct_scenes", "list_nights", "nights_of", "played", "query_tokens", "skipping_damaged",
    "standing_timeline", "text_tokens", "words",
]  # fmt: skip

words = Catalogue("looking_back")
