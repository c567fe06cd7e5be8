"""What must hold whatever is played."""

import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify_export
from random_play import RULE_SETS, played_at_random, random_scene, random_steps
from scenelog.app.narration import explain, narrate, plain, status
from scenelog.events import RollEvent
from scenelog.events.store.codec import AnyEvent
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.rules.games.luck_cards.cards import DECK
from scenelog.scenes.storage import snapshots
from support import exported

seeds = st.integers(0, 2**32)
each_rule_set = pytest.mark.parametrize("rules", RULE_SETS)


@each_rule_set
@settings(max_examples=8)
@given(seed=seeds)
def test_live_state_is_replayed_state_and_a_refusal_changes_nothing(rules, seed):
    chance = random.Random(seed)
    scene = random_scene(rules, chance)
    history, receipt = [scene.replay()], scene.receipt
    for _, step in random_steps(scene, chance, 100):
        if step is None:
            assert (scene.state, scene.receipt) == (history[-1], receipt)
        else:
            history.append(scene.replay())
            receipt = step.receipt
            assert scene.state == history[-1]
    assert [scene.replay(to=number) for number in range(0, len(history), 7)] == history[::7]


def rewindable(state):
    """All that `void` restores."""
    lasting = {
        "step": 0,
        "commitment": None,
        "keys_used": 0,
        "reveals": None,
        "piles_seen_at": 0,
        "undo": None,
    }
    plain = msgspec.to_builtins(msgspec.structs.replace(state, **lasting))
    plain["rolls"] = [roll for roll in plain["rolls"] if not roll["voided"]]
    for roll in [
        *plain["rolls"],
        *(one[key] for one in plain["cast"].values() for key in ("held", "undamaged")),
    ]:
        if roll is not None:
            del roll["superseded"]
    return plain


@each_rule_set
@settings(max_examples=8)
@given(seed=seeds)
def test_void_restores_the_state_before_the_step(rules, seed):
    chance = random.Random(seed)
    scene = random_scene(rules, chance)
    before = {1: rewindable(scene.state)}
    for command, step in random_steps(scene, chance, 100):
        if step is not None:
            before[step.number + 1] = rewindable(scene.state)
            if command["do"] == "void":
                assert before[step.number + 1] == before[step.events[1].step]


@settings(max_examples=20)
@given(seed=seeds)
def test_no_card_is_ever_lost_or_doubled(seed):
    chance = random.Random(seed)
    scene = random_scene("luck-cards", chance)
    for _ in random_steps(scene, chance, 200):
        state = scene.state
        for owner, deck in state.decks.items():
            held = [card for one in state.cast.values() if owner in ("", one.name) for card in one.hand]
            assert sorted(card.name for card in [*deck.pile, *deck.discards, *held]) == sorted(DECK)


@each_rule_set
@settings(max_examples=10)
@given(seed=seeds)
def test_every_copy_of_an_honest_log_passes_both_verifiers(rules, seed, tmp_path_factory):
    scene = played_at_random(rules, seed, 200)
    file = tmp_path_factory.mktemp("copies") / "scene.jsonl"
    for view in (scene, scene.seen_by("ana"), scene.seen_by("nobody", stranger=True)):
        copy = Recording.load(exported(view, file))
        assert copy.audit(receipts=[scene.receipt]).problems == []
        assert verify_export.verify(file, [scene.receipt])[0] == 0
        assert report(copy.replay()) == report(view.replay())


@each_rule_set
@settings(max_examples=4)
@given(seed=seeds)
def test_every_step_has_a_story_for_every_reader(rules, seed):
    scene = played_at_random(rules, seed)
    for view in (scene, scene.seen_by("ana")):
        for step, state in view.timeline():
            story, table = ("\n".join(map(plain, lines)) for lines in (narrate(step, state), status(state)))
            assert story.strip()
            assert [
                event.who
                for event in step.events
                if isinstance(event, RollEvent) and (event.who or "") not in story
            ] == []
            assert [name for name in state.unfinished if name not in table] == []
            if step.number % 3 == 0:
                assert story in "\n".join(map(plain, explain(view, step.number)[0].lines))


@each_rule_set
@pytest.mark.parametrize("seed", range(2))
def test_a_scene_reopened_from_snapshots_plays_as_one_kept_open(rules, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "_EVERY", 7)
    monkeypatch.setattr(snapshots, "_BYTES_FOR_EACH_EVENT", 10**6)
    monkeypatch.setattr(snapshots, "_ROOM_TO_VOID", 3)
    with Campaign(tmp_path / "game.db") as campaign, campaign.batch():
        random_scene(rules, random.Random(seed), campaign)
        chance = random.Random(seed)
        kept = random_scene(rules, chance)
        for command, step in random_steps(kept, chance, 300):
            try:
                reopened = campaign.scene().do(command).events[1:]
            except Refused:
                reopened = None
            assert reopened == (step and step.events[1:])


def test_random_play_reaches_every_event_of_a_game():
    scenes = [played_at_random(rules, seed, 300) for rules in RULE_SETS for seed in range(5)]
    reached = {type(event) for scene in scenes for event in scene.events()}
    expected = {
        kind for kind in AnyEvent.__args__ if not kind.__module__.endswith(("imports", "corrections"))
    }
    assert {kind.__name__ for kind in expected - reached} == {"Carried", "Closed", "Rekeyed", "Reopened"}
