import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from internals import Format
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo
from support import grids, python

from lifestore import Grid, InputError, LimitError, Pattern, parse_pattern, save

GLIDER = Grid((7, 5), [(2, 1), (3, 2), (1, 3), (2, 3), (3, 3)])
BITS = GLIDER.to_numpy()
HIGH_LIFE = Grid((7, 5), GLIDER, edges="dead", rule="B36/S23")


def encoded(image, kind="png", **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def written(cells, format="png", **options):
    save(cells, stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def read(data, size=None, **options):
    return parse_pattern(data, **options).place(size)


def repainted(png, paint):
    """As by a paint program that keeps text chunks."""
    image, notes = Image.open(io.BytesIO(png)), PngInfo()
    for key, text in image.text.items():
        notes.add_text(key, text)
    return encoded(paint(image.convert("RGB")), pnginfo=notes)


@settings(max_examples=20)
@given(grids())
def test_every_format_that_show_writes_is_read_back_to_the_same_cells(grid):
    for format in set(Format) - {"apgcode"}:  # An apgcode has no place and no orientation.
        pattern = parse_pattern(written(grid, format))
        if format in ("text", "cells"):
            assert pattern.place(edges="open", at=grid.frame.corner).cells == grid.cells, format
        else:
            assert pattern.place() == grid, format


@pytest.mark.parametrize(
    "look",
    [{"cell": 1}, {"cell": 3, "grid": True}, {"colors": "gold,navy"}, {"colors": "red,red"}],
)
def test_a_png_comes_back_with_its_rule_and_edges_whatever_its_look(look):
    assert read(written(HIGH_LIFE, **look)) == HIGH_LIFE


def test_a_png_of_a_region_holds_that_region_in_its_place():
    assert read(written(HIGH_LIFE, region=(2, 2, 3, 2))) == HIGH_LIFE.cropped((2, 2, 3, 2))


def test_a_scaled_down_png_comes_back_exactly():
    far = Grid(None, [(-(10**9), 5), (0, 0), (1, 0), (10**9, 7)])
    assert read(written(far)) == far


@pytest.mark.parametrize("format", ["rle", "png", "mc", "json"])
@pytest.mark.parametrize(
    "cells",
    [
        [(-6 * 10**10, 0), (6 * 10**10, 0)],
        [(-(10**11), 0)],
        [(10**11, 10**11)],
        [(10**11, -(10**11)), (-(10**11), 10**11)],
    ],
)
def test_cells_at_the_ends_of_the_plane_are_read_back(cells, format):
    assert read(written(Grid(None, cells), format)) == Grid(None, cells)


def test_a_png_at_the_end_of_the_plane_keeps_the_ships_that_are_out_of_view(store):
    end = -(10**11)
    world = store.create("w", stamps=[f"block at={end},0", f"glider at={end + 10},10"])
    world.evolve(100_000)
    assert read(written(world[-1])) == world[-1].grid


def test_a_png_is_read_with_a_compressed_text_up_to_the_limit():
    def with_text(length):
        notes = PngInfo()
        notes.add_text("Comment", "w" * length, zip=True)
        return encoded(BITS * 255, pnginfo=notes)

    assert read(with_text(2**20)) == GLIDER
    with pytest.raises(LimitError, match="1,048,576 bytes in one compressed chunk"):
        read(with_text(2**20 + 1000))


def test_writing_and_reading_a_png_leaves_the_settings_of_pillow_alone():
    program = """
from PIL import Image, ImageFile, PngImagePlugin
def settings():
    modules = Image, ImageFile, PngImagePlugin
    return [{k: v for k, v in vars(module).items() if k.isupper()} for module in modules]
before = settings()
import lifestore
lifestore.save(lifestore.builtin_pattern("glider").place(), "glider.png")
lifestore.read_pattern("glider.png")
print(settings() == before)
"""
    assert python(program) == "True\n"


@pytest.mark.parametrize(
    ("levels", "clear"),
    [(BITS == 0, 1), (np.array([60_000, 300], np.uint16)[BITS], 60_000)],
    ids=["1 bit", "16 bits"],
)
def test_the_transparent_value_of_a_grey_png_is_dead(levels, clear):
    assert read(encoded(levels, transparency=clear), alive="light").is_empty
    assert read(encoded(levels, transparency=clear)) == GLIDER


@pytest.mark.parametrize("data", ["P1\n3 3\n0 1 0\n0 0 1\n1 1 1", b"P4\n3 3\n\x40\x20\xe0"])
def test_in_a_pbm_1_is_alive_even_if_most_are(caplog, data):
    assert read(data) == Grid("3x3", [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
    assert not caplog.text
    assert read(data, alive="light").population == 4


def test_a_png_keeps_the_ships_that_are_out_of_view(store):
    world = store.create("r", "r-pentomino")
    world.evolve()
    assert read(written(world[-1])) == world[-1].grid


def test_a_png_adds_little_to_its_pixels():
    png = written(Pattern.random((500, 500), seed=1).place())
    assert len(png) < len(encoded(Image.open(io.BytesIO(png)), compress_level=3)) + 300


def test_a_scaled_down_png_of_too_many_cells_is_not_mistaken_for_its_world(caplog):
    png = written(Grid.from_numpy(np.ones((130, 8000), bool)))
    assert "cannot be read back" in caplog.text
    with pytest.raises(InputError, match="too large for it to hold every cell"):
        read(png)
    assert read(png, alive="dark").size == (4000, 65)


def test_what_is_painted_on_a_png_counts_and_its_rule_stays():
    def dot(image):
        ImageDraw.Draw(image).rectangle((0, 0, 9, 9), "black")
        return image

    assert read(repainted(written(HIGH_LIFE, cell=10), dot)) == HIGH_LIFE.with_cells([(0, 0)])


def test_a_scaled_down_png_that_was_painted_on_is_an_ordinary_image():
    png = written(Grid((10_000, 40), [(0, 0)], rule="B36/S23"))
    assert read(repainted(png, lambda image: image.rotate(180))) == Grid((2500, 10), [(2499, 9)])


def test_a_cropped_png_is_an_ordinary_image(caplog):
    png = repainted(written(HIGH_LIFE, cell=1), lambda image: image.crop((0, 0, 6, 5)))
    assert read(png) == Grid((6, 5), GLIDER)
    assert "only its pixels count" in caplog.text


@pytest.mark.parametrize(
    "data",
    [
        *(encoded(BITS * 255, kind) for kind in ("png", "gif", "bmp", "ppm")),
        encoded(BITS == 0, "ppm"),
        encoded(BITS.astype(np.uint16) + 9000),
        encoded(np.array([(0, 0, 255), (97, 0, 0)], np.uint8)[BITS]),
        encoded(np.array([(0, 0, 0, 0), (0, 0, 0, 255)], np.uint8)[BITS]),
        encoded(BITS.repeat(2, 0).repeat(2, 1) * 255),
        encoded(BITS.repeat(8, 0).repeat(8, 1) * 255, "jpeg"),
        "P1\n# a glider\n7 5\n" + " ".join(map(str, BITS.ravel())),
        npy(BITS),
        npy(np.asfortranarray(BITS, ">f4")),
        npy(np.stack([BITS, 1 - BITS])),
        npy(BITS[..., None]),
        npy(BITS[None, None]),
        npy(np.stack([BITS, 1 - BITS])[..., None]),
    ],
    ids=lambda data: repr(data[:4]),
)
def test_a_glider_is_read_from_any_kind_of_image_or_array(data):
    assert read(data) == GLIDER


def test_the_rarer_colour_is_alive_unless_one_is_chosen(caplog):
    assert read(encoded(255 - BITS * 255)) == GLIDER
    assert "dark pixels are alive" in caplog.text
    assert read(encoded(BITS * 255), alive="dark") == Grid.from_numpy(1 - BITS)
    with pytest.raises(InputError, match="dark or light"):
        read(encoded(BITS), alive="x")


@pytest.mark.parametrize("line", [0, 160])
def test_a_screenshot_with_grid_lines_gets_a_notice_until_it_has_a_size(caplog, line):
    pixels = np.kron(255 - BITS * 255, np.ones((12, 12), np.uint8))
    pixels[::12] = pixels[:, ::12] = line
    assert read(encoded(pixels), (7, 5)) == GLIDER
    assert "Each pixel" not in caplog.text
    assert read(encoded(pixels)).size == (84, 60)
    assert "Each pixel of the image is one cell" in caplog.text
    assert "`size=`" in caplog.text


def test_an_image_with_a_pixel_for_each_cell_needs_no_size(caplog):
    read(encoded(np.pad(BITS, 40) * 255))
    assert "Each pixel" not in caplog.text


def test_a_gif_of_a_world_gets_a_notice_and_is_read_back_with_its_size(life, tmp_path, caplog):
    life("new w")
    life("evolve --steps 2")
    life(f"replay -o {tmp_path / 'w.gif'}")
    life(f"new a --file {tmp_path / 'w.gif'}")
    assert "give the number of its columns" in caplog.text
    life(f"new b --file {tmp_path / 'w.gif'} --size 16x12")
    assert life.cells("b") == life.cells("w@0")


def test_blocks_are_not_taken_for_enlarged_cells():
    block = Grid((8, 8), [(2, 2), (3, 2), (2, 3), (3, 3)])
    assert read(encoded(block.to_numpy() * 255)) == block


def test_two_colours_keep_their_cells_in_a_larger_world():
    assert read(encoded(BITS * 255), (70, 50)).population == 5


def test_a_gradient_is_scaled_to_fit_and_cut_in_the_middle():
    grid = read(encoded(Image.linear_gradient("L"), "jpeg"), (40, 20), alive="dark")
    assert (grid.bounds, grid.population) == ((10, 0, 20, 10), 200)


def png_claiming(width, height):
    png = encoded(BITS)
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize("data", [png_claiming(60_000, 60_000), b"P5 99999 1 255 "])
def test_a_huge_image_is_refused_from_its_header(data):
    with pytest.raises(LimitError, match="past the limit"):
        read(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (written(GLIDER)[:-200], "damaged PNG"),
        (b"GIF89a\1\0", "damaged GIF"),
        (b"P5 9 9 255 ab", "damaged Netpbm"),
        (b"RIFF\0\0\0\0WEBP", "Save it as PNG"),
        (npy(BITS)[:20], "damaged NumPy"),
        (npy(BITS).replace(b"(5, 7), }" + b" " * 12, b"(9999999, 9999999), }"), "too short"),
        (npy(np.array([[print]])), "of object"),
        (npy(BITS * 3), "only 0 and 1"),
        (npy(BITS[0]), "shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_holds_no_cells_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_an_image_works_wherever_a_file_does(life, db, tmp_path):
    (path := tmp_path / "ship.bmp").write_bytes(encoded(BITS * 255, "bmp"))
    life("new piped --file - --alive light", stdin=path.read_bytes())
    life(f"new stamped --size 7x5 --stamp '{path} at=1,1'")
    life("new edited --size 7x5")
    life(f"edit edited --file {path}")
    assert life.cells("piped") == life.cells("stamped") == life.cells("edited") == set(GLIDER)
    assert "xq4_153" in life(f"identify --file {path}").stdout
    assert life.json(f"diff piped {path}")["born"] == []


@pytest.mark.parametrize("mode", ["P", "LA", "RGBA"])
@pytest.mark.parametrize(("level", "side"), [(0, "dark"), (255, "light")])
def test_one_colour_on_a_transparent_ground_of_the_same_reads_alike_in_any_mode(mode, level, side):
    drawing = Image.fromarray(BITS.astype(np.uint8))
    drawing.putpalette([level] * 6)
    drawing.info["transparency"] = 0
    png = encoded(drawing if mode == "P" else drawing.convert("RGBA").convert(mode))
    assert read(png) == read(png, alive=side) == GLIDER
    assert read(png, "4x3").population > 0
