"""Reading RLE, the format that Life programs share. This is a glider:

    x = 3, y = 3, rule = B3/S23
    bo$2bo$3o!

After the header come items. An item is a tag, `b` for dead, `o` for alive or `$` for the end of a
row, perhaps with a count before it. A file may have a hundred million items, so no Python loop
visits them. Each byte is translated to a small code (`_items`), and NumPy turns batches of codes
into runs of live cells (`_runs`).
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import CONWAY, Grid, Ints, Location, Region, Rule, Size, arrays
from lifestore.engine.limits import MAX_POSITION, check_position
from lifestore.engine.listing import PlacedRuns
from lifestore.errors import InputError
from lifestore.formats.golly_syntax import (
    SPECIAL_STATE,
    error_at,
    lines,
    origin_of,
    report_dropped_marks,
    report_later_patterns,
    stated_in,
)
from lifestore.formats.golly_worlds import as_it_really_is
from lifestore.formats.pattern import Pattern, stated_pattern, with_details
from lifestore.formats.placing import centred
from lifestore.formats.world_options import WorldOptions

_SIZE = re.compile(r"x\s*=\s*(-?\d{1,99})[\s,]*y\s*=\s*(-?\d{1,99})", re.IGNORECASE)
# A paste may have lost its line ends, so that the items start on the header's own line.
_ITEMS_AFTER_HEADER = re.compile(r"(?<![\s=])\s+(?=[\dbo.A\s]*+[$!]|[\dbo.A][\dbo.A\s]{99})")
_LINE_OF_LAST_ITEMS = re.compile(r"^ *[\dbo$]++!", re.MULTILINE)
_RULE_FIELD = re.compile(r"rule\s*=\s*(.*?)([,\s]+[a-z]\w*\s*=.*|[,\s]*)$", re.IGNORECASE)
_LONGEST_HEADER = 1000
_LONGEST_TITLE = 50  # Lines without a `#` that may stand above the header.
# Larger batches need fewer calls of NumPy, and smaller ones stay in the processor's cache.
_BYTES_AT_ONCE = 1 << 17

# A byte's code is a digit's value, or one of these. The patterns below search codes, not text.
_DEAD, _ALIVE, _ROW_END, _STRAY = range(10, 14)
_DIGIT_CODES = bytes(range(10))
_DIGIT, _TAG = b"[%c-%c]" % (0, 9), b"[%c-%c]" % (_DEAD, _ROW_END)
# A 0 with no digit before it, any more 0s, and a tag. Leading with the 0 makes the search fast.
_ZERO_COUNT = rb"\0(?<!%b\0)\0*+%b" % (_DIGIT, _TAG)
_BLANKS = b" \t\n\f\v"


def _start(text: str) -> int | None:
    """Where the header or, without one, the items begin. None if this is not RLE."""
    uncommented = ((offset, line) for offset, line in lines(text) if not line.startswith("#"))
    for number, (offset, line) in enumerate(islice(uncommented, _LONGEST_TITLE)):
        if re.match(r"[xX]\s*=", line):
            return offset
        if number == 0 and re.match(r"[\dbo$ ]++(!|$)", line) and _is_plainly_rle(text[offset:]):
            return offset
    return None


def _is_plainly_rle(text: str) -> bool:
    """Without a header, `3o!`, `bo$2bo` and `2bo` are RLE, but `ooo` and `0o0` are pictures."""
    items, final_mark, _ = text.rstrip().partition("!")
    is_one_row = "\n" not in items and re.search("b|[2-9]o", items)
    has_rows = "$" in items and "o" in items
    return bool(final_mark or has_rows or is_one_row) and not re.search(r"[.*]", items)


def detects(text: str) -> bool:
    return _start(text) is not None


def read(text: str) -> Pattern:
    start = _start(text) or 0
    comments = [line for _, line in lines(text[:start])]
    size, rule, start = _header(text, start)
    stated = _stated_by(rule, comments, text, start)
    corner = _corner_in(comments)
    # The cells start at their corner: from 0,0, a wide pattern would pass the limit on positions.
    left, top = corner or (0, 0)
    cells = cells_in(text, stated, start, (left, top))
    used = Region(left, top, 1, 1).joined(cells.bounds)
    if text.find("!", start) < 0 and used.height < size.height:
        raise InputError(
            f"It is cut off: it has no final '!', and only {used.height} of its {size.height} rows."
        )
    box = used.joined(Region(left, top, *size))
    if stated.size and not Region(left, top, *stated.size).holds(box):
        box = used  # The header claims more room than the world has.
    pattern = stated_pattern(cells, box, corner, stated)
    if stated.size and corner is None:
        pattern = with_details(pattern, position=_as_golly_places(size, used, stated.size))
    return as_it_really_is(replace(pattern, origin=origin_of(comments)), comments)


def cells_in(
    text: str, stated: WorldOptions, start: int = 0, corner: tuple[int, int] = (0, 0)
) -> Grid:
    """The cells of the items from `start` on. MCell and dbLife have such items too."""
    left, top = corner
    runs = _runs(_items(text, start, stated))
    return arrays.from_runs((left + x, top + y, lengths) for x, y, lengths in runs)


def _stated_by(header_rule: str, comments: list[str], text: str, start: int) -> WorldOptions:
    """The header's rule counts first, then a `#r` line even among the items, then the titles."""
    if header_rule.strip():
        stated = WorldOptions.by_rule(header_rule)
    else:
        stated = stated_in(comments + re.findall("#.*", text[start:].partition("!")[0]))
    titles = [line for line in comments if not line.startswith("#")]
    if titles and stated == WorldOptions():
        return WorldOptions.by_lines(titles)
    return stated


def _corner_in(comments: list[str]) -> Location | None:
    """Golly saves a pattern's place in a line such as `#CXRLE Pos=-1,-1`."""
    position = re.search(r"^#CXRLE.*Pos\s*=\s*(\S+,\s*\S+)", "\n".join(comments), re.MULTILINE)
    return Location.of(position[1]) if position else None


def _header(text: str, start: int) -> tuple[Size, str, int]:
    """The size and the rule that the header gives, if there is one, and where the items start."""
    if not (line := re.compile(r"[xX]\s*=.*").match(text, start)):
        return Size(0, 0), "", start
    if not (size := _SIZE.match(line[0])):
        raise error_at(text, start, "the header should read like 'x = 3, y = 3, rule = B3/S23'.")
    items = _ITEMS_AFTER_HEADER.search(line[0], size.end(), _LONGEST_HEADER)
    fields = line[0][size.end() : items.start() if items else None].rstrip()
    if len(fields) > _LONGEST_HEADER:
        raise error_at(text, start, "the header is too long. Put the cells on a line of their own.")
    if fields.strip(", \t") and "=" not in fields:
        raise error_at(text, start + size.end(), "expected a field such as 'rule = B3/S23'.")
    rule = _RULE_FIELD.search(fields)
    width, height = (min(max(int(side), 0), MAX_POSITION) for side in size.groups())
    return Size(width, height), rule[1] if rule else "", start + size.end() + len(fields)


def _as_golly_places(header: Size, used: Region, world: Size) -> Location:
    """Centred by the header's size, or at the top left if that is 0 or too large."""
    frame = Region(0, 0, *world)
    if 0 in header or not frame.holds(Region(0, 0, *header)):
        return frame.corner
    corner = centred(header, world)
    # Golly would lose the cells that a header too small for them pushes over the edge.
    return corner if frame.holds(Region(*corner, *used.size)) else centred(used.size, world)


def _items(text: str, start: int, stated: WorldOptions) -> bytes:
    """The code of each byte of the items, up to `!` and without blanks."""
    body = text[start:]
    if "#" in body:  # Comments become blanks, so that an error still has its place.
        body = re.sub(r"(?m)^[^\S\n]*#.*", lambda comment: " " * len(comment[0]), body)
    body, final_mark, remarks = body.partition("!")
    if _SIZE.search(remarks) or _LINE_OF_LAST_ITEMS.search(remarks):
        report_later_patterns()
    raw = body.replace("\xa0", " ").encode("ascii", "replace")
    items = raw.translate(_code_table(raw, stated.is_annotated), _BLANKS)
    if fault := _first_fault(items, has_final_mark=bool(final_mark)):
        index, problem = fault
        not_blank = np.flatnonzero(~np.isin(np.frombuffer(raw, np.uint8), list(_BLANKS)))
        raise _error_in_items(text, start + int(not_blank[index]), problem, stated)
    if stated.is_annotated and any(state in raw for state in b"BCDE"):
        report_dropped_marks(stated)
    return items.rstrip(_DIGIT_CODES)  # Golly ignores a count before the `!`.


def runs_in(items: str) -> Iterator[PlacedRuns]:
    """The runs of live cells in some items that have no header."""
    return _runs(_items(items, 0, WorldOptions()))


def _first_fault(items: bytes, has_final_mark: bool) -> tuple[int, str] | None:
    """The index of a wrong code, and the problem. In that, `{!r}` stands for the character."""
    if (index := items.find(_STRAY)) >= 0:
        return index, "{!r} is not RLE, which has counts, b (dead), o (alive), $ and !."
    if items and items[-1] in _DIGIT_CODES and not has_final_mark:
        return len(items) - 1, "a count with no b, o or $ after it."
    if zero := re.search(_ZERO_COUNT, items):
        return zero.start(), "a count cannot be 0."
    return None


def _error_in_items(text: str, offset: int, problem: str, stated: WorldOptions) -> InputError:
    try:
        Rule.of(stated.rule or CONWAY)
    except InputError as error:
        return error  # A rule with more states is the real cause of letters that are not known.
    is_special = stated.is_annotated and text[offset] in "FGHIJKLMNOPQRSTUVWXp"
    return error_at(text, offset, SPECIAL_STATE if is_special else problem.format(text[offset]))


def _code_table(raw: bytes, annotated: bool) -> bytes:
    """Rules with more states write `.` for state 0, and A, B, C and so on for the others."""
    is_in_capitals = b"O" in raw and not (b"A" in raw or b"." in raw)  # As in `BO$2BO$3O!`.
    if annotated:
        dead, alive = b"b.BD", b"oACE"
    elif is_in_capitals:
        dead, alive = b"bB", b"oxyzO"
    else:
        dead, alive = b"b.", b"oxyzA"
    codes = {ord("$"): _ROW_END} | dict.fromkeys(dead, _DEAD) | dict.fromkeys(alive, _ALIVE)
    codes |= {digit: value for value, digit in enumerate(b"0123456789")}
    return bytes(codes.get(byte, _STRAY) for byte in range(256))


def _batches(items: bytes) -> Iterator[NDArray[np.uint8]]:
    """The codes in pieces that end with a tag, so that no item is split."""
    start = 0
    while start < len(items):
        tag = re.compile(_TAG).search(items, start + _BYTES_AT_ONCE)
        stop = tag.end() if tag else len(items)
        yield np.frombuffer(items, np.uint8, stop - start, start)
        start = stop


def _runs(items: bytes) -> Iterator[PlacedRuns]:
    """The x, y and length of each run of live cells."""
    x = y = 0  # Where the batch before left off.
    for codes in _batches(items):
        ends = np.flatnonzero(codes >= _DEAD)
        tags, counts = codes[ends], _counts(codes, ends)
        row_ends, alive = np.flatnonzero(tags == _ROW_END), np.flatnonzero(tags == _ALIVE)
        # Lay the rows end to end. Each item then stops at the total of the counts so far, and a
        # run's x is the distance from where its row starts to where the run starts.
        _check_no_overflow(counts, row_ends)
        totals = counts.cumsum()
        row_starts = np.append(-x, totals[row_ends])
        row_ys = np.append(y, counts[row_ends]).cumsum()
        runs_per_row = np.diff(alive.searchsorted(row_ends), prepend=0, append=len(alive))
        lengths = counts[alive]
        xs = totals[alive] - lengths - row_starts.repeat(runs_per_row)
        yield xs, row_ys.repeat(runs_per_row), lengths
        x, y = int(totals[-1] - row_starts[-1]), int(row_ys[-1])
        check_position(max(x, y) // 2)  # Trailing blanks may pass the edge, but not overflow.


def _check_no_overflow(counts: Ints, row_ends: Ints) -> None:
    """The total of many rows may pass 64 bits harmlessly, but one row's width or the height not."""
    rounded = counts.astype(float)
    height = rounded[row_ends].sum()
    rounded[row_ends] = 0
    widths = np.add.reduceat(rounded, np.append(0, row_ends))
    check_position(max(height, widths.max()) / 2.1)


def _counts(codes: NDArray[np.uint8], ends: Ints) -> Ints:
    """The number before each tag, or 1, read a decimal place at a time."""
    # Looking back past the first code wraps round to the last, which is a tag and no digit.
    units, tens = codes[ends - 1], codes.take(ends - 2, mode="wrap")
    counts = np.where(units < _DEAD, units, 1).astype(np.int64)
    longer = np.flatnonzero((units < _DEAD) & (tens < _DEAD))  # Items with a digit at `place`.
    place = 1
    while len(longer):
        digits = codes[ends[longer] - 1 - place].astype(np.int64)
        check_position(max(int(digits.max()), 1) * 10**place // 2)  # Before it can overflow.
        counts[longer] += digits * 10**place
        place += 1
        longer = longer[codes[ends[longer] - 1 - place] < _DEAD]
    return counts
