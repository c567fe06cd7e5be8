"""The examples in the README and docs run, and the docs leave nothing out.

Each page runs in an empty folder, block by block. `file=NAME` saves a block, `python` executes it, and
`console` runs each `$` line and compares the output, in which `…` stands for any text. A command must
exit with 0, unless the next line is `$ echo $?`, which shows its status.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import scenelog.events
from scenelog.app.cli import main
from scenelog.scenes.commands import COMMANDS, SheetFields
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)
"""A command, its output, and the exit status if the page shows one."""


def page(name):
    return next(file for file in PAGES if file.name == name).read_text(encoding="utf-8")


def shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "90", "SCENELOG_CHECKOUT": str(ROOT), "CI": ""}
    bash = ["bash", "-e", "-o", "pipefail", "-c", f"exec 2>&1; {command}"]
    return subprocess.run(bash, env=environment, stdout=subprocess.PIPE, text=True)


def check_console(block):
    for command, expected, status in re.findall(EXAMPLE, block):
        done = shell(command)
        assert matches(expected, done.stdout), f"$ {command}\n{done.stdout}"
        assert done.returncode == int(status or 0), f"$ {command}\n{done.stdout}"


def matches(expected, printed):
    pattern = ".*?".join(re.escape(piece.strip("\n")) for piece in expected.strip().split("…"))
    return re.fullmatch(pattern, re.sub(r" +\n", "\n", printed).strip(), re.DOTALL)


@pytest.mark.parametrize(
    "file",
    [one for one in PAGES if re.search("```(console|python)", one.read_text(encoding="utf-8"))],
    ids=lambda file: file.name,
)
@pytest.mark.posix
def test_the_examples_run(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for info, block in re.findall(
        r"^```(.*)\n((?s:.*?))^```$", file.read_text(encoding="utf-8"), re.MULTILINE
    ):
        if "file=" in info:
            Path(info.partition("file=")[2]).write_text(block, encoding="utf-8")
        elif info == "python":
            exec(compile(block, str(file), "exec"), namespace)
        elif info == "console":
            check_console(block)


@pytest.mark.parametrize(
    "block", ["$ true\n$ false\n$ true\n", "$ false | cat\n", "$ false; true\n", "$ true\n$ echo $?\n1\n"]
)
@pytest.mark.posix
def test_an_example_with_another_exit_status_fails(block):
    with pytest.raises(AssertionError):
        check_console(block)


def anchors(file):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"^```(?s:.*?)^```$", "", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(file, link):
    path, _, anchor = link.partition("#")
    target = file.parent / path if path else file
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    links = re.findall(r"\]\((?!https?:)([^)]+)", file.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(file, link)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [file.name for file in PAGES[1:] if f"({file.relative_to(ROOT).as_posix()})" not in readme] == []


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_every_subcommand_and_option_is_documented(name):
    [row] = [line for line in page("cli.md").splitlines() if line.startswith(f"| `scenelog {name}")]
    usage, _, shared = row.split(" | ", 2)
    parameters = main.get_command(click.Context(main), name).params
    options = {one.opts[-1] for one in parameters if isinstance(one, click.Option)}
    assert set(re.findall("--[a-z-]+", usage + shared)) == options


@pytest.mark.parametrize("word", COMMANDS)
def test_every_command_and_field_is_documented(word):
    [row] = [line for line in page("commands.md").splitlines() if line.startswith(f"| `{word}` |")]
    if "(abilities.md#" in row:
        row += " ".join(re.findall(r"`(\w+)", page("abilities.md")))
    row = row.replace("#fields-of-each-kind", page("commands.md").split("\n### ")[1].split("\n## ")[0])
    row = row.replace("*sheet*", " ".join(SheetFields.model_fields))
    row = row.replace("*dice*", "dice attribute skill modifiers situation advantage disadvantage faces")
    row = row.replace("*manner*", "approach hold secret label hidden technical stakes")
    row = row.replace("*trying*", "modifiers advantage disadvantage situation cards draws *typed*")
    row = row.replace("*typed*", "faces damage_faces")
    assert [field for field in COMMANDS[word].model_fields if not re.search(rf"\b{field}\b", row)] == []


def test_every_event_and_field_is_documented():
    text = page("log-format.md") + re.sub(r"`(\w+) =", r"`\1`", page("abilities.md"))
    stored = [
        name
        for name in scenelog.events.__all__
        if hasattr(getattr(scenelog.events, name), "__struct_fields__")
    ]
    for name in stored:
        fields = getattr(getattr(scenelog.events, name), "__struct_fields__", ())
        assert [word for word in (name, *fields) if not re.search(f"`{word}[`(]", text)] == []


def test_every_rule_that_the_code_cites_is_in_the_reference():
    source = "".join(
        file.read_text(encoding="utf-8")
        for folder in ("scenes/rules", "app/narration")
        for file in (ROOT / folder).rglob("*.py")
    )
    cited = set(re.findall(r"\b[TKHACDRPNEG][0-9]{1,2}\b", source)) - {"D10", "D20"}
    assert len(cited) > 35
    assert cited <= set(
        re.findall(
            r"\*\*(\w+)\*\*", page("rules.md") + page("dice.md") + page("abilities.md") + page("games.md")
        )
    )
