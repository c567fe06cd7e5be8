"""Challenges in a game of cards, where everyone plays their best card, and some hands may be face down."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb, prod

from msgspec.structs import replace

from ....events import RollEvent
from ....projections import FACE_DOWN, Card
from ...commands import Play
from ...refusals import Refused
from ...rules import Extended, Initiative, Joint, Series, Single, Timed
from ...rules.engine.kind import WORDS
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import known
from ..answers import Ending
from ..budget import Budget, NoOdds
from ..distributions import is_modelled
from ..finishing import Finishing, rehearsal, stopped
from ..models.model import Batch, Chain, Model, Move, Solution, slow_sizes
from ..sampler import Sampler

_Result = tuple[Ending, int]
"""An ending, and the number of plays that led to it."""


def card_model(finishing: Finishing) -> Model | None:
    """Exact odds if one round of plays settles the challenge, and otherwise a model to sample."""
    table, rules = finishing.table, finishing.table.rules
    if not is_modelled(rules.commands[Play], rules.automatic, rules.card_value):
        return None
    if isinstance(finishing.kind, Extended | Timed | Series):
        return Rehearsed(finishing, "too-large")
    held = Counter[str]()
    for who in finishing.challenge.waiting:
        held[_deck_of(table, who)] += table.state.cast[who].hand.count(FACE_DOWN)
    pools = {deck: _unseen(table, deck) for deck in +held}
    if pools and isinstance(finishing.kind, Single | Joint):
        return _best_card(finishing, held, pools) or Rehearsed(finishing, "too-large")
    result = _one_round(finishing, next(iter(pools.values()), rules.cards)[0])
    if result is not None and (not pools or result[0].outcome == "open"):
        return Chain.of_one([(1, result[1], result[0])])
    ties = result is None or isinstance(finishing.kind, Initiative)
    return Rehearsed(finishing, "card-ties" if ties else "too-large")


def as_if_dealt(table: Table) -> Table:
    """The table without a physical deck, whose typed draws have no bearing on a play's chances."""
    options = tuple(table.rules.with_dealt_cards(table.options).model_dump().items())
    started = replace(table.state.started, options=options)
    return Table(replace(table.state, started=started), table.rules, table.dice)


def check_could_hold(table: Table, roll: RollEvent) -> None:
    """Refuse a card that was seen elsewhere. The rules let any card pass for one that is face down."""
    character = table.state.cast[known(roll.who)]
    if FACE_DOWN in character.hand:
        possible = {*_unseen(table, _deck_of(table, character.name)), *(card.name for card in character.hand)}
        for card in roll.cards:
            if card not in possible:
                raise Refused(WORDS("not-in-hand", who=character.name, card=card))


def _deck_of(table: Table, who: str) -> str:
    return who if who in table.state.decks else ""


def _values(table: Table) -> dict[str, int]:
    return {card: known(table.rules.card_value(card, table.options)) for card in table.rules.cards}


def _unseen(table: Table, deck: str) -> list[str]:
    """The cards of a deck that may be face down in a hand."""
    piles = table.state.decks[deck]
    hands = (one.hand for one in table.state.present if _deck_of(table, one.name) == deck)
    seen = {card.name for cards in (piles.pile, piles.discards, *hands) for card in cards}
    return [card for card in table.rules.cards if card not in seen]


def _one_round(finishing: Finishing, face_down: str) -> _Result | None:
    """The result, if there is one, once everyone has played and each face-down card was this one."""
    challenge, table = finishing.challenge, as_if_dealt(finishing.table)
    standing, rolls = challenge.standing, dict[str, RollEvent](challenge.latest)
    for made, who in enumerate(challenge.waiting):
        character = table.state.cast[who]
        hand = tuple(card if card.name else Card(face_down) for card in character.hand)
        state = replace(table.state, cast=table.state.cast | {who: replace(character, hand=hand)})
        try:
            rolls[who] = finishing.made_at(Table(state, table.rules, table.dice), who)
        except Refused as refusal:
            return stopped(who, refusal, made=made > 0), made
        standing, outcome, winner = finishing.advance(standing, who, rolls)
        if outcome is not None:
            return Ending(outcome, winner), made + 1
    return None


def _best_card(finishing: Finishing, held: Counter[str], pools: dict[str, list[str]]) -> Model | None:
    """Count the deals by their best face-down card. Returns None if a rule heeds more than its value."""
    rules, values = finishing.table.rules, _values(finishing.table)
    cards = sorted({card for pool in pools.values() for card in pool}, key=values.__getitem__)
    if is_modelled(rules.outcome):
        cards = {values[card]: card for card in cards}.values()
    results: dict[int, _Result] = {}
    for card in cards:
        result = known(_one_round(finishing, card))
        if results.setdefault(values[card], result) != result or not is_modelled(rules.scaled):
            return None
    moves: list[Move] = []
    lower = 0
    for best, (ending, made) in results.items():
        at_most = prod(comb(sum(values[one] <= best for one in pools[deck]), held[deck]) for deck in pools)
        moves.append((at_most - lower, made, ending))
        lower = at_most
    return Chain.of_one(moves)


class Rehearsed:
    """A challenge that draws on the pile. Each run is the real `finish`, taken back afterwards."""

    def __init__(self, finishing: Finishing, refusal: str) -> None:
        self._finishing, self._refusal = finishing, refusal
        self._settled: dict[tuple[int, ...], _Result] = {}
        """The result of each deal that ended in one round, by the value of everyone's best card."""

    def solve(self, budget: Budget) -> Solution:
        raise NoOdds(self._refusal)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        table = rehearsal(as_if_dealt(self._finishing.table), sampler)
        for size in slow_sizes(runs):
            yield Batch.of(self._results(table, sampler, size))

    def _results(self, table: Table, sampler: Sampler, runs: int) -> Iterator[_Result]:
        import numpy as np

        state, values, waiting = table.state, _values(table), self._finishing.challenge.waiting
        owners = [(one, _deck_of(table, one.name)) for one in state.present]
        pools = {deck: np.array(_unseen(table, deck), str) for deck in state.decks}
        deals: dict[str, list[list[str]]] = {
            deck: sampler.rng.permuted(np.tile(pool, (runs, 1)), axis=1).tolist()
            for deck, pool in pools.items()
        }
        by_best_card = is_modelled(table.rules.outcome) and self._refusal != "rolls-change"
        for run in range(runs):
            stocks = {deck: iter(orders[run]) for deck, orders in deals.items()}
            hands = {one.name: _names(one.hand, stocks[deck]) for one, deck in owners}
            best = tuple(max(map(values.__getitem__, hands[who]), default=0) for who in waiting)
            if (result := self._settled.get(best)) is None:
                with state.undo.trial():
                    _lay_out(table, hands, stocks)
                    result = self._finishing.played_out(table)
                if result[1] == len(waiting) and by_best_card:
                    self._settled[best] = result
            yield result


def _lay_out(table: Table, hands: dict[str, list[str]], stocks: dict[str, Iterator[str]]) -> None:
    state = table.state
    for who, hand in hands.items():
        state.undo.set(state.cast[who], "hand", tuple(map(Card, hand)))
    for owner, deck in state.decks.items():
        pile, _ = table.dice.shuffle(_names(deck.pile, stocks[owner]))
        state.undo.set(deck, "pile", tuple(map(Card, pile)))
        state.undo.set(deck, "discards", tuple(map(Card, _names(deck.discards, stocks[owner]))))


def _names(cards: Sequence[Card], stock: Iterator[str]) -> list[str]:
    """The names of some cards. Each that is face down turns out to be the next of the `stock`."""
    return [card.name or next(stock) for card in cards]
