"""How a picture is to look. This is apart from `images`, which is slow to import."""

from collections.abc import Sequence
from typing import NamedTuple, SupportsIndex

from lifestore.errors import Advice, InputError, Keyword

Colour = tuple[int, ...]


class Look(NamedTuple):
    """The pixels to a cell, whether to draw grid lines, and the colours of live and dead cells."""

    cell: SupportsIndex | None = None
    grid: bool = False
    colors: str | Sequence[str] | None = None

    @property
    def is_bare(self) -> bool:
        """A size without lines asks for the cells alone, as a program that reads pixels needs."""
        return self.cell is not None and not self.grid

    def check(self, format: str | None) -> None:
        for name, value in self._asdict().items():
            if value is not None and value is not False and format not in ("png", "gif"):
                raise InputError("", Advice("{} is only for a PNG or a GIF.", Keyword(name)))
