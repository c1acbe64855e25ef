"""Counting the objects that a grid leaves behind."""

import re
from collections import Counter
from dataclasses import dataclass, field
from math import lcm
from typing import TYPE_CHECKING, Any, Generic

import numpy as np

from lifestore.analysis.fate.look_ahead import Fate
from lifestore.analysis.fate.population_log import PopulationLog
from lifestore.analysis.fate.settling import Part
from lifestore.analysis.objects import apgcodes, components
from lifestore.analysis.objects.description import (
    UNKNOWN,
    Object,
    object_of,
    phases_of,
    with_apgcode,
)
from lifestore.analysis.objects.splitting import objects_in
from lifestore.analysis.objects.windows import clearest_clusters
from lifestore.engine import Grid, Region
from lifestore.engine.grid import AnyGrid
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular
from lifestore.text import listed

if TYPE_CHECKING:
    from lifestore.analysis.fate.sources import Source

# In a finite world a ship may be passing close to something, so a few later moments are tried too.
_RETRIES = 6
_LONGEST_WINDOW, _LONGEST_WORD = 1 << 16, 48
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
    """Such as "a block" or "2 loaves"."""
    name = label if len(label) <= _LONGEST_WORD else f"{label[:_LONGEST_WORD]}..."
    if not re.search("'|^Gosper", name) and re.match("[A-Z][a-z]", name):
        name = name[0].lower() + name[1:]
    if count == 1:
        return f"{'an' if re.match(_VOWEL_SOUND, name) else 'a'} {name}"
    is_plain = re.fullmatch(r"([-A-Za-z]+ ){0,2}[-a-z]+[^s]", name)
    if not is_plain or re.search(" (and|at|on|with) ", name):
        return f"{count:,} of {name}"
    return f"{count:,} {re.sub('loaf$', 'loave', name)}s"


@tabular()
@dataclass(frozen=True)
class Census(Generic[AnyGrid]):
    """The objects, commonest first. With no `lifespan`, they are those of a grid still changing."""

    lifespan: int | None
    objects: list[Tally[AnyGrid]]

    def in_words(self, most: int = 12) -> str:
        words = [str(tally) for tally in self.objects[:most]]
        if rest := sum(tally.count for tally in self.objects[most:]):
            words.append(f"{rest:,} more")
        return listed(words) or "nothing"

    __str__ = in_words


def of_fate(fate: Fate[AnyGrid]) -> Census[AnyGrid]:
    return Census(fate.lifespan, _tallies(objects_of(fate), fate.grid))


def objects_of(fate: Fate[AnyGrid], stepper: Stepper | None = None) -> Counter[Object]:
    grid: Grid = fate.grid
    stepper, decomposition = stepper or Stepper(), fate.decomposition
    if decomposition:  # By then its objects are clear of one another.
        grid = decomposition.at(decomposition.generation)
    for source in fate.sources:
        grid -= source.at(fate.generation)
    periods = [part.period for source in fate.sources for part in source.output]
    period = min(max(periods) if periods else fate.period or 1, _LONGEST_WINDOW)
    retries = _RETRIES if grid.size and fate.lifespan is not None and period > 1 else 0
    counts = _counted(grid, period, stepper, retries)
    if decomposition and UNKNOWN in counts:
        counts = objects_in_parts(decomposition.parts, stepper)
    return counts + Counter(object_of_source(source) for source in fate.sources)


def objects_in_parts(parts: list[Part], stepper: Stepper) -> Counter[Object]:
    """A part that repeats, though some of its clusters do not, is one loose object."""
    counts = Counter[Object]()
    for part in parts:
        own = _counted(part.phases[0], part.period, stepper, 0)
        if UNKNOWN in own:
            phases = phases_of(part.phases[0], part.period)
            own = Counter([object_of(*phases, (part.dx, part.dy), part.phases[0].rule)])
        counts += own
    return counts


def object_of_source(source: "Source") -> Object:
    """Its code is made from the populations that it has alone, with all that it makes."""
    cells, stepper = source.body.phases[0], source.body.phases.stepper
    without_a_code = Object(name=source.kind.capitalize())
    if not cells.rule.is_isotropic:
        return without_a_code
    lap = lcm(source.body.period, *(part.period for part in source.output))
    trace = PopulationLog(cells, 0, stepper)
    trace.extend(max(10 * lap, 1024))
    if not (period := trace.gain_period()):
        return without_a_code
    return with_apgcode(Object(), apgcodes.of_growth(trace.later_half, period), cells.rule)


def out_of_view(ships: Grid, period: int, frame: Region) -> Census[Grid]:
    """Those of some objects that have no cell in a frame."""
    return Census(None, _tallies(_counted(ships, period, Stepper(), 0, frame), ships))


def _counted(
    grid: Grid, period: int, stepper: Stepper, retries: int, besides: Region | None = None
) -> Counter[Object]:
    if grid.is_empty:
        return Counter()
    clusters = clearest_clusters(grid, period, stepper, retries)
    chosen = np.ones(len(clusters.period), np.bool_)
    if besides:
        inside = components.are_within(besides, clusters.x, clusters.y)
        chosen[clusters.cluster[inside & (clusters.phase == 0)]] = False
    return objects_in(clusters, chosen, grid.rule)


def _tallies(counts: Counter[Object], like: AnyGrid) -> list[Tally[AnyGrid]]:
    """Their examples are grids of the class of the one that was counted."""
    plane = type(like)(rule=like.rule)
    tallies: list[Tally[AnyGrid]] = []
    for found, count in counts.items():
        facts: dict[str, Any] = vars(found) | {"example": plane | found.example}
        tallies.append(Tally(count=count, **facts))
    return sorted(tallies, key=lambda t: (-t.count, t.name is None, t.name or t.apgcode or t.label))
