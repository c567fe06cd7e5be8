"""What the moves of everyone who sees one state are made from. It is worked out once for them all."""

from collections import defaultdict
from itertools import islice

from ...text.names import name_key
from ..rules.engine.rule_set import Table
from .permissions import Role

MOST = 20
"""Challenges and characters that get moves of their own. A typed command reaches the rest."""


class MoveContext:
    """It holds only for as long as the table's state does not change."""

    def __init__(self, table: Table) -> None:
        state, present = table.state, table.state.present
        self.table = table
        self.cast = tuple(character.name for character in present)
        self.open = [challenge for challenge in state.open_challenges[-MOST:] if not challenge.held_by]
        self.recent = list(islice(reversed(state.challenges.values()), MOST))
        self.physical = table.rules.cards_are_typed_in(table.options)
        unguarded = not table.rules.takes_nd
        self.targets = tuple(
            one.name for one in present if unguarded or one.withheld or one.sheet.defence is not None
        )
        """P3. A hidden sheet is offered whether or not it has a defence, or the list would tell."""
        self._played_by: defaultdict[str, list[str]] = defaultdict(list)
        for character in present:
            self._played_by[name_key(character.sheet.player or "")].append(character.name)

    def own(self, role: Role) -> list[str]:
        """Whom the table expects them to play. The game master can stand in for the rest."""
        return self._played_by[name_key(role.player or "")]
