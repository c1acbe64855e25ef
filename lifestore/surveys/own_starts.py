"""A user's own list of starts: from a file's lines or any iterable, to the stored texts."""

import io
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import webencodings

from lifestore.engine import CONWAY, Edges, Grid, Location, Region
from lifestore.engine.checks import check_type
from lifestore.engine.grid import blank_like, surface_of
from lifestore.errors import (
    NO_ADVICE,
    Advice,
    InputError,
    Keyword,
    LimitError,
    NotFoundError,
    lacking,
)
from lifestore.formats import rle_writing
from lifestore.formats.files import File, file_name, opened
from lifestore.formats.parsing import State, as_pattern, is_state
from lifestore.formats.pattern import Pattern, details_of, own_rule, with_details
from lifestore.formats.small_patterns import SmallPatterns
from lifestore.formats.world_options import WorldOptions
from lifestore.storage.survey_rows import BLOCK
from lifestore.surveys.plain_starts import PlainStart, as_plain
from lifestore.surveys.starts import MAX_SIDE

_LONGEST_LINE = 10_000_000
# In a grid with a longer side, `one_line` may write one run as two, and stored texts keep that.
_LARGEST_WRITTEN_TOGETHER = 256
# Past so many, the known corners are forgotten, to bound their memory.
_MOST_CORNERS = 100_000


class LocatedStart(NamedTuple):
    """A start, and the words by which an error points to it."""

    where: str
    start: State


def lines_of(file: File) -> Iterator[LocatedStart]:
    """Blank lines and comments are passed over. A picture such as `##/##` is no comment."""
    name = file_name(file) or "the file"
    with opened(file) as stream:
        buffered = io.BufferedReader(stream)  # type: ignore[type-var]
        _, encoding = webencodings.decode(buffered.peek(), "utf-8")
        text = io.TextIOWrapper(buffered, encoding.codec_info.name, "replace")
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
            where = f"line {number:,} of {name}"
            if len(line) == _LONGEST_LINE:
                raise LimitError(f"The start on {where} has over {_LONGEST_LINE:,} characters.")
            line = line.strip("\ufeff, \t\n").strip('"')  # As a spreadsheet saves one column.
            is_picture = not line.strip("#./_-")
            is_comment = line.startswith("#") and not is_picture
            if line and not is_comment:
                yield LocatedStart(f"on {where}", line)


class _Waiting(NamedTuple):
    """A plain start that waits for others, to be read together with them."""

    where: str
    plain: PlainStart


class OwnStarts:
    """Reads up to `most` starts as they are needed, and gives them in `texts` as lines of RLE.

    `world` is the empty world that they all go in: as asked, or else as the first start states.
    The first start is read at once, so that the world is known before any of them runs.

    Any start can be parsed, checked and placed by itself, in `_grid`. But that takes longer than
    running it, so plain starts are read a block at a time. Those with the same header and
    bounds are checked and placed alike, so only the first of them goes through `_grid`.
    """

    def __init__(
        self, starts: Iterable[State | LocatedStart], asked: WorldOptions, most: int | None
    ) -> None:
        if is_state(starts):
            raise InputError("Starts come as a list, such as [grid] or ['bo$2bo$3o!', 'xs4_33'].")
        check_type(starts, Iterable, "Starts come as a list of grids or patterns")
        self._asked = asked
        self._corners: dict[Hashable, Location] = {}
        self.world = Grid()
        self.first_states_a_rule = False
        located = (_located(start, number) for number, start in enumerate(islice(starts, most)))
        if (first := next(located, None)) is None:
            raise InputError("The list of starts is empty.")
        first_grid = self._grid(*first, is_first=True)
        self._line_start = rle_writing.line_start(first_grid)
        later_texts = chain.from_iterable(map(self._texts_of, self._blocks(located)))
        self.texts: Iterator[str] = chain([rle_writing.one_line(first_grid)], later_texts)

    def _blocks(self, starts: Iterator[LocatedStart]) -> Iterator[list[str | _Waiting]]:
        """The starts after the first, in the store's blocks, so that none is read too early."""
        block: list[str | _Waiting] = []
        try:
            for count, (where, state) in enumerate(starts, 2):
                plain = as_plain(state)
                block.append(_Waiting(where, plain) if plain else self._text(where, state))
                if count % BLOCK == 0:
                    yield block
                    block = []
        except Exception:
            yield block  # One of these may be bad too, and the first error is the one to report.
            raise
        yield block

    def _texts_of(self, block: list[str | _Waiting]) -> list[str]:
        waiting = {n: start for n, start in enumerate(block) if isinstance(start, _Waiting)}
        texts = {n: start for n, start in enumerate(block) if isinstance(start, str)}
        if waiting:
            patterns = SmallPatterns.read([start.plain.items for start in waiting.values()])
            corners = []
            for (n, start), bounds in zip(waiting.items(), patterns.bounds, strict=True):
                corners.append(self._corner(start, bounds))
                if max(bounds.size) > _LARGEST_WRITTEN_TOGETHER:
                    texts[n] = self._text(start.where, start.plain.state)
            for n, items in zip(waiting, patterns.written_at(corners), strict=True):
                texts.setdefault(n, self._line_start + items)
        return [texts[n] for n in range(len(block))]

    def _corner(self, start: _Waiting, bounds: Region) -> Location:
        """Where the top left of a start's live cells lies in its stored text."""
        # On the open plane every start is stored from 0,0, so its bounds make no difference.
        key = start.plain.header, (bounds if self.world.size else None)
        if key not in self._corners:
            if len(self._corners) > _MOST_CORNERS:
                self._corners.clear()
            grid = self._grid(start.where, start.plain.state)
            self._corners[key] = grid.bounds.corner if grid.size and grid.bounds else Location(0, 0)
        return self._corners[key]

    def _text(self, where: str, state: State) -> str:
        return rle_writing.one_line(self._grid(where, state))

    def _grid(self, where: str, state: State, is_first: bool = False) -> Grid:
        try:
            pattern = as_pattern(state)
            stated = details_of(pattern).stated
            if stated.edges is None:  # A picture's own size is no world to run in.
                pattern = with_details(pattern, stated=replace(stated, width=None, height=None))
            with lacking("at"):
                if is_first:
                    self.world = self._world_of(pattern)
                    self.first_states_a_rule = bool(stated.rule)
                return self._placed(pattern)
        except (InputError, NotFoundError) as error:
            raise InputError(f"Cannot use the start {where}. {error.cause}", error.advice) from None

    def _world_of(self, pattern: Pattern) -> Grid:
        asked = self._asked
        return blank_like(pattern.place(asked.size, edges=asked.edges, rule=asked.rule))

    def _disputed_option(self, pattern: Pattern) -> str | None:
        """An option that the user left open, and that a start states otherwise than the first."""
        world, asked, stated = self.world, self._asked, details_of(pattern).stated
        if asked.rule is None and stated.rule and own_rule(pattern) != world.rule:
            return "rule"
        is_size_asked = asked.size or asked.edges is Edges.OPEN
        if not is_size_asked and stated.edges and stated.size != world.size:
            return "size"
        if asked.edges is None and stated.size and stated.surface != surface_of(world):
            return "edges"
        return None

    def _placed(self, pattern: Pattern) -> Grid:
        if option := self._disputed_option(pattern):
            advice = Advice("To run them all alike, give {}.", Keyword(option))
            raise InputError(f"It is not for the first start's {option}.", advice)
        # Only the cells are stored, so the rule does not matter here.
        grid = pattern.place(self.world.size, edges=self.world.edges, rule=CONWAY)
        check_side(max(grid.frame.size))
        return grid


def _located(start: State | LocatedStart, number: int) -> LocatedStart:
    return start if isinstance(start, LocatedStart) else LocatedStart(f"number {number:,}", start)


def check_side(cells: int, advice: Advice = NO_ADVICE) -> None:
    if cells > MAX_SIDE:
        raise LimitError(f"A survey's starts are at most {MAX_SIDE:,} cells a side.", advice)
