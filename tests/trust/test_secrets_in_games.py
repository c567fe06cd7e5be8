"""K9 and P11 in games from files: scenes that differ only in a secret look the same to a player."""

import pytest
from freezegun import freeze_time
from trust.test_hidden_sheets import everything_shown

from support import fighters, play, start, story_text

OUTCOMES = [{"name": "success", "worth": 1, "when": "face(1) > 1"}, {"name": "failure", "worth": -1}]
"""No secret can turn these."""
BOOSTS = {"Invoke": {"amount": 2}, "Again": {"reroll": True}}
DODGE = {"moment": "hit", "test": {"against": "roll"}, "then": [{"say": "Not today."}]}
ROUNDS = (
    "open id=order kind=initiative who=Ada,Ogre",
    "test who=Ada challenge=order modifiers.quick=50 faces=9,9",
    "test who=Ogre challenge=order faces=2,2",
    "end-turn",
    "end-turn",
)


def scene_with(rules, ogre, lines, secret, **setup):
    cast = fighters("d20")
    cast["Ogre"] = cast["Cid"] | {"hidden": True, "resources": {"PV": 90, "Breath": 1, "Rage": 2}} | ogre
    with freeze_time("2030-01-01"):
        return start(rules, *(line.format(secret) for line in lines), cast=cast, seed=5, **setup)


def assert_twins_look_alike(rules, sheet_with, lines, secrets, player="ana", **setup):
    scenes = [scene_with(rules, sheet_with(secret), lines, secret, **setup) for secret in secrets]
    views = [scene.seen_by(player) for scene in scenes]
    assert everything_shown(views[0]) == everything_shown(views[1])
    assert everything_shown(scenes[0]) != everything_shown(scenes[1])
    assert [one.audit().problems for one in (*scenes, *views)] == [[]] * 4
    assert "None" not in story_text(views[0])


def game(**lines):
    return {"dice": "2d10", "outcomes": OUTCOMES, "boosts": BOOSTS, "kinds": ["extended"], **lines}


def held_by(who, aim):
    return (
        f"test who={who} attribute=Might {aim} faces=6,8 hold",
        f"adjust who={who} amount=3 reason=luck",
        f"reroll who={who} reason=charm faces=7,5",
        f"boost who={who} name=Again reason=vow faces=8,6",
        f"settle who={who}",
    )


@pytest.mark.parametrize(
    "lines",
    [
        {"dice": "2d10>={nd}"},
        {"dice": "2d10-{nd - 4}"},
        {"dice": [{"when": "nd > 5", "roll": "2d10kl1"}, {"roll": "2d10kh1"}]},
        {"total": "dice + bonus - nd"},
        {"criticals": {"high": "total >= nd + 13"}},
    ],
)
def test_a_game_that_reads_the_nd_keeps_a_hidden_one(lines):
    played = (
        "test who=Ada nd={} hidden faces=6,8,3,9 advantage",
        *held_by("Ada", "nd={} hidden"),
        "test who=Ada nd={} hidden secret faces=6,8",
        "test who=Ada nd={} hidden save attribute=Might faces=6,8",
        "open id=x kind=extended who=Ada nd={} hidden attribute=Might skill=Lore",
        *held_by("Ada", "challenge=x"),
        *held_by("Ada", "target=Ogre"),
        *ROUNDS,
        "attack who=Ada name=Strike target=Ogre faces=6,8",
        "react who=Ogre name=Dodge faces=1,1 damage_faces=1",
    )
    rules = game(**lines)
    sheets = {nd: {"defence": nd, "abilities": {"Dodge": DODGE}} for nd in (4, 9)}
    assert_twins_look_alike(rules, sheets.get, played[: None if "total" in lines else -7], sheets)


@pytest.mark.parametrize(
    "lines",
    [
        {"dice": "2d10+{bonus}"},
        {"dice": "2d10>={7 - attribute}"},
        {"dice": [{"when": "attribute > 0", "roll": "2d10kh1"}, {"roll": "2d10kl1"}]},
        {"criticals": {"high": "total >= 20"}},
    ],
)
def test_a_game_whose_dice_read_the_terms_keeps_a_hidden_sheets(lines):
    played = ("test who=Ogre nd=5 attribute=Might faces=6,8,3,9 advantage", *held_by("Ogre", "nd=5"))
    assert_twins_look_alike(game(**lines), lambda might: {"attributes": {"Might": might}}, played, (0, 4))


def test_a_line_that_would_divide_by_zero_without_the_hidden_nd_fails_nobodys_audit():
    outcomes = [OUTCOMES[0] | {"when": "total // nd >= 2"}, OUTCOMES[1]]
    assert start(game(outcomes=outcomes), "test who=Ada nd=4 hidden").seen_by("ana").audit().problems == []


def test_a_stopped_step_keeps_what_a_hidden_sheet_rolled_and_was_dealt():
    rules = game(dice="2d10+{bonus}", sustaining={"save": {"nd": "damage"}})
    recoil = {"to": "self", "when": "always", "save": {"nd": 5}, "then": [{"say": "Ouch."}]}
    then = [{"damage": 2}, recoil, {"damage": "rolled"}]
    blast = {"save": {"attribute": "Might", "nd": 5}, "then": then}
    lines = ("edit who=Ada knows=Blast", "use who=Ada name=Blast target=Ogre faces=1,4")
    setup = {"abilities": {"Blast": blast}, "options": {"own_saves": True}}
    sheets = {might: {"attributes": {"Might": might}, "reduction": might} for might in (0, 4)}
    assert scene_with(rules, sheets[0], lines, 0, **setup).state.waiting.who == "Ada"
    assert_twins_look_alike(rules, sheets.get, lines, sheets, **setup)


@pytest.mark.parametrize("hidden", [True, "wholly"])
def test_a_short_rest_does_not_tell_what_a_hidden_sheet_had_spent(hidden):
    sheets = {1: {"short_rest": ["Breath", "Rage"]}, 2: {"notes": {"Plan": "Run away."}}}
    lines = (
        "change who=Ogre by=-1 resource=Breath",
        "change who=Ogre by=-{} resource=Rage",
        "rest who=Ogre short",
    )
    assert_twins_look_alike("5e", lambda twin: sheets[twin] | {"hidden": hidden}, lines, sheets)
    scene = scene_with("5e", sheets[1] | {"hidden": hidden}, lines, 1)
    assert [one.current for one in scene.state.cast["Ogre"].resources] == [90, 1, 2]
    assert "Ogre takes a short rest.  Breath 1/1  Rage 2/2" in story_text(scene)


def test_a_hidden_sheets_recharge_does_not_tell_when_it_has_come_back():
    ogre = {"recharge": {"Breath": "1d6>=5"}}
    lines = (
        "change who=Ogre by=-1 resource=Breath",
        *ROUNDS[:3],
        "end-turn damage_faces={}",
        *ROUNDS[3:],
    )
    assert_twins_look_alike(game(), lambda _: ogre, lines, (1, 6))


def test_a_hidden_sheets_saves_tell_neither_its_bonus_nor_the_damage_that_it_took():
    bless = {"sustained": True, "then": [{"condition": "Blessed"}]}
    lines = (
        "use who=Ogre name=Bless target=Cid",
        "edit who=Ada attacks.Smash.damage=30",
        "attack who=Ada name=Smash target=Ogre faces=19,1",
        "change who=Ogre by=-99",
        "death-save who=Ogre faces=15",
        "damage target=Ogre dice=9",
    )
    ogre = {"abilities": {"Bless": bless}, "death_saves": True}
    assert_twins_look_alike(
        "5e", lambda some: ogre | {"reduction": some, "saves": {"CON": some}}, lines, (0, 4)
    )


def test_a_boost_is_as_secret_as_its_roll():
    lines = (
        "test who=Ada nd=5 secret hold faces={0},1",
        "boost who=Ada name=Again reason=vow{0} faces={0},2",
        "test who=Ogre nd=5 hold faces=3,3",
        "boost who=Ogre name=Invoke reason=grudge{0}",
    )
    assert_twins_look_alike(game(), lambda _: {}, lines, (4, 9), "bruno")


def test_the_hidden_nd_of_a_save_by_hand_is_revealed_with_its_roller():
    scene = start("5e", "test who=Ada save attribute=CON nd=17 hidden")
    assert scene.seen_by("ana").state.rolls[0].event.nd is None
    play(scene, "reveal who=Ada")
    assert scene.seen_by("ana").state.rolls[0].event.nd == 17


def test_someone_offstage_is_unaffected_and_dies_unseen_and_is_still_dead_when_they_come_on():
    ogre = {"hidden": "wholly", "unaffected": ["Prone"], "death_saves": True}
    lines = ["condition who=Ogre name=Prone", "change who=Ogre by=-99", "clear who=Ogre name=Dying"]
    scene = scene_with("5e", ogre, [*lines, "condition who=Ogre name=Dead", "rest who=Ogre"], None)
    assert "Ogre" not in "".join(scene.seen_by("ana").export())
    ogre = play(scene, "edit who=Ogre hidden=true").cast["Ogre"]
    assert (ogre.down, [one.name for one in ogre.conditions]) == (True, ["Unconscious", "Dead"])
    assert (scene.audit().problems, scene.seen_by("ana").audit().problems) == ([], [])
