"""Where objects came from, as slowly and plainly as it can be written, on sets of cells.

The method is that of lifestore.queries.blame, with none of its shortcuts. It knows no machines.
"""

from functools import cache
from itertools import product

import reference

LONGEST_PERIOD = 4


@cache
def _alone(shape):
    """The phases of a shape that repeats on the open plane, and how far it moves."""
    phases = [shape]
    for _ in range(LONGEST_PERIOD):
        later = reference.step(set(phases[-1]))
        if not later:
            break
        dx, dy = map(min, zip(*later, strict=True))
        if {(x - dx, y - dy) for x, y in later} == shape:
            return phases, dx, dy
        phases.append(later)
    return None


class History:
    """Each generation's cells and the steps taken to reach it, and what each edit changed."""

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

    def wrapped(self, cells):
        if self.edges == "wrap":
            return {(x % self.size[0], y % self.size[1]) for x, y in cells}
        return set(cells)

    def around(self, cells, reach):
        steps = list(product(range(-reach, reach + 1), repeat=2))
        return self.wrapped((x + dx, y + dy) for x, y in cells for dx, dy in steps)

    def clusters(self, generation, seeds):
        """The clusters that hold any of the seeds. None is cut in two by a wrapping edge."""
        unclaimed, found = set(self.grids[generation]), []
        for seed in seeds:
            if seed not in unclaimed:
                continue
            unclaimed.remove(seed)
            cluster = [seed]
            for x, y in cluster:  # It grows as it is gone through.
                for dx, dy in product(range(-2, 3), repeat=2):
                    if live := self.wrapped([(x + dx, y + dy)]) & unclaimed:
                        unclaimed -= live
                        cluster.append((x + dx, y + dy))
            found.append(cluster)
        return found

    def track(self, cells, generation):
        """If some cells repeat: their period, and a function from any generation to their cells."""
        left, top = map(min, zip(*cells, strict=True))
        if not (found := _alone(frozenset((x - left, y - top) for x, y in cells))):
            return None, None
        phases, dx, dy = found

        def at(other):
            periods, phase = divmod(self.clocks[other] - self.clocks[generation], len(phases))
            return self.wrapped(
                (x + left + periods * dx, y + top + periods * dy) for x, y in phases[phase]
            )

        return len(phases), at

    def life(self, at, generation):
        """The first and the last generation in which the object of a track stands."""

        def stands(n):
            return 0 <= n < len(self.grids) and self.around(at(n), 1) & self.grids[n] == at(n)

        since = until = generation
        while stands(since - 1):
            since -= 1
        while stands(until + 1):
            until += 1
        return since, until

    def causes(self, cells, birth):
        """What made some cells.

        That is each parent's cells with the generation in which it was met, the edits that took
        part, and whether cells of generation 0 that are no object did.
        """
        if self.around(cells, 2) & self.changed.get(birth, set()):
            return [], [birth], False
        seeds, ever_traced = self.around(cells, 1), set(cells)
        traced, met, edits = {}, [], []
        for n in reversed(range(birth)):
            clusters, going_on = self.clusters(n, seeds), []
            traced[n] = [self.wrapped(cluster) for cluster in clusters]
            ever_traced = ever_traced.union(*traced[n])
            for cluster in clusters:
                if self._then_kept_apart(cluster, n, traced):
                    met.append((cluster, n))
                else:
                    going_on.append(cluster)
            if n and going_on and (changed := self.changed.get(n)):
                near = self.around(changed, 2)
                untouched = [each for each in going_on if not self.wrapped(each) & near]
                cleared = changed - self.grids[n]
                if untouched != going_on or self.around(cleared, 2) & ever_traced:
                    edits.insert(0, n)
                going_on = untouched
            took_a_step = self.clocks[n] > self.clocks[n - 1]
            left_to_trace = [cell for each in going_on for cell in each]
            seeds = self.around(left_to_trace, 1 if took_a_step else 0)
        objects = [(cluster, 0) for cluster in going_on if self.track(cluster, 0)[0]]
        return met + objects, edits, len(objects) < len(going_on)

    def goes_the_same_without(self, at, first, cells, birth):
        """Whether a birth is as it was, if the object of a track is taken out of a generation."""
        grid, watched = self.grids[first] - at(first), self.around(cells, 1)
        for n in range(first + 1, birth + 1):
            if self.clocks[n] > self.clocks[n - 1]:
                grid = reference.step(grid, self.size, self.edges)
            changed = self.changed.get(n, set())
            grid = (grid - changed) | (changed & self.grids[n])
            if n >= birth - 1 and watched & ((grid ^ self.grids[n]) - (at(n) - cells)):
                return False
        return True

    def _then_kept_apart(self, cluster, generation, traced):
        """Whether a cluster is an object that nothing joined for the next period."""
        period, at = self.track(cluster, generation)
        if not period:
            return False
        for n in sorted(n for n in traced if n > generation):
            own = [each for each in traced[n] if each & at(n)]
            if not own or not set().union(*own) <= at(n):
                return False
            if self.clocks[n] == self.clocks[generation] + period:
                return True
        return False
