"""The setup that a scene starts with."""

from typing import Any

from ..fields.types import Name, Named, Written
from .characters import Sheet
from .turns import Reaction


class Setup(Written):
    """Start a scene."""

    title: Name
    rules: Name
    options: Named[Any] | None = None
    cast: Named[Sheet] | None = None
    reactions: Named[Reaction] | None = None
