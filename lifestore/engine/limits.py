"""The limits on grids, each with its reason."""

from lifestore.errors import LimitError

# A tile's column and row share one 64-bit key, which reaches 2**37 cells each way.
MAX_POSITION = 10**11

# 512 MB of cells: a full 64,000x64,000 world, and still within one SQLite blob.
MAX_TILES = 10**6

# A byte each, so 4 GB.
MAX_ARRAY_CELLS = 4 * 10**9

# An image that is read or written: a byte for each pixel, and the longest side that a GIF can have.
MAX_PIXELS, LONGEST_SIDE = 256_000_000, 65_535

# Generation numbers must fit SQLite's 64-bit integers.
MAX_GENERATION = 10**18


def check_area(width: int, height: int) -> None:
    """Refuse a rectangle that is too large to fill."""
    check_tiles(-(-width // 64) * -(-height // 64))


def check_tiles(count: int) -> None:
    if count > MAX_TILES:
        raise LimitError(
            f"Too many live cells: they would occupy more than the limit of {MAX_TILES:,} "
            "tiles of 64x64."
        )


def check_position(farthest: float) -> None:
    if abs(farthest) > MAX_POSITION:
        raise too_far()


def too_far() -> LimitError:
    return LimitError(f"A cell would lie past the limit of {MAX_POSITION:,} cells from 0,0.")


def check_bounds(bounds: tuple[int, int, int, int] | None) -> None:
    if bounds:
        x, y, width, height = bounds
        check_position(max(-x, -y, x + width - 1, y + height - 1))


def check_array(cells: int) -> None:
    if cells > MAX_ARRAY_CELLS:
        raise LimitError(
            f"An array of {cells:,} cells is past the limit of {MAX_ARRAY_CELLS:,}. "
            "Ask for a smaller region, or fewer generations."
        )
