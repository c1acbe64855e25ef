"""The population over a range in brief: its extremes, and the points of a chart.

Generations that are not stored have to be stepped again to be counted. Where that would take too
long, a summary counts only some samples, and says so.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from lifestore.engine import Ints, Region
from lifestore.engine.arrays import exact_table
from lifestore.notebook import tabular
from lifestore.queries.segments import equal_cuts, part_indexes
from lifestore.queries.stats import WORTH_SEEKING, figure_series, population_at, work_to_step
from lifestore.queries.walk import Progress
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import EventRange

# This much stepping, as `work_to_step` counts it, takes about five seconds.
MOST_WORK = 4 * 10**9
# A peak is only a caption, so it gets a tenth of that.
_MOST_WORK_FOR_A_PEAK = MOST_WORK // 10
# There are as many samples as hold about so many cells in all. More are truer, and slower.
_CELLS_SAMPLED = 10**8
_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 256
# So many cells can only be a tree, whose samples cost little however many cells they hold.
_SURELY_A_TREE, _SAMPLES_OF_A_TREE = 10**10, 64
# A step that asks for more samples than this is widened, where they are slow to reach.
_MOST_SAMPLES_ASKED_FOR = 1000
# Even where nothing is stepped, so many generations take some seconds to seek, or to scan.
_MOST_SOUGHT, _MOST_SCANNED = 20_000, 10**8
# The high of a part in which no generation has been counted.
_NO_SAMPLE = -1

_Batches = Iterator[tuple[Ints, Ints]]
"""Some generations at a time, and their populations."""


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
    with_gaps = [each for each in event_ranges if each.entry.has_gaps]
    skips_gaps = numbers.step == 1 and _is_slow(reader, with_gaps, region, MOST_WORK)
    if skips_gaps:
        batches = _sampled_in_gaps(reader, numbers, event_ranges, cuts, region)
    else:
        if numbers.step > 1 and len(numbers) > _MOST_SAMPLES_ASKED_FOR:
            numbers = _thinned_if_slow(reader, numbers, with_gaps, region)
        batches = _populations(reader, numbers, cuts, region)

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
    samples = counted if skips_gaps or numbers.step > 1 else None
    return Summary(first, last, _without_gaps(highs), minimum, maximum, samples)


def _thinned_if_slow(
    reader: Reader, numbers: range, with_gaps: list[EventRange], region: Region | None
) -> range:
    most = _MOST_SOUGHT if numbers.step >= WORTH_SEEKING else _MOST_SCANNED // numbers.step
    if len(numbers) <= most and not _is_slow(reader, with_gaps, region, MOST_WORK):
        return numbers
    return numbers[:: 1 << (len(numbers) // _SAMPLES_OF_A_TREE).bit_length()]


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
    event_ranges = reader.timeline.event_ranges(first, last)
    # With a small step, the caller spends as long on its own figures, so the peak is worth it.
    has_small_step = numbers.step < WORTH_SEEKING
    if not has_small_step and _is_slow(reader, event_ranges, region, _MOST_WORK_FOR_A_PEAK):
        return None
    batches = _populations(reader, range(first, last + 1), [], region)
    return max(int(populations.max()) for _, populations in batches)


def _is_slow(
    reader: Reader, event_ranges: Iterable[EventRange], region: Region | None, most_work: int
) -> bool:
    work = 0
    for each in event_ranges:
        population = each.entry.result.population
        # That is the population at the event's end, and it may be far less where the range ends.
        # It is worth looking only if that could bring the work within the limit.
        if work_to_step(each, region, 0) <= most_work < work_to_step(each, region, population):
            population = population_at(reader, each.last)
        work += work_to_step(each, region, population)
    return work > most_work


def _populations(
    reader: Reader, numbers: range, cuts: list[int], region: Region | None
) -> _Batches:
    # A step may land on any phase of what repeats, so then no repeat is left out.
    tables = figure_series(reader, numbers, region, cuts=cuts if numbers.step == 1 else None)
    for generations, table in tables:
        yield generations.start + generations.step * np.arange(len(table)), table[:, 0]


def _sampled_in_gaps(
    reader: Reader,
    numbers: range,
    event_ranges: list[EventRange],
    cuts: list[int],
    region: Region | None,
) -> _Batches:
    """Samples of the events that did not store every generation, and all of the others."""
    for has_gaps, group in groupby(event_ranges, lambda each: each.entry.has_gaps):
        alike = list(group)
        if not has_gaps:
            yield from _populations(reader, range(alike[0].first, alike[-1].last + 1), cuts, region)
            continue
        for event_range in alike:
            for number in samples_of(reader, event_range, numbers):
                yield np.array([number]), exact_table([[population_at(reader, number, region)]])[0]


def samples_of(reader: Reader, event_range: EventRange, numbers: range, cost: int = 1) -> list[int]:
    """The generations of one event to count: its last, the range's ends, and an even spread.

    A caller whose samples `cost` several times as much as a population gets a thinner spread.
    """
    entry, population = event_range.entry, event_range.entry.result.population
    wanted = min(_CELLS_SAMPLED // (population + 1), _MOST_SAMPLES)
    if population > _SURELY_A_TREE:
        wanted = _SAMPLES_OF_A_TREE
    wanted = max(wanted // cost, _FEWEST_SAMPLES)
    # HashLife is quickest over powers of two. They count from the snapshot before the event.
    stride = 1 << ((numbers[-1] - numbers[0]) // wanted).bit_length()
    skipped = max((event_range.first - entry.first) // stride, 0)
    spread = range(entry.first - 1, event_range.last + 1, stride)[skipped:]
    # Stored generations serve if they are close enough. Only an open world can jump to others.
    if entry.every <= stride or reader.timeline.setup.blank.size:
        chosen = {entry.stored_by(number) for number in spread}
    else:
        chosen = set(spread)
    chosen |= {entry.generation, numbers[0], numbers[-1]}
    return sorted(number for number in chosen if event_range.first <= number <= event_range.last)


def outline(reader: Reader, first: int, last: int, parts: int) -> Outline:
    populations = []
    for part in range(parts):
        generation = first + (last - first) * part // max(parts - 1, 1)
        stored = reader.timeline.nearest_stored(generation).first
        populations.append(population_at(reader, stored))
    return Outline(populations, reader.timeline.edits(first, last))
