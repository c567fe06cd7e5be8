"""Recorded scenes as tests. pytest loads this in every project, so scenelog is imported only on use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ...scenes import Recording
    from ...scenes.games import Game

_ALWAYS = (".scene.jsonl", ".scene.db")
_IF_A_CAMPAIGN = (".db", ".sqlite", ".sqlite3")
_HOUSE_RULE: pytest.StashKey[Game] = pytest.StashKey()
_ACCEPTED = "scenelog-accepted"
"""The property of a test's report that says what was rewritten. Reports reach xdist's main process."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("scenelog")
    group.addoption(
        "--scenelog-accept",
        action="store_true",
        help="Rewrite the unmet expectations of *.scene.toml files with the values that are found.",
    )
    group.addoption(
        "--scenelog-rules",
        metavar="FILE",
        help="Play every recorded scene and scene file under this game: a .toml file, or a name.",
    )


def pytest_configure(config: pytest.Config) -> None:
    """Read the house rule now, so that a mistake in it is reported once."""
    if (written := config.getoption("scenelog_rules")) is not None:
        from ...scenes import SceneLogError
        from ...scenes.games import find_game, whole_game
        from ..escaping import safe

        try:
            config.stash[_HOUSE_RULE] = game = whole_game(str(written), config.invocation_params.dir)
            find_game(game, None)
        except SceneLogError as error:
            raise pytest.UsageError(f"--scenelog-rules: {safe(error.localised())}") from None


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports: list[pytest.TestReport] = terminalreporter.stats.get("passed", [])
    accepted = sorted(
        (report.location[0], str(lines))
        for report in reports
        for name, lines in getattr(report, "user_properties", ())
        if name == _ACCEPTED
    )
    if accepted:
        from .regression import words

        terminalreporter.section(str(words("accepted-heading")))
        for file, lines in accepted:
            for line in lines.splitlines():
                terminalreporter.line(f"{file}: {line}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    name = file_path.name.lower()
    if name.endswith(".scene.toml"):
        return _SceneFile.from_parent(parent, path=file_path)  # pyright: ignore[reportUnknownMemberType]
    worth_a_look = name.endswith(_IF_A_CAMPAIGN) or (
        parent.session.isinitpath(file_path) and not name.endswith(".py")
    )
    if name.endswith(_ALWAYS) or (worth_a_look and _is_campaign(file_path)):
        return _RecordedFile.from_parent(parent, path=file_path)  # pyright: ignore[reportUnknownMemberType]
    return None


def _is_campaign(path: Path) -> bool:
    """Ask SQLite, since reading the file would drop the locks of a campaign that `conftest.py` has open."""
    from ...scenes import Campaign

    return Campaign.is_at(path)


@pytest.fixture
def recorded(request: pytest.FixtureRequest) -> Callable[..., Recording]:
    """Open an export, or a campaign's named or latest scene, read-only.

    A relative path is looked for beside the test, then in the rootdir.
    """
    from ...scenes import Recording

    def load(path: str | PathLike[str], scene: str | None = None) -> Recording:
        places = [request.path.parent / path, request.config.rootpath / path]
        recording = Recording.load(next(filter(Path.exists, places), places[0]), scene)
        recording.check_chain()
        return recording

    return load


class _RecordedFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from .regression import scenes_in

        for scene in scenes_in(self.path):
            yield _Replay.from_parent(self, name=scene or "replay", scene=scene)  # pyright: ignore[reportUnknownMemberType]


class _Replay(pytest.Item):
    def __init__(self, *, scene: str | None, **node: Any) -> None:
        super().__init__(**node)  # pyright: ignore[reportUnknownMemberType]
        self._scene = scene

    def runtest(self) -> None:
        from .regression import OtherGame

        try:
            report = self._failure(self.config.stash.get(_HOUSE_RULE, None))
        except OtherGame as why:
            raise pytest.skip.Exception(str(why), _use_item_location=True) from None
        if report:
            pytest.fail(report, pytrace=False)

    def _failure(self, game: Game | None) -> str:
        from .regression import differences

        return differences(self.path, self._scene, game)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name if self._scene is None else f"{self.path.name}::{self._scene}"


class _SceneFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield _Play.from_parent(self, name="play", scene=None)  # pyright: ignore[reportUnknownMemberType]


class _Play(_Replay):
    def _failure(self, game: Game | None) -> str:
        from .scene_tests import judge_scene_file

        verdict = judge_scene_file(self.path, game, accept=bool(self.config.getoption("scenelog_accept")))
        if verdict.accepted:
            self.user_properties.append((_ACCEPTED, verdict.accepted))
        return verdict.failure
