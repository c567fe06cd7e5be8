"""A challenge as it stands."""

from functools import lru_cache

from msgspec import Struct

from ...events import Helped, Opened, Played, Standing, Stipulated, Tested
from ...text.names import name_key

Attempt = Tested | Played

UNSEEN = "unseen"
"""The key in `Challenge.tried` for a secret roll whose approach the reader may not see."""


class Challenge(Struct):
    terms: Opened
    opened: int
    standing: Standing
    nd: int | None
    hidden_at: int = 0
    """The latest step that hid the ND, or 0."""
    outcome: str | None = None
    winner: str | None = None
    held_by: str | None = None
    first: dict[str, Attempt] = {}
    latest: dict[str, Attempt] = {}
    """Each participant's latest counted roll."""
    tried: dict[str, tuple[str, ...]] = {}
    """The outcomes that each approach has had, by `approach_key`. The rules say what they are worth."""
    tries: dict[str, tuple[Helped, ...]] = {}
    """The tries at help that wait for each participant's next roll."""
    raised: dict[str, int] = {}
    """The reasons for raises, by `name_key`: 0 for a visible one, else the step that hid it."""
    stipulated: Stipulated | None = None

    @property
    def id(self) -> str:
        return self.terms.challenge

    @property
    def kind(self) -> str:
        return self.terms.kind

    @property
    def waiting(self) -> list[str]:
        return list(self.standing.waiting) if self.outcome is None else []

    @property
    def came_about(self) -> str | None:
        """The stakes of the outcome that the challenge had."""
        return dict(self.terms.stakes_by).get(self.outcome or "")

    @property
    def successes(self) -> int:
        return self.standing.successes

    @property
    def failures(self) -> int:
        return self.standing.failures

    @property
    def balance(self) -> int | None:
        return self.standing.balance

    @property
    def elapsed(self) -> int | None:
        return self.standing.elapsed

    @property
    def total(self) -> int | None:
        return self.standing.total


@lru_cache(maxsize=4096)
def approach_key(attribute: str | None, skill: str | None) -> str:
    """An approach is a skill, whatever its attribute, or an attribute used alone."""
    return f"attribute:{name_key(attribute or '')}" if skill is None else f"skill:{name_key(skill)}"


def with_outcome(outcomes: tuple[str, ...], outcome: str | None) -> tuple[str, ...]:
    """An approach's outcomes after one more roll, sorted and without repeats."""
    return outcomes if outcome is None or outcome in outcomes else tuple(sorted((*outcomes, outcome)))
