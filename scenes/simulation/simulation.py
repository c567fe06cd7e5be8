"""`Simulation`, the way in to playing a scene many times."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, cast

from ...projections import State
from ..campaign import Campaign
from ..commands import Command
from ..dice.sources import ScriptedDice
from ..fields.types import MAX_NAME
from ..files.scene_file import SceneFile, read_scene_file
from ..odds.estimate import fresh_seed
from ..refusals import Malformed, Refused
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.stage import Withheld
from ..scene import Recording, Scene
from .comparison import Comparison, compared
from .forecast import Forecast
from .playing import RunSimulator
from .script import NoForecast, Script, Tactics, check_open_to, of_file, of_scene
from .varying import varied_file, varied_scene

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
    ) -> None:
        """`steps` follow a file's own steps, or a stored scene as it is now.

        With no steps, a stored scene finishes each open challenge and then fights. A player's view of a
        scene uses only what they may know. `tactics` chooses the moves of each `fight`, and `after` is the
        campaign that a `carry` takes from.
        """
        self.seed = fresh_seed() if seed is None else str(seed)
        self._after = after
        self._source: SceneFile | Recording
        if isinstance(scene, Recording):
            self._source, self._script = scene, of_scene(scene, steps, self.seed, tactics)
        else:
            file = scene if isinstance(scene, SceneFile) else read_scene_file(Path(scene))
            self._source = file._replace(steps=[*file.steps, *steps])
            self._script = of_file(self._source, self.seed, tactics, after)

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
        scripts = [self._varied(path, value) for value in values]
        return self._compare(path, values, scripts, runs, cores, progress)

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

    def _varied(self, path: str, value: object) -> Script:
        script = self._script
        try:
            if isinstance(self._source, SceneFile):
                file = varied_file(self._source, script.rules, path, value)
                return of_file(file, self.seed, script.tactics, self._after)
            varied = varied_scene(script, path, value)
            RunSimulator(varied).play(1, len(varied.prelude))
        except Withheld:
            raise NoForecast("sealed", viewer=script.viewer) from None
        except Refused as refusal:
            raise NoForecast("bad-variant", path=path, value=value, cause=refusal) from None
        return varied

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
            raise NoForecast("sealed", viewer=self._script.viewer) from None


def _check_count(field: str, number: int) -> None:
    if not 1 <= number <= 10**15:
        raise Malformed("out-of-range", field=field, low=1, high=10**15)
