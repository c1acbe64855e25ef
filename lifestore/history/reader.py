"""Reading any generation: from its snapshot, its twin in a cycle, or an earlier snapshot."""

import struct
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Area, Grid, Location
from lifestore.engine.tiles import Tiles
from lifestore.errors import DamageError
from lifestore.formats.pattern import Origin, Symbols
from lifestore.history.snapshots import CHAIN, checksum
from lifestore.history.timeline import Span, Timeline
from lifestore.storage import codec
from lifestore.storage.queries import Snapshot

# Recent generations are kept, up to 32 MB of them, so that stepping either way is cheap.
_KEPT_TILES = 1 << 16
_KEPT_AT_LEAST, _KEPT_AT_MOST = 4, 2 * CHAIN
# Above this population, a whole chain of rows is too much to fetch at once.
_CROWDED = 3_000_000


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

    @property
    def population(self) -> int:
        return self.grid.population

    @property
    def cells(self) -> list[Location]:
        return self.grid.cells

    def to_numpy(self, region: Area | None = None) -> NDArray[np.uint8]:
        return self.grid.to_numpy(region)

    def _repr_png_(self) -> bytes | None:
        return self.grid._repr_png_()


def damaged(owner: Timeline, generation: int, problem: str) -> DamageError:
    return DamageError(
        f"Generation {generation} of {owner.name!r} is damaged: {problem}. "
        "`life verify --repair` rebuilds it from the events."
    )


def check_figures(owner: Timeline, first: int, last: int, rows: Sequence[Sequence[Any]]) -> None:
    """Raise unless these sound rows, as `Queries.figures` has them, run from `first` to `last`."""
    expected, problem = first, "its snapshot is missing"
    with suppress(TypeError, struct.error):  # Damage can change a value's type.
        for generation, population, births, deaths, check, digest in rows:
            if generation != expected:
                break
            problem = "its figures fail their checksum"
            if check != checksum(owner.id, (generation, population, births, deaths), digest):
                break
            expected, problem = expected + 1, "its snapshot is missing"
    if expected <= last:
        raise damaged(owner, expected, problem)
    if len(rows) != last - first + 1:
        raise damaged(owner, last, "it is followed by a row that does not belong there")


class Reader:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._kept: OrderedDict[int, Tiles] = OrderedDict()
        self._kept_tiles = 0
        self._page: dict[tuple[int, int], Snapshot] = {}

    def generation(self, world: str, number: int) -> Generation:
        span, grid = self._resolved(number), self.grid(number)
        if span.event.stored_by(span.first) == span.first:
            row = self._row(span, span.first)
            births, deaths = row.births, row.deaths
        else:
            born, died, _ = self.grid(span.first - 1).diff(grid)
            births, deaths = born.population, died.population
        symbols, origin = self.timeline.symbols, self.timeline.origin
        return Generation(world, number, grid, births, deaths, span.event.is_edit, symbols, origin)

    def grid(self, number: int) -> Grid:
        span = self.nearest_stored(number)
        at, target = span.first, self._resolved(number).first
        if at < target:
            at = max((kept for kept in self._kept if at < kept <= target), default=at)
        try:
            grid = self.timeline.blank.holding(self._tiles(span, at))
        except DamageError as error:
            self._page = {}  # It may be repaired before the next try.
            raise DamageError(
                f"Cannot read generation {number} of {self.timeline.name!r}. {error}"
            ) from None
        # The generation before is kept as well, for the births and deaths.
        for stop in range(max(at + 1, target - 1), target + 1):
            grid, at = grid.step(stop - at), stop
            self._keep(at, grid.tiles)
        return grid

    def nearest_stored(self, number: int) -> Span:
        """The span that starts at the snapshot from which a generation is read."""
        span = self._resolved(number)
        while (stored := span.event.stored_by(span.first)) != span.first:
            span = self.timeline.span(stored)
        return span

    def _resolved(self, number: int) -> Span:
        span = self.timeline.span(number)
        while cycle := span.event.cycle:
            span = self.timeline.span(cycle.twin(span.first))
        return span

    def _tiles(self, span: Span, generation: int) -> Tiles:
        if generation in self._kept:
            self._kept.move_to_end(generation)
            return self._kept[generation]
        row = self._row(span, generation)
        try:
            if row.base not in (None, generation - 2) or (row.base and generation % CHAIN < 2):
                raise ValueError("not a base")
            tiles = codec.decode(row.cells)
        except ValueError:
            raise damaged(span.owner, generation, "its cells cannot be decoded") from None
        if row.base is not None:
            tiles = self._tiles(span, row.base) ^ tiles
        if tiles.digest != row.digest:
            raise damaged(span.owner, generation, "its cells do not match their digest")
        self._keep(generation, tiles)
        return tiles

    def _row(self, span: Span, generation: int) -> Snapshot:
        owner, event = span.owner, span.event
        if (owner.id, generation) not in self._page:
            size = CHAIN if event.every == 1 and event.population < _CROWDED else 1
            first = generation // size * size
            with owner.database.reading() as queries:
                rows = queries.snapshots(owner.id, first, first + size - 1)
            self._page = {(owner.id, row.generation): row for row in rows}
        row = self._page.get((owner.id, generation))
        check_figures(
            owner, generation, generation, [(*row.figures, row.checksum, row.digest)] if row else []
        )
        return self._page[owner.id, generation]

    def _keep(self, generation: int, tiles: Tiles) -> None:
        self._kept[generation] = tiles
        self._kept_tiles += len(tiles)
        while len(self._kept) > (
            _KEPT_AT_LEAST if self._kept_tiles > _KEPT_TILES else _KEPT_AT_MOST
        ):
            self._kept_tiles -= len(self._kept.popitem(last=False)[1])
