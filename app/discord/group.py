"""Who is who at the table. Rights come from a member's id, and never from a name that they could change."""

from dataclasses import dataclass

from ...projections import State
from ...scenes.moves import Role
from .host import Host
from .settings import Settings, SettingsFile


@dataclass
class Group:
    """The people of one server, and the campaign that they play."""

    host: Host
    file: SettingsFile
    server: int
    game_master: int
    typed_dice: bool = False
    online_since: float | None = None
    """Since when their presses have been able to reach the bot, if they can now."""

    @property
    def settings(self) -> Settings:
        return self.file.settings

    def role_of(self, member: int) -> Role | None:
        """A member's rights. Whoever is not seated has none."""
        if member == self.game_master:
            return Role()
        player = self.settings.seats.get(member)
        return None if player is None else Role(player, self.typed_dice, rolls_as_player=True)

    def keeper(self, state: State, who: str) -> int:
        """The member who answers for a character: their player, or the game master if none is seated."""
        return self.settings.member_of(state.cast[who].sheet.player) or self.game_master

    def seat(self, member: int, player: str | None) -> None:
        """Seat a member as a player, in the place of whoever was that player. With None, unseat them."""
        leaving = member, self.settings.member_of(player)
        seats = {other: name for other, name in self.settings.seats.items() if other not in leaving}
        self.settings.seats = (
            seats if player is None else seats | {member: player}
        )  # Threads read the old one.
        self.file.save()
