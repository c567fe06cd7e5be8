"""Set up `.venv` in this folder, then run a task in it. This needs only Python 3.11 or later.

python3 tasks.py demo             take the tour
python3 tasks.py test [ARG...]    run the tests on all cores; the arguments go to pytest
python3 tasks.py lint             check the style with ruff and the types with pyright
python3 tasks.py bench [NAME...]  run the benchmarks
python3 tasks.py floors [ARG...]  run the tests against the lowest version of each dependency
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROJECT = ROOT / "pyproject.toml"
EXAMPLE_GAME = ("--editable", "examples/percentile")


def demo(*arguments: str) -> None:
    run(environment(VENV, "product", "--editable", "."), "scenelog.app.cli", "demo", *arguments)


def test(*arguments: str) -> None:
    run_tests(with_extra("test"), *arguments)


def lint(*paths: str) -> None:
    with_extra("test")  # The pytest plugin is type-checked too.
    python = with_extra("lint")
    run(python, "ruff", "check", *paths)
    run(python, "ruff", "format", "--check", *paths)
    run(python, "pyright", *paths)


def bench(*names: str) -> None:
    call(with_extra("bench"), "benchmarks/run.py", *names)


def floors(*arguments: str) -> None:
    import tomllib  # An older Python has none, and must get as far as being told that it is too old.

    needed = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]["dependencies"]
    lowest = [requirement.replace(">=", "==") for requirement in needed]
    python = environment(VENV / "floors", "floors", "--editable", ".[test]", *EXAMPLE_GAME, *lowest)
    run_tests(python, *arguments)


def run_tests(python: Path, *arguments: str) -> None:
    os.environ["PYTHONUTF8"] = "1"  # The tests' own files and pipes are UTF-8 on every system.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each command that a test starts compiles everything.
    possible = ("-m", "not posix") if sys.platform == "win32" else ()
    workers = (os.cpu_count() or 1) + 1  # Tests of the web table often wait, which leaves a core free.
    run(python, "pytest", f"--numprocesses={workers}", "--dist=worksteal", *possible, *arguments)


def with_extra(extra: str) -> Path:
    return environment(VENV, extra, "--editable", f".[{extra}]", *EXAMPLE_GAME)


def environment(folder: Path, name: str, *requirements: str) -> Path:
    """The Python of a virtual environment. The requirements are installed again when the project changes."""
    scripts = folder / ("Scripts" if sys.platform == "win32" else "bin")
    if not any(scripts.glob("pip*")):  # It comes last, so a set-up that was cut short is done again.
        run(sys.executable, "venv", folder)
    python, stamp = scripts / "python", folder / f".has-{name}"
    if not stamp.exists() or stamp.read_bytes() != PROJECT.read_bytes():
        run(python, "pip", "install", "--quiet", *requirements)
        stamp.write_bytes(PROJECT.read_bytes())
    return python


def run(python: Path | str, module: str, *arguments: Path | str) -> None:
    call(python, "-m", module, *arguments)


def call(*command: Path | str) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def main(name: str = "", *arguments: str) -> None:
    tasks = {task.__name__: task for task in (demo, test, lint, bench, floors)}
    if name not in tasks or sys.version_info < (3, 11):
        sys.exit(__doc__)
    try:
        tasks[name](*arguments)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main(*sys.argv[1:])
