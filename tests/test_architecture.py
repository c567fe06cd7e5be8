"""The folders depend on each other in one direction, and light commands stay light."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from scenelog.scenes import Campaign, rules
from support import FIXTURES, ROOT

LAYERS = ("events", "projections", "scenes", "app")
GAMES = ("attribute_dice", "luck_cards", "d20", "d10")
EFFECTS = {"time", "datetime", "random", "secrets", "os", "pathlib", "sqlite3", "sys"}
HEAVY = {"starlette", "uvicorn", "jinja2", "numpy", "prompt_toolkit"}


def module_of(file):
    return ".".join(["scenelog", *file.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")


MODULES = {module_of(file): file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")}


@cache
def imported_by(file):
    """Pairs of a module and the name taken from it. `from x import y` counts as `x.y` if that is a module."""
    package, found = ".".join(["scenelog", *file.relative_to(ROOT).parent.parts]), set()
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {(alias.name, "") for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for name in (alias.name for alias in node.names):
                found.add((f"{source}.{name}", "") if f"{source}.{name}" in MODULES else (source, name))
    return found


def imports(folder):
    return {module for file in (ROOT / folder).rglob("*.py") for module, _ in imported_by(file)}


def within(module, *packages):
    return any(f"{module}.".startswith(f"scenelog.{package}.") for package in packages)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_those_before_it(layer):
    used = {name.split(".")[1] for name in imports(layer) if name.startswith("scenelog.")}
    assert used == set(LAYERS[: LAYERS.index(layer) + 1])


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: {one for one, _ in imported_by(file) if one in MODULES} for name, file in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.parametrize("folder", ["projections", "scenes/rules"])
def test_folds_and_rules_have_no_storage_clock_or_chance(folder):
    used = imports(folder)
    assert used & EFFECTS == set()
    assert {one for one in used if within(one, "events.store", "scenes.storage")} <= {
        "scenelog.events.store.codec"
    }


def test_the_app_has_no_way_in_that_a_users_program_lacks():
    assert {one for one in imports("app") if within(one, "events.store", "scenes.storage")} == set()
    assert [
        name for name, file in MODULES.items() if within(name, "app") and "PrivateUsage" in file.read_text()
    ] == []


@pytest.mark.parametrize("game", GAMES)
def test_a_built_in_game_uses_only_the_public_contract(game):
    public = ("events", "projections", "scenes.commands", "scenes.rules", "scenes.odds", "scenes.odds.models")
    private = {
        (module, name)
        for file in (ROOT / "scenes/rules" / game).rglob("*.py")
        for module, name in imported_by(file)
        if module in MODULES
        and not within(module, f"scenes.rules.{game}")
        and not (
            module.removeprefix("scenelog.") in public and name in __import__(module, fromlist=[name]).__all__
        )
    }
    assert (private, "RuleSet" in rules.__all__) == (set(), True)


def test_no_game_is_known_outside_its_folder():
    games = [f"scenes.rules.{game}" for game in GAMES]
    others = {name: file for name, file in MODULES.items() if not within(name, *games)}
    assert [
        name for name, file in others.items() if any(within(one, *games) for one, _ in imported_by(file))
    ] == []
    for game in GAMES:  # A model's path is text, which no import shows.
        strangers = (file for name, file in MODULES.items() if not within(name, f"scenes.rules.{game}"))
        assert [file for file in strangers if f"scenes.rules.{game}" in file.read_text()] == []
    named = re.compile(r"""["'](attribute-dice|luck-cards|percentile)["']""")
    assert [name for name, file in others.items() if named.search(file.read_text())] == []


def test_the_verifier_needs_only_the_standard_library():
    assert {name.split(".")[0] for name in imports("verifier")} <= sys.stdlib_module_names


def test_replay_pays_for_no_web_simulator_or_other_game():
    program = "import sys, scenelog.app.cli as cli; cli.main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", program, "replay", FIXTURES / "the-vault.scene.jsonl"]
    loaded = set(
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    )
    assert "scenelog.scenes.rules.games.attribute_dice" in loaded
    assert not loaded & {*HEAVY, "scenelog.scenes.rules.games.d20"}


STEP_WATCHED = """
import atexit, sys
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
atexit.register(lambda: print(*sys.modules, *opened, sep="\\n"))
from scenelog.app.cli.__main__ import run
run()
"""


def test_a_step_loads_only_what_it_needs(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign:
        campaign.start(title="Quick", rules="d20")
    command = [sys.executable, "-c", STEP_WATCHED, "do", tmp_path / "game.db", "roll dice=d6"]
    used = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    idle = (
        *("scenes.audit", "scenes.importing", "scenes.odds", "scenes.simulation", "scenes.moves"),
        *("scenes.revising.correcting", "scenes.revising.whatif", "app.importers", "app.web"),
        *(f"scenes.rules.{game}" for game in GAMES if game != "d20"),
    )
    assert "scenelog.scenes.rules.games.d20" in used
    assert [name for name in used if within(name, *idle) or name in HEAVY] == []
    catalogues = {Path(name).parent.name for name in used if name.endswith(".po")}
    packages = {Path(name).parent.name for name in used if name.endswith("entry_points.txt")}
    assert catalogues == {"en"}
    assert {re.split("[-.]", name)[0] for name in packages} == {"scenelog"}
