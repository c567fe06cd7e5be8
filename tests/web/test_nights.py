"""Looking back in a browser: nights, the list of scenes, Find, and a step that is sent round."""

import json
import re

import pytest
from freezegun import freeze_time
from playwright.sync_api import expect
from web.pages import PHONE, Form
from web.serving import code

from support import cli, play, start

SAO_PAULO = {"timezone_id": "America/Sao_Paulo", "locale": "en-GB"}
SECRET = "the-footmans-ring"


@pytest.fixture
def table(campaign, serve):
    """Ten Saturday evenings of the crypt in São Paulo. Zoe played only before, and Crypt 7 took two."""
    with freeze_time("2025-01-01 23:00"):
        start("d20", title="Prologue", cast={"Zed": {"player": "zoe"}}, campaign=campaign)
    for week in range(10):
        with freeze_time("2025-01-05 00:30") as clock:
            clock.tick(week * 7 * 24 * 60 * 60)
            lines = (f"test who=Ada nd=5 stakes=prize{week}", f"note who=Ada secret text={SECRET}")
            start("d20", *lines, *["note text=torch"] * 4, title=f"Crypt {week}", campaign=campaign)
    start("d20", "roll dice=d6", title="Lair", campaign=campaign, prepared=True)
    with freeze_time("2025-03-02 00:00"):
        play(campaign.scene("crypt-7"), "roll dice=d6")
    campaign.go_live("crypt-4")
    with freeze_time("2025-03-09 01:00"):
        play(campaign.scene(), *["note text=torch"] * 5)
    return serve()


def in_view(element):
    """Wholly on the screen, with nothing over its middle."""
    expect(element).to_be_in_viewport(ratio=1)
    assert element.evaluate("""one => {
      const { x, y, width, height } = one.getClientRects()[0];
      return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_nights_and_their_recaps_by_http(log, table):
    assert table.get(None, "api/nights").json() == json.loads(cli("nights", log, "--json").stdout)
    assert [len(table.get(one, "api/nights").json()["nights"]) for one in (None, "ana", "zoe")] == [10, 10, 1]
    asked = table.get("ana", "api/recap", night="2025-01-11", utc_offset="-03:00").json()
    assert (asked["night"]["number"], "2025-01-11: 1 roll" in asked["markdown"]) == (2, True)
    assert code(table.get("ana", "api/recap", night="2025-01-11")) == (400, "unknown-night")
    assert code(table.get("ana", "api/recap", utc_offset="-24:00")) == (400, "bad-offset")


def test_a_shared_scene_can_be_read_and_no_more(table):
    def pages(*scenes):
        return {table.get("zoe", "", scene=one).text.replace(one, "") for one in scenes}

    assert len(pages("crypt-1", "lair", "nowhere")) == 1
    assert table.post(None, "api/share?scene=crypt-1", {}).json() == {"shared": True, "absent": ["zoe"]}
    story = table.get("zoe", "api/table", scene="crypt-1")
    assert ("prize1" in story.text, SECRET in story.text, story.json()["table"]["moves"]) == (True, False, [])
    assert table.post("zoe", "api/steps?scene=crypt-1", {"line": "note text=hi"}).status_code == 403
    assert code(table.post(None, "api/share?scene=lair", {})) == (409, "cannot-share")
    table.post(None, "api/share?scene=crypt-1", {"shared": False})
    assert code(table.get("zoe", "api/table", scene="crypt-1")) == (404, "scene-not-found")


def test_scenes_lead_to_an_earlier_nights_recap_in_the_viewers_zone(table, visit):
    master = visit(table.link(), **PHONE, **SAO_PAULO).sits_as("Game master")
    master.press("Scenes")
    headings = master.dialog.get_by_role("heading", level=3)
    expect(headings.nth(2)).to_contain_text("8 March 2025")
    names = master.part("listed").evaluate_all("all => all.map((one) => one.dataset.listed)")
    assert names == [
        "crypt-4",
        "lair",
        *(f"crypt-{week}" for week in (9, 8, 7, 7, 6, 5, 3, 2, 1, 0)),
        "prologue",
    ]
    in_view(master.part("listed", "crypt-4"))
    Form(master.part("listed", "crypt-7").first).press("share")
    expect(master.part("listed", "crypt-7")).to_contain_text(["open to everyone"] * 2)
    master.dialog.get_by_role("searchbox").fill("11 january")
    expect(master.part("listed").filter(visible=True)).to_have_count(1)
    in_view(link := master.dialog.get_by_role("link", name="Recap of"))

    link.click()
    in_view(master.main.get_by_text("prize1", exact=True))
    in_view(master.main.get_by_role("article").get_by_text("11 January 2025", exact=True))
    expect(master.main.locator("textarea")).to_have_value(re.compile("2025-01-11: 1 roll"))
    master.follow("The night before")
    in_view(master.main.get_by_text("prize0", exact=True))
    master.menu().follow("Français")
    in_view(master.main.get_by_role("article").get_by_text("4 janvier 2025", exact=True))
    master.main.get_by_text("Les 10 soirées").click()
    master.main.get_by_role("link", name="8 mars 2025").click()
    in_view(master.main.get_by_text("prize9", exact=True))


def test_find_goes_on_and_back_and_a_language_keep_the_step(table, visit):
    ana = visit(table.link("ana"), **PHONE, **SAO_PAULO).sits_as("ana")
    ana.press("Find")
    ana.dialog.get_by_role("searchbox").fill("torch")
    ana.tab.keyboard.press("Enter")
    found, status = ana.dialog.get_by_role("link"), ana.dialog.get_by_role("status")
    expect(status).to_have_text("45 steps match. Here are the latest 40.")
    in_view(status)
    ana.press("Show earlier ones (5 to go)")
    expect(found).to_have_count(45)
    in_view(found.nth(40))
    expect(ana.dialog.locator("[name=more]")).to_be_hidden()
    ana.dialog.get_by_label("Only in this scene").check()
    expect(status).to_have_text("9 steps found.")

    found.last.click()
    for move, step in ((lambda: None, 3), (ana.tab.go_back, 11), (ana.tab.go_forward, 3)):
        move()
        expect(ana.story).to_contain_text(f"Step {step} of 11")
        expect(ana.steps).to_have_count(step + 1)
    ana.press("Find")
    expect(status).to_have_text("9 steps found.")
    ana.press("Close")
    ana.menu().follow("Français")
    expect(ana.main).to_contain_text("Étape 3 sur 11")
    in_view(ana.step(3))
    ana.step(3).click()
    expect(ana.dialog.locator("time")).to_have_text(re.compile(r"^1 févr\. 2025.* 21:30:00$"))


def test_a_replay_file_has_its_readers_zone(log, table, visit, tmp_path):
    cli("replay", log, "--html", file := tmp_path / "replay.html")
    page = visit(file.as_uri() + "#step=3", **SAO_PAULO)
    expect(page.story).to_contain_text("Step 3 of 11")
    page.menu().follow("Français")
    expect(page.main).to_contain_text("Étape 3 sur 11")
    page.step(3).click()
    expect(page.dialog.locator("time")).to_have_text(re.compile(r"^1 févr\. 2025.* 21:30:00$"))


def test_a_shared_step_reaches_a_browser_with_no_link_whose_player_missed_the_night(table, visit):
    master = visit(table.link() + "?scene=crypt-1").sits_as("Game master")
    master.press("Player links")
    link = master.part("link", "zoe").get_by_role("textbox").input_value()
    master.press("Close")
    master.step(3).click()
    master.press("Send this step round")
    in_view(master.dialog.get_by_text("zoe cannot open the step"))

    zoe = visit(master.dialog.get_by_role("textbox").input_value(), **PHONE)
    in_view(zoe.main.get_by_text("Open your own link in this browser, and it will take you to that step."))
    assert not [word for word in ("Crypt", "prize1", "Ada", "torch") if word in zoe.tab.content()]
    zoe = zoe.new_tab(link)
    in_view(zoe.main.get_by_text("ask the game master to choose “Open the scene to everyone”"))
    in_view(zoe.main.get_by_role("link", name="Go to the table"))
    zoe.follow("Français")
    expect(zoe.main).to_contain_text("demandez au MJ")

    Form(master.dialog).press("share")
    in_view(master.dialog.get_by_text("Every player may open this whole scene."))
    zoe.press("Réessayer")
    expect(zoe.main).to_contain_text("Étape 3 sur 6")
    in_view(zoe.step(3))
    expect(zoe.main).not_to_contain_text(SECRET)
    zoe.tab.goto(link)
    expect(zoe.sits_as("zoe").heading).to_have_text("Crypt 4")
