"""Each step with the state after it."""

from collections.abc import Iterable, Iterator

from ..projections import State, fold
from ..projections.keeping import Keeper
from .steps import Step


def with_shared_state(steps: Iterable[Step], place: str) -> Iterator[tuple[Step, State]]:
    state = None
    for step in steps:
        yield step, (state := fold(step.events, state, place=place))


def with_own_states(steps: Iterable[Step], place: str) -> Iterator[tuple[Step, State]]:
    keeper = Keeper()
    return ((step, keeper.copy_of(state)) for step, state in with_shared_state(steps, place))
