"""What a button's id says. It holds all that a press needs, so buttons outlive the bot that posted them."""

import re
from hashlib import sha256
from typing import Any, Literal, NamedTuple, cast, get_args

from msgspec import json

from ...scenes import Receipt
from .errors import BotError

Kind = Literal["roll", "react", "pass", "keep", "act", "end"]

MOST_ANSWERS = 5
"""The most answers that fit in the 100 characters of an id, beside the name of a field."""
LONGEST_FIELD = 20
_DIGITS = 8
_ID = re.compile(
    rf"({'|'.join(get_args(Kind))}):([0-9]{{1,12}}):(\w{{8}}):(\w{{8}}):(\w*)((?::[0-9a-f]{{1,7}})*)"
)


def opening_a_form(press: "Press", field: str) -> str:
    """The id of a button that asks for a field's text. The form has the id of the press."""
    return f"{press}?{field}"


def form_opened_by(button: str) -> tuple[str, str] | None:
    """The id of a form and its field, if the button with this id opens one."""
    press, _, field = button.partition("?")
    return (press, field) if field else None


def digest(value: Any) -> str:
    """What stands in an id for a name or a move, which could be of any length."""
    return sha256(json.encode(value)).hexdigest()[:_DIGITS]


class Press(NamedTuple):
    kind: Kind
    step: int
    """The step at which the button was offered."""
    hash: str
    """The start of that step's hash."""
    who: str
    """The digest of the character's name."""
    move: str = ""
    """The digest of the move, once one is chosen."""
    answers: tuple[int, ...] = ()
    """For each question so far, a bit for each choice that was picked."""

    def __str__(self) -> str:
        return ":".join([*map(str, self[:-1]), *(f"{picked:x}" for picked in self.answers)])

    @classmethod
    def offered(cls, kind: Kind, receipt: str, who: str) -> "Press":
        _, step, link = Receipt.parse(receipt)
        return cls(kind, step, link[:_DIGITS], digest(who))

    @classmethod
    def read(cls, text: str) -> "Press":
        if (found := _ID.fullmatch(text)) is None:
            raise BotError("old-button")
        answers = tuple(int(picked, 16) for picked in found[6].split(":")[1:])
        return cls(cast("Kind", found[1]), int(found[2]), found[3], found[4], found[5], answers)

    def was_offered_at(self, receipt: str) -> bool:
        return Receipt.parse(receipt).hash.startswith(self.hash)

    def answered(self, *places: int) -> "Press":
        """The press with its next question answered by the choices at these places."""
        return self._replace(answers=(*self.answers, sum(1 << place for place in set(places))))
