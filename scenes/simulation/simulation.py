"""`Simulation`, the way in to playing a scene many times."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

from ...projections import State
from ..campaign import Campaign
from ..commands import Command
from ..dice.sources import ScriptedDice
from ..fields.types import MAX_NAME, as_difficulty, as_integer, is_rung
from ..files.scene_file import SceneFile, read_scene_file
from ..games import find_game
from ..odds.estimate import fresh_seed
from ..refusals import Malformed, Refused, whose_view
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.stage import Withheld
from ..scene import Recording, Scene
from ..sheet_files import SheetFiles
from .comparison import Comparison, compared
from .forecast import Forecast
from .going_on import file_going_on, rehearsed, scene_going_on, steps_going_on, with_initiative
from .playing import RunSimulator
from .script import NoForecast, Script, Tactics, check_open_to, of_file, of_scene
from .solution import Solution, Trial
from .solving import Numbers, Player, Solver, goal_in
from .varying import Variation, variation_of

MAX_VARIANTS = 50


class Simulation:
    """A scene file or a stored scene, to be played many times. Nothing is stored, and no key is used."""

    def __init__(
        self,
        scene: str | PathLike[str] | SceneFile | Recording,
        *steps: Command | Mapping[str, Any],
        seed: str | int | None = None,
        tactics: Tactics | None = None,
        after: Campaign | None = None,
        first: Sequence[Command | Mapping[str, Any]] = (),
        folder: Path | None = None,
    ) -> None:
        """`steps` follow a file's own steps, or a stored scene as it is now.

        With no steps, a stored scene finishes each open challenge and then fights. Steps that end with a
        `join` lead to a fight too, and those that come `first` change neither. A player's view of a scene
        uses only what they may know. `tactics` chooses the moves of each `fight`, `after` is the campaign
        that a `carry` takes from, and `folder` is where a step's `from` looks for its file.
        """
        self.seed = fresh_seed() if seed is None else str(seed)
        self._after = after
        self._source: SceneFile | Recording
        if isinstance(scene, Recording):
            self._source, self._viewer = scene, scene.viewer
            script = of_scene(scene, _whole([*first, *steps], scene.rule_set, folder), self.seed, tactics)
            state = cast("State", script.start)
            with self._playing():
                if first or steps:
                    self._written = steps_going_on(script, state, are_asked=bool(steps))
                else:
                    self._written = scene_going_on(script, state)
        else:
            file = scene if isinstance(scene, SceneFile) else read_scene_file(Path(scene))
            more = (
                _whole([*first, *steps], find_game(file.setup.rules, None), folder) if first or steps else []
            )
            self._source, self._viewer = file._replace(steps=[*file.steps, *more]), None
            self._written = file_going_on(of_file(self._source, self.seed, tactics, after))
        with self._playing():
            self._script = with_initiative(self._written)

    @property
    def title(self) -> str:
        return self._script.started.title

    @property
    def rule_set(self) -> RuleSet:
        return self._script.rules

    def check_open_to(self, player: str) -> None:
        """Refuse a file whose chances would tell this player a secret."""
        if isinstance(self._source, SceneFile):
            check_open_to(self._source, self._script, player)

    def run(
        self, runs: int = 10_000, *, cores: int = 1, progress: Callable[[Forecast], object] | None = None
    ) -> Forecast:
        """Play the runs. `progress` gets the forecast so far from time to time. `cores` only adds speed."""

        def so_far(known: Comparison) -> object:
            return progress and progress(known.variants[0].forecast)

        comparison = self._compare("", [None], [self._script], runs, cores, progress and so_far)
        return comparison.variants[0].forecast

    def vary(
        self,
        path: str,
        values: Sequence[object],
        runs: int = 10_000,
        *,
        cores: int = 1,
        progress: Callable[[Comparison], object] | None = None,
    ) -> Comparison:
        """Play the same runs with each value at a path, such as `cast.Ogre.defence` or `step.2.nd`."""
        if not 1 <= len(values) <= MAX_VARIANTS:
            raise NoForecast("variants", limit=MAX_VARIANTS)
        variation = self._variation(path)
        scripts = [self._varied(variation, path, value) for value in values]
        return self._compare(path, values, scripts, runs, cores, progress)

    def compare(
        self,
        openings: Sequence[Sequence[Command]],
        runs: int = 10_000,
        *,
        progress: Callable[[Comparison], object] | None = None,
    ) -> Comparison:
        """Play the same runs after each list of steps. Each variant's `value` is the place of its list."""
        with self._playing():
            scripts = [with_initiative(self._after_steps(steps)) for steps in openings]
        return self._compare("", range(len(scripts)), scripts, runs, 1, progress)

    def check_steps(self, steps: Sequence[Command]) -> None:
        """Raise the refusal that one of these steps would meet before the runs begin."""
        with self._playing():
            rehearsed(self._after_steps(steps), 0)

    def _after_steps(self, steps: Sequence[Command]) -> Script:
        """The script with steps before its own. They have no place, so its own keep their dice."""
        return self._written._replace(added=(*self._written.added, *((0, step) for step in steps)))

    def solve(
        self,
        path: str,
        goal: str,
        target: float,
        values: Sequence[object] | None = None,
        runs: int = 10_000,
        *,
        cores: int = 1,
        progress: Callable[[Solution, Trial], object] | None = None,
    ) -> Solution:
        """Find the value at a path that brings a `goal`, such as `sides.players`, nearest to a `target`.

        The target is a chance from 0 to 1, or the mean of an amount such as `rounds`. The search is among
        whole numbers, within `values` if that is a `range`. Any other `values` are each tried. `progress`
        gets what is known so far, and the trial that is being played.
        """
        _check_count("runs", runs)
        _check_count("cores", cores)
        variation = self._variation(path)
        solver = Solver(
            path,
            partial(self._varied, variation, path),
            partial(_player_of, runs=runs, cores=cores),
            partial(goal_in, path=goal, value=target),
            runs,
            progress,
        )
        with self._playing():
            if values is None or (isinstance(values, range) and values.step == 1 and values):
                return solver.search(Numbers(_start_of(variation, path, values), values, variation.is_count))
            if not 1 <= len(values) <= MAX_VARIANTS:
                raise NoForecast("variants", limit=MAX_VARIANTS)
            return solver.among(values)

    def find(self, *wanted: str, runs: int = 100_000) -> int:
        """The first run in which all of these happen, such as `down.Ana` and `sides.players`."""
        from .batching import first_run

        with self._playing():
            return first_run(self._script, wanted, runs)

    def scene(self, run: int) -> Scene:
        """The run with this number, from 1, as a scene in memory. Its faces count as typed in."""
        _check_count("run", run)
        start = self._script.start
        with self._playing():
            simulator = RunSimulator(self._script)
            if self._script.viewer is not None:
                raise NoForecast("no-log-for-player")
            simulator.play(run)
            drawn = [one for _, part in simulator.taken for one in simulator.dice.drawn[part]]
            faces = [face for one in drawn for face in one if isinstance(face, int)]
            shuffles = [cast("tuple[str, ...]", one) for one in drawn if one and isinstance(one[0], str)]
            dice = ScriptedDice(faces, shuffles)
            if isinstance(start, State):
                scene = cast("Recording", self._source).fork(start.step, dice=dice)
            else:
                setup = start.model_copy(update={"title": f"{start.title[: MAX_NAME - 24]} #{run}"})
                scene = (self._after or Campaign()).draft(dice=dice).start(**dict(setup))
            for command, _ in simulator.taken:
                if command is not None:
                    scene.do(command)
        return scene

    def _variation(self, path: str) -> Variation:
        with self._playing():
            return variation_of(self._written, path, self._after)

    def _varied(self, variation: Variation, path: str, value: object) -> Script:
        with self._playing():
            try:
                return with_initiative(variation.script(value))
            except Refused as refusal:
                raise NoForecast("bad-variant", path=path, value=value, cause=refusal) from None

    def _compare(
        self,
        path: str,
        values: Sequence[object],
        scripts: Sequence[Script],
        runs: int,
        cores: int,
        progress: Callable[[Comparison], object] | None,
    ) -> Comparison:
        # These import NumPy, which is slow to load.
        from .batching import Batcher, play_batches
        from .forecast_builder import ForecastBuilder
        from .tally import Tally

        _check_count("runs", runs)
        _check_count("cores", cores)
        with self._playing():
            batchers, totals = list(map(Batcher, scripts)), [Tally() for _ in scripts]
            builders = [ForecastBuilder(batcher.simulator) for batcher in batchers]

            def known() -> Comparison:
                return compared(path, values, list(map(ForecastBuilder.forecast, builders, totals)), totals)

            with closing(play_batches(batchers, runs, cores)) as batches:
                for tallies in batches:
                    for total, tally in zip(totals, tallies, strict=True):
                        total.add(tally)
                    if progress is not None:
                        progress(known())
            return known()

    @contextmanager
    def _playing(self) -> Generator[None]:
        try:
            yield
        except Withheld:
            raise NoForecast("sealed", viewer=whose_view(self._viewer)) from None


def _whole(steps: Sequence[Command | Mapping[str, Any]], rules: RuleSet, folder: Path | None) -> list[object]:
    """Steps in which a sheet stands in the place of each `from`."""
    files = SheetFiles(folder)
    return [files.whole_step(dict(step), rules) if isinstance(step, Mapping) else step for step in steps]


def _start_of(variation: Variation, path: str, within: range | None) -> int:
    """The number that a search starts from: the present one, as far as a range allows."""
    value, spec = variation.value, variation.spec
    if value is None and spec.shape in ("number", "difficulty"):
        value = 1  # Every number may be 1.
    elif spec.shape == "difficulty" and isinstance(value, str) and is_rung(value):
        value = as_difficulty(value)
    if (number := as_integer(value)) is not None:
        return number if within is None else min(max(number, within[0]), within[-1])
    if within is None:
        raise NoForecast("not-a-number", path=path)
    return (within[0] + within[-1]) // 2


def _player_of(script: Script, runs: int, cores: int) -> Player:
    # These import NumPy, which is slow to load.
    from .batching import Batcher, play_batches
    from .forecast_builder import ForecastBuilder
    from .tally import Tally

    batcher = Batcher(script)
    builder = ForecastBuilder(batcher.simulator)

    def forecasts() -> Generator[Forecast]:
        total = Tally()
        with closing(play_batches([batcher], runs, cores)) as batches:
            for (tally,) in batches:
                total.add(tally)
                yield builder.forecast(total)

    return forecasts


def _check_count(field: str, number: int) -> None:
    if not 1 <= number <= 10**15:
        raise Malformed("out-of-range", field=field, low=1, high=10**15)
