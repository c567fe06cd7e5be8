"""Words that ask for secrecy, in any language. Each one sets a command's flag or is refused."""

from collections.abc import Container, Mapping
from typing import Any

from ...text.keywords import SHARED, loosely
from ..refusals import Malformed, Refused
from .known_names import listed, words

_FLAGS = ("secret", "hidden")


def asks_for_secrecy(word: str) -> bool:
    """True for a word such as `private` or `oculto`, or another tool's command such as `/w`."""
    key, known = loosely(word[:60]), listed("words.secrecy")
    return key in known or key.removeprefix("/") in known or SHARED.english("field", key, _FLAGS) is not None


def cannot_be_secret(word: str, do: str, fields: Container[str]) -> Refused:
    """The refusal of a word for secrecy in a command that has no `secret` flag."""
    return Refused(words("only-hidden" if "hidden" in fields else "never-secret", word=word, do=do))


