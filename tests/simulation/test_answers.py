"""Who dealt and took the damage, what was used and what was left, and who won each fight of a day."""

from collections import Counter
from random import Random

import pytest
from arena import arena, in_rounds
from simulation.encounters import FIGHT, LOCK, ORDER, encounter, sheet

from scenelog.app.narration.chances.comparisons import comparison_lines
from scenelog.app.narration.chances.forecasts import forecast_lines, label
from scenelog.app.narration.lines import plain
from scenelog.scenes import Refused
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.looking_back.blows import blows_in
from scenelog.scenes.simulation import Fact, Forecast, Simulation, Spread
from scenelog.scenes.simulation.comparison import compared
from scenelog.scenes.simulation.tally import PairedSums, Tally
from scenelog.text import speaking

ZAP = {"uses": {"PM": 1}, "then": [{"damage": 3}]}
VENOM = {"then": [{"condition": "Poisoned", "each_turn": [{"damage": "1d4"}]}]}
MAGE = sheet(health=30, player="ana") | {"resources": {"PV": 30, "PM": 2}, "abilities": {"Zap": ZAP}}
ZAPS = {"do": "use", "who": "Ana", "name": "Zap", "target": "Rat"}
SECOND_FIGHT = [ORDER | {"id": "again"}, {"do": "finish", "challenge": "again"}, {"do": "fight"}]


def means(forecast):
    return {fact.path: spread.mean for fact, spread in forecast.spreads.items()}


def told(lines):
    return [" ".join(plain(line).split()) for line in lines]


def forecast_of(steps, runs=3, **cast):
    return Simulation(encounter(steps=steps, **({"Ana": MAGE, "Rat": sheet()} | cast)), seed=1).run(runs)


def lines_of(file, runs=5):
    simulation = Simulation(file, seed=1)
    return told(forecast_lines(simulation.run(runs), simulation.rule_set))


def test_the_steps_that_every_run_shares_count_once_in_each():
    forecast = forecast_of([ZAPS, *LOCK, ZAPS], runs=30, Rat=sheet(health=4))
    assert means(forecast) == {
        **{"health.Ana": 30, "dealt.Ana": 6, "taken.Ana": 0, "left.Ana.PM": 0},
        **{"health.Rat": 0, "dealt.Rat": 0, "taken.Rat": 6},
        **{"used.Ana.Hit": 0, "used.Ana.Zap": 2, "used.Rat.Hit": 0},
    }
    data = forecast.data()
    assert data["dealt"]["Ana"]["counts"] == data["taken"]["Rat"]["counts"] == {"6": 30}
    assert (data["used"]["Ana"]["Zap"]["mean"], data["left"]["Ana"]["PM"]["mean"]) == (2, 0)
    assert (forecast.dealt["Ana"], forecast.taken["Ana"]) == (Spread({6: 30}), Spread({0: 30}))
    assert (forecast.used["Ana"]["Zap"], forecast.left) == (Spread({2: 30}), {"Ana": {"PM": Spread({0: 30})}})


@pytest.mark.parametrize(
    ("amendment", "expected"),
    [
        ({"do": "void", "reason": "a slip"}, (3, 0, 1)),
        ({"do": "void", "step": 1, "reason": "a slip"}, (3, 0, 1)),
        ({"do": "correct", "step": 1, "set": {"target": "Ana"}, "reason": "a slip"}, (3, 3, 2)),
    ],
)
def test_steps_count_as_they_stand_after_a_void_or_a_correction(amendment, expected):
    found = means(forecast_of([ZAPS, ZAPS, amendment], Rat=sheet(health=20)))
    assert (found["taken.Rat"], found["taken.Ana"], found["used.Ana.Zap"]) == expected


def test_a_refused_step_counts_for_nothing():
    assert means(forecast_of([ZAPS] * 3, Rat=sheet(health=20)))["used.Ana.Zap"] == 2


def test_a_scene_in_which_nobody_strikes_has_none_of_these_figures():
    assert set(means(forecast_of(LOCK))) == {"health.Ana", "health.Rat"}


def test_a_stored_scene_counts_from_now_and_lists_who_leaves_later_but_not_who_has_left():
    scene = arena(ana={"abilities": {"Zap": ZAP}})
    scene.do("use", who="Ana", name="Zap", target="Orc")
    scene.do("leave", who="Bo")
    forecast = Simulation(scene, ZAPS | {"target": "Orc"}, {"do": "leave", "who": "Orc"}).run(2)
    assert forecast.taken == {"Ana": Spread({0: 2}), "Orc": Spread({3: 2})}
    assert forecast.left == {"Ana": {"PM": Spread({3: 2})}}


@pytest.mark.parametrize("rules", ["d20", "luck-cards"])
def test_a_runs_figures_are_those_of_its_log(rules):
    abilities = {
        "Venom": VENOM,
        "Flurry": {"parts": ["Hit", "Hit"]},
        "Thorns": {"moment": "hurt", "cost": 0, "then": [{"damage": 1}]},
    }
    plan = [{"use": "Venom", "when": "round == 1"}, {"use": "Flurry", "target": "random-foe"}]
    ana = sheet(rules, 30, player="ana", abilities=abilities, plan=plan)
    for seed in range(3):
        simulation = Simulation(encounter(rules, Ana=ana, Rat=sheet(rules, 12, count=2)), seed=seed)
        expected = Counter()
        for _, events in simulation.scene(1).state.undo.index.indexed().standing():
            for blow in blows_in(events):
                expected.update({f"dealt.{blow.source}": blow.harm.dealt})
                expected.update({f"taken.{blow.harm.who}": blow.harm.dealt})
            paid = (one for one in events if type(one).__name__ in ("ActionSpent", "Reacted"))
            expected.update(f"used.{one.who}.{one.name}" for one in paid)
        found = means(simulation.run(1))
        assert +expected == {
            path: n for path, n in found.items() if n and path[:4] in ("deal", "take", "used")
        }
        assert expected["used.Ana.Flurry"] and expected["used.Rat 1.Hit"] + expected["used.Rat 2.Hit"]


def test_a_part_of_what_was_used_is_not_called_never_used():
    abilities = {"Flurry": {"parts": ["Hit", "Hit"]}, "Venom": VENOM}
    cast = {
        "Ana": sheet(health=30, player="ana", abilities=abilities),
        "Rat": sheet(abilities={"Venom": VENOM}),
    }
    steps = [*FIGHT[:2], {"do": "fight", "tactics": {"Ana": {"plan": [{"use": "Flurry"}]}}}]
    forecast = forecast_of(steps, **cast)
    assert (forecast.never_used, forecast.unused) == ({"Ana": ["Venom"]}, {"Rat": ["Venom"]})
    assert "never used Venom" in lines_of(encounter(steps=steps, **cast))


def test_a_day_tells_each_fight_and_a_single_fight_does_not():
    giant = {"do": "join", "who": "Giant", "count": 2, **sheet(health=99, damage="1d4+99", attacks=None)}
    giant |= {"abilities": {"Stamp": {"then": [{"damage": 99}]}}, "plan": [{"use": "Stamp"}]}
    file = encounter(
        steps=[*FIGHT, giant, *SECOND_FIGHT], Ana=MAGE | {"plan": [{"use": "Zap"}]}, Rat=sheet(health=3)
    )
    forecast = Simulation(file, seed=1).run(5)
    assert (forecast.fights, forecast.sides) == ({3: {"players": 5}, 7: {"foes": 5}}, {"foes": 5})
    assert forecast.data()["fights"] == {"3": {"players": 5}, "7": {"foes": 5}}
    assert forecast.cast["Giant 2"].side == "foes"
    headings = [line for line in lines_of(file) if line.startswith("Who wins")]
    assert headings == ["Who wins the fight at step 3", "Who wins the last fight"]
    assert forecast_of(FIGHT, Ana=MAGE | {"plan": [{"use": "Zap"}]}).fights == {}


def test_creatures_of_one_kind_share_a_row_that_gives_the_average_of_one():
    steps = [ZAPS | {"target": "Rat 1"}, ZAPS | {"target": "Rat 1"}]
    lines = lines_of(encounter(steps=steps, Ana=MAGE, Rat=sheet(count=12), **{"Rat 13": sheet(health=9)}))
    assert [line.rstrip(" ▁█") for line in lines[1:7]] == [
        "Characters down dealt taken health left",
        "Ana 0% 6.0 0 30.0 of 30",
        "used Zap: 2.0",
        "left PM: 0 of 2",
        "Rat ×12 8.3% 0 0.5 5.5 of 6",
        "Rat 13 0% 0 0 9.0 of 9",
    ]


def test_the_table_has_a_sheet_as_it_ends_and_someone_who_joins_in_only_some_runs():
    edit = {"do": "edit", "who": "Ana", "abilities": {"Sting": ZAP}}
    guard = {"do": "join", "who": "Guard", "side": "watch", "when": {"lock": "success"}, **sheet()}
    file = encounter(steps=[*LOCK, edit, ZAPS | {"name": "Sting"}, guard], Ana=MAGE, Rat=sheet())
    seed = next(seed for seed in range(99) if "Guard" not in Simulation(file, seed=seed).run(1).cast)
    assert Simulation(file, seed=seed).run(40).cast["Guard"].side == "watch"
    assert "used Sting: 1.0" in lines_of(file)


def test_a_comparison_has_one_row_for_a_kind_and_lists_only_the_uses_that_change():
    ana = MAGE | {"plan": [{"use": "Zap"}, {"use": "Hit"}], "resources": {"PV": 30, "PM": 9, "Coins": 5}}
    simulation = Simulation(encounter(Ana=ana, Rat=sheet(health=3, count=1, attacks=None)), seed=1)
    lines = told(comparison_lines(simulation.vary("cast.Rat.count", [1, 4], 20), simulation.rule_set))
    assert [line for line in lines if line.startswith(("Ana:", "Rat"))] == [
        "Rat (each) 100% 100%",
        "Rat (each) 0.00 0.00",
        "Rat (each) 0.00 0.00",
        "Ana: Zap 1.00 4.00 ▲",
        "Ana: PM 8.00 5.00 ▼",
    ]


def differences_among(amounts, change_of):
    """Compare two variants with one fact about who wins, and so many amounts, that change as given."""
    wins, dealt = Fact("sides", "players"), [Fact("dealt", f"Rat {number}") for number in range(amounts)]
    forecast = Forecast(10_000, "1", {wins: 5000}, dict.fromkeys(dealt, Spread({1: 10_000})), {}, {}, {}, {})
    changes = {fact: PairedSums(10_000, change_of(fact), 10_000) for fact in (wins, *dealt)}
    comparison = compared("path", [1, 2], [forecast] * 2, [Tally(10_000), Tally(10_000, changes=changes)])
    return comparison.variants[1].differences


def test_a_large_cast_does_not_hide_a_difference_in_who_wins():
    found = differences_among(500, lambda _: 250)  # Each is 2.5 standard errors.
    assert [fact.path for fact, difference in found.items() if difference.real] == ["sides.players"]


def test_equal_variants_seldom_show_any_difference():
    chance = Random(1)
    trials = (differences_among(1, lambda _: round(chance.gauss(0, 100))) for _ in range(3000))
    assert 0.035 < sum(any(one.real for one in found.values()) for found in trials) / 3000 < 0.065


def test_a_players_forecast_is_the_same_whatever_is_hidden_from_them():
    def seen_by_ana(secret, amount):
        scene = in_rounds(arena(ana={"abilities": {"Zap": ZAP}, "plan": [{"use": "Zap"}, {"use": "Sword"}]}))
        hidden = {"resources": {"PV": amount, secret: amount}, "abilities": {secret: VENOM}, "side": secret}
        scene.do("join", who="Spy", hidden=True, plan=[{"use": secret}], **hidden)
        scene.do("join", who=secret, hidden="wholly", **hidden)
        simulation = Simulation(scene.seen_by("ana"), seed=1)
        forecast = simulation.run(5)
        assert "Spy" in Simulation(scene).run(1).used
        return forecast.data(), told(forecast_lines(forecast, simulation.rule_set))

    data, lines = seen_by_ana("Garrotte", 7)
    assert (data, lines) == seen_by_ana("Arsenic", 11)
    assert list(data["dealt"]) == list(data["cast"]) == ["Ana", "Bo", "Orc"]


def mortal_fight():
    hero = sheet(resources={"HP": 4}, player="ana")
    return encounter("5e", Ana=hero, Bob=hero | {"resources": {"HP": 25}}, Rat=sheet(resources={"HP": 25}))


def test_deaths_are_counted_apart_from_falls_and_one_can_be_shown():
    simulation = Simulation(mortal_fight(), seed=1)
    forecast = simulation.run(200)
    assert 0 < forecast.dead["Ana"] < forecast.down["Ana"] and Fact("dead", "Rat") not in forecast.counts
    assert forecast.data()["dead"] == forecast.dead
    assert "Dead" in [
        one.name for one in simulation.scene(simulation.find("dead.Ana")).state.cast["Ana"].conditions
    ]
    assert "players down dead dealt taken health left" in told(forecast_lines(forecast, simulation.rule_set))


def test_a_run_can_be_found_by_an_amount():
    simulation = Simulation(mortal_fight(), seed=1)
    assert simulation.scene(simulation.find("health.Bob.counts.20")).state.cast["Bob"].health.current == 20
    with pytest.raises(Refused, match=r"health\.Bob\.counts\.0"):
        simulation.find("health.Bob")


def test_someone_who_comes_in_only_some_runs_is_counted_in_those():
    late = {"do": "join", "who": "Imp", **sheet(health=1, damage=None), "when": {"lock": "failure"}}
    lines = lines_of(
        encounter(steps=[*LOCK, late, *FIGHT], Ana=sheet(health=99, player="ana"), Rat=sheet()), 40
    )
    at = next(at for at, line in enumerate(lines) if line.startswith("Imp"))
    assert lines[at].startswith("Imp 100% ") and lines[at + 1].startswith("present in ")


def test_a_variant_that_changes_nothing_has_the_plain_answer():
    simulation = Simulation(run_file(encounter(steps=[])).scene, seed=1)
    (same,) = simulation.vary("Ana.defence", [7], 50).variants
    assert same.forecast.spreads == simulation.run(50).spreads


def test_someone_who_left_before_the_runs_has_no_row():
    cast = {"Ana": sheet(player="ana"), "Rat": sheet(), "Imp": sheet()}
    scene = run_file(encounter(steps=[{"do": "leave", "who": "Imp"}], **cast)).scene
    assert list(Simulation(scene, seed=1).run(20).cast) == ["Ana", "Rat"]


def test_luck_and_the_abilities_of_a_game_are_named_in_the_readers_language():
    words = {"pt": {"text": {"Zap": "Raio"}}}
    rules = {"based_on": "d20", "words": words}
    mage = MAGE | {"luck": 1}
    file = encounter(steps=[ZAPS], Ana=mage, Rat=sheet(), rules=rules)
    with speaking("pt"):
        text = " ".join(lines_of(file))
        assert ("Raio: 1" in text, "sorte: 1" in text, "luck" in text) == (True, True, False)
        for fact, word in ((Fact("left", "Ana", "luck"), "sorte"), (Fact("used", "Ana", "Zap"), "Raio")):
            assert label(fact, Simulation(file).rule_set).text == f"Ana: {word}"
