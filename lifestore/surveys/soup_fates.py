"""The fate and the census of each of many soups: by the kernel, or else one by one."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate import census
from lifestore.analysis.fate.look_ahead import Fate
from lifestore.analysis.objects.clusters import Clusters, clusters_alone, clusters_of
from lifestore.analysis.objects.description import Object
from lifestore.analysis.objects.splitting import Known, objects_by_shape
from lifestore.analysis.objects.windows import windows
from lifestore.engine import Edges, Grid, Ints, Rule, arrays
from lifestore.errors import LimitError
from lifestore.native import machine_code, policy, tile_runners
from lifestore.native.stepper import Stepper
from lifestore.surveys.compiled import settling
from lifestore.surveys.compiled.settling import (
    FOUND_AT_EDGE,
    FOUND_SHAPE,
    FOUND_SOUP,
    FOUND_START,
    FOUND_STOP,
    Ends,
)
from lifestore.surveys.one_soup import CutOff, SeenGrowth, follow, growing_part

# On the open plane a soup is cut off at this population, or at twice its own area if that is more.
MOST_CELLS = 50_000

_MOST_CACHED = 100_000


class Outcome(NamedTuple):
    lifespan: int | None = None
    period: int | None = None
    population: int | None = None
    cut_off: str | None = None


_CUT_OFFS = {settling.UNSETTLED: CutOff.STEPS, settling.TOO_LARGE: CutOff.SIZE}


@dataclass
class SoupFates:
    decided: dict[int, Outcome] = field(default_factory=dict)
    counts: Counter[Object] = field(default_factory=Counter)
    soups: dict[Object, list[int]] = field(default_factory=dict)
    """Those that left each object."""

    @property
    def outcomes(self) -> list[Outcome]:
        return [self.decided[number] for number in range(len(self.decided))]

    def count(self, found: Object, copies: int, soups: list[int]) -> None:
        self.counts[found] += copies
        self.soups.setdefault(found, []).extend(soups)


class _Contents(NamedTuple):
    """What a cluster is. With a period of 0, its parts do not each repeat."""

    period: int
    objects: tuple[Object, ...]


def fates_of(like: Grid, soups: NDArray[Any], limit: int) -> SoupFates:
    """For [n, y, x] soups, each alone in a world like a grid. It uses one thread."""
    fates, stepper = SoupFates(), Stepper(threads=1)
    most_cells = max(MOST_CELLS, 2 * soups[0].size)
    is_small = max(soups.shape[1:]) <= settling.LARGEST_SIDE
    if is_small and machine_code.can_run(settling.KERNEL, tile_runners.KERNEL):
        policy.expect(like, limit)
        for ends in settling.ends_of(like, soups, limit, most_cells):
            _add_kernel_results(fates, ends, like, stepper)
    for number in range(len(soups)):
        if number not in fates.decided:
            grid = Grid.from_numpy(soups[number], edges=like.edges, rule=like.rule)
            try:
                fates.decided[number], objects = _outcome_without_kernel(
                    grid, limit, most_cells, stepper
                )
            except LimitError:  # It must not hold up the soups after it.
                fates.decided[number], objects = Outcome(cut_off=CutOff.SIZE), {}
            for found, copies in objects.items():
                fates.count(found, copies, [number])
    return fates


def _outcome_without_kernel(
    grid: Grid, limit: int, most_cells: int, stepper: Stepper
) -> tuple[Outcome, dict[Object, int]]:
    """What a soup sheds as it grows has no end, so only its growing part is counted."""
    found = follow(grid, limit, most_cells, stepper)
    if isinstance(found, Fate):
        outcome = Outcome(found.lifespan, found.period, found.grid.population)
        return outcome, census.objects_of(found, stepper)
    if isinstance(found, SeenGrowth):
        objects = {growing_part(found, stepper): 1} if grid.rule.is_isotropic else {}
        return Outcome(cut_off=CutOff.GROWS), objects
    return Outcome(cut_off=found), {}


def _add_kernel_results(fates: SoupFates, ends: Ends, like: Grid, stepper: Stepper) -> None:
    """Note the soups that the kernel has decided, and count what they left."""
    clusters = ends.clusters
    _, firsts, kind = np.unique(clusters[:, FOUND_SHAPE], return_index=True, return_inverse=True)
    contents = _contents_of(clusters[firsts], ends.cells, like, stepper)
    soup = clusters[:, FOUND_SOUP] - ends.first
    own_periods = np.array([each.period for each in contents], np.int64)[kind]
    periods = np.ones(len(ends.lifespans), np.int64)
    np.lcm.at(periods, soup, own_periods)

    figures = zip(ends.lifespans.tolist(), periods.tolist(), ends.populations.tolist(), strict=True)
    for number, (lifespan, period, population) in enumerate(figures, ends.first):
        if lifespan in _CUT_OFFS:
            fates.decided[number] = Outcome(cut_off=_CUT_OFFS[lifespan])
        elif period and lifespan != settling.UNDECIDED:
            fates.decided[number] = Outcome(lifespan, period, population)

    is_counted = periods[soup] > 0
    copies = np.bincount(kind[is_counted], minlength=len(contents)).tolist()
    pairs = np.unique(kind[is_counted] << 32 | clusters[is_counted, FOUND_SOUP])
    cuts, soups = (pairs >> 32).searchsorted(np.arange(len(contents) + 1)).tolist(), pairs % 2**32
    for each, count, start, stop in zip(contents, copies, cuts, cuts[1:], strict=False):
        for found in each.objects if count else ():
            fates.count(found, count, soups[start:stop].tolist())


@lru_cache(maxsize=8)
def _cluster_cache(_under: Rule | Grid) -> tuple[dict[int, _Contents], Known]:
    """The contents of each shape of cluster that has been studied.

    It only saves time: an entry is the same whoever makes it. Threads need no lock, since entries
    are only ever added, and to forget them is to start new dictionaries.
    """
    return {}, {}


def _contents_of(clusters: Ints, cells: Ints, like: Grid, stepper: Stepper) -> list[_Contents]:
    # Only beside a dead edge does a cluster depend on the size of its world.
    contents, known = _cluster_cache(like if like.edges is Edges.DEAD else like.rule)
    if len(contents) > _MOST_CACHED:
        _cluster_cache.cache_clear()
    rows = clusters[:, [FOUND_SHAPE, FOUND_START, FOUND_STOP]].tolist()
    new = {shape: cells[start:stop] for shape, start, stop in rows if shape not in contents}
    at_edge = set(clusters[clusters[:, FOUND_AT_EDGE] > 0, FOUND_SHAPE].tolist())
    for window in windows(settling.LONGEST_WINDOW // 4):
        studied: dict[int, _Contents] = {}
        if free := {shape: own for shape, own in new.items() if shape not in at_edge}:
            parts, owner = clusters_alone([*free.values()], like.rule, window, stepper)
            studied |= zip(free, _contents_by_owner(parts, owner, like.rule, known), strict=True)
        for shape in at_edge & new.keys():  # The edge may be what keeps it as it is.
            parts = clusters_of(arrays.from_cells(like, *new[shape].T), window, stepper)
            (studied[shape],) = _contents_by_owner(
                parts, np.zeros_like(parts.period), like.rule, known
            )
        contents.update({shape: each for shape, each in studied.items() if each.period})
        new = {shape: own for shape, own in new.items() if not studied[shape].period}
    contents.update(dict.fromkeys(new, _Contents(0, ())))
    return [contents[shape] for shape, _, _ in rows]


def _contents_by_owner(parts: Clusters, owner: Ints, rule: Rule, known: Known) -> list[_Contents]:
    """Of some shapes, each of which is the `owner` of some of the parts."""
    periods, objects = [1] * (int(owner.max()) + 1), defaultdict(list)
    for number, period in zip(owner.tolist(), parts.period.tolist(), strict=True):
        periods[number] = lcm(periods[number], period)
    for found, homes, *_ in objects_by_shape(parts, parts.period > 0, rule, known):
        for number in owner[homes].tolist():
            objects[number].append(found)
    return [_Contents(period, tuple(objects[number])) for number, period in enumerate(periods)]
