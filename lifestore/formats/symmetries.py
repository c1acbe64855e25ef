"""How Catagolue makes a symmetric soup out of the 16x16 cells of a seed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.errors import InputError

Cells = NDArray[Any]
"""An [n, y, x] array of soups."""

ASYMMETRIC = "C1"
_SIDE = 16
_OBLONGS = {"C1": (16, 16), "8x32": (8, 32), "4x64": (4, 64), "2x128": (2, 128), "1x256": (1, 256)}


def _upside_down(cells: Cells) -> Cells:
    return cells[:, ::-1]


def _mirrored(cells: Cells) -> Cells:
    return cells[:, :, ::-1]


def _half_turn(cells: Cells) -> Cells:
    return cells[:, ::-1, ::-1]


def _quarter_turn(cells: Cells) -> Cells:
    return np.rot90(cells, axes=(1, 2))


# The height and width of a canvas, and the images of it that are laid over it in turn.
_CANVASES: dict[str, tuple[int, int, list[Callable[[Cells], Cells]]]] = {
    "C2_1": (31, 31, [_half_turn]),
    "C2_2": (32, 31, [_half_turn]),
    "C2_4": (32, 32, [_half_turn]),
    "C4_1": (31, 31, [_quarter_turn, _half_turn]),
    "C4_4": (32, 32, [_quarter_turn, _half_turn]),
    "D2_+1": (31, 16, [_upside_down]),
    "D2_+2": (32, 16, [_upside_down]),
    "D2_x": (16, 16, []),
    "D4_+1": (31, 31, [_upside_down, _mirrored]),
    "D4_+2": (31, 32, [_upside_down, _mirrored]),
    "D4_+4": (32, 32, [_upside_down, _mirrored]),
    "D4_x1": (31, 31, [_half_turn]),
    "D4_x4": (32, 32, [_half_turn]),
    "D8_1": (31, 31, [_upside_down, _mirrored]),
    "D8_4": (32, 32, [_upside_down, _mirrored]),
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
    height, width, images = _CANVASES[symmetry]
    if symmetry == "C2_2" and seed.startswith("l_"):
        height, width = width, height
    canvas = np.zeros((len(soups), height, width), np.uint8)
    is_diagonal = symmetry.startswith(("D2_x", "D4_x", "D8"))
    canvas[:, -_SIDE:, -_SIDE:] = _across_diagonal(np.triu(soups)) if is_diagonal else soups
    if symmetry.startswith("D4_x"):
        canvas[:, -_SIDE:, :_SIDE] |= _mirrored(_across_diagonal(np.tril(soups)))
    for image in images:
        canvas = canvas | image(canvas)
    return canvas


def _across_diagonal(triangles: Cells) -> Cells:
    both: Cells = triangles | triangles.transpose(0, 2, 1)
    return both
