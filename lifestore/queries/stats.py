"""The population, births and deaths of many generations: of a whole world, or of a region."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Ints, Region
from lifestore.engine.geometry import REACH
from lifestore.notebook import tabular
from lifestore.queries.segments import Series, segments, series
from lifestore.queries.walk import Progress, batches_after, part_of, walk
from lifestore.storage.reader import Reader

ROWS_AT_ONCE = 20_000
# Closer than this, it is quicker to take all the figures and drop some than to seek each.
WORTH_SEEKING = 64


@tabular()
class Figures(NamedTuple):
    generation: int
    population: int
    births: int
    deaths: int
    edited: bool


def figures(
    reader: Reader, numbers: range, region: Region | None, progress: Progress | None
) -> Iterator[Figures]:
    first, last, step = numbers[0], numbers[-1], numbers.step
    edits = set(reader.timeline.edits(first, last))
    for ends in [(first, last)] if step < WORTH_SEEKING else zip(numbers, numbers, strict=True):
        for start, rows in figure_series(reader, *ends, region, progress=progress):
            skipped = (first - start) % step
            picked = zip(count(start + skipped, step), rows[skipped::step].tolist())
            for generation, (population, births, deaths) in picked:
                yield Figures(generation, population, births, deaths, generation in edits)


def figure_series(
    reader: Reader,
    first: int,
    last: int,
    region: Region | None,
    cuts: list[int] | None = None,
    progress: Progress | None = None,
) -> Series:
    """Rows of population, births and deaths. `cuts` are as `series` has them."""
    if region is None:
        return series(
            segments([reader], first, last), partial(_of_the_world, reader, progress), cuts
        )
    border = MovingBoxes.of(region, only_edges=True)
    measure = partial(_of_a_region, reader, region, progress)
    return series(segments([reader], first, last, REACH, border), measure, cuts)


def _of_the_world(reader: Reader, progress: Progress | None, first: int, last: int) -> Series:
    """Stored figures are read without decoding any cells."""
    while first <= last:
        event_range = reader.timeline.original(first)
        end = min(event_range.last, event_range.first + last - first)
        if event_range.is_stored and (event_range.entry.every == 1 or end == event_range.first):
            end = min(end, event_range.first + ROWS_AT_ONCE - 1)
            tables: Iterable[Ints] = [event_range.owner.figures(event_range.first, end)]
        else:
            stepped = batches_after(reader, event_range.first - 1, end)
            tables = (np.array([s.populations, s.births, s.deaths]).T for s in stepped)
        for table in tables:
            if progress:
                progress(first)
            yield first, table
            first += len(table)


def _of_a_region(
    reader: Reader, region: Region, progress: Progress | None, first: int, last: int
) -> Series:
    before = part_of(reader, first - 1, region).cropped(region)
    for frames in walk(reader, first, last, progress, region=region):
        inside = frames.cropped(region)
        populations, flips = inside.populations(), inside.flips(before).populations()
        births = (flips + np.diff(populations, prepend=before.population)) // 2
        yield frames.first, np.column_stack([populations, births, flips - births])
        before = frames[frames.last].cropped(region)
