"""Playing a scene file as a test: each step is held to its `expect`."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from msgspec.structs import replace

from ...projections import Roll, State, report
from ...projections.report import roll_report
from ...text.names import name_key
from ..campaign import Campaign
from ..fields.types import field_name
from ..games import Game, find_game, whole_game
from ..scene import Scene
from .expectations import DeadEnd, matches, shown, value_at, words
from .runner import Fate, SkippedStep, run_file
from .scene_file import FileStep, SceneFile, read_scene_file


class Unmet(NamedTuple):
    """An expectation that is not met."""

    step: int
    """The step's place in its file, from 1."""
    path: str
    code: Literal["differs", "nowhere", "refused", "not-due"]
    expected: object
    found: object = None
    """What the path leads to, where the `code` is `differs`."""
    dead_end: DeadEnd | None = None

    @property
    def message(self) -> str:
        """The path, what was expected and what was found, in the reader's language."""
        values = {"expected": shown(self.expected), "found": shown(self.found)}
        hint = self.dead_end and self.dead_end.why().localised()
        return str(words(f"unmet.{self.code}", path=self.path, hint=hint, **values))

    def data(self) -> dict[str, object]:
        return {
            name: getattr(self, name) for name in ("step", "path", "code", "expected", "found", "message")
        }


class CheckedFile(NamedTuple):
    """A scene file that was played, and how its expectations fared."""

    scene: Scene
    skipped: list[SkippedStep]
    met: int
    unmet: list[Unmet]

    @property
    def ok(self) -> bool:
        """True if no step was refused, and every expectation is met."""
        return not self.skipped and not self.unmet


def check_file(
    file: SceneFile | str | PathLike[str],
    *,
    seed: str | int | None = None,
    rules: Game | None = None,
    keep_going: bool = False,
    after: Campaign | None = None,
    follows: str | None = None,
) -> CheckedFile:
    """Play a scene file in memory, and check each step's `expect`.

    `rules` takes the place of the file's game. The other arguments are those of `run_file`.
    """
    file = file if isinstance(file, SceneFile) else read_scene_file(Path(file))
    verdicts: list[Unmet | None] = []
    scene, skipped = run_file(
        file if rules is None else _under(rules, file),
        seed=seed,
        keep_going=keep_going,
        after=after,
        follows=follows,
        watch=lambda step, fate, scene: verdicts.extend(_verdicts(step, fate, scene)),
    )
    return CheckedFile(scene, skipped, verdicts.count(None), [one for one in verdicts if one is not None])


def _under(rules: Game, file: SceneFile) -> SceneFile:
    """A file with another game. As in a what-if, it keeps the options which that game has too."""
    game = whole_game(rules, Path())
    known = find_game(game, None).all_options.model_fields
    options = {name: value for name, value in (file.setup.options or {}).items() if field_name(name) in known}
    return file._replace(setup=file.setup.model_copy(update={"rules": game, "options": options or None}))


def _verdicts(step: FileStep, fate: Fate, scene: Scene) -> Iterator[Unmet | None]:
    """For each expectation of a step, None if it is met."""
    if fate != "taken":
        yield from (Unmet(step.place, path, fate, value) for path, value in step.expected.items())
    elif step.expected:
        state = _report_for(step.expected, scene.state)
        for path, expected in step.expected.items():
            if matches(expected, found := value_at(state, path)):
                yield None
            elif isinstance(found, DeadEnd):
                end = found._replace(holder=_kept(found.holder))
                yield Unmet(step.place, path, "nowhere", expected, dead_end=end)
            else:
                yield Unmet(step.place, path, "differs", expected, _kept(found))


class _RollReports(Sequence[dict[str, Any]]):
    """The `rolls` of a JSON state, each reported only when it is asked for."""

    def __init__(self, rolls: Sequence[Roll]) -> None:
        self._rolls = rolls

    def __len__(self) -> int:
        return len(self._rolls)

    def __getitem__(self, index: Any) -> Any:
        return roll_report(self._rolls[int(index)])


def _report_for(paths: Iterable[str], state: State) -> dict[str, Any]:
    """As much of the JSON state as some paths need. The whole would cost more with every step."""
    asked = {name_key(path.partition(".")[0]) for path in paths}
    acts = state.acts if "acts" in asked else []
    challenges = state.challenges if "challenges" in asked else {}
    part = report(replace(state, rolls=[], acts=acts, challenges=challenges))
    return part | {"rolls": _RollReports(state.rolls)}


def _kept(value: object) -> object:
    """A part of the JSON state that later steps cannot change."""
    if isinstance(value, dict):
        return {key: _kept(one) for key, one in cast("dict[str, object]", value).items()}
    if isinstance(value, list | tuple | _RollReports):
        return list(map(_kept, cast("Iterable[object]", value)))
    return value
