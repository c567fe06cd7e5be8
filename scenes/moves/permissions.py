"""Who may do what at a shared table. The game master may do everything; this is about players."""

from typing import NamedTuple

from ...projections import State
from ...text.messages import Catalogue
from ...text.names import name_key, spelling_of
from ..commands import Command
from ..refusals import Refused
from .fair_play import Forbidden as Forbidden
from .fair_play import within_reach
from .objections import trial_table, why_refused

TYPED_IN = ("faces", "damage_faces", "draws")
_ABOUT_THE_REQUEST = (
    "stale",
    "request-reused",
    "bad-receipt",
    "nonce-alone",
    "cannot-play-on",
    "imported-scene",
    "players-copy",
)
"""Refusals that depend on nothing secret, and that a trial of the command does not meet."""


class Veiled(Refused):
    """Stands in for a refusal whose own words would tell a player too much."""

    words = Catalogue("permissions")


class Role(NamedTuple):
    """Someone at the table. With no player, it is the game master."""

    player: str | None = None
    types_in: bool = False
    """Whether a player may type in real dice and cards."""

    def may(self, command: type[Command], field: str = "who") -> bool:
        if self.player is None:
            return True
        if not self.types_in and (field in TYPED_IN or command.do == "deal"):
            return False
        return command.for_players is not None and (field == "who" or field in command.for_players)

    def characters(self, state: State) -> list[str]:
        """Those in the scene whom they act for."""
        return [
            character.name
            for character in state.present
            if self.player is None or name_key(character.sheet.player or "") == name_key(self.player)
        ]

    def permitted(self, state: State, command: Command) -> Command:
        """The command as they may send it: a player's always names one of their own characters."""
        if self.player is None:
            return command
        if command.for_players is None:
            raise Forbidden("game-master-only", what=command.do)
        fields = command.recorded()
        for field in sorted(fields.keys() - {"do", "who"}):
            if not self.may(type(command), field):
                raise Forbidden("no-typing-in" if field in TYPED_IN else "game-master-only", what=field)
        theirs = self.characters(state)
        if theirs and "who" not in type(command).model_fields:
            return command
        if "who" not in fields:
            if len(theirs) != 1:
                raise Forbidden("name-your-character")
            command = command.model_copy(update={"who": theirs[0]})
        if (who := spelling_of(fields.get("who") or theirs[0], theirs)) is None:
            raise Forbidden("not-your-character", who=fields["who"])
        return within_reach(state, state.cast[who], command)


def as_told_to_player(refusal: Refused, seen: State, command: Command) -> Refused:
    """The refusal that a player gets, worked out again from the state that they see.

    The real one may name a card in another's hand, or the skill of a secret roll. Putting the visible reasons
    first also stops a player from fishing for those with moves that are sure to be refused.
    """
    if refusal.code in _ABOUT_THE_REQUEST:
        return refusal
    table = trial_table(seen)
    visible = None if table is None else why_refused(table, command)
    return visible or Veiled("no-key" if refusal.code == "no-key" else "secret-reason")
