"""Dealing, drawing, discarding and shuffling, by scenelog or from a physical deck (C4, C5)."""

from collections.abc import Sequence
from typing import Literal

from .....events import Discarded, Drew, Joined, Shuffled
from .....projections import Card, Character
from ....commands import Deal
from ... import Events, Refused, Table, card_mark, known, sheet_of
from .cards import DECK, options_of, read_cards, words


def deck_of(table: Table, who: str) -> str:
    return who if options_of(table).deck == "own" else ""


def check_room(table: Table, sheets: Sequence[Joined]) -> None:
    sizes = {sheet.who: sheet.hand_size for sheet in sheets}
    needed = max(sizes.values())
    if options_of(table).deck == "shared":
        present = {one.name: sizes.pop(one.name, None) for one in table.state.present}
        needed = sum(sizes.values())
        for who, size in present.items():
            character = table.state.cast[who]
            needed += max(len(character.hand), sheet_of(character).hand_size if size is None else size)
    if needed > len(DECK):
        raise Refused(words("deck-too-small", needed=needed, size=len(DECK)))


def _missing(character: Character) -> int:
    return max(0, sheet_of(character).hand_size - len(character.hand))


def fill_hand(table: Table, character: Character) -> Events:
    if (deck := deck_of(table, character.name)) not in table.state.decks:
        yield _shuffled(table, deck, "new", DECK)
    if not options_of(table).physical_deck:
        yield from draw(table, character.name, _missing(character))


def deal(table: Table, command: Deal) -> Events:
    character = table.character(command.who)
    if not options_of(table).physical_deck:
        raise Refused(words("deck-not-physical"))
    if not _missing(character):
        raise Refused(words("already-dealt", who=character.name))
    typed = typed_draws(table, character.name, command.draws, _missing(character))
    yield from draw(table, character.name, len(typed), typed)


def typed_draws(
    table: Table, who: str, written: list[str] | None, count: int, played: Sequence[str] = ()
) -> tuple[str, ...]:
    """The cards that were drawn from a physical deck, with those from the present pile first."""
    cards = read_cards(written)
    if not options_of(table).physical_deck:
        if cards:
            raise Refused(words("deck-not-physical"))
        return ()
    if len(cards) != count:
        raise Refused(words("wrong-draw-count", expected=count, count=count, given=len(cards)))
    deck = table.state.decks[deck_of(table, who)]
    pile = set(_names(deck.pile))
    possible = pile if count <= len(pile) else {*pile, *_names(deck.discards), *played}
    for card in cards:
        if card not in possible:
            raise Refused(words("not-in-pile", card=card))
    if count > len(pile) and not pile <= set(cards):
        raise Refused(words("pile-first"))
    return tuple(sorted(cards, key=lambda card: card not in pile))


def draw(table: Table, who: str, count: int, typed: Sequence[str] = ()) -> Events:
    state, owner = table.state, deck_of(table, who)
    deck = state.decks[owner]
    if count and not typed and deck.pile and deck.shuffled_at < state.piles_seen_at:
        yield _shuffled(table, owner, "pile", _names(deck.pile))
    while count:
        if not state.decks[owner].pile:
            yield _shuffled(table, owner, "discards", _names(state.decks[owner].discards))
        top = state.decks[owner].pile[:count]
        cards = tuple(typed[: len(top)]) or _names(top)
        yield Drew(who, len(top), owner, secret=True, cards=cards, salts=_salts(top))
        count, typed = count - len(top), typed[len(top) :]


def discard(table: Table, who: str, cards: Sequence[Card], *, secret: bool) -> Events:
    if cards:
        # Salts go by place, and a card that a simulation has shuffled has none.
        cards = sorted(cards, key=lambda card: card.salt is None)
        yield Discarded(who, len(cards), deck_of(table, who), secret, _names(cards), _salts(cards))


def _shuffled(
    table: Table, deck: str, source: Literal["new", "discards", "pile"], cards: Sequence[str]
) -> Shuffled:
    if options_of(table).physical_deck:
        return Shuffled(source, len(cards), "typed-in", deck, cards=tuple(sorted(cards)))
    order, salts = table.dice.shuffle(cards)
    # The host knows the order from here on, so a nonce cannot make what is drawn later witnessed.
    origin = "committed" if table.dice.origin == "witnessed" else table.dice.origin
    return Shuffled(source, len(order), origin, deck, tuple(map(card_mark, salts, order)), order, salts)


def _names(cards: Sequence[Card]) -> tuple[str, ...]:
    return tuple([known(card.name) for card in cards])


def _salts(cards: Sequence[Card]) -> tuple[str, ...]:
    return tuple([card.salt for card in cards if card.salt is not None])
