"""The speed targets, each beside what it is measured against."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from harness import ENDLESS, ask, call, evolve, fresh, life, megabytes, process, row, soup, table

from lifestore import Pattern, read_pattern


def compare(work, ours, theirs, unit="s", *, at_least=None, at_most=None):
    """A row. Its ratio is theirs over ours with `at_least`, and ours over theirs otherwise."""
    ratio = theirs / ours if at_least else ours / theirs
    met = ratio >= at_least if at_least else ratio <= at_most
    target = f"{at_least}x better" if at_least else f"at most {at_most}x"
    verdict = f"{ratio:.2f}x" + ("" if met else ", missed")
    row(work, f"{ours:.3g} {unit}", f"{theirs:.3g} {unit}", target, verdict)


def heading(title):
    table(title, "Work", "lifestore", "Against", "Target", "Ratio")


def beside_golly(state, steps, options="", timeline=False):
    """Both costs for one run, once both are seen to reach the same population."""
    ours = evolve(state, f"--steps {steps} {options}")
    info = ask("info")
    life("show --gen 0 -o in.rle", runs=1)
    golly = "bgolly", "-q", "-q", "-m", str(steps)
    theirs = process(*golly, "-o", "out.rle", "in.rle", runs=1)
    if info["cycle"] or read_pattern("out.rle").population != info["population"]:
        sys.exit(f"The runs of {state} differ, or a cycle cut ours short.")
    if timeline:
        recording = "-M", "8000", "-a", "HashLife", "-t", "-i", "1", "-o", "out.mc"
        theirs = process(*golly, *recording, "in.rle", runs=1)
    return ours, theirs


def gollys(name):
    """The path of a pattern in Golly's collection."""
    bgolly = shutil.which("bgolly") or sys.exit("This needs bgolly, from the package `golly`.")
    return next(Path(bgolly).parent.parent.glob(f"share/golly/**/{name}"))


def empty_command():
    """The least that a command on these libraries can take."""
    program = "import numpy, sqlalchemy, typer; typer.run(lambda: None)"
    return process(sys.executable, "-c", program, runs=9).seconds


def golly():
    lidka = gollys("lidka-predecessor.rle")
    heading("Against Golly's timeline, which also keeps every generation")
    ours, theirs = beside_golly(soup(1024), 1000, timeline=True)
    compare("1024x1024 soup, 1,000 generations", ours.seconds, theirs.seconds, at_least=10)
    compare("Its file", megabytes("bench.db"), megabytes("out.mc"), "MB", at_least=7)
    compare("Its memory", ours.megabytes, theirs.megabytes, "MB", at_least=4)
    ours, theirs = beside_golly(f"--file {lidka}", 29055, timeline=True)
    compare("Lidka, open, 29,055 generations", ours.seconds, theirs.seconds, at_least=3)
    compare("Its file", megabytes("bench.db"), megabytes("out.mc"), "MB", at_least=3)

    heading("Against bgolly, which stores nothing")
    ours, theirs = beside_golly(soup(1024), 10_000)
    compare("1024x1024 soup, 10,000 generations", ours.seconds, theirs.seconds, at_least=4)
    ours, theirs = beside_golly(soup(4096), 1000, "--every 1000")
    compare("4096x4096 soup, `--every 1000`", ours.seconds, theirs.seconds, at_least=15)
    allowed = life("list").seconds + 3 * process("bgolly", "-q", "-q", "-m", "0", "in.rle").seconds
    for work, line in ("Reading", "new --file in.rle"), ("Writing", "show w@0 -o out.rle"):
        compare(
            f"{work} it as RLE, against start-up plus 3 loads",
            life(line).seconds,
            allowed,
            at_most=1,
        )
    ours, theirs = beside_golly(f"--file {lidka}", 29055, "--every 29055")
    row("Lidka, `--every 29055`", f"{ours.seconds:.3g} s", f"{theirs.seconds:.3g} s", "none", "")


def rules():
    heading("Other rules, against bgolly: a 2048x2048 soup, 2,000 generations with `--every`")
    for rule in "B3/S2-i34q", "B2ce3aijq4-ceknt5cnry6ak7e/S1c2-ae3ceknr4aiqtz5-aiy6cn":
        ours, theirs = beside_golly(f"{soup(2048)} --rule {rule}", 2000, "--every 2000")
        compare(rule, ours.seconds, theirs.seconds, at_least=3)


def with_rolls(cells, steps):
    for _ in range(steps):
        rows = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
        total = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
        cells = ((total == 3) | ((total == 4) & (cells == 1))).view(np.uint8)
    return cells


def engine():
    heading("The engine alone, in process, for 1,000 generations")
    small, large = (Pattern.random((side, side), seed=7) for side in (1024, 4096))

    def stepping(pattern, **options):
        grid = pattern.place(**options)
        return call(lambda: grid.step(1000), runs=7)

    cores, on_all = os.sched_getaffinity(0), stepping(large)
    os.sched_setaffinity(0, {min(cores)})
    conway, cells = stepping(small), small.place().to_numpy()
    rolled = call(lambda: with_rolls(cells, 1000))
    compare("1024x1024 on one core, against `np.roll`", conway, rolled, at_least=20)
    for rule in "B36/S23", "B3678/S34678":
        compare(f"{rule}, against B3/S23", stepping(small, rule=rule), conway, at_most=2)
    compare(f"4096x4096 on {len(cores)} cores, against one", on_all, stepping(large), at_least=1.7)
    os.sched_setaffinity(0, cores)


def scaling():
    heading("Small commands, against an empty Typer command that imports SQLAlchemy and NumPy")
    fresh("--size 16x12 --pattern glider")
    floor = empty_command()
    for line in "new", "evolve --steps 5", "show --gen 3", "diff", "list":
        compare(f"`{line}`", life(line, runs=9).seconds, floor, at_most=1.05)

    first = life("new", before=lambda: Path("bench.db").unlink(), runs=9).seconds
    compare("`new`, making the store", first, floor, at_most=1.05)

    heading("What should not matter")
    huge, modest = (
        evolve(f"--pattern acorn --size {side}x{side}", "--steps 5206").seconds
        for side in (1_000_000, 4096)
    )
    compare("Acorn in 1,000,000x1,000,000, against 4096x4096", huge, modest, at_most=1.2)
    times = []
    for steps in 100_000, 10:
        fresh(ENDLESS, steps)
        times.append([life(line, runs=9).seconds for line in (f"show --gen {steps - 1}", "evolve")])
    for work, long, short in zip(("`show`", "`evolve`"), *times, strict=True):
        compare(f"{work} after 100,000 generations, against 10", long, short, at_most=1.2)
    long, short = (evolve(soup(1024), f"--steps {steps}").megabytes for steps in (10_000, 1000))
    compare("Peak memory of 10,000 steps, against 1,000", long, short, "MB", at_most=1.2)


def cliffs():
    """B34/S34 never settles, so every tile is awake and no cycle cuts a run short."""
    steps = 10, 100, 300, 1000, 3000
    table("Seconds for `evolve` around the switch to the compiled path", "Soup", *map(str, steps))
    for side in 63, 200, 500, 1000, 1024, 1025:
        cells = (evolve(soup(side) + " --rule B34/S34", f"--steps {n}").seconds for n in steps)
        row(f"{side}x{side}", *(f"{seconds:.2f}" for seconds in cells))
