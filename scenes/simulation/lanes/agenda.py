"""The tasks that a `LaneWorld` has yet to do, each with the lanes in which it is due."""

from typing import Generic, TypeVar

from ....events.agenda import Aim, Answer, CloseHit, Fall, Job, JobTask, Rejudge
from .aftermath import Blow
from .columns import EVERYWHERE, NOWHERE, Bools, Ints, Where
from .selection import Selection

S = TypeVar("S", bound=Selection)

_ORDER = {Aim: 0, Answer: 1, Rejudge: 2, Fall: 3, CloseHit: 4}


class Aiming(Generic[S]):
    """One part of a job at one target, while its tasks are being done in some `lanes`."""

    def __init__(self, lanes: S, job: Job) -> None:
        self.lanes, self.job = lanes, job
        self.tasks: dict[JobTask, list[tuple[S, Where]]] = {}
        self.blows: list[Blow] = []
        self.rolls: Ints | None = None
        """The roll of the part's test in each lane, as it was last judged (E9)."""
        self.cancelled: Where = NOWHERE
        self._latest: tuple[Where, S] = EVERYWHERE, lanes

    def next_task(self) -> tuple[JobTask, S]:
        """Every lane has its tasks in the same order, so lanes that came to one by any way do it together."""
        task = min(self.tasks, key=_place_of) if len(self.tasks) > 1 else next(iter(self.tasks))
        (lanes, where), *others = self.tasks.pop(task)
        if others:
            where = lanes.mask_in(self.lanes, where)
            for other, own in others:
                where = where | other.mask_in(self.lanes, own)
            lanes = self.lanes
        if self._latest[0] is not where:  # One result often leads to several tasks.
            self._latest = where, lanes.part(where)
        return task, self._latest[1] if where.ndim else lanes


def _place_of(task: JobTask) -> tuple[int, ...]:
    return (_ORDER[Fall], *task.path) if type(task) is Fall else (_ORDER[type(task)],)


class LaneAgenda(Generic[S]):
    """What a world and its parts share."""

    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.aims: list[Aiming[S]] = []
        """The aim in hand comes last. One before it is waiting for a reaction."""
        self.totals: dict[str, tuple[Ints, Bools]] = {}
        """Each total that serves every target, and the lanes that have rolled it (E5)."""

    @property
    def answered(self) -> Aiming[S]:
        """The aim whose hit is being answered."""
        return next(one for one in reversed(self.aims) if one.job.kind != "reaction")
