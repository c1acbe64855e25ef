"""Why a cell is as it is."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import product
from typing import Any

import numpy as np

from lifestore import engine
from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Location, Region, Rule, neighbourhoods
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.grid import Grid
from lifestore.history.events import Created, Edited, Forked
from lifestore.native.cones import Order
from lifestore.notebook import tabular
from lifestore.queries.cones import cones
from lifestore.queries.log import told
from lifestore.queries.segments import segments
from lifestore.queries.walk import Progress, frames_of, part_of
from lifestore.storage.reader import Reader


class Reason(StrEnum):
    BIRTH = "birth"
    SURVIVAL = "survival"
    UNDERPOPULATION = "underpopulation"
    OVERCROWDING = "overcrowding"
    DEATH = "death"
    STAYS_DEAD = "stays dead"
    EDIT = "edit"
    START = "start"


@tabular("block")
@dataclass(frozen=True)
class Explanation:
    """`neighbours` and the 3x3 `block` are of a step before, so generation 0 has none.

    `edit` is what the log says of the edit that made the generation, if one did, and `is_flipped`
    whether that changed this cell. Under a rule with letters, `arrangement` is that of the
    neighbours, such as "2i".
    """

    alive: bool
    neighbours: int | None
    reason: Reason
    since: int
    block: Grid | None = field(default=None, repr=False)
    edit: dict[str, Any] | None = None
    arrangement: str | None = None
    is_flipped: bool = False


def why(reader: Reader, cell: Location, number: int, progress: Progress | None) -> Explanation:
    grid = part_of(reader, number, place := Region(*cell, 1, 1))
    alive = grid.is_alive(cell)
    edit, is_flipped = _edit_behind(reader, cell, number, alive)
    if number == 0:
        reason = Reason.EDIT if edit else Reason.START
        return Explanation(alive, None, reason, 0, edit=edit, is_flipped=is_flipped)
    block = _block(part_of(reader, number - 1, place.grown(1)), cell)
    was_alive = (1, 1) in block
    rule, bits = grid.rule, sum(256 >> (3 * y + x) for x, y in block)
    neighbours = int(neighbourhoods.neighbours(rule.neighbourhood)[bits])
    has_letters = rule.is_isotropic and not (rule.is_totalistic or rule.neighbourhood)
    arrangement = f"{neighbours}{neighbourhoods.letters()[bits]}" if has_letters else None
    reason = Reason.EDIT if edit else _verdict(rule, was_alive, alive, neighbours)
    since = _since(reader, place, number, alive, progress) if alive == was_alive else number
    return Explanation(alive, neighbours, reason, since, block, edit, arrangement, is_flipped)


def _edit_behind(
    reader: Reader, cell: Location, number: int, alive: bool
) -> tuple[dict[str, Any] | None, bool]:
    """The edit that decided a cell, and whether it flipped it.

    In a fork or after a step, an edit decides only the cells that it flipped.
    """
    while (entry := reader.timeline.event_range(number).entry).is_by_hand:
        if isinstance(entry.event, Created):
            break
        if isinstance(edit := entry.event, Edited) and cell not in edit.flips.unpacked():
            details = None if edit.note.stepped else told(reader.timeline, edit)[1]
            return details, False
        if isinstance(entry.event, Forked):
            reader = Reader(reader.timeline.rows_of(entry.event.parent), reader.stepper)
            if reader.grid(number).is_alive(cell) == alive:
                continue
        return told(reader.timeline, entry.event)[1], True
    return None, False


def _block(grid: engine.Grid, cell: Location) -> Grid:
    def lives(x: int, y: int) -> bool:
        if torus := torus_of(grid):
            x, y = x % torus.width, y % torus.height
        return (x, y) in grid

    places = product(range(3), repeat=2)
    return Grid("3x3", [(x, y) for x, y in places if lives(cell.x + x - 1, cell.y + y - 1)])


def _verdict(rule: Rule, was_alive: bool, alive: bool, neighbours: int) -> Reason:
    if not was_alive:
        return Reason.BIRTH if alive else Reason.STAYS_DEAD
    if alive:
        return Reason.SURVIVAL
    if rule.survival and neighbours < min(rule.survival):
        return Reason.UNDERPOPULATION
    if rule.survival and neighbours > max(rule.survival):
        return Reason.OVERCROWDING
    return Reason.DEATH


def _since(
    reader: Reader, place: Region, number: int, alive: bool, progress: Progress | None
) -> int:
    border = MovingBoxes.of(place, only_edges=True)
    for first, last, period in reversed(list(segments([reader], 0, number - 1, REACH, border))):
        first = last + 1 - period if period else first
        for cone in cones(reader, first, last, place, Order(is_backward=True, period=1)):
            since = 0
            for frames in frames_of(reader, cone):
                if len(otherwise := np.flatnonzero(frames.cropped(place).populations() != alive)):
                    since = frames.first + int(otherwise[-1]) + 1
                if progress:
                    progress(frames.last)
            if since:
                return since
    return 0
