"""A game of cards in lanes ends each run as the rules do, down to the order of each hand."""

import pytest
from random_fights import random_day, random_fight
from simulation.encounters import FIGHT, LOCK, ORDER, encounter, sheet

from scenelog.scenes import Campaign
from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files.scene_file import SceneFile
from scenelog.scenes.rules.games.luck_cards import LuckCards
from scenelog.scenes.simulation import Simulation
from scenelog.scenes.simulation.batching import Batcher
from scenelog.scenes.simulation.lanes.covering import why_not_the_game
from scenelog.scenes.simulation.lanes.path import LanePath
from scenelog.scenes.simulation.playing import RunSimulator
from scenelog.scenes.simulation.script import of_file, of_scene

CAST = {"Ana": sheet(health=20, player="ana"), "Rat": sheet(health=9, count=2)}
DARTS = {"targets": 3, "save": {"attribute": "Might", "nd": 12}, "then": [{"damage": "1d8"}]}
TRAP = {"do": "use", "name": "Darts", "target": ["Ana", "Rat 1"]}


def setup(cast=CAST, **options):
    fields = {"title": "Test", "rules": "luck-cards", "cast": cast, "options": options}
    return fields | {"abilities": {"Darts": DARTS}}


def script(steps, cast=CAST, **options):
    return of_file(SceneFile(Setup.read(setup(cast, **options), "a test"), steps), "s", None, None)


def stored(steps, **options):
    scene = Campaign().start(**setup(**options), seed=1)
    for step in steps:
        scene.do(step)
    return scene


@pytest.fixture
def agree(monkeypatch):
    """Compare each run's facts and hands with the rules'. Gives the reasons for any slow path."""
    played, play = [], LanePath.play

    def noted(path, *arguments):
        played.append((play(path, *arguments), path.tables.stages.names))
        return played[-1][0]

    monkeypatch.setattr(LanePath, "play", noted)

    def check(script, size=8):
        batch, rules = Batcher(script).batch(1, size), RunSimulator(script)
        (runs, rows), deck = played.pop(), script.rules.cards
        for run in range(size):
            rules.play(run + 1)
            facts = {fact: one[run] for fact, one in batch.values.items() if one[run] > -fact.is_amount}
            assert facts == {fact: value for fact, value in rules.facts() if value or fact.is_amount}
            for who, character in rules.table.state.cast.items() if runs.is_in_play[run] else ():
                hand = runs.hands.held[:, runs.cells(rows.find(who), run)]
                assert [deck[at] for at in hand if at < len(deck)] == [one.name for one in character.hand]
        return [why.code for why in batch.slow]

    return check


@pytest.mark.parametrize("seed", range(6))
def test_a_random_fight(agree, seed):
    assert agree(of_file(random_fight(seed, cards=True), "s", None, None), 4) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_random_day(agree, seed):
    assert agree(of_file(random_day(seed, cards=True), "s", None, None), 3) == []


@pytest.mark.parametrize("deck", ["shared", "own"])
def test_the_discards_are_shuffled_again_and_again(agree, deck):
    size = 25 if deck == "shared" else 52
    cast = {"Ana": sheet(health=30, hand_size=size, player="ana"), "Rat": sheet(health=30, hand_size=size)}
    assert agree(script([ORDER | {"each_round": True}, *FIGHT[1:]], cast, deck=deck), 4) == []


@pytest.mark.parametrize("deck", ["shared", "own"])
def test_some_runs_leave_and_join(agree, deck):
    lock, when = [LOCK[0] | {"nd": 13}, LOCK[1]], {"when": {"lock": "success"}}
    leaving, back = {"do": "leave", "who": "Ana"}, {"do": "join", "who": "Ana"} | sheet(hand_size=30)
    unarmed = {"do": "join", "who": "Imp"} | sheet(hand_size=0)
    assert agree(script([*lock, leaving | when, unarmed, back | when, *FIGHT], deck=deck)) == []


def test_the_first_deck_may_come_with_a_step(agree):
    joining = [{"do": "join", "who": who} | own for who, own in CAST.items()]
    assert agree(script([*joining, *FIGHT], {})) == []


@pytest.mark.parametrize("bonus", ["sum", "best"])
def test_a_joint_challenge_goes_by_the_best_card_and_every_bonus(agree, bonus):
    blessing = {"do": "condition", "who": ["Ana", "Rat 1"], "name": "Blessed", "modifier": "1d6"}
    nd = 26 if bonus == "sum" else 19
    joint = {"do": "open", "id": "lift", "kind": "joint", "who": ["Ana", "Rat 1", "Rat 2"], "nd": nd}
    steps = [blessing, joint | {"attribute": "Might"}, {"do": "finish", "challenge": "lift"}]
    assert agree(script(steps, joint_bonus=bonus), 40) == []


@pytest.mark.parametrize("deck", ["shared", "own"])
@pytest.mark.parametrize("viewer", [None, "ana"])
def test_a_stored_scene_goes_on_without_the_order_of_its_piles(agree, deck, viewer):
    cast = {who: own | {"hand_size": 16 if deck == "shared" else 48} for who, own in CAST.items()}
    scene = stored(FIGHT[:2], cast=cast, deck=deck)
    assert agree(of_scene(scene.seen_by(viewer) if viewer else scene, [], "s", None), 4) == []


def test_a_save_that_a_player_makes_after_a_note_has_the_same_dice(agree):
    assert agree(script([TRAP, {"do": "note", "text": "Darts fly."}, *FIGHT])) == []


@pytest.mark.parametrize(
    "steps",
    [
        [{"do": "play", "who": "Ana", "nd": 3, "cards": "AH"}],
        [{"do": "discard", "who": "Ana", "cards": "AH"}],
        [TRAP, {"do": "roll", "dice": "1d6"}],
    ],
)
def test_the_rules_play_a_step_that_lanes_cannot_and_lanes_go_on(agree, steps):
    assert agree(script([ORDER, *steps, *FIGHT[1:]]), 4) == ["step"]


def test_a_hand_that_is_too_large_is_left_to_the_rules():
    scene = stored([*FIGHT[:2], {"do": "edit", "who": "Ana", "hand_size": 2}])
    assert [why.code for why in Simulation(scene, seed=1).run(3).slow] == ["hand"]


def test_a_physical_deck_is_left_to_the_rules():
    physical = script(FIGHT, physical_deck=True)
    assert why_not_the_game(physical, physical.rules).code == "cards"


@pytest.mark.parametrize("hook", ["automatic", "card_value", "on_leaving", "outcome"])
def test_a_card_rule_in_python_is_left_to_the_rules(hook):
    house = type("House", (LuckCards,), {hook: lambda *given: getattr(LuckCards, hook)(*given)})
    assert why_not_the_game(script(FIGHT), house(2)).code == "cards"


def test_a_run_that_lanes_found_is_shown_as_a_log_that_audits():
    simulation = Simulation(encounter("luck-cards"), seed=1)
    forecast, scenes = simulation.run(6), [simulation.scene(run) for run in range(1, 7)]
    assert not forecast.slow and all(scene.audit().ok for scene in scenes)
    health = [scene.state.cast["Ana"].health.current for scene in scenes]
    assert forecast.health["Ana"].counts == {left: health.count(left) for left in health}
