"""What a Foundry card hides from players, and the dice that a message keeps outside its `rolls`."""

import json

import pytest
from imports.writers import d20, die, imported, inline, message, nedb, roll, rolls_in

from support import story

HIT = roll(die(20, 12), formula="1d20+17[é]", total=29)


@pytest.fixture
def chat(tmp_path):
    return lambda *documents: imported(nedb(tmp_path / "chat.db", *documents))


@pytest.mark.parametrize(
    "marks",
    [
        *(f'class="{name}"' for name in ("GMOnly", "onlygm", "for-gm", "dm-note", "keeper-only", "SECRET")),
        *(f'class="{name}"' for name in ("hideforplayers", "player-hidden", "d-none", "&#115;ecret")),
        *("hidden", "data-gm-only", 'data-show="gm"', 'data-visibility="new"', 'style="display: none"'),
    ],
)
def test_when_in_doubt_markup_is_secret(chat, marks):
    scene = chat(message("a", content=f"A door. <p {marks}><b>Trapped</b></p>"))[1].scene()
    assert (story(scene)[-2], story(scene.seen_by("ana"))[-1]) == ("Íris: A door. Trapped", "Íris: A door.")


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ('<p class="damage fragment" data-visibility="all">Burns</p>', "Burns"),
        ('<section class="secret revealed">Burns</section>', "Burns"),
        ('<b data-gm-sensitive-inner="&lt;i&gt;Will&lt;/i&gt; save">DC 18</b>', "Will save"),
        ('<button data-dc="14">DC 14 Dexterity</button>', "DC ? Dexterity"),
        ("[[/save dex 15]] or @Check[reflex|dc:22]", "[[/save dex ?]] or @Check[reflex|dc:?]"),
    ],
)
def test_players_get_what_is_meant_for_them(chat, html, seen):
    assert story(chat(message("a", content=html))[1].scene().seen_by("ana"))[-1] == f"Íris: {seen}"


PLACES = {
    "inline": {"content": inline(HIT)},
    "inline, in UTF-8": {"flavor": inline(HIT, encoding="utf-8")},
    "a module's attribute": {"content": inline(HIT, "data-damage-roll")},
    "as text under system": {"system": {"damage": {"parts": [{"roll": json.dumps(HIT)}]}}},
    "a module's flags": {"content": "Hits for 29", "flags": {"module": {"attack": HIT}}},
    "everywhere at once": {"rolls": [HIT], "content": inline(HIT), "system": {"a": HIT}, "flags": {"b": HIT}},
}


@pytest.mark.parametrize("fields", PLACES.values(), ids=PLACES)
def test_a_roll_is_found_once_wherever_it_lies(chat, fields):
    result, campaign = chat(message("a", **fields))
    found = [(one.formula, one.faces, one.secret) for one in rolls_in(campaign)]
    assert (found, result.unreadable) == ([("1d20+17[é]", (12,), False)], 0)


@pytest.mark.parametrize(
    "summary",
    [{"faces": 6, "result": 3}, {"sides": 6, "results": [3]}, {"dice": "d6", "results": [{"result": 3}]}],
)
def test_a_summary_counts_unless_it_repeats_a_roll(chat, summary):
    alone, beside = (
        message("a", system={"die": summary}),
        message("b", roll(die(6, 3)), system={"die": summary}),
    )
    assert chat(alone, beside)[0].added.faces == {6: {3: 2}}


@pytest.mark.parametrize(("outer", "inner", "seen"), [("secret", "", None), ("", "gm-only", 29)])
def test_a_stored_roll_is_as_hidden_as_its_drawing(chat, outer, inner, seen):
    card = (
        f'<div class="dice-roll {outer}"><li class="roll d20 {inner}">12</li>'
        '<b class="dice-total">29</b></div>'
        '<div class="dice-roll"><li class="roll d20">3</li><b class="dice-total">3</b></div>'
    )
    view = chat(message("a", HIT, d20(3), content=card))[1].scene().seen_by("ana")
    assert [(one.event.faces, one.total) for one in view.state.rolls] == [((), seen), ((3,), 3)]


def test_equal_inline_rolls_were_both_rolled(chat):
    assert chat(message("a", content=inline(HIT) * 2))[0].added.faces == {20: {12: 2}}


def test_a_roll_that_the_card_never_shows_is_secret(chat):
    _, campaign = chat(message("a", content="Swings", flags={"module": {"damage": HIT}}))
    assert [one.total for one in campaign.scene().seen_by("ana").state.rolls] == [None]


@pytest.mark.parametrize(
    "fields",
    [
        {"content": '<a class="inline-result" data-roll="%7Bcut">7</a>'},
        {"content": '<a class="inline-result" title="1d20">7</a>'},
        {"flags": {"module": {"results": [{"result": 3}]}}},
    ],
)
def test_dice_that_cannot_be_read_are_reported(chat, fields):
    result, _ = chat(message("a", d20(1), **fields))
    assert (result.added.rolls, result.unreadable, result.skipped[0].place) == (1, 1, "line 1")
