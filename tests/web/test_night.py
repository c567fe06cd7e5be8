"""A night of play: two linked scenes, a fight and a correction, with two phones in different languages."""

import re

from playwright.sync_api import expect
from web.pages import PHONE, Form

from support import fighters, play, start


def add_hero(master, who, player):
    sheet = {"attributes": {"Might": 30}, "resources": {"HP": 40}, "defence": 5}
    attacks = {"Sword": {"attribute": "Might", "damage": "1d2+3"}}
    master.send(master.choose("join").fill(who=who, player=player, **sheet, attacks=attacks))


def prepare_the_cellar(master):
    """Unseen, with the party and three rats."""
    master.menu().follow("Prepare the next scene")
    master.open_form.fill(title="The cellar").press("unseen")
    master.send(master.choose("carry"))
    rat = {"attributes": {"Might": -30}, "resources": {"HP": 20}, "defence": 5, "hidden": True}
    master.send(master.choose("join").fill(who="Rat", **rat, attacks={"Bite": {"damage": "1d2"}}))
    master.send(master.tool("Rat", "copy").fill(count=2))
    expect(master.part("character")).to_have_count(5)


def test_a_night_of_play(campaign, serve, visit):
    table = serve()
    master = visit(table.link())
    master.open_form.fill(title="The gate")
    master.open_form.choice("rules", "d10").check()
    master.open_form.press("start")
    add_hero(master, "Íris", "ana")
    add_hero(master, "Tomé", "bruno")
    ana = visit(table.link("ana"), locale="pt-BR", **PHONE)
    bruno = visit(table.link("bruno"), locale="fr-FR", **PHONE)

    # One tap rolls, and the result comes where the button was.
    form = master.choose("open", kind="single").fill(id="gate", who="Íris", nd=10, attribute="Might")
    expect(form.fill(technical=True).press().alert).to_contain_text("could never end")
    master.send(form.fill(technical=False))
    expect(ana.part("prompt")).to_have_text("A mesa espera por você")
    expect(bruno.part("prompt")).to_have_text("On attend Íris")
    ana.tap("test", challenge="gate")
    expect(ana.part("result")).to_contain_text("sucesso")
    expect(ana.part("result")).to_be_in_viewport(ratio=1)
    master.send(master.tool("Íris", "change").fill(by=-5))

    prepare_the_cellar(master)
    expect(ana.heading).to_have_text("The gate")
    master.press("Put it on the table")
    expect(ana.heading).to_have_text("The cellar")
    expect(ana.show("board").part("character", "Íris")).to_contain_text("35/40")
    expect(ana.part("character", "Rat 3")).to_have_text(re.compile("^R3Rat 3ficha oculta$"))
    scene = campaign.scene("the-cellar")

    # The order is changed by keys and by dragging.
    master.is_("state", "live")
    master.send(master.choose("open", kind="initiative").fill(id="fight", attribute="Might"))
    play(
        scene,
        *(f'test who="{who}" challenge=fight faces={10 - at}' for at, who in enumerate(scene.state.cast)),
    )
    master.shows(scene).lands(lambda: master.part("handle", "Rat").press("ArrowUp"))
    assert master.tab.evaluate("document.activeElement.dataset.handle") == "Rat"
    master.lands(lambda: master.part("handle", "Rat 3").drag_to(master.part("seat", "Tomé")))
    assert scene.state.turns.order == ["Íris", "Rat", "Rat 3", "Tomé", "Rat 2"]

    expect(master.part("forecast")).to_have_text("The party wins: >99%")

    # A player attacks with two taps, and the game master with three.
    expect(ana.shows(scene).part("prompt")).to_have_text("Sua vez, Íris")
    ana.action("attack", who="Íris", name="Sword").click()
    ana.tap("attack", "Rat 2", who="Íris", name="Sword")
    slip, hurt = scene.last_step, scene.state.cast["Rat 2"].health.current
    assert hurt < 20
    ana.tap("end-turn", who="Íris")
    form = master.tool("Rat", "Bite")
    master.part("aim", "Tomé").click()
    master.send(form)
    expect(bruno.step(scene.last_step)).to_contain_text("Rat attaque Tomé avec Bite")

    # She meant another rat. The game master sees what would change, and nothing does until then.
    ana.show("story").step(slip).click()
    ana.press("Pedir uma correção")
    ana.send(ana.form_in_dialog.fill(target="Rat 3", why="era o outro"))
    master.press(f"See the request about step {slip}")
    master.form_in_dialog.press()
    expect(master.part("preview")).to_contain_text("Rat 3")
    assert scene.state.cast["Rat 3"].health.current == 20
    master.lands(lambda: Form(master.part("preview")).press("apply"))
    assert [scene.state.cast[who].health.current for who in ("Rat 2", "Rat 3")] == [20, hurt]
    expect(bruno.step(slip)).to_contain_text(f"corrigée à l’étape {scene.last_step}")

    # The step's address holds no link, and opens for each with their own.
    master.step(slip).click()
    master.press("Send this step round")
    address = master.dialog.get_by_role("textbox").input_value()
    master.press("Close")
    assert "/t/" not in address
    bruno.tab.goto(address)
    expect(bruno.main).to_contain_text(f"Étape {slip} sur {scene.last_step}")

    # A line is completed, and closing asks first.
    line = master.tab.get_by_role("combobox", name="Type a move")
    line.fill("figh")
    expect(master.tab.get_by_role("option").first).to_contain_text("fight")
    line.press("Tab")
    master.lands(lambda: line.press("Enter"))
    expect(ana.show("board").part("character", "Rat")).to_contain_text("Fora de combate")
    form = master.choose("close")
    assert not scene.state.closed
    master.send(form)
    master.send(master.choose("reopen").fill(reason="loot"))

    # Looking back.
    ana.press("Buscar")
    ana.dialog.get_by_role("searchbox").fill("gate iris")
    ana.tab.keyboard.press("Enter")
    ana.follow("The gate, passo 4")
    expect(ana.main).to_contain_text("Passo 4 de 5")
    bruno.menu().follow("Résumé de la soirée")
    expect(bruno.main).to_contain_text("The gate · The cellar")
    master.menu().follow("Who has been lucky?")
    expect(master.part("luck", "Íris")).to_contain_text("successes in")
    assert all(one.audit().ok for one in campaign.scenes())


def test_a_sheet_is_edited_in_fields_and_a_link_is_withdrawn(campaign, serve, visit):
    scene = start("d10", campaign=campaign, cast=fighters("d10"))
    table = serve()
    master, ana = visit(table.link()), visit(old := table.link("ana"))
    form = master.tool("Ada", "edit").remove_row("skills", 0).fill(skills={"Lore": 4}, defence=9).press()
    expect(form.alert).to_have_text("“Lore” is named twice.")
    master.send(form.remove_row("skills", 0))
    assert list(scene.steps())[-1].command == {
        "do": "edit",
        "who": "Ada",
        "skills": {"Lore": 4},
        "defence": 9,
        "remove": ["skills.Climb"],
    }

    master.press("Player links")
    card = master.part("link", "ana")
    expect(card.get_by_role("textbox")).to_have_value(old)
    card.get_by_text("Show the QR code").click()
    expect(card.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    master.tab.on("dialog", lambda question: question.accept())
    Form(card).press("withdraw")
    expect(card.get_by_role("textbox")).not_to_have_value(old)
    expect(ana.heading).to_have_text("Not this way")


def test_a_renamed_row_keeps_its_place_and_its_value(campaign, serve, visit):
    lines = ("edit who=Ada resources.PV=14", "change who=Ada by=-6", "change who=Ada by=-3 resource=PM")
    scene = start("d10", *lines, campaign=campaign, cast=fighters("d10"))
    health, master = scene.state.cast["Ada"].health.current, visit(serve().link())

    def renamed(**tables):
        form = master.shows(scene).tool("Ada", "edit")
        for table, names in tables.items():
            for place, name in enumerate(names):
                form.field(f"{table} name").nth(place).fill(name)
        return form

    form = renamed(resources=["Vida"], attributes=["Força"], skills=["Lore", "Climb"], attacks=["Golpe"])
    form.field("skills value").first.fill("5")
    play(scene, "note text=meanwhile")
    master.shows(scene).send(form)
    ada = scene.state.cast["Ada"]
    assert [(one.name, one.current) for one in ada.resources] == [("Vida", health), ("PM", 0)]
    assert [(one.name, one.level) for one in ada.sheet.skills] == [("Lore", 5), ("Climb", 1)]
    assert ([(one.name, one.attribute) for one in ada.sheet.attacks], ada.down) == (
        [("Golpe", "Força")],
        False,
    )

    form = renamed(resources=["PM"]).remove_row("resources", 1).press()
    expect(form.alert).to_contain_text("Remove “PM” in an edit of its own")
    form.field("resources name").fill("PV")
    master.send(form.fill(resources={"Vida": 2}))
    resources = scene.state.cast["Ada"].resources
    assert [(one.name, one.maximum) for one in resources] == [("PV", 14), ("Vida", 2)]
    assert resources[0].current == health


def test_a_step_is_taken_back_with_those_that_rest_on_it(campaign, serve, visit):
    scene = start("d10", "join who=Dot", "test who=Dot nd=5", campaign=campaign)
    master = visit(serve().link())
    master.step(1).click()
    master.press("Take this step back")
    master.form_in_dialog.fill(why="never came").press()
    preview = Form(master.part("preview")).press("drop")
    expect(preview.field("apply")).to_be_visible()
    play(scene, "note text=meanwhile")
    expect(preview.press("apply").alert).to_contain_text("The table has moved on")
    master.lands(lambda: preview.press("apply"))
    expect(master.part("voided", "true")).to_have_count(2)
    assert "Dot" not in scene.state.cast


def test_a_button_that_has_just_taken_anothers_place_ignores_a_tap(campaign, serve, visit):
    scene = start("d10", *(f"open id={name} kind=single who=Ada nd=5" for name in "ab"), campaign=campaign)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    ana.tab.clock.pause_at(ana.tab.evaluate("Date.now()") / 1000 + 5)
    play(scene, "abandon challenge=a")
    ana.shows(scene).due("test", challenge="b").click(force=True)
    ana.let_pass(1)
    assert ana.tab.evaluate("document.querySelector('#due').ariaBusy") is None
    assert scene.state.rolls == []
    ana.tap("test", challenge="b")


def test_the_last_roll_that_is_due_says_whose_it_is(campaign, serve, visit):
    scene = start("d20", "join who=Rat", "open id=fight kind=initiative who=Ada,Rat", campaign=campaign)
    play(scene, "test who=Ada challenge=fight")
    master = visit(serve().link()).shows(scene)
    expect(master.tab.locator("#due [data-tap]")).to_contain_text("Rat")
