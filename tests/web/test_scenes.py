"""The list of scenes, and preparing one unseen."""

from web.serving import code

from support import start

NEXT_WEEK = {"setup": {"title": "Next week", "rules": "d20"}, "live": "later"}


def test_scenes_are_listed_with_their_title_date_and_players(campaign, serve):
    scene = start("d20", "note text=one", campaign=campaign, title="Noite de São João")
    assert serve().get("ana", "api/scenes").json()["scenes"] == [
        {
            "scene": scene.name,
            "title": "Noite de São João",
            "rules": "d20",
            "started": scene.state.started.at,
            "players": ["ana", "bruno"],
            "last": 1,
            "on_table": True,
            "unseen": False,
            "shared": False,
            "unnamed": [],
        }
    ]


def test_a_scene_is_prepared_unseen_with_the_party_and_goes_live_when_ready(campaign, serve):
    start("d20", campaign=campaign, title="Tonight")
    table = serve()
    assert table.post(None, "api/scenes", NEXT_WEEK).json() == {"scene": "next-week", "on_table": False}
    for line in ("carry", "join who=Rat count=3"):
        assert table.post(None, "api/steps?scene=next-week", {"line": line}).is_success
    for served in (table, serve()):
        assert [one["scene"] for one in served.get("ana", "api/scenes").json()["scenes"]] == ["tonight"]
        assert code(served.get("ana", "api/table", scene="next-week")) == (404, "scene-not-found")
    assert table.do("ana", "note text=still").json()["receipt"].startswith("tonight/")
    with table.events("ana") as events:
        next(events)
        table.post(None, "api/live", {"scene": "Next week"})
        assert next(events)[::2] == ("reset", {"scene": "next-week"})
        assert next(events)[2]["characters"] == ["Ada"]
