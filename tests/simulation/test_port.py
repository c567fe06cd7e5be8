"""The interpreter, unchanged, runs in NumPy lanes, and each lane ends as a table does with its dice."""

from hypothesis import note
from simulation.lanes import LaneWorld, SiteDice

from chance import plays
from scenelog.events import Harmed
from scenelog.scenes.commands import Use
from scenelog.scenes.rules import Table
from scenelog.scenes.rules.decide import play
from support import start

LANES = 24
GAME = {"based_on": "d20", "dying": {"save": {"nd": 10}}}
SAVE, TEST = {"attribute": "Might", "nd": 12}, {"attribute": "Might"}
ROUNDS = [
    "open id=order kind=initiative attribute=Might",
    *(f"test who={who} challenge=order faces={face}" for who, face in (("Ana", 15), ("Rat", 10), ("Bat", 5))),
    *["end-turn"] * 3,
]


def any_consequence(chance, *, after_roll, nested=False):
    amount, name = chance.choice(["1d6", "2d4+1", 3, "1d4-2"]), chance.choice(["Hex", "Ward"])
    terms = chance.choice([{"modifier": -4}, {"defence": -5}, {"resists": ["fire"]}, {"halves": True}])
    damage = {"damage": amount, "type": "fire", "half": after_roll and chance.random() < 0.5}
    kinds = [damage, damage, damage, {"heal": amount}, {"temporary": amount}, {"condition": name, **terms}]
    kinds += [{"clear": name}, {"change": "1d4-3", "resource": "PM"}, {"release": True, "to": "self"}]
    if not nested and chance.random() < 0.25:
        return {"save": SAVE, "then": [any_consequence(chance, after_roll=True, nested=True)]}
    return chance.choice(kinds) | ({"to": "self"} if chance.random() < 0.2 else {})


def any_ability(chance):
    roll = chance.choice([{"test": TEST}, {"test": TEST}, {"save": SAVE}, {}])
    return roll | {
        "then": [any_consequence(chance, after_roll=bool(roll)) for _ in range(chance.randint(2, 4))]
    }


def any_sheet(chance, **abilities):
    raised = {"condition": "Up", "to": "self", "defence": 4, "until": chance.choice(["turn", "settled"])}
    then = [raised, *chance.choice([[], [{"damage": "1d6"}], [{"cancel": True}]])]
    shield = {
        "moment": "hit",
        "cost": 0,
        "uses": {"PM": 1},
        "auto": chance.choice(["to-miss", "always"]),
        "then": then,
    }
    return {
        "attributes": {"Might": 2},
        "resources": {"PV": chance.choice([9, 4]), "PM": chance.choice([1, 2])},
        "defence": 9,
        "reduction": chance.choice([0, 1]),
        "vulnerable": chance.choice([[], ["fire"]]),
        "abilities": abilities | {"Shield": shield},
    }


def any_scene(chance, *, in_parts):
    own = {"One": any_ability(chance), "Two": any_ability(chance)}
    own["It"] = {"parts": ["One", "Two", "One"]} if in_parts else any_ability(chance) | {"targets": 2}
    own["It"]["sustained"] = chance.random() < 0.5
    cast = {"Ana": any_sheet(chance, **own), "Rat": any_sheet(chance), "Bat": any_sheet(chance)}
    note(cast)
    return start(GAME, *ROUNDS, "change who=Ana,Rat by=-2", cast=cast, reactions={})


@plays(60)
def test_each_lane_ends_as_the_table_does(chance):
    in_parts = chance.random() < 0.5
    scene = any_scene(chance, in_parts=in_parts)
    state, targets = scene.replay(), ["Rat", "Rat", "Bat"] if in_parts else ["Rat", "Bat"]
    named = {one.name: one for one in state.cast["Ana"].sheet.abilities}
    world = LaneWorld(state, scene.rule_set, LANES)
    parts = [named[name] for name in named["It"].parts or ["It"]]
    world.use("Ana", parts, targets, in_parts=in_parts, sustained=named["It"].sustained)
    state.step += 1
    for lane in range(LANES):
        with state.undo.trial():
            events = play(
                Table(state, scene.rule_set, SiteDice(lane)), Use(who="Ana", name="It", target=targets)
            )
            for who, one in state.cast.items():
                in_lane = [
                    world.current[who, "PV"][lane],
                    world.current[who, "PM"][lane],
                    world.buffer[who][lane],
                ]
                assert in_lane == [*(each.current for each in one.resources), one.temporary], (who, events)
                assert world.down[who][lane] == one.down
                harms = (each.dealt for each in events if type(each) is Harmed and each.who == who)
                assert world.harmed[who][lane] == sum(harms)
                if state.turns and state.turns.current == "Ana":  # A new turn ends conditions by itself.
                    assert world.borne[who][lane] == one.conditions
