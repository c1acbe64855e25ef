"""Any rule as a short list of muxes, which NumPy and the kernels both run.

A mux, or multiplexer, takes each bit from one of two rows of words, as a third row says. The list
is a binary decision diagram: it asks about the nine cells of a block in a fixed order, and asks
equal questions only once. It is data and not code, so a new rule needs no compiler.

The rows lie in one array of words, the workspace, and a mux names them by where they start. First
come a tile's three columns of neighbours: west, own and east, each with the row above and the row
below. Then come a row of zeros, a row of ones, and the results of the muxes.
"""

import numpy as np

from lifestore.engine.geometry import Ints
from lifestore.engine.neighbourhoods import Outcomes
from lifestore.engine.tiles import SIDE

STRIDE = SIDE + 8
WEST, OWN, EAST, ZEROS, ONES, _FIRST_FREE = range(0, 6 * STRIDE, STRIDE)
CELLS = [column + row for row in range(3) for column in (WEST, OWN, EAST)]
"""Where the rows of each of a block's cells start, in reading order."""

# Orders in which to ask about the cells.
# The best of these comes within a fifth of the best of all orders, for most rules.
_ORDERS = "012356784", "135702684", "402681357", "417350826"


def muxes_of(outcomes: Outcomes) -> Ints:
    """For each mux, where its result, its condition, its yes and its no start."""
    return _placed(min((_diagram(outcomes, order) for order in _ORDERS), key=len))


def workspace(muxes: Ints) -> np.ndarray:
    words = np.zeros(max(int(muxes.max(initial=0)), ONES) + STRIDE, np.uint64)
    words[ONES:_FIRST_FREE] = ~np.uint64(0)
    return words


def _diagram(outcomes: Outcomes, order: str) -> list[tuple[int, int, int]]:
    """Each mux's condition, yes and no. The result of mux n is known as `~n`."""
    cells = [int(digit) for digit in order]
    nodes = np.where(outcomes, ONES, ZEROS).reshape((2,) * 9).transpose(cells).ravel().tolist()
    made: dict[tuple[int, int, int], int] = {}

    def node(condition: int, yes: int, no: int) -> int:
        if (yes, no) == (ONES, ZEROS):
            return condition
        if yes == no:
            return yes
        return made.setdefault((condition, yes, no), ~len(made))

    for cell in reversed(cells):
        pairs = zip(nodes[::2], nodes[1::2], strict=True)
        nodes = [node(CELLS[cell], yes, no) for no, yes in pairs]
    only_copies = ONES, nodes[0], ZEROS  # For a rule whose outcome is just one of the nine cells.
    return list(made) or [only_copies]


def _placed(diagram: list[tuple[int, int, int]]) -> Ints:
    """Give each result a row of the workspace.

    A row is used again once no later mux reads it, so that all stay in the processor's cache.
    """
    last_reader = {source: n for n, sources in enumerate(diagram) for source in sources}
    free = [_FIRST_FREE + n * STRIDE for n in reversed(range(len(diagram)))]
    place: dict[int, int] = {}
    muxes = []
    for n, sources in enumerate(diagram):
        place[~n] = free.pop()
        muxes.append([place[~n], *(place.get(source, source) for source in sources)])
        free += [place[source] for source in sources if source < 0 and last_reader[source] == n]
    return np.array(muxes)
