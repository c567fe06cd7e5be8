"""Making one move for one person, out of the fields that its command declares."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from .. import commands
from ..commands import COMMANDS
from ..fields.types import Written
from .context import MoveContext
from .forms import Blank, Move, Sender, blanks_for, one
from .objections import why_refused
from .permissions import Role

Offered = Iterator[Move | None]
"""None stands for a move that turned out not to be open."""


class MoveBuilder:
    def __init__(self, survey: MoveContext, role: Role) -> None:
        self.survey, self.role, self.table = survey, role, survey.table
        self.state, self.rules = survey.table.state, survey.table.rules
        self.own = set(own := survey.own(role))
        self.theirs = own if role.player else [*own, *(who for who in survey.cast if who not in self.own)]
        self.free = [who for who in self.theirs if self.state.cast[who].held is None]
        self.attempt = self.rules.attempt.do
        challenges = tuple(one.id for one in survey.open)
        self.sender = Sender(self.rules, role, tuple(self.theirs), survey.cast, challenges, survey.physical)

    def move(
        self,
        do: str,
        /,
        *given: Blank,
        without: Iterable[str] = (),
        settings: type[Written] | None = None,
        due: bool = False,
        cost: int | None = None,
        **fixed: Any,
    ) -> Move | None:
        """It asks for each field that is not `fixed` or left out, as declared unless a blank is `given`.

        None if they may not send it, or if a blank that it needs has nothing to choose from.
        """
        for field in given:
            if field.hopeless:
                return None
        command = self.rules.vocabulary[do]
        if (blanks := blanks_for(self.sender, command, given, (*fixed, *without), settings)) is None:
            return None
        if due and command.for_players is not None:
            actors = next((field.choices for field in blanks if field.name == "who"), None)
            due = not self.own.isdisjoint(actors or [fixed.get("who")])
        return Move({"do": do, **fixed}, blanks, due, cost)

    def able(self, do: str, among: Iterable[str], **fields: Any) -> Blank:
        """A choice of those from whom the rules would take this command."""
        return one(
            "who", [who for who in among if why_refused(self.table, _trial(do, who=who, **fields)) is None]
        )


@lru_cache(maxsize=1024)
def _trial(do: str, /, **fields: Any) -> commands.Command:
    return COMMANDS[do].model_construct(**fields)
