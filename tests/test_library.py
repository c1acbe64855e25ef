"""What callers may pass to the library, and what they are told when it is wrong."""

import asyncio
import operator
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from reference import GLIDER
from support import CHECKOUT

import lifestore
from lifestore import Edges, Grid, InputError, LifeError, Pattern, Rule, create_game

GRID = Grid("9x6", GLIDER)


@pytest.mark.parametrize("edges", ["Open", "OPEN"])
def test_edges_may_be_in_any_letter_case(store, edges):
    grids = [
        Grid.from_numpy([[0, 1]], edges=edges),
        Pattern.random("4x4").place(edges=edges),
        create_game(".o.", edges=edges).grid,
        store.create("a", GRID, edges=edges).latest.grid,
        store.create("b", edges=edges).latest.grid,
    ]
    assert {grid.edges for grid in grids} == {Edges.OPEN}


@pytest.mark.parametrize("counts", [set, list, np.array])
def test_a_rule_takes_any_collection_of_counts(counts):
    assert {Grid(rule=Rule(counts([3]), counts([2, 3])))} == {Grid()}


CALLS = [
    "Grid(WRONG)",
    "Grid('9x9', WRONG)",
    "Grid('9x9', [WRONG])",
    "Grid(edges=WRONG)",
    "Grid(rule=WRONG)",
    "Grid.from_numpy(WRONG)",
    "Rule(WRONG, {2})",
    "grid.step(WRONG)",
    "grid.diff(WRONG)",
    "grid.is_alive(WRONG)",
    "grid.with_cells(dead=WRONG)",
    "grid.with_cells(toggle=WRONG)",
    "grid.cropped(WRONG)",
    "create_game(WRONG)",
    "create_game('.o.', alive=WRONG)",
    "create_game('.o.', rule=WRONG)",
    "create_game('.o.').evolve(WRONG)",
    "parse_pattern(WRONG)",
    "read_pattern(WRONG)",
    "builtin_pattern(WRONG)",
    "Pattern.random('9x9', WRONG)",
    "Pattern.random('9x9', seed=WRONG)",
    "Pattern.random('9x9').place(at=WRONG)",
    "render(WRONG)",
    "render(grid, WRONG)",
    "render(grid, region=WRONG)",
    "save(WRONG, 'a.png')",
    "save(grid, WRONG)",
    "save_replay(WRONG, 'a.gif')",
    "save_replay(world, WRONG, format='gif')",
    "save_replay(world, 'a.gif', format=WRONG)",
    "save_replay(world, 'a.gif', fps=WRONG)",
    "play(WRONG)",
    "play(store, WRONG)",
    "play(store, world, WRONG)",
    "store.load(WRONG)",
    "world.dump(WRONG)",
    "world.evolve(WRONG)",
]


@pytest.mark.parametrize("call", CALLS)
def test_an_argument_of_the_wrong_type_is_an_input_error(store, call):
    names = {name: getattr(lifestore, name) for name in lifestore.__all__}
    names |= {"grid": GRID, "store": store, "world": store.create()}
    for wrong in -1, [None], b"\0\xff", object():
        with pytest.raises(InputError):
            eval(call, names | {"WRONG": wrong})


@pytest.mark.parametrize("steps", [True, np.True_, 1.0, np.array([1, 2])], ids=repr)
def test_only_a_whole_number_is_a_number_of_steps(steps):
    with pytest.raises(InputError, match="whole number"):
        GRID.step(steps)


@pytest.mark.parametrize("combine", [operator.or_, operator.and_, operator.sub, operator.xor])
def test_grids_combine_only_with_grids(combine):
    with pytest.raises(TypeError, match="unsupported operand"):
        combine(GRID, None)


TYPED_PROGRAM = """
import numpy as np
import lifestore

n = np.int64(3)
grid = lifestore.Grid((n, n), [(n, n)]).step(n).cropped((n, n, n, n))
lifestore.Pattern.random((n, n), seed=n).place(at=(n, n))
lifestore.create_game("o").evolve(n)
lifestore.Rule({3}, [n])
lifestore.save_replay(lifestore.Store().world(), "a.gif", n, n, n)
lifestore.Store().world()[n:][-1].grid.with_cells(toggle=[(n, n)])
lifestore.nosuch  # type: ignore[attr-defined]
grid.step(1.5)  # type: ignore[arg-type]
"""


def test_a_type_checker_takes_numpy_integers_and_knows_the_public_names():
    pytest.importorskip("mypy")
    program = Path("program.py").absolute()
    program.write_text(TYPED_PROGRAM)
    # The project's settings are strict, so an `ignore` with nothing to ignore is an error.
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", program]
    result = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_a_placed_soup_keeps_its_seed_until_it_is_changed(store):
    soup = Pattern.random("20x20", seed=7).place()
    assert store.create("same", soup).info().origin.seed == 7
    for changed in soup.step(), soup.with_cells([(0, 0)]), soup.cropped("0,0,5x5"), soup | GRID:
        assert store.create(None, changed).info().origin.seed is None


def test_without_a_terminal_the_player_says_what_to_use(store, monkeypatch):
    async def notebook_cell():
        lifestore.play(store, store.world())

    store.create()
    with pytest.raises(LifeError, match="needs a terminal"):
        lifestore.play(store, store.world())
    for stream in sys.stdin, sys.stdout:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    with pytest.raises(LifeError, match=r"terminal.*save_replay"):
        asyncio.run(notebook_cell())


@pytest.mark.parametrize(
    "call",
    [
        lambda store: type(store)(2),
        lambda store: store.remove("a", confirm=True),
        lambda store: store["a"].edit(alive=3),
        lambda store: store["a"].evolve(progress=1),
    ],
)
def test_a_wrong_type_for_a_store_or_a_world_is_named(store, call):
    store.create("a")
    with pytest.raises(InputError, match="but got"):
        call(store)


def test_in_a_notebook_the_player_is_a_page(store, monkeypatch):
    ipython = mock.Mock()
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setitem(sys.modules, "IPython.display", ipython.display)
    world = store.create("in a notebook")
    assert lifestore.play(store, world) is world
    [shown] = ipython.display.display.call_args.args
    assert shown["text/html"].startswith("<iframe")
    assert "in a notebook" in shown["text/html"]
