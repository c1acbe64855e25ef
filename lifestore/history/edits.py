"""Changes that someone makes to a generation by hand."""

from dataclasses import dataclass

from lifestore.engine import Grid, Pair
from lifestore.engine.grid import births_and_deaths
from lifestore.errors import InputError
from lifestore.formats.pattern import Pattern
from lifestore.history.events import EditNote


def check_placeable(pattern: object, at: Pair | None) -> None:
    if at is not None and pattern is None:
        raise InputError("A position places a pattern, but there is none to place.")


@dataclass(frozen=True)
class Edit:
    """The changes are made in this order: restore, stamp, then set and clear."""

    alive: list[Pair]
    dead: list[Pair]
    pattern: Pattern | None
    at: Pair | None
    restore: tuple[int, Grid] | None

    def __post_init__(self) -> None:
        check_placeable(self.pattern, self.at)

    def __bool__(self) -> bool:
        return bool(self.alive or self.dead or self.pattern or self.restore)

    def applied(self, before: Grid) -> tuple[Grid, EditNote]:
        restored, grid = self.restore or (None, before)
        if self.pattern:
            grid |= self.pattern.place(grid.size, edges=grid.edges, rule=grid.rule, at=self.at)
        grid = grid.with_cells(self.alive, self.dead)
        stamped = self.pattern.origin.source if self.pattern else None
        return grid, EditNote(*births_and_deaths(before, grid), restored, stamped)
