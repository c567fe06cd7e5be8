"""What a hand may hold, for a reader who cannot see it."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from ....events import RollEvent
from ....projections import FACE_DOWN, Card
from ...commands import Play
from ...rules import Refused, Table
from ...rules.games.luck_cards.cards import DECK, read_cards
from ...rules.games.luck_cards.deck import deck_of
from ...rules.games.luck_cards.options import options_of
from ...rules.games.luck_cards.words import words
from ..models import Ending, Finishing, stopped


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
