"""Which part of a settled world to show by default.

A pattern on the open plane often ends as ash, which stays put, and a few ships that fly away for
ever. A box around all of that grows until the ash is a speck. So pictures show the ash, and a line
of text tells of the ships.
"""

from lifestore.engine import Region
from lifestore.queries.generation import Generation, main_part_of

# A GIF or a page of a larger world shows what lives in it, and not the whole.
WHOLE_WORLD_SIDE = 256


def frame_around_ash(*generations: Generation) -> Region | None:
    """One frame for the ash of some generations. None if no ships are leaving the last of them."""
    if not main_part_of(generations[-1]):
        return None
    return Region.around(map(_bounds_without_ships, generations))


def _bounds_without_ships(generation: Generation) -> Region | None:
    ash = main_part_of(generation)
    return ash.cells.bounds if ash else generation.grid.bounds


def out_of_view(*generations: Generation) -> str | None:
    """A line such as "6 gliders are out of view", about the last of some generations."""
    last = generations[-1]
    ash = main_part_of(last)
    frame = frame_around_ash(*generations)
    if not (ash and frame):
        return None
    from lifestore.analysis.fate import census

    flying, period = last.grid - ash.cells, ash.decomposition.period
    if flying.cropped(frame).is_empty:  # All have left, so they are counted where they were near.
        ships = census.out_of_view(ash.ships_when_proved(), period, None)
    else:
        ships = census.out_of_view(flying, period, frame)
    count = sum(tally.count for tally in ships.objects)
    if not count:
        return None
    words = str(ships)
    verb = "is" if count == 1 else "are"
    return f"{words[0].upper()}{words[1:]} {verb} out of view."
