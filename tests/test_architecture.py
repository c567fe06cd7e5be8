"""No import runs up a floor, the app keeps to the front doors, and light commands stay light."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

from scenelog.scenes import Campaign
from support import FIXTURES, ROOT

LAYERS = ("text", "events", "projections", "scenes", "app")
FLOORS = {
    "scenelog": LAYERS,
    "scenelog.scenes": (
        *("refusals", "steps", "fields", "documents", "dice", "commands", "rules", "secrecy", "games"),
        *("house_rules", "sheet_files", "lines", "moves"),
        *("corrections", "storage", "audit", "session", "scene", "selection", "campaign", "odds"),
        *("fairness", "files", "importing", "simulation", "looking_back"),
    ),
    "scenelog.scenes.rules": (
        *(
            "engine",
            "common",
            "kinds",
            "consequences",
            "finish",
            "plans",
            "fight",
            "offstage",
            "decide",
            "guard",
            "game_files",
            "installed",
            "stray_names",
            "warnings",
        ),
        "games",
    ),
    "scenelog.app": (
        *("escaping", "logs", "replacing", "narration", "tables", "spreadsheets"),
        *("importers", "terminal", "web", "discord", "cli", "testing"),
    ),
}
"""The parts of each package, lowest first. A part imports only those before it."""
SIDE_DOORS = {
    *("scenes.looking_back.finding", "scenes.looking_back.luck", "scenes.looking_back.highlights"),
    "scenes.session.acting",
}
GAMES = ("attribute_dice", "luck_cards", "d20", "d10")
EFFECTS = {"time", "datetime", "random", "secrets", "os", "pathlib", "sqlite3", "sys"}
HEAVY = {"discord", "starlette", "uvicorn", "jinja2", "numpy", "openpyxl", "prompt_toolkit", "sqlite_utils"}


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
                is_module = f"{source}.{name}" in MODULES and name not in ("fold", "report")  # Functions too.
                found.add((f"{source}.{name}", "") if is_module else (source, name))
    return found


def imports(folder):
    return {module for file in (ROOT / folder).rglob("*.py") for module, _ in imported_by(file)}


def within(module, *packages):
    return any(f"{module}.".startswith(f"scenelog.{package}.") for package in packages)


def part_of(module, package):
    return module.removeprefix(f"{package}.").partition(".")[0] if module.startswith(f"{package}.") else None


@pytest.mark.parametrize("package", FLOORS)
def test_every_part_has_a_floor(package):
    assert {part_of(module, package) for module in MODULES} - {None} == set(FLOORS[package])


@pytest.mark.parametrize("package", FLOORS)
def test_no_import_runs_up_a_floor(package):
    """A package's own `__init__` gathers all its floors, so only its top one may import that."""
    floor = {part: number for number, part in enumerate(FLOORS[package])}
    upward = [
        (name, other)
        for name, file in MODULES.items()
        for other, _ in imported_by(file)
        if (own := part_of(name, package)) and (other == package or part_of(other, package))
        if floor.get(part_of(other, package), len(floor) - 1) > floor[own]
    ]
    assert upward == []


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


def is_front_door(module):
    """A layer or a floor of `scenes`. A few modules are doors too, so that their floor loads quickly."""
    path = module.removeprefix("scenelog.")
    return path in LAYERS or re.fullmatch(r"scenes\.\w+", path) or path in SIDE_DOORS


def back_doors(folder):
    """What a folder takes from the rest of scenelog, other than the names in a front door's `__all__`."""
    own = module_of(ROOT / folder / "__init__.py").removeprefix("scenelog.")
    return sorted(
        (module, name)
        for file in (ROOT / folder).rglob("*.py")
        for module, name in imported_by(file)
        if module in MODULES and not within(module, own)
        if not is_front_door(module) or name not in ("", *getattr(import_module(module), "__all__", ()))
    )


def test_the_app_uses_only_the_librarys_front_doors():
    assert back_doors("app") == []
    assert {one for one in imports("app") if within(one, "scenes.storage")} == set()
    assert [
        name for name, file in MODULES.items() if within(name, "app") and "PrivateUsage" in file.read_text()
    ] == []


@pytest.mark.parametrize("game", GAMES)
def test_a_built_in_game_uses_only_the_front_doors(game):
    assert back_doors(f"scenes/rules/games/{game}") == []


def test_no_game_is_known_outside_its_folder():
    named = re.compile(r"""rules\.games\.|["'](attribute-dice|luck-cards|percentile)["']""")
    others = {name: file for name, file in MODULES.items() if not within(name, "scenes.rules.games")}
    assert [name for name, file in others.items() if named.search(file.read_text(encoding="utf-8"))] == []


def test_only_one_loop_applies_what_the_rules_decide():
    """The others that call `decide` only look at what it would give."""
    deciding = {
        name for name, file in MODULES.items() if any(one == "decide" for _, one in imported_by(file))
    }
    applying = {
        name
        for name, file in MODULES.items()
        if any(one in ("evolve", "reapply") for _, one in imported_by(file))
    }
    assert ("scenelog.scenes.rules.decide" in applying, deciding & applying) == (True, set())


def test_the_projections_know_no_outcome_by_name():
    texts = {
        node.value
        for file in (ROOT / "projections").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant)
    }
    assert ("outcome" in texts, texts & {"success", "failure"}) == (True, set())


def test_no_docstring_leans_on_what_is_around_it():
    leaning = re.compile(r"(It|Its|They|Their|Those|These|The same)\b|[A-Z]\d+\b")
    assert [
        (name, node.lineno)
        for name, file in MODULES.items()
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node.value.value, str) and leaning.match(node.value.value)
    ] == []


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
        *("scenes.corrections.correcting", "scenes.corrections.whatif", "app.importers", "app.web"),
        *(f"scenes.rules.games.{game}" for game in GAMES if game != "d20"),
    )
    assert "scenelog.scenes.rules.games.d20" in used
    assert [name for name in used if within(name, *idle) or name in HEAVY] == []
    catalogues = {Path(name).parent.name for name in used if name.endswith(".po")}
    packages = {Path(name).parent.name for name in used if name.endswith("entry_points.txt")}
    assert catalogues == {"en"}
    assert {re.split("[-.]", name)[0] for name in packages} == {"scenelog"}
