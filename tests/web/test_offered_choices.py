"""Each single choice that a move offers is accepted by the rules, unless a secret stands in the way."""

from contextlib import suppress
from random import Random

import pytest
from web.test_moves import ANA, FIGHT, blanks, offered

import random_play
from scenelog.scenes import Refused
from scenelog.scenes.moves import Role, moves
from scenelog.scenes.moves.trials import trial_table, why_refused
from scenelog.scenes.rules import read_command
from scenelog.scenes.rules.consequences.paying import reactions_of
from scenelog.scenes.rules.installed import rule_set_names
from support import fighters, play, start

MASTER = Role()
WRITTEN = {
    "id": "anew", "name": "Anew", "text": "words", "reason": "why not", "approach": "a new way", "nd": 9,
    "dice": "1d6", "amount": 1, "who": "Newt", "skill": "Lore", "on": ["Strike"],
}  # fmt: skip
"""What a person types where there is nothing to choose from. Any other such blank takes a number."""
NO_CHOICE_IS_ENOUGH = ("carry", "define", "edit")
"""The first depends on other scenes, and the rest need something written in one of many blanks."""


def choices_of(blank, command, state):
    """What a form shows for a blank, or None if it is typed in."""
    if blank.shape not in ("one", "many", "each", "cards"):
        return None
    if blank.choices is not None or "who" not in command:
        return list(blank.choices or ())
    character = state.cast[command["who"][0] if isinstance(command["who"], list) else command["who"]]
    effects = [one for one in state.turns.effects if one.target == character.name] if state.turns else []
    sustained = [each for one in state.present for each in one.conditions if each.source == character.name]
    named = {
        "card": character.hand,
        "attribute": character.sheet.attributes,
        "skill": character.sheet.skills,
        "resource": character.spendable,
        "condition": [*character.conditions, *effects],
        "reaction": reactions_of(state, character),
    }
    names = [one.name for one in named.get(blank.refers, ())]
    return names + [one.sustained for one in sustained if one.sustained and blank.refers == "condition"]


def picking(blank, choices):
    if blank.shape == "one":
        return choices[0]
    return choices[:1] * len(blank.parts) if blank.parts else choices[: blank.most]


def completed(move, state, picked):
    """A move with some choices made, and the least that its other blanks need."""
    command = {**move.command, **picked}
    while blank := next((one for one in move.asked(command) if is_lacking(one, command)), None):
        if (choices := choices_of(blank, command, state)) is not None:
            value = picking(blank, choices[: 2 if command["do"] == "open" else 1])
        else:
            value = blank.default or blank.most or WRITTEN.get(blank.name, 2)
        (command.setdefault("tests", {}).setdefault(blank.of, {}) if blank.of else command)[blank.name] = value
    return command


def is_lacking(blank, command):
    fields = command.get("tests", {}).get(blank.of, {}) if blank.of else command
    return blank.required and blank.name not in fields


def commands_of(move, state):
    """The move for each character who can make it, and then with each single choice that is left to them."""
    actors = next((one.choices for one in move.blanks if (one.name, one.shape) == ("who", "one")), None)
    is_needed = actors and any(one.name == "who" and one.required for one in move.blanks)
    for actor in [{"who": who} for who in actors] if is_needed else [{}]:
        yield (plain := completed(move, state, actor))
        for blank in move.asked(plain):
            if blank.shape == "flag":
                yield completed(move, state, {**actor, blank.name: True})
            elif not blank.of and blank.name not in actor and (blank.name, plain["do"]) != ("who", "open"):
                for choice in choices_of(blank, plain, state) or ():
                    yield completed(move, state, {**actor, blank.name: picking(blank, [choice])})
            if blank.shape == "cards" and (hand := choices_of(blank, plain, state)):
                yield completed(move, state, {**actor, "cards": picking(blank, hand)})


def refusals(scene, role, tried):
    """Each offered command that is refused. One that was `tried` in an earlier state is tried again only if due."""
    state = (scene if role.player is None else scene.seen_by(role.player)).state
    table = trial_table(state)
    for move in moves(state, role):
        is_new = (key := repr((move.command, move.blanks))) not in tried
        tried.add(key)
        if move.command["do"] in NO_CHOICE_IS_ENOUGH or not (is_new or move.due):
            continue
        for command in commands_of(move, state):
            try:
                why = why_refused(table, role.permitted(state, read_command(table.rules, command)))
            except Refused as refusal:
                why = refusal
            if why is not None:
                yield role.player, command, str(why)


def random_scene(rules, chance):
    """The random abilities call for saves that only some games can make, so others keep to plain fighters."""
    with suppress(Refused):
        return start(**random_play.random_setup(rules, chance, able=True))
    return start(rules, cast=fighters(rules))


@pytest.mark.parametrize("rules", rule_set_names())
def test_each_single_choice_is_accepted(rules, monkeypatch, seed=0):
    monkeypatch.setattr(random_play, "note", lambda _: None)
    chance, tried = Random(f"{rules} {seed}"), set()
    scene = random_scene(rules, chance)
    for number in range(120):
        command = random_play.Player(scene.state, chance).command()
        if command["do"] == "open" and chance.random() < 0.3:
            command["technical"] = True
        with suppress(Refused):
            scene.do(command)
        if number % 15 == 14:
            assert [one for role in (MASTER, Role("ana")) for one in refusals(scene, role, tried)] == []
    assert len(tried) > 30
