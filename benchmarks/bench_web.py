"""The browser table: how a step fans out, and how a long scene opens and scrubs.

`scenelog serve` runs as its own process, on loopback.

Fan-out is the time from sending a move until the last open stream has the step and the table after it. The
viewers are plain sockets, so that reading them costs little. The crowds take turns, ten steps at a time, and
the median of each is compared. Viewers who know the same share the work of telling them, so there are three
crowds: a table's worth of links; a link and a character for each viewer, one in ten with secrets; and the
worst case, in which no two know the same.

Opening is the time from navigation until the latest step is on a player's page in Chromium, once the server
has read the scene, which it does as it starts; a player who is quicker has a row. Scrubbing is the time from
moving the slider until that step is on the page. Both are compared with a scene of 100 steps.
"""

import http.client
import json
import random
import selectors
import shutil
import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright
from serving import PATIENCE, served

from harness import Row, seconds
from scenelog.app.web.limits import POINTS_A_SECOND, WORK
from scenelog.app.web.replay_file import replay_page
from scenelog.scenes import Campaign
from workload import write_cliff

VIEWERS, PLAYERS, LONG, SHORT = 50, 6, 10_000, 100

SCRUB = """async (step) => {
  const slider = document.getElementById("timeline"), story = document.getElementById("story");
  const start = performance.now();
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
  while (story.lastElementChild.value !== step) await new Promise((next) => setTimeout(next));
  story.getBoundingClientRect();
  return (performance.now() - start) / 1000;
}"""


def wait_for_tables(selector):
    waiting = {key.fileobj: b"" for key in selector.get_map().values()}
    while waiting:
        ready = selector.select(PATIENCE)
        if not ready:
            raise TimeoutError("a stream did not get the step")
        for key, _ in ready:
            data = key.fileobj.recv(1 << 20)
            if not data:
                raise ConnectionError("the server ended a stream")
            if key.fileobj not in waiting:  # A heartbeat, on a stream that already has its table.
                continue
            heard = waiting[key.fileobj] = waiting[key.fileobj] + data
            if b"event: table" in heard and heard.endswith(b"\n\n\r\n"):
                del waiting[key.fileobj]


def fan_out(links, viewers):
    """The times of ten steps, with this many streams spread over the players' links."""
    server = urlsplit(links[0])
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for number in range(viewers):
            path = urlsplit(links[1 + number % (len(links) - 1)]).path
            viewer = stack.enter_context(socket.create_connection((server.hostname, server.port)))
            viewer.sendall(f"GET {path}api/events HTTP/1.1\r\nHost: {server.netloc}\r\n\r\n".encode())
            selector.register(viewer, selectors.EVENT_READ)
        wait_for_tables(selector)
        sender = stack.enter_context(closing(http.client.HTTPConnection(server.netloc, timeout=PATIENCE)))
        body = json.dumps({"line": 'test who="Hero 0" nd=10 attribute=Might'}).encode()
        times = []
        for _ in range(10):
            time.sleep(WORK / POINTS_A_SECOND)
            start = time.perf_counter()
            sender.request("POST", f"{server.path}api/steps", body, {"Content-Type": "application/json"})
            wait_for_tables(selector)
            times.append(time.perf_counter() - start)
            sender.getresponse().read()
        return times


def fan_out_row(folder, players, *, all_apart=False, **target):
    one, crowd = [], []
    log = write_cliff(folder / f"{players} {all_apart}.db", players, SHORT)
    with Campaign(log) as campaign:
        for number in range(players * all_apart):
            campaign.scene().do("note", who=f"Hero {number}", text="mine", secret=True)
    with served(log) as (links, _):
        for _ in range(5):
            one += fan_out(links, 1)
            crowd += fan_out(links, VIEWERS)
    work = f"a step reaches {VIEWERS} viewers on {players} links" + ", each with a secret" * all_apart
    return Row(work, ms(crowd), f"one viewer: {ms(one)}", median(crowd) / median(one), **target)


def ms(times):
    return f"{median(times) * 1000:,.1f} ms"


def visit(page, address, steps):
    """The times of opening the page, and of jumps of the slider."""

    def load():
        page.goto(address)
        page.wait_for_selector(f'#story li[value="{steps}"]', timeout=PATIENCE * 1000)

    opening = [seconds(load) for _ in range(5)]
    return opening, [page.evaluate(SCRUB, step) for step in random.Random(0).sample(range(50, steps), 30)]


def page_rows(folder, browser):
    page, live, offline = browser.new_page(), {}, {}
    for steps in (SHORT, LONG):
        log = write_cliff(folder / f"{steps} steps.db", PLAYERS, steps)
        with served(log) as (links, _):
            ready = seconds(lambda link=links[-1]: page.request.get(link, timeout=PATIENCE * 1000))
            for link in links:  # Reading ahead for the others would disturb the timing.
                page.request.get(f"{link}api/table", timeout=PATIENCE * 1000)
            live[steps] = visit(page, links[-1], steps)
        with Campaign(log) as campaign:
            file = log.with_suffix(".html")
            file.write_text(replay_page(campaign.scene().seen_by("p0")), encoding="utf-8")
        offline[steps] = visit(page, file.as_uri(), steps)
    yield Row(f"the first answer about {LONG:,} steps, just after the server starts", f"{ready:.1f} s")
    for name, times, target in (("the live page", live, {"at_most": 3}), ("the replay file", offline, {})):
        for verb, long, short in zip(("opens", "scrubs"), times[LONG], times[SHORT], strict=True):
            work, peer = f"{name} of {LONG:,} steps {verb}", f"{SHORT} steps: {ms(short)}"
            yield Row(work, ms(long), peer, median(long) / median(short), **target)


def rows():
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield fan_out_row(folder, PLAYERS, at_most=3)
        yield fan_out_row(folder, VIEWERS, at_most=3)
        yield fan_out_row(folder, VIEWERS, all_apart=True, at_most=3)
        if (chromium := shutil.which("chromium")) is None:
            yield Row("opening and scrubbing a long scene", "not measured: chromium is not on PATH")
            return
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
            yield from page_rows(folder, browser)
