"""What a hand may hold, for a reader who cannot see it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod
from typing import NamedTuple

from msgspec.structs import replace

from ....events import RollEvent
from ....projections import FACE_DOWN, Card
from ...commands import Play
from ...rules import Refused, Table
from ...rules.games.luck_cards.cards import DECK, options_of, read_cards, value, words
from ...rules.games.luck_cards.deck import deck_of
from .. import NoOdds
from ..models import (
    Batch,
    Budget,
    Chain,
    Ending,
    Finishing,
    Model,
    Sampler,
    Solution,
    rehearsal,
    slow_sizes,
    stopped,
)


def as_if_shuffled(table: Table) -> Table:
    """With a physical deck a play must say what it draws, which has no bearing on its chances."""
    options = tuple((options_of(table).model_dump() | {"physical_deck": False}).items())
    return Table(
        replace(table.state, started=replace(table.state.started, options=options)), table.rules, table.dice
    )


def unseen(table: Table, deck: str) -> list[str]:
    """The cards of a deck that may be face down in a hand."""
    piles = table.state.decks[deck]
    hands = (one.hand for one in table.state.present if deck_of(table, one.name) == deck)
    seen = {card.name for cards in (piles.pile, piles.discards, *hands) for card in cards}
    return [card for card in DECK if card not in seen]


def face_down_by_deck(finishing: Finishing) -> Counter[str]:
    """How many cards of each deck are face down in the hands that will play."""
    table, counts = finishing.table, Counter[str]()
    for who in finishing.challenge.waiting:
        counts[deck_of(table, who)] += table.state.cast[who].hand.count(FACE_DOWN)
    return +counts


def playable(table: Table, command: Play) -> tuple[Table, Play]:
    """The rule lets any card pass for one that is face down, even one that was seen elsewhere."""
    character = table.character(command.who)
    if FACE_DOWN in character.hand:
        possible = {*unseen(table, deck_of(table, character.name)), *(card.name for card in character.hand)}
        for card in read_cards(command.cards):
            if card not in possible:
                raise Refused(words("not-in-hand", who=character.name, card=card))
    if options_of(table).physical_deck:
        return as_if_shuffled(table), command.model_copy(update={"draws": None})
    return table, command


def one_round(finishing: Finishing, face_down: str) -> tuple[Ending, int]:
    """How it stands when everyone has played once, if each card that is face down is this one.

    Only an initiative can be unended by then, and that is given as a `tie`.
    """
    challenge = finishing.challenge
    standing, rolls = challenge.standing, dict[str, RollEvent](challenge.latest)
    for made, (who, table) in enumerate(
        _shown(as_if_shuffled(finishing.table), challenge.waiting, face_down)
    ):
        try:
            rolls[who] = finishing.made_at(table, who)
        except Refused as refusal:
            return stopped(who, refusal, made=made > 0), made
        standing, outcome, winner = finishing.advance(standing, who, rolls)
        if outcome is not None:
            return Ending(outcome, winner), made + 1
    return Ending("tie"), len(challenge.waiting)


def _shown(table: Table, names: list[str], face_down: str) -> Iterator[tuple[str, Table]]:
    for who in names:
        character = table.state.cast[who]
        hand = tuple(card if card.name else Card(face_down) for card in character.hand)
        state = replace(table.state, cast=table.state.cast | {who: replace(character, hand=hand)})
        yield who, Table(state, table.rules, table.dice)


class _Hidden(NamedTuple):
    """The cards of one deck that are face down in the hands that will play."""

    held: int
    values: list[int]
    """What each card that they could be is worth."""


@dataclass(frozen=True, slots=True)
class BestCard:
    hidden: list[_Hidden]
    results: dict[int, tuple[Ending, int]]
    """The ending and the number of plays, by the value of that card, lowest first. With none it is 0."""

    def solve(self, budget: Budget) -> Solution:
        deals = prod(comb(len(values), count) for count, values in self.hidden)
        ways: Counter[Ending] = Counter()
        plays = lower = 0
        for best, (ending, made) in self.results.items():
            at_most = prod(comb(sum(one <= best for one in values), count) for count, values in self.hidden)
            ways[ending] += at_most - lower
            plays, lower = plays + made * (at_most - lower), at_most
        return Solution({ending: Fraction(count, deals) for ending, count in ways.items()}, plays / deals)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        import numpy as np

        endings = [ending for ending, _ in self.results.values()]
        plays = np.array([made for _, made in self.results.values()])
        for size in sampler.sizes(runs, len(DECK) if self.hidden else 1):
            best = sampler.zeros(size)
            for held, values in self.hidden:
                deals = sampler.rng.permuted(np.tile(values, (size, 1)), axis=1)
                best = np.maximum(best, deals[:, :held].max(axis=1))
            places = np.searchsorted(list(self.results), best)
            yield Batch(sampler.tally(endings, places), int(plays[places].sum()))


def best_card(finishing: Finishing) -> BestCard:
    table, face_down = finishing.table, face_down_by_deck(finishing)
    pools, options = {deck: unseen(table, deck) for deck in face_down}, options_of(table)
    examples = {value(card, options): card for pool in pools.values() for card in pool} or {0: DECK[0]}
    hidden = [
        _Hidden(face_down[deck], [value(card, options) for card in pool]) for deck, pool in pools.items()
    ]
    return BestCard(hidden, {best: one_round(finishing, examples[best]) for best in sorted(examples)})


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
