"""The `finish` of an initiative in which nobody has rolled yet, for many runs at once (R1, R10)."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ...commands import Finish, Test
from ...dice.sources import Dice
from ...odds.distributions import rolled
from ...rules.common.rolling import plan_test
from ...rules.engine.rule_set import Table
from ...rules.finish import MAX_ROLLS, command_for, tactics_of
from ...rules.kinds.initiative import Initiative
from .fight_tables import MOST_FIGHTERS, check_size, is_steady
from .trees import Ints, Keys, Narrow, NotCovered, TreeBuilder, Trees


class VectorInitiative:
    def __init__(self, table: Table, command: Finish) -> None:
        challenge = table.challenge_in_play(command.challenge)
        self.challenge = challenge.id
        kind, tactics, trees = table.kind(challenge), tactics_of(table, challenge, command), TreeBuilder()
        if (
            type(kind) is not Initiative
            or challenge.first
            or challenge.stipulated
            or len(challenge.terms.who) > MOST_FIGHTERS
        ):
            raise NotCovered
        if not all(is_steady(table.rules, table.state.cast[who]) for who in challenge.terms.who):
            raise NotCovered  # The first turn may use up a condition, and who has it depends on the dice.
        settings = kind.settings_of(challenge.terms)
        self._rollers, self._followers = challenge.waiting, settings.followers(challenge.terms.who)
        tests = (command_for(table, challenge, who, tactics.get(who)) for who in self._rollers)
        planned, ranks = (
            [plan_test(table, cast("Test", test)) for test in tests],
            dict[tuple[int, ...], int](),
        )
        check_size(planned)

        def number_of_rank(seat: int, dice: Dice) -> int:
            roll = rolled(Table(table.state, table.rules, dice), planned[seat])
            rank = (*settings.rank_of(roll), -seat if settings.ties == "bonus" else 0)  # G9.
            return ranks.setdefault(rank, len(ranks))

        self._roots = [trees.grow(partial(number_of_rank, seat)) for seat in range(len(planned))]
        if len(set(trees.next)) > 1:
            raise NotCovered
        places = {ranks[rank]: place for place, rank in enumerate(sorted(ranks))}
        trees.values = [places[number] for number in trees.values]
        self._trees, self._span = Trees(trees), len(places)

    def seats(self, names: Sequence[str], positions: Keys) -> tuple[Narrow, Ints]:
        """The seat of each of `names` in each run, and the runs whose ties may outlast the limit."""
        ahead, tied = _ahead_and_tied(
            np.array([self._trees.walk(root, positions) for root in self._roots], np.int32)
        )
        runs, tied, positions = _still_tied(np.arange(len(positions)), tied, positions)
        for _ in range(MAX_ROLLS // len(self._rollers) - 1):
            if not len(runs):
                break
            # A reroll only settles the order within a tie.
            ranks = ahead.take(runs, axis=1).astype(np.int32) * -self._span
            for rank, root, rerolls in zip(ranks, self._roots, tied, strict=True):
                again = np.flatnonzero(rerolls)
                onward = positions.take(again)
                rank[again] += self._trees.walk(root, onward)
                positions[again] = onward
            ahead[:, runs], tied = _ahead_and_tied(ranks)
            runs, tied, positions = _still_tied(runs, tied, positions)
        ahead[:, runs] = np.arange(len(self._rollers))[:, None]
        return self._with_followers(names, ahead), runs

    def _with_followers(self, names: Sequence[str], ahead: Narrow) -> Narrow:
        seats, first = np.empty((len(names), ahead.shape[1]), np.int8), ahead.copy()
        for roller, who in enumerate(self._rollers):
            for _ in self._followers.get(who, ()):
                first += ahead[roller] < ahead
        for roller, who in enumerate(self._rollers):
            for behind, member in enumerate((who, *self._followers.get(who, ()))):
                seats[names.index(member)] = first[roller] + behind
        return seats


def _ahead_and_tied(ranks: Narrow) -> tuple[Narrow, NDArray[np.bool]]:
    """For each roller, how many are ahead of them, and whether another is level with them."""
    ahead, level = np.zeros(ranks.shape, np.int8), np.zeros(ranks.shape, np.int8)
    for other in ranks:
        ahead += (other > ranks).view(np.int8)
        level += (other == ranks).view(np.int8)
    return ahead, level > 1


def _still_tied(runs: Ints, tied: NDArray[np.bool], positions: Keys) -> tuple[Ints, NDArray[np.bool], Keys]:
    kept = np.flatnonzero(tied.any(axis=0))
    return runs.take(kept), tied.take(kept, axis=1), positions.take(kept)
