"""A generation as users have it: its grid, its figures, and what a picture of it should show."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lifestore import engine
from lifestore.engine import Area, Location
from lifestore.formats.pattern import Pattern, with_details, with_source
from lifestore.grid import Grid, public, small_picture
from lifestore.history.endings import Escape
from lifestore.history.events import JUMP
from lifestore.history.origin import Origin, Symbols
from lifestore.members import redirecting, refusing
from lifestore.storage.reader import Reader

if TYPE_CHECKING:
    from lifestore.analysis.fate.settling import Decomposition


class MainPart(NamedTuple):
    """The part of a settled world that pictures show, while ships fly away from it."""

    cells: Grid
    decomposition: "Decomposition"

    def ships_when_proved(self) -> engine.Grid:
        """The other parts, as they were when the world was proved to have settled."""
        proved = self.decomposition.generation
        return self.decomposition.at(proved) - self.decomposition.main_part(proved)


Changes = tuple[int, int] | Callable[[], tuple[int, int]]
"""Births and deaths or, after a jump, the work of counting them."""


def _when_read(getter: Callable[["Generation"], int]) -> int:
    """For a field that is worked out only when it is read. pandas shows no plain property."""
    return cast(int, property(getter))


@redirecting(
    (Grid, "generation.grid"),
    generation="generation.number",
    show="print(generation)",
    save="lifestore.save(generation, file)",
    to_rle="lifestore.render(generation, 'rle')",
    shape="generation.to_numpy().shape",
)
@refusing(length="generation.population", index="generation.grid.is_alive((x, y))")
@dataclass(frozen=True)
class Generation:
    """A numbered place in a world's history. `edited` means not one step from the last."""

    world: str
    number: int
    grid: Grid
    births: int = field(default=_when_read(lambda self: self._counted()[0]), init=False, hash=False)
    deaths: int = field(default=_when_read(lambda self: self._counted()[1]), init=False, hash=False)
    edited: bool = False
    symbols: Symbols = field(default=Symbols(), repr=False)
    population: int = field(
        default=_when_read(lambda self: self.grid.population), init=False, repr=False, compare=False
    )
    _origin: InitVar[Origin] = field(default=Origin())
    _changes: InitVar[Changes] = (0, 0)
    _main_part: InitVar[MainPart | None] = None

    def __post_init__(
        self, _origin: Origin, _changes: Changes, _main_part: MainPart | None
    ) -> None:
        vars(self).update(_origin=_origin, _changes=_changes, _main_part=_main_part)

    def _counted(self) -> tuple[int, int]:
        if callable(changes := vars(self)["_changes"]):
            changes = vars(self)["_changes"] = changes()
        return cast(tuple[int, int], changes)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_changes": self._counted()}

    @property
    def cells(self) -> list[Location]:
        return self.grid.cells

    def to_numpy(self, region: Area | None = None) -> NDArray[np.uint8]:
        return self.grid.to_numpy(region)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.grid.__array__(dtype)

    def _as_pattern(self) -> Pattern:
        pattern = with_details(Pattern.of(self.grid), symbols=self.symbols)
        return with_source(pattern, f"{self.world}@{self.number}")

    def __str__(self) -> str:
        return small_picture(self.grid, self.symbols) or repr(self)

    def _repr_png_(self) -> bytes | None:
        main_part = main_part_of(self)
        return (main_part.cells if main_part else self.grid)._repr_png_()


def origin_of(generation: Generation) -> Origin:
    """Where its world's first cells came from."""
    return cast(Origin, vars(generation)["_origin"])


def main_part_of(generation: Generation) -> MainPart | None:
    return cast(MainPart | None, vars(generation)["_main_part"])


def read_generation(reader: Reader, world: str, number: int) -> Generation:
    entry = reader.timeline.event_range(number).entry
    changes: Changes = reader.stored_changes(number) or partial(reader.counted_changes, number)
    is_in_a_jump = entry.every == JUMP and not reader.timeline.setup.blank.size
    if callable(changes) and not is_in_a_jump:  # The generation before is on the way to this one.
        changes = changes()
    grid = reader.grid(number)
    escape = escape_of(reader, number)
    return generation_from(reader, world, number, grid, changes, escape, entry.is_edit)


def escape_of(reader: Reader, number: int) -> Escape | None:
    """The escape that a generation is known to be part of. A later run may yet find one."""
    ending = None if reader.timeline.setup.blank.size else reader.timeline.ending_at(number)
    return ending if isinstance(ending, Escape) else None


def generation_from(
    reader: Reader,
    world: str,
    number: int,
    grid: engine.Grid,
    changes: Changes,
    escape: Escape | None,
    edited: bool = False,
) -> Generation:
    setup = reader.timeline.setup
    main_part = _main_part(reader, escape, number) if escape and number >= escape.start else None
    return Generation(
        world, number, public(grid), edited, setup.symbols, setup.origin, changes, main_part
    )


def _main_part(reader: Reader, escape: Escape, number: int) -> MainPart | None:
    decomposition = reader.decomposition(escape)
    if len(decomposition.velocities) <= 1:  # It all moves together, so a picture can show it all.
        return None
    return MainPart(public(decomposition.main_part(number)), decomposition)
