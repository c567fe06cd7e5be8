"""Typed lines: what bare words mean in a scene, and what is refused."""

import json

import pytest
from hypothesis import note

from chance import plays
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.lines.line import parse_line, parse_words
from scenelog.scenes.lines.main_fields import usage_line
from scenelog.scenes.rules.engine.reading import read_command
from scenelog.text.messages import LANGUAGES, speaking
from support import cli

SHEET = {
    "resources": {"PV": 9, "Mana": 4},
    "defence": 10,
    "attacks": {"Sword": {"damage": "d6"}, "Sling": {}},
}
CAST = {
    "Íris": {
        "player": "ana",
        "attributes": {"Acuity": 3, "Força": 1},
        "skills": {"Lockpicking": 2, "Lore": 1},
    },
    "Ana": SHEET | {"player": "bruno"},
    "Old Tom": {},
    "Rat 1": SHEET,
    "Rat 2": SHEET,
    "Bat": SHEET,
    "Bat 2": SHEET,
    "Ghoul": SHEET | {"hidden": True, "skills": {"Necromancy": 3}},
}


def table(rules="d20", campaign=None):
    scene = (campaign or Campaign()).start(title="T", rules=rules, cast=CAST)
    scene.do("open", id="lock", kind="single", who="Íris", nd=10)
    scene.do("open", id="lore", kind="single", who="Íris", nd=10)
    return scene


@pytest.fixture(scope="module")
def scene():
    return table()


def scene_line(scene, line):
    return parse_line(line, scene.rule_set, scene.state)


def command(scene, line):
    return read_command(scene.rule_set, scene_line(scene, line)).recorded()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((line, "roll dice=2d6+3") for line in ("2d6+3", "/roll 2d6+3", "/r 2d6+3", "rolar 2d6+3")),
        ("roll 2d6 + 3", 'roll dice="2d6 + 3"'),
        ("roll 2d6+3 fire bolt", 'roll dice=2d6+3 label="fire bolt"'),
        ("roll 2d6+3 # fire bolt", 'roll dice=2d6+3 label="fire bolt"'),
        ("2d6#oaken door, AC=15 faces=1,2", 'roll dice=2d6 label="oaken door, AC=15" faces=1,2'),
        ("roll 6x 4d6k3", "roll dice=4d6k3 times=6"),
        ("6#4d6k3 # stats", "roll dice=4d6k3 times=6 label=stats"),
        ("roll d10=10 secret", 'roll dice="d10=10" secret=true'),
        ("roll ana 5d10>=8 Bat bites", 'roll who=Ana dice="5d10>=8" label="Bat bites"'),
        ("test iris lock", "test who=Íris challenge=lock"),
        ("test Iris Acuity 15", "test who=Íris attribute=Acuity nd=15"),
        ("test Iris lock adv", "test who=Íris challenge=lock advantage=true"),
        ("test ir lockp forca ND 12 hold", "test who=Íris skill=Lockpicking attribute=Força nd=12 hold=true"),
        ("test iris epic", "test who=Íris nd=40"),
        ("test who=iris attribute=acu nd=5", "test who=Íris attribute=Acuity nd=5"),
        ("test old tom rat2", 'test who="Old Tom" target="Rat 2"'),
        ("test who=Bat 2 nd=5", 'test who="Bat 2" nd=5'),
        ("test Bat 2 15", 'test who="Bat 2" nd=15'),
        ("attack Ana Sword Rat 2", 'attack who=Ana name=Sword target="Rat 2"'),
        ("change Ana -3", "change who=Ana by=-3"),
        ("change Bat 2", "change who=Bat by=2"),
        ("change Ana -3 man", "change who=Ana by=-3 resource=Mana"),
        ("change Ana PV 2 a potion", 'change who=Ana by=2 resource=PV reason="a potion"'),
        ("note the door gives way", 'note text="the door gives way"'),
        (
            'note Ana says "no", the answer is 2 + 2 = 4',
            "note text='Ana says \"no\", the answer is 2 + 2 = 4'",
        ),
        ("note secret « il fait noir »", 'note text="il fait noir" secret=true'),
        ("open Lore2 opposed Ana, Rat 1", 'open id=Lore2 kind=opposed who=Ana,"Rat 1"'),
        ("join hidden Ogre", "join who=Ogre hidden=true"),
        ("reorder Ana before Bat", "reorder who=Ana before=Bat"),
        ("corrigir 2 luz definir.atributo=acu", "correct step=2 reason=luz set.attribute=Acuity"),
        ("void step 2 a slip", 'void step=2 reason="a slip"'),
        ("end turn", "end-turn"),
        ("teste quem=Íris atributo=Força perícia=Lore vantagem nd=fácil", "test Íris Força skill=Lore adv 5"),
        (
            "test qui=Íris attribut=Força competence=Lore avantage=oui nd=5",
            "test Íris Força skill=Lore adv 5",
        ),
        ("ouvrir x test en opposition Ana Bat enjeux.victoire=oui", "open x opposed Ana Bat stakes.won=oui"),
        ("abrir x tipo=série quem=Ana,Bat sucessos=2", "open x series Ana Bat successes=2"),
    ],
)
def test_a_line_means(scene, typed, meant):
    assert command(scene, typed) == command(scene, meant)


@pytest.mark.parametrize(
    ("typed", "code", "named"),
    [
        ("test iris lore", "ambiguous", ["the challenge “lore”", "the skill “Lore”"]),
        ("test rat", "ambiguous", ["Rat 1", "Rat 2"]),
        ("test who=rat nd=5", "ambiguous", ["Rat 1", "Rat 2"]),
        ("test Bat 2", "ambiguous", ["Bat 2", "Bat"]),
        ("attack Ana s Bat", "ambiguous", ["Sword", "Sling"]),
        ("reorder Ana Bat", "ambiguous", ["before=Bat", "after=Bat"]),
        ("change Ana -3 man down", "ambiguous", ["Mana", "reason"]),
        ("roll 2d6 3", "ambiguous", ["times=3", "label=3"]),
        ("void 2 dice fell", "ambiguous", ["step=2", "reason=2 dice fell"]),
        ("note secret door", "flag-or-prose", ["secret"]),
        ("roll d20 stealth secret", "flag-or-prose", ["secret"]),
        ("roll d20 adv", "not-a-label", ["adv"]),
        ("roll dice=2d6 + 3", "not-a-label", ["+"]),
        ("test iris lock banana", "stray-word", ["banana"]),
        ("test iris lock +2", "stray-word", ["+2"]),
        ("test iris 10 15", "stray-word", ["15"]),
        ("test iris Acuety 10", "stray-word", ["Did you mean “Acuity”"]),
        ("change Ana -1,5", "stray-word", ["-1,5"]),
        ("join Rat3,Rat4", "stray-word", ["Rat4"]),
        ("close now", "stray-word", ["now"]),
        ("join who=Rat3,Rat4", "one-name", ["Rat3,Rat4"]),
        ("test Rat 3", "unknown-character", ["Rat"]),
        ("test who=Ana quem=Bat", "key-twice", ["who"]),
        ("open race opposed who.Ana=lost Bat", "key-twice", ["who"]),
        ("roll 2x d6 times=3", "key-twice", ["times"]),
        ("note the door sekret=yes", "unknown-key", ["sekret"]),
        ("/gmroll 2d6", "unknown-command", ["/gmroll"]),
    ],
)
def test_a_line_is_refused(scene, typed, code, named):
    with pytest.raises(Refused) as caught:
        command(scene, typed)
    assert caught.value.code == code
    assert all(word in str(caught.value) for word in named)


def test_a_hard_difficulty_is_not_offered_an_easy_one(scene):
    with pytest.raises(Refused) as caught:
        scene.do("test iris nd=difficile")
    assert "facil" not in str(caught.value)
    assert "Did you mean" not in str(caught.value)


def test_a_player_finds_no_name_on_a_hidden_sheet():
    scene = table()
    assert scene.do("test iris necro 5").command["skill"] == "Necromancy"
    with pytest.raises(Refused) as caught:
        scene.do("test iris necro 5", sender="ana")
    assert "Necromancy" not in json.dumps(caught.value.data())


def test_a_name_that_is_gone_does_not_pass_to_a_longer_one(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign:
        played = table(campaign=campaign)
        for line in ("test iris lock", "open lockbox single Íris 5", "leave Bat", *["note x"] * 300):
            played.do(line)
    for line, refusal in (("test iris challenge=lock", "already ended"), ("change Bat 1", "nobody called")):
        assert refusal in cli("do", tmp_path / "game.db", line).stderr
    assert "lockbox" in cli("do", tmp_path / "game.db", "test", "iris", "lockb").stdout


def test_a_shells_word_with_spaces_was_quoted(scene):
    typed = parse_words(["note", "a secret", "secret"], scene.rule_set, scene.state)
    assert typed == {"do": "note", "text": "a secret", "secret": True}


@pytest.mark.parametrize("written", ["A♥", "ah", "ás de copas", "as de cœur", "As de coeur", "ace of hearts"])
def test_cards_by_name(written):
    scene = table("luck-cards")
    for line in (f"play ana 10 {written} 10 de paus", f"play ana nd=10 cards={written} R♣"):
        assert command(scene, line)["cards"][0] == "AH"


@pytest.mark.parametrize("line", ["play ana 10 AC", "play ana 10 cards=7S,AC", "deal ana AC"])
def test_ac_is_clubs_but_asks_where_it_reads_as_hearts(line):
    scene = table("luck-cards")
    assert "AC" in str(command(scene, line))
    for tongue in ("pt", "fr"):
        with speaking(tongue), pytest.raises(Refused, match="A♥ or A♣"):
            command(scene, line)


def test_the_start_of_a_needed_name_may_spell_a_card():
    scene = table("luck-cards")
    scene.do("edit Ana attacks.Adze.damage=d4")
    assert command(scene, "attack ana ad bat ad") == command(scene, "attack Ana Adze Bat cards=AD")


def test_help_shows_the_bare_form(scene):
    assert usage_line("change", scene.rule_set) == "change WHO… BY [RESOURCE] [REASON…]"
    with speaking("pt"):
        assert usage_line("attack", scene.rule_set) == "atacar QUEM NOME ALVO"


@pytest.mark.parametrize("rules", ["d20", "luck-cards"])
def test_any_line_is_taken_or_refused_and_drops_no_word(rules):
    scene, taken = table(rules), 0
    rule_set, state = scene.rule_set, scene.state
    pieces = [
        *(
            "iris",
            "Ana",
            "Bat",
            "Rat",
            "2",
            "15",
            "-3",
            "lock",
            "lo",
            "Acu",
            "Sword",
            "adv",
            "secret",
            "nd",
            "de",
        ),
        *("2d6", "d", "+", "6x", "#", "6#", "as", "copas", "AC", "A♥", "quem=Ana", "nd=5", "who=", "single"),
        *(
            '"',
            '""',
            "«",
            "»",
            ",",
            "=",
            ".",
            "{",
            "]",
            "\u0301",
            "\ud800",
            "²",
            "modifiers.x=1",
            "cards={a=1}",
        ),
    ]

    @plays(800)
    def check(chance):
        nonlocal taken
        words = [chance.choice([*rule_set.vocabulary, "/r", "2d6", "start", ""])]
        words += chance.choices(pieces[: chance.choice((15, 29, 99))], k=chance.randint(0, 5))
        line = "".join(word + chance.choice(("", " ", " ", " ", " ", " ")) for word in words)
        note(ascii(line))
        with speaking(chance.choice(LANGUAGES)):
            try:
                typed = parse_line(line, rule_set, state)
                taken += 1
                longer = parse_line(f"{line} zzz", rule_set, state)
            except Refused as refusal:
                assert refusal.localised().endswith((".", "?"))
            else:
                assert "zzz" in str(longer) and longer != typed

    check()
    assert taken > 60


def test_a_long_line_is_refused_at_a_limit(scene):
    with pytest.raises(Refused, match="more than 1,000 bare words"):
        scene_line(scene, "open x single " + "Bat 2 " * 15_000)
