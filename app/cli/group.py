"""The subcommands, and what becomes of their errors."""

import difflib
import errno
import importlib
import io
import os
import re
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from typing import Any, cast

import click

from ...events import SceneLogError
from ...text import Catalogue
from .exits import BAD_INPUT, INTERRUPTED, PIPE_CLOSED, exit_status
from .language import Multilingual, translated

words = Catalogue("storage")

_OPTION = re.compile(r"--|-(?!d[0-9%f])[a-z]", re.IGNORECASE)
"""How an option starts. A negative amount or formula, such as `-1` or `-d4+9`, starts otherwise."""


_SUBCOMMANDS = (
    "audit", "backup", "cut", "demo", "discord", "do", "export", "fairness", "find", "import", "list", "live",
    "nights", "odds", "play", "recap", "replay", "restore", "rules", "run", "serve", "share", "simulate",
    "stats", "whatif",
)  # fmt: skip
"""A subcommand is `NAME_command` in the module `commands.NAME`, which is imported only when needed."""
_KEPT_IN = {
    "export": "replay",
    "import": "import_",
    "list": "scenes",
    "live": "scenes",
    "nights": "looking_back",
    "recap": "looking_back",
    "restore": "backup",
    "share": "scenes",
    "stats": "looking_back",
}
"""The subcommands whose module has another name."""


class _Commands(Multilingual):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := cmd_name.lower()) not in _SUBCOMMANDS:
            near = "".join(difflib.get_close_matches(name, _SUBCOMMANDS, n=1))
            key = "near-command" if near else "no-command"
            ctx.fail(str(words(key, name=repr(cmd_name), near=repr(near))))
        module = importlib.import_module(f"{__package__}.commands.{_KEPT_IN.get(name, name)}")
        return translated(getattr(module, f"{name}_command"))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return name, command, rest if command is None else _options_first(command, rest)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reporting_errors():  # Parsing prints the help and the version.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _reporting_errors():
            return super().invoke(ctx)


def _options_first(command: click.Command, args: list[str]) -> list[str]:
    """Put the options before `--` and the other words, as click takes any word with a minus for one."""
    valued = (one for one in command.params if isinstance(one, click.Option) and not one.is_flag)
    takes_a_value = {name for option in valued for name in option.opts}
    options, others, rest = list[str](), list[str](), iter(args)
    for word in rest:
        if word == "--":
            others += rest
        elif word not in takes_a_value:
            (options if _OPTION.match(word) else others).append(word)
        elif (value := next(rest, None)) is None:
            return [*options, word]  # click says that the value is missing.
        else:
            options += word, value
    return [*options, "--", *others]


@contextmanager
def _reporting_errors() -> Generator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
        return
    except SceneLogError as error:
        message, status = error.localised(), exit_status(error)
    except KeyboardInterrupt:
        message, status = words("interrupted"), INTERRUPTED
    except OSError as error:
        if error.filename is not None:
            message, status = words("file-failed", place=error.filename, cause=error.strerror), BAD_INPUT
        else:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python tries again at exit.
            closed = error.errno in (errno.EPIPE, errno.EBADF)
            message = words("output-closed" if closed else "output-failed", cause=error.strerror)
            status = PIPE_CLOSED if closed else BAD_INPUT
    from ..terminal.output import warn

    with suppress(OSError):  # Standard error may be gone too.
        warn(message)
    raise SystemExit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scenelog")
def main() -> None:
    """Play tabletop scenes into an event log, replay them and audit their rolls.

    LOG is a campaign file or an exported .jsonl scene. New here? Try `scenelog demo`.
    """
    cast("io.TextIOWrapper", sys.stdout).reconfigure(errors="replace")
