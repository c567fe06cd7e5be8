"""Building abilities, conditions and prices in real Chromium, with no syntax typed."""

from arena import arena, in_rounds, save
from creatures.inventing import NIP, RECHARGE, attack, creature, joining, part
from playwright.sync_api import expect
from web.building import Builder
from web.pages import PHONE

from scenelog.projections import ability_report, sheet_report
from scenelog.projections.report import plain
from scenelog.scenes import Campaign
from scenelog.scenes.files import bundled_scenes, read_scene_file


def abilities(scene, who="Ana"):
    return sheet_report(scene.state.cast[who].sheet)["abilities"]


def adding_to(page, who="Ana"):
    page.tool(who, "add-ability")
    return Builder(page)


def uncovered(locator):
    expect(locator).to_be_in_viewport(ratio=1)
    assert locator.evaluate("""one => {
      const { x, y, width, height } = one.getBoundingClientRect();
      return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_a_fireball_and_a_poisoned_bite_are_built_on_a_phone(campaign, serve, visit):
    scene = in_rounds(arena(campaign=campaign), "Bo")
    master = visit(serve().link(), **PHONE).shows(scene)

    form = adding_to(master).press("start blast", "uses add")
    form.fill({"name": "Fireball", "uses.1": 3, "save.nd": 11, "then.1.damage": "2d6 fire"})
    expect(form.fault).to_contain_text("A kind of damage has a box of its own")
    form.press("done")
    uncovered(form.fault)
    expect(form.field("then.1.damage")).to_be_focused()
    form.fill({"then.1.damage": 8, "then.1.type": "fire"})
    expect(form.sentence).to_contain_text("On a failure: 8 fire damage (otherwise half).")
    expect(form.figure("Mean damage to Orc")).to_have_text("6")
    expect(form.figure("Orc saves")).to_have_text("50.0%")
    for shown in (form.sentence, form.figure("Orc saves"), form.figure("Mean damage"), form.button):
        uncovered(shown)
    master.tab.keyboard.press("Escape")
    adding_to(master).save()

    form = adding_to(master).fill({"name": "fireball"}).pick("roll", "test").add("then", "damage")
    form.add("then", "save").add("then.2.then", "condition").add("then.2.then.1.each_turn", "damage")
    form.press("then.2.then.1.ends_on").fill({"then.2.then.1.condition": "Poisoned"}).press("done")
    expect(form.fault).to_contain_text("already in use")
    assert form.element.locator(".asking").evaluate("one => one.scrollWidth <= one.clientWidth")
    form.fill({"name": "Bite"}).save()
    poison = {"condition": "Poisoned", "each_turn": [{"damage": "1d6"}], "ends_on": save(12)}
    assert abilities(scene) == {
        "Fireball": {
            **{"uses": {"PM": 3}, "targets": 6, "save": save(11)},
            "then": [{"damage": 8, "type": "fire", "half": True}],
        },
        "Bite": {
            "test": {"attribute": "Might"},
            "then": [{"damage": "1d6"}, {"save": save(12), "then": [poison]}],
        },
    }


def test_the_game_master_builds_a_condition_a_trap_a_reaction_a_newcomer_and_a_price(campaign, serve, visit):
    scene = arena(campaign=campaign)
    master = visit(serve().link()).shows(scene)

    master.press("Define a condition")
    form = Builder(master).press("start blessing").fill({"name": "Blessed", "modifier": 2})
    expect(form.sentence).to_have_text("The condition Blessed (+2 to attacks and saves)")
    expect(form.figure("A save")).to_have_text("55.0% → 65.0%")
    form.save()
    master.press("Define a trap or an ability")
    Builder(master).press("start trap").fill({"name": "Pit"}).save()
    master.press("Add a reaction")
    form = Builder(master).press("start reaction").fill({"name": "Shield"})
    expect(form.figure("Orc hits with Sword")).to_have_text("55.0% → 30.0%")
    form.save()
    state = scene.state
    assert plain(state.conditions["blessed"].terms) == {"modifier": 2, "rolls": ["attack", "save"]}
    assert [ability_report(one) for one in state.declared_abilities] == [
        {"save": save(12), "then": [{"damage": "2d6"}]}
    ]
    assert state.reactions["shield"].whole.moment == "hit"

    giving = master.choose("condition").fill(who=["Bo"], name="Blessed").press("terms build")
    form = Builder(master).fill({"defence": 1})
    expect(form.sentence).to_contain_text("+2 to attacks and saves, +1 to defence")
    form.done()
    master.send(giving)
    master.step(scene.last_step).click()
    master.dialog.locator("[name=amend]").click()
    master.form_in_dialog.press("terms build")
    Builder(master).fill({"modifier": 3}).done()
    master.form_in_dialog.fill(why="stronger").press()
    master.lands(master.dialog.locator("[name=apply]").click)
    assert [(one.modifier, one.defence) for one in scene.state.cast["Bo"].conditions] == [(3, 1)]

    newcomer = master.choose("join").fill(who="Cleric", attributes={"Faith": 3}, resources={"PV": 9})
    newcomer.press("abilities add").fill(**{"abilities name": "Mend"}).press("abilities build")
    form = Builder(master).press("start heal").fill({"then.1.heal": "1d8+Faith"})
    expect(form.figure("Mean healing of Cleric")).to_have_text("7.5")
    expect(form.fill({"target": "Bo"}).figure("Mean healing of Bo")).to_have_text("7.5")
    master.tab.keyboard.press("Escape")
    expect(newcomer.element).to_contain_text("Healing of 1d8+Faith")
    master.send(newcomer)
    assert abilities(scene, "Cleric") == {"Mend": {"then": [{"heal": "1d8+Faith"}]}}

    opening = master.choose("open", kind="single").fill(id="wall", who="Ana", nd=11, attribute="Might")
    opening.press("each build")
    form = Builder(master).press("start toll")
    expect(form.sentence).to_contain_text("failure: 1d4 damage")
    expect(form.figure("Mean cost to Ana, in PV")).to_contain_text("1.")
    form.done()
    master.send(opening)
    assert [one.damage for one in scene.state.challenges["wall"].stipulated.each] == ["1d4"]


def test_a_late_answer_does_not_replace_a_newer_one(campaign, serve, visit):
    scene = arena(campaign=campaign)
    master = visit(serve().link()).shows(scene)
    form = adding_to(master).press("start heal")
    held = []
    for route, amount in (("**/api/draft?*", 3), ("**/api/draft/odds?*", 5)):
        expect(form.figure("healing")).to_be_visible()
        master.tab.route(route, lambda asked: held.append(asked), times=1)
        form.fill({"then.1.heal": amount})
        master.until(lambda: held)
        expect(form.fill({"then.1.heal": amount + 1}).figure("healing")).to_have_text(str(amount + 1))
        with master.tab.expect_response(route) as late:
            held.pop().continue_()
        late.value.finished()
        master.tab.evaluate("fetch('api/steps').then((answer) => answer.text())")
        assert form.sentence.inner_text().endswith(f"Healing of {amount + 1}.")
        assert form.figure("healing").inner_text() == str(amount + 1)


RETYPED = """async ([path, drafts, key]) => {
  const { Editor } = await import("/static/builder/editor.js");
  const outline = await (await fetch(`api/outline?${path}`)).json();
  return drafts.map((draft) => {
    const editor = new Editor(outline, draft, {});
    const touch = (one) => ["input", "change"].forEach((kind) => one.dispatchEvent(new Event(kind)));
    editor.element.querySelectorAll("input:not([type]), select").forEach(touch);
    const retyped = structuredClone(editor.value);
    touch(Object.assign(editor.element.querySelector(`[name=${key}]`), { value: 7 }));
    return [retyped, editor.value];
  });
}"""


def bundled_drafts():
    """Every ability and condition of the bundled scenes and of their games, as a page is given it."""
    found, declared = [], []
    for path in bundled_scenes().values():
        state = Campaign().start(**dict(read_scene_file(path).setup)).state
        on_sheets = [one for character in state.present for one in character.sheet.abilities]
        reactions = [one.whole for one in state.reactions.values()]
        found += map(ability_report, (*on_sheets, *state.declared_abilities, *reactions))
        declared += (plain(one.terms) for one in state.conditions.values())
    return found, declared


def test_what_is_opened_and_saved_stays_as_it_was_but_for_the_key_that_was_changed(campaign, serve, visit):
    saves = "must succeed on a DC 14 Constitution saving throw or"
    numb = attack("Numb", f"5 (1d4 + 3) cold damage. The target {saves} be poisoned for 1 minute.")
    frost = {
        "name": "Frost",
        "desc": f"Each creature near {saves} take 9 (2d8) cold damage.",
        "usage": RECHARGE,
    }
    flurry = {"name": "Multiattack", "desc": "The hob flails.", "actions": [part("Nip", 2), part("Numb")]}
    scene = campaign.start(title="Marsh", rules="5e")
    scene.do(joining(creature(NIP, numb, frost, flurry)))
    before = abilities(scene, "Hob")
    assert before["Multiattack"]["parts"] == ["Nip", "Nip", "Numb"]
    master = visit(serve().link()).shows(scene)

    sheet = master.tool("Hob", "edit")
    for place, name in enumerate(before):
        sheet.field("abilities build").nth(place).click()
        form = Builder(master)
        if name == "Frost":  # An answer that is taken back loses nothing.
            form.pick("roll", "parts").pick("roll", "save").pick("moment", "hit").pick("moment", "turn")
            form.fill({"cost": 2})
        form.done()
    master.send(sheet)
    assert scene.state.cast["Hob"].sheet.changed == ("abilities.Frost",)
    assert abilities(scene, "Hob") == before | {"Frost": before["Frost"] | {"cost": 2}}

    found, declared = bundled_drafts()
    assert min(len(found), len(declared)) > 10
    for field, drafts, key in (("abilities", found, "cost"), ("conditions", declared, "rounds")):
        after = master.tab.evaluate(RETYPED, [f"do=define&field={field}", drafts, key])
        assert after == [[draft, draft | {key: 7}] for draft in drafts]
