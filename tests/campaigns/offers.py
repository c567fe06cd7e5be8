"""Filling in the moves that the table offers, as someone with the form before them would."""

from random import Random

from scenelog.scenes import Refused
from scenelog.scenes.dice.sources import AllOnes
from scenelog.scenes.fields import listed
from scenelog.scenes.rules import Stage, sustained_by

_TRIES = 150
_NEED_THE_CAMPAIGN = ("carry",)
"""A fork has no earlier scene to carry from."""
_LEFT_TO_CHANCE = ("faces", "damage_faces")
_DEFINED = {"abilities": {"then": [{"say": "Boo"}]}, "conditions": {"modifier": 1}}
_WRITTEN = {"dice": "1d4", "by": -1, "deadline": 50, "nd": 10, "skill": "Lore"}


def filled(move, state, chance):
    """A command with every required blank of a move filled in at random, and some of the others."""
    command = dict(move["command"])
    for blank in move["blanks"]:
        if "of" in blank and chance.random() < 0.7:
            tactic = command.setdefault("tests", {}).setdefault(blank["of"], {})
            tactic[blank["name"]] = _value(blank, state, command, chance)
        elif "of" not in blank and (blank.get("required") or chance.random() < 0.3):
            command[blank["name"]] = _value(blank, state, command, chance)
    return command


def _value(blank, state, command, chance):
    name, shape, choices = blank["name"], blank["shape"], blank.get("choices")
    character = state.cast.get(next(iter(listed(command.get("who"))), None))
    if choices is None and character is not None:
        sheet, effects = character.sheet, state.turns.effects if state.turns else ()
        own = {"attribute": sheet.attributes, "skill": sheet.skills, "resource": sheet.resources}
        own["condition"] = (*character.conditions, *effects)
        own["reaction"] = (*(one for one in sheet.abilities if one.is_reaction), *state.reactions.values())
        choices = [one.name for one in own.get(blank.get("refers"), ())]
        choices += sustained_by(Stage(state), character.name) if blank.get("refers") == "condition" else []
    if shape == "each":
        return [chance.choice(choices) for _ in blank["parts"]]
    if shape == "cards":
        return [card.name for card in character.hand[:1]] if character else None
    if shape in ("one", "many") and choices:
        return (
            chance.choice(choices)
            if shape == "one"
            else chance.sample(choices, chance.randint(1, min(2, len(choices))))
        )
    if name in _DEFINED and command["do"] == "define":
        return {f"word{chance.randrange(256)}": _DEFINED[name]}
    if name in _LEFT_TO_CHANCE:
        return None
    if name == "cost":
        return chance.choice([0, 1])  # Someone with no actions left can still do what is free.
    if name in _WRITTEN or shape == "number":
        return _WRITTEN.get(name, 1)
    return f"word{chance.randrange(256)}" if shape in ("name", "text", "list") else None


def why_not_accepted(scene, player, move):
    """None if some way of filling in a move is accepted on a copy of the scene. Otherwise the refusals."""
    if move["command"]["do"] in _NEED_THE_CAMPAIGN:
        return None
    copy, refusals = scene.fork(dice=AllOnes()), set()
    chance = Random(0)  # This is a search for one answer, not an input that could shrink.
    for _ in range(_TRIES):
        command = filled(move, copy.state, chance)
        try:
            copy.do(command) if player is None else copy.do_as(player, command)
        except Refused as refusal:
            refusals.add(str(refusal))
        else:
            return None
    return refusals
