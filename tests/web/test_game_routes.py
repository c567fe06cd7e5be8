"""A game comes over HTTP as content, and no route reads a file on the host."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from web.serving import code

from replay_files import unpacked
from scenelog.app.web.routes import whatifs
from scenelog.scenes import documents
from scenelog.scenes.rules import built_in_files
from support import play, start

KEEN = 'based_on = "d20"\ncriticals.high = "dice >= 19"\n'


def test_an_uploaded_game_starts_a_scene_and_any_viewer_can_read_it(serve):
    table = serve()
    read = table.post(None, "api/game", {"text": "\ufeff" + KEEN, "file": "Keen.toml"}).json()
    setup = {"title": "Night", "rules": read["game"], "cast": {"Ada": {"player": "ana"}}}
    assert table.post(None, "api/scenes", {"setup": setup}).status_code == 201
    assert table.do(None, "test who=Ada nd=30 faces=19").json()["rolls"][0]["critical"] == "high"
    assert table.get("ana", "api/game").json() == read
    assert (read["rules"], read["game"]["criticals"]["high"]) == ("keen", "dice >= 19")


def test_a_game_that_goes_by_its_name_has_no_table(campaign, serve):
    start("d20", campaign=campaign)
    assert serve().get("ana", "api/game").json() == {"rules": "d20", "game": None}


def test_a_mistake_in_an_uploaded_game_is_told_with_its_key_and_place(serve):
    table = serve()
    error = table.post(None, "api/game", {"text": 'dice = "d20"\ntotal = "dice + bonsu"'}).json()["error"]
    assert (error["params"]["path"], error["params"]["marked"]) == ("total", "dice + ▸bonsu")
    assert code(table.post(None, "api/game", {"text": "dice = "})) == (400, "bad-syntax")
    assert table.post(None, "api/game", {"text": 5}).status_code == 400


def test_a_player_asks_how_a_scene_would_have_gone_under_a_table(campaign, serve):
    start("d20", "test who=Ada nd=30 faces=19", "test who=Ada nd=30 faces=18", campaign=campaign)
    rules = {"based_on": "d20", "criticals": {"high": "dice >= 19"}}
    assert serve().post("ana", "api/whatif", {"rules": rules}).json()["differs"] == [1]


def test_only_a_players_table_is_held_to_the_time_limit(campaign, serve, monkeypatch):
    start("d20", "test who=Ada nd=5", campaign=campaign)
    monkeypatch.setattr(whatifs, "HOUSE_RULE_SECONDS", 0)
    table, own = serve(), {"rules": {"based_on": "d20"}}
    assert code(table.post("ana", "api/whatif", own)) == (422, "too-much-work")
    others = (table.post(None, "api/whatif", own), table.post("ana", "api/whatif", {"rules": "d20"}))
    assert [one.status_code for one in (*others, table.do("ana", "roll dice=d6"))] == [200, 200, 200]


def test_no_route_reads_a_game_file_on_the_host(campaign, serve, tmp_path, monkeypatch):
    (file := tmp_path / "keen.toml").write_text(KEEN)
    monkeypatch.chdir(tmp_path)
    scene = start("keen.toml", campaign=campaign)  # The host itself can read it.
    play(scene, "test who=Ada nd=5")
    table, read, roll = serve(), [], {"do": "test", "who": "Rat", "nd": 5}
    monkeypatch.setattr(documents, "_text", lambda path, _: read.append(path) or KEEN)
    for path in ("keen.toml", str(file), " KEEN.TOML "):
        games = (path, {"based_on": path}, {"Based On": path})
        requests = [
            *(("api/scenes", {"setup": {"title": "x", "rules": game}}) for game in games),
            *(("api/whatif", {"rules": game}) for game in games),
            ("api/game", {"text": f"based_on = {json.dumps(path)}"}),
        ]
        for route, body in requests:
            assert code(table.post(None, route, body)) == (400, "no-files-here"), body
        line, change = f"start title=x rules={json.dumps(path)}", {"step": 0, "set": {"rules": path}}
        for route, body in (
            *((route, {"line": line}) for route in ("api/steps", "api/preview", "api/odds")),
            ("api/steps", {"command": {"do": "start", "title": "x", "rules": path}}),
            *(
                (route, {"command": {"do": "correct", "reason": "x", **change}})
                for route in ("api/steps", "api/preview")
            ),
            ("api/whatif", change),
            ("api/scenes", {"example": path}),
            ("api/scenes", {"setup": {"title": "x", "rules": "d20", "cast": {"Rat": {"from": path}}}}),
            ("api/scenes", {"setup": {"title": "x", "rules": {"dice": "d6", "sheet": {"from": path}}}}),
            ("api/odds", {"commands": [{"do": "join", "who": "Rat", "from": path}, roll]}),
            ("api/game", {"text": "", "file": path}),
        ):
            assert table.post(None, route, body).status_code in (400, 409), body
        table.get(None, "api/completions", line=line)
    assert [path for path in read if Path(path).name.lower() == "keen.toml"] == []
    assert (len(campaign.scenes()), scene.last_step) == (1, 1)


def test_the_board_counts_allowances_and_death_saves_and_keeps_a_hidden_sheets_notes(campaign, serve):
    cast = {
        "Ada": {"player": "ana", "resources": {"HP": 5}, "notes": {"Oath": "Never again."}},
        "Orc": {"hidden": True, "resources": {"HP": 5}, "notes": {"Fear": "Geese."}, "saves": {"WIS": 7}},
    }
    cast["Orc"]["caveats"] = {"prose": ["Fear"]}
    order = (
        "open id=f kind=initiative",
        "test who=Orc challenge=f faces=9",
        "test who=Ada challenge=f faces=1",
    )
    falls = ("change who=Ada by=-5", "end-turn faces=4", "act who=Orc name=Sneer bonus_action")
    start("5e", *order, *falls, campaign=campaign, cast=cast)
    table = serve()
    master, player = (table.get(who, "api/table") for who in (None, "ana"))
    board = player.json()["table"]["board"]
    assert board["turns"]["seats"][0]["allowances"] == {"bonus_actions": 0, "reactions": 1}
    assert [gauge["figure"] for gauge in board["cast"][0]["death_saves"]] == ["0/3", "1/3"]
    assert [one["notes"] for one in board["cast"]] == [[["Oath", "Never again."]], []]
    assert board["cast"][0]["facts"] == []
    assert master.json()["table"]["board"]["cast"][1]["notes"] == [["Fear (by hand)", "Geese."]]
    assert ("Geese" in master.text, "Geese" in player.text) == (True, False)
    assert "Geese" not in unpacked(table.get("ana", "replay.html").text)


@pytest.mark.parametrize(("language", "push"), [("en", "Push"), ("fr", "Se dépasser")])
def test_the_board_names_a_games_abilities_in_the_readers_language(campaign, serve, language, push):
    start("fitd", "open id=alarm kind=clock segments=4", "tick challenge=alarm by=3", campaign=campaign)
    board = serve().get("ana", "api/table", lang=language).json()["table"]["board"]
    assert board["cast"][0]["abilities"][0][0] == push
    [clock] = board["challenges"]
    assert (clock["gauges"][0]["figure"], clock["waiting"]) == ("3/4", [])


def test_the_odds_of_a_clock_say_how_soon_it_fills(campaign, serve):
    start("fitd", campaign=campaign)
    clock = {"do": "open", "id": "alarm", "kind": "clock", "segments": 4}
    odds = serve().post(None, "api/odds", {"commands": [clock, {"do": "finish", "challenge": "alarm"}]})
    assert Fraction(list(odds.json()["within"].values())[-1]) >= Fraction(95, 100)


@pytest.mark.parametrize("game", [*built_in_files(), "luck-cards"])
def test_the_nd_that_a_builder_starts_from_can_be_missed(campaign, serve, game):
    rules = start(game, campaign=campaign).rule_set
    nd = serve().get(None, "api/outline", do="define", field="abilities").json()["nd"]
    assert nd >= 2 if rules.takes_nd else nd is None
