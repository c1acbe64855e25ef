"""The kinds of small ship in a replay, which the page then knows by their shapes.

With them it can leave a glider out of the main part, name it, and say where it will be next.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from lifestore.analysis.fate.census import in_words
from lifestore.analysis.objects.placed_objects import tracks_alone
from lifestore.analysis.objects.tracks import Track
from lifestore.display.replay import Replay
from lifestore.engine import Grid
from lifestore.engine.transforms import region_alone
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.worlds.world import grid_at

# A browser splits a frame of so many cells into objects in about a fiftieth of a second.
MOST_CELLS_STUDIED = 50_000
# A ship that gets away is in every later frame, so a few frames are enough to search.
_SAMPLES = 5
# A busier frame is slow to search, and seldom has a kind of ship that the last frame lacks.
_MOST_CELLS_IN_AN_EARLIER_SAMPLE = 2000


def ships_in(replay: Replay) -> list[dict[str, object]]:
    """One entry for each kind and heading, with its velocity in cells a frame."""
    numbers = replay.numbers
    ships: dict[tuple[str, int, int, int], list[list[int]]] = {}
    for grid in _samples(replay):
        for track in _small_objects(grid):
            found = track.found
            if found.period and (found.dx or found.dy):
                shapes = ships.setdefault((found.label, found.dx, found.dy, found.period), [])
                # A ship's mirror image has the same name and heading, and other shapes.
                if _shape(track, 0) not in shapes:
                    shapes += [_shape(track, phase) for phase in range(found.period)]
    return [
        {
            "one": in_words(1, label),
            "many": in_words(2, label).removeprefix("2 "),
            "velocity": [distance * numbers.step / period for distance in (dx, dy)],
            "shapes": shapes,
        }
        for (label, dx, dy, period), shapes in ships.items()
    ]


def _samples(replay: Replay) -> Iterator[Grid]:
    numbers = replay.numbers
    chosen = {numbers[(len(numbers) - 1) * part // (_SAMPLES - 1)] for part in range(_SAMPLES)}
    for world, number in product(replay.worlds, sorted(chosen)):
        whole = grid_at(world, number)
        grid = whole.cropped(replay.region) if replay.region else whole
        if number == numbers[-1] or grid.population <= _MOST_CELLS_IN_AN_EARLIER_SAMPLE:
            yield grid


def _small_objects(grid: Grid) -> list[Track]:
    """They are run on the open plane, which a rule with B0 would fill."""
    if 0 < grid.population <= MOST_CELLS_STUDIED and not grid.rule.has_b0:
        with suppress(LimitError):  # The page works without names for its ships.
            return tracks_alone(region_alone(grid, grid.bounds), Stepper())
    return []


def _shape(track: Track, phase: int) -> list[int]:
    """The x and y of each cell in reading order, counted from the first cell."""
    cells = sorted((y, x) for x, y in track.at(phase).tolist())
    top, left = cells[0]
    return [offset for y, x in cells for offset in (x - left, y - top)]
