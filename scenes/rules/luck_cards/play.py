"""C2: a test made by playing cards from the hand."""

from msgspec.structs import replace

from ....events import Played
from ....projections.cards import FACE_DOWN, Card
from ....projections.cast import Character
from ...commands import Play
from ...refusals import Refused
from ..rolling import made, plan, totalled
from ..table import Events, Table, known
from .cards import read_cards, worth
from .deck import deck_of, discard, draw, typed_draws
from .options import options_of


def play(table: Table, command: Play) -> Events:
    roll, cards = plan_play(table, command), read_cards(command.cards)
    who = known(roll.who)
    from_hand = [_from_hand(table.state.cast[who], card) for card in cards]
    if roll.challenge is not None:
        table.kind(table.state.challenges[roll.challenge]).check_cards(len(cards))
    typed = typed_draws(table, who, command.draws, len(cards), cards)
    yield from made(table, with_cards(table, roll, cards))
    yield from discard(table, who, from_hand, secret=command.secret)
    yield from draw(table, who, len(cards), typed)


def plan_play(table: Table, command: Play) -> Played:
    """Every check that does not depend on which cards are played."""
    roll = plan(table, command, Played)
    character = table.state.cast[known(roll.who)]
    if len(character.hand) < character.sheet.hand_size:
        raise Refused("no-hand", who=character.name)
    return replace(roll, origin=table.state.decks[deck_of(table, character.name)].origin)


def with_cards(table: Table, roll: Played, cards: tuple[str, ...]) -> Played:
    return totalled(table, replace(roll, cards=cards, kept=worth(cards, options_of(table.state))))


def _from_hand(character: Character, name: str) -> Card:
    for card in character.hand:
        if card.name == name:
            return card
    if FACE_DOWN in character.hand:  # A player's audit: the deck's commitments vouch for the card instead.
        return FACE_DOWN
    raise Refused("not-in-hand", who=character.name, card=name)
