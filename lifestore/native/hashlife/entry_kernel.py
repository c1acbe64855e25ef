"""The entry to HashLife's kernel, and its small tasks. Only the compiler imports this."""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.tiles import SHIFT, SIDE
from lifestore.native.hashlife import table as at
from lifestore.native.hashlife import table_kernel as table
from lifestore.native.hashlife.walk_kernel import advance
from lifestore.native.jit import entry, inlined, pointer, release

_JOB = np.dtype(at.HashLifeJob)
# Four such counts still add up within 32 bits.
_MOST_TILES = 1 << 28


@inlined
def _count_tiles(job: Any) -> Any:
    """How many tiles the job's node has. Each node keeps its count, so it is counted only once."""
    nodes, level = table.nodes_of(job), job.level
    path = carray(pointer(job.frames), at.MOST_LEVELS, np.uint32)
    path[level] = job.node
    while level <= job.level:
        own, total = nodes[path[level]], 0
        for quarter in own[:4]:
            tiles = min(quarter, 1) if level - 1 == SHIFT else nodes[quarter, at.TILES]
            if quarter and not tiles:  # Count that quarter first, and come back.
                level -= 1
                path[level] = quarter
                break
            total += tiles
        else:
            own[at.TILES] = min(total, _MOST_TILES)
            level += 1
    return nodes[job.node, at.TILES]


@inlined
def _add_given(job: Any) -> Any:
    made = carray(pointer(job.made), job.count, np.int64)
    for n in range(job.count):
        if not table.makes_room(job):
            return at.FULL
        if job.task == at.ADD_LEAVES:
            leaves = carray(pointer(job.given), (job.count, SIDE // 2), np.uint32)
            leaf = table.leaf_of(job, job.next_node)
            for y in range(SIDE // 2):
                leaf[y] = leaves[n, y]
            made[n] = table.add_leaf(job)
        else:
            four = carray(pointer(job.given), (job.count, 4), np.int64)[n]
            made[n] = table.join(job, four[0], four[1], four[2], four[3])
    return 0


@entry
def run(job_at: int) -> Any:
    job = carray(job_at, 1, _JOB)[0]
    if job.task == at.ADVANCE:
        answer = advance(job)
        release(table.shared_of(job), at.MUST_STOP, 1)  # Whatever ends one thread ends them all.
        return answer
    if job.task == at.JOIN:
        has_room = table.makes_room(job)
        return table.join(job, job.nw, job.ne, job.sw, job.se) if has_room else at.FULL
    if job.task == at.COUNT_TILES:
        return _count_tiles(job)
    if job.task == at.INDEX_AGAIN:
        table.index_again(job, carray(pointer(job.given), job.count, np.uint64))
        return 0
    return _add_given(job)
