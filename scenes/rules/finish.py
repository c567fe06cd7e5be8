"""`finish`: rolling for everyone, in one step, until a challenge ends."""

from collections.abc import Iterator

from ...projections import Challenge
from ..commands import Finish, Play, Tactic, Test
from ..refusals import Refused
from .common.bonuses import attribute_of, skill_of
from .consequences.attempting import test_or_play
from .consequences.following import follow_through
from .engine.reading import check_fields
from .engine.rule_set import Table
from .engine.stage import Events, distinct

MAX_ROLLS = 1000


def finish(table: Table, command: Finish) -> Events:
    challenge = table.challenge_in_play(command.challenge)
    tactics = tactics_of(table, challenge, command)
    table.unattended = True
    for made, who in zip(range(MAX_ROLLS), _rollers(challenge), strict=False):
        try:
            events = test_or_play(table, command_for(table, challenge, who, tactics.get(who)))
            first = next(events)
        except Refused:
            if made:  # Those rolls stand: refusing now would throw away dice that were drawn.
                return
            raise
        yield first
        yield from events
        if table.agenda.tasks or table.state.turns is not None:
            yield from follow_through(table)
        if table.is_long_enough:
            return


def command_for(table: Table, challenge: Challenge, who: str, tactic: Tactic | None) -> Test | Play:
    given = {} if tactic is None else tactic.model_dump(exclude_defaults=True)
    return table.rules.attempt.made(
        who=who, challenge=challenge.id, **table.rules.automatic(table, who, given)
    )


def tactics_of(table: Table, challenge: Challenge, command: Finish) -> dict[str, Tactic]:
    written = command.tests or {}
    distinct(written)
    tactics = {table.character(name).name: tactic for name, tactic in written.items()}
    for who, tactic in tactics.items():
        table.participant(who, challenge.id, challenge.terms.who)
        # T2 and T8: a typo in anyone's fields is refused before the first die.
        check_fields(table.rules, tactic)
        attribute_of(table.state.cast[who], tactic.attribute)
        skill_of(table, table.state.cast[who], tactic.skill, challenge)
    return tactics


def _rollers(challenge: Challenge) -> Iterator[str]:
    while set(challenge.waiting).intersection(challenge.terms.who):
        for who in challenge.terms.who:
            if challenge.outcome is None and who in challenge.standing.waiting:
                yield who
