"""Picking a game on the start page, and changing its rules beside their chart."""

from playwright.sync_api import expect
from web.pages import PHONE
from web.serving import code

from scenelog.scenes.games import uploaded_game
from scenelog.scenes.rules import game_table


def chart(table, **question):
    return table.post(None, "api/house-rules", question).json()["chart"]


def succeeds(table, **question):
    return next(row for row in chart(table, **question)["rows"] if row["bonus"] == "0")["bar"]["succeeds"]


def test_a_house_rule_moves_the_chart_starts_the_scene_and_is_offered_again(campaign, serve, visit):
    table = serve()
    master = visit(table.link(), **PHONE)
    master.open_form.fill(title="Night").choice("rules", "pbta").check()
    expect(row := master.part("bonus", "0")).to_contain_text("16.7%41.7%41.6%58.3%")
    (dice := master.part("setting", "dice.1.roll").locator("input")).fill("2d")
    expect(fault := master.part("setting", "dice.1.roll").locator("p")).to_contain_text("2▸d")
    master.press("Start the scene")
    expect(master.open_form.alert).to_contain_text("Put right")
    dice.fill("2d6")
    (weak := master.part("setting", "outcomes.2.when.1").locator("input")).fill("8")
    expect(row).to_contain_text("58.3% → 41.7%")
    expect(master.part("read-back")).to_have_text("Weak hit needs this: the total is at least 8.")
    expect(fault).to_be_empty()
    for part in (weak, row, master.part("legend"), master.part("read-back"), master.open_form.field("start")):
        expect(part).to_be_in_viewport(ratio=1)
    weak.click(trial=True)  # The chart does not cover it.

    with master.tab.expect_download() as started:
        master.press("Download as a game file")
    master.press("Start the scene")
    expect(master.heading).to_have_text("Night")
    played = game_table(campaign.scenes()[0].rule_set)
    assert played["outcomes"][1]["when"] == "total >= 8"
    assert uploaded_game(started.value.path().read_text(encoding="utf-8")) == played

    master.tab.goto(table.link() + "start")
    expect(weak).to_have_value("8")
    expect(row).to_contain_text("58.3% → 41.7%")
    master.press("Undo the house rules")
    expect(weak).to_have_value("7")

    master.tab.get_by_role("radio", name="A game file").check()
    master.tab.get_by_label("Or paste it here").fill('based_on = "pbta"\nname = "wide"\ndice = "d12"')
    expect(row).to_contain_text("25.0%25.0%50.0%50.0%")
    master.open_form.fill(title="Next").press("unseen")
    expect(master.heading).to_have_text("Next")
    master.tab.goto(table.link() + "start")
    expect(master.tab.get_by_role("radio", name="wide")).to_be_checked()
    expect(dice).to_have_value("d12")


def test_a_late_chart_does_not_replace_a_newer_one(serve, visit):
    master, held = visit(serve().link()), []
    master.open_form.choice("rules", "pbta").check()
    expect(row := master.part("bonus", "0")).to_contain_text("58.3%")
    master.tab.route("**/api/house-rules*", lambda route: held.append(route))
    (weak := master.part("setting", "outcomes.2.when.1").locator("input")).fill("8")
    master.until(lambda: held)
    weak.fill("9")
    held[0].continue_()
    master.until(lambda: held[1:])
    expect(master.part("read-back")).to_be_empty()
    held[1].continue_()
    expect(row).to_contain_text("58.3% → 27.8%")


def test_the_chart_minds_the_kind_of_roll_advantage_and_options(serve):
    table, keen = serve(), {"criticals.high.1": {"sign": ">=", "number": 19}}
    attack = chart(table, rules="5e", changes=keen, nd=15)["rows"][1]
    assert (attack["bar"]["chances"], attack["unchanged"]["chances"][0]) == ([0.1, 0.2, 0.65, 0.05], 0.05)
    assert succeeds(table, rules="5e", changes=keen, nd=25, kind="test") == "0%"
    assert succeeds(table, rules="d10", nd=6, edge="advantage") == "75.0%"
    assert succeeds(table, rules="d10", nd=6, edge="advantage", changes={"better": "lower"}) == "25.0%"
    assert succeeds(table, rules="luck-cards", nd=5) != succeeds(
        table, rules="luck-cards", nd=5, options={"meet_nd": True}
    )
    assert code(table.post(None, "api/house-rules", {"rules": "keen.toml"})) == (400, "no-files-here")


def test_the_footer_does_not_cover_the_rule_with_the_focus_when_its_buttons_take_two_rows(serve, visit):
    master = visit(serve().link(), locale="fr-FR", **PHONE)
    master.open_form.choice("rules", "pbta").check()
    (dice := master.part("setting", "dice.1.roll").locator("input")).fill("2d8")
    expect(master.part("read-back")).to_contain_text("2d8")
    for field in (dice, master.part("setting", "outcomes.2.when.1").locator("input")):
        master.tab.evaluate("scrollTo(0, 0)")
        field.evaluate("one => one.scrollIntoView({ block: 'nearest' })")
        box = field.bounding_box()
        assert box["y"] + box["height"] <= master.part("read-back").bounding_box()["y"]
