"""A user's own list of starts: from a file's lines or any iterable, to the stored texts."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import webencodings

from lifestore.engine import CONWAY, Edges, Grid
from lifestore.engine.checks import check_type
from lifestore.engine.grid import blank_like
from lifestore.errors import Advice, InputError, Keyword, LimitError, NotFoundError
from lifestore.formats import rle
from lifestore.formats.files import File, name_of, opened
from lifestore.formats.parsing import State, as_pattern
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import WorldOptions
from lifestore.surveys.starts import MAX_SIDE

_LONGEST_LINE = 10_000_000


class LocatedStart(NamedTuple):
    """A start, and the words by which an error points to it."""

    where: str
    start: State


def lines_of(file: File) -> Iterator[LocatedStart]:
    """Blank lines and comments are passed over. A picture such as `##/##` is no comment."""
    name = name_of(file) or "the file"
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


class OwnStarts:
    """Reads starts as they are needed, and gives them in `texts` as lines of RLE.

    `world` is the empty world that they all go in: as asked, or else as the first start states.
    The first start is read at once, so that the world is known before any of them runs.
    """

    def __init__(self, starts: Iterable[State | LocatedStart], asked: WorldOptions) -> None:
        if isinstance(starts, State):
            raise InputError("Starts come as a list, such as [grid] or ['bo$2bo$3o!', 'xs4_33'].")
        check_type(starts, Iterable, "Starts come as a list of grids or patterns")
        self._asked = asked
        self.world = Grid()
        self.first_states_a_rule = False
        texts = (self._text(start, number) for number, start in enumerate(starts))
        if (first := next(texts, None)) is None:
            raise InputError("The list of starts is empty.")
        self.texts: Iterator[str] = chain([first], texts)

    def _text(self, start: State | LocatedStart, number: int) -> str:
        if not isinstance(start, LocatedStart):
            start = LocatedStart(f"number {number:,}", start)
        where, state = start
        try:
            pattern = as_pattern(state)
            if pattern.stated.edges is None:  # A picture's own size is no world to run in.
                pattern = replace(pattern, stated=replace(pattern.stated, width=None, height=None))
            if number == 0:
                self.world = self._world_of(pattern)
                self.first_states_a_rule = bool(pattern.stated.rule)
            return rle.one_line(self._placed(pattern))
        except (InputError, NotFoundError) as error:
            raise InputError(f"Cannot use the start {where}. {error.cause}", error.advice) from None

    def _world_of(self, pattern: Pattern) -> Grid:
        asked = self._asked
        return blank_like(pattern.place(asked.size, edges=asked.edges, rule=asked.rule))

    def _disputed_option(self, pattern: Pattern) -> str | None:
        """An option that the user left open, and that a start states otherwise than the first."""
        world, asked, stated = self.world, self._asked, pattern.stated
        if asked.rule is None and stated.rule and pattern.own_rule() != world.rule:
            return "rule"
        is_size_asked = asked.size or asked.edges is Edges.OPEN
        if not is_size_asked and stated.edges and stated.size != world.size:
            return "size"
        if asked.edges is None and stated.size and stated.edges is not world.edges:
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


def check_side(cells: int) -> None:
    if cells > MAX_SIDE:
        raise LimitError(f"A survey's starts are at most {MAX_SIDE:,} cells a side.")
