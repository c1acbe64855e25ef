"""Following some cells back to the objects, the edits and the start that they came from.

Each step back goes to the clusters that have a live cell next to a traced one. A cluster is not
followed further if an edit changed a cell near it, or if it is an object that then kept apart from
all else for a period. That shows when its shape recurs, and only such shapes are studied.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lifestore.analysis.objects.placed_objects import tracks_alone
from lifestore.analysis.objects.tracks import ObjectTrack, grown, tracks_of_shapes
from lifestore.engine import Grid, Ints, Region, arrays, transforms
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import digest_of
from lifestore.history.endings import Escape
from lifestore.queries.blame.ancestry import Ancestry
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.segments import Segment, segments
from lifestore.queries.walk import part_of

# Generations are labelled together: as many as hold about so many traced cells, up to a limit.
_CELLS_AT_ONCE, _LONGEST = 30_000, 48

_StackReader = Callable[[Region], Frames]


@dataclass
class Causes:
    """Each object that was `met` comes with a generation in which it stood."""

    met: list[tuple[ObjectTrack, int]] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    start: bool = False


@dataclass
class _Line:
    """A traced cluster's descendants: the population of each, and which last had each shape."""

    populations: list[int] = field(default_factory=list)
    shapes: dict[int, int] = field(default_factory=dict)


class Tracer:
    """It remembers the shapes that it has studied, from one question to the next.

    While it traces, each traced cluster has one of its cells among the heads, and a line.
    """

    def __init__(self, cursor: HistoryCursor) -> None:
        self._cursor, self._reader = cursor, cursor.reader
        self._studied: dict[tuple[int, int], list[ObjectTrack]] = {}

    def causes(self, cells: Grid, generation: int) -> Causes:
        """Of cells that first stood as they do in a generation after 0."""
        self._causes, self._visited = Causes(), cells
        if self._cursor.is_edit(generation):
            changed = self._cursor.changed_by_hand(generation)
            if not (grown(cells, REACH) & changed).is_empty:
                return Causes(edits=[generation])
        generation -= 1
        around = grown(cells, 1)
        self._traced = around & part_of(self._reader, generation, around.bounds)
        self._heads = arrays.cell_rows(self._traced)
        self._lines = [_Line() for _ in self._heads]
        self._follow(partial(self._read, [generation]))  # To whole clusters.
        for segment in reversed(list(segments([self._reader], 0, generation, REACH))):
            self._cross(segment)
            if not (self._lines and segment.first):
                break
            if self._cursor.is_edit(segment.first):
                self._cross_edit(segment.first)
            else:
                self._step_back(segment.first)
        if self._lines:
            self._at_start()
        return self._causes

    def _cross(self, segment: Segment) -> None:
        """Go from the last generation of a piece to its first, and skip what only repeats."""
        generation, seen = segment.last, dict[bytes, tuple[int, Ints]]()
        period = segment.period or segment.last + 1
        while self._lines and generation > segment.first:
            length = max(1, min(_CELLS_AT_ONCE // self._traced.population, _LONGEST))
            goal = max(generation - length, segment.first, (generation - 1) // period * period)
            generation = self._follow(partial(self._cursor.frames, segment, generation, goal))
            if segment.period and self._lines and generation % period == 0:
                generation = self._skipped(segment, generation, seen)

    def _skipped(
        self, segment: Segment, generation: int, seen: dict[bytes, tuple[int, Ints]]
    ) -> int:
        """If the traced cells are as they were some periods later, go back as often as fits."""
        corner = np.zeros(2, np.int64)
        if isinstance(self._reader.timeline.ending_at(segment.last), Escape):
            corner += self._traced.frame.corner
        shape = digest_of(transforms.moved(self._traced, *(-corner).tolist()))
        later, later_corner = seen.setdefault(shape, (generation, corner))
        first_period = later - generation
        # One lap is left, in which an object of that very period is still recognised.
        laps = max((generation - segment.first) // first_period - 1, 0) if first_period else 0
        way = laps * (corner - later_corner)
        self._traced, self._heads = transforms.moved(self._traced, *way.tolist()), self._heads + way
        return generation - laps * first_period

    def _step_back(self, generation: int) -> None:
        self._follow(partial(self._read, [generation - 1, generation]))

    def _read(self, numbers: list[int], region: Region) -> Frames:
        return Frames.joined([Frames.of(part_of(self._reader, n, region), n) for n in numbers])

    def _cross_edit(self, edit: int) -> None:
        changed = self._cursor.changed_by_hand(edit)
        # A cell that was cleared matters by its absence, wherever the traced cells went later.
        cleared = changed - self._reader.grid(edit)
        is_missed = not (grown(cleared, REACH) & self._visited).is_empty
        reached = grown(changed, REACH) & self._traced
        if is_missed or not reached.is_empty:
            self._causes.edits.insert(0, edit)
        if not reached.is_empty:
            _, ancestry, lines = self._labelled(partial(self._read, [edit]))
            for cluster in set(ancestry.of_seeds(arrays.cell_rows(reached))):
                del lines[cluster]
            self._keep(ancestry, lines)
        if self._lines and self._cursor.is_a_step(edit):
            self._step_back(edit)

    def _at_start(self) -> None:
        tracks = tracks_alone(self._traced, self._reader.stepper)
        self._causes.met += [(track, 0) for track in tracks]
        in_objects = sum(len(track.cells(0)) for track in tracks)
        self._causes.start = in_objects < self._traced.population

    def _labelled(self, read: _StackReader) -> tuple[Frames, Ancestry, dict[int, _Line]]:
        """The clusters, as far out as a first step back needs, and the lines of the traced ones."""
        rings = 1
        while True:
            frames = read(transforms.holding_rings(self._traced, rings + 1))
            ancestry, lines = Ancestry(frames, self._traced, rings), dict[int, _Line]()
            for cluster, line in zip(ancestry.of_seeds(self._heads), self._lines, strict=True):
                lines.setdefault(cluster, line)
            if ancestry.has_all_before(lines):
                return frames, ancestry, lines
            rings *= 2

    def _follow(self, read: _StackReader) -> int:
        """Go back through some of a stack, and give the generation that was reached."""
        frames, ancestry, lines = self._labelled(read)
        generation, visited = frames.last, [*lines]
        while lines and generation > frames.first and ancestry.has_all_before(lines):
            generation, lines = generation - 1, _a_step_before(ancestry, lines)
            visited += lines
            for cluster, line in [*lines.items()]:
                recurs = ancestry.shape[cluster] in line.shapes
                if recurs and self._meets(ancestry, cluster, line, generation):
                    del lines[cluster]
        if self._cursor.edits:
            self._visited |= ancestry.envelope(visited)
        self._keep(ancestry, lines)
        return generation

    def _meets(self, ancestry: Ancestry, cluster: int, line: _Line, generation: int) -> bool:
        """If a cluster whose shape recurs is objects that kept apart meanwhile, note them."""
        shape = ancestry.shape[cluster]
        period = len(line.populations) - line.shapes[shape]
        if self._studied.get((shape, period)) == []:
            return False
        cells = ancestry.cells(cluster)
        corner = cells.min(axis=0)
        if (shape, period) not in self._studied:
            self._studied[shape, period] = self._tracks_of(cells - corner, period)
        tracks = self._studied[shape, period]
        for steps, population in enumerate(reversed(line.populations[-period:]), 1):
            if population > sum(
                len(c.object_phases.phases[steps % c.object_phases.period]) for c in tracks
            ):
                return False
        (x, y), clock = corner.tolist(), self._cursor.clock(generation)
        self._causes.met += [(track.moved(x, y, ticks=clock), generation) for track in tracks]
        return True

    def _tracks_of(self, cells: Ints, period: int) -> list[ObjectTrack]:
        """The objects of a shape, if alone it is itself again after so many steps."""
        rule, stepper = self._cursor.blank.rule, self._reader.stepper
        grid = arrays.from_cells(Grid(rule=rule), *cells.T)
        later = stepper.step(grid, period)
        if transforms.moved(grid, *later.frame.corner) != later:
            return []
        tracks = [track for track, _ in tracks_of_shapes([cells], rule, period, stepper)]
        return tracks if sum(len(track.cells(0)) for track in tracks) == len(cells) else []

    def _keep(self, ancestry: Ancestry, lines: dict[int, _Line]) -> None:
        self._traced = ancestry.envelope([*lines])
        self._heads, self._lines = ancestry.a_cell_of_each([*lines]), [*lines.values()]


def _a_step_before(ancestry: Ancestry, lines: dict[int, _Line]) -> dict[int, _Line]:
    """A cluster's line goes on in the largest that it came from, unless a longer line does."""
    earlier: dict[int, _Line] = {}
    for cluster, line in lines.items():
        line.shapes[ancestry.shape[cluster]] = len(line.populations)
        line.populations.append(ancestry.population[cluster])
        for rank, before in enumerate(ancestry.before(cluster)):
            rival = earlier.get(before)
            if not rank and (not rival or len(rival.populations) < len(line.populations)):
                earlier[before] = line
            elif not rival:
                earlier[before] = _Line()
    return earlier
