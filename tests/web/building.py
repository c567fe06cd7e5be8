"""The builder of abilities, conditions and prices, as a person uses it."""

from playwright.sync_api import expect


class Builder:
    """A field goes by its path in the draft, as in `then.2.save.nd`."""

    def __init__(self, page):
        self.page, self.element = page, page.part("builder")
        self.sentence, self.figures = page.part("sentence"), page.part("figures")
        self.fault, self.button = self.element.locator(".fault"), self.field("done")
        expect(self.button).to_be_enabled()

    def field(self, path):
        return self.element.locator(f'[name="{path}"]')

    def press(self, *names):
        for name in names:
            self.field(name).click()
        return self

    def pick(self, path, value):
        self.element.locator(f'input[name="{path}"][value="{value}"]').click()
        return self

    def fill(self, fields):
        for path, value in fields.items():
            control = self.field(path)
            is_list = control.evaluate("one => one.tagName") == "SELECT"
            (control.select_option if is_list else control.fill)(str(value))
        return self

    def add(self, path, kind):
        return self.press(f"{path} add", f"{path} add {kind}")

    def figure(self, label):
        return self.figures.locator("dl > div", has_text=label).locator("dd")

    def done(self):
        self.button.click()
        expect(self.element).to_have_count(0)

    def save(self):
        self.page.lands(self.done)
