"""Putting the consequences of a challenge, or of a test with its own ND, on the agenda (E12)."""

from collections.abc import Sequence

from ....events import Ability, Consequence
from ....events.agenda import Aim, Fall, Job, Verdict
from ....projections import Challenge
from ..engine.stage import Stage, Withheld, in_clear
from .abilities import due_among


def queue_price(stage: Stage, challenge: Challenge, *, roller: str | None, ends: bool) -> None:
    """After a roll or an abstention: `each` for the `roller`, and `then` for all if that `ends` it."""
    if (terms := challenge.stipulated) is None:
        return
    if terms.seals:
        raise Withheld
    hidden = terms.hidden and not stage.state.reveals.opened(challenge.opened, None, challenge.opened)
    if ends and challenge.outcome is not None:  # The agenda is a stack, so these fall last.
        present = [who for who in challenge.terms.who if not stage.state.cast[who].left]
        queue_consequences(stage, challenge.id, terms.then, present, challenge.outcome, hidden=hidden)
    if roller is not None and terms.each:
        outcome = in_clear(challenge.latest[roller]).outcome
        queue_consequences(
            stage, challenge.id, terms.each, [roller], outcome, hidden=hidden, site=f"{roller}/each"
        )


def queue_consequences(
    stage: Stage,
    name: str | None,
    then: Sequence[Consequence],
    who: Sequence[str],
    outcome: str | None,
    *,
    hidden: bool,
    site: str = "then",
) -> None:
    """Have the consequences that an outcome calls for fall on each of some characters in turn."""
    verdict = Verdict(outcome, follows=False)
    if due := due_among(then, verdict):
        job = stage.agenda.add(
            Job(
                "challenge",
                name,
                None,
                (Ability("", then=tuple(then)),),
                site,
                is_shared=len(who) > 1,
                hidden=hidden,
            )
        )
        stage.agenda.tasks.extend(
            Fall(Aim(job, 0, one), (at,), verdict) for one in who[::-1] for at in due[::-1]
        )
