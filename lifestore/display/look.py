"""How a picture is to look. This is apart from `images`, which is slow to import."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, SupportsIndex

from lifestore.engine.checks import check_count
from lifestore.errors import Advice, InputError, Keyword

Colour = tuple[int, ...]

# In pixels. Grid lines would cover most of a smaller cell.
_SMALLEST_GRID_CELL = 3
# A comma between two colours, and not one inside the brackets of rgb(0,0,0).
_COMMA_OUTSIDE_BRACKETS = r",(?![^(]*\))"


class Look(NamedTuple):
    """The pixels to a cell, whether to draw grid lines, and the colours of live and dead cells."""

    cell: SupportsIndex | None = None
    grid: bool = False
    colors: str | Sequence[str] | None = None

    @property
    def is_bare(self) -> bool:
        """Whether to leave out the legend: a size without lines suits a program reading pixels."""
        return self.cell is not None and not self.grid

    def check(self, format: str | None) -> None:
        """Refuse what is wrong whatever the picture, before any work is done for one."""
        for name, value in self._asdict().items():
            is_given = value is not None and value is not False
            if is_given and format not in ("png", "gif"):
                raise InputError("", Advice("{} is only for a PNG or a GIF.", Keyword(name)))
        # Each of these raises an error if its value is wrong.
        self.chosen_cell()
        self.chosen_colours()

    def chosen_cell(self) -> int | None:
        if self.cell is None:
            return None
        if self.grid:
            return check_count(self.cell, "The size of a cell in a grid", least=_SMALLEST_GRID_CELL)
        return check_count(self.cell, "The size of a cell", least=1)

    def chosen_colours(self) -> tuple[Colour, Colour] | None:
        """The colour of live cells and that of dead ones, or None if they were not given."""
        if (names := self.colors) is None:
            return None
        from PIL import ImageColor

        if isinstance(names, str):
            names = re.split(_COMMA_OUTSIDE_BRACKETS, names)
        with suppress(ValueError, TypeError, AttributeError):
            alive, dead = (ImageColor.getrgb(name.strip())[:3] for name in names)
            if max(*alive, *dead) <= 255:
                return alive, dead
        raise InputError(
            "Expected a colour for live cells and one for dead ones, such as 'black,white' or "
            f"'#ffd700,navy', but got {self.colors!r}."
        )
