"""RLE, the format that Life programs share. Reading and writing work on whole arrays of items."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid, Location, Region, bulk
from lifestore.engine.bulk import Ints
from lifestore.engine.limits import MAX_POSITION, check_position
from lifestore.formats.pattern import Origin, Pattern
from lifestore.formats.syntax import (
    ANNOTATED_BOUNDARY,
    RuleLine,
    error_at,
    lines,
    origin_of,
    rule_in,
)

_HEADER = re.compile(
    r"x\s*=\s*(?P<x>-?\d{1,99})\s*,?\s*y\s*=\s*(?P<y>-?\d{1,99})\s*(,?\s*rule\s*=(?P<rule>.*)|,?)",
    re.IGNORECASE,
)
_LONGEST_LINE = 70
_LONGEST_TITLE = 50  # Lines without a `#` that may stand above the header.
_BYTES_AT_ONCE = 1 << 17

# Golly shrinks a wider world to twice this. It cannot save cells farther than this from 0,0, and
# from 2**31 on it misplaces them.
GOLLY_REACH = 10**9

# An item is an optional count and a tag. A byte's code is a digit's value, or one of these.
_DEAD, _ALIVE, _ROW_END, _STRAY = range(10, 14)
_DIGIT, _TAG = b"[%c-%c]" % (0, 9), b"[%c-%c]" % (_DEAD, _ROW_END)
# A 0 with no digit before it, any more 0s, and a tag. Leading with the 0 makes the search fast.
_ZERO_COUNT = rb"\0(?<!%b\0)\0*+%b" % (_DIGIT, _TAG)
_BLANKS = b" \t\n\f\v"


def _start(text: str) -> int | None:
    """Where the header or, without one, the items begin. None if this is not RLE."""
    untagged = (line for line in lines(text) if not line[1].startswith("#"))
    for number, (offset, line) in enumerate(islice(untagged, _LONGEST_TITLE)):
        if re.match(r"[xX]\s*=", line):
            return offset
        # Without a header, only the plainest RLE can be told from a picture with a slip in it.
        if number == 0 and re.match(r"[\dbo$ ]++(!|$)", line):
            items, ended, _ = text[offset:].rstrip().partition("!")
            alone = "\n" not in items and re.search("b|[2-9]o", items)
            if (ended or "$" in items or alone) and not re.search(r"[.*]", items):
                return offset
    return None


def detects(text: str) -> bool:
    return _start(text) is not None


def read(text: str) -> Pattern:
    start = _start(text) or 0
    comments = [line for _, line in lines(text[:start])]
    rule = rule_in(comments + re.findall("#.*", text[start:].partition("!")[0]))
    box = Region(0, 0, 1, 1)
    if first := re.compile(r"[xX]\s*=.*").match(text, start):
        if not (header := _HEADER.fullmatch(first[0].strip())):
            raise error_at(
                text, start, "the header should read like 'x = 3, y = 3, rule = B3/S23'."
            )
        rule, start = header["rule"] or rule, first.end()
        width, height = (min(max(int(header[side]), 1), MAX_POSITION) for side in "xy")
        box = Region(0, 0, width, height)
    world = RuleLine.parse(rule)
    cells = bulk.from_runs(_runs(_items(text, start, world.annotated)))
    box = box.joined(cells.bounds)
    if world.size and not Region(0, 0, *world.size).holds(box):
        box = Region(0, 0, 1, 1).joined(cells.bounds)
    position = re.search(r"^#CXRLE.*Pos\s*=\s*(\S+,\s*\S+)", "\n".join(comments), re.MULTILINE)
    corner = Location.of(position[1]) if position else None
    return world.pattern(cells, box, corner, origin_of(comments))


def _items(text: str, start: int, annotated: bool) -> bytes:
    """The code of each byte of the items, up to `!` and without blanks."""
    body = text[start:]
    if "#" in body:  # Comments become blanks, so that an error still has its place.
        body = re.sub(r"(?m)^[^\S\n]*#.*", lambda comment: " " * len(comment[0]), body)
    raw = body.partition("!")[0].replace("\xa0", " ").encode("ascii", "replace")
    items = raw.translate(_code_table(raw, annotated), _BLANKS)
    if (index := items.find(_STRAY)) >= 0:
        problem = "{!r} is not RLE, which has counts, b (dead), o (alive), $ and !."
    elif items and items[-1] < _DEAD:
        index, problem = len(items) - 1, "a count with no b, o or $ after it."
    elif zero := re.search(_ZERO_COUNT, items):
        index, problem = zero.start(), "a count cannot be 0."
    else:
        return items
    not_blank = np.flatnonzero(~np.isin(np.frombuffer(raw, np.uint8), list(_BLANKS)))
    offset = start + int(not_blank[index])
    is_boundary = annotated and text[offset] == "F"
    raise error_at(
        text, offset, ANNOTATED_BOUNDARY if is_boundary else problem.format(text[offset])
    )


def _code_table(raw: bytes, annotated: bool) -> bytes:
    if annotated:
        dead, alive = b"b.BD", b"oACE"
    elif b"O" in raw and not (b"A" in raw or b"." in raw):  # Capitals, and not further states.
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


def _runs(items: bytes) -> Iterator[bulk.RunBatch]:
    """The x, y and length of each run of live cells."""
    x = y = 0  # Where the batch before left off.
    for codes in _batches(items):
        ends = np.flatnonzero(codes >= _DEAD)
        tags, counts = codes[ends], _counts(codes, ends)
        breaks, alive = np.flatnonzero(tags == _ROW_END), np.flatnonzero(tags == _ALIVE)
        # With the rows laid end to end, a run's x is its distance from the start of its row.
        passed = counts.cumsum()
        row_starts = np.append(-x, passed[breaks])
        row_ys = np.append(y, counts[breaks]).cumsum()
        runs_per_row = np.diff(alive.searchsorted(breaks), prepend=0, append=len(alive))
        lengths = counts[alive]
        xs = passed[alive] - lengths - row_starts.repeat(runs_per_row)
        yield xs, row_ys.repeat(runs_per_row), lengths
        x, y = int(passed[-1] - row_starts[-1]), int(row_ys[-1])
        check_position(max(x, y) // 2)  # Trailing blanks may pass the edge, but not overflow.


def _counts(codes: NDArray[np.uint8], ends: Ints) -> Ints:
    """The number before each tag, or 1, read a decimal place at a time."""
    # Looking back past the first code wraps round to the last, which is a tag and no digit.
    units, tens = codes[ends - 1], codes.take(ends - 2, mode="wrap")
    counts = np.where(units < _DEAD, units, 1).astype(np.int64)
    longer, place = np.flatnonzero((units < _DEAD) & (tens < _DEAD)), 1
    while len(longer):
        check_position(10 ** (place - 1))
        counts[longer] += codes[ends[longer] - 1 - place].astype(np.int64) * 10**place
        place += 1
        longer = longer[codes[ends[longer] - 1 - place] < _DEAD]
    return counts


def suits_golly(grid: Grid) -> bool:
    if grid.size:
        return max(grid.size) <= 2 * GOLLY_REACH
    side = 2 * GOLLY_REACH + 1
    return Region(-GOLLY_REACH, -GOLLY_REACH, side, side).holds(grid.bounds)


def write(grid: Grid, origin: Origin) -> Iterator[str]:
    frame = grid.frame
    if grid.size is None:
        yield f"#CXRLE Pos={frame.corner}\n"
    notes = [("N", origin.name), ("O", origin.author), *(("C", line) for line in origin.comments)]
    yield "".join(f"#{tag} {note}\n" for tag, note in notes if note)
    rule = RuleLine(grid.rule, grid.size, grid.edges)
    yield f"x = {frame.width}, y = {frame.height}, rule = {rule}\n"
    line, whole_items = "", re.compile(f".{{0,{_LONGEST_LINE - 1}}}\\D")
    for items in _written_items(grid):
        *full, line = whole_items.findall(line + items)
        yield "".join(f"{text}\n" for text in full)
    yield line + "\n"


def _written_items(grid: Grid) -> Iterator[str]:
    left, y_before = grid.frame.corner
    x_before = left
    for x, y, lengths in bulk.runs(grid):
        down = np.diff(y, prepend=y_before)
        gaps = x - np.where(down, left, np.append(x_before, (x + lengths)[:-1]))
        counts = np.column_stack([down, gaps, lengths]).ravel()
        present = np.flatnonzero(counts)
        yield _spelt(counts[present], np.tile(np.frombuffer(b"$bo", np.uint8), len(x))[present])
        x_before, y_before = int(x[-1] + lengths[-1]), int(y[-1])
    yield "!"


def _spelt(counts: Ints, letters: NDArray[np.uint8]) -> str:
    places = []  # For each decimal place, the items that have a digit there.
    which = np.flatnonzero(counts > 1)
    widths = np.ones(len(counts), np.int64)
    while len(which):
        widths[which] += 1
        places.append(which)
        which = which[counts[which] >= 10 ** len(places)]
    ends = widths.cumsum() - 1
    text = np.empty(ends[-1] + 1, np.uint8)
    text[ends] = letters
    for place, which in enumerate(places):
        text[ends[which] - 1 - place] = counts[which] // 10**place % 10 + ord("0")
    return text.tobytes().decode()
