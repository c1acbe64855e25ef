"""Machines: guns, puffers, rakes, and any other cells that repeat but are no single cluster.

A machine's core is those of its cells that have descendants in it for ever. That leaves out its
sparks and whatever it is making, which a file may lack and an edit may clear without harm. A
machine runs in a generation if all its core is alive there. So its core has a track, and its life
is found just as an object's is.
"""

from dataclasses import dataclass, replace

import numpy as np

from lifestore.analysis.fate.census import object_of_source
from lifestore.analysis.fate.returns import returns
from lifestore.analysis.fate.sources import SourceKind
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects.clusters import linked_to
from lifestore.analysis.objects.description import Object
from lifestore.analysis.objects.matching import are_alive
from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.placed_objects import box_of, groups_of, tracks_alone
from lifestore.analysis.objects.tracks import (
    Phases,
    Track,
    moved_within,
    population_of,
    with_halo,
    wrapped_grid,
)
from lifestore.engine import Grid, Ints, Region, arrays
from lifestore.engine.frames import Frames
from lifestore.native.stepper import Stepper
from lifestore.queries.blame.ancestry import Ancestry
from lifestore.queries.blame.growth import SteadySource

MACHINE = "machine"
# Ships are sought in about so many of its phases.
_PHASES_SEARCHED = 4
# Parts lie apart if they still do with this margin. A gun's own blocks are nearer than that.
_PART_MARGIN = 3


@dataclass(frozen=True, eq=False)
class Machine:
    """Its `kind` is "gun", "puffer", "rake" or "machine". `whole` has its sparks and output."""

    kind: str
    core: Track
    whole: Track
    like: Grid
    stepper: Stepper
    needs_inputs: bool = False

    @property
    def period(self) -> int:
        return self.core.repeat.period

    def moved(self, dx: int, dy: int) -> "Machine":
        return replace(self, core=self.core.moved(dx, dy), whole=self.whole.moved(dx, dy))

    def runs_in(self, grid: Grid, clock: int) -> bool:
        return (wrapped_grid(grid, self.core.at(clock)) - grid).is_empty

    def box(self, clock: int) -> Region:
        """Around its core at a time or, if it stays in place, around all phases of that."""
        is_moving = self.core.repeat.moves
        return box_of(self.like, self.core.at(clock) if is_moving else self._all_phases())

    def _all_phases(self) -> Ints:
        return np.concatenate([self.core.at(clock) for clock in range(self.period)])

    def has_part(self, track: Track, clock: int) -> bool:
        """Whether an object is one of its own at some time, as a gun's blocks are."""
        if self.needs_inputs and track.repeat.velocity != self.whole.repeat.velocity:
            return False
        core = wrapped_grid(self.like, self.core.at(clock))
        return not (core & wrapped_grid(self.like, track.at(clock))).is_empty

    def is_a_circuit(self) -> bool:
        """Whether it is a gun of smaller machines: its parts lie apart, or ships fly among them."""
        if self.kind != SourceKind.GUN:
            return False
        if len(groups_of(with_halo(wrapped_grid(self.like, self._all_phases()), _PART_MARGIN))) > 1:
            return True
        for clock in range(0, self.period, max(4, self.period // _PHASES_SEARCHED)):
            core = wrapped_grid(self.like, self.core.at(clock))
            if any(track.repeat.moves for track in tracks_alone(core, self.stepper)):
                return True
        return False

    def own_clusters(self, ancestry: Ancestry, clusters: list[int], clock: int) -> list[int]:
        """Those of some clusters that are just as the machine has them, and are no objects."""
        whole = wrapped_grid(self.like, self.whole.at(clock))
        candidates = np.array(clusters, np.int64)
        if clusters:
            candidates = candidates[are_alive(whole, *ancestry.one_cell_of_each(clusters).T)]
        own = []
        for cluster in candidates.tolist():
            cells = wrapped_grid(self.like, ancestry.cells(cluster))
            if with_halo(cells, 1) & whole == cells and not self._are_objects(cells):
                own.append(cluster)
        return own

    def _are_objects(self, cells: Grid) -> bool:
        return population_of(tracks_alone(cells, self.stepper)) == cells.population


def machine_of_source(steady: SteadySource, seeds: Ints, start: int, like: Grid) -> Machine:
    """The machine in a source that has some cells. The clock shows `start` in its phase 0.

    A gun's proof may have taken in whatever stood near it, which is left out here.
    """
    source, whole = steady.source, steady.cells._replace(start=start)
    stepper = source.body.phases.stepper
    if not whole.repeat.moves:
        whole = part_linked_to(whole, seeds)
        body = Trajectory(source.body.phases[0] & whole.phases.frames[0], stepper)
        source = replace(source, body=replace(source.body, phases=body))
    found = object_of_source(source)
    if not found.apgcode:
        found = Object()
    return Machine(source.kind.value, core_of(whole, found), whole, like, stepper)


def part_linked_to(whole: Track, seeds: Ints) -> Track:
    """Of cells that stay in place, those that ever come near some seeds, directly or by others."""
    ever_alive = whole.phases.frames.envelope()
    linked = arrays.from_cells(ever_alive, *linked_to(ever_alive, wrapped_grid(ever_alive, seeds)))
    frames = Frames.of_grids(grid & linked for grid in whole.phases.frames)
    return whole._replace(phases=Phases(frames))


def core_of(whole: Track, found: Object) -> Track:
    """The track of the cells that have descendants for ever, with the least period."""
    core = list(whole.phases.frames)
    while True:
        first = core[0]
        later = moved_within(first, whole.repeat.dx, whole.repeat.dy)
        for phase in reversed(range(len(core))):
            later = core[phase] = core[phase] & with_halo(later, 1)
        if core[0] == first:
            break
    repeat = _soonest_return(whole.phases.frames, whole.repeat)
    phases = Phases(Frames.of_grids(core[: repeat.period]))
    return Track(phases, repeat, whole.start, replace(found, **repeat._asdict()))


def _soonest_return(frames: Frames, known: Repeat) -> Repeat:
    """Not `least_repeat`, which wants the very same grid: a machine's output comes on top."""
    divisors = (frames.between(n, n) for n in range(1, known.period) if known.period % n == 0)
    return next(returns(frames[0], divisors, lambda each: each.velocity == known.velocity), known)
