"""The population over a range in brief: its extremes and its shape, from samples if need be."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from lifestore.engine import Ints, Region
from lifestore.history.endings import Cycle
from lifestore.notebook import tabular
from lifestore.queries.segments import equal_cuts
from lifestore.queries.stats import ROWS_AT_ONCE, WORTH_SEEKING, figure_series, figures
from lifestore.queries.walk import Progress, part_of
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import EventRange

# A summary steps through up to about five seconds' worth of generations that are not stored. This
# is their number times their population, and each counts as at least two thousand cells.
_MOST_STEPPED, _LEAST_POPULATION = 4 * 10**9, 2000
# A peak is only a caption, so it gets a tenth of that.
_MOST_STEPPED_FOR_A_PEAK = _MOST_STEPPED // 10
_MOST_SAMPLES, _FEWEST_SAMPLES, _CELLS_SAMPLED = 256, 8, 10**8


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
    parts = len(cuts) - 1
    highs, seen = np.full(parts, -1), 0
    minimum, maximum = Extreme(np.iinfo(np.int64).max, first), Extreme(-1, first)
    event_ranges = list(reader.timeline.event_ranges(first, last))
    is_sampled = (
        numbers.step > 1 or sum(_work_to_step(reader, s) for s in event_ranges) > _MOST_STEPPED
    )
    for generations, populations in _populations(
        reader, numbers, event_ranges, cuts, is_sampled, region
    ):
        if progress:
            progress(int(generations[-1]))
        seen += len(populations)
        np.maximum.at(highs, np.searchsorted(cuts, generations, "right") - 1, populations)
        if populations.min() < minimum.population:
            minimum = Extreme(int(populations.min()), int(generations[populations.argmin()]))
        if populations.max() > maximum.population:
            maximum = Extreme(int(populations.max()), int(generations[populations.argmax()]))
    # A part with no sample in it takes the one before.
    highs = highs[np.maximum.accumulate(np.where(highs < 0, 0, np.arange(parts)))]
    return Summary(first, last, highs.tolist(), minimum, maximum, seen if is_sampled else None)


def peak_of(reader: Reader, numbers: range, region: Region | None) -> int | None:
    """The greatest population, with the generations that a step skips. None if that takes long."""
    first, last = numbers[0], numbers[-1]
    event_ranges = list(reader.timeline.event_ranges(first, last))
    work = sum(
        _steps_for_figures(event_range, region)
        * max(event_range.entry.result.population, _LEAST_POPULATION)
        for event_range in event_ranges
    )
    # With a small step, the figures of `numbers` alone take as long.
    if work > _MOST_STEPPED_FOR_A_PEAK and numbers.step >= WORTH_SEEKING:
        return None
    tables = figure_series(reader, first, last, region, cuts=[])
    return max(int(table[:, 0].max()) for _, table in tables)


def _steps_for_figures(event_range: EventRange, region: Region | None) -> int:
    """At most so many. A region's figures are not stored, and do not repeat as ships cross it."""
    length, ending = event_range.last - event_range.first + 1, event_range.entry.ending
    if ending and (isinstance(ending, Cycle) or not region):
        return min(length, ending.period)
    return length if region or event_range.entry.every > 1 else 0


def _work_to_step(reader: Reader, event_range: EventRange) -> int:
    steps = event_range.last - event_range.first + 1 if event_range.entry.every > 1 else 0
    population = event_range.entry.result.population
    if steps * _LEAST_POPULATION <= _MOST_STEPPED < steps * population:  # It may have grown since.
        population = _population(reader, event_range.last)
    return steps * max(population, _LEAST_POPULATION)


def _populations(
    reader: Reader,
    numbers: range,
    event_ranges: list[EventRange],
    cuts: list[int],
    is_sampled: bool,
    region: Region | None,
) -> Iterator[tuple[Ints, Ints]]:
    """Generations and their populations, in order."""
    if numbers.step > 1:
        rows = figures(reader, numbers, region, None)
        at_once = ROWS_AT_ONCE if numbers.step < WORTH_SEEKING else 1
        while some := [row[:2] for row in islice(rows, at_once)]:
            yield tuple(np.array(some).T)
        return
    for has_gaps, group in groupby(
        event_ranges, lambda event_range: is_sampled and event_range.entry.every > 1
    ):
        alike = list(group)
        if has_gaps:
            for number in (
                n for event_range in alike for n in _samples(reader, event_range, numbers)
            ):
                yield np.array([number]), np.array([_population(reader, number, region)])
        else:
            for start, table in figure_series(reader, alike[0].first, alike[-1].last, region, cuts):
                yield np.arange(start, start + len(table)), table[:, 0]


def _samples(reader: Reader, event_range: EventRange, numbers: range) -> list[int]:
    """The ends of the range, stored generations, and on the open plane, some in between."""
    entry, population = event_range.entry, event_range.entry.result.population
    wanted = min(max(_CELLS_SAMPLED // (population + 1), _FEWEST_SAMPLES), _MOST_SAMPLES)
    stride = 1 << ((numbers[-1] - numbers[0]) // wanted).bit_length()
    # HashLife is quickest over a power of two from the stored generation before.
    skipped = max((event_range.first - entry.first) // stride, 0)
    spread = range(entry.first - 1, event_range.last + 1, stride)[skipped:]
    if entry.every <= stride or reader.timeline.setup.blank.size:
        chosen = {entry.stored_by(number) for number in spread}
    else:
        chosen = set(spread)
    chosen |= {entry.generation, numbers[0], numbers[-1]}
    return sorted(number for number in chosen if event_range.first <= number <= event_range.last)


def _population(reader: Reader, number: int, region: Region | None = None) -> int:
    if region:
        return part_of(reader, number, region).cropped(region).population
    if (event_range := reader.timeline.original(number)).is_stored:
        return int(event_range.owner.figures(event_range.first, event_range.first)[0, 0])
    return reader.grid(number).population


def outline(reader: Reader, first: int, last: int, parts: int) -> Outline:
    populations = []
    for part in range(parts):
        event_range = reader.timeline.nearest_stored(
            first + (last - first) * part // max(parts - 1, 1)
        )
        populations.append(_population(reader, event_range.first))
    return Outline(populations, reader.timeline.edits(first, last))
