"""Apgcodes, the names that Catagolue gives to objects, such as `xq4_153` for the glider.

After the prefix, a picture is cut into bands of 5 rows, joined by `z`. Each column of a band is one
base-32 digit, with its top row counting 1. Runs of zeros are shortened, or dropped at the end.
The code is the shortest of these over all phases and orientations, and then the first in order.
"""

import hashlib
import re
from collections.abc import Iterable

import numpy as np

from lifestore.engine import Grid, Ints, transforms

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_BAND, _LONGEST_RUN = 5, 39
# An object that is larger in every phase has no picture in its code.
LARGEST_AREA, _LONGEST_TEXT = 40_000, 1280

_CODE = re.compile(r"(?:x[spq]\d+|start)_((?:y[0-9a-z]|[0-9a-xz])+)")
_SPELLING = bytes.maketrans(bytes(range(32)), _DIGITS[:32].encode())


def encode(period: int, population: int, moves: bool, phases: Iterable[tuple[Ints, Ints]]) -> str:
    """The code of an object, from the x and the y of its cells in each phase of its period."""
    prefix = f"{'q' if moves else 'p'}{period}" if moves or period > 1 else f"s{population}"
    text = _least(text for phase in phases for text in _texts(*phase))
    return f"x{prefix}_{text}" if text else f"ov_{prefix}"


def of_start(x: Ints, y: Ints) -> str:
    """A code in the same manner for cells that do not repeat. It is lifestore's own."""
    return f"start_{_least(_texts(x, y))}"


def _least(texts: Iterable[str]) -> str:
    least = min(texts, key=lambda text: (len(text), text), default="")
    return least if len(least) <= _LONGEST_TEXT else ""


def _texts(x: Ints, y: Ints) -> Iterable[str]:
    x, y = x - x.min(), y - y.min()
    width, height = int(x.max()) + 1, int(y.max()) + 1
    if (width + 2) * (height + 2) > LARGEST_AREA:
        return
    for across, down, columns, rows in (x, y, width, height), (y, x, height, width):
        for row in down, rows - 1 - down:
            places, bands = row // _BAND * columns + across, -(-rows // _BAND)
            digits = np.bincount(places, 1 << row % _BAND, bands * columns).astype(np.uint8)
            text = digits.tobytes().translate(_SPELLING).decode()
            lines = [text[start : start + columns] for start in range(0, len(text), columns)]
            for way in 1, -1:
                joined = "z".join([line[::way].rstrip("0") for line in lines])
                yield re.sub("00+", _shortened, joined)


def _shortened(zeros: re.Match[str]) -> str:
    full, rest = divmod(len(zeros[0]), _LONGEST_RUN)
    return "yz" * full + (("", "0", "w", "x")[rest] if rest < 4 else f"y{_DIGITS[rest - 4]}")


def decode(code: str) -> Grid | None:
    """The cells of a code that has a picture, with their top left at 0,0."""
    if not (match := _CODE.fullmatch(code)):
        return None
    cells, x, top = [], 0, 0
    for item in re.findall("y.|.", match[1]):
        if item == "z":
            x, top = 0, top + _BAND
        elif item[0] in "wxy":
            x += {"w": 2, "x": 3}.get(item) or 4 + _DIGITS.index(item[1])
        else:
            cells += [(x, top + row) for row in range(_BAND) if _DIGITS.index(item) >> row & 1]
            x += 1
    return transforms.at_the_origin(Grid(None, cells))


def of_growth(populations: Ints, period: int) -> str:
    """The code for some periods of a population that gains the same in each."""
    gains = populations[period:] - populations[:-period]
    least = next(q for q in range(1, period + 1) if (gains[q:] == gains[:-q]).all())
    steps = (populations[least : least + period] - populations[:period]).tolist()
    total, squares, cubes = (sum(step**power for step in steps) for power in (1, 2, 3))
    moments = hashlib.md5(f"{squares}#{cubes}".encode(), usedforsecurity=False)
    return f"yl{period}_{least}_{total}_{moments.hexdigest()}"
