"""A browser trades its link for a cookie, so that no address on its pages is a credential."""

from http.cookies import SimpleCookie
from urllib.request import ProxyHandler, build_opener

import httpx
import pytest
from playwright.sync_api import expect
from web.pages import PHONE
from web.serving import code, in_thread

from scenelog.app.web.app import ENDPOINTS
from scenelog.scenes import Campaign
from support import start

OPENING = {"upgrade-insecure-requests": "1"}
SECRET = "the-footmans-ring"


@pytest.fixture
def table(campaign, serve):
    start(
        "d10", "roll who=Ada dice=d6 label=spot", f"note who=Ada secret text={SECRET}", "roll dice=d8",
        campaign=campaign,
    )  # fmt: skip
    return serve()


@pytest.fixture(params=["127.0.0.1", "table.test"], ids=["trusted", "plain-http"])
def link(request, table):
    """Browsers send other headers to an address that they trust, as they do to https."""
    return lambda player=None: table.link(player).replace("127.0.0.1", request.param)


def token_of(table, player):
    return table.links.path(player).split("/")[2]


def arrive(table, player, page="", headers=OPENING):
    """The address that a browser is sent to, and the cookie that it is given."""
    answer = table.http.get(table.link(player) + page, headers=headers)
    table.http.cookies.clear()
    assert answer.status_code == 303
    [cookie] = SimpleCookie(answer.headers["set-cookie"]).values()
    return table.origin + answer.headers["location"], cookie


def sent(cookie):
    return {"cookie": f"{cookie.key}={cookie.value}"}


@pytest.mark.parametrize("page", ["", "recap", "luck", "fairness", "export.jsonl", "api/table"])
def test_a_program_needs_only_the_link(table, page):
    """This one asks for HTML and follows redirects, as Java's does, but keeps no cookies."""
    client = build_opener(ProxyHandler({}))
    client.addheaders = [("accept", "text/html, */*")]
    with client.open(address := table.link("ana") + page) as answer:
        assert (answer.status, answer.url, answer.headers["set-cookie"]) == (200, address, None)


@pytest.mark.parametrize("headers", [OPENING, {"sec-fetch-mode": "navigate"}], ids=["http", "https"])
@pytest.mark.parametrize("page", ["", "recap?scene=a+b%26c", "api/table", "no/such%20page"])
def test_a_browser_is_sent_to_the_same_page_without_the_link(table, headers, page):
    address, cookie = arrive(table, "ana", page, headers)
    assert address == arrive(table, "ana")[0] + page
    assert token_of(table, "ana") not in address
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "lax", "")


def test_behind_https_the_cookie_is_kept_from_plain_http(table, serve):
    assert arrive(table, "ana", headers=OPENING | {"x-forwarded-proto": "https"})[1]["secure"]
    proxied = serve(origin="https://table.test")
    assert arrive(proxied, "ana", headers=OPENING | {"host": "table.test"})[1]["secure"]
    assert not arrive(proxied, "ana")[1]["secure"]


def test_a_seats_routes_open_only_with_that_seats_cookie(table):
    (seat, anas), (_, brunos) = arrive(table, "ana"), arrive(table, "bruno")
    for headers in ({}, sent(brunos), {"cookie": f"{anas.key}={brunos.value}"}, {"cookie": f"{anas.key}=?"}):
        table.http.headers = headers
        assert {table.call(seat, endpoint)[0] for endpoint in ENDPOINTS} == {401}
    table.http.headers = sent(anas)
    assert SECRET in table.http.get(seat + "api/table").text
    assert code(table.http.get(seat + "api/links")) == (403, "game-master-only")


@pytest.mark.parametrize(
    "headers", [{"origin": "http://127.0.0.1:1"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}]
)
def test_another_origins_page_cannot_use_the_cookie(campaign, table, headers):
    seat, cookie = arrive(table, None)
    for answer in (
        table.http.get(seat + "api/table", headers=sent(cookie) | headers),
        table.http.post(seat + "api/steps", json={"line": "close"}, headers=sent(cookie) | headers | OPENING),
    ):
        assert code(answer) == (403, "cross-site")
    assert not campaign.scene().state.closed


def test_a_withdrawn_links_cookie_is_dead_and_the_new_link_takes_its_seat(table):
    seat, old = arrive(table, "ana")
    table.post(None, "api/withdraw", {"player": "ana"})
    again, new = arrive(table, "ana")
    assert (again, new.key) == (seat, old.key)
    assert [table.http.get(seat, headers=sent(one)).status_code for one in (old, new)] == [401, 200]


def test_no_address_on_a_page_is_a_credential(table, link, visit):
    ana = visit(link("ana") + "#step=2", **PHONE).sits_as("ana")
    expect(ana.story).to_contain_text("Step 2 of 3")
    addresses, links = {ana.tab.url}, "all => all.map((one) => one.href)"
    ana.press("Scenes")
    expect(ana.dialog.get_by_role("link")).to_have_count(1)
    addresses.update(ana.tab.locator("a").evaluate_all(links))
    ana.press("Close")
    addresses.add(found(ana, "spot"))
    assert len(addresses) > 10
    for address in addresses:
        assert token_of(table, "ana") not in address
        assert table.http.get(address.replace("table.test", "127.0.0.1")).status_code == 401
    readable = ana.tab.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
    history = ana.tab.context.new_cdp_session(ana.tab).send("Page.getNavigationHistory")["entries"]
    assert token_of(table, "ana") not in readable + ana.tab.content() + str([one["url"] for one in history])


def found(page, words):
    page.press("Find")
    page.dialog.get_by_role("searchbox").fill(words)
    page.tab.keyboard.press("Enter")
    return page.dialog.get_by_role("link").evaluate("link => link.href")


def test_a_found_roll_opens_for_a_friend_as_the_friend_and_for_nobody_else(link, visit):
    address = found(visit(link("ana")).sits_as("ana"), "spot")
    bruno = visit(link("bruno")).sits_as("bruno").new_tab(address).sits_as("bruno")
    expect(bruno.story).to_contain_text("Step 1 of 3")
    bruno.press("Latest")
    expect(bruno.step(3)).to_be_visible()
    expect(bruno.main).not_to_contain_text(SECRET)
    expect(visit(address).main).to_contain_text("Open your own link once in this browser")


def test_a_link_and_a_seats_address_open_from_another_site(link, visit):
    page, address = visit("about:blank"), link("ana")
    for _ in range(2):
        page.tab.goto(f"data:text/html,<a href='{address}'>Play</a>")
        page.follow("Play")
        address = page.sits_as("ana").tab.url


def test_each_tab_keeps_its_seat_when_the_game_master_checks_a_players_link(campaign, table, link, visit):
    master = visit(link()).sits_as("Game master")
    ana = master.new_tab(link("ana")).sits_as("ana")
    master.tab.reload()
    for page in (master, ana):
        page.shows(campaign.scene()).send(page.choose("note").fill(text="hello"))
    assert [step.events[0].sender for step in campaign.scene().steps(start=4)] == [None, "ana"]

    master.step(1).click()
    master.press("Send this step round")
    asked = master.new_tab(master.dialog.get_by_role("textbox").input_value())
    expect(asked.part("offered")).to_have_text(["Go on as the game master", "Go on as ana"])
    asked.follow("Go on as ana")
    expect(asked.sits_as("ana").story).to_contain_text("Step 1 of 5")

    table.post(None, "api/withdraw", {"player": "ana"})
    assert is_asked(ana, "Go on as the game master")


def is_asked(page, offered):
    """Whether the page offers one seat, and waits for a tap."""
    expect(page.part("offered")).to_have_text(offered)
    page.tab.wait_for_load_state("networkidle")
    return page.part("offered").count() == 1


@pytest.mark.parametrize("way", ["reload", "menu"])
def test_a_tab_that_has_lost_its_cookie_takes_no_other_seat(table, visit, way):
    ana = visit(table.link("ana")).sits_as("ana")
    ana.new_tab(table.link("bruno")).sits_as("bruno")
    ana.tab.context.clear_cookies(name=f"seat-{table.links.seat_id('ana')}")
    ana.tab.reload() if way == "reload" else ana.menu().follow("Who has been lucky?")
    assert is_asked(ana, "Go on as bruno")


def test_a_players_address_does_not_open_every_secret_unasked(table, visit):
    master = visit(table.link()).sits_as("Game master")
    assert is_asked(master.new_tab(arrive(table, "ana")[0]), "Go on as the game master")


def test_two_tables_on_one_host_get_only_their_own_cookies(table, visit, tmp_path):
    with Campaign(log := tmp_path / "other.db") as campaign:
        start(campaign=campaign, title="Next door")
    with in_thread(log) as other:
        here = visit(table.link("ana")).sits_as("ana")
        there = here.new_tab(other.link("ana")).sits_as("ana")
        here.tab.reload()
        here.sits_as("ana")
        for page, own in ((here, table), (there, other)):
            assert [one["value"] for one in page.tab.context.cookies(page.tab.url)] == [token_of(own, "ana")]

        # The browser counts the other port as the same site, and adds the cookie.
        stray = there.new_tab("about:blank").tab
        posted = table.origin + httpx.URL(here.tab.url).path + "api/steps"
        form = f"<form method=post enctype=text/plain action='{posted}'><button>Go</button></form>"
        stray.route(
            page := other.origin + "/form", lambda route: route.fulfill(content_type="text/html", body=form)
        )
        stray.goto(page)
        with stray.expect_response(posted) as answer:
            stray.get_by_role("button").click()
        assert answer.value.status == 403
