"""Searching a campaign (`finding`) and summing it up (`luck`, `highlights`).

Each takes recordings, and tells only what their viewers may know. They are not imported here, so that a
search does not wait for the odds to load.
"""

from ...text.messages import Catalogue

words = Catalogue("looking_back")
