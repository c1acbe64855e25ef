"""Why a cell is as it is."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import product
from typing import Any

import numpy as np

from lifestore import engine
from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Location, Region, Rule, neighbourhoods
from lifestore.engine.arrays import cells_at
from lifestore.engine.geometry import REACH
from lifestore.grid import Grid
from lifestore.history.events import Created, Edited, Forked
from lifestore.native.cones import Order
from lifestore.notebook import tabular
from lifestore.queries.cones import cones
from lifestore.queries.log import kind_and_details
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
    place = Region(*cell, 1, 1)
    grid = part_of(reader, number, place)
    alive = grid.is_alive(cell)
    edit, is_flipped = _edit_behind(reader, cell, number, alive)
    if number == 0:
        reason = Reason.EDIT if edit else Reason.START
        return Explanation(alive, None, reason, 0, edit=edit, is_flipped=is_flipped)
    block = _block(part_of(reader, number - 1, place.grown(1)), cell)
    was_alive = (1, 1) in block
    neighbours, arrangement = _neighbours_in(block, grid.rule)
    reason = Reason.EDIT if edit else _verdict(grid.rule, was_alive, alive, neighbours)
    since = _since(reader, place, number, alive, progress) if alive == was_alive else number
    return Explanation(alive, neighbours, reason, since, block, edit, arrangement, is_flipped)


def _neighbours_in(block: Grid, rule: Rule) -> tuple[int, str | None]:
    """How many neighbours the middle of a 3x3 block has, and their arrangement if that matters."""
    # The tables take a block as nine bits in reading order, with the top left as the highest.
    bits = sum(1 << (8 - (3 * y + x)) for x, y in block)
    count = int(neighbourhoods.neighbours(rule.neighbourhood)[bits])
    has_letters = rule.is_isotropic and not (rule.is_totalistic or rule.neighbourhood)
    arrangement = f"{count}{neighbourhoods.letters()[bits]}" if has_letters else None
    return count, arrangement


def _edit_behind(
    reader: Reader, cell: Location, number: int, alive: bool
) -> tuple[dict[str, Any] | None, bool]:
    """The log's details of the edit that decided a cell, if one did, and whether it flipped it.

    An edit that took no step decides every cell, since the rule had no say. One that followed a
    step, or was made in forking, decides only the cells that it flipped.
    """
    while True:
        entry = reader.timeline.event_range(number).entry
        event = entry.event
        if not entry.is_by_hand or isinstance(event, Created):
            return None, False
        if not isinstance(event, Forked):
            break
        parent = Reader(reader.timeline.rows_of(event.parent), reader.stepper)
        if parent.grid(number).is_alive(cell) != alive:
            break
        reader = parent  # The fork left this cell alone, so the answer is its parent's.
    _, details = kind_and_details(reader.timeline, event)
    if isinstance(event, Edited) and cell not in event.flips.unpacked():
        return (None if event.note.stepped else details), False
    return details, True


def _block(grid: engine.Grid, cell: Location) -> Grid:
    """The 3x3 cells around one."""
    places = np.array(list(product(range(3), repeat=2)))
    x, y, exists = cells_at(grid, *(places + cell - 1).T)
    lives = [other in grid for other in zip(x, y, strict=True)]
    return Grid("3x3", places[exists & lives].tolist())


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
    """The generation after the latest one before `number` in which a cell was otherwise, or 0."""
    border = MovingBoxes.of(place, only_edges=True)
    backwards = Order(is_backward=True, period=1)
    for first, last, period in reversed(list(segments([reader], 0, number - 1, REACH, border))):
        if period:  # If the cell does not change in the last period, it does not in any.
            first = last + 1 - period
        for cone in cones(reader, first, last, place, backwards):
            # Cones come latest first, but each runs forwards, so its last find is the one wanted.
            since = 0
            for frames in frames_of(reader, cone):
                otherwise = np.flatnonzero(frames.cropped(place).populations() != alive)
                if len(otherwise):
                    since = frames.first + int(otherwise[-1]) + 1
                if progress:
                    progress(frames.last)
            if since:
                return since
    return 0
