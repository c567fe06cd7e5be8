"""No page speaks as a terminal does: of keys, flags and commands, in bars of characters, or with ids."""

import re

import pytest
from imports.test_roll20 import dice, rolled
from imports.writers import archive
from playwright.sync_api import expect
from web.test_page_words import SHOWN

from catalogues import CATALOGUES
from scenelog.app.importers import import_log
from scenelog.app.narration import explain, plain
from scenelog.app.web.labels import FormLabels
from scenelog.scenes.files import bundled_scenes, read_scene_file, run_file
from scenelog.text import LANGUAGES, Catalogue, in_page, speaking
from support import cli, fighters, play, start

ROLL20_ID = "-Nq3xT_8bLmZ0aKe71Rw"
TERMINAL = re.compile(
    r"`|--[a-z]|\bscenelog [a-z]+ (?:--|[A-Z]{3})|\b\w+=\S|“[a-z_.-]+”|«\s[a-zé_.-]+\s»|[█●○▲▼■□]|··|"
    + ROLL20_ID
)
ADVICE = re.compile(r"`|--[a-z]|scenelog (?:simulate|whatif|fairness)|\b\w+ ?= ?[^\s,]|“[a-z_ -]+”")
ONLY_FOR_WHAT_IS_TYPED = {
    "refusals": (
        "start-first", "the-options", "nonce-alone", "bad-line", "when-unknown-challenge",
        "when-unknown-outcome", "needs-hiding", "when-names-no-challenge", "cost-is-actions",
        "belongs-in-then",
    ),
    "corrections": (
        "drop-needs-step", "gaps-need-step", "roll-or-give", "no-preview", "stray-word", "all-is-for-rules",
    ),
    "odds": ("no-question", "nothing-open", "not-due"),
    "web": (
        "command-or-line", "example-or-setup", "cannot-listen", "bad-origin", "same-address", "cross-site",
    ),
    "looking_back": ("csv-or-json", "secrets-or-as"),
    "abilities": (), "permissions": (), "rules": (), "audit": (), "fairness": (),
}  # fmt: skip
"""Sentences that no form can lead to, or that tell the host how to start the table."""


@pytest.mark.parametrize("domain", ONLY_FOR_WHAT_IS_TYPED)
def test_each_sentence_with_a_terminals_advice_has_another_for_a_page(domain):
    words = Catalogue(domain)
    shown = {key: words.forms(f"{key}.in-page", "en") or words.forms(key, "en") for key in words.keys()}  # noqa: SIM118
    advising = {key for key, forms in shown.items() if any(map(ADVICE.search, forms))}
    assert advising - set(ONLY_FOR_WHAT_IS_TYPED[domain]) == set()


def test_a_sentence_for_a_page_stands_in_for_one_that_gives_it_its_parameters():
    def parameters(words, key):
        return set(re.findall(r"\{(\w+)", " ".join(words.forms(key, "en"))))

    pairs = [
        (words, key.removesuffix(".in-page"), key)
        for words in CATALOGUES.values()
        for key in words.keys()  # noqa: SIM118
        if key.endswith(".in-page")
    ]
    assert len(pairs) > 50
    assert [
        usual
        for words, usual, other in pairs
        if usual not in words or not parameters(words, other) <= parameters(words, usual)
    ] == []


SLIPS = [
    ("api/scenes", {"setup": {"title": " ", "rules": "d20"}}, "start.name"),
    ("api/steps", {"command": {"do": "test", "who": "Ada", "nd": 5, "situation": "X!"}}, "field.situation"),
    ("api/steps", {"command": {"do": "join", "who": "Newt", "hand_size": "X!"}}, "field.hand_size"),
    ("api/steps", {"command": {"do": "join", "who": " "}}, "field.join.who"),
    (
        "api/steps",
        {"command": {"do": "join", "who": "Newt", "attacks": {"Axe": {"cost": "X!"}}}},
        "field.cost",
    ),
    ("api/steps", {"command": {"do": "open", "kind": "extended", "id": "X!", "nd": 5}}, "field.skill"),
    ("api/steps", {"command": {"do": "condition", "who": "Ada"}}, "field.name"),
    (
        "api/preview",
        {"command": {"do": "correct", "step": 1, "reason": "r", "set": {"nd": "X!"}}},
        "field.nd",
    ),
    ("api/preview", {"command": {"do": "correct", "step": 1, "reason": "r"}}, None),
    ("api/steps", {"command": {"do": "join", "who": "Ada"}}, None),
    ("api/steps", {"command": {"do": "test", "who": "Ada"}}, None),
    ("api/steps", {"command": {"do": "edit", "who": "Ada"}}, None),
    ("api/steps", {"command": {"do": "note", "text": "and [[1d6"}}, None),
    ("api/steps", {"command": {"do": "declare", "name": "Dodge"}}, None),
    ("api/odds", {"commands": [{"do": "note", "text": "hello"}]}, None),
]
"""What a form may send, with the key of the label that its refusal must hold."""


@pytest.mark.parametrize("tongue", LANGUAGES)
def test_a_forms_refusal_names_its_fields_by_their_labels(campaign, serve, tongue):
    start("attribute-dice", "test who=Ada nd=5 attribute=Wits", campaign=campaign)
    table = serve()
    for path, body, label in SLIPS:
        form = {"Scenelog-Form": body.get("command", {}).get("do", "form")}
        error = table.post(None, f"{path}?lang={tongue}", body, headers=form).json()["error"]
        message, plain = error["message"], table.post(None, f"{path}?lang={tongue}", body).json()["error"]
        assert not TERMINAL.search(message) and not message[0].islower(), message
        with speaking(tongue):
            assert label is None or Catalogue("page").template(label) in message, message
        assert (error["code"], error["params"]) == (plain["code"], plain["params"])
        assert plain["message"] != message


def a_night(campaign, tmp_path):
    """An imported night, and then one with every bar and track in it."""
    said = {f"m{face}": rolled(dice(20, face), playerid=ROLL20_ID) for face in (3, 17)}
    import_log(archive(tmp_path / "chat.html", said), campaign)
    game = {"based_on": "d20", "kinds": ["collective", "timed"]}
    scene = start(game, campaign=campaign, cast=fighters("d20"))
    play(
        scene,
        "open id=raft kind=collective nd=9 attribute=Wits",
        "test who=Ada challenge=raft faces=20",
        "test who=Ben challenge=raft faces=1",
        "open id=fuse kind=timed who=Ada nd=9 successes=3 interval=1 deadline=4",
        "test who=Ada challenge=fuse faces=15",
        "attack who=Ada name=Strike target=Cid faces=15 damage_faces=2",
    )
    return scene


@pytest.mark.parametrize("tongue", LANGUAGES)
def test_no_page_speaks_as_a_terminal_does(log, campaign, serve, visit, tmp_path, tongue):
    scene, table = a_night(campaign, tmp_path), serve()
    imported = campaign.scenes()[0]
    page = visit(table.link(), locale=tongue).shows(scene)

    def check(*, tracks=0):
        if tracks:
            drawn = page.tab.locator(":is(dialog[open], body:not(:has(dialog[open]))) .track")
            expect(drawn.nth(tracks - 1)).to_be_visible()
        # The recap's text is for a chat, and a tab's title can only be text.
        text = page.tab.evaluate(SHOWN.replace("script,", "script, textarea,")).removeprefix("●")
        assert TERMINAL.findall(text) == []

    def open_dialog(opener):
        page.tab.locator(opener).first.dispatch_event("click")
        expect(page.dialog.locator("#dialog-body > :nth-child(2)")).to_be_attached()

    expect(page.step(6).locator(".track")).to_be_in_viewport(ratio=1)
    scene.do("appeal", who="Ada", step=5, reason="Smoke", set={"modifiers": {"Smoke": -1}}, unset=["faces"])
    scene.do("correct", step=5, reason="Smoke", set={"modifiers": {"Smoke": -1}})
    page.shows(scene)
    check(tracks=6)
    for opener, tracks in (("[data-step='3']", 1), ("[data-step='6']", 1), ("#show-scenes", 0)):
        open_dialog(opener)
        check(tracks=tracks)
    open_dialog("#show-links")
    expect(page.part("link", ROLL20_ID)).to_contain_text("Íris")
    open_dialog("#show-search")
    page.dialog.locator("[name=words]").fill("raft")
    page.tab.keyboard.press("Enter")
    check(tracks=1)

    for path, tracks in (("recap", 2), ("luck", 0), ("fairness", 0)):
        page.tab.goto(table.link() + path)
        check(tracks=tracks)
    expect(page.tab.get_by_role("heading", name="Íris")).to_be_visible()
    page.tab.goto(f"{table.link()}?scene={imported.name}")
    page.shows(imported)
    check()
    cli("replay", log, "--html", file := tmp_path / "replay.html")
    page.tab.goto(file.as_uri())
    page.shows(scene)
    check(tracks=6)


def test_an_explanation_in_a_page_quotes_no_line_of_the_games_file():
    scene = run_file(read_scene_file(bundled_scenes()["the-mill"])).scene
    with in_page(FormLabels("")):
        sections = [one for step in range(scene.last_step + 1) for one in explain(scene, step)]
    told = [plain(spans) for one in sections for spans in one.lines]
    assert [text for text in told if re.search(r"G\d+ +(\{|[\w.]+ = )", text)] == []
    assert any("when the total is at least the ND" in text or "otherwise the total" in text for text in told)
