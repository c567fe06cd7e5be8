"""H4: each successful helper gives +1."""

from msgspec.structs import replace

from .....events import Gift
from ....commands import Help
from ... import Events, Refused, Table, helped_challenge, judged, plan_help, thrown
from .words import words

HELP_NDS = (10, 15)


def give_help(table: Table, command: Help) -> Events:
    if command.effects is not None:
        raise Refused("other-rule-set", rules=table.rules.name, what="effects")
    if (nd := HELP_NDS[0] if command.nd is None else command.nd) not in HELP_NDS:
        raise Refused(words("help-nd", nd=nd))
    challenge, helps = helped_challenge(table, command)
    roll = plan_help(table, command, challenge, helps, command.attribute, nd)
    roll = judged(table, thrown(table, roll, command.faces))
    yield replace(roll, gifts=(Gift("bonus", 1),) if roll.outcome == "success" else ())
