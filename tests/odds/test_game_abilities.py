"""The odds of abilities under a game file, against the real rules on every sequence of faces."""

import time
from fractions import Fraction

import icepool
import pytest
from hypothesis import assume, note
from odds.any_game import any_game
from odds.test_abilities import check_against_every_face, odds

from chance import plays
from support import start

MIGHT = {"attribute": "Might"}
SAVE = MIGHT | {"nd": 4}
SHIELD = {"moment": "hit", "then": [{"condition": "Up", "to": "self", "defence": 1, "until": "settled"}]}
ROUNDS = [
    "open id=order kind=initiative who=Ana,Rat,Bat",
    *(f"test who={who} challenge=order faces=2" for who in ("Ana", "Rat", "Bat")),
]
GAME = {
    "dice": "d3",
    "criticals": {"high": "attack and dice == 3", "damage_dice": 2},
    "initiative": {"actions": 1, "bonus_actions": 1, "reactions": 1, "ties": "bonus"},
    "sustaining": {"save": MIGHT | {"nd": "1 + damage"}, "ends_if_helpless": True},
    "dying": {"save": {"nd": 2}, "harm": "3 if overflow > 1 else 0", "down": "Out"},
    "conditions": {"Out": {"helpless": True, "critical_hits": True}},
}
WARD = {"sustained": True, "then": [{"condition": "Warded", "defence": 1}]}
HIT = {"test": MIGHT, "then": [{"damage": "1d2"}]}


def sheet(health=6, **abilities):
    return {"attributes": {"Might": 1}, "resources": {"PV": health}, "defence": 3, "abilities": abilities}


def fight(it, *before, game=GAME, rat=None, **more):
    """A scene in which it is Ana's turn, and she has the ability `It`."""
    cast = {"Ana": sheet(It=it, Hit=HIT, **more), "Rat": sheet(Ward=WARD) | (rat or {}), "Bat": sheet()}
    return start(game, *before, *ROUNDS, cast=cast, reactions={})


TWICE = {"parts": ["Hit", "Hit"]}
TWO_TYPES = {"test": MIGHT, "then": [{"damage": "1d2"}, {"damage": "d3>=3", "type": "fire"}]}
CASES = {
    "doubled dice": (TWICE, []),
    "exposed": (HIT, ["condition who=Rat name=Open critical_hits"]),
    "a condition for one roll": (TWICE, ["condition who=Ana name=Keen modifier=1 until=roll rolls=attack"]),
    "a save that must fail": (
        {"save": SAVE, "then": [{"damage": "1d2", "half": True}]},
        ["condition who=Rat name=Held fails_saves=Might"],
    ),
    "healing after harm": ({"parts": ["Hit", "Mend"]}, []),
    "rolled": ({"test": MIGHT, "then": [{"damage": "rolled*2"}]}, []),
    "rolled in a save": ({"save": SAVE, "then": [{"damage": "4-rolled"}]}, []),
    "sustaining for oneself": (TWICE, ["use who=Rat name=Ward target=Rat"]),
    "sustaining for another": (TWICE, ["use who=Rat name=Ward target=Bat"]),
    "two types in one blow": ({"parts": ["Both", "Hit"]}, ["use who=Rat name=Ward target=Rat"]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_rule_of_a_file_bears_on_the_odds(case):
    it, before = CASES[case]
    scene = fight(
        it, *before, rat={"resources": {"PV": 30}}, Both=TWO_TYPES, Mend={"then": [{"heal": "1d3"}]}
    )
    assert check_against_every_face(scene, "use who=Ana name=It target=Rat")


def test_health_that_pays_for_a_reaction_counts_though_the_target_cannot_go_down():
    ward = {"moment": "hit", "auto": "always", "uses": {"PV": 20}, "then": [{"temporary": 1}]}
    jab = {"test": MIGHT, "then": [{"damage": 1}]}
    it = {"parts": ["Burn", "Jab"]}
    rat = {"resources": {"PV": 22}, "abilities": {"Ward": ward}}
    scene = fight(it, rat=rat, Jab=jab, Burn={"then": [{"damage": "1d3"}]})
    assert check_against_every_face(scene, "use who=Ana name=It target=Rat")


def test_the_critical_of_a_users_own_test_doubles_its_dice():
    it = {"targets": 0, "test": MIGHT | {"nd": 3}, "then": [{"damage": "1d2"}]}
    scene = fight(it, game=GAME | {"criticals": {"high": "dice == 3", "damage_dice": 2}})
    assert check_against_every_face(scene, "use who=Ana name=It").mean == Fraction(3, 2)


def test_one_reaction_a_round_is_spent_on_the_first_hit_that_it_can_turn():
    scene = fight({"parts": ["Hit"] * 3}, rat={"abilities": {"Shield": SHIELD | {"auto": "to-miss"}}})
    assert check_against_every_face(scene, "use who=Ana name=It target=Rat")


def test_a_hit_is_judged_again_by_all_that_the_file_reads():
    when = "total >= nd and (nd < 4 or count(2) == 0)"
    outcomes = [{"name": "success", "worth": 1, "when": when}, {"name": "failure", "worth": -1}]
    game = {"dice": "2d3", "outcomes": outcomes, "initiative": GAME["initiative"]}
    cast = {"Ana": sheet(It=HIT), "Rat": sheet(Shield=SHIELD | {"auto": "always"}), "Bat": sheet()}
    scene = start(game, *(line.replace("=2", "=2,2") for line in ROUNDS), cast=cast, reactions={})
    assert check_against_every_face(scene, "use who=Ana name=It target=Rat advantage").mean > 0


def any_consequence(chance):
    terms = [{"critical_hits": True}, {"modifier": 1, "until": "roll"}, {"helpless": True}]
    condition = {"condition": "Hex", **chance.choice([*terms, {"fails_saves": "Might"}])}
    kinds = [{"damage": "1d2"}, {"damage": 2}, {"damage": "rolled"}, {"heal": "1d2"}, {"release": True}]
    return chance.choice([*kinds, condition]) | ({"to": "self"} if chance.random() < 0.15 else {})


def any_part(chance):
    roll = chance.choice([{"test": MIGHT}, {"test": MIGHT}, {"save": SAVE}])
    return roll | {"then": [any_consequence(chance) for _ in range(chance.randint(1, 2))]}


@plays(15)
def test_any_ability_in_any_game_has_the_odds_of_every_real_use(chance):
    game = GAME | any_game(chance, ["d2", "d3"], nd=True)
    game["criticals"] = game["criticals"] | chance.choice([{"damage_dice": 2}, {"damage": "damage + high"}])
    rat = {"death_saves": True, "unaffected": chance.choice([[], ["Hex"]])}
    rat |= sheet(
        chance.choice([2, 9]), Ward=WARD, Shield=SHIELD | {"auto": chance.choice(["always", "never"])}
    )
    before = chance.choice([[], ["use who=Rat name=Ward target=Rat"], ["use who=Rat name=Ward target=Bat"]])
    parts = {"One": any_part(chance), "Two": any_part(chance)}
    note((game, rat, before, parts))
    scene = fight({"parts": list(parts)}, *before, game=game, rat=rat, **parts)
    line = f"use who=Ana name=It target={chance.choice(['Rat', 'Rat,Bat'])}"
    assume(check_against_every_face(scene, line, most=1200))


def test_a_long_multiattack_in_5e_is_exact_at_once():
    sword = {"test": {"bonus": 9}, "then": [{"damage": "2d8+4"}, {"damage": "2d6", "type": "fire"}]}
    cast = {
        "Demon": {"abilities": {"Sword": sword, "Flurry": {"parts": ["Sword"] * 7}}},
        "Ana": {"player": "ana", "resources": {"HP": 500}, "defence": 18},
    }
    scene, began = start("5e", cast=cast, reactions={}), time.process_time()
    found = odds(scene, "use who=Demon name=Flurry target=Ana")
    assert time.process_time() - began < 2
    dice = 2 @ icepool.d8 + 2 @ icepool.d6
    blow = icepool.d20.map(lambda face: 2 @ dice + 4 if face == 20 else dice + 4 if face >= 9 else 0)
    assert found.totals == dict(zip((7 @ blow).outcomes(), (7 @ blow).probabilities(), strict=True))
    assert found.data()["mean"] == pytest.approx(7 * blow.mean())
