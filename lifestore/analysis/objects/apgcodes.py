"""Apgcodes, the names that Catagolue gives to objects, such as `xq4_153` for the glider.

After the prefix, a picture is cut into bands of 5 rows, joined by `z`. Each column of a band is one
base-32 digit, with its top row counting 1. Runs of zeros are shortened, or dropped at the end.
The code is the shortest of these over all phases and orientations, and then the first in order.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from math import ceil

import numpy as np

from lifestore.engine import Grid, Ints, transforms

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_BAND = 5
# A run of zeros is written as 0, w or x for 1 to 3 of them, and as y0 to yz for 4 to 39.
_SHORT_RUNS = "", "0", "w", "x"
_LONGEST_RUN = 39
# An object that is larger in every phase has no picture in its code.
LARGEST_AREA, _LONGEST_TEXT = 40_000, 1280

_CODE = re.compile(r"(?:x[spq]\d+|start)_((?:y[0-9a-z]|[0-9a-xz])+)")
_SPELLING = bytes.maketrans(bytes(range(32)), _DIGITS[:32].encode())


def encode(period: int, population: int, moves: bool, phases: Iterable[tuple[Ints, Ints]]) -> str:
    """The code of an object, from the x and the y of its cells in each phase of its period."""
    if moves:
        prefix = f"q{period}"
    elif period > 1:
        prefix = f"p{period}"
    else:
        prefix = f"s{population}"
    text = _least(text for phase in phases for text in _texts(*phase))
    return f"x{prefix}_{text}" if text else f"ov_{prefix}"


def is_always_oversized(grid: Grid, period: int) -> bool:
    """Whether an object is sure to be too large for a picture in every phase, judging by one."""
    # Any phase becomes this one within a period, and spreads by at most a cell in each step.
    width, height = (max(side - 2 * period, 1) for side in grid.frame.size)
    return width * height > LARGEST_AREA


def of_start(x: Ints, y: Ints) -> str:
    """A code in the same manner for cells that do not repeat. It is lifestore's own."""
    return f"start_{_least(_texts(x, y))}"


def _least(texts: Iterable[str]) -> str:
    """The text that goes in the code, or "" if the object is oversized."""
    least = min(texts, key=lambda text: (len(text), text), default="")
    return least if len(least) <= _LONGEST_TEXT else ""


def _texts(x: Ints, y: Ints) -> Iterator[str]:
    """The text of some cells in each of their eight orientations, unless they are too large."""
    x, y = x - x.min(), y - y.min()
    width, height = int(x.max()) + 1, int(y.max()) + 1
    if (width + 2) * (height + 2) > LARGEST_AREA:
        return
    as_given, transposed = (x, y, width, height), (y, x, height, width)
    for across, down, columns, rows in as_given, transposed:
        upside_down = rows - 1 - down
        for row in down, upside_down:
            bands = _bands(across, row, columns, rows)
            yield _joined(bands)
            yield _joined([band[::-1] for band in bands])


def _bands(x: Ints, y: Ints, width: int, height: int) -> list[str]:
    """Each band of a picture, with a digit for every column."""
    band, row_in_band = y // _BAND, y % _BAND
    digit_count = ceil(height / _BAND) * width
    digits = np.bincount(band * width + x, weights=1 << row_in_band, minlength=digit_count)
    text = digits.astype(np.uint8).tobytes().translate(_SPELLING).decode()
    return [text[start : start + width] for start in range(0, len(text), width)]


def _joined(bands: list[str]) -> str:
    return re.sub("00+", _shortened, "z".join([band.rstrip("0") for band in bands]))


def _shortened(zeros: re.Match[str]) -> str:
    full_runs, rest = divmod(len(zeros[0]), _LONGEST_RUN)
    if rest < len(_SHORT_RUNS):
        return "yz" * full_runs + _SHORT_RUNS[rest]
    return "yz" * full_runs + "y" + _DIGITS[rest - len(_SHORT_RUNS)]


def decode(code: str) -> Grid | None:
    """The cells of a code that has a picture, with their top left at 0,0."""
    if not (match := _CODE.fullmatch(code)):
        return None
    cells, x, top = [], 0, 0
    for item in re.findall("y.|.", match[1]):
        if item == "z":
            x, top = 0, top + _BAND
        elif item in _SHORT_RUNS:
            x += _SHORT_RUNS.index(item)
        elif item.startswith("y"):
            x += len(_SHORT_RUNS) + _DIGITS.index(item[1])
        else:
            column = _DIGITS.index(item)
            cells += [(x, top + row) for row in range(_BAND) if (column >> row) & 1]
            x += 1
    return transforms.at_the_origin(Grid(None, cells))


def of_growth(populations: Ints, period: int) -> str:
    """Catagolue's code for linear growth, from the populations of several periods of it.

    The code holds the period, the shortest period of the gains, the sum of one period's gains over
    that shorter distance, and a hash of the sums of their squares and cubes.
    """
    gains = populations[period:] - populations[:-period]
    subperiod = next(n for n in range(1, period + 1) if (gains[n:] == gains[:-n]).all())
    short_gains = (populations[subperiod : subperiod + period] - populations[:period]).tolist()
    total, squares, cubes = (sum(gain**power for gain in short_gains) for power in (1, 2, 3))
    moments = hashlib.md5(f"{squares}#{cubes}".encode(), usedforsecurity=False)
    return f"yl{period}_{subperiod}_{total}_{moments.hexdigest()}"
