"""D4: the walk, without what makes no difference to a `timed` test."""

from msgspec.structs import replace

from ....events import Standing
from ..models import Chain, Finishing, Race


class _Timed(Race):
    def forget(self, standing: Standing) -> Standing:
        """Failures end nothing, nor does time without a deadline. Without them, positions repeat."""
        endless = self.finishing.challenge.terms.deadline is None
        return replace(standing, failures=0, elapsed=0 if endless else standing.elapsed)


def timed(finishing: Finishing) -> Chain:
    return _Timed(finishing).chain(loops=finishing.challenge.terms.deadline is None)
