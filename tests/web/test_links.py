"""Handing out links, withdrawing one, and keeping the address that phones hold."""

import stat
from io import BytesIO

import pytest
import segno
from web.serving import code

from scenelog.app.web.links import links_path
from support import start


@pytest.mark.posix
def test_a_withdrawn_link_is_dead_for_good_and_no_other_is(log, campaign, serve):
    start(campaign=campaign)
    table = serve()
    old, others = table.link("ana"), [table.link(None), table.link("bruno")]
    with table.events("ana", status=1) as events:
        next(events)
        new = table.post(None, "api/withdraw", {"player": "ANA"}).json()["links"]["ana"]
        table.do(None, "note text=afterwards")
        last = list(events)[-1]
    assert (last[0], last[2]["error"]["code"]) == ("status", "no-access")
    for served in (table, serve()):
        links = [link.replace(table.origin, served.origin) for link in (old, table.origin + new, *others)]
        assert [served.http.get(link + "api/table").status_code for link in links] == [401, 200, 200, 200]
    assert stat.S_IMODE(links_path(log).stat().st_mode) == 0o600


def test_a_link_can_be_withdrawn_from_someone_who_is_not_in_tonights_scene(campaign, serve):
    start(campaign=campaign)
    start(campaign=campaign, title="Without them", cast={})
    table = serve()
    assert table.post(None, "api/withdraw", {"player": "bruno"}).is_success
    refused = table.post(None, "api/withdraw", {"player": "brnuo"})
    assert code(refused) == (400, "unknown-player")
    assert "“bruno”" in refused.text


def test_a_link_that_could_not_be_withdrawn_is_not_said_to_be(log, campaign, serve):
    start(campaign=campaign)
    table = serve()
    log.with_name("game.db.links.new").mkdir()
    assert code(table.post(None, "api/withdraw", {"player": "ana"})) == (503, "links-not-saved")
    assert table.get("ana", "api/table").is_success


def test_the_qr_code_holds_an_address_that_a_phone_can_reach(campaign, serve):
    start(campaign=campaign)
    table, expected = serve(origin="https://table.test"), BytesIO()
    segno.make_qr("https://table.test" + table.links.path("ana")).save(
        expected, "svg", scale=6, light="white"
    )
    assert table.get(None, "qr.svg?player=ana").content == expected.getvalue()


def test_links_start_with_the_address_that_the_game_master_came_by(campaign, serve):
    start(campaign=campaign)
    table = serve()
    answers = [
        table.http.get(table.link() + "api/links", headers=sent).json()
        for sent in ({}, {"host": "den.test:81"})
    ]
    assert [(one["base"], one["local"]) for one in answers] == [
        (table.origin, True),
        ("http://den.test:81", False),
    ]


def test_a_restart_keeps_the_address(log, campaign, launch):
    start(campaign=campaign)
    first = launch(log)
    first.stop()
    for port in (0, None):
        again = launch(log, port=port)
        again.stop()
        assert again.links == first.links
