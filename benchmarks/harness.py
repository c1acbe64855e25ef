"""Timing whole processes and calls, and printing the results as Markdown tables."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

LIFE = str(Path(sys.executable).with_name("life"))
RUNS = 3
# A glider that takes four million steps to come round, so that all of them are stored.
ENDLESS = "--pattern glider --size 1000x1001"

# A process starts with its parent's peak memory, so what is measured needs a small parent.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def process(*command, before=lambda: None, runs=RUNS):
    """The best of some runs of a command, each after a fresh call of `before`."""
    costs = []
    for _ in range(runs):
        before()
        result = subprocess.run([sys.executable, "-c", _MEASURE, *command], capture_output=True)
        if result.returncode:
            sys.exit(result.stderr.decode())
        seconds, kilobytes = map(float, result.stdout.split())
        costs.append(Cost(seconds, kilobytes / 1000))
    return min(costs)


def life(line, **options):
    return process(LIFE, *shlex.split(line), **options)


def ask(line):
    command = [LIFE, *shlex.split(line), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def fresh(state, steps=0):
    """Replace the store with one that holds a single world, `w`."""
    Path("bench.db").unlink(missing_ok=True)
    ask(f"new w {state}")
    if steps:
        ask(f"evolve --steps {steps}")


def evolve(state, options, runs=RUNS):
    return life(f"evolve {options}", before=lambda: fresh(state), runs=runs)


def soup(side, seed=2):
    return f"--size {side}x{side} --random 0.5 --seed {seed}"


def call(function, runs=RUNS):
    def once():
        began = time.perf_counter()
        function()
        return time.perf_counter() - began

    return min(once() for _ in range(runs))


def megabytes(path):
    return Path(path).stat().st_size / 1e6


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)
