"""Whom a move can be aimed at, who is missing from that list and why, and who on it is seldom meant."""

from collections.abc import Iterable

from msgspec.structs import replace

from ...projections import Character, State
from ..rules.consequences.aiming import side_of
from .forms import Blank


def with_remarks(
    target: Blank, state: State, *, undefended: Iterable[str], attacker: Character | None
) -> Blank:
    """A choice of target that says who is down, who has no defence, and who is on an `attacker`'s side."""
    choices, unlikely = target.choices or (), list[tuple[str, str]]()
    for character in map(state.cast.__getitem__, choices):
        if character.down:
            unlikely.append((character.name, "down"))
        elif attacker and not character.withheld and side_of(character) == side_of(attacker):
            unlikely.append((character.name, "ally"))
    listed = {*choices, attacker and attacker.name}
    barred = tuple((who, "no-defence") for who in undefended if who not in listed)
    return replace(target, barred=barred, unlikely=tuple(unlikely))
