"""Hands, piles and discards in lanes (C4, C5). Only the moving of cards is here: the rules judge each play.

A card is its place in the game's deck. Cards whose order does not matter, such as discards, are the bits of
one number.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from ....projections.state import Card, Deck, State
from ...rules.engine.stage import known
from ..run_dice import SHUFFLES, hashed
from .columns import Ints, Keys, places
from .dice import STEP, mixed
from .setting import Setting

EVENTS_OF_A_REFILL = 3
"""Discarding, shuffling and drawing."""
_SHUFFLED_AT_A_TIME = 2**10


class Layout(NamedTuple):
    """Where the cards lie at one table."""

    hands: dict[str, tuple[Card, ...]]
    decks: dict[str, Deck]
    piles_seen_at: int
    shuffles: int
    """How many shuffles the run has had."""

    @classmethod
    def of(cls, state: State, shuffles: int) -> Self:
        decks = {owner: replace(deck) for owner, deck in state.decks.items()}
        return cls({one.name: one.hand for one in state.present}, decks, state.piles_seen_at, shuffles)


class Hands:
    """The cards of many runs. A hand is in its holder's cell, and so is a deck that is their own."""

    def __init__(self, setting: Setting, keys: Keys, rows: int) -> None:
        rules, self._size, self._is_shared = setting.rules, len(keys), "" in setting.state.decks
        self._numbers = {name: number for number, name in enumerate(rules.cards)}
        self._hashes = np.array([hashed(name) for name in rules.cards], np.uint64)
        self._bits = np.uint64(1) << np.arange(len(rules.cards), dtype=np.uint64)
        self._no_card = len(rules.cards)
        values = [*(known(rules.card_value(name, setting.table.options)) for name in rules.cards), -1]
        self._values, self._first_alike = np.array(values, np.int16), np.array([*map(values.index, values)])

        self.held = np.full((1, rows * self._size), self._no_card, np.int8)
        """A line for each place in a hand. The newest card is last, and a small hand begins with gaps."""
        decks = self._size if self._is_shared else rows * self._size
        self._piles, self._left = np.zeros((decks, len(rules.cards)), np.int8), np.zeros(decks, np.int8)
        """Each pile from the bottom up, and how many of its cards are left."""
        self._discards, self._seen = np.zeros((2, decks), np.uint64)
        """A pile that has been seen is shuffled before its next draw, so it has no order until then."""
        self._is_opened = np.zeros(decks, bool)
        self._positions = keys + np.uint64(SHUFFLES)
        """Where each run's shuffles have got to."""

    def lay_out(self, setting: Setting, layout: Layout, lanes: Ints) -> None:
        """Have the cards be, in some lanes, as they are at a table."""
        self._positions[lanes] += np.array([layout.shuffles], np.uint64) * STEP
        for who, hand in layout.hands.items():
            self._hold(setting.rows[who] * self._size + lanes, self._numbered(hand)[:, None])
        for owner, deck in layout.decks.items():
            decks = setting.rows[owner] * self._size + lanes if owner else lanes
            pile = self._numbered(deck.pile)
            self._is_opened[decks] = True
            self._discards[decks] = self._bits.take(self._numbered(deck.discards)).sum()
            if deck.shuffled_at < layout.piles_seen_at:
                self._seen[decks] = self._bits.take(pile).sum()
            else:
                self._piles[decks, : len(pile)], self._left[decks] = pile[::-1], len(pile)

    def _numbered(self, cards: Iterable[Card]) -> Ints:
        return np.array([self._numbers[known(card.name)] for card in cards], np.int64)

    def deal(self, setting: Setting, names: Iterable[str], lanes: Ints) -> None:
        """Give a hand to each of some characters who join. A deck is shuffled when it is first needed."""
        for who in names:
            cells = setting.rows[who] * self._size + lanes
            decks = self._decks(lanes, cells)
            new = decks.compress(~self._is_opened.take(decks))
            self._shuffle(new, np.full(len(new), self._bits.sum()))
            self._is_opened[new] = True
            cards = [self._draw(decks) for _ in setting.state.cast[who].hand]
            self._hold(cells, np.array(cards).reshape(len(cards), len(lanes)))

    def give_back(self, lanes: Ints, cells: Ints) -> None:
        """Discard the whole hand of someone who leaves."""
        hands = self.held.take(cells, axis=1)
        bits = self._bits.take(hands, mode="clip") * (hands != self._no_card)
        self._discards[self._decks(lanes, cells)] |= bits.sum(axis=0)
        self.held[:, cells] = self._no_card

    def play_best(self, lanes: Ints, cells: Ints) -> Ints:
        """Discard the oldest of each hand's best cards, and draw another.

        Returns the deck's first card of the same value, or for an empty hand the size of the deck.
        """
        hands = self.held.take(cells, axis=1)
        values, before = self._values.take(hands), hands.sum(axis=0, dtype=np.int16)
        best, is_found = values.max(axis=0), np.zeros(len(cells), bool)
        for card, newer, value in zip(hands, hands[1:], values, strict=False):
            is_found |= value == best
            card += (newer - card) * is_found  # The newer cards close the gap.
        cards = (before - hands[:-1].sum(axis=0, dtype=np.int16)).astype(np.int64)
        at = places(cards != self._no_card)
        self._discards[decks := self._decks(lanes, cells).take(at)] |= self._bits.take(cards.take(at))
        hands[-1, at] = self._draw(decks)
        for line, new in zip(self.held, hands, strict=True):
            line[cells] = new
        return self._first_alike.take(cards)

    def _decks(self, lanes: Ints, cells: Ints) -> Ints:
        return lanes if self._is_shared else cells

    def _hold(self, cells: Ints, cards: Ints) -> None:
        if (more := len(cards) - len(self.held)) > 0:
            self.held = np.pad(self.held, ((more, 0), (0, 0)), constant_values=self._no_card)
        self.held[len(self.held) - len(cards) :, cells] = cards

    def _draw(self, decks: Ints) -> Ints:
        if len(empty := decks.compress(self._left.take(decks) == 0)):
            seen, discards = self._seen.take(empty), self._discards.take(empty)
            self._shuffle(empty, np.where(seen, seen, discards))
            self._seen[empty], self._discards[empty] = 0, np.where(seen, discards, 0)
        self._left[decks] = left = self._left.take(decks) - 1
        return self._piles.take(decks * len(self._bits) + left).astype(np.int64)

    def _shuffle(self, decks: Ints, cards: Keys) -> None:
        """Make piles of some cards, in the order that `RunDice.shuffle` gives them."""
        for first in range(0, len(decks), _SHUFFLED_AT_A_TIME):
            own, mask = (one[first : first + _SHUFFLED_AT_A_TIME] for one in (decks, cards))
            lanes, is_out = own % self._size, mask[:, None] & self._bits == 0
            keys = mixed(self._positions.take(lanes)[:, None] + self._hashes)
            keys |= -is_out.astype(np.uint64)  # The cards that are elsewhere come after the top one.
            self._piles[own], self._left[own] = keys.argsort(), np.bitwise_count(mask)
            self._positions[lanes] += STEP
