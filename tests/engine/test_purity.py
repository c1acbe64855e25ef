"""The engine computes, and does nothing else."""

import json
import pickle

import numpy as np
import reference
from hypothesis import given
from hypothesis import strategies as st
from internals import PureGrid
from support import grids, python, stepped_as_an_array

import lifestore

# Far more work than it takes for the public grid to call on threads and the compiler.
_WITH_EFFECTS_FORBIDDEN = """
import _thread, json, os, sys, threading
import numpy

def refuse(*_):
    raise SystemExit("The engine started a thread.")

def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    starts = event.startswith(("subprocess.", "os.fork", "os.exec", "os.posix_spawn", "os.mkdir"))
    if writes or starts or event == "ctypes.dlopen":
        raise SystemExit(f"The engine did {event} {arguments}.")

soup = numpy.load("soup.npy")
sys.dont_write_bytecode = True
threading.Thread.start = _thread.start_new_thread = refuse
sys.addaudithook(watch)

from lifestore.engine import Grid

later = Grid.from_numpy(soup).step(100)
packages = {name.split(".")[1] for name in sys.modules if name.startswith("lifestore.")}
print(json.dumps([later.cells, sorted(packages)]))
"""


def test_it_steps_while_threads_processes_and_file_writes_are_forbidden():
    soup = lifestore.Pattern.random("1024x1024", seed=1).place()
    np.save("soup.npy", soup)
    cells, packages = json.loads(python(_WITH_EFFECTS_FORBIDDEN))
    assert np.array_equal(PureGrid(soup.size, cells), stepped_as_an_array(soup, 100))
    assert packages == ["engine", "errors", "text"]


@given(grids(), st.integers(0, 70))
def test_it_steps_as_the_reference_does_and_leaves_the_grid_as_it_was(public, steps):
    grid = PureGrid(public.size, public, edges=public.edges, rule=public.rule)
    before, rule = pickle.loads(pickle.dumps(grid)), grid.rule
    world = grid.size, grid.edges, rule.birth, rule.survival
    steps = steps if rule == PureGrid().rule else steps % 8  # Other rules may fill the plane.
    assert set(grid.step(steps)) == reference.history(set(grid), steps, *world)[-1]
    assert grid == before


def test_every_grid_that_users_get_is_the_public_one(store):
    world = store.create("b", "b-heptomino")
    world.evolve(2000)
    grid, stored = world[0].grid, store["b"]
    handed_out = [
        *(grid, grid.step(), grid | grid, grid.cropped("0,0,2x2"), *grid.diff(grid)),
        *(stored[2000].grid, list(stored)[500].grid, *stored.diff(0), stored.why((0, 0), 1).block),
        *(grid.fate().grid, stored.fate().grid, stored.fate(0, region="0,0,9x9").grid),
        *(tally.example for tally in grid.census().objects + stored.census().objects),
        pickle.loads(pickle.dumps(grid)),
        lifestore.Grid.from_numpy([[1]]),
        lifestore.create_game("ooo").grid,
    ]
    assert {type(each) for each in handed_out} == {lifestore.Grid}
