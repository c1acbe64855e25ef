"""What a written file says of itself, and writing to streams."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from reference import GLIDER

from lifestore import Grid, InputError, Pattern, read_pattern, save, save_replay


@pytest.mark.parametrize("format", ["rle", "cells"])
@pytest.mark.parametrize("place", ["g", "g@0 --region 0,0,2x2"])
def test_a_patterns_comments_are_marked_as_being_about_the_start(life, format, place):
    life("new g --pattern glider")
    life("edit --pattern glider --at 1,1")
    life("evolve --steps 50")
    life(f"show {place} -o g.{format}")
    what, about = read_pattern(f"g.{format}").origin.comments
    assert "of a world that started from glider" in what
    assert ("only the region 0,0,2x2" in what) == ("--region" in place)
    assert about.startswith("About its start: spaceship")


@pytest.mark.parametrize(
    ("world", "options", "too_far"),
    [
        ("--size 2000000000x9", "", False),
        ("--size 9x2000000001", "", True),
        ("--at 999999998,-1000000000", "", False),
        ("--at 999999999,0", "", True),
        ("--at 0,-3000000000", "", True),
        ("--at 0,-3000000000", "--region 0,0,9x9", False),
    ],
)
def test_rle_past_the_limits_of_golly_comes_with_a_notice(life, world, options, too_far):
    life(f"new --pattern glider {world}")
    assert ("Golly" in life(f"show -o a.rle {options}").stderr) == too_far


@pytest.mark.parametrize("name", ["a.png", "a.rle", "a.txt"])
def test_a_stream_is_written_in_the_format_of_its_name(name):
    save(Grid("9x6", GLIDER), f"by-path-{name}")
    with Path(name).open("wb") as stream:
        save(Grid("9x6", GLIDER), stream)
    assert Path(name).read_bytes() == Path(f"by-path-{name}").read_bytes()


@pytest.mark.parametrize("format", ["gif", "npy"])
def test_a_replay_goes_to_a_stream_by_its_name_or_a_format(store, format):
    world, nameless = store.create(), io.BytesIO()
    world.evolve(4)
    save_replay(world, f"a.{format}")
    with Path(f"b.{format}").open("wb") as stream:
        save_replay(world, stream)
    save_replay(world, nameless, format=format)
    expected = Path(f"a.{format}").read_bytes()
    assert Path(f"b.{format}").read_bytes() == nameless.getvalue() == expected
    with pytest.raises(InputError, match="format="):
        save_replay(world, nameless)


@pytest.mark.parametrize(("mode", "problem"), [("w", "text mode"), ("rb", "not writable")])
def test_a_stream_that_takes_no_bytes_is_refused(mode, problem):
    Path("a.rle").touch()
    with Path("a.rle").open(mode) as stream, pytest.raises(InputError, match=problem):
        save(Grid("9x6", GLIDER), stream)


def test_every_frame_of_a_gif_looks_like_its_png_whatever_colours_it_uses(store):
    world = store.create("late", size="30x20")
    world.edit(pattern=Pattern.random("30x20", 1))
    world.edit(restore=0, alive=GLIDER)
    save_replay(world, "a.gif", fps=4)
    with Image.open("a.gif") as gif:
        for generation, frame in zip(world, ImageSequence.Iterator(gif), strict=True):
            save(generation, "a.png")
            with Image.open("a.png") as png:
                assert np.array_equal(frame.convert("RGB"), png.convert("RGB"))
            assert frame.info["duration"] == 250
