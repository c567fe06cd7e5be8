"""The public API as lines of `thing: its members`, which is how fixtures/public-api.txt lists it.

After a parameter, `@N` is its position and `?` means optional. After a command's field, `!` means required.
"""

import importlib
import inspect
import re

import click
import msgspec
from pydantic import BaseModel

from scenelog.app.cli import main
from scenelog.app.web.app import ENDPOINTS
from scenelog.scenes import Campaign, commands
from support import ROOT

MODULES = """events projections scenes scenes.commands scenes.rules scenes.odds scenes.odds.models
    scenes.simulation scenes.fairness scenes.looking_back.finding scenes.looking_back.luck app.importers
    app.narration app.testing.conformance"""
FEW_OF = {
    "scenes.rules.games.attribute_dice": "AttributeDice",
    "scenes.rules.games.d10": "D10",
    "scenes.rules.games.d20": "D20",
    "scenes.rules.games.luck_cards": "LuckCards",
    "scenes.files": "check_file CheckedFile Unmet cut_step scene_source",
    "app.narration.posts": "post Post",
    "scenes.looking_back": "list_nights Nights Night NightScene",
    "app.narration.recap": "recap Recap",
    "app.narration.looking_back": "story_of",
    "app.tables": "write_tables",
}
NOT_FOR_USERS = ("architecture.md", "benchmarks.md")
PAGES = [
    page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if page.name not in NOT_FOR_USERS
]
CODE = "\n".join(code for page in PAGES for code in re.findall(r"(?s)```.*?```|`[^`]+`", page))
"""All that the user docs set as code."""
_WORDS = {*re.findall(r"\w+", CODE), *re.findall(r"-*\w[\w-]*", CODE)}


def parameters(function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if one.name not in ("self", "cls"):
            position = "" if one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) else f"@{place}"
            yield f"{one.name}{position}{'' if one.default is one.empty else '?'}"


def lines_of(name, thing):
    if inspect.isfunction(thing):
        yield name, list(parameters(thing))
    elif not inspect.isclass(thing) or issubclass(thing, Exception):
        yield name, []
    elif issubclass(thing, BaseModel):
        yield name, [f"{field}{'!' * info.is_required()}" for field, info in thing.model_fields.items()]
    else:
        own = {key: one for key, one in vars(thing).items() if key[0] != "_"}
        if issubclass(thing, msgspec.Struct | tuple):
            fields = getattr(thing, "__struct_fields__", None) or getattr(thing, "_fields", ())
            yield name, [*fields, *(key for key, one in own.items() if isinstance(one, property))]
            return
        own |= {"__init__": Campaign.__init__} if thing is Campaign else {}
        methods = {key: getattr(one, "__func__", one) for key, one in own.items()}
        calls = {key: inspect.isfunction(one) and ",".join(parameters(one)) for key, one in methods.items()}
        yield name, [key if given is False else f"{key}({given})" for key, given in calls.items()]


_THINGS = {
    f"{name}.{public}": getattr(module, public)
    for name in (*MODULES.split(), *FEW_OF)
    for module in [importlib.import_module(f"scenelog.{name}")]
    for public in (FEW_OF[name].split() if name in FEW_OF else module.__all__)
}


def surface():
    """All that the front doors offer. What the docs show of it is public."""
    for name, thing in _THINGS.items():
        yield from lines_of(name, thing)
    context = click.Context(main)
    for name in main.list_commands(context):
        options = (one for one in main.get_command(context, name).params if isinstance(one, click.Option))
        yield f"$ {name}", [option.opts[0] for option in options]
    yield "routes", [f"{one.method}/{one.path}" for one in ENDPOINTS]


def promises(lines):
    """One for each thing, member and parameter. Whoever may leave a field out may also give it."""
    for thing, members in lines:
        yield thing, ""
        for member in members:
            name, _, given = member.rstrip(")").partition("(")
            yield thing, name.removesuffix("!")
            if thing.startswith("scenes.commands") and not name.endswith("!"):
                yield thing, f"{name} optional"
            yield from ((thing, f"{name}({one})") for one in given.split(",") if one)


def is_shown(thing, member):
    """True if the docs name a promise. A command's class is shown by its word."""
    if thing == "routes":
        return member == "" or member.partition("/")[2] in CODE
    name = thing.removeprefix("$ ").rpartition(".")[2]
    if thing.startswith("scenes.commands"):
        name = getattr(getattr(commands, name, None), "do", name)
    if member.endswith(")") or (member and inspect.isfunction(_THINGS.get(thing))):
        return True  # A function that the docs show keeps its whole signature.
    return member == "__init__" or (member.removesuffix(" optional") or name) in _WORDS
