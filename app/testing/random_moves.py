"""Filling in the moves that a scene offers, at random, as a careless player would."""

from random import Random
from typing import Any

from ...projections import State
from ...scenes.moves import Blank, Move

_OFTEN = ("attribute", "skill", "cards", "who")


def filled_in(move: Move, state: State, chance: Random) -> dict[str, Any]:
    command = dict(move.command)
    for blank in move.blanks:
        if blank.of is None and (blank.required or chance.random() < (0.8 if blank.name in _OFTEN else 0.05)):
            command[blank.name] = _value(blank, command, state, chance)
    return command


def _value(blank: Blank, command: dict[str, Any], state: State, chance: Random) -> object:
    choices = _choices(blank, command, state)
    match blank.shape:
        case "number":
            return chance.randint(1, 3)
        case "difficulty":
            return chance.randint(4, 12)
        case "flag":
            return True
        case "many" | "cards":
            return chance.sample(choices, min(len(choices), chance.randint(1, 3)))
        case "list" | "table":
            return None
        case _ if choices or blank.shape == "one":
            return chance.choice(choices or [None])
        case _:
            return "1d6" if blank.name == "dice" else f"word{chance.randrange(1000)}"


def _choices(blank: Blank, command: dict[str, Any], state: State) -> list[str | None]:
    who = command.get("who")
    if blank.choices is not None or not isinstance(who, str) or who not in state.cast:
        return list(blank.choices or ())
    sheet, character = state.cast[who].sheet, state.cast[who]
    named = {
        "attribute": sheet.attributes,
        "skill": sheet.skills,
        "attack": sheet.attacks,
        "resource": sheet.resources,
        "condition": character.conditions,
        "card": character.hand,
    }
    return [one.name for one in named.get(blank.refers or "", ())]
