"""The limits on grids, each with its reason."""

from lifestore.errors import NO_ADVICE, Advice, LimitError

Bounds = tuple[int, int, int, int] | None

# A cell that starts within 10^18 of 0,0 stays within this for 10^18 generations. The distance
# between any two cells still fits a 64-bit integer.
MAX_POSITION = 2 * 10**18

# What tiles can hold. Past either of these, cells are held as a tree. The stored format fixes both,
# since they decide how a digest is made.
# A tile's column and row share one 64-bit key, which reaches 2**37 cells each way.
MAX_TILE_POSITION = 10**11
# 512 MB of cells: a full 64,000x64,000 world, and still within one SQLite blob.
MAX_TILES = 10**6

# A world that is stepped whole has every tile in memory. At this size that is 32 MB a generation.
MAX_WHOLE_SIDE = 16_384

# Cells may spread by so much while a question about them is being answered.
ROOM_TO_SPREAD = 10**6

# What a tree can hold, with each distinct square counted once. It has to fit HashLife's table.
MAX_TREE_TILES, MAX_TREE_NODES = 10**6, 5 * 10**6

# A byte each, so 4 GB.
MAX_ARRAY_CELLS = 4 * 10**9

# An image that is read or written: a byte for each pixel, and the longest side that a GIF can have.
MAX_PIXELS, LONGEST_SIDE = 256_000_000, 65_535

# Generation numbers must fit SQLite's 64-bit integers.
MAX_GENERATION = 10**18


class TileLimitError(LimitError):
    """Cells that are too many, or too far away, for a job that needs them as tiles."""


def check_tiles(count: int, advice: Advice = NO_ADVICE) -> None:
    if count > MAX_TILES:
        raise TileLimitError(
            "Too many live cells to take one by one: they would occupy more than the limit of "
            f"{MAX_TILES:,} tiles of 64x64.",
            advice,
        )


def tiles_can_reach(bounds: Bounds) -> bool:
    """This decides how cells are held."""
    return _farthest(bounds) <= MAX_TILE_POSITION


def is_small_and_far(bounds: Bounds) -> bool:
    """Whether some cells may soon spread past what tiles can reach, but would not from 0,0."""
    safe = MAX_TILE_POSITION - ROOM_TO_SPREAD
    return bounds is not None and max(bounds[2:]) <= safe < _farthest(bounds)


def check_near(bounds: Bounds, advice: Advice = NO_ADVICE) -> None:
    if not tiles_can_reach(bounds):
        raise TileLimitError(
            f"This works only on cells within {MAX_TILE_POSITION:,} of 0,0, and some are farther.",
            advice,
        )


def check_tree(tiles: int = 0, nodes: int = 0) -> None:
    if tiles > MAX_TREE_TILES or nodes > MAX_TREE_NODES:
        raise LimitError(
            f"The cells are too varied: they pass the limit of {MAX_TREE_TILES:,} different tiles "
            f"of 64x64, or {MAX_TREE_NODES:,} different larger squares."
        )


def check_position(farthest: float) -> None:
    if abs(farthest) > MAX_POSITION:
        raise too_far()


def too_far() -> LimitError:
    return LimitError("A cell would lie past the limit of 2 x 10^18 cells from 0,0.")


def check_bounds(bounds: Bounds) -> None:
    check_position(_farthest(bounds))


def _farthest(bounds: Bounds) -> int:
    x, y, width, height = bounds or (0, 0, 1, 1)
    return max(-x, -y, x + width - 1, y + height - 1)


def check_array(cells: int) -> None:
    if cells > MAX_ARRAY_CELLS:
        raise LimitError(
            f"An array of {cells:,} cells is past the limit of {MAX_ARRAY_CELLS:,}. "
            "Ask for a smaller region, or fewer generations."
        )
