"""Reading a game file's `sustaining`, `dying` and `boosts` (G11-G13)."""

from collections.abc import Callable, Iterator

import msgspec

from ....events import Check, RollEvent
from ...refusals import Malformed
from ..common.writing import at_path
from ..engine.optional_rules import Boost, Dying, Sustaining
from ..engine.stage import distinct
from .fields import DyingFields, GameFields, SustainingFields
from .file_game import values_of
from .lines import Line, words
from .rolls import Rolls

_OF_HARM = ("damage", "overflow", "most", "down", "high")


def sustaining_of(fields: SustainingFields) -> Sustaining:
    save = fields.save
    nd = save and save.nd and Line.read("sustaining.save.nd", save.nd, ("damage",))

    def save_against(damage: int) -> Check:
        assert save is not None
        return Check(save.attribute, save.skill, nd=nd.value({"damage": damage}) if nd else None)

    return Sustaining(fields.name or "Sustaining", save and save_against, bool(fields.ends_if_helpless))


def dying_of(fields: DyingFields, rolls: Rolls) -> Dying:
    def of_the_save(key: str, written: str | None) -> Callable[[RollEvent], int] | None:
        line = rolls.line(f"dying.{key}", written)
        return None if line is None else lambda roll: line.value(values_of(roll))

    with at_path("dying"):
        distinct(filter(None, (fields.condition, fields.dead, fields.down)))
    harm = rolls.line("dying.harm", fields.harm, _OF_HARM)
    return Dying(
        msgspec.convert(fields.save or {}, Check),
        fields.successes,
        fields.failures,
        of_the_save("marks", fields.marks),
        of_the_save("revives", fields.revives),
        harm and harm.value,
        fields.condition,
        fields.dead,
        fields.down,
    )


def boosts_of(fields: GameFields) -> Iterator[Boost]:
    with at_path("boosts"):
        distinct(fields.boosts or ())
    for name, one in (fields.boosts or {}).items():
        if (one.amount is None) != bool(one.reroll):
            with at_path(f"boosts.{name}"):
                raise Malformed(words("amount-or-reroll"))
        yield Boost(name.strip(), one.uses, one.amount)
