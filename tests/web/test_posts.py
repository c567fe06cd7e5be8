"""Copying the public story as a post."""

import re

from playwright.sync_api import expect
from web.serving import code

from support import play, start


def test_a_post_is_public_whoever_asks(campaign, serve):
    start("d20", "note who=Ada text=treason secret", campaign=campaign)
    table = serve()
    posts = [table.get(asker, "api/post", **{"from": 1}).json() for asker in (None, "ana", "bruno")]
    assert posts[0] == posts[1] == posts[2] and posts[0]["next"] == 2
    assert "Secret note for **Ada**." in posts[0]["text"]
    assert code(table.get("ana", "api/post", format="html"))[1] == "unknown-format"


def test_a_browser_without_the_clipboard_api_copies_and_goes_on_from_there(campaign, serve, visit):
    scene = start("d20", 'note text="first [[1d6]]"', campaign=campaign)
    page = visit(serve().link("ana")).shows(scene)
    expect(page.step(1)).to_contain_text(f"first {scene.state.rolls[0].event.total}")

    def opened():
        page.tab.evaluate("Object.defineProperty(navigator, 'clipboard', { value: undefined })")
        page.menu()
        page.press("Copy as a post")
        return page.tab.get_by_label("The post")

    box = opened()
    page.tab.get_by_label("Format").select_option("bbcode")
    expect(box).to_have_value(re.compile(r"\[b\]Test.*first", re.DOTALL))
    page.tab.get_by_role("button", name="Copy", exact=True).click()
    expect(page.tab.get_by_role("button", name="Copied")).to_be_visible()

    play(scene, "note text=second")
    page.tab.reload()
    page.shows(scene)
    expect(box := opened()).to_have_value(re.compile(r"^\[b\]Test\[/b\]\n\n2 · Note: second"))
    page.tab.get_by_label("From step").fill("1")
    expect(box).to_have_value(re.compile("first"))
