"""The page that tunes a fight."""

import re

import pytest
from playwright.sync_api import expect
from web.pages import PHONE
from web.serving import PATIENCE, code

from support import play, start

CAST = {
    "Ida": {"player": "ana", "resources": {"HP": 30}, "defence": 12, "attacks": {"Club": {"damage": "d8+2"}}},
    "Rat": {"count": 2, "resources": {"HP": 6}, "defence": 8, "attacks": {"Nip": {"damage": "d6"}}},
}


@pytest.fixture
def scene(campaign, monkeypatch):
    monkeypatch.setattr("scenelog.app.web.routes.tuning.TUNING_SECONDS", PATIENCE)
    return start(
        "5e", "open id=fight kind=initiative", "finish challenge=fight", campaign=campaign, cast=CAST, seed=1
    )


def test_a_change_moves_the_chances_and_is_stored_only_when_applied(scene, serve, visit):
    master = visit(serve().link(), **PHONE).shows(scene)
    master.show("board").follow("Tune it")
    ida, rat, headline = master.part("troop", "Ida"), master.part("troop", "Rat"), master.part("headline")
    apply = master.tab.get_by_role("button", name="Apply to the scene")
    rat.get_by_label("Full health").fill("0")
    expect(rat.locator(".fault").filter(visible=True)).to_contain_text("This must be at least 1.")
    expect(apply).to_be_disabled()
    rat.get_by_label("Full health").fill("6")
    rat.get_by_label("How many").fill("5")
    expect(headline).to_have_text(re.compile(r"Victory for players [9]\d\.\d% → ▼[\d.]+% ±\d\.\d"))
    for part in (headline, apply, rat.get_by_label("How many")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(master.part("figure", "rounds")).to_contain_text("▲")
    expect(master.part("columns").locator("b")).to_have_text(list("2345678"))
    master.part("columns").get_by_role("button", name=re.compile("^3:")).click()
    expect(rat.get_by_label("How many")).to_have_value("3")

    ida.get_by_text("Plan", exact=True).click()
    master.tab.get_by_role("button", name="Add a line").filter(visible=True).click()
    ida.get_by_label("On whom").select_option("strongest-foe")
    ida.get_by_label("When", exact=True).select_option("round")
    ida.get_by_label("Comparison").select_option(">")
    expect(apply).to_be_enabled()
    assert scene.last_step == 2
    play(scene, "note text=meanwhile")
    apply.click()
    expect(master.tab.get_by_role("alert")).to_contain_text("The scene has moved on")
    assert scene.last_step == 3
    apply.click()
    expect(master.part("applied")).to_have_text("Applied, in 3 steps.")
    [entry] = scene.state.cast["Ida"].sheet.plan
    assert (entry.use, entry.target, entry.when) == ("Club", "strongest-foe", "round > 1")
    assert "Rat 3" in scene.state.turns.order
    expect(apply).to_be_disabled()


def test_a_request_is_bounded_in_time_and_a_lone_side_has_no_figures(scene, serve, monkeypatch):
    table = serve()
    alone = table.post(None, "api/tuning", {"changes": {"Rat": {"count": 0}}}).json()
    assert (alone["runs"], [step["do"] for step in alone["steps"]]) == (0, ["leave", "leave"])
    assert code(table.post(None, "api/tuning", {"changes": {"Bat": {"count": 1}}})) == (400, "unknown-word")
    monkeypatch.setattr("scenelog.app.web.routes.tuning.TUNING_SECONDS", 0)
    for path, body in (("api/tuning", {}), ("api/tuning/chart", {"who": "Rat", "dial": "damage.Nip"})):
        assert code(table.post(None, path, body)) == (422, "no-run-in-time")


def test_the_menu_tunes_a_prepared_scene_and_a_late_answer_is_dropped(scene, campaign, serve, visit):
    later = campaign.start(title="Later", rules="5e", cast=CAST, prepared=True)
    master, held = visit(serve().link() + "?scene=later"), []
    master.menu().follow("Tune the fight")
    expect(headline := master.part("headline")).to_contain_text("Victory for players")
    master.tab.route(
        "**/api/tuning?*", lambda one: held.append(one) if one.request.post_data else one.continue_()
    )
    (defence := master.part("troop", "Ida").get_by_label("Defence")).fill("1")
    master.until(lambda: held)
    defence.fill("30")
    held[0].continue_()
    master.until(lambda: held[1:])
    expect(headline).not_to_contain_text("→")
    held[1].continue_()
    master.press("Apply to the scene")
    expect(master.part("applied")).to_have_text("Applied, in 1 step.")
    assert [one.state.cast["Ida"].sheet.defence for one in (scene, later)] == [12, 30]


def test_an_ability_that_the_figures_leave_out_is_named_in_view(campaign, serve, visit):
    blast = {"abilities": {"Blast": {"then": [{"damage": "8"}]}}}
    campaign.start(title="Later", rules="5e", cast=CAST | {"Ida": CAST["Ida"] | blast})
    remarks = visit(serve().link() + "tune").part("remarks")
    expect(remarks).to_contain_text("leave out Blast")
    expect(remarks).to_be_in_viewport(ratio=1)
