"""The pure engine: grids, rules and a step in NumPy. It has no threads, compiler or side effects.

The rules of Life are at the top of `rule.py`.

Read `grid.py` next. A `Grid` is a size, edges, a `Rule` and its live cells, which `tiles.py` holds
as squares of 64x64, or `tree.py` as a quadtree. `cells.py` chooses between the two.

`stepping.py` steps tiles with the bitwise circuit of `circuit.py`, or for a rule that is not B/S,
with `muxes.py`. `layout.py` says which tiles take part, and how they meet at plain edges. A world
on one of the other `surfaces.py`, or under a B0 rule, is stepped whole, as `whole_space.py` lays it
out. `frames.py` holds many consecutive grids at once, for questions about history.
"""

from lifestore.engine.geometry import Area, Edges, Ints, Location, Pair, Region, Size
from lifestore.engine.grid import Grid
from lifestore.engine.rule import CONWAY, Rule

__all__ = ["CONWAY", "Area", "Edges", "Grid", "Ints", "Location", "Pair", "Region", "Rule", "Size"]
