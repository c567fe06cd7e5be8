"""The script that a path leads into, and what the path finds there."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....events import Joined, unwrapped
from ....projections import State
from ...campaign import Campaign
from ...commands import Carry, Command, Join, Sheet
from ...commands.characters import FROM
from ...commands.record import Setup
from ...fields.pairs import value_of
from ...fields.specs import Spec
from ...files.scene_file import SceneFile
from ...games import setup_with_game
from ...refusals import Malformed
from ...rules.common.cast import MAX_CAST
from ...rules.common.sheets import Fields
from ...rules.engine.translating import all_fields, step_in_english
from ..going_on import checked, rehearsed
from ..headcount import numbered
from ..paths import PathReader
from ..script import NoForecast, Script, of_file


@dataclass(frozen=True, slots=True)
class Variation:
    """What a path leads to."""

    value: object
    """The present value, or None if the field is not given."""
    spec: Spec
    changed: Callable[[object], Script]
    is_count: bool = False

    def script(self, value: object) -> Script:
        """The script with another value. A list or a table may be text, as in a typed line."""
        shape = self.spec.shape
        if isinstance(value, str) and value.startswith(("[", "{")) and shape in ("list", "table", "group"):
            value = value_of(self.spec, value, ["-"])
        elif isinstance(value, int) and shape == "text":  # An expression, such as a plan's `when`.
            value = str(int(value))
        return self.changed(value)


class Arrival(NamedTuple):
    """Someone who is in the scene at some point."""

    name: str
    place: int
    """The step that brings them, or 0 if they are there from the start."""
    entry: str | None = None
    """The name that their sheet is written under. It is None if they are stored, or carried."""


class Original:
    """A script as it was given, with the `path` into it, and the means to make it anew with a change."""

    def __init__(self, script: Script, path: str, after: Campaign | None) -> None:
        self.script, self.path, self._after, self.rules = script, path, after, script.rules
        self.commands = {step.place: step.command for step in script.planned() if step.place}
        self.steps: list[Any] = [
            step.recorded() if isinstance(step, Command) else step_in_english(step, self.rules)
            for step in script.steps
        ]
        start = script.start
        self.stored = start if isinstance(start, State) else None
        self.setup = (
            {} if isinstance(start, State) else start.model_dump(exclude_unset=True, exclude_none=True)
        )
        self.arrivals = list(self._all_arrivals())
        self.reader = PathReader(path, self.rules, [one.name for one in self.arrivals])

    def _all_arrivals(self) -> Iterator[Arrival]:
        def written(entry: str, sheet: Sheet, place: int) -> Iterator[Arrival]:
            names = numbered(entry.strip(), sheet.count and min(sheet.count, MAX_CAST), sheet.numbered_from)
            return (Arrival(name, place, entry) for name in names)

        if isinstance(start := self.script.start, State):
            yield from (Arrival(name, 0) for name in start.characters)
        else:
            for entry, sheet in (start.cast or {}).items():
                yield from written(entry, sheet, 0)
        for place, command in self.commands.items():
            if isinstance(command, Join):
                yield from written(command.who, command, place)
            elif isinstance(command, Carry):
                copy = map(unwrapped, self.script.carried.get(command.model_dump_json(), ()))
                yield from (Arrival(one.who, place) for one in copy if isinstance(one, Joined))

    def english(self, written: str, fields: Sequence[str]) -> str | None:
        return self.rules.lexicon.english("field", written, fields)

    def changed(
        self,
        *,
        setup: Fields | None = None,
        state: State | None = None,
        steps: Sequence[Any] | None = None,
        added: Sequence[tuple[int, Command]] = (),
    ) -> Script:
        """The script with another setup, stored state or steps, and with more steps that have no place."""
        script, steps = self.script, self.script.steps if steps is None else steps
        if state is not None and script.past:  # Such a run folds the stored events anew.
            raise NoForecast("path-and-correction", path=self.path)
        if self.stored is None:
            table = setup_with_game(self.setup if setup is None else setup, None)[0]
            file = SceneFile(Setup.read(table, Malformed.words("a-scene-file")), list(steps))
            made = of_file(file, script.seed, script.tactics, self._after)
            script = script._replace(started=made.started, start=made.start, carried=made.carried)
        elif state is not None:
            script = script._replace(started=state.started, start=state)
        script = script._replace(steps=steps, added=(*script.added, *added))
        if added:
            rehearsed(script, max(place for place, _ in added))
        return script

    def state_after(self, place: int) -> State:
        """The state after a step, which is taken whatever its `when`."""
        steps = list(self.steps)
        if place:
            steps[place - 1] = self.commands[place]
        return checked(self.script._replace(steps=steps), [place]).table.state

    def sheet_fields(self) -> Mapping[str, Spec]:
        return {name: spec for name, spec in all_fields(Sheet, self.rules).items() if name != FROM}

    def checked_for(self, script: Script, arrivals: Sequence[Arrival]) -> Script:
        """A changed script, once the steps that bring these characters have been tried."""
        if places := [one.place for one in arrivals if one.place]:
            checked(script, places)
        return script
