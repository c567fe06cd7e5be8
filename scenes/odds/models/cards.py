"""`finish` with cards: given the hands that can be seen, and over the unseen cards for those that cannot.

The order of a pile is never used, though the game master's copy of a scene has it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod
from typing import NamedTuple, cast

from msgspec.structs import replace

from ....events import RollEvent
from ....projections.cards import FACE_DOWN, Card
from ...commands import Finish
from ...refusals import Refused
from ...rules.decide import decide
from ...rules.initiative import Initiative
from ...rules.luck_cards.cards import DECK, value
from ...rules.luck_cards.deck import deck_of
from ...rules.luck_cards.options import options_of
from ...rules.table import Table, Withheld
from ..answers import Ending
from ..budget import Budget
from ..refusals import NoOdds
from ..roller import Roller, stopped
from .model import Model, Solution


class Hidden(NamedTuple):
    """The cards of one deck that are face down in the hands that will play."""

    held: int
    values: list[int]
    """What each card that they could be is worth."""


@dataclass(frozen=True, slots=True)
class BestCard:
    """Only the best card played counts, so only the best of those that are face down matters."""

    hidden: list[Hidden]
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


@dataclass(frozen=True, slots=True)
class CardOrder:
    """An initiative. Its ties draw on the pile without end, so it is exact only where there can be none."""

    table: Table
    command: Finish
    certain: tuple[Ending, int] | None

    def solve(self, budget: Budget) -> Solution:
        if self.certain is None:
            raise NoOdds("card-ties")
        return Solution({self.certain[0]: Fraction(1)}, self.certain[1])


def card_model(table: Table, command: Finish, budget: Budget) -> Model:
    table = as_if_shuffled(table)
    roller, options = Roller(table, command, budget), options_of(table.state)
    face_down: Counter[str] = Counter()
    for who in roller.challenge.waiting:
        face_down[deck_of(table, who)] += table.state.cast[who].hand.count(FACE_DOWN)
    pools = {deck: unseen(table, deck) for deck in +face_down}
    examples = {value(card, options): card for pool in pools.values() for card in pool} or {0: DECK[0]}
    if isinstance(roller.kind, Initiative):
        ending, made = _one_round(roller, next(iter(examples.values())))
        certain = ending.outcome == "open" or (ending.outcome == "ordered" and not pools)
        return CardOrder(table, command, (ending, made) if certain else None)
    hidden = [
        Hidden(face_down[deck], [value(card, options) for card in pool]) for deck, pool in pools.items()
    ]
    return BestCard(hidden, {best: _one_round(roller, examples[best]) for best in sorted(examples)})


def as_if_shuffled(table: Table) -> Table:
    """With a physical deck a play must say what it draws, which has no bearing on its chances."""
    started = table.state.started
    options = tuple((table.state.options | {"physical_deck": False}).items())
    return Table(replace(table.state, started=replace(started, options=options)), table.rules, table.dice)


def unseen(table: Table, deck: str) -> list[str]:
    """The cards of a deck that may be face down in a hand."""
    piles = table.state.decks[deck]
    hands = (one.hand for one in table.state.present if deck_of(table, one.name) == deck)
    seen = {card.name for cards in (piles.pile, piles.discards, *hands) for card in cards}
    return [card for card in DECK if card not in seen]


def unseen_by_holder(table: Table, who: str) -> list[str]:
    return unseen(table, deck_of(table, who)) if FACE_DOWN in table.state.cast[who].hand else []


def _one_round(roller: Roller, face_down: str) -> tuple[Ending, int]:
    """How it stands when everyone has played once, if each card that is face down is this one.

    Only an initiative can be unended by then, and that is given as a `tie`.
    """
    table, challenge = roller.table, roller.challenge
    standing, rolls = challenge.standing, dict[str, RollEvent](challenge.latest)
    for made, (who, hands_shown) in enumerate(_shown(table, challenge.waiting, face_down)):
        try:
            command = table.rules.automatic(hands_shown, challenge, who, roller.tactic(who))
            roll = rolls[who] = cast("RollEvent", next(decide(hands_shown, command)))
        except Refused as refusal:
            return stopped(who, refusal, made=made > 0), made
        if roll.hidden and roll.nd is None:
            raise Withheld
        standing, outcome, _ = roller.kind.advance(table, challenge, standing, who, rolls)
        if outcome is not None:
            return Ending(outcome, standing.tiers[0][0] if standing.tiers else None), made + 1
    return Ending("tie"), len(challenge.waiting)


def _shown(table: Table, names: list[str], face_down: str) -> Iterator[tuple[str, Table]]:
    for who in names:
        character = table.state.cast[who]
        hand = tuple(card if card.name else Card(face_down) for card in character.hand)
        state = replace(table.state, cast={who: replace(character, hand=hand)})
        yield who, Table(state, table.rules, table.dice)
