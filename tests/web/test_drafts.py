"""The routes that read a draft of an ability, a condition or a price back, and give its odds."""

import pytest
from arena import MIGHT, arena, in_rounds, save
from web.serving import code

from scenelog.app.web.rendering import words
from scenelog.scenes.commands import Ability, Consequence
from support import play

BITE = {"test": MIGHT, "then": [{"damage": 4}, {"save": save(16), "then": [{"condition": "Sick"}]}]}


@pytest.fixture
def table(campaign, serve):
    """A fight that waits for Ana's reaction, so that it would take none of the drafts' own commands."""
    scene = in_rounds(arena(campaign=campaign, ana={"abilities": {"Duck": {"moment": "hit"}}}), "Orc")
    play(scene, "attack who=Orc name=Sword target=Ana faces=15")
    receipt = scene.receipt
    yield serve()
    assert (scene.receipt, scene.current.waiting.who) == (receipt, "Ana")


def on_a_sheet(ability, do="edit", who="Bo", **sheet):
    command = {"do": do, "who": who, "abilities": {"New": ability}, **sheet}
    return {"command": command, "field": "abilities", "name": "New"}


def figures(table, draft, **picked):
    found = table.post(None, "api/draft/odds", draft | picked).json()
    return {
        one["label"]: " → ".join(filter(None, (one["before"], one["figure"]))) for one in found["figures"]
    }


def test_the_odds_are_for_a_user_who_has_not_joined_and_a_target_who_is_picked(table):
    draft = on_a_sheet(BITE, "join", "Rat", attributes={"Might": "4"})
    assert figures(table, draft, target="Orc") == {
        "Chance to hit": "75.0%",
        "Mean damage to Orc": "3",
        "Chance that Orc goes down": "0%",
        "Chance that Orc gets Sick": "56.2%",
    }
    assert figures(table, on_a_sheet({"parts": ["Sword", "Sword"]}))["Mean damage to Orc"] == "5"


def test_a_condition_shows_only_the_sample_rolls_that_it_changes(table):
    command = {"do": "condition", "name": "Burnt", "defence": -2, "each_turn": [{"damage": "1d4"}]}
    assert figures(table, {"command": command}, target="Bo") == {
        "Orc hits with Sword": "55.0% → 65.0%",
        "Mean damage to Bo": "2.5 → 2.9",
        "Mean damage each turn": "2.5",
    }


def test_a_price_has_the_odds_of_its_challenge_and_the_cost_of_both_its_lists(table):
    each, then = ([{"when": "always", "change": by, "resource": "PM"}] for by in (-1, -2))
    command = {"do": "open", "kind": "single", "who": "Bo", "nd": 16, **MIGHT, "each": each, "then": then}
    assert figures(table, {"command": command, "field": "each"}) == {
        "success": "25.0%",
        "failure": "75.0%",
        "Mean cost to Bo, in PM": "3",
    }


def test_a_fault_has_its_path_in_the_draft_and_the_words_of_the_form(table):
    for ability, path, cause in (
        ({"then": [{"save": {"nd": "1d4"}}]}, "then.1.save.nd", "cannot roll dice."),
        ({"then": [{"heal": 1}, {"heal": "1d4+Faith"}]}, "then.2.heal", "no attribute or skill of Bo."),
        ({"targets": "some"}, "targets", "“At most” must be a whole number"),
        ({"parts": ["Swrd"]}, "parts", "Did you mean “Sword”?"),
        ({"uses": {"Ki": 1}}, "uses", "Bo has no resource “Ki”."),
    ):
        fault = table.post(None, "api/draft", on_a_sheet(ability)).json()["fault"]
        assert (fault["path"], cause in fault["message"]) == (path, True), fault


def test_an_unfinished_sheet_still_gets_a_sentence_and_is_told_why_it_has_no_odds(table):
    draft = on_a_sheet({"then": [{"heal": "1d4"}]}, "join", defence="high")
    assert "Healing of 1d4" in "".join(
        text for text, _ in table.post(None, "api/draft", draft).json()["sentence"]
    )
    [remark] = table.post(None, "api/draft/odds", draft).json()["remarks"]
    assert "must be a whole number" in remark


@pytest.mark.parametrize("route", ["api/draft", "api/draft/odds"])
def test_a_senseless_draft_is_answered_and_a_player_is_refused(table, route):
    for draft in (
        {"command": {}},
        {"command": {"do": "note"}},
        {"command": {"do": "edit", "who": 3, "abilities": [1]}, "field": "abilities", "name": "New"},
        {"command": {"do": "open", "kind": [], "then": {"when": "always", "heal": 1}}, "field": "then"},
        on_a_sheet({}, attributes=7, like={}),
    ):
        assert table.post(None, route, draft).status_code == 200
    assert code(table.post("ana", route, on_a_sheet({}))) == (403, "game-master-only")


def test_an_outline_has_every_key_and_only_the_names_that_its_asker_may_know(campaign, serve):
    arena(campaign=campaign, orc={"hidden": True, "resources": {"Venom": 3}})
    served = serve()
    mine, hers = (
        served.get(who, "api/outline", do="edit", field="abilities").json() for who in (None, "ana")
    )
    assert [list(mine["models"][key]) for key in ("ability", "consequence")] == [
        list(model.model_fields) for model in (Ability, Consequence)
    ]
    assert ("Venom" in mine["names"]["resource"], "Venom" in str(hers)) == (True, False)


def test_every_key_of_an_ability_has_words_on_the_page(table):
    outline = table.get(None, "api/outline", do="declare").json()
    keys = {key for fields in outline["models"].values() for key in fields} - outline["kinds"].keys()
    assert [key for key in keys if f"build.{key}" not in words and f"field.{key}" not in words] == []
    assert [kind for kind in outline["kinds"] if f"builder.kind.{kind}" not in words] == []
