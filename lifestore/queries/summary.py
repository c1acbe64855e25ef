"""The population over a range in brief: its extremes, and the points of a chart.

Generations that are not stored have to be stepped again to be counted. Where that would take too
long, a summary counts only some samples, and says so.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from lifestore.engine import Ints, Region
from lifestore.engine.arrays import exact_table
from lifestore.history.endings import Cycle
from lifestore.notebook import tabular
from lifestore.queries.segments import equal_cuts, part_indexes
from lifestore.queries.stats import (
    ROWS_AT_ONCE,
    WORTH_SEEKING,
    figure_series,
    figures,
)
from lifestore.queries.walk import Progress, part_of
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import EventRange

# The work of stepping is the number of steps times the population. This is about five seconds.
_MOST_WORK = 4 * 10**9
# A peak is only a caption, so it gets a tenth of that.
_MOST_WORK_FOR_A_PEAK = _MOST_WORK // 10
# A step of a smaller population is no quicker than one of this.
_LEAST_POPULATION = 2000
# There are as many samples as hold about so many cells in all. More are truer, and slower.
_CELLS_SAMPLED = 10**8
_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 256
# So many cells can only be a tree, whose samples cost little however many cells they hold.
_SURELY_A_TREE, _SAMPLES_OF_A_TREE = 10**10, 64
# The high of a part in which no generation has been counted.
_NO_SAMPLE = -1


@tabular()
class Extreme(NamedTuple):
    """A population, and the first generation that has it."""

    population: int
    generation: int


@tabular()
@dataclass(frozen=True)
class Summary:
    """The least and greatest population, and the greatest in each of some equal parts.

    With `samples`, these are only of so many generations, and others may be more extreme.
    """

    first: int
    last: int
    highs: list[int]
    minimum: Extreme
    maximum: Extreme
    samples: int | None = None


class Outline(NamedTuple):
    """The population at, or shortly before, evenly spread generations, and the edits among them."""

    populations: list[int]
    edits: list[int]


def summary(
    reader: Reader, numbers: range, parts: int, region: Region | None, progress: Progress | None
) -> Summary:
    first, last = numbers[0], numbers[-1]
    cuts = equal_cuts(first, last, parts)
    event_ranges = list(reader.timeline.event_ranges(first, last))
    if numbers.step > 1:
        is_sampled = True
        batches = _populations_at(reader, numbers, region)
    else:
        is_sampled = sum(_work_to_step(reader, each) for each in event_ranges) > _MOST_WORK
        batches = _populations(reader, numbers, event_ranges, cuts, is_sampled, region)

    highs, counted = np.full(len(cuts) - 1, _NO_SAMPLE), 0
    minimum = maximum = Extreme(_NO_SAMPLE, first)
    for generations, populations in batches:
        if progress:
            progress(int(generations[-1]))
        if populations.dtype == object:  # They are too large for 64 bits.
            highs = highs.astype(object)
        np.maximum.at(highs, part_indexes(cuts, generations), populations)
        if not counted or int(populations.min()) < minimum.population:
            minimum = Extreme(int(populations.min()), int(generations[populations.argmin()]))
        if int(populations.max()) > maximum.population:
            maximum = Extreme(int(populations.max()), int(generations[populations.argmax()]))
        counted += len(populations)
    samples = counted if is_sampled else None
    return Summary(first, last, _without_gaps(highs), minimum, maximum, samples)


def _without_gaps(highs: Ints) -> list[int]:
    """A part with no sample in it takes the high of the one before."""
    filled: list[int] = highs.tolist()
    for part in range(1, len(filled)):
        if filled[part] == _NO_SAMPLE:
            filled[part] = filled[part - 1]
    return filled


def peak_of(reader: Reader, numbers: range, region: Region | None) -> int | None:
    """The greatest population, with the generations that a step skips. None if that takes long."""
    first, last = numbers[0], numbers[-1]
    event_ranges = list(reader.timeline.event_ranges(first, last))
    work = sum(
        _steps_for_figures(event_range, region)
        * max(event_range.entry.result.population, _LEAST_POPULATION)
        for event_range in event_ranges
    )
    # With a small step, the caller spends as long on its own figures, so the peak is worth it.
    if work > _MOST_WORK_FOR_A_PEAK and numbers.step >= WORTH_SEEKING:
        return None
    tables = figure_series(reader, first, last, region, cuts=[])
    return max(int(table[:, 0].max()) for _, table in tables)


def _steps_for_figures(event_range: EventRange, region: Region | None) -> int:
    """The most steps that it can take to get the figures of an event's generations."""
    length, ending = event_range.last - event_range.first + 1, event_range.entry.ending
    if region:
        # Its figures are not stored. Nor do they repeat in an escape, as ships may cross it.
        return min(length, ending.period) if isinstance(ending, Cycle) else length
    if ending:
        return min(length, ending.period)
    return length if event_range.entry.has_gaps else 0


def _work_to_step(reader: Reader, event_range: EventRange) -> int:
    if not event_range.entry.has_gaps:
        return 0
    steps = event_range.last - event_range.first + 1
    population = event_range.entry.result.population
    # That is the population at the event's end, and it may be far less where the range ends. It is
    # worth looking only if that could bring the work within the limit.
    if steps * _LEAST_POPULATION <= _MOST_WORK < steps * population:
        population = _population(reader, event_range.last)
    return steps * max(population, _LEAST_POPULATION)


def _populations_at(
    reader: Reader, numbers: range, region: Region | None
) -> Iterator[tuple[Ints, Ints]]:
    """Batches of generations and their populations, for a range with a step."""
    rows = figures(reader, numbers, region, None)
    # Rows that are sought one by one are slow, so each is passed on at once, to show progress.
    at_once = ROWS_AT_ONCE if numbers.step < WORTH_SEEKING else 1
    while batch := [(row.generation, row.population) for row in islice(rows, at_once)]:
        generations, populations = exact_table(zip(*batch, strict=True))
        yield generations.astype(np.int64), populations


def _populations(
    reader: Reader,
    numbers: range,
    event_ranges: list[EventRange],
    cuts: list[int],
    is_sampled: bool,
    region: Region | None,
) -> Iterator[tuple[Ints, Ints]]:
    """The same for a range with no step. Only events that did not store all are ever sampled."""

    def needs_sampling(event_range: EventRange) -> bool:
        return is_sampled and event_range.entry.has_gaps

    for are_sampled, group in groupby(event_ranges, needs_sampling):
        alike = list(group)
        if are_sampled:
            for event_range in alike:
                yield from _sampled(reader, _samples(reader, event_range, numbers), region)
        else:
            for start, table in figure_series(reader, alike[0].first, alike[-1].last, region, cuts):
                yield np.arange(start, start + len(table)), table[:, 0]


def _sampled(
    reader: Reader, numbers: list[int], region: Region | None
) -> Iterator[tuple[Ints, Ints]]:
    for number in numbers:
        yield np.array([number]), exact_table([[_population(reader, number, region)]])[0]


def _stride(numbers: range, samples: int) -> int:
    """A power of two, over which HashLife is quickest, that gives at most so many samples."""
    return 1 << ((numbers[-1] - numbers[0]) // samples).bit_length()


def _samples(reader: Reader, event_range: EventRange, numbers: range) -> list[int]:
    """The generations of one event to count: its last, the range's ends, and an even spread."""
    entry, population = event_range.entry, event_range.entry.result.population
    wanted = min(max(_CELLS_SAMPLED // (population + 1), _FEWEST_SAMPLES), _MOST_SAMPLES)
    # Strides are counted from the generation before the event, which is stored.
    stride = _stride(numbers, _SAMPLES_OF_A_TREE if population > _SURELY_A_TREE else wanted)
    skipped = max((event_range.first - entry.first) // stride, 0)
    spread = range(entry.first - 1, event_range.last + 1, stride)[skipped:]
    # Stored generations serve if they are close enough. Only an open world can jump to others.
    if entry.every <= stride or reader.timeline.setup.blank.size:
        chosen = {entry.stored_by(number) for number in spread}
    else:
        chosen = set(spread)
    chosen |= {entry.generation, numbers[0], numbers[-1]}
    return sorted(number for number in chosen if event_range.first <= number <= event_range.last)


def _population(reader: Reader, number: int, region: Region | None = None) -> int:
    if region:
        return part_of(reader, number, region).cropped(region).population
    source = reader.timeline.original(number)
    if source.is_stored:
        population, _, _ = source.owner.figures(source.first, source.first)[0]
        return int(population)
    return reader.grid(number).population


def outline(reader: Reader, first: int, last: int, parts: int) -> Outline:
    populations = []
    for part in range(parts):
        generation = first + (last - first) * part // max(parts - 1, 1)
        stored = reader.timeline.nearest_stored(generation).first
        populations.append(_population(reader, stored))
    return Outline(populations, reader.timeline.edits(first, last))
