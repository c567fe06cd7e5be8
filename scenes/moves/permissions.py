"""Who may do what at a shared table. The game master may do everything; this is about players."""

from typing import NamedTuple

from ...projections import State
from ...text.names import name_key, spelling_of
from ..commands import Command
from .fair_play import Forbidden as Forbidden
from .fair_play import within_reach

TYPED_IN = ("faces", "damage_faces", "draws")


class Role(NamedTuple):
    """Someone at the table: a player, or with none the game master."""

    player: str | None = None
    types_in: bool = False
    """True if a player may type in real dice and cards."""

    def may(self, command: type[Command], field: str = "who") -> bool:
        if self.player is None:
            return True
        if not self.types_in and (field in TYPED_IN or command.do == "deal"):
            return False
        return command.for_players is not None and (field == "who" or field in command.for_players)

    def characters(self, state: State) -> list[str]:
        """The characters in the scene whom this role acts for."""
        return [
            character.name
            for character in state.present
            if self.player is None or name_key(character.sheet.player or "") == name_key(self.player)
        ]

    def permitted(self, state: State, command: Command) -> Command:
        """A command as this role may send it. A player's always names one of their own characters."""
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
