"""Asking for a correction, seeing what it would change, and making it."""

import pytest
from web.serving import code

from support import play, start

LOCK = ("open id=lock kind=single who=Ada nd=15 attribute=Might", "test who=Ada challenge=lock faces=10")
BONUS = {"step": 2, "set": {"modifiers": {"picks": 9}}}


@pytest.fixture
def scene(campaign):
    return start("d20", *LOCK, campaign=campaign)


def turned(answer):
    return [
        (one["before"]["outcome"], one["after"]["outcome"]) for one in answer["changes"] if one["step"] == 2
    ]


def test_a_player_asks_and_the_game_master_previews_and_corrects(scene, serve):
    table = serve()
    assert turned(table.post("ana", "api/whatif", BONUS).json()) == [("failure", "success")]
    appeal = {"command": {"do": "appeal", "who": "Ada", "reason": "my picks", **BONUS}}
    assert code(table.post("bruno", "api/steps", appeal)) == (403, "not-your-character")
    assert table.post("ana", "api/steps", appeal).json()["step"] == 3

    preview = table.post(None, "api/preview", {"line": "correct step=2 set.modifiers.picks=9"}).json()
    assert (turned(preview), scene.last_step) == ([("failure", "success")], 3)
    correction = {"command": {"do": "correct", "reason": "agreed", **BONUS}, "seen": preview["receipt"]}
    assert code(table.post("ana", "api/steps", correction)) == (403, "game-master-only")
    assert table.post(None, "api/steps", correction).is_success
    assert table.get(None, "api/state").json()["state"] == preview["state"]
    assert table.get("bruno", "api/table").json()["table"]["last"] == 4
    assert table.get("bruno", "api/state").json()["state"]["challenges"]["lock"]["outcome"] == "success"


def test_a_correction_is_not_made_on_a_preview_that_play_has_overtaken(scene, serve):
    table = serve()
    seen = table.post(None, "api/preview", {"command": {"do": "void", "step": 2}}).json()["receipt"]
    play(scene, "note text=later")
    assert code(table.do(None, "void step=2 reason=no", seen=seen)) == (409, "stale")


def test_the_steps_in_the_way_are_given_as_data(scene, serve):
    table = serve()
    [obstacle] = table.post(None, "api/preview", {"command": {"do": "void", "step": 1}}).json()["refused"]
    refused = table.do(None, "void step=1 reason=no").json()["error"]
    assert (obstacle["step"], refused["code"], refused["params"]["obstacles"]) == (
        2,
        "in-the-way",
        [obstacle],
    )


def test_a_step_is_marked_only_for_those_who_can_see_that_it_changed(campaign, serve):
    scene = start(
        "d20", "edit who=Ada skills.Lore=1", "test who=Ada skill=Lore nd=1 secret", campaign=campaign
    )
    play(scene, "correct step=1 set.skills.Lore=4 reason=misread")
    table = serve()

    def marks(player, **query):
        story = table.get(player, "api/steps", **query).json()["story"]
        return [one["revised"] and (one["revised"]["how"], one["revised"]["by"]) for one in story[1:3]]

    assert marks("ana") == marks("ana", to=2) == [("corrected", 3), ("overturned", 3)]
    assert marks("bruno") == [("corrected", 3), None]
    play(scene, "void reason=no")
    assert marks("ana") == [None, None]
