"""Recorded scenes as tests. pytest loads this in every project, so scenelog is imported only on use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ...scenes import Recording

_ALWAYS = (".scene.jsonl", ".scene.db")
_IF_A_CAMPAIGN = (".db", ".sqlite", ".sqlite3")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    name = file_path.name.lower()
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
        from .regression import differences

        if report := differences(self.path, self._scene):
            pytest.fail(report, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.path.name if self._scene is None else f"{self.path.name}::{self._scene}"
