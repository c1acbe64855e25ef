"""The name of some cells, found quickly enough to ask of whatever someone types.

Unlike `identify`, this does not look for their fate, and so never waits for a compiled kernel.
"""

import re

from lifestore.analysis.objects import apgcodes, named_objects
from lifestore.engine import Grid, arrays, transforms

# The apgcodes of these tell how they grow, so here they are known by their usual first cells.
_GROWING = {
    "start_ooy4s21182s8wgg80czy712201y03340cy533": "Gosper glider gun",
    "start_w8ab2z51": "Block-laying switch engine",
    "start_2509c8zy5cc": "Glider-producing switch engine",
}


def name_of(cells: Grid) -> str | None:
    """The name of a well-known start, or of an object in any phase, in B3/S23 on the open plane."""
    if cells.frame.area > apgcodes.LARGEST_AREA:
        return None
    start, names = apgcodes.of_start(*arrays.cells(cells)), named_objects.by_apgcode()
    if start in _GROWING:
        return _GROWING[start]
    named = names.get(start) or names.get(_apgcode(cells) or "")
    return named.name if named else None


def _apgcode(cells: Grid) -> str | None:
    """None, unless the cells come back within the longest period that any named object has."""
    periods = re.findall(r"\bx[pq](\d+)_", " ".join(named_objects.by_apgcode()))
    shape, phases = transforms.at_the_origin(cells), [cells]
    for period in range(1, max(map(int, periods)) + 1):
        later = phases[-1].step()
        if later.population == cells.population and transforms.at_the_origin(later) == shape:
            moves = later != cells
            return apgcodes.encode(period, cells.population, moves, map(arrays.cells, phases))
        if later in phases[-2:]:  # It has become something else, and stays so.
            break
        phases.append(later)
    return None
