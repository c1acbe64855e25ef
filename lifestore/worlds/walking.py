"""Walking a range of history in bulk, which every question about it shares.

Between two edits, generations are stepped again from the first, since that is several times quicker
than decoding them. A range is first cut into pieces, and where the answer repeats, only one period
of a piece is walked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise, product
from math import lcm
from typing import NamedTuple

import numpy as np

from lifestore.analysis.courses import Course, approaches
from lifestore.analysis.cycles import Cycle
from lifestore.engine import Region
from lifestore.engine.bulk import Ints
from lifestore.engine.frames import Frames
from lifestore.history.events import Ending
from lifestore.worlds.reader import Generation, Reader

# The first frames come soon, for a question that is answered early, and later ones in larger lots.
_FIRST_BYTES, _MOST_FRAMES = 1 << 16, 1 << 12
_VALUES_AT_ONCE = 20_000

Progress = Callable[[int], None]
"""Called now and then with the generation that has been reached."""

Series = Iterator[tuple[int, Ints]]
"""Values for consecutive generations, each lot with the first generation that it is for."""


class Piece(NamedTuple):
    """Generations with no edit after the first. With a `period`, the answer repeats within them."""

    first: int
    last: int
    period: int | None = None


def walk(
    reader: Reader, first: int, last: int, progress: Progress | None = None, lot: int = 2_000_000
) -> Iterator[Frames]:
    """The generations of a range that has no edit after its first, in lots of so many bytes."""
    grid, wanted = reader.grid(first), _FIRST_BYTES
    reader.stepper.expect(grid, last - first)
    held, reached, weight = [Frames.of_grid(first, grid)], first, 0
    for reel in reader.stepper.reels(grid, last - first):
        if held and (weight > wanted or reached - held[0].first > _MOST_FRAMES):
            yield Frames.joined(held)
            held, weight, wanted = [], 0, min(2 * wanted, lot)
            if progress:
                progress(reached)
        held.append(Frames.of_reel(reached + 1, reel))
        reached, weight = reached + len(reel), weight + held[-1].weight
    yield Frames.joined(held)


def replayed(reader: Reader, name: str, first: int, last: int) -> Iterator[Generation]:
    for start, stop, _ in between_edits([reader], first, last):
        yield (earliest := reader.generation(name, start))
        reader.stepper.expect(earliest.grid, stop - start)
        for reel in reader.stepper.reels(earliest.grid, stop - start):
            for index, figures in enumerate(zip(reel.births, reel.deaths, strict=True)):
                yield reader.stepped_to(earliest, start + 1 + index, reel[index], *figures)
            start += len(reel)


def between_edits(readers: Sequence[Reader], first: int, last: int) -> list[Piece]:
    edits = {edit for reader in readers for edit in reader.timeline.edits(first + 1, last)}
    return [Piece(start, stop - 1) for start, stop in pairwise([first, *sorted(edits), last + 1])]


def pieces(
    readers: Sequence[Reader], first: int, last: int, watched: Course | None = None, near: int = 2
) -> Iterator[Piece]:
    """A range in pieces. It repeats wherever the worlds all do, and nothing changes its neighbours.

    So it is walked while a ship is `near` what is `watched`, or an object of another velocity.
    """
    for start, stop, _ in between_edits(readers, first, last):
        endings = [reader.timeline.ending_at(stop) for reader in readers]
        known = [ending for ending in endings if ending]
        steady = max([start, *(ending.start + 1 for ending in known)])
        period = lcm(*(ending.period for ending in known))
        if len(known) < len(readers) or stop - steady < period:
            yield Piece(start, stop)
            continue
        courses = [c for pair in zip(readers, known, strict=True) for c in _courses(*pair, steady)]
        pairs = [*combinations(courses, 2), *product(courses, [watched] if watched else [])]
        calm, end = 0, stop + 1 - steady
        for busy in *approaches(pairs, 0, end - 1, near), range(end, end):
            if busy.start - calm > period:
                if start < steady + calm:
                    yield Piece(start, steady + calm - 1)
                yield Piece(steady + calm, steady + busy.start - 1, period)
                start = steady + busy.start
            calm = busy.stop
        if start <= stop:
            yield Piece(start, stop)


def _courses(reader: Reader, ending: Ending, generation: int) -> list[Course]:
    if not isinstance(ending, Cycle):
        settlement = reader.settlement(ending)
        return [part.course.after(generation - settlement.generation) for part in settlement.parts]
    # Nothing spreads farther than a cell a step before it has come back.
    return [Course.of(reader.grid(generation).frame.grown(ending.period))]


def series(
    some: Iterable[Piece], measure: Callable[[int, int], Series], cuts: list[int] | None = None
) -> Series:
    """A value for each generation. With `cuts`, only a period is given after each, and the last."""
    for first, last, period in some:
        if period is None:
            yield from measure(first, last)
            continue
        lap = np.concatenate([values for _, values in measure(first, first + period - 1)])
        with_the_end = None if cuts is None else [*cuts, last + 1 - period]
        yield from repeating(lap, first, stretches(first, last, period, with_the_end))


def stretches(first: int, last: int, period: int, cuts: list[int] | None) -> list[range]:
    """A whole range or, with `cuts`, a period from its start and from each of them."""
    if cuts is None:
        return [range(first, last + 1)]
    starts = sorted({first, *(cut for cut in cuts if first < cut <= last)})
    return [range(a, min(b, a + period)) for a, b in pairwise([*starts, last + 1])]


def repeating(lap: Ints, origin: int, wanted: list[range]) -> Series:
    """The values of one period, which starts at `origin`, wherever else they are wanted."""
    for stretch in wanted:
        for at in stretch[::_VALUES_AT_ONCE]:
            phases = (at - origin) % len(lap) + np.arange(min(_VALUES_AT_ONCE, stretch.stop - at))
            yield at, lap[phases % len(lap)]


def figures_in(
    reader: Reader,
    region: Region,
    first: int,
    last: int,
    cuts: list[int] | None = None,
    progress: Progress | None = None,
) -> Series:
    """The population, births and deaths of a region."""

    def measure(start: int, stop: int) -> Series:
        before = reader.before(start).cropped(region)
        for frames in walk(reader, start, stop, progress):
            inside = frames.cropped(region)
            populations, flips = inside.populations(), inside.flips(before).populations()
            births = (flips + np.diff(populations, prepend=before.population)) // 2
            yield frames.first, np.column_stack([populations, births, flips - births])
            before = inside.grid(frames.last)

    return series(pieces([reader], first, last, Course.of(region, only_edges=True)), measure, cuts)
