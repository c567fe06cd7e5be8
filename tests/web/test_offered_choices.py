"""Each single choice that a move offers is accepted by the rules, unless a secret stands in the way."""

from contextlib import suppress
from random import Random

import pytest
from web.test_moves import ANA, blanks, offered

import random_play
from scenelog.scenes import Refused
from scenelog.scenes.moves import Role, correction_form, moves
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
NEEDS_MORE = (("who", "open"), ("knows", "join"))
"""A challenge may need several characters, and an ability may need an attribute or a resource."""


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
    if "bonus_action" in [one.name for one in move.blanks if one.default]:
        command["bonus_action"] = True
    while blank := next((one for one in move.asked(command) if is_lacking(one, command)), None):
        if (choices := choices_of(blank, command, state)) is not None:
            value = picking(blank, choices[: 2 if command["do"] == "open" else 1])
        elif blank.name == "draws":
            value = drawn(state, command)
        else:
            value = next(
                one for one in (blank.default, blank.most, WRITTEN.get(blank.name, 2)) if one is not None
            )
        (command.setdefault("tests", {}).setdefault(blank.of, {}) if blank.of else command)[blank.name] = (
            value
        )
    return command


def drawn(state, command):
    """Real cards, for a play or for a whole hand."""
    player, cards = random_play.Player(state, Random(0)), command.get("cards", [])
    player.who = command["who"]
    return player.draws(len(cards) or state.cast[player.who].sheet.hand_size, cards)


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
            elif not blank.of and blank.name not in actor and (blank.name, plain["do"]) not in NEEDS_MORE:
                for choice in choices_of(blank, plain, state) or ():
                    yield completed(move, state, {**actor, blank.name: picking(blank, [choice])})
            if blank.shape == "cards" and (hand := choices_of(blank, plain, state)):
                yield completed(move, state, {**actor, "cards": picking(blank, hand)})


def refusals(scene, role, tried):
    """Each offered command that is refused. A move that was `tried` before is tried again only if due."""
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
def test_each_single_choice_is_accepted(rules, monkeypatch):
    monkeypatch.setattr(random_play, "note", lambda _: None)
    chance, tried = Random(rules), set()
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


def choices(scene, name, role=ANA, given=None, **command):
    blank = blanks(scene, role, **command)[name].given(given or {})
    return blank.choices, blank.required


def test_a_player_can_only_spend_what_is_left():
    scene = start("d10", cast={"Ada": {"player": "ana", "resources": {"HP": 9, "Mana": 2, "Ki": 1}}})
    play(scene, "change who=Ada resource=Ki by=-1")
    assert blanks(scene, do="change")["by"].most == -1
    assert choices(scene, "resource", do="change") == (("HP", "Mana"), False)
    assert blanks(scene, MASTER, do="change")["by"].most is None


def test_a_joint_test_takes_one_card():
    scene = start(
        "luck-cards", "open id=gate kind=joint nd=9 attribute=Wits", "open id=wall kind=single who=Ada nd=9"
    )
    joint, single = (blanks(scene, do="play", challenge=name)["cards"] for name in ("gate", "wall"))
    assert [(one.required, one.most) for one in (joint, single)] == [(True, 1), (False, None)]


def test_help_binds_the_attribute_of_the_one_who_was_helped():
    scene = start("d20", "open id=wall kind=opposed who=Ada,Ben")
    play(scene, "help who=Cid helps=Ada challenge=wall attribute=Wits effects=situation faces=15")
    roll = {"do": "test", "challenge": "wall"}
    assert choices(scene, "attribute", **roll)[0] == ("Wits",)
    assert [choices(scene, "attribute", MASTER, {"who": who}, **roll)[0] for who in ("Ada", "Ben")] == [
        ("Wits",),
        ("Wits", "Might"),
    ]


def test_a_spent_approach_is_barred():
    scene = start("attribute-dice", "open id=lore kind=extended form=free who=Ada nd=1 successes=9")
    play(scene, "test who=Ada challenge=lore attribute=Wits skill=Climb approach=up")
    play(scene, "test who=Ada challenge=lore attribute=Might approach=push")
    roll = {"do": "test", "challenge": "lore"}
    skill = blanks(scene, **roll)["skill"]
    assert (skill.barred, "Climb" in skill.choices) == ((("Climb", "spent"),), False)
    assert list(refusals(scene, ANA, set())) == []


ARMED = {"resources": {"HP": 5}, "defence": 5, "attacks": {"Axe": {"damage": "1"}}}
SKIRMISH = {
    "Ada": {**ARMED, "player": "ana"},
    "Ben": {**ARMED, "player": "bruno"},
    "Slime": {"resources": {"HP": 5}},
    "Shade": {"resources": {"HP": 5}, "hidden": True},
}


def test_a_target_list_says_who_is_down_or_has_no_defence_and_nothing_of_a_hidden_sheet():
    scene = start("d10", "change who=Ben by=-5", cast=SKIRMISH)
    attack = {"do": "attack", "who": "Ada", "name": "Axe"}
    seen, known = (blanks(scene, role, **attack)["target"] for role in (ANA, MASTER))
    assert (seen.choices, seen.barred) == (("Ben", "Shade"), (("Slime", "no-defence"),))
    assert known.barred == (("Slime", "no-defence"), ("Shade", "no-defence"))
    assert seen.unlikely == known.unlikely == (("Ben", "down"),)


def test_an_attack_that_can_never_be_made_is_not_offered():
    attacks = {"Axe": {"attribute": "Might"}, "Hex": {}}
    scene = start("attribute-dice", cast=fighters("attribute-dice"))
    scene.do("edit", who="Ada", attacks=attacks)
    assert {move.command["name"] for move in offered(scene) if move.command["do"] == "attack"} == {
        "Strike",
        "Axe",
    }


def test_a_correction_asks_for_nothing_that_its_step_did_without():
    scene = start("d10", "open id=wall kind=single who=Ada nd=5", "test who=Ada challenge=wall")
    form = correction_form(scene.state, scene.rule_set, MASTER, 2)
    asked = {blank.name: blank.given(form.command) for blank in form.blanks}
    assert [name for name, blank in asked.items() if blank.required] == ["who"]
    assert asked["nd"].choices == asked["target"].choices == ()
