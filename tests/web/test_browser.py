"""The pages, in real Chromium."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from scenelog.app.importers.importing import import_log
from scenelog.scenes import Campaign
from support import NUMBER_CAST, REACTIONS, cli, play, start

PHONE = {"viewport": {"width": 360, "height": 740}}
MARKUP = "</script><img src=x onerror=window.hacked=1>"


def choose(page, move):
    page.get_by_role("button", name=move, exact=True).and_(page.locator(".chip")).click()
    return page.locator("#form form")


def fill(form, **fields):
    for name, value in fields.items():
        control = form.locator(f'[name="{name}"]')
        (control.select_option if control.evaluate("one => one.tagName") == "SELECT" else control.fill)(
            str(value)
        )


def make(page, move, **fields):
    form = choose(page, move)
    fill(form, **fields)
    submit(page)


def submit(page):
    """Send the open form, and wait until the page shows its step."""
    with page.expect_response(
        lambda answer: answer.request.method == "POST" and "steps" in answer.url
    ) as sent:
        page.locator("#form .primary").click()
    assert sent.value.ok, sent.value.text()
    expect(step(page, sent.value.json()["step"])).to_be_attached()


def step(page, number):
    return page.locator(f'#story li[value="{number}"]')


def agree(scene, *pages):
    """Everyone has every step, once and in order."""
    for page in pages:
        expect(page.locator("#story .number")).to_have_text([str(n) for n in range(scene.last_step + 1)])


def test_a_game_master_and_two_players_play_a_scene(log, campaign, launch, visit):
    cast = {name: NUMBER_CAST[name] for name in ("Ada", "Ben")}
    cast["Ada"] = cast["Ada"] | {"attributes": {"Might": 30}}  # No card can change who goes first.
    scene = campaign.start(title="The gate", rules="luck-cards", cast=cast, reactions=REACTIONS)
    server = launch(log)
    master, ana, bruno = (
        visit(server.links["game master"]),
        visit(server.links["player ana"], **PHONE),
        visit(server.links["player bruno"], color_scheme="dark"),
    )

    # A card play: each sees their own hand, and the backs of the other's.
    make(master, "Initiative", id="fight", attribute="Might")
    for page, who in ((ana, "Ada"), (bruno, "Ben")):
        agree(scene, page)
        expect(page.locator("#board .face-down")).to_have_count(4)
        card = scene.state.hands[who][0]
        choose(page, "Play for fight").locator(f'[name="cards {card}"]').check()
        submit(page)
        assert scene.state.rolls[-1].cards == [card]

    # A refusal shows in place and keeps what was typed, even through someone else's step.
    agree(scene, ana)
    form = choose(ana, "Take an action")
    fill(form, name="Shove", cost=9)
    form.locator(".primary").click()
    expect(form.locator(".refusal")).to_contain_text("takes 9 action(s), and Ada has 3 left")
    make(bruno, "Note", text="I wait.")
    agree(scene, ana)
    expect(form.locator("[name=name]")).to_have_value("Shove")
    fill(form, cost=1)
    submit(ana)
    make(ana, "End the turn")

    # A reaction.
    agree(scene, bruno)
    make(bruno, "Take an action", name="Strike", target="Ada")
    make(ana, "React: Parry")
    expect(step(master, scene.last_step)).to_contain_text("Ada answers Strike with Parry")
    expect(master.locator(".turns li").first).to_contain_text("1 left")

    # A restart, with a step from the command line while the server is down.
    assert server.stop() == ""
    expect(ana.locator("#connection")).to_have_text("Reconnecting…")
    subprocess.run([sys.executable, "-m", "scenelog.app.cli", "do", log, "note text=Thunder"], check=True)
    launch(log, port=server.port)
    agree(scene, master, ana, bruno)

    # A dispute: the roll is explained, its sender's browser vouches for it, and the game master voids it.
    make(ana, "Any dice", dice="2d6+3")
    disputed = scene.last_step
    assert scene.state.rolls[-1].origin == "witnessed"
    for page in (ana, bruno):
        step(page, disputed).click()
        expect(page.locator("dialog .total")).to_contain_text(f"= {scene.state.rolls[-1].total}")
        expect(page.get_by_text("This browser made that nonce")).to_have_count(1 if page is ana else 0)
        page.keyboard.press("Escape")
    make(master, "Void a step", reason="it was not her turn")
    expect(step(bruno, disputed)).to_have_class(re.compile("voided"))
    ana.get_by_role("button", name="Audit").click()
    expect(ana.locator("dialog")).to_contain_text(re.compile(r"The log matches your \d+ receipts"))
    agree(scene, master, ana, bruno)
    assert scene.audit().ok


def test_a_new_table_starts_from_the_form_and_hands_out_links(log, serve, visit):
    table = serve()
    master, ana = visit(table.link()), visit(table.link("ana"))
    expect(ana.get_by_role("heading")).to_have_text("Take a seat")
    fill(master.locator("#setup"), title="The vault")
    fill(master.locator(".character-row").first, who="Íris", player="ana", attributes="Acuity 3")
    master.get_by_role("button", name="Start the scene").click()
    expect(master.locator("#setup .refusal")).to_contain_text("needs a die and a value")
    fill(master.locator(".character-row").first, attributes="Acuity d8+3, Raw might: d6", skills="Locks 2")
    master.get_by_role("button", name="Start the scene").click()
    expect(ana.locator(".character.mine")).to_contain_text("Acuityd8+3Raw mightd6+0Locks2")
    master.get_by_role("button", name="Player links").click()
    expect(master.get_by_label("ana")).to_have_value(table.link("ana"))

    master.goto(table.link() + "start")
    master.get_by_role("form", name="The ferry").get_by_role("button", name="See it played").click()
    expect(ana.locator(".challenge").last).to_contain_text("balance")


@pytest.mark.parametrize(
    ("rules", "kind", "fields", "odds"),
    [
        ("attribute-dice", "Single", {"attribute": "Wits", "nd": "common"}, "13% success"),
        ("d20", "Timed", {"successes": 1, "interval": 1, "deadline": 1, "nd": 11}, "50% success"),
        ("d10", "Single", {"attribute": "Might", "nd": 7}, "70% success"),
        ("luck-cards", "Single", {"nd": 50}, "100% failure"),
    ],
)
def test_the_game_master_sees_the_odds_and_runs_a_challenge(
    campaign, serve, visit, rules, kind, fields, odds
):
    scene = start(rules, campaign=campaign)
    master = visit(serve().link())
    form = choose(master, kind)
    fill(form, id="wall", who="Ada", **fields)
    expect(form.locator(".odds")).to_contain_text(odds)
    submit(master)
    make(master, "Finish wall")
    expect(master.locator(".challenge .result")).to_have_text(scene.state.challenges["wall"].outcome)


def test_help_and_a_real_die_by_keyboard_alone(campaign, serve, visit):
    scene = start("d20", "open id=wall kind=single who=Ben nd=15 attribute=Might", campaign=campaign)
    table = serve(typed_dice=True)
    ana = visit(table.link("ana"))
    choose(ana, "Help with wall").get_by_label("luck").check()
    fill(ana.locator("#form"), faces=12)
    submit(ana)

    bruno = visit(table.link("bruno"))
    expect(bruno.locator("#form")).to_contain_text("Roll for wall")
    for key in ("Tab", "Enter", "Tab", "Tab", "Tab"):  # The skip link, the move, the skill, the modifiers.
        bruno.keyboard.press(key)
    bruno.keyboard.type("loose rock -2")
    for _ in range(4):
        bruno.keyboard.press("Tab")
    bruno.keyboard.type("11\n")
    expect(step(ana, 3)).to_contain_text("= 15 against ND 15")
    assert scene.state.rolls[-1].origin == "typed-in"


def test_a_move_whose_answer_was_lost_is_not_made_twice(campaign, serve, visit):
    scene = start(campaign=campaign)
    ana = visit(serve().link("ana"))
    form = choose(ana, "Any dice")
    fill(form, dice="d20")
    ana.route("**/api/steps?", lambda route: (route.fetch(), route.abort()), times=1)
    form.locator(".primary").click()
    expect(form.locator(".refusal")).to_contain_text("cannot be reached")
    submit(ana)
    assert scene.last_step == 1


def test_an_overtaken_roll_is_sent_again_with_a_new_nonce(campaign, serve, visit):
    scene, sent = start(campaign=campaign), []
    ana = visit(serve().link("ana"))

    def overtake(route):
        sent.append(route.request.post_data_json["nonce"])
        if len(sent) == 1:
            play(scene, "note text=first")
        route.continue_()

    fill(choose(ana, "Any dice"), dice="d20")
    ana.route("**/api/steps?", overtake)
    ana.locator("#form .primary").click()
    expect(step(ana, 2)).to_contain_text("witnessed")
    assert sent[0] != sent[1] == list(scene.events())[-1].nonce


def test_the_timeline_rewinds_and_a_reveal_rewrites_only_the_present(campaign, serve, visit):
    lines = ("open id=door kind=single who=Ben nd=17 hidden", *["note text=on"] * 60)
    scene = start("d10", *lines, campaign=campaign)
    bruno = visit(serve().link("bruno"))
    expect(bruno.locator(".nd")).to_have_text("hidden ND")
    play(scene, "reveal", "test who=Ben challenge=door faces=1")
    expect(bruno.locator(".challenge .result")).to_have_text("failure")
    expect(bruno.locator(".nd")).to_have_text("ND 17")
    bruno.get_by_role("button", name="Show earlier steps").click()
    expect(step(bruno, 1)).to_contain_text("ND 17")

    bruno.get_by_label("Timeline").fill("1")
    expect(bruno.locator(".nd")).to_have_text("hidden ND")
    expect(bruno.locator("#playing")).to_be_hidden()
    play(scene, "note text=meanwhile")
    expect(bruno.locator("#position")).to_have_text("Step 1 of 64")
    bruno.get_by_role("button", name="Latest").click()
    expect(step(bruno, 64)).to_contain_text("meanwhile")


def test_users_text_stays_text_on_every_page(log, campaign, serve, visit, tmp_path):
    cast = {MARKUP: {"player": MARKUP, "skills": {MARKUP: 1}}}
    scene = campaign.start(title=MARKUP, rules="d10", cast=cast)
    scene.do("open", id=MARKUP, kind="single", nd=5, stakes="W" * 300)
    scene.do("test", who=MARKUP, nd=5, modifiers={MARKUP: 1})
    cli("replay", log, "--html", tmp_path / "replay.html")
    link = serve().link(MARKUP)
    for address in (link, (tmp_path / "replay.html").as_uri(), link + "fairness"):
        page = visit(address, **PHONE)
        if "fairness" not in address:
            page.get_by_label("Explain step 2").click()
            expect(page.locator("dialog .sum")).to_contain_text(MARKUP)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_the_replay_file_works_offline(log, campaign, visit, tmp_path):
    secret = "test who=Ada nd=5 secret faces=7"
    start("d10", secret, "reveal", "roll dice=d6", "void reason=oops", campaign=campaign)
    cli("replay", log, "--html", tmp_path / "replay.html", "--as", "bruno")
    page = visit((tmp_path / "replay.html").as_uri(), offline=True)
    expect(step(page, 1)).to_contain_text("= 7")
    step(page, 3).click()
    expect(page.locator("dialog")).to_contain_text("Step 3 is voided: oops")
    page.keyboard.press("Escape")
    page.get_by_label("Timeline").fill("1")
    expect(page.locator("#story li").last).to_contain_text("Ada rolls in secret.")
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0


def test_an_imported_scene_can_be_read_and_its_dice_questioned(log, serve, visit, tmp_path):
    rows = "".join(f"2024-03-01 20:{minute:02}:00,ana,1d6,6,6\n" for minute in range(40))
    (tmp_path / "rolls.csv").write_text("time,player,formula,faces,total\n" + rows)
    with Campaign(log) as campaign:
        import_log(tmp_path / "rolls.csv", campaign)
    ana = visit(serve().link("ana"))
    expect(ana.locator("#notices")).to_have_text("This scene can be read but not played on.")
    expect(ana.locator(".chip")).to_have_count(0)
    step(ana, 40).click()
    expect(ana.locator("dialog")).to_contain_text("cannot vouch for its dice")
    ana.keyboard.press("Escape")
    ana.get_by_role("link", name="Fairness").click()
    expect(ana.locator(".answer")).to_contain_text("Some dice do not look fair")
    expect(ana.locator(".histogram").first.locator("rect")).to_have_count(6)
