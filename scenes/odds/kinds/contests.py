"""A4 and A5: the best rank wins, and those who tie roll again."""

from ...rules.kinds.ranked import rank
from ..models import Finishing, Model, best_rank


def contest(finishing: Finishing) -> Model:
    return best_rank(finishing, rank, "won", can_fail=not finishing.challenge.terms.ranked)
