"""The Game of Life as plainly as it can be written. Everything else is held to this."""

import re
from collections import Counter


def cells_of(picture):
    """The live cells of rows such as `.o./..o/ooo`."""
    rows = picture.replace("/", " ").split()
    return {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell in "o*"}


def neighbours(cell, size, edges):
    for dx in -1, 0, 1:
        for dy in -1, 0, 1:
            x, y = cell[0] + dx, cell[1] + dy
            if edges == "wrap":
                x, y = x % size[0], y % size[1]
            if (dx or dy) and (edges == "open" or (0 <= x < size[0] and 0 <= y < size[1])):
                yield x, y


def step(cells, size=None, edges="open", birth=(3,), survival=(2, 3)):
    counts = Counter(other for cell in cells for other in neighbours(cell, size, edges))
    return {
        cell
        for cell in cells | set(counts)
        if counts[cell] in (survival if cell in cells else birth)
    }


def step_by_table(cells, size, edges, table):
    """Any rule. `table` has an outcome for each 3x3 block, read as nine binary digits."""

    def lives(x, y):
        return ((x % size[0], y % size[1]) if edges == "wrap" else (x, y)) in cells

    def block(x, y):
        return sum(lives(x + n % 3 - 1, y + n // 3 - 1) << 8 - n for n in range(9))

    near = {other for cell in cells for other in neighbours(cell, size, edges)}
    return {cell for cell in cells | near if table[block(*cell)]}


def cell_at(x, y, size, surface):
    """The cell at a place that may be just past an edge, or None.

    The surface is "cylinder", or Golly's suffix with w and h for the sides, such as "Kw*+1,h".
    """
    w, h = size
    past_side, past_end = not 0 <= x < w, not 0 <= y < h
    if not (past_side or past_end):
        return x, y
    if past_side and past_end and surface in ("Cw,h", "Sw"):
        return min(max(x, 0), w - 1), min(max(y, 0), h - 1)
    if surface == "Sw":
        return {(x, -1): (0, x), (-1, y): (y, 0), (x, h): (w - 1, x), (w, y): (y, h - 1)}[x, y]
    if surface == "Pw,h" or (surface == "cylinder" and past_end):
        return None
    if past_end and surface in ("Kw*,h", "Kw*+1,h", "Cw,h"):
        x = w - 1 - x - ("+1" in surface and w % 2 == 0)
    if past_side and surface in ("Kw,h*", "Kw,h*+1", "Cw,h"):
        y = h - 1 - y - ("+1" in surface and h % 2 == 0)
    if shifts := re.fullmatch(r"Tw(.*),h(.*)", surface):
        x, y = x + y // h * int(shifts[1] or 0), y + x // w * int(shifts[2] or 0)
    return x % w, y % h


def step_on(surface, cells, size, table):
    """As `step_by_table`, on any surface. Every cell is looked at, so the rule may have B0."""

    def block(x, y):
        around = (cell_at(x + n % 3 - 1, y + n // 3 - 1, size, surface) for n in range(9))
        return sum((cell in cells) << 8 - n for n, cell in enumerate(around))

    return {(x, y) for x in range(size[0]) for y in range(size[1]) if table[block(x, y)]}


def history(cells, steps, *world):
    generations = [set(cells)]
    for _ in range(steps):
        generations.append(step(generations[-1], *world))
    return generations


def first_repeat(generations):
    """The start and period of the first cycle, or None."""
    seen = {}
    for number, cells in enumerate(generations):
        start = seen.setdefault(frozenset(cells), number)
        if start != number:
            return start, number - start
    return None


GLIDER = cells_of(".o./..o/ooo")
