"""The calls that people try first. Each works, or says what does."""

import io
import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import modules_after, not_on_windows, read_screen

import lifestore
from lifestore import (
    Grid,
    InputError,
    LimitError,
    NotFoundError,
    Pattern,
    Store,
    builtin_pattern,
    create_game,
    parse_pattern,
    render,
    save,
    save_replay,
)

PICTURE = ".*.\n..*\n***"
ROWS = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
GLIDER = builtin_pattern("glider")
CELLS = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]


@pytest.fixture(scope="module")
def world():
    """Its latest generation is the glider."""
    world = Store(":memory:").create("source", Grid())
    world.edit(CELLS)
    return world


KINDS = {
    "grid": lambda _: GLIDER.place(),
    "pattern": lambda _: GLIDER,
    "generation": lambda world: world.latest,
    "world": lambda world: world,
    "game": lambda _: create_game(PICTURE),
    "array": lambda _: np.array(ROWS),
    "nested lists": lambda _: ROWS,
    "nested truths": lambda _: [list(row) for row in np.array(ROWS, bool)],
    "positions": lambda _: CELLS,
    "set of positions": lambda _: set(CELLS),
    "name": lambda _: "glider",
    "text": lambda _: "bo$2bo$3o!",
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_cells_work_wherever_cells_are_taken(kind, world):
    cells, store = KINDS[kind](world), Store(":memory:")
    assert render(cells) == PICTURE + "\n"
    save(cells, "cells.rle")
    assert lifestore.read_pattern("cells.rle").population == 5
    save_replay(cells, "cells.npy", last=1)
    assert len(np.load("cells.npy")) == 2
    assert create_game(cells).grid.cells == CELLS
    assert store.create("a", cells).grid.cells == CELLS
    assert store.create("b", stamps=cells).population == 5
    assert store.create("c", stamps=[cells]).population == 5
    assert store.create("d", Grid()).edit(pattern=cells).population == 5
    assert world.find(cells) == [(1, 0, 0)]


def test_a_survey_takes_nested_lists_as_starts_but_not_as_the_list_of_them(store):
    assert store.survey("s", starts=[[[1, 1], [1, 1]]], edges="open")[0].population == 4
    with pytest.raises(InputError, match="Starts come as a list"):
        store.survey("t", starts=ROWS)


def test_a_list_of_rows_of_text_is_a_picture():
    assert create_game(PICTURE.split()).render() == PICTURE


def test_pairs_are_positions_in_round_brackets_and_rows_in_square_ones():
    assert render([(0, 0), (1, 0), (1, 1)]) == "**\n.*\n"
    assert render([[0, 0], [1, 0], [1, 1]]) == "..\n*.\n**\n"
    assert render([(1, 1), (1, 1)]) == "**\n**\n"


@pytest.mark.parametrize(("rows", "cause"), [([[0, 1], [1]], "one length"), ([[2]], "0 and 1")])
def test_bad_nested_lists_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        render(rows)


def test_a_world_made_from_another_says_where_it_came_from(store, world):
    assert store.create("copy", world).info().origin.source == "source@1"


def test_a_game_of_nested_lists_imports_no_database():
    assert not {"sqlalchemy", "sqlite3"} & modules_after(f"print(lifestore.create_game({ROWS}))")


def test_cells_that_fit_a_screen_print_as_a_picture(world):
    assert str(GLIDER) == str(GLIDER.place()) == str(world.latest) == PICTURE
    assert str(Grid("80x50")) + "\n" == render(Grid("80x50"))
    assert str(Store(":memory:").create("typed", "000/0*0/000").latest) == "000\n0*0\n000"


def test_other_cells_print_as_a_summary(store):
    far_apart = Grid(cells=[(0, 0), (10**10, 0)])
    generation = store.create("far", far_apart).latest
    for cells in Grid("81x1"), Grid("1x51"), Grid(), Pattern.random("99x99"), generation:
        assert str(cells) == repr(cells)


def test_a_pattern_is_written_as_it_is_placed():
    pattern = parse_pattern("x = 3, y = 1, rule = B36/S23:T8,8\n3o!")
    assert pattern.cells == pattern.place().cells
    assert render(pattern, "rle") == render(pattern.place(), "rle")


def test_a_pattern_of_a_rule_that_cannot_run_still_shows_its_cells():
    assert str(parse_pattern("x = 3, y = 1, rule = NoSuchRule\n3o!")) == "***"


@pytest.mark.parametrize("name", [n for n in dir(Grid) if n[0] != "_" and n not in dir(GLIDER)])
def test_a_grids_member_asked_of_a_pattern_says_to_place_it(name):
    with pytest.raises(AttributeError, match=rf"pattern.place\(\).{name}"):
        getattr(GLIDER, name)


@pytest.mark.parametrize(
    ("guess", "advice"),
    [
        ("GLIDER | GLIDER", "place("),
        ("grid | GLIDER", "place("),
        ("Grid('glider')", "builtin_pattern"),
        ("Grid('000/0*0')", "parse_pattern"),
        ("Grid(np.eye(3))", "from_numpy"),
        ("Grid(ROWS)", "from_numpy"),
        ("Grid(GLIDER)", "place()"),
        ("Grid('3by4')", "WIDTHxHEIGHT"),
        ("lifestore.World('w')", "create("),
        ("lifestore.Game('ooo')", "create_game("),
        ("Pattern('glider')", "builtin_pattern("),
        ("builtin_pattern('glider gun')", "'gosper-gun'"),
        ("render('gun.rle')", "read_pattern("),
        ("render(Path('gun'))", "read_pattern("),
        ("Store(':memory:').create(GLIDER)", "create(name, cells)"),
        ("lifestore.step(grid)", "grid.step("),
        ("world.edit('glider')", "pattern="),
        ("world.tags", "world.info().tags"),
        ("grid.evolve()", "grid.step("),
        ("world.step()", "world.evolve("),
        ("world.bounds_", "'World' object has no attribute 'bounds_'"),
        ("world.cells", "world.grid.cells"),
        ("world.latest.size", "generation.grid.size"),
        ("create_game('o').population", "game.grid.population"),
        ("create_game('o').history", "Store(':memory:').create("),
        ("len(grid)", "grid.population"),
        ("len(world)", "world.generation + 1"),
        ("np.asarray(world)", "world.to_numpy()"),
        ("np.array(world, float)", "world.to_numpy()"),
        ("pd.DataFrame(world)", "world.stats()"),
        ("len(GLIDER)", "pattern.population"),
        ("len(Store(':memory:'))", "store.names()"),
        ("grid[1, 1]", "grid.is_alive("),
        ("world.latest[1, 1]", "generation.grid.is_alive("),
        ("iter(world.latest)", "not iterable"),
        ("world[:2].population", "generations[n].population"),
        ("GLIDER + GLIDER", "place("),
        ("lifestore.load", "read_pattern("),
        ("lifestore.Rule('B3/S23')", "Rule.of("),
        ("lifestore.step(GLIDER)", "place().step("),
        ("create_game('o', width=9)", "size=(width, height)"),
        ("Store(':memory:').create('w', seed=1)", "Pattern.random("),
        ("Store(':memory:').create('w', pattern='glider')", "create(name, cells)"),
        ("Store(':memory:').survey('s', count=9)", "It takes name, soups, rule, size"),
        ("world.fork('twin', gen=0)", "It takes name, generation"),
        ("world.fork('twin', at=0)", "generation="),
        ("world.edit(set=CELLS)", "It takes alive, dead"),
        ("world.blame((1, 0))", "world.trace("),
        ("save('a.rle', grid)", "file comes second"),
        ("save_replay('a.gif', world)", "file comes second"),
        ("save_replay(world[5:], 'a.gif')", "one generation or more"),
        ("save_replay(world[::-1], 'a.gif')", "forwards"),
        ("save_replay(world[:], 'a.gif', last=1)", "has its own"),
    ],
)
def test_a_wrong_guess_says_what_works(guess, advice, world):
    with pytest.raises((AttributeError, TypeError, lifestore.LifeError)) as raised:
        eval(guess, globals(), {"world": world, "grid": GLIDER.place()})
    assert advice in str(raised.value)


def test_a_table_of_generations_has_their_populations_and_nothing_private(store):
    world = store.create("r", "r-pentomino")
    world.evolve(3)
    for generations in world[:], world.replay():
        table = pd.DataFrame(generations)
        assert list(table.population) == [5, 6, 7, 9]
        assert not [name for name in table if name.startswith("_")]


def test_worlds_can_be_the_items_of_an_array_or_a_column(world):
    worlds = [world, world.fork("twin")]
    assert list(np.array(worlds, object)) == list(pd.Series(worlds)) == worlds


def test_what_has_no_length_is_true_even_when_empty():
    assert all([Grid(), Pattern.of(Grid()), create_game("..."), Store(":memory:")])


@pytest.mark.parametrize("cells", ["glider", PICTURE, ROWS])
def test_a_game_with_a_size_has_its_cells_in_the_middle(cells):
    assert create_game(cells, size=(5, 5)).render() == ".....\n..*..\n...*.\n.***.\n....."


def test_a_replay_of_a_slice_has_just_its_generations(store):
    world = store.create("w", GLIDER, size="8x8")
    world.evolve(12)
    save_replay(world[1:10:3], "slice.npy")
    assert np.array_equal(np.load("slice.npy"), [world[1], world[4], world[7]])


def test_a_world_answers_for_its_latest_generation(store):
    world = store.create("w", "r-pentomino", size="20x10", edges="dead", rule="highlife")
    store["w"].evolve(3)
    assert world.grid == world[0].grid.step(3)
    assert world.population == world.grid.population != 5
    assert (world.size, world.edges, str(world.rule)) == ((20, 10), "dead", "B36/S23")


def test_latest_is_the_latest_generation_unless_a_tag_has_that_name(store, life):
    world = store.create("w")
    world.evolve(5)
    for words in "w@latest", "@latest", "w --gen latest":
        assert life.json(f"show {words}")["generation"] == 5
    with pytest.raises(NotFoundError, match="has no tag"):
        world.untag("latest")
    world.tag("latest", 2)
    assert world["latest"].number == life.json("show w@latest")["generation"] == 2


@pytest.mark.parametrize("ending", ["gif", "png", "npy", "html"])
def test_a_replay_needs_no_store(ending, tmp_path):
    save_replay(GLIDER.place(), f"glider.{ending}", last=8)
    assert [path.name for path in tmp_path.iterdir()] == [f"glider.{ending}"]


@pytest.mark.parametrize("numbers", [(0, 9, 1), (7, 30, 4), (10**9, 10**9 + 2, 1)])
def test_a_replay_of_cells_is_that_of_their_world(store, numbers):
    world = store.create("w", GLIDER)
    world.evolve(numbers[1])
    for name, cells in ("cells.gif", GLIDER), ("world.gif", world):
        save_replay(cells, name, *numbers)
    assert Path("cells.gif").read_bytes() == Path("world.gif").read_bytes()


def test_a_replay_of_a_game_has_100_steps_and_leaves_the_game_as_it_was():
    game = create_game("...../..o../..o../..o../.....")
    save_replay(game, "game.gif")
    with Image.open("game.gif") as image:
        assert (image.n_frames, game.generation) == (101, 0)


def test_too_long_a_replay_of_cells_is_refused_before_they_are_evolved():
    with pytest.raises(LimitError, match="past the limit"):
        save_replay(Pattern.random("2000x2000"), io.BytesIO(), last=10**12, format="gif")


@not_on_windows("has no pseudo-terminal of this kind")
def test_on_a_terminal_a_world_is_played_and_recorded_with_no_store_given(store, launch):
    world = store.create("w", "glider")
    screen, side = os.openpty()
    program = "import lifestore; lifestore.play(lifestore.Store()['w'])"
    size = os.environ | {"COLUMNS": "80", "LINES": "24"}
    player = launch([sys.executable, "-c", program], stdin=side, stdout=side, stderr=side, env=size)
    os.close(side)
    with os.fdopen(screen, "wb", buffering=0) as keys:
        read_screen(screen, until=rb" of [1-9]")
        keys.write(b"q")
        shown = read_screen(screen)
    assert player.wait() == 0, shown
    assert world.generation > 0


def test_the_player_needs_no_store_but_still_takes_one(store, monkeypatch):
    ipython = mock.Mock()
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setitem(sys.modules, "IPython.display", ipython.display)
    world = store.create()
    assert lifestore.play(world) is lifestore.play(world, range(1)) is world
    assert lifestore.play(store, world, range(1)) is world
    assert lifestore.play(store=store, world=world) is world
    assert lifestore.play("glider", range(9)).generation == 8
    assert ipython.display.display.call_count == 5
