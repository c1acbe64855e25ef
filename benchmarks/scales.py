"""Huge generations, machines, predecessors, surfaces and older files: small, and ten times that."""

from pathlib import Path

import numpy as np
from harness import ask, fresh, life, row, table
from others import command_and_call, drain
from targets import gollys

from lifestore import Pattern, Store, read_pattern, save, save_replay


def older_files(side):
    """The same random cells in each of two old formats."""
    cells = np.random.default_rng(5).random((side, side)) < 0.3
    rows = ["".join("A" if is_alive else "." for is_alive in each) for each in cells]
    Path("x.mcl").write_text("#MCell 4.20\n#GAME Life\n" + "".join(f"#L {r}$\n" for r in rows))
    Path("x.l").write_text("#R\n" + "".join(f"{x} {y}\n" for y, x in np.argwhere(cells)))


def prepare(scale):
    """Worlds whose length, area or population is so many times the usual."""
    side = round(300 * scale**0.5)
    fresh(f"--file {gollys('rake-breeder.rle')}")
    ask(f"evolve --steps {scale * 10**9} --jump")
    life("dump -o w.jsonl", runs=1)
    life("show -o w.mc", runs=1)
    older_files(side)
    with Store() as store:
        store.create("gun", read_pattern(gollys("gun-p165mwss.rle"))).evolve(
            scale * 5000, jump=True
        )
        store.create("puffer", read_pattern(gollys("puffer-train.rle"))).evolve(scale * 1000)
        store.create("sphere", Pattern.random((side, side), 0.4, seed=5), edges="sphere")
        store.create("b0", Pattern.random((side, side), 0.4, seed=5), rule="B0134/S24")
        store.create("ash", Pattern.random((30 * scale, 60), 0.4, seed=5)).evolve(5000)


def reading(file):
    return lambda store: store.create(None, read_pattern(file))


JOBS = {
    "evolve w --steps 1e9 --jump": lambda store: store["w"].evolve(10**9, jump=True),
    "evolve w --steps 100": lambda store: store["w"].evolve(100),
    "show w@777777777 -o x.png": lambda store: save(store["w"][777_777_777], "x.png"),
    "edit w --set 5,-900": lambda store: store["w"].edit([(5, -900)]),
    "fork w@123456789 f": lambda store: store["w"].fork("f", 123_456_789),
    "stats w --log --csv": lambda store: drain(store["w"].stats(log=True)),
    "replay w --step 1e8 -o x.gif": lambda store: save_replay(store["w"], "x.gif", step=10**8),
    "verify w": lambda store: store.verify("w"),
    "load w.jsonl again": lambda store: store.load("w.jsonl", "again"),
    "new --file w.mc": reading("w.mc"),
    "blame gun --json": lambda store: store["gun"].blame(),
    "blame puffer --json": lambda store: store["puffer"].blame(),
    "census gun": lambda store: store["gun"].census(),
    "predecessor ash --json": lambda store: store["ash"].grid.predecessor(),
    "evolve sphere --steps 500": lambda store: store["sphere"].evolve(500),
    "evolve b0 --steps 500": lambda store: store["b0"].evolve(500),
    "new --file x.mcl": reading("x.mcl"),
    "new --file x.l": reading("x.l"),
    "new w --replace": lambda store: store.create("w", replace=True),
}


def scales():
    results = {line: [] for line in JOBS}
    for scale in 1, 10:
        prepare(scale)
        prepared = Path("bench.db").read_bytes()
        for line, job in JOBS.items():
            cell = command_and_call(line, job, lambda: Path("bench.db").write_bytes(prepared))  # noqa: B023
            results[line].append(cell)
    table("Seconds for the command / for the call", "Command", "Usual", "Ten times that")
    for line, cells in results.items():
        row(f"`{line}`", *cells)
