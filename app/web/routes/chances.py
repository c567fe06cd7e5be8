"""The JSON routes for what may happen next. Each works from what its asker knows."""

from collections import Counter
from typing import Any

from msgspec import Struct

from ....events import die_name
from ....scenes import Recording
from ....scenes.commands import Edit, Join, Open, Test
from ....scenes.fields import Many, Text, Written
from ....scenes.moves import Role, dead_attack, dead_end, dice_for
from ....scenes.odds import odds_of
from ....scenes.rules import read_command
from ....scenes.session import Viewer
from ....scenes.session.acting import typed_command
from ....scenes.simulation import Forecast, Simulation
from ...narration import Line
from ...narration.chances.forecasts import forecast_lines, unused
from ...narration.chances.odds import exact
from ...narration.chances.rosters import legend, rosters
from ...narration.lines import plain
from ..errors import WebError
from ..limits import FORECAST_SECONDS, WORK, best_in_time, check_runs
from .call import AnyCommand
from .endpoint import Endpoint


class OddsBody(Written):
    commands: Many[AnyCommand] | None = None
    line: Text | None = None


class Chances(Struct, kw_only=True):
    """The exact odds of a command. Each chance is a fraction, as text."""

    outcomes: dict[str, str] = {}
    success: str | None = None
    """The chance of any of the `outcomes` that the game counts as a success."""
    winners: dict[str, str] = {}
    rolls: float
    dealt: dict[str, str] = {}
    mean: float | None = None
    target: str | None = None
    down: str | None = None
    cut_off: dict[str, float] | None = None
    saver: str | None = None
    healed: dict[str, str] = {}
    fates: dict[str, dict[str, float | str]] = {}
    """For each character, the `mean` damage, the mean health `healed`, and the chance to be `down`."""
    cancelled: str | None = None
    within: dict[str, str] = {}
    """For a clock, the chance that so many rolls or fewer fill it."""
    assumed: list[str] = []
    dice: dict[str, int] = {}
    """For a lone `test`, how many of each die it throws, as in `{"d6": 3}`."""
    lines: list[Line]


class RehearsalBody(Written):
    command: AnyCommand


class Rehearsal(Struct):
    stuck: str | None = None
    """The character who would have no roll to make."""
    cause: str | None = None


def odds(seen: Recording, viewer: Viewer, asked: OddsBody) -> Chances:
    """The exact chances of a typed `line`, or of the last of the `commands`, supposing those before it."""
    if asked.commands is not None and asked.line is not None:
        raise WebError("command-or-line")
    if asked.line is None:
        commands = [read_command(seen.rule_set, table) for table in asked.commands or ()]
    else:
        commands = [typed_command(asked.line, seen.state, Role(viewer.player))]
    found = odds_of(seen, *commands)
    thrown = (
        dice_for(seen.state, test) if len(commands) == 1 and isinstance(test := commands[0], Test) else ()
    )
    rules = seen.rule_set
    is_judged = bool(found.outcomes) and found.outcomes.keys() <= rules.outcomes.keys()
    success = sum(
        chance for outcome, chance in found.outcomes.items() if is_judged and rules.succeeds(outcome)
    )
    return Chances(
        **found.data(),
        success=str(success) if is_judged else None,
        dice=Counter(map(die_name, thrown)),
        lines=list(exact(found, rules)),
    )


def rehearsal(seen: Recording, asked: RehearsalBody) -> Rehearsal:
    """Why an `open` would set a challenge that never ends, or a sheet get an attack that is never made."""
    command = read_command(seen.rule_set, asked.command)
    if isinstance(command, Join | Edit) and (dead := dead_attack(seen.replay(), seen.rule_set, command)):
        cause = WebError.words("dead-attack", name=dead.attack, why=dead.why)
        return Rehearsal(dead.who, str(cause))
    found = dead_end(seen.replay, seen.rule_set, command) if isinstance(command, Open) else None
    return Rehearsal() if found is None else Rehearsal(found.who, found.why.localised())


def forecast(seen: Recording, *, runs: int = 2000) -> dict[str, Any]:
    """How the open challenges and the fight end from here, as `simulate --whole --json` counts it.

    The answer has the story's `lines` too, and for the page its `rosters`, a table for each side, and their
    `remarks`. If time runs out, it gives the `runs` that were done.
    """
    check_runs(runs)
    # Asking again at the same step gives the same answer. These dice have no bearing on the table's.
    found: Forecast = best_in_time(
        FORECAST_SECONDS, lambda keep: Simulation(seen, seed=seen.receipt).run(runs, progress=keep)
    )
    return found.data() | {
        "lines": list(forecast_lines(found, seen.rule_set)),
        "rosters": [roster.data() for roster in rosters(found, seen.rule_set)],
        "remarks": list(map(plain, (legend(found), *unused(found, seen.rule_set)))),
    }


ENDPOINTS = (
    Endpoint("POST", "api/odds", WORK, odds),
    Endpoint("GET", "api/forecast", WORK, forecast),
    Endpoint("POST", "api/rehearsal", WORK, rehearsal, game_master_only=True),
)
