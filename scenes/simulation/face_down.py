"""In a player's view, the cards that are face down are dealt anew for each run."""

from collections.abc import Iterator

from ...events import StepTaken
from ...projections import Card
from ...projections.fold import evolve
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld


def deal_unseen(table: Table) -> None:
    """Each may be any card of its deck that the player sees nowhere else. It is a step, for `rewind`."""
    state = table.state
    evolve(state, StepTaken(state.step + 1, 0, {"do": "reveal"}))
    for owner, deck in state.decks.items():
        holders = [one for one in state.present if (one.name if one.name in state.decks else "") == owner]
        places: list[tuple[object, str]] = [(deck, "pile"), (deck, "discards")]
        places += [(holder, "hand") for holder in holders]
        seen = {card.name for place in places for card in getattr(*place)}
        unseen = iter(table.dice.shuffle([card for card in table.rules.cards if card not in seen])[0])
        for place in places:
            state.undo.set(*place, tuple([_turned(card, unseen) for card in getattr(*place)]))


def _turned(card: Card, unseen: Iterator[str]) -> Card:
    if card.name is None and (card := Card(next(unseen, None))).name is None:
        raise Withheld
    return card
