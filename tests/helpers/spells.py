"""A small party with abilities of every kind, for the tests of how they are told."""

from scenelog.app.narration import explain, narrate, plain
from scenelog.scenes import Campaign

ABILITIES = {
    "Blast": {
        "uses": {"PM": 1},
        "targets": 3,
        "save": {"attribute": "Speed", "nd": 14},
        "then": [{"damage": "3d6", "type": "fire", "half": True}, {"condition": "Singed"}],
    },
    "Mend": {"then": [{"heal": "1d8+3"}]},
    "Ward": {"then": [{"temporary": "1d6"}]},
    "Bless": {"sustained": True, "then": [{"condition": "Blessed"}]},
    "Dart": {"test": {"attribute": "Speed"}, "then": [{"damage": 2}, {"say": "It stings."}]},
    "Hex": {"then": [{"condition": "Poisoned"}]},
    "Shield": {
        "moment": "hit",
        "uses": {"PM": 1},
        "then": [{"condition": "Shielded", "to": "self", "defence": 3, "until": "settled"}],
    },
    "Dodge": {"moment": "hit", "test": {"attribute": "Speed", "against": "roll"}, "then": [{"cancel": True}]},
}
CONDITIONS = {
    "Blessed": {"modifier": "1d4", "rolls": ["attack", "save"]},
    "Poisoned": {"each_turn": [{"damage": 2}], "ends_on": {"attribute": "Speed", "nd": 12}},
}
TRAPS = {"Spikes": {"targets": 2, "then": [{"damage": "2d6"}]}}
_BODY = {"attributes": {"Speed": 0}, "resources": {"PV": 30, "PM": 5}, "defence": 10}
_CLUB = {"Club": {"attribute": "Speed", "damage": "1d8"}}

BLAST = {"do": "use", "who": "Wren", "name": "Blast", "target": ["Ogre", "Imp"], "damage_faces": [6, 5, 4]}
CLUB = {"do": "attack", "who": "Ogre", "name": "Club", "target": "Wren", "faces": [11]}
SHIELD = {"do": "react", "who": "Wren", "name": "Shield"}
END_TURN = {"do": "end-turn"}
ROUNDS = (
    {"do": "open", "id": "fight", "kind": "initiative", "who": ["Wren", "Ogre"]},
    {"do": "test", "who": "Wren", "challenge": "fight", "faces": [9]},
    {"do": "test", "who": "Ogre", "challenge": "fight", "faces": [2]},
)
"""Three steps, after which it is Wren's turn."""
HIT = (*ROUNDS, END_TURN, CLUB)
"""Five steps, after which the table waits for Wren to answer a hit."""


def party(*commands, hidden=(), campaign=None, **setup):
    """A d20 scene with Wren, who has the abilities, an Ogre and an Imp, after these commands."""
    cast = {
        "Wren": _BODY | {"player": "wes", "abilities": ABILITIES},
        "Ogre": _BODY | {"player": "olga", "attacks": _CLUB},
        "Imp": _BODY | {"player": "ian", "resists": ["fire"], "reduction": 1},
    }
    cast = {who: sheet | {"hidden": who in hidden} for who, sheet in cast.items()}
    scene = (campaign or Campaign()).start(
        rules="d20", title="Spells", cast=cast, conditions=CONDITIONS, abilities=TRAPS, **setup
    )
    for command in commands:
        scene.do(command)
    return scene


def use(name, target=None, **fields):
    return {"do": "use", "who": "Wren", "name": name, **({"target": target} if target else {}), **fields}


def tidy(spans):
    """A line with single spaces, and without a health bar or the origin of its dice."""
    return " ".join(word for word in plain(spans).split() if word.strip("█·") and word != "typed-in")


def told(recording, number=None):
    """The story of a step, by default the last."""
    number = recording.last_step if number is None else number
    return next(list(map(tidy, narrate(*at))) for at in recording.timeline() if at[0].number == number)


def explained(recording, number=None):
    sections = explain(recording, recording.last_step if number is None else number)
    return {one.heading: list(map(tidy, one.lines)) for one in sections}
