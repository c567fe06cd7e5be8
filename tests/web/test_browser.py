"""Playing, in real Chromium."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from web.pages import PHONE, Form

from scenelog.app.importers.importing import import_log
from scenelog.scenes import Campaign
from support import NUMBER_CAST, REACTIONS, cli, fighters, play, start

MARKUP = "</script><img src=x onerror=window.hacked=1>"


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
    master.send(master.choose("open", kind="initiative").fill(id="fight", attribute="Might"))
    for page, who in ((ana, "Ada"), (bruno, "Ben")):
        expect(
            page.shows(scene).show("board").board.get_by_role("img", name="a card, face down")
        ).to_have_count(4)
        card = scene.state.hands[who][0]
        form = page.choose("play", challenge="fight").press()
        expect(form.alert).to_contain_text("Play without one?")
        form.press("cancel")
        page.pick(card).click()
        page.tap("play", challenge="fight")
        assert scene.state.rolls[-1].cards == [card]

    # A refusal shows in place and keeps what was typed, even through someone else's step.
    form = ana.shows(scene).choose("act", who="Ada").fill(name="Shove", cost=9).press()
    expect(form.alert).to_contain_text("Ada has 3 left")
    assert not re.search(r"R\d", form.alert.inner_text())
    form.alert.get_by_text("Which rule?").click()
    assert re.search(r"Rule R\d", form.alert.inner_text())
    bruno.send(bruno.choose("note").fill(text="I wait."))
    ana.shows(scene)
    expect(form.field("name")).to_have_value("Shove")
    ana.send(form.fill(cost=1))
    ana.tap("end-turn", who="Ada")

    # A reaction.
    bruno.send(bruno.shows(scene).choose("act", who="Ben").fill(name="Strike", target="Ada"))
    expect(ana.part("prompt")).to_have_text("You may react")
    expect(ana.due("react", name="Parry")).to_contain_text("costs 1 action")
    ana.tap("react", name="Parry")
    expect(master.step(scene.last_step)).to_contain_text("Ada answers Strike with Parry")
    expect(master.part("seat", "Ada").get_by_role("img").first).to_have_accessible_name("1 action left")

    # A restart, with a step from the command line while the server is down.
    assert server.stop() == ""
    ana.is_("state", "lost")
    subprocess.run([sys.executable, "-m", "scenelog.app.cli", "do", log, "note text=Thunder"], check=True)
    launch(log, port=server.port)
    for page in (master, ana, bruno):
        page.shows(scene)

    # A dispute: the roll is explained, its sender's browser vouches for it, and the game master voids it.
    ana.send(ana.choose("roll").fill(dice="2d6+3"))
    disputed = scene.last_step
    assert scene.state.rolls[-1].origin == "witnessed"
    for page in (ana, bruno):
        page.show("story").step(disputed).click()
        expect(page.dialog.get_by_role("row").last).to_contain_text(f"= {scene.state.rolls[-1].total}")
        expect(page.dialog.get_by_text("This browser made that nonce")).to_have_count(int(page is ana))
        page.press("Close")
    master.send(master.shows(scene).choose("void").fill(reason="it was not her turn"))
    expect(bruno.step(disputed)).to_have_attribute("data-voided", "true")
    ana.audit()
    expect(ana.dialog).to_contain_text(re.compile(r"The log matches your \d+ receipts"))
    for page in (master, ana, bruno):
        page.shows(scene)
    assert scene.audit().ok


def test_an_edit_names_only_what_changed_and_percentages_add_up(campaign, serve, visit):
    start(campaign=campaign)
    tab = visit(serve().link()).tab

    def call(module, name, *arguments):
        return tab.evaluate(
            f"async (given) => (await import('/static/{module}.js')).{name}(...given)", arguments
        )

    bow = {"damage": "1d6", "type": "ice"}
    was = {"defence": "9", "hidden": True, "luck": "1", "skills": {"Lore": "1"}, "attacks": {"Bow": bow}}
    now = {"luck": "1", "side": "wolves", "attacks": {"Bow": {"damage": "1d8"}, "Fist": {}}}
    assert call("values", "sheetEdit", was, was) == {}
    assert call("values", "sheetEdit", was, now) == {
        "hidden": False,
        "side": "wolves",
        "attacks": {"Bow": {"damage": "1d8"}, "Fist": {}},
        "remove": ["defence", "attacks.Bow.type", "skills.Lore"],
    }
    for fractions, shown in {
        "1/8 7/8": "13% 87%",
        "1/3 1/3 1/3": "34% 33% 33%",
        "1/1000 999/1000": "<1% >99%",
        "1": "100%",
    }.items():
        assert call("odds", "percentages", fractions.split()) == shown.split()


@pytest.mark.parametrize(
    ("rules", "kind", "fields", "odds"),
    [
        ("attribute-dice", "single", {"attribute": "Wits", "nd": "common"}, "13% success"),
        ("d20", "timed", {"successes": 1, "interval": 1, "deadline": 1, "nd": 11}, "50% success"),
        ("d10", "single", {"attribute": "Might", "nd": 7}, "70% success"),
        ("luck-cards", "single", {"nd": 50}, "100% failure"),
    ],
)
def test_the_game_master_sees_the_odds_and_runs_a_challenge(
    campaign, serve, visit, rules, kind, fields, odds
):
    scene = start(rules, campaign=campaign)
    master = visit(serve().link())
    form = master.choose("open", kind=kind).fill(id="wall", who="Ada", **fields)
    expect(form.odds).to_contain_text(odds)
    master.send(form)
    master.send(master.choose("finish", challenge="wall"))
    expect(master.part("challenge", "wall")).to_contain_text(scene.state.challenges["wall"].outcome)


def test_help_and_a_real_die_by_keyboard_alone(campaign, serve, visit):
    scene = start("d20", "open id=wall kind=single who=Ben nd=15 attribute=Might", campaign=campaign)
    table = serve(typed_dice=True)
    ana = visit(table.link("ana"))
    ana.send(ana.choose("help", challenge="wall").fill(faces=12, effects="luck"))

    bruno = visit(table.link("bruno"))
    expect(bruno.due("test", challenge="wall")).to_be_visible()
    keyboard = bruno.tab.keyboard
    keyboard.press("Tab")
    keyboard.press("Enter")  # The skip link.
    for wanted, typed in (
        ("Options", "\n"),
        ("Add: Modifiers", "\nloose rock"),
        ("Value", "-2"),
        ("faces", "11\n"),
    ):
        label = "document.activeElement.ariaLabel ?? document.activeElement.name ?? ''"
        assert any(bruno.tab.evaluate(label).startswith(wanted) or keyboard.press("Tab") for _ in range(12))
        keyboard.type(typed)
    expect(ana.step(3)).to_contain_text("= 15 against ND 15")
    assert scene.state.rolls[-1].origin == "typed-in"


def test_choosing_the_open_move_again_keeps_it_secret(campaign, serve, visit):
    scene = start(campaign=campaign)
    ana = visit(serve().link("ana"))
    ana.choose("roll").fill(dice="d20", secret=True)
    ana.send(ana.choose("roll"))
    assert scene.state.rolls[-1].secret


def test_an_open_form_never_turns_to_another_character(campaign, serve, visit):
    lines = ("join who=Dot", "open id=brawl kind=initiative who=Cid,Dot")
    scene = start("d10", *lines, campaign=campaign)
    master = visit(serve().link())
    form = master.choose("test", challenge="brawl").fill(modifiers={"fog": -1})
    expect(form.choice("who", "Cid")).to_be_checked()
    play(scene, "test who=Cid challenge=brawl faces=10")
    expect(form.alert).to_contain_text("The table has moved on")
    expect(form.button).to_be_disabled()
    master.send(master.choose("test", challenge="brawl"))
    assert (scene.state.rolls[-1].who, scene.state.rolls[-1].event.terms[-1].amount) == ("Dot", -1)


def test_an_open_form_never_turns_to_another_challenge(campaign, serve, visit):
    scene = start("d10", *(f"open id={id} kind=single who=Ada nd=5" for id in "abc"), campaign=campaign)
    table = serve()
    ana, master = visit(table.link("ana")), visit(table.link())
    rolling = ana.choose("test", challenge="a")
    abandoning = master.choose("abandon")
    play(scene, "finish challenge=a")
    expect(rolling.button).to_be_disabled()
    expect(abandoning.button).to_be_disabled()
    expect(abandoning.choice("challenge", "a")).to_be_checked()
    master.send(abandoning.fill(challenge="c"))
    assert list(scene.state.unfinished) == ["b"]


def test_a_void_is_only_of_the_step_that_it_was_opened_for(campaign, serve, visit):
    scene = start("d10", "roll dice=d6", campaign=campaign)
    master = visit(serve().link())
    form = master.choose("void").fill(reason="wrong die")
    play(scene, "roll dice=d8")
    master.shows(scene)
    expect(form.button).to_have_text("Take back step 1")
    expect(form.button).to_be_disabled()
    master.send(master.choose("void"))
    assert [roll.voided for roll in scene.state.rolls] == [False, True]


def test_the_timeline_rewinds_and_a_reveal_rewrites_only_the_present(campaign, serve, visit):
    lines = ("open id=door kind=single who=Ben nd=17 hidden", *["note text=on"] * 60)
    scene = start("d10", *lines, campaign=campaign)
    bruno = visit(serve().link("bruno"))
    door = bruno.part("challenge", "door")
    expect(door).to_contain_text("hidden ND")
    play(scene, "reveal", "test who=Ben challenge=door faces=1")
    expect(door).to_contain_text(re.compile("ND 17.*failure"))
    bruno.press("Show earlier steps")
    expect(bruno.step(1)).to_contain_text("ND 17")

    bruno.timeline.fill("1")
    expect(door).to_contain_text("hidden ND")
    expect(bruno.moves.first).to_be_hidden()
    play(scene, "note text=meanwhile")
    expect(bruno.story).to_contain_text("Step 1 of 64")
    bruno.press("Latest")
    expect(bruno.step(64)).to_contain_text("meanwhile")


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
            page.press("Explain step 2")
            expect(page.dialog.get_by_role("table")).to_contain_text(MARKUP)
            page.press("Close")
        expect(page.main).to_contain_text(MARKUP)
        assert page.tab.evaluate("[window.hacked, document.images.length]") == [None, 0]
        assert page.tab.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_the_replay_file_works_offline_and_tells_of_a_late_void(log, campaign, visit, tmp_path):
    lines = ("test who=Ada nd=5 secret faces=7", "roll dice=d6", *["reveal"] * 60, "void reason=oops")
    start("d10", *lines, campaign=campaign)
    cli("replay", log, "--html", tmp_path / "replay.html", "--as", "bruno")
    asked = []
    page = visit("about:blank", offline=True)
    page.tab.on("request", lambda request: asked.append(request.url))
    page.tab.goto(address := (tmp_path / "replay.html").as_uri())
    expect(page.step(1)).to_contain_text("= 7")
    page.step(2).click()
    expect(page.dialog).to_contain_text("Step 2 is voided: oops")
    page.press("Close")
    page.press("Find")
    page.dialog.get_by_role("searchbox").fill("ÁDA secret")
    page.tab.keyboard.press("Enter")
    expect(page.dialog.get_by_role("link")).to_have_text(["Step 1"])
    page.follow("Step 1")
    expect(page.steps.last).to_contain_text("Ada rolls in secret.")
    assert asked == [address]


def test_the_game_master_is_warned_before_a_download_and_offered_a_players(campaign, serve, visit):
    start("d10", "note secret text=the-butler", campaign=campaign)
    table = serve()
    master = visit(table.link())
    for file in ("Export", "Replay file"):
        master.menu().press(file)
        expect(master.dialog.get_by_role("alert")).to_contain_text("holds every secret")
        assert "the-butler" not in master.download("As ana knows it")
        assert "the-butler" in master.download("With every secret")
        master.press("Close")
    assert '"viewer":"ana"' in visit(table.link("ana")).menu().download("Export")


def test_an_imported_scene_can_be_read_and_its_dice_questioned(log, serve, visit, tmp_path):
    rows = "".join(f"2024-03-01 20:{minute:02}:00,ana,1d6,6,6\n" for minute in range(40))
    (tmp_path / "rolls.csv").write_text("time,player,formula,faces,total\n" + rows)
    with Campaign(log) as campaign:
        import_log(tmp_path / "rolls.csv", campaign)
    ana = visit(serve().link("ana"))
    expect(ana.part("notices")).to_have_text("This scene can be read but not played on.")
    expect(ana.moves).to_have_count(0)
    ana.step(40).click()
    expect(ana.dialog).to_contain_text("cannot vouch for its dice")
    ana.press("Close")
    ana.menu().follow("Are these dice fair?")
    expect(ana.main).to_contain_text("Some dice do not look fair")
    expect(ana.main.get_by_role("img").first).to_have_accessible_name(re.compile("6: 40"))


def test_the_scenes_dialog_leads_to_each_scene(campaign, serve, visit):
    start(campaign=campaign, title="Last week")
    start(campaign=campaign, title="Tonight")
    ana = visit(serve().link("ana"))
    for name, title in (("last-week", "Last week"), ("tonight", "Tonight")):
        ana.press("Scenes")
        ana.follow(title)
        expect(ana.heading).to_have_text(title)
        ana.is_("state", "live")
        expect(ana.part("aside")).to_be_visible(visible=name == "last-week")


@pytest.mark.parametrize("way", ["played", "cast", "enter"])
def test_a_new_scene_waits_unseen_and_there_is_a_way_back(campaign, serve, visit, way):
    scene = start(campaign=campaign, title="Tonight")
    table = serve()
    master, ana = visit(table.link() + "start"), visit(table.link("ana"))
    if way == "enter":
        master.open_form.fill(title="The ferry").field("title").press("Enter")
    else:
        Form(master.part("example", "the-ferry")).press(way)
    expect(master.heading).to_have_text("The ferry")
    play(scene, "note text=still")
    expect(ana.step(1)).to_contain_text("still")

    master.press("Put it on the table")
    expect(ana.heading).to_have_text("The ferry")
    expect(master.part("aside")).to_be_hidden()
    master.is_("state", "live")
    master.press("Scenes")
    Form(master.part("listed", "tonight")).press("live")
    expect(ana.heading).to_have_text("Tonight")


def test_the_page_stops_showing_a_file_that_is_gone(log, serve, visit):
    with Campaign(log) as campaign:
        start(campaign=campaign, title="Tonight")
    ana = visit(serve().link("ana"))
    ana.is_("state", "live")
    moved = log.rename(log.with_name("moved.db"))
    expect(ana.main.get_by_role("alert")).to_contain_text("moved or deleted")
    moved.rename(log)
    expect(ana.heading).to_have_text("Tonight")


def test_the_replay_file_shows_health_before_and_after_a_correction(log, campaign, visit, tmp_path):
    lines = ("change who=Ada by=-4", "correct step=1 set.by=-1 reason=misheard")
    start("d10", *lines, campaign=campaign, cast=fighters("d10"))
    cli("replay", log, "--html", file := tmp_path / "replay.html")
    page = visit(file.as_uri())
    expect(page.part("character", "Ada")).to_contain_text("PV5/6")
    expect(page.step(1)).to_contain_text("corrected at step 2")
    page.tab.goto(f"{file.as_uri()}#step=1")
    expect(page.part("character", "Ada")).to_contain_text("PV2/6")
    expect(page.step(1)).to_contain_text("corrected at step 2")  # The board goes back, but the mark stays.
