"""Searching a campaign (`finding`) and summing it up (`luck`, `highlights`).

Each takes recordings, and tells only what their viewers may know. They are not imported here, so that a
search does not wait for the odds to load.
"""

from ...text.messages import Catalogue
from ..selection import UnreadableScene, distinct_scenes, played, skipping_damaged
from .blows import blows_in
from .indexing import query_tokens, text_tokens
from .standing import StandingStep, standing_timeline

__all__ = [
    "StandingStep", "UnreadableScene", "blows_in", "distinct_scenes", "played", "query_tokens",
    "skipping_damaged", "standing_timeline", "text_tokens", "words",
]  # fmt: skip

words = Catalogue("looking_back")
