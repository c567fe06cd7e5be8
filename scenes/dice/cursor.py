"""A place in a formula that is being read, and the refusals that mark it."""

import re

from ...text.messages import Catalogue
from ...text.names import name_key
from ..fields.types import MAX_NUMBER, MAX_TEXT
from ..refusals import Malformed

_PRINTED = str.maketrans("−–×÷", "--*/")
_SHOWN = 30
_MOST_DIGITS = 9


class BadFormula(Malformed):
    """A formula is refused: with `bad-formula` if it cannot be read, and `bad-dice` if it cannot be rolled.

    Among its parameters, `at` counts characters from 1 and `cause` is a stable word for what is wrong.
    """

    words = Catalogue("dice")


class Cursor:
    """A place in a formula that is being read. It makes the refusals that mark a place."""

    __slots__ = ("_written", "at", "dice", "text")

    def __init__(self, written: str) -> None:
        self._written, self.at, self.dice = written.strip(), 0, 0
        self.text = name_key(self._written[: MAX_TEXT + 1]).translate(_PRINTED)
        if len(self._written) > MAX_TEXT:
            raise self.past_limit(MAX_TEXT, "long", limit=MAX_TEXT)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def number(self, found: re.Match[str], group: int) -> int:
        if len(found[group]) > _MOST_DIGITS:
            raise self.past_limit(found.start(group), "large-number", limit=MAX_NUMBER)
        return int(found[group])

    def unexpected(self, cause: str, **params: object) -> BadFormula:
        """The refusal of the text at the cursor. It names another tool's notation, or else gives `cause`."""
        from .extent import foreign_notation  # Its patterns are slow to compile.

        at, notation = foreign_notation(self.text, self.at) or (self.at, None)
        return self.unreadable(at, cause if notation is None else f"foreign.{notation}", **params)

    def unreadable(self, at: int, cause: str, **params: object) -> BadFormula:
        return self._refusal("bad-formula", at, cause, params)

    def past_limit(self, at: int, cause: str, **params: object) -> BadFormula:
        return self._refusal("bad-dice", at, cause, params)

    def _refusal(self, code: str, at: int, cause: str, params: dict[str, object]) -> BadFormula:
        text = self._written if len(self._written) == len(self.text) else self.text
        at = len(text) - len(text[at:].lstrip())
        before, after = text[max(0, at - _SHOWN) : at], text[at : at + _SHOWN]
        marked = f"{'…' if at > _SHOWN else ''}{before}▸{after}{'…' if at + _SHOWN < len(text) else ''}"
        why = BadFormula.words(cause, **params)
        return BadFormula(code, formula=self._written[:60], at=at + 1, marked=marked, cause=cause, why=why)
