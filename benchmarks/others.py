"""Every other command and call, at a usual size and at ten times that."""

import io
import shutil
from collections import deque

from harness import ENDLESS, call, fresh, life, row, table

from lifestore import (
    Pattern,
    Stamp,
    Store,
    builtin_pattern,
    create_game,
    read_pattern,
    render,
    save,
    save_replay,
)

WORLDS = {
    "300x200, 500 generations": ("--size 300x200 --random 0.37 --seed 11", 500),
    "10x the cells": ("--size 950x632 --random 0.37 --seed 11", 500),
    "10x the generations": ("--size 300x200 --random 0.37 --seed 11 --rule B34/S34", 5000),
}


def drain(items):
    deque(items, maxlen=0)


def written(format):
    return lambda store: save(store["w"].latest, io.BytesIO(), format)


def read(format):
    return lambda store: store.create(None, read_pattern(f"x.{format}"))


JOBS = {
    "replay": lambda store: drain(map(render, store["w"])),
    "replay --step 50 --json": lambda store: [
        render(g, "json") for g in store["w"].replay(step=50)
    ],
    "replay --step 5 -o x.gif": lambda store: save_replay(store["w"], "x.gif", step=5),
    "replay -o x.html": lambda store: save_replay(store["w"], "x.html"),
    "identify --steps 5000": lambda store: store["w"].identify(limit=5000),
    "census --steps 5000": lambda store: store["w"].census(limit=5000),
    "new --stamp 'w@400 rotate=90 phase=3'": lambda store: store.create(
        stamps=[Stamp(store["w"][400].grid, rotate=90, phase=3)]
    ),
    "edit --step --clear 9,9,99x99 --stamp glider": lambda store: store["w"].edit(
        step=True, clear=["9,9,99x99"], stamps=["glider"]
    ),
    "tag w@250 half": lambda store: store["w"].tag("half", 250),
    "replay -o x.npy": lambda store: store["w"].to_numpy(),
    "diff 7 499 --json": lambda store: render(store["w"].diff(7, 499), "json"),
    "stats --csv": lambda store: drain(store["w"].stats()),
    "verify": lambda store: store.verify(),
    "fork w@250 f": lambda store: store["w"].fork("f", 250),
    "edit --set 1,1": lambda store: store["w"].edit([(1, 1)]),
    "dump -o x.jsonl": lambda store: store["w"].dump("x.jsonl"),
    "load x.jsonl again": lambda store: store.load("x.jsonl", "again"),
    "rm w --yes": lambda store: store.remove("w"),
    **{f"show -o x.{end}": written(end) for end in ("rle", "cells", "json", "mc", "png")},
    **{f"new --file x.{end}": read(end) for end in ("rle", "cells", "json", "mc", "png")},
    "replay --from 500 --to 500 -o one.npy": lambda store: store["w"].to_numpy(500, 500),
    "new --file one.npy": lambda store: store.create(None, read_pattern("one.npy")),
    "diff w@7 x.rle --json": lambda store: render(
        store["w"][7].grid.diff(read_pattern("x.rle").place()), "json"
    ),
    "replay --step 50 -o strip.png": lambda store: save_replay(store["w"], "strip.png", step=50),
}


def command_and_call(line, job, before):
    """The best seconds of two runs of each, as a table's cell. `job` takes the store."""

    def through_api():
        before()
        with Store() as store:
            return call(lambda: job(store), runs=1)

    command = life(line, before=before, runs=2).seconds
    return f"{command:.2f} / {min(through_api(), through_api()):.3f}"


def commands():
    def restore():
        shutil.copy("pristine.db", "bench.db")

    results = {line: [] for line in JOBS}
    for state, steps in WORLDS.values():
        fresh(state, steps)
        shutil.copy("bench.db", "pristine.db")
        for line, job in JOBS.items():
            results[line].append(command_and_call(line, job, restore))
    table("Seconds for the command / for the call", "Command", *WORLDS)
    for line, cells in results.items():
        row(f"`{line}`", *cells)


def small_patterns():
    table("Small patterns in a loop", "Call", "Milliseconds")
    seed = builtin_pattern("r-pentomino").place()
    for steps in 100, 300, 1000, 3000, 30_000:
        seconds = call(lambda: [seed.step(steps) for _ in range(50)])  # noqa: B023
        row(f"`step({steps})` of the R-pentomino", f"{seconds / 50 * 1e3:.2f}")
    glider = builtin_pattern("glider")
    pair = glider.place() | glider.flipped("x").place(at=(9, 3))
    for ask in pair.fate, pair.census, pair.identify, pair.objects:
        seconds = call(lambda: [ask() for _ in range(50)])  # noqa: B023
        row(f"`{ask.__name__}()` of two gliders", f"{seconds / 50 * 1e3:.2f}")


def loops():
    table("One step at a time", "Call", "Microseconds")
    for side in 5, 100, 1000:
        game = create_game(render(Pattern.random((side, side), seed=4).place()), rule="B34/S0123")
        game.evolve(1000)  # Enough work for the compiled path.
        seconds = call(lambda: [game.evolve() for _ in range(200)])  # noqa: B023
        row(f"`Game.evolve()`, {side}x{side}", f"{seconds / 200 * 1e6:,.0f}")
    fresh("--pattern glider")
    with Store() as store:
        world = store["w"]
        seconds = call(lambda: [world.evolve() for _ in range(200)])
    row("`World.evolve()`, a glider, with its commit", f"{seconds / 200 * 1e6:,.0f}")
    small_patterns()
    fresh(ENDLESS, 1_000_000)
    table("A million stored generations", "Command", "Seconds")
    for line in "stats", "stats --csv", "show --gen 777777", "info":
        row(f"`{line}`", f"{life(line).seconds:.2f}")
