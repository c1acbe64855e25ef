"""The default frame of a settled world: its ash, and not the ever wider box around its ships."""

from lifestore.engine import Region
from lifestore.storage.generation import Generation, focus_of

# A GIF or a page of a larger world shows what lives in it, and not the whole.
WHOLE_WORLD_SIDE = 256


def frame_around_ash(*generations: Generation) -> Region | None:
    """The frame for some generations, if ships are flying away by the last of them."""
    if not focus_of(generations[-1]):
        return None
    focuses = zip(map(focus_of, generations), generations, strict=True)
    return Region.around((focus.cells if focus else own.grid).bounds for focus, own in focuses)


def out_of_view(*generations: Generation) -> str | None:
    """A line such as "6 gliders are out of view", about the last of some generations."""
    focus, frame = focus_of(last := generations[-1]), frame_around_ash(*generations)
    if not (focus and frame):
        return None
    from lifestore.analysis.fate import census

    ships = census.out_of_view(last.grid - focus.cells, focus.period, frame)
    count = sum(tally.count for tally in ships.objects)
    words = ships.in_words()
    return (
        f"{words[0].upper()}{words[1:]} {'is' if count == 1 else 'are'} out of view."
        if count
        else None
    )
