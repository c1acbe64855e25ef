"""Macrocell, Golly's quadtree. A few lines can hold more cells than any machine does.

Each line after the header is a square. A leaf is a picture of 8x8 cells. Any other line is a level,
for a side of 2**level, and the numbers of four earlier lines, with 0 for empty. The last line is
the root. That is nearly a `Tree`, so a file is read and written without being expanded.

The middle of the root is at 0,1, since Golly's row 0 is the last one above it.
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import CONWAY, Grid, Rule, tree, tree_transforms
from lifestore.engine.cells import as_tree, in_best_form
from lifestore.engine.grid import cells_of, grid_like
from lifestore.engine.tiles import SHIFT, SIDE, Words, portions
from lifestore.engine.tree import Nodes, Tree, distinct_rows, side_by_side
from lifestore.errors import InputError
from lifestore.formats.golly_syntax import (
    SPECIAL_STATE,
    error_at,
    lines,
    note_lines,
    origin_of,
    report_dropped_marks,
    stated_in,
)
from lifestore.formats.golly_worlds import as_golly_shows, as_it_really_is, cylinder_line, rule_line
from lifestore.formats.pattern import Pattern, stated_pattern
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Origin

_LEAF = re.compile(r"([.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_NODE = re.compile(r"\d{1,4}(\s+\d{1,9}){4}")
_BITS = str.maketrans(".*", "01")
_LEAF_LEVEL = 3
# Under a rule whose further states only mark cells, this one and those after it change the rule.
_BOUNDARY_STATE = 6
# For each byte of a leaf, its row of cells. The lowest bit is the leftmost cell.
_LEAF_ROWS = ["".join(cells[::-1]).rstrip(".") + "$" for cells in product(".*", repeat=8)]


def detects(text: str) -> bool:
    return bool(re.match(r"\s*\[M2\]", text))


def read(text: str) -> Pattern:
    squares, notes, world = _Squares(), [], WorldOptions()
    has_marks = False
    for offset, line in list(lines(text))[1:]:
        if line.startswith("#FRAME"):
            raise InputError("This is a Golly timeline, not one pattern. Save one frame of it.")
        if line.startswith("#"):
            notes.append(line)
            world = stated_in(notes) if line.startswith(("#R", "#r")) else world
        elif _LEAF.fullmatch(line):
            squares.add_leaf(line)
        elif _NODE.fullmatch(line):
            level, *parts = map(int, line.split())
            try:
                if level == 1:  # The four numbers are the states of four cells.
                    has_marks |= max(parts) > 1
                    _check_states(parts, world)
                    squares.add_cells([state % 2 for state in parts])
                else:
                    squares.add_node(level, parts)
            except InputError as error:
                raise error_at(text, offset, str(error)) from None
        else:
            problem = "expected a leaf of '.', '*' and '$', or five numbers. Is the file cut off?"
            raise error_at(text, offset, problem)
    if squares.is_empty:
        _check_whole_header(text, world)
    else:
        squares.check_whole(has_line_end=not text[-1].isdigit())
    if has_marks:
        report_dropped_marks(world)
    cells = grid_like(Grid(), in_best_form(squares.tree()))
    pattern = stated_pattern(cells, cells.frame, cells.frame.corner, stated_in(notes))
    return as_it_really_is(replace(pattern, origin=origin_of(notes)), notes)


def _check_whole_header(text: str, world: WorldOptions) -> None:
    """For an empty pattern, Golly writes a header with the rule, and ends its last line."""
    if world.rule is None or not text.rstrip(" \t").endswith("\n"):
        raise InputError("This macrocell file is cut off: it ends in its header.")
    logging.getLogger(__name__).warning(
        "This macrocell file has only a header. It is an empty pattern, unless it is cut off."
    )


def _check_states(states: list[int], world: WorldOptions) -> None:
    if max(states) >= (_BOUNDARY_STATE if world.is_annotated else 2):
        Rule.of(world.rule or CONWAY)  # If that has more states, it is the cause.
        raise InputError(SPECIAL_STATE if world.is_annotated else "a cell of a third state.")


class _Squares:
    """A file's squares, by their numbers. Up to a leaf's size, one has its cells in one word."""

    def __init__(self) -> None:
        self._levels, self._quarters, self._words = [0], [[0] * 4], [0]

    def _add(self, level: int, quarters: list[int], word: int = 0) -> None:
        self._levels.append(level)
        self._quarters.append(quarters)
        self._words.append(word)

    def add_leaf(self, picture: str) -> None:
        rows = bytes(int("0" + row[::-1], 2) for row in picture.translate(_BITS).split("$"))
        self._add(_LEAF_LEVEL, [0] * 4, int.from_bytes(rows, "little"))

    def add_cells(self, cells: list[int]) -> None:
        self._add(1, [0] * 4, _joined_words(1, cells))

    def add_node(self, level: int, quarters: list[int]) -> None:
        if level == 0 or not all(self._may_be_quarter(number, level) for number in quarters):
            raise InputError("a node must be made of earlier nodes, one level lower.")
        if level <= _LEAF_LEVEL:
            self._add(level, quarters, _joined_words(level, [self._words[n] for n in quarters]))
        else:
            self._add(level, quarters)

    def _may_be_quarter(self, number: int, level: int) -> bool:
        is_earlier = number < len(self._levels)
        return number == 0 or (is_earlier and self._levels[number] == level - 1)

    @property
    def is_empty(self) -> bool:
        return len(self._levels) == 1

    def check_whole(self, has_line_end: bool) -> None:
        """A file that is cut off ends in a square that is only a part of the pattern."""
        if not any(self._quarters[-1]) and self._levels[-1] in (1, _LEAF_LEVEL):
            raise InputError("This macrocell file is cut off: it ends in a leaf, and not a node.")
        if not has_line_end and self._may_lack_digits():
            raise InputError(
                "This macrocell file may be cut off inside its last number, since no line end "
                "follows that. If it is whole, add one."
            )
        is_used = np.zeros(len(self._levels), np.bool_)
        is_used[self._quarters] = True
        is_used[-1] = True  # The root.
        if not is_used.all():
            raise InputError(
                f"This macrocell file is cut off: its last node leaves out {(~is_used).sum():,} of "
                "the earlier ones, so it is not the whole pattern."
            )

    def _may_lack_digits(self) -> bool:
        """Whether the last number is the start of another that could stand in its place."""
        last, level = str(self._quarters[-1][-1]), self._levels[-1] - 1
        others = (str(number) for number, own in enumerate(self._levels) if own == level)
        return any(other != last and other.startswith(last) for other in others)

    def tree(self) -> Tree:
        root_level, to_the_middle = self._levels[-1], 0
        if root_level <= SHIFT:  # Put it in the corner of a tile whose top left is 0,0.
            for level in range(max(root_level, _LEAF_LEVEL) + 1, SHIFT + 1):
                self._add(level, [len(self._levels) - 1, 0, 0, 0])
            self._add(SHIFT + 1, [0, 0, 0, len(self._levels) - 1])
            to_the_middle = -((1 << root_level) // 2)
        quarters, words = np.array(self._quarters, np.int32), np.array(self._words, np.uint64)

        def tiles_of(tiles: Nodes) -> Words:
            leaves = tiles[..., None]  # By tile, y and x.
            for _ in range(_LEAF_LEVEL, SHIFT):
                leaves = side_by_side(quarters[leaves].reshape(*leaves.shape, 2, 2))
            rows_of_leaves = words[leaves].view(np.uint8).reshape(-1, 8, 8, 8, 1)
            rows = np.ascontiguousarray(side_by_side(rows_of_leaves))
            return rows.view(np.uint64).reshape(-1, SIDE)

        height, root = self._levels[-1] - SHIFT, len(quarters) - 1
        cells = tree.built(height, [root], lambda _level, squares: quarters[squares], tiles_of)
        return tree_transforms.moved(cells, to_the_middle, to_the_middle + 1)


def _joined_words(level: int, quarters: list[int]) -> int:
    """A small square from its four quarters. Each row of cells is a byte of a word."""
    nw, ne, sw, se = quarters
    half = 1 << (level - 1)
    top, bottom = nw | (ne << half), sw | (se << half)
    return top | (bottom << (8 * half))


def write(grid: Grid, origin: Origin) -> Iterator[str]:
    yield f"[M2] (lifestore)\n#R {rule_line(grid)}\n{cylinder_line(grid)}"
    yield note_lines(origin)
    width, height = grid.size or (0, 0)
    shown = as_tree(cells_of(as_golly_shows(grid)))
    cells = tree_transforms.moved(shown, -(width // 2), -(height // 2) - 1)
    leaves, *levels = _from_the_leaves_up(cells)
    for part in portions(len(leaves)):
        yield "".join(map(_leaf_line, leaves[1:][part].tolist()))
    # Lines count from 1 through the whole file, and each level's follow those of the one below.
    before_the_level_below, written = 0, len(leaves) - 1
    for level, nodes in enumerate(levels, _LEAF_LEVEL + 1):
        numbers = np.where(nodes, nodes + before_the_level_below, 0)[1:]
        for part in portions(len(numbers)):
            rows = numbers[part].tolist()
            yield "".join(f"{level} {nw} {ne} {sw} {se}\n" for nw, ne, sw, se in rows)
        before_the_level_below, written = written, written + len(numbers)


def _from_the_leaves_up(cells: Tree) -> list[NDArray[Any]]:
    """Levels as a tree has them, but from leaves of 8 bytes each. Row 0 of each is empty space."""
    by_tile_y_and_x = cells.tiles.view(np.uint8).reshape(-1, 8, 8, 8).swapaxes(2, 3)
    leaves, numbers = distinct_rows(by_tile_y_and_x.reshape(-1, 8))
    levels = [leaves]
    for across in 4, 2, 1:
        in_fours = numbers.reshape(-1, across, 2, across, 2).swapaxes(2, 3)
        nodes, numbers = distinct_rows(in_fours.reshape(-1, 4))
        levels.append(nodes)
    return [*levels, numbers[cells.levels[0]], *cells.levels[1:]]


def _leaf_line(rows: list[int]) -> str:
    return "".join([_LEAF_ROWS[row] for row in rows]).rstrip("$") + "$\n"
