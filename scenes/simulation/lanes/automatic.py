"""Making the reactions that follow a move by themselves, in lanes (P14)."""

import numpy as np

from .columns import EVERYWHERE, Ints, among, groups, places, some
from .prompts import Prompts
from .runs import MOST_ROWS
from .selection import Play
from .world import LaneWorld

_NEVER = 2**62


def react_automatically(play: Play, prompts: Prompts, lanes: Ints) -> None:
    """Make each reaction that is due, in the order of `automatic_reaction`, and those that answer them."""
    while len(lanes):
        chosen, targets = _first_due(play, prompts, lanes)
        for which, at in groups(chosen):
            if which >= 0:
                world, (who, reaction) = LaneWorld(play, lanes.take(at)), prompts.reactions[which]
                prompts.answer(play.runs, world.lanes, which)
                world.make_reaction(who, reaction, world.role(targets.take(at)))
        lanes = lanes.compress(chosen >= 0)


def _first_due(play: Play, prompts: Prompts, lanes: Ints) -> tuple[Ints, Ints]:
    """In each lane, the place among the reactions of the first that can be made, or -1, and its target."""
    best, chosen, targets = np.full(len(lanes), _NEVER), np.full(len(lanes), -1), np.empty_like(lanes)
    for which, (who, reaction) in enumerate(prompts.reactions):
        urgency = prompts.urgency(play.runs, lanes, which)
        if not len(at := places(urgency >= 0)):
            continue
        world, (place, target) = LaneWorld(play, lanes.take(at)), np.divmod(urgency.take(at), MOST_ROWS)
        rank = place * 2 * MOST_ROWS**2 + play.runs.first_place.take(world.cells(who))
        is_first = world.can_react(who, reaction, world.role(target), EVERYWHERE) & (rank < best.take(at))
        if some(is_first):
            at = among(at, is_first)
            best[at], chosen[at], targets[at] = among(rank, is_first), which, among(target, is_first)
    return chosen, targets
