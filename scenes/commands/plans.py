"""Plans as people write them (P13). `rules/common/writing.py` checks one against its sheet."""

from functools import lru_cache
from typing import Annotated, get_args

from pydantic import AfterValidator

from ...events.abilities import AimRule
from ...text.messages import Catalogue
from ..dice.expressions import Expression, parse_expression
from ..fields.specs import Spec
from ..fields.types import Many, Name, Nested, Text, Written, one_of, problem
from ..refusals import Malformed
from .consequences import Table

OF_A_TARGET = ("target_health", "target_most")
WHEN_NAMES = ("health", "most", *OF_A_TARGET, "round", "foes", "allies")
"""The names that the `when` of a plan may read."""
_NEVER_ZERO = ("most", "target_most", "round", "foes", "allies")

words = Catalogue("plans")


@lru_cache(maxsize=1024)
def parse_when(written: str) -> Expression:
    """Parse a `when`. It may divide only by what is never 0, so that it cannot fail in mid-fight."""
    when = parse_expression(written, WHEN_NAMES)
    for divisor in (node.operands[1].sign for node in when.tree.walk() if node.sign == "//"):
        if not (divisor in _NEVER_ZERO or (divisor.isdecimal() and int(divisor))):
            raise Malformed(words("may-divide-by-zero"))
    return when


def _readable(when: str) -> str:
    try:
        parse_when(when)
    except Malformed as refusal:
        raise problem("refused", refusal=refusal) from None  # So that it is told with its path.
    return when


Aim = Annotated[str, one_of(*get_args(AimRule))]


class PlanEntry(Written):
    """One line of a plan: what to use, on whom, and when."""

    use: Annotated[Name, Spec("name", "ability")]
    target: Aim | None = None
    when: Annotated[Text, AfterValidator(_readable)] | None = None


Plan = Many[Annotated[Table, Nested(lambda: PlanEntry)]]
