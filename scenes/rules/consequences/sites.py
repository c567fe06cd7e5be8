"""The site of each die among a job's consequences.

A site is made of what the consequences are, and not of the order in which they fell. So a branch that is not
taken shifts no die, and a site says nothing of the consequences that did not fall.
"""

from collections.abc import Sequence

from ....events import Consequence
from ....events.agenda import Aim, Job


def site_of(job: Job, aim: Aim, path: Sequence[int] = (), *, afresh: bool = False) -> str | None:
    """The site of a part's own roll, or of the consequence at a path. One `afresh` names the target."""
    if job.site is None:
        return None
    part = job.parts[aim.part]
    steps = [aim.target if afresh and part.targets > 1 and not job.in_parts else None, job.site]
    steps.append(f"part {aim.part + 1}" if job.in_parts else None)
    level = part.then
    for at in path:
        label = _label(level[at])
        steps.append(label + "'" * [_label(one) for one in level[:at]].count(label))
        level = level[at].then
    return "/".join(filter(None, steps)) or "roll"


def _label(consequence: Consequence) -> str:
    """Neighbours with the same label always fall together, so counting them is safe."""
    marks = [consequence.kind, *(consequence.when or ()), *(["half"] * consequence.half)]
    return " ".join(marks)
