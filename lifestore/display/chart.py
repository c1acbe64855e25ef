"""Population as bars of block characters."""

from collections.abc import Sequence
from itertools import pairwise
from math import log2

from lifestore.display.console import ALIVE, BORDER, Console
from lifestore.queries.stats import Figures
from lifestore.text import figure

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_MOST_ROWS = 14
# The rows of the screen that are left free for the text around a chart.
_ROWS_AROUND = 8


def bars(values: Sequence[int], top: int, rows: int) -> list[str]:
    """A column for each value, from 0 up to `top`. Anything above 0 shows."""
    # In eighths of a row, rounded up.
    heights = [-(-value * rows * 8 // max(top, 1)) for value in values]
    return [
        "".join(_EIGHTHS[min(max(height - 8 * row, 0), 8)] for height in heights)
        for row in reversed(range(rows))
    ]


def print_chart(
    console: Console, highs: Sequence[int], first: int, last: int, most_rows: int = _MOST_ROWS
) -> None:
    """Bars for the equal parts of a range, from 0 up to the highest."""
    scale, ends = ("0", figure(max(highs))), (f"{first:,}", f"{last:,}")
    _print_with_axes(console, highs, max(highs), _rows(console, most_rows), scale, ends)


def print_growth_chart(console: Console, figures: Sequence[Figures]) -> None:
    """The same for the powers of two, with a logarithmic scale of population too.

    The scale reaches at least the square of the last generation, so that quadratic growth climbs
    to the top, and linear growth about half way.
    """
    first, last = (row.generation.bit_length() - 1 for row in (figures[0], figures[-1]))
    top = max(2 * last, *(row.population.bit_length() for row in figures))
    rows = _rows(console, _MOST_ROWS)
    eighths = 8 * rows
    heights = [round(log2(row.population + 1) * eighths / max(top, 1)) for row in figures]
    scale, ends = ("1", f"2^{top}"), (f"2^{first}", f"2^{last}" if last > first else "")
    _print_with_axes(console, heights, eighths, rows, scale, ends)


def _rows(console: Console, most: int) -> int:
    return min(max(console.height - _ROWS_AROUND, 2), most)


def _print_with_axes(
    console: Console,
    values: Sequence[int],
    top: int,
    rows: int,
    scale: tuple[str, str],
    ends: tuple[str, str],
) -> None:
    """`scale` labels the bottom and the top, and `ends` the left and the right."""
    (lowest, highest), (first, last) = scale, ends
    margin = len(highest)
    heights = _fitted(values, max(console.width - margin - 2, 1))
    lines = [
        (f"{highest} ┤" if row == 0 else f"{'':{margin}} │", line)
        for row, line in enumerate(bars(heights, top, rows))
    ]
    axis = f"{lowest:>{margin}} └" + "─" * len(heights)
    both_fit = last and len(first + last) < len(heights)
    below = first + last.rjust(len(heights) - len(first)) if both_fit else first
    lines += [(axis, ""), (f"{'':{margin}}  {below}", "")]
    console.draw([[(label, BORDER), (line, ALIVE)] for label, line in lines])


def _fitted(values: Sequence[int], width: int) -> list[int]:
    """Few values are each repeated equally. Of too many, each column shows its greatest."""
    count = len(values)
    if count <= width:
        return [value for value in values for _ in range(width // count)]
    cuts = [column * count // width for column in range(width + 1)]
    return [max(values[start:stop]) for start, stop in pairwise(cuts)]
