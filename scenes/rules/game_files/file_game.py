"""The rule set whose hooks work out the lines of a game file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from msgspec import json
from msgspec.structs import replace

from ....events import Attribute, RollEvent, is_save
from ....events.rolls import Critical
from ....text.names import spelling_of
from ...commands import Help
from ...dice.arithmetic import Formula
from ...dice.expressions import OF_A_THROW
from ...dice.formula import die_and_value
from ...fields.specs import Spec
from ...fields.types import Written, listed
from ...refusals import Refused
from ..common.bonuses import EXPOSED, FAILS
from ..common.rolling import kept_throw
from ..engine.kind import WORDS
from ..engine.rule_set import Reason, RuleSet
from ..engine.stage import Withheld, known
from .helps import Helping
from .lines import DiceLine, quoted, words
from .rolls import OF_THE_DICE, OF_THE_TERMS, Rolls, names_read

R = TypeVar("R", bound=RollEvent)

_OPTIONAL_RULES = {"sustaining": "G11", "dying": "G12"}


class FileGame(RuleSet):
    """A game of dice from a file. `game.py` makes a subclass for each, which Python may subclass in turn."""

    rolls: ClassVar[Rolls]
    helping: ClassVar[Helping | None] = None
    attribute_dice: ClassVar[bool] = False
    """True if each attribute is a die and a value (A1)."""

    def __init__(self, version: int | None = None) -> None:
        super().__init__(version)
        rolls, reads = self.rolls, self.rolls.reads
        self._dice_are_plain = rolls.are_plain
        self._fixed_dice = self._formula({}).dice if self._dice_are_plain and not rolls.dice_read else ()
        self.criticals_go_by_dice = self._dice_are_plain and rolls.criticals_read <= set(OF_THE_DICE)
        """True if the hook `critical` finds the criticals. Otherwise they are found with the total."""
        self._reads_terms = not reads.isdisjoint(OF_THE_TERMS)
        by_bands = names_read(band.when for band in rolls.bands)
        self._bands_read_terms = not by_bands.isdisjoint(OF_THE_TERMS)
        self._bands_read_throw = not by_bands.isdisjoint(OF_A_THROW)
        later = by_bands | names_read([rolls.total])
        self.judges_by_faces = not (later if self.criticals_go_by_dice else reads).isdisjoint(OF_A_THROW)
        """True if `totalled` or `outcome` reads a roll's dice one by one."""
        hooks = ("worth", "critical", "scaled", "totalled", "outcome")
        self.goes_by_its_lines = not (self.rolls_under or any(self.overrides(one, FileGame) for one in hooks))
        """True unless a subclass scores or judges a throw in its own way."""
        self._scales_totals = self.overrides("scaled", FileGame)

    def attribute(self, who: str, name: str, written: int | str) -> Attribute:
        if not self.attribute_dice:
            return super().attribute(who, name, written)
        sides, value = die_and_value(str(written)) or (0, 0)
        if sides < 2:
            raise Refused(WORDS("attribute-needs-die", who=who, name=name, value=written))
        return Attribute(name, value, sides)

    def dice(self, attribute: Attribute | None) -> tuple[int, ...]:
        if len(self._fixed_dice) == 1:
            return (self.sides,)  # A subclass may give it other sides.
        return self._fixed_dice or self._formula({"die": _die_of(attribute)}).dice

    def formula(self, roll: RollEvent, attribute: Attribute | None) -> Formula | None:
        if self._dice_are_plain:
            return None
        if self.shaped_by_nd and roll.hidden:
            known(roll.nd)
        return self._formula(values_before_dice(roll) | {"die": _die_of(attribute)})

    def _formula(self, values: Mapping[str, int]) -> Formula:
        return self._dice_line(values).formula(values)

    def _dice_line(self, values: Mapping[str, int]) -> DiceLine:
        for line in self.rolls.dice:
            if line.when is None or line.when.holds(values):
                return line
        raise Refused(words("no-dice-apply", rules=self.name))

    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Critical | None:
        high, low = self.rolls.high, self.rolls.low
        if not (self.criticals_go_by_dice and (high or low)):
            return None
        values = {"dice": self.worth(faces), "count": faces, "face": faces, "sides": dice}
        return "high" if high and high.holds(values) else "low" if low and low.holds(values) else None

    @property
    def has_criticals(self) -> bool:
        return bool(self.rolls.high or self.rolls.low) or self.overrides("critical", FileGame)

    def scaled(self, total: int, critical: Critical | None) -> int:
        """What a critical makes of damage. A subclass that overrides this scales its tests' totals too."""
        if critical is None or self.rolls.damage is None:
            return total
        return self.rolls.damage.value(
            {"damage": total, "high": critical == "high", "low": critical == "low"}
        )

    def totalled(self, roll: R) -> R:
        if self.shaped_by_nd and roll.hidden:
            known(roll.nd)
        if self._scales_totals or self.rolls_under:
            return super().totalled(roll)
        bonus = 0
        for term in roll.terms:
            bonus += term.amount
        if self.criticals_go_by_dice:
            line = self.rolls.total
            return replace(roll, total=line.value(self._values(roll)) if line else known(roll.kept) + bonus)
        total, critical = self.score(self._values(roll), bonus, has_nd=roll.nd is not None)
        return replace(roll, total=total, critical=critical)

    def score(self, values: dict[str, Any], bonus: int, *, has_nd: bool) -> tuple[int, Critical | None]:
        """The total and the critical of a throw with these names, to which they are added."""
        rolls = self.rolls
        if self.criticals_go_by_dice:
            values["high"] = high = rolls.high is not None and rolls.high.holds(values)
            values["low"] = low = not high and rolls.low is not None and rolls.low.holds(values)
            values["total"] = total = rolls.total.value(values) if rolls.total else values["dice"] + bonus
            return total, "high" if high else "low" if low else None
        for name, line in rolls.order:
            if name == "total":
                values[name] = line.value(values) if line else values["dice"] + bonus
            else:  # With no ND to compare with, a critical that goes by one does not hold.
                values[name] = line is not None and (has_nd or "nd" not in line.reads) and line.holds(values)
        if values["high"] and values["low"]:
            values["low"] = False
            values["total"] = rolls.total.value(values) if rolls.total else values["total"]
        return values["total"], "high" if values["high"] else "low" if values["low"] else None

    def outcome(self, roll: RollEvent, options: Any) -> str:
        return self.band(values_of(roll, terms=self._bands_read_terms, throw=self._bands_read_throw))

    def band(self, values: Mapping[str, Any]) -> str:
        """The outcome of a roll with these names."""
        for name, _, when in self.rolls.bands:
            if when is None or when.holds(values):
                return name
        raise AssertionError("the last outcome has no `when`")

    def _values(self, roll: RollEvent) -> dict[str, Any]:
        return values_of(roll, terms=self._reads_terms, throw=self.judges_by_faces)

    def fields_of(self, model: type[Written]) -> Mapping[str, Spec]:
        fields = super().fields_of(model)
        return self.helping.fields(fields) if model is Help and self.helping else fields

    def reason(self, subject: str, /, **params: object) -> Reason:
        """A game that is stored with its scenes explains itself by quoting its file.

        The subject `die` needs the `roll`. `term.fails` and `term.exposed` need it too, and the `name`.
        """
        return (self.source and self._quoted(subject, params)) or super().reason(subject, **params)

    @cached_property
    def _written(self) -> dict[str, Any]:
        return json.decode(self.source or "{}")

    def _quoted(self, subject: str, params: Mapping[str, object]) -> Reason | None:
        rolls, (group, _, name), roll = self.rolls, subject.partition("."), params.get("roll")
        if group == "outcome" and "outcomes" in self._written:
            return next((Reason("G5", band.quote) for band in rolls.bands if band.name == name), None)
        if group in _OPTIONAL_RULES and (value := self._written.get(group, {}).get(name)) is not None:
            return Reason(_OPTIONAL_RULES[group], quoted(subject, value))
        if isinstance(roll, RollEvent) and group == "die":
            return next((Reason("G3", line.quote) for line in self._dice_lines_of(roll)), None)
        if isinstance(roll, RollEvent) and group == "term":
            return self._quoted_condition(name, str(params.get("name")), roll)
        if group == "damage" and rolls.damage is None:
            doubles = name == "high" and self.critical_dice > 1
            return Reason("G8", quoted("criticals.damage_dice", self.critical_dice) if doubles else "")
        lines = {"total": rolls.total, "critical": rolls.high if name == "high" else rolls.low}
        line = rolls.damage if group == "damage" else lines.get(group)
        return line and Reason("G8" if group == "damage" else "G4", line.quote)

    def _dice_lines_of(self, roll: RollEvent) -> Iterator[DiceLine]:
        """The entry of `dice` that a roll came from, unless what chose it is hidden or has changed since."""
        if not self.rolls.dice[1:]:
            yield self.rolls.dice[0]
            return
        planned = replace(roll, terms=tuple(term for term in roll.terms if term.source != "adjustment"))
        with suppress(Withheld, Refused):
            values = values_before_dice(planned) | {"die": next(iter(roll.dice), 0)}
            formula = (line := self._dice_line(values)).formula(values)
            is_thrown = str(formula) == roll.formula or roll.dice in (formula.dice, formula.dice * 2)
            if is_thrown and not (roll.hidden and roll.nd is None and "nd" in self.rolls.dice_read):
                yield line

    def _quoted_condition(self, source: str, name: str, roll: RollEvent) -> Reason | None:
        """The line of one of the game's conditions that fails a save, or makes a hit critical (G10)."""
        terms = self.conditions.get(name, {})
        if source == FAILS and spelling_of(roll.attribute or "", listed(terms.get("fails_saves"))):
            return Reason("G10", quoted(f"conditions.{name}.fails_saves", terms["fails_saves"]))
        if source == EXPOSED and terms.get("critical_hits"):
            return Reason("G10", quoted(f"conditions.{name}.critical_hits", terms["critical_hits"]))
        return None


def values_of(roll: RollEvent, *, terms: bool = True, throw: bool = True) -> dict[str, Any]:
    """The names of a roll that has its dice (G6). Those of its `terms` or its `throw` can be left out."""
    critical = roll.critical
    values: dict[str, Any] = {
        "dice": known(roll.kept),
        "total": roll.total,
        "nd": roll.nd or 0,
        "high": critical == "high",
        "low": critical == "low",
    }
    if terms:
        values |= values_before_dice(roll)
    if throw:
        values["sides"], values["face"] = kept_throw(roll)
        values["count"] = values["face"]
    return values


def _die_of(attribute: Attribute | None) -> int:
    return (attribute and attribute.sides) or 0


def values_before_dice(roll: RollEvent) -> dict[str, Any]:
    """The names of a roll that has its terms (G6)."""
    if roll.veiled_from_reader:
        raise Withheld
    attack, save = roll.target is not None, is_save(roll)
    values = {"attribute": 0, "skill": 0, "bonus": 0, "nd": roll.nd or 0, "attack": attack, "save": save}
    for term in roll.terms:
        values["bonus"] += term.amount
        if term.source in ("attribute", "skill"):
            values[term.source] += term.amount
    return values
