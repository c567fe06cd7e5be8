"""Commands, fields and keywords in every language: complete, unambiguous, and stored in English."""

import json

import pytest

from catalogues import CATALOGUES
from example_lines import EXAMPLES
from scenelog.app.terminal.interpreter import Interpreter
from scenelog.app.terminal.manual import example_line, purpose
from scenelog.scenes import Campaign
from scenelog.scenes.commands import COMMANDS, Command
from scenelog.scenes.fields.pairs import PAIR, item_spec
from scenelog.scenes.fields.types import RUNGS, Flag, Positive, Who
from scenelog.scenes.lines.completion import complete, playable_commands
from scenelog.scenes.lines.line import localised_line, parse_line
from scenelog.scenes.lines.main_fields import offered_fields, typed_commands, usage_line
from scenelog.scenes.rules import RuleSet
from scenelog.scenes.rules.engine.reading import read_command
from scenelog.scenes.rules.engine.translating import all_fields, keywords_of
from scenelog.scenes.rules.installed import rules_named
from scenelog.text.messages import LANGUAGES, Catalogue, speaking
from support import cli, start

GAMES = ("attribute-dice", "d10", "d20", "luck-cards")
ASIDES = tuple(Interpreter(None).asides)


def choices_in(rules):
    """Each set of names that a word is picked from."""
    yield "do", (*typed_commands(rules), *ASIDES)
    yield from (("word", tuple(RUNGS)), ("word", ("true", "false", "wholly")), ("word", ("none",)))
    tables = [
        {**offered_fields(one, rules), **all_fields(one, rules)} for one in typed_commands(rules).values()
    ]
    tables.append(all_fields(rules.all_options, rules))
    seen = set()  # A consequence can hold consequences.
    for fields in tables:
        yield "field", (*fields, "do", "when", "expect")
        for spec in map(item_spec, fields.values()):
            yield "word", tuple(keywords_of(spec.choices, spec.refers, rules))
            if (model := (spec.inner or spec).model) and model not in seen:
                seen.add(model)
                tables.append(all_fields(model, rules))


@pytest.mark.parametrize("game", GAMES)
def test_every_keyword_has_spellings_that_lead_back_to_it_alone(game):
    rules, faults = rules_named(game), set()
    catalogues = [
        one for path, one in CATALOGUES.items() if game.replace("-", "_") in path or "typed" in path
    ]
    for group, known in set(choices_in(rules)):
        for name, tongue in ((name, tongue) for name in known for tongue in LANGUAGES):
            listed = ",".join(
                form for one in catalogues for form in one.forms(f"typed.{group}.{name}", tongue)
            )
            if any(rules.lexicon.english(group, one.strip(), known) != name for one in listed.split(",")):
                faults.add((group, name))
    assert faults == set()


@pytest.mark.parametrize("tongue", LANGUAGES)
def test_every_field_is_shown_as_a_line_can_have_it(tongue):
    rules = rules_named("luck-cards")
    names = {name for group, known in choices_in(rules) if group == "field" for name in known}
    spoken = [rules.lexicon.spoken("field", name, tongue) for name in names]
    assert [one for one in spoken if not PAIR.fullmatch(f"{one}=1")] == []


def test_no_spelling_is_left_without_its_keyword():
    known = {
        f"typed.{group}.{name}"
        for game in (*GAMES, "fitd")
        for group, names in choices_in(rules_named(game))
        for name in names
    }
    keys = [key for path, one in CATALOGUES.items() if "examples" not in path for key in one.keys()]  # noqa: SIM118
    assert [
        key for key in keys if key.startswith(("typed.do", "typed.field", "typed.word")) and key not in known
    ] == []


STAGED = {
    "en": ("lock", "Acuity Might", "Lockpicking", "Sword", "Rat", "Dazed", "Parry", "Blast"),
    "pt": ("fechadura", "Acuidade Força", "Ladinagem", "Espada", "Rato", "Tontura", "Aparar", "Explosão"),
    "fr": ("serrure", "DEX FOR", "Crochetage", "Épée", "Rat", "Vertige", "Parade", "Explosion"),
}


@pytest.mark.parametrize("tongue", LANGUAGES)
@pytest.mark.parametrize("game", ["d20", "luck-cards"])
def test_each_command_has_a_purpose_and_an_example_that_reads(game, tongue):
    lock, attributes, skill, sword, rat, dazed, parry, blast = STAGED[tongue]
    sheet = {"attributes": dict.fromkeys(attributes.split(), 1), "skills": {skill: 1}, "resources": {"PM": 3}}
    cast = dict.fromkeys(("Íris", "Tomé", rat), sheet | {"attacks": {sword: {}}, "abilities": {blast: {}}})
    scene = start(game, cast=cast, reactions={parry: {"on": "x"}})
    scene.do(f"open {lock} single Íris 5")
    scene.do(f"condition Íris {dazed}")
    rules = scene.rule_set
    for word in playable_commands(rules)[1:]:
        english = purpose(word, rules)
        with speaking(tongue):
            assert read_command(rules, parse_line(example_line(word, rules), rules, scene.state)).do == word
            assert (purpose(word, rules) == english) == (tongue == "en")


SCENES = [
    'title="T"\nrules="luck-cards"\noptions={worst_suit="spades",physical_deck=true}\ncast.A={skills={X=1}}\n'
    '[[step]]\ndo="deal"\nwho="A"\ndraws=["AH","AC","QD","JK1"]\n'
    '[[step]]\ndo="open"\nid="x"\nkind="single"\nnd=10\nstakes={success="!"}\n'
    '[[step]]\ndo="edit"\nwho="A"\nremove="skills.X"',
    'título="T"\nregras="luck-cards"\nopcoes={pior_naipe="espadas",baralho_fisico="sim"}\nelenco.A={perícias={X=1}}\n'
    '[[passo]]\nfazer="distribuir"\nquem="A"\ncompras=["ás de copas","AC","dama de ouros","curinga 1"]\n'
    '[[passo]]\nfazer="abrir"\nid="x"\ntipo="teste de dificuldade"\nnd="comum"\nconsequencias={sucesso="!"}\n'
    '[[passo]]\ndo="editar"\nqui="A"\nremover="perícias.X"',
    'titre="T"\nregles="luck-cards"\noptions={pire_couleur="pique",paquet_physique="oui"}\npersonnages.A={competences={X=1}}\n'
    '[[étape]]\nfaire="distribuer"\nqui="A"\npioche=["as de cœur","A♣","D♦","joker 1"]\n'
    '[[étape]]\nfaire="ouvrir"\nid="x"\ngenre="simple"\nnd="commune"\nenjeux={"réussite"="!"}\n'
    '[[étape]] # é = "\nfaire="modifier"\nqui="A"\nenlever="compétences.X"',
]


def test_a_scene_file_in_any_language_stores_the_same(tmp_path):
    stored = []
    for tongue, text in zip(LANGUAGES, SCENES, strict=True):
        (file := tmp_path / f"{tongue}.toml").write_text(text, encoding="utf-8")
        result = cli("--lang", tongue, "run", file, "--log", file.with_suffix(".db"), "--json")
        assert json.loads(result.stdout)["refused"] == []
        with Campaign(file.with_suffix(".db")) as campaign:
            scene = campaign.scene()
            stored.append((scene.state.options, [step.command for step in scene.steps(start=1)]))
    assert stored[0] == stored[1] == stored[2]


@pytest.mark.parametrize("tongue", LANGUAGES)
@pytest.mark.parametrize("word", COMMANDS)
def test_a_command_told_in_a_language_reads_back(word, tongue):
    rules = rules_named("luck-cards")
    command = read_command(rules, parse_line(EXAMPLES[word] + " cards=none" * (word == "attack"), rules))
    with speaking(tongue):
        assert read_command(rules, parse_line(localised_line(command.recorded(), rules), rules)) == command


def test_a_refusal_names_fields_as_the_reader_types_them():
    scene = start("d20")
    with speaking("pt"), pytest.raises(Exception, match="Did you mean “skill”") as caught:
        scene.do("teste Ada 5 pericai=Lore")
    with speaking("pt"):
        assert caught.value.localised() == "teste não aceita o campo “pericai”. Você quis dizer “perícia”?"


def test_a_games_own_command_is_typed_like_any_other(tmp_path):
    class Pray(Command):
        """Ask for a sign."""

        do = "pray"
        candles: Positive
        who: Who
        aloud: Flag = False

    (tmp_path / "en").mkdir(), (tmp_path / "pt").mkdir()
    for tongue, words in (("en", ("pray", "aloud")), ("pt", ("rezar", "alto"))):
        entries = zip(("do.pray", "field.aloud"), words, strict=True)
        text = "".join(f'msgid "typed.{key}"\nmsgstr "{word}"\n\n' for key, word in entries)
        (tmp_path / tongue / "rules.po").write_text(text)
    rules = type("Pious", (RuleSet,), {"commands": {Pray: None}, "words": Catalogue("rules", tmp_path)})()
    state = start("d20").state
    assert parse_line("rezar ad 3 alto", rules, state) == {
        "do": "pray",
        "who": "Ada",
        "candles": 3,
        "aloud": True,
    }
    assert (usage_line("pray", rules), purpose("pray", rules)) == ("pray WHO CANDLES", "Ask for a sign.")


@pytest.mark.parametrize(
    ("tongue", "typed", "offered"),
    [
        ("en", "test a", ["Ada", "attribute=", "approach=", "advantage"]),
        ("en", "test ada c", ["Climb", "Cid", "challenge="]),
        ("en", "rola", ["rolar"]),
        ("pt", "tes", ["teste"]),
        ("pt", "teste Ada peri", ["perícia="]),
        ("pt", "abrir tipo=s", ["simples", "série"]),
        ("fr", "/lan", ["lancer"]),
        ("fr", "test Ada compétence=l", ["Lore"]),
    ],
)
def test_completion_in_each_language(tongue, typed, offered):
    scene = start("d20")
    with speaking(tongue):
        assert [one.text for one in complete(typed, scene.rule_set, scene.state)] == offered


def test_completion_keeps_a_hidden_sheet_hidden():
    scene = start("d20", "join who=Ghoul hidden skills.Necromancy=2")
    assert [one.text for one in complete("test Ada nec", scene.rule_set, scene.state)] == ["Necromancy"]
    assert complete("test Ada nec", scene.rule_set, scene.seen_by("ana").state) == []


@pytest.mark.parametrize("line", ["story lantern", "mesa agora", "cast Ada", "quit now"])
def test_an_aside_drops_no_word(tmp_path, line):
    result = cli("play", tmp_path / "game.db", stdin=f"start T d20\n{line}\n")
    assert (result.exit_code, f"“{line.split()[1]}” would be lost" in result.stderr) == (2, True)
