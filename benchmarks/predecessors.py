"""Running backwards, as whole commands.

`$GARDENS` may name a folder of more Gardens of Eden, and `$DENSE` one of patterns with parents.
"""

import os
import shlex
from pathlib import Path

from harness import LIFE, ask, fresh, life, process, row, soup, table

# Nicolay Beluchenko's Garden of Eden of 45 cells, from 2009.
GARDEN = (
    "3b2o3bo$2bo2bobobo$bobo2bo3bo$obobo2bobo$o2bobo2bo$bo2b3o2bo$2bo2bobo2bo$bobo2bobobo$"
    "o3bo2bobo$bobobo2bo$2bo3b2o!"
)
WORDS = {
    "HELLO": "o.o.ooo.o...o...ooo/o.o.o...o...o...o.o/ooo.oo..o...o...o.o/o.o.o...o...o...o.o/"
    "o.o.ooo.ooo.ooo.ooo",
    "GOLLY": "ooo.ooo.o...o...o.o/o...o.o.o...o...o.o/o.o.o.o.o...o....o./o.o.o.o.o...o....o./"
    "ooo.ooo.ooo.ooo..o.",
}


def report(work, seconds, target=None):
    verdict = "" if target is None else f"{target} s" + ("" if seconds < target else ", missed")
    row(work, f"{seconds:.2f} s", verdict)


def proof(*options):
    """The seconds that it takes to exit with 1, which says that there is none."""
    return process(
        "sh", "-c", f"{shlex.join([LIFE, 'predecessor', *options])}; test $? = 1"
    ).seconds


def predecessors():
    table("Predecessors", "Work", "lifestore", "Target")
    report("Proving the Garden of Eden of 45 cells", proof("--text", GARDEN), 2)
    if folder := os.environ.get("GARDENS"):
        for path in sorted(Path(folder).glob("*.rle")):
            report(f"Proving {path.name}", proof("--file", str(path)), 2)

    times = []
    for seed in range(10):
        fresh(soup(25, seed), steps=1)
        times.append(life("predecessor", runs=1).seconds)
    report("A 25x25 torus, a step after a soup: the slowest of ten", max(times), 8)

    for word, picture in WORDS.items():
        seconds = life(f"predecessor --text {picture} --steps 3").seconds
        report(f"{word}, of 19x5 cells, three steps", seconds, 8)

    if folder := os.environ.get("DENSE"):
        for path in sorted(Path(folder).glob("*.rle")):
            report(
                path.name, life(f"predecessor --file {shlex.quote(str(path))}", runs=1).seconds, 8
            )

    for side in 256, 512:
        fresh(soup(side), steps=10_000)
        work = f"The ash of a {side}x{side} soup, of {ask('info')['population']:,} cells"
        report(work, life("predecessor", runs=1).seconds)

    for gap in 20, 10**9:
        fresh(" ".join(f"--stamp 'glider at={n * gap},{n * gap}'" for n in range(100)))
        report(f"100 gliders, {gap:,} cells apart", life("predecessor --json").seconds)
