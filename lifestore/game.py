"""A game in memory, from a picture to a picture. It needs no store."""

from contextlib import suppress
from typing import Any, Never, SupportsIndex

from numpy.typing import DTypeLike, NDArray

from lifestore.engine import Edges, Pair, Rule
from lifestore.engine.checks import check_type
from lifestore.errors import InputError, LifeError, lacking
from lifestore.formats import picture
from lifestore.formats.builtin import builtin_pattern
from lifestore.formats.parsing import State, as_pattern, parse_pattern
from lifestore.formats.pattern import INSTEAD_OF_KEYWORDS, Pattern, details_of, with_details
from lifestore.grid import Grid
from lifestore.history.origin import Symbols
from lifestore.members import check_keywords, redirecting, refusing

_WITH_HISTORY = "Store(':memory:').create(name, game)"


@redirecting(
    (Grid, "game.grid"),
    step="game.evolve()",
    run="game.evolve()",
    show="print(game)",
    save="lifestore.save(game, file)",
    copy="copy.copy(game)",
    reset="create_game(text)",
    history=_WITH_HISTORY,
    undo=_WITH_HISTORY,
)
@refusing(length="game.generation", index="game.grid.is_alive((x, y))")
class Game:
    """A grid that steps forward, and prints the way it was typed."""

    def __init__(
        self, grid: Grid, symbols: Symbols | None = None, separator: str = "", ending: str = ""
    ) -> None:
        check_type(grid, Grid, "A Game comes from `create_game(text)`, or from a Grid")
        self.grid = grid
        self.generation = 0
        self._symbols, self._separator, self._ending = symbols or Symbols(), separator, ending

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

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.grid.__array__(dtype)

    def _as_pattern(self) -> Pattern:
        return with_details(Pattern.of(self.grid), symbols=self._symbols)

    def _repr_png_(self) -> bytes | None:
        return self.grid._repr_png_()


def create_game(
    text: State,
    *,
    size: Pair | None = None,
    edges: Edges | str | None = None,
    rule: Rule | str | None = None,
    alive: str | None = None,
    read_as: str | None = None,
    **unknown: Never,
) -> Game:
    """A game that wraps at the edges and is exactly the picture's size, unless told otherwise."""
    check_keywords(create_game, unknown, **INSTEAD_OF_KEYWORDS)
    pattern = _typed(text, alive, read_as) if isinstance(text, str) else as_pattern(text)
    ending = "\n" if isinstance(text, str) and text.endswith(("\n", "\r")) else ""
    with lacking("at"):
        grid = pattern.as_board().place(size, edges=edges, rule=rule)
    details = details_of(pattern)
    return Game(grid, details.symbols, details.separator, ending)


def _typed(text: str, alive: str | None, read_as: str | None) -> Pattern:
    try:
        return parse_pattern(text, alive=alive, read_as=read_as)
    except InputError:
        with suppress(LifeError):
            return builtin_pattern(text)
        raise
