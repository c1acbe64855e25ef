"""Counting the objects that a grid leaves behind."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from math import lcm
from typing import TYPE_CHECKING, Any, Generic

import numpy as np

from lifestore.analysis.fate.look_ahead import Fate, remains_of
from lifestore.analysis.fate.population_log import PopulationLog
from lifestore.analysis.fate.settling import Part
from lifestore.analysis.objects import apgcodes, components
from lifestore.analysis.objects.clusters import clusters_of
from lifestore.analysis.objects.description import (
    UNKNOWN,
    Object,
    object_of,
    phases_of,
    with_apgcode,
)
from lifestore.analysis.objects.splitting import objects_in
from lifestore.analysis.objects.windows import clearest_clusters
from lifestore.engine import Grid, Region, limits
from lifestore.engine.atlas import Atlas, margin_for
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import AnyGrid, cells_of, check_plain
from lifestore.engine.transforms import origin_for, seen_from
from lifestore.errors import Advice, Keyword, LimitError
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular
from lifestore.text import listed

if TYPE_CHECKING:
    from lifestore.analysis.fate.growth import Growth
    from lifestore.analysis.fate.sources import Source
    from lifestore.analysis.fate.streams import Stream

# In a finite world a ship may be passing close to something, so a few later moments are tried too.
_RETRIES = 6
_LONGEST_WINDOW = 1 << 16
# A longer window would join a stream of gliders into one cluster, which no page holds.
_PAGE_WINDOW = 4
# A cluster spreads for a window, and so does what is wrong at a page's rim. They must not touch.
_PAGE_REACH = 2 * _PAGE_WINDOW + REACH
# An apgcode can run to a thousand characters, which is too many for a sentence.
_LONGEST_NAME = 48
_MOST_KINDS_NAMED = 12
# What takes "an": a vowel, the x of an apgcode, the R-pentomino, and numbers such as 8, 11 and 18.
_VOWEL_SOUND = r"[aeioux]|R-|8|1[18]\b"


@tabular("period", "example")
@dataclass(frozen=True, kw_only=True)
class Tally(Object, Generic[AnyGrid]):
    """How many there are of one object."""

    count: int
    example: AnyGrid = field(repr=False, compare=False)

    def __str__(self) -> str:
        return in_words(self.count, self.label)


def in_words(count: int, label: str) -> str:
    """Such as "a block", "2 loaves" or "3 of table on table"."""
    name = _within_a_sentence(label)
    if count == 1:
        article = "an" if re.match(_VOWEL_SOUND, name) else "a"
        return f"{article} {name}"
    if _has_a_plain_plural(name):
        return f"{count:,} {re.sub('loaf$', 'loave', name)}s"
    return f"{count:,} of {name}"


def _within_a_sentence(label: str) -> str:
    """A label cut to length, and without its capital unless that is a person's or a letter's."""
    name = label if len(label) <= _LONGEST_NAME else f"{label[:_LONGEST_NAME]}..."
    is_after_a_person = "'" in name or name.startswith(("Gosper", "Sir "))
    starts_with_a_word = re.match("[A-Z][a-z]", name)
    if starts_with_a_word and not is_after_a_person:
        return name[0].lower() + name[1:]
    return name


def _has_a_plain_plural(name: str) -> bool:
    """Whether it is up to three words, of which the last is the noun and does not end in s."""
    is_a_few_words = re.fullmatch(r"([-A-Za-z]+ ){0,2}[-a-z]+[^s]", name)
    is_a_phrase = re.search(" (and|at|on|with) ", name)
    return bool(is_a_few_words) and not is_a_phrase


@tabular()
@dataclass(frozen=True)
class Census(Generic[AnyGrid]):
    """The objects, commonest first. With no `lifespan`, they are those of a grid still changing."""

    lifespan: int | None
    objects: list[Tally[AnyGrid]]

    def __str__(self) -> str:
        words = [str(tally) for tally in self.objects[:_MOST_KINDS_NAMED]]
        if rest := sum(tally.count for tally in self.objects[_MOST_KINDS_NAMED:]):
            words.append(f"{rest:,} more")
        return listed(words) or "nothing"


def check_countable(grid: Grid) -> None:
    """Refuse a census now, and not after the search for a fate."""
    check_plain(grid, "A census", Advice("To run a part alone, give {}.", Keyword("region")))


def of_fate(fate: Fate[AnyGrid]) -> Census[AnyGrid]:
    check_countable(fate.grid)
    return Census(fate.lifespan, _tallies(objects_of(fate), fate.grid))


def objects_of(fate: Fate[AnyGrid], stepper: Stepper | None = None) -> Counter[Object]:
    """The objects in the grid of a fate. Each source counts as one, beside what it has made."""
    stepper, decomposition = stepper or Stepper(), fate.decomposition
    if fate.growth:
        return _objects_of_growth(fate.growth, fate.generation, stepper)
    if remains := remains_of(fate):
        return _objects_in_streams(remains, stepper)
    grid: Grid = seen_from(fate.grid, origin_for(fate.grid))
    is_huge = grid.size is None and cells_of(grid).tile_count > limits.MAX_TILES
    if is_huge and fate.lifespan is None and (by_page := _objects_by_page(grid, stepper)):
        return by_page
    if decomposition:  # By then its objects are clear of one another.
        grid = decomposition.at(decomposition.generation)
    period = min(fate.period or 1, _LONGEST_WINDOW)
    is_finite_cycle = grid.size is not None and fate.lifespan is not None
    retries = _RETRIES if is_finite_cycle and period > 1 else 0
    counts = _count_objects(grid, period, stepper, retries)
    if decomposition and UNKNOWN in counts:
        counts = objects_in_parts(decomposition.parts, stepper)
    return counts


def _objects_by_page(grid: Grid, stepper: Stepper) -> Counter[Object] | None:
    """The objects of a grid too large for tiles, or None if its pages do not decide them all."""
    with suppress(LimitError):  # The pages may be too many as well.
        atlas = Atlas(grid, margin_for(_PAGE_REACH))
        clusters = clusters_of(atlas.laid_out(), _PAGE_WINDOW, stepper)
        now, count = clusters.phase == 0, len(clusters.period)
        cluster, x, y = clusters.cluster[now], clusters.x[now], clusters.y[now]
        boxes = components.boxes(cluster, x, y, count)
        in_top_row = y == boxes[cluster, 1]
        first_x = components.least(cluster[in_top_row], x[in_top_row], count)
        weights = atlas.occurrences(boxes, first_x, _PAGE_REACH)
        # A cluster too near the rim of its page has no weight, so its cells would be missing.
        if (weights * np.bincount(cluster)).sum() == grid.population:
            return objects_in(clusters, weights, grid.rule)
    return None


def _objects_of_growth(growth: "Growth", generation: int, stepper: Stepper) -> Counter[Object]:
    early, outputs_since = growth.objects_at(generation)
    counts = Counter(object_of_source(source) for source in growth.sources)
    for source, outputs in zip(growth.sources, outputs_since, strict=True):
        for made, count in objects_in_parts(source.output, stepper).items():
            counts[made] += count * outputs
    counts += _objects_in_streams(growth.streams, stepper)
    window = max(part.period for source in growth.sources for part in source.output)
    return counts + _count_objects(early, min(window, _LONGEST_WINDOW), stepper, retries=0)


def _objects_in_streams(streams: "list[Stream]", stepper: Stepper) -> Counter[Object]:
    counts = Counter[Object]()
    for stream in streams:
        for each, count in objects_in_parts([stream.newest], stepper).items():
            counts[each] += count * stream.count
    return counts


def objects_in_parts(parts: list[Part], stepper: Stepper) -> Counter[Object]:
    """The objects of some parts. A part that repeats only as a whole counts as one object."""
    counts = Counter[Object]()
    for part in parts:
        own = _count_objects(part.phases[0], part.period, stepper, retries=0)
        if UNKNOWN in own:
            phases = phases_of(part.phases[0], part.period)
            own = Counter([object_of(*phases, (part.dx, part.dy), part.phases[0].rule)])
        counts += own
    return counts


def object_of_source(source: "Source") -> Object:
    """A source as an object. Its apgcode comes from how the population grows when it is alone."""
    cells, stepper = source.body.phases[0], source.body.phases.stepper
    without_a_code = Object(name=source.kind.capitalize())
    if not cells.rule.is_isotropic:
        return without_a_code
    own_period = lcm(source.body.period, *(part.period for part in source.output))
    log = PopulationLog(cells, 0, stepper)
    log.extend(max(10 * own_period, 1024))
    if not (period := log.gain_period()):
        return without_a_code
    return with_apgcode(Object(), apgcodes.of_growth(log.later_half, period), cells.rule)


def out_of_view(ships: Grid, period: int, frame: Region | None) -> Census[Grid]:
    """A census of those ships that have no cell in a frame, or of all if there is none."""
    counts = _count_objects(ships, period, Stepper(), retries=0, outside=frame)
    return Census(None, _tallies(counts, ships))


def _count_objects(
    grid: Grid, period: int, stepper: Stepper, retries: int, outside: Region | None = None
) -> Counter[Object]:
    if grid.is_empty:
        return Counter()
    clusters = clearest_clusters(grid, period, stepper, retries)
    weights = np.ones(len(clusters.period), np.int64)
    if outside:
        inside = components.are_within(outside, clusters.x, clusters.y)
        weights[clusters.cluster[inside & (clusters.phase == 0)]] = 0
    return objects_in(clusters, weights, grid.rule)


def _tallies(counts: Counter[Object], like: AnyGrid) -> list[Tally[AnyGrid]]:
    """The counts, commonest first. Each example is a grid of the same class as `like`."""
    plane = type(like)(rule=like.rule)
    tallies: list[Tally[AnyGrid]] = []
    for found, count in counts.items():
        facts: dict[str, Any] = vars(found) | {"example": plane | found.example}
        tallies.append(Tally(count=count, **facts))
    return sorted(tallies, key=_commonest_then_named_first)


def _commonest_then_named_first(tally: Tally[Any]) -> tuple[int, bool, str]:
    return -tally.count, tally.name is None, tally.name or tally.apgcode or tally.label
