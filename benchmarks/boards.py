"""`lifestore.step` beside the usual ways to step many boards in one array."""

import sys
import time
from functools import partial

import numpy as np
from harness import RUNS, row, table
from targets import compare, heading

import lifestore

SHAPE = 10_000, 32, 32
TARGETS = {1: 2, 100: 15}


def outcome(cells, block):
    """Conway's rule, from the live cells in each 3x3 block."""
    return (((block - cells) | cells) == 3).astype(np.uint8)


def by_rolling(cells):
    rows = cells + np.roll(cells, 1, 1) + np.roll(cells, -1, 1)
    return outcome(cells, rows + np.roll(rows, 1, 2) + np.roll(rows, -1, 2))


def repeated(step, cells, steps):
    for _ in range(steps):
        cells = step(cells)
    return cells


def rivals(cells):
    """Each as a function of the steps. JAX has its input ready, and its best run is compiled."""
    import jax
    from scipy import ndimage

    def by_convolving(cells):
        return outcome(cells, ndimage.convolve(cells, np.ones((1, 3, 3), np.uint8), mode="wrap"))

    def by_padding(cells):  # In JAX, this is three times as quick as `roll`.
        padded = jax.numpy.pad(cells, ((0, 0), (1, 1), (1, 1)), "wrap")
        rows = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
        return outcome(cells, rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:])

    @partial(jax.jit, static_argnums=1)
    def in_jax(cells, steps):
        return jax.lax.fori_loop(0, steps, lambda _, cells: by_padding(cells), cells)

    on_device = jax.device_put(cells)
    return {
        "NumPy's `roll`": partial(repeated, by_rolling, cells),
        "SciPy": partial(repeated, by_convolving, cells),
        "JAX": lambda steps: in_jax(on_device, steps).block_until_ready(),
    }


def timed(way, steps, expected):
    """The milliseconds on the clock, and of all cores together."""
    began = np.array([time.perf_counter(), time.process_time()])
    later = way(steps)
    taken = [time.perf_counter(), time.process_time()] - began
    if not np.array_equal(later, expected):
        sys.exit(f"The boards differ after {steps} steps.")
    return taken * 1000


def best_times(ways, steps):
    """The ways take turns, so that noise falls on all alike. A slow one stops after 5 seconds."""
    expected, times = ways["lifestore"](steps), {name: [] for name in ways}
    for _ in range(5 * RUNS):
        for name, way in ways.items():
            if sum(clock for clock, _ in times[name]) < 5000:
                times[name].append(timed(way, steps, expected))
    return {name: np.min(taken, axis=0) for name, taken in times.items()}


def boards():
    cells = np.random.default_rng(1).integers(0, 2, SHAPE, np.uint8)
    ways = {"lifestore": partial(lifestore.step, cells), **rivals(cells)}
    results = {steps: best_times(ways, steps) for steps in TARGETS}
    table("10,000 boards of 32x32: milliseconds on the clock / of CPU", "Steps", *ways)
    for steps, times in results.items():
        row(str(steps), *(f"{clock:,.1f} / {cpu:,.1f}" for clock, cpu in times.values()))
    heading("Many boards, against the best of the others")
    for steps, times in results.items():
        ours, *others = times.values()
        for kind, own, best in zip(("clock", "CPU"), ours, np.min(others, axis=0), strict=True):
            compare(f"`step(cells, {steps})`, {kind}", own, best, "ms", at_least=TARGETS[steps])
