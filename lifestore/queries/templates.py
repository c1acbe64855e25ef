"""What a pattern asks of the cells where it stands, for each of its orientations and phases.

A template lists the cells that must live, and those around them, which must be dead. For an object
it does so for every step of a period, so five cells are a glider only if they go on to fly like
one. Places are counted from the anchor, which is the first live cell of the top row.
"""

from collections import ChainMap
from typing import NamedTuple

from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.look_ahead import OBJECT_KINDS
from lifestore.analysis.objects.matching import TemplateCell
from lifestore.engine import Grid, Location, Size, transforms
from lifestore.engine.geometry import TURNS, Turn
from lifestore.errors import InputError, LimitError
from lifestore.native.tile_runs import frames_from

# A template lists every cell for every step of a period, and there are up to eight for each phase.
MAX_TEMPLATE_CELLS = 3_000_000

# A pattern that does not repeat within so many steps is sought only as it is.
_LOOK_AHEAD = 1000

_Cells = set[tuple[int, int]]


class Template(NamedTuple):
    """`left` is the x of its box, counted from the anchor, and so is 0 or less."""

    cells: list[TemplateCell]
    left: int
    size: Size


def templates_of(pattern: Grid) -> list[Template]:
    if pattern.is_empty:
        raise InputError("There is nothing to find: the pattern has no live cells.")
    if pattern.rule.is_isotropic:
        return list(_templates(pattern, TURNS).values())
    # Under this rule a turned pattern may behave differently, so each is stepped by itself.
    found = (_templates(transforms.turned(pattern, turn), TURNS[:1]) for turn in TURNS)
    return list(ChainMap(*found).values())


def _templates(pattern: Grid, turns: list[Turn]) -> dict[frozenset[tuple[int, int]], Template]:
    """By their live cells, so that a symmetrical pattern has no template twice."""
    fate = fates.of_grid(pattern, _LOOK_AHEAD)
    period = fate.period if fate.kind in OBJECT_KINDS and fate.period else 0
    # With the dead cells around it, a pattern has about three times its population.
    cells_in_each = 3 * pattern.population * (period + 1)
    most_templates = len(TURNS) * (period + 1)
    if most_templates * cells_in_each > MAX_TEMPLATE_CELLS:
        raise LimitError(
            f"A pattern of {pattern.population:,} cells and period {period} is too large to find. "
            "Look for a part of it."
        )
    # Two periods, so that a whole one follows each phase.
    generations = [grid.cells for grid in frames_from(pattern, 2 * period + 1)]
    templates = {}
    for turn in turns:
        turned = [[turn.of(*cell) for cell in cells] for cells in generations]
        for phase in range(max(period, 1)):
            anchor_y, anchor_x = min((y, x) for x, y in turned[phase])
            phases = [
                {(x - anchor_x, y - anchor_y) for x, y in cells}
                for cells in turned[phase : phase + period + 1]
            ]
            shape = frozenset(phases[0])
            if shape not in templates:
                templates[shape] = _template(phases)
    return templates


def _template(phases: list[_Cells]) -> Template:
    cells = []
    for steps, alive in enumerate(phases):
        around = {(x, y) for cell in alive for x, y in Location(*cell).neighbours()}
        asked = [TemplateCell(steps, x, y, (x, y) in alive) for x, y in around | alive]
        cells += sorted(asked, key=_testing_order)
    xs, ys = zip(*phases[0], strict=True)
    size = Size(max(xs) - min(xs) + 1, max(ys) + 1)
    # The first cell is the anchor. Only live cells are tried as anchors, so it needs no test.
    return Template(cells[1:], min(xs), size)


def _testing_order(cell: TemplateCell) -> tuple[int, TemplateCell]:
    """The nearest first. Live cells are rarer and rule out more, so they count as half as far."""
    distance_squared = cell.dx**2 + cell.dy**2
    return distance_squared if cell.is_alive else 4 * distance_squared, cell
