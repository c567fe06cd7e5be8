"""Exit statuses. Imports are lazy, because `__main__` needs a status before anything is loaded."""

REFUSED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


class ExitAfterOutput(SystemExit):
    """An exit after output that is whole, whatever the status. The file that `-o` names is still written."""


def exit_status(error: Exception) -> int:
    from ...events import Broken
    from ...scenes import Malformed, Refused

    return REFUSED if isinstance(error, Refused | Broken) and not isinstance(error, Malformed) else BAD_INPUT
