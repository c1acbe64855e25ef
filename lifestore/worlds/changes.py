"""Changes that someone makes to a generation by hand."""

from collections.abc import Iterable
from typing import TypedDict

from lifestore.engine import Area, Grid, Pair
from lifestore.engine.checks import check_type
from lifestore.engine.grid import births_and_deaths, surface_of
from lifestore.errors import Advice, InputError, Keyword
from lifestore.formats import stamps as stamping
from lifestore.formats.parsing import State, as_pattern
from lifestore.formats.pattern import Pattern
from lifestore.formats.stamps import Stamps, source_of
from lifestore.history.events import EditNote


class Changes(TypedDict, total=False):
    """The keywords that `World.edit` and `World.fork` share, for an `Edit`."""

    toggle: Iterable[Pair]
    clear: Iterable[Area]
    pattern: State | None
    at: Pair | None
    stamps: Stamps


def check_placeable(pattern: object, at: Pair | None) -> None:
    if at is not None and pattern is None:
        raise InputError("A position places a pattern, but there is none to place.")


def _listed(cells: Iterable[Pair]) -> list[Pair]:
    if isinstance(cells, str | Pattern):
        advice = Advice("For a name, text or a pattern, give {}.", Keyword("pattern"))
        raise InputError("Single cells come as a list such as [(3, 4), (5, 6)].", advice)
    check_type(cells, Iterable, "Cells come as a list such as [(3, 4), (5, 6)]")
    return list(cells)


class Edit:
    """The changes are made in this order: restore, clear rectangles, stamp, then single cells."""

    def __init__(
        self,
        alive: Iterable[Pair] = (),
        dead: Iterable[Pair] = (),
        *,
        toggle: Iterable[Pair] = (),
        clear: Iterable[Area] = (),
        pattern: State | None = None,
        at: Pair | None = None,
        stamps: Stamps = (),
        restore: tuple[int, Grid] | None = None,
    ) -> None:
        check_placeable(pattern, at)
        check_type(clear, Iterable, "Rectangles come as a list such as ['0,0,4x4']")
        self._alive, self._dead, self._toggle = map(_listed, (alive, dead, toggle))
        self._clear = [clear] if isinstance(clear, str) else list(clear)
        self._pattern = None if pattern is None else as_pattern(pattern)
        self._at = at
        self._stamps = stamping.as_stamps(stamps)
        self._restore = restore

    def __bool__(self) -> bool:
        cells = self._alive or self._dead or self._toggle or self._clear
        return bool(cells or self._pattern or self._stamps or self._restore)

    def applied(self, before: Grid, stepped: bool = False) -> tuple[Grid, EditNote]:
        """The changed grid, and what the log should say of the change."""
        restored, grid = self._restore or (None, before)
        for region in self._clear:
            grid -= grid.cropped(region)
        sources = [source_of(stamp) for stamp in self._stamps]
        if self._pattern:
            grid |= self._pattern.place(
                grid.size, edges=surface_of(grid), rule=grid.rule, at=self._at
            )
            sources.insert(0, self._pattern.origin.source)
        grid = stamping.stamped(grid, self._stamps)
        grid = grid.with_cells(self._alive, self._dead, toggle=self._toggle)
        stamped = stamping.in_words(sources) or None
        return grid, EditNote(*births_and_deaths(before, grid), restored, stamped, stepped)
