"""Games that are files, played in a browser."""

from playwright.sync_api import expect
from web.pages import PHONE

from scenelog.projections import sheet_report
from support import cli, start

MARKUP = "<img src=x id=planted>"
MARKED_UP = f"""
based_on = "fate"
conditions."{MARKUP}" = {{}}
abilities.Shout = {{ targets = 0, then = [{{ say = "{MARKUP}" }}, {{ condition = "{MARKUP}" }}] }}
sheet = {{ knows = ["Shout"], notes."{MARKUP}" = "</script >{MARKUP}" }}
[words.en]
game = "{MARKUP}"
outcome.style = "{MARKUP}"
kind.clock = "{MARKUP}"
text.Shout = "Cry {MARKUP}"
"""


def test_an_uploaded_game_is_put_right_in_place_and_its_words_stay_text(
    log, campaign, serve, visit, tmp_path
):
    (file := tmp_path / "loud.toml").write_text('total = "dcie"' + MARKED_UP)
    master = visit(serve().link())
    master.tab.get_by_label("Title").fill("Night")
    master.tab.get_by_role("radio", name="A game file").check()
    master.tab.get_by_label("Choose the file").set_input_files(file)
    expect(text := master.tab.get_by_label("Or paste it here")).to_have_value(file.read_text())
    master.press("Start the scene")
    expect(master.part("form", "setup").get_by_role("alert")).to_contain_text("total: the expression “▸dcie”")
    text.fill(MARKED_UP)
    master.press("Start the scene")

    master.send(master.choose("join").fill(who="Ada"))
    master.send(master.choose("open", kind="clock").fill(id="alarm", segments=4, nd=1))
    master.lands(master.part("tick", 1).click)
    master.send(master.tool("Ada", "Shout"))
    scene = campaign.scenes()[0]
    assert scene.state.rules == "loud"
    cli("replay", log, "--html", replay := tmp_path / "replay.html")
    for page in (master, master.new_tab(replay.as_uri()).shows(scene)):
        for words in (f"Cry {MARKUP}", f"</script >{MARKUP}"):
            expect(page.part("character", "Ada")).to_contain_text(words)
        expect(page.part("challenge", "alarm")).to_contain_text("1/4")
        expect(page.tab.locator(".byline")).to_contain_text(MARKUP)
        expect(page.tab.locator("#planted")).to_have_count(0)


def test_a_player_types_in_fate_dice_and_boosts_the_roll_with_a_tap(campaign, serve, visit):
    scene = start("fate", "open id=wall kind=single who=Ada nd=3 skill=Climb", campaign=campaign)
    player = visit(serve(typed_dice=True).link("ana"), **PHONE).shows(scene)
    form = player.choose("test", challenge="wall")
    expect(form.odds).to_contain_text("roll 4dF")
    player.send(form.fill(faces="−1 0 +1 0"))
    player.tap("boost", who="Ada", name="Invoke")
    player.tap("settle")
    [roll] = scene.state.rolls
    assert (roll.faces, roll.total, roll.outcome) == ([-1, 0, 1, 0], 4, "success")


def test_a_sheet_starts_from_the_games_own_and_an_edit_keeps_its_further_fields(campaign, serve, visit):
    scene = start("5e", campaign=campaign, cast={})
    master = visit(serve().link()).shows(scene)
    form = master.choose("join").fill(who="Ogre", death_saves="false", notes={"Fear": "Geese.\nAnd swans."})
    form.fill(saves={"CON": 2}, recharge={"HP": "d6>=5"})
    form.element.get_by_label("HP", exact=True).fill("30")
    form.element.get_by_label("STR", exact=True).fill("4")
    form.press("short_rest add").field("short_rest name").fill("HP")
    master.send(form)
    joined = sheet_report(scene.state.cast["Ogre"].sheet)
    further = {"saves": {"CON": 2}, "recharge": {"HP": "d6>=5"}, "short_rest": ["HP"], "death_saves": False}
    assert scene.state.cast["Ogre"].sheet.extra == further | {"notes": {"Fear": "Geese.\nAnd swans."}}
    assert (joined["attributes"]["STR"], joined["attributes"]["DEX"]) == (4, 0)

    master.send(master.tool("Ogre", "edit").fill(defence=11))
    assert sheet_report(scene.state.cast["Ogre"].sheet) == joined | {"defence": 11}


def test_a_move_of_the_game_is_picked_for_a_sheet_by_its_name_in_the_readers_language(campaign, serve, visit):
    scene = start("pbta", campaign=campaign, cast={"Ada": {"player": "ana", "attributes": {"Cool": 1}}})
    master = visit(serve().link(), locale="fr").shows(scene)
    for known in (["Risk it"], []):
        form = master.tool("Ada", "edit")
        form.element.get_by_role("checkbox", name="Prendre le risque").click()
        master.send(form)
        assert [one.name for one in scene.state.cast["Ada"].sheet.abilities] == known


def test_a_newcomer_starts_with_the_games_abilities_ticked(campaign, serve, visit):
    scene = start("fitd", campaign=campaign, cast={})
    master = visit(serve().link()).shows(scene)
    form = master.choose("join").fill(who="Zed")
    expect(form.choice("knows", "Push")).to_be_checked()
    form.choice("knows", "Push").uncheck()
    master.send(form)
    known = [one.name for one in scene.state.cast["Zed"].sheet.abilities]
    assert ("Push" in known, "Assist" in known) == (False, True)


def test_a_roll_in_a_clock_asks_for_the_skill(campaign, serve, visit):
    cast = {"Ada": {"player": "ana", "skills": {"Prowl": 2}}}
    scene = start("fitd", "open id=alarm kind=clock segments=4", campaign=campaign, cast=cast)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    ana.show("board").part("challenge", "alarm").get_by_role("button", name="Roll").click()
    ana.tap("test", "Prowl", challenge="alarm")
    assert scene.state.rolls[-1].event.skill == "Prowl"


def test_the_game_master_is_told_whose_held_roll_the_table_waits_for(campaign, serve, visit):
    scene = start("fate", "test who=Ada nd=3 hold", campaign=campaign)
    expect(visit(serve().link()).shows(scene).part("prompt")).to_have_text("Waiting for Ada")
