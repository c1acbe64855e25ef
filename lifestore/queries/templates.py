"""What a pattern asks of the cells where it stands, for each of its orientations and phases.

A template lists the cells that must live, and those around them, which must be dead. For an object
it does so for every step of a period, so five cells are a glider only if they go on to fly like
one. Places are counted from the anchor, which is the first live cell of the top row.
"""

from collections.abc import Iterator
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

# How a stamp asks for each turn. A shape that several turns give gets the words of the first.
_TURN_WORDS = {
    Turn(False, 1, 1): "",
    Turn(True, -1, 1): "rotate=90",
    Turn(False, -1, -1): "rotate=180",
    Turn(True, 1, -1): "rotate=270",
    Turn(False, -1, 1): "flip=x",
    Turn(False, 1, -1): "flip=y",
    Turn(True, -1, -1): "flip=x rotate=90",
    Turn(True, 1, 1): "flip=x rotate=270",
}

_Cells = frozenset[tuple[int, int]]


class Template(NamedTuple):
    """`left` is the x of its box, counted from the anchor, and so is 0 or less.

    `words` make a stamp of the pattern give this shape, as in `phase=1 rotate=90`.
    """

    cells: list[TemplateCell]
    left: int
    size: Size
    words: str


def templates_of(pattern: Grid) -> list[Template]:
    if pattern.is_empty:
        raise InputError("There is nothing to find: the pattern has no live cells.")
    generations = _two_periods(pattern)
    words = _words_by_shape(generations)
    # By their live cells, so that a symmetrical pattern has no template twice.
    templates: dict[_Cells, Template] = {}
    for turn in TURNS:
        if pattern.rule.is_isotropic:
            turned = _turned(generations, turn)
        else:  # A turned pattern may behave differently, and take shapes that no stamp of it has.
            turned = _two_periods(transforms.turned(pattern, turn))
        for phase, shape in enumerate(_shapes(turned)):
            if shape in words and shape not in templates:
                one_period = turned[phase : phase + len(turned) // 2 + 1]
                templates[shape] = _template(_from_the_anchor(one_period), words[shape])
    return list(templates.values())


def _two_periods(pattern: Grid) -> list[_Cells]:
    """So that a whole period follows each phase. What does not repeat has only its start."""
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
    return [frozenset(grid.cells) for grid in frames_from(pattern, 2 * period + 1)]


def _words_by_shape(generations: list[_Cells]) -> dict[_Cells, str]:
    """Each shape that a stamp can give the pattern, which it steps first and then turns."""
    words: dict[_Cells, str] = {}
    for turn, turn_words in _TURN_WORDS.items():
        for phase, shape in enumerate(_shapes(_turned(generations, turn))):
            words.setdefault(shape, f"phase={phase} {turn_words}".strip() if phase else turn_words)
    return words


def _turned(generations: list[_Cells], turn: Turn) -> list[_Cells]:
    return [frozenset(turn.of(*cell) for cell in cells) for cells in generations]


def _shapes(two_periods: list[_Cells]) -> Iterator[_Cells]:
    """Each phase, counted from its own anchor."""
    for cells in two_periods[: max(len(two_periods) // 2, 1)]:
        yield from _from_the_anchor([cells])


def _from_the_anchor(generations: list[_Cells]) -> list[_Cells]:
    """All are counted from the anchor of the first."""
    anchor_y, anchor_x = min((y, x) for x, y in generations[0])
    return [frozenset((x - anchor_x, y - anchor_y) for x, y in cells) for cells in generations]


def _template(phases: list[_Cells], words: str) -> Template:
    cells = []
    for steps, alive in enumerate(phases):
        around = {(x, y) for cell in alive for x, y in Location(*cell).neighbours()}
        asked = [TemplateCell(steps, x, y, (x, y) in alive) for x, y in around | alive]
        cells += sorted(asked, key=_testing_order)
    xs, ys = zip(*phases[0], strict=True)
    size = Size(max(xs) - min(xs) + 1, max(ys) + 1)
    # The first cell is the anchor. Only live cells are tried as anchors, so it needs no test.
    return Template(cells[1:], min(xs), size, words)


def _testing_order(cell: TemplateCell) -> tuple[int, TemplateCell]:
    """The nearest first. Live cells are rarer and rule out more, so they count as half as far."""
    distance_squared = cell.dx**2 + cell.dy**2
    return distance_squared if cell.is_alive else 4 * distance_squared, cell
