"""G9-G12, as the built-in game `5e` uses them."""

import pytest
from arena import audits, conditions, health, left, refused, totals

from scenelog.scenes import Campaign, Refused

SWORD = {"Sword": {"damage": "1d8+1"}, "Bow": {"damage": "1d6", "ranged": True}}
ABILITIES = {
    "Shield": {
        "moment": "hit",
        "then": [{"condition": "Shielded", "to": "self", "defence": 5, "until": "settled"}],
    },
    "Word": {"bonus_action": True, "then": [{"heal": 3}]},
    "Hex": {"sustained": True, "then": [{"condition": "Hexed"}]},
    "Firebrand": {"test": {}, "then": [{"damage": 12, "type": "slashing"}, {"damage": 12, "type": "fire"}]},
    "Trip": {"save": {"attribute": "DEX", "nd": 10}, "then": [{"condition": "Prone"}]},
}


def table(ana=(), orc=(), knows=("Word", "Hex", "Firebrand", "Trip"), **setup):
    def sheet(**fields):
        return {"resources": {"HP": 30}, "defence": 10, "attacks": SWORD, "knows": list(knows)} | fields

    cast = {
        "Ana": sheet(**{"player": "ana"} | dict(ana)),
        "Bo": sheet(player="bo"),
        "Orc": sheet(**dict(orc)),
    }
    return Campaign().start(title="T", rules="5e", cast=cast, abilities=ABILITIES, **setup)


def fighting(scene, faces=(5, 3, 15)):
    """Start rounds, by default in the order Orc, Ana, Bo."""
    scene.do("open", id="fight", kind="initiative")
    for who, face in zip(("Ana", "Bo", "Orc"), faces, strict=True):
        scene.do("test", who=who, challenge="fight", faces=face)
    return scene


def hurt(scene, who, amount, **fields):
    scene.do("damage", target=who, dice=amount, **fields)


def marks(scene, who="Ana"):
    return next(
        ((one.successes, one.failures) for one in scene.state.cast[who].conditions if one.name == "Dying"),
        None,
    )


# Rounds


def test_a_tie_goes_to_the_higher_bonus_and_then_to_whoever_is_listed_first():
    scene = fighting(table(orc={"attributes": {"DEX": 2}}), (10, 10, 8))
    assert scene.state.turns.order == ["Orc", "Ana", "Bo"]


def test_a_turn_has_one_action_and_one_bonus_action():
    scene = fighting(table())
    scene.do("use", who="Orc", name="Word")
    assert refused(scene, "act", who="Orc", name="Hide", bonus_action=True).code == "no-bonus_actions"
    scene.do("act", who="Orc", name="Dash")
    assert refused(scene, "act", who="Orc", name="Dash").code == "too-few-actions"
    for _ in range(3):
        scene.do("end-turn")
    scene.do("use", who="Orc", name="Word")
    assert audits(scene)


def test_one_has_a_reaction_from_the_start_and_again_as_ones_turn_begins():
    scene = fighting(table(ana={"knows": ["Shield"]}, orc={"extra_actions": 1}))
    hit = {"who": "Orc", "name": "Sword", "target": "Ana", "faces": 12, "damage_faces": 4}
    scene.do("attack", **hit)
    scene.do("react", who="Ana", name="Shield")
    scene.do("attack", **hit)
    assert (scene.state.waiting, health(scene, "Ana")) == (None, [25])
    for _ in range(3):
        scene.do("end-turn")
    scene.do("attack", **hit)
    scene.do("react", who="Ana", name="Shield")
    assert (scene.state.turns.actions["Ana"], audits(scene)) == (1, True)


# Rolls


def test_a_critical_doubles_the_dice_and_not_what_is_added():
    scene = table(orc={"defence": 40})
    scene.do("attack", who="Ana", name="Sword", target="Orc", faces=20, damage_faces=[3, 4])
    assert health(scene, "Orc") == [22]


def test_naturals_decide_only_an_attack():
    scene = table(orc={"defence": 0})
    scene.do("attack", who="Ana", name="Sword", target="Orc", faces=1)
    scene.do("test", who="Ana", nd=25, faces=20)
    scene.do("test", who="Ana", nd=1, faces=1, save=True)
    assert [roll.outcome for roll in scene.state.rolls] == ["failure", "failure", "success"]


def test_proficiency_adds_to_a_save_and_to_no_other_test():
    scene = table(
        ana={"attributes": {"DEX": 1}, "skills": {"Proficiency": 3}, "saves": {"dex": "Proficiency"}}
    )
    scene.do("use", who="Orc", name="Trip", target="Ana", faces=6)
    scene.do("test", who="Ana", attribute="DEX", nd=10, faces=6, save=True)
    scene.do("test", who="Ana", attribute="DEX", nd=10, faces=6)
    assert [roll.total for roll in scene.state.rolls] == [10, 10, 7]


def test_a_skill_brings_its_attribute_unless_the_test_names_another():
    scene = table(ana={"attributes": {"WIS": 3, "STR": 1}, "skills": {"Perception": 2}})
    for fields in (
        {"skill": "Perception"},
        {"skill": "insight"},
        {"skill": "Perception", "attribute": "STR"},
    ):
        scene.do("test", who="Ana", nd=10, faces=10, **fields)
    assert [roll.total for roll in scene.state.rolls] == [15, 13, 13]


def test_a_melee_reaction_is_not_offered_against_a_ranged_hit():
    parry = ABILITIES["Shield"] | {"melee": True}
    scene = fighting(table(ana={"abilities": {"Parry": parry}, "knows": ["Shield"]}))
    scene.do("attack", who="Orc", name="Bow", target="Ana", faces=12)
    assert scene.state.waiting.choices == ("Shield",)
    assert refused(scene, "react", who="Ana", name="Parry").code == "hit-is-ranged"


def test_a_condition_until_attacked_ends_with_a_miss_and_not_with_the_bearers_own_attack():
    (scene := table()).do("condition", who="Orc", name="Lit", attackers="advantage", until="attacked")
    scene.do("attack", who="Orc", name="Sword", target="Ana", faces=2)
    scene.do("attack", who="Ana", name="Sword", target="Orc", faces=[2, 3])
    assert (totals(scene), conditions(scene, "Orc"), audits(scene)) == ([3], [], True)


def test_a_condition_until_hurt_ends_only_with_damage_that_is_dealt():
    (scene := table(orc={"immune": ["fire"]})).do("condition", who="Orc", name="Unconscious", until="hurt")
    hurt(scene, "Orc", 3, type="fire")
    assert conditions(scene, "Orc") == ["Unconscious"]
    hurt(scene, "Orc", 3)
    assert (conditions(scene, "Orc"), audits(scene)) == ([], True)


def test_health_is_hp_wherever_the_sheet_lists_it():
    assert table(ana={"resources": {"Slots": 2, "HP": 9}}).state.cast["Ana"].health.name == "HP"


@pytest.mark.parametrize(("weapon", "total"), [("Sword", 9), ("Bow", 2)])
def test_prone_helps_attackers_close_by_and_hinders_those_at_range(weapon, total):
    (scene := table()).do("condition", who="Orc", name="Prone")
    scene.do("attack", who="Ana", name=weapon, target="Orc", faces=[2, 9])
    assert totals(scene) == [total]


@pytest.mark.parametrize(("weapon", "faces", "left_with"), [("Sword", [2, 2], 25), ("Bow", [2], 28)])
def test_a_hit_on_someone_paralyzed_is_critical_from_close_by(weapon, faces, left_with):
    (scene := table()).do("condition", who="Orc", name="Paralyzed")
    scene.do("attack", who="Ana", name=weapon, target="Orc", faces=[12, 3], damage_faces=faces)
    assert (health(scene, "Orc"), audits(scene)) == ([left_with], True)


def test_a_condition_can_fail_or_hinder_the_saves_of_one_attribute():
    scene = table()
    scene.do("condition", who="Ana", name="Stunned")
    scene.do("condition", who="Bo", name="Restrained")
    scene.do("use", who="Orc", name="Trip", target="Ana", faces=20)
    scene.do("use", who="Orc", name="Trip", target="Bo", faces=[20, 2])
    scene.do("test", who="Ana", attribute="WIS", nd=10, save=True, faces=20)
    scene.do("test", who="Bo", attribute="WIS", nd=10, save=True, faces=20)
    assert [roll.outcome for roll in scene.state.rolls] == ["failure", "failure", "success", "success"]


def test_a_sheet_can_be_unaffected_by_a_condition():
    (scene := table(orc={"unaffected": ["prone"]})).do("use", who="Ana", name="Trip", target="Orc", faces=1)
    assert conditions(scene, "Orc") == []


# Concentration


def hexing(**setup):
    (scene := table(**setup)).do("use", who="Ana", name="Hex", target="Orc")
    return scene


@pytest.mark.parametrize(
    ("damage", "face", "holds"), [(4, 10, True), (4, 9, False), (25, 12, True), (25, 11, False)]
)
def test_damage_calls_for_a_save_against_ten_or_half_of_it(damage, face, holds):
    (scene := hexing()).do("use", who="Orc", name="Word")
    scene.do("define", abilities={"Trap": {"then": [{"damage": damage}]}})
    scene.do("use", name="Trap", target="Ana", faces=face)
    assert (conditions(scene, "Orc"), audits(scene)) == (["Hexed"] * holds, True)


def test_two_types_of_damage_from_one_hit_call_for_one_save():
    (scene := hexing()).do("use", who="Orc", name="Firebrand", target="Ana", faces=[15, 12])
    assert [roll.event.nd for roll in scene.state.rolls] == [10, 12]


def test_nobody_saves_who_sustains_nothing_or_takes_no_damage():
    scene = hexing(ana={"immune": ["fire"]})
    hurt(scene, "Bo", 5)
    hurt(scene, "Ana", 5, type="fire")
    assert scene.state.rolls == []


def test_being_helpless_ends_it():
    (scene := hexing()).do("condition", who="Ana", name="Stunned")
    assert conditions(scene, "Orc") == []


def test_a_player_may_roll_that_save_themselves():
    hurt(scene := hexing(options={"own_saves": True}), "Ana", 5)
    assert scene.state.waiting.who == "Ana"
    scene.do("test", who="Ana", faces=2)
    assert (conditions(scene, "Orc"), audits(scene)) == ([], True)


# Dying


def felled():
    hurt(scene := fighting(table()), "Ana", 30)
    return scene


def rounds(scene, *faces):
    """From the Orc's turn, play a round for each face of Ana's death save."""
    for face in faces:
        scene.do("end-turn", faces=face)
        while scene.state.turns.current != "Orc":
            scene.do("end-turn")
    return scene


@pytest.mark.parametrize(
    ("faces", "state", "count"),
    [
        ((10, 9), ["Unconscious", "Dying"], (1, 1)),
        ((10, 9, 19, 10), ["Unconscious"], None),
        ((9, 10, 2, 9), ["Dead"], None),
        ((1,), ["Unconscious", "Dying"], (0, 2)),
        ((9, 1), ["Dead"], None),
    ],
)
def test_death_saves_are_made_as_the_turn_comes(faces, state, count):
    scene = rounds(felled(), *faces)
    assert (conditions(scene, "Ana"), marks(scene), audits(scene)) == (state, count, True)


def test_a_twenty_gets_one_up_in_time_to_act():
    (scene := felled()).do("end-turn", faces=20)
    assert (health(scene, "Ana"), conditions(scene, "Ana"), scene.state.turns.actions["Ana"]) == ([1], [], 1)
    assert scene.state.turns.current == "Ana"


def test_someone_stable_makes_no_save_until_they_are_hurt_again():
    (scene := rounds(felled(), 9)).do("clear", who="Ana", name="Dying")
    scene.do("end-turn")
    assert totals(scene) == []
    hurt(scene, "Ana", 1)
    assert marks(scene) == (0, 1)


def test_a_hit_from_close_by_is_two_failures_however_many_types_it_deals():
    (scene := felled()).do("use", who="Orc", name="Firebrand", target="Ana", faces=[12, 2])
    assert marks(scene) == (0, 2)


@pytest.mark.parametrize(("damage", "is_dead"), [(59, False), (60, True)])
def test_damage_that_goes_past_zero_by_ones_whole_health_kills(damage, is_dead):
    hurt(scene := table(), "Ana", damage)
    assert ("Dead" in conditions(scene, "Ana")) == is_dead


def test_healing_ends_dying_and_the_count_begins_anew():
    (scene := rounds(felled(), 9, 9)).do("use", who="Orc", name="Word", target="Ana")
    assert conditions(scene, "Ana") == []
    hurt(scene, "Ana", 3)
    assert marks(scene) == (0, 0)


def test_neither_healing_nor_rest_raises_the_dead():
    hurt(scene := table(), "Ana", 60)
    scene.do("use", who="Bo", name="Word", target="Ana")
    scene.do("rest")
    assert health(scene, "Ana") == [0]
    scene.do("clear", who="Ana", name="Dead")
    scene.do("use", who="Bo", name="Word", target="Ana")
    assert (health(scene, "Ana"), audits(scene)) == ([3], True)


def test_by_default_only_a_players_character_makes_death_saves():
    for scene, dying in (
        (table(), "Ana"),
        (table(ana={"death_saves": False}, orc={"death_saves": True}), "Orc"),
    ):
        hurt(scene, ["Ana", "Orc"], 30)
        assert [who for who in ("Ana", "Orc") if marks(scene, who)] == [dying]


def test_outside_rounds_a_death_save_is_asked_for():
    scene = felled()
    assert refused(scene, "death-save", who="Ana").code == "saves-in-turn"
    scene.do("end-rounds")
    scene.do("death-save", who="Ana", faces=15)
    assert (marks(scene), refused(scene, "death-save", who="Bo").code) == ((1, 0), "not-dying")


# What comes back


def test_a_spent_resource_recharges_on_a_die_as_the_turn_starts():
    scene = fighting(table(ana={"resources": {"HP": 9, "Breath": 1}, "recharge": {"Breath": "d6>=5"}}))
    scene.do("change", who="Ana", by=-1, resource="Breath")
    seen = []
    for face in (4, 5, None):
        scene.do("end-turn", damage_faces=face)
        seen.append((totals(scene), left(scene, "Ana", "Breath")))
        scene.do("end-turn")
        scene.do("end-turn")
    assert (seen, audits(scene)) == ([([0], 0), ([1], 1), ([], 1)], True)


def test_a_short_rest_refills_only_what_the_sheet_lists_even_once_that_is_renamed():
    scene = table(ana={"resources": {"HP": 9, "Ki": 2, "Slots": 2}, "short_rest": ["Ki"]})
    scene.do("edit", who="Ana", rename={"resources": {"Ki": "Focus"}})
    names = ("HP", "Focus", "Slots")
    for name in names:
        scene.do("change", who="Ana", by=-1, resource=name)
    scene.do("rest", short=True)
    assert ([left(scene, "Ana", name) for name in names], audits(scene)) == ([8, 2, 1], True)


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"saves": {"DXE": 2}}, "saves.DXE"),
        ({"saves": {"DEX": "1d4"}}, "saves.DEX"),
        ({"recharge": {"Breath": 1}}, "recharge.Breath"),
        ({"short_rest": "Ki"}, "short_rest"),
        ({"abilities": {"Zap": {"bonus_action": True, "cost": 2}}}, "abilities.Zap"),
        ({"abilities": {"Zap": {"test": {"nd": 12}}}}, "abilities.Zap.test"),
        ({"abilities": {"Zap": {"then": [{"heal": "rolled"}]}}}, "abilities.Zap.then.1.heal"),
    ],
)
def test_a_slip_on_a_sheet_is_refused_with_its_path(fields, path):
    with pytest.raises(Refused) as caught:
        table(ana=fields)
    assert caught.value.path == f"cast.Ana.{path}"
