"""Proving that a grid grows for ever: that it is guns, puffers or rakes, and nothing ever meets.

A source is some cells, its body, which a period later are themselves again, perhaps moved, together
with some objects, its output. By induction that goes on for ever, provided that nothing meets
anything else.

The output of the last few periods is still near the body, so it is checked by stepping. All later
output will be just as that is. Everything else has to have settled by itself, and to keep clear of
the regions that the body and its output sweep.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, reduce
from itertools import count, product
from math import inf, lcm
from operator import or_, xor

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes, SweptRegion
from lifestore.analysis.fate.settling import Decomposition, Part
from lifestore.analysis.fate.settling_search import is_proved_soon
from lifestore.analysis.fate.streams import Stream
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects.motion import AT_REST, Repeat, Velocity
from lifestore.analysis.objects.tracks import with_halo
from lifestore.engine import Grid
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import blank_like, nbytes
from lifestore.engine.squeezing import Squeezed
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import frames_from

# The proof gives up if output is still near its source after so many periods,
_MOST_NEAR_PERIODS = 32
# or if objects that travel together take longer than this to repeat all at once.
_LONGEST_COMMON_PERIOD = 1000
# In bytes times steps.
_COMPARED_AT_ONCE = 16_000_000


class SourceKind(StrEnum):
    GUN = "gun"
    PUFFER = "puffer"
    RAKE = "rake"


@dataclass(frozen=True)
class Source:
    """Its `body` at some generation, and the `output` that it had made in the period before that.

    With no output, it is only an oscillator or a ship, however loose its parts are.
    """

    generation: int
    body: Part
    output: list[Part]

    @property
    def kind(self) -> SourceKind:
        if self.body.velocity == AT_REST:
            return SourceKind.GUN
        leaves_ash = any(part.velocity == AT_REST for part in self.output)
        return SourceKind.PUFFER if leaves_ash else SourceKind.RAKE

    @property
    def swept_regions(self) -> list[SweptRegion]:
        """Where it can be from now on, and where its latest output and all later output can."""
        streams = (SweptRegion.of(part.boxes, self.body.velocity) for part in self.output)
        return [SweptRegion.of(self.body.boxes), *streams]

    def moved(self, dx: int, dy: int) -> "Source":
        output = [part.moved(dx, dy) for part in self.output]
        return Source(self.generation, self.body.moved(dx, dy), output)

    def at(self, generation: int) -> Grid:
        """Its cells, with whatever it is making."""
        return self.body.after(generation - self.generation)

    def streams_at(self, generation: int) -> list[Stream]:
        """Its near output and all that it has made since, as that is in a later generation."""
        repeat = self.body.repeat
        periods, phase = divmod(generation - self.generation, repeat.period)
        copies = periods + len(self.near_output) // len(self.output)
        moved = (part.moved(periods * repeat.dx, periods * repeat.dy) for part in self.output)
        return [Stream(part.earlier(-phase), copies, repeat) for part in moved]

    def finished(self, generation: int) -> Grid:
        """The output that stands free among its own cells, which may have been cut out widely."""
        cells = self.at(generation)
        finished = blank_like(cells)
        for stream in self.streams_at(generation):
            for number in count(-1, -1):
                output = stream.copy(number).phases[0]
                if with_halo(output, 1) & cells != output:
                    break
                finished |= output
        return finished

    @cached_property
    def near_output(self) -> list[Part]:
        """Its output of the last periods, up to the first that nothing later can ever come near.

        It is empty if there is no such output, and then the proof fails.
        """
        near: list[Part] = []
        for periods in range(_MOST_NEAR_PERIODS):
            older = [Stream(part, source=self.body.repeat).copy(periods) for part in self.output]
            near += older
            if not may_meet(self.swept_regions, swept_by(older)):
                return near
        return []


def body_of(cells: Grid, repeat: Repeat, stepper: Stepper) -> Part:
    """Cells that come back, in a box that holds all that they do meanwhile."""
    period, dx, dy = repeat
    x, y, width, height = frames_from(cells, period + 1).boxes().T
    # Each phase is moved back by as far as the box has glided by then.
    periods = np.arange(period + 1) / period
    x, y = x - periods * dx, y - periods * dy
    sides = np.array([[x.min(), y.min(), (x + width - 1).max(), (y + height - 1).max()]])
    boxes = MovingBoxes(repeat.velocity, sides)
    return Part(Trajectory(cells, stepper), period, dx, dy, boxes)


def rest_of(grid: Grid, sources: list[Source]) -> Grid | None:
    """A grid less some sources and their near output, if it has all of those."""
    for source in sources:
        if source.output and not source.near_output:
            return None
        for part in source.body, *source.near_output:
            if not (part.phases[0] - grid).is_empty:
                return None
            grid -= part.phases[0]
    return grid


def never_meet(sources: list[Source], rest: list[Part], stepper: Stepper) -> bool:
    """Whether nothing ever meets, among some sources, the near output of each, and all the rest.

    The rest must have settled by itself.
    """
    made = [part for source in sources for part in source.near_output]
    return (
        all(_has_clear_lanes(source, sources, rest) for source in sources)
        and all(_is_clear_of_its_output(source.body, source.near_output) for source in sources)
        and all(_travel_apart(made + rest, velocity) for velocity in {p.velocity for p in made})
        and is_proved_soon(Decomposition(0, made + rest, stepper), window=inf)
    )


def _has_clear_lanes(source: Source, sources: list[Source], rest: list[Part]) -> bool:
    """Whether a source and all that it will make keep away from what is not its own."""
    foreign = swept_by(rest)
    for other in sources:
        if other is not source:
            foreign += other.swept_regions + swept_by(other.near_output)
    return not may_meet(source.swept_regions, foreign)


def _is_clear_of_its_output(body: Part, near: list[Part]) -> bool:
    if not near:
        return True
    output = reduce(or_, (part.phases[0] for part in near))
    return _keep_apart([body.phases[0], output], body.period)


def _travel_apart(parts: list[Part], velocity: Velocity) -> bool:
    """Whether the parts of one velocity never meet. They keep their distance, so a period tells."""
    alike = [part for part in parts if part.velocity == velocity]
    period = lcm(*(part.period for part in alike))
    if period > _LONGEST_COMMON_PERIOD:
        return False
    return _keep_apart([part.phases[0] for part in alike], period)


def swept_by(parts: list[Part]) -> list[SweptRegion]:
    return [SweptRegion.of(part.boxes) for part in parts]


def may_meet(ours: list[SweptRegion], theirs: list[SweptRegion]) -> bool:
    return any(a.may_meet(b, REACH) for a, b in product(ours, theirs))


def _keep_apart(grids: list[Grid], steps: int) -> bool:
    """Whether for so many steps some grids do together what each does alone, and share no cell."""
    grids = list(map(Squeezed(reduce(or_, grids), steps).part, grids))
    while steps:
        whole = reduce(or_, grids)
        length = min(steps, 1 + _COMPARED_AT_ONCE // nbytes(whole))
        together = frames_from(whole, length + 1)
        alone = [frames_from(grid, length + 1) for grid in grids]
        total_populations = sum(frames.populations() for frames in alone)
        if not np.array_equal(total_populations, together.populations()):
            return False
        differences = reduce(xor, alone, together)
        if differences.rows.any():
            return False
        grids = [frames[length] for frames in alone]
        steps -= length
    return True
