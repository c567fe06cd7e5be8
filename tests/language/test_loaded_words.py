"""Typed words that ask for secrecy, dice, a resource or no cards. None may pass for mere text."""

import pytest

from scenelog.scenes import Campaign, Refused
from scenelog.scenes.lines.completion import complete
from scenelog.scenes.lines.line import localised_line, parse_line
from scenelog.scenes.rules.engine.reading import read_command
from scenelog.text.messages import speaking
from support import cli

SECRECY = (
    *("secret", "hidden", "private", "whisper", "blind", "GM", "secretly", "oculto", "Oculta", "secreto"),
    *("secreta", "escondido", "privado", "caché", "cachée", "cachee", "secrète", "privé", "privée", "mj"),
)
ARMED = {"defence": 5, "attacks": {"Sword": {"damage": "d6"}, "Secret Blade": {"damage": "d4"}}}
CAST = {
    "Ana": ARMED | {"player": "ana", "luck": 2, "resources": {"PV": 9, "PM": 4}, "attributes": {"Might": 1}},
    "Bo": ARMED | {"player": "bruno", "luck": 1, "resources": {"PV": 9, "Sorte": 3, "Grit": 2}},
}


def table(rules="d20"):
    scene = Campaign().start(title="T", rules=rules, cast=CAST)
    scene.do("open door single Ana 10")
    return scene


@pytest.fixture(scope="module")
def scene():
    return table()


def read(scene, line):
    return parse_line(line, scene.rule_set, scene.state)


def refused(scene, line):
    with pytest.raises(Refused) as caught:
        read(scene, line)
    return caught.value


@pytest.mark.parametrize(
    "line",
    [
        *("roll 1d20", "rolar Ana 1d20 perception", "roll 1d20 # keen ears", 'roll 1d20 "keen ears"'),
        *("note a voice", 'note Ana "a voice"', 'note "a voice" who=Ana', "test Ana door", "test Ana Might"),
        *("attack Ana Sword Bo", "damage Ana 2d6", "help Bo Ana door", "change Ana -1 a trap", "void a slip"),
        *("abstain Ana door too tired", "adjust Ana 2 a charm", "ruling door success a key", "rest Ana"),
        *("condition Ana Dazed", "act Ana Run", "correct 1 a slip", "appeal Ana 1 a slip", "carry old"),
    ],
)
def test_a_word_for_secrecy_in_any_place_makes_the_step_secret_or_is_refused(scene, line):
    read(scene, line)
    parts, public = line.replace(" ears", "_ears").replace('"a voice"', '"a_voice"').split(), []
    for word in (*SECRECY, "(secret)", "secret:", "[gm]", "/gmroll", "/w", "-h", "top-secret"):
        for place in range(1, len(parts) + 1):
            typed = " ".join([*parts[:place], word, *parts[place:]])
            try:
                command = read_command(scene.rule_set, read(scene, typed))
            except Refused:
                continue
            public += [] if command.recorded().get("secret") else [typed]
    assert public == []


@pytest.mark.parametrize("word", SECRECY)
def test_any_word_for_secrecy_is_the_flag_of_a_roll_or_a_note(word):
    scene = table()
    for line in (f"roll 1d20 {word}", f'note {word} "a voice"', f'1d20 "a voice" {word}'):
        assert scene.do(line).command["secret"] is True
    assert "voice" not in "".join(scene.seen_by("ana").export())


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ('note "the secret door opens"', {"text": "the secret door opens"}),
        ("note Ana says « c'est privé ».", {"text": "Ana says « c'est privé »."}),
        ("note the secretary hides w/ Bo", {"text": "the secretary hides w/ Bo"}),
        ('roll d20 # "secret door"', {"dice": "d20", "label": "secret door"}),
        ("roll d20 label=hidden", {"dice": "d20", "label": "hidden"}),
        ("condition Ana Blind", {"who": "Ana", "name": "Blind"}),
        ("attack Ana Secret Blade Bo", {"who": "Ana", "name": "Secret Blade", "target": "Bo"}),
        ("test Ana 15 hidden", {"who": "Ana", "nd": 15, "hidden": True}),
        ("test Ana 15 private", {"who": "Ana", "nd": 15, "secret": True}),
        ("test Ana Bo hidden=yes", {"who": "Ana", "target": "Bo", "hidden": "yes"}),
        ('join "Whisper" oculto', {"who": "Whisper", "hidden": True}),
    ],
)
def test_quotes_names_and_fields_keep_their_meaning(scene, line, fields):
    assert read(scene, line) == {"do": line.split()[0], **fields}


@pytest.mark.parametrize(
    ("line", "code", "advice"),
    [
        ("note the secret door opens", "flag-or-prose", "in quotes"),
        ("change Ana -3 secret", "never-secret", "“change” cannot be secret"),
        ("join Dragon secret", "only-hidden", "hidden=yes"),
        ("open private single Ana 10", "only-hidden", "hidden=yes"),
        ("attack Ana Sword Bo hidden", "hidden-or-secret", "Write secret"),
        *(
            (f"{word} 1d20", "unknown-command", "roll 1d20 secret")
            for word in ("/gmroll", "/gr", "/br", "/blindroll", "/sr", "/w", "/whisper", "oculto")
        ),
    ],
)
def test_a_refused_word_for_secrecy_is_told_what_to_write(scene, line, code, advice):
    refusal = refused(scene, line)
    assert (refusal.code, advice in str(refusal)) == (code, True)


def test_a_word_for_secrecy_is_not_short_for_a_name_nor_an_optional_one():
    scene = table()
    assert read(scene, "attack Ana secret Bo").get("name") is None
    scene.do("join who=GM")
    assert refused(scene, "roll gm 1d20").code == "ambiguous"


def test_the_prompt_does_not_offer_a_public_roll_for_a_secret_one(tmp_path):
    assert "roll 1d20 secret" in cli("play", tmp_path / "game.db", stdin="start T d20\n/gmroll d20\n").stderr


@pytest.mark.parametrize(
    "words",
    [
        *("t7", "T8 f1", "e6", "e", "ie", "ie6", "ir2", "b1", "cs>18", "max", "! sneak", "s"),
        *("stealth +5", "stealth+5", "stealth - 1", "stealth (+2)"),
        *("hit 2d6", "hit d8", "hit >=15", "hit x2"),
        *("hit 3x", "stealth adv", "com vantagem", "drop lowest", "mais 3", "fire kh1"),
    ],
)
def test_dice_notation_is_never_a_label(words):
    scene = table()
    for line in (f"roll 4d6 {words}", f"roll dice=4d6 {words}"):
        with pytest.raises(Refused):
            scene.do(line)


@pytest.mark.parametrize(
    "label", ["fire bolt", "ma hache", "d'attaque", "a Rat-2", "força e sorte", "attaque !", "axe - 2nd try"]
)
def test_plain_words_are_still_a_label(scene, label):
    assert read(scene, f"roll 2d6 {label}")["label"] == label


@pytest.mark.parametrize("line", ["roll 2d6 # sword +1", 'roll 2d6 "sword +1"'])
def test_a_marked_label_may_look_like_notation(scene, line):
    assert read(scene, line)["label"] == "sword +1"


@pytest.mark.parametrize("word", ["luck", "LUCK", "Sorte", "chance", "resource=sorte", "luck for a reroll"])
def test_luck_is_a_resource(word):
    scene = table()
    assert scene.do(f"change Ana -1 {word}").command["resource"] == "luck"
    assert (scene.state.cast["Ana"].luck, scene.state.cast["Ana"].health.current) == (1, 9)


def test_a_sheets_own_resource_wins_over_luck(scene):
    assert [read(scene, f"change Bo -1 {word}")["resource"] for word in ("sorte", "luck")] == [
        "Sorte",
        "luck",
    ]


@pytest.mark.parametrize(("tongue", "luck"), [("en", "luck"), ("pt", "sorte"), ("fr", "chance")])
def test_completion_offers_luck(scene, tongue, luck):
    with speaking(tongue):
        offered = complete("change Ana -1 ", scene.rule_set, scene.state)
    assert [one.text for one in offered][:3] == ["PV", "PM", luck]


@pytest.mark.parametrize(
    "words", ["lukc", "MP", "mp", "pn", "grit", "mana", "Might", "de sorte", "fireball pm", "pontos de magia"]
)
def test_a_likely_resource_is_no_reason(scene, words):
    assert refused(scene, f"change Ana -1 {words}").code == "unknown-resource"


def test_mistyped_luck_is_suggested_in_the_readers_language(scene):
    with speaking("pt"):
        assert refused(scene, "mudar Ana -1 sotre").localised().endswith("“sorte”?")


@pytest.mark.parametrize("reason", ["poison", "a trap", "fell off the wall", '"bad luck"'])
def test_other_words_after_an_amount_are_its_reason(scene, reason):
    assert read(scene, f"change Ana -1 {reason}")["reason"] == reason.strip('"')


@pytest.mark.parametrize("line", ["play Ana door", "play who=Ana challenge=door", "attack Ana Sword Bo"])
def test_a_line_has_to_say_that_it_plays_no_cards(line):
    scene = table("luck-cards")
    assert refused(scene, line).code == "say-which-cards"
    for none in ("none", "cards=none", "nenhuma", "cartes=aucune", "cards="):
        step = scene.fork().do(f"{line} {none}")
        assert (
            step.command["cards"] == read(scene, localised_line(step.command, scene.rule_set))["cards"] == []
        )
    scene.do(f"{line} none")
    assert (scene.state.rolls[0].event.cards, scene.audit().ok) == ((), True)


def test_a_program_may_still_leave_the_cards_out():
    assert "cards" not in table("luck-cards").do("play", who="Ana", challenge="door").command


def test_a_player_who_omits_their_name_is_told_of_the_cards():
    with pytest.raises(Refused) as caught:
        table("luck-cards").do_as("ana", "play door")
    assert caught.value.code == "say-which-cards"


def test_completion_offers_the_hand_and_then_none():
    scene = table("luck-cards")
    offered = [one.text for one in complete("play Ana door cards=", scene.rule_set, scene.state)]
    assert offered == [*(card.name for card in scene.state.cast["Ana"].hand), "none"]
