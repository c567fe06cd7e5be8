"""A form shows only what can be accepted, and keeps what was typed in it, in real Chromium."""

from playwright.sync_api import expect
from web.pages import PHONE
from web.test_offered_choices import SKIRMISH

from support import play, start


def test_a_player_spends_and_sees_why_a_foe_is_no_target(campaign, serve, visit):
    cast = {who: sheet for who, sheet in SKIRMISH.items() if who != "Shade"}
    scene = start("d10", "change who=Ben by=-5", campaign=campaign, cast=cast)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)

    form = ana.choose("attack", who="Ada", name="Axe")
    expect(form.choice("target", "Ben")).not_to_be_checked()
    expect(form.choice("target", "Slime")).to_be_disabled()
    for remark in ("Bendown", "Slimehas no defence"):
        expect(form.element.get_by_text(remark)).to_be_in_viewport(ratio=1)

    form = ana.choose("change")
    expect(form.element).not_to_contain_text("regain")
    form.element.get_by_label("Points to spend").fill("2")
    ana.send(form)
    assert scene.state.cast["Ada"].health.current == 3


def test_one_choice_narrows_the_next(campaign, serve, visit):
    scene = start("luck-cards", "open id=gate kind=joint nd=9 attribute=Wits", campaign=campaign)
    master = visit(serve().link()).shows(scene)

    form = master.choose("play", challenge="gate").fill(who="Ada")
    first, second = (card.name for card in scene.state.cast["Ada"].hand[:2])
    form.fill(cards=[first, second])
    expect(form.choice("cards", first)).not_to_be_checked()
    master.send(form)
    assert scene.state.rolls[-1].event.cards == (second,)

    form = master.choose("note")
    expect(form.field("to")).to_have_count(0)
    expect(form.fill(secret=True).field("to").first).to_be_attached()


def test_a_sheet_is_not_saved_with_an_attack_that_can_never_be_made(campaign, serve, visit):
    scene = start("attribute-dice", campaign=campaign)
    master = visit(serve().link()).shows(scene)

    form = master.choose("join").fill(
        who="Newt", attributes={"Might": "d6"}, attacks={"Axe": {"damage": "2"}}
    )
    expect(form.press().alert).to_contain_text(
        "The attack “Axe” could never be made: this roll needs an attribute"
    )
    form.field("attribute").fill("Migth")
    expect(form.press().alert).to_contain_text("Did you mean “Might”?")
    expect(form.alert).to_be_in_viewport(ratio=1)
    form.field("attribute").fill("Might")
    form.fill(defence="high")
    expect(form.press().alert).to_contain_text("“Defence”")
    master.send(form.fill(defence=5))

    # What a typed line may store does not stand in the way of later edits.
    play(scene, "edit who=Newt attacks.Hex.damage=1")
    master.shows(scene).send(master.tool("Newt", "edit").fill(defence=6))
    master.tab.locator("#line-text").fill("join who=Eft defence=high")
    master.tab.keyboard.press("Enter")
    expect(master.tab.locator("#line .refusal")).to_contain_text("“defence”")


def test_closing_a_form_by_accident_loses_nothing(campaign, serve, visit):
    scene = start("d10", "test who=Ada nd=5", "test who=Ada nd=6", campaign=campaign)
    master = visit(serve().link()).shows(scene)
    keyboard = master.tab.keyboard

    def escape_while_composing(box):
        box.dispatch_event("keydown", {"key": "Escape", "isComposing": True, "bubbles": True})

    form = master.choose("join").fill(who="Newt", skills={"Swim": 2})
    escape_while_composing(form.field("who"))
    expect(form.element).to_be_visible()
    keyboard.press("Escape")
    expect(form.element).to_be_hidden()
    master.choose("note").fill(text="meanwhile")
    form = master.choose("join")
    expect(form.field("who")).to_have_value("Newt")
    expect(form.field("skills name").last).to_have_value("Swim")
    expect(form.element.get_by_text("This is as you left it.")).to_be_in_viewport(ratio=1)
    form.press("cancel")
    expect(master.choose("join").field("who")).to_have_value("")
    master.send(master.choose("note"))
    expect(master.choose("note").field("text")).to_have_value("")

    def taking_back(step):
        master.step(step).click()
        master.dialog.locator("[name=take-back]").click()
        return master.form_in_dialog

    taking_back(1).fill(why="a slip")
    keyboard.press("Escape")
    expect(taking_back(2).field("why")).to_have_value("")
    keyboard.press("Escape")
    expect(taking_back(1).field("why")).to_have_value("a slip")
    keyboard.press("Escape")

    master.press("Find")
    (words := master.dialog.locator("[name=words]")).fill("half a thou")
    escape_while_composing(words)
    expect(master.dialog).to_be_visible()
    keyboard.press("Escape")
    expect(master.dialog).to_be_hidden()
    master.press("Find")
    expect(words).to_have_value("half a thou")
