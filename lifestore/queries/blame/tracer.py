"""Following some cells back to their causes: objects, machines, edits, and generation 0.

The tracer holds some clusters of one generation. A step back replaces them with the clusters that
they came from (see ancestry.py). A cluster is dropped as soon as it is explained, in one of four
ways, and tracing ends when none is left.

- It is an object, and then kept apart for a period.
- It is part of a running machine, and just as it would be if that were alone. A machine shows only
  after some periods. So when one is found, the trace begins again, and can then stop in time.
- An edit changed a cell within reach of it.
- It is in generation 0. Its objects are causes, and any other cells are "the start".

An edit that cleared a cell near where the trace has been in any later generation is listed too,
since it may have cleared the way. That alone drops no cluster.

Clusters go by nearness, not by effect. So the objects include bystanders, which parents.py removes.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lifestore.analysis.fate.periods import least_repeat
from lifestore.analysis.objects.placed_objects import tracks_alone, without_circuits
from lifestore.analysis.objects.tracks import Track, population_of, tracks_of_shapes, with_halo
from lifestore.engine import Grid, Ints, Region, arrays, transforms
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import digest_of
from lifestore.errors import Advice
from lifestore.history.endings import Escape
from lifestore.queries.blame.ancestry import Ancestry
from lifestore.queries.blame.bystanders import Meeting, erased
from lifestore.queries.blame.hints import (
    Descendants,
    Sightings,
    TracedClusters,
    kept_apart,
    one_step_before,
)
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.blame.machine_search import MachineSearch
from lifestore.queries.blame.machines import Machine
from lifestore.queries.segments import TRIED_ANYWAY, Segment, check_walk, segments
from lifestore.queries.walk import part_of

# The clusters of several generations are found at once: as many generations as hold about so many
# traced cells, up to a limit. A longer batch saves calls, but takes in more cells that are not
# traced, and is wasted if the trace ends early.
_CELLS_IN_A_BATCH, _LONGEST_BATCH = 50_000, 48

_FrameSource = Callable[[Region], Frames]
"""Gives some generations, right within a region. It is asked again if that proves too small."""

_Repeats = dict[bytes, tuple[int, Ints]]
"""By the digest of the traced cells, the generation and the corner at which they were first so."""


@dataclass
class Causes:
    """Each of the `objects` and `machines` comes with the generation in which the trace met it.

    `edits` are generations, the earliest first. `start` says whether cells of generation 0 that are
    no object took part.
    """

    objects: list[tuple[Track, int]] = field(default_factory=list)
    machines: dict[Machine, int] = field(default_factory=dict)
    edits: list[int] = field(default_factory=list)
    start: bool = False
    is_complete: bool = True


class _MachineFoundError(Exception):
    """The trace has to begin again."""


class Tracer:
    """Finds the causes of one birth after another, and studies each shape only once for all."""

    # These are set afresh for each birth.
    _causes: Causes
    _bystanders: Collection[Meeting]
    _sightings: Sightings
    # The cells of the traced clusters, in the generation that the trace has come back to.
    _traced: Grid
    # Every cell that has been traced in any generation. It matters only to edits.
    _ever_traced: Grid
    # Each batch of generations numbers its clusters anew. So between batches, a traced cluster is
    # known by one of its cells, its marker. These two have an item for each cluster.
    _markers: Ints
    _descendants: list[Descendants]

    def __init__(self, cursor: HistoryCursor, machines: MachineSearch) -> None:
        self._cursor, self._reader = cursor, cursor.reader
        self._machines = machines
        self._objects_by_shape_and_period: dict[tuple[int, int], list[Track]] = {}

    def causes(
        self, cells: Grid, birth: int, earliest: int = 0, bystanders: Collection[Meeting] = ()
    ) -> Causes:
        """What made some cells, which first stood as they do in generation `birth`, after 0.

        The trace gives up at the `earliest` generation, and does not see the `bystanders`.
        """
        self._bystanders = bystanders
        while True:
            with suppress(_MachineFoundError):
                self._begin(cells, birth)
                self._go_back(birth - 1, earliest)
                return self._causes

    def _go_back(self, last: int, earliest: int) -> None:
        for segment in reversed(list(segments([self._reader], earliest, last, REACH))):
            self._cross(segment)
            if self._is_finished or segment.first == earliest:
                break
            if self._cursor.is_edit(segment.first):
                self._cross_edit(segment.first)
            else:
                self._step_back_from(segment.first)
        if earliest:
            self._causes.is_complete = self._is_finished
        elif not self._is_finished:
            self._explain_generation_0()

    @property
    def _is_finished(self) -> bool:
        return not self._descendants

    def _begin(self, cells: Grid, birth: int) -> None:
        """Trace the clusters of the generation before a birth that touch the newborn cells."""
        self._causes, self._ever_traced = Causes(), cells
        self._sightings = Sightings()
        around = with_halo(cells, 1)
        before = self._source_of(birth - 1)(around.bounds or around.frame)
        self._traced = around & erased(before, self._bystanders, self._cursor).envelope()
        self._markers = arrays.cell_rows(self._traced)
        self._descendants = [Descendants() for _ in self._markers]
        # With a single generation there is no step to take, so this only widens the cells to their
        # whole clusters.
        self._trace_through(self._source_of(birth - 1))

    def _cross(self, segment: Segment) -> None:
        """Go back from the last generation of a segment to its first, in batches."""
        generation, period = segment.last, segment.period
        sightings: _Repeats = {}
        while not self._is_finished and generation > segment.first:
            if not period and segment.last - generation > TRIED_ANYWAY:
                check_walk(generation - segment.first, Advice("Ask about an earlier generation."))
            length = max(1, min(_CELLS_IN_A_BATCH // self._traced.population, _LONGEST_BATCH))
            goal = max(generation - length, segment.first)
            if period:
                # Stop at each multiple of the period, where the traced cells can be compared.
                goal = max(goal, (generation - 1) // period * period)
            batch = partial(self._cursor.frames, segment, generation, goal)
            generation = self._trace_through(batch)
            if period and generation % period == 0 and not self._is_finished:
                generation = self._skip_repeats(segment, generation, sightings)

    def _skip_repeats(self, segment: Segment, generation: int, sightings: _Repeats) -> int:
        """Skip back over the part of a trace that only repeats, and give the generation reached.

        If both the world and the traced cells are as they were some steps later, then tracing back
        by as many steps again will lead to the same cells again, and so on.
        """
        # If the whole world repeats (a cycle), the cells must be in the same place. If it is made
        # of parts that fly apart for ever (an escape), they may have moved.
        corner = np.zeros(2, np.int64)
        if isinstance(self._reader.timeline.ending_at(segment.last), Escape):
            bounding_box = self._traced.frame
            corner += bounding_box.corner
        digest = digest_of(transforms.moved(self._traced, *(-corner).tolist()))
        if digest not in sightings:
            sightings[digest] = generation, corner
            return generation
        later_generation, later_corner = sightings[digest]
        steps = later_generation - generation
        # One repeat is left to trace, so that an object of that very period is still recognised.
        repeats = max((generation - segment.first) // steps - 1, 0)
        shift = repeats * (corner - later_corner)
        self._traced = transforms.moved(self._traced, *shift.tolist())
        self._markers = self._markers + shift
        return generation - repeats * steps

    def _step_back_from(self, generation: int) -> None:
        self._trace_through(self._source_of(generation - 1, generation))

    def _cross_edit(self, edit: int) -> None:
        """Note an edit if it took part, drop the clusters that it explains, and go on before it."""
        changed = self._cursor.changed_by_hand(edit)
        touched = with_halo(changed, REACH) & self._traced
        # A cleared cell matters by its absence, even to traced cells that came by only later.
        cleared = changed - self._reader.grid(edit)
        has_cleared_the_way = not (with_halo(cleared, REACH) & self._ever_traced).is_empty
        if has_cleared_the_way or not touched.is_empty:
            self._causes.edits.insert(0, edit)
        if not touched.is_empty:
            self._look_ahead_for_a_machine(edit)
            _, ancestry, clusters = self._find_clusters(self._source_of(edit))
            for cluster in set(ancestry.clusters_of_seeds(arrays.cell_rows(touched))):
                del clusters[cluster]
            self._go_on_with(ancestry, clusters)
        if not self._is_finished and self._cursor.took_a_step(edit):
            self._step_back_from(edit)

    def _explain_generation_0(self) -> None:
        tracks = tracks_alone(self._traced, self._reader.stepper)
        self._causes.objects += [(track, 0) for track in tracks]
        self._causes.start = population_of(tracks) < self._traced.population
        if self._causes.start:
            self._look_ahead_for_a_machine(0)

    def _look_ahead_for_a_machine(self, generation: int) -> None:
        """A machine that has only just been set going has not repeated yet."""
        if self._machines.finds_one_ahead(self._traced, generation):
            raise _MachineFoundError

    def _source_of(self, *generations: int) -> _FrameSource:
        """These are read one by one, so they need not be in one segment."""

        def read(region: Region) -> Frames:
            grids = (part_of(self._reader, n, region) for n in generations)
            return Frames.of_grids(grids, generations[0])

        return read

    def _trace_through(self, source: _FrameSource) -> int:
        """Go back from the last of some frames towards the first, and give the generation reached.

        It stops early if no cluster is left, or if one nears the rim of the area that was searched.
        """
        frames, ancestry, clusters = self._find_clusters(source)
        generation, passed = frames.last, list(clusters)
        self._drop_machines(ancestry, clusters, generation)
        while clusters and generation > frames.first and ancestry.is_complete_for(clusters):
            generation -= 1
            clusters = one_step_before(ancestry, clusters)
            passed.extend(clusters)
            self._drop_objects(ancestry, clusters, generation)
            self._drop_machines(ancestry, clusters, generation)
            self._watch_for_a_machine(ancestry, clusters, generation)
        if self._cursor.edits:
            self._ever_traced |= ancestry.cells_of_clusters(passed)
        self._go_on_with(ancestry, clusters)
        return generation

    def _drop_objects(self, ancestry: Ancestry, clusters: TracedClusters, generation: int) -> None:
        shapes = ancestry.shape_hashes
        hinted = [
            (cluster, descendants, period)
            for cluster, descendants in clusters.items()
            if (period := descendants.steps_to_shape(shapes[cluster]))
        ]
        for cluster, descendants, period in hinted:
            if tracks := self._objects_in(ancestry, cluster, descendants, period, generation):
                self._causes.objects += [(track, generation) for track in tracks]
                del clusters[cluster]

    def _drop_machines(self, ancestry: Ancestry, clusters: TracedClusters, generation: int) -> None:
        clock = self._cursor.clock
        for machine in self._machines.running_in(generation):
            for cluster in machine.own_clusters(ancestry, list(clusters), clock(generation)):
                met = self._causes.machines.setdefault(machine, generation)
                # One that lives on inputs is followed for a period, which finds those of a period.
                if not machine.needs_inputs or clock(met) - clock(generation) >= machine.period:
                    del clusters[cluster]

    def _watch_for_a_machine(
        self, ancestry: Ancestry, clusters: TracedClusters, generation: int
    ) -> None:
        repeat = self._sightings.note(ancestry, clusters, self._cursor.clock(generation))
        if repeat and self._machines.finds_one(
            ancestry.cells_of_clusters([*clusters]), generation, repeat
        ):
            raise _MachineFoundError

    def _find_clusters(self, source: _FrameSource) -> tuple[Frames, Ancestry, TracedClusters]:
        """Search ever farther around the traced cells, until that is enough for one step back."""
        rings = 1  # Of tiles around the traced cells, as ancestry.py explains.
        while True:
            # One ring more is read than is searched, to show which clusters go on beyond the rim.
            frames = source(transforms.holding_rings(self._traced, rings + 1))
            ancestry = Ancestry(erased(frames, self._bystanders, self._cursor), self._traced, rings)
            marked = ancestry.clusters_of_seeds(self._markers)
            clusters: TracedClusters = {}
            for cluster, descendants in zip(marked, self._descendants, strict=True):
                clusters.setdefault(cluster, descendants)
            if ancestry.is_complete_for(clusters):
                return frames, ancestry, clusters
            rings *= 2

    def _go_on_with(self, ancestry: Ancestry, clusters: TracedClusters) -> None:
        self._traced = ancestry.cells_of_clusters(list(clusters))
        self._markers = ancestry.one_cell_of_each(list(clusters))
        self._descendants = list(clusters.values())

    def _objects_in(
        self,
        ancestry: Ancestry,
        cluster: int,
        descendants: Descendants,
        period: int,
        generation: int,
    ) -> list[Track]:
        """The objects of a cluster whose shape comes again among its descendants, after a period.

        There are none unless it would repeat by itself, and nothing else joined it meanwhile.
        """
        shape_hash = ancestry.shape_hashes[cluster]
        studied, key = self._objects_by_shape_and_period, (shape_hash, period)
        if key not in studied:
            studied[key] = self._objects_if_alone(ancestry.cells(cluster), period)
        tracks = studied[key]
        if not tracks or not kept_apart(tracks, descendants, period):
            return []
        left, top = ancestry.cells(cluster).min(axis=0).tolist()
        clock = self._cursor.clock(generation)
        return [track.moved(left, top, ticks=clock) for track in tracks]

    def _objects_if_alone(self, cells: Ints, period: int) -> list[Track]:
        """The objects of a shape that is moved to 0,0, if by itself it repeats after a period."""
        rule, stepper = self._cursor.blank.rule, self._reader.stepper
        cells = cells - cells.min(axis=0)
        grid = arrays.from_cells(Grid(rule=rule), *cells.T)
        if not least_repeat(grid, period, stepper):
            return []
        tracks = [track for track, _ in tracks_of_shapes([cells], rule, period, stepper)]
        tracks = without_circuits(tracks, stepper)
        return tracks if population_of(tracks) == len(cells) else []
