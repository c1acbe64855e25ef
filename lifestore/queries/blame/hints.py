"""What a trace remembers as it goes back, which hints at objects and at machines.

To test every cluster for being either would be slow. So a cluster is tested as an object only if
one of its descendants had the same shape, as a glider's does four steps later. And a machine is
sought only once all the traced clusters together have been the same three times, at equal steps.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.tracks import Track, population_of
from lifestore.queries.blame.ancestry import Ancestry

# A trace of more clusters is that of a soup, and would only be slowed by noting them.
_MOST_CLUSTERS_NOTED = 200


class Descendants:
    """What a traced cluster went on to be: one cluster for each later generation."""

    __slots__ = ("_count_after_shape", "populations")  # A soup's story makes thousands.

    def __init__(self) -> None:
        # The last is one step after the traced cluster, the one before it two steps, and so on.
        self.populations: list[int] = []
        # By shape hash: how many descendants follow the nearest one of that shape.
        self._count_after_shape: dict[int, int] = {}

    def prepend(self, shape_hash: int, population: int) -> None:
        """Add the cluster that the trace is leaving, so that the record suits its predecessor."""
        self._count_after_shape[shape_hash] = len(self.populations)
        self.populations.append(population)

    def steps_to_shape(self, shape_hash: int) -> int | None:
        """How many steps after the traced cluster a descendant first has a shape, if one does."""
        count_after = self._count_after_shape.get(shape_hash)
        return None if count_after is None else len(self.populations) - count_after


TracedClusters = dict[int, Descendants]
"""By their numbers in one `Ancestry`."""


def one_step_before(ancestry: Ancestry, clusters: TracedClusters) -> TracedClusters:
    """The predecessors of some clusters, each with its descendants.

    A cluster adds itself to its record of descendants, and hands that on to its largest
    predecessor, which is the likeliest to be the same object a step earlier. The record is not
    copied, so those in `clusters` are used up. The other predecessors start empty records. One that
    is handed several keeps the longest, which can show the longest period.

    Neither choice can make an object of what is none. Every record is a true line of descent, and
    a shape that comes again is still stepped alone to test it. A cluster that lacks a record is
    only traced further back, and builds a new one on the way.
    """
    earlier: TracedClusters = {}
    shape_hashes, populations = ancestry.shape_hashes, ancestry.populations
    for cluster, descendants in clusters.items():
        descendants.prepend(shape_hashes[cluster], populations[cluster])
        predecessors = ancestry.predecessors(cluster)
        if not predecessors:
            continue
        largest = predecessors[0]
        rival = earlier.get(largest)
        if rival is None or len(rival.populations) < len(descendants.populations):
            earlier[largest] = descendants
        for other in predecessors[1:]:
            if other not in earlier:
                earlier[other] = Descendants()
    return earlier


def kept_apart(tracks: list[Track], descendants: Descendants, period: int) -> bool:
    """Whether, for a period, no descendant had more cells than these objects would have alone."""
    populations = enumerate(islice(reversed(descendants.populations), period), 1)
    return all(population <= population_of(tracks, steps) for steps, population in populations)


class _Sighting(NamedTuple):
    """When some clusters were traced, the sum of their corners, and how long until they recur."""

    clock: int
    x: int
    y: int
    steps: int | None


class Sightings:
    """When each set of shapes was traced."""

    def __init__(self) -> None:
        self._by_shapes: dict[int, _Sighting] = {}

    def note(self, ancestry: Ancestry, clusters: TracedClusters, clock: int) -> Repeat | None:
        """Note the clusters of a generation, and say how they seem to repeat, if they do."""
        if not 0 < len(clusters) <= _MOST_CLUSTERS_NOTED:
            return None
        numbers = np.fromiter(clusters, np.int64, len(clusters))
        shapes, x, y = ancestry.hashes_and_corners[numbers].sum(axis=0).tolist()
        later = self._by_shapes.get(shapes)
        steps = later.clock - clock if later else None
        self._by_shapes[shapes] = _Sighting(clock, x, y, steps)
        if not (later and steps and steps == later.steps):
            return None
        dx, uneven_x = divmod(later.x - x, len(clusters))
        dy, uneven_y = divmod(later.y - y, len(clusters))
        if uneven_x or uneven_y:  # They have not all moved alike.
            return None
        self._by_shapes.clear()  # If the hint is false, it is not given again at every step.
        return Repeat(steps, dx, dy)
