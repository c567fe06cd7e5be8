"""`luck-cards`: cards from a hand take the place of dice."""

from collections.abc import Mapping, Sequence
from typing import Any

from .....events import Joined, RollEvent
from .....projections import Character
from ....commands import Deal, Discard, Play
from ... import COMMON_KINDS, Events, Joint, Refused, RuleSet, Table, known, modelled
from . import deck, play
from .cards import DECK, CardOptions, value, words


class LuckCards(RuleSet):
    name = "luck-cards"
    versions = (1, 2)
    lends_skills_since = 2
    options = CardOptions
    cards = DECK
    kinds = (*COMMON_KINDS, Joint())
    commands = {Play: play.play, Deal: deck.deal, Discard: play.discard}
    words = words
    reasons = {"card": "C1", **dict.fromkeys(("cards.sum", "cards.best", "cards.none"), "C2"), "beat": "C3"}

    @modelled
    def outcome(self, roll: RollEvent, options: CardOptions) -> str:
        """The total must exceed the ND, unless the table has chosen `meet_nd` (C3)."""
        total, nd = known(roll.total), known(roll.nd)
        return "success" if total > nd or (options.meet_nd and total == nd) else "failure"

    def subject_of(self, roll: RollEvent, options: CardOptions) -> str:
        return super().subject_of(roll, options) if options.meet_nd else "beat"

    @modelled
    def card_value(self, card: str, options: CardOptions) -> int | None:
        return value(card, options) if card in DECK else None

    def cards_are_typed_in(self, options: CardOptions) -> bool:
        return options.physical_deck

    def with_dealt_cards(self, options: CardOptions) -> CardOptions:
        return options.model_copy(update={"physical_deck": False})

    @modelled
    def automatic(self, table: Table, who: str, fields: Mapping[str, Any]) -> Mapping[str, Any]:
        """A character who is not asked plays their best card."""
        options: CardOptions = table.options
        if options.physical_deck:
            raise Refused(words("deck-is-physical"))
        hand = [known(card.name) for card in table.state.cast[who].hand]
        return {**fields, "cards": sorted(hand, key=lambda card: -value(card, options))[:1]}

    @modelled
    def check_sheets(self, table: Table, sheets: Sequence[Joined]) -> None:
        deck.check_room(table, sheets)

    @modelled
    def on_sheet(self, table: Table, character: Character) -> Events:
        return deck.fill_hand(table, character)

    @modelled
    def on_leaving(self, table: Table, character: Character) -> Events:
        return deck.discard(table, character.name, character.hand, secret=True)
