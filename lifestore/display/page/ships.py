"""The kinds of ship in one world of a replay, which the page then knows by their phases.

With them it can leave a glider out of the main part, name it, and say where it is in any frame.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from lifestore.analysis.fate.census import in_words
from lifestore.analysis.objects.placed_objects import contents_of, tracks_alone
from lifestore.analysis.objects.tracks import Track, tracks_of_shapes
from lifestore.display.replay import Replay
from lifestore.engine import Ints, Rule
from lifestore.engine.geometry import TURNS
from lifestore.engine.transforms import region_alone
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.worlds.world import World, grid_at

# A browser splits a frame of so many cells into objects in about a fiftieth of a second.
MOST_CELLS_STUDIED = 50_000
# A ship that gets away is in every later frame, so a few frames are enough to search.
_SAMPLES = 5
# A busier frame is slow to search, and seldom has a kind of ship that the last frame lacks. The
# search for large ships and long periods is slower still, and is made only at the page's two ends.
_MOST_CELLS_IF_SPARSE = 600
# Gliders come and go between any samples. This shape is one of the page's ships if the rule lets it
# fly, as it does in many.
_GLIDER = np.array([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
_SHORT_PERIOD = 4


def ships_in(replay: Replay, world: World) -> list[dict[str, object]]:
    """One entry for each kind, heading and mirror image. It makes its `move` in each period."""
    rule = world.info().rule
    if rule.has_b0:  # Ships are run on the open plane, which such a rule would fill.
        return []
    seen = _distinct_ships(_sampled_objects(replay, world))
    # A ship that crosses a twisted edge comes back turned, which no sample may have caught.
    shapes = [_GLIDER, *(track.at(0) for track in seen if track.repeat.period <= _SHORT_PERIOD)]
    return [
        {
            "one": in_words(1, track.found.label),
            "many": in_words(2, track.found.label).removeprefix("2 "),
            "move": [track.repeat.dx, track.repeat.dy],
            "phases": [
                _in_reading_order(track.at(phase) - track.at(0).min(axis=0))
                for phase in range(track.repeat.period)
            ],
        }
        for track in _distinct_ships(seen + _turned_every_way(shapes, rule))
    ]


def _sampled_objects(replay: Replay, world: World) -> Iterator[Track]:
    numbers = replay.numbers
    chosen = {numbers[(len(numbers) - 1) * part // (_SAMPLES - 1)] for part in range(_SAMPLES)}
    for number in sorted(chosen):
        whole = grid_at(world, number)
        grid = whole.cropped(replay.region) if replay.region else whole
        is_sparse, is_last = grid.population <= _MOST_CELLS_IF_SPARSE, number == numbers[-1]
        with suppress(LimitError):  # The page works without these ships.
            if is_sparse and (is_last or number == numbers[0]):
                yield from contents_of(region_alone(grid, grid.frame), 1, Stepper()).tracks
            elif is_sparse or (is_last and grid.population <= MOST_CELLS_STUDIED):
                yield from tracks_alone(region_alone(grid, grid.frame), Stepper())


def _turned_every_way(shapes: list[Ints], rule: Rule) -> list[Track]:
    """They are run, since under some rules what flies one way does not fly another."""
    turned = [np.column_stack(turn.of(*cells.T)) for cells in shapes for turn in TURNS]
    at_origin = [cells - cells.min(axis=0) for cells in turned]
    return [track for track, _ in tracks_of_shapes(at_origin, rule, _SHORT_PERIOD, Stepper())]


def _distinct_ships(tracks: Iterable[Track]) -> list[Track]:
    ships, known_shapes = [], set()
    for track in tracks:
        if track.repeat.moves and _shape(track, 0) not in known_shapes:
            ships.append(track)
            known_shapes |= {_shape(track, phase) for phase in range(track.repeat.period)}
    return ships


def _shape(track: Track, phase: int) -> tuple[int, ...]:
    cells = track.at(phase)
    return _in_reading_order(cells - cells.min(axis=0))


def _in_reading_order(cells: Ints) -> tuple[int, ...]:
    """As the page lists cells: x, y, x, y and so on."""
    return tuple(cells[np.lexsort(cells.T)].ravel().tolist())
