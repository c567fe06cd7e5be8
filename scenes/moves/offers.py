"""The moves that are open to someone now. Each is put to the real rules, on the state that they see."""

from ...projections import State
from .builder import MoveBuilder
from .context import MoveContext
from .forms import Move
from .objections import trial_table
from .permissions import Role
from .playing import playing
from .refereeing import refereeing


def moves(state: State, role: Role) -> list[Move]:
    table = trial_table(state)
    return [] if table is None else surveyed_moves(MoveContext(table), role)


def surveyed_moves(survey: MoveContext, role: Role) -> list[Move]:
    offer = MoveBuilder(survey, role)
    offered = [] if offer.state.closed else list(playing(offer))
    if role.player is None:
        offered += refereeing(offer)
    return [move for move in offered if move is not None]
