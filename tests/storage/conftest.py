import shutil

import pytest

from scenelog.scenes import Campaign
from support import start


@pytest.fixture
def log(tmp_path):
    """A closed campaign file, whose one scene has one step."""
    with Campaign(tmp_path / "game.db") as campaign:
        start("d10", "roll dice=d6", campaign=campaign)
    return tmp_path / "game.db"


@pytest.fixture
def open_copy(tmp_path):
    """Opens a copy of the campaign in a folder of fixtures, with its keys."""

    def opened(folder):
        shutil.copy(folder / "campaign-keys.txt", tmp_path / "campaign.db.keys")
        return Campaign(shutil.copy(folder / "campaign.db", tmp_path))

    return opened
