"""Aligned columns, which on a terminal are made to fit its width."""

from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from lifestore.display.console import wrapped

_GAP = "  "
_NARROWEST = 12


def aligned(
    rows: list[list[str]], right: tuple[int, ...], spare: tuple[int, ...], room: int | None
) -> list[str]:
    widths = {i: max(map(cell_len, column)) for i, column in enumerate(zip(*rows, strict=True))}
    if room is not None:
        _narrow(widths, right, spare, room)
        rows = [line for row in rows for line in _fitted(row, widths)]
    return [
        _GAP.join(_padded(row[i], width, i in right) for i, width in widths.items()).rstrip()
        for row in rows
    ]


def _narrow(
    widths: dict[int, int], right: tuple[int, ...], spare: tuple[int, ...], room: int
) -> None:
    """Leave out the spare columns in turn, and then take from whichever text is widest."""
    spares = list(spare)
    while sum(widths.values()) + len(_GAP) * (len(widths) - 1) > room:
        texts = [i for i in widths if i not in right and widths[i] > _NARROWEST]
        if spares:
            del widths[spares.pop(0)]
        elif texts:
            widths[max(texts, key=widths.__getitem__)] -= 1
        else:
            return


def _fitted(row: list[str], widths: dict[int, int]) -> list[list[str]]:
    """The last column goes on in further lines, and the others are cut short."""
    cells = [[text] for text in row]
    for i, width in widths.items():
        if cell_len(row[i]) > width:
            is_last = i == len(row) - 1
            cells[i] = wrapped(row[i], width) if is_last else [_cut(row[i], width)]
    return [list(line) for line in zip_longest(*cells, fillvalue="")]


def _cut(text: str, width: int) -> str:
    return f"{set_cell_size(text, width - 3)}..."


def _padded(text: str, width: int, is_right: bool) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if is_right else text + gap
