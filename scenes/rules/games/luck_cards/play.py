"""Playing cards from the hand as a test, and discarding them (C2, C7)."""

from collections.abc import Sequence

from msgspec.structs import replace

from .....events import Played
from .....projections import FACE_DOWN, Card, Character
from ....commands import Discard, Play
from ... import Events, Refused, RuleSet, Table, known, made, modelled, plan, sheet_of, totalled
from . import deck
from .cards import options_of, read_cards, words, worth


@modelled
def play(table: Table, command: Play) -> Events:
    roll, cards = plan(table, command, Played), read_cards(command.cards)
    character = table.state.cast[known(roll.who)]
    from_hand = _from_hand(character, cards)
    if roll.challenge is not None:
        table.kind(table.state.challenges[roll.challenge]).check_cards(len(cards))
    refill = _refill(table, character, cards, command.draws)
    origin = table.state.decks[deck.deck_of(table, character.name)].origin
    yield from made(
        table,
        totalled(table, replace(roll, origin=origin, cards=cards, kept=worth(cards, options_of(table)))),
    )
    yield from deck.discard(table, character.name, from_hand, secret=command.secret)
    yield from refill


def discard(table: Table, command: Discard) -> Events:
    character, cards = table.character(command.who), read_cards(command.cards)
    if not cards:
        raise Refused(words("nothing-to-discard"))
    from_hand, refill = _from_hand(character, cards), _refill(table, character, cards, command.draws)
    yield from deck.discard(table, character.name, from_hand, secret=True)
    yield from refill


def _refill(table: Table, character: Character, gone: Sequence[str], draws: list[str] | None) -> Events:
    """Check the typed draws now, and return the events that refill the hand when they are read."""
    count = max(0, sheet_of(character).hand_size - len(character.hand) + len(gone))
    return deck.draw(
        table, character.name, count, deck.typed_draws(table, character.name, draws, count, gone)
    )


def _from_hand(character: Character, names: Sequence[str]) -> list[Card]:
    if len(character.hand) < sheet_of(character).hand_size:
        raise Refused(words("no-hand", who=character.name))
    hand = {card.name: card for card in character.hand}
    for name in names:
        if name not in hand and None not in hand:
            raise Refused(RuleSet.words("not-in-hand", who=character.name, card=name))
    # In a player's audit, the deck's commitments vouch for a card that was face down.
    return [hand.get(name, FACE_DOWN) for name in names]
