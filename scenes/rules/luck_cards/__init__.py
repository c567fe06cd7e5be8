"""`luck-cards`: cards from a hand take the place of dice."""

from collections.abc import Mapping
from typing import ClassVar

from ....events import RollEvent
from ....projections import Challenge
from ....projections.cast import Character
from ...commands import Command, Deal, Join, Play, Tactic
from ...refusals import Refused
from ..initiative import Initiative
from ..kind import Kind
from ..rule_set import Rule, RuleSet
from ..single import Single
from ..table import Events, Table, known
from . import deck
from .cards import beats, value
from .joint import Joint
from .options import CardOptions, options_of
from .play import play


class LuckCards(RuleSet):
    name = "luck-cards"
    options = CardOptions
    kinds: ClassVar[Mapping[str, Kind]] = {kind.name: kind for kind in (Single(), Joint(), Initiative())}
    commands: ClassVar[Mapping[type[Command], Rule]] = {Play: play, Deal: deck.deal}

    def succeeds(self, table: Table, roll: RollEvent, nd: int) -> bool:
        """C3."""
        return beats(known(roll.total), nd, options_of(table.state))

    def automatic(self, table: Table, challenge: Challenge, who: str, tactic: Tactic) -> Command:
        """Their best card."""
        options, fields = options_of(table.state), tactic.model_dump(exclude_defaults=True)
        if options.physical_deck:
            raise Refused("deck-is-physical")
        if foreign := fields.keys() - Play.model_fields.keys():
            raise Refused("other-rule-set", rules=self.name, what=min(foreign))
        hand = [known(card.name) for card in table.state.cast[who].hand]
        best = sorted(hand, key=lambda card: -value(card, options))[:1]
        return Play(who=who, challenge=challenge.id, cards=best, **fields)

    def check_newcomer(self, table: Table, sheet: Join) -> None:
        deck.check_room(table, sheet)

    def on_joining(self, table: Table, character: Character) -> Events:
        return deck.first_hand(table, character)

    def on_leaving(self, table: Table, character: Character) -> Events:
        return deck.discard(table, character.name, character.hand, secret=True)
