"""A fight with a rat, for the tests of corrections that add dice or pass turns."""

import verify_export
from scenelog.projections import report
from scenelog.scenes import Recording
from scenelog.scenes.scene import source_of
from scenelog.scenes.storage.streams import players_of
from support import exported, start

_SWORD = {"attacks": {"Sword": {"damage": "1d8"}}, "defence": 12, "side": "party", "attributes": {"Might": 0}}
CAST = {
    "Ana": {"player": "ana", "resources": {"PV": 20}} | _SWORD,
    "Rat": {
        "resources": {"PV": 9},
        "defence": 12,
        "attacks": {"Bite": {"damage": "1d4"}},
        "attributes": {"Might": 0},
    },
    "Bo": {"player": "bruno", "resources": {"PV": 20}} | _SWORD,
}
ROUNDS = (
    "open id=fight kind=initiative who=Ana,Rat,Bo attribute=Might",
    *(f"test who={who} challenge=fight faces={face}" for who, face in (("Ana", 18), ("Rat", 12), ("Bo", 6))),
)
"""Four steps, after which the order is Ana, Rat, Bo."""
MISS = "attack who=Ana name=Sword target=Rat faces=10"
KILL = "attack who=Ana name=Sword target=Rat faces=13 damage_faces=8"
TWO_ROUNDS = ("end-turn", "act who=Bo name=Search", "end-turn", "end-turn", "act who=Bo name=Listen")
"""What follows Ana's first turn, if the rat is down."""


def rat_fight(*lines, health=9, rat=(), **setup):
    """The fight after these lines, the first of which is step 5."""
    cast = CAST | {"Rat": CAST["Rat"] | {"resources": {"PV": health}} | dict(rat)}
    return start("d20", *ROUNDS, *lines, cast=cast, reactions={}, **setup)


def check_every_copy(scene, folder):
    """Each reader's export replays to their state, and passes both verifiers."""
    assert scene.replay() == scene.state
    for view in (
        scene,
        *map(scene.seen_by, players_of(source_of(scene))),
        scene.seen_by("nobody", stranger=True),
    ):
        copy = Recording.load(file := exported(view, folder / "copy.jsonl"))
        assert copy.audit(receipts=[scene.receipt]).problems == []
        assert verify_export.verify(file, [scene.receipt])[1].startswith("OK")
        assert report(copy.replay()) == report(view.replay())
