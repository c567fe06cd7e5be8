"""G1-G8: a game that is written as a file."""

import json

import pytest
from arena import arena, audits, conditions, health, in_rounds, refused

from scenelog.scenes import Campaign, Malformed, Recording, Refused
from scenelog.scenes.files import read_scene_file, run_file
from scenelog.scenes.rules import game_warnings
from scenelog.scenes.rules.game_files.game import built_in_files, built_in_source
from support import exported

KEEN = 'based_on = "d20"\ncriticals.high = "dice >= 19"\n'
ANA = {"Ana": {"player": "ana", "attributes": {"Might": 2}, "skills": {"Climb": 1}}}


def bands(*whens):
    """A game with no ND, whose outcomes are named a, b, c and so on."""
    entries = [{"name": "abcdef"[at], "worth": 1, "when": when} for at, when in enumerate(whens)]
    return {"nd": False, "outcomes": [*entries, {"name": "none", "worth": -1}]}


def rolled(game, faces, **fields):
    scene = Campaign().start(title="T", rules=game, cast=ANA)
    scene.do("test", who="Ana", attribute="Might", skill="Climb", faces=faces, **fields)
    assert scene.audit().ok
    return scene.state.rolls[-1]


def fault(game):
    with pytest.raises(Refused) as caught:
        Campaign().start(title="T", rules=game)
    return str(caught.value)


# G1 and G2


def test_a_scene_plays_on_and_a_players_export_audits_once_the_file_is_gone(tmp_path):
    (file := tmp_path / "keen.toml").write_text(KEEN)
    with Campaign(tmp_path / "game.db") as campaign:
        campaign.start(title="T", rules=file, cast=ANA)
    file.unlink()
    with Campaign(tmp_path / "game.db") as campaign:
        (scene := campaign.scene()).do("test", who="Ana", nd=30, faces=19)
        scene.do("test", who="Ana", nd=10)
        copy = Recording.load(exported(scene.seen_by("ana"), tmp_path / "ana.jsonl"))
    audit = copy.audit()
    assert (copy.state.rules, copy.state.rolls[0].outcome, audit.ok) == ("keen", "success", True)
    assert [one.code for one in audit.unchecked] == ["typed-in"]


def test_a_path_is_taken_from_the_file_that_names_it(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/keen.toml").write_text(KEEN)
    (tmp_path / "games/grim.toml").write_text('based_on = "keen.toml"\ncriticals.low = "dice <= 2"')
    steps = ", ".join(f'{{ do = "test", who = "Ana", nd = 5, faces = {face} }}' for face in (19, 2, 3))
    (tmp_path / "night.toml").write_text(f'rules = "games/grim.toml"\ncast.Ana = {{}}\nstep = [{steps}]')
    state = run_file(read_scene_file(tmp_path / "night.toml")).scene.state
    assert (state.rules, [roll.critical for roll in state.rolls]) == ("grim", ["high", "low", None])


def test_a_list_replaces_that_of_the_base():
    scene = Campaign().start(title="T", rules={"based_on": "d20", "kinds": ["clock"]})
    assert list(scene.rule_set.kind_named) == ["single", "initiative", "clock"]


def test_false_takes_a_critical_away():
    assert rolled({"based_on": "d20", "criticals": {"low": False}}, 1, nd=4).outcome == "success"


def test_false_leaves_out_a_part_of_the_base_or_one_of_its_entries():
    game = {"based_on": "5e", "dying": False, "conditions": {"prone": False}}
    rules = Campaign().start(title="T", rules=game).rule_set
    assert (rules.dying, "Prone" in rules.conditions, "Stunned" in rules.conditions) == (None, False, True)
    assert "Prone" in fault({"based_on": "5e", "conditions": {"Pron": False}})


def test_a_game_with_no_nd_can_be_based_on_one_whose_help_has_one():
    assert rolled({"based_on": "d20"} | bands("total > 9"), 7).outcome == "a"


def test_a_wider_critical_in_5e_still_decides_no_save():
    game = {"based_on": "5e", "criticals": {"high": "dice >= 19"}}
    assert rolled(game, 19, nd=30, save=True).outcome == "failure"


def test_a_file_that_is_based_on_itself_is_refused_by_name(tmp_path):
    (tmp_path / "a.toml").write_text('based_on = "b.toml"')
    (tmp_path / "b.toml").write_text('based_on = "a.toml"')
    assert fault(tmp_path / "a.toml").startswith("a.toml: the file is based on itself")


def test_a_fault_in_a_base_names_that_file_and_the_key(tmp_path):
    (tmp_path / "a.toml").write_text('based_on = "b.toml"')
    (tmp_path / "b.toml").write_text('dice = "d6"\ntotal = "dice + bonsu"')
    assert fault(tmp_path / "a.toml").startswith("b.toml: total: ")


@pytest.mark.parametrize("name", built_in_files())
def test_a_built_in_file_makes_the_game_of_its_name(name, tmp_path):
    (file := tmp_path / "copy.toml").write_text(built_in_source(name), encoding="utf-8")
    own, copy = (Campaign().start(title="T", rules=rules).rule_set for rules in (name, file))
    facts = [
        (one.name, one.outcomes, [*map(type, one.kinds)], one.commands, one.features) for one in (own, copy)
    ]
    assert facts[0] == facts[1]


def test_a_game_of_cards_takes_declarations_but_nothing_about_dice():
    scene = arena({"based_on": "luck-cards", "kinds": ["clock"], "conditions": {"Shaken": {"modifier": -2}}})
    scene.do("condition", who="Ana", name="Shaken")
    scene.do("play", who="Ana", nd=5, cards=[])
    assert (scene.state.rolls[-1].total, audits(scene)) == (-2, True)
    assert fault({"based_on": "luck-cards", "dice": "d6"}).startswith("dice: this key is about dice")


def test_the_stored_game_is_whole_and_names_no_file(tmp_path):
    (file := tmp_path / "keen.toml").write_text(KEEN)
    stored = json.loads(Campaign().start(title="T", rules=file).state.started.game)
    assert ("based_on" in stored, stored["criticals"]) == (False, {"high": "dice >= 19", "low": "dice == 1"})


# G3-G6


@pytest.mark.parametrize(
    ("dice", "faces", "fields", "kept"),
    [
        ("{bonus}d6>=5", [5, 2, 6], {}, 2),
        ("{attribute}d{skill * 4}+{skill}", [4, 3], {}, 8),
        ("2d6!", [6, 1, 6, 2], {}, 15),
        ("4dF", [-1, -1, 0, 1], {}, -1),
        ("3d6kh1", [1, 2, 3, 1, 5, 1], {"advantage": True}, 5),
        ("d6!", [6, 1, 4], {"disadvantage": True}, 4),
    ],
)
def test_dice_are_any_formula(dice, faces, fields, kept):
    roll = rolled({"dice": dice}, faces, nd=1, **fields)
    assert (roll.kept, roll.total, roll.faces) == (kept, kept + 3, faces)


@pytest.mark.parametrize("dice", ["3d6", "3d6kh2"])
@pytest.mark.parametrize("faces", [[1, 1, 2, 4, 6, 6], [4, 6, 6, 1, 1, 2]])
def test_count_and_face_read_the_throw_that_counts_with_its_dropped_dice(dice, faces):
    game = {"dice": dice} | bands("count(1) > 0", "count(6) == 2 and count(4) == 1 and face(1) == 4")
    assert rolled(game, faces, advantage=True).outcome == "b"


def test_where_lower_is_better_advantage_keeps_the_lower_and_it_wins_a_contest():
    scene = arena({"dice": "d20", "better": "lower", "total": "dice", "kinds": "opposed"} | bands("dice < 9"))
    scene.do("open", id="race", kind="opposed", who=["Ana", "Bo"])
    scene.do("test", who="Ana", challenge="race", faces=[15, 4], advantage=True)
    scene.do("test", who="Bo", challenge="race", faces=7)
    assert scene.state.challenges["race"].winner == "Ana"


def test_in_a_competitive_test_a_success_beats_a_failure_with_a_better_total():
    scene = arena({"based_on": "d20", "kinds": "competitive"})
    scene.do("open", id="race", kind="competitive", who=["Ana", "Bo"], nd=25)
    scene.do("test", who="Ana", challenge="race", faces=20)
    scene.do("test", who="Bo", challenge="race", faces=19, modifiers={"aid": 3})
    assert scene.state.challenges["race"].winner == "Ana"


def test_a_player_does_not_take_a_secret_roll_in_a_competitive_test_for_a_failure():
    scene = arena({"based_on": "d20", "kinds": "competitive"})
    scene.do("open", id="race", kind="competitive", who=["Ana", "Orc"], nd=5)
    scene.do("test", who="Orc", challenge="race", faces=15, secret=True)
    scene.do("test", who="Ana", challenge="race", faces=10)
    assert (scene.state.challenges["race"].winner, audits(scene)) == ("Orc", True)


def test_a_test_has_no_margin_where_the_nd_is_only_what_each_die_must_reach():
    outcomes = bands("dice > 0")["outcomes"]
    assert rolled({"dice": "2d10>={nd}", "total": "dice", "outcomes": outcomes}, [8, 1], nd=7).margin is None


def test_a_bare_number_after_or_gets_a_warning():
    rules = (
        Campaign().start(title="T", rules={"dice": "d20", "criticals": {"high": "dice == 19 or 20"}}).rule_set
    )
    assert [one.key for one in game_warnings(rules)] == ["or-a-number"]


def test_a_total_that_subtracts_the_dice_wins_by_being_higher():
    game = {"dice": "d20", "better": "lower", "total": "bonus - dice"} | bands("total >= 0")
    assert in_rounds(arena(game), "Orc").state.turns.order == ["Orc", "Bo", "Ana"]


def test_a_critical_may_go_by_the_total_and_follows_an_adjustment():
    scene = arena({"dice": "d20", "criticals": {"high": "total >= nd + 10", "low": "total <= nd - 10"}})
    scene.do("test", who="Ana", nd=12, faces=2, hold=True)
    seen = [scene.state.rolls[-1].critical]
    for reason, amount in (("aid", 5), ("luck", 15)):
        scene.do("adjust", who="Ana", amount=amount, reason=reason)
        seen.append(scene.state.rolls[-1].critical)
    assert (seen, audits(scene)) == (["low", None, "high"], True)


def test_a_critical_that_goes_by_the_nd_does_not_hold_where_there_is_none():
    scene = in_rounds(arena({"dice": "d20", "criticals": {"high": "total >= nd + 2"}}))
    assert [roll.critical for roll in scene.state.rolls] == [None] * 3


def test_a_total_may_go_by_a_critical_that_goes_by_the_bonus():
    game = {"dice": "d6", "total": "dice * 10 if high else dice", "criticals": {"high": "dice == bonus"}}
    assert [rolled(game, face, nd=1).total for face in (3, 4)] == [30, 4]


def test_a_reroll_of_a_formula_may_have_another_number_of_faces():
    scene = arena({"dice": "d6!"})
    scene.do("test", who="Ana", nd=8, faces=2, hold=True)
    scene.do("reroll", who="Ana", reason="charm", faces=[6, 3])
    scene.do("settle", who="Ana")
    roll = scene.state.rolls[-1].event
    assert (roll.dice, roll.fates.exploded, roll.outcome, audits(scene)) == ((6, 6), (0,), "success", True)


@pytest.mark.parametrize(
    ("game", "faces", "words"),
    [
        ({"dice": "{bonus}d6"}, None, 'dice = "{bonus}d6"'),
        ({"dice": "{bonus - 1}d6"}, None, "-1 dice"),
        ({"dice": "d6", "total": "dice // bonus"}, None, "divides by zero"),
        ({"dice": "d6", "total": "face(2 - bonus)"}, 3, "not rolled"),
        ({"dice": [{"when": "bonus > 0", "roll": "d6"}]}, None, "no entry"),
    ],
)
def test_a_line_that_fails_in_play_refuses_the_step_and_nothing_else(game, faces, words):
    scene = arena(game)
    assert words in str(refused(scene, "test", who="Ana", nd=3, faces=faces))
    scene.do("test", who="Ana", nd=3, modifiers={"aid": 2 if "- 1}" in str(game) else 1})
    assert audits(scene)


def test_a_bonus_that_sizes_the_pool_can_neither_come_late_nor_have_dice():
    scene = arena({"dice": "{bonus + 1}d6kh1", "total": "dice"})
    scene.do("test", who="Ana", nd=3, hold=True)
    assert refused(scene, "adjust", who="Ana", amount=1, reason="aid").code == "bonus-is-rolled"
    assert refused(scene, "condition", who="Bo", name="Blessed", modifier="1d4").code == "bonus-has-dice"


@pytest.mark.parametrize(
    ("game", "start", "words"),
    [
        ({}, "a game needs", "dice"),
        ({"dice": "2d"}, "dice: ", "▸"),
        ({"dice": "{total}d6"}, "dice: ", "until the dice are rolled"),
        ({"dice": "d6", "nd": False}, "a game with nd = false", "outcomes"),
        ({"dice": "d6"} | bands("total >= nd"), "outcomes.1.when: ", "total >= ▸nd"),
        ({"dice": "d6", "total": "total"}, "total: ", "total → total"),
        ({"dice": "d6", "total": "high", "criticals": {"high": "total > 3"}}, "", "in a circle"),
        ({"dice": "d6", "outcomes": [{"name": "a", "worth": 1, "when": "1"}]}, "outcomes.1: ", "last"),
        (
            {"dice": "d6", "outcomes": [{"name": "a", "worth": 1}, {"name": "b", "worth": 0}]},
            "outcomes.1",
            "when",
        ),
        ({"dice": "d6", "outcomes": [{"name": "a"}]}, "outcomes.1 needs", "worth"),
        ({"dice": "d6", "kinds": "clok"}, "kinds: ", "clock"),
        ({"dice": "d6", "kinds": "joint"}, "kinds: ", "cards"),
        ({"based_on": "d21"}, "based_on: ", "d20"),
        ({"based_on": "percentile"}, "based_on: ", "Python"),
        ({"dice": "d6", "critcals": {}}, "a game takes no key", "criticals"),
        (
            {"dice": "d6", "abilities": {"Zap": {"then": [{"damage": 1, "heal": 1}]}}},
            "abilities.Zap.then.1",
            "heal",
        ),
        ({"dice": "d6", "sheet": {"knows": "Zap"}}, "", "Zap"),
        ({"dice": "d6", "dying": {}}, "dying.save: ", "nd"),
        ({"dice": "d6", "boosts": {"Luck": {}}}, "boosts.Luck: ", "amount"),
        ({"dice": "d6", "words": {"pt": {"outcome": {"sucess": "x"}}}}, "words.pt.", "outcome.success"),
        ({"dice": "d6", "words": {"en": {"game": "{count:>999999999}"}}}, "words.en.game: ", "plain text"),
    ],
)
def test_a_mistake_is_refused_when_the_file_is_read(game, start, words):
    told = fault(game)
    assert told.startswith(start) and words.lower() in told.lower(), told


def test_a_file_past_the_limit_is_refused(tmp_path):
    (file := tmp_path / "big.toml").write_text("#" * 2**20 + "\n" + KEEN)
    with pytest.raises(Malformed, match="at most 1 MB"):
        Campaign().start(title="T", rules=file)


# G8


def test_a_game_declares_conditions_abilities_reactions_and_defaults():
    game = {
        "dice": "d20",
        "conditions": {"Dazed": {"modifier": -2}},
        "abilities": {"Shout": {"then": [{"condition": "Dazed"}]}},
        "reactions": {"Duck": {"on": "Shout", "cost": 0}},
        "sheet": {"luck": 2, "knows": ["Shout"], "attributes": {"Wits": 1}},
        "initiative": {"actions": 1},
    }
    scene = in_rounds(arena(game, bo={"luck": 0}), "Bo")
    scene.do("use", who="Bo", name="Shout", target="Ana")
    scene.do("react", who="Ana", name="Duck")
    scene.do("join", who="Cy", luck=0)
    state = scene.state
    assert (conditions(scene, "Ana"), state.turns.actions["Bo"]) == (["Dazed"], 0)
    assert (state.luck, audits(scene)) == ({"Ana": 2, "Bo": 0, "Orc": 2, "Cy": 0}, True)
    assert [one.name for one in state.cast["Ana"].sheet.attributes] == ["Wits", "Might"]


def test_a_game_says_what_a_critical_does_to_damage():
    scene = arena({"based_on": "d20", "criticals": {"damage": "damage + 10 if high else damage"}})
    scene.do("attack", who="Ana", name="Sword", target="Orc", faces=20, damage_faces=3)
    assert (scene.state.rolls[0].total, health(scene, "Orc")) == (20, [7])
