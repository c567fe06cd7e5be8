"""The package works away from its checkout. This needs a package index, so it runs in CI only."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="installs packages; set CI=true to run it")
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readmes_demo_sets_itself_up_with_no_program_but_python(tmp_path):
    run("git", "clone", "--quiet", ROOT, "a clone", cwd=tmp_path)
    [words] = re.findall(
        "^python3 (.* demo)$", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    printed = run(sys.executable, *words.split(), cwd=tmp_path / "a clone", env=os.environ | {"PATH": ""})
    assert "✓ The rules give the same events" in printed


def test_the_demo_runs_from_a_wheel_and_from_a_git_url(tmp_path):
    run("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, scenelog = (tmp_path / "env" / SCRIPTS / name for name in ("pip", "scenelog"))
    run(
        pip,
        "wheel",
        "--no-deps",
        "--wheel-dir",
        "wheels",
        "./clone",
        "./clone/examples/percentile",
        cwd=tmp_path,
    )
    wheel, plugin = sorted((tmp_path / "wheels").glob("*.whl"))
    shutil.rmtree(tmp_path / "clone")
    for source in (wheel, f"git+{ROOT.as_uri()}"):
        run(pip, "install", "--no-compile", source, cwd=tmp_path)
        assert "✓ The rules give the same events" in run(scenelog, "demo", "--log", "game.db", cwd=tmp_path)
        run(scenelog, "replay", "game.db", "--html", "page.html", cwd=tmp_path)
        assert not list((tmp_path / "env").glob("lib/*/site-packages/events"))
        if source == wheel:
            play_percentile(pip, scenelog, plugin, tmp_path)
        run(pip, "uninstall", "--yes", "scenelog", cwd=tmp_path)


def play_percentile(pip, scenelog, wheel, folder):
    """Its entry point and its catalogues must be in its wheel, and its scenes must outlive it."""
    run(pip, "install", "--no-compile", wheel, cwd=folder)
    for line in (
        "start title=Cliff rules=percentile cast.Ana.skills.Climb=60",
        "open id=cliff kind=clock who=Ana skill=Climb segments=3",
    ):
        run(scenelog, "do", "cliff.db", line, cwd=folder)
    told = run(scenelog, "do", "cliff.db", "teste Ana cliff faces=12", "--lang", "pt", cwd=folder)
    assert "sucesso extremo" in told
    assert "✓ The rules give the same events" in run(scenelog, "audit", "cliff.db", cwd=folder)
    run(pip, "uninstall", "--yes", "scenelog-percentile", cwd=folder)
    assert "cliff ends in success" in run(scenelog, "replay", "cliff.db", cwd=folder)
