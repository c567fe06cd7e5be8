"""Random choices that Hypothesis draws one by one, so that a failing test shrinks to a few plain steps."""

from functools import cache
from random import Random

from hypothesis import assume, given, note, seed, settings
from hypothesis import strategies as st

_LENGTHS = st.binary(min_size=2, max_size=2).map(int.from_bytes)
"""Nearly always more steps than any test takes, until shrinking lowers it."""


def plays(examples):
    """Run a test this many times, each with a `Chance` as its argument `chance`.

    One example holds about 3,000 choices, which is 250 random steps. Play more examples, not longer ones.
    """
    return lambda test: settings(max_examples=examples)(given(chance=_chances())(test))


def play_until(enough, test):
    """Run a test made with `plays` on new examples until `enough()` is true. False if it never is."""
    for number in range(40):
        seed(number)(test)()
        if enough():
            return True
    return False


class Chance(Random):
    """A `Random` with no seed. Each choice shrinks towards the first option, and towards nothing rare."""

    def __init__(self, draw):
        self._draw = draw

    def __repr__(self):
        return "Chance()"

    def _randbelow(self, limit):
        return self._draw(_below(limit)) if limit > 1 else 0

    def random(self):
        return (199 - self._randbelow(200)) / 200

    def choices(self, options, *, k):
        return [self.choice(options) for _ in range(k)]

    def steps(self, most, make):
        """Yield `make(chance)` up to `most` times. A failure prints each, and shrinking can drop any."""
        count, strategy = min(most, self._draw(_LENGTHS)), _steps(make)
        assume(count)
        for _ in range(count):
            if (step := self._draw(strategy)) is not None:
                note(step)
                yield step


@cache
def _below(limit):
    return st.integers(0, limit - 1)  # Hypothesis draws these evenly up to 256.


@st.composite
def _chances(draw):
    # `data.draw` would print thousands of bare numbers with a failure. The steps are noted instead.
    return Chance(draw(st.data()).conjecture_data.draw)


@st.composite
def _steps(draw, make):
    """A step that shrinks to None, which is passed over."""
    return make(Chance(draw)) if draw(_below(256)) else None
