"""Preparing a scene and correcting an earlier one, in a browser."""

from playwright.sync_api import expect

from support import fighters, play, start


def correction_form(page, step):
    page.step(step).locator("button").click()
    page.dialog.locator('[name="amend"]').click()
    return page.form_in_dialog


def health(scene):
    return scene.state.cast["Ada"].health.current


def test_a_party_that_is_brought_in_comes_from_the_scene_played_last(campaign, serve, visit):
    start("d20", campaign=campaign, title="Tonight", cast=fighters("d20"))
    table = serve()
    for title in ("Detour", "Lair"):
        campaign.start(title=title, rules="d20")
    master = visit(table.link() + "?scene=lair")
    form = master.choose("carry")
    expect(form.element).not_to_contain_text("Detour")
    master.send(form)
    play(campaign.go_live("detour"), "carry", "change who=Ada by=-4")
    assert health(campaign.go_live("lair")) == 2


def test_a_correction_that_a_later_scene_blocks_can_be_made_alone(campaign, serve, visit):
    first = start("d20", "change who=Ada by=-1", campaign=campaign, title="One", cast=fighters("d20"))
    later = start("d20", "carry", "attack who=Ada name=Strike target=Ben", campaign=campaign, cast={})
    master = visit(serve().link() + "?scene=one")
    correction_form(master, 1).fill(by=-6, why="misheard").press()
    expect(master.dialog).to_contain_text("This blocks the correction.")
    expect(master.dialog.locator('[name="apply"]')).to_be_disabled()
    master.press("Correct this scene alone")
    master.lands(master.dialog.locator('[name="apply"]').click)
    assert (health(first), health(later)) == (0, 5)


def test_the_form_keeps_the_modifiers_that_it_shows_and_no_others(campaign, serve, visit):
    scene = start("d20", "test who=Ada nd=5 faces=10 modifiers.fog=-1 modifiers.rope=2", campaign=campaign)
    scene.do_as("ana", "appeal step=1 set.modifiers.picks=4 reason=forgot")
    master = visit(serve().link())
    master.tab.locator("""[data-move^='{"do":"correct"']""").click()
    master.form_in_dialog.remove_row("modifiers", 0).press()
    master.lands(master.dialog.locator('[name="apply"]').click)
    assert [(term.name, term.amount) for term in scene.state.rolls[0].event.terms] == [
        ("rope", 2),
        ("picks", 4),
    ]
