"""The fate and the census of each of many soups: by the kernel, or else one by one.

The kernel gives a soup's lifespan, and its ash as clusters of nearby cells, each with a shape hash.
It does not say which objects a cluster holds. That is worked out here, once for each shape, and
cached. Any soup that is still undecided then goes to `one_soup.py`, which is much slower.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate import census
from lifestore.analysis.fate.look_ahead import Fate
from lifestore.analysis.objects.clusters import Clusters, clusters_alone, clusters_of
from lifestore.analysis.objects.description import Object
from lifestore.analysis.objects.splitting import Known, objects_by_shape
from lifestore.analysis.objects.windows import MOST_TURNS, windows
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

# Shapes of cluster, for each rule. Past so many, the cache starts afresh, to bound its memory.
_MOST_CACHED = 100_000


class Outcome(NamedTuple):
    lifespan: int | None = None
    period: int | None = None
    population: int | None = None
    cut_off: str | None = None


_CUT_OFFS = {settling.UNSETTLED: CutOff.STEPS, settling.TOO_LARGE: CutOff.SIZE}


@dataclass
class SoupFates:
    """The results of an array of soups. A soup is known by its index in that array."""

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
    """The objects in a cluster. A period of 0 means that it could not be split into objects."""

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
    # For each cluster, `shape` is its index among the distinct shapes.
    _, examples, shape = np.unique(clusters[:, FOUND_SHAPE], return_index=True, return_inverse=True)
    contents = _contents_of(clusters[examples], ends.cells, like, stepper)

    # A soup's period is the least common multiple of its clusters'. So it is 0 if one of theirs is.
    soup = clusters[:, FOUND_SOUP] - ends.first
    cluster_periods = np.array([each.period for each in contents], np.int64)[shape]
    periods = np.ones(len(ends.lifespans), np.int64)
    np.lcm.at(periods, soup, cluster_periods)

    figures = zip(ends.lifespans.tolist(), periods.tolist(), ends.populations.tolist(), strict=True)
    for number, (lifespan, period, population) in enumerate(figures, ends.first):
        if lifespan in _CUT_OFFS:
            fates.decided[number] = Outcome(cut_off=_CUT_OFFS[lifespan])
        elif period and lifespan != settling.UNDECIDED:
            fates.decided[number] = Outcome(lifespan, period, population)

    is_decided = periods[soup] > 0
    _count_objects(fates, contents, shape[is_decided], clusters[is_decided, FOUND_SOUP])


def _count_objects(fates: SoupFates, contents: list[_Contents], shape: Ints, soup: Ints) -> None:
    """For some clusters, each given by the index of its shape in `contents`, and by its soup."""
    copies = np.bincount(shape, minlength=len(contents)).tolist()
    # Packed in one number, the distinct pairs come out sorted by shape, and then by soup.
    pairs = np.unique(shape << 32 | soup)
    shapes, soups = pairs >> 32, pairs % 2**32
    bounds = shapes.searchsorted(np.arange(len(contents) + 1)).tolist()
    for each, count, (start, stop) in zip(contents, copies, pairwise(bounds), strict=True):
        if count:
            for found in each.objects:
                fates.count(found, count, soups[start:stop].tolist())


@lru_cache(maxsize=8)
def _cluster_cache(_under: Rule | Grid) -> tuple[dict[int, _Contents], Known]:
    """The contents of each shape of cluster that has been studied under a rule, or in a world.

    It only saves time: an entry is the same whoever makes it. Threads need no lock, since entries
    are only ever added, and to forget them is to start new dictionaries.
    """
    return {}, {}


def _contents_of(clusters: Ints, cells: Ints, like: Grid, stepper: Stepper) -> list[_Contents]:
    """For clusters of distinct shapes. New shapes are watched for ever longer windows."""
    # Only beside a dead edge does a cluster depend on the size of its world.
    cached, known = _cluster_cache(like if like.edges is Edges.DEAD else like.rule)
    if len(cached) > _MOST_CACHED:
        _cluster_cache.cache_clear()
    rows = clusters[:, [FOUND_SHAPE, FOUND_START, FOUND_STOP]].tolist()
    unknown = {shape: cells[start:stop] for shape, start, stop in rows if shape not in cached}
    at_edge = set(clusters[clusters[:, FOUND_AT_EDGE] > 0, FOUND_SHAPE].tolist())
    for window in windows(settling.LONGEST_WINDOW // MOST_TURNS):
        studied = _study(unknown, at_edge, like, window, stepper, known)
        cached.update({shape: each for shape, each in studied.items() if each.period})
        unknown = {shape: own for shape, own in unknown.items() if not studied[shape].period}
    cached.update(dict.fromkeys(unknown, _Contents(0, ())))
    return [cached[shape] for shape, _, _ in rows]


def _study(
    shapes: dict[int, Ints],
    at_edge: set[int],
    like: Grid,
    window: int,
    stepper: Stepper,
    known: Known,
) -> dict[int, _Contents]:
    """What one window of generations shows of some clusters, given as cells by shape hash."""
    studied: dict[int, _Contents] = {}
    if free := {shape: cells for shape, cells in shapes.items() if shape not in at_edge}:
        parts, owner, _ = clusters_alone([*free.values()], like.rule, window, stepper)
        studied.update(zip(free, _contents_by_owner(parts, owner, like.rule, known), strict=True))
    # The edge may be what keeps a cluster as it is, so these are run where they lie.
    for shape in at_edge & shapes.keys():
        parts = clusters_of(arrays.from_cells(like, *shapes[shape].T), window, stepper)
        one_owner = np.zeros_like(parts.period)
        [studied[shape]] = _contents_by_owner(parts, one_owner, like.rule, known)
    return studied


def _contents_by_owner(parts: Clusters, owner: Ints, rule: Rule, known: Known) -> list[_Contents]:
    """The contents of some shapes. For each part, `owner` is the index of the shape it is in."""
    periods = [1] * (int(owner.max()) + 1)
    objects = defaultdict(list)
    for number, period in zip(owner.tolist(), parts.period.tolist(), strict=True):
        periods[number] = lcm(periods[number], period)
    for found, homes, *_ in objects_by_shape(parts, parts.period > 0, rule, known):
        for number in owner[homes].tolist():
            objects[number].append(found)
    return [_Contents(period, tuple(objects[number])) for number, period in enumerate(periods)]
