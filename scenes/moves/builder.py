"""Making one move for one person, out of the fields that its command declares."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from ...events.turns import Allowance
from ...projections import Character
from ...text.names import name_key
from .. import commands
from ..commands import COMMANDS, is_built_in
from ..fields.types import Written
from ..refusals import Refused
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from .forms import Blank, Move, Sender, blanks_for, one
from .permissions import Role
from .roll_fields import RollFields
from .trials import why_refused

MOST = 20
"""The most challenges or characters that get moves of their own. A typed command reaches the rest."""


class MoveContext:
    """What the moves of all who see one state are made from. It is good until that state changes."""

    def __init__(self, table: Table) -> None:
        state, present = table.state, table.state.present
        self.table = table
        self.cast = tuple(character.name for character in present)
        self.open = [challenge for challenge in state.open_challenges[-MOST:] if not challenge.held_by]
        self.recent = list(islice(reversed(state.challenges.values()), MOST))
        self.physical = table.rules.cards_are_typed_in(table.options)
        self.roll_fields = RollFields(table)
        unguarded = not table.rules.takes_nd
        self.targets = tuple(
            one.name for one in present if unguarded or one.withheld or one.sheet.defence is not None
        )
        """Who can be aimed at. A hidden sheet is listed even with no defence, or the list would tell (P3)."""
        self.undefended = tuple(sorted(set(self.cast) - set(self.targets), key=self.cast.index))
        self.attackers = tuple(one.name for one in present if _may_attack(one))
        self._played_by: defaultdict[str, list[str]] = defaultdict(list)
        for character in present:
            self._played_by[name_key(character.sheet.player or "")].append(character.name)

    @property
    def lacks_targets(self) -> bool:
        """True if someone in rounds is offered no attack only because nobody else has a defence."""
        state = self.table.state
        if state.turns is None or not self.undefended or len(self.targets) > 1:
            return False
        armed = (one.name for one in state.present if one.sheet.attacks and len(self.cast) > 1)
        return any(set(self.targets) <= {who} for who in armed)

    def own(self, role: Role) -> list[str]:
        """The characters whom the table expects a role to play. The game master can stand in for the rest."""
        return self._played_by[name_key(role.player or "")]


def _may_attack(character: Character) -> bool:
    sheet = character.sheet
    return character.withheld or bool(sheet.attacks) or any(ability.test for ability in sheet.abilities)


Offered = Iterator[Move | None]
"""Moves, with None in place of each that turned out not to be open."""


class MoveBuilder:
    def __init__(self, context: MoveContext, role: Role) -> None:
        self.context, self.role, self.table = context, role, context.table
        self.state, self.rules = context.table.state, context.table.rules
        self.own = set(own := context.own(role))
        self.theirs = own if role.player else [*own, *(who for who in context.cast if who not in self.own)]
        self.free = [who for who in self.theirs if self.state.cast[who].held is None]
        self.roll_fields = context.roll_fields
        self.attempt = self.rules.attempt.do
        challenges = tuple(one.id for one in context.open)
        self.sender = Sender(self.rules, role, tuple(self.theirs), context.cast, challenges, context.physical)

    def move(
        self,
        do: str,
        /,
        *given: Blank,
        without: Iterable[str] = (),
        settings: type[Written] | None = None,
        due: bool = False,
        cost: int | Allowance | None = None,
        defaults: Mapping[str, object] | None = None,
        **fixed: Any,
    ) -> Move | None:
        """A move that asks for each field that is not `fixed` or left out. A `given` blank overrides.

        Returns None if the role may not send it, if a blank that it needs has nothing to choose from, or if
        the game has a command of its own by that name.
        """
        command = self.rules.vocabulary[do]
        # Unfillable blanks would only crowd the cache of `blanks_for`.
        if not is_built_in(command) or any(field.unfillable for field in given):
            return None
        if (blanks := blanks_for(self.sender, command, given, (*fixed, *without), settings)) is None:
            return None
        if due and command.for_players is not None:
            actors = next((field.choices for field in blanks if field.name == "who"), None)
            due = not self.own.isdisjoint(actors or [fixed.get("who")])
        if defaults:
            blanks = tuple(
                one.with_default(defaults[one.name]) if one.name in defaults else one for one in blanks
            )
        if isinstance(cost, str):
            return Move({"do": do, **fixed}, blanks, due, allowance=cost)
        return Move({"do": do, **fixed}, blanks, due, cost)

    def games_own(self) -> Offered:
        """A move for each command that the game adds."""
        for command in self.rules.commands:
            if not is_built_in(command) and (blanks := blanks_for(self.sender, command, (), ())) is not None:
                yield Move({"do": command.do}, blanks)

    def may(self, check: Callable[..., object], *arguments: object) -> bool:
        """True if a check that binds only players lets the viewer through."""
        return self.role.player is None or passes(check, *arguments)

    def is_undealt(self, character: Character) -> bool:
        """True if a character's real cards have yet to be typed in."""
        return self.context.physical and len(character.hand) < character.sheet.hand_size

    def lacks_draws(self) -> bool:
        """True if cards are real, and the viewer may not type in those that a play draws."""
        return self.context.physical and not self.role.may(commands.Play, "draws")

    def able(self, do: str, among: Iterable[str], **fields: Any) -> Blank:
        """A choice of the characters from whom the rules would take this command."""
        return one(
            "who", [who for who in among if why_refused(self.table, trial(do, who=who, **fields)) is None]
        )


def passes(check: Callable[..., object], *arguments: object) -> bool:
    """True if one of the rules' own checks passes, as far as the viewer can tell."""
    try:
        check(*arguments)
    except Refused:
        return False
    except Withheld:
        pass
    return True


@lru_cache(maxsize=4096)
def trial(do: str, /, **fields: Any) -> Any:
    """A command to put to the rules, with no check of its fields."""
    return COMMANDS[do].model_construct(**fields)
