"""Commands that bring characters in, and change their sheets, resources and conditions."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, create_model

from ...text.messages import Catalogue
from ..fields.specs import Spec
from ..fields.types import (
    AttributeName,
    Count,
    Extensible,
    Flag,
    Hiding,
    Many,
    Name,
    Named,
    Number,
    Positive,
    Rating,
    Several,
    SkillName,
    Text,
    Who,
    Written,
)
from ..refusals import Malformed
from .base import Amount, Command, DamageFormula, Faces, NumberOrDice
from .consequences import Abilities, Auto, ConditionFields, Conditions
from .plans import Plan


class Weapon(Written):
    """One of the `attacks` of a sheet."""

    attribute: AttributeName | None = None
    skill: SkillName | None = None
    damage: DamageFormula | None = None
    type: Name | None = None
    cost: Count | None = None
    ranged: Flag | None = None


class SheetFields(Extensible):
    """The fields that every game's sheet may have. The rule set declares and checks any others."""

    player: Name | None = None
    attributes: Named[Rating] | None = None
    skills: Named[Number] | None = None
    luck: Count = 0
    hand_size: Count = 4
    extra_actions: Number = 0
    resources: Named[Positive] | None = None
    defence: Number | None = None
    reduction: Count = 0
    resists: Many[Name] | None = None
    vulnerable: Many[Name] | None = None
    immune: Many[Name] | None = None
    attacks: Named[Weapon] | None = None
    abilities: Abilities | None = None
    knows: Many[Name] | None = None
    plan: Plan | None = None
    side: Name | None = None
    hidden: Hiding = False

    def given(self) -> dict[str, Any]:
        """The fields that were given, even those set to their default, which override another sheet's."""
        return self.model_dump(exclude_unset=True, exclude_none=True)


_Resource = Annotated[Name, Spec("name", "resource")]


class Caveats(Written):
    """The notes of a sheet whose rules the table has to mind, by how much of each runs by itself."""

    prose: Many[Name] | None = None
    partly: Many[Name] | None = None
    first: Many[Name] | None = None
    """Notes that offer a choice, of which the sheet took the first."""
    unconditional: Many[Name] | None = None
    """Resistances and immunities that hold only against some weapons, and here against all."""
    disputed: Many[Name] | None = None
    """Abilities whose prose was followed, where their file's data said otherwise."""


class FurtherFields(Written):
    """What a sheet may have beside `SheetFields`, in any game that declares no sheet of its own (G10)."""

    saves: Named[Amount] | None = None
    unaffected: Many[Annotated[Name, Spec("name", "declared-condition")]] | None = None
    recharge: Named[Amount] | None = None
    short_rest: Many[_Resource] | None = None
    death_saves: Flag | None = None
    notes: Named[Text] | None = None
    caveats: Caveats | None = None


FROM = "from"


def _refuse_file(_: object) -> None:
    raise Malformed(Catalogue("sheet_files")("not-read-here"))


if TYPE_CHECKING:
    _FromFile = SheetFields
else:  # A class body cannot declare a field whose name is a keyword of Python.
    _NoFile = Annotated[str | None, BeforeValidator(_refuse_file), Spec("text")]
    _FromFile = create_model("_FromFile", __base__=SheetFields, **{FROM: (_NoFile, None)})


class Sheet(_FromFile):
    """A character's sheet, as it is brought to the scene."""

    # A checked sheet never names a file. `SheetFiles` puts the file's fields in the place of `from` before
    # this, so whatever does not go through that, such as a request or a stored step, can read none.

    like: Who | None = None
    count: Positive | None = None
    numbered_from: Positive = 1


class Join(Command, Sheet):
    """Add a character to the cast."""

    do = "join"
    main = ("who",)
    who: Name

    def recorded(self) -> dict[str, Any]:
        """A field that is given its usual default is kept too, as a game or a model may have another."""
        return {"do": self.do, **self.given()}


class Renamings(Written):
    """The entries of a sheet that get new names, as old name → new name."""

    attributes: Named[Name] | None = None
    skills: Named[Name] | None = None
    resources: Named[Name] | None = None
    attacks: Named[Name] | None = None
    abilities: Named[Name] | None = None


class Edit(Command, SheetFields):
    """Change a character's sheet from now on."""

    do = "edit"
    who: Who
    rename: Renamings | None = None
    remove: Many[Annotated[Text, Spec("text", "field")]] | None = None
    reason: Text | None = None

    def recorded(self) -> dict[str, Any]:
        return {"do": self.do, **self.given()}


class Carry(Command):
    """Bring characters in from an earlier scene, as they left it."""

    do = "carry"
    main = ("scene",)
    scene: Annotated[Name, Spec("name", "scene")] | None = None
    who: Many[Name] | None = None
    rest: Flag = False
    hide: Many[Name] | None = None
    offstage: Many[Name] | None = None


class Leave(Command, Faces):
    """Take a character out of the scene."""

    do = "leave"
    who: Who


class Change(Command, Faces):
    """Add to a resource, or take from it."""

    do = "change"
    main = ("who", "by", "resource", "reason")
    for_players = ("by", "resource", "reason")
    who: Several
    by: NumberOrDice
    resource: Annotated[Name, Spec("name", "resource")] | None = None
    reason: Text | None = None


class Rest(Command):
    """Refill the party's resources, or those of the characters named."""

    do = "rest"
    main = ("who",)
    who: Many[Who] | None = None
    short: Flag = False


class DeathSave(Command, Faces):
    """Make the save of someone who is dying, while they have no turns."""

    do = "death-save"
    for_players = ("faces", "damage_faces")
    who: Who


class Condition(Command, ConditionFields):
    """Put a condition on a character."""

    do = "condition"
    main = ("who", "name", "modifier", "attribute")
    who: Several
    name: Annotated[Name, Spec("name", "declared-condition")]
    modifier: NumberOrDice | None = None


class Clear(Command):
    """End a condition, or the effects of that name."""

    do = "clear"
    who: Several
    name: Annotated[Name, Spec("name", "condition")]


class Define(Command):
    """Add abilities and conditions to the scene, for sheets and consequences to name."""

    do = "define"

    abilities: Abilities | None = None
    conditions: Conditions | None = None


class Automate(Command):
    """Have a reaction made without asking."""

    do = "auto"
    for_players = ("name", "auto")

    who: Who
    name: Annotated[Name, Spec("name", "reaction")]
    auto: Auto = "always"
