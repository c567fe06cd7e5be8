"""No link, no access; and nothing that is sent gets a traceback."""

import asyncio
import stat
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import ExitStack

import pytest
from web.serving import BODIES, code, in_thread

from scenelog.app.web.app import ENDPOINTS
from scenelog.app.web.errors import WebError
from scenelog.app.web.limits import MAX_BODY, MAX_QUESTIONS, MAX_STREAMS, MOST_POINTS, WORK
from scenelog.app.web.links import Links, links_path
from scenelog.app.web.live.hub import Hub
from scenelog.app.web.live.served_file import ServedFile
from scenelog.scenes import Campaign
from scenelog.scenes.session.viewers import Viewer
from support import start

every_route = pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda one: f"{one.method} {one.path}")
GAME_MASTERS = {
    *(("GET", path) for path in ("start", "api/links", "qr.svg")),
    *(("POST", path) for path in ("api/scenes", "api/live", "api/withdraw", "api/preview", "api/rehearsal")),
    *(("POST", path) for path in ("api/join", "api/bestiary", "api/draft", "api/draft/odds")),
    *(("POST", path) for path in ("api/game", "api/house-rules", "api/tuning", "api/tuning/chart")),
    *(("GET", path) for path in ("tune", "api/tuning")),
    ("GET", "api/share"),
    ("POST", "api/share"),
}
WALL = "open id=wall kind=single who=Ben nd=5 attribute=Might"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    log = tmp_path_factory.mktemp("access") / "game.db"
    with Campaign(log) as campaign:
        start("attribute-dice", "roll dice=d6", WALL, campaign=campaign, title="Moonlit heist")
    with in_thread(log) as served:
        yield served


def head(table):
    return table.get(None, "api/table").json()["table"]["receipt"]


@every_route
def test_a_route_needs_a_true_token(table, endpoint):
    mac = urlsafe_b64decode(table.links.path("ana").split("/")[2] + "==")[:-3]
    renamed = [urlsafe_b64encode(mac + name).decode().rstrip("=") for name in (b"", b"bruno")]
    wrong = [
        Links.beside(table.log.with_name("another.db")).path(None),
        table.links.path(None)[:-2] + "/",
        "/t/é/",
        "/t/a/",
    ]
    before = head(table)
    for link in ("/", *wrong, *(f"/t/{token}/" for token in renamed)):
        status, text = table.call(table.origin + link, endpoint)
        assert status == 401
        assert "heist" not in text
    assert table.call(table.origin + "/t//", endpoint)[0] == 404
    assert head(table) == before


@every_route
def test_another_players_token_is_only_that_player(table, endpoint):
    """The bodies act for Ada, who is ana's."""
    barred = (endpoint.method, endpoint.path) in {*GAME_MASTERS, ("POST", "api/steps")}
    before = head(table)
    assert table.call(table.link("bruno"), endpoint)[0] == (403 if barred else 200)
    assert head(table) == before


@pytest.mark.parametrize("path", BODIES)
def test_another_sites_page_cannot_post(table, path):
    before, link = head(table), table.link() + path
    for headers in ({"origin": "http://elsewhere.test"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}):
        assert code(table.post(None, path, BODIES[path], headers=headers)) == (403, "cross-site")
    assert code(table.http.post(link, content="{}", headers={"content-type": "text/plain"})) == (
        415,
        "json-only",
    )
    asked = table.http.options(link, headers={"origin": "http://elsewhere.test"})
    assert (asked.status_code, asked.headers.get("access-control-allow-origin")) == (405, None)
    assert head(table) == before


def test_a_proxy_that_rewrites_the_host_has_two_ways_through(campaign, serve):
    start(campaign=campaign)
    move, browser = {"line": "roll dice=d6"}, {"origin": "https://table.test"}
    plain = serve()
    refused = plain.post(None, "api/steps", move, headers=browser)
    assert code(refused) == (403, "cross-site")
    assert "--origin" in refused.text
    assert plain.post(
        None, "api/steps", move, headers=browser | {"x-forwarded-host": "table.test"}
    ).is_success
    assert serve(origin="https://table.test").post(None, "api/steps", move, headers=browser).is_success


@pytest.mark.parametrize("path", BODIES)
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"{",
        b"\xff",
        b'{"a":' * 5000,
        b'{"line": "\\ud800"}',
        b'{"colour": 1}',
        b'{"line": 1e999}',
    ],
    ids=lambda body: repr(body[:14]),
)
def test_a_bad_body_is_refused(table, path, body):
    response = table.http.post(
        table.link() + path, content=body, headers={"content-type": "application/json"}
    )
    assert response.status_code == 400
    assert response.json()["error"]["message"].endswith((".", "?"))


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("api/steps", {}, "command-or-line"),
        ("api/steps", {"command": [1]}, "needs-table"),
        ("api/steps", {"command": {"do": "tset"}}, "unknown-command"),
        ("api/steps", {"command": {"do": "roll", "dice": "d6", "sender": "ana"}}, "unknown-key"),
        ("api/steps", {"line": "roll dice=d6", "nonce": "n"}, "nonce-alone"),
        ("api/steps", {"line": "roll dice=d6", "seen": "yesterday"}, "bad-receipt"),
        ("api/scenes", {}, "example-or-setup"),
        ("api/scenes", {"example": "../campaign"}, "unknown-word"),
        ("api/scenes", {"setup": {"title": "T", "rules": "chess"}}, "unknown-rules"),
        ("api/audit", {"receipts": ["?"]}, "bad-receipt"),
        ("api/odds", {"commands": []}, "no-question"),
    ],
)
def test_a_wrong_field_is_named(table, path, body, expected):
    assert code(table.post(None, path, body)) == (400, expected)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("api/table?to=99", 400),
        ("api/table?to=-1", 400),
        ("api/state?to=" + "9" * 40, 400),
        ("api/steps?before=x", 400),
        ("api/steps/²", 400),
        ("api/steps/99", 400),
        ("api/events?after=soon", 400),
        ("api/events?scene=nowhere", 404),
        ("api/table?scene=%00%ff", 404),
        ("api/nothing", 404),
        ("api/odds", 405),
    ],
)
def test_a_bad_address_is_refused(table, path, status):
    assert code(table.get("ana", path))[0] == status


def test_a_large_body_is_refused_whether_or_not_it_says_so(table):
    body, headers = b" " * (MAX_BODY + 1), {"content-type": "application/json"}
    for content in (body, iter([body])):
        response = table.http.post(table.link("ana") + "api/steps", content=content, headers=headers)
        assert code(response) == (413, "too-large")


def test_one_link_going_too_fast_slows_nobody_else(campaign, serve):
    start(campaign=campaign)
    now = [0.0]
    table = serve(clock=lambda: now[0])
    assert {table.do("ana", "roll dice=d6").status_code for _ in range(MOST_POINTS // WORK)} == {200}
    refused = table.do("ana", "roll dice=d6")
    assert (*code(refused), refused.headers["retry-after"]) == (429, "too-fast", "1")
    assert table.do("bruno", "roll dice=d6").status_code == 200
    now[0] += 1
    assert table.do("ana", "roll dice=d6").status_code == 200


def test_a_link_has_a_limited_number_of_streams(campaign, serve):
    start(campaign=campaign)
    table = serve()
    with ExitStack() as streams:
        for _ in range(MAX_STREAMS):
            streams.enter_context(table.events("ana"))
        assert code(table.get("ana", "api/events")) == (429, "too-many-streams")


def test_a_links_slow_questions_cannot_pile_up(log, campaign):
    start(campaign=campaign)

    async def ask(players):
        async with (hub := Hub(ServedFile(log))).running():
            asked = (hub.study(Viewer(player), lambda seen: seen.name) for player in players)
            return await asyncio.gather(*asked, return_exceptions=True)

    *answered, refused, another = asyncio.run(ask(["ana"] * (MAX_QUESTIONS + 1) + ["bruno"]))
    assert (set(answered), another) == ({"test"}, "test")
    assert isinstance(refused, WebError)


def test_pages_load_nothing_from_elsewhere_and_are_not_cached(table):
    headers = table.get("ana", "").headers
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self' 'sha256-")
    assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "same-origin")


@pytest.mark.posix
def test_links_come_from_a_private_file_and_ignore_letter_case(log):
    link = Links.beside(log).path("Ána ")
    assert stat.S_IMODE(links_path(log).stat().st_mode) == 0o600
    assert Links.beside(log).path("ÁNA") == link
    links_path(log).unlink()
    assert Links.beside(log).path("Ána") != link


def test_a_player_opens_only_their_scenes_and_the_one_on_the_table(campaign, serve):
    start(campaign=campaign, title="Shared")
    start(campaign=campaign, title="Ambush in waiting", cast={})
    start(campaign=campaign, title="Watched", cast={})
    table = serve()
    assert [one["scene"] for one in table.get("ana", "api/scenes").json()["scenes"]] == ["shared", "watched"]
    for endpoint in ENDPOINTS:
        if endpoint.path not in ("api/scenes", "api/openapi.json"):
            assert table.call(table.link("ana"), endpoint, query="?scene=ambush-in-waiting")[0] in (403, 404)
    assert table.get(None, "api/table", scene="ambush-in-waiting").status_code == 200
