"""The JSON route that lists the creatures of an uploaded file. The file is not kept."""

from typing import Annotated, Any

from msgspec import Struct
from pydantic import Strict

from ....scenes import Recording
from ....scenes.fields import Name
from ....scenes.rules import RuleSet, abilities_on
from ....scenes.sheet_files import ListedSheet, listed_sheets
from ...narration import plain
from ...narration.abilities import describe, translated
from ...narration.story.sheets import notes_on
from ..limits import WORK
from .call import Upload
from .endpoint import Endpoint


class BestiaryFile(Upload):
    file: Name
    text: Annotated[str, Strict()]


class Feature(Struct):
    name: str
    text: str


class Creature(Struct):
    name: str
    rating: str | None
    health: int | None = None
    defence: int | None = None
    actions: list[Feature] = []
    """What runs by itself, wholly or in part."""
    caveats: dict[str, list[Feature]] = {}
    """The notes that the table has to mind, by the keys of a sheet's `caveats`."""
    sheet: dict[str, Any] | None = None
    """The fields to send in a `join`, or null if the creature is `refused`."""
    refused: str | None = None


class Bestiary(Struct):
    creatures: list[Creature]


def bestiary(seen: Recording, asked: BestiaryFile) -> Bestiary:
    """The creatures in the `text` of a bestiary or a scene file, as the scene's game would take them."""
    rules = seen.rule_set
    return Bestiary([_creature(one, rules) for one in listed_sheets(asked.file, asked.text, rules)])


def _creature(listed: ListedSheet, rules: RuleSet) -> Creature:
    (name, _, rating), fields, sheet, refusal = listed
    if sheet is None:
        return Creature(name, rating, refused=refusal and refusal.localised())
    notes = notes_on(sheet, rules)
    caveats: dict[str, list[str]] = rules.further(sheet, "caveats") or {}
    return Creature(
        name,
        rating,
        health=sheet.resources[0].maximum if sheet.resources else None,
        defence=sheet.defence,
        actions=[
            Feature(translated(one.name, rules), plain(describe(one, rules)))
            for one in abilities_on(sheet)
            if one.name not in caveats.get("prose", ())
        ],
        caveats={
            kind: [Feature(one, notes.get(one, "")) for one in names] for kind, names in caveats.items()
        },
        sheet=fields,
    )


ENDPOINTS = (Endpoint("POST", "api/bestiary", WORK, bestiary, game_master_only=True),)
