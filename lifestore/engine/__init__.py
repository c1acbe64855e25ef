"""Grids and stepping. Pure: it has no clock, and no grid ever changes."""

from lifestore.engine.geometry import Area, Edges, Location, Pair, Region, Size
from lifestore.engine.grid import Diff, Grid
from lifestore.engine.rule import CONWAY, Rule

__all__ = ["CONWAY", "Area", "Diff", "Edges", "Grid", "Location", "Pair", "Region", "Rule", "Size"]
