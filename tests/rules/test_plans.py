"""P13: plans, and `use` with an `aim`."""

import pytest

from scenelog.app.narration import explain
from scenelog.events import ActionSpent, Harmed, Rolled, Tested, TurnStarted, Used
from scenelog.projections.report import sheet_report
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.simulation import Simulation
from support import play, refusal, story_text

ABILITIES = {
    "Zap": {"then": [{"damage": 1}]},
    "Bolt": {"uses": {"PM": 1}, "then": [{"damage": 3}]},
    "Wave": {"targets": 2, "then": [{"damage": 1}]},
    "Mend": {"then": [{"heal": 2}]},
    "Brace": {"targets": 0, "then": [{"temporary": 1}]},
    "Spark": {"cost": 0, "then": [{"damage": 1}]},
    "Jab": {"bonus_action": True, "then": [{"damage": 1}]},
    "Flurry": {"parts": ["Brace", "Zap", "Zap", "Zap"]},
    "Volley": {"parts": ["Bolt", "Bolt"]},
    "Bleed": {"then": [{"damage": 1}, {"damage": 99, "to": "self"}]},
    "Frenzy": {"parts": ["Bleed", "Zap"]},
    "Duck": {"moment": "hit", "auto": "never"},
}


def body(health, **fields):
    return {"resources": {"PV": health}, "defence": -5, **fields}


def hero(*plan, **fields):
    """Each entry of the plan is a name, or a tuple of `use`, `target` and `when`."""
    entries = [(one,) if isinstance(one, str) else one for one in plan]
    return {
        "resources": {"PV": 10, "PM": 3},
        "defence": -5,
        "side": "players",
        "attacks": {"Hit": {"damage": 1}},
        "abilities": ABILITIES,
        "plan": [dict(zip(("use", "target", "when"), one, strict=False)) for one in entries],
        **fields,
    }


def rounds(settings="actions=1", **cast):
    """Every attack hits, and the order is that of the cast."""
    scene = Campaign().start(title="Test", rules="d10", cast=cast, seed=1)
    play(scene, f"open id=order kind=initiative {settings}")
    play(scene, *(f"test who={who} challenge=order faces={10 - at}" for at, who in enumerate(cast)))
    return scene


def uses(step):
    return [f"{one.name}>{'+'.join(one.targets)}" for one in step.events if isinstance(one, Used)]


def harmed(step):
    return [one.who for one in step.events if isinstance(one, Harmed)]


def picks(step):
    return [(one.dice, one.target) for one in step.events if isinstance(one, Rolled)]


def test_the_first_entry_that_can_be_paid_for_with_all_its_parts_is_taken():
    scene = rounds(Ana=hero("Volley", "Bolt", "Hit"), Orc=body(11))
    assert uses(scene.do("fight")) == ["Volley>Orc", "Bolt>Orc", "Hit>Orc", "Hit>Orc"]


def test_a_turn_has_a_free_ability_once_and_a_bonus_action_beside_its_actions():
    scene = rounds("actions=2 bonus_actions=1", Ana=hero("Spark", "Jab", "Zap"), Orc=body(6))
    assert [one[:-4] for one in uses(scene.do("fight"))] == ["Spark", "Jab", "Zap", "Zap", "Spark", "Jab"]


@pytest.mark.parametrize(
    ("entry", "tactic", "first"),
    [
        (("Zap",), None, "Zap>Imp"),
        (("Zap", "strongest-foe"), None, "Zap>Fog"),
        (("Wave",), None, "Wave>Imp+Rat"),
        (("Wave", "strongest-foe"), "Rat", "Wave>Rat+Fog"),
        (("Mend", "weakest-ally"), "Rat", "Mend>Bo"),
        (("Mend", "self"), None, "Mend>Ana"),
        (("Brace", "strongest-foe"), None, "Brace>Ana"),
    ],
)
def test_targets_go_by_preference_then_health_then_order(entry, tactic, first):
    cast = {"Orc": body(5), "Imp": body(2), "Rat": body(2), "Fog": {}, "Bo": body(3, side="players")}
    scene = rounds("actions=1 rounds=1", Ana=hero(entry), **cast)
    assert uses(scene.do({"do": "fight", "tactics": {"Ana": {"target": tactic}}})) == [first]


def test_an_ally_who_is_down_is_healed_for_as_long_as_the_when_holds():
    healer = hero(("Mend", "weakest-ally", "target_health * 2 < target_most"), "Zap")
    scene = rounds(Ana=healer, Bo=body(8, side="players"), Orc=body(1))
    play(scene, "change Bo -8")
    assert uses(scene.do("fight")) == ["Mend>Bo", "Mend>Bo", "Zap>Orc"]


@pytest.mark.parametrize(
    "when",
    ["health == 7", "most == 10", "target_health == 4", "target_most == 5", "foes == 1", "allies == 2"],
)
def test_what_a_when_reads(when):
    cast = {"Bo": body(1, side="players"), "Orc": body(5), "Rat": body(1)}
    for written, made in ((when, ["Zap>Orc"]), (f"not {when}", [])):
        scene = rounds("actions=1 rounds=1", Ana=hero(("Zap", None, written)), **cast)
        play(scene, "change Ana -3", "change Orc -1", "change Rat -1")
        assert uses(scene.do("fight")) == made


def test_a_fight_waits_for_a_round_that_a_plan_names_and_stops_if_nothing_can_change():
    waiting = rounds(Ana=hero(("Zap", None, "round == 9")), Orc=body(1))
    assert uses(waiting.do("fight")) == ["Zap>Orc"]
    assert waiting.state.won.round == 9
    idle = rounds(Ana=hero(("Zap", None, "health < 3")), Orc=body(1))
    assert sum(isinstance(one, TurnStarted) for one in idle.do("fight").events) == 3


def test_each_part_chooses_afresh_and_is_skipped_once_nobody_is_left():
    step = rounds(Ana=hero("Flurry"), Imp=body(1), Rat=body(1)).do("fight")
    assert (uses(step), harmed(step)) == (["Flurry>Imp"], ["Imp", "Rat"])
    assert [one.target for one in step.events if isinstance(one, ActionSpent)] == ["Imp"]


def test_no_die_is_rolled_for_the_part_of_someone_who_is_down():
    scene = rounds(Ana=hero(), Imp=body(5), Rat=body(5))
    assert picks(scene.do("use who=Ana name=Frenzy aim=random-foe damage_faces=2,1")) == [((2,), "Rat")]


def test_a_random_foe_is_picked_by_a_die_among_the_preferred_and_then_the_rest():
    scene = rounds("actions=3", Ana=hero(), Orc=body(9), Imp=body(9), Rat=body(9))
    step = scene.do("use who=Ana name=Wave aim=random-foe damage_faces=3,1")
    assert (picks(step), uses(step)) == ([((3,), "Rat"), ((2,), "Orc")], ["Wave>Rat+Orc"])
    step = scene.do("use who=Ana name=Wave aim=random-foe target=Imp damage_faces=2")
    assert (picks(step), uses(step)) == ([((2,), "Rat")], ["Wave>Imp+Rat"])


@pytest.mark.parametrize(("target", "sides"), [(None, [(2,)]), ("Orc", [(2,)]), ("Rat", [])])
def test_a_random_foe_is_one_of_those_for_whom_the_when_holds(target, sides):
    plan = hero(("Zap", "random-foe", "target_health < 5"))
    scene = rounds("actions=1 rounds=1", Ana=plan, Orc=body(9), Imp=body(2), Rat=body(3))
    step = scene.do({"do": "fight", "tactics": {"Ana": {"target": target}}})
    assert [dice for dice, _ in picks(step)] == sides
    assert harmed(step) in (["Imp"], ["Rat"])


@pytest.mark.parametrize(
    ("tactic", "made"),
    [({"plan": [{"use": "bolt"}]}, ["Bolt>Orc"]), ({"attack": "Hit"}, []), ({"plan": []}, [])],
)
def test_a_tactic_replaces_the_plan_of_the_sheet(tactic, made):
    scene = rounds(Ana=hero("Zap"), Orc=body(1))
    assert uses(scene.do({"do": "fight", "tactics": {"Ana": tactic}})) == made
    assert scene.state.cast["Orc"].down


def test_the_fields_of_a_tactic_go_only_to_an_ability_with_a_test():
    scene = rounds(Ana=hero("Bolt", "Hit"), Orc=body(10))
    step = scene.do({"do": "fight", "tactics": {"Ana": {"modifiers": {"rage": 2}}}})
    assert [one.terms[-1].name for one in step.events if isinstance(one, Tested)] == ["rage"]


@pytest.mark.parametrize(
    ("entry", "code", "path"),
    [
        ({"use": "Zapp"}, "unknown-ability", "plan.2.use"),
        ({"use": "Duck"}, "reaction-in-plan", "plan.2.use"),
        ({"use": "Hit", "target": "self"}, "own-target", "plan.2.target"),
        ({"use": "Hit", "target": "Orc"}, "unknown-word", "plan.2.target"),
        ({"use": "Hit", "when": "helth < 2"}, "bad-expression", "plan.2.when"),
        ({"use": "Hit", "when": "most // health > 2"}, "may-divide-by-zero", "plan.2.when"),
        ({"target": "self"}, "missing-key", "plan.2"),
    ],
)
def test_a_bad_entry_is_refused_with_its_path(entry, code, path):
    scene, plan = rounds(Ana=hero(), Orc=body(1)), [{"use": "Zap"}, entry]
    for command in (
        {"do": "edit", "who": "Ana", "plan": plan},
        {"do": "fight", "tactics": {"Ana": {"plan": plan}}},
    ):
        with pytest.raises(Refused, match=path) as refused:
            scene.do(command)
        assert refused.value.code == code


def test_an_aim_that_cannot_be_followed_is_refused():
    scene = rounds(Ana=hero(), Orc=body(1), Imp=body(1))
    assert refusal(scene, "fight tactics.Ana.attack=Hit tactics.Ana.plan.use=Zap") == "not-both"
    assert refusal(scene, "use who=Ana name=Zap aim=self spend=1") == "not-both"
    assert refusal(scene, "use who=Ana name=Mend aim=weakest-ally target=Orc") == "never-aims-at"
    assert refusal(scene, "use who=Ana name=Hit aim=weakest-ally") == "nobody-to-aim-at"
    play(scene, "end-rounds")
    assert refusal(scene, "use who=Ana name=Zap aim=weakest-foe") == "no-rounds"


def test_a_save_that_some_foe_cannot_make_is_refused_before_the_fight_begins():
    trip = {"Trip": {"save": {"attribute": "Speed", "nd": 5}, "then": [{"damage": 9}]}}
    scene = rounds(Ana=hero("Trip", abilities=trip), Imp=body(1, attributes={"Speed": 0}), Orc=body(5))
    assert refusal(scene, "fight") == "unknown-attribute"


def plan_of(scene, who="Ana"):
    return sheet_report(scene.state.cast[who].sheet)["plan"]


def test_a_plan_is_copied_carried_and_follows_a_renaming():
    campaign, plan = Campaign(), [{"use": "Zap", "target": "random-foe", "when": "foes > 1"}, {"use": "Hit"}]
    first = campaign.start(title="One", rules="d10", cast={"Ana": hero(player="ana", plan=plan)})
    play(first, "join who=Twin like=Ana count=2", "edit who=Ana rename.attacks.Hit=Smite")
    second = campaign.start(title="Two", rules="d20")
    play(second, "carry")
    assert (plan_of(first, "Twin 2"), plan_of(second)) == (plan, [plan[0], {"use": "Smite"}])
    assert first.audit().problems == second.audit().problems == []


def test_what_a_plan_uses_can_be_removed_only_with_its_entry():
    scene = rounds(Ana=hero("Mend", "Hit"), Orc=body(1))
    assert refusal(scene, "edit who=Ana remove=abilities.Mend") == "unknown-ability"
    play(scene, "edit who=Ana remove=abilities.Mend,plan.1")
    assert plan_of(scene) == [{"use": "Hit"}]
    play(scene, "edit who=Ana remove=plan")
    assert story_text(scene).endswith("no plan.")


@pytest.mark.parametrize(
    "line",
    [
        'edit Ana plan=[{use:Mend, target:weakest-ally, when:"round < 3"}]',
        'editar Ana plano=[{usar:Mend, alvo:aliado-mais-fraco, quando:"round < 3"}]',
        'modifier Ana plan=[{utiliser:Mend, cible:allié-le-plus-faible, quand:"round < 3"}]',
    ],
)
def test_a_plan_is_typed_in_any_language_and_told_in_words(line):
    scene = rounds(Ana=hero(), Orc=body(1))
    play(scene, line)
    assert "plan (Mend on the weakest ally if round < 3)" in story_text(scene)


def test_a_fight_by_plans_is_told_explained_corrected_and_audited():
    scene = rounds(Ana=hero(("Flurry", "random-foe")), Orc=body(3), Imp=body(3))
    step = scene.do("fight")
    assert f"A random target for Flurry: 1d2 [{step.events[1].total}]" in story_text(scene).replace("  ", " ")
    assert explain(scene, step.number)
    before = [one.event for one in scene.state.rolls]
    scene.do("correct", step=step.number, set={"tactics": {"Ana": {"modifiers": {"x": 1}}}}, reason="slip")
    assert [one.event for one in scene.state.rolls if not one.voided] == before
    assert scene.audit().problems == []


def test_only_those_with_no_plan_have_unused_abilities_or_are_said_to_be_idle():
    idle = {"resources": {"PV": 3}, "abilities": {"Zap": ABILITIES["Zap"]}}
    scene = rounds(Ana=hero("Zap"), Orc=idle, Imp=idle)
    fight = {"do": "fight", "tactics": {"imp": {"plan": [{"use": "Zap", "when": "health > 5"}]}}}
    assert Simulation(scene, fight, seed=1).run(1).unused == {"Orc": ["Zap"]}
    play(scene, "end-turn")
    scene.do(fight)
    assert [line.split()[0] for line in story_text(scene).splitlines() if "did nothing" in line] == ["Orc"]


@pytest.mark.parametrize("rules", ["attribute-dice", "d10", "d20", "luck-cards", "5e", "pbta", "fate"])
def test_tactics_that_leave_every_move_to_the_plans_play_the_same_fight(rules):
    might = {"attributes": {"Might": "d8+2" if rules == "attribute-dice" else 2}}
    might["attacks"] = {"Hit": {"attribute": "Might", "damage": "1d6"}}
    one = (
        hero("Spark", ("Mend", "weakest-ally", "target_health < 2 and round < 5"), ("Hit", "random-foe"))
        | might
    )
    one |= {
        "abilities": {name: ABILITIES[name] for name in ("Spark", "Mend")},
        "defence": 5 if rules != "pbta" else None,
    }
    cast = {
        "Ana": one | {"player": "ana"},
        "Bo": one,
        "Orc": one | {"side": "orcs"},
        "Imp": one | {"side": "orcs"},
    }
    scene = Campaign().start(title="Test", rules=rules, cast=cast, seed=1)
    play(scene, "open id=order kind=initiative attribute=Might", "finish challenge=order")
    by_plans, by_tactics = (
        Simulation(scene, seed=1, tactics=each).run(3) for each in (None, lambda *_: None)
    )
    assert by_plans.spreads == by_tactics.spreads
    assert uses(scene.do("fight"))
    assert (scene.state.won is not None, scene.audit().problems) == (True, [])


def test_a_fight_waits_for_a_recharge():
    mage = hero("Bolt", recharge={"PM": "d20>=20"})
    scene = rounds(Ana=mage, Orc=body(24))
    assert len(uses(scene.do("fight"))) == 8


def test_the_dead_are_no_allies_to_heal():
    cast = {who: {"player": who, "resources": {"HP": 5}} for who in ("Bo", "Cy")}
    ana = {
        "player": "ana",
        "resources": {"HP": 9},
        "attributes": {"DEX": 30},
        "abilities": {"Mend": ABILITIES["Mend"]},
    }
    scene = Campaign().start(title="Test", rules="5e", cast=cast | {"Ana": ana}, seed=1)
    play(
        scene,
        "open id=order kind=initiative",
        "finish challenge=order",
        "damage 50 target=Bo",
        "damage 5 target=Cy",
    )
    assert uses(scene.do("use who=Ana name=Mend aim=weakest-ally target=Bo")) == ["Mend>Cy"]


def test_a_step_that_waits_for_a_reaction_chooses_its_later_targets_when_it_goes_on():
    ana = hero(abilities={"Twice": {"parts": ["Hit", "Hit"]}})
    scene = rounds(Ana=ana, Imp=body(1, abilities={"Duck": {"moment": "hit", "cost": 0}}), Orc=body(5))
    play(scene, *["end-turn"] * 3, "use who=Ana name=Twice aim=weakest-foe")
    assert scene.replay().waiting.who == "Imp"
    assert harmed(scene.do("pass")) == ["Imp", "Orc"]
    assert scene.audit().problems == []


def test_only_the_game_master_may_aim_by_a_rule():
    scene = rounds(Ana=hero(player="ana"), Orc=body(5))
    with pytest.raises(Refused) as refused:
        scene.do_as("ana", "use who=Ana name=Zap aim=weakest-foe")
    assert refused.value.code == "game-master-only"


@pytest.mark.parametrize("name", ["Spell_Slots", "spell_slots"])
def test_a_when_that_reads_a_resource_keeps_the_last_of_it(name):
    bolt = {"Bolt": {"uses": {"Spell Slots": 1}, "then": [{"damage": 3}]}, "Zap": ABILITIES["Zap"]}
    mage = hero(("Bolt", None, f"{name} > 1"), "Zap", abilities=bolt, resources={"PV": 10, "Spell Slots": 3})
    scene = rounds(Ana=mage, Orc=body(8))
    assert Simulation(scene).run(20).left["Ana"]["Spell Slots"].counts == {1: 20}
    scene.do({"do": "edit", "who": "Ana", "rename": {"resources": {"Spell Slots": "High Magic"}}})
    assert scene.state.cast["Ana"].sheet.plan[0].when == "High_Magic > 1"
    assert uses(scene.do("fight")) == ["Bolt>Orc", "Bolt>Orc", "Zap>Orc", "Zap>Orc"]


def test_a_misspelt_resource_in_a_when_is_refused_with_the_right_one():
    with pytest.raises(Refused, match="mean “slots”"):
        rounds(Ana=hero(("Zap", None, "Slot > 1"), resources={"PV": 1, "PM": 1, "Slots": 1}), Orc=body(1))


def test_a_when_may_divide_by_a_maximum():
    scene = rounds(Ana=hero(("Bolt", None, "100 * target_health // target_most > 50"), "Zap"), Orc=body(5))
    assert uses(scene.do("fight")) == ["Bolt>Orc", "Zap>Orc", "Zap>Orc"]
