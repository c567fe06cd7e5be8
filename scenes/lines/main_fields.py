"""The fields that the bare words of a line fill, which follow from how a command is declared."""

from collections.abc import Collection, Container
from functools import cache

from ..commands import COMMANDS, Command
from ..commands.record import Setup
from ..fields.pairs import holds_tables, item_spec
from ..fields.specs import Spec
from ..fields.types import RUNGS, Written
from ..rules import RuleSet
from ..rules.engine.translating import Fields, all_fields, keywords_of, lexicon_of
from .known_names import IN_A_SCENE


def typed_commands(rules: RuleSet | None) -> dict[str, type[Written]]:
    """The commands that a line can start with, including those of other games."""
    return {"start": Setup, **(COMMANDS if rules is None else rules.vocabulary)}


@cache
def offered_fields(command: type[Written], rules: RuleSet | None) -> Fields:
    """The fields of a command that this game takes."""
    fields = all_fields(command, rules)
    if command is Setup:
        return {**fields, "seed": Spec("name")}
    unused = () if rules is None else rules.unused(command)
    return {name: spec for name, spec in fields.items() if name not in unused}


@cache
def main_fields(command: type[Written], rules: RuleSet | None) -> Fields:
    """The fields that bare words fill. By default: `who`, required fields, recognisable ones, and text."""
    fields = offered_fields(command, rules)
    if issubclass(command, Command) and command.main is not None:
        return {name: fields[name] for name in command.main if name in fields}
    chosen = [
        (name, spec)
        for name, spec in fields.items()
        if spec.shape != "flag"
        and not holds_tables(spec)
        and (spec.required or _recognisable(item_spec(spec)))
    ]
    return dict(
        sorted(chosen, key=lambda one: (one[0] != "who", one[1].shape == "text", not one[1].required))
    )


def plays_cards(do: str, rules: RuleSet | None) -> bool:
    """True if a command takes any number of cards in this game, so that a line has to say which."""
    command = typed_commands(rules)[do]
    if rules is None or not issubclass(command, Command) or not rules.takes(command):
        return False
    cards = offered_fields(command, rules).get("cards")
    return cards is not None and item_spec(cards).refers == "card" and not cards.required


def still_open(main: Fields, table: Container[str], last: str = "") -> Fields:
    """The main fields that can take another word. One that is `usually_one` must be the `last`."""
    return {
        name: spec
        for name, spec in main.items()
        if name not in table or (spec.shape == "list" and (name == last or not spec.usually_one))
    }


def known_words(spec: Spec, rules: RuleSet | None) -> Collection[str]:
    return RUNGS if spec.shape == "difficulty" else keywords_of(spec.choices, spec.refers, rules)


def _recognisable(spec: Spec) -> bool:
    named = spec.shape == "name" and spec.refers in (*IN_A_SCENE, "card")
    return named or spec.shape in ("difficulty", "formula", "word")


def usage_line(word: str, rules: RuleSet | None) -> str:
    """A command's usage in the reader's language, such as `change WHO BY [RESOURCE] [REASON…]`."""
    lexicon, parts = lexicon_of(rules), list[str]()
    for name, spec in main_fields(typed_commands(rules)[word], rules).items():
        part = lexicon.spoken("field", name).upper()
        if spec.shape == "list" or is_prose(name, spec):
            part += "…"
        parts.append(part if spec.required else f"[{part}]")
    return " ".join([lexicon.spoken("do", word), *parts])


def is_prose(name: str, spec: Spec) -> bool:
    """True if a field takes all the words that are left."""
    return spec.shape == "text" or name == "label"
