"""`finish`: rolling for everyone, in one step, until a challenge ends."""

from collections.abc import Iterator

from ...projections import Challenge
from ..commands import Finish, Tactic
from ..refusals import Refused
from .bonuses import attribute_of, skill_of
from .table import Events, Table, distinct

MAX_ROLLS = 1000


def finish(table: Table, command: Finish) -> Events:
    challenge = table.challenge_in_play(command.challenge)
    tactics = tactics_of(table, challenge, command)
    for made, who in zip(range(MAX_ROLLS), _rollers(challenge), strict=False):
        try:
            attempt = table.rules.automatic(table, challenge, who, tactics.get(who, Tactic()))
            events = table.rules.commands[type(attempt)](table, attempt)
            first = next(events)
        except Refused:
            if made:  # Those rolls stand: refusing now would throw away dice that were drawn.
                return
            raise
        yield first
        yield from events


def tactics_of(table: Table, challenge: Challenge, command: Finish) -> dict[str, Tactic]:
    written = command.tests or {}
    distinct(written)
    tactics = {table.character(name).name: tactic for name, tactic in written.items()}
    for who, tactic in tactics.items():
        if who not in challenge.terms.who:
            raise Refused("not-a-participant", who=who, challenge=challenge.id)
        # T2 and T8: a typo in anyone's fields is refused before the first die.
        attribute_of(table.state.cast[who], tactic.attribute)
        skill_of(table.state.cast[who], tactic.skill, challenge)
    return tactics


def _rollers(challenge: Challenge) -> Iterator[str]:
    while set(challenge.waiting).intersection(challenge.terms.who):
        for who in challenge.terms.who:
            if challenge.outcome is None and who in challenge.standing.waiting:
                yield who
