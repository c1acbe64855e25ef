"""The helpers and Hypothesis strategies that tests share. Fixtures are in conftest.py."""

import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from xxhash import xxh3_128

from lifestore import Grid, Rule

CHECKOUT = Path(__file__).parent.parent

# Grids

SIDES = st.sampled_from([1, 2, 3, 63, 64, 65, 129])
RULES = st.just(Rule.of("B3/S23")) | st.builds(
    Rule, st.frozensets(st.integers(1, 8)), st.frozensets(st.integers(0, 8))
)


@st.composite
def grids(draw, rules=RULES):
    """Clumps of cells around the corners of the world and the multiples of 64."""
    width, height = draw(SIDES), draw(SIDES)
    edges = draw(st.sampled_from(["wrap", "dead", "open"]))
    near = st.sampled_from([0, 30, 64, 128])
    chance, cells = np.random.default_rng(draw(st.integers(0, 10**6))), set()
    for corner in draw(st.lists(st.tuples(near, near), min_size=1, max_size=3)):
        cells |= set(map(tuple, (corner + chance.integers(-4, 4, (30, 2))).tolist()))
    if edges == "open":
        return Grid(None, cells, rule=draw(rules))
    cells = {(x % width, y % height) for x, y in cells}
    return Grid((width, height), cells, edges=edges, rule=draw(rules))


def as_map(table):
    return "MAP" + b64encode(np.packbits(np.array(table, bool)).tobytes()).decode()


def stepped_as_an_array(grid, steps):
    """Conway's rule, for a grid with a size that is too large for the reference."""
    cells = grid.to_numpy()
    for _ in range(steps):
        padded = np.pad(cells, 1, "wrap" if grid.edges == "wrap" else "constant")
        rows = padded[:-2] + padded[1:-1] + padded[2:]
        count = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] - cells
        cells = ((count == 3) | ((count == 2) & (cells == 1))).astype(np.uint8)
    return cells


# Worlds and stores


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def evolved(store, cells, steps, size=None, **options):
    world = store.create("w", Grid(size, cells))
    world.evolve(steps, **options)
    return world


def cells_by_generation(world):
    return [set(generation.cells) for generation in world]


def dumped(world):
    stream = io.BytesIO()
    world.dump(stream)
    return stream.getvalue()


def dump_lines(world):
    return [json.loads(line) for line in dumped(world).splitlines()]


def with_right_checksums(lines):
    """The dump of some parsed lines, with its chain of checksums and its last line made anew."""
    header, *events = (line for line in lines if "head" not in line)
    checksummed, head = [header], ""
    for event in events:
        event = event | {"previous": head}
        head = _checksum(event)
        checksummed.append(event | {"checksum": head})
    checksummed.append(
        {"head": head, "name_checksum": xxh3_128(header["name"].encode()).hexdigest()}
    )
    return "".join(json.dumps(line) + "\n" for line in checksummed).encode()


def _checksum(event):
    """As docs/internals/storage.md describes it."""
    plain = "number", "kind", "command", "time", "first", "generation", "since", "population"
    columns = [
        *(str(event[name]).encode() for name in plain),
        bytes.fromhex(event["digest"]),
        json.dumps(event["details"]).encode(),
        bytes.fromhex(event["previous"]),
    ]
    if event["cells"] is not None:
        columns.append(b64decode(event["cells"]))
    return xxh3_128(b"".join(b"%d:%b" % (len(column), column) for column in columns)).hexdigest()


def history_rows(path):
    """Every row of `events` and of `snapshots`, in the columns that every release has."""
    snapshots = sql(path, "SELECT * FROM snapshots ORDER BY 1, 2")
    return [sql(path, "SELECT * FROM events ORDER BY 1, 2"), [row[:10] for row in snapshots]]


def sql(path, statement):
    """The rows of one statement, run as any other SQLite client would run it."""
    with closing(sqlite3.connect(path, isolation_level=None, timeout=60)) as connection:
        return connection.execute(statement).fetchall()


def flipped(blob):
    return blob[:-2] + bytes([blob[-2] ^ 4]) + blob[-1:]


# Processes

LIFE = sys.executable, "-m", "lifestore"
# An expression that is enough work to need the compiled kernel.
LARGE_JOB = "lifestore.Pattern.random('1024x1024', seed=1).place().step(500)"
# One that needs HashLife.
LONG_JUMP = "lifestore.builtin_pattern('gosper-gun').place().step(2**20)"


def python(program, *arguments, code=0, **environment):
    """What a program prints in a fresh interpreter, which has to end with that exit code."""
    command = [sys.executable, "-c", program, *arguments]
    variables = os.environ | {"PYTHONIOENCODING": "utf-8"} | environment
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=variables)
    assert result.returncode == code, result.stderr
    return result.stdout


def modules_after(program, **environment):
    program = f"import sys, lifestore\n{program}\nprint(*sys.modules)"
    return set(python(program, **environment).split())


only_on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


def not_on_windows(reason):
    return pytest.mark.skipif(os.name == "nt", reason=f"Windows {reason}")


IS_ROOT = os.name == "posix" and os.getuid() == 0
needs_permissions = pytest.mark.skipif(
    os.name != "posix" or (IS_ROOT and sys.platform != "linux"),
    reason="needs POSIX permissions that bind this user",
)

# Root gives up every capability but that of reading, so the code is in reach wherever it lies.
_WITHOUT_PRIVILEGES = """
import ctypes, json, os, sys
if os.getuid() == 0:
    version_3, may_read = (ctypes.c_uint32 * 2)(0x20080522), 1 << 2
    held = (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capget(version_3, held) == 0
    held[:] = [held[0] & may_read] * 2 + [0] * 4
    assert ctypes.CDLL(None).capset(version_3, held) == 0
try:
    sys.exit(open(sys.argv[1], "r+b") and "The store can be written to.")
except PermissionError:
    pass
import lifestore
{program}
with lifestore.Store(sys.argv[1]) as store:
    print(json.dumps(use(store)))
"""


def used_read_only(path, program):
    """What a program's `use(store)` returns, through JSON, on a copy in a read-only folder.

    The copy has to be left byte for byte as it was, with nothing beside it.
    """
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "worlds.db"))
        copy.chmod(0o444)
        copy.parent.chmod(0o555)
        printed = python(_WITHOUT_PRIVILEGES.format(program=program), copy)
        assert copy.read_bytes() == path.read_bytes(), "The store was changed."
        assert list(copy.parent.iterdir()) == [copy], "A file was left beside the store."
    return json.loads(printed)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def all_succeed(processes):
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors


def read_screen(screen, until=None):
    """What a terminal shows, up to a match for `until` or else to its end."""
    shown = b""
    with suppress(OSError):
        while not (until and re.search(until, shown)) and (more := os.read(screen, 1 << 16)):
            shown += more
    return shown.decode(errors="replace")


def left_on_screen(shown):
    """The lines that remain, without colours, once progress bars have erased themselves."""
    lines, row = [""], 0
    for piece in re.split(r"(\n|\x1b\[[\d;?]*[a-zA-Z])", shown.replace("\r", "")):
        if piece == "\n":
            row += 1
            lines += [""] * (row == len(lines))
        elif piece == "\x1b[1A":
            row -= 1
        elif piece == "\x1b[2K":
            lines[row] = ""
        elif not re.fullmatch(r"\x1b\[([\d;]*m|\?25[hl])", piece):
            lines[row] += piece
    return "\n".join(lines[: row + 1]).splitlines()
