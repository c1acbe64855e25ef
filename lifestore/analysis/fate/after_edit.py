"""The fate of a grid that was proved to grow, and was then edited, however old it is.

Nearly all of such a grid is streams of old output, far from its sources and from the edit. Those
are set aside, and the fate of the few cells that are left is sought as usual. It is the fate of the
whole if the streams have had no effect by the time of that proof, which a jump shows, and can never
come near anything after it. That they never meet one another was proved before the edit.
"""

from dataclasses import replace
from functools import reduce
from math import lcm
from operator import or_

from lifestore.analysis.fate.growth import Growth
from lifestore.analysis.fate.look_ahead import Fate, Kind, fate
from lifestore.analysis.fate.settling import Part
from lifestore.analysis.fate.settling_search import seek_decomposition
from lifestore.analysis.fate.sources import may_meet, swept_by
from lifestore.analysis.fate.streams import Stream
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid, Region
from lifestore.engine.grid import cells_of
from lifestore.engine.transforms import tile_regions
from lifestore.native.stepper import Stepper

# What is so near a source or the edit is kept. An edit that makes a mess needs the wider margin.
_MARGINS = 128, 1024
# With more tiles changed than this, or more copies to keep, the edit is not a small one.
_MOST_TILES_FLIPPED, _MOST_KEPT = 256, 2000


def fate_after_edit(
    growth: Growth, unedited: int, flipped: Grid, edited: Trajectory, limit: int
) -> Fate[Grid] | None:
    """The fate of a growth's generation `unedited` with some cells flipped, or None if unproved.

    That is the grid which `edited` starts from. The growth must have been proved by then.
    """
    start = edited.generation
    bodies = [source.at(unedited) for source in growth.sources]
    if cells_of(flipped).tile_count > _MOST_TILES_FLIPPED:
        return None
    places = [body.frame for body in bodies] + tile_regions(flipped)
    streams = growth.streams_at(unedited)
    for margin in _MARGINS:
        near, aside = _split(streams, [place.grown(margin) for place in places])
        if sum(stream.count for stream in near) > _MOST_KEPT:
            return None
        copies = [stream.copy(n).phases[0] for stream in near for n in range(stream.count)]
        kept = Trajectory(reduce(or_, bodies + copies) ^ flipped, edited.stepper, start)
        found = fate(kept, limit, start)
        if found.kind is Kind.UNKNOWN:
            return None
        whole = _with_streams(found, aside, edited)
        if whole and _have_kept_apart(kept, edited, found.generation):
            return whole
    return None


def _split(streams: list[Stream], regions: list[Region]) -> tuple[list[Stream], list[Stream]]:
    """The stretches of some streams that are in any of some regions, and the other stretches."""
    inside: list[Stream] = []
    for region in regions:
        outside = []
        for stream in streams:
            numbers = stream.numbers_in(region)
            inside += [stream.only(numbers)] if numbers else []
            others = range(numbers.start), range(numbers.stop, stream.count)
            outside += [stream.only(stretch) for stretch in others if stretch]
        streams = outside
    return inside, streams


def _with_streams(found: Fate[Grid], aside: list[Stream], edited: Trajectory) -> Fate[Grid] | None:
    """A fate with the streams put back, unless they may yet meet what it is the fate of."""
    generation = found.generation
    streams = [stream.after(generation - edited.generation) for stream in aside]
    if found.growth:
        swept = found.growth.swept_regions
        whole = replace(found, growth=replace(found.growth, streams=streams))
    elif (parts := _settled_parts(found, edited.stepper)) is not None:
        swept, remains = swept_by(parts), [*map(Stream, parts), *streams]
        if len({stream.newest.velocity for stream in remains}) < 2:
            return None  # It may be one object as a whole, or have a cycle.
        period = lcm(*(stream.newest.period for stream in remains))
        whole = Fate(Kind.SETTLES, generation, period, found.grid, generation, _remains=remains)
    else:
        return None
    if may_meet([stream.swept_region for stream in streams], swept):
        return None
    return replace(whole, grid=edited[generation])


def _settled_parts(found: Fate[Grid], stepper: Stepper) -> list[Part] | None:
    """The parts of a grid that has settled, as they are in the generation of its fate."""
    if found.grid.is_empty:
        return []
    settled = found.decomposition or seek_decomposition(
        found.grid, found.generation, found.period or 1, stepper
    )
    if not settled:
        return None
    return [part.earlier(settled.generation - found.generation) for part in settled.parts]


def _have_kept_apart(kept: Trajectory, whole: Trajectory, generation: int) -> bool:
    """Whether a generation is just what the kept cells and the others would each come to alone."""
    start = whole.generation
    others = whole.stepper.step(whole[start] - kept[start], generation - start)
    return (others ^ kept[generation] ^ whole[generation]).is_empty
