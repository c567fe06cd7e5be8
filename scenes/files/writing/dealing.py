"""Stacking the deck, so that a few steps of a card game are played with the cards that they had."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....events import Discarded, Drew, Played
from ...commands import SheetFields
from ...rules import RuleSet
from ...storage.supplies import Supplies
from .rehearsal import Move
from .setups import Written

Hands = Mapping[str, Sequence[str | None]]


@dataclass(eq=False)
class _Place:
    """A place in a pile. Its card is chosen when a step shows what it must have been."""

    card: str | None = None


def dealt(setup: Written, rules: RuleSet, moves: Sequence[Move], held: Hands) -> tuple[Supplies, list[Move]]:
    """The first shuffles, and the moves with theirs. The hands are as `held` has them before the last move.

    With a physical deck there are no shuffles, and a `deal` comes first for each character who plays.
    """
    dealer = _Dealer(setup, rules)
    first_hands = {who: dealer.draw(who, [None] * size, 0) for who, size in _hand_sizes(setup, rules)}
    for at, move in enumerate(moves, 1):
        if is_last := at == len(moves):
            dealer.fill(held)
        for event in move.events:
            if isinstance(event, Drew):
                is_known = event.cards and (is_last or dealer.is_physical)
                dealer.draw(event.who, event.cards if is_known else [None] * event.count, at)
            elif isinstance(event, Discarded):
                dealer.discard(event.who, event.cards or [None] * event.count)
    dealer.fill_the_rest()
    if dealer.is_physical:
        hands = ((who, first_hands[who]) for who in _needing_hands(moves) if who in first_hands)
        deals = [Move({"do": "deal", "who": who, "draws": _cards(hand)}) for who, hand in hands]
        return Supplies(), [*deals, *moves]
    return Supplies(shuffled=dealer.shuffles(0)), [
        move._replace(supplies=move.supplies and move.supplies._replace(shuffled=dealer.shuffles(at)))
        for at, move in enumerate(moves, 1)
    ]


def _hand_sizes(setup: Written, rules: RuleSet) -> Iterator[tuple[str, int]]:
    usual = rules.sheet_defaults.get("hand_size", SheetFields.model_fields["hand_size"].default)
    for who, sheet in setup.get("cast", {}).items():
        if sheet.get("hidden") != "wholly":
            yield who, sheet.get("hand_size", usual)


def _needing_hands(moves: Sequence[Move]) -> list[str]:
    """The characters who use cards before any move has dealt them some."""
    needs: dict[str, bool] = {}
    for move in moves:
        if move.command["do"] == "play" and not move.events:
            needs.setdefault(move.command["who"], True)
        for event in move.events:
            if isinstance(event, Played | Discarded | Drew):
                needs.setdefault(event.who or "", not isinstance(event, Drew))
    return [who for who, needed in needs.items() if needed]


def _cards(places: Iterable[_Place]) -> list[str]:
    return [place.card for place in places if place.card is not None]


class _Dealer:
    def __init__(self, setup: Written, rules: RuleSet) -> None:
        options = rules.all_options.read(setup.get("options", {}), "options")
        self.is_physical = rules.cards_are_typed_in(options)
        self._has_own_decks = getattr(options, "deck", None) == "own"
        # A character who is not asked plays their best card, so the worst ones fill the gaps.
        self._worst_first = sorted(rules.cards, key=lambda card: rules.card_value(card, options) or 0)
        self._piles: dict[str, list[_Place]] = {}
        self._shuffled_at: dict[str, int] = {}
        self._hands: dict[str, list[_Place]] = {}

    def _deck(self, who: str) -> str:
        return who if self._has_own_decks else ""

    def draw(self, who: str, cards: Sequence[str | None], at: int) -> list[_Place]:
        places = [_Place(card) for card in cards]
        self._shuffled_at.setdefault(self._deck(who), at)
        self._piles.setdefault(self._deck(who), []).extend(places)
        self._hands.setdefault(who, []).extend(places)
        return places

    def discard(self, who: str, cards: Sequence[str | None]) -> None:
        hand = self._hands.get(who, [])
        for card in cards:
            fitting = (place for wanted in (card, None) for place in hand if place.card == wanted)
            if (place := next(fitting, None)) is not None:
                place.card = card
                hand.remove(place)

    def fill(self, held: Hands) -> None:
        for who, hand in self._hands.items():
            self._put(hand, held.get(who, ()), self._piles[self._deck(who)])

    def fill_the_rest(self) -> None:
        for pile in self._piles.values():
            self._put(pile, self._worst_first, pile)

    @staticmethod
    def _put(places: Sequence[_Place], cards: Iterable[str | None], pile: Sequence[_Place]) -> None:
        """Give the open places those of the cards that the pile does not have yet."""
        taken = set(_cards(pile))
        free = (card for card in cards if card is not None and card not in taken)
        for place, card in zip([one for one in places if one.card is None], free, strict=False):
            place.card = card

    def shuffles(self, at: int) -> list[list[str]] | None:
        """The top cards of each deck that is first used by the move at this place."""
        return [_cards(self._piles[deck]) for deck, first in self._shuffled_at.items() if first == at] or None
