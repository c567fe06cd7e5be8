"""The work that a step still has to do. A step that stops for an answer stores this, and the next goes on.

A *job* is one use of an ability, or one list of consequences. A *task* is one small piece of a job, or of
passing the turn. Tasks are a stack, so the last is done first.
"""

from typing import Any, Literal

from .abilities import Ability, AimRule
from .base import Value
from .rolls import Critical


class Job(Value, frozen=True):
    kind: Literal["use", "attack", "reaction", "condition", "challenge", "command", "rule"]
    name: str | None
    """The ability, condition or challenge that the consequences come from."""
    source: str | None
    """The character who causes them, and rolls their dice."""
    parts: tuple[Ability, ...]
    site: str | None = None
    """What the sites of the job's dice begin with. The dice of a plain attack or command have no site."""
    manner: dict[str, Any] | None = None
    """The fields of the command that bear on the job's rolls, such as `modifiers`."""
    is_shared: bool = False
    """True if the job has several targets, whom one roll of a formula may serve (E5)."""
    in_parts: bool = False
    sustained: bool = False
    secret: bool = False
    """True if the source's rolls are secret (K10)."""
    hidden: bool = False
    """True if players may not know the consequences before they fall."""

    @property
    def user(self) -> str | None:
        """The character who uses an ability, if the job is one."""
        return self.source if self.kind in ("use", "attack", "reaction") else None


class Verdict(Value, frozen=True):
    """What the roll above some consequences came to."""

    outcome: str | None = None
    follows: bool = True
    """True if a consequence with no `when` falls (E4)."""
    critical: Critical | None = None
    rolled: int | None = None
    """What the roll's dice came to, if one of the consequences names that."""


class _Task(Value, frozen=True, tag_field="task", tag=str.lower):
    pass


class Aim(_Task, frozen=True):
    """Make one part of a job at one target: its roll, and then its consequences."""

    job: int
    part: int
    target: str | None


class Retarget(_Task, frozen=True):
    """Choose the target of one part of a job by a rule, now that the parts before it are done (P13)."""

    job: int
    part: int
    rule: AimRule
    preferred: tuple[str, ...] = ()


class Answer(_Task, frozen=True):
    """Let the target of a hit react to it (E9)."""

    aim: Aim
    verdict: Verdict


class Rejudge(_Task, frozen=True):
    """Judge a hit again, after the reaction to it."""

    aim: Aim


class Fall(_Task, frozen=True):
    """Bring about the consequence at `path`, which has its place in each list from the part's `then` down."""

    aim: Aim
    path: tuple[int, ...]
    verdict: Verdict


class CloseHit(_Task, frozen=True):
    """End the conditions that last until a hit is settled."""

    aim: Aim


class Recount(_Task, frozen=True):
    """Count the current character's actions again, after the consequences that began their turn."""


class PassTurn(_Task, frozen=True):
    """End the turn, after the saves that its end called for."""

    chosen: str | None = None


class RollOrder(_Task, frozen=True):
    """Go on rolling the order of a new round, and then start its first turn (R1)."""

    chosen: str | None = None


class Aftermath(_Task, frozen=True):
    """Do what the game says follows from all the damage that one roll has led to for someone (G11, G12)."""

    who: str
    damage: int
    overflow: int
    """How much of the damage was beyond the health that they had."""
    was_down: bool
    critical: Critical | None = None


class DeathSave(_Task, frozen=True):
    """Have someone who is dying make their save (G12)."""

    who: str


JobTask = Aim | Answer | Rejudge | Fall | CloseHit
Task = JobTask | Retarget | Recount | PassTurn | RollOrder | Aftermath | DeathSave


class Agenda(Value, frozen=True):
    jobs: list[Job] = []
    tasks: list[Task] = []
    totals: dict[str, int] = {}
    """What each formula that serves every target came to (E5)."""

    def copy(self) -> "Agenda":
        return Agenda(list(self.jobs), list(self.tasks), dict(self.totals))

    def add(self, job: Job) -> int:
        """Add a job, and return the number by which its tasks name it."""
        self.jobs.append(job)
        return len(self.jobs) - 1
