"""A pseudo-language blots out every word from a catalogue. Any English that is left was not in one."""

import ast
import re
import tomllib

import click
import pytest

from catalogues import calls_with_keys, spellings
from chance import plays
from scenelog.app.cli import main
from scenelog.scenes import Refused, refusals
from scenelog.scenes.files.runner import bundled_scenes
from scenelog.scenes.lines.completion import playable_commands
from scenelog.scenes.rules.engine.translating import any_field
from scenelog.scenes.rules.installed import rule_set_names, rules_named
from scenelog.text import keywords as lexicon
from scenelog.text.messages import Catalogue, language, speaking
from support import DICE_CAST, REACTIONS, cli, start

SUBCOMMANDS = main.list_commands(click.Context(main))
NOT_WORDS = re.compile(
    rf"\b(scenelog|main)( ({'|'.join(SUBCOMMANDS)})\b)?|--[\w-]+|\S+\.(toml|db)\b(\.keys)?"
    r"|[0-9a-f]{12,}|\[\w+(\|\w+)+\]|\bUTC\b"
    rf"|{'|'.join((*rule_set_names(), *bundled_scenes()))}|\S*\dd\d\S*"
)
"""What is typed the same in every language: subcommands, options, files, hashes, formulas and names."""


@pytest.fixture(autouse=True)
def pseudo(monkeypatch):
    template, spoken = Catalogue.template, lexicon._spoken

    def blotted(self, key, count=None):
        sentence = template(self, key, count)
        if language() == "en" or not self.forms(key, "pt"):
            return sentence
        return re.sub(r"((?<!\{)\{[^{}]*\}|</?[a-z]+>)|[^\W\d]", lambda found: found[1] or "░", sentence)

    def blotted_keyword(catalogues, group, name, tongue):
        worded = any(one.forms(f"typed.{group}.{name}", "pt") for one in catalogues)
        worded |= spoken(catalogues, group, name, "pt") != name
        return "░" if worded and tongue == "pt" else spoken(catalogues, group, name, tongue)

    monkeypatch.setattr(Catalogue, "template", blotted)
    monkeypatch.setattr(lexicon, "_spoken", blotted_keyword)


def words_in(text):
    return {word.lower() for word in re.findall(r"[^\W\d_]{3,}", NOT_WORDS.sub(" ", str(text)))}


def left_in(*arguments, stdin=None):
    output = cli("--lang", "pt", *arguments, stdin=stdin).output
    assert "░" in output
    return words_in(output)


def authors_words(value, keywords):
    """What the author of a scene made up: names and texts, but no field and no keyword."""
    if isinstance(value, dict):
        kept = {
            key: one for key, one in value.items() if key not in ("do", "kind", "form", "outcome", "effects")
        }
        return authors_words([*(kept.keys() - keywords), *kept.values()], keywords)
    return (
        set().union(*(authors_words(one, keywords) for one in value))
        if isinstance(value, list)
        else words_in(value)
    )


@pytest.mark.parametrize("name", bundled_scenes())
def test_the_demo(name):
    written = tomllib.loads(bundled_scenes()[name].read_text(encoding="utf-8"))
    rules = rules_named(written.get("rules") or "d20")
    quoted = words_in(rules.source or "")  # An explanation quotes the game's file as it is.
    assert left_in("demo", name) - authors_words(written, any_field(rules).keys()) - quoted == set()


@pytest.mark.parametrize(
    "arguments",
    [
        "list LOG",
        "stats LOG",
        "nights LOG",
        "recap LOG",
        "find LOG farol",
        "fairness LOG",
        "whatif LOG --without 5",
        "odds LOG 2d6!",
        "do LOG corrigir 1 farol definir.texto=farol",
        "backup LOG COPY",
        "simulate FILE --runs 20 --seed 1",
        "simulate FILE --runs 20 --seed 1 --whole --vary elenco.Iara.defesa=8,9",
        "simulate FILE --runs 20 --seed 1 --whole --vary passo.2.nd=5,10",
        "find LOG --kind teste",
    ],
)
def test_the_reports(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    file = bundled_scenes()["o-farol"]
    cli("run", file, "--log", "x.db", "--seed", "4")
    words = [{"LOG": "x.db", "FILE": file, "COPY": "y.db"}.get(word, word) for word in arguments.split()]
    result = cli("--lang", "pt", *words)
    assert result.exit_code == 0, result.output
    assert words_in(result.output) - words_in(tomllib.loads(file.read_text(encoding="utf-8"))) == set()


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_the_help_of_a_subcommand(name):
    assert left_in(name, "--help") | left_in(name, "--hel", "--what") == set()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["replay"],
        ["replay", "a.db", "--to", "x"],
        ["replay", "a.db", "--to"],
        ["replay", "a.db", "x"],
        ["replay", "a.db", "--json=1"],
        ["replay", "a.db"],
        ["serve", "a.db", "--port", "99999"],
        ["import", "a.db"],
        ["demo", "x"],
        ["ru"],
        ["run", "a.toml"],
        ["run", "."],
        ["rules"],
    ],
    ids=" ".join,
)
def test_the_command_line(arguments):
    assert left_in(*arguments) - {*SUBCOMMANDS} == set()


@pytest.mark.parametrize("text", ["x = é", "x = 1 1", "[x", "x", "x = 1\nx = 2", 'x = "', "[[step]]\ndo = 1"])
def test_a_bad_scene_file(tmp_path, text):
    (tmp_path / "x.toml").write_text(f'rules = "d20"\n{text}', encoding="utf-8")
    assert left_in("run", tmp_path / "x.toml") <= {"toml"}


@pytest.mark.parametrize("game", ["attribute-dice", "d20", "luck-cards"])
def test_the_prompt(tmp_path, game):
    manual = [f"help {word}" for word in playable_commands(rules_named(game))]
    asides = [
        "help",
        "status",
        "cast",
        "story",
        "audit",
        "audit 1",
        "odds",
        "odds d6",
        "scene",
        "story x",
        "x",
    ]
    lines = ["scene", "status", f"start X {game}", "cast", "join Zé", "roll d6", "void x", *asides, *manual]
    assert left_in("play", tmp_path / "x.db", stdin="\n".join(lines)) == set()


@pytest.mark.parametrize("game", ["attribute-dice", "d20", "luck-cards"])
def test_the_refusals_of_random_lines(game):
    rules, codes = start(game).rule_set, set()
    values = [
        "Ada",
        "Ben",
        "Ada,Ben",
        "Zé",
        "x",
        "y",
        "1",
        "-1",
        "15",
        "Wits",
        "Lore",
        "AH",
        "d6",
        *rules.kind_named,
    ]
    names = words_in([DICE_CAST, REACTIONS]) - any_field(rules).keys() - {"targeted"}

    def line(chance):
        do = chance.choice(playable_commands(rules)[1:])
        fields = rules.fields_of(rules.vocabulary[do])
        given = {
            name: chance.choice(values)
            for name, spec in fields.items()
            if spec.required or chance.random() < 0.08
        }
        given |= {name: chance.choice(("Ada", "Ben")) for name in sorted(given.keys() & {"who", "helps"})}
        given |= {name: chance.choice("xy") for name in sorted(given.keys() & {"id", "challenge"})}
        given |= {name: chance.choice(list(rules.kind_named)) for name in given.keys() & {"kind"}}
        return "note x" if do == "close" else " ".join([do, *map("=".join, given.items())])

    @plays(6)
    def check(chance):
        scene = start(game, title="X")
        for typed in chance.steps(200, line):
            try:
                scene.do(typed)
            except Refused as refusal:
                codes.add(refusal.code)
                with speaking("pt"):
                    assert words_in(refusal.localised()) - names - words_in(values) == set(), refusal.code

    check()
    assert len(codes) > 25


def test_no_message_is_handed_english_words():
    """It covers every refusal, those that no line above provokes too."""
    handed = [
        (place, ast.unparse(keyword))
        for place, _, _, call in calls_with_keys()
        for keyword in call.keywords
        if keyword.arg not in refusals._KEYWORDS
        and any(re.search("[a-z]{3}", NOT_WORDS.sub("", text)) for text in spellings(keyword.value))
    ]
    assert handed == []
