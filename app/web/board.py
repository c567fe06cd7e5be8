"""The table at one step, as a page draws it.

A board is immutable and its size does not follow the scene's length, so one can be kept for every step.
The caches make steps share the pieces that did not change.
"""

from functools import lru_cache
from itertools import islice

from msgspec import Struct

from ...events import EffectStarted, Joined, Opened, Standing
from ...projections import Challenge, State, Turns
from ...projections.cards import Card
from ...scenes.rules.luck_cards.cards import DECK, value
from ...scenes.rules.luck_cards.options import CardOptions, options_of
from ..narration import Span
from ..narration.cards import card
from ..narration.challenges import awaited, difficulty, tracks
from ..narration.lines import counted, figure, line, name, outcome, signed
from ..narration.story import rating

_OPEN, _ENDED = 50, 2
"""How many of the latest challenges are on the board."""


class CardPiece(Struct, frozen=True):
    code: str | None
    face: Span
    value: int | None


class CharacterPiece(Struct, frozen=True):
    name: str
    player: str | None
    attributes: tuple[tuple[str, str], ...]
    skills: tuple[tuple[str, str], ...]
    luck: int
    hand: tuple[CardPiece, ...]
    holding: bool


class ChallengePiece(Struct, frozen=True):
    id: str
    facts: str
    difficulty: str
    stakes: str | None
    tracks: tuple[Span, ...]
    waiting: tuple[str, ...]
    result: tuple[Span, ...]


class SeatPiece(Struct, frozen=True):
    who: str
    actions: int
    notes: tuple[str, ...]


class TurnsPiece(Struct, frozen=True):
    round: int
    current: str
    seats: tuple[SeatPiece, ...]


class Board(Struct, frozen=True):
    turns: TurnsPiece | None
    challenges: tuple[ChallengePiece, ...]
    cast: tuple[CharacterPiece, ...]
    piles: tuple[str, ...]
    closed: bool


def board(state: State) -> Board:
    options = options_of(state) if state.decks else None
    latest = islice(reversed(state.challenges.values()), _OPEN + _ENDED)
    ended = islice((one for one in latest if one.outcome not in (None, "ordered")), _ENDED)
    return Board(
        None if state.turns is None else _turns(state.turns),
        tuple(_challenge(state, one) for one in (*state.open_challenges[-_OPEN:], *ended)),
        tuple(
            _character(one.sheet, one.luck, _hand(one.hand, options), bool(one.held)) for one in state.present
        ),
        tuple(
            f"{f'{owner}’s pile' if owner else 'Pile'}: {counted(len(deck.pile), 'card')}, "
            f"{len(deck.discards)} discarded"
            for owner, deck in state.decks.items()
        ),
        state.closed,
    )


def _hand(hand: tuple[Card, ...], options: CardOptions | None) -> tuple[CardPiece, ...]:
    return () if options is None else tuple(_card(one.name, options) for one in hand)


def _card(code: str | None, options: CardOptions) -> CardPiece:
    return CardPiece(code, card(code), value(code, options) if code in DECK else None)


@lru_cache(maxsize=4096)
def _character(sheet: Joined, luck: int, hand: tuple[CardPiece, ...], holding: bool) -> CharacterPiece:
    attributes = tuple((one.name, rating(one)) for one in sheet.attributes)
    skills = tuple((one.name, figure(one.level)) for one in sheet.skills)
    return CharacterPiece(sheet.who, sheet.player, attributes, skills, luck, hand, holding)


def _challenge(state: State, challenge: Challenge) -> ChallengePiece:
    return _drawn(
        challenge.terms,
        challenge.standing,
        difficulty(challenge.nd, hidden=state.is_hidden(challenge)),
        awaited(challenge),
        challenge.outcome,
        challenge.winner,
    )


@lru_cache(maxsize=4096)
def _drawn(
    terms: Opened,
    standing: Standing,
    nd: str,
    waiting: tuple[str, ...],
    ended: str | None,
    winner: str | None,
) -> ChallengePiece:
    method = " + ".join(filter(None, (terms.attribute, terms.skill)))
    facts = " · ".join(filter(None, (terms.kind, method, "technical" * terms.technical)))
    result = line(name(winner), " wins") if winner else line(outcome(ended)) if ended else []
    drawn = tuple(tracks(terms, standing))
    return ChallengePiece(terms.challenge, facts, nd, terms.stakes, drawn, waiting, tuple(result))


def _turns(turns: Turns) -> TurnsPiece:
    def seat(who: str) -> SeatPiece:
        notes = [_effect(effect) for effect in turns.effects if effect.target == who]
        if (act := turns.pending.get(who)) is not None:
            notes.append(f"{act.name} needs {counted(act.owed, 'more action')}")
        return SeatPiece(who, turns.actions[who], tuple(notes))

    return TurnsPiece(turns.round, turns.current, tuple(map(seat, turns.order)))


def _effect(effect: EffectStarted) -> str:
    actions = f" ({signed(effect.actions)} to actions)" if effect.actions else ""
    return f"{effect.name}{actions} for {counted(effect.rounds, 'round')}"
