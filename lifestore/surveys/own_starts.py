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
    """Blank lines and comments are passed over. A row of a picture in `#` is no comment."""
    name = name_of(file) or "the file"
    with opened(file) as stream:
        buffered = io.BufferedReader(stream)  # type: ignore[type-var]
        encoding = webencodings.decode(buffered.peek(), "utf-8")[1].codec_info.name
        text = io.TextIOWrapper(buffered, encoding, "replace")
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
            where = f"line {number:,} of {name}"
            if len(line) == _LONGEST_LINE:
                raise LimitError(f"The start on {where} has over {_LONGEST_LINE:,} characters.")
            line = line.strip("\ufeff, \t\n").strip('"')  # As a spreadsheet saves one column.
            is_comment = line.startswith("#") and line.strip("#./_-")
            if line and not is_comment:
                yield LocatedStart(f"on {where}", line)


class OwnStarts:
    """`world` is the empty one that they all go in: as asked, or else as the first start states."""

    def __init__(self, starts: Iterable[State | LocatedStart], asked: WorldOptions) -> None:
        if isinstance(starts, State):
            raise InputError("Starts come as a list, such as [grid] or ['bo$2bo$3o!', 'xs4_33'].")
        check_type(starts, Iterable, "Starts come as a list of grids or patterns")
        self._asked, self.world, self.first_states_a_rule = asked, Grid(), False
        texts = (self._text(start, number) for number, start in enumerate(starts))
        if (first := next(texts, None)) is None:
            raise InputError("The list of starts is empty.")
        self.texts: Iterator[str] = chain([first], texts)

    def _text(self, start: State | LocatedStart, number: int) -> str:
        where, state = start if isinstance(start, LocatedStart) else (f"number {number:,}", start)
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

    def _placed(self, pattern: Pattern) -> Grid:
        world, asked, own = self.world, self._asked, pattern.stated
        is_size_asked = asked.size or asked.edges is Edges.OPEN
        differs = {
            "rule": asked.rule is None and own.rule and pattern.own_rule() != world.rule,
            "size": not is_size_asked and own.edges and own.size != world.size,
            "edges": asked.edges is None and own.size and own.edges is not world.edges,
        }
        if option := next((option for option, does in differs.items() if does), None):
            advice = Advice("To run them all alike, give {}.", Keyword(option))
            raise InputError(f"It is not for the first start's {option}.", advice)
        grid = pattern.place(world.size, edges=world.edges, rule=CONWAY)
        check_side(max(grid.frame.size))
        return grid


def check_side(cells: int) -> None:
    if cells > MAX_SIDE:
        raise LimitError(f"A survey's starts are at most {MAX_SIDE:,} cells a side.")
