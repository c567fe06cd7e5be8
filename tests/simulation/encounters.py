"""Scene files for the tests of simulations."""

from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files.scene_file import SceneFile
from scenelog.scenes.simulation.slow_path import SlowPath

RULES = ["attribute-dice", "d10", "d20", "luck-cards"]
ORDER = {"do": "open", "id": "order", "kind": "initiative", "attribute": "Might", "actions": 1}
FIGHT = [ORDER, {"do": "finish", "challenge": "order"}, {"do": "fight"}]
LOCK = [
    {"do": "open", "id": "lock", "kind": "single", "who": "Ana", "nd": 9, "attribute": "Might"},
    {"do": "finish", "challenge": "lock"},
]


def sheet(rules="d10", health=6, damage="1d6", **fields):
    return {
        "attributes": {"Might": "d8+2" if rules == "attribute-dice" else 2},
        "resources": {"PV": health},
        "defence": 7,
        "attacks": {"Hit": {"attribute": "Might", "damage": damage}},
        **fields,
    }


def encounter(rules="d10", steps=FIGHT, **cast):
    cast = cast or {"Ana": sheet(rules, 9, player="ana"), "Rat": sheet(rules, 4, count=2)}
    return SceneFile(Setup.read({"title": "Test", "rules": rules, "cast": cast}, "a test"), list(steps))


def by_the_rules(monkeypatch, simulation, runs):
    """The answer with the lanes shut, and with no run standing in for another."""
    with monkeypatch.context() as patched:
        patched.setattr("scenelog.scenes.simulation.batcher.why_not_the_game", lambda *_: SlowPath("python"))
        patched.setattr("scenelog.scenes.simulation.playing.RunSimulator.is_repeatable", False)
        return simulation.run(runs)
