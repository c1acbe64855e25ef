"""Proving that a grid grows for ever: that it is guns, puffers or rakes, and nothing ever meets.

A source is some cells which, a period later, are themselves again, perhaps moved, together with
some objects. By induction that goes on for ever, provided that nothing meets anything else. The
objects of its last few periods are near it and one another, so they are checked by stepping, and
all their successors will be just as they are. Everything else has to keep clear of the fans that
the source and its output sweep, and to have settled by itself.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from itertools import product
from math import inf, lcm
from operator import or_

import numpy as np

from lifestore.analysis.fate.moving_boxes import AT_REST, MovingBoxes, SweptRegion, velocity_of
from lifestore.analysis.fate.settling import Decomposition, Part
from lifestore.analysis.fate.settling_search import is_proved_soon
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import nbytes
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

# Past these, the answer is "not proved": periods of output that are near, and their common period.
_MOST_NEAR_PERIODS, _LONGEST_COMMON_PERIOD = 32, 1000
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
    def fans(self) -> list[SweptRegion]:
        """Where it can be from now on, and where its latest output and all later output can."""
        streams = (SweptRegion.of(part.boxes, self.body.velocity) for part in self.output)
        return [SweptRegion.of(self.body.boxes), *streams]

    def at(self, generation: int) -> Grid:
        """Its cells, with whatever it is making."""
        return self.body.after(generation - self.generation)

    def older_output(self, periods: int) -> list[Part]:
        """What it would have made so many periods before its `output`, as that is by now."""
        body = self.body
        way = -periods * body.dx, -periods * body.dy
        return [part.earlier(-periods * body.period).moved(*way) for part in self.output]

    def near_output(self) -> list[Part] | None:
        """Its output of the last periods, up to the first that nothing later can ever come near."""
        near: list[Part] = []
        for periods in range(_MOST_NEAR_PERIODS):
            near += (older := self.older_output(periods))
            if not _may_meet(self.fans, _fans_of(older)):
                return near
        return None


def body_of(cells: Grid, period: int, dx: int, dy: int, stepper: Stepper) -> Part:
    """Cells that come back, in a box that holds all that they do meanwhile."""
    stacks = Frames.of(cells), *(batch.grids for batch in step_batches(cells, 0, period))
    x, y, width, height = np.concatenate([frames.boxes() for frames in stacks]).T
    laps = np.arange(period + 1) / period
    x, y = x - laps * dx, y - laps * dy
    sides = np.array([[x.min(), y.min(), (x + width - 1).max(), (y + height - 1).max()]])
    boxes = MovingBoxes(velocity_of(dx, dy, period), sides)
    return Part(Trajectory(cells, stepper), period, dx, dy, boxes)


def near_output_in(grid: Grid, sources: list[Source]) -> tuple[list[list[Part]], Grid] | None:
    """Each source's near output, if a grid has it all, and the rest of that grid."""
    outputs, rest = [], grid
    for source in sources:
        if (near := source.near_output()) is None:
            return None
        outputs.append(near)
        for part in source.body, *near:
            if not (part.phases[0] - rest).is_empty:
                return None
            rest -= part.phases[0]
    return outputs, rest


def never_meet(
    sources: list[Source], outputs: list[list[Part]], rest: list[Part], stepper: Stepper
) -> bool:
    """For sources with their near outputs, and the parts of a rest that has settled by itself."""
    for source in sources:
        others = [pair for pair in zip(sources, outputs, strict=True) if pair[0] is not source]
        foreign = [fan for other, near in others for fan in (*other.fans, *_fans_of(near))]
        if _may_meet(source.fans, [*foreign, *_fans_of(rest)]):
            return False
    for source, near in zip(sources, outputs, strict=True):
        body, cells = source.body, [part.phases[0] for part in near]
        if near and not _keep_apart([body.phases[0], reduce(or_, cells)], body.period):
            return False
    made = [part for near in outputs for part in near]
    for velocity in {part.velocity for part in made}:  # They keep their distance, so one lap tells.
        alike = [part for part in (*made, *rest) if part.velocity == velocity]
        period = lcm(*(part.period for part in alike))
        if period > _LONGEST_COMMON_PERIOD or not _keep_apart([p.phases[0] for p in alike], period):
            return False
    return is_proved_soon(Decomposition(0, [*made, *rest], stepper), window=inf)


def _fans_of(parts: list[Part]) -> list[SweptRegion]:
    return [SweptRegion.of(part.boxes) for part in parts]


def _may_meet(ours: list[SweptRegion], theirs: list[SweptRegion]) -> bool:
    return any(a.may_meet(b, REACH) for a, b in product(ours, theirs))


def _keep_apart(grids: list[Grid], steps: int) -> bool:
    """Whether for so many steps some grids do together what each does alone, and share no cell."""
    while steps:
        whole = reduce(or_, grids)
        length = min(steps, 1 + _COMPARED_AT_ONCE // nbytes(whole))
        together, *alone = (
            Frames.joined([batch.grids for batch in step_batches(grid, 0, length)])
            for grid in (whole, *grids)
        )
        are_apart = np.array_equal(sum(s.populations() for s in alone), together.populations())
        if not are_apart or reduce(Frames.__xor__, alone, together).rows.any():
            return False
        grids, steps = [frames[length] for frames in alone], steps - length
    return True
