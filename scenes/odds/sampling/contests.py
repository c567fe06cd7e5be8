"""Runs of the models that compare rolls. In each array a row is a participant and a column a run."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...rules.finish import MAX_ROLLS
from ..answers import Ending
from ..models.contest import Contest
from ..models.showdown import Showdown, ahead
from ..models.ties import Ranks
from ..roller import AT_THE_LIMIT
from .batch import Batch, Ints, drawn, sizes, tally

Flags = NDArray[np.bool_]


def contest(model: Contest, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Each participant has a key: their place so far, and within it the rank that they last rolled."""
    seats = [(-place, who, one) for place, tier in enumerate(model.tiers) for who, one in tier.items()]
    winners = [Ending(model.outcome, who) for _, who, _ in seats]
    dice = (ranks for _, _, one in seats for ranks in one if isinstance(ranks, tuple))
    codes = {rank: code for code, rank in enumerate(sorted({rank for die in dice for rank, _ in die}))}
    failing = [codes[rank] for rank in model.failing]

    def rolled(ranks: Ranks, size: int) -> Ints:
        return np.array([codes[rank] for rank, _ in ranks])[drawn([ways for _, ways in ranks], size, rng)]

    for size in sizes(runs, len(seats)):
        keys = np.stack([place * len(codes) + rolled(one.first, size) for place, _, one in seats])
        keys = keys[:, ~np.isin(keys.max(axis=0), failing)]
        failed = size - keys.shape[1]
        endings, rolls = Counter({Ending("failure"): failed}), failed * model.waiting
        made = np.full(size - failed, model.waiting)
        while made.size:
            places, tied = _places(keys) if model.every_tie else _leaders(keys)
            more = tied.sum(axis=0)
            made += more
            over, cut_off = more == 0, made > MAX_ROLLS
            endings += tally(winners, keys[:, over].argmax(axis=0))
            endings[AT_THE_LIMIT] += int(cut_off.sum())
            rolls += int(made[over].sum()) + MAX_ROLLS * int(cut_off.sum())
            going = ~(over | cut_off)
            keys, tied, made = places[:, going] * len(codes), tied[:, going], made[going]
            for row in np.flatnonzero(tied.any(axis=1)).tolist():
                keys[row, tied[row]] += rolled(seats[row][2].tie_break(), int(tied[row].sum()))
        yield Batch(endings, rolls)


def _leaders(keys: Ints) -> tuple[Ints, Flags]:
    """1 for those in the lead and 0 for the rest, and who shares the lead."""
    leading: Flags = keys == keys.max(axis=0)
    return leading.astype(np.int64), leading & (leading.sum(axis=0) > 1)


def _places(keys: Ints) -> tuple[Ints, Flags]:
    """Everyone's place counted from the last, and who shares theirs."""
    order = keys.argsort(axis=0)
    same: Flags = np.diff(np.take_along_axis(keys, order, axis=0), axis=0) == 0
    as_previous, as_next = np.pad(same, ((1, 0), (0, 0))), np.pad(same, ((0, 1), (0, 0)))
    places, tied = np.empty_like(keys), np.empty(keys.shape, np.bool_)
    np.put_along_axis(places, order, np.cumsum(~as_previous, axis=0), axis=0)
    np.put_along_axis(tied, order, as_previous | as_next, axis=0)
    return places, tied


def showdown(model: Showdown, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Runs are sorted by all that D2 looks at, and the rule is asked about one run of each sort."""
    names, falls = list(model.falls), list(model.falls.values())
    endings = [*(Ending("won", who) for who in names), Ending("tie")]
    total_of = [np.array([roll.total for _, roll in one]) for one in falls]
    is_natural = [np.array([roll.critical == "high" for _, roll in one]) for one in falls]
    for size in sizes(runs, len(names)):
        faces = [drawn([ways for ways, _ in one], size, rng) for one in falls]
        totals = np.stack([table[row] for table, row in zip(total_of, faces, strict=True)])
        naturals = np.stack([table[row] for table, row in zip(is_natural, faces, strict=True)])
        highest, natural = totals.argmax(axis=0), naturals.argmax(axis=0)
        shared = _leaders(totals)[1].any(axis=0)
        sorts: Ints = 4 * naturals.sum(axis=0).clip(max=2) + 2 * shared + (highest == natural)
        results = np.full(size, len(names))
        for sort in np.flatnonzero(np.bincount(sorts)).tolist():
            alike: Flags = sorts == sort
            run = int(alike.argmax())
            leading = ahead({who: falls[row][faces[row][run]][1] for row, who in enumerate(names)})
            if len(leading) == 1:
                results[alike] = (highest if leading == [names[highest[run]]] else natural)[alike]
        yield Batch(tally(endings, results), size * model.waiting)
