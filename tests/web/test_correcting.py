"""Correcting in a browser: missing dice, turns that nobody played, and the marks in the story."""

from playwright.sync_api import expect
from rat_fight import KILL, MISS, TWO_ROUNDS, rat_fight
from web.pages import PHONE, Form

from support import cli, play


def in_view(element):
    expect(element).to_be_in_viewport(ratio=1)
    element.click(trial=True)  # This fails if something covers it.
    return element


def correct(page, step, **fields):
    page.step(step).get_by_role("button").click()
    page.press("Correct this step")
    page.form_in_dialog.fill(**fields, why="misread").press()
    return Form(page.part("preview"))


def test_a_granted_appeal_rolls_the_missing_damage_and_leaves_the_players_bar(campaign, serve, visit):
    scene, table = rat_fight(MISS, campaign=campaign), serve()
    ana, master = visit(table.link("ana"), **PHONE).shows(scene), visit(table.link()).shows(scene)
    bar = ana.tab.locator("#result")

    def appeal():
        ana.press("Explain step 5")
        ana.press("Ask for a correction")
        ana.send(ana.form_in_dialog.fill(modifiers={"flanking": 2}, why="I was flanking"))
        expect(bar).to_contain_text("asks for a correction")

    appeal()
    play(scene, "dismiss step=5 reason=no")
    expect(bar).to_be_empty()
    appeal()
    master.shows(scene).tab.locator("#due [data-move*=correct]").click()
    master.form_in_dialog.press()
    preview = Form(master.part("preview"))
    expect(preview.element).to_contain_text("Step 5 needs 1d8 for Ana’s damage.")
    assert scene.state.keys_used == 0
    master.lands(in_view(preview.field("roll")).click)
    damage = scene.state.rolls[-1]
    assert (damage.origin, scene.state.cast["Rat"].health.current) == ("committed", 9 - damage.total)
    expect(bar).to_be_empty()
    expect(ana.step(5).locator(".lines > p").nth(1)).to_contain_text("= 12")
    expect(ana.step(5).get_by_role("link")).to_have_text("corrected at step 9")
    ana.press("Explain step 5")
    in_view(ana.part("standing", "corrected").get_by_text("success", exact=True))


def test_faces_are_typed_in_on_a_phone(campaign, serve, visit):
    scene = rat_fight(MISS, campaign=campaign)
    master = visit(serve().link(), **PHONE).shows(scene)
    preview = correct(master, 5, faces=15)
    in_view(preview.field("face")).fill("6")
    master.tab.keyboard.press("Enter")
    expect(preview.element).to_contain_text("Rat, PV: 9 → 3")
    master.lands(in_view(preview.field("apply")).click)
    assert (scene.state.cast["Rat"].health.current, scene.state.keys_used) == (3, 0)


def test_rolled_dice_that_fell_the_rat_sooner_lead_to_a_second_preview(campaign, serve, visit):
    scene = rat_fight(
        MISS, "end-turn", "act who=Rat name=Squeak", *TWO_ROUNDS[:2], health=1, campaign=campaign
    )
    master = visit(serve().link()).shows(scene)
    preview = correct(master, 5, faces=15).press("roll")
    expect(in_view(preview.alert)).to_contain_text("The dice are rolled and on record")
    expect(in_view(preview.field("pass"))).to_contain_text("Steps 7 and 8 are taken back.")
    master.lands(lambda: preview.press("pass").press("apply"))
    assert (scene.state.cast["Rat"].down, scene.state.turns.current, scene.state.keys_used) == (True, "Bo", 1)
    expect(in_view(master.step(7).get_by_role("link"))).to_have_text("taken back at step 11")


def test_the_rats_turns_are_passed_and_every_view_marks_the_steps(log, campaign, serve, visit, tmp_path):
    scene, table = rat_fight(KILL, *TWO_ROUNDS, health=8, campaign=campaign), serve()
    master = visit(table.link()).shows(scene)
    preview = correct(master, 5, damage_faces=2)
    in_view(preview.field("drop"))
    expect(in_view(preview.field("pass"))).to_have_text("Pass the turns of Rat and keep the rest")
    expect(preview.press("pass").element).to_contain_text("Step 9: Rat gets a turn, which is passed.")
    master.lands(lambda: preview.press("apply"))
    cli("replay", log, "--html", file := tmp_path / "replay.html", "--as", "bruno")

    def shows_marks(page):
        expect(page.step(6)).to_contain_text("Rat’s turn is passed")
        expect(page.step(6).get_by_role("link")).to_have_text("changed by the correction at step 11")
        expect(page.step(7).get_by_role("link")).to_have_count(0)
        page.press("Find")
        page.dialog.get_by_role("searchbox").fill("Sword")
        page.tab.keyboard.press("Enter")
        found = page.dialog.get_by_role("listitem").filter(has_text="corrected at step 11")
        in_view(found.locator('a[href$="#step=11"]'))
        found.locator('a[href$="#step=5"]').click()
        expect(page.steps.last).to_have_attribute("data-step", "5")
        expect(page.step(5).locator(".lines > p").last).to_contain_text("PV 6/8")
        expect(page.step(5).locator("del")).to_contain_text("Rat goes down.")
        in_view(page.step(5).get_by_role("link", name="corrected at step 11")).click()
        expect(in_view(page.step(11))).to_contain_text("2 turns of Rat are passed.")

    shows_marks(master)
    master.tab.goto(file.as_uri())
    shows_marks(master)


def test_a_step_offers_only_what_can_be_done_to_it(campaign, serve, visit):
    lines = ("note text=a", "void reason=oops", "reveal", "end-rounds", "note text=b")
    scene = rat_fight(
        *lines, "correct step=9 set.text=c reason=x", "correct step=9 set.text=d reason=x", campaign=campaign
    )
    master = visit(serve().link()).shows(scene)
    offered = {
        0: [],
        5: [],
        6: [],
        7: [],
        8: ["take-back"],
        9: ["amend", "take-back"],
        10: [],
        11: ["take-back"],
    }
    for step, names in offered.items():
        master.press(f"Explain step {step}")
        expect(master.dialog.get_by_role("button", name="Send this step round")).to_be_visible()
        tools = master.dialog.locator("[name=amend], [name=take-back]")
        assert [one.get_attribute("name") for one in tools.all()] == names, step
        master.press("Close")


def test_a_step_that_was_taken_back_is_struck_out_on_a_rewound_story(campaign, serve, visit):
    scene = rat_fight(MISS, "note text=later", "void step=5 reason=slip", campaign=campaign)
    master = visit(serve().link()).shows(scene)
    master.timeline.fill("5")
    expect(master.steps.last).to_have_attribute("data-step", "5")
    expect(master.step(5).locator("p").first).to_have_css("text-decoration-line", "line-through")


def test_the_button_of_a_long_appeal_is_in_view_on_a_phone(campaign, serve, visit):
    scene = rat_fight("join who=Bat count=9 defence=9 resources.PV=1", MISS, campaign=campaign)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    ana.press("Explain step 6")
    ana.press("Ask for a correction")
    expect(ana.form_in_dialog.button).to_be_in_viewport(ratio=1)
