"""How Catagolue makes a symmetric soup out of the 16x16 cells of a seed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import Turn
from lifestore.errors import InputError

Cells = NDArray[Any]
"""An [n, y, x] array of soups."""

ASYMMETRIC = "C1"
_SIDE = 16
_OBLONGS = {"C1": (16, 16), "8x32": (8, 32), "4x64": (4, 64), "2x128": (2, 128), "1x256": (1, 256)}

_UPSIDE_DOWN = Turn(swaps=False, across=1, down=-1)
_MIRROR = Turn(swaps=False, across=-1, down=1)
_HALF_TURN = Turn(swaps=False, across=-1, down=-1)
_QUARTER_TURN = Turn(swaps=True, across=1, down=-1)
_TRANSPOSE = Turn(swaps=True, across=1, down=1)

# The height and width of a canvas, and the turned copies of it that are laid over it, in order.
_CANVASES: dict[str, tuple[int, int, list[Turn]]] = {
    "C2_1": (31, 31, [_HALF_TURN]),
    "C2_2": (32, 31, [_HALF_TURN]),
    "C2_4": (32, 32, [_HALF_TURN]),
    "C4_1": (31, 31, [_QUARTER_TURN, _HALF_TURN]),
    "C4_4": (32, 32, [_QUARTER_TURN, _HALF_TURN]),
    "D2_+1": (31, 16, [_UPSIDE_DOWN]),
    "D2_+2": (32, 16, [_UPSIDE_DOWN]),
    "D2_x": (16, 16, []),
    "D4_+1": (31, 31, [_UPSIDE_DOWN, _MIRROR]),
    "D4_+2": (31, 32, [_UPSIDE_DOWN, _MIRROR]),
    "D4_+4": (32, 32, [_UPSIDE_DOWN, _MIRROR]),
    "D4_x1": (31, 31, [_HALF_TURN]),
    "D4_x4": (32, 32, [_HALF_TURN]),
    "D8_1": (31, 31, [_UPSIDE_DOWN, _MIRROR]),
    "D8_4": (32, 32, [_UPSIDE_DOWN, _MIRROR]),
}
SYMMETRIES = *_OBLONGS, *_CANVASES


def symmetry_named(text: str) -> str:
    """Catagolue files the searches of graphics cards under G and H. Their soups are C's and D's."""
    for name in SYMMETRIES:
        if str(text).lower() in (name.lower(), name.replace("C", "G").replace("D", "H").lower()):
            return name
    raise InputError(f"There is no symmetry {text}, only {', '.join(SYMMETRIES)}.")


def made_symmetric(soups: Cells, symmetry: str, seed: str) -> Cells:
    """Catagolue lays the canvas of C2_2 on its side for the seeds that start with `l_`."""
    if symmetry in _OBLONGS:
        return soups.reshape(-1, *_OBLONGS[symmetry])
    height, width, turns = _CANVASES[symmetry]
    if symmetry == "C2_2" and seed.startswith("l_"):
        height, width = width, height
    canvas = np.zeros((len(soups), height, width), np.uint8)
    is_diagonal = symmetry.startswith(("D2_x", "D4_x", "D8"))
    canvas[:, -_SIDE:, -_SIDE:] = _across_diagonal(np.triu(soups)) if is_diagonal else soups
    if symmetry.startswith("D4_x"):
        canvas[:, -_SIDE:, :_SIDE] |= _MIRROR.of_array(_across_diagonal(np.tril(soups)))
    for turn in turns:
        canvas = canvas | turn.of_array(canvas)
    return canvas


def _across_diagonal(triangles: Cells) -> Cells:
    both: Cells = triangles | _TRANSPOSE.of_array(triangles)
    return both
