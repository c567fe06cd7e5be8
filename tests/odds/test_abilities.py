"""The odds of abilities, reactions and conditions, against the real rules on every sequence of faces."""

import json
import time
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import assume, note
from odds.conftest import MoreFaces, Script

from chance import plays
from scenelog.app.narration.chances.odds import estimated, exact
from scenelog.app.narration.lines import plain
from scenelog.events import Changed, Harmed, Tested
from scenelog.events.rolls import faces_of
from scenelog.projections.fold import evolve
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.commands import Pass, Test, parse_command
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.odds import NoOdds, odds_of, simulate
from scenelog.scenes.rules import Table, decide, rules_of
from support import cli, play, start

SAVE = {"attribute": "Might", "nd": 3}
SHIELD = {
    "moment": "hit",
    "uses": {"PM": 1},
    "then": [{"condition": "Up", "to": "self", "defence": 1, "until": "turn"}],
}
DODGE = {"moment": "hit", "test": {"attribute": "Might", "against": "roll"}, "then": [{"cancel": True}]}
REBUKE = {"moment": "hurt", "then": [{"damage": "1d2"}, {"heal": 1, "to": "self"}]}
ROUNDS = [
    "open id=order kind=initiative attribute=Might who=Ana,Rat,Bat actions=3",
    *(
        f"test who={who} challenge=order faces=2 modifiers.luck={by}"
        for who, by in (("Ana", 9), ("Rat", 5), ("Bat", 1))
    ),
    *["end-turn"] * 3,
]


def sheet(might="d3+1", health=4, **abilities):
    return {
        "attributes": {"Might": might},
        "resources": {"PV": health, "PM": 1},
        "defence": 3,
        "abilities": abilities,
    }


def odds(scene, line):
    return odds_of(scene, parse_line(line))


def told(scene, line):
    return "\n".join(map(plain, exact(odds(scene, line), scene.rule_set)))


def taken(state, command, throws):
    """The damage and the healing of a step, and of the passes and saves that it waits for."""
    table, dealt, healed = Table(state, rules_of(state.started), Script(throws)), Counter(), Counter()

    def apply(state, event):
        if isinstance(event, Harmed):
            dealt[event.who] += event.dealt
        elif isinstance(event, Changed) and event.resource == "PV":
            healed[event.who] += max(0, event.current - state.cast[event.who].health.current)
        evolve(state, event)

    decide.play(table, command, apply=apply)
    while state.waiting:
        decide.play(
            table, Pass() if state.waiting.awaits == "reaction" else Test(who=state.waiting.who), apply=apply
        )
    return dealt, healed


def check_against_every_face(scene, line, *, most=4000, answered=None):
    state, command, found = scene.replay(), parse_command(parse_line(line)), odds(scene, line)
    outcomes, totals, heals, down, means, gains = (Counter() for _ in range(6))
    scripts, before, tries, rolls = [((), Fraction(1))], len(state.rolls), 0, 0
    state.step += 1
    while scripts:
        throws, chance = scripts.pop()
        if (tries := tries + 1) > most:
            return None
        with state.undo.trial():
            try:
                dealt, healed = taken(state, command, throws)
            except MoreFaces as more:
                possible = list(product(*map(faces_of, more.args[0])))
                scripts += [((*throws, faces), chance / len(possible)) for faces in possible]
                continue
            tests = [roll for roll in state.rolls[answered or before :] if isinstance(roll.event, Tested)]
            outcomes[tests[0].outcome if tests else "unrolled"] += chance
            totals[dealt[found.target]] += chance
            heals[healed[found.target]] += chance
            rolls += chance * (len(state.rolls) - before)
            for who, character in state.cast.items():
                down[who] += chance * character.down
                means[who] += chance * dealt[who]
                gains[who] += chance * healed[who]
    assert found.outcomes == outcomes or list(outcomes) == ["unrolled"]
    assert (found.totals, found.healed or {0: 1}, found.down) == (totals, heals, down[found.target])
    assert found.rolls == pytest.approx(float(rolls))
    for who, character in state.cast.items():
        fate = found.fates.get(who)
        given = (0, 0, character.down) if fate is None else (fate.mean, fate.healed, fate.down)
        assert given == (pytest.approx(float(means[who])), pytest.approx(float(gains[who])), down[who]), who
    return found


def any_terms(chance):
    terms = [{"modifier": "1d2"}, {"modifier": -1}, {"advantage": True}, {"attackers": "disadvantage"}]
    return chance.choice(
        [*terms, {"defence": -1}, {"resists": ["fire"]}, {"halves": True}, {"helpless": True}]
    )


def any_consequence(chance, *, after_roll, depth=0):
    amount, kind = chance.choice(["1d2", 2, "1d3", "1d2+Might"]), chance.randrange(9)
    if kind < 4:
        one = {"damage": amount, "type": "fire", "half": after_roll and chance.random() < 0.5}
    elif kind < 6:
        one = {chance.choice(["heal", "temporary"]): amount}
    elif kind < 8 or depth:
        one = {"condition": chance.choice(["Hex", "Up"]), **any_terms(chance)}
    else:
        one = {"save": SAVE, "then": [any_consequence(chance, after_roll=True, depth=1)]}
    return one | ({"to": "self"} if chance.random() < 0.2 else {})


def any_ability(chance):
    roll = chance.choice(
        [{"test": {"attribute": "Might"}}, {"test": {"attribute": "Might"}}, {"save": SAVE}, {}]
    )
    return roll | {
        "then": [any_consequence(chance, after_roll=bool(roll)) for _ in range(chance.randint(1, 3))]
    }


def any_reactions(chance):
    autos = {
        "Shield": (SHIELD, ["always", "to-miss", "never"]),
        "Dodge": (DODGE, ["always"]),
        "Rebuke": (REBUKE, ["always"]),
    }
    return {
        name: one | {"auto": chance.choice(auto)}
        for name, (one, auto) in autos.items()
        if chance.random() < 0.3
    }


@plays(25)
def test_any_small_ability_has_the_odds_of_every_real_use(chance):
    own = {"One": any_ability(chance), "Two": any_ability(chance)}
    own["It"] = chance.choice([any_ability(chance) | {"targets": 2}, {"parts": ["One", "Two"]}])
    cast = {
        "Ana": sheet(**own),
        "Rat": sheet(health=3, **any_reactions(chance)) | {"player": "rui"},
        "Bat": sheet(**any_reactions(chance)),
    }
    scene = start(
        "attribute-dice", *ROUNDS, cast=cast, reactions={}, options={"own_saves": chance.random() < 0.3}
    )
    for who in cast:
        if chance.random() < 0.3:
            terms = any_terms(chance)
            scene.do("condition", who=who, name="Old", **({"halves": True} if "helpless" in terms else terms))
        if chance.random() < 0.3:
            scene.do("change", who=who, by=-2)
    line = f"use who=Ana name=It target={chance.choice(['Rat,Bat', 'Bat,Rat', 'Rat'])}"
    note((cast, line))
    assume(check_against_every_face(scene, line, most=1500))


def duel(*lines, rat=None, rules="attribute-dice", **setup):
    bite = {"test": {"attribute": "Might"}, "then": [{"damage": "1d3"}]}
    blast = {"targets": 2, "save": SAVE, "then": [{"damage": "2d2", "half": True}]}
    ana = sheet(Bite=bite, Twice={"parts": ["Bite", "Bite"]}, Blast=blast, Mend={"then": [{"heal": "1d3"}]})
    cast = {
        "Ana": ana
        | {"player": "ana", "attacks": {"Axe": {"attribute": "Might", "damage": "1d2+Might", "cost": 2}}},
        "Rat": sheet(**rat or {}) | {"player": "rui"},
        "Bat": sheet(),
    }
    return start(rules, *ROUNDS, *lines, cast=cast, reactions={}, **setup)


@pytest.mark.parametrize(
    "rat",
    [
        {"Shield": SHIELD | {"auto": "to-miss"}},
        {"Shield": SHIELD | {"auto": "always"}, "Dodge": DODGE | {"auto": "always"}},
        {"Rebuke": REBUKE | {"auto": "always", "cost": 0}},
        {"Jeer": {"on": ["Twice", "Axe"], "auto": "always", "then": [{"damage": "1d2+2"}]}},
    ],
)
@pytest.mark.parametrize("line", ["use who=Ana name=Twice target=Rat", "attack who=Ana name=Axe target=Rat"])
def test_automatic_reactions_are_counted(rat, line):
    found = check_against_every_face(duel(rat=rat), line)
    assert found != odds(duel(), line) and not found.assumed


def test_an_earlier_target_who_is_still_standing_strikes_back_at_the_end():
    scene = duel("change who=Rat by=-1", rat={"Rebuke": REBUKE | {"auto": "always"}})
    found = check_against_every_face(scene, "use who=Ana name=Blast target=Rat,Bat")
    assert found.fates["Ana"].mean == 1.5 * (1 - found.down)


def test_a_cancelled_hit_is_told_apart_from_a_miss():
    scene = duel(rat={"Dodge": DODGE | {"auto": "always"}})
    found = check_against_every_face(scene, "use who=Ana name=Bite target=Rat")
    assert (found.outcomes["success"], found.cancelled) == (Fraction(2, 3), Fraction(1, 3))
    assert "cancels the hit: 33.3%" in told(scene, "use who=Ana name=Bite target=Rat")


def test_a_reaction_that_would_be_asked_for_is_taken_as_passed():
    scene, line = duel(rat={"Shield": SHIELD}), "use who=Ana name=Twice target=Rat"
    assert odds(scene, line).totals == odds(duel(), line).totals
    assert "Rat could react to a hit, and is taken to pass." in told(scene, line)


@pytest.mark.parametrize(
    ("line", "answered", "success"),
    [
        ("pass", -1, 1),
        ("react who=Rat name=Shield", -1, 0),
        ("react who=Rat name=Dodge", None, Fraction(2, 3)),
    ],
)
def test_each_answer_to_a_hit_has_odds(line, answered, success):
    scene = duel("use who=Ana name=Twice target=Rat faces=2", rat={"Shield": SHIELD, "Dodge": DODGE})
    found = check_against_every_face(scene, line, answered=answered and len(scene.state.rolls) - 1)
    assert (found.target, found.outcomes.get("success", 0)) == ("Rat", success)
    with pytest.raises(Refused, match="Rat"):
        odds(scene, "use who=Ana name=Bite target=Bat")


def test_an_awaited_save_has_the_odds_of_the_rest_of_the_step():
    scene = duel("use who=Ana name=Blast target=Rat,Bat", options={"own_saves": True})
    found = check_against_every_face(scene, "test who=Rat advantage")
    assert (found.outcomes["success"], list(found.fates)) == (Fraction(8, 9), ["Rat", "Bat"])


def test_a_reaction_to_damage_is_aimed_at_the_attacker():
    scene = duel("use who=Ana name=Bite target=Rat faces=2 damage_faces=2", rat={"Rebuke": REBUKE})
    found = check_against_every_face(scene, "react who=Rat name=Rebuke")
    assert (found.target, found.mean, found.fates["Rat"].healed) == ("Ana", Fraction(3, 2), 1)


def test_damage_from_nobody_to_several_meets_temporary_points_and_conditions():
    scene = duel("condition who=Bat name=Stone halves")
    scene.do("define", abilities={"Ward": {"then": [{"temporary": 2}]}})
    play(scene, "use name=Ward target=Rat")
    found = check_against_every_face(scene, "damage dice=2d3 target=Rat,Bat")
    assert (found.down, found.fates["Bat"].down, found.mean) == (Fraction(1, 9), 0, 4)


def test_a_long_action_has_odds_when_it_is_paid_for():
    line = "attack who=Ana name=Axe target=Rat"
    with pytest.raises(NoOdds, match="sets off no attack"):
        odds(duel(), f"{line} spend=1")
    assert odds(duel(f"{line} spend=1"), "continue who=Ana") == odds(duel(), line)


def test_typed_faces_are_taken_as_given():
    found = odds(duel(), "use who=Ana name=Blast target=Rat,Bat faces=1,3")
    assert (found.outcomes, found.fates["Rat"].mean, found.fates["Bat"].mean) == ({"failure": 1}, 3, 1.25)
    assert odds(duel(), "use who=Ana name=Twice target=Rat damage_faces=1,1").totals.keys() == {0, 1, 2, 3, 4}


def test_healing_stops_at_the_maximum_and_gets_someone_up():
    scene = duel("change who=Rat by=-2", "change who=Bat by=-4")
    assert odds(scene, "use who=Ana name=Mend target=Rat").healed == {1: Fraction(1, 3), 2: Fraction(2, 3)}
    assert odds(scene, "use who=Ana name=Mend target=Bat").down == 0
    words = told(scene, "use who=Ana name=Mend target=Rat")
    assert "Health that Rat gains" in words and "1.67" in words and "Damage" not in words


def battle(**setup):
    claw = {
        "test": {"attribute": "Might"},
        "then": [
            {"damage": "2d6+3"},
            {"save": SAVE | {"nd": 12}, "then": [{"condition": "Prone", "attackers": "advantage"}]},
        ],
    }
    blast = {"targets": 6, "save": SAVE | {"nd": 14}, "then": [{"damage": "8d6", "half": True}]}
    cast = {
        "Ana": sheet(5, Claw=claw, Rend={"parts": ["Claw"] * 3}, Blast=blast),
        "Orc": sheet(1, 25) | {"count": 6, "defence": 13},
    }
    return start("d20", cast=cast, **setup)


BLAST = {"do": "use", "who": "Ana", "name": "Blast", "target": [f"Orc {n}" for n in range(1, 7)]}


@pytest.mark.parametrize("command", [BLAST, BLAST | {"name": "Rend", "target": ["Orc 1"]}])
def test_a_large_ability_is_exact_at_once_and_an_estimate_agrees(command):
    scene, began = battle(), time.process_time()
    found = odds_of(scene, command)
    assert time.process_time() - began < 2
    estimate = simulate(scene, command, runs=3000, seed=1)
    assert sum(estimate.outcomes.values()) == sum(estimate.totals.values()) == 3000
    for who in command["target"]:
        low, high = estimate.interval(estimate.fates[who].down, 0.9999)
        assert found.fates[who] == found.fates["Orc 1"] and low < found.fates[who].down < high
        assert estimate.fates[who].mean == pytest.approx(found.mean, abs=0.8)
    assert estimate == simulate(scene, command, runs=3000, seed=1)
    assert "3,000 runs" in plain(list(estimated(estimate, scene.rule_set))[-1])


def test_the_command_line_lists_each_target(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        battle(campaign=campaign)
    line = 'use who=Ana name=Blast target="Orc 1","Orc 2" saves."Orc 2".advantage=true'
    answer = json.loads(cli("odds", log, line, "--json").stdout)
    assert (answer["outcomes"]["success"], answer["mean"]) == ("2/5", pytest.approx(22.3))
    assert Fraction(answer["fates"]["Orc 2"]["down"]) < Fraction(answer["down"])
    assert "Orc 1  22.3 damage on average · chance to end up down: 45.7%" in cli("odds", log, line).stdout


@pytest.mark.parametrize("hidden", ["Ana", "Rat", "Bat"])
def test_a_player_gets_no_odds_that_rest_on_a_hidden_sheet(hidden):
    scene, line = duel("join who=Zoe player=zoe"), "use who=Ana name=Blast target=Rat,Bat"
    whole = odds(scene, line)
    assert odds(scene.seen_by("zoe"), line) == whole
    play(scene, f"edit who={hidden} hidden")
    for answer in (odds_of, simulate):
        with pytest.raises(NoOdds, match="zoe may not see"):
            answer(scene.seen_by("zoe"), parse_line(line))


def test_a_player_gets_no_odds_of_a_trap():
    scene = duel(abilities={"Pit": {"save": SAVE, "then": [{"damage": "1d4"}]}})
    assert odds(scene, "use name=Pit target=Ana").mean == Fraction(5, 6)
    with pytest.raises(NoOdds, match="ana may not see"):
        odds(scene.seen_by("ana"), "use name=Pit target=Ana")


def test_with_cards_each_is_taken_to_play_their_best():
    blast = {"targets": 2, "save": {"attribute": "Might", "nd": 8}, "then": [{"damage": "1d4", "half": True}]}
    cast = {
        "Ana": sheet(0, Blast=blast, Twice={"parts": ["Blast"] * 2}) | {"player": "ana"},
        "Rat": sheet(0),
        "Bat": sheet(0),
    }
    hands = (
        "deal who=Ana draws=2H,3H,4H,5H",
        "deal who=Rat draws=9H,2D,3D,4D",
        "deal who=Bat draws=2C,3C,4C,5C",
    )
    scene = start("luck-cards", *hands, cast=cast, options={"physical_deck": True})
    line = "use who=Ana name=Blast target=Rat,Bat"
    assert [one.mean for one in odds(scene, line).fates.values()] == [1, 2.5]
    assert "Bat is taken to play the best card" in told(scene, line)
    with pytest.raises(NoOdds, match="ana may not see"):
        odds(scene.seen_by("ana"), line)
    with pytest.raises(NoOdds, match="Rat would play twice"):
        odds(scene, "use who=Ana name=Twice target=Rat")
    scene.do(parse_line(line))
    assert odds(scene, "play who=Rat cards=2D").outcomes == {"failure": 1}


def test_outcomes_that_are_a_saves_say_whose():
    spells = {"Blast": {"targets": 2, "save": SAVE}, "Jab": {"test": {"attribute": "Might"}}}
    scene = start("attribute-dice", cast={"Ana": sheet(**spells), "Rat": sheet(), "Bat": sheet()})
    assert told(scene, "use who=Ana name=Blast target=Bat,Rat").startswith("Bat's save:\n")
    assert odds(scene, "use who=Ana name=Blast target=Bat,Rat").data()["saver"] == "Bat"
    assert odds(scene, "use who=Ana name=Jab target=Bat").saver is None


@pytest.mark.parametrize(
    "fields",
    [
        "name=Twice aim=weakest-foe",
        "name=Twice aim=strongest-foe",
        "name=Twice aim=random-foe",
        "name=Burst aim=random-foe",
        "name=Jab aim=random-foe target=Bat",
    ],
)
@pytest.mark.parametrize("health", [3, 10])
def test_an_ability_that_chooses_its_targets_by_a_rule(fields, health):
    jab, burst = {"then": [{"damage": "1d3"}]}, {"targets": 2, "save": SAVE, "then": [{"damage": "1d2"}]}
    ana = sheet(Jab=jab, Burst=burst, Twice={"parts": ["Jab", "Jab", "Jab"]}) | {"player": "ana"}
    scene = start(
        "attribute-dice",
        *ROUNDS,
        cast={"Ana": ana, "Rat": sheet(health=health), "Bat": sheet(health=health + 1)},
    )
    found = check_against_every_face(scene, line := f"use who=Ana {fields}")
    estimate = simulate(scene, parse_line(line), runs=4000, seed="1")
    for who, fate in found.fates.items():
        assert estimate.fates[who].mean == pytest.approx(fate.mean, abs=0.1)
