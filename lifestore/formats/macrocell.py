"""Reading macrocell, Golly's quadtree. A few lines can hold more cells than any machine does."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lifestore.engine import CONWAY, Grid, Location, Rule, transforms
from lifestore.engine.grid import with_tiles
from lifestore.engine.limits import check_position, check_tiles
from lifestore.engine.tiles import SHIFT, SIDE, Tiles, key_of
from lifestore.errors import InputError
from lifestore.formats.golly_syntax import (
    SPECIAL_STATE,
    error_at,
    lines,
    origin_of,
    report_dropped_marks,
    stated_in,
)
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import WorldOptions

_LEAF = re.compile(r"([.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_NODE = re.compile(r"\d{1,4}(\s+\d{1,9}){4}")
_BITS = str.maketrans(".*", "01")
_BOUNDARY_STATE = 6


class _Node(NamedTuple):
    """A square of side 2**level. Up to a tile's size it has `rows`, and above that, `quarters`."""

    level: int
    tiles: int
    rows: list[int]
    quarters: list["_Node"]


_NOTHING = _Node(0, 0, [0] * SIDE, [])


def detects(text: str) -> bool:
    return bool(re.match(r"\s*\[M2\]", text))


def read(text: str) -> Pattern:
    nodes, notes, world = [_NOTHING], [], WorldOptions()
    has_marks = False
    for offset, line in list(lines(text))[1:]:
        if line.startswith("#FRAME"):
            raise InputError("This is a Golly timeline, not one pattern. Save one frame of it.")
        if line.startswith("#"):
            notes.append(line)
            world = stated_in(notes) if line.startswith(("#R", "#r")) else world
        elif _LEAF.fullmatch(line):
            rows = [int("0" + row[::-1], 2) for row in line.translate(_BITS).split("$")]
            nodes.append(_Node(3, any(rows), (rows + [0] * 8)[:8], []))
        elif _NODE.fullmatch(line):
            level, *parts = map(int, line.split())
            has_marks |= level == 1 and max(parts) > 1
            try:
                nodes.append(_node(level, parts, nodes, world))
            except InputError as error:
                raise error_at(text, offset, str(error)) from None
        else:
            raise error_at(text, offset, "expected a leaf of '.', '*' and '$', or five numbers.")
    if has_marks:
        report_dropped_marks(world)
    cells = _expanded(nodes[-1])
    box = cells.frame
    pattern = Pattern.stating(cells, box, Location(box.x, box.y + 1), stated_in(notes))
    return replace(pattern, origin=origin_of(notes))


def _node(level: int, parts: list[int], nodes: list[_Node], world: WorldOptions) -> _Node:
    if level == 1:  # The four numbers are the states of four cells.
        if max(parts) >= (_BOUNDARY_STATE if world.is_annotated else 2):
            Rule.of(world.rule or CONWAY)  # If that has more states, it is the cause.
            raise InputError(SPECIAL_STATE if world.is_annotated else "a cell of a third state.")
        return _joined(1, [_Node(0, state % 2, [state % 2], []) for state in parts])
    if level < 1 or any(n >= len(nodes) or (n and nodes[n].level != level - 1) for n in parts):
        raise InputError("a node must be made of earlier nodes, one level lower.")
    return _joined(level, [nodes[part] for part in parts])


def _joined(level: int, quarters: list[_Node]) -> _Node:
    tiles = sum(quarter.tiles for quarter in quarters)
    if level > SHIFT:
        return _Node(level, tiles, [], quarters)
    half = 1 << level - 1
    nw, ne, sw, se = (quarter.rows[:half] for quarter in quarters)
    rows = [west | east << half for west, east in zip(nw + sw, ne + se, strict=True)]
    return _Node(level, min(tiles, 1), rows, [])


def _expanded(root: _Node) -> Grid:
    """The root's cells, with its middle at 0,0."""
    check_tiles(root.tiles)
    if not root.tiles:
        return Grid()
    if root.level <= SHIFT:  # It straddles the corners of four tiles.
        corner = -(1 << root.level - 1)
        return transforms.moved(_tiles([(0, 0, root)]), corner, corner)
    corner = -(1 << root.level - 1 - SHIFT)
    found, pending = [], [(corner, corner, root)]
    while pending:
        column, row, node = pending.pop()
        if node.level == SHIFT:
            # A tile's slack, since the cells have yet to move one down. Placing them checks again.
            check_position(max(abs(column), abs(row)) - 1 << SHIFT)
            found.append((column, row, node))
            continue
        half = 1 << node.level - 1 - SHIFT
        for index, quarter in enumerate(node.quarters):
            if quarter.tiles:
                pending.append((column + index % 2 * half, row + index // 2 * half, quarter))
    return _tiles(found)


def _tiles(found: list[tuple[int, int, _Node]]) -> Grid:
    found.sort(key=lambda tile: (tile[1], tile[0]))
    columns, rows, nodes = zip(*found, strict=True)
    words = np.zeros((len(nodes), SIDE), np.uint64)
    for tile, node in zip(words, nodes, strict=True):
        tile[: len(node.rows)] = node.rows
    return with_tiles(Grid(), Tiles(key_of(np.array(columns), np.array(rows)), words))
