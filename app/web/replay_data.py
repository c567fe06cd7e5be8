"""A scene as a replay file holds it: every step's story, board and explanation, worded in every language.

The page words nothing itself, so the file says what the served pages say. It opens one packet at the start,
`table.LANGUAGE`, with the story and the boards. Explanations take far more room, so they lie in packets
`why.0`, `why.1` and so on, which it opens when a step is tapped. Those hold all the languages side by side,
where compression stores a step's key only once.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ...projections import State
from ...scenes import Recording
from ...scenes.audit import all_related_steps
from ...scenes.session import ViewerHistory
from ...text import LANGUAGES, speaking
from ..narration import Line
from ..narration.audit.explain import ExplanationSection, as_corrected, explain_step, what_followed
from ..narration.remembering import remembering
from ..narration.story import narrate_in
from ..narration.story.context import StepContext
from .board import board
from .packets import Pool, Pooled
from .revised import mark_of

EXPLANATIONS_IN_A_PACKET = 250


class _Edition:
    """The story and the boards in one language."""

    def __init__(self, language: str) -> None:
        self.language, self.pool = language, Pool()
        self.boards: list[Pooled] = []
        self.tellings: defaultdict[int, dict[int, Pooled]] = defaultdict(dict)
        """Each step's story, as it was known from some step on. A reveal leaves the past as it was."""
        self._stories: dict[Pooled, list[Line]] = {}

    def tell(self, context: StepContext, known: int) -> bool:
        """Tell a step as it was known at step `known`. False if that adds nothing to its last telling."""
        with speaking(self.language):
            lines = narrate_in(context)
        told, tellings = self.pool.add_each(lines), self.tellings[context.step.number]
        if told == next(reversed(tellings.values()), None):
            return False
        tellings[known] = told
        self._stories.setdefault(told, lines)
        return True

    def draw(self, state: State) -> bool:
        """Add the next board. False if it is the same as the last."""
        with speaking(self.language):
            self.boards.append(self.pool.add_fields(board(state)))
        return self.boards[-2:-1] != self.boards[-1:]

    def story(self, number: int) -> list[Line]:
        """A step's story, with all that is known so far."""
        return self._stories[next(reversed(self.tellings[number].values()))]


@remembering()
def scene_packets(recording: Recording, seen: ViewerHistory) -> dict[str, str]:
    """The packets of a scene, by name. `seen` is the history of `recording`, as far as the file goes."""
    # Every language tells the same facts, so what has not changed in the first has not in the others.
    first, *others = editions = [_Edition(language) for language in LANGUAGES]
    for now in range(seen.history.last + 1):
        # A reveal can change a step with no secret of its own, as one that harmed someone who was hidden.
        for number in range(min(seen.opened_by(now), default=now), now + 1):
            context = StepContext.of(*seen.at(number, now))
            if first.tell(context, now):
                for edition in others:
                    edition.tell(context, now)
        changed = first.draw(state := seen.state(now))
        for edition in others:
            if changed:
                edition.draw(state)
            else:
                edition.boards.append(edition.boards[-1])
    return dict(_tables(seen, editions)) | dict(_Explanations(recording, seen, editions).packets())


def _tables(seen: ViewerHistory, editions: list[_Edition]) -> Iterator[tuple[str, str]]:
    numbers = range(seen.history.last + 1)
    void_marks = {number: marks for number in numbers if (marks := seen.history.void_marks(number))}
    changed = list(filter(seen.revised, numbers))
    for edition in editions:
        with speaking(edition.language):
            revised = {number: mark_of(seen, number) for number in changed}
        contents = {
            "tellings": [list(edition.tellings[number].items()) for number in numbers],
            "boards": edition.boards,
            "voidMarks": void_marks,
            "revised": revised,
            "inAPacket": EXPLANATIONS_IN_A_PACKET,
        }
        yield f"table.{edition.language}", edition.pool.packet(contents)


class _Explanations:
    """The explanation of each step, with all that is known at the end."""

    def __init__(self, recording: Recording, seen: ViewerHistory, editions: list[_Edition]) -> None:
        self._recording, self._seen, self._editions = recording, seen, editions
        self._numbers = range(seen.history.last + 1)

    def packets(self) -> Iterator[tuple[str, str]]:
        for place, first in enumerate(self._numbers[::EXPLANATIONS_IN_A_PACKET]):
            pool, numbers = Pool(), self._numbers[first : first + EXPLANATIONS_IN_A_PACKET]
            contents = [
                {language: pool.add_each(sections) for language, sections in self._of(number)}
                for number in numbers
            ]
            yield f"why.{place}", pool.packet(contents)

    def _of(self, number: int) -> Iterator[tuple[str, list[ExplanationSection]]]:
        history = self._seen.history
        context = StepContext.of(*self._seen.at(number, history.last))
        for edition in self._editions:
            with speaking(edition.language):
                sections = [
                    *explain_step(history.name, context, edition.story(number)),
                    *self._corrected.get((number, edition.language), ()),
                    what_followed((later, edition.story(later)) for later in self._related.get(number, ())),
                ]
            yield edition.language, sections

    @cached_property
    def _related(self) -> dict[int, list[int]]:
        return all_related_steps(map(self._seen.step, self._numbers))

    @cached_property
    def _corrected(self) -> dict[tuple[int, str], list[ExplanationSection]]:
        """The further sections of the steps that stand corrected, by step and language."""
        sections: dict[tuple[int, str], list[ExplanationSection]] = {}
        if not any(self._seen.step(number).command["do"] == "correct" for number in self._numbers):
            return sections
        state = self._recording.replay(self._numbers[-1])
        for number in reversed(self._numbers):  # Each takes the one state a little further back.
            if state.undo.index.restated(number) is not None:
                for language in LANGUAGES:
                    with speaking(language):
                        told = as_corrected(self._recording.name, self._seen.step(number), state)
                        sections[number, language] = list(told)
        return sections
