"""The public API as lines of `thing: its members`, which is how fixtures/public-api.txt lists it.

After a parameter, `@N` is its position and `?` means optional. After a command's field, `!` means required.
"""

import importlib
import inspect

import click
import msgspec
from pydantic import BaseModel

from scenelog.app.cli import main
from scenelog.app.web.app import ENDPOINTS
from scenelog.scenes import Campaign

MODULES = """events projections scenes scenes.commands scenes.rules scenes.odds scenes.simulation
    scenes.fairness app.importers app.testing.conformance"""
FEW_OF = {
    "scenes.looking_back.finding": "find Found",
    "scenes.looking_back.luck": "stats Stats Luck",
    "app.narration": "narrate plain speaking",
    "app.narration.recap": "recap Recap",
}
# The state's classes also carry what the rules need, which is not promised.
OF_STATE = {
    "State": "step closed characters rolls challenges turns acts hands decks luck",
    "Character": "name sheet resources conditions down",
    "Roll": "step who faces cards kept total critical outcome margin voided superseded origin secret "
    "label dealt corrected",
    "Challenge": "kind nd outcome winner successes failures waiting balance elapsed total",
    "Turns": "round order current actions effects",
    "Act": "who name status",
    "Card": "name",
}
# These members are for the rest of scenelog. No page names them, and they may change.
UNPROMISED = {
    "Campaign": "check_in_place stage served",
    "Catalogue": "keys key_of forms template",
    "Message": "pieces catalogue",
    "Kind": "unpacked",
    "RuleSet": "lexicon vocabulary attempt takes unused options_of options_at has_nd offers",
    "Table": "past new_key contribution",
    "Simulation": "check_open_to",
}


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
    elif thing.__module__.startswith("scenelog.projections"):
        yield name, [one for one in OF_STATE[thing.__name__].split() if hasattr(thing, one)]
    else:
        internal = UNPROMISED.get(thing.__name__, "").split()
        own = {key: one for key, one in vars(thing).items() if key[0] != "_" and key not in internal}
        if issubclass(thing, msgspec.Struct | tuple):
            fields = getattr(thing, "__struct_fields__", None) or getattr(thing, "_fields", ())
            yield name, [*fields, *(key for key, one in own.items() if isinstance(one, property))]
            return
        own |= {"__init__": Campaign.__init__} if thing is Campaign else {}
        methods = {key: getattr(one, "__func__", one) for key, one in own.items()}
        calls = {key: inspect.isfunction(one) and ",".join(parameters(one)) for key, one in methods.items()}
        yield name, [key if given is False else f"{key}({given})" for key, given in calls.items()]


def surface():
    for name in (*MODULES.split(), *FEW_OF):
        module = importlib.import_module(f"scenelog.{name}")
        for public in FEW_OF[name].split() if name in FEW_OF else module.__all__:
            yield from lines_of(f"{name}.{public}", getattr(module, public))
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
