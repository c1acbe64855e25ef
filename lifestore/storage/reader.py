"""The cells of any generation: from its snapshot, by stepping to it, or from a world's ending."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lifestore.engine import Grid
from lifestore.engine.grid import births_and_deaths
from lifestore.errors import DamageError, within
from lifestore.history.endings import Escape
from lifestore.native.grid_cache import GridCache
from lifestore.native.stepper import Stepper
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.timeline import EventRange, Timeline
from lifestore.storage.world_rows import WorldRows

if TYPE_CHECKING:
    from lifestore.analysis.fate.settling import Decomposition

# Recent generations are kept, so that stepping either way is cheap.
_KEPT_BYTES = 32_000_000
# Above this population, a whole chain of rows is too much to fetch at once.
_MOST_CELLS_TO_FETCH_AHEAD = 3_000_000


class Reader:
    def __init__(self, rows: WorldRows, stepper: Stepper) -> None:
        self.rows, self.timeline, self.stepper = rows, Timeline(rows), stepper
        self._cache = GridCache(stepper, _KEPT_BYTES)
        self._fetched: dict[tuple[int, int], Snapshot] = {}
        self._last_decomposition: tuple[Escape, Decomposition] | None = None

    def grid(self, number: int) -> Grid:
        wanted = self.timeline.original(number)
        ending = wanted.entry.ending
        if isinstance(ending, Escape) and not wanted.is_stored:
            return self._cache.get(number, number, lambda: self.decomposition(ending).at(number))
        stored = self.timeline.nearest_stored(number)
        try:
            return self._cache.get(
                wanted.first, stored.first, lambda: self._decoded(stored, stored.first)
            )
        except DamageError as error:
            self._fetched = {}  # It may be repaired before the next try.
            raise within(f"Cannot read generation {number} of {self.rows.name!r}.", error) from None

    def before(self, number: int) -> Grid:
        """The generation before one, which for generation 0 is all dead."""
        return self.grid(number - 1) if number else self.timeline.setup.blank

    def stored_changes(self, number: int) -> tuple[int, int] | None:
        """A generation's births and deaths, if its snapshot has them."""
        event_range = self.timeline.original(number)
        if not event_range.is_stored:
            return None
        self.grid(number)  # This reports any damage, and the caller wants the cells anyway.
        _, births, deaths = self._row(event_range, event_range.first).figures
        return None if births == chain.UNCOUNTED else (births, deaths)

    def counted_changes(self, number: int) -> tuple[int, int]:
        """The same, from the cells. After a jump, that takes another."""
        first = self.timeline.original(number).first
        return births_and_deaths(self.grid(first - 1), self.grid(number))

    def decomposition(
        self, escape: Escape, grid_at: Callable[[int], Grid] | None = None
    ) -> "Decomposition":
        """The objects of a settled world. `grid_at` is for generations not yet in the store."""
        from lifestore.analysis.fate.settling import decomposition_of  # Most worlds never need it.

        if self._last_decomposition and self._last_decomposition[0] == escape:
            return self._last_decomposition[1]
        grid = (grid_at or self.grid)(escape.end)
        found = decomposition_of(grid, escape.end, escape.period, self.stepper)
        if not found:
            raise DamageError(
                f"World {self.rows.name!r} is damaged: it has not settled by {escape.end}."
            )
        self._last_decomposition = escape, found
        return found

    def _decoded(self, event_range: EventRange, generation: int) -> Grid:
        def base(number: int) -> Grid:
            return self._cache.get(number, number, lambda: self._decoded(event_range, number))

        return chain.decoded(
            event_range.owner, self._row(event_range, generation), self.timeline.setup.blank, base
        )

    def _row(self, event_range: EventRange, generation: int) -> Snapshot:
        """A checked row. The rest of its chain is fetched too, since its bases are there."""
        owner, entry = event_range.owner, event_range.entry
        if (owner.id, generation) not in self._fetched:
            is_small = entry.result.population < _MOST_CELLS_TO_FETCH_AHEAD
            size = chain.LENGTH if entry.every == 1 and is_small else 1
            first = generation // size * size
            rows = owner.snapshots(first, first + size - 1)
            self._fetched = {(owner.id, row.generation): row for row in rows}
        row = self._fetched.get((owner.id, generation))
        chain.check_figures(owner, generation, generation, [row.without_cells] if row else [])
        return self._fetched[owner.id, generation]
