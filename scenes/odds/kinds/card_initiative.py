"""An initiative with cards. Ties draw on the pile without end, so it is exact only where there are none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....projections import Card
from ...rules.games.luck_cards.cards import DECK, value
from ...rules.games.luck_cards.deck import deck_of
from ...rules.games.luck_cards.options import options_of
from ...rules.games.luck_cards.words import words
from .. import NoOdds
from ..models import Batch, Budget, Chain, Ending, Finishing, Model, Sampler, Solution, rehearsal, slow_sizes
from .hands import as_if_shuffled, face_down_by_deck, one_round, unseen


def initiative(finishing: Finishing) -> Model:
    pools = [unseen(finishing.table, deck) for deck in face_down_by_deck(finishing)]
    ending, made = one_round(finishing, pools[0][0] if pools else DECK[0])
    if ending.outcome == "open" or (ending.outcome == "ordered" and not pools):
        return Chain.of_one([(1, made, ending)])
    return _Rehearsed(finishing)


@dataclass(frozen=True, slots=True)
class _Rehearsed:
    finishing: Finishing

    def solve(self, budget: Budget) -> Solution:
        raise NoOdds(words("card-ties"))

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        deals = _Deals(self.finishing, sampler)
        for size in slow_sizes(runs):
            yield Batch.of(deals.results(size))


class _Deals:
    """Ties run through the pile and its reshuffles, so a run is the real `finish`, taken back afterwards."""

    def __init__(self, finishing: Finishing, sampler: Sampler) -> None:
        self._finishing, self._lots = finishing, sampler
        self._table = table = rehearsal(as_if_shuffled(finishing.table), sampler)
        self._waiting = finishing.challenge.waiting
        self._values = {card: value(card, options_of(table)) for card in DECK}
        self._pools = {deck: unseen(table, deck) for deck in table.state.decks}
        self._decks = {one.name: deck_of(table, one.name) for one in table.state.present}
        self._untied: dict[tuple[int, ...], tuple[Ending, int]] = {}
        """Without a tie, everyone's best card settles it. Those deals need be played only once."""

    def results(self, runs: int) -> Iterator[tuple[Ending, int]]:
        import numpy as np

        cast = self._table.state.cast
        deals: dict[str, list[list[str]]] = {
            deck: self._lots.rng.permuted(np.tile(np.array(pool, str), (runs, 1)), axis=1).tolist()
            for deck, pool in self._pools.items()
        }
        for run in range(runs):
            stocks = {deck: iter(orders[run]) for deck, orders in deals.items()}
            hands = {who: _names(cast[who].hand, stocks[deck]) for who, deck in self._decks.items()}
            best = tuple(max(map(self._values.__getitem__, hands[who]), default=0) for who in self._waiting)
            result = self._untied.get(best) or self._played(hands, stocks)
            if result[1] == len(self._waiting):
                self._untied[best] = result
            yield result

    def _played(self, hands: dict[str, list[str]], stocks: dict[str, Iterator[str]]) -> tuple[Ending, int]:
        def lay_out() -> None:
            state = self._table.state
            for who, hand in hands.items():
                state.undo.set(state.cast[who], "hand", tuple(map(Card, hand)))
            for owner, deck in state.decks.items():
                pile, _ = self._lots.shuffle(_names(deck.pile, stocks[owner]))
                state.undo.set(deck, "pile", tuple(map(Card, pile)))
                state.undo.set(deck, "discards", tuple(map(Card, _names(deck.discards, stocks[owner]))))

        return self._finishing.rehearsed(self._table, lay_out)


def _names(cards: Sequence[Card], stock: Iterator[str]) -> list[str]:
    """Each that is face down turns out to be the next of the `stock`."""
    return [card.name or next(stock) for card in cards]
