"""Following a scene step by step gives what a fresh replay gives."""

import pytest

from chance import plays
from random_play import GAMES, random_scene, random_steps
from scenelog.app.narration import narrate
from support import start


@pytest.mark.parametrize("rules", GAMES)
@pytest.mark.parametrize("player", [None, "ana"])
@plays(2)
def test_every_step_is_as_the_viewer_knew_it_then(rules, player, chance):
    scene = random_scene(rules, chance)
    history = scene.history().history
    for _ in random_steps(scene, chance, 120):
        if chance.random() < 0.04 and not scene.state.closed:
            scene.do("reveal", who=chance.choice([None, "Ben", "Cid"]))
        if chance.random() < 0.5:
            history.catch_up()
            history.seen_by(player).at(history.last, history.last)
    history.catch_up()
    seen, known = scene if player is None else scene.seen_by(player), history.seen_by(player)
    for to in chance.sample(range(scene.last_step + 1), scene.last_step + 1):
        assert known.at(to, to)[1] == seen.replay(to)
    for to in (*chance.sample(range(scene.last_step), min(5, scene.last_step)), scene.last_step):
        story = [narrate(step, state) for step, state in seen.timeline(to)]
        assert [narrate(*known.at(number, to)) for number in range(to + 1)] == story


def test_players_who_know_the_same_share_one_state():
    history = start("d10", "roll who=Ada dice=d6 secret").history().history
    assert history.seen_by("bruno") is history.seen_by("a guest")
    assert history.seen_by("ana") is not history.seen_by("bruno")


def test_a_reveal_looks_only_at_the_secrets_since_the_last():
    history = start("d10", *["roll who=Ben dice=d6 secret", "reveal who=Ben"] * 20).history().history
    assert [history.opened_between(step - 1, step) for step in range(2, 41, 2)] == [
        [n] for n in range(1, 40, 2)
    ]


def test_a_step_is_voided_from_when_it_is_taken_out_until_it_is_put_back():
    scene = start("d20", "roll dice=d6", "void reason=no", "open id=x kind=single who=Ada nd=5")
    scene.do("test", who="Ada", challenge="x")
    scene.do("void", step=3, drop=[4], reason="no door")
    scene.do("void", reason="there was one")
    history = scene.history().history
    assert [history.void_marks(step) for step in range(7)] == [(), (2,), (), (5, 6), (5, 6), (6,), ()]
    assert [history.is_voided(4, known) for known in (4, 5, 6)] == [False, True, False]
