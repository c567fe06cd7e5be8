"""What is at stake, in one text or in one for each outcome (K12)."""

from collections.abc import Iterable, Mapping

from ...fields.types import keyword
from ...refusals import Refused, misspelt
from ..engine.stage import distinct


def stakes_of(
    written: str | Mapping[str, str] | None, outcomes: Iterable[str]
) -> tuple[str | None, tuple[tuple[str, str], ...]]:
    if written is None or isinstance(written, str):
        return written, ()
    distinct(map(keyword, written))
    for outcome in written:
        if keyword(outcome) not in outcomes:
            raise Refused("unknown-stakes", **misspelt(outcome, outcomes))
    return None, tuple((keyword(outcome), text) for outcome, text in written.items())
