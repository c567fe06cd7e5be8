"""The `scenelog` command and its exit statuses. Imports are lazy, so that Ctrl-C is handled at once."""

REFUSED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def __getattr__(name: str) -> object:
    """Import `main`, the click group, when it is first asked for."""
    if name != "main":
        raise AttributeError(name)
    from .group import main

    return main


class ExitAfterOutput(SystemExit):
    """An exit after output that is whole, whatever the status. The file that `-o` names is still written."""


def exit_status(error: Exception) -> int:
    from ...events.errors import Broken
    from ...scenes import Malformed, Refused

    return REFUSED if isinstance(error, Refused | Broken) and not isinstance(error, Malformed) else BAD_INPUT
