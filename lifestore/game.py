"""A game in memory, from a picture to a picture. It needs no store."""

from typing import SupportsIndex

from lifestore.engine import Edges, Rule
from lifestore.engine.checks import check_type
from lifestore.formats import picture
from lifestore.formats.parsing import parse_pattern
from lifestore.grid import Grid
from lifestore.history.origin import Symbols


class Game:
    """A grid that steps forward, and prints the way it was typed."""

    def __init__(self, grid: Grid, symbols: Symbols, separator: str, ending: str) -> None:
        self.grid = grid
        self.generation = 0
        self._symbols, self._separator, self._ending = symbols, separator, ending

    def evolve(self, steps: SupportsIndex = 1) -> None:
        self.grid = self.grid.step(steps)
        self.generation += int(steps)

    def render(self) -> str:
        """The grid in the input's symbols, with a final newline only if the input had one."""
        rows = "".join(picture.write(self.grid, self.grid.frame, self._symbols)).splitlines()
        if self._separator:
            rows = [self._separator.join(row) for row in rows]
        return "\n".join(rows) + self._ending

    __str__ = __repr__ = render

    def _repr_png_(self) -> bytes | None:
        return self.grid._repr_png_()


def create_game(
    text: str,
    *,
    edges: Edges | str | None = None,
    rule: Rule | str | None = None,
    alive: str | None = None,
    read_as: str | None = None,
) -> Game:
    """A game of exactly the picture's size, which wraps at the edges unless told otherwise."""
    check_type(text, str, "A game starts from text")
    pattern = parse_pattern(text, alive=alive, read_as=read_as)
    ending = "\n" if text.endswith(("\n", "\r")) else ""
    grid = pattern.as_board().place(edges=edges, rule=rule)
    return Game(grid, pattern.symbols or Symbols(), pattern.separator, ending)
