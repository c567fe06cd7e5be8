"""The table behind an HTTPS proxy, in a browser, for each usual way of setting such a proxy up."""

import re
import socket
import ssl
from io import BytesIO
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
import segno
import trustme
from playwright.sync_api import expect
from web.proxy import Proxy, running

from support import play, start


class Setup(NamedTuple):
    keeps_host: bool = False
    """False if the server gets its own address as `Host`."""
    forwards: bool = False
    """True if the proxy adds `X-Forwarded-Proto` and `X-Forwarded-Host`."""
    with_origin: bool = False
    source: str = "127.0.0.1"
    """Where the proxy's requests come from. uvicorn heeds forwarded headers only from 127.0.0.1."""


SETUPS = {
    "forwarding": Setup(keeps_host=True, forwards=True),
    "forwarding from another address": Setup(forwards=True, source="127.0.0.2"),
    "bare, with --origin": Setup(with_origin=True),
}


class HttpsProxy(Proxy):
    """Browsers find it as `table.test`, with a certificate from an authority that is made for the test."""

    def __init__(self, setup):
        super().__init__(None)
        self.setup, self.origin = setup, f"https://table.test:{self.server_port}"
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert("table.test").configure_cert(context)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def forwarded(self, headers):
        dropped = () if self.setup.keeps_host else ("host",)
        added = {"x-forwarded-proto": "https", "x-forwarded-host": headers["host"]}
        kept = {name: value for name, value in headers.items() if name.lower() not in dropped}
        return kept | added if self.setup.forwards else kept

    def connect(self):
        connection = super().connect()
        connection.source_address = (self.setup.source, 0)
        return connection

    def handle_error(self, *_):
        """A browser drops the first handshake with an authority that it does not know."""


@pytest.fixture(params=SETUPS.values(), ids=SETUPS)
def https(request, browser, serve):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium is told where table.test is")
    try:
        socket.create_server((request.param.source, 0)).close()
    except OSError:
        pytest.skip("this system has only one loopback address")
    with running(HttpsProxy(request.param)) as proxy:
        proxy.table = serve(origin=proxy.origin if proxy.setup.with_origin else None)
        yield proxy


def qr_code(link):
    segno.make_qr(link).save(image := BytesIO(), "svg", scale=6, light="white")
    return image.getvalue().decode()


def test_a_night_is_played_through_the_proxy(campaign, https, visit):
    scene, asked = start("d10", "roll dice=d6", campaign=campaign), []
    master = visit("about:blank", ignore_https_errors=True)
    master.tab.context.on("request", lambda request: asked.append(request.url))

    # A link that has lost its last slash is redirected twice.
    master.tab.goto(https.link().removesuffix("/"))
    expect(master.tab).to_have_url(re.compile(f"^{re.escape(https.origin)}/at/"))
    seats = [one for one in master.tab.context.cookies() if one["name"].startswith("seat-")]
    assert [(one["secure"], one["httpOnly"]) for one in seats] == [(True, True)]

    # The stream carries a step that was taken elsewhere, and a move lands.
    master.shows(scene).is_("state", "live")
    play(scene, "note text=thunder")
    expect(master.step(2)).to_contain_text("thunder")
    expect(master.step(2)).to_be_in_viewport(ratio=1)
    master.send(master.choose("note").fill(text="lightning"))
    assert next(scene.steps(start=3)).command["text"] == "lightning"

    master.press("Player links")
    card = master.part("link", "ana")
    expect(card.get_by_role("textbox")).to_have_value(https.link("ana"))
    with master.tab.expect_response(lambda got: urlsplit(got.url).path.endswith("/qr.svg")) as code:
        card.get_by_text("Show the QR code").click()
    assert code.value.text() == qr_code(https.link("ana"))
    master.press("Close")

    master.step(1).get_by_role("button").first.click()
    master.press("Send this step round")
    shared = master.dialog.get_by_role("textbox").input_value()
    assert shared.startswith(f"{https.origin}/")
    expect(master.new_tab(shared).story).to_contain_text("Step 1 of 3")

    assert [address for address in asked if not address.startswith(f"{https.origin}/")] == []
