"""Set up .venv and use it, on any system: `python tasks.py demo`, `test` or `install`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
FIRST_RUN = "new", "evolve --steps 5", "show --gen 3", "diff 0 3", "replay --no-animate"


def demo():
    """Show a first run, in a store that is then thrown away."""
    _install(".[predecessor]", "installed")
    os.environ.pop("LIFE_WORLD", None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LIFE_DB"] = str(Path(folder, "demo.db"))
        for command in FIRST_RUN:
            print(f"\n$ life {command}", flush=True)
            _run(PROGRAMS / "life", *command.split())


def test():
    install()
    # The tests start hundreds of processes, which may not be allowed to cache bytecode themselves.
    _run(PROGRAMS / "python", "-m", "compileall", "-q", "lifestore")
    # Some tests mostly wait, so one more worker than there are cores keeps them busy.
    workers = min((os.cpu_count() or 1) + 1, 4)
    _run(PROGRAMS / "pytest", "-q", "-rfEs", "-n", str(workers), "--dist", "worksteal")


def install():
    """With the tools for tests and checks."""
    _install(".[dev,predecessor]", "installed-dev")


def _install(what, mark_name):
    mark = VENV / mark_name
    if not mark.exists() or mark.stat().st_mtime < (CHECKOUT / "pyproject.toml").stat().st_mtime:
        print(f"Installing into {VENV}", flush=True)
        if Path(sys.prefix).resolve() != VENV:  # Windows cannot replace the Python that is running.
            _run(sys.executable, "-m", "venv", VENV)
        _run(PROGRAMS / "python", "-m", "pip", "install", "-q", "-e", what)
        mark.touch()


def _run(*command):
    if code := subprocess.call(command, cwd=CHECKOUT):
        sys.exit(code)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("lifestore needs Python 3.11 or later. Install it from python.org.")
    tasks = {task.__name__: task for task in (demo, test, install)}
    if len(sys.argv) != 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]]()
