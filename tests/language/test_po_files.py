"""Every valid spelling of a `.po` file is read, and a broken file is named with its line."""

import json
import re
import shutil

import pytest

from scenelog.app.cli import language as cli_language
from scenelog.scenes.rules import RuleSet
from scenelog.text.messages import Catalogue, CatalogueError, speaking
from support import ROOT, cli

PLAIN = 'msgid "a"\nmsgstr "one two"\n'
PLURAL = 'msgid "a"\nmsgid_plural "a"\nmsgstr[0] "first"\nmsgstr[1] "second"\n'
SPELLINGS = {
    "indented entry": '  msgid "a"\n  msgstr "one two"\n',
    "indented continuation": 'msgid "a"\nmsgstr "one "\n       "two"\n',
    "aligned strings": 'msgid  "a"\nmsgstr "one two"\n',
    "trailing space": 'msgid "a" \nmsgstr "one two"\n',
    "blank line inside": 'msgid "a"\n\nmsgstr "one two"\n',
    "after a fuzzy obsolete entry": f'#, fuzzy\n#~ msgid "b"\n#~ msgstr "old"\n{PLAIN}',
    "continued key": 'msgid ""\n"a"\nmsgstr ""\n"one "\n"two"\n',
    "context": f'msgctxt "story"\n{PLAIN}',
    "no blank line between": f'msgid "b"\nmsgstr "other"\n{PLAIN}',
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "tight comments": f"#note\n#.note\n#:file.py:1\n#,python-brace-format\n{PLAIN}#end",
}
BROKEN = {
    "open quote": b'msgid "b"\nmsgstr "other\n',
    "bare quote": b'msgid "b"\nmsgstr "an "other" one"\n',
    "unknown escape": b'msgid "b"\nmsgstr "caf\\u00e9"\n',
    "unknown keyword": b'msgid "b"\nmsgtsr "other"\n',
    "no sentence": b'msgid "b"\nmsgid "c"\nmsgstr "other"\n',
    "latin-1": b'msgid "b"\nmsgstr "caf\xe9"\n',
    "plural rule": b'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=many;\\n"\n',
}


def catalogue(folder, **files):
    for tongue, text in files.items():
        (folder / tongue).mkdir()
        (folder / tongue / "rules.po").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Catalogue("rules", folder)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_valid_spelling_is_read(tmp_path, spelling):
    assert str(catalogue(tmp_path, en=SPELLINGS[spelling])("a")) == "one two"


def test_escapes_are_undone(tmp_path):
    words = catalogue(tmp_path, en=r'msgid "a"' + "\n" + r'msgstr "\"x\"\t\\n\n\v"')
    assert str(words("a")) == '"x"\t\\n\n\v'


@pytest.mark.parametrize("marks", ["#, fuzzy\n", "#,fuzzy\n", '#, fuzzy\nmsgctxt "story"\n', "#~ "])
def test_a_fuzzy_or_obsolete_entry_falls_back_to_english(tmp_path, marks):
    entry = f'{marks}msgid "a"\n{marks if marks == "#~ " else ""}msgstr "un deux"\n'
    with speaking("fr"):
        assert str(catalogue(tmp_path, en=PLAIN, fr=entry)("a")) == "one two"


@pytest.mark.parametrize(("rule", "count", "said"), [("n > 1", 0, "first"), ("n", 5, "second")])
def test_the_plural_rule_of_a_fuzzy_header_picks_a_form_that_exists(tmp_path, rule, count, said):
    header = f'#, fuzzy\nmsgid ""\nmsgstr "Plural-Forms: nplurals=2; plural={rule};\\n"\n\n'
    assert str(catalogue(tmp_path, en=header + PLURAL)("a", count=count)) == said


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_is_named_with_its_line_once_it_is_needed(tmp_path, fault):
    words = catalogue(tmp_path, en=PLAIN, fr=f"{PLAIN}\n".encode() + BROKEN[fault])
    assert str(words("a")) == "one two"
    with pytest.raises(CatalogueError, match=re.escape(f"{tmp_path / 'fr' / 'rules.po'}, line 5:")):
        words.check()


def test_the_command_line_names_a_broken_catalogue_without_a_traceback(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "text/locales/en", tmp_path / "en")
    (tmp_path / "fr").mkdir()
    (tmp_path / "fr/help.po").write_bytes(BROKEN["open quote"])
    monkeypatch.setattr(cli_language, "words", Catalogue("help", tmp_path))
    result = cli("--lang", "fr", "--help")
    assert result.exit_code == 2
    assert result.stderr.startswith(f"scenelog: {tmp_path / 'fr/help.po'}, line 2:")


def test_a_game_with_a_broken_catalogue_is_named_and_starts_no_scene(install, tmp_path):
    words = catalogue(tmp_path, en=PLAIN, fr=BROKEN["open quote"])
    install(type("Garbled", (RuleSet,), {"name": "garbled", "words": words}))
    said = cli("do", tmp_path / "game.db", "start title=T rules=garbled").stderr
    assert "garbled" in said
    assert f"{tmp_path / 'fr/rules.po'}, line 2:" in said
    assert [one["name"] for one in json.loads(cli("rules", "--json").stdout)["broken"]] == ["garbled"]
    assert not (tmp_path / "game.db").exists()
