"""The moves of someone who holds a roll: keeping it, changing it, and paying for a boost (T7, G13)."""

from collections.abc import Iterable

from ...events import Ability
from ...projections import Character, Roll
from ..rules.consequences.paying import price_of
from ..rules.engine.optional_rules import Boost
from ..rules.engine.stage import known
from .builder import MOST, MoveBuilder, Offered, passes
from .forms import Blank, Move, one
from .permissions import check_may_boost
from .roll_fields import Fields, besides


def held_rolls(offer: MoveBuilder) -> Offered:
    holding = [who for who in offer.theirs if offer.state.cast[who].held is not None]
    if not holding:
        return
    needed = (_after_settling(offer, known(offer.state.cast[who].held)) for who in holding)
    yield offer.move("settle", one("who", holding), without=besides(*needed), due=True)
    for character in map(offer.state.cast.__getitem__, holding[:MOST]):
        yield from (_boosting(offer, character, boost) for boost in _boosts_open_to(offer, character))
    if offer.rules.takes_adjusting:
        yield offer.move("adjust", one("who", holding), due=True)
    yield offer.move("reroll", offer.able("reroll", holding, reason=""), due=True)


def held_by_default(offer: MoveBuilder, rollers: Iterable[str]) -> dict[str, bool]:
    """The defaults of a roll. A player who could pay for a boost gets to see the dice before they count."""
    if offer.role.player is None or not offer.rules.boosts:
        return {}
    return {"hold": True} if any(_boosts_open_to(offer, offer.state.cast[who]) for who in rollers) else {}


def _after_settling(offer: MoveBuilder, held: Roll) -> Fields:
    if held.event.challenge is not None:
        return offer.roll_fields.of_challenge(offer.state.challenges[held.event.challenge])
    return offer.roll_fields.of_consequences(held.staked.then if held.staked else ())


def _boosts_open_to(offer: MoveBuilder, character: Character) -> list[Boost]:
    return [
        boost
        for boost in offer.rules.boosts[:MOST]
        if (boost.amount is None or offer.rules.takes_adjusting)
        and offer.may(check_may_boost, boost)
        and passes(price_of, character, Ability(boost.name, uses=boost.uses))
    ]


def _boosting(offer: MoveBuilder, character: Character, boost: Boost) -> Move | None:
    """A boost's name serves as its reason, until the roll has an adjustment: no reason counts twice (T6)."""
    roll, rerolls = known(character.held).event, boost.amount is None
    if rerolls and not roll.dice:
        return None
    is_first = rerolls or all(term.source != "adjustment" for term in roll.terms)
    reason = Blank("reason", "text", True, default=boost.name if is_first else None)
    without = () if rerolls else ("faces",)
    return offer.move("boost", reason, without=without, who=character.name, name=boost.name, due=True)
