"""Whole scenes from Python: what is counted, variants, runs as logs, stored scenes and tactics."""

import pickle
import tracemalloc
from collections import Counter
from pathlib import Path

import pytest
from simulation.encounters import FIGHT, LOCK, RULES, encounter, sheet

from scenelog.events import Drew
from scenelog.scenes import Campaign, Recording
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.simulation import Fact, NoForecast, Simulation


def refusal(question, *arguments, **fields):
    with pytest.raises(NoForecast) as caught:
        question(*arguments, **fields)
    return caught.value


def stored(rules="d10", **cast):
    return run_file(encounter(rules, FIGHT[:2], **cast), seed=2).scene


@pytest.mark.parametrize("rules", RULES)
def test_the_counts_are_those_of_the_runs_as_logs_which_audit(rules):
    hurt = {"do": "change", "who": "Ana", "by": -2, "when": {"lock": "failure"}}
    simulation = Simulation(encounter(rules, [*LOCK, hurt, *FIGHT]), seed=1)
    forecast, scenes = simulation.run(8), [simulation.scene(run) for run in range(1, 9)]
    states = [scene.replay() for scene in scenes]
    assert forecast.sides == Counter(state.won.side for state in states)
    assert forecast.challenges["lock"] == Counter(state.challenges["lock"].outcome for state in states)
    assert forecast.down == Counter(one.name for state in states for one in state.present if one.down)
    assert forecast.rounds.counts == Counter(state.won.round for state in states)
    assert forecast.health["Ana"].counts == Counter(state.cast["Ana"].health.current for state in states)
    assert len(forecast.health["Ana"].counts) > 1
    assert all(scene.audit().ok for scene in scenes[:2])


def test_a_refused_step_is_counted_with_its_cause_and_one_that_is_not_due_is_not():
    steps = [
        *LOCK,
        {"do": "damage", "who": "Ana", "dice": "1d4"},
        {"do": "close", "when": {"lock": "abandoned"}},
    ]
    forecast = Simulation(encounter(steps=steps), seed=1).run(500)
    assert forecast.skipped == {3: forecast.challenges["lock"]["failure"]}
    assert [(one["step"], one["code"], one["runs"]) for one in forecast.data()["refusals"]] == [
        (3, "no-hit", forecast.skipped[3])
    ]


def test_a_kind_that_the_game_lacks_is_counted_like_any_refusal():
    steps = [{"do": "open", "id": "race", "kind": "joint", "nd": 10}, *LOCK]
    [refused] = Simulation(encounter(steps=steps), seed=1).run(30).data()["refusals"]
    assert (refused["step"], refused["code"], refused["runs"]) == (1, "unknown-kind", 30)


def test_a_rekey_is_played_and_changes_no_die():
    rekey = {"do": "rekey", "reason": "lost"}
    plain, rekeyed = (Simulation(encounter(steps=steps), seed=1) for steps in (LOCK, [*LOCK, rekey]))
    assert rekeyed.run(30).data() | {"slow_path": []} == plain.run(30).data()
    assert [one.kind for one in rekeyed.scene(1).audit().interventions] == ["rekey"]


def test_a_malformed_step_is_refused_with_its_place():
    assert "step 3: " in str(refusal(Simulation, encounter(steps=[*LOCK, {"do": "figth"}])))


def test_a_fight_that_is_voided_or_undecided_has_no_winner():
    assert Simulation(encounter(steps=[*FIGHT, {"do": "void", "reason": "no"}])).run(5).rounds is None
    forecast = Simulation(encounter(Ana=sheet(attacks=None, player="ana"), Rat=sheet(attacks=None))).run(5)
    assert (forecast.sides, forecast.undecided) == ({}, 5)


@pytest.mark.parametrize(("rules", "runs"), [("d20", 3000), ("luck-cards", 24)])
def test_a_seed_gives_one_answer_on_any_number_of_cores(monkeypatch, rules, runs):
    alone = Simulation(encounter(rules), seed="x").run(runs)
    monkeypatch.setattr("scenelog.scenes.simulation.batching._WORTH_SHARING", 0)
    monkeypatch.setattr("scenelog.scenes.simulation.batcher._LARGEST_BATCH", runs // 7)
    assert Simulation(encounter(rules), seed="x").run(runs, cores=3) == alone
    assert Simulation(encounter(rules), seed="y").run(runs).spreads != alone.spreads


@pytest.mark.parametrize("scene", [encounter, stored])
def test_a_script_can_be_sent_to_a_process_that_is_not_forked(scene):
    simulation = Simulation(scene("luck-cards"))
    before = simulation.run(3)
    simulation._script = pickle.loads(pickle.dumps(simulation._script))
    assert simulation.run(3) == before


def test_memory_does_not_grow_with_runs(monkeypatch):
    def peak(runs):
        tracemalloc.start()
        simulation.run(runs)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    simulation = Simulation(encounter(), seed=1)
    simulation.run(10)
    monkeypatch.setattr("scenelog.scenes.simulation.lanes.path._MOST_LANES", 2**13)
    assert peak(200_000) < 1.2 * peak(50_000)


@pytest.mark.parametrize("rules", ["d10", "luck-cards"])
def test_too_much_work_is_refused_with_an_estimate_before_much_is_done(rules):
    done = [0]
    refused = refusal(
        Simulation(encounter(rules)).run, 10**11, progress=lambda known: done.append(known.runs)
    )
    assert (refused.code, done[-1] < 300_000) == ("too-much-work", True)
    assert refused.params["fit"] * refused.params["minutes"] / 10**11 == pytest.approx(28.5, rel=0.1)


def test_variants_share_their_dice_so_only_real_differences_are_called_real():
    simulation = Simulation(encounter(), seed=1)
    variants = simulation.vary("CAST.rat.Defence", [7, 7, 8], 2000).variants
    assert variants[0].forecast == variants[1].forecast == simulation.run(2000)
    assert not any(one.real or one.by for one in variants[1].differences.values())
    harder = variants[2].differences[Fact("sides", "players")]
    assert (
        harder.real
        and harder.by * 2000 == variants[2].forecast.sides["players"] - variants[1].forecast.sides["players"]
    )
    assert harder.high - harder.low < 0.06, "on other dice it would be about 0.1"


def test_like_variants_on_other_dice_do_not_differ():
    """A name is part of where its dice come from, so this changes the faces and nothing else."""
    cast = {"Ana": sheet(player="ana")}
    file = encounter(steps=[{"do": "join", "who": "Rat", **sheet()}, *FIGHT], **cast)
    variants = Simulation(file, seed=1).vary("step.1.who", list("ABCDEFGH"), 1000).variants[1:]
    wins = [variant.differences[Fact("sides", "players")] for variant in variants]
    assert any(one.by for one in wins) and not any(one.real for one in wins)


def test_a_step_a_count_and_a_stored_sheet_can_vary():
    def wins(comparison):
        return [variant.forecast.sides.get("players", 0) for variant in comparison.variants]

    locks = Simulation(encounter(steps=LOCK)).vary("step.1.nd", [3, 13], 50).variants
    assert [one.forecast.challenges["lock"] for one in locks] == [{"success": 50}, {"failure": 50}]
    few, many = wins(Simulation(encounter(), seed=1).vary("cast.Rat.count", [1, 6], 50))
    weak, strong = wins(Simulation(stored(), seed=1).vary("cast.Ana.resources.PV", [1, 99], 50))
    assert [few, many] == wins(Simulation(encounter(), seed=1).vary("elenco.Rat.quantidade", [1, 6], 50))
    assert many < few and weak < strong == 50


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("cast.Rta.defence", "Rat"),
        ("cast.Rat.defenc", "defence"),
        ("cast.Rat.resources.VP", "PV"),
        ("cast.Rat.defence.more", "no value"),
        ("step.4.nd", "from 1 to 3"),
        ("step.1.rounds", "step 1"),
        ("", "no value"),
    ],
)
def test_a_path_or_a_value_with_a_slip_is_refused(path, said):
    assert said in str(refusal(Simulation(encounter()).vary, path, [0], 1))


def test_a_run_can_be_found_by_what_happens_in_it():
    simulation = Simulation(encounter(), seed=1)
    run = simulation.find("down.rat 1", "sides.foes")
    states = [simulation.scene(number).state for number in range(1, run + 1)]
    assert [state.cast["Rat 1"].down and state.won.side == "foes" for state in states] == [False] * (
        run - 1
    ) + [True]
    assert "down.Ana" in str(refusal(simulation.find, "down.Anna", runs=50))


@pytest.mark.parametrize("rules", RULES)
def test_a_stored_scene_goes_on_from_where_it_stands_and_is_left_alone(rules):
    scene = stored(rules)
    scene.do("change", who="Rat 1", by=-9)
    receipt, simulation = scene.receipt, Simulation(scene, seed=1)
    forecast = simulation.run(20)
    assert (forecast.down["Rat 1"], len(forecast.health["Ana"].counts) > 1) == (20, True)
    assert (scene.receipt, scene.state) == (receipt, scene.replay())
    scene.do("end-rounds")
    assert {simulation.scene(1).state.cast["Ana"].health.current} == set(
        simulation.run(1).health["Ana"].counts
    )
    assert simulation.scene(1).audit().ok
    scene.do("leave", who="Ana")
    assert refusal(Simulation, scene).code == "nothing-left"


def test_the_order_of_a_pile_tells_nothing():
    simulation = Simulation(stored("luck-cards"))
    fights = (list(simulation.scene(run).steps())[-1] for run in range(1, 6))
    assert len({next(one.cards for one in step.events if isinstance(one, Drew)) for step in fights}) > 1


def test_a_player_is_told_only_what_they_may_know():
    scene = stored(Ana=sheet(player="ana"), Rat=sheet(hidden=True))
    assert refusal(Simulation(scene.seen_by("ana")).run).code == "sealed"
    scene.do("reveal", who="Rat")
    assert Simulation(scene.seen_by("ana"), seed=1).run(50) == Simulation(scene, seed=1).run(50)
    assert refusal(Simulation(scene.seen_by("ana")).scene, 1).code == "no-log-for-player"
    scene.do(LOCK[0] | {"hidden": True})
    assert refusal(Simulation(scene.seen_by("ana")).run).code == "sealed"


def test_the_cards_that_a_player_cannot_see_are_dealt_anew():
    def note(state, who):
        hands.append(state.hands)
        return {"do": "end-rounds"}

    scene, hands = stored("luck-cards"), []
    Simulation(scene.seen_by("ana"), tactics=note).run(10)
    assert {tuple(one["Ana"]) for one in hands} == {tuple(scene.state.hands["Ana"])}
    assert len({tuple(one["Rat 1"]) for one in hands}) == 10
    assert all(len({card for hand in one.values() for card in hand} - {None}) == 12 for one in hands)


@pytest.mark.parametrize("rules", ["d20", "luck-cards"])
def test_tactics_that_leave_every_choice_alone_change_nothing(rules):
    file = encounter(rules)
    assert Simulation(file, seed=1, tactics=lambda *_: None).run(20) == Simulation(file, seed=1).run(20)


def test_tactics_can_take_any_step_and_their_run_audits():
    def drink_when_hurt(state, who):
        if who == "Ana" and state.cast[who].health.current < 9:
            return {"do": "change", "who": who, "by": 9, "reason": "a potion"}
        return None

    plain, careful = Simulation(encounter(), seed=1), Simulation(encounter(), seed=1, tactics=drink_when_hurt)
    assert careful.run(30).sides["players"] > plain.run(30).sides["players"]
    scene = careful.scene(plain.find("down.Ana"))
    assert {"attack", "change", "end-turn", "fight"} < {step.command["do"] for step in scene.steps()}
    assert scene.audit().ok


def test_tactics_may_wait_for_a_later_round():
    def wait(state, who):
        return {"do": "end-turn"} if state.turns.round < 5 else None

    forecast = Simulation(encounter(), seed=1, tactics=wait).run(3)
    assert (forecast.undecided, min(forecast.rounds.counts) >= 5) == (0, True)


def test_tactics_that_never_end_a_turn_are_stopped(monkeypatch):
    def talk(state, who):
        asked.append(who)
        assert len(asked) <= 20
        return {"do": "note", "text": "Wait!"}

    asked = []
    monkeypatch.setattr("scenelog.scenes.rules.fight.MAX_TURNS", 20)
    assert (Simulation(encounter(), tactics=talk).run(1).undecided, len(asked)) == (1, 20)


def test_a_move_that_the_rules_refuse_ends_the_fight_and_is_counted():
    forecast = Simulation(encounter(), tactics=lambda *_: {"do": "settle", "who": "Ana"}).run(4)
    assert (forecast.skipped, forecast.sides) == ({3: 4}, {})


def test_a_file_carries_from_the_campaign_that_it_comes_after():
    campaign = Campaign()
    campaign.start(title="Before", rules="d10", cast={"Ana": sheet(player="ana")}).do(
        "change", who="Ana", by=-5
    )
    simulation = Simulation(encounter(steps=[{"do": "carry"}], Rat=sheet(side="players")), after=campaign)
    assert simulation.run(3).health["Ana"].counts == {1: 3}
    assert simulation.scene(1).state.cast["Ana"].health.current == 1


def test_a_correction_is_played_like_any_step_in_a_file_or_on_a_stored_scene():
    easier = {"do": "correct", "step": 1, "set": {"nd": 1}, "reason": "a slip"}
    simulation = Simulation(encounter(steps=[*LOCK, easier]))
    assert simulation.run(40).challenges == {"lock": {"success": 40}}
    assert simulation.scene(3).audit().ok
    scene = run_file(encounter(steps=LOCK[:1])).scene
    assert Simulation(scene, easier, LOCK[1]).run(40).challenges == {"lock": {"success": 40}}


def test_someone_who_joins_a_fight_of_cards_plays_a_card_for_their_place():
    scene = run_file(encounter("luck-cards", FIGHT[:2]), seed=1).scene
    shown = Simulation(scene, {"do": "join", "who": "Imp", **sheet()}, seed=1).scene(1)
    assert len(shown.state.challenges["order"].first["Imp"].cards) == 1


def test_cards_that_a_run_has_drawn_can_be_discarded_with_those_from_the_table():
    scene = run_file(encounter("luck-cards", []), seed=1).scene
    hand = Simulation(scene, *LOCK, seed=1).scene(1).state.cast["Ana"].hand
    discard = {"do": "discard", "who": "Ana", "cards": [hand[-1].name, hand[0].name]}
    assert hand[-1] not in scene.state.cast["Ana"].hand
    assert not Simulation(scene, *LOCK, discard, seed=1).run(1).data().get("skipped")


def test_a_scene_from_an_older_release_counts_flat_damage_for_whoever_dealt_it():
    scene = Recording.load(Path(__file__).parents[2] / "fixtures" / "the-gate.scene.jsonl").fork(0)
    rules = scene.state.rules
    for who in ("Red", "Blue"):
        scene.do("join", who=who, **sheet(rules, damage=3, side=who))
    forecast = Simulation(scene, FIGHT[0] | {"who": ["Red", "Blue"]}, *FIGHT[1:], seed=1).run(1).data()
    assert scene.state.started.common_version < 3
    assert sum(forecast["dealt"][who]["mean"] for who in ("Red", "Blue")) >= 6


def test_a_player_gets_no_forecast_of_a_clock_whose_nd_is_hidden():
    clock = LOCK[0] | {"kind": "clock", "segments": 4, "hidden": True}
    seen = run_file(encounter("5e", [clock])).scene.seen_by("ana")
    assert refusal(lambda: Simulation(seen).run(2)).code == "sealed"
