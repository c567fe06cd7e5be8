"""One campaign with many viewers: acting as a player, and following a scene as they may see it.

`Scene.do_as`, `follow` and the web all stand on this. What threads share is guarded by the lock of the
campaign's connection. With no second lock, a step inside a batch cannot deadlock with a reader.
"""

from .history import History, ViewerHistory
from .viewers import Access, Viewer

__all__ = ["Access", "History", "Viewer", "ViewerHistory"]
