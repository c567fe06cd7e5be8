"""Folds for hands, piles and discards."""

from itertools import starmap, zip_longest

from ..events import CardsMoved, Discarded, Drew, Shuffled
from .state import FACE_DOWN, Card, Deck, State

DECK_SIZE = 54


def _cards(event: Shuffled | CardsMoved) -> tuple[Card, ...]:
    if not 0 <= event.count <= DECK_SIZE:
        raise LookupError("no deck has that many cards")
    named = tuple(starmap(Card, zip_longest(event.cards, event.salts)))
    return named or (FACE_DOWN,) * event.count


def _without(cards: tuple[Card, ...], gone: tuple[Card, ...]) -> tuple[Card, ...]:
    if FACE_DOWN in gone:  # Any of them may have gone, so the reader is no longer sure of one.
        return (FACE_DOWN,) * (len(cards) - len(gone))
    if cards[: len(gone)] == gone:
        return cards[len(gone) :]
    rest = list(cards)
    for card in gone:
        rest.remove(card if card in rest else FACE_DOWN)
    return tuple(rest)


def shuffled(state: State, event: Shuffled) -> None:
    discards = state.decks[event.deck].discards if event.source == "pile" else ()
    state.undo.put(state.decks, event.deck, Deck(event.origin, state.step, _cards(event), discards))


def _note_cards_seen(state: State) -> None:
    state.undo.set(state, "piles_seen_at", state.step)


def drew(state: State, event: Drew) -> None:
    deck, character, cards = state.decks[event.deck], state.cast[event.who], _cards(event)
    state.undo.set(deck, "pile", _without(deck.pile, cards))
    state.undo.set(character, "hand", character.hand + cards)
    state.undo.on_void(_note_cards_seen, state)


def discarded(state: State, event: Discarded) -> None:
    deck, character, cards = state.decks[event.deck], state.cast[event.who], _cards(event)
    state.undo.set(character, "hand", _without(character.hand, cards))
    state.undo.set(deck, "discards", deck.discards + cards)


FOLDS = {Shuffled: shuffled, Drew: drew, Discarded: discarded}
