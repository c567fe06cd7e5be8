"""What the odds at the end of a scene take for granted, when that scene was itself played by chance."""

from collections.abc import Iterator

from ...events import KeyUsed
from ...projections import State
from ..scene import Recording
from ..steps import Step


def drawn_steps(scene: Recording) -> Iterator[tuple[Step, State]]:
    """Each step that drew dice or cards, with the state that it left. Step 0 draws when it deals."""
    return (
        (step, state) for step, state in scene.timeline(shared=True) if isinstance(step.events[-1], KeyUsed)
    )
