"""A small cast for the tests of abilities. In `d20`, every bonus is 0, so a face is its total."""

import pytest

from scenelog.scenes import Campaign, Refused

MIGHT = {"attribute": "Might"}
SWORD = {"Sword": MIGHT | {"damage": "1d8"}}


def save(nd):
    return MIGHT | {"nd": nd}


def sheet(rules="d20", **fields):
    might = "d20+0" if rules == "attribute-dice" else 0
    plain = {"attributes": {"Might": might}, "resources": {"PV": 20, "PM": 5}, "defence": 10}
    return plain | {"attacks": SWORD} | fields


def arena(rules="d20", campaign=None, *, ana=(), bo=(), orc=(), **setup):
    """Ana and Bo, who have players, and an Orc. Each keyword adds to that character's sheet."""
    cast = {
        "Ana": sheet(rules, **{"player": "ana"} | dict(ana)),
        "Bo": sheet(rules, **{"player": "bo"} | dict(bo)),
        "Orc": sheet(rules, **dict(orc)),
    }
    return (campaign or Campaign()).start(title="Arena", rules=rules, cast=cast, **setup)


def in_rounds(scene, current="Ana", **terms):
    """Start rounds in the order Ana, Bo, Orc, and pass turns until it is the `current` character's."""
    scene.do("open", id="fight", kind="initiative", attribute="Might", **terms)
    for who, face in (("Ana", 9), ("Bo", 6), ("Orc", 3)):
        scene.do("test", who=who, challenge="fight", faces=face)
    while scene.state.turns.current != current:
        scene.do("end-turn")
    return scene


def health(scene, *who):
    return [scene.state.cast[name].health.current for name in who or ("Ana", "Bo", "Orc")]


def left(scene, who, resource="PM"):
    return next(one.current for one in scene.state.cast[who].spendable if one.name == resource)


def conditions(scene, who):
    return [one.name for one in scene.state.cast[who].conditions]


def totals(scene):
    """The totals of the latest step's rolls."""
    return [roll.total for roll in scene.state.rolls if roll.step == scene.state.step]


def refused(scene, do, **fields):
    """The refusal of a command, which must have changed nothing."""
    receipt, before = scene.receipt, scene.replay()
    with pytest.raises(Refused) as caught:
        scene.do(do, **fields)
    assert (scene.receipt, scene.state) == (receipt, before)
    return caught.value


def audits(scene):
    """True if the scene passes its audit, for the game master and for each player."""
    return [view.audit().problems for view in (scene, scene.seen_by("ana"), scene.seen_by("bo"))] == [[]] * 3
