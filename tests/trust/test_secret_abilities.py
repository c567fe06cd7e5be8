"""Twin scenes that differ only in a secret ability, cost, choice or consequence look the same to a player."""

import re

import pytest
from freezegun import freeze_time

import verify_export
from scenelog.app.narration import explain, plain
from scenelog.app.narration.status import sheets, status
from scenelog.events import KeyUsed, picks_target
from scenelog.projections import report
from scenelog.scenes import Campaign, Refused
from support import exported, fighters, start, story_text

ORDER = [
    {"do": "open", "id": "order", "kind": "initiative", "who": ["Ada", "Ogre", "Ben"]},
    *(
        {"do": "test", "who": who, "challenge": "order", "faces": face}
        for who, face in (("Ada", 9), ("Ogre", 5), ("Ben", 2))
    ),
]
END = {"do": "end-turn"}
ROUND = [*ORDER, END, END, END]
"""Everyone has had a turn, and so can react. It is Ada's again."""
STRIKE = {"do": "attack", "who": "Ada", "name": "Strike", "target": "Ogre", "faces": 19}
PROBES = (
    "use Ben Ogre",
    "use who=Ben name=Pit",
    "react who=Ben name=Ward",
    "attack who=Ben name=Strike target=Ogre",
    "test who=Ben nd=21",
    "auto who=Ben name=Ward",
    "pass who=Ogre",
)


def ogre(twin, **abilities):
    """A hidden sheet on which every name and number differs between the twins."""
    word = ("Fury", "Malice")[twin]
    return {
        "hidden": True,
        "attributes": {word: 1 + twin, "Wits": 0},
        "resources": {"PV": 70 + twin, word: 5 + twin},
        "defence": 4 + twin,
        "abilities": {f"Spare {word}": {"then": [{"say": word}]}, **abilities},
    }


def two(twin):
    """A formula that comes to 2, and its faces."""
    return ("1d1+1", "2d1")[twin], [1] * (1 + twin)


def use(name, target=None, **fields):
    return {"do": "use", "who": "Ogre", "name": name, **({"target": target} if target else {}), **fields}


def spell(twin):
    word, (dice, faces) = ("Fury", "Malice")[twin], two(twin)
    roar = {
        "uses": {word: 1 + twin},
        "targets": 2 + twin,
        "save": {"attribute": "Wits", "nd": f"{10 + twin}+{word}"},
        "then": [{"damage": dice, "half": True}],
    }
    return ogre(twin, Roar=roar), [use("Roar", ["Ada", "Ben"], faces=[1, 19], damage_faces=faces)], {}


def awaited_saves(twin):
    sheet, (used,), _ = spell(twin)
    answers = [{"do": "test", "who": "Ada", "faces": 1, "damage_faces": used["damage_faces"]}]
    return sheet, [use("Roar", ["Ada", "Ben"]), *answers], {"options": {"own_saves": True}}


def planned_fight(twin):
    """The plans differ in all but what comes of them."""
    when = ("health > 1", "foes < 9")[twin]
    plan = [{"use": "Slam", "target": ("weakest-foe", "strongest-foe")[twin], "when": when}]
    slam = {"targets": 2, "then": [{"damage": 999}]}
    return ogre(twin, Slam=slam) | {"plan": plan}, [*ORDER, END, {"do": "fight"}], {}


def aimed(twin):
    aiming = ({"aim": "weakest-foe"}, {"aim": "strongest-foe", "target": ["Ada"]})[twin]
    hurt = {"do": "change", "who": "Ada", "by": -1}
    return ogre(twin, Slam={"then": [{"damage": 1}]}), [hurt, *ORDER, END, use("Slam") | aiming], {}


def random_target(twin):
    """Ben is picked by a die of another size, and by another face."""
    order = [
        ORDER[0] | {"who": ["Ada", "Ogre", "Ben", "Cid"]},
        *ORDER[1:],
        ORDER[1] | {"who": "Cid", "faces": 1},
    ]
    slam = use("Slam", (None, ["Ben", "Cid"])[twin], aim="random-foe", damage_faces=2 - twin)
    return ogre(twin, Slam={"then": [{"damage": 1}]}) | {"side": "ogres"}, [*order, END, slam], {}


def spare_faces(twin):
    dice, faces = two(twin)
    sting = {"save": {"nd": 5 + twin}, "then": [{"damage": dice}]}
    answer = {"do": "test", "who": "Ada", "faces": 19, "damage_faces": faces}
    return ogre(twin, Sting=sting), [use("Sting", "Ada"), answer], {"options": {"own_saves": True}}


def shield(twin, **more):
    warded = {"condition": "Warded", "to": "self", "defence": 30 + twin, "until": "turn"}
    return {"moment": "hit", "uses": {"PV": 1 + twin}, "then": [warded], **more}


def chosen_shield(twin):
    others = {"Sidestep": {"moment": "hit", "then": [{"cancel": True}]}} if twin else {}
    return (
        ogre(twin, Ward=shield(twin), **others),
        [*ROUND, STRIKE, {"do": "react", "who": "Ogre", "name": "Ward"}],
        {},
    )


def automatic_shield(twin):
    auto = {"do": "auto", "who": "Ogre", "name": "Ward", "auto": ("always", "to-miss")[twin]}
    return ogre(twin, Ward=shield(twin)), [*ROUND, auto, STRIKE], {}


def unmade_reaction(twin):
    """One twin has a reaction that would not help, and the other has none."""
    weak = shield(0, auto="to-miss", then=[{"condition": "Warded", "to": "self", "defence": 1}])
    return ogre(twin, **({"Ward": weak} if twin else {})), [*ROUND, STRIKE], {}


def recovery(twin):
    then = [{"temporary": f"1d1+{3 + twin}"}, {"heal": f"1d1+{twin}"}]
    fall = {"do": "damage", "target": "Ogre", "dice": 4}
    return ogre(twin, Brace={"then": then}), [use("Brace"), fall], {}


def blessing(twin):
    blessed = {"do": "condition", "who": "Ogre", "name": "Blessed", "modifier": f"1d1+{twin}"}
    return ogre(twin), [blessed, {"do": "test", "who": "Ogre", "nd": 2}], {}


def poison_given(twin):
    poisoned = {
        "condition": "Poisoned",
        "each_turn": [{"damage": two(twin)[0]}],
        "ends_on": {"nd": 30 + twin},
    }
    steps = [use("Sting", "Ada"), *ORDER, END | {"faces": 3}]
    return ogre(twin, Sting={"sustained": bool(twin), "then": [poisoned]}), steps, {}


def poison_borne(twin):
    ticks = [{"damage": two(twin)[0]}, {"heal": f"1d1+{twin}"}]
    poisoned = {
        "do": "condition",
        "who": "Ogre",
        "name": "Poisoned",
        "each_turn": ticks,
        "ends_on": {"nd": 30 + twin},
    }
    return ogre(twin), [poisoned, *ORDER, END, END | {"faces": 3}], {}


def flat_damage(twin):
    hit = {"do": "test", "who": "Ogre", "nd": 1, "faces": 10}
    return (
        ogre(twin),
        [hit, {"do": "damage", "who": "Ogre", "target": "Ada", "dice": ("Fury+1", "Malice")[twin]}],
        {},
    )


def traps(twin):
    dice, faces = two(twin)
    darts = {"save": {"nd": 3}, "then": [{"damage": dice}]}
    defined = {"do": "define", "abilities": {("Gas", "Net")[twin]: darts}}
    sprung = {"do": "use", "name": "Darts", "target": "Ada", "faces": 19, "damage_faces": faces}
    return ogre(twin), [defined, sprung], {"abilities": {"Darts": darts} | ({"Pit": darts} if twin else {})}


def hidden_challenge(twin):
    dice, faces = two(twin)
    price = {"each": [{"when": "failure", "damage": dice}], "then": [{"when": "failure", "say": "x"}] * twin}
    terms = {"kind": "extended", "who": "Ada", "attribute": "Might", "skill": "Climb", "hidden": True}
    opened = {"do": "open", "id": "wall", "nd": (5, [6, 7])[twin], **terms, **price}
    roll = {"do": "test", "who": "Ada", "challenge": "wall", "faces": 8, "damage_faces": faces}
    return {}, [opened, roll], {"rules": "attribute-dice"}


def hidden_test(twin):
    price = {"then": [{"when": "failure", "damage": 3}]} if twin else {}
    held = {"do": "test", "who": "Ada", "nd": 3 + twin, "hidden": True, "hold": True, "faces": 10, **price}
    return ogre(twin), [held, {"do": "settle", "who": "Ada"}], {}


def secret_attack(twin):
    secret = STRIKE | {"secret": True, "faces": 18 + twin, "modifiers": {("fog", "sun")[twin]: twin}}
    return ogre(0, Ward=shield(0)), [*ROUND, secret, {"do": "react", "who": "Ogre", "name": "Ward"}], {}


def cancelled_blow(twin):
    dice, faces = two(twin)
    sheet = ogre(
        twin, Club={"test": {}, "then": [{"damage": dice}, *[{"say": "x", "when": "failure"}] * twin]}
    )
    duck = {"do": "react", "who": "Ada", "name": "Duck", "damage_faces": faces}
    reactions = {"Duck": {"moment": "hit", "cost": 0, "then": [{"cancel": True}]}}
    return sheet, [*ORDER, END, use("Club", "Ada", faces=19), duck], {"reactions": reactions}


def long_spell(twin):
    sheet, _, _ = spell(twin)
    sheet["abilities"]["Roar"] |= {"cost": 2, "test": {}, "save": None}
    begun = use("Roar", "Ada", spend=1, modifiers={("fog", "sun")[twin]: twin})
    return sheet, [*ORDER, END, begun, {"do": "continue", "who": "Ogre", "faces": 19}], {}


def corrected_save(twin):
    sheet, steps, _ = spell(twin)
    return sheet, [*steps, {"do": "correct", "step": 1, "set": {"faces": [19, 1]}, "reason": "misread"}], {}


STORIES = [
    planned_fight,
    aimed,
    random_target,
    *(
        spell,
        awaited_saves,
        spare_faces,
        chosen_shield,
        automatic_shield,
        unmade_reaction,
        recovery,
        blessing,
    ),
    *(poison_given, poison_borne, flat_damage, traps, hidden_challenge, hidden_test, secret_attack),
    *(cancelled_blow, long_spell, corrected_save),
]


def refused(scene, player, line):
    try:
        scene.fork(dice=[1] * 9).do_as(player, line)
    except Refused as refusal:
        return str(refusal)


def everything_shown(scene, player):
    view = scene.seen_by(player)
    shown = [list(view.export()), view.audit(), story_text(view), report(view.state)]
    shown += [[plain(line) for line in (*status(view.state), *sheets(view.state))]]
    shown += [explain(view, step) for step in range(view.last_step + 1)]
    return re.sub("[0-9a-f]{32,}", "#", repr(shown)).split(", ")


def played(story, twin, campaign=None):
    sheet, steps, setup = story(twin)
    with freeze_time("2030-01-01"):
        rules = setup.pop("rules", "d20")
        scene = start(rules, campaign=campaign, cast=fighters(rules) | {"Ogre": sheet}, seed=1, **setup)
        for command in steps:
            scene.do(command)
    return scene


@pytest.mark.parametrize("story", STORIES)
def test_twins_look_the_same_and_pass_every_check(story, tmp_path):
    one, other = played(story, 0), played(story, 1)
    assert report(one.state) != report(other.state)
    assert everything_shown(one, "bruno") == everything_shown(other, "bruno")
    assert [refused(one, "bruno", line) for line in PROBES] == [
        refused(other, "bruno", line) for line in PROBES
    ]
    for last in ({"do": "note", "text": "x"}, {"do": "reveal", "who": "Ogre"}, {"do": "reveal"}):
        other.do(last)
        for view in (other, other.seen_by("ana"), other.seen_by("bruno")):
            assert (view.audit().problems, "None" in story_text(view)) == ([], False)
            assert verify_export.verify(exported(view, tmp_path / "view.jsonl"), [])[0] == 0
    assert report(other.seen_by("bruno").state) == report(other.state)


@pytest.mark.parametrize("story", [recovery, automatic_shield, poison_given])
def test_twins_look_the_same_once_carried_into_another_scene(story):
    shown = []
    for twin in range(2):
        played(story, twin, campaign := Campaign())
        with freeze_time("2030-01-01"):
            later = campaign.start(title="Later", rules="d20", seed=2)
            later.do("carry", who=["Ada", "Ben", "Ogre"])
        assert later.audit().problems == later.seen_by("bruno").audit().problems == []
        shown.append(everything_shown(later, "bruno"))
    assert shown[0] == shown[1]


def test_only_its_player_sees_what_a_character_could_answer_with():
    cast = fighters("d20") | {"Ogre": ogre(0, Club={"test": {}, "then": [{"damage": "1d4"}]})}
    cast["Ada"] |= {"abilities": {"Ward": shield(0)}}
    scene = start("d20", cast=cast)
    for command in [*ORDER, END, use("Club", "Ada", faces=19)]:
        scene.do(command)
    own, other = (scene.seen_by(player).state.waiting for player in ("ana", "bruno"))
    assert [(one.who, one.choices, one.agenda) for one in (own, other)] == [
        ("Ada", ("Ward",), None),
        ("Ada", None, None),
    ]


def test_a_hidden_players_command_keeps_the_faces_of_another_hidden_sheet_from_them():
    cast = fighters("d20") | {
        "Ogre": ogre(0, Spikes={"moment": "hit", "auto": "always", "then": [{"damage": "2d3"}]})
    }
    cast["Ada"] |= {"hidden": True}
    scene = start("d20", cast=cast)
    for command in [*ROUND, STRIKE | {"damage_faces": [1, 2, 4]}]:
        scene.do(command)
    assert "damage_faces" not in "".join(scene.seen_by("ana").export())


def test_a_player_does_not_see_their_own_die_for_a_target_if_hidden_health_chose_its_size():
    plan = [{"use": "Strike", "target": "random-foe", "when": "target_health > 5"}]
    cast = {"Ada": fighters("d20")["Ada"] | {"plan": plan}, "Ogre": ogre(0), "Ben": ogre(1)}
    scene = start("d20", cast=cast)
    for command in [ORDER[0] | {"rounds": 1}, *ORDER[1:], {"do": "fight"}]:
        scene.do(command)
    shown = [
        ({one.event.dice for one in view.state.rolls if picks_target(one.event)}, key.key is None)
        for view in (scene, scene.seen_by("ana"))
        for key in view.events()
        if isinstance(key, KeyUsed)
    ]
    assert shown == [({(2,)}, False), ({()}, True)]
