"""The command line under the conditions of Windows, imitated where this is another system."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from scenelog.app.cli import language, main
from scenelog.app.cli.commands import files_argument
from support import SCENELOG, cli


@pytest.mark.parametrize("line", ["audit game.db", "replay game.db --lang fr", "do game.db roll 1d1-2 李"])
def test_redirected_output_is_utf_8_whatever_the_code_page(game, line):
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run([*SCENELOG, *line.split()], env=legacy, capture_output=True, check=True).stdout
    signs = {"audit": "✓", "replay": "Í→", "do": "−李"}[line.split()[0]]
    assert set(signs) <= set(printed.decode())


def test_a_redirected_error_is_utf_8_too(game):
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*SCENELOG, "list", "Łódź.db"], env=legacy, capture_output=True)
    assert "Łódź.db" in done.stderr.decode()


@pytest.mark.parametrize("encoding", ["cp1252", "cp850", "ascii"])
def test_a_terminal_that_lacks_a_sign_shows_a_stand_in(game, encoding):
    def shown(line):
        return CliRunner(charset=encoding).invoke(main, line.split()).stdout

    assert "  ok The bytes are intact" in shown("audit game.db")
    rolled = shown("do game.db roll 1d1-2 李")
    assert ("= -1" in rolled, "\\u674e" in rolled, "?" in rolled) == (True, True, False)
    assert shown("replay game.db --lang fr").count("?") == cli("replay", game, "--lang=fr").stdout.count("?")


@pytest.mark.parametrize(
    ("windows", "environment", "said"),
    [
        (0x0416, {}, "não existe"),
        (0x0C0C, {}, "n’existe pas"),
        (0x0407, {}, "no such file"),
        (0x0416, {"LANG": "en_GB.UTF-8"}, "no such file"),
        (0x0416, {"SCENELOG_LANG": "en"}, "no such file"),
    ],
)
def test_windows_display_language_counts_when_no_variable_is_set(monkeypatch, windows, environment, said):
    for name in ("SCENELOG_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, environment.get(name, ""))
    kernel32 = SimpleNamespace(GetUserDefaultUILanguage=lambda: windows)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(language, "sys", SimpleNamespace(platform="win32", argv=sys.argv))
    assert said in cli("list", "absent.db").stderr


@pytest.mark.parametrize(
    ("given", "found"),
    [
        (["*.toml"], ["1.toml", "2.toml", "[1].toml", "b.toml"]),
        (["b.toml", "?.toml"], ["b.toml", "1.toml", "2.toml", "b.toml"]),
        (["[1].toml"], ["[1].toml"]),
        (["*.json"], ["*.json"]),
    ],
)
def test_a_pattern_that_the_shell_left_alone_stands_for_its_files(tmp_path, monkeypatch, given, found):
    monkeypatch.chdir(tmp_path)
    for name in ("b.toml", "2.toml", "[1].toml", "1.toml"):
        Path(name).touch()
    command = click.command(files_argument(lambda files: files))
    assert command(given, standalone_mode=False) == tuple(map(Path, found))


def test_run_plays_the_files_that_a_pattern_stands_for(game):
    for name in ("the-ferry", "o-farol"):
        cli("demo", name, "--source", "-o", f"{name}.toml")
    printed = cli("run", "*.toml", "--json", "--keep-going").stdout
    assert [json.loads(line)["scene"] for line in printed.splitlines()] == ["o-farol", "the-ferry"]
