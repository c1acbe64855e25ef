"""The compiled part of `settling.py`, which explains the method. Start at `_follow`.

Only the compiler imports this.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.geometry import REACH
from lifestore.engine.hashes import cell_hash
from lifestore.native.jit import entry, inlined, pointer
from lifestore.surveys.compiled import arena_kernel as arena
from lifestore.surveys.compiled import clusters_kernel, settling
from lifestore.surveys.compiled import gliders_kernel as gliders
from lifestore.surveys.compiled.clusters_kernel import (
    BOTTOM,
    DX,
    DY,
    LEFT,
    PHASES,
    RIGHT,
    START,
    STOP,
    TOP,
    X,
    Y,
)
from lifestore.surveys.compiled.gliders import PERIOD

_JOB = np.dtype(settling.SoupJob)
_NEVER = 1 << 40
# In a finite world, a ship gets so many windows to hit something before the next look.
_WINDOWS_TO_WAIT = 16
# Or it may go round for ever. That is checked for at this age, and each time that the age doubles.
_FIRST_CYCLE_CHECK = 1024
# The steps between looks for a window. More looks cost more, but end a settled soup sooner.
# A look is also when the gliders are reviewed.
_LOOK_EVERY = gliders.REVIEW_EVERY
# The steps between counts of the population, each of which reads every slot in use.
_COUNT_EVERY = 256
# A guess needs at least so many matching steps. With fewer, more windows would be watched in vain.
_FEWEST_MATCHES = 8


@inlined
def _guess_window(job: Any) -> int:
    """A period that the number of changing cells has lately kept to, or 0.

    Only multiples of 4 are tried, so that gliders and blinkers come back within the window too.
    """
    if arena.is_asleep(job):
        return PERIOD if gliders.population(job) else 2
    changes, age = arena.changes(job), job.age
    for period in range(4, settling.LONGEST_WINDOW + 1, 4):
        matches, wanted = 0, max(period, _FEWEST_MATCHES)
        if age - period - wanted < 2:  # Changes mean nothing before there are two steps.
            break
        while matches < wanted and changes[age - matches] == changes[age - matches - period]:
            matches += 1
        if matches == wanted:
            return period
    return 0


@inlined
def _first_approach(a: Any, b: Any) -> int:
    """After how many windows the boxes of two clusters are next near each other.

    Along each axis, they are near while `a` has gained from `least` to `most` cells on `b`. That
    gives a range of windows for each axis, and the boxes are near where the two ranges overlap.
    """
    first, last = 1, _NEVER
    for low, high, move in (LEFT, RIGHT, DX), (TOP, BOTTOM, DY):
        least = b[low] - a[high] - REACH
        most = b[high] - a[low] + REACH
        speed = a[move] - b[move]
        if speed < 0:
            least, most, speed = -most, -least, -speed
        if speed:
            first = max(first, (least + speed - 1) // speed)  # Rounded up.
            last = min(last, most // speed)
        elif least > 0 or most < 0:
            return _NEVER
    return first if first <= last else _NEVER


@inlined
def _windows_until_approach(job: Any) -> int:
    """For how many windows no ship comes near anything. In a finite world, every ship will."""
    clusters, soonest = clusters_kernel.clusters_of(job), _NEVER
    for a in range(len(clusters)):
        ship = clusters[a]
        if ship[DX] or ship[DY]:
            if not job.is_open:
                return _WINDOWS_TO_WAIT
            for b in range(len(clusters)):
                if ship[DX] != clusters[b, DX] or ship[DY] != clusters[b, DY]:
                    soonest = min(soonest, _first_approach(ship, clusters[b]))
    return soonest


@inlined
def _explains_changes(job: Any, unexplained: int, windows: int, phase: int) -> bool:
    """Whether the changes laid out are just those of the clusters, in two steps from a phase.

    `unexplained` starts as their number. The clusters are first moved on by so many windows, which
    is negative for going back.
    """
    clusters, marks, order = (
        clusters_kernel.clusters_of(job),
        clusters_kernel.marks_of(job),
        clusters_kernel.order_of(job),
    )
    for c in range(len(clusters)):
        if clusters[c, clusters_kernel.IS_STILL]:
            continue
        dx, dy = windows * clusters[c, DX], windows * clusters[c, DY]
        for n in range(clusters[c, START], clusters[c, STOP]):
            mark = marks[order[n]]
            changing_phases = mark[PHASES] ^ (mark[PHASES] >> 2)
            if (changing_phases >> phase) & 1:
                y, x = divmod(mark[clusters_kernel.KEY], 1 << 32)
                if not arena.take_change(job, x + dx, y + dy):
                    return False
                unexplained -= 1
    return unexplained == 0


@inlined
def _lifespan(job: Any, since: int, window: int) -> int:
    """Wind the clusters back from the window that starts at `since`, until they no longer match."""
    arena.clear_cells(job)  # Each age that matches leaves it clear again.
    for age in range(since + 1, 1, -1):
        if not arena.lay_out_changes(job, age):
            return settling.UNDECIDED
        windows, phase = divmod(age - 2 - since, window)
        count = arena.changes(job)[age] + gliders.add_changes(job, age)
        if not _explains_changes(job, count, windows, phase):
            return age - 1
    return 0


@inlined
def _may_have_cycled(job: Any, before: int) -> bool:
    """Whether the latest changes have the same fingerprint as those of an age before this one."""
    fingerprints = arena.fingerprints(job)
    for age in range(2, before):  # noqa: SIM110
        if fingerprints[age] == fingerprints[job.age]:
            return True
    return False


@inlined
def _origin(job: Any, low: int, high: int, side: int) -> tuple[int, bool]:
    """What a cluster's cells are counted from along an axis, and whether it touches a dead edge."""
    is_at_edge = not (job.wraps or job.is_open) and (low == 0 or high == side - 1)
    origin = 0 if is_at_edge else low - 1
    return origin, is_at_edge


@inlined
def _report(job: Any, number: int, phase: int) -> int:
    """Write out the clusters as they are in phase 0, and return the population in some phase."""
    clusters, marks, order = (
        clusters_kernel.clusters_of(job),
        clusters_kernel.marks_of(job),
        clusters_kernel.order_of(job),
    )
    found = carray(pointer(job.found), (job.room, settling.FOUND_FIELDS), np.int64)
    cells = carray(pointer(job.found_cells), (job.room, 2), np.int64)
    population = 0
    for c in range(len(clusters)):
        cluster, row, shape = clusters[c], found[job.found_count], np.uint64(0)
        left, is_at_a_side = _origin(job, cluster[LEFT], cluster[RIGHT], job.width)
        top, is_at_an_end = _origin(job, cluster[TOP], cluster[BOTTOM], job.height)
        row[settling.FOUND_SOUP], row[settling.FOUND_START] = number, job.cell_count
        for n in range(cluster[START], cluster[STOP]):
            mark = marks[order[n]]
            population += (mark[PHASES] >> phase) & 1
            if mark[PHASES] & 1:
                x, y = mark[X] - left, mark[Y] - top
                cells[job.cell_count, 0], cells[job.cell_count, 1] = x, y
                shape += cell_hash(x, y)
                job.cell_count += 1
        row[settling.FOUND_STOP], row[settling.FOUND_SHAPE] = job.cell_count, np.int64(shape)
        row[settling.FOUND_AT_EDGE] = is_at_a_side or is_at_an_end
        job.found_count += 1
    return population


@inlined
def _result(job: Any, number: int, since: int, window: int) -> tuple[int, int]:
    """What `_follow` returns for a soup that was proved settled in the window from `since`."""
    if job.has_escaped:
        return settling.UNDECIDED, 0
    lifespan = _lifespan(job, since, window)
    if lifespan == settling.UNDECIDED:
        return settling.UNDECIDED, 0
    if lifespan > job.limit:
        return settling.UNSETTLED, 0
    return lifespan, _report(job, number, (lifespan - since) % window)


@inlined
def _follow(job: Any, number: int) -> tuple[int, int]:
    """A soup's lifespan and its population then, or else the reason that it has none, and 0."""
    arena.load(job, number)
    job.flight_count = 0
    next_look, next_count, next_cycle_check = 2, _COUNT_EVERY, _FIRST_CYCLE_CHECK
    failures = 0  # The windows that were watched in vain. Each makes the next look come later.
    while job.age < job.steps:
        arena.step(job)
        if job.has_escaped:
            return settling.UNDECIDED, 0
        if job.age >= next_count:
            next_count += _COUNT_EVERY
            if arena.population(job) + gliders.population(job) > job.most_cells:
                return settling.TOO_LARGE, 0
        if not job.is_open and job.age >= next_cycle_check:
            next_cycle_check *= 2
            if _may_have_cycled(job, job.age // 2):  # A look would have seen a plain cycle by now.
                return settling.UNDECIDED, 0
        if job.age < next_look:
            continue
        since, next_look = job.age, job.age + _LOOK_EVERY
        window = _guess_window(job)
        if not window:
            if job.is_open:
                gliders.review(job)
            continue
        gliders.put_all_back(job)
        # An object that comes back turned or flipped has a longer period than its count shows.
        # So after each failure another multiple of the guess is tried, up to four times it.
        longer = window * (1 + failures % 4)
        if longer <= settling.LONGEST_WINDOW:
            window = longer
        if not clusters_kernel.all_repeat(job, window):
            failures += 1
            next_look = job.age + _LOOK_EVERY * failures
            continue
        soonest = _windows_until_approach(job)
        if soonest == _NEVER:
            return _result(job, number, since, window)
        next_look = since + soonest * window
    # Only in a finite world does the lack of any repeat prove that the soup has not settled.
    if job.is_open or job.steps <= job.limit or _may_have_cycled(job, job.age):
        return settling.UNDECIDED, 0
    return settling.UNSETTLED, 0


@entry
def run(job_at: int) -> Any:
    """Follow soups for as long as there is room for what they leave, and return the next one."""
    job = carray(job_at, 1, _JOB)[0]
    results = carray(pointer(job.results), (job.count, 2), np.int64)
    job.found_count = job.cell_count = 0
    while job.next < job.count and job.cell_count + settling.MOST_MARKS <= job.room:
        results[job.next, 0], results[job.next, 1] = _follow(job, job.next)
        job.next += 1
    return job.next
