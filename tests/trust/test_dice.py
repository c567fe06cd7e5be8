"""Keys, origins, requests and the spread of the faces."""

import json
import stat
from collections import Counter

import pytest

import verify_export
from scenelog.events import Rolled
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.dice import algorithm
from scenelog.scenes.dice.algorithm import Draws
from scenelog.scenes.fairness import chi_squared_tail
from scenelog.scenes.rules.games.d10 import D10
from support import ROOT, play, refusal, start

VECTORS = json.loads((ROOT / "verifier" / "vectors.json").read_text(encoding="utf-8"))


def chance_if_uniform(counts):
    mean = counts.total() / len(counts)
    return chi_squared_tail(sum((count - mean) ** 2 / mean for count in counts.values()), len(counts) - 1)


@pytest.mark.parametrize("sides", [2, 4, 6, 8, 10, 12, 20, 54, 100])
def test_faces_are_uniform(sides):
    keys = (Draws(number.to_bytes(32), "uid", "") for number in range(sides * 20))
    counts = Counter(draws.face(sides) for draws in keys for _ in range(10))
    assert sorted(counts) == list(range(1, sides + 1))
    assert chance_if_uniform(counts) > 0.001


def test_shuffles_are_uniform():
    counts = Counter(Draws(number.to_bytes(32), "uid", "").shuffle("abcd")[0] for number in range(2400))
    assert len(counts) == 24
    assert chance_if_uniform(counts) > 0.001


def test_a_biased_number_is_drawn_again(monkeypatch):
    monkeypatch.setattr(
        algorithm, "derive", lambda _key, *fields: (2**64 - 1 if fields[-1] == 0 else 1).to_bytes(8)
    )
    assert Draws(b"", "", "").face(6) == 2


@pytest.mark.parametrize("vector", VECTORS["faces"])
def test_both_implementations_give_the_published_faces(vector):
    key, uid, nonce = bytes.fromhex(vector["key"]), vector["uid"], vector["nonce"]
    draws = Draws(key, uid, nonce)
    assert [draws.face(sides) for sides in vector["dice"]] == vector["faces"]
    assert [verify_export.face(key, uid, nonce, *die) for die in enumerate(vector["dice"])] == vector["faces"]


@pytest.mark.parametrize("vector", VECTORS["exports"], ids=lambda vector: vector["file"])
def test_the_verifier_gives_the_published_verdicts(vector):
    status, message = verify_export.verify(ROOT / "verifier" / vector["file"], [])
    assert status == vector["status"]
    assert status == 0 or f"step {vector['step']}:" in message


def faces(step):
    return next(event.faces for event in step.events if isinstance(event, Rolled))


def test_a_seed_repeats_and_nothing_else_does():
    throws = [faces(start(seed=seed).do("roll", dice="20d100")) for seed in (1, "1", 2, None, None)]
    assert throws[0] == throws[1]
    assert len(set(throws)) == 4


def test_each_roll_shows_its_origin():
    scene = start("d10", "roll dice=d6", "roll dice=d6 faces=2")
    scene.do("roll", dice="d6", nonce="mine", seen=scene.receipt)
    assert [roll.origin for roll in scene.state.rolls] == ["committed", "typed-in", "witnessed"]
    assert scene.audit().ok
    assert start("d10", "roll dice=d6", seed=1).state.rolls[0].origin == "seeded"


def test_a_nonce_changes_the_faces():
    scenes = [start(seed=1), start(seed=1)]
    one, other = (
        faces(scene.do("roll", dice="20d100", nonce=nonce, seen=scene.receipt))
        for scene, nonce in zip(scenes, "ab", strict=True)
    )
    assert one != other


def test_a_request_that_saw_an_older_table_is_stale_and_draws_nothing():
    scene = start()
    seen = scene.receipt
    play(scene, "note text=first")
    with pytest.raises(Refused) as caught:
        scene.do("roll", dice="d6", nonce="mine", seen=seen)
    assert (caught.value.code, scene.state.keys_used) == ("stale", 0)


def test_a_retry_returns_its_first_result_and_the_log_stays_honest():
    scene = start()
    asked = {"dice": "20d100", "secret": True, "request": "r1", "nonce": "n", "seen": scene.receipt}
    first = scene.do("roll", **asked)
    play(scene, "void reason=x")
    assert scene.do("roll", **asked) == first
    assert (scene.last_step, scene.state.keys_used, scene.audit().ok) == (2, 1, True)
    for other in ({"dice": "d6"}, {"sender": "bruno"}):
        with pytest.raises(Refused, match="was used at step 1"):
            scene.do("roll", **asked | other)


def test_undo_is_no_free_reroll():
    scene = start(
        "d10",
        "test who=Ada nd=9 faces=2",
        "void reason=oops",
        "roll dice=20d100",
        "void reason=again",
        "roll dice=20d100",
    )
    rolls, audit = scene.state.rolls, scene.audit()
    assert [roll.voided for roll in rolls] == [True, True, False]
    assert rolls[1].faces != rolls[2].faces
    assert [(one.step, one.who, one.leaning) for one in audit.interventions] == [
        (2, ("Ada",), "for"),
        (4, (), "neither"),
    ]


def test_audit_says_whom_each_intervention_favoured():
    scene = start(
        "d10",
        "open id=x kind=single who=Ben nd=5",
        "test who=Ben challenge=x faces=2 hold",
        "reroll who=Ben reason=charm faces=9",
        "adjust who=Ben amount=-1 reason=mud",
        "void reason=dry",
        "settle who=Ben",
        "ruling challenge=x outcome=failure reason=fiat",
    )
    listed = [(one.kind, one.leaning, one.reason) for one in scene.audit().interventions]
    assert listed == [
        ("reroll", "for", "charm"),
        ("adjust", "against", "mud"),
        ("void", "for", "dry"),
        ("ruling", "against", "fiat"),
    ]


@pytest.mark.posix
def test_a_lost_key_stops_only_the_drawing_until_a_rekey(tmp_path):
    log, keys = tmp_path / "game.db", tmp_path / "game.db.keys"
    with Campaign(log) as campaign:
        exported = "".join(start("d10", "roll dice=d6 secret", campaign=campaign).export())
    assert stat.S_IMODE(keys.stat().st_mode) == 0o600
    assert keys.read_text().split()[1] not in exported + log.read_bytes().decode("latin-1")
    keys.unlink()
    with Campaign(log) as campaign:
        scene = campaign.scene()
        assert refusal(scene, "roll dice=d6") == "no-key"
        play(
            scene,
            "roll dice=d6 faces=3",
            "reveal",
            "rekey reason=lost",
            "roll dice=d6",
            "void reason=a",
            "void reason=b",
        )
        audit = play(scene, "roll dice=d6") and scene.audit()
    assert audit.ok
    assert (4, "rekey") in [(entry.step, entry.code) for entry in audit.unchecked]


def test_a_key_lost_in_the_middle_of_a_step_leaves_the_state_as_it_was(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign:
        card = start("luck-cards", "reveal", campaign=campaign).state.hands["Ada"][0]
    (tmp_path / "game.db.keys").unlink()
    with Campaign(tmp_path / "game.db") as campaign:
        assert refusal(campaign.scene(), f"play who=Ada nd=5 cards={card}") == "no-key"


def test_an_old_log_passes_after_the_rules_and_the_dice_algorithm_change(monkeypatch, install):
    class Harsher(D10):
        versions = (*D10.versions, 9)

        def outcome(self, roll, options):
            return "failure" if self.version == 9 and not roll.margin else super().outcome(roll, options)

    old = start("d10", "test who=Ada nd=5 faces=5", "roll dice=9d20")
    install(Harsher)
    monkeypatch.setitem(algorithm.ALGORITHMS, "other", lambda key, uid, nonce: Draws(key[::-1], uid, nonce))
    monkeypatch.setattr(algorithm, "CURRENT", "other")
    new = start("d10", "test who=Ada nd=5 faces=5", "roll dice=9d20")
    assert [scene.state.rolls[0].outcome for scene in (old, new)] == ["success", "failure"]
    assert [(scene.audit().ok, scene.audit().dice) for scene in (old, new)] == [(True, 9), (True, 9)]
    assert not old.audit(todays_rules=True).ok
