"""Stepping tiles in NumPy.

Life spreads by at most one cell a step. So the tiles within 64 cells of a live one are all that can
matter for 64 steps. Those tiles are laid out once, and then stepped together. That is a tile run.
"""

import numpy as np

from lifestore.engine import circuit, limits
from lifestore.engine.circuit import Word
from lifestore.engine.geometry import Ints
from lifestore.engine.layout import Layout, Space
from lifestore.engine.limits import check_near, check_tiles
from lifestore.engine.muxes import EAST, ONES, OWN, WEST, ZEROS
from lifestore.engine.rule import Rule
from lifestore.engine.rule_circuit import circuit_of
from lifestore.engine.tiles import FULL_ROW, SIDE, Tiles, Words, place_of

# Past this many tiles, runs are short. They are laid out more often, but scattered cells then do
# not need all eight tiles around them, which would take nine times the memory.
_MANY_TILES, _SHORT_RUN = 50_000, 8


def stepped(tiles: Tiles, space: Space, rule: Rule, steps: int) -> Tiles:
    while steps and (tiles or rule.has_b0):
        keys, length = next_tile_run(tiles, space, steps)
        layout, rows = space.layout(keys), tiles.rows_at(keys)
        for _ in range(length):
            rows = next_rows(rows, layout, rule)
        tiles, steps = Tiles.pruned(keys, rows), steps - length
        check_tile_run(tiles, space, length)
    return tiles


def next_tile_run(tiles: Tiles, space: Space, steps: int) -> tuple[Ints, int]:
    """The keys of the tiles that the first run towards so many steps involves, and its length."""
    length = min(steps, SIDE if len(tiles) < _MANY_TILES else _SHORT_RUN)
    keys = space.reach(tiles, length)
    if length > 1 and _is_near_the_limit(keys, space):
        return space.reach(tiles, 1), 1  # So that it stops exactly at the limit.
    return keys, length


def check_tile_run(tiles: Tiles, space: Space, length: int) -> None:
    """Refuse the tiles that a run has led to, if tiles cannot hold them."""
    check_tiles(len(tiles))
    if length == 1 and _is_near_the_limit(tiles.keys, space):
        check_near(tiles.bounds)


def _is_near_the_limit(keys: Ints, space: Space) -> bool:
    return (
        not space.size and np.abs(place_of(keys)).max(initial=0) >= limits.MAX_TILE_POSITION // SIDE
    )


def next_rows(rows: Words, layout: Layout, rule: Rule) -> Words:
    """Every slot of a layout, one step later."""
    slots = np.concatenate([rows, np.zeros((1 + layout.border_slots, SIDE), np.uint64)])
    if layout.border_slots:
        _fill_border(slots.ravel(), layout.copies)
    step = _by_adder if rule.is_totalistic else _by_muxes
    later: Words = step(rule, *slots.take(layout.gather), *layout.edge_bits)
    return later & layout.inside


def _fill_border(words: Words, copies: Ints) -> None:
    (into, source), (into_bit, source_bit) = copies.T // SIDE, (copies.T % SIDE).view(np.uint64)
    np.bitwise_or.at(words, into, (words[source] >> source_bit & np.uint64(1)) << into_bit)


def _above_at_below(rows: Words) -> tuple[Words, Words, Words]:
    return rows[:, :-2], rows[:, 1:-1], rows[:, 2:]


def _by_adder(rule: Rule, west: Words, own: Words, east: Words, *bits: Words) -> Word:
    ones, twos = map(_above_at_below, circuit.row_sums(west, own, east, *bits))
    return circuit.next_row(circuit_of(rule).table, own[:, 1:-1], ones, twos)


def _by_muxes(rule: Rule, west: Words, own: Words, east: Words, *bits: Words) -> Word:
    left, right = circuit.beside(west, own, east, *bits)
    rows: dict[int, Word] = {ZEROS: np.uint64(0), ONES: FULL_ROW}
    for start, column in (WEST, left), (OWN, own), (EAST, right):
        rows.update(enumerate(map(np.ascontiguousarray, _above_at_below(column)), start))
    for result, condition, yes, no in circuit_of(rule).muxes.tolist():
        rows[result] = circuit.choose(rows[condition], rows[yes], rows[no])
    return rows[result]
