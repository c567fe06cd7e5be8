"""A die that a log holds in several places counts once, and is as secret as its most secret copy."""

import html
import json

import pytest
from imports.test_roll20 import dice, result, said
from imports.writers import (
    EVENING,
    MINUTE,
    SAMPLES,
    archive,
    die,
    imported,
    inline,
    message,
    nedb,
    pool,
    roll,
    rolls_in,
)

from support import cli, story

KETTLE, PIP, BRISA = "Token00000000002", "Token00000000003", "Token00000000001"
SAVE_ID = "SaveMessage00000"


@pytest.fixture
def chat(tmp_path):
    return lambda *documents: imported(nedb(tmp_path / "chat.db", *documents))[1]


def plain(sides, *faces, bonus=0):
    formula = f"{len(faces)}d{sides}" + f" + {bonus}" * bool(bonus)
    return roll(die(sides, *faces), formula=formula, total=sum(faces) + bonus)


def pooled(*parts):
    formula = "{" + ",".join(part["formula"] for part in parts) + "}"
    total = sum(part["total"] for part in parts)
    return roll(pool(*parts, kept=range(len(parts))), formula=formula, total=total)


def drawing(one, *, faces=True):
    parts = [part for term in one["terms"] for part in term.get("rolls", [one])]
    shown = (
        f'<li class="roll die d{term["faces"]}">{face["result"]}</li>'
        for part in parts
        for term in part["terms"]
        for face in term["results"]
    )
    return (
        f'<div class="dice-roll"><div class="dice-formula">{one["formula"]}</div>'
        f'<ol>{"".join(shown) * faces}</ol><h4 class="dice-total">{one["total"]}</h4></div>'
    )


def attached(one, marks="", tag="div", text=None, **fields):
    data = html.escape(json.dumps({"rolls": [{"roll": one}], **fields}))
    return f'<{tag} data-roll-data="{data}" {marks}>{text or one["total"]}</{tag}>'


def faces(campaign):
    return [one.faces for one in rolls_in(campaign)]


def seen(campaign, player="stranger"):
    return story(campaign.scene().seen_by(player, stranger=True))


A, B, C = plain(6, 2), plain(6, 5, 3), plain(8, 7, bonus=1)
ADDED_UP = roll(*A["terms"], *C["terms"], formula="1d6 + 1d8 + 1", total=10)


def test_a_pool_and_its_parts_are_one_roll():
    result, campaign = imported(SAMPLES / "foundry-pool-and-its-parts.db")
    assert (faces(campaign), result.added.secret_rolls, result.unreadable) == (
        [(2, 5, 3), (4, 4, 7, 1)],
        0,
        0,
    )


ONCE = {
    "parts inline": (message("a", pooled(A, B), content=inline(A) + inline(B)), [(2, 5, 3)]),
    "parts in flags": (message("a", pooled(A, B), flags={"m": {"hit": A, "harm": B}}), [(2, 5, 3)]),
    "pool in flags": (message("a", A, B, flags={"m": {"all": pooled(A, B)}}), [(2,), (5, 3)]),
    "pool with one more": (message("a", A, system={"all": pooled(A, B, C)}), [(2,), (5, 3), (7,)]),
    "stored side by side": (message("a", pooled(A, B), A, B), [(2,), (5, 3)]),
    "pool in a pool": (message("a", pooled(pooled(A, B), C), content=inline(B)), [(2, 5, 3, 7)]),
    "whole and parts drawn": (
        message("a", pooled(A, B), content=drawing(pooled(A, B)) + drawing(A) + drawing(B)),
        [(2, 5, 3)],
    ),
    "in parentheses": (
        message("a", roll({"class": "ParentheticalTerm", "roll": C}, total=16), content=inline(C)),
        [(7,)],
    ),
    "added up in rolls": (message("a", ADDED_UP, content=inline(A) + inline(C)), [(2, 7)]),
    "added up in system": (message("a", A, C, system={"sum": ADDED_UP}), [(2,), (7,)]),
    "on two buttons": (
        message("a", content=attached(C, "", "button", "Apply") + attached(C, "", "button", "Heal")),
        [(7,)],
    ),
}
TWICE = {
    "stored twice": (message("a", A, A), [(2,), (2,)]),
    "another bonus": (message("a", plain(6, 2, bonus=3), content=inline(A)), [(2,), (2,)]),
    "a face of a larger roll": (message("a", B, content=inline(plain(6, 5))), [(5, 3), (5,)]),
    "one more than the pool has": (message("a", pooled(A, B), content=inline(A) * 2), [(2, 5, 3), (2,)]),
    "one part beside its pool": (message("a", pooled(A, B), A, C), [(2, 5, 3), (2,), (7,)]),
    "pools with an equal part": (message("a", pooled(A, B), system={"b": pooled(A, C)}), [(2, 5, 3), (2, 7)]),
    "a drawing with an equal total": (message("a", B, content=drawing(B) + drawing(C)), [(5, 3), (7,)]),
    "a row for each token": (message("a", system={KETTLE: {"roll": A}, PIP: {"roll": A}}), [(2,), (2,)]),
}


@pytest.mark.parametrize(("document", "expected"), ONCE.values(), ids=ONCE)
def test_a_die_in_two_places_of_a_message_counts_once(chat, document, expected):
    assert faces(chat(document)) == expected


@pytest.mark.parametrize(("document", "expected"), TWICE.values(), ids=TWICE)
def test_rolls_of_a_message_that_only_look_alike_both_count(chat, document, expected):
    assert faces(chat(document)) == expected


HIDING = {
    "the part's element": lambda part: {"content": attached(A) + attached(part, 'data-hidden="true"')},
    "the part's data": lambda part: {"content": attached(A) + attached(part, hidden=True)},
    "a secret section": lambda part: {"content": f'<p class="secret">{inline(part)}</p>'},
    "a drawing": lambda part: {"content": f'<div class="gm-only">{drawing(part)}</div>'},
    "flags": lambda part: {"content": f"Got {part['total']}", "flags": {"m": {"blind": True, "roll": part}}},
    "a summary": lambda part: {"system": {"secret": {"faces": 8, "result": part["total"]}}},
}


@pytest.mark.parametrize("hiding", HIDING.values(), ids=HIDING)
def test_a_pool_does_not_show_a_part_that_is_hidden_elsewhere(chat, hiding):
    one, twin = (chat(message("a", pooled(A, part), **hiding(part))) for part in (plain(8, 2), plain(8, 6)))
    assert [(event.faces, event.secret) for event in rolls_in(one)] == [((2, 2), True)]
    assert seen(one) == seen(twin)


def test_a_copy_in_hidden_markup_hides_the_total_of_a_public_one(chat):
    campaign = chat(message("a", content=f'Got {inline(C)}<div class="secret">{drawing(C)}</div>'))
    assert seen(campaign)[-2:] == ["Íris: Got ?", "Íris rolls in secret.  imported"]


def test_a_whispers_own_mode_does_not_hide_its_roll_from_its_roller(chat):
    campaign = chat(message("a", C, whisper=["gm"], flags={"m": {"rollMode": "gmroll", "roll": C}}))
    assert campaign.scene().seen_by("ana").state.rolls[0].faces == [7]


SAVE = plain(20, 7, bonus=2)


def save(one=SAVE, key=SAVE_ID, token=KETTLE, **fields):
    return message(key, one, user="bo", speaker={"alias": "Kettle", "token": token}, **fields)


def card(*rolls, key="card", after=3000, token=BRISA, **fields):
    return message(key, *rolls, at=EVENING + after, speaker={"alias": "Brisa", "token": token}, **fields)


def saves(*rows, **options):
    """Midi-QOL's list, given a token and a roll for each row."""
    items = (
        f'<li class="target"><div id="{token}">Kettle{drawing(one, **options)}</div>{one["total"]}</li>'
        for token, one in rows
    )
    return f'<div class="midi-qol-saves-display"><ul>{"".join(items)}</ul></div>'


def tagged(one):
    return one | {"options": {"midi-qol": {"rollType": "save", "targetUuid": f"Scene.s.Token.{KETTLE}"}}}


def test_a_card_neither_doubles_a_save_nor_makes_a_whispered_one_public():
    result, campaign = imported(SAMPLES / "foundry-midi-save-twice.db")
    found = [(one.who, one.faces, one.secret) for one in rolls_in(campaign)]
    assert (found, result.unreadable) == ([("Kettle", (7,), True), ("Kettle", (4,), False)], 0)
    assert [told for told in seen(campaign) if "Hex" in told] == [
        "Brisa Thorn: Dizzy Hex Kettle ?",
        "Brisa Thorn: Dizzy Hex Kettle 7",
    ]
    assert campaign.scene().seen_by("PlayerTwo0000002").state.rolls[0].faces == [7]
    assert "Brisa Thorn: Dizzy Hex 9" in story(campaign.scene())


REPEATING = {
    "after the save": lambda one: card(content=saves((KETTLE, one))),
    "before the save": lambda one: card(content=saves((KETTLE, one)), after=-5 * MINUTE),
    "cast on oneself": lambda one: card(content=saves((KETTLE, one)), token=KETTLE),
    "without faces": lambda one: card(content=saves((KETTLE, one), faces=False)),
    "stored and drawn": lambda one: card(one, content=saves((KETTLE, one))),
    "stored and tagged": lambda one: card(tagged(one)),
    "any module's row": lambda one: card(content=f'<ul><li data-token="{KETTLE}">{inline(one)}</li></ul>'),
    "any module's flags": lambda one: card(flags={"m": {"rows": [{"id": KETTLE, "roll": one}]}}),
    "citing the message": lambda one: card(
        content=inline(one), flags={"m": {"of": SAVE_ID}}, after=60 * MINUTE
    ),
}


@pytest.mark.parametrize("repeating", REPEATING.values(), ids=REPEATING)
def test_a_roll_that_another_message_repeats_counts_once_and_stays_public(chat, repeating):
    found = [(one.who, one.faces, one.secret) for one in rolls_in(chat(save(), repeating(SAVE)))]
    assert found == [("Kettle", (7,), False)]


@pytest.mark.parametrize("repeating", REPEATING.values(), ids=REPEATING)
def test_a_repeat_tells_players_nothing_of_a_whisper(chat, repeating):
    one, twin = (chat(save(it, whisper=["gm"]), repeating(it)) for it in (SAVE, plain(20, 18, bonus=2)))
    assert (faces(one), seen(one)) == ([(7,)], seen(twin))


def test_a_save_is_secret_if_the_card_that_repeats_it_is(chat):
    campaign = chat(save(), card(content=saves((KETTLE, SAVE)), whisper=["gm"]))
    assert [(one.faces, one.secret) for one in rolls_in(campaign)] == [((7,), True)]


def test_a_save_with_no_token_is_known_by_its_speakers_name(chat):
    assert faces(chat(save(token=None), card(content=saves((PIP, SAVE))))) == [(7,)]


DIFFERENT = {
    "the same roll again": [save(key="again", at=EVENING + 1000)],
    "another token of the same name": [card(content=saves((PIP, SAVE)))],
    "two targets, one of which posted": [card(content=saves((PIP, SAVE), (KETTLE, SAVE)))],
    "long after": [card(content=saves((KETTLE, SAVE)), after=5 * MINUTE)],
    "another bonus": [card(content=saves((KETTLE, plain(20, 7, bonus=3))))],
    "a second card": [card(content=saves((KETTLE, SAVE)), key=key) for key in "xy"],
    "the caster's own attack": [card(SAVE, content=drawing(SAVE) + saves((KETTLE, SAVE)))],
    "an attack on the roller": [card(content=f'<ul><li data-target="{KETTLE}">{drawing(SAVE)}</li></ul>')],
    "a reroll that cites the first": [card(SAVE, flags={"m": {"rerolls": SAVE_ID}})],
    "a card that names nobody": [card(content=drawing(SAVE))],
}


@pytest.mark.parametrize("others", DIFFERENT.values(), ids=DIFFERENT)
def test_equal_rolls_of_two_messages_both_count(chat, others):
    assert faces(chat(save(), *others)) == [(7,), (7,)]


def test_a_card_keeps_the_roll_whose_own_message_was_deleted(chat):
    assert faces(chat(save(), card(content=saves((KETTLE, SAVE))), {"$$deleted": True, "_id": SAVE_ID})) == [
        (7,)
    ]


def test_dice_in_flags_of_unknown_shape_are_reported(tmp_path):
    done = cli("import", SAMPLES / "foundry-unknown-flags.db", "--log", tmp_path / "campaign.db")
    assert "line 2: the dice under `flags.mod.dice` cannot be read" in done.stderr
    assert "3 entries could not be read" in done.stderr


@pytest.mark.parametrize(
    ("flags", "reported"),
    [
        ({"d20": 17}, True),
        ({"attackRoll": 17}, True),
        ({"diceResults": [["3", "4"]]}, True),
        ({"rolls": [{"value": 17}]}, True),
        ({"die": "d20", "value": 17}, True),
        ({"formula": "2d6", "total": 11}, True),
        ({"formula": "1d8 + 1", "results": [7], "total": 8}, False),
        ({"hp": {"formula": "2d6", "value": 5, "max": 11}}, False),
        ({"damage": {"formula": "2d6", "dice": 2, "faces": 6}, "roll": {"type": "save"}}, False),
        ({"price": {"total": 30}}, False),
    ],
)
def test_only_what_looks_like_other_dice_is_reported(tmp_path, flags, reported):
    result, _ = imported(nedb(tmp_path / "chat.db", message("a", C, flags={"m": flags})))
    assert (result.added.rolls, result.unreadable) == (1, reported)


def thrown(face, key=None, expression="1d20"):
    return {"expression": expression, "results": result(dice(20, face), total=face), "rollid": key}


ROLL20 = {
    "one id twice": ([said("$[[0]] $[[1]]", inlinerolls=[thrown(7, "-r"), thrown(7, "-r")])], 1),
    "inline and the sheet's": ([said("$[[0]]", inlinerolls=[thrown(7)], rolls={"hit": thrown(7)})], 1),
    "inline and the result": (
        [said(json.dumps(thrown(7)["results"]), "rollresult", inlinerolls=[thrown(7)])],
        1,
    ),
    "one id in two messages": ([said("$[[0]]", inlinerolls=[thrown(7, "-r")])] * 2, 1),
    "two equal inline rolls": ([said("$[[0]] $[[1]]", inlinerolls=[thrown(7), thrown(7)])], 2),
    "two ids": ([said("$[[0]]", inlinerolls=[thrown(7, "-r")], rolls=[thrown(7, "-s")])], 2),
    "two equal messages": ([said("$[[0]]", inlinerolls=[thrown(7)])] * 2, 2),
}


@pytest.fixture
def roll20(tmp_path):
    return lambda *said: imported(archive(tmp_path / "log.html", dict(zip("abc", said, strict=False))))[1]


@pytest.mark.parametrize(("messages", "count"), ROLL20.values(), ids=ROLL20)
def test_roll20_counts_each_roll_once(roll20, messages, count):
    assert faces(roll20(*messages)) == [(7,)] * count


HIDDEN = '<i style="display: none">$[[{}]]</i>'
ROLL20_SECRETS = {
    "whispered, then repeated": lambda it: [
        said("$[[0]]", "whisper", target="gm", inlinerolls=[it]),
        said("Got $[[0]]", inlinerolls=[it]),
    ],
    "repeated in a whisper": lambda it: [
        said("Got $[[0]]", inlinerolls=[it]),
        said("Got $[[0]] indeed", inlinerolls=[it]),
        said("$[[0]]", "whisper", target="gm", inlinerolls=[it]),
    ],
    "hidden and shown": lambda it: [said(f"$[[0]] {HIDDEN.format(0)}", inlinerolls=[it])],
    "hidden under another number": lambda it: [said(f"$[[0]] {HIDDEN.format(1)}", inlinerolls=[it, it])],
    "inside a hidden sum": lambda it: [
        said(HIDDEN.format(1), inlinerolls=[it, {"expression": "$[[0]]+2", "results": result()}])
    ],
}


@pytest.mark.parametrize("messages", ROLL20_SECRETS.values(), ids=ROLL20_SECRETS)
def test_a_roll20_roll_is_secret_if_any_copy_is(roll20, messages):
    one, twin = (roll20(*messages(thrown(face, "-r"))) for face in (7, 18))
    assert (faces(one), seen(one)) == ([(7,)], seen(twin))
