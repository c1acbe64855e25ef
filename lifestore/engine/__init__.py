"""The pure engine: grids, rules and a step in NumPy. It has no threads, files or compiler."""

from lifestore.engine.geometry import Area, Edges, Ints, Location, Pair, Region, Size
from lifestore.engine.grid import Grid
from lifestore.engine.rule import CONWAY, Rule

__all__ = ["CONWAY", "Area", "Edges", "Grid", "Ints", "Location", "Pair", "Region", "Rule", "Size"]
