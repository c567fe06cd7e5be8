import os

import pytest

from support import cli


@pytest.fixture
def game(tmp_path, monkeypatch):
    """The tour's campaign as `game.db`, in the current folder, under the usual umask."""
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    cli("demo", "--log", "game.db")
    yield tmp_path / "game.db"
    os.umask(before)
