"""Population, births and deaths over many generations, without decoding their cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, islice, starmap
from typing import NamedTuple

import numpy as np

from lifestore.analysis.cycles import Cycle
from lifestore.engine import Grid, Region
from lifestore.engine.bulk import Ints
from lifestore.history.events import Ending
from lifestore.worlds.reader import Reader
from lifestore.worlds.timeline import Span
from lifestore.worlds.walking import Series, figures_in, repeating, stretches

_AT_ONCE = 20_000
# Closer than this, it is quicker to take all the figures and drop some than to seek each.
_WORTH_SEEKING = 64
# A summary steps through up to about five seconds' worth of generations that are not stored. This
# is their number times their population, and each counts as at least two thousand cells.
_MOST_STEPPED, _LEAST_POPULATION = 4 * 10**9, 2000
# A peak is only a caption, so it gets a tenth of that.
_MOST_STEPPED_FOR_A_PEAK = _MOST_STEPPED // 10
_MOST_SAMPLES, _FEWEST_SAMPLES, _CELLS_SAMPLED = 256, 8, 10**8


class Figures(NamedTuple):
    generation: int
    population: int
    births: int
    deaths: int
    edited: bool


class Extreme(NamedTuple):
    """A population, and the first generation that has it."""

    population: int
    generation: int


@dataclass(frozen=True)
class Summary:
    """The least and greatest population, and the greatest in each of some equal stretches.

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


def figures(reader: Reader, numbers: range, region: Region | None = None) -> Iterator[Figures]:
    if numbers.step < _WORTH_SEEKING:
        spans = reader.timeline.spans(numbers[0], numbers[-1])
    else:
        spans = (reader.timeline.span(number)._replace(last=number) for number in numbers)
    for span in spans:
        edited = span.entry.is_edit
        for start, rows in _tables_of(reader, span, region):
            skipped = (numbers.start - start) % numbers.step
            picked = zip(
                count(start + skipped, numbers.step), rows[skipped :: numbers.step].tolist()
            )
            for generation, (population, births, deaths) in picked:
                yield Figures(generation, population, births, deaths, edited)


def equal_cuts(first: int, last: int, parts: int) -> list[int]:
    """Where each of at most so many equal stretches starts, and where the next would."""
    parts = min(parts, last - first + 1)
    return [first + (last - first + 1) * part // parts for part in range(parts + 1)]


def summary(reader: Reader, numbers: range, parts: int, region: Region | None) -> Summary:
    first, last = numbers[0], numbers[-1]
    cuts = equal_cuts(first, last, parts)
    parts = len(cuts) - 1
    highs, seen = np.full(parts, -1), 0
    minimum, maximum = Extreme(np.iinfo(np.int64).max, first), Extreme(-1, first)
    spans = list(reader.timeline.spans(first, last))
    is_sampled = numbers.step > 1 or sum(_work_to_step(reader, s) for s in spans) > _MOST_STEPPED
    for generations, populations in _populations(reader, numbers, spans, cuts, is_sampled, region):
        seen += len(populations)
        np.maximum.at(highs, np.searchsorted(cuts, generations, "right") - 1, populations)
        if populations.min() < minimum.population:
            minimum = Extreme(int(populations.min()), int(generations[populations.argmin()]))
        if populations.max() > maximum.population:
            maximum = Extreme(int(populations.max()), int(generations[populations.argmax()]))
    # A stretch with no sample in it takes the one before.
    highs = highs[np.maximum.accumulate(np.where(highs < 0, 0, np.arange(parts)))]
    return Summary(first, last, highs.tolist(), minimum, maximum, seen if is_sampled else None)


def peak(reader: Reader, numbers: range, region: Region | None) -> int | None:
    """The greatest population, with the generations that a step skips. None if that takes long."""
    first, last = numbers[0], numbers[-1]
    spans = list(reader.timeline.spans(first, last))
    work = sum(
        _steps_for_figures(span, region) * max(span.entry.result.population, _LEAST_POPULATION)
        for span in spans
    )
    # With a small step, the figures of `numbers` alone take as long.
    if work > _MOST_STEPPED_FOR_A_PEAK and numbers.step >= _WORTH_SEEKING:
        return None
    tables = chain(*(_tables_of(reader, span, region, [first, last + 1]) for span in spans))
    return max(int(table[:, 0].max()) for _, table in tables)


def _steps_for_figures(span: Span, region: Region | None) -> int:
    """At most so many. A region's figures are not stored, and do not repeat as ships cross it."""
    length, ending = span.last - span.first + 1, span.entry.ending
    if ending and (isinstance(ending, Cycle) or not region):
        return min(length, ending.period)
    return length if region or span.entry.every > 1 else 0


def _work_to_step(reader: Reader, span: Span) -> int:
    steps = span.last - span.first + 1 if span.entry.every > 1 else 0
    population = span.entry.result.population
    if steps * _LEAST_POPULATION <= _MOST_STEPPED < steps * population:  # It may have grown since.
        population = _population(reader, span.last)
    return steps * max(population, _LEAST_POPULATION)


def _populations(
    reader: Reader,
    numbers: range,
    spans: list[Span],
    cuts: list[int],
    is_sampled: bool,
    region: Region | None,
) -> Iterator[tuple[Ints, Ints]]:
    """Generations and their populations, in order."""
    if numbers.step > 1:
        rows = figures(reader, numbers, region)
        while some := [row[:2] for row in islice(rows, _AT_ONCE)]:
            yield tuple(np.array(some).T)
        return
    for span in spans:
        if is_sampled and span.entry.every > 1:
            for number in _samples(reader, span, numbers):
                inside = reader.grid(number).cropped(region).population if region else None
                yield (
                    np.array([number]),
                    np.array([_population(reader, number) if inside is None else inside]),
                )
        else:
            for start, table in _tables_of(reader, span, region, cuts):
                yield np.arange(start, start + len(table)), table[:, 0]


def _samples(reader: Reader, span: Span, numbers: range) -> list[int]:
    """The ends of the range, stored generations, and on the open plane, some in between."""
    entry, population = span.entry, span.entry.result.population
    wanted = min(max(_CELLS_SAMPLED // (population + 1), _FEWEST_SAMPLES), _MOST_SAMPLES)
    stride = 1 << ((numbers[-1] - numbers[0]) // wanted).bit_length()
    # HashLife is quickest over a power of two from the stored generation before.
    spread = range(entry.first - 1, span.last + 1, stride)[
        max((span.first - entry.first) // stride, 0) :
    ]
    if entry.every <= stride or reader.timeline.setting.blank.size:
        chosen = {entry.stored_by(number) for number in spread}
    else:
        chosen = set(spread)
    chosen |= {entry.generation, numbers[0], numbers[-1]}
    return sorted(number for number in chosen if span.first <= number <= span.last)


def _population(reader: Reader, number: int) -> int:
    span = reader.nearest_stored(number)
    if span.entry.ending or span.first != number:
        return reader.grid(number).population
    return int(span.owner.figures(number, number)[0, 0])


def outline(reader: Reader, first: int, last: int, parts: int) -> Outline:
    populations = []
    for part in range(parts):
        span = reader.nearest_stored(first + (last - first) * part // max(parts - 1, 1))
        populations.append(_population(reader, span.first))
    return Outline(populations, reader.timeline.edits(first, last))


def _tables_of(
    reader: Reader, span: Span, region: Region | None, cuts: list[int] | None = None
) -> Series:
    if region:
        return figures_in(reader, region, span.first, span.last, cuts)
    return _tables(reader, span, cuts)


def _tables(reader: Reader, span: Span, cuts: list[int] | None = None) -> Series:
    """Population, births and deaths. Between two `cuts`, a period is gone round only once."""
    if ending := span.entry.ending:
        yield from _repeated(reader, ending, stretches(span.first, span.last, ending.period, cuts))
    elif span.entry.every == 1 or span.entry.stored_by(span.last) == span.last == span.first:
        for first in range(span.first, span.last + 1, _AT_ONCE):
            yield first, span.owner.figures(first, min(span.last, first + _AT_ONCE - 1))
    else:
        reader.stepper.expect(reader.grid(span.first - 1), span.last - span.first + 1)
        yield from _stepped(reader, reader.grid(span.first - 1), span.first, span.last)


def _stepped(reader: Reader, before: Grid, first: int, last: int) -> Series:
    for reel in reader.stepper.reels(before, last - first + 1):
        yield first, np.array([reel.populations, reel.births, reel.deaths]).T
        first += len(reel)


def _repeated(reader: Reader, ending: Ending, wanted: list[range]) -> Series:
    """Stretches of an ending, at a cost that follows their length or else the period."""
    cycle = Cycle(ending.start, ending.period)  # The figures repeat, even where the cells move.

    def read(first: int, count: int) -> Ints:
        like = cycle.first_like(first)
        if isinstance(ending, Cycle):
            last = min(like + count - 1, cycle.end)
            ranges = (like, last), (cycle.start + 1, cycle.start + count - (last - like + 1))
            spans = chain(*starmap(reader.timeline.spans, ranges))
            tables = [table for span in spans for table in _tables(reader, span)]
        else:
            before = reader.settlement(ending).at(like - 1)
            tables = list(_stepped(reader, before, like, like + count - 1))
        return np.concatenate([rows for _, rows in tables])

    if sum(stretch.stop - stretch.start for stretch in wanted) >= cycle.period:
        yield from repeating(read(cycle.start + 1, cycle.period), cycle.start + 1, wanted)
        return
    for stretch in wanted:
        for first in stretch[::_AT_ONCE]:
            yield first, read(first, min(_AT_ONCE, stretch.stop - first))
