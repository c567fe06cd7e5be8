"""Filling in the moves that a scene offers, at random, as a careless player would."""

from random import Random
from typing import Any

from ...projections import State
from ...scenes.fields import listed
from ...scenes.moves import Blank, Move
from ...scenes.rules import Stage, sustained_by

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
            return chance.randint(1, blank.most or 3)
        case "difficulty":
            return chance.randint(4, 12)
        case "flag":
            return True
        case "many" | "cards":
            return chance.sample(choices, min(len(choices), chance.randint(1, blank.most or 3)))
        case "each":
            return [chance.choice(choices) for _ in blank.parts]
        case "list" | "table" | "nested":
            return None
        case _ if choices or blank.shape == "one":
            return chance.choice(choices or [None])
        case _:
            return "1d6" if blank.name == "dice" else f"word{chance.randrange(1000)}"


def _choices(blank: Blank, command: dict[str, Any], state: State) -> list[str | None]:
    who = next(iter(listed(command.get("who"))), None)
    if blank.choices is not None or not isinstance(who, str) or who not in state.cast:
        return list(blank.choices or ())
    sheet, character = state.cast[who].sheet, state.cast[who]
    named = {
        "attribute": sheet.attributes,
        "skill": sheet.skills,
        "attack": sheet.attacks,
        "resource": sheet.resources,
        "condition": character.conditions,
        "reaction": (*(one for one in sheet.abilities if one.is_reaction), *state.reactions.values()),
        "card": character.hand,
    }
    sustained = sustained_by(Stage(state), who) if blank.refers == "condition" else []
    return [*(one.name for one in named.get(blank.refers or "", ())), *sustained]
