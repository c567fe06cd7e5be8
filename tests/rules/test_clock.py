"""G7: a clock takes anyone's rolls, and the game master's ticks."""

from arena import arena, audits, health, refused

GAME = {"based_on": "pbta"}


def with_clock(**terms):
    scene = arena(GAME)
    scene.do("open", id="alarm", kind="clock", segments=4, **terms)
    return scene, scene.state.challenges["alarm"]


def test_each_success_fills_its_worth_and_a_failure_empties_nothing():
    scene, clock = with_clock()
    filled = []
    for faces in ([4, 4], [1, 1], [6, 6], [6, 6]):
        scene.do("test", who="Ana", challenge="alarm", faces=faces)
        filled.append((clock.successes, clock.outcome))
    assert filled == [(1, None), (1, None), (3, None), (4, "success")]


def test_someone_who_joins_later_may_roll_and_nobody_is_kept_from_leaving():
    scene, clock = with_clock()
    scene.do("join", who="Cy")
    scene.do("leave", who="Bo")
    scene.do("test", who="Cy", challenge="alarm", faces=[4, 4])
    assert (clock.successes, audits(scene)) == (1, True)


def test_a_tick_moves_it_either_way_but_not_below_empty():
    scene, clock = with_clock()
    scene.do("tick", challenge="alarm", by=3)
    scene.do("tick", challenge="alarm", by=-1)
    assert (clock.successes, refused(scene, "tick", challenge="alarm", by=-3).code) == (2, "too-few-segments")


def test_a_tick_that_fills_it_brings_its_consequences():
    scene, _ = with_clock(who="Bo", then=[{"when": "success", "damage": "1d6"}])
    scene.do("tick", challenge="alarm", by=9, damage_faces=5)
    assert (health(scene), refused(scene, "tick", challenge="alarm").code) == (
        [20, 15, 20],
        "challenge-ended",
    )


def test_only_a_clock_is_ticked():
    scene = arena(GAME)
    scene.do("open", id="door", kind="single", who="Ana")
    assert refused(scene, "tick", challenge="door").code == "not-a-clock"
    assert refused(arena(), "tick", challenge="door").code == "other-rule-set"
