"""What a move would come to, as far as its sender's state shows, without a die being rolled."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from ...events import Ability, Consequence, Waiting
from ...events.abilities import every_consequence
from ...events.agenda import Aim, Answer, Fall
from ...projections import State
from ...text.names import find_named
from ..refusals import Refused
from ..rules.common.rolling import defence_of
from ..rules.consequences.interpreter import defence_from
from ..rules.consequences.table_world import TableWorld
from ..rules.engine.stage import Withheld, known
from ..rules.guard import wrap_plugin_errors
from .forms import Move
from .trials import trial_table


class HitOutlook(NamedTuple):
    """What a reaction would make of the hit that waits for it."""

    verdict: Literal["stopped", "may-stop", "missed", "lands", "lands-or-fells", "unknown"]
    defence: int | None = None
    """The defence that the target would have, if the reaction changes it."""
    total: int | None = None
    """The attacker's total, if the reader may know it."""


def hit_outlook(state: State, reaction: Ability) -> HitOutlook:
    """Whether a reaction would turn the hit that the table is waiting on (E9)."""
    waiting, table = known(state.waiting), known(trial_table(state))
    if any(one.cancel for one in reaction.then) and not (reaction.test or reaction.save):
        return HitOutlook("stopped")
    if any(one.cancel for one in every_consequence(reaction.then)):
        return HitOutlook("may-stop")
    target, gains = state.cast[waiting.who], defence_from(TableWorld(table), reaction)
    more = sum(gains.values()) - sum(
        one.defence for name in gains if (one := find_named(name, target.conditions))
    )
    on_attacker = (one for one in every_consequence(reaction.then) if one.to != "self")
    lands = "lands-or-fells" if any(one.kind in ("damage", "change") for one in on_attacker) else "lands"
    if more <= 0 or not table.rules.takes_nd:
        return HitOutlook(lands)
    attacker, defence = known(waiting.source), None
    with suppress(Withheld, Refused), wrap_plugin_errors(table.rules, Withheld):
        defence = defence_of(table, target) + more
        misses = TableWorld(table).would_miss(attacker, target.name, more, True)
        turned = "may-stop" if reaction.test or reaction.save else "missed"
        total = known(state.cast[attacker].undamaged).event.total
        return HitOutlook(turned if misses else lands, defence, total)
    return HitOutlook("unknown", defence)


def at_stake(waiting: Waiting) -> tuple[Consequence, ...]:
    """The consequences of the hit or the save that waits. None are given where they are a secret."""
    if (agenda := waiting.agenda) is None or not agenda.tasks:
        return ()
    match task := agenda.tasks[-1]:
        case Answer(aim) | Fall(aim) | (Aim() as aim):
            then = agenda.jobs[aim.job].parts[aim.part].then
            for at in task.path if isinstance(task, Fall) else ():
                then = then[at].then
            return then
        case _:
            return ()


def repeats_method(move: Move, state: State) -> bool:
    """True for a roll that uses the attribute and the skill of its maker's last one, unless it names any."""
    if move.command["do"] not in ("test", "play") or (name := move.command.get("challenge")) is None:
        return False
    table, challenge = known(trial_table(state)), state.challenges[name]
    with suppress(Withheld):
        return any(table.kind(challenge).binding(challenge, who).usual for who in _makers(move))
    return False


def _makers(move: Move) -> Iterator[str]:
    return (who for blank in move.blanks if blank.name == "who" for who in blank.choices or ())
