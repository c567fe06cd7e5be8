"""Checking that each visible card is the one that its shuffle committed to, and was in its player's hand.

This needs no key, so a player can check their own cards and every open play while the deck stays sealed.
"""

from collections import defaultdict
from collections.abc import Iterable

from ...events import CardsMoved, Discarded, Drew, Played, Shuffled
from ...projections.revisions.step_index import Revision
from ..dice.algorithm import card_mark
from ..steps import Step
from .findings import Findings


class CardCheck:
    def __init__(self, found: Findings) -> None:
        self._found = found
        self._piles: dict[str, tuple[str, ...] | None] = {}
        """The marks that are left in each pile. A physical deck has none."""
        self._hands: defaultdict[str, set[str]] = defaultdict(set)
        self._moves: defaultdict[int, list[tuple[str, set[str]]]] = defaultdict(list)
        """The marks that entered or left a hand at each step, to reverse if it is voided."""

    def check(self, step: Step) -> None:
        played: list[str] = []
        discarded: list[str] = []
        for event in step.events:
            if isinstance(event, Shuffled):
                self._piles[event.deck] = (
                    None if event.origin == "typed-in" and not event.marks else event.marks
                )
            elif isinstance(event, Played) and not event.secret:
                played += event.cards
            elif isinstance(event, CardsMoved):
                discarded += event.cards if isinstance(event, Discarded) and not event.secret else ()
                self._moved(step.number, event)
        if played != discarded:
            self._found.problem("dice", "unproved-play")

    def revise(self, revisions: Iterable[Revision]) -> None:
        """Reverse the moves of the steps that a void or a correction took out or put back."""
        for step in (one.step for one in revisions if not (one.before and one.after)):
            for who, marks in self._moves[step]:
                self._hands[who] ^= marks

    def _moved(self, step: int, event: CardsMoved) -> None:
        if (pile := self._piles.get(event.deck, ())) is None:
            return
        shown = dict(zip(map(card_mark, event.salts, event.cards), event.cards, strict=False))
        hand = self._hands[event.who]
        if isinstance(event, Drew):
            moved = allowed = set(pile[: event.count])
            self._piles[event.deck] = pile[event.count :]
        else:
            allowed, moved = hand, hand & shown.keys()
        proved = {card for mark, card in shown.items() if mark in allowed}
        for card in event.cards:
            if card not in proved:
                self._found.problem("dice", "wrong-card", card=card)
        hand ^= moved
        self._moves[step].append((event.who, moved))
