"""Population as bars of block characters."""

from collections.abc import Sequence
from itertools import pairwise
from math import log2

from lifestore.queries.stats import Figures
from lifestore.queries.summary import Summary
from lifestore.text import figure

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def bars(values: Sequence[int], top: int, rows: int) -> list[str]:
    """A column for each value, from 0 up to `top`. Anything above 0 shows."""
    # In eighths of a row, rounded up.
    heights = [-(-value * rows * 8 // max(top, 1)) for value in values]
    return [
        "".join(_EIGHTHS[min(max(height - 8 * row, 0), 8)] for height in heights)
        for row in reversed(range(rows))
    ]


def chart(summary: Summary, columns: int, rows: int) -> list[tuple[str, str]]:
    """The lines of a chart with axes, each as its label and its bars."""
    top = summary.maximum.population
    margin = len(figure(top))
    highs = _fitted(summary.highs, max(columns - margin - 2, 1))
    lines = [
        (f"{figure(top)} ┤" if row == 0 else f"{'':{margin}} │", line)
        for row, line in enumerate(bars(highs, top, rows))
    ]
    axis = f"{0:{margin}} └" + "─" * len(highs)
    first, last = f"{summary.first:,}", f"{summary.last:,}"
    both_fit = len(first + last) < len(highs)
    ends = first + last.rjust(len(highs) - len(first)) if both_fit else first
    return [*lines, (axis, ""), (f"{'':{margin}}  {ends}", "")]


def growth_chart(figures: Sequence[Figures], columns: int, rows: int) -> list[tuple[str, str]]:
    """The same for the powers of two, with a logarithmic scale of population too.

    The scale reaches at least the square of the last generation, so that quadratic growth climbs
    to the top, and linear growth about half way.
    """
    first, last = (row.generation.bit_length() - 1 for row in (figures[0], figures[-1]))
    top = max(2 * last, *(row.population.bit_length() for row in figures))
    eighths = 8 * rows
    heights = [round(log2(row.population + 1) * eighths / max(top, 1)) for row in figures]
    margin = len(f"2^{top}")
    heights = _fitted(heights, max(columns - margin - 2, 1))
    lines = [
        (f"2^{top} ┤" if row == 0 else f"{'':{margin}} │", line)
        for row, line in enumerate(bars(heights, eighths, rows))
    ]
    axis = f"{1:{margin}} └" + "─" * len(heights)
    start = f"2^{first}"
    ends = start + f"2^{last}".rjust(len(heights) - len(start)) if last > first else start
    return [*lines, (axis, ""), (f"{'':{margin}}  {ends}", "")]


def _fitted(values: Sequence[int], width: int) -> list[int]:
    """Few values are each repeated equally. Of too many, each column shows its greatest."""
    count = len(values)
    if count <= width:
        return [value for value in values for _ in range(width // count)]
    cuts = [column * count // width for column in range(width + 1)]
    return [max(values[start:stop]) for start, stop in pairwise(cuts)]
