"""Reading any generation: from its snapshot, from its like in a cycle, or by stepping to it."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lifestore.analysis import fate as fates
from lifestore.analysis.future import Future
from lifestore.analysis.settling import Settlement, Settling, settlement_of
from lifestore.engine import Area, Grid, Location, bulk
from lifestore.engine.grid import births_and_deaths, lifted
from lifestore.engine.stepping import Stepper
from lifestore.errors import DamageError
from lifestore.formats.pattern import Origin, Symbols
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.world_rows import WorldRows
from lifestore.worlds.timeline import Span, Timeline

# Recent generations are kept, so that stepping either way is cheap.
_KEPT_BYTES = 32_000_000
_KEPT_AT_LEAST, _KEPT_AT_MOST = 4, 2 * chain.LENGTH
# Above this population, a whole chain of rows is too much to fetch at once.
_CROWDED = 3_000_000


class Focus(NamedTuple):
    """The part of a settled world that pictures show, while ships fly away from it."""

    cells: Grid
    period: int


@dataclass(frozen=True)
class Generation:
    """A numbered place in a world's history. `edited` means not one step from the last."""

    world: str
    number: int
    grid: Grid
    births: int
    deaths: int
    edited: bool
    symbols: Symbols = field(repr=False)
    origin: Origin = field(repr=False)
    _focus: Focus | None = field(default=None, repr=False, compare=False)

    @property
    def population(self) -> int:
        return self.grid.population

    @property
    def cells(self) -> list[Location]:
        return self.grid.cells

    def to_numpy(self, region: Area | None = None) -> NDArray[np.uint8]:
        return self.grid.to_numpy(region)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.grid.__array__(dtype)

    def _repr_png_(self) -> bytes | None:
        return (self._focus.cells if self._focus else self.grid)._repr_png_()


def focus_of(generation: Generation) -> Focus | None:
    return generation._focus


class Reader:
    def __init__(self, rows: WorldRows, stepper: Stepper) -> None:
        self.rows, self.timeline, self.stepper = rows, Timeline(rows), stepper
        self._kept: OrderedDict[int, Grid] = OrderedDict()
        self._kept_bytes = 0
        self._page: dict[tuple[int, int], Snapshot] = {}
        self._settled: tuple[Settling, Settlement] | None = None
        self._unsettled: tuple[int, int] | None = None

    def generation(self, world: str, number: int) -> Generation:
        span, setting = self._resolved(number), self.timeline.setting
        if not span.entry.ending and span.entry.stored_by(span.first) == span.first:
            grid, (births, deaths) = self.grid(number), self._row(span, span.first)[2:4]
        else:  # In this order, the later is one step from the earlier.
            before, grid = self.grid(span.first - 1), self.grid(number)
            births, deaths = births_and_deaths(before, grid)
        figures, focus = (births, deaths, span.entry.is_edit), self._focus(span, number, grid)
        return Generation(world, number, grid, *figures, setting.symbols, setting.origin, focus)

    def stepped_to(
        self, like: Generation, number: int, grid: Grid, births: int, deaths: int
    ) -> Generation:
        """A generation of this world that the caller has stepped to."""
        focus = None if grid.size else self._focus(self.timeline.span(number), number, grid)
        return Generation(
            like.world, number, grid, births, deaths, False, like.symbols, like.origin, focus
        )

    def _focus(self, span: Span, number: int, grid: Grid) -> Focus | None:
        place = span.owner.id, span.entry.number
        if grid.size or place == self._unsettled:  # One look serves all of an event's generations.
            return None
        ending = self.timeline.ending_at(span.last)
        if not isinstance(ending, Settling):
            self._unsettled = place
        elif number >= ending.start and len((settled := self.settlement(ending)).velocities) > 1:
            return Focus(settled.focus(number), settled.period)
        return None

    def settlement(
        self, settling: Settling, grid_at: Callable[[int], Grid] | None = None
    ) -> Settlement:
        """The objects of a settled world."""
        if not (self._settled and self._settled[0] == settling):
            grid, (_, period, end) = (grid_at or self.grid)(settling.end), settling
            if not (found := settlement_of(grid, end, period, self.stepper)):
                raise DamageError(
                    f"World {self.rows.name!r} is damaged: it has not settled by {end}."
                )
            self._settled = settling, found
        return self._settled[1]

    def grid(self, number: int) -> Grid:
        wanted = self._resolved(number)
        if isinstance(ending := wanted.entry.ending, Settling):
            return self._kept.get(number) or self._keep(number, self.settlement(ending).at(number))
        span = self.nearest_stored(number)
        at, target = span.first, wanted.first
        if at < target:
            at = max((kept for kept in self._kept if at < kept <= target), default=at)
        try:
            grid = self._stored(span, at)
        except DamageError as error:
            self._page = {}  # It may be repaired before the next try.
            raise error.within(f"Cannot read generation {number} of {self.rows.name!r}.") from None
        return grid if at == target else self._keep(target, self.stepper.step(grid, target - at))

    def before(self, number: int) -> Grid:
        """The generation before one, which for generation 0 is all dead."""
        return self.grid(number - 1) if number else self.timeline.setting.blank

    def fate(self, number: int, limit: int, region: Area | None) -> fates.Fate:
        if region is not None:
            alone = Future(lifted(self.grid(number), region), self.stepper, number)
            return fates.fate(alone, limit, since=number)
        if isinstance(ending := self.timeline.ending_at(number), Settling):
            return fates.of_settlement(self.settlement(ending), ending.start, number)
        future = Future(self.grid(number), self.stepper, number, past=self.grid)
        return fates.fate(future, limit, since=self.timeline.span(number).entry.last_edit)

    def nearest_stored(self, number: int) -> Span:
        """The span that starts at the snapshot from which a generation is read, unless settled."""
        span = self._resolved(number)
        while not span.entry.ending and (stored := span.entry.stored_by(span.first)) != span.first:
            span = self.timeline.span(stored)
        return span

    def _resolved(self, number: int) -> Span:
        span = self.timeline.span(number)
        while cycle := span.entry.cycle:
            span = self.timeline.span(cycle.first_like(span.first))
        return span

    def _stored(self, span: Span, generation: int) -> Grid:
        if generation in self._kept:
            self._kept.move_to_end(generation)
            return self._kept[generation]
        row, blank = self._row(span, generation), self.timeline.setting.blank
        grid = chain.grid_of(span.owner, row, blank, partial(self._stored, span))
        return self._keep(generation, grid)

    def _row(self, span: Span, generation: int) -> Snapshot:
        owner, entry = span.owner, span.entry
        if (owner.id, generation) not in self._page:
            size = chain.LENGTH if entry.every == 1 and entry.result.population < _CROWDED else 1
            first = generation // size * size
            rows = owner.snapshots(first, first + size - 1)
            self._page = {(owner.id, row.generation): row for row in rows}
        row = self._page.get((owner.id, generation))
        chain.check_figures(owner, generation, generation, [row[:-2]] if row else [])
        return self._page[owner.id, generation]

    def _keep(self, generation: int, grid: Grid) -> Grid:
        self._kept[generation] = grid
        self._kept_bytes += bulk.weight(grid)
        while len(self._kept) > (
            _KEPT_AT_LEAST if self._kept_bytes > _KEPT_BYTES else _KEPT_AT_MOST
        ):
            self._kept_bytes -= bulk.weight(self._kept.popitem(last=False)[1])
        return grid
