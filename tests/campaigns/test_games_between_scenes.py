"""P10 in games from files: what a `carry` brings from one to another, and prepared scenes that store one."""

import pytest

from scenelog.projections import report
from scenelog.scenes import Campaign
from support import fighters, play, start

FALLEN = (
    "edit who=Cid player=carla saves.CON=2 recharge.PM=1d4 notes.Looks=Tall",
    "change who=Ada,Ben,Cid by=-6",
    "death-save who=Ada faces=5",
    "clear who=Ben name=Dying",
    "damage target=Cid dice=50",
)
"""Ada is dying, Ben is stable, and Cid is dead."""


def carried(line, rules="5e", played_under="5e", before=FALLEN):
    start(played_under, *before, campaign=(campaign := Campaign()), cast=fighters("d20"))
    scene = start(rules, line, campaign=campaign, title="Later", cast={}, reactions={})
    assert (scene.audit().problems, scene.seen_by("ana").audit().problems) == ([], [])
    return scene


def standing(scene):
    return {
        who: (one.health.current, one.down, [each.name for each in one.conditions])
        for who, one in scene.state.cast.items()
    }


def test_the_dying_the_stable_and_the_dead_arrive_as_they_were():
    scene = carried("carry")
    assert standing(scene) == {
        "Ada": (0, True, ["Unconscious", "Dying"]),
        "Ben": (0, True, ["Unconscious"]),
        "Cid": (0, True, ["Dead"]),
    }
    assert play(scene, "death-save who=Ada faces=5").cast["Ada"].conditions[-1].failures == 2
    assert scene.state.cast["Cid"].sheet.extra.keys() == {"saves", "recharge", "notes"}


@pytest.mark.parametrize("rules", ["5e", "d20"])
def test_a_rest_gets_everyone_up_but_the_dead(rules):
    expected = {"Ada": (6, False, []), "Ben": (6, False, []), "Cid": (0, True, ["Dead"])}
    assert standing(carried("carry rest", rules)) == expected


def test_the_dead_stay_dead_offstage():
    scene = carried("carry who=Ada,Cid rest offstage=Cid", before=(*FALLEN, "edit who=Cid remove=player"))
    assert standing(scene)["Cid"] == (0, True, ["Dead"])


def test_a_game_with_other_words_for_dying_knows_who_is():
    rules = {"dice": "d20", "dying": {"save": {"nd": 10}, "condition": "Fading", "dead": "Gone"}}
    play(scene := carried("carry", rules), "death-save who=Ada faces=5", "rest")
    assert standing(scene) == {"Ada": (6, False, []), "Ben": (6, False, []), "Cid": (0, True, ["Gone"])}


def test_a_sheet_takes_no_defaults_and_brings_the_conditions_that_its_abilities_give():
    blessing = {"conditions": {"Blessed": {"modifier": 2}}, "sheet": {"knows": ["Bless"]}}
    old = {"dice": "d20", "abilities": {"Bless": {"then": [{"condition": "Blessed"}]}}, **blessing}
    ada = play(carried("carry", "5e", old, ()), "use who=Ada name=Bless").cast["Ada"]
    assert ([one.name for one in ada.sheet.attributes], ada.conditions[0].modifier) == (["Might", "Wits"], 2)


def test_a_house_rule_for_one_of_the_games_abilities_reaches_those_who_knew_it():
    rules = {"based_on": "fitd", "abilities": {"Push": {"uses": {"Stress": 5}}}}
    ada = play(carried("carry", rules, "fitd", ()), "use who=Ada name=Push").cast["Ada"]
    assert {one.name: one.current for one in ada.resources}["Stress"] == 4


def test_another_file_of_the_same_name_is_another_game_and_leaves_its_reactions_behind():
    old = {"name": "ours", "dice": "d20", "reactions": {"Flinch": {"on": "Rockfall"}}}
    same, other = (carried("carry", rules, old, ()) for rules in (old, {"name": "ours", "dice": "3d6"}))
    assert [[*one.steps()][1].events[1].rules for one in (same, other)] == [None, "ours"]
    assert list(other.state.reactions) == ["parry", "riposte", "duck"]


def gone_live(rules, *lines, campaign=None, **setup):
    campaign = campaign or Campaign()
    draft = start(rules, *lines, campaign=campaign, title="Later", prepared=True, **setup)
    wanted, started = report(draft.state), draft.state.started
    scene = campaign.go_live(draft.name)
    assert (scene.state.started.game, scene.audit().problems) == (started.game, [])
    for part in ("characters", "conditions", "abilities", "reactions"):
        assert report(scene.state)[part] == wanted[part]
    return scene


def test_a_prepared_scene_goes_on_the_table_with_its_game_when_the_file_is_gone(tmp_path):
    (file := tmp_path / "ours.toml").write_text(
        'based_on = "fitd"\nsheet.resources.Coin = 2', encoding="utf-8"
    )
    lines = (
        "edit who=Cid remove=resources.Coin,knows.Push",
        "open id=alarm kind=clock segments=4",
        "tick alarm 2",
    )
    draft = start(file, *lines, campaign=(campaign := Campaign()), prepared=True)
    file.unlink()
    scene = campaign.go_live(draft.name)
    assert report(scene.state)["characters"] == report(draft.state)["characters"]
    assert (scene.state.started.game, scene.state.challenges["alarm"].successes) == (
        draft.state.started.game,
        2,
    )


def test_a_clock_that_was_only_set_up_and_given_up_is_left_out():
    lines = ("open id=alarm kind=clock segments=4", "tick alarm 2", "abandon challenge=alarm")
    assert gone_live("fitd", *lines).state.challenges == {}


def test_the_dead_can_be_brought_back_in_preparation():
    start("5e", *FALLEN, campaign=(campaign := Campaign()), cast=fighters("d20"))
    lines = ("carry", "clear who=Cid name=Dead", "change who=Cid by=2", "rest who=Ben short")
    assert standing(gone_live("5e", *lines, campaign=campaign, cast={}))["Cid"] == (2, False, [])


def test_help_for_an_attack_may_lapse_in_preparation():
    rounds = (
        "open id=order kind=initiative who=Ada,Ben",
        "test who=Ada challenge=order faces=19",
        "test who=Ben challenge=order faces=2",
    )
    helping = ("help who=Ada helps=Ben attribute=Might effects=situation faces=19", "end-turn", "end-turn")
    assert gone_live("d20", *rounds, *helping, cast=fighters("d20")).state.turns.round == 2
