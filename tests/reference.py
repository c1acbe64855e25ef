"""The Game of Life as plainly as it can be written. Everything else is held to this."""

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
