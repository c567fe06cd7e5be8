"""Files and lines as people write them, the limits, and fuzzing of our own parsers."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from example_lines import EXAMPLES
from scenelog.scenes import Refused
from scenelog.scenes.commands import COMMANDS, parse_command
from scenelog.scenes.files.runner import bundled_scenes
from scenelog.scenes.lines.line import format_line, parse_line
from scenelog.scenes.rules.games.luck_cards.cards import DECK, read_cards
from support import cli, start

VAULT = bundled_scenes()["the-vault"].read_text(encoding="utf-8")


def run(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return cli("run", tmp_path / name, "--json", "--seed", 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.toml", "\ufeff" + VAULT),
        ("cr.toml", VAULT.replace("\n", "\r")),
        ("crlf.toml", VAULT.replace("\n", "\r\n")),
        (
            "case.toml",
            VAULT.replace("do = ", "Do = ").replace('"test"', '" TEST "').replace("[[step]]", "[[Step]]"),
        ),
        ("decomposed.toml", VAULT.replace('who = "Íris"', 'who = "I\u0301ris"')),
        ("quoted.toml", VAULT.replace("by = 2", 'by = "2"').replace("hold = true", 'hold = "Yes"')),
        ("same.JSON", json.dumps(tomllib.loads(VAULT))),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, content):
    clean = run(tmp_path, "clean.toml", VAULT)
    assert (clean.exit_code, run(tmp_path, name, content).stdout) == (0, clean.stdout)


def scene(**fields):
    return json.dumps({"rules": "d10", **fields})


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.toml", VAULT.encode("latin-1"), "line 1 is not UTF-8"),
        ("a.toml", "title = ", "not valid TOML"),
        ("a.toml", "", "needs “rules”"),
        ("a.json", "[]", "must be a table"),
        ("a.json", '{"rules": "d10", "rules": "d20"}', "given twice"),
        ("a.json", scene(steps=[]), "Did you mean “step”?"),
        ("a.json", scene(cast={"Ana": {"attributes": {"Wits": "d8" + " " * 200}}}), "longer than 200"),
        ("a.json", "SQLite format 3", "this is a campaign file"),
        ("a.json", scene(rules="d-20"), "Did you mean “d20”?"),
        ("a.json", scene(options={"meet_nd": True}), "takes no key “meet_nd”"),
        ("a.json", scene(cast={"Ana": {}, "ANA ": {}}), "already in the scene"),
        ("a.json", scene(cast={"Ana": {"skils": {}}}), "Did you mean “skills”?"),
        ("a.json", scene(title="\ud800"), "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, words):
    result = run(tmp_path, name, content)
    assert (result.exit_code, name in result.stderr, words in result.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("open id=x kind=joint who=Ana,Bo", {"who": ["Ana", "Bo"]}),
        ('open id=x kind=joint who=["Ana, the Red", D\'Arcy]', {"who": ["Ana, the Red", "D'Arcy"]}),
        ("TEST Who=Ana ND=Épica hold faces=6,3", {"nd": 40, "hold": True, "faces": [6, 3]}),
        (
            'test who=A nd=5 modifiers.fog=-1 modifiers."low light"=2',
            {"modifiers": {"fog": -1, "low light": 2}},
        ),
        ("test who=A nd=5 modifiers=fog:-1,cards:2", {"modifiers": {"fog": -1, "cards": 2}}),
        ("test who=A nd=5 modifiers={ fog = -1 }", {"modifiers": {"fog": -1}}),
        ("finish challenge=x tests={Ana={attribute=Wits}}", {"tests": {"Ana": {"attribute": "Wits"}}}),
        ("note text='a \"b\" = c'", {"text": 'a "b" = c'}),
        ("note text=“smart quotes”", {"text": "smart quotes"}),
    ],
)
def test_typed_lines(line, fields):
    assert fields.items() <= parse_command(parse_line(line)).recorded().items()


@pytest.mark.parametrize(
    "line", ["void reason=it fell", 'note text="open', "test who=A who=B", "test faces=[1", ""]
)
def test_unreadable_lines(line):
    with pytest.raises(Refused):
        parse_command(parse_line(line))


@pytest.mark.parametrize("word", COMMANDS)
def test_each_command_survives_being_written_as_a_line(word):
    command = parse_command(parse_line(EXAMPLES[word]))
    assert command.do == word
    assert parse_command(parse_line(format_line(command.recorded()))) == command


names = st.text(min_size=1, max_size=12).map(str.strip).filter(bool)


@given(who=st.lists(names, min_size=1, max_size=3), reason=names)
def test_any_text_survives_being_written_as_a_line(who, reason):
    for table in ({"do": "open", "who": who, "stakes": reason}, {"do": "test", "modifiers": {reason: "1"}}):
        assert parse_line(format_line(table)) == table


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join)


@settings(max_examples=400)
@given(
    st.sampled_from(list(COMMANDS)),
    soup(" who=Ada", " nd=5", " modifiers", " tests", " faces", " hold", " text", *"=.,:\"'[]{} \\"),
)
def test_fuzzed_lines(word, rest):
    table = start("d10")
    try:
        table.do(parse_line(word + rest))
    except Refused as refusal:
        assert (table.last_step, bool(str(refusal))) == (0, True)
    else:
        assert table.audit().ok


@settings(max_examples=300)
@given(st.lists(soup("A", "10", "1", "JK", "h", "S", "♥", " "), max_size=3))
def test_fuzzed_cards(written):
    try:
        assert set(read_cards(written)) <= set(DECK)
    except Refused as refusal:
        assert refusal.code in ("unknown-card", "named-twice")


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["Ada", "x", "single", "d6", "", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["Ada", "skill", ""]), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=400)
@given(word=st.sampled_from(list(COMMANDS)), data=st.data())
def test_fuzzed_field_values(word, data):
    example = parse_line(
        EXAMPLES[word].replace("Íris", "Ada").replace("Tomé", "Ben").replace("Acuity", "Wits")
    )
    field = data.draw(st.sampled_from([*COMMANDS[word].model_fields, "do"]))
    table = start("attribute-dice", "open id=lock kind=single who=Ada nd=5 attribute=Wits")
    try:
        table.do(example | {field: data.draw(values)})
    except Refused as refusal:
        assert (table.last_step, bool(str(refusal))) == (1, True)
    else:
        assert table.audit().ok
