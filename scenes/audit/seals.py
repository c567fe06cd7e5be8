"""A step seals what it should, and keeps from the reader nothing that they may see."""

from ...events.store.chain import Record
from ...events.store.codec import decode
from ...events.store.seals import outside
from ...events.store.view import Reveals, may_see
from ...projections import State
from ...projections.fold import FOLD_ERRORS
from ..secrecy import Secrets, secrets_of
from ..steps import Step
from .findings import Findings


def check_parts_present(found: Findings, step: Step, viewer: str | None, reveals: Reveals) -> None:
    shut = [seal for event in step.events for seal in event.seals]
    if any(viewer is None or may_see(viewer, reveals, step.number, seal) for seal in shut):
        found.problem("bytes", "secret-missing")


def check_sealing(found: Findings, step: Step, records: list[Record], after: State) -> None:
    """Check that a step is sealed as this or an older release would. The reader must see all of it."""
    if any(event.seals for event in step.events):
        return
    try:
        expected = (secrets_of(after, step.events, format_2=older) for older in (False, True))
        if not any(is_sealed_as(step, records, secrets) for secrets in expected):
            found.problem("rules", "wrong-sealing")
    except (*FOLD_ERRORS, TypeError, AttributeError):
        return  # The step is no command that the rules take, and the rules verdict has said so.


def is_sealed_as(step: Step, records: list[Record], expected: Secrets) -> bool:
    for event, secrets, (_, body, _, sealed) in zip(step.events, expected, records, strict=True):
        if (secrets or sealed is not None) and outside(event, secrets) != outside(decode(body)):
            return False
    return True
