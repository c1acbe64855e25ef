"""Population, births and deaths over many generations, without decoding their cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, starmap
from typing import NamedTuple

import numpy as np

from lifestore.analysis.cycles import Cycle
from lifestore.engine import Grid
from lifestore.engine.bulk import Ints
from lifestore.history.events import Ending
from lifestore.worlds.reader import Reader
from lifestore.worlds.timeline import Span

_AT_ONCE = 20_000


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
    """The least and greatest population, and the greatest in each of some equal stretches."""

    first: int
    last: int
    highs: list[int]
    minimum: Extreme
    maximum: Extreme


class Outline(NamedTuple):
    """The population at, or shortly before, evenly spread generations, and the edits among them."""

    populations: list[int]
    edits: list[int]


class _Table(NamedTuple):
    """Population, births and deaths, a row for each generation from `first` on."""

    first: int
    rows: Ints


def figures(reader: Reader, first: int, last: int) -> Iterator[Figures]:
    for span in reader.timeline.spans(first, last):
        edited = span.entry.is_edit
        for start, rows in _tables(reader, span):
            for generation, (population, births, deaths) in enumerate(rows.tolist(), start):
                yield Figures(generation, population, births, deaths, edited)


def summary(reader: Reader, first: int, last: int, parts: int) -> Summary:
    parts = min(parts, last - first + 1)
    cuts = [first + (last - first + 1) * part // parts for part in range(parts + 1)]
    highs = np.zeros(parts, np.int64)
    minimum, maximum = Extreme(np.iinfo(np.int64).max, first), Extreme(-1, first)
    for span in reader.timeline.spans(first, last):
        for start, rows in _tables(reader, span, once_between=cuts):
            populations = rows[:, 0]
            part = np.searchsorted(cuts, np.arange(start, start + len(rows)), "right") - 1
            np.maximum.at(highs, part, populations)
            if populations.min() < minimum.population:
                minimum = Extreme(int(populations.min()), start + int(populations.argmin()))
            if populations.max() > maximum.population:
                maximum = Extreme(int(populations.max()), start + int(populations.argmax()))
    return Summary(first, last, highs.tolist(), minimum, maximum)


def outline(reader: Reader, first: int, last: int, parts: int) -> Outline:
    populations = []
    for part in range(parts):
        span = reader.nearest_stored(first + (last - first) * part // max(parts - 1, 1))
        if span.entry.ending:
            populations.append(reader.grid(span.first).population)
        else:
            populations.append(span.owner.figures(span.first, span.first)[0][0])
    # Every event knows the latest edit, so the edits can be walked backwards.
    edits = []
    while last >= first and (since := reader.timeline.span(last).entry.last_edit) >= max(first, 1):
        edits.append(since)
        last = since - 1
    return Outline(populations, edits[::-1])


def _tables(reader: Reader, span: Span, once_between: list[int] | None = None) -> Iterator[_Table]:
    """A span's figures. Between two of the given cuts, a period is gone round only once."""
    if ending := span.entry.ending:
        pieces = [(span.first, span.last + 1)]
        if once_between:
            cuts = [cut for cut in once_between if span.first < cut <= span.last]
            between = pairwise([span.first, *cuts, span.last + 1])
            pieces = [(start, min(stop, start + ending.period)) for start, stop in between]
        yield from _repeated(reader, ending, pieces)
    elif span.entry.every == 1:
        for first in range(span.first, span.last + 1, _AT_ONCE):
            stored = span.owner.figures(first, min(span.last, first + _AT_ONCE - 1))
            yield _Table(first, np.fromiter(chain.from_iterable(stored), np.int64).reshape(-1, 3))
    else:
        yield from _stepped(reader, reader.grid(span.first - 1), span.first, span.last)


def _stepped(reader: Reader, before: Grid, first: int, last: int) -> Iterator[_Table]:
    for reel in reader.stepper.reels(before, last - first + 1):
        yield _Table(first, np.array([reel.populations, reel.births, reel.deaths]).T)
        first += len(reel)


def _repeated(reader: Reader, ending: Ending, pieces: list[tuple[int, int]]) -> Iterator[_Table]:
    """Pieces of an ending, at a cost that follows their length or else the period."""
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
        return np.concatenate([table.rows for table in tables])

    is_long = sum(stop - start for start, stop in pieces) >= cycle.period
    period = read(cycle.start + 1, cycle.period) if is_long else None
    for start, stop in pieces:
        for first in range(start, stop, _AT_ONCE):
            count, phase = min(_AT_ONCE, stop - first), (first - cycle.start - 1) % cycle.period
            if period is None:
                yield _Table(first, read(first, count))
            else:
                yield _Table(first, period[(phase + np.arange(count)) % cycle.period])
