"""What is kept from a timeline never changes."""

import pytest

from chance import plays
from random_corrections import corrected_at_random
from random_play import GAMES
from support import start, written_out


def test_a_list_of_rolls_that_is_kept_stays_as_it_was():
    scene = start("d20", "roll dice=d6", "test who=Ada nd=5 faces=9 hold", "settle who=Ada", "void reason=no")
    scene.do("void", reason="nor that")
    kept = [state.rolls for _, state in scene.timeline()]
    assert [len(rolls) for rolls in kept] == [0, 1, 2, 2, 2, 2]
    assert [(rolls[-1].outcome, rolls[-1].voided) for rolls in kept[2:]] == [
        (None, False),
        ("success", False),
        (None, False),
        (None, True),
    ]


@pytest.mark.parametrize("rules", GAMES)
@plays(2)
def test_every_part_of_every_state_stays_as_a_replay_to_its_step_has_it(rules, chance):
    scene = corrected_at_random(rules, chance)
    fields = ("rolls", "acts", "cast", "challenges", "turns", "decks", "appeals", "names", "ids")
    parts = [[getattr(state, name) for name in fields] for _, state in scene.timeline()]
    for step, kept in enumerate(parts):
        replayed = scene.replay(step)
        assert written_out(kept) == written_out([getattr(replayed, name) for name in fields])


def test_a_leaver_who_is_voided_back_keeps_their_place_among_the_names():
    *_, (_, state) = start("d20", "leave who=Ada", "void reason=no").timeline()
    assert list(state.names.values()) == ["Ada", "Ben", "Cid"]
