"""A pattern in all its orientations and phases, as what it asks of the cells where it stands."""

from collections import ChainMap
from typing import NamedTuple

from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.look_ahead import OBJECT_KINDS
from lifestore.analysis.objects.matching import TemplateCell
from lifestore.engine import Grid, Location, Size, transforms
from lifestore.engine.geometry import TURNS, Turn
from lifestore.errors import InputError, LimitError
from lifestore.native.tile_runs import step_batches

# A template lists every cell for every step of a period, and there are up to eight for each phase.
MAX_TEMPLATE_CELLS = 3_000_000

_LOOK_AHEAD = 1000


class Template(NamedTuple):
    """Its box starts `left` cells to the right of its first live cell, and in the same row."""

    cells: list[TemplateCell]
    left: int
    size: Size


def templates_of(pattern: Grid) -> list[Template]:
    """No other live cell may touch it. If it repeats, it has to keep its course for a period."""
    if pattern.is_empty:
        raise InputError("There is nothing to find: the pattern has no live cells.")
    if pattern.rule.is_isotropic:
        return list(_templates(pattern, TURNS).values())
    # Each orientation has a course of its own.
    found = (_templates(transforms.turned(pattern, turn), TURNS[:1]) for turn in TURNS)
    return list(ChainMap(*found).values())


def _templates(pattern: Grid, turns: list[Turn]) -> dict[frozenset[tuple[int, int]], Template]:
    fate = fates.of_grid(pattern, _LOOK_AHEAD)
    period = fate.period if fate.kind in OBJECT_KINDS and fate.period else 0
    if 8 * 3 * pattern.population * (period + 1) ** 2 > MAX_TEMPLATE_CELLS:
        raise LimitError(
            f"A pattern of {pattern.population:,} cells and period {period} is too large to find. "
            "Look for a part of it."
        )
    later = (grid for batch in step_batches(pattern, 0, 2 * period) for grid in batch.grids)
    track = [grid.cells for grid in (pattern, *later)]
    templates = {}
    for turn in turns:
        turned = [[turn.of(*cell) for cell in cells] for cells in track]
        for phase in range(max(period, 1)):
            x0, y0 = min(turned[phase], key=lambda cell: cell[::-1])
            phases = [
                {(x - x0, y - y0) for x, y in cells} for cells in turned[phase:][: period + 1]
            ]
            if (shape := frozenset(phases[0])) not in templates:
                templates[shape] = _template(phases)
    return templates


def _template(phases: list[set[tuple[int, int]]]) -> Template:
    cells = []
    for steps, alive in enumerate(phases):
        around = {(x, y) for cell in alive for x, y in Location(*cell).neighbours()}
        asked = [TemplateCell(steps, x, y, (x, y) in alive) for x, y in around | alive]
        # Live cells are rarer than dead ones, so they rule out more, and from farther away.
        cells += sorted(asked, key=lambda c: ((c.dx**2 + c.dy**2) * (1 if c.is_alive else 4), c))
    xs, ys = zip(*phases[0], strict=True)
    return Template(cells[1:], min(xs), Size(max(xs) - min(xs) + 1, max(ys) + 1))
