"""The `scenelog` command. This module imports next to nothing, so that Ctrl-C is handled from the start."""


def __getattr__(name: str) -> object:
    """Import `main`, the click group, when it is first asked for."""
    if name != "main":
        raise AttributeError(name)
    from .group import main

    return main
