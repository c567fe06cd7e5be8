"""Abilities and all that they leave behind last through `carry`, preparation, snapshots and imports."""

import pytest
from random_abilities import ABILITIES, CONDITIONS

from scenelog.projections import report
from scenelog.scenes import Campaign
from support import cli, exported, fighters, play, refusal, start

VENOM = {"then": [{"condition": "Sick", "each_turn": [{"damage": "1d1+{Might}"}], "ends_on": {"nd": 4321}}]}
LEFT_BEHIND = (
    "use who=Ada name=Bless target=Ben",
    "use who=Ada name=Mend target=Ada damage_faces=1",
    "use who=Ogre name=Venom target=Ben",
    "use who=Ogre name=Bless target=Ada",
    "auto who=Ben name=Shield auto=to-miss",
    "condition who=Ben name=Stony",
)
ORDER = (
    "open id=o kind=initiative who=Ada,Ben",
    "test who=Ben challenge=o faces=19,19",
    "test who=Ada challenge=o faces=2",
)


def first_night(campaign, *lines, **setup):
    cast = {who: sheet | {"knows": list(ABILITIES)} for who, sheet in fighters("d20").items()}
    cast["Ogre"] = cast["Cid"] | {"hidden": True, "abilities": {"Venom": VENOM}}
    return start(
        "d20", *lines, campaign=campaign, cast=cast, abilities=ABILITIES, conditions=CONDITIONS, **setup
    )


def later(campaign, *lines, **setup):
    return start("d20", *lines, campaign=campaign, **{"title": "Later", "cast": {}, "reactions": {}} | setup)


def check_audits(scene):
    assert [view.audit().problems for view in (scene, scene.seen_by("ana"), scene.seen_by("bruno"))] == [
        []
    ] * 3


def test_a_whole_cast_is_carried_as_it_was():
    first = first_night(campaign := Campaign(), *LEFT_BEHIND)
    second = later(campaign, "carry who=Ada,Ben,Cid,Ogre")
    for part in ("characters", "conditions"):
        assert report(second.state)[part] == report(first.state)[part]
    check_audits(second)
    assert play(second, "change who=Ogre by=-9").cast["Ada"].conditions == ()


def test_a_hidden_source_who_stays_behind_sustains_nothing_and_keeps_their_poison_secret():
    first_night(campaign := Campaign(), *LEFT_BEHIND)
    second = later(campaign, "carry", *ORDER, "end-turn")
    party = report(second.state)["characters"]
    assert (party["Ada"]["conditions"], party["Ada"]["temporary"]) == ([], 2)
    assert (party["Ben"]["conditions"], party["Ben"]["auto"]) == (
        ["Blessed", "Sick", "Stony"],
        {"Shield": "to-miss"},
    )
    assert [roll.event.formula for roll in second.state.rolls if roll.who is None] == ["1d1"]
    shown = "".join(second.seen_by("bruno").export())
    assert (":4321" in shown, '"1d1"' in shown, "Ogre" in shown) == (False, False, False)
    check_audits(second)


def test_a_correction_of_an_ability_runs_on():
    first = first_night(campaign := Campaign(), *LEFT_BEHIND)
    second = later(campaign, "carry")
    play(first, "correct step=1 set.target=Ada,Cid reason=misheard", "void step=2 reason=never")
    party = report(second.state)["characters"]
    assert (party["Ben"]["conditions"], party["Ada"]["temporary"]) == (["Sick", "Stony"], 0)
    check_audits(second)


def test_a_scene_that_ended_during_a_wait_hands_on_no_wait():
    first = first_night(
        campaign := Campaign(), "use who=Ada name=Blast target=Ben", options={"own_saves": True}
    )
    second = later(campaign, "carry", "test who=Ada nd=5")
    assert (first.state.waiting.who, second.state.waiting) == ("Ben", None)
    assert report(second.state)["characters"]["Ada"]["resources"]["PM"] == 2
    check_audits(second)


MAKINGS = {
    "a party with all that it has": ["carry who=Ada,Ben,Ogre", "auto who=Ada name=Dodge"],
    "a source who is sent away": ["carry who=Ada,Ben,Ogre", "leave who=Ogre"],
    "conditions with every term": [
        "join who=Imp knows=Blast attributes.Might=1 resources.PV=5 resources.PM=2 player=ana",
        "condition who=Imp name=Burning ends_on.nd=12",
        "condition who=Imp name=Held",
        "condition who=Imp name=Stony halves=false",
        "condition who=Imp name=Odd modifier=1d4 rolls=save advantage defence=2 until=turn",
    ],
    "what is defined after a character joins": [
        "join who=Imp resources.PV=5 player=ana",
        "define abilities.Wink.moment=hit conditions.Brief.rounds=2",
        "edit who=Imp knows=Wink",
        "auto who=Imp name=Wink",
        "condition who=Imp name=Brief",
    ],
    "someone who ends offstage": [
        "carry",
        "join who=Lurker resources.PV=5",
        "change who=Lurker by=-1",
        "edit who=Lurker hidden=wholly",
        "condition who=Lurker name=Wet",
    ],
    "someone carried who ends offstage": ["carry who=Ada,Cid", "edit who=Cid hidden=wholly"],
    "someone who leaves from offstage": ["carry", "join who=Lurker hidden=wholly", "leave who=Lurker"],
    "someone who is brought on": ["carry", "join who=Imp hidden=wholly", "roll who=Imp dice=d6"],
}


@pytest.mark.parametrize("making", MAKINGS)
def test_a_prepared_scene_loses_nothing_and_tells_nothing_as_it_goes_on_the_table(making):
    first_night(campaign := Campaign(), *LEFT_BEHIND)
    draft = later(campaign, *MAKINGS[making], prepared=True, abilities=ABILITIES, conditions=CONDITIONS)
    before, live = report(draft.state), campaign.go_live("later")
    after = report(live.state)
    if "leave who=Ogre" in MAKINGS[making]:
        del before["characters"]["Ben"]["condition_terms"]["Sick"]["source"]
    for part in ("characters", "conditions", "abilities"):
        assert after[part] == before[part]
    shown = "".join(live.seen_by("ana").export())
    assert [word for word in ("Lurker", "Cid", "Venom", ":4321") if word in shown] == []
    assert live.audit().problems == live.seen_by("ana").audit().problems == []


def waiting_scene(campaign):
    """It waits for Ben's save against a hidden sheet, with a long past and someone offstage."""
    scene = first_night(campaign, "join who=Lurker hidden=wholly", options={"own_saves": True})
    play(scene, "use who=Ogre name=Blast target=Cid,Ben faces=1 damage_faces=2,2", *["note text=tick"] * 300)
    return scene


def check_goes_on(scene):
    assert refusal(scene, "note who=Lurker text=x") == "is-offstage"
    assert play(scene, "test who=Ben faces=1").cast["Ben"].health.current == 2
    check_audits(scene)


def test_a_snapshot_that_was_taken_during_a_wait_can_go_on(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign, campaign.batch():
        waiting_scene(campaign)
    with Campaign(tmp_path / "game.db") as campaign:
        scene = campaign.scene()
        assert scene.current.rolls == []  # So it came from the snapshot.
        step = scene.do("test", who="Ben", faces=1)
        assert [event.dealt for event in step.events if hasattr(event, "dealt")] == [4]
        play(scene, "void reason=again")
        check_goes_on(scene)


def test_an_export_that_was_made_during_a_wait_can_be_imported_and_go_on(tmp_path):
    file = exported(waiting_scene(Campaign()), tmp_path / "scene.jsonl")
    assert cli("import", file, "--log", tmp_path / "game.db").exit_code == 0
    with Campaign(tmp_path / "game.db") as campaign:
        check_goes_on(campaign.scene())
