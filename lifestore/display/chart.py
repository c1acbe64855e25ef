"""Population as bars of block characters."""

from collections.abc import Sequence

from lifestore.queries.summary import Summary

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def bars(values: Sequence[int], top: int, rows: int) -> list[str]:
    """A column for each value, from 0 up to `top`. Anything above 0 shows."""
    heights = [-(-value * rows * 8 // max(top, 1)) for value in values]
    return [
        "".join(_EIGHTHS[min(max(height - 8 * row, 0), 8)] for height in heights)
        for row in reversed(range(rows))
    ]


def chart(summary: Summary, columns: int, rows: int) -> list[tuple[str, str]]:
    """The lines of a chart with axes, each as its label and its bars."""
    top = summary.maximum.population
    margin = len(f"{top:,}")
    width, parts = max(columns - margin - 2, 1), len(summary.highs)
    if parts <= width:
        highs = [high for high in summary.highs for _ in range(width // parts)]
    else:
        highs = [
            max(summary.highs[i * parts // width : (i + 1) * parts // width]) for i in range(width)
        ]
    lines = [
        (f"{top:,} ┤" if row == 0 else f"{'':{margin}} │", line)
        for row, line in enumerate(bars(highs, top, rows))
    ]
    first, last = f"{summary.first:,}", f"{summary.last:,}"
    ends = first + last.rjust(len(highs) - len(first)) if len(first + last) < len(highs) else first
    return [*lines, (f"{0:{margin}} └" + "─" * len(highs), ""), (f"{'':{margin}}  {ends}", "")]
