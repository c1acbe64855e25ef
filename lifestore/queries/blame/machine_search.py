"""Finding the machine that some traced cells belong to, given a hint at how they repeat.

The traced cells are only a part of it. A gun's blocks, for one, lead to nothing: they only clear
away what its shuttles leave. So all cells are gathered that meet the traced ones, or their
ancestors or descendants, for a few periods. Those are run alone, and the proofs that `identify`
uses tell a gun, a puffer, a rake or an oscillator.

Ships are left out of a machine that stays in place, so that a reflector is not taken for a part of
the gun that feeds it. If what remains cannot run alone, it is a machine that lives on inputs.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.returns import returns
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects.clusters import linked_to, unwrapped
from lifestore.analysis.objects.description import Object, object_of, phases_of
from lifestore.analysis.objects.motion import AT_REST, Repeat
from lifestore.analysis.objects.placed_objects import tracks_alone
from lifestore.analysis.objects.tracks import Phases, Track, moved_within, with_halo, wrapped_grid
from lifestore.engine import Grid, Ints, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import nbytes, torus_of
from lifestore.engine.transforms import at_the_origin, from_one_origin, light_cone
from lifestore.errors import LimitError
from lifestore.native.tile_runs import frames_from
from lifestore.queries.blame.growth import SteadySource
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.blame.lifetimes import lifetimes
from lifestore.queries.blame.machines import (
    MACHINE,
    Machine,
    core_of,
    machine_of_source,
    part_linked_to,
)
from lifestore.queries.walk import batches_after

# A machine's parts are followed for so many periods, or for so many steps if that is more.
_PERIODS_FOLLOWED, _STEPS_FOLLOWED = 4, 120
# They are sought so far around the traced cells.
_ROOM = 128
# Ships among them are sought in about so many phases.
_PHASES_SEARCHED = 16
# Alone, they are run for so many periods, or for so many steps if that is more.
_PERIODS_ALONE, _STEPS_ALONE = 12, 15_000
# With no hint, up to so many traced cells are watched for so many steps, to see if they come back.
_MOST_CELLS_AHEAD, _STEPS_AHEAD = 1000, 512
# A few cells may come back by chance, so more than the first time is tried.
_RETURNS_TRIED = 3
# No machine is sought if the frames of one period would take more room.
_MOST_BYTES = 500_000_000


class MachineSearch:
    """Keeps the machines that it has found, each with the generations in which it runs."""

    def __init__(self, cursor: HistoryCursor) -> None:
        self._cursor, self._stepper = cursor, cursor.reader.stepper
        self.lives: dict[Machine, range] = {}
        self._tried: set[tuple[Grid, int]] = set()

    def running_in(self, generation: int) -> list[Machine]:
        return [machine for machine, life in self.lives.items() if generation in life]

    def finds_one_ahead(self, traced: Grid, generation: int) -> bool:
        """Whether some cells are part of a new machine that runs by itself from a generation on."""
        if traced.population > _MOST_CELLS_AHEAD or (traced, generation) in self._tried:
            return False
        self._tried.add((traced, generation))
        around = self._around(traced, generation, _ROOM)
        ahead = batches_after(around, 0, _STEPS_AHEAD, self._stepper)
        repeats = returns(traced, (batch.grids.in_tiles() for batch in ahead), _is_slow_enough)
        return any(
            self.finds_one(traced, generation, repeat, may_need_inputs=False)
            for repeat in islice(repeats, _RETURNS_TRIED)
        )

    def finds_one(
        self, traced: Grid, generation: int, repeat: Repeat, may_need_inputs: bool = True
    ) -> bool:
        """Whether some cells that seem to repeat are part of a machine that was not known yet."""
        grid = self._around(traced, generation, _ROOM + repeat.period)
        if nbytes(grid) * repeat.period > _MOST_BYTES:
            return False
        origin, (grid, traced) = from_one_origin(grid, traced)
        period = _OnePeriod(grid, traced, repeat, self._cursor, generation)
        if not period.brings_back(traced):
            return False
        known = self.running_in(generation)
        for shown in filter(period.shows, period.machines(may_need_inputs)):
            machine = shown.moved(*origin)
            if not any(period.are_same(machine, each) for each in known):
                (self.lives[machine],) = lifetimes(self._cursor, [machine.core], [generation])
                return True
        return False

    def _around(self, traced: Grid, generation: int, margin: int) -> Grid:
        return light_cone(
            self._cursor.reader.grid(generation), traced.bounds or traced.frame, margin
        )


def _is_slow_enough(repeat: Repeat) -> bool:
    """Under Conway's rule, nothing crosses empty space at more than a cell in two steps."""
    return max(abs(repeat.dx), abs(repeat.dy)) <= repeat.period // 2


class _OnePeriod:
    """What becomes of the traced cells and their surroundings in a period, if no edit comes."""

    def __init__(
        self, grid: Grid, traced: Grid, repeat: Repeat, cursor: HistoryCursor, generation: int
    ) -> None:
        self._traced, self._repeat, self._clock = traced, repeat, cursor.clock(generation)
        self._blank, self._stepper = cursor.blank, cursor.reader.stepper
        self._grids = list(frames_from(grid, repeat.period + 1))

    def brings_back(self, cells: Grid) -> bool:
        return (self._a_period_on(cells) - self._grids[-1]).is_empty

    def shows(self, machine: Machine) -> bool:
        """Whether a machine runs all through this period, and the traced cells are of it."""
        core = self._core_of(machine)
        if machine.period == 1 or (core & self._traced).is_empty:
            return False
        return all(
            machine.runs_in(grid, clock) for clock, grid in enumerate(self._grids, self._clock)
        )

    def are_same(self, ours: Machine, theirs: Machine) -> bool:
        return self._core_of(ours) == self._core_of(theirs)

    def machines(self, may_need_inputs: bool) -> Iterator[Machine]:
        """The machines that this may be a period of, with the likeliest first."""
        # What a moving machine runs into is as a rule its own smoke.
        yield from self._machines_alone(self._relatives(keeps_ships=self._repeat.moves))
        if may_need_inputs and (phases := self._ancestors()):
            yield self._machine_on_inputs(phases)
        elif not self._repeat.moves:
            yield from self._machines_alone(self._relatives(keeps_ships=True))

    def _core_of(self, machine: Machine) -> Grid:
        return wrapped_grid(self._blank, machine.core.at(self._clock))

    def _a_period_on(self, cells: Grid) -> Grid:
        return moved_within(cells, self._repeat.dx, self._repeat.dy)

    @property
    def _periods_followed(self) -> range:
        return range(max(_PERIODS_FOLLOWED, _STEPS_FOLLOWED // self._repeat.period))

    def _relatives(self, keeps_ships: bool) -> Grid:
        """The cells of phase 0 that the traced ones are linked to, by any way through time."""
        period, dx, dy = self._repeat
        found = self._traced
        for _ in self._periods_followed:
            later = self._followed(found, range(1, period + 1), keeps_ships)[-1]
            wider = found | (moved_within(later, -dx, -dy) & self._grids[0])
            wider |= self._a_period_back(wider, keeps_ships)[-1]
            if wider == found:
                break
            found = wider
        return found

    def _ancestors(self) -> list[Grid] | None:
        """In each phase, what leads to the traced cells but ships. None if that keeps widening."""
        found = self._traced
        for _ in self._periods_followed:
            earliest, *later = reversed(self._a_period_back(found, keeps_ships=False))
            if (earliest - found).is_empty:
                return [found, *later]
            found |= earliest
        return None

    def _a_period_back(self, cells: Grid, keeps_ships: bool) -> list[Grid]:
        last = self._a_period_on(cells) & self._grids[-1]
        return self._followed(last, range(self._repeat.period)[::-1], keeps_ships)

    def _followed(self, cells: Grid, phases: range, keeps_ships: bool) -> list[Grid]:
        """In each of some phases, the cells that are within reach of those in the one before."""
        found = []
        for phase in phases:
            cells = self._grids[phase] & with_halo(cells, REACH)
            if not keeps_ships:
                cells = self._without_ships(cells, phase)
            found.append(cells)
        return found

    def _without_ships(self, cells: Grid, phase: int) -> Grid:
        """Some cells, less the objects that move unlike the machine. Few phases are searched."""
        stride = max(4, self._repeat.period // _PHASES_SEARCHED)
        if cells.is_empty or phase % stride != 0:
            return cells
        for track in tracks_alone(self._whole_clusters(cells, phase), self._stepper):
            if track.repeat.velocity != self._repeat.velocity:
                cells -= wrapped_grid(cells, track.at(0))
        return cells

    def _whole_clusters(self, cells: Grid, phase: int) -> Grid:
        return arrays.from_cells(cells, *linked_to(self._grids[phase], cells))

    def _unwrapped(self, cells: Grid) -> Grid:
        """On a torus, each cell is put as near to the traced ones as it can be."""
        rows = arrays.cell_rows(cells)
        if torus := torus_of(cells):
            x, y = arrays.cells(self._traced)
            x, y = unwrapped(cells, np.zeros_like(x), x, y)
            middle = np.array([x.min() + x.max(), y.min() + y.max()]) // 2
            corner = middle - np.array(torus) // 2
            rows = (rows - corner) % torus + corner
        return wrapped_grid(Grid(rule=cells.rule), rows)

    def _machines_alone(self, cells: Grid) -> Iterator[Machine]:
        """They are run at 0,0, which is the same as anywhere else, and then put back."""
        alone = self._unwrapped(cells)
        corner = alone.frame.corner
        seeds = arrays.cell_rows(self._unwrapped(self._traced)) - corner
        return (each.moved(*corner) for each in self._machines_of(at_the_origin(alone), seeds))

    def _machines_of(self, cells: Grid, seeds: Ints) -> Iterator[Machine]:
        steps = max(_PERIODS_ALONE * self._repeat.period, _STEPS_ALONE)
        alone = Trajectory(cells, self._stepper)
        try:
            fate = fates.fate(alone, steps, since=0)
        except LimitError:
            return
        start, velocity = self._clock + fate.generation, self._repeat.velocity
        for source in fate.sources:
            if source.body.velocity == velocity:
                yield machine_of_source(SteadySource(source), seeds, start, self._blank)
        if fate.sources or not fate.period:
            return
        # Nothing grows, so what moves as the hint does may be an oscillator or a ship.
        grid = fate.grid
        if settled := fate.decomposition:
            if velocity not in settled.velocities:
                return
            grid = settled.at(fate.generation, velocity)
        elif velocity != AT_REST or grid.is_empty:
            return
        repeat = Repeat(fate.period, *(int(speed * fate.period) for speed in velocity))
        yield self._oscillator_or_ship(Track.of(grid, repeat, start), seeds)

    def _oscillator_or_ship(self, whole: Track, seeds: Ints) -> Machine:
        if not whole.repeat.moves:
            whole = part_linked_to(whole, seeds)
        period, dx, dy = whole.repeat
        found, grid = Object(), whole.phases.frames[0]
        if not grid.is_empty:
            found = object_of(*phases_of(grid, period), (dx, dy), grid.rule)
        return Machine(MACHINE, core_of(whole, found), whole, self._blank, self._stepper)

    def _machine_on_inputs(self, phases: list[Grid]) -> Machine:
        def track_of(grids: list[Grid]) -> Track:
            frames = Frames.of_grids(map(self._unwrapped, grids))
            return Track(Phases(frames), self._repeat, self._clock)

        whole = track_of([self._whole_clusters(cells, n) for n, cells in enumerate(phases)])
        core = core_of(track_of(phases), Object())
        return Machine(MACHINE, core, whole, self._blank, self._stepper, needs_inputs=True)
