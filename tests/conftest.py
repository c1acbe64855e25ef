import gc
import io
import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from tempfile import TemporaryDirectory

import pytest
from advice import lacking_options
from hypothesis import HealthCheck, settings
from internals import (
    application,
    compile_jobs,
    give_hashlife_every_job,
    hashlife,
    machine_code,
    start_with_a_small_index,
    stepper,
)
from support import LARGE_JOB, LIFE, LONG_JUMP, flipped, left_on_screen, read_screen
from typer.testing import CliRunner

from lifestore import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Compile before the workers start, so that none reads the cache while another writes it."""
    with TemporaryDirectory() as folder:
        jobs = f"{LARGE_JOB}; {LONG_JUMP}", "lifestore.Store('worlds.db').survey('s', 1)"
        commands = ([sys.executable, "-c", f"import lifestore; {job}"] for job in jobs)
        for process in [
            subprocess.Popen(c, cwd=folder, stderr=subprocess.DEVNULL) for c in commands
        ]:
            process.wait(300)  # A failure is for tests to report.


def pytest_collection_finish():
    """Every collection of garbage would go through all the tests and modules again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch):
    """The path of the default store. No test can reach the user's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LIFE_DB", str(tmp_path / "worlds.db"))
    colours = "NO_COLOR", "FORCE_COLOR", "PY_COLORS", "GITHUB_ACTIONS"
    for variable in "LIFE_WORLD", "COLUMNS", "LINES", *colours:
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "worlds.db"


@pytest.fixture
def store():
    with Store() as store:
        yield store


@pytest.fixture
def clock(monkeypatch):
    """Makes time pass so many times as fast, as it seems to on a slower machine. At 0 it stops."""
    real, began = time.monotonic, time.monotonic()
    return lambda speed: monkeypatch.setattr(
        time, "monotonic", lambda: began + speed * (real() - began)
    )


@pytest.fixture
def kernels_run(monkeypatch):
    """The names of the kernels that a test has run. Where one cannot load, NumPy takes over."""
    names, run = set(), machine_code.run

    def noted(name, job):
        names.add(name)
        return run(name, job)

    monkeypatch.setattr(machine_code, "run", noted)
    yield names
    assert None not in machine_code._kernels.values(), "A kernel could not be loaded."


@pytest.fixture(params=["numpy", "compiled"])
def either_path(request, monkeypatch, kernels_run):
    """Users never choose how a job runs, so this is the one place where tests reach inside."""
    compile_jobs(monkeypatch, always=request.param == "compiled")
    yield
    # HashLife has a policy of its own, and no twin in NumPy.
    assert bool(kernels_run - {hashlife.KERNEL}) == (request.param == "compiled")


@pytest.fixture(params=["roomy", "tiny"])
def hashed(request, monkeypatch, kernels_run):
    """Users never choose how a job runs. Here HashLife takes them all, perhaps with little room.

    More threads than cores share every step, and the index starts small, so that races and growth
    happen often.
    """
    monkeypatch.setattr(stepper, "cores", lambda: 5)
    give_hashlife_every_job(monkeypatch)
    start_with_a_small_index(monkeypatch)
    monkeypatch.setattr(hashlife, "BUDGET_BYTES", 1 << (15 if request.param == "tiny" else 24))
    yield
    assert hashlife.KERNEL in kernels_run


def words_of(line):
    """As a shell splits them. On Windows, a backslash is part of a path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if os.name == "nt" else "\\"
    return list(lexer)


class Life:
    """Runs `life ...` in this process, and insists on the exit code and on usable advice."""

    def __call__(self, line, stdin=None, code=0):
        words = words_of(line)
        app = application(only=next(iter(words), None))
        result = CliRunner().invoke(app, words, input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if code:
            assert not lacking_options(words, result.stderr), result.stderr
        return result

    def json(self, line):
        return json.loads(self(f"{line} --json").stdout)

    def json_lines(self, line):
        return [json.loads(text) for text in self(f"{line} --json").stdout.splitlines()]

    def cells(self, line=""):
        return {tuple(cell) for cell in self.json(f"show {line}")["cells"]}


@pytest.fixture
def life():
    return Life()


@pytest.fixture
def launch():
    """Starts any command as a real process, which does not outlive the test."""
    processes = []

    def start(command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        processes.append(subprocess.Popen(command, **pipes | options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def spawn(launch):
    """Starts `life ...` as a real process."""
    return lambda line, **options: launch([*LIFE, *words_of(line)], **options)


@pytest.fixture
def start(spawn):
    """Starts a command on a terminal, and returns it with the terminal's other end."""
    termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminal of this kind")
    screens = []

    def run(line, columns=80, rows=24, **environment):
        screen, side = os.openpty()
        screens.append(screen)
        termios.tcsetwinsize(side, (rows, columns))
        variables = os.environ | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
        terminal = {"stdin": side, "stdout": side, "stderr": side, "env": variables | environment}
        # A background job ignores Ctrl-C, and would pass that on.
        process = spawn(
            line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **terminal
        )
        os.close(side)
        return process, screen

    yield run
    for screen in screens:
        os.close(screen)


@pytest.fixture
def lines(start):
    """Runs a command on a terminal, and returns the lines that it shows."""

    def run(line, **terminal):
        shown = read_screen(start(line, **terminal)[1])
        assert "Traceback" not in shown
        return left_on_screen(shown)

    return run


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def screen(monkeypatch):
    """As `lines`, but far quicker: the command runs here, and is told that it has a terminal."""

    def run(line, columns=80, rows=24, typed="", codes=(0,)):
        with monkeypatch.context() as patch, Terminal(io.BytesIO(), "utf-8") as terminal:
            patch.setenv("COLUMNS", str(columns))
            patch.setenv("LINES", str(rows))
            patch.setattr("sys.stdin", io.StringIO(typed))
            patch.setattr("sys.stdout", terminal)
            patch.setattr("sys.stderr", terminal)
            words = shlex.split(line)
            with pytest.raises(SystemExit) as ending:
                application(only=words[0])(words, prog_name="life")
            terminal.flush()
            shown = terminal.buffer.getvalue().decode()
        assert ending.value.code in codes, shown
        return left_on_screen(shown)

    return run


@pytest.fixture
def tamper(db):
    """Runs SQL past the triggers, as a failing disk would."""

    def run(sql, *values):
        with closing(sqlite3.connect(db, isolation_level=None)) as connection:
            connection.create_function("flipped", 1, flipped)
            query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
            triggers = connection.execute(query).fetchall()
            for name, _ in triggers:
                connection.execute(f"DROP TRIGGER {name}")
            assert connection.execute(sql, values).rowcount > 0
            for _, definition in triggers:
                connection.execute(definition)

    return run
