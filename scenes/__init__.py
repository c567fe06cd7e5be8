"""Playing, replaying and auditing scenes. docs/reference/python.md says which names are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..events.errors import LogError, SceneLogError
from . import commands
from .campaign import Campaign
from .refusals import Malformed, Refused, misspelt
from .scene import Recording, Remembered, Scene
from .steps import Receipt, Step, check_step

if TYPE_CHECKING:
    from .audit import Audit
    from .corrections.whatif import WhatIf

__all__ = [
    "Audit", "Campaign", "LogError", "Malformed", "Receipt", "Recording", "Refused", "Remembered", "Scene",
    "SceneLogError", "Step", "WhatIf", "check_step", "commands", "misspelt",
]  # fmt: skip

_ON_DEMAND = {"Audit": ".audit", "WhatIf": ".corrections.whatif"}
"""Names that are loaded when first used, because taking a step needs neither."""

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_ON_DEMAND[name], __name__), name)
