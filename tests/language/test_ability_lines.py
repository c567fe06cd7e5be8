"""Typed lines for abilities, conditions and consequences, in each language."""

import json

import pytest

from scenelog.scenes import Campaign, Refused
from scenelog.scenes.lines import complete, localised_line, parse_line
from scenelog.scenes.rules import read_command
from scenelog.text.messages import LANGUAGES, speaking

SHEET = {
    "resources": {"PV": 30, "Mana": 4},
    "defence": 10,
    "attributes": {"Might": 1, "Discipline": 1},
    "skills": {"Climb": 1},
    "attacks": {"Claw": {"attribute": "Might", "damage": "d6", "cost": 2}},
}
ABILITIES = {
    "Blast": {"targets": 3, "save": {"attribute": "Might", "nd": 12}, "then": {"damage": 4, "type": "fire"}},
    "Mend": {"then": {"heal": 3}},
    "Smite": {"test": {"attribute": "Might"}},
    "Maul": {"parts": ["Claw", "Claw", "Claw"]},
    "Bless": {"sustained": True, "then": {"condition": "Lucky"}},
    "Shield": {"moment": "hit"},
}
GHOUL = {"hidden": True, "abilities": {"Wither": {"then": {"damage": 1, "type": "rot"}}, "Ward": {"on": "x"}}}


def table(rules="d20"):
    cast = dict.fromkeys(("Ana", "Bo", "Bat", "Bat 2", "Ogre"), SHEET)
    return Campaign().start(
        title="T",
        rules=rules,
        cast=cast | {"Sibyl": SHEET | {"player": "sam", "abilities": ABILITIES}, "Ghoul": SHEET | GHOUL},
        abilities={"Dart trap": {"targets": 2, "then": {"damage": 1}}},
        conditions={"On Fire": {"modifier": -1}, "Bênção": {"modifier": 1}},
    )


@pytest.fixture(scope="module")
def scene():
    played = table()
    for line in ("condition Ana,Bo Prone", "use Sibyl Bless Ana", "open climb single Ana 10"):
        played.do(line)
    return played


def command(scene, line):
    return read_command(scene.rule_set, parse_line(line, scene.rule_set, scene.state)).recorded()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("use Sibyl Blast Ogre Bat 2", {"who": "Sibyl", "name": "Blast", "target": ["Ogre", "Bat 2"]}),
        ("use s mend", {"who": "Sibyl", "name": "Mend"}),
        ("utiliser sib maul Ana Ana Bo", {"who": "Sibyl", "name": "Maul", "target": ["Ana", "Ana", "Bo"]}),
        ('usar "Dart trap" Ana Bo', {"name": "Dart trap", "target": ["Ana", "Bo"]}),
        ("use dart trap adv Ana", {"name": "Dart trap", "advantage": True, "target": ["Ana"]}),
        ("react sib sh", {"who": "Sibyl", "name": "Shield"}),
        ("auto sib shield to miss", {"who": "Sibyl", "name": "Shield", "auto": "to-miss"}),
        ("change Ana Bo -2 man", {"who": ["Ana", "Bo"], "by": -2, "resource": "Mana"}),
        ("change who=an,og -1d6 a fall", {"who": ["Ana", "Ogre"], "by": "-1d6", "reason": "a fall"}),
        ("change Ana -2 Bo stabbed her", {"who": "Ana", "by": -2, "reason": "Bo stabbed her"}),
        ("condition Ana,Bo on fire", {"who": ["Ana", "Bo"], "name": "On Fire"}),
        ("condição Ana bencao 1d4", {"who": "Ana", "name": "Bênção", "modifier": "1d4"}),
        ("condition Ana On", {"who": "Ana", "name": "On"}),
        ("condition Ana Bat -2", {"who": "Ana", "name": "Bat", "modifier": -2}),
        ("condition Ana advantage -2", {"who": "Ana", "name": "advantage", "modifier": -2}),
        ("condition Ana Raging halves", {"who": "Ana", "name": "Raging", "halves": True}),
        ("clear Ana Bo pro", {"who": ["Ana", "Bo"], "name": "Prone"}),
        ("clear sib bl", {"who": "Sibyl", "name": "Bless"}),
        ("damage 5 target=Ana", {"dice": "5", "target": "Ana"}),
        ("damage 2d6 fire target=Ana,Bo", {"dice": "2d6", "type": "fire", "target": ["Ana", "Bo"]}),
        ("dano 2d6 fogo Ana Bo", {"dice": "2d6", "type": "fogo", "target": ["Ana", "Bo"]}),
        ("damage Ana 2d6 Bo", {"who": "Ana", "dice": "2d6", "target": "Bo"}),
        ("damage Bat 2", {"who": "Bat 2"}),
        ("damage Ana Bat 2", {"who": "Ana", "target": "Bat 2"}),
        ("condition Ana Bo Helpless", {"who": ["Ana", "Bo"], "name": "Helpless"}),
        ("condition Ana B", {"who": "Ana", "name": "B"}),
        ("help Bo Ana", {"who": "Bo", "helps": "Ana"}),
        ("help Bo Ana climb Climb", {"who": "Bo", "helps": "Ana", "challenge": "climb", "skill": "Climb"}),
        ("declare Parry Claw targeted", {"name": "Parry", "on": ["Claw"], "targeted": True}),
        ("open x initiative each_round", {"id": "x", "kind": "initiative", "each_round": True}),
        ("open x single nd=10,12,épica", {"id": "x", "kind": "single", "nd": [10, 12, 40]}),
        (
            "correct 2 why set.saves.og.modifiers.cover=2",
            {"step": 2, "reason": "why", "set": {"saves": {"Ogre": {"modifiers": {"cover": "2"}}}}},
        ),
        (
            'teste Ana 5 então=[{quando:falha, dano:1d6},{quando:sempre, dizer:"Frio: muito, muito"}]',
            {
                "who": "Ana",
                "nd": 5,
                "then": [
                    {"when": ["failure"], "damage": "1d6"},
                    {"when": ["always"], "say": "Frio: muito, muito"},
                ],
            },
        ),
        (
            "define abilities.X.then={save:{attribute:Mi, nd:5}}",
            {"abilities": {"X": {"then": [{"save": {"attribute": "Mi", "nd": 5}}]}}},
        ),
    ],
)
def test_a_line_means(scene, typed, meant):
    assert {field: value for field, value in command(scene, typed).items() if field != "do"} == meant


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("use Sibyl Blsat", "Sibyl has no ability “Blsat”. Did you mean “Blast”?"),
        ("use Sibyl shield", "Shield is a reaction."),
        ("attack Sibyl blast Ogre", "Blast is an ability."),
        ("react Ana Shield", "neither the sheet nor the scene has a reaction “Shield”."),
        ("damage Ana 2d6 Orge", "Did you mean “Ogre”?"),
        ("damage 2d6 fier Ana", "Did you mean “fire”?"),
        ("condition Ana Dazed dis", "the attribute “Discipline” or the flag “disadvantage”"),
        ("damage Ana 2d6 crit", "“crit” fits no field"),
        ("change Ana resource=PV Bo -2", "“Bo” fits no field"),
        ("test Ana 5 then=[{damage:1},oops]", "“then” must be a table of names and values, not oops."),
        pytest.param("test Ana 5 then=" + "{then:" * 5000 + "}" * 5000, "too deeply", id="deep"),
    ],
)
def test_a_line_is_refused(scene, typed, told):
    with pytest.raises(Refused) as caught:
        command(scene, typed)
    assert told in str(caught.value)


def test_a_type_of_damage_does_not_take_the_start_of_a_name():
    scene = table()
    scene.do('join "Fire Imp"')
    assert command(scene, "damage Ana 2d6 fire")["target"] == "Fire Imp"
    with pytest.raises(Refused, match="type=fire or who=Fire Imp"):
        command(scene, "damage 2d6 fire target=Ana")


def deepest_list():
    condition = {"condition": 'A "b", {c}', "until": "turn", "rolls": ["attack", "save"], "halves": False}
    consequence = condition | {"ends_on": {"attribute": "Might", "nd": "8+{Heavy Arms}"}, "to": "self"}
    for _ in range(5):
        consequence = {"save": {"nd": 5}, "when": ["failure"], "then": [consequence, {"damage": "d6ro=1"}]}
    return [consequence]


@pytest.mark.parametrize("tongue", LANGUAGES)
@pytest.mark.parametrize(
    "written",
    [
        {"do": "test", "who": "Ana", "nd": 5, "then": deepest_list()},
        {"do": "edit", "who": "Ana", "abilities": {"Big. Blast": {"then": deepest_list()}}},
        {"do": "condition", "who": ["Ana", "Bat 2"], "name": "X", "until": "turn", "each_turn": []},
        {"do": "correct", "step": 1, "reason": "x", "set": {"then": [{"when": ["failure"], "say": "a, b"}]}},
    ],
    ids=lambda written: written["do"],
)
def test_a_command_told_as_a_line_reads_back(scene, written, tongue):
    stored = read_command(scene.rule_set, written).recorded()
    with speaking(tongue):
        assert command(scene, localised_line(stored, scene.rule_set)) == stored


def test_a_typed_correction_replaces_the_consequences_of_an_ability():
    scene = table()
    step = scene.do("edit Ana abilities.Jab.then={damage:1}").number
    scene.do("use Ana Jab Bo")
    scene.do(f"correct {step} harder set.abilities.Jab.then=[{{damage:2}}, {{damage:3}}]")
    assert scene.state.cast["Bo"].health.current == 25


def in_rounds(rules):
    scene = table(rules)
    scene.do("open order initiative Sibyl Ogre Might")
    scene.do("finish order")
    if scene.state.turns.current != "Sibyl":
        scene.do("end-turn")
    return scene


def test_a_player_may_leave_out_their_own_name():
    scene = in_rounds("d20")
    assert scene.do_as("sam", "use mend Ogre").command["who"] == "Sibyl"
    assert scene.do_as("sam", "auto shield never").command["who"] == "Sibyl"


def test_only_a_line_that_would_play_no_cards_must_name_them():
    scene = in_rounds("luck-cards")
    for line in ("attack Sibyl Claw Ogre", "attack Sibyl Claw Ogre spend=2"):
        with pytest.raises(Refused, match="names no card"):
            scene.do(line)
    scene.do("attack Sibyl Claw Ogre spend=1")
    with pytest.raises(Refused, match="names no card"):
        scene.do("continue Sibyl")
    scene.do("continue Sibyl none")
    assert [command(scene, line)["do"] for line in ("use sib mend", "react sib shield")] == ["use", "react"]


def test_a_long_action_that_is_no_attack_goes_on_without_cards():
    scene = in_rounds("luck-cards")
    scene.do("act Sibyl Ritual cost=2 spend=1")
    scene.do("continue Sibyl")
    assert scene.state.turns.pending == {}


def test_the_test_of_an_ability_waits_for_its_cards():
    scene = table("luck-cards")
    scene.do("use Sibyl Smite Ogre")
    assert scene.state.waiting.who == "Sibyl"
    scene.do_as("sam", f"play {scene.state.cast['Sibyl'].hand[0].name}")
    assert scene.state.waiting is None


def offered(scene, line, state=None):
    return [one.text for one in complete(line, scene.rule_set, state or scene.state) if one.text[-1] != "="]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("use s", ["Sibyl", "Smite"]),
        ("use da", ['"Dart trap"']),
        ("use sib bl", ["Blast", "Bless"]),
        ("use sib blast o", ["Ogre"]),
        ("react sib s", ["Shield"]),
        ("condition Ana o", ["Ogre", '"On Fire"']),
        ("clear sib bl", ["Bless"]),
        ("auto sib shield t", ["to-miss"]),
        ("damage 2d6 fi", ["fire"]),
    ],
)
def test_completion(scene, typed, names):
    assert offered(scene, typed) == names


@pytest.mark.parametrize(
    ("typed", "secret"),
    [("use wi", "Wither"), ("use Ghoul wi", "Wither"), ("react name=wa", "Ward"), ("damage d6 ro", "rot")],
)
def test_a_hidden_sheet_gives_a_player_no_name(scene, typed, secret):
    assert (offered(scene, typed), offered(scene, typed, scene.seen_by("sam").state)) == ([secret], [])
    with pytest.raises(Refused) as caught:
        scene.do_as("sam", typed)
    assert secret not in json.dumps(caught.value.data())
