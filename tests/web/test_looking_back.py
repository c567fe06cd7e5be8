"""Search, recap and luck, over the scenes that a link may open."""

import json

import pytest
from web.serving import code

from support import cli, start


@pytest.fixture
def table(campaign, serve):
    start("d20", 'note text="a chave de São João"', "test who=Ada nd=5", campaign=campaign, title="First")
    start("d20", "note text=chave", campaign=campaign, title="Without them", cast={})
    secrets = ('note who=Ben secret text="outra chave"', "test who=Ben nd=5 secret stakes=treason")
    start("d20", *secrets, campaign=campaign, title="Tonight")
    served = serve()
    served.post(None, "api/scenes", {"setup": {"title": "Prepared", "rules": "d20"}, "live": "later"})
    served.post(None, "api/steps?scene=prepared", {"line": "note text=chave"})
    return served


def found(table, player, **query):
    return [(one["title"], one["step"]) for one in table.get(player, "api/find", **query).json()["steps"]]


def test_each_finds_only_what_they_may_see(table):
    assert [title for title, _ in found(table, None, words="CHAVE")] == [
        "Prepared",
        "Tonight",
        "Without them",
        "First",
    ]
    assert found(table, "bruno", words="chave") == [("Tonight", 1), ("First", 1)]
    assert found(table, "ana", words="chave") == found(table, "ana", words='"sao" joao*') == [("First", 1)]
    assert table.get("ana", "api/find", words="outra").json() == {"steps": [], "total": 0, "more": False}


def test_the_words_of_the_story_are_found(table):
    assert found(table, "ana", words="against ND 5") == [("First", 2)]
    assert found(table, "bruno", words="against ND 5") == [("Tonight", 2), ("First", 2)]


def test_matches_come_in_pages_and_can_be_narrowed(table):
    first = table.get(None, "api/find", words="chave", limit=3).json()
    assert (len(first["steps"]), first["total"], first["more"]) == (3, 4, True)
    assert found(table, None, words="chave", offset=3) == found(table, None, words="chave", scene="first")
    assert found(table, None, who="ada", kind="test") == [("First", 2)]
    assert code(table.get(None, "api/find", limit=10**6)) == (400, "out-of-range")


def test_a_recap_holds_secrets_only_when_asked_and_then_warns(table):
    for player in (None, "bruno"):
        assert "treason" not in table.get(player, "api/recap").text
        asked = table.get(player, "api/recap", secrets=1).json()
        assert "treason" in asked["markdown"]
        assert asked["warning"]
    assert "treason" not in table.get("ana", "api/recap", secrets=1).text
    assert "Prepared" not in table.get(None, "api/recap").text


def test_luck_is_the_command_lines_in_the_askers_view(log, table):
    printed = json.loads(cli("stats", log, "--json").stdout)["characters"]
    assert table.get(None, "api/stats").json()["characters"] == printed
    assert (list(printed), list(table.get("ana", "api/stats").json()["characters"])) == (
        ["Ada", "Ben"],
        ["Ada"],
    )
