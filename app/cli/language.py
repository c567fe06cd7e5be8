"""Choosing the language of a run, and putting click's help and messages into it.

Help is written in English beside its option. `help.po` holds the same English under a key, so a sentence
finds its translation by its text, and one that is reworded has none until someone writes it.
"""

import copy
import locale
import os
import re
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import click

from ...text import LANGUAGES, Catalogue, CatalogueError, language, speaking
from .exits import BAD_INPUT

C = TypeVar("C", bound=click.Command)

words = Catalogue("help")

CLICK_MODULES = (click.core, click.decorators, click.exceptions, click.formatting, click.parser, click.types)
"""The modules of click whose messages are translated."""
_LOCALE = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_PLACEHOLDER = re.compile(r"\b[A-Z]{2,}\b")


def _supported(tag: str) -> str | None:
    """The supported language that a tag such as `pt`, `pt-BR` or `pt_BR.UTF-8` names, if any."""
    code = re.split("[-_.@]", tag.strip().lower())[0]
    return code if code in LANGUAGES else None


def _of_windows() -> str:
    """The user's display language, such as `pt_BR`. Other systems put it in the environment."""
    if sys.platform != "win32":
        return ""
    import ctypes

    return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")


def _of_environment() -> str:
    asked = os.environ.get("SCENELOG_LANG", "")
    if chosen := _supported(asked):
        return chosen
    locales = next(filter(None, map(os.environ.get, _LOCALE)), "") or _of_windows()
    chosen = next(filter(None, map(_supported, locales.split(":"))), "en")
    if asked:
        with speaking(chosen):
            click.echo(f"scenelog: {words('no-language', name=repr(asked), choices=LANGUAGES)}", err=True)
    return chosen


def _of_arguments(arguments: list[str]) -> str | None:
    """Take `--lang` out, wherever it is: click's own complaints about the others must follow it."""
    for at, argument in enumerate(arguments[: (*arguments, "--").index("--")]):
        flag, joined, value = argument.partition("=")
        chosen = _supported(value if joined else "".join(arguments[at + 1 : at + 2]))
        if flag == "--lang" and chosen:
            del arguments[at : at + (1 if joined else 2)]
            return _of_arguments(arguments) or chosen
    return None


class Multilingual(click.Group):
    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        purpose = "The language to read. Otherwise SCENELOG_LANG or the locale decides."
        option = click.Option(["--lang"], type=click.Choice(LANGUAGES), expose_value=False, help=purpose)
        self.params.append(option)

    def main(self, args: Sequence[str] | None = None, *others: Any, **settings: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        arguments = list(sys.argv[1:] if args is None else args)
        try:
            with speaking(_of_arguments(arguments) or _of_environment()):
                return click.Group.main(translated(self), arguments, *others, **settings)
        except CatalogueError as error:  # Caught here, as even the help and other errors read catalogues.
            click.echo(f"scenelog: {error}", err=True)
            raise SystemExit(BAD_INPUT) from None


def translated(command: C) -> C:
    """A copy of a command, with its help in the reader's language."""
    if language() == "en":
        return command
    _translate_click()
    command, context = copy.copy(command), click.Context(command)
    vars(command)["_help_option"] = None  # click keeps it, with its words, from the first use.
    command.help = "\n\n".join(map(_sentence, paragraphs(command)))
    command.options_metavar = _placeholders(command.options_metavar or "")
    if isinstance(command, click.Group):
        command.subcommand_metavar = _placeholders(command.subcommand_metavar)
    command.params = [copy.copy(parameter) for parameter in command.params]
    for parameter in command.params:
        parameter.metavar = _placeholders(parameter.make_metavar(context))
        if isinstance(parameter, click.Option) and parameter.help:
            parameter.help = _sentence(parameter.help)
    return command


def paragraphs(command: click.Command) -> list[str]:
    return [re.sub(r"\n +", "\n", one.strip()) for one in (command.help or "").split("\n\n")]


def key_of(english: str) -> str | None:
    return words.key_of(english.replace("\b", ""))


def _sentence(english: str, count: int | None = None) -> str:
    if (key := key_of(english)) is None:
        return english
    return "\b\n" * english.startswith("\b") + words.template(key, count)


def _placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(lambda found: _sentence(found[0]), text)


@cache
def _translate_click() -> None:
    """Replace click's gettext, which takes only compiled files and one language for each process."""

    def plural(one: str, many: str, count: int) -> str:
        return _sentence(one if count == 1 else many, count)

    for module in CLICK_MODULES:
        vars(module).update(_=_sentence, ngettext=plural)
