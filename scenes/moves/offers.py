"""The moves that are open to someone now, and the form in which they correct a step (K14).

Each move is put to the real rules, on the state that its sender sees.
"""

from itertools import islice
from typing import Any

from msgspec import Struct

from ...projections import State
from ..commands import Use
from ..rules.common.appeals import standing_command
from ..rules.engine.rule_set import RuleSet
from .builder import MOST, MoveBuilder, MoveContext
from .forms import Blank, Move, Sender, blanks_for
from .permissions import TYPED_IN, Role
from .playing import playing
from .refereeing import refereeing
from .trials import trial_table


def moves(state: State, role: Role) -> list[Move]:
    table = trial_table(state)
    return [] if table is None else moves_in(MoveContext(table), role)


def moves_in(context: MoveContext, role: Role) -> list[Move]:
    offer = MoveBuilder(context, role)
    offered = [] if offer.state.closed else list(playing(offer))
    if role.player is None:
        offered += refereeing(offer)
    return [move for move in offered if move is not None]


class CorrectionForm(Struct, frozen=True):
    """A step's `command` as it now stands, and a blank for each field that could be otherwise."""

    command: dict[str, Any]
    blanks: tuple[Blank, ...]


def correction_form(state: State, rules: RuleSet, role: Role, step: int) -> CorrectionForm:
    command = standing_command(state, step)
    if command["do"] == "carry":
        return CorrectionForm(command, ())
    cast = tuple(state.cast)
    challenges = (*filter(None, [command.get("challenge")]), *islice(reversed(state.challenges), MOST))
    sender = Sender(rules, role, cast, cast, tuple(dict.fromkeys(challenges)), physical=True)
    kind = rules.kind_named.get(command["kind"]) if command["do"] == "open" else None
    # A correction keeps the dice and the draws, so they are asked for only if they were typed in.
    fixed = ("kind",) if role.player is None else ("kind", "who")
    left_out = (*fixed, *(one for one in TYPED_IN if one not in command))
    given = (Blank("cards", "list"),) if "cards" in command else ()  # The hand has changed since.
    if (model := rules.vocabulary[command["do"]]) is Use:  # Targets have an order, and parts may share one.
        given += (Blank("target", "list", choices=cast, refers="character", entry=(Blank("", "name"),)),)
    blanks = blanks_for(sender, model, given, left_out, kind and kind.settings_type)
    return CorrectionForm(command, tuple(one for one in blanks or () if one.shape != "cards"))
