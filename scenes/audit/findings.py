"""What an audit reports. Its sentences are in the language of whoever asked for it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ...text.messages import Catalogue
from ..corrections.event_changes import EventChange

Check = Literal["bytes", "dice", "rules"]
Leaning = Literal["for", "against", "neither"]

words = Catalogue("audit")

_RECENT = 12
"""More than the kinds of thing that one step can leave unchecked."""


class Problem(Struct, frozen=True):
    """A check that failed."""

    scene: str
    step: int
    check: Check
    code: str
    message: str
    recorded: str | None = None
    """Where the rules first disagree: the event that is in the log, as JSON."""
    now: str | None = None
    """The event that the rules give in place of the recorded one, as JSON."""
    differences: tuple[EventChange, ...] = ()
    """Each event of the step that changed, appeared or vanished."""
    cut_short: str | None = None
    """Why the rules could not finish the step once it had gone another way, such as a die never rolled."""


class Unchecked(Struct, frozen=True):
    """Something that this log cannot prove."""

    scene: str
    step: int
    code: str
    what: str


class Intervention(Struct, frozen=True):
    """A second try, a ruling or a change by hand, and whether it went for or against `who`."""

    scene: str
    step: int
    kind: str
    who: tuple[str, ...]
    leaning: Leaning
    reason: str | None


class Audit(Struct):
    """The result of checking one scene."""

    scene: str
    steps: int = 0
    """The last step that could be read."""
    receipt: str | None = None
    dice: int = 0
    """How many faces were shown to follow from their keys."""
    problems: list[Problem] = []
    unchecked: list[Unchecked] = []
    interventions: list[Intervention] = []

    @property
    def ok(self) -> bool:
        """Every step was read, and no check failed. See `unchecked` for what was not checked at all."""
        return not self.problems and all(entry.code != "newer" for entry in self.unchecked)

    def passed(self, check: Check) -> bool:
        return all(problem.check != check for problem in self.problems)


class Findings:
    """Writes into an audit, at the step being checked."""

    def __init__(self, audit: Audit) -> None:
        self.audit, self.step = audit, 0

    def problem(
        self,
        check: Check,
        code: str,
        *,
        events: tuple[str | None, str | None] = (None, None),
        differences: Sequence[EventChange] = (),
        cut_short: str | None = None,
        **params: object,
    ) -> None:
        message = str(words(f"problem.{code}", **params))
        problem = Problem(
            self.audit.scene, self.step, check, code, message, *events, tuple(differences), cut_short
        )
        self.audit.problems.append(problem)

    def unchecked(self, code: str, **params: object) -> None:
        entry = Unchecked(self.audit.scene, self.step, code, str(words(f"unchecked.{code}", **params)))
        if entry not in self.audit.unchecked[-_RECENT:]:
            self.audit.unchecked.append(entry)
