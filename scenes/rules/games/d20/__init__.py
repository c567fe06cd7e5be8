"""`d20` is `d20.toml`. This adds its first version, and the rule numbers that its explanations cite."""

from typing import Any

from .....events import RollEvent
from ... import Catalogue, ForgetfulSeries, built_in_game


class D20(built_in_game("d20")):
    versions = (1, 2)
    lends_skills_since = 2
    words = Catalogue.beside(__file__)
    reasons = dict.fromkeys(("critical.high", "critical.low", "natural"), "D1")

    def __init__(self, version: int | None = None) -> None:
        super().__init__(version)
        if self.version == 1:
            self.kind_named["series"] = ForgetfulSeries().in_game(self.is_success, self.common_version)

    def subject_of(self, roll: RollEvent, options: Any) -> str:
        return super().subject_of(roll, options) if roll.critical is None else "natural"
