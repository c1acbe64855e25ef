"""Splitting clusters into objects, as apgsearch does.

A cluster's islands are its live cells over a period, linked where x, y and time each differ by at
most 1. A set of islands stands alone if it does the same without the others. Where each island
does, each is an object. Otherwise they are parted into 2, 3 or 4 sets that all stand alone, and
those are split in turn. So two blocks side by side are two objects, but the two islands of an
aircraft carrier are one.

Nothing is stepped to find that out. For each 3x3 block of each phase, we note which of its cells
each island supplies, and which island has the middle cell a step later. Islands share no cell, so
adding up the notes of a set of islands gives the block as it would be with only those. The set
stands alone if the rule gives the right middle cell for every such block.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import Clusters
from lifestore.analysis.objects.description import UNKNOWN, Object, PhaseCells, object_of
from lifestore.engine import Ints, Rule

# Every subset of some islands is tried, so more islands than this are left as one object.
_MOST_ISLANDS = 16
_MOST_SETS = 4
# In one number, the bits below this are a block's cells. This bit is its middle a step later.
_NEXT_BIT = 9
_BLOCK_MASK = (1 << _NEXT_BIT) - 1


class _Blocks(NamedTuple):
    """A row for each island in each 3x3 block, in order of block.

    `bits` are the island's cells in the block. `lives_next` is whether it has the middle a step
    later.
    """

    block: Ints
    island: Ints
    bits: Ints
    lives_next: NDArray[np.bool_]


Known = dict[int, Object]
"""Objects by the shape hash of one phase. Within a rule, that saves working out a code twice."""


def objects_in(clusters: Clusters, weights: NDArray[Any], rule: Rule) -> Counter[Object]:
    """The objects of the clusters, each of which counts as many times as its weight."""
    counts = Counter({UNKNOWN: int(weights[clusters.period == 0].sum())})
    # Clusters of one shape hold the same objects, so one stands for them all.
    repeating = np.flatnonzero((weights > 0) & (clusters.period > 0))
    hashes = clusters.shape_hash[repeating]
    _, firsts, shape = np.unique(hashes, return_index=True, return_inverse=True)
    copies = np.zeros_like(weights)
    np.add.at(copies, repeating[firsts][shape], weights[repeating])
    for alike in objects_by_shape(clusters, copies > 0, rule, {}):
        counts[alike.found] += int(copies[alike.cluster_numbers].sum())
    return +counts  # The plus drops a count of zero.


class Alike(NamedTuple):
    """The objects of one shape: the cluster that each is in, and the left and top of its phase 0.

    `cells` are those of the first of them.
    """

    found: Object
    cluster_numbers: Ints
    left: Ints
    top: Ints
    cells: PhaseCells


def objects_by_shape(
    clusters: Clusters, chosen: NDArray[np.bool_], rule: Rule, known: Known
) -> Iterator[Alike]:
    """Each shape of object in some clusters that repeat. New shapes are added to `known`."""
    kept = chosen[clusters.cluster]
    if not kept.any():
        return
    cluster, phase = clusters.cluster[kept], clusters.phase[kept]
    x, y = clusters.x[kept], clusters.y[kept]
    island, blocks = _islands(clusters, cluster, phase, x, y)
    first_island, stands_alone = _grouped(blocks, rule)

    # An object has the number of its first island.
    owner, count = first_island[island], len(first_island)
    in_phase_0 = phase == 0
    hashes, left, top = components.shapes(owner[in_phase_0], x[in_phase_0], y[in_phase_0], count)
    alike: dict[tuple[int, bool], list[int]] = {}
    for number in np.unique(owner).tolist():
        alike.setdefault((int(hashes[number]), stands_alone[number]), []).append(number)

    order, cuts = _sorted_by_group(owner, count)
    for (shape_hash, is_object), numbers in alike.items():
        cluster_numbers = cluster[order[cuts[numbers]]]
        example = order[cuts[numbers[0]] : cuts[numbers[0] + 1]]
        cells = phase[example], x[example], y[example]
        if is_object and shape_hash not in known:
            move = int(clusters.dx[cluster_numbers[0]]), int(clusters.dy[cluster_numbers[0]])
            known[shape_hash] = object_of(*cells, move, rule)
        found = known[shape_hash] if is_object else UNKNOWN
        yield Alike(found, cluster_numbers, left[numbers], top[numbers], cells)


def _sorted_by_group(group: Ints, count: int) -> tuple[Ints, Ints]:
    """An `order` and `cuts` such that the members of group n are `order[cuts[n] : cuts[n + 1]]`."""
    order = group.argsort(kind="stable")
    return order, group[order].searchsorted(np.arange(count + 1))


def _islands(
    clusters: Clusters, cluster: Ints, phase: Ints, x: Ints, y: Ints
) -> tuple[Ints, _Blocks]:
    """The island of each cell, and the blocks that show what the islands do to one another."""
    # Phase 0 is copied to after the last phase, as far on as the cluster has moved.
    count, copied = len(x), np.flatnonzero(phase == 0)
    cell = np.append(np.arange(count), copied)
    phase = np.append(phase, clusters.period[cluster[copied]])
    x = np.append(x, x[copied] + clusters.dx[cluster[copied]])
    y = np.append(y, y[copied] + clusters.dy[cluster[copied]])
    points = components.Points(phase, y, x)
    starts, ends = points.pairs(components.around(1, 1, 1))
    island = components.components(count, cell[starts], cell[ends])

    # A block is known by the key of its middle. Each cell is in nine blocks of its own phase, and
    # is the outcome of one block of the phase before.
    offsets = np.array([points.shift((0, dy, dx)) for dy, dx in product((-1, 0, 1), repeat=2)])
    is_outcome = phase > 0
    blocks_around = points.keys[:count, None] + offsets
    block_before = points.keys[is_outcome] - points.shift((1, 0, 0))
    block = np.append(blocks_around, block_before)
    owner = np.append(island.repeat(9), island[cell[is_outcome]])
    bits = np.append(np.tile(1 << np.arange(9), count), np.full(len(block_before), 1 << _NEXT_BIT))
    return island, _summed(block, owner, bits)


def _summed(block: Ints, island: Ints, bits: Ints) -> _Blocks:
    """Adds up the bits that one island has in one block."""
    order = np.lexsort((island, block))
    block, island = block[order], island[order]
    firsts = np.flatnonzero(np.diff(block, prepend=-1) | np.diff(island, prepend=-1))
    bits = np.add.reduceat(bits[order], firsts)
    return _Blocks(block[firsts], island[firsts], bits & _BLOCK_MASK, bits > _BLOCK_MASK)


def _grouped(blocks: _Blocks, rule: Rule) -> tuple[Ints, NDArray[np.bool_]]:
    """For each island, the first island of its object, and whether that stands alone.

    Even a whole cluster may not, if it depends on the edge of a finite world.
    """
    count = int(blocks.island.max()) + 1
    first_island, stands_alone = np.arange(count), np.ones(count, np.bool_)

    # Only islands that share a block can depend on one another, so they are studied as a group.
    shared = np.flatnonzero(blocks.block[1:] == blocks.block[:-1])
    group_of_island = components.components(count, blocks.island[shared], blocks.island[shared + 1])
    group = group_of_island[blocks.island]
    order, cuts = _sorted_by_group(group, count)

    # In most groups each island keeps the rule by itself, and there is nothing more to do.
    fails_alone = rule.outcomes[blocks.bits] != blocks.lives_next
    for number in np.unique(group[fails_alone]).tolist():
        rows = order[cuts[number] : cuts[number + 1]]
        own = _Blocks._make(column[rows] for column in blocks)
        islands = np.unique(own.island)
        first_island[islands] = islands[0]
        all_of_them = np.ones((1, len(islands)), np.int64)
        group_stands_alone = _stand_alone(all_of_them, own, rule)[0]
        stands_alone[islands] = group_stands_alone
        # Two islands of which one needs the other cannot be split.
        if group_stands_alone and 2 < len(islands) <= _MOST_ISLANDS:
            for members in _objects_among(islands, own, rule):
                first_island[members] = members[0]
    return first_island, stands_alone


def _objects_among(islands: Ints, blocks: _Blocks, rule: Rule) -> Iterator[Ints]:
    """The islands of each object in a group that stands alone as a whole."""
    # Row n picks the islands whose bits are set in n.
    subsets = (np.arange(1 << len(islands))[:, None] >> np.arange(len(islands))) & 1
    alone = np.flatnonzero(_stand_alone(subsets, blocks, rule)).tolist()
    alone.remove(0)  # The empty set.
    for subset in _split((1 << len(islands)) - 1, alone):
        yield islands[subsets[subset] > 0]


def _stand_alone(subsets: Ints, blocks: _Blocks, rule: Rule) -> NDArray[np.bool_]:
    """For each row of zeros and ones that picks some islands, whether they stand alone."""
    _, row = np.unique(blocks.block, return_inverse=True)
    _, column = np.unique(blocks.island, return_inverse=True)
    bits = np.zeros((row.max() + 1, subsets.shape[1]), np.int64)
    bits[row, column] = blocks.bits | (blocks.lives_next << _NEXT_BIT)

    # One subset is tested on all blocks at once. Many are tested a block at a time, as most of
    # them soon fail.
    rounds = np.unique(bits, axis=0) if len(subsets) > 1 else [bits.T]
    passing = np.arange(len(subsets))
    for bits_by_island in rounds:
        together = subsets[passing] @ bits_by_island
        keeps_the_rule = rule.outcomes[together & _BLOCK_MASK] == (together >> _NEXT_BIT)
        passing = passing[keeps_the_rule.reshape(len(passing), -1).all(axis=1)]
        if not len(passing):
            break
    return np.isin(np.arange(len(subsets)), passing)


def _split(islands: int, alone: list[int]) -> Iterator[int]:
    """The objects in a set of islands. Sets are bit masks, and those in `alone` stand alone."""
    within = [part for part in alone if part != islands and (part & islands) == part]
    parts = _parts_of(islands, within)
    if not parts:
        yield islands
    for part in parts:
        yield from _split(part, within)


def _parts_of(islands: int, alone: list[int]) -> list[int]:
    """The single islands if each stands alone, or else the fewest sets that do, or else nothing."""
    singles = [part for part in alone if part.bit_count() == 1]
    if sum(singles) == islands:
        return singles
    for count in range(2, _MOST_SETS + 1):
        if parts := _partition(islands, count, alone):
            return parts
    return []


def _partition(islands: int, count: int, alone: list[int]) -> list[int]:
    """So many of the sets in `alone` that have each island once between them, or else nothing."""
    if count == 1:
        return [islands] if islands in alone else []
    # Some set has to hold the lowest island. Choosing that one first avoids trying every order.
    lowest = islands & -islands
    for part in alone:
        if not part & lowest or part == islands:
            continue
        rest = islands ^ part
        within_rest = [other for other in alone if (other & rest) == other]
        if others := _partition(rest, count - 1, within_rest):
            return [part, *others]
    return []
