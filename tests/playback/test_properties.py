"""What must hold whatever is played."""

import msgspec
import pytest

import verify_export
from chance import play_until, plays
from random_play import GAMES, played_at_random, random_scene, random_setup, random_steps
from scenelog.app.narration import explain, narrate, plain, status
from scenelog.events import RollEvent
from scenelog.events.store.codec import AnyEvent
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.rules.games.luck_cards.cards import DECK
from scenelog.scenes.storage import snapshots
from support import exported, start

each_rule_set = pytest.mark.parametrize("rules", GAMES)


@each_rule_set
@plays(5)
def test_live_state_is_replayed_state_and_a_refusal_changes_nothing(rules, chance):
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
@plays(8)
def test_void_restores_the_state_before_the_step(rules, chance):
    scene = random_scene(rules, chance)
    before = {1: rewindable(scene.state)}
    for command, step in random_steps(scene, chance, 100):
        if step is not None:
            before[step.number + 1] = rewindable(scene.state)
            if command["do"] == "void":
                assert before[step.number + 1] == before[step.events[1].step]


@plays(10)
def test_no_card_is_ever_lost_or_doubled(chance):
    scene = random_scene("luck-cards", chance)
    for _ in random_steps(scene, chance, 200):
        state = scene.state
        for owner, deck in state.decks.items():
            held = [card for one in state.cast.values() if owner in ("", one.name) for card in one.hand]
            assert sorted(card.name for card in [*deck.pile, *deck.discards, *held]) == sorted(DECK)


@each_rule_set
@plays(4)
def test_every_copy_of_an_honest_log_passes_both_verifiers(rules, chance, tmp_path_factory):
    scene = played_at_random(rules, chance, 200)
    file = tmp_path_factory.mktemp("copies") / "scene.jsonl"
    for view in (scene, scene.seen_by("ana"), scene.seen_by("nobody", stranger=True)):
        copy = Recording.load(exported(view, file))
        assert copy.audit(receipts=[scene.receipt]).problems == []
        assert verify_export.verify(file, [scene.receipt])[0] == 0
        assert report(copy.replay()) == report(view.replay())


@each_rule_set
@plays(3)
def test_every_step_has_a_story_for_every_reader(rules, chance):
    scene = played_at_random(rules, chance)
    for view in (scene, scene.seen_by("ana")):
        for step, state in view.timeline():
            story, table = ("\n".join(map(plain, lines)) for lines in (narrate(step, state), status(state)))
            assert story.strip()
            rolls = [event for event in step.events if isinstance(event, RollEvent)]
            unnamed = [roll for roll in rolls if (roll.who or "") not in story]
            # A consequence's dice may be told by their ability or condition instead.
            assert [roll for roll in unnamed if not roll.attack or roll.attack not in story] == []
            assert [name for name in state.unfinished if name not in table] == []
            if step.number % 3 == 0:
                assert story in "\n".join(map(plain, explain(view, step.number)[0].lines))


@each_rule_set
@plays(2)
def test_a_scene_reopened_from_snapshots_plays_as_one_kept_open(rules, chance, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(snapshots, "_EVERY", 7)
    monkeypatch.setattr(snapshots, "_BYTES_FOR_EACH_EVENT", 10**6)
    monkeypatch.setattr(snapshots, "_ROOM_TO_VOID", 3)
    with Campaign(tmp_path_factory.mktemp("reopened") / "game.db") as campaign, campaign.batch():
        start(campaign=campaign, **(setup := random_setup(rules, chance)))
        for command, step in random_steps(start(**setup), chance, 220):
            try:
                reopened = campaign.scene().do(command).events[1:]
            except Refused:
                reopened = None
            assert reopened == (step and step.events[1:])


def test_random_play_reaches_every_event_of_a_game():
    kinds = (kind for kind in AnyEvent.__args__ if not kind.__module__.endswith(("imports", "corrections")))
    never_at_random = {"Carried", "Closed", "Rekeyed", "Reopened", "Retained", "TurnPassed"}
    missing = {kind.__name__ for kind in kinds} - never_at_random

    @plays(4)
    def play(chance):
        scene = played_at_random(chance.choice(GAMES), chance, 220)
        missing.difference_update(type(event).__name__ for event in scene.events())

    assert play_until(lambda: not missing, play), missing
