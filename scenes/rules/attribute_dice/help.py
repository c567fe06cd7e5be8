"""H4: each successful helper gives +1."""

from msgspec.structs import replace

from ....events import Gift
from ...commands import Help
from ...refusals import Refused
from ..helping import helped_challenge, plan_help
from ..rolling import judged, thrown
from ..table import Events, Table


def give_help(table: Table, command: Help) -> Events:
    if command.effects is not None:
        raise Refused("other-rule-set", rules=table.rules.name, what="effects")
    if (nd := table.rules.help_nds[0] if command.nd is None else command.nd) not in table.rules.help_nds:
        raise Refused("help-nd", nd=nd)
    challenge, helps = helped_challenge(table, command)
    roll = plan_help(table, command, challenge, helps, command.attribute, nd)
    roll = judged(table, thrown(table, roll, command.faces))
    yield replace(roll, gifts=(Gift("bonus", 1),) if roll.outcome == "success" else ())
