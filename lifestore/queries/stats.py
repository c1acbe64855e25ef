"""The population, births and deaths of many generations: of a whole world, or of a region."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Ints, Region
from lifestore.engine.arrays import exact_table
from lifestore.engine.frames import flips
from lifestore.engine.geometry import REACH
from lifestore.errors import InputError
from lifestore.history.entries import Entry
from lifestore.notebook import tabular
from lifestore.queries.segments import Series, segments, series
from lifestore.queries.walk import Progress, batches_after, part_of, walk
from lifestore.storage.reader import Reader

# More rows in one array save calls, and take more memory.
ROWS_AT_ONCE = 20_000
# For a smaller step, it is quicker to take all the figures and drop some than to seek each.
WORTH_SEEKING = 64
# A proof of growth is sought for at least so many rows, if they hold so many cells in all. Fewer
# are quicker to step than to prove.
_FEWEST_ROWS_FOR_A_PROOF, _WORK_FOR_A_PROOF = 8, 10**8
# Two common periods of the sources are stepped, so a proof with a longer one is not used.
_LONGEST_COMMON_PERIOD = 100_000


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
    ranges: Iterable[tuple[int, int]] = [(first, last)]
    if step >= WORTH_SEEKING:
        ranges = ((number, number) for number in numbers)
    for range_first, range_last in ranges:
        for start, rows in figure_series(reader, range_first, range_last, region, None, progress):
            skipped = (first - start) % step  # The rows before the first that is wanted.
            picked = zip(count(start + skipped, step), rows[skipped::step].tolist())
            for generation, (population, births, deaths) in picked:
                yield Figures(generation, population, births, deaths, generation in edits)


def at_powers_of_two(
    reader: Reader, numbers: range, region: Region | None, progress: Progress | None
) -> Iterator[Figures]:
    """The figures of those of generations 1, 2, 4, 8 and so on that lie in a range."""
    first, last = numbers[0], numbers[-1]
    if numbers.step > 1:
        raise InputError("Take either the powers of two or a step, not both.")
    powers = [1 << power for power in range(last.bit_length()) if 1 << power >= first]
    if not powers:
        raise InputError(f"No generation from {first:,} to {last:,} is a power of two.")
    return (row for n in powers for row in figures(reader, range(n, n + 1), region, progress))


def figure_series(
    reader: Reader,
    first: int,
    last: int,
    region: Region | None,
    cuts: list[int] | None = None,
    progress: Progress | None = None,
) -> Series:
    """Rows of population, births and deaths. With `cuts`, `series` leaves out most repeats."""
    if region is None:
        measure = partial(_of_the_world, reader, progress)
        return series(segments([reader], first, last), measure, cuts)
    measure = partial(_of_a_region, reader, region, progress)
    border = MovingBoxes.of(region, only_edges=True)
    return series(segments([reader], first, last, REACH, border), measure, cuts)


def _of_the_world(reader: Reader, progress: Progress | None, first: int, last: int) -> Series:
    """Stored figures are read without decoding any cells. The others are found by stepping."""
    while first <= last:
        # In a cycle, the figures are those of the earlier generations that it repeats.
        source = reader.timeline.original(first)
        start = source.first
        end = min(source.last, start + last - first)
        are_all_stored = source.is_stored and (source.entry.every == 1 or end == start)
        tables: Iterable[Ints]
        if are_all_stored:
            tables = [source.owner.figures(start, min(end, start + ROWS_AT_ONCE - 1))]
        elif growing := _by_growth(reader, source.entry, start, end):
            tables = growing
        else:
            tables = _stepped(reader, start, end)
        for table in tables:
            if progress:
                progress(first)
            yield first, table
            first += len(table)


def _stepped(reader: Reader, first: int, last: int) -> Iterator[Ints]:
    for batch in batches_after(reader.grid(first - 1), first - 1, last, reader.stepper):
        yield batch.figures


def _by_growth(reader: Reader, entry: Entry, first: int, last: int) -> Iterator[Ints] | None:
    """Tables for a range of one event, if that is slow to step and the world is proved to grow."""
    steps = last - first
    if steps < _FEWEST_ROWS_FOR_A_PROOF or steps * entry.result.population < _WORK_FOR_A_PROOF:
        return None
    from lifestore.queries.fate import proof_of_growth

    growth = proof_of_growth(reader, entry.last_edit, last, None)
    if not growth or growth.period > min((last - growth.generation) // 2, _LONGEST_COMMON_PERIOD):
        return None
    unproved = _stepped(reader, first, growth.generation) if first <= growth.generation else ()
    proved = range(max(first, growth.generation + 1), last + 1)
    parts = (proved[start : start + ROWS_AT_ONCE] for start in range(0, len(proved), ROWS_AT_ONCE))
    return chain(unproved, map(growth.figures, parts))


def _of_a_region(
    reader: Reader, region: Region, progress: Progress | None, first: int, last: int
) -> Series:
    before = part_of(reader, first - 1, region).cropped(region)
    for frames in walk(reader, first, last, progress, region=region):
        inside = frames.cropped(region)
        populations, flipped = inside.populations(), flips(inside, before).populations()
        # Births and deaths add up to the flips, and differ by the growth.
        growth = np.diff(populations, prepend=exact_table([[before.population]])[0])
        births = (flipped + growth) // 2
        yield frames.first, np.column_stack([populations, births, flipped - births])
        before = frames[frames.last].cropped(region)
