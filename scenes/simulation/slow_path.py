"""Why some runs are played one at a time by the rules, and not together in NumPy."""

from typing import NamedTuple

from ...text.keywords import Keyword
from ...text.messages import Catalogue, Message

words = Catalogue("simulation")


class SlowPath(NamedTuple):
    """One reason. It is plain data, so that a worker process can send it back."""

    code: str
    place: int = 0
    """The place of the step that it is about, from 1, or 0."""
    do: str = ""
    """The command of that step."""

    @property
    def message(self) -> Message:
        step = words(
            "slow.numbered" if self.place else "slow.added", place=self.place, do=Keyword(self.do, "do")
        )
        return words(f"slow.{self.code}", step=step)

    def data(self, runs: int) -> dict[str, object]:
        return {"code": self.code, "step": self.place or None, "runs": runs, "why": str(self.message)}


class NotCovered(Exception):
    """Lanes cannot give exactly what the rules would, or not at a price worth paying."""

    def __init__(self, code: str, place: int = 0, do: str = "") -> None:
        super().__init__(code, place, do)
        self.why = SlowPath(code, place, do)
