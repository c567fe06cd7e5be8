"""Plans as people write them (P13). `rules/common/writing.py` checks one against its sheet."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, get_args

from pydantic import AfterValidator

from ...events.abilities import AimRule
from ...text.messages import Catalogue
from ...text.names import name_key, spelling_of
from ..dice.expressions import RESERVED, Expression, parse_expression
from ..fields.specs import Spec
from ..fields.types import Many, Name, Nested, Text, Written, one_of, problem
from ..refusals import Malformed
from .consequences import Table

OF_A_TARGET = ("target_health", "target_most")
WHEN_NAMES = ("health", "most", *OF_A_TARGET, "round", "foes", "allies")
"""The names that the `when` of a plan may read, beside those of its owner's resources."""
_NAME = re.compile(r"[^\W\d]\w*")
_NEVER_ZERO = ("most", "target_most", "round", "foes", "allies")

words = Catalogue("plans")


@lru_cache(maxsize=1024)
def parse_when(written: str, further: tuple[str, ...] = ()) -> Expression:
    """Parse a `when`. It may divide only by what is never 0, so that it cannot fail in mid-fight."""
    when = parse_expression(written, (*WHEN_NAMES, *further))
    for divisor in (node.operands[1].sign for node in when.tree.walk() if node.sign == "//"):
        if not (divisor in _NEVER_ZERO or (divisor.isdecimal() and int(divisor))):
            raise Malformed(words("may-divide-by-zero"))
    return when


def resources_named(written: str, resources: Sequence[str]) -> dict[str, str]:
    """The resource that each name in a `when` stands for, if any. `_` takes the place of a space."""
    names = (name for name in _NAME.findall(name_key(written)) if name not in (*WHEN_NAMES, *RESERVED))
    found = {
        name: spelling_of(name, resources) or spelling_of(name.replace("_", " "), resources) for name in names
    }
    return {name: resource for name, resource in found.items() if resource is not None}


def as_name(resource: str) -> str:
    return resource.replace(" ", "_")


def with_resources_renamed(written: str, new_names: Mapping[str, str]) -> str:
    new = {name: as_name(new_names[old]) for name, old in resources_named(written, list(new_names)).items()}
    return _NAME.sub(lambda name: new.get(name_key(name[0]), name[0]), written)


def _readable(when: str) -> str:
    """Refuse a `when` that no sheet could make sense of. Its names are checked against the sheet later."""
    try:
        parse_when(when, tuple(name for name in _NAME.findall(name_key(when)) if name not in RESERVED))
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
