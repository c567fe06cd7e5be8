"""K14 in games from files: a correction may change which dice a roll needs, and a what-if the game itself."""

import pytest

import verify_export
from forgery import Forgery
from scenelog.scenes import Campaign, Recording, Refused
from support import exported, fighters, play, refusal, start

BLESS = {"Bless": {"sustained": True, "then": [{"condition": "Blessed"}]}}


def scene_of(rules, *lines, **setup):
    cast = {
        who: sheet | {"resources": {"PV": 50}, "abilities": BLESS} for who, sheet in fighters("d20").items()
    }
    cast["Ada"]["attacks"] = {"Strike": {"attribute": "Might", "damage": "1d8+1d4"}}
    return start(rules, *lines, **{"cast": cast, "seed": 2} | setup)


def check_every_copy(scene, tmp_path):
    for view in (scene, scene.seen_by("bruno")):
        assert (view.audit().problems, view.whatif().differs, view.whatif().refused) == ([], [], [])
        assert verify_export.verify(exported(view, tmp_path / "copy.jsonl"), [])[0] == 0


def listed(faces):
    return ",".join(map(str, faces))


def conditions(scene, who):
    return [one.name for one in scene.state.cast[who].conditions]


def test_a_smaller_pool_keeps_its_first_faces(tmp_path):
    scene = scene_of("fitd", "test who=Ada attribute=Might")
    drawn, keys = scene.state.rolls[0].faces, scene.state.keys_used
    state = play(scene, "correct step=1 set.modifiers.hurt=-1 reason=forgotten")
    assert (state.rolls[0].faces, state.rolls[0].event.origin, state.keys_used) == (drawn[:2], "seeded", keys)
    check_every_copy(scene, tmp_path)


@pytest.mark.parametrize("manner", ["", "secret"])
def test_a_larger_pool_asks_for_its_new_die_and_keeps_those_that_were_drawn(manner, tmp_path):
    scene = scene_of("fitd", f"test who=Ada attribute=Might {manner}")
    drawn, keys = scene.state.rolls[0].faces, scene.state.keys_used
    with pytest.raises(Refused, match="beside the dice that it had, it would need 1d6"):
        scene.do("correct", step=1, set={"modifiers": {"help": 1}}, reason="forgotten")
    line = "correct step=1 set.modifiers.help=1 set.faces={},6 reason=forgotten"
    assert refusal(scene, line.format(listed([drawn[0] % 6 + 1, *drawn[1:]]))) == "faces-were-drawn"
    state = play(scene, line.format(listed(drawn)))
    assert (state.rolls[0].faces, state.rolls[0].event.origin, state.keys_used) == (
        [*drawn, 6],
        "typed-in",
        keys,
    )
    check_every_copy(scene, tmp_path)


def test_a_forger_cannot_change_a_drawn_face_by_adding_a_die(tmp_path):
    scene = scene_of("fitd", "test who=Ada attribute=Might")
    drawn = scene.state.rolls[0].faces
    play(scene, f"correct step=1 set.modifiers.help=1 set.faces={listed(drawn)},6 reason=forgotten")
    forgery = Forgery(scene)
    restated = (line["event"].get("event", {}) for line in forgery.lines)
    next(event for event in restated if "faces" in event)["faces"][0] = drawn[0] % 6 + 1
    file = forgery.rechain().write(tmp_path / "forged.jsonl")
    assert "corrected-dice" in {problem.code for problem in Recording.load(file).audit().problems}
    assert verify_export.verify(file, []) == (1, "FAILED at step 2: a correction typed over a drawn face.")


def test_a_hit_that_becomes_a_critical_asks_for_its_further_dice(tmp_path):
    scene = scene_of("5e", "attack who=Ada name=Strike target=Cid faces=19")
    d8, d4 = scene.state.rolls[1].faces
    assert refusal(scene, "correct step=1 set.faces=20 reason=misread") == "needs-more-faces"
    state = play(scene, f"correct step=1 set.faces=20 set.damage_faces={d8},8,{d4},4 reason=misread")
    assert state.cast["Cid"].health.current == 50 - d8 - d4 - 12
    check_every_copy(scene, tmp_path)


def test_a_critical_in_a_step_with_a_save_takes_only_the_missing_dice(tmp_path):
    scene = scene_of("5e", "use who=Cid name=Bless", "attack who=Ada name=Strike target=Cid faces=19,15")
    d8, d4 = scene.state.rolls[1].faces
    assert refusal(scene, "correct step=2 set.faces=20,15 reason=misread") == "needs-typed-die"
    state = play(scene, "correct step=2 set.faces=20,15 set.damage_faces=8,4 reason=misread")
    assert [roll.faces for roll in state.rolls] == [[20], [d8, 8, d4, 4], [15]]
    check_every_copy(scene, tmp_path)


def test_a_save_to_keep_sustaining_keeps_its_face_against_a_corrected_nd(tmp_path):
    scene = scene_of("5e", "use who=Cid name=Bless", "damage target=Cid dice=2")
    assert (scene.state.rolls[0].faces, conditions(scene, "Cid")) == ([18], ["Blessed"])
    state = play(scene, "correct step=2 set.dice=40 reason=misread")
    assert (state.rolls[0].faces, state.rolls[0].event.nd, conditions(scene, "Cid")) == ([18], 20, [])
    check_every_copy(scene, tmp_path)


def test_a_corrected_death_save_is_counted_again(tmp_path):
    saves = [f"death-save who=Ada faces={face}" for face in (5, 5, 5)]
    scene = scene_of("5e", "change who=Ada by=-50", *saves)
    assert conditions(scene, "Ada") == ["Dead"]
    dying = play(scene, "correct step=2 set.faces=15 reason=misread").cast["Ada"].conditions[-1]
    assert (dying.name, dying.successes, dying.failures) == ("Dying", 1, 2)
    assert refusal(scene, "correct step=2 set.faces=20 reason=misread") == "in-the-way"
    check_every_copy(scene, tmp_path)


def test_a_tick_and_a_boost_are_corrected_and_listed_among_the_interventions(tmp_path):
    scene = scene_of(
        "fate",
        "open id=alarm kind=clock segments=4 nd=9",
        "tick challenge=alarm by=1 reason=noise",
        "test who=Ada nd=2 hold faces=0,0,0,0",
        "boost who=Ada name=Reroll reason=vow faces=-1,0,0,0",
        "settle who=Ada",
    )
    play(scene, "correct step=2 set.by=4 reason=louder")
    state = play(scene, "correct step=4 set.name=Invoke unset=faces reason=misheard")
    assert (state.challenges["alarm"].outcome, state.rolls[0].outcome) == ("success", "tie")
    assert [(one.kind, one.who, one.leaning, one.reason) for one in scene.audit().interventions[:2]] == [
        ("tick", (), "neither", "noise"),
        ("boost", ("Ada",), "against", "vow"),
    ]
    check_every_copy(scene, tmp_path)


def test_a_lower_reroll_favours_its_roller_where_lower_is_better():
    rules = {"dice": "d20", "better": "lower"}
    scene = scene_of(rules, "test who=Ada nd=9 hold faces=15", "reroll who=Ada reason=luck faces=3")
    assert scene.audit().interventions[0].leaning == "for"


def stress(state):
    return next(one.current for one in state.cast["Ada"].resources if one.name == "Stress")


@pytest.mark.parametrize("player", [None, "bruno"])
@pytest.mark.parametrize(
    ("house_rule", "reading", "before", "after"),
    [
        ({"conditions": {"Pushing": {"modifier": -1}}}, lambda state: len(state.rolls[0].faces), 4, 2),
        ({"abilities": {"Push": {"uses": {"Stress": 5}}}}, stress, 7, 4),
        ({"sheet": {"resources": {"Stress": 12}}}, stress, 7, 10),
        (
            {"sheet": {"resources": {"PV": 1, "Coin": 2}}},
            lambda state: len(state.cast["Ada"].resources),
            3,
            4,
        ),
        ({"reactions": {"Flee": {"on": "Alarm"}}}, lambda state: "flee" in state.reactions, False, True),
        ({"initiative": {"actions": 2}}, lambda state: state.challenges["order"].terms.actions, 3, 2),
    ],
)
def test_a_house_rule_changes_what_the_old_game_gave_the_scene(house_rule, reading, before, after, player):
    cast = {"Ogre": {"hidden": True}, "Ben": {"player": "bruno"}}
    cast["Ada"] = {"attributes": {"Prowess": 3}, "resources": {"PV": 4}}
    lines = ("use who=Ada name=Push", "test who=Ada attribute=Prowess", "open id=order kind=initiative")
    scene = start("fitd", *lines, cast=cast)
    view = scene if player is None else scene.seen_by(player)
    answer = view.whatif(rules={"based_on": "fitd", **house_rule})
    assert (reading(view.state), reading(answer.state), answer.refused) == (before, after, [])


def test_what_a_scene_wrote_for_itself_outlasts_a_house_rule():
    own = {"conditions": {"Pushing": {"modifier": 3}}, "abilities": {"Push": {"cost": 1}}}
    scene = start("fitd", cast={"Ada": {"resources": {"Stress": 5}}}, **own)
    house_rules = {
        "conditions": {"Pushing": {"modifier": 2, "until": "turn"}},
        "sheet": {"resources": {"Stress": 12}},
    }
    state = scene.whatif(rules={"based_on": "fitd", **house_rules}).state
    terms, push = state.conditions["pushing"].terms, state.cast["Ada"].sheet.abilities[0]
    assert (terms.modifier, terms.until, push.cost, stress(state)) == (3, "turn", 1, 5)


def test_a_house_rule_reaches_the_sheets_that_were_carried_in():
    start("fitd", "use who=Ada name=Push", campaign=(campaign := Campaign()))
    scene = start("fitd", "carry", "use who=Ada name=Push", campaign=campaign, title="Later", cast={})
    house_rules = {"abilities": {"Push": {"uses": {"Stress": 1}}}, "sheet": {"resources": {"Stress": 12}}}
    assert (stress(scene.state), stress(scene.whatif(rules={"based_on": "fitd", **house_rules}).state)) == (
        5,
        9,
    )


def test_a_what_if_with_no_rules_keeps_the_stored_game_though_it_has_a_built_in_name():
    scene = start({"name": "d20", "dice": "3d6"}, "test who=Ada nd=9")
    answer = scene.whatif()
    assert (answer.differs, answer.refused, answer.state.started) == ([], [], scene.state.started)
