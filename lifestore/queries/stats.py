"""The population, births and deaths of many generations: of a whole world, or of a region.

`figure_series` is the one source of them. It reads those that are stored, calculates those of a
world that is proved to grow, and steps the rest. `work_to_step` estimates what that costs.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Ints, Region
from lifestore.engine.arrays import exact_table
from lifestore.engine.frames import flips
from lifestore.engine.geometry import REACH
from lifestore.errors import InputError
from lifestore.notebook import tabular
from lifestore.queries.segments import ROWS_AT_ONCE, Series, segments, series
from lifestore.queries.walk import Progress, batches_after, check_steps, part_of, walk
from lifestore.storage.chain import UNCOUNTED
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import EventRange

# For a smaller step, it is quicker to take all the figures and drop some than to seek each.
WORTH_SEEKING = 64
# Work is steps times population, but a step of a smaller population is no quicker than one of this.
_LEAST_POPULATION = 2000
# A proof of growth is sought for at least so many rows and so much work. Less is quicker to step.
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
    edits = set(reader.timeline.edits(numbers[0], numbers[-1]))
    for generations, table in figure_series(reader, numbers, region, progress):
        for number, (population, births, deaths) in zip(generations, table.tolist(), strict=True):
            yield Figures(number, population, births, deaths, number in edits)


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
    numbers: range,
    region: Region | None,
    progress: Progress | None = None,
    cuts: list[int] | None = None,
) -> Iterator[tuple[range, Ints]]:
    """Some generations at a time, with a row of population, births and deaths for each.

    With `cuts`, `series` leaves out most repeats.
    """
    measure = partial(_measured, reader, region, progress)
    near, border = (REACH, MovingBoxes.of(region, only_edges=True)) if region else (None, None)
    ranges: Iterable[tuple[int, int]] = [(numbers[0], numbers[-1])]
    if numbers.step >= WORTH_SEEKING:
        ranges = ((number, number) for number in numbers)
    for first, last in ranges:
        for start, table in series(segments([reader], first, last, near, border), measure, cuts):
            wanted = slice((first - start) % numbers.step, None, numbers.step)
            if generations := range(start, start + len(table))[wanted]:
                yield generations, table[wanted]


def work_to_step(event_range: EventRange, region: Region | None, population: int) -> int:
    """The most work that the figures of an event's generations can take, at some population."""
    entry, steps = event_range.entry, event_range.last - event_range.first + 1
    # A region's figures are not stored. Nor do they repeat in an escape, as ships may cross it.
    ending = entry.cycle if region else entry.ending
    if ending:
        steps = min(steps, ending.period)
    elif not (region or entry.has_gaps):
        steps = 0
    return work_of_steps(steps, population)


def work_of_steps(steps: int, population: int) -> int:
    return steps * max(population, _LEAST_POPULATION)


def population_at(reader: Reader, number: int, region: Region | None = None) -> int:
    """Unlike figures, it does not need the generation before, which is slow to jump to."""
    if region:
        return part_of(reader, number, region).cropped(region).population
    source = reader.timeline.original(number)
    if source.is_stored:
        population, _, _ = source.owner.figures(source.first, source.first)[0]
        return int(population)
    return reader.grid(number).population


def _measured(
    reader: Reader, region: Region | None, progress: Progress | None, first: int, last: int
) -> Series:
    while first <= last:
        if region:
            tables = _of_a_region(reader, first, last, region)
        else:
            tables = _of_one_event(reader, first, last)
        for table in tables:
            if progress:
                progress(first)
            yield first, table
            first += len(table)


def _of_one_event(reader: Reader, first: int, last: int) -> Iterable[Ints]:
    """Tables of the whole world for the start of a range, as far as one event accounts for it."""
    # In a cycle, the figures are those of the earlier generations that it repeats.
    source = reader.timeline.original(first)
    start, end = source.first, min(source.last, source.first + last - first)
    if source.is_stored and (source.entry.every == 1 or end == start):
        stored = source.owner.figures(start, min(end, start + ROWS_AT_ONCE - 1))
        if UNCOUNTED not in stored:
            return [stored]
    return _by_growth(reader, source._replace(last=end)) or _stepped(reader, start, end)


def _by_growth(reader: Reader, event_range: EventRange) -> Iterator[Ints] | None:
    """None unless the range is slow to step and the world is proved to grow."""
    _, entry, first, last = event_range
    work = work_to_step(event_range, None, entry.result.population)
    if last - first < _FEWEST_ROWS_FOR_A_PROOF or work < _WORK_FOR_A_PROOF:
        return None
    from lifestore.queries.fate import proof_of_growth

    growth = proof_of_growth(reader, entry.last_edit, last, None)
    if not growth or growth.period > min((last - growth.generation) // 2, _LONGEST_COMMON_PERIOD):
        return None
    unproved = _stepped(reader, first, growth.generation) if first <= growth.generation else ()
    proved = range(max(first, growth.generation + 1), last + 1)
    parts = (range(n, min(n + ROWS_AT_ONCE, proved.stop)) for n in proved[::ROWS_AT_ONCE])
    return chain(unproved, map(growth.figures, parts))


def _stepped(reader: Reader, first: int, last: int) -> Iterator[Ints]:
    check_steps(reader, range(first, last + 1))
    for batch in batches_after(reader.grid(first - 1), first - 1, last, reader.stepper):
        yield batch.figures


def _of_a_region(reader: Reader, first: int, last: int, region: Region) -> Iterable[Ints]:
    before = part_of(reader, first - 1, region).cropped(region)
    for frames in walk(reader, first, last, region=region):
        inside = frames.cropped(region)
        populations, flipped = inside.populations(), flips(inside, before).populations()
        # Births and deaths add up to the flips, and differ by the gain.
        gains = np.diff(populations, prepend=exact_table([[before.population]])[0])
        births = (flipped + gains) // 2
        yield np.column_stack([populations, births, flipped - births])
        before = frames[frames.last].cropped(region)
