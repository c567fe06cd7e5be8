"""The attribute and the skill of a roll, and how a challenge may fix them (K2, K3)."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ....events import Opened, RollEvent, Term
from ....text.names import name_key
from ...refusals import Refused
from .stage import Withheld, in_clear


class Method(NamedTuple):
    """How a character goes about a roll."""

    attribute: str | None
    skill: str | None
    approach: str | None = None


class Fixed(NamedTuple):
    """The one attribute or skill that a roll may use, and the rule that says so. No name means none."""

    name: str | None
    rule: str

    def applied(self, field: Literal["attribute", "skill"], asked: str | None) -> str | None:
        if asked is None or (self.name is not None and name_key(asked) == name_key(self.name)):
            return self.name
        code = f"no-{field}-allowed" if self.name is None else f"fixed-{field}"
        raise Refused(code, fixed=self.name, name=asked, rule=self.rule)


class Binding(NamedTuple):
    """What a challenge settles about someone's next roll. A form asks only for the rest."""

    attribute: Fixed | None = None
    skill: Fixed | None = None
    approach: Literal["unasked", "optional", "needed"] = "unasked"
    rule: str = ""
    """The rule that needs the approach."""
    usual: Callable[[], Method] | None = None
    """Returns the method of a roll that names no attribute and no skill."""


def check_method_in_clear(terms: Opened, who: str) -> None:
    """Stop a rule if what a challenge names for someone is sealed from the reader (P11)."""
    for seal in terms.seals:
        if seal.challenge is None and (seal.who in (None, who) or who not in terms.who):
            raise Withheld


def terms_of(roll: RollEvent) -> tuple[Term, ...]:
    if roll.veiled_from_reader:
        raise Withheld
    return in_clear(roll).terms


def method_of(roll: RollEvent) -> Method:
    terms_of(roll)  # The method is sealed together with the terms.
    return Method(roll.attribute, roll.skill)
