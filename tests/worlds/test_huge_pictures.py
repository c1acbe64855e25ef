"""Pictures, lists and replays of a generation with too many cells to take one by one."""

import io
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from lifestore import LimitError, builtin_pattern, save

FAR = 2**56


@pytest.fixture
def gun(store):
    world = store.create("gun", builtin_pattern("gosper-gun"))
    world.evolve(FAR + 300, jump=True)
    return world


def test_a_list_of_too_many_cells_is_refused_before_any_output(gun):
    generation = gun[FAR]
    change = gun[0].grid.diff(generation.grid)
    lists = [(generation, format) for format in ("json", "rle", "cells", "text")]
    for subject, format in [*lists, (change, "json"), (change, "text")]:
        stream = io.BytesIO()
        with pytest.raises(LimitError, match="macrocell"):
            save(subject, stream, format)
        assert stream.getvalue() == b""


def test_a_stream_of_gliders_shows_in_a_small_picture(gun, tmp_path):
    save(gun[FAR], tmp_path / "gun.png")
    with Image.open(tmp_path / "gun.png") as image:
        assert max(image.size) <= 1024
        assert np.asarray(image).any(axis=1).mean() > 0.9


def test_a_long_slice_of_huge_generations_is_read_in_order(gun):
    assert list(islice(gun[FAR:], 3)) == [gun[FAR], gun[FAR + 1], gun[FAR + 2]]


def test_a_plain_show_in_a_pipe_is_a_scaled_picture(life):
    life("new g -p gosper-gun")
    life(f"evolve --to {FAR} --jump")
    shown = life("show").stdout
    assert "Scaled to" in shown
    assert len(shown.splitlines()) < 100


def test_ships_that_are_very_far_away_are_counted(life):
    life("new r -p r-pentomino")
    life(f"evolve --to {FAR} --jump")
    assert "6 gliders are out of view" in life("show").stderr
