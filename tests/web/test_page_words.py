"""A pseudo-language blots out every word from a catalogue. Any English left on a page was not in one."""

import re

import pytest
from playwright.sync_api import expect

from scenelog.app.web import board
from scenelog.scenes.rules.installed import rule_set_names
from scenelog.text.messages import Catalogue, language
from support import cli, fighters, play, start

SHOWN = """() => {
  const copy = document.body.cloneNode(true), texts = [document.title];
  copy.querySelectorAll("script, template, noscript, [translate=no]").forEach((one) => one.remove());
  for (const one of [copy, ...copy.querySelectorAll("*")]) {
    texts.push(...["aria-label", "placeholder", "title", "alt"].map((name) => one.getAttribute(name)));
    texts.push(...[...one.childNodes].map((node) => node.nodeType === Node.TEXT_NODE && node.data));
  }
  return texts.filter(Boolean).join(" ");
}"""
EVERY_FORM = f"""async () => {{
  let texts = "";
  for (const {{ dataset: {{ key }} }} of document.querySelectorAll("[data-move], [data-tool]")) {{
    [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key).click();
    await Promise.resolve();
    document.querySelectorAll("#form .add").forEach((add) => add.click());
    texts += ({SHOWN})();
  }}
  return texts;
}}"""
NAMES = "Noite ana bruno Ada Ben Cid Might Wits Climb Lore Strike steel Parry Riposte Duck Rockfall muro luta"
ON_SHEETS = {
    "5e": "STR DEX CON INT WIS CHA",
    "pbta": "Cool Sharp",
    "fate": "Stress Fate",
    "fitd": "Insight Prowess Resolve Harm Stress rolled",
}
"""The names in what games give each sheet, such as attributes. They are the same in every language."""
NOT_WORDS = re.compile(r"scenelog|\S*[0-9a-f]{12,}|\w*d\d\S*|([\w-]+, )?\d+ de \w+\.? de")
"""The program's name, hashes, formulas, and the date as the browser itself writes it in Portuguese."""


@pytest.fixture(autouse=True)
def pseudo(monkeypatch):
    template = Catalogue.template

    def blotted(self, key, count=None):
        sentence = template(self, key, count)
        if language() != "pt" or not self.forms(key, "pt"):
            return sentence
        return re.sub(r"((?<!\{)\{[^{]*?\}|</?[a-z]+>)|[^\W\d]", lambda found: found[1] or "░", sentence)

    monkeypatch.setattr(Catalogue, "template", blotted)
    # The board keeps the pieces that it has worded, which other tests must neither give nor get.
    for name in ("_drawn_character", "_drawn_challenge", "_described"):
        monkeypatch.setattr(board, name, getattr(board, name).__wrapped__)


def left_in(text):
    assert "░" in text
    return set(re.findall(r"[^\W\d_]{3,}", NOT_WORDS.sub(" ", text))) - {*NAMES.split(), "noite"}


def a_fight(rules, campaign):
    scene = start(rules, campaign=campaign, title="Noite", cast=fighters(rules))
    nd = "nd=5" if scene.rule_set.takes_nd else ""
    play(scene, "open id=luta kind=initiative attribute=Might skill=Lore", "finish challenge=luta")
    play(scene, f"open id=muro kind=single who=Cid attribute=Might {nd}")
    return scene


@pytest.mark.parametrize("rules", rule_set_names())
def test_no_english_is_left_on_the_board_or_in_any_form(campaign, serve, visit, rules):
    scene = a_fight(rules, campaign)
    master = visit(serve().link(), locale="pt-BR").shows(scene)
    assert master.moves.count() > 20
    assert left_in(master.tab.evaluate(EVERY_FORM)) <= set(ON_SHEETS.get(rules, "").split())


def test_no_english_is_left_on_any_page_and_the_language_can_be_switched(
    log, campaign, serve, visit, tmp_path
):
    table = serve()
    page = visit(table.link("ana"), locale="pt-BR")
    texts = [page.tab.evaluate(SHOWN)]
    scene = a_fight("d20", campaign)
    page.shows(scene)  # The waiting page reloads itself, which would interrupt the next address.
    cli("replay", log, "--html", file := tmp_path / "replay.html")
    for address in (
        *(table.link() + path for path in ("start", "tune", "fairness", "recap", "luck")),
        table.origin,
    ):
        page.tab.goto(address)
        if address.endswith(("start", "tune")):  # Their scripts draw these.
            expect(page.part("setting").first).to_be_attached()
        texts.append(page.tab.evaluate(SHOWN))

    page.tab.goto(table.link())
    page.shows(scene)
    for opener in (
        "#show-search",
        "#show-scenes",
        "#show-links",
        "#show-audit",
        "[data-download]",
        "[data-step='3']",
    ):
        page.tab.locator(opener).first.dispatch_event("click")
        expect(page.dialog.locator("#dialog-body > :nth-child(2)")).to_be_attached()
        texts.append(page.tab.evaluate(SHOWN))
    page.dialog.locator("[name=amend]").click()
    page.form_in_dialog.fill(nd=6, why="muro").press()
    expect(page.part("preview")).not_to_be_empty()
    texts.append(page.tab.evaluate(SHOWN))

    page.tab.goto(file.as_uri())
    page.shows(scene).menu().follow("Português")
    expect(page.tab.locator("html")).to_have_attribute("lang", "pt")
    texts.append(page.shows(scene).tab.evaluate(SHOWN))
    assert set().union(*map(left_in, texts)) == set()

    page.tab.goto(table.link("ana"))
    page.menu().follow("Français")
    page.tab.goto(table.link("ana"))
    expect(page.step(2)).to_contain_text("Manche 1")
