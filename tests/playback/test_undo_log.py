"""Rewinding a state gives what folding afresh gives."""

import pytest

from chance import plays
from random_play import GAMES, random_scene, random_steps
from scenelog.projections import fold
from scenelog.projections.fold import rewind
from scenelog.projections.revisions.undo_log import UndoLog
from support import start, written_out


@pytest.mark.parametrize("rules", GAMES)
@plays(3)
def test_any_walk_of_rewinds_and_folds_meets_the_states_of_a_fresh_fold(rules, chance):
    scene = random_scene(rules, chance)
    for _ in random_steps(scene, chance, 200):
        if chance.random() < 0.01 and scene.state.waiting is None:
            scene.do("rekey", reason="a new host")
    for view in (scene, scene.seen_by("ana")):
        steps, state, fresh = list(view.steps()), None, []
        for step in steps:
            state = fold(step.events, state)
            fresh.append(written_out(state))
        for to in (*reversed(range(len(steps))), *chance.choices(range(len(steps)), k=40)):
            if to < state.step:
                rewind(state, to + 1)
            for step in steps[state.step + 1 : to + 1]:
                fold(step.events, state)
            assert written_out(state) == fresh[to]


def test_a_voided_reroll_is_rewound():
    scene = start("d20", "test who=Ada nd=5 hold", "reroll who=Ada reason=luck", "void reason=no")
    state = scene.replay()
    for step in (3, 2):
        rewind(state, step)
        assert state == scene.replay(step - 1)


@pytest.mark.parametrize("step", [0, 2])
def test_a_step_that_was_never_folded_cannot_be_rewound(step):
    scene = start("d10", "roll dice=d6")
    state = scene.replay()
    with pytest.raises(LookupError):
        rewind(state, step)
    assert state == scene.replay()


def test_a_void_puts_a_key_back_in_its_place_and_leaves_what_a_reveal_changed():
    undo, table, items = UndoLog(), dict.fromkeys("abc"), []
    undo.begin(1, voidable=True)
    undo.drop(table, "a")
    undo.append(items, "voided")
    undo.begin(2, voidable=False)
    undo.append(items, "revealed")
    undo.begin(3, voidable=False)
    undo.take_back(1)
    assert (list(table), items) == (["a", "b", "c"], ["revealed"])
    undo.rewind(3)
    assert (list(table), items, undo.steps) == (["b", "c"], ["voided", "revealed"], [1])
