"""Surveys, as whole processes: beside bgolly, on one core, on a cluster, and beside stepping."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import LIFE, call, process
from targets import compare, heading

from lifestore import Grid, Pattern, Store, save

SOUPS = 20_000


def survey(options, *launcher):
    command = *launcher, LIFE, "survey", "s", *options.split()
    return process(*command, before=lambda: Path("bench.db").unlink(missing_ok=True)).seconds


def cell_steps():
    """Of the last survey, until its soups settled."""
    with Store() as store:
        return sum(soup.width * soup.height * (soup.lifespan or 0) for soup in store.survey("s"))


def gollys_seconds():
    """Ten times what it takes to step 2,000 soups that lie far apart, for 2,000 generations."""
    plane = Grid()
    for number in range(SOUPS // 10):
        plane |= Pattern.soup(f"s{number}").place(at=(number % 45 * 4096, number // 45 * 4096))
    save(plane, "soups.rle")
    return 10 * process("bgolly", "-q", "-q", "-m", "2000", "soups.rle").seconds


@contextmanager
def cluster(workers):
    dask, file = (sys.executable, "-m", "dask"), Path("scheduler.json")
    shared = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", file
    worker = *dask, "worker", "--nthreads", "1", "--no-nanny", *shared
    with ExitStack() as stack:
        for command in (*dask, "scheduler", "--port", "0", *shared), *[worker] * workers:
            started = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(started.terminate)
        time.sleep(8)
        yield json.loads(file.read_text())["address"]


def surveys():
    heading("Surveys")
    cores = os.sched_getaffinity(0)
    one_core = "taskset", "-c", str(min(cores))
    local = survey(f"--soups {SOUPS}")
    work = f"{SOUPS:,} of Catagolue's soups, against bgolly only stepping them"
    compare(work, local, gollys_seconds(), at_least=3)
    alone = survey(f"--soups {SOUPS}", *one_core)
    compare(f"On {len(cores)} cores, against one", local, alone, at_least=1.8)
    work = "On one core, against 6,000 a second"
    compare(work, alone, SOUPS / 6000, at_least=1)
    with cluster(len(cores)) as address:
        remote = survey(f"--soups {SOUPS} --scheduler {address}")
    compare("On a local Dask cluster, against without", remote, local, at_least=0.8)

    for symmetry in "C2_4", "D8_1":
        symmetric = survey(f"--soups {SOUPS} --symmetry {symmetry}", *one_core)
        compare(f"{symmetry} soups on one core, against C1", symmetric, alone, at_most=3)
    meetings = survey(f"--soups {3 * SOUPS}" + " --collide glider" * 3, *one_core)
    work = f"{3 * SOUPS:,} meetings of three gliders on one core, against 10,000 a second"
    compare(work, meetings, 3 * SOUPS / 10_000, at_least=1)
    with Store() as store:
        Path("starts.txt").write_text("\n".join(row.start for row in store.survey("s")))
    listed = survey("--starts starts.txt", *one_core)
    work = f"A list of {3 * SOUPS:,} such meetings, against 10,000 a second"
    compare(work, listed, 3 * SOUPS / 10_000, at_least=1)

    wrapping = survey(f"--soups {SOUPS} --size 64x64", *one_core)
    with Store() as store:
        found = store.survey("s")
        busy = found.grid(found[0]).step(5000)  # What is made from it takes the compiled path.
        runs = [(busy - busy | found.grid(soup), soup.lifespan + soup.period) for soup in found]
    stepping = call(lambda: [grid.step(steps) for grid, steps in runs], runs=1)
    work = f"{SOUPS:,} wrapping 64x64 soups on one core, against `Grid.step`"
    compare(work, wrapping, stepping, at_most=3)

    usual = wrapping / cell_steps()
    for soups, world in (SOUPS, "64x64 --edges dead"), (500, "300x300"), (100, "600x600"):
        own = survey(f"--soups {soups} --size {world}", *one_core) / cell_steps()
        work = f"A cell-step of {world}, against a wrapping 64x64"
        compare(work, own * 1e12, usual * 1e12, "ps", at_most=2)
