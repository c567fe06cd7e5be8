"""Making the class of a game from its whole table, and the files of the games that are built in."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from ...commands import Help
from ...refusals import Malformed, misspelt
from ..common.writing import at_path
from ..engine.kind import AnyKind
from ..engine.rule_set import RuleSet
from ..kinds.clock import SegmentClock
from ..kinds.contests import Competitive, Duel, HighestWins, SoleCriticalWins
from ..kinds.extended import Extended
from ..kinds.initiative import Initiative
from ..kinds.one_round import Collective, Joint, Single
from ..kinds.series import Series
from ..kinds.timed import Timed
from .fields import Criticals, GameFields
from .file_game import FileGame
from .helps import HELPS
from .lines import words
from .optional_rules import boosts_of, dying_of, sustaining_of
from .rolls import Rolls, names_read
from .vocabulary import catalogue_of

_OPPOSED = {"highest": HighestWins, "sole-critical": SoleCriticalWins, "duel": Duel}
_KINDS: Mapping[str, Callable[[], AnyKind]] = {
    kind.name: kind
    for kind in (
        *(Single, Initiative, HighestWins, Competitive, Collective),
        *(Extended, Series, Timed, SegmentClock, Joint),
    )
}
_OF_DICE = (
    "dice",
    "better",
    "total",
    "nd",
    "criticals",
    "outcomes",
    "attribute_dice",
    "situation",
    "help",
    "dying",
)
_FOLDER = "scenelog.scenes.rules.games"


@cache
def built_in_files() -> list[str]:
    """The names of the games whose files come with scenelog."""
    return sorted(
        one.name.removesuffix(".toml") for one in files(_FOLDER).iterdir() if one.name.endswith(".toml")
    )


def built_in_source(name: str) -> str:
    return files(_FOLDER).joinpath(f"{name}.toml").read_text(encoding="utf-8")


def built_in_fields(name: str) -> GameFields:
    return GameFields.read(tomllib.loads(built_in_source(name)), name)


def built_in_game(name: str) -> type[FileGame]:
    """The class that a built-in file makes, for a game that adds its older versions in Python."""
    return dice_game(built_in_fields(name))


def dice_game(fields: GameFields, source: str | None = None) -> type[FileGame]:
    """The class of a game of dice. `source` is what its scenes are to store, if anything."""
    rolls, criticals, helping = Rolls(fields), fields.criticals or Criticals(), HELPS.get(fields.help or "")
    if helping and fields.nd is False:
        with at_path("help"):
            raise Malformed(words("help-needs-nd"))
    outcomes = {band.name: band.worth for band in rolls.bands}
    sets_dice = "bonus" in rolls.dice_read
    declared = {
        **_declarations(fields, source, outcomes),
        "rolls": rolls,
        "outcomes": outcomes,
        "takes_nd": fields.nd is not False,
        "advantage_keeps": fields.better or "higher",
        "lower_total_wins": fields.better == "lower" and not rolls.total_subtracts_dice,
        "has_margin": "nd" in rolls.reads and "nd" not in names_read([rolls.total]),
        "bonus_sets_dice": sets_dice,
        "shaped_by_terms": tuple(
            field for field in rolls.fields_shaped_by("attribute", "skill", "bonus") if field != "total"
        ),
        "shaped_by_nd": rolls.fields_shaped_by("nd"),
        "takes_adjusting": not sets_dice or rolls.total is None or "bonus" in rolls.total.reads,
        "criticals_scale_damage": bool(rolls.damage or (criticals.damage_dice or 1) > 1),
        "critical_dice": criticals.damage_dice or 1,
        "takes_situation": bool(fields.situation),
        "attribute_dice": bool(fields.attribute_dice),
        "needs_attribute": bool(fields.attribute_dice),
        "sample_rating": "d8+3" if fields.attribute_dice else "3",
        "dying": fields.dying and dying_of(fields.dying, rolls),
        "helping": helping,
        "commands": {Help: helping.rule} if helping else {},
        "reasons": {"term.situation": "D1", **(helping.reasons if helping else {})},
    }
    if rolls.are_plain and not rolls.dice_read:
        declared["sides"] = rolls.dice[0].formula({}).dice[0]
    return type(FileGame.__name__, (FileGame,), declared)


def card_game(fields: GameFields, source: str, base: type[RuleSet]) -> type[RuleSet]:
    """The class of a game that plays its cards as a built-in one does."""
    for key in fields.given().keys() & _OF_DICE:
        with at_path(key):
            raise Malformed(words("not-with-cards"))
    declared = _declarations(fields, source, base.outcomes) | {"versions": (1,), "lends_skills_since": 1}
    return type(base.__name__, (base,), declared)


def _declarations(fields: GameFields, source: str | None, outcomes: Mapping[str, int]) -> dict[str, Any]:
    """What a file declares whether it rolls dice or plays cards."""
    if fields.name is None:
        raise Malformed("missing-key", where=words("a-game"), field="name")
    kinds, given = tuple(_kinds(fields)), fields.given()
    every_outcome = [*outcomes, *(name for kind in kinds for name in kind.outcomes)]
    keys = [*(f"outcome.{name}" for name in every_outcome), *(f"kind.{name}" for name in _KINDS)]
    return {
        "name": fields.name,
        "source": source,
        "kinds": kinds,
        "health": fields.health,
        "sustaining": fields.sustaining and sustaining_of(fields.sustaining),
        "boosts": tuple(boosts_of(fields)),
        "sheet_defaults": given.get("sheet", {}),
        **{
            key: given.get(key, {})
            for key in ("skills", "abilities", "conditions", "reactions", "initiative")
        },
        "words": catalogue_of(
            fields.name, fields.words or {}, [*keys, "critical.high", "critical.low", "margin"]
        ),
    }


def _kinds(fields: GameFields) -> Iterator[AnyKind]:
    """Every game has single tests and initiative, listed or not."""
    for name in dict.fromkeys((Single.name, Initiative.name, *(fields.kinds or ()))):
        if name not in _KINDS:
            with at_path("kinds"):
                raise Malformed(words("no-such-kind", **misspelt(name, _KINDS)))
        yield (_OPPOSED[fields.opposed or "highest"] if name == HighestWins.name else _KINDS[name])()


def check_kinds(rules: RuleSet) -> None:
    """Refuse a kind whose needs the game does not meet (G7)."""
    for kind in rules.kinds:
        if lacking := rules.lacks_for(kind):
            with at_path("kinds"):
                raise Malformed(words("kind-needs", kind=kind.name, needs=lacking[0]))
