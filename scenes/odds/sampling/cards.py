"""Runs with cards: each deals afresh whatever cannot be seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from ....projections.cards import Card
from ....projections.fold import evolve
from ...dice.sources import ScriptedDice
from ...rules.finish import MAX_ROLLS, finish
from ...rules.luck_cards.cards import DECK
from ...rules.luck_cards.deck import deck_of
from ...rules.table import Table
from ..answers import Ending
from ..models.cards import BestCard, CardOrder, unseen
from ..question import draft
from ..roller import AT_THE_LIMIT
from .batch import Batch, sizes, tally

_REHEARSALS = 100
"""The runs between two reports of progress."""


def best_card(model: BestCard, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    endings = [ending for ending, _ in model.results.values()]
    plays = np.array([made for _, made in model.results.values()])
    for size in sizes(runs, len(DECK) if model.hidden else 1):
        best = np.zeros(size, np.int64)
        for held, values in model.hidden:
            deals = rng.permuted(np.tile(values, (size, 1)), axis=1)
            best = np.maximum(best, deals[:, :held].max(axis=1))
        places = np.searchsorted(list(model.results), best)
        yield Batch(tally(endings, places), int(plays[places].sum()))


def card_order(model: CardOrder, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Ties run through the pile and its reshuffles, so each run is the real `finish`, taken back after."""
    if model.certain is not None:
        ending, made = model.certain
        yield Batch(Counter({ending: runs}), made * runs)
        return
    dealer, state = _Dealer(rng), draft(model.table.state, set())
    table = Table(state, model.table.rules, dealer)
    pools = {deck: unseen(table, deck) for deck in state.decks}
    for done in range(0, runs, _REHEARSALS):
        endings: Counter[Ending] = Counter()
        for _ in range(min(_REHEARSALS, runs - done)):
            before, state.piles_seen_at = len(state.rolls), -1
            state.journal.begin(state.step)
            for deck, pool in pools.items():
                dealer.deal(table, deck, pool)
            for event in finish(table, model.command):
                evolve(state, event)
            unended = AT_THE_LIMIT if len(state.rolls) - before == MAX_ROLLS else Ending("open")
            endings[unended if state.turns is None else Ending("ordered", state.turns.current)] += 1
            state.journal.take_back(state.step)
        yield Batch(endings, len(state.rolls))
        state.rolls.clear()


class _Dealer(ScriptedDice):
    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__(())
        self._random = Random(rng.bytes(32))

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Nobody audits a run, so its cards need no salts."""
        return tuple(self._random.sample(cards, len(cards))), ()

    def deal(self, table: Table, owner: str, pool: list[str]) -> None:
        """Turn up every card of a deck that is face down as one of the `pool`, and shuffle its pile."""
        state, stock = table.state, iter(self.shuffle(pool)[0])
        deck = state.decks[owner]

        def turned_up(cards: Sequence[Card]) -> tuple[Card, ...]:
            return tuple(Card(card.name or next(stock)) for card in cards)

        for character in state.present:
            if deck_of(table, character.name) == owner:
                state.journal.set(character, "hand", turned_up(character.hand))
        state.journal.set(deck, "discards", turned_up(deck.discards))
        state.journal.set(deck, "pile", turned_up(self._random.sample(deck.pile, len(deck.pile))))
