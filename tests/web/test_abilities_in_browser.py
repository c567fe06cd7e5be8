"""Using, answering and editing abilities, in real Chromium."""

from arena import arena, health, in_rounds, save
from playwright.sync_api import expect
from web.building import Builder
from web.pages import PHONE

from scenelog.projections import sheet_report
from support import play

BLAST = {"targets": 2, "save": save(30), "then": [{"damage": 4, "half": True}]}
SHIELD = {"moment": "hit", "then": [{"condition": "Shielded", "to": "self", "defence": 9, "until": "turn"}]}


def test_players_use_an_ability_roll_their_own_save_and_shield_themselves(campaign, serve, visit):
    abilities = {"Blast": BLAST, "Shield": SHIELD}
    scene = in_rounds(arena(campaign=campaign, ana={"abilities": abilities}, options={"own_saves": True}))
    ana = visit(serve().link("ana"), **PHONE).shows(scene)

    form = ana.choose("use", who="Ana", name="Blast").fill(target=["Orc", "Ana"])
    expect(form.element).to_contain_text("Up to 2 targets")
    expect(form.choice("target", "Bo")).to_be_disabled()
    expect(form.odds).to_contain_text("Orc: ")
    ana.send(form)
    expect(ana.part("prompt")).to_have_text("Ana must make a save")
    ana.tap("test", who="Ana")
    assert [left < 20 for left in health(scene)] == [True, False, True]

    play(scene, "end-turn", "end-turn", "attack who=Orc name=Sword target=Ana faces=15")
    expect(ana.part("awaited", "Ana")).to_contain_text("Shield")
    ana.tap("react", who="Ana", name="Shield")
    assert scene.state.rolls[-1].outcome == "failure"


def test_an_edit_or_a_correction_changes_only_the_key_that_was_changed(campaign, serve, visit):
    awkward = {
        "then": [{"say": 'He said: "run, {now}" \\ [or not]'}, {"damage": "2d6+{Might}", "type": "12"}]
    }
    abilities = {"Blast": BLAST, "Taunt": awkward, "Shield": SHIELD}
    scene = arena(campaign=campaign, ana={"abilities": abilities})
    price = [{"when": ["failure"], "damage": "1d6"}]
    scene.do("open", id="wall", kind="single", who="Bo", nd=10, each=price, then=price)
    before = sheet_report(scene.state.cast["Ana"].sheet)["abilities"]
    master = visit(serve().link()).shows(scene)

    form = master.tool("Ana", "edit")
    form.field("abilities build").nth(0).click()
    blast = Builder(master).pick("reach", "one").pick("roll", "none").press("then.1 remove")
    blast.add("then", "heal").fill({"then.1.heal": 1}).done()
    form.field("abilities build").nth(1).click()
    Builder(master).fill({"cost": 2}).done()
    master.send(form)
    after = sheet_report(scene.state.cast["Ana"].sheet)["abilities"]
    assert after == before | {"Blast": {"then": [{"heal": 1}]}, "Taunt": before["Taunt"] | {"cost": 2}}

    master.step(1).click()
    master.dialog.locator("[name=amend]").click()
    master.form_in_dialog.press("then build")
    Builder(master).press("1 remove").add("", "heal").fill({"1.heal": 2}).done()
    master.form_in_dialog.fill(why="kinder").press()
    master.lands(master.dialog.locator("[name=apply]").click)
    terms = scene.state.challenges["wall"].stipulated
    assert ([one.damage for one in terms.each], [one.heal for one in terms.then]) == (["1d6"], [2])


def test_a_sheets_form_shows_a_plan_keeps_it_through_a_renaming_and_can_change_it(campaign, serve, visit):
    plan = [{"use": "Blast", "when": "foes >= 2"}, {"use": "Sword", "target": "random-foe"}]
    scene = arena(campaign=campaign, ana={"abilities": {"Blast": BLAST}, "plan": plan})
    master = visit(serve().link()).shows(scene)
    expect(master.tab.locator("body")).to_contain_text("plan (Blast if foes >= 2 / Sword on a random foe)")

    form = master.tool("Ana", "edit")
    form.field("abilities name").first.fill("Boom")
    master.send(form)
    assert sheet_report(scene.state.cast["Ana"].sheet)["plan"] == [plan[0] | {"use": "Boom"}, plan[1]]
    form = master.tool("Ana", "edit").press("plan build")
    Builder(master).press("2 remove").fill({"1.use": "Sword", "1.when": "round > 1"}).done()
    master.send(form)
    assert sheet_report(scene.state.cast["Ana"].sheet)["plan"] == [{"use": "Sword", "when": "round > 1"}]


def test_a_player_appeals_the_save_that_another_step_rolled_for_them(campaign, serve, visit):
    scene = arena(campaign=campaign, orc={"abilities": {"Blast": BLAST}})
    scene.do("use", who="Orc", name="Blast", target="Ana")
    ana = visit(serve().link("ana")).shows(scene)
    ana.step(1).click()
    ana.dialog.locator("[name=appeal]").click()
    ana.lands(ana.form_in_dialog.fill(why="my amulet").press)
    assert [(one.who, one.reason) for one in scene.state.appeals.values()] == [("Ana", "my amulet")]


def test_the_game_master_sees_who_is_unseen_and_what_the_forecast_leaves_out(campaign, serve, visit):
    scene = in_rounds(
        arena(campaign=campaign, ana={"abilities": {"Blast": BLAST}}, bo={"plan": [{"use": "Sword"}]})
    )
    scene.do("join", who="Shade", hidden="wholly")
    master = visit(serve().link()).shows(scene)
    expect(master.tab.locator(".character", has_text="Shade")).to_contain_text("unseen by players")
    expect(master.tab.locator("[data-forecast]")).to_contain_text("With some abilities unused")
    expect(master.part("rosters")).to_be_hidden()
    master.part("forecast").click()
    expect(master.part("rosters").get_by_role("rowheader")).to_have_text(["Ana", "Bo", "Orc"])
    expect(master.part("rosters")).to_contain_text("left PM: 5.0 of 5")
    expect(master.part("rosters")).to_contain_text("leave out Blast")
