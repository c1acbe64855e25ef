import io
import shlex

import pytest
from internals import application
from support import left_on_screen


@pytest.fixture
def guns(life):
    life("new gun --pattern gosper-gun")
    life("evolve --to 200")
    life("fork gun@40 broken --set 17,5")
    life("evolve broken --to 200")


@pytest.fixture
def settled(life):
    life("new r --pattern r-pentomino")
    return life("evolve --until-repeat")


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def screen(monkeypatch):
    """As `lines`, but far quicker: the command runs here, and is told that it has a terminal."""

    def run(line, columns=80, rows=24, typed=""):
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
        assert ending.value.code == 0, shown
        return left_on_screen(shown)

    return run
