"""A page as a person uses it. Only this file knows how its parts are found."""

import json
import time

from playwright.sync_api import expect
from web.serving import PATIENCE

from replay_files import unpacked

PHONE = {"viewport": {"width": 360, "height": 640}}


def _by_command(attribute, do, fixed):
    text = json.dumps({"do": do, **fixed}, separators=(",", ":"), ensure_ascii=False)
    return f"[{attribute}={json.dumps(text, ensure_ascii=False)}]"


class Form:
    def __init__(self, element):
        self.element, self.alert = element, element.get_by_role("alert").filter(visible=True)
        self.button, self.odds = self.field("send"), element.locator("output")

    def field(self, name):
        return self.element.locator(f'[name="{name}"]')

    def choice(self, name, value):
        return self.element.locator(f'input[name="{name}"][value="{value}"]')

    def fill(self, **fields):
        """A list ticks several choices, and a dict adds a row for each of its entries."""
        for name, value in fields.items():
            control = self.field(name).first
            if not control.wait_for(state="attached") and not control.is_visible():
                self.element.locator("summary").first.click()
            tag = control.evaluate("one => one.tagName")
            if isinstance(value, dict):
                self._add_rows(name, value)
            elif tag == "FIELDSET":
                for choice in value if isinstance(value, list) else [value]:
                    self.choice(name, choice).check()
            elif isinstance(value, bool):
                control.set_checked(value)
            else:
                (control.select_option if tag == "SELECT" else control.fill)(str(value))
        return self

    def _add_rows(self, name, entries):
        for key, value in entries.items():
            self.field(f"{name} add").click()
            self.field(f"{name} name").last.fill(key)
            row = Form(self.field(name).locator(".row").last)
            row.fill(**value if isinstance(value, dict) else {f"{name} value": value})

    def remove_row(self, name, place):
        self.field(name).locator(".row > button").nth(place).click()
        return self

    def press(self, name="send"):
        self.field(name).click()
        return self


class Page:
    def __init__(self, tab):
        self.tab, self.dialog, self.main = tab, tab.get_by_role("dialog"), tab.get_by_role("main")
        self.heading = tab.get_by_role("heading", level=1)
        self.board, self.timeline = tab.locator("#board"), tab.get_by_role("slider")
        self.story, self.steps = tab.get_by_role("region", name="Story"), tab.locator("[data-step]")
        self.moves, self.open_form = tab.locator("[data-move]"), Form(tab.locator("[data-form]"))
        self.form_in_dialog = Form(self.dialog.locator("[data-form]"))

    def part(self, kind, name=None):
        """Such as `part("character", "Ada")`."""
        return self.tab.locator(f"[data-{kind}]" if name is None else f'[data-{kind}="{name}"]')

    def step(self, number):
        return self.part("step", number)

    def press(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.tab.get_by_role("link", name=name, exact=True).click()

    def new_tab(self, address):
        """In the same browser, with the same cookies and storage."""
        tab = self.tab.context.new_page()
        tab.goto(address)
        return Page(tab)

    def sits_as(self, seat):
        expect(self.tab.locator("#seat")).to_contain_text(seat)
        return self

    def menu(self):
        self.tab.locator("[popovertarget]").click()
        return self

    def show(self, part):
        """A phone shows the `story`, the `board` or the `moves`."""
        if (tab := self.part("tab", part)).is_visible():
            tab.click()
        return self

    def download(self, name):
        with self.tab.expect_download() as started:
            self.follow(name)
        return unpacked(started.value.path().read_text(encoding="utf-8"))

    def form(self, do, **fixed):
        return Form(self.tab.locator(_by_command("data-form", do, fixed)))

    def choose(self, do, **fixed):
        """Open a move's form. That of an attack or an ability in the bar is under its options."""
        opener = self.show("moves").tab.locator(_by_command("data-move", do, fixed))
        opener.or_(self.action(do, **fixed)).first.wait_for()
        if not opener.count():
            self.action(do, **fixed).click()
        opener.click()
        return self.form(do, **fixed)

    def tool(self, who, name):
        """Open a form from a character's card."""
        card = self.show("board").part("character", who)
        if (
            not (button := card.locator(f'[data-tool="{name}"]')).wait_for(state="attached")
            and button.is_hidden()
        ):
            card.locator("summary").click()
        button.click()
        return self.open_form

    def action(self, do, **fixed):
        """An attack or an ability in the bar's row."""
        return self.tab.locator(_by_command("data-action", do, fixed))

    def pick(self, choice):
        """A target, a card or the like in the bar, which a tap picks without making the move."""
        return self.part("pick", choice)

    def due(self, do, choice="", **fixed):
        """The button that makes a move with one tap."""
        return self.tab.locator(_by_command("data-tap", do, fixed) + f'[data-choice="{choice}"]')

    def tap(self, do, choice="", **fixed):
        expect(button := self.due(do, choice, **fixed)).to_be_in_viewport(ratio=1)
        self.lands(button.click)

    def send(self, form):
        self.lands(form.press)

    def lands(self, deed):
        """Do what makes a move, and wait until the page shows its step."""
        with self.tab.expect_response(
            lambda got: got.request.method == "POST" and "/steps" in got.url
        ) as sent:
            deed()
        assert sent.value.ok, sent.value.text()
        expect(self.step(sent.value.json()["step"])).to_be_attached()

    def audit(self):
        """The part of the audit that says what the log was compared with."""
        self.tab.keyboard.press("Escape")
        self.menu().tab.locator("#show-audit").click()
        return self.part("comparison")

    def paste(self, receipts):
        self.dialog.get_by_label("Paste receipts").fill(receipts)
        self.press("Compare")

    def shows(self, scene):
        """Every step, once and in order."""
        numbers = [str(number) for number in range(scene.last_step + 1)]
        expect(self.steps.locator("button")).to_have_text(numbers)
        return self

    def is_(self, attribute, value):
        """Wait for the `state` of the connection, the `fate` of a move, or the `cause` of trouble."""
        expect(self.part(attribute)).to_have_attribute(f"data-{attribute}", value)

    def let_pass(self, seconds):
        """On the page's own clock."""
        self.tab.clock.fast_forward(seconds * 1000)

    def until(self, happened):
        deadline = time.monotonic() + PATIENCE / 2
        while not happened():
            assert time.monotonic() < deadline
            self.tab.wait_for_timeout(20)
