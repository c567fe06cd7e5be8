"""The bar on a small phone: what stays in view, and how few taps a move takes."""

import re

import pytest
from arena import SWORD, health, save, sheet
from playwright.sync_api import expect
from web.pages import PHONE

from support import play, start

FOES = [f"Gobelin {number}" for number in range(1, 11)]
FIRE = {"targets": 3, "uses": {"PM": 1}, "save": save(30), "then": [{"damage": "2d4", "half": True}]}
TRICKS = ("Éclair", "Nuée de givre", "Toile", "Sommeil", "Lame de vent", "Flèche acide", "Brume")
ABILITIES = {
    "Boule de feu": FIRE,
    "Soin": {"then": [{"heal": 4}]},
    "Rafale": {"parts": ["Sword", "Arc"]},
    **dict.fromkeys(TRICKS, FIRE),
}
SHIELD = {
    "moment": "hit",
    "uses": {"PM": 2},
    "then": [{"condition": "Shielded", "to": "self", "defence": 5, "until": "settled"}],
}
DODGE = {"moment": "hit", "then": [{"condition": "Low", "to": "self", "halves": True, "until": "settled"}]}
IS_UNCOVERED = """(one) => {
  const { left, top, width, height } = one.getBoundingClientRect();
  return one.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}"""


def in_view(*parts):
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.99)
        assert part.evaluate(IS_UNCOVERED)


def battle(campaign, *, rules="d10", foes=FOES, ana=(), foe=(), **setup):
    """Ana, who cannot miss, with Bo against some goblins."""
    own = {"player": "ana", "attributes": {"Might": 30}, "attacks": SWORD | {"Arc": SWORD["Sword"]}}
    cast = {"Ana": sheet(**own | {"abilities": ABILITIES} | dict(ana)), "Bo": sheet(player="bo")}
    cast |= dict.fromkeys(foes, sheet(**dict(foe)))
    return campaign.start(title="La horde", rules=rules, cast=cast, **setup)


def start_rounds(scene):
    """In the order of the cast."""
    scene.do("open", id="fight", kind="initiative")
    for place, who in enumerate(scene.state.cast):
        scene.do("test", who=who, challenge="fight", faces=5, modifiers={"place": 99 - place})
    return scene


def count_taps(page):
    page.tab.evaluate("() => { window.taps = 0; addEventListener('click', () => window.taps++, true); }")
    return lambda: page.tab.evaluate("window.taps")


def test_the_bar_keeps_its_budget_with_ten_abilities_and_ten_foes_after_a_hit(campaign, serve, visit):
    scene = start_rounds(battle(campaign))
    play(scene, "condition who=Ana name=Bénie modifier=1 rounds=3", "condition who=Ana name=Empoisonnée")
    scene.do("change", who=["Bo", "Gobelin 1"], by=-20)
    ana = visit(serve().link("ana"), locale="fr-FR", color_scheme="dark", **PHONE).shows(scene)
    me, taps = ana.tab.locator("#me"), count_taps(ana)

    def keeps_its_budget():
        shown = (me.get_by_text(words) for words in ("20/20", "Bénie", "Empoisonnée", "restante"))
        in_view(*shown, ana.part("prompt"), ana.due("end-turn", who="Ana"))
        expect(ana.step(scene.last_step).locator("p").last).to_be_in_viewport()
        assert ana.tab.locator("#story-scroll").bounding_box()["height"] >= 90

    ana.action("attack", who="Ana", name="Sword").click()
    keeps_its_budget()
    targets = ana.part("question", "target").get_by_role("button")
    expect(targets.locator("span")).to_have_text([*FOES[1:], "Gobelin 1", "Bo"])
    expect(targets.last).to_contain_text("Hors de combat")
    expect(ana.due("attack", "Gobelin 2", who="Ana", name="Sword")).to_contain_text("%")
    ana.tap("attack", "Gobelin 10", who="Ana", name="Sword")
    assert (taps(), health(scene, "Gobelin 10")[0] < 20) == (2, True)
    in_view(ana.part("result").get_by_text("subit"), ana.action("attack", who="Ana", name="Arc"))
    expect(me).to_contain_text("2 actions restantes")
    keeps_its_budget()

    # The fallen can be attacked, but not by one tap.
    ana.action("attack", who="Ana", name="Arc").click()
    ana.pick("Gobelin 1").click()
    in_view(ana.due("attack", who="Ana", name="Arc"))
    ana.tab.keyboard.press("Escape")

    # Help goes to allies first, the fallen before all, and nobody is picked beforehand.
    ana.action("use", who="Ana", name="Soin").click()
    expect(targets.locator("span")).to_have_text(["Bo", "Ana", *FOES[1:], "Gobelin 1"])
    expect(ana.tab.locator("#due [aria-pressed=true]")).to_have_count(0)
    ana.press("Annuler")

    ana.action("use", who="Ana", name="Rafale").click()
    for who in ("Gobelin 3", "Gobelin 2"):
        ana.pick(who).click()
    expect(ana.pick("Gobelin 2")).to_contain_text("Arc")
    keeps_its_budget()
    ana.tap("use", who="Ana", name="Rafale")
    assert list(scene.steps())[-1].command["target"] == ["Gobelin 3", "Gobelin 2"]

    ana.choose("note")
    ana.show("story")
    in_view(me, ana.due("end-turn", who="Ana"), ana.open_form.button)


@pytest.mark.parametrize("locale", ["en", "pt", "fr"])
def test_the_odds_of_every_target_are_in_view_when_each_may_fall(campaign, serve, visit, locale):
    scene, burnt = start_rounds(battle(campaign)), ["Gobelin 2", "Gobelin 5", "Bo"]
    scene.do("change", who=burnt, by=-14)
    ana = visit(serve().link("ana"), locale=locale, **PHONE).shows(scene)
    ana.action("use", who="Ana", name="Boule de feu").click()
    for who in burnt:
        ana.pick(who).click()
    lines = ana.tab.locator("#due output > span")
    expect(lines.last).to_contain_text(re.compile("Bo.*%"))
    in_view(*lines.all(), ana.due("use", who="Ana", name="Boule de feu"), ana.due("end-turn", who="Ana"))


@pytest.mark.parametrize("rounds", [False, True])
def test_a_spell_on_three_targets_takes_five_taps(campaign, serve, visit, rounds):
    scene = start_rounds(battle(campaign)) if rounds else battle(campaign)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    taps, burnt = count_taps(ana), ["Gobelin 2", "Gobelin 5", "Gobelin 9"]
    ana.action("use", who="Ana", name="Boule de feu").click()
    for who in burnt:
        in_view(ana.pick(who))
        ana.pick(who).click()
    expect(ana.pick("Gobelin 1")).to_be_disabled()
    in_view(ana.tab.locator("#due").get_by_text("Up to 3 targets"))
    in_view(*(ana.tab.get_by_text(re.compile(f"{who}: .* damage on average")) for who in burnt))
    ana.tap("use", who="Ana", name="Boule de feu")
    assert taps() == 5
    assert [who for who in FOES if health(scene, who) != [20]] == burnt


def test_an_answer_takes_over_the_bar_and_everyone_sees_whom_the_table_waits_for(campaign, serve, visit):
    own = {"abilities": {"Shield": SHIELD, "Dodge": DODGE}, "attributes": {"Might": 0}}
    foe = {"abilities": {"Fire": FIRE | {"save": save(8)}}, "attributes": {"Might": 5}}
    scene = start_rounds(battle(campaign, foes=["Orc"], ana=own, foe=foe, options={"own_saves": True}))
    table = serve()
    ana, bo = (visit(table.link(player), **PHONE).shows(scene) for player in ("ana", "bo"))
    ana.choose("note").fill(text="half typed")
    play(scene, "end-turn", "end-turn", "attack who=Orc name=Sword target=Ana faces=7")

    shield, dodge = (ana.due("react", who="Ana", name=name) for name in ("Shield", "Dodge"))
    expect(shield).to_contain_text("costs 1 action · 2 PM")
    expect(shield).to_contain_text("Turns this hit into a miss. Defence 15 against 12.")
    expect(dodge).to_contain_text(re.compile("The hit still lands.*takes half damage"))
    expect(ana.due("pass", who="Ana")).to_contain_text("The hit lands: 1d8 damage.")
    expect(ana.tab.locator("#due")).to_contain_text("Ana: 4.5 damage on average")
    expect(ana.open_form.element).to_be_hidden()
    in_view(shield, dodge, ana.due("pass", who="Ana"))
    for tab in ("board", "moves", "story"):
        expect(bo.show(tab).part("prompt")).to_have_text("Waiting for Ana")
        in_view(bo.part("prompt"))
    ana.tap("react", who="Ana", name="Shield")
    assert health(scene, "Ana") == [20]
    expect(ana.open_form.field("text")).to_have_value("half typed")
    ana.open_form.press("cancel")

    play(scene, "use who=Orc name=Fire target=Ana")
    expect(ana.due("test", who="Ana")).to_contain_text("If it fails: 2d4 damage (otherwise half).")
    in_view(ana.tab.locator("#due").get_by_text("30% success"))
    ana.tap("test", who="Ana")

    play(scene, "open id=wall kind=single who=Ana nd=5")
    expect(bo.part("prompt")).to_have_text("It is Orc’s turn")
    in_view(bo.tab.get_by_text("Also waiting for Ana"))


def test_the_story_follows_my_rolls_and_the_result_goes_when_it_is_overturned(campaign, serve, visit):
    opening = "open id=wall kind=timed who=Ada nd=8 successes=30 interval=1 deadline=30 attribute=Might"
    scene = start("d20", *["note text=Rain"] * 20, opening, campaign=campaign)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    latest, scroller = ana.steps.last.locator("p").last, ana.tab.locator("#story-scroll")

    # The challenge leaves the skill open, so each skill has a button, with its chance.
    expect(ana.due("test", "Climb", challenge="wall")).to_contain_text("%")
    expect(ana.due("test", challenge="wall")).to_contain_text("No skill")
    ana.tap("test", "Climb", challenge="wall")
    assert scene.state.rolls[-1].event.skill == "Climb"
    in_view(ana.part("result"), latest)
    scene.do("correct", step=scene.last_step, set={"skill": "Lore"}, reason="she read the wall")
    expect(ana.part("result")).to_be_hidden()

    # A scroll event that comes after the bar has grown is no sign that the reader has left the end.
    scroller.evaluate("""(one) => {
      document.getElementById("me").style.paddingTop = "100px";
      one.dispatchEvent(new Event("scroll"));
    }""")
    play(scene, "note text=Thunder")
    ana.shows(scene)
    in_view(latest)
    ana.tab.locator("#me").evaluate("(one) => (one.style.paddingTop = null)")

    # A reader who scrolls up is left there, until they make a move.
    scroller.hover()
    ana.tab.mouse.wheel(0, -5000)
    in_view(first := ana.step(0).get_by_role("button"))
    play(scene, "note text=Hail")
    ana.shows(scene)
    in_view(first)
    ana.tap("test", "Lore", challenge="wall")
    in_view(ana.part("result"), latest)
    play(scene, "void reason=early")
    expect(ana.part("result")).to_be_hidden()


def test_french_cards_have_french_letters_and_are_played_together(campaign, serve, visit):
    scene = start("luck-cards", campaign=campaign, seed="a")
    play(scene, "open id=mur kind=single who=Ada nd=15 attribute=Might skill=Climb")
    court, other, french = "QD", "9S", "D♦"
    ana = visit(serve().link("ana"), locale="fr-FR", **PHONE).shows(scene)
    in_view(ana.tab.get_by_text("plusieurs à jouer ensemble"), ana.pick(court).get_by_text(french))
    for card in (court, other):
        ana.pick(card).click()
    expect(ana.due("play", challenge="mur")).to_have_text("Jouer 2 cartes")
    ana.tap("play", challenge="mur")
    assert scene.state.rolls[-1].cards == [court, other]
    expect(ana.step(scene.last_step)).to_contain_text(french)
    expect(ana.main).not_to_contain_text(re.compile("[JQK][♥♦♠♣]"))
    ana.step(scene.last_step).click()
    ana.dialog.locator("[name=appeal]").click()
    expect(ana.form_in_dialog.field("cards")).to_have_value("D♦ 9♠")
    expect(ana.dialog).not_to_contain_text(re.compile("QD|Q♦"))
    ana.send(ana.form_in_dialog.fill(cards="9♠ D♦", why="l’ordre"))
    assert [one.set for one in scene.state.appeals.values()] == [{"cards": [other, court]}]


def test_help_is_offered_in_the_bar(campaign, serve, visit):
    scene = start("d20", "open id=wall kind=single who=Ben nd=15 attribute=Might", campaign=campaign)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    in_view(offer := ana.tab.locator("#due").get_by_role("button", name="Help with wall"))
    offer.click()
    ana.send(ana.open_form.fill(effects="luck"))
    assert scene.state.rolls[-1].event.helps == "Ben"


def test_the_board_tells_conditions_clocks_a_won_fight_and_the_step_that_it_shows(campaign, serve, visit):
    with_clocks = {"name": "clocked", "based_on": "d10", "kinds": ["single", "initiative", "clock"]}
    ward = {"targets": 0, "then": [{"temporary": 6}]}
    scene = start_rounds(battle(campaign, rules=with_clocks, foes=["Orc"], ana={"abilities": {"Ward": ward}}))
    scene.do("condition", who="Ana", name="Blessed", modifier=2, rounds=3)
    scene.do("condition", who="Bo", name="Held", helpless=True, ends_on=save(12))
    scene.do("condition", who="Bo", name="Wet")
    play(scene, "use who=Ana name=Ward", "open id=alarm kind=clock segments=4 nd=9", "tick challenge=alarm")
    table = serve()
    master, ana = (
        visit(table.link(), viewport={"width": 1280, "height": 800}),
        visit(table.link("ana"), **PHONE),
    )
    for words in ("6 temporary points", "5/5", "Blessed +2 to tests 3 rounds left"):
        expect(master.part("character", "Ana")).to_contain_text(words)
    expect(master.part("condition", "Held")).to_contain_text("cannot act or react ends with a save of Might")
    expect(master.part("condition", "Wet")).to_have_text("Wet until someone ends it")
    in_view(master.part("condition", "Blessed"), master.part("challenge", "alarm").get_by_text("1/4"))
    expect(master.part("victors")).to_have_count(0)

    scene.do("change", who="Orc", by=-20)
    expect(ana.show("board").part("victors")).to_have_text("Only one side is still standing: Ana and Bo.")
    in_view(
        ana.part("victors"), ending := master.part("victors").get_by_role("button", name="End the rounds")
    )
    master.lands(ending.click)
    assert scene.state.turns is None

    ana.shows(scene).show("story").press("One step back")
    expect(ana.show("board").part("rewound")).to_contain_text(f"The table at step {scene.last_step - 1}")
    ana.part("character", "Orc").scroll_into_view_if_needed()
    in_view(ana.part("rewound"), ana.part("prompt"))
    expect(ana.action("attack", who="Ana", name="Sword")).to_be_hidden()
    ana.press("Back to now")
    expect(ana.part("rewound")).to_have_count(0)


def test_a_fallen_friend_comes_first_for_a_heal_and_news_below_the_fold_is_flagged(campaign, serve, visit):
    healer = {"player": "ana", "resources": {"HP": 9}, "abilities": {"Mend": {"then": [{"heal": "2"}]}}}
    cast = {"Ana": healer, "Bo": {"player": "bruno", "resources": {"HP": 9}}}
    scene = campaign.start(title="Camp", rules="d20", cast=cast)
    play(scene, "change Bo -9", *["note Time passes"] * 25)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    ana.tab.locator("#story-scroll").hover()
    ana.tab.mouse.wheel(0, -5000)
    expect(ana.step(0)).to_be_in_viewport()
    play(scene, "note Wolves howl")
    expect(latest := ana.tab.locator("#latest")).to_contain_class("has-news")
    latest.click()
    in_view(ana.step(27))
    expect(latest).not_to_contain_class("has-news")
    ana.action("use", who="Ana", name="Mend").click()
    first = ana.part("question", "target").get_by_role("button").first
    expect(first.locator("span")).to_have_text("Bo")
    expect(first).not_to_contain_class("is-down")


def test_an_initiative_that_names_its_attribute_asks_for_no_skill(campaign, serve, visit):
    cast = {"Ana": {"player": "ana", "attributes": {"DEX": 2}, "skills": {"Perception": 2}}, "Rat": {}}
    scene = campaign.start(title="Cellar", rules="5e", cast=cast)
    play(scene, "open fight initiative")
    visit(serve().link("ana"), **PHONE).shows(scene).tap("test", challenge="fight")
    assert (scene.state.rolls[0].event.attribute, scene.state.rolls[0].event.skill) == ("DEX", None)


def test_a_card_for_a_save_shows_its_result_and_the_bar_keeps_no_stale_wait(campaign, serve, visit):
    blast = {"targets": 2, "save": {"nd": 0}, "then": [{"damage": 2, "half": True}]}
    cast = {who: {"player": who.lower(), "resources": {"PV": 9}} for who in ("Ana", "Bo")}
    cast["Wolf"] = {"abilities": {"Blast": blast}}
    scene = start("luck-cards", "use who=Wolf name=Blast target=Ana,Bo", campaign=campaign, cast=cast)
    ana = visit(serve().link("ana"), **PHONE).shows(scene)
    ana.pick(scene.state.hands["Ana"][0]).click()
    in_view(ana.tab.locator("#due output").get_by_text("success"))
    ana.lands(ana.tab.locator("#due .go .primary").click)
    expect(ana.part("prompt")).to_have_text("Waiting for Bo")
    in_view(ana.part("result").get_by_text("takes"))
    expect(ana.part("result")).not_to_contain_text("Waiting")
