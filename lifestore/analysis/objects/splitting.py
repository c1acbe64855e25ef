"""Splitting clusters into objects, as apgsearch does.

A cluster's islands are its live cells over a period, linked where x, y and time each differ by at
most 1. Some islands stand alone if they do the same without the others. Where each does, each is an
object. Otherwise they are parted into 2, 3 or 4 sets that all stand alone, and those in turn.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import Clusters
from lifestore.analysis.objects.description import UNKNOWN, Object, Phases, object_of
from lifestore.engine import Ints, Rule

_MOST_ISLANDS, _MOST_SETS = 16, 4


class _Blocks(NamedTuple):
    """Each island's part in each 3x3 block that it has a cell in, or is born in the middle of."""

    block: Ints
    island: Ints
    bits: Ints
    is_born: NDArray[np.bool_]


Known = dict[int, Object]
"""Objects by the shape of one phase. Within a rule, that saves working out a code twice."""


def objects_in(clusters: Clusters, chosen: NDArray[np.bool_], rule: Rule) -> Counter[Object]:
    """The objects of some of the clusters."""
    counts = Counter({UNKNOWN: int((chosen & (clusters.period == 0)).sum())})
    # Clusters of one shape hold the same objects, so one stands for them all.
    repeating = np.flatnonzero(chosen & (clusters.period > 0))
    _, firsts, copies = np.unique(clusters.shape[repeating], return_index=True, return_counts=True)
    nbytes = np.zeros(len(chosen), np.int64)
    nbytes[repeating[firsts]] = copies
    for found, homes, *_ in objects_by_shape(clusters, nbytes > 0, rule, {}):
        counts[found] += int(nbytes[homes].sum())
    return +counts


class Alike(NamedTuple):
    """The objects of one shape: the cluster that each is in, and the left and top of its phase 0.

    `cells` are those of the first of them.
    """

    found: Object
    homes: Ints
    left: Ints
    top: Ints
    cells: Phases


def objects_by_shape(
    clusters: Clusters, chosen: NDArray[np.bool_], rule: Rule, known: Known
) -> Iterator[Alike]:
    """Each shape of object in some clusters that repeat."""
    if not (kept := chosen[clusters.cluster]).any():
        return
    cluster, phase, x, y = (
        a[kept] for a in (clusters.cluster, clusters.phase, clusters.x, clusters.y)
    )
    island, blocks = _islands(clusters, cluster, phase, x, y)
    first_island, is_real = _grouped(blocks, rule)
    owner, count, is_first = first_island[island], len(first_island), phase == 0
    shapes, left, top = components.shapes(owner[is_first], x[is_first], y[is_first], count)
    order = owner.argsort(kind="stable")
    cuts = owner[order].searchsorted(np.arange(count + 1))
    alike: dict[tuple[int, bool], list[int]] = {}
    for number in np.unique(owner).tolist():
        alike.setdefault((int(shapes[number]), is_real[number]), []).append(number)
    for (shape, real), numbers in alike.items():
        own, homes = order[cuts[numbers[0]] : cuts[numbers[0] + 1]], cluster[order[cuts[numbers]]]
        cells = phase[own], x[own], y[own]
        if real and shape not in known:
            way = int(clusters.dx[homes[0]]), int(clusters.dy[homes[0]])
            known[shape] = object_of(*cells, way, rule)
        yield Alike(known[shape] if real else UNKNOWN, homes, left[numbers], top[numbers], cells)


def _islands(
    clusters: Clusters, cluster: Ints, phase: Ints, x: Ints, y: Ints
) -> tuple[Ints, _Blocks]:
    """The island of each cell, and the blocks that show what the islands do to one another."""
    # Phase 0 stands in again after the last phase, as far on as the cluster has moved.
    count, again = len(x), np.flatnonzero(phase == 0)
    cell, home = np.append(np.arange(count), again), cluster[again]
    phase = np.append(phase, clusters.period[home])
    x, y = np.append(x, x[again] + clusters.dx[home]), np.append(y, y[again] + clusters.dy[home])
    points = components.Points(phase, y, x)
    starts, ends = points.pairs(components.around(1, 1, 1))
    island = components.components(count, cell[starts], cell[ends])

    # A block is known by the key of its middle. Bit 9 says that the middle is alive a step later.
    offsets = np.array([points.shift((0, dy, dx)) for dy, dx in product((-1, 0, 1), repeat=2)])
    is_later = phase > 0
    block = np.append(
        points.keys[:count, None] + offsets, points.keys[is_later] - points.shift((1, 0, 0))
    )
    owner = np.append(island.repeat(9), island[cell[is_later]])
    bits = np.append(np.tile(1 << np.arange(9), count), np.full(is_later.sum(), 1 << 9))
    order = np.lexsort((owner, block))
    block, owner = block[order], owner[order]
    firsts = np.flatnonzero(np.diff(block, prepend=-1) | np.diff(owner, prepend=-1))
    bits = np.add.reduceat(bits[order], firsts)
    return island, _Blocks(block[firsts], owner[firsts], bits & 511, bits > 511)


def _grouped(blocks: _Blocks, rule: Rule) -> tuple[Ints, NDArray[np.bool_]]:
    """For each island, the first island of its object, and whether that stands alone."""
    count = int(blocks.island.max()) + 1
    first_island, is_real = np.arange(count), np.ones(count, np.bool_)
    shared = np.flatnonzero(blocks.block[1:] == blocks.block[:-1])
    knot = components.components(count, blocks.island[shared], blocks.island[shared + 1])
    knot_of_block = knot[blocks.island]
    order = knot_of_block.argsort(kind="stable")
    cuts = knot_of_block[order].searchsorted(np.arange(count + 1))
    for number in np.unique(knot_of_block[rule.outcomes[blocks.bits] != blocks.is_born]).tolist():
        own = _Blocks._make(array[order[cuts[number] : cuts[number + 1]]] for array in blocks)
        islands = np.unique(own.island)
        first_island[islands] = islands[0]
        everything = np.ones((1, len(islands)), np.int64)
        is_real[islands] = _stand_alone(everything, own, rule)[0]
        if is_real[islands[0]] and 2 < len(islands) <= _MOST_ISLANDS:
            members = np.arange(1 << len(islands))[:, None] >> np.arange(len(islands)) & 1
            alone = np.flatnonzero(_stand_alone(members, own, rule))[1:].tolist()
            for part in _split(alone[-1], alone):
                first_island[islands[members[part] > 0]] = islands[members[part].argmax()]
    return first_island, is_real


def _stand_alone(members: Ints, blocks: _Blocks, rule: Rule) -> NDArray[np.bool_]:
    """For each row of zeros and ones that picks some islands, whether they stand alone."""
    row, column = (np.unique(a, return_inverse=True)[1] for a in (blocks.block, blocks.island))
    bits = np.zeros((row.max() + 1, members.shape[1]), np.int64)
    bits[row, column] = blocks.bits | blocks.is_born << 9
    hopeful = np.arange(len(members))
    for parts in np.unique(bits, axis=0) if len(members) > 1 else [bits.T]:
        whole = members[hopeful] @ parts
        keeps_the_rule = rule.outcomes[whole & 511] == whole >> 9
        hopeful = hopeful[keeps_the_rule.reshape(len(hopeful), -1).all(axis=1)]
        if not len(hopeful):
            break
    return np.isin(np.arange(len(members)), hopeful)


def _split(islands: int, alone: list[int]) -> Iterator[int]:
    """The objects in a set of islands. Sets are bits, and `alone` has those that stand alone."""
    within = [part for part in alone if part & islands == part != islands]
    singles = [part for part in within if part.bit_count() == 1]
    partitions = (_partition(islands, sets, within) for sets in range(2, _MOST_SETS + 1))
    parts = singles if sum(singles) == islands else next(filter(None, partitions), [])
    if not parts:
        yield islands
    for part in parts:
        yield from _split(part, within)


def _partition(islands: int, sets: int, alone: list[int]) -> list[int]:
    if sets == 1:
        return [islands] if islands in alone else []
    lowest = islands & -islands
    for part in alone:
        rest = islands ^ part if part & lowest else 0
        if others := rest and _partition(rest, sets - 1, [p for p in alone if p & rest == p]):
            return [part, *others]
    return []
