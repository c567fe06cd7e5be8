import os
import sys
from importlib.metadata import EntryPoint
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import engine, providers

from scenelog.scenes.rules import installed
from scenelog.scenes.storage import keys

os.environ.pop("PYTHONUNBUFFERED", None)  # It would hide a command that forgets to flush.
os.environ["SCENELOG_LANG"] = "en"  # Whatever this machine speaks.

# Hypothesis mixes in constants from whichever modules are loaded, so a test run alone would get other inputs.
providers._get_local_constants = lambda: providers._local_constants
engine.MAX_SHRINKING_SECONDS = 40  # One fault can fail dozens of property tests.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=(Phase.explicit, Phase.generate, Phase.shrink),
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def same_keys_each_run(request):
    """A test's fresh keys follow from its name, so its dice are the same on every run."""
    chance = Random(request.node.nodeid)
    seeded = SimpleNamespace(
        token_bytes=chance.randbytes, token_hex=lambda size: chance.randbytes(size).hex()
    )
    with patch.object(keys, "secrets", seeded):
        yield


@pytest.fixture
def log(tmp_path):
    return tmp_path / "game.db"


@pytest.fixture
def install(monkeypatch):
    """Makes a rule set class findable for one test, as if its package were installed. None uninstalls it."""
    entries = dict(installed._entries())
    monkeypatch.setattr(installed, "_entries", lambda: entries)
    monkeypatch.setattr(installed, "_built_in", dict)

    def install(rules, name=None):
        name = name or rules.name
        entries.pop(name, None)
        if rules is not None:
            monkeypatch.setitem(sys.modules, f"plugin_{len(entries)}", SimpleNamespace(rules=rules))
            entries[name] = [EntryPoint(name, f"plugin_{len(entries)}:rules", installed.GROUP)]
        installed._versions.cache_clear()

    yield install
    installed._versions.cache_clear()
