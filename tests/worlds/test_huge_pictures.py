"""Pictures, lists and replays of a generation with too many cells to take one by one."""

import io
import re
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
    lists = [(generation, format, "macrocell") for format in ("json", "rle", "cells", "text")]
    for subject, format, advice in [*lists, (change, "json", "png"), (change, "text", "png")]:
        stream = io.BytesIO()
        with pytest.raises(LimitError, match=advice):
            save(subject, stream, format)
        assert stream.getvalue() == b""


def test_a_stream_of_gliders_shows_in_a_small_picture(gun, tmp_path):
    save(gun[FAR], tmp_path / "gun.png")
    with Image.open(tmp_path / "gun.png") as image:
        assert max(image.size) <= 1024
        assert np.asarray(image).any(axis=1).mean() > 0.9


def test_a_long_slice_of_huge_generations_is_read_in_order(gun):
    assert list(islice(gun[FAR:], 3)) == [gun[FAR], gun[FAR + 1], gun[FAR + 2]]


@pytest.mark.parametrize(
    "command", ["diff", f"replay --from {FAR + 300}", f"replay --step {FAR} --columns 2"]
)
def test_a_pipe_gets_a_scaled_picture(life, gun, command):
    shown = life(command).stdout
    assert re.search(r"Scaled to 2\^\d\d x 2\^\d\d cells", shown)
    assert len(shown.splitlines()) < 100


@pytest.mark.parametrize("generation", ["1e5", "1e7", FAR])
def test_show_refuses_a_pipe_what_it_would_have_to_scale(life, gun, generation):
    refused = life(f"show gun@{generation}", code=1)
    assert refused.stdout == ""
    assert "--region" in refused.stderr
    assert len(life(f"show gun@{generation} --region 0,0,36x9").stdout.splitlines()) == 9


def test_a_replay_in_a_pipe_is_scaled_as_soon_as_text_cannot_hold_it(life, gun):
    assert "Scaled to" in life("replay --from 1e5 --to 1e5").stdout


def test_rulers_shorten_only_round_positions(screen, gun):
    assert any(line.startswith("1.2e16 │") for line in screen("show"))
    part = screen(f"show --region 0,{FAR},1000000000x2")
    assert any(line.startswith(f"{FAR} │") for line in part)


def test_a_crowd_is_drawn_filled_though_a_character_holds_over_2_to_the_64_cells(
    life, screen, tmp_path
):
    # A square of 8x8 with four blocks in it, and then ever larger squares of four of the last.
    nodes = [f"{level} " + f"{level - 3} " * 4 for level in range(4, 51)]
    blocks = "**..**$**..**$$$**..**$**..**$"
    (tmp_path / "crowd.mc").write_text("\n".join(["[M2]", blocks, *nodes, ""]))
    life("new --file crowd.mc")
    shown = "\n".join(screen("show"))
    assert "population 3.2 x 10^29" in shown
    assert "▒" * 20 in shown


def test_a_long_replay_has_every_generation_once(store):
    world = store.create("glider", builtin_pattern("glider"))
    world.evolve(8200)
    replayed = list(world.replay())
    assert [each.number for each in replayed] == list(range(8201))
    assert replayed[-12:] == [world[number] for number in range(8189, 8201)]


def test_a_replay_goes_on_past_the_reach_of_tiles(store):
    world = store.create("edge", builtin_pattern("gosper-gun").place(at=(10**11 - 80, 0)))
    world.evolve(300, jump=True)
    replayed = list(world.replay())
    assert [each.number for each in replayed] == list(range(301))
    assert replayed[-1].grid == world.latest.grid
    assert replayed[-1].grid.bounds.x + replayed[-1].grid.bounds.width > 10**11


def test_ships_that_are_very_far_away_are_counted(life):
    life("new r -p r-pentomino")
    life(f"evolve --to {FAR} --jump")
    assert "6 gliders are out of view" in life("show").stderr
