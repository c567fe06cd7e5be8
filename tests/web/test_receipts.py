"""A browser's receipts expose a rewritten log, accuse no honest one, and never claim more than they show."""

import json
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect
from web.serving import code

from forgery import Forgery
from scenelog.app.web.links import links_path
from scenelog.scenes import Campaign, Recording
from support import play, start

KEEP = """async (receipts) => {
  const { Receipts } = await import("/static/receipts.js");
  const store = new Receipts(document.querySelector("main").dataset);
  for (const receipt of receipts) store.keep({ step: Number(receipt.split("/")[1]), receipt });
}"""
"""As if the page had watched each of these steps land."""

COUNT_DEPARTURES = """() => {
  window.departures = [];
  navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    departures.push(event.destination.url);
    event.preventDefault();
  });
}"""
"""Holds the page where it is, as a slow network would, and lists where it tries to go."""


@pytest.fixture
def scene(log):
    """A copy of the scene that is served, which leaves the file free to be replaced."""
    played = start("d10", "note text=true", "note text=more")
    put_in_place(log, played)
    return played


def put_in_place(log, recording):
    with Campaign(new := log.with_name("new.db")) as campaign:
        campaign.adopt(recording)
    new.replace(log)


def rewrite(log, scene):
    forgery = Forgery(scene)
    forgery.event(0, "scene-started")["title"] = "TEST"
    forgery.event(1, "noted")["text"] = forgery.event(1, "step-taken")["command"]["text"] = "false"
    put_in_place(log, Recording.load(forgery.rechain().write(log.with_name("forged.jsonl"))))


def edit_in_place(log):
    with closing(sqlite3.connect(log)) as forger, forger:
        for (trigger,) in forger.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            forger.execute(f'DROP TRIGGER "{trigger}"')
        forger.execute("UPDATE events SET body = replace(body, '\"true\"', '\"false\"')")


def test_a_rewrite_is_exposed_under_a_new_link_however_long_play_goes_on(log, scene, proxy, serve, visit):
    ana = visit(proxy.link("ana")).shows(scene)
    ana.tab.goto("about:blank")
    rewrite(log, scene)
    links_path(log).unlink()
    proxy.table = serve()
    ana.tab.goto(proxy.link("ana"))
    expect(ana.part("disputed")).to_be_visible()

    with Campaign(log) as campaign, campaign.batch():
        forged = campaign.scene()
        later = [forged.do("note", text="on").receipt for _ in range(600)]
    ana.tab.evaluate(KEEP, later)
    ana.tab.reload()
    expect(ana.audit().get_by_label("Receipt that disagrees")).to_have_value(scene.receipt)
    expect(ana.dialog).to_contain_text("✗ The log is not as it was written")
    expect(ana.dialog.get_by_label("Latest receipt")).to_have_count(0)
    expect(ana.dialog).not_to_contain_text("✓")

    ana.tab.on("dialog", lambda question: question.accept())
    ana.press("Forget the receipts that disagree")
    expect(ana.dialog).to_contain_text("vouches only from step 603 on")
    expect(ana.dialog).not_to_contain_text("✓")
    expect(ana.part("disputed")).to_be_hidden()


def test_a_browser_with_nothing_to_compare_says_so_and_takes_a_pasted_receipt(log, scene, serve, visit):
    rewrite(log, scene)
    ana = visit(serve().link("ana")).shows(scene)
    expect(ana.audit()).to_contain_text("nothing to compare this log with")
    expect(ana.dialog).not_to_contain_text("✓")
    for text, complaint in (("yesterday", "is not a receipt"), (f"other/1/{'0' * 32}", "for another scene")):
        ana.paste(text)
        expect(ana.dialog.get_by_role("alert")).to_contain_text(complaint)
    ana.paste(f"`{scene.receipt}`")
    ana.is_("comparison", "disputed")


def ticks(page):
    return [line for line in page.dialog.inner_text().splitlines() if "✓" in line]


def test_a_browser_that_came_late_never_ticks_what_it_did_not_see(log, scene, serve, visit):
    rewrite(log, scene)
    ana = visit(serve().link("ana")).shows(scene)
    ana.let_pass(7200)
    expect(ana.audit()).to_contain_text("vouches only from step 3 on")
    assert ticks(ana) == []

    ana.press("Close")
    ana.send(ana.choose("note").fill(text="hello"))
    expect(ana.audit()).to_contain_text("first saw the scene at step 2")
    vouched = ["✓ This browser vouches from step 3 on: those steps are as it first saw them."]
    assert ticks(ana) == vouched
    expect(ana.dialog).to_contain_text("The bytes are intact: 3 steps")

    ana.paste(Recording.load(log.with_name("forged.jsonl")).receipt)  # The forged log's own.
    expect(ana.dialog).to_contain_text("The log matches the pasted receipt for step 2")
    assert ticks(ana) == vouched


def test_a_browser_that_saw_it_all_ticks_every_check(campaign, serve, visit):
    scene = start(campaign=campaign)
    ana = visit(serve().link("ana")).shows(scene)
    ana.send(ana.choose("roll").fill(dice="d6"))
    expect(ana.audit()).to_contain_text("vouches from step 1 on")
    assert len(ticks(ana)) == 5


@pytest.mark.parametrize("slip", ["digit", "step"])
def test_a_slip_in_a_pasted_receipt_is_not_held_against_the_log(scene, serve, visit, slip):
    ana, true = visit(serve().link("ana")).shows(scene), scene.receipt
    typed = true.replace("/2/", "/22/") if slip == "step" else true[:-1] + "01"[true[-1] == "0"]
    ana.audit()
    ana.paste(typed)
    expect(ana.dialog).to_contain_text("typing slip")
    expect(ana.dialog.get_by_label("Paste receipts")).to_have_value(typed)
    expect(ana.dialog).not_to_contain_text("not as it was written")
    ana.tab.reload()
    expect(ana.shows(scene).audit()).to_have_attribute("data-comparison", "none")
    expect(ana.part("disputed")).to_be_hidden()


@pytest.mark.parametrize("seed", [None, 1])
def test_a_scene_retyped_in_a_new_file_raises_the_banner(log, serve, visit, seed):
    put_in_place(log, first := start("d10", "note text=one", seed=seed))
    ana = visit(serve().link("ana")).shows(first)
    put_in_place(log, start("d10", "note text=two", seed=seed))
    expect(ana.step(1)).to_contain_text("two")
    expect(ana.part("disputed")).to_be_visible()
    expect(ana.audit().get_by_label("Receipt that disagrees")).to_have_value(first.receipt)
    assert ticks(ana) == []

    # Two campaigns may take turns at one address. Saying so forgets nothing, and settles it for both.
    ana.tab.on("dialog", lambda question: question.accept())
    ana.press("That was another scene")
    expect(ana.part("disputed")).to_be_hidden()
    play(first, "note text=onward")
    put_in_place(log, first)
    expect(ana.step(2)).to_contain_text("onward")
    expect(ana.audit()).to_contain_text("✓ This browser vouches from step 2 on")
    expect(ana.part("disputed")).to_be_hidden()


def test_a_retyped_scene_does_not_escape_under_another_name(log, scene, serve, visit):
    ana = visit(serve().link("ana")).shows(scene)
    with Campaign(new := log.with_name("new.db")) as campaign:
        start(campaign=campaign, cast={})
        assert start("d10", "note text=retyped", campaign=campaign, title="TEST!").name == "test-2"
    new.replace(log)
    expect(ana.step(1)).to_contain_text("retyped")
    expect(ana.part("disputed")).to_be_visible()


def test_two_scenes_may_share_a_title_even_if_a_player_only_watched_one(campaign, serve, visit):
    first = start("d10", "note text=one", campaign=campaign, title="Cave", cast={})
    table = serve()
    ana = visit(table.link("ana")).shows(first)
    campaign.go_live(start("d10", "note text=two", campaign=campaign, title="Cave").name)
    expect(ana.step(1)).to_contain_text("two")
    assert code(table.get("ana", "api/table", scene="cave")) == (404, "scene-not-found")
    expect(ana.audit()).to_have_attribute("data-comparison", "none")
    expect(ana.part("disputed")).to_be_hidden()


def test_a_wrong_receipt_tells_nothing_of_which_scenes_there_are(campaign, serve):
    first = start(campaign=campaign, title="Cave")
    start(campaign=campaign, title="Tonight")
    wrong = [f"{place}/{'0' * 32}" for place in ("cave/0", "cave/9", "nowhere/0")]
    answer = serve().post("ana", "api/receipts", {"receipts": [first.receipt, *wrong]}).json()["receipts"]
    assert [(one["holds"], one["elsewhere"]) for one in answer] == [(False, True), *[(False, False)] * 3]


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("where", ["page", "elsewhere"])
def test_a_prepared_scene_leaves_no_receipts_and_its_page_follows_it_to_the_table(
    campaign, serve, visit, seed, where
):
    start(campaign=campaign, title="Tonight")
    draft = campaign.start(title="Lair", rules="d10", seed=seed, prepared=True)
    master = visit(serve().link() + "?scene=lair").shows(draft)
    for who in ("Dragon", "Rat"):
        master.send(master.choose("join").fill(who=who))
    play(draft, "void reason=oops", "edit who=Dragon hidden")
    expect(master.shows(draft).audit()).to_contain_text("keeps no receipts")
    master.press("Close")
    assert "lair/" not in master.tab.evaluate("JSON.stringify(localStorage)")

    master.press("Put it on the table") if where == "page" else campaign.go_live("lair")
    master.tab.wait_for_url(lambda address: "scene=" not in address)
    master.is_("state", "live")
    master.shows(campaign.scene("lair")).send(master.choose("note").fill(text="Roar"))
    expect(master.audit()).to_have_attribute("data-comparison", "made")
    for banner in ("disputed", "aside"):
        expect(master.part(banner)).to_be_hidden()


def test_a_page_leaves_once_when_both_its_button_and_the_stream_send_it_away(campaign, serve, visit):
    start(campaign=campaign, title="Tonight")
    draft = campaign.start(title="Lair", rules="d10", prepared=True)
    master = visit(serve().link() + "?scene=lair").shows(draft)
    master.tab.evaluate(COUNT_DEPARTURES)
    with master.tab.expect_response(lambda answer: "api/live" in answer.url):
        master.press("Put it on the table")
    master.tab.wait_for_function("departures.length > 0")
    master.tab.wait_for_timeout(1000)
    assert master.tab.evaluate("departures") == [master.tab.url.split("?")[0]]


def test_an_older_copy_is_noticed_at_once(log, scene, serve, visit):
    older = scene.fork()
    play(scene, "note text=latest")
    put_in_place(log, scene)
    ana = visit(serve().link("ana")).shows(scene)
    put_in_place(log, older)
    expect(ana.shows(older).part("disputed")).to_be_visible()


def test_receipts_that_the_first_release_kept_are_taken_over(scene, serve, visit):
    table = serve()
    ana = visit(table.origin + "/")
    kept = {"receipts": [step.receipt for step in scene.steps(1)], "nonces": {}}
    key = f"scenelog {table.links.path('ana')} test"
    ana.tab.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(kept)])
    ana.tab.goto(table.link("ana"))
    ana.shows(scene).audit()
    expect(ana.dialog).to_contain_text("matches your 3 receipts")


def test_find_says_which_scene_it_could_not_read(log, scene, serve, visit):
    with Campaign(log) as campaign:
        tonight = start("d10", "note text=more", campaign=campaign, title="Tonight")
        edit_in_place(log)
        ana = visit(serve().link("ana")).shows(tonight)
    ana.press("Find")
    ana.dialog.get_by_role("searchbox").fill("more")
    ana.tab.keyboard.press("Enter")
    expect(ana.dialog.get_by_role("listitem")).to_contain_text(["left out", "Tonight, step 1"])


def test_an_edited_log_does_not_look_like_an_outage(log, scene, serve, visit):
    edit_in_place(log)
    table = serve()
    assert code(table.get(None, "api/table")) == (503, "broken-chain")
    refused = table.do("ana", "note text=onward")
    assert code(refused) == (503, "log-trouble")
    assert refused.json()["error"]["params"] == {"altered": True, "step": 1}
    with Campaign(log) as campaign:
        assert campaign.scene().last_step == 2

    ana = visit(table.link("ana"))
    expect(ana.part("cause", "altered")).to_contain_text("is not as it was written, from step 1")
    ana.audit()
    expect(ana.dialog).to_contain_text("✗ The log is not as it was written")
