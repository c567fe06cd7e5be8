import os
import shutil
from contextlib import ExitStack

import pytest
from web.proxy import in_front_of
from web.serving import PATIENCE, Process, in_thread

from scenelog.scenes import Campaign

BROWSER_FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    # A browser trusts 127.0.0.1 as it does https. Under this name, a test's server is as a phone finds it.
    "--host-resolver-rules=MAP table.test 127.0.0.1",
]


@pytest.fixture
def campaign(log):
    """The same file that is served, as another program has it."""
    with Campaign(log) as opened:
        yield opened


@pytest.fixture
def serve(log):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(in_thread(log, **options))


@pytest.fixture
def proxy(serve):
    with in_front_of(serve()) as started:
        yield started


@pytest.fixture
def launch():
    started = []

    def start(*arguments, **options):
        started.append(Process(*arguments, **options))
        return started[-1]

    yield start
    for process in started:
        if process.status is None:
            assert "Traceback" not in process.stop()


@pytest.fixture(scope="module")
def browser():
    """For a module only: Playwright keeps an event loop running in this thread.

    `TEST_BROWSER=firefox-esr` picks Firefox. Playwright 1.58 drives it; 1.66 sends a command that it lacks.
    """
    quicker = "chromium-headless-shell"  # It draws no window, and takes a third less time.
    name = os.environ.get("TEST_BROWSER", quicker if shutil.which(quicker) else "chromium")
    if (program := shutil.which(name)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the browser tests need {name} on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 500)
    with sync_playwright() as playwright:
        if name.startswith("chromium"):
            launched = playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS)
        else:  # This channel drives a stock Firefox, by WebDriver BiDi.
            launched = playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        with launched:
            yield launched


@pytest.fixture
def visit(browser):
    """Opens an address in a browser of its own, which shares no storage. A script error fails the test."""
    from web.pages import Page

    contexts, errors = [], []

    def watch(page):
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))

    def opened(address, **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].on("page", watch)
        page = contexts[-1].new_page()
        page.clock.install()
        page.goto(address)
        return Page(page)

    yield opened
    for context in contexts:
        context.close()
    assert not errors
