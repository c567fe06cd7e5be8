"""What `odds` and `simulate` share: the step that is asked about, in a scene file or a stored scene."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, NoReturn

from msgspec import to_builtins

from ...scenes import Recording, Refused
from ...scenes.commands import Command
from ...scenes.files import planned, read_scene_file, run_file
from ...scenes.lines import localised_line
from ...scenes.odds import NoOdds, drawn_steps
from ..logs import recordings, view_of
from ..narration import narrate, status
from ..narration.chances.odds import say as odds_say
from ..narration.lines import Line, detail, line
from ..terminal.odds import read_asked_step
from ..terminal.output import echo, show, warn
from .exits import BAD_INPUT, exit_status

_MOST_GIVEN = 8


class AskedStep(NamedTuple):
    scene: Recording
    """The scene up to the step, as the player sees it."""
    command: Command
    in_file: bool = False
    """True for a scene file, whose earlier steps were only just played, so the answer shows their dice."""

    def given(self) -> dict[str, object]:
        """The earlier steps of a file that drew dice or cards, for JSON. It is empty if none did."""
        given = [
            {"step": step.number, "command": step.command, "events": to_builtins(step.events[1:-1])}
            for step, _ in (drawn_steps(self.scene) if self.in_file else ())
        ]
        return {"given": given} if given else {}

    def show(self) -> None:
        if self.in_file:
            _show_start(self.scene)
        typed = localised_line(self.command.recorded(), self.scene.rule_set)
        show([odds_say("question", step=self.scene.last_step + 1, line=line(typed))])


def only_with(form: str, options: Mapping[str, object]) -> None:
    """Refuse any of the options that was given, as it belongs to another form of the command."""
    for option, value in options.items():
        if value not in (None, ()):
            raise NoOdds("option-unused", option=option, form=form)


def fail(file: Path, refusal: Refused, place: int | None = None, *, status: int | None = None) -> NoReturn:
    """End the program as `run` would."""
    why = refusal.localised() if place is None else NoOdds.words("at-step", step=place, why=refusal)
    warn(file, why)
    raise SystemExit(status or exit_status(refusal))


@contextmanager
def asking(
    source: Path, words: Sequence[str], scene: str | None, seed: str | None, player: str | None
) -> Generator[AskedStep]:
    """The step that `words` ask of a log, or else a file's last step. Any refusal ends the program."""
    if not words:
        with _last_step(source, seed, player) as question:
            yield question
        return
    with recordings(source, scene, player) as (seen,):
        try:
            yield AskedStep(seen, read_asked_step(seen, words))
        except Refused as refusal:
            fail(source, refusal)


@contextmanager
def _last_step(file: Path, seed: str | None, player: str | None) -> Generator[AskedStep]:
    try:
        written = read_scene_file(file)
        if not written.steps:
            raise NoOdds("no-question")
        scene, skipped = run_file(written._replace(steps=written.steps[:-1]), seed=seed)
        seen = scene if skipped else view_of(scene, player)
    except Refused as refusal:
        fail(file, refusal, status=BAD_INPUT)
    for place, refusal in skipped:
        fail(file, refusal, place)
    try:
        (last,) = planned(written.steps[-1:], scene.rule_set, scene.state)
        if isinstance(last.command, Refused):
            raise last.command
        if not last.is_due(scene.state):
            raise NoOdds("not-due")
        yield AskedStep(seen, last.command, in_file=True)
    except Refused as refusal:
        fail(file, refusal, len(written.steps))


def _show_start(scene: Recording) -> None:
    """Show what is taken as given, and the table that the chances start from."""
    if given := list(_given(scene)):
        show([odds_say("given", "strong"), *given], rest="  ")
        echo()
    if table := status(scene.state):
        show([odds_say("table-after", "strong", step=scene.state.step), *table], rest="  ")
        echo()


def _given(scene: Recording) -> Iterator[Line]:
    count = 0
    for count, (step, state) in enumerate(drawn_steps(scene), 1):
        if step.number == 0:
            yield odds_say("given-deal")
        elif count <= _MOST_GIVEN:
            first, *others = narrate(step, state)
            yield odds_say("question", step=step.number, line=first)
            yield from map(detail, others[:_MOST_GIVEN])
            if len(others) > _MOST_GIVEN:
                yield detail(line("…"))
    if count > _MOST_GIVEN:
        yield odds_say("given-more", count=count - _MOST_GIVEN)
    if count:
        yield odds_say("given-why", "faint")
