"""Adjusting, rerolling and settling a roll that is held open (T7)."""

from msgspec.structs import replace

from ....events import Adjusted, Rerolled, RollEvent, Settled
from ....projections import Challenge, Roll
from ...commands import Adjust, Reroll, Settle
from ...refusals import Refused
from ..engine.kind import WORDS
from ..engine.method import terms_of
from ..engine.rule_set import Table
from ..engine.stage import Events, Stage, Withheld, in_clear, known
from .bonuses import modifier_terms
from .rolling import counted, judged, thrown, totalled


def adjust(table: Table, command: Adjust) -> Events:
    held = _held(table, command.who)
    if not table.rules.takes_adjusting:
        raise Refused(WORDS("bonus-is-rolled", rules=table.rules.name))
    roll, modifier = held.event, {command.reason: command.amount}
    [term] = modifier_terms(table, modifier, _challenge(table, held), beside=roll.terms, source="adjustment")
    after = totalled(table, replace(roll, terms=(*roll.terms, term)))
    veiled = table.state.hides(table.state.cast[known(roll.who)])
    critical = None if after.critical == roll.critical else after.critical or "none"
    secret = still_secret(table, held)
    yield Adjusted(known(roll.who), roll.challenge, secret, term, after.total, after.under, veiled, critical)


def reroll(table: Table, command: Reroll) -> Events:
    held = _held(table, command.who)
    if not held.event.dice:
        raise Refused("no-dice-to-reroll")
    roll = thrown(table, held.event, command.faces)
    yield Rerolled(
        known(roll.who),
        roll.challenge,
        still_secret(table, held),
        origin=roll.origin,
        reason=command.reason,
        dice=roll.dice,
        faces=roll.faces,
        kept=roll.kept,
        critical=roll.critical,
        total=roll.total,
        dropped=roll.dropped,
        fates=roll.fates,
    )


def settle(table: Table, command: Settle) -> Events:
    held = _held(table, command.who)
    roll, (hidden, guarded) = judged(table, held.event), nd_is_hidden(table, held)
    secret = still_secret(table, held)
    veiled = roll.under is not None and table.state.hides(table.state.cast[known(roll.who)])
    yield Settled(known(roll.who), roll.challenge, secret, hidden, roll.outcome, roll.margin, guarded, veiled)
    yield from counted(table, roll)


def with_its_dice(table: Table, test: Roll) -> RollEvent:
    """An earlier test, for a rule that needs what its dice came to, which some games make a secret."""
    if test.event.seals and (table.rules.shaped_by_nd or table.rules.shaped_by_terms):
        raise Withheld
    return test.event


def is_hit(table: Table, test: Roll) -> bool:
    """True if damage may follow a test (A3). An ability's test has had its consequences already."""
    roll = in_clear(test.event)
    if roll.site is not None or test.cancelled:
        return False
    challenge = None if roll.challenge is None else table.state.challenges[roll.challenge]
    won = challenge is not None and table.kind(challenge).win_is_a_hit and challenge.winner == roll.who
    return won or table.rules.succeeds(roll.outcome)


def nd_is_hidden(table: Stage, roll: Roll) -> tuple[bool, str | None]:
    """Whether a roll's ND is still kept from players, and the hidden sheet whose defence it is."""
    event, state = roll.event, table.state
    guarded = event.target if event.target and state.hides(state.cast[event.target]) else None
    if (challenge := _challenge(table, roll)) is not None:
        return event.hidden and state.is_hidden(challenge), guarded
    opened = _revealed(table, roll) or state.reveals.opened(roll.step, event.target, None)
    return event.hidden and (guarded is not None or not opened), guarded


def still_secret(table: Table, roll: Roll) -> bool:
    return roll.event.secret and not _revealed(table, roll)


def _revealed(table: Stage, roll: Roll) -> bool:
    challenge = _challenge(table, roll)
    return table.state.reveals.opened(roll.step, roll.who, challenge and challenge.opened)


def _challenge(table: Stage, roll: Roll) -> Challenge | None:
    return None if roll.event.challenge is None else table.state.challenges[roll.event.challenge]


def _held(table: Table, name: str) -> Roll:
    character = table.character(name)
    if character.held is None:
        raise Refused("nothing-held", who=character.name)
    terms_of(with_its_dice(table, character.held))
    return character.held
