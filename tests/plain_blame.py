"""Where objects came from, as slowly and plainly as it can be written, on sets of cells."""

from functools import cache
from itertools import product

import reference

LONGEST_PERIOD = 4


@cache
def _alone(shape):
    """The phases of a shape that repeats on the open plane, and how far it moves."""
    phases = [shape]
    for _ in range(LONGEST_PERIOD):
        if not (later := reference.step(set(phases[-1]))):
            break
        dx, dy = map(min, zip(*later, strict=True))
        if {(x - dx, y - dy) for x, y in later} == shape:
            return phases, dx, dy
        phases.append(later)
    return None


class History:
    def __init__(self, cells, size, edges):
        self.size, self.edges = size, edges
        self.grids, self.clocks, self.changed = [set(cells)], [0], {}

    def evolve(self, steps):
        for _ in range(steps):
            self.grids.append(reference.step(self.grids[-1], self.size, self.edges))
            self.clocks.append(self.clocks[-1] + 1)

    def edit(self, flips, step):
        self.grids.append(self.grids[-1])
        self.clocks.append(self.clocks[-1] + step)
        if step:
            self.grids[-1] = reference.step(self.grids[-1], self.size, self.edges)
        self.fork(len(self.grids) - 1, flips)

    def fork(self, generation, flips):
        del self.grids[generation + 1 :], self.clocks[generation + 1 :]
        self.changed = {n: cells for n, cells in self.changed.items() if n <= generation}
        self.grids[generation] = self.grids[generation] ^ flips
        self.changed[generation] = self.changed.get(generation, set()) ^ flips

    def inside(self, cells):
        if self.edges == "wrap":
            return {(x % self.size[0], y % self.size[1]) for x, y in cells}
        return set(cells)

    def around(self, cells, reach):
        steps = list(product(range(-reach, reach + 1), repeat=2))
        return self.inside((x + dx, y + dy) for x, y in cells for dx, dy in steps)

    def clusters(self, generation, seeds):
        """Those that have any of the seeds, each in one piece."""
        left, found = set(self.grids[generation]), []
        for seed in seeds:
            if seed in left:
                left.remove(seed)
                found.append(cluster := [seed])
                for (x, y), dx, dy in (
                    (cell, dx, dy) for cell in cluster for dx in range(-2, 3) for dy in range(-2, 3)
                ):
                    if live := self.inside([(x + dx, y + dy)]) & left:
                        left -= live
                        cluster.append((x + dx, y + dy))
        return found

    def track(self, cells, generation):
        """For cells in one piece that repeat: their period, and their place in any generation."""
        left, top = map(min, zip(*cells, strict=True))
        if not (found := _alone(frozenset((x - left, y - top) for x, y in cells))):
            return None, None
        phases, dx, dy = found

        def at(other):
            laps, phase = divmod(self.clocks[other] - self.clocks[generation], len(phases))
            return self.inside(
                (x + left + laps * dx, y + top + laps * dy) for x, y in phases[phase]
            )

        return len(phases), at

    def life(self, at, generation):
        """The first and the last generation in which a course stands."""

        def stands(n):
            return 0 <= n < len(self.grids) and self.around(at(n), 1) & self.grids[n] == at(n)

        since = until = generation
        while stands(since - 1):
            since -= 1
        while stands(until + 1):
            until += 1
        return since, until

    def causes(self, cells, birth):
        """The cells of the parents by the generation in which each was met, the edits, and what
        is left at the start."""
        if self.around(cells, 2) & self.changed.get(birth, set()):
            return [], [birth], False
        seeds, visited, traced, met, edits = self.around(cells, 1), set(cells), {}, [], []
        for n in reversed(range(birth)):
            clusters, going_on = self.clusters(n, seeds), []
            traced[n] = [self.inside(cluster) for cluster in clusters]
            visited = visited.union(*traced[n])
            for cluster in clusters:
                if self._then_kept_apart(cluster, n, traced):
                    met.append((cluster, n))
                else:
                    going_on.append(cluster)
            if n and going_on and (changed := self.changed.get(n)):
                near = self.around(changed, 2)
                untouched = [each for each in going_on if not self.inside(each) & near]
                if untouched != going_on or self.around(changed - self.grids[n], 2) & visited:
                    edits.insert(0, n)
                going_on = untouched
            is_a_step = self.clocks[n] > self.clocks[n - 1]
            seeds = self.around([cell for each in going_on for cell in each], int(is_a_step))
        objects = [(cluster, 0) for cluster in going_on if self.track(cluster, 0)[0]]
        return met + objects, edits, len(objects) < len(going_on)

    def _then_kept_apart(self, cluster, generation, traced):
        period, at = self.track(cluster, generation)
        for n in sorted(n for n in traced if n > generation and period):
            own = [each for each in traced[n] if each & at(n)]
            if not own or not set().union(*own) <= at(n):
                return False
            if self.clocks[n] == self.clocks[generation] + period:
                return True
        return False
